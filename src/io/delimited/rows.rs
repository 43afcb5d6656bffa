//! Consecutive rows, parsed straight into a table.

use super::cells::{Cell, Notation, unescaped};
use super::records::Records;
use super::tally::Tally;
use crate::base::wording::counted;
use crate::base::{Allowance, Error, Job, Result};
use crate::data::{LevelEncoder, Role, is_missing, level_number};

/// How the cells are to be read.
#[derive(PartialEq)]
pub struct Plan<'a> {
    pub separator: u8,
    pub notation: Notation,
    /// The roles that the user gave.
    pub given: &'a [Role],
    /// Here a feature is a `Category` if it has levels, and `Ignored` if it has neither a name nor any cell.
    pub roles: Vec<Role>,
    /// Further spellings of a missing feature.
    pub missing: &'a [String],
}

#[derive(Default)]
pub struct Rows {
    pub count: usize,
    /// The features in row-major order, with placeholders for the categorical ones.
    pub table: Vec<f64>,
    pub weights: Vec<f64>,
    pub counts: Vec<f64>,
    pub tallies: Vec<Tally>,
    pub coders: Vec<LevelEncoder>,
    /// The first line that was skipped though it might be a row of missing values.
    first_gap: Option<usize>,
    last_row: usize,
    last_line: usize,
    allowance: Allowance,
}

impl Rows {
    /// No rows yet, with `lines` lines already read.
    pub fn new(width: usize, lines: usize, job: &Job) -> Result<Self> {
        job.check_memory(
            (width * (size_of::<Tally>() + size_of::<LevelEncoder>())) as f64,
            "reading so many columns",
        )?;
        let (tallies, coders) = (0..width).map(|_| Default::default()).unzip();
        Ok(Self { tallies, coders, last_line: lines, ..Self::default() })
    }

    /// Reads up to `most` rows into the `table`, which is empty but may have capacity.
    pub fn read(records: &mut Records, plan: &Plan, most: usize, table: Vec<f64>) -> Result<Self> {
        let (width, job) = (plan.roles.len(), records.lines.text.job());
        let mut rows = Self { table, ..Self::new(width, 0, job)? };
        while rows.count < most && records.advance()? {
            job.make_room(&mut rows.table, width, "the table")?;
            if !rows.add(records, plan) {
                return Err(wrong_width(records, plan));
            }
            rows.last_row = records.line;
            if rows.count.is_multiple_of(1024) {
                rows.check_memory(job)?;
            }
        }
        rows.first_gap = records.empty_row.into_iter().chain(records.empty_line.filter(|_| width == 1)).min();
        rows.last_line = records.lines.number - 1;
        Ok(rows)
    }

    /// Appends the `next` rows, whose lines count from 1, and returns their emptied table for reuse.
    pub fn append(&mut self, mut next: Self, job: &Job) -> Result<Vec<f64>> {
        job.make_room(&mut self.table, next.table.len(), "the table")?;
        self.table.append(&mut next.table);
        self.weights.extend(next.weights);
        self.counts.extend(next.counts);
        self.tallies.iter_mut().zip(next.tallies).for_each(|(own, next)| own.append(next, self.last_line));
        self.coders.iter_mut().zip(next.coders).for_each(|(own, next)| own.append(next));
        self.first_gap = self.first_gap.or(next.first_gap.map(|line| self.last_line + line));
        if next.count > 0 {
            self.last_row = self.last_line + next.last_row;
        }
        self.count += next.count;
        self.last_line += next.last_line;
        self.check_memory(job).map(|()| next.table)
    }

    /// The first line between two rows that might be a row of missing values.
    pub fn first_gap(&self) -> Option<usize> {
        self.first_gap.filter(|&line| line < self.last_row)
    }

    fn check_memory(&mut self, job: &Job) -> Result<()> {
        self.allowance.cover(
            self.coders.iter().map(LevelEncoder::bytes).sum(),
            "the text of the columns",
            job,
        )
    }

    /// Returns whether the record has a cell for each column, and only empty ones beyond.
    fn add(&mut self, records: &Records, plan: &Plan) -> bool {
        let (notation, line, mut cells) = (plan.notation, records.line, records.cells());
        let is_simple = plan.missing.is_empty() && !notation.could_hold(plan.separator);
        let readers = self.tallies.iter_mut().zip(&mut self.coders);
        for ((&given, &planned), (tally, coder)) in plan.given.iter().zip(&plan.roles).zip(readers) {
            // Nearly every cell is a plain number, which ends where its parser stops.
            if planned == Role::Feature
                && is_simple
                && let Some((number, text)) = cells.number(notation.decimal as u8)
            {
                tally.add_number(text, notation, line);
                self.table.push(number);
                continue;
            }
            let Some(text) = cells.next() else { return false };
            let text = if given.is_feature() && plan.names_as_missing(text) { "NA" } else { text };
            let is_tallied = matches!(given, Role::Feature | Role::Weight | Role::Count);
            let number = if is_tallied { tally.add(text, notation, line) } else { f64::NAN };
            match planned {
                Role::Feature => self.table.push(number),
                Role::Weight => self.weights.push(number),
                Role::Count => self.counts.push(number),
                Role::Ignored => {}
                coded => {
                    coder.push((!is_missing(text)).then(|| unescaped(text)));
                    self.table.extend((coded == Role::Category).then_some(f64::NAN));
                }
            }
        }
        self.count += 1;
        cells.all(str::is_empty)
    }
}

impl Plan<'_> {
    /// `-999` also names `-999.0`.
    fn names_as_missing(&self, text: &str) -> bool {
        let is_same_number = |number| self.notation.read(text) == Cell::Number(number);
        self.missing.iter().any(|word| word == text || level_number(word).is_some_and(is_same_number))
    }
}

fn wrong_width(records: &Records, plan: &Plan) -> Error {
    let (width, filled) = (plan.roles.len(), records.cells().filter(|cell| !cell.is_empty()).count());
    let remedy = match plan.separator {
        b'\t' if filled == width => "if runs of tabs only line the columns up, use `separator=space`",
        _ => "give every row all its cells, and quote text that holds the separator",
    };
    let (place, found) = (records.lines.text.place(records.line), counted(records.cells().count(), "cell"));
    Error::data(format!("{place} has {found}, but the table has {}", counted(width, "column")))
        .try_this(remedy)
}
