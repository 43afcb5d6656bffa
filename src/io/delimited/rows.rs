//! Consecutive rows, parsed straight into a table.

use super::escaping::unescaped;
use super::footers::is_footer;
use super::layout::CsvLayout;
use super::records::CsvRecords;
use crate::base::wording::counted;
use crate::base::{Error, Job, MemoryAllowance, Result};
use crate::data::cells::{DecimalMark, PlainNumbers, QUOTED_NA, SpellingEncoder, could_group_thousands};
use crate::io::batch_plan::BatchSize;

/// How the cells are to be read.
pub struct ParseRules<'a> {
    pub layout: &'a CsvLayout<'a>,
    /// Numbers that have it are read at once. Any others keep their text, for a closer look.
    pub decimal: DecimalMark,
    pub storage: Vec<CellStorage>,
}

/// What is kept of a column's cells.
#[derive(Clone, Copy, PartialEq)]
pub enum CellStorage {
    /// Plain numbers go into the table, and other cells keep their text.
    Numbers,
    /// The same, but `007` keeps its text.
    NumbersOrCodes,
    /// Every cell keeps its text, and has a placeholder in the table.
    Text,
    /// The same, without the placeholder.
    TextOnly,
}

#[derive(Default)]
pub struct CsvRows {
    pub count: usize,
    /// In row-major order, with NaN for each cell that is not a plain number.
    pub table: Vec<f64>,
    pub plain: Vec<PlainNumbers>,
    pub encoders: Vec<SpellingEncoder>,
    /// The last rows, if they look like notes under the table.
    pub footers: Vec<Footer>,
    /// The lines that repeat the header.
    pub header_lines: Vec<usize>,
    /// The first line that was skipped though it might be a row of missing values, and the rows before it.
    pub first_blank_row: Option<(usize, usize)>,
    pub last_line: usize,
    /// Whether no text is left.
    pub has_ended: bool,
    allowance: MemoryAllowance,
}

pub struct Footer {
    pub line: usize,
    pub text: String,
    /// What is wrong with it, should it turn out to be among the rows.
    error: Option<Error>,
}

impl CsvRows {
    /// No rows yet, with `lines` lines already read.
    pub fn new(width: usize, lines: usize, job: &Job) -> Result<Self> {
        job.check_memory(4.0 * (width * size_of::<SpellingEncoder>()) as f64, "reading so many columns")?;
        let (plain, encoders) = (0..width).map(|_| Default::default()).unzip();
        Ok(Self { plain, encoders, last_line: lines, ..Self::default() })
    }

    /// Reads into the `table`, which is empty but may have capacity. It does not stop among what looks like a footer.
    pub fn read(
        records: &mut CsvRecords,
        rules: &ParseRules,
        size: BatchSize,
        table: Vec<f64>,
    ) -> Result<Self> {
        let (width, job) = (rules.storage.len(), records.lines.text.job());
        let mut rows = Self { table, ..Self::new(width, 0, job)? };
        let mut bytes = 0;
        while (rows.count < size.rows && bytes < size.bytes) || !rows.footers.is_empty() {
            rows.has_ended = !records.advance()?;
            if rows.has_ended {
                break;
            }
            bytes += records.length();
            rows.note_blank_rows(records, width);
            records.refuse_hidden_rows(width)?;
            if rules.layout.header.as_ref().is_some_and(|header| records.repeats(header)) {
                rows.header_lines.push(records.line);
                continue;
            }
            job.ensure_capacity(&mut rows.table, width, "the table")?;
            let shape = rows.add(records, rules);
            if shape != RowShape::Full || records.follows_blank || !rows.footers.is_empty() {
                rows.check_odd_row(records, rules, shape)?;
            }
            if rows.count.is_multiple_of(1024) {
                rows.check_memory(job)?;
            }
        }
        rows.note_blank_rows(records, width);
        (records.empty_row, records.empty_line) = (None, None);
        rows.last_line = records.lines.number - usize::from(rows.has_ended);
        Ok(rows)
    }

    #[inline]
    fn note_blank_rows(&mut self, records: &CsvRecords, width: usize) {
        if self.first_blank_row.is_none() {
            let line = records.empty_row.or(records.empty_line.filter(|_| width == 1));
            self.first_blank_row = line.map(|line| (line, self.count));
        }
    }

    /// The last row is a footer, or else shows that those before it were none.
    fn check_odd_row(&mut self, records: &CsvRecords, rules: &ParseRules, shape: RowShape) -> Result<()> {
        const MAX_FOOTERS: usize = 100;
        let error = (shape == RowShape::WrongWidth).then(|| wrong_width(records, rules));
        let is_set_apart = records.follows_blank || !self.footers.is_empty();
        if self.footers.len() < MAX_FOOTERS
            && is_footer(records.cells(), &rules.layout.has_values, is_set_apart)
        {
            let text = records.cells().find(|cell| !cell.is_empty()).unwrap_or_default().into();
            self.footers.push(Footer { line: records.line, text, error });
            return Ok(());
        }
        self.keep_footers_as_rows()?;
        error.map_or(Ok(()), Err)
    }

    fn keep_footers_as_rows(&mut self) -> Result<()> {
        self.footers.drain(..).find_map(|footer| footer.error).map_or(Ok(()), Err)
    }

