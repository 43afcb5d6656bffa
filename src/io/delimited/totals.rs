//! Rows of totals at the end of a table. They are known by their sums, as a row of data may say `Total` too.

use crate::base::{Job, Result};
use crate::data::cells::{Amount, ColumnText, DecimalMark};
use crate::data::{DenseCells, is_average, is_total};

/// A table's cells, before its types are known.
pub struct TableEnd<'a> {
    pub columns: &'a [ColumnText<'a>],
    pub numbers: &'a DenseCells,
    pub decimal: DecimalMark,
    /// Of each column, if the table goes on from earlier rows.
    pub earlier: &'a [ColumnSum],
}

/// The sum of some of a column's numbers, and how many of them there are, and how many are not 0.
#[derive(Clone, Copy, Default)]
pub struct ColumnSum {
    sum: f64,
    count: usize,
    nonzeros: usize,
}

impl ColumnSum {
    fn with(self, number: f64) -> Self {
        Self {
            sum: self.sum + number,
            count: self.count + 1,
            nonzeros: self.nonzeros + usize::from(number != 0.0),
        }
    }
}

impl TableEnd<'_> {
    /// Of each column, up to the end of these `rows`.
    pub fn sums(&self, rows: usize, job: &Job) -> Result<Vec<ColumnSum>> {
        job.map(0..self.columns.len(), |column| Ok(self.sum(rows, column)))
    }

    /// How many of the last of these `rows` sum up those before them, and what the first of them says.
    pub fn totals(&self, rows: usize) -> Option<(usize, Option<&str>)> {
        const MAX_ROWS: usize = 3;
        let named = (usize::from(self.earlier.is_empty())..rows)
            .rev()
            .take(MAX_ROWS)
            .take_while(|&row| self.word(row).is_some())
            .count();
        let sum_up = |&count: &usize| (rows - count..rows).all(|row| self.is_summary(row, rows - count));
        let named = (1..=named).rev().find(sum_up).map(|count| (count, self.word(rows - count)));
        named.or_else(|| {
            (rows > if self.earlier.is_empty() { 3 } else { 0 } && self.is_nameless_total(rows - 1))
                .then_some((1, None))
        })
    }

    fn text(&self, row: usize, column: usize) -> Option<&str> {
        let spellings = &self.columns[column].spellings;
        Some(&spellings.texts[spellings.code(row)?])
    }

    fn word(&self, row: usize) -> Option<&str> {
        (0..self.columns.len())
            .filter_map(|column| self.text(row, column))
            .find(|text| is_total(text) || is_average(text))
    }

    fn amount(&self, text: &str) -> Option<f64> {
        Amount::parse(text).and_then(|amount| amount.certain().or(amount.with(self.decimal)))
    }

    fn plain(&self, row: usize, column: usize) -> Option<f64> {
        let DenseCells { values, width, slots } = self.numbers;
        Some(values[row * width + slots[column]?]).filter(|value| !value.is_nan())
    }

    fn number(&self, row: usize, column: usize) -> Option<f64> {
        self.plain(row, column).or_else(|| self.amount(self.text(row, column)?))
    }

    fn sum(&self, rows: usize, column: usize) -> ColumnSum {
        let spellings = &self.columns[column].spellings;
        let amounts: Vec<Option<f64>> = spellings.texts.iter().map(|text| self.amount(text)).collect();
        let spelled = spellings.cells.iter().take_while(|&&(row, _)| (row as usize) < rows);
        let numbers = spelled
            .filter_map(|&(_, code)| amounts[code as usize])
            .chain((0..rows).filter_map(|row| self.plain(row, column)));
        numbers.fold(self.earlier.get(column).copied().unwrap_or_default(), ColumnSum::with)
    }

    /// Whether some cell of the `row` is the sum or the mean, as it says, of several in the `first` rows.
    fn is_summary(&self, row: usize, first: usize) -> bool {
        let is_mean = self.word(row).is_some_and(is_average);
        (0..self.columns.len()).any(|column| {
            self.number(row, column).is_some_and(|number| {
                let ColumnSum { sum, count, nonzeros } = self.sum(first, column);
                nonzeros > 1 && agree(number, if is_mean { sum / count as f64 } else { sum })
            })
        })
    }

    /// It has an empty cell where a name or a class would be, and each other cell is its column's sum.
    fn is_nameless_total(&self, row: usize) -> bool {
        let columns = || 0..self.columns.len();
        let is_empty = |row, column| self.plain(row, column).is_none() && self.text(row, column).is_none();
        let is_sum =
            |column| self.number(row, column).is_some_and(|number| agree(number, self.sum(row, column).sum));
        columns().any(|column| is_empty(row, column) && !(0..row).any(|above| is_empty(above, column)))
            && columns().all(|column| is_empty(row, column) || is_sum(column))
            && self.is_summary(row, row)
    }
}

/// The cells may show fewer digits than were summed.
fn agree(shown: f64, exact: f64) -> bool {
    (shown - exact).abs() <= 2e-3 * exact.abs()
}
