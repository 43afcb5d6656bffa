//! Parsing a column as numbers, and counting the cells that are not numbers.

use super::cells::{CellValue, NumberNotation};
use crate::base::wording::quoted;
use crate::base::{Error, Result};
use crate::io::lines::TextSource;

#[derive(Default)]
pub struct ColumnStats {
    numbers: usize,
    texts: Occurrences,
    other_notation: Occurrences,
    infinities: Occurrences,
    /// Numbers such as `1.234`, counted only until one such as `0.5` shows that the mark is decimal.
    could_be_grouped: Occurrences,
    own_mark_is_decimal: bool,
    other_mark_is_decimal: bool,
    has_missing_markers: bool,
}

#[derive(Default)]
struct Occurrences {
    count: usize,
    /// The text and line of the first.
    first: Option<(String, usize)>,
}

/// The file and column that an error refers to.
#[derive(Clone, Copy)]
pub struct ColumnLocation<'a> {
    pub text: TextSource<'a>,
    pub name: &'a str,
}

impl ColumnStats {
    /// The cell's value, or NaN.
    #[inline(never)]
    pub fn add(&mut self, text: &str, notation: NumberNotation, line: usize) -> f64 {
        match notation.read(text) {
            CellValue::Number(number) if number.is_finite() => {
                self.add_number(Some(text.as_bytes()), notation, line);
                return number;
            }
            CellValue::Missing => self.has_missing_markers |= !text.is_empty(),
            CellValue::Number(_) => self.infinities.add(text, line),
            CellValue::Text => self.texts.add(text, line),
            CellValue::OtherNotation { certain } => {
                self.other_mark_is_decimal |= certain;
                self.other_notation.add(text, line);
            }
        }
        f64::NAN
    }

    /// The `text` is needed only if it has a decimal mark.
    #[inline(always)]
    pub fn add_number(&mut self, text: Option<&[u8]>, notation: NumberNotation, line: usize) {
        self.numbers += 1;
        if !self.own_mark_is_decimal
            && let Some(text) = text
        {
            self.infer_decimal_mark(&String::from_utf8_lossy(text), notation, line);
        }
    }

    #[inline(never)]
    fn infer_decimal_mark(&mut self, text: &str, notation: NumberNotation, line: usize) {
        if text.contains(notation.decimal) {
            self.own_mark_is_decimal = !notation.mark_could_group(text);
            self.could_be_grouped.add(text, line);
        }
    }

    /// Adds the statistics of the cells that come next, whose line numbers are offset by `lines`.
    pub fn append(&mut self, next: Self, lines: usize) {
        self.numbers += next.numbers;
        self.texts.append(next.texts, lines);
        self.other_notation.append(next.other_notation, lines);
        self.infinities.append(next.infinities, lines);
        self.could_be_grouped.append(next.could_be_grouped, lines);
        self.own_mark_is_decimal |= next.own_mark_is_decimal;
        self.other_mark_is_decimal |= next.other_mark_is_decimal;
        self.has_missing_markers |= next.has_missing_markers;
    }

    /// A column is numeric if nine in ten of its cells are numbers. The rest are then errors.
    pub fn is_numeric(&self) -> bool {
        self.numeric_cells() >= 9 * self.texts.count
    }

    pub fn is_blank(&self) -> bool {
        self.numeric_cells() + self.texts.count == 0 && !self.has_missing_markers
    }

    fn numeric_cells(&self) -> usize {
        self.numbers + self.other_notation.count + self.infinities.count
    }

    /// Whether the column is numeric, and has a number that can only be read with this decimal `mark`.
    pub fn implies_decimal_mark(&self, mark: char, notation: NumberNotation) -> bool {
        self.is_numeric()
            && if mark == notation.decimal { self.own_mark_is_decimal } else { self.other_mark_is_decimal }
    }

    pub fn refuse_invalid_cells(&self, location: ColumnLocation, notation: NumberNotation) -> Result<()> {
        if let Some((text, _)) = &self.texts.first {
            let remedy = format!(
                "correct it, name it as in {} if it means that, or put the column in `categorical=`",
                quoted(format!("missing=[\"{}\"]", text.replace('"', "\"\"")))
            );
            self.texts.refuse(location, "which holds numbers", &remedy)?;
        }
        let remedy = "use a finite number, or leave it empty if it is missing";
        self.infinities.refuse(location, "which is infinite", remedy)?;
        if notation == NumberNotation::PLAIN {
            return self.other_notation.refuse_as_ambiguous(location);
        }
        let problem = format!("but the file's decimal mark is `{}`", notation.decimal);
        let remedy = if notation.grouped {
            "the other mark may only group thousands, in threes"
        } else {
            "use one mark throughout; naming it with `decimal=` lets the other group thousands"
        };
        self.other_notation.refuse(location, &problem, remedy)
    }

    pub fn refuse_marks_that_could_group(&self, location: ColumnLocation) -> Result<()> {
        self.could_be_grouped.refuse_as_ambiguous(location)
    }
}

impl Occurrences {
    fn add(&mut self, text: &str, line: usize) {
        self.count += 1;
        self.first.get_or_insert_with(|| (text.into(), line));
    }

    fn append(&mut self, next: Self, lines: usize) {
        self.count += next.count;
        self.first = self.first.take().or(next.first.map(|(text, line)| (text, lines + line)));
    }

    fn refuse_as_ambiguous(&self, location: ColumnLocation) -> Result<()> {
        let remedy =
            "name the decimal mark with `decimal=\".\"` or `decimal=\",\"`; the other then groups thousands";
        self.refuse(location, "which could be read in two ways", remedy)
    }

    fn refuse(&self, location: ColumnLocation, problem: &str, remedy: &str) -> Result<()> {
        let Some((text, line)) = &self.first else { return Ok(()) };
        let (place, name) = (location.text.place(*line), quoted(location.name));
        Err(Error::data(format!("{place} has {} in the column {name}, {problem}", quoted(text)))
            .with_remedy(remedy))
    }
}
