//! Parsing a column as numbers, and counting the cells that are not numbers.

use super::cells::{Cell, Notation};
use crate::base::wording::quoted;
use crate::base::{Error, Result};
use crate::io::lines::Text;

#[derive(Default)]
pub struct Tally {
    numbers: usize,
    texts: Offenders,
    other_notation: Offenders,
    infinities: Offenders,
    /// Numbers such as `1.234`, counted only until one such as `0.5` shows that the mark is decimal.
    could_be_grouped: Offenders,
    own_mark_is_decimal: bool,
    other_mark_is_decimal: bool,
    has_spelled_gaps: bool,
}

#[derive(Default)]
struct Offenders {
    count: usize,
    /// The text and line of the first.
    first: Option<(String, usize)>,
}

/// The file and column that an error refers to.
#[derive(Clone, Copy)]
pub struct Heading<'a> {
    pub text: Text<'a>,
    pub name: &'a str,
}

impl Tally {
    /// The cell's value, or NaN.
    #[inline(never)]
    pub fn add(&mut self, text: &str, notation: Notation, line: usize) -> f64 {
        match notation.read(text) {
            Cell::Number(number) if number.is_finite() => {
                self.add_number(Some(text.as_bytes()), notation, line);
                return number;
            }
            Cell::Missing => self.has_spelled_gaps |= !text.is_empty(),
            Cell::Number(_) => self.infinities.add(text, line),
            Cell::Text => self.texts.add(text, line),
            Cell::OtherNotation { certain } => {
                self.other_mark_is_decimal |= certain;
                self.other_notation.add(text, line);
            }
        }
        f64::NAN
    }

    /// The `text` is needed only if it has a decimal mark.
    #[inline(always)]
    pub fn add_number(&mut self, text: Option<&[u8]>, notation: Notation, line: usize) {
        self.numbers += 1;
        if !self.own_mark_is_decimal
            && let Some(text) = text
        {
            self.learn_from_spelling(&String::from_utf8_lossy(text), notation, line);
        }
    }

    #[inline(never)]
    fn learn_from_spelling(&mut self, text: &str, notation: Notation, line: usize) {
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
        self.has_spelled_gaps |= next.has_spelled_gaps;
    }

    /// A column is numeric if nine in ten of its cells are numbers. The rest are then errors.
    pub fn is_numeric(&self) -> bool {
        self.amounts() >= 9 * self.texts.count
    }

    pub fn is_blank(&self) -> bool {
        self.amounts() + self.texts.count == 0 && !self.has_spelled_gaps
    }

    fn amounts(&self) -> usize {
        self.numbers + self.other_notation.count + self.infinities.count
    }

    /// Whether the column is numeric, and has a number that can only be read with this decimal `mark`.
    pub fn proves(&self, mark: char, notation: Notation) -> bool {
        self.is_numeric()
            && if mark == notation.decimal { self.own_mark_is_decimal } else { self.other_mark_is_decimal }
    }

    pub fn refuse_mistakes(&self, heading: Heading, notation: Notation) -> Result<()> {
        if let Some((text, _)) = &self.texts.first {
            let remedy = format!(
                "correct it, name it as in {} if it means that, or put the column in `categorical=`",
                quoted(format!("missing=[\"{}\"]", text.replace('"', "\"\"")))
            );
            self.texts.refuse(heading, "which holds numbers", &remedy)?;
        }
        let remedy = "use a finite number, or leave it empty if it is missing";
        self.infinities.refuse(heading, "which is infinite", remedy)?;
        if notation == Notation::PLAIN {
            return self.other_notation.refuse_as_ambiguous(heading);
        }
        let problem = format!("but the file's decimal mark is `{}`", notation.decimal);
        let remedy = if notation.grouped {
            "the other mark may only group thousands, in threes"
        } else {
            "use one mark throughout; naming it with `decimal=` lets the other group thousands"
        };
        self.other_notation.refuse(heading, &problem, remedy)
    }

    pub fn refuse_marks_that_could_group(&self, heading: Heading) -> Result<()> {
        self.could_be_grouped.refuse_as_ambiguous(heading)
    }
}

impl Offenders {
    fn add(&mut self, text: &str, line: usize) {
        self.count += 1;
        self.first.get_or_insert_with(|| (text.into(), line));
    }

    fn append(&mut self, next: Self, lines: usize) {
        self.count += next.count;
        self.first = self.first.take().or(next.first.map(|(text, line)| (text, lines + line)));
    }

    fn refuse_as_ambiguous(&self, heading: Heading) -> Result<()> {
        let remedy =
            "name the decimal mark with `decimal=\".\"` or `decimal=\",\"`; the other then groups thousands";
        self.refuse(heading, "which could be read in two ways", remedy)
    }

    fn refuse(&self, heading: Heading, problem: &str, remedy: &str) -> Result<()> {
        let Some((text, line)) = &self.first else { return Ok(()) };
        let (place, name) = (heading.text.place(*line), quoted(heading.name));
        Err(Error::data(format!("{place} has {} in the column {name}, {problem}", quoted(text)))
            .try_this(remedy))
    }
}
