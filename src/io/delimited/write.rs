//! Writing tables as CSV whose numbers read back bit for bit.

use std::io::{self, Write};
use std::ops::Range;

use csv::QuoteStyle;

use super::cells::escaped;
use super::layout::{ROW_NAMES, is_number};
use crate::base::Job;
use crate::base::wording::{format_number, quoted};
use crate::data::{Data, describe, is_missing};
use crate::report::{Table, Value};

pub struct CsvDialect {
    pub separator: u8,
    /// Whether text that a spreadsheet would run as a formula is escaped.
    pub escapes: bool,
}

impl CsvDialect {
    /// Writes `rows` rows, asking `page` for a few at a time.
    pub fn write(
        &self,
        out: &mut dyn Write,
        rows: usize,
        page: impl Fn(Range<usize>) -> Table,
        job: &Job,
    ) -> io::Result<()> {
        const CELLS_PER_PAGE: usize = 1 << 16;
        let text = |text: &str| if self.escapes { escaped(text).into_owned() } else { text.into() };
        let header = page(0..0);
        let step = CELLS_PER_PAGE.div_ceil(header.columns().count().max(1));
        // Without quotes, another separator could split the lines as regularly, or a name could pass for a byte-order
        // mark.
        let is_odd = |name: &str| name.contains([';', '\t']) || name.starts_with('\u{feff}');
        let is_ambiguous = header.columns().count() == 1 || header.columns().any(|(name, _)| is_odd(name));
        let quoting = if is_ambiguous { QuoteStyle::NonNumeric } else { QuoteStyle::Necessary };
        let mut writer =
            csv::WriterBuilder::new().delimiter(self.separator).quote_style(quoting).from_writer(out);
        writer.write_record(header.columns().map(|(name, _)| text(name)))?;
        for start in (0..rows).step_by(step) {
            job.report_progress(start, rows)?;
            let table = page(start..rows.min(start + step));
            for row in 0..table.rows() {
                writer.write_record(table.columns().map(|(_, cells)| match &cells[row] {
                    // An empty cell would do, but a row of nothing else would read as blank.
                    Value::Null => "NA".into(),
                    Value::Number(number) => format_number(*number),
                    Value::Text(cell) => text(cell),
                    Value::Flag(flag) => flag.to_string(),
                }))?;
            }
        }
        writer.flush()
    }
}

/// Warns of a header that `load` would read as data, and of a column that it would read as row names.
pub fn warn_of_lost_names(data: &Data, job: &Job) {
    let header = describe::rows(data, 0..0);
    let mut names = header.columns().map(|(name, _)| name);
    let first = header.columns().next().map_or("", |(name, _)| name);
    if let Some(number) = names.find(|name| is_number(name)) {
        job.warn(format!(
            "the column {} has a number for a name, so load the file with `header=true`",
            quoted(number)
        ));
    }
    if first.starts_with("sep=") {
        job.warn("a first line that starts with `sep=` may read back as naming the separator; ARFF keeps it");
    }
    if first == ROW_NAMES && data.ids.is_none() {
        job.warn(format!("the column `{ROW_NAMES}` will read back as the id; ARFF keeps it"));
    }
}

/// ARFF and data frames can have levels that CSV cannot.
pub fn warn_of_lost_levels(data: &Data, job: &Job) {
    let features =
        data.features.columns.iter().filter_map(|column| Some((&column.name, column.levels.as_deref()?)));
    let label = data.labels.as_ref().map(|labels| (&labels.column.name, &labels.column.levels[..]));
    let is_lost = |level: &&String| is_missing(level) || level.trim() != *level;
    let mut lost =
        features.chain(label).filter_map(|(name, levels)| Some((name, levels.iter().find(is_lost)?)));
    if let Some((name, level)) = lost.next() {
        let outcome = if is_missing(level.trim()) { "as missing" } else { "without its spaces" };
        job.warn(format!(
            "the level {} of {} will read back {outcome}; ARFF keeps it",
            quoted(level),
            quoted(name)
        ));
    }
}
