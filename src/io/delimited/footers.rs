//! Notes under a table, such as `(4 rows affected)` or `Source: the bank`.

use super::sample::{is_date, is_marker, is_number};
use crate::data::is_total;

/// Whether a record with these `cells` is a note, should no row follow it. `has_values` says which of the table's
/// columns hold numbers or dates, and `is_set_apart` whether a blank line or another note comes before it.
pub fn is_footer<'a>(
    cells: impl Iterator<Item = &'a str> + Clone,
    has_values: &[bool],
    is_set_apart: bool,
) -> bool {
    let (width, mut filled) =
        (has_values.len(), cells.clone().enumerate().filter(|(_, cell)| !cell.is_empty()));
    let is_word = |cell: &str| !is_number(cell) && !is_date(cell) && !is_marker(cell);
    let Some((column, first)) = filled.clone().next().filter(|(_, first)| width > 1 && is_word(first)) else {
        return false;
    };
    let is_out_of_place =
        |(column, cell): (usize, &str)| has_values.get(column) == Some(&true) && is_word(cell);
    let is_note =
        first.starts_with(['#', '(', '*', '[', '\u{1a}']) || first.contains(": ") || first.ends_with(':');
    let (is_alone, is_phrase) = (filled.clone().count() == 1, first.contains(' '));
    if cells.count() < width || filled.clone().any(|(column, _)| column >= width) {
        is_set_apart || is_note || is_total(first) || (is_alone && is_phrase)
    } else if is_alone {
        is_note
            || [is_set_apart, is_phrase, is_out_of_place((column, first))]
                .into_iter()
                .filter(|&sign| sign)
                .count()
                > 1
    } else {
        is_set_apart
            && !is_total(first)
            && filled.clone().any(is_out_of_place)
            && filled.all(|(_, cell)| is_word(cell))
    }
}
