//! What makes the batches of one file read alike.
//!
//! The first batch settles which columns are the id, the group and levels. A decimal mark or an order of dates holds
//! from the batch that shows it.

use std::collections::HashMap;
use std::sync::Arc;

use crate::base::{Error, Job, Result};
use crate::data::cells::DecimalMark;
use crate::data::{ColumnRole, ColumnType, Data, NumericCells, RawTable, ReadRules};
use crate::syntax::options::Settings;

/// A batch ends at about the first of these that it reaches.
#[derive(Clone, Copy)]
pub struct BatchSize {
    pub rows: usize,
    /// Of text.
    pub bytes: usize,
}

/// A file's rows, a batch at a time.
pub trait BatchReader: Send {
    fn next(&mut self, plan: &mut BatchPlan) -> Result<Option<Data>>;

    /// Starts again from the first row.
    fn rewind(&mut self);

    /// Where a `row` is in the file, such as "line 7". No batch can be read afterwards.
    fn place(&mut self, row: usize) -> Result<String> {
        Ok(format!("row {}", row + 1))
    }
}

pub struct BatchPlan<'a> {
    pub settings: &'a Settings,
    pub rules: ReadRules,
    max_rows: usize,
    /// None until the first batch is read.
    roles: Option<HashMap<String, ColumnRole>>,
    candidates: Option<Arc<[String]>>,
    /// Why some cell so far could be read in two ways.
    pub ambiguity: Option<Error>,
    /// Whether rows have been passed on, so that the rules can no longer change how they are read.
    pub is_under_way: bool,
}

impl BatchSize {
    pub const WHOLE: Self = Self { rows: usize::MAX, bytes: usize::MAX };
}

impl<'a> BatchPlan<'a> {
    pub fn new(settings: &'a Settings, max_rows: usize) -> Self {
        let rules = ReadRules::of(settings);
        Self {
            settings,
            rules,
            max_rows,
            roles: None,
            candidates: None,
            ambiguity: None,
            is_under_way: false,
        }
    }

    /// For a table of so many columns.
    pub fn size(&self, width: usize) -> BatchSize {
        const CELLS: usize = 1 << 20;
        BatchSize { rows: self.max_rows.min(CELLS.div_ceil(width)), bytes: 8 << 20 }
    }

    /// From the roles that the options `gave` the columns of these `names`.
    pub fn roles(&self, names: &[String], gave: &[ColumnRole]) -> Vec<ColumnRole> {
        let settled = |(name, &own): (&String, &ColumnRole)| match own {
            ColumnRole::Feature | ColumnRole::Unlisted => {
                self.roles.as_ref().and_then(|all| all.get(name)).map_or(own, |&role| role)
            }
            _ => own,
        };
        names.iter().zip(gave).map(settled).collect()
    }

    /// The `table` was read by this plan's roles and rules.
    pub fn assemble(&mut self, table: RawTable, cells: NumericCells, job: &Job) -> Result<Data> {
        if self.is_under_way {
            self.refuse_late_rules(&table.rules)?;
        }
        self.rules = table.rules.clone();
        let problems =
            || table.columns.iter().filter_map(|column| Some((column.name, column.problem.as_ref()?)));
        let ambiguity = problems().map(|(_, problem)| problem).find(|problem| problem.is_ambiguity());
        self.ambiguity = self.ambiguity.take().or(ambiguity.cloned());
        let (unread, settings): (Vec<&str>, _) = (problems().map(|(name, _)| name).collect(), self.settings);
        // Its warnings are about fitting to the table.
        if self.roles.is_some() {
            let (data, _) = job.capture_warnings(|job| table.assemble_in_roles(settings, cells, job))?;
            return Ok(Data { candidates: self.candidates.clone(), ..data });
        }
        let (data, _) = job.capture_warnings(|job| table.assemble(settings, cells, job))?;
        let roles = data.all_columns().filter(|column| !unread.contains(&column.name)).filter_map(|column| {
            let role = match (column.role, column.column_type) {
                (ColumnRole::Id | ColumnRole::Group, _) => column.role,
                (ColumnRole::Feature | ColumnRole::OtherId, ColumnType::Category(_))
                    if !settings.has("features") =>
                {
                    ColumnRole::Category
                }
                (ColumnRole::Feature, ColumnType::Text) => ColumnRole::Text,
                _ => return None,
            };
            Some((column.name.into(), role))
        });
        (self.roles, self.candidates) = (Some(roles.collect()), data.candidates.clone());
        Ok(data)
    }

    /// Until a mark is shown, a number such as `1.234` has a decimal point.
    fn refuse_late_rules(&self, shown: &ReadRules) -> Result<()> {
        let is_late = |mark| self.ambiguity.is_some() || mark == DecimalMark::Comma;
        let option = match (self.rules.decimal, shown.decimal, self.rules.dates, shown.dates) {
            (None, Some(mark), ..) if is_late(mark) => format!("decimal=\"{}\"", mark.character()),
            (.., None, Some(order)) if self.ambiguity.is_some() => format!("dates={}", <&str>::from(order)),
            _ => return Ok(()),
        };
        Err(Error::data("only its later rows show how its numbers or dates are written, and the earlier ones are already read")
            .with_remedy(format!("give `{option}`")))
    }
}
