//! Reading the rows of delimited text into columns, and settling each column's type.

use super::cells::{Cell, Notation, is_missing, point_could_group, unescaped};
use super::layout::Layout;
use super::records::{Records, line_at};
use crate::base::wording::{counted, quoted};
use crate::base::{Error, Job, Result};
use crate::data::assemble::{Cells, Role};
use crate::data::coded::Coder;

/// A table's text, with what is known of it before its rows are read.
pub struct Body<'a> {
    pub text: &'a str,
    pub layout: &'a Layout,
    pub roles: &'a [Role],
    pub job: &'a Job<'a>,
}

/// The columns, and how their numbers were written.
pub struct Columns {
    pub rows: usize,
    pub cells: Vec<Cells>,
    pub notation: Notation,
}

/// One column read as numbers, with a tally of the cells that were not.
#[derive(Default)]
struct Numbers {
    values: Vec<f64>,
    numbers: usize,
    texts: Offenders,
    other_notation: Offenders,
    infinities: Offenders,
    notation_is_certainly_other: bool,
    /// Numbers such as `1.234`, tallied only until one such as `0.5` shows that the point is decimal.
    could_be_grouped: Offenders,
    point_is_certainly_decimal: bool,
}

#[derive(Default)]
struct Offenders {
    count: usize,
    /// The first one's text, and the byte at which its row starts.
    first: Option<(String, usize)>,
}

impl Offenders {
    fn add(&mut self, text: &str, row_start: usize) -> f64 {
        self.count += 1;
        self.first.get_or_insert_with(|| (text.into(), row_start));
        f64::NAN
    }
}

impl Numbers {
    fn push(&mut self, text: &str, notation: Notation, row_start: usize) {
        self.values.push(match notation.read(text) {
            Cell::Number(number) if number.is_finite() => {
                self.numbers += 1;
                if !self.point_is_certainly_decimal && text.contains('.') {
                    self.point_is_certainly_decimal = !point_could_group(text);
                    self.could_be_grouped.add(text, row_start);
                }
                number
            }
            Cell::Missing => f64::NAN,
            Cell::Number(_) => self.infinities.add(text, row_start),
            Cell::Text => self.texts.add(text, row_start),
            Cell::OtherNotation { certain } => {
                self.notation_is_certainly_other |= certain;
                self.other_notation.add(text, row_start)
            }
        });
    }

    /// A column is of numbers if nine in ten of its cells are; the rest are then mistakes.
    fn is_numeric(&self) -> bool {
        self.numbers + self.other_notation.count + self.infinities.count >= 9 * self.texts.count
    }
}

