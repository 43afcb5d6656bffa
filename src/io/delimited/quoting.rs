//! Telling quotes that enclose a cell from those that are only text.

use crate::data::cells::Amount;

/// Whether each quoted stretch that spans lines ends where a cell does.
pub fn quotes_pair_up(raw: &[u8], separator: u8, quote: u8) -> bool {
    let pieces: Vec<&[u8]> = raw.split(|&byte| byte == quote).collect();
    let ends_cell = |after: &[u8]| {
        let next = after.iter().find(|&&byte| byte != b' ' || separator == b' ');
        next.is_none_or(|&byte| byte == separator || byte == b'\n')
    };
    pieces.len() % 2 == 1 && pieces[1..].chunks(2).all(|pair| !pair[0].contains(&b'\n') || ends_cell(pair[1]))
}

/// Whether a cell as it is written starts with a quote but is not just quoted text, as `"No," he said` is not.
pub fn has_text_after_its_quotes(cell: &[u8], quote: u8) -> bool {
    let [first, rest @ ..] = cell.trim_ascii_end() else { return false };
    let inner = rest.strip_suffix(&[quote]);
    let is_lone_quote = |run: &[u8]| run[0] == quote && run.len() % 2 == 1;
    *first == quote && inner.is_none_or(|inner| inner.chunk_by(|a, b| a == b).any(is_lone_quote))
}

/// Whether each of the lines of one record would be a row of `width` cells if its quotes were text. Prose may have
/// that many commas by chance, but it has spaces after them, and no number in the same place on each line.
pub fn hides_rows(raw: &[u8], separator: u8, width: usize) -> bool {
    let (text, separator) = (String::from_utf8_lossy(raw), char::from(separator));
    let lines: Vec<Vec<&str>> =
        text.lines().filter(|line| !line.is_empty()).map(|line| line.split(separator).collect()).collect();
    let has_numbers = |column: usize| lines.iter().all(|cells| Amount::parse(cells[column].trim()).is_some());
    let is_prose = || lines.iter().flat_map(|cells| &cells[1..]).any(|cell| cell.starts_with(' '));
    lines.len() > 1
        && width > 1
        && lines.iter().all(|cells| cells.len() == width)
        && ((0..width).any(has_numbers) || !is_prose())
}
