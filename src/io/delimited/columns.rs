//! Inferring the type of each column of delimited text.
//!
//! The first rows suggest the [`Plan`]. The file is read a second time only if the whole of it suggests different
//! ones.

use super::cells::{Cell, Notation};
use super::layout::Layout;
use super::pieces;
use super::records::Records;
use super::rows::{Plan, Rows};
use super::tally::{Heading, Tally};
use crate::base::{ErrorKind, Result};
use crate::data::{Cells, Role};
use crate::io::lines::Text;

const SAMPLE_CELLS: usize = 1 << 14;

/// A table's text, with what is known of it before its rows are read.
pub struct Body<'a> {
    pub text: Text<'a>,
    pub layout: &'a Layout,
    pub roles: &'a [Role],
    pub decimal: Option<char>,
    /// Further spellings of a missing feature.
    pub missing: &'a [String],
}

pub struct Columns {
    pub rows: usize,
    pub cells: Vec<(Role, Cells)>,
    /// The features in row-major order, with placeholders for the categorical ones.
    pub table: Vec<f64>,
    pub notation: Notation,
}

impl<'a> Body<'a> {
    pub fn read(&self) -> Result<Columns> {
        let first = Plan {
            separator: self.layout.separator,
            notation: self.decimal.map_or(Notation::PLAIN, |decimal| Notation { decimal, grouped: true }),
            given: self.roles,
            roles: self.roles.to_vec(),
            missing: self.missing,
        };
        let sample =
            Rows::read(&mut self.records()?, &first, SAMPLE_CELLS / self.roles.len() + 2, Vec::new())?;
        let guess = self.plan_after(&first, &sample);
        let mut rows = self.all_rows(&guess)?;
        let plan = self.plan_after(&guess, &rows);
        if plan != guess {
            drop(rows);
            rows = self.all_rows(&plan)?;
        }
        self.refuse_mistakes(&plan, &rows)?;
        if let Some(place) = rows.first_gap().map(|line| self.text.place(line)) {
            let warning =
                format!("empty rows are skipped, the first at {place}; to keep one, write `NA` in it");
            self.text.job().warn(warning);
        }
        Ok(self.finish(plan, rows))
    }

    /// If `decimal` is not given, the mark is a point unless some number can only be read with a comma.
    fn plan_after(&self, used: &Plan<'a>, rows: &Rows) -> Plan<'a> {
        let is_comma = || rows.tallies.iter().any(|tally| tally.proves(',', used.notation));
        let decimal = self.decimal.unwrap_or_else(|| if is_comma() { ',' } else { '.' });
        let role = |(column, tally): (usize, &Tally)| match self.roles[column] {
            Role::Feature if tally.is_blank() && self.layout.nameless.contains(&column) => Role::Ignored,
            Role::Feature if !tally.is_numeric() => Role::Category,
            role => role,
        };
        let roles = rows.tallies.iter().enumerate().map(role).collect();
        Plan { notation: Notation { decimal, ..used.notation }, roles, ..*used }
    }

    fn records(&self) -> Result<Records<'a>> {
        Records::new(self.text.lines()?, self.layout.separator, self.layout.first_line)
    }

    /// A chunk cannot locate an error in the file, or tell one from a quoted line break at its end. So after an error
    /// the file is read again in sequence.
    fn all_rows(&self, plan: &Plan) -> Result<Rows> {
        match pieces::read(self.records()?.lines, plan) {
            Err(error) if error.kind() == ErrorKind::Data => {
                Rows::read(&mut self.records()?, plan, usize::MAX, Vec::new())
            }
            rows => rows,
        }
    }

    fn refuse_mistakes(&self, plan: &Plan, rows: &Rows) -> Result<()> {
        let notation = plan.notation;
        let mut numeric = (self.layout.names.iter().zip(&rows.tallies).zip(&plan.roles))
            .filter(|(_, role)| matches!(role, Role::Feature | Role::Weight | Role::Count))
            .map(|((name, tally), _)| (Heading { text: self.text, name }, tally));
        // Semicolons and tabs are what spreadsheets use where the decimal mark is a comma.
        if notation == Notation::PLAIN
            && b";\t".contains(&self.layout.separator)
            && !rows.tallies.iter().any(|tally| tally.proves('.', notation))
        {
            numeric.clone().try_for_each(|(heading, tally)| tally.refuse_marks_that_could_group(heading))?;
        }
        numeric.try_for_each(|(heading, tally)| tally.refuse_mistakes(heading, notation))
    }

    fn finish(&self, Plan { notation, roles, .. }: Plan, rows: Rows) -> Columns {
        let Rows { count: rows, table, mut weights, mut counts, coders, .. } = rows;
        let cells = roles.into_iter().zip(coders).zip(&self.layout.names).map(|((role, coder), name)| {
            let mut coded = match role {
                Role::Feature | Role::Ignored => return (role, Cells::Unread),
                Role::Weight => return (role, Cells::Numbers(std::mem::take(&mut weights))),
                Role::Count => return (role, Cells::Numbers(std::mem::take(&mut counts))),
                _ => coder.finish(name),
            };
            if role == Role::Label
                && coded.levels.iter().all(|level| notation.read(level).is_number_or_missing())
            {
                coded = coded
                    .without(|level| notation.read(level) == Cell::Missing)
                    .respelled(|level| level.replace(notation.decimal, "."));
            }
            (role, Cells::Texts(coded))
        });
        Columns { rows, cells: cells.collect(), table, notation }
    }
}
