//! Writing tables as CSV that reads back bit for bit.

use std::io::{self, Write};
use std::ops::Range;

use super::cells::escaped;
use crate::base::wording::spelled;
use crate::report::{Table, Value};

/// Writes `rows` rows, asking `page` for a few at a time.
pub fn write_csv(
    out: &mut dyn Write,
    separator: u8,
    rows: usize,
    page: impl Fn(Range<usize>) -> Table,
) -> io::Result<()> {
    const CELLS_A_PAGE: usize = 1 << 16;
    let header = page(0..0);
    let step = CELLS_A_PAGE.div_ceil(header.columns().count().max(1));
    let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(out);
    writer.write_record(header.columns().map(|(name, _)| escaped(name).into_owned()))?;
    for start in (0..rows).step_by(step) {
        let table = page(start..rows.min(start + step));
        for row in 0..table.rows() {
            writer.write_record(table.columns().map(|(_, cells)| match &cells[row] {
                // An empty cell would do, but a row of nothing else would read as blank.
                Value::Null => "NA".into(),
                Value::Number(number) => spelled(*number),
                Value::Text(text) => escaped(text).into_owned(),
                Value::Flag(flag) => flag.to_string(),
            }))?;
        }
    }
    writer.flush()
}
