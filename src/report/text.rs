//! Reports as text for a terminal. Warnings are left to the caller, who knows where they belong.

use std::fmt;

use comfy_table::{CellAlignment, ContentArrangement, LineStyle, TableStyle};

use super::{Report, Table, TableLayout, Value};
use crate::base::wording::{escape_controls, format_number, rounded};

const TRUNCATED_ROWS: usize = 30;
const PREVIEW_ROWS: usize = 5;
/// Values that are meant to be typed back in, where rounding would change what they do.
const UNROUNDED: [&str; 1] = ["best_threshold"];
const DEFAULT_WIDTH: usize = 100;

/// A width in the format, as in `{report:80}`, is the width of the terminal.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = f.width().unwrap_or(DEFAULT_WIDTH);
        let mut blocks = Vec::new();
        if !self.values.is_empty() {
            let mut values = grid(width);
            values.add_rows(
                self.values().map(|(name, value)| [escape_controls(name), named_cell(name, value)]),
            );
            blocks.push(values.trim_fmt());
        }
        for (name, table) in self.tables().filter(|(_, table)| table.rows() > 0) {
            let body = match table.layout {
                TableLayout::Hidden => continue,
                TableLayout::Square => lay_out(&square(table), usize::MAX, width),
                TableLayout::Full => lay_out(table, usize::MAX, width),
                TableLayout::Truncated => lay_out(table, TRUNCATED_ROWS, width),
                TableLayout::Preview => lay_out(table, PREVIEW_ROWS, width),
            };
            blocks.push(format!("{}\n{body}", escape_controls(name)));
        }
        f.write_str(&blocks.join("\n\n"))
    }
}

fn grid(width: usize) -> comfy_table::Table {
    let mut grid = comfy_table::Table::new();
    grid.load_style(TableStyle::new().header_separator(LineStyle::none().fill('─')));
    grid.set_content_arrangement(ContentArrangement::Dynamic).set_width(width.try_into().unwrap_or(u16::MAX));
    grid
}

/// A table too wide for the terminal continues below in further bands. Only sentences are wrapped.
fn lay_out(table: &Table, max_rows: usize, width: usize) -> String {
    const PADDING: usize = 2;
    const SENTENCE: usize = 24;
    let rows = table.rows().min(max_rows);
    let mut bands: Vec<Vec<(Vec<String>, CellAlignment)>> = Vec::new();
    let (mut used, mut keys, mut keys_width) = (usize::MAX, Vec::new(), 0);
    for (at, (name, values)) in table.columns().enumerate() {
        let cells: Vec<String> = [escape_controls(name)]
            .into_iter()
            .chain(values[..rows].iter().map(|value| named_cell(name, value)))
            .collect();
        let widest = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
        let needed = PADDING + if widest > SENTENCE * 3 / 2 { SENTENCE } else { widest };
        used = used.saturating_add(needed);
        let is_text = values.iter().any(|value| value.as_text().is_some());
        let column = (cells, if is_text { CellAlignment::Left } else { CellAlignment::Right });
        match bands.last_mut() {
            Some(band) if used <= width || at <= table.keys => band.push(column.clone()),
            _ => {
                bands.push([&keys[..], std::slice::from_ref(&column)].concat());
                used = keys_width + needed;
            }
        }
        if at < table.keys {
            keys.push(column);
            keys_width += needed;
        }
    }
    let drawn = bands.iter().map(|band| {
        let mut grid = grid(width);
        grid.set_header(band.iter().map(|(cells, _)| &cells[0]));
        grid.add_rows((1..=rows).map(|row| band.iter().map(move |(cells, _)| &cells[row])));
        grid.column_iter_mut().zip(band).for_each(|(column, (_, side))| column.set_cell_alignment(*side));
        grid.trim_fmt()
    });
    let text = drawn.collect::<Vec<_>>().join("\n\n");
    match table.rows() - rows {
        0 => text,
        left_out => format!("{text}\n … and {left_out} more (JSON output has them all)"),
    }
}

pub(super) fn square(pairs: &Table) -> Table {
    let [(down, down_keys), (across, across_keys), (_, cells)] = &pairs.columns[..] else {
        return pairs.clone();
    };
    let side = cells.len().isqrt();
    let mut square =
        Table::new().with_column(&format!("{down} \\ {across}"), down_keys.iter().step_by(side).cloned());
    for (column, key) in across_keys.iter().take(side).enumerate() {
        square.put(&cell(key), cells[column..].iter().step_by(side).cloned());
    }
    square
}

fn named_cell(name: &str, value: &Value) -> String {
    match *value {
        Value::Number(number) if UNROUNDED.contains(&name) => format_number(number),
        _ => cell(value),
    }
}

fn cell(value: &Value) -> String {
    match *value {
        Value::Null => "-".into(),
        Value::Flag(flag) => flag.to_string(),
        Value::Text(ref text) => escape_controls(text),
        Value::Number(number) => rounded(number),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_four_digits() {
        let shown = [700.0, 0.78296, -12.34567, 98765.43, 1.5e-12].map(|number| cell(&number.into()));
        assert_eq!(shown, ["700", "0.7830", "-12.35", "98765.4", "1.500e-12"]);
    }

    #[test]
    fn pairs_are_shown_as_a_square() {
        let pairs = Table::new()
            .with_column("truth", ["a", "a", "b", "b"])
            .with_column("label", ["a", "b", "a", "b"])
            .with_column("rows", [1.0, 2.0, 3.0, 4.0]);
        let text = Report::new().with_table("confusion", pairs.with_layout(TableLayout::Square)).to_string();
        let words: Vec<Vec<_>> = text.lines().map(|line| line.split_whitespace().collect()).collect();
        assert_eq!(words[1], ["truth", "\\", "label", "a", "b"]);
        assert_eq!(words[3..], [["a", "1", "2"], ["b", "3", "4"]]);
    }

    #[test]
    fn a_wide_table_fits_the_terminal_and_loses_nothing() {
        let keys = Table::new().with_column("key", ["first"]).keyed();
        let table =
            (0..40).fold(keys, |table, n| table.with_column(&format!("column_{n}"), [n as f64 + 0.5]));
        let text = format!("{:60}", Report::new().with_table("rows", table));
        assert!(text.lines().all(|line| line.chars().count() <= 60));
        assert!((0..40).all(|n| text.contains(&format!("column_{n}"))));
        assert!(text.split("\n\n").all(|band| band.matches("first").count() == 1));
    }
}