impl Body<'_> {
    /// With no `decimal` given, it is a point unless some number can only be read with a comma.
    pub fn read(&self, decimal: Option<char>) -> Result<Columns> {
        let mut notation = decimal.map_or(Notation::PLAIN, |decimal| Notation { decimal, grouped: true });
        let (mut rows, mut numbers) = self.read_numbers(notation)?;
        if decimal.is_none()
            && numbers
                .iter()
                .flatten()
                .any(|column| column.is_numeric() && column.notation_is_certainly_other)
        {
            notation.decimal = ',';
            if self.layout.separator == b',' {
                self.job.warn("quoted cells such as `1,5` are read with a decimal comma; if they are text, use `categorical=`");
            }
            numbers.clear();
            (rows, numbers) = self.read_numbers(notation)?;
        }
        if notation == Notation::PLAIN && b";\t".contains(&self.layout.separator) {
            self.refuse_points_that_could_group(&numbers)?;
        }
        let mut cells = Vec::new();
        for (column, numbers) in numbers.into_iter().enumerate() {
            cells.push(match numbers {
                Some(numbers) if numbers.is_numeric() || self.roles[column] == Role::Weight => {
                    self.refuse_mistakes(column, &numbers, notation)?;
                    Cells::Numbers(numbers.values)
                }
                _ => Cells::Unread,
            });
        }
        self.read_texts(&mut cells, notation)?;
        Ok(Columns { rows, cells, notation })
    }

    fn read_numbers(&self, notation: Notation) -> Result<(usize, Vec<Option<Numbers>>)> {
        let may_be_numbers = |role| matches!(role, Role::Feature | Role::Weight);
        let mut columns: Vec<_> =
            self.roles.iter().map(|&role| may_be_numbers(role).then(Numbers::default)).collect();
        let rows = self.for_each_cell(|column, text, row_start| {
            if let Some(numbers) = &mut columns[column] {
                numbers.push(text, notation, row_start);
            }
            0
        })?;
        Ok((rows, columns))
    }

    /// Reads the columns that are still unread and not ignored.
    fn read_texts(&self, cells: &mut [Cells], notation: Notation) -> Result<()> {
        let is_wanted =
            |(cells, role): (&Cells, &Role)| matches!(cells, Cells::Unread) && *role != Role::Ignored;
        let mut coders: Vec<_> =
            cells.iter().zip(self.roles).map(|column| is_wanted(column).then(Coder::default)).collect();
        if coders.iter().any(Option::is_some) {
            self.for_each_cell(|column, text, _| {
                // A new level is held several times over while the levels are sorted.
                let cell = (!is_missing(text)).then(|| unescaped(text));
                if coders[column].as_mut().is_some_and(|coder| coder.push(cell)) {
                    3 * text.len() + 200
                } else {
                    0
                }
            })?;
        }
        for (column, coder) in coders.into_iter().enumerate() {
            let Some(mut coded) = coder.map(|coder| coder.finish(&self.layout.names[column])) else {
                continue;
            };
            let all_numbers = coded.levels.iter().all(|level| notation.read(level).is_number_or_missing());
            if self.roles[column] == Role::Label && all_numbers {
                coded = coded
                    .without(|level| notation.read(level) == Cell::Missing)
                    .respelled(|level| level.replace(notation.decimal, "."));
            }
            cells[column] = Cells::Texts(coded);
        }
        Ok(())
    }

    /// Calls `visit` with each cell's column, its text and the byte at which its row starts, and counts
    /// the bytes that it says it kept. Returns the number of rows.
    fn for_each_cell(&self, mut visit: impl FnMut(usize, &str, usize) -> usize) -> Result<usize> {
        let width = self.roles.len();
        let mut records = Records::new(self.text, self.layout.data_start, self.layout.separator);
        let (mut rows, mut held, mut has_warned) = (0, self.text.len(), false);
        while records.advance()? {
            let (mut cells, mut visited) = (records.cells(), 0);
            for text in cells.by_ref().take(width) {
                // Each value stands in its column and then in the table.
                held += 2 * size_of::<f64>() + visit(visited, text, records.start);
                visited += 1;
            }
            if visited < width || cells.any(|extra| !extra.is_empty()) {
                let (line, found) = (records.line(), counted(records.cells().count(), "cell"));
                return Err(Error::data(format!(
                    "line {line} has {found}, but the table has {}",
                    counted(width, "column")
                ))
                .try_this("give every row all its cells, and quote text that holds the separator"));
            }
            if !has_warned
                && rows > 0
                && (records.follows_empty_row || (width == 1 && records.follows_empty_line()))
            {
                has_warned = true;
                let line = records.line();
                self.job.warn(format!(
                    "empty rows are skipped, the first before line {line}; to keep one, write `NA` in it"
                ));
            }
            rows += 1;
            if rows % (1 + (1 << 14) / width) == 0 {
                self.job.checkpoint()?;
                self.job.afford(held as f64, &format!("reading the first {rows} rows"))?;
            }
        }
        Ok(rows)
    }

    /// Semicolons and tabs are what spreadsheets use where the decimal mark is a comma.
    fn refuse_points_that_could_group(&self, columns: &[Option<Numbers>]) -> Result<()> {
        let mut numeric = columns
            .iter()
            .enumerate()
            .filter_map(|(column, numbers)| Some((column, numbers.as_ref().filter(|n| n.is_numeric())?)));
        if numeric.clone().any(|(_, numbers)| numbers.point_is_certainly_decimal) {
            return Ok(());
        }
        numeric.try_for_each(|(column, numbers)| self.refuse_ambiguous(column, &numbers.could_be_grouped))
    }

    fn refuse_mistakes(&self, column: usize, numbers: &Numbers, notation: Notation) -> Result<()> {
        let remedy = "correct it, leave it empty if it is missing, or put the column in `categorical=`";
        self.refuse(column, &numbers.texts, "which holds numbers", remedy)?;
        self.refuse(
            column,
            &numbers.infinities,
            "which is infinite",
            "use a finite number, or leave it empty if it is missing",
        )?;
        if notation == Notation::PLAIN {
            return self.refuse_ambiguous(column, &numbers.other_notation);
        }
        let problem = format!("but the file's decimal mark is `{}`", notation.decimal);
        let remedy = if notation.grouped {
            "the other mark may only group thousands, in threes"
        } else {
            "use one mark throughout; naming it with `decimal=` lets the other group thousands"
        };
        self.refuse(column, &numbers.other_notation, &problem, remedy)
    }

    fn refuse_ambiguous(&self, column: usize, offenders: &Offenders) -> Result<()> {
        let remedy =
            "name the decimal mark with `decimal=\".\"` or `decimal=\",\"`; the other then groups thousands";
        self.refuse(column, offenders, "which could be read in two ways", remedy)
    }

    fn refuse(&self, column: usize, offenders: &Offenders, problem: &str, remedy: &str) -> Result<()> {
        let Some((text, row_start)) = &offenders.first else { return Ok(()) };
        let (line, name) = (line_at(self.text, *row_start), quoted(&self.layout.names[column]));
        Err(Error::data(format!("line {line} has {} in the column {name}, {problem}", quoted(text)))
            .try_this(remedy))
    }
}