    /// Appends the `next` rows, whose lines count from 1, and returns their emptied table for reuse.
    pub fn append(&mut self, mut next: Self, job: &Job) -> Result<Vec<f64>> {
        let (rows, lines) = (self.count, self.last_line);
        if u32::try_from(rows + next.count).is_err() {
            return Err(Error::limit(format!("a file has up to {} rows", u32::MAX)));
        }
        if next.count > next.footers.len() {
            self.keep_footers_as_rows()?;
        }
        job.ensure_capacity(&mut self.table, next.table.len(), "the table")?;
        self.table.append(&mut next.table);
        for (own, next) in self.plain.iter_mut().zip(next.plain) {
            (own.count, own.mark) = (own.count + next.count, own.mark.or(next.mark));
            own.is_mark_certain |= next.is_mark_certain;
        }
        self.encoders.iter_mut().zip(next.encoders).for_each(|(own, next)| own.append(next, rows, lines));
        self.footers.extend(next.footers.into_iter().map(|own| Footer { line: lines + own.line, ..own }));
        self.header_lines.extend(next.header_lines.into_iter().map(|line| lines + line));
        self.first_blank_row =
            self.first_blank_row.or(next.first_blank_row.map(|(line, row)| (lines + line, rows + row)));
        (self.count, self.last_line) = (rows + next.count, lines + next.last_line);
        self.check_memory(job).map(|()| next.table)
    }

    fn check_memory(&mut self, job: &Job) -> Result<()> {
        self.allowance.cover(
            self.encoders.iter().map(SpellingEncoder::bytes).sum(),
            "the text of the columns",
            job,
        )
    }

    /// Adds the record as a row, with empty cells for any that it lacks.
    fn add(&mut self, records: &CsvRecords, rules: &ParseRules) -> RowShape {
        let (mark, mut cells, mut shape) = (rules.decimal, records.cells(), RowShape::Full);
        let mark_byte = mark.character() as u8;
        let is_simple = cells.ends_numbers(mark_byte);
        for (&storage, (plain, encoder)) in
            rules.storage.iter().zip(self.plain.iter_mut().zip(&mut self.encoders))
        {
            // Nearly every cell is a plain number, which ends where its parser stops.
            if (storage == CellStorage::Numbers
                || (storage == CellStorage::NumbersOrCodes && !cells.has_leading_zero()))
                && is_simple
                && let Some((number, text)) = cells.number(mark_byte)
            {
                add_plain(plain, text, mark);
                self.table.push(number);
                continue;
            }
            let text = cells.next().unwrap_or_else(|| {
                shape = RowShape::WrongWidth;
                ""
            });
            let number = plain_number(text, storage, mark);
            match number {
                Some(_) => add_plain(plain, Some(text.as_bytes()), mark),
                None if text.is_empty() => shape = shape.max(RowShape::HasEmptyCells),
                None if text == "NA" && records.is_quoted_na(text) => {
                    encoder.push(self.count, QUOTED_NA, records.line)
                }
                None => encoder.push(self.count, unescaped(text), records.line),
            }
            self.table.extend((storage != CellStorage::TextOnly).then(|| number.unwrap_or(f64::NAN)));
        }
        self.count += 1;
        if cells.all(str::is_empty) { shape } else { RowShape::WrongWidth }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum RowShape {
    Full,
    HasEmptyCells,
    WrongWidth,
}

/// The `text` is needed only if it has a decimal mark.
#[inline(always)]
fn add_plain(plain: &mut PlainNumbers, text: Option<&[u8]>, mark: DecimalMark) {
    #[inline(never)]
    fn note_mark(plain: &mut PlainNumbers, text: &[u8], mark: DecimalMark) {
        if text.contains(&(mark.character() as u8)) {
            plain.mark = Some(mark);
            plain.is_mark_certain = !could_group_thousands(&String::from_utf8_lossy(text), mark);
        }
    }
    plain.count += 1;
    if !plain.is_mark_certain
        && let Some(text) = text
    {
        note_mark(plain, text, mark);
    }
}

/// A number with spaces around it, or in a spelling that the faster parser leaves.
#[inline(never)]
fn plain_number(text: &str, storage: CellStorage, mark: DecimalMark) -> Option<f64> {
    let is_code =
        storage == CellStorage::NumbersOrCodes && matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
    if is_code || matches!(storage, CellStorage::Text | CellStorage::TextOnly) {
        return None;
    }
    let number = match mark {
        DecimalMark::Point => fast_float2::parse(text).ok()?,
        DecimalMark::Comma => with_a_comma(text)?,
    };
    super::records::is_exact(number, text.as_bytes()).then_some(number)
}

/// Parses a number that is plain apart from its decimal comma, without allocating.
fn with_a_comma(text: &str) -> Option<f64> {
    let mut buffer = [0; 32];
    let exchanged = |byte| if byte == b',' || byte == b'.' { byte ^ b',' ^ b'.' } else { byte };
    buffer.iter_mut().zip(text.bytes()).for_each(|(to, from)| *to = exchanged(from));
    fast_float2::parse(buffer.get(..text.len())?).ok()
}

fn wrong_width(records: &CsvRecords, rules: &ParseRules) -> Error {
    let (width, filled) = (rules.storage.len(), records.cells().filter(|cell| !cell.is_empty()).count());
    let remedy = match rules.layout.syntax.separator {
        b'\t' if filled == width => "if runs of tabs only line the columns up, use `separator=space`".into(),
        _ => format!(
            "give every row all its cells, and quote text that holds the separator; or leave it out with `skip=[{}]`",
            records.line
        ),
    };
    let (place, found) = (records.lines.text.place(records.line), counted(records.cells().count(), "cell"));
    Error::data(format!("{place} has {found}, but the table has {}", counted(width, "column")))
        .with_remedy(remedy)
}
