//! Reading a column of dates: which comes first, the day or the month.

use super::dates::{DateOrder, DateReadings};
use super::survey::{CellKind, CellSource, ColumnReading, ColumnText};
use crate::base::Result;

pub struct DateColumn<'a> {
    pub column: &'a ColumnText<'a>,
    pub kinds: &'a [CellKind],
    pub source: CellSource,
}

impl DateColumn<'_> {
    fn dates(&self) -> impl Iterator<Item = (usize, DateReadings)> + Clone {
        self.kinds.iter().enumerate().filter_map(|(at, kind)| match kind {
            CellKind::Date(readings) => Some((at, *readings)),
            _ => None,
        })
    }

    /// The orders in which all its cells are dates.
    fn possible_orders(&self) -> Vec<DateOrder> {
        let fits = |&order: &DateOrder| self.dates().all(|(_, date)| date.usually_with(order).is_some());
        DateOrder::ALL.into_iter().filter(fits).collect()
    }

    /// The order, if its cells allow only one.
    pub fn proven_order(&self) -> Option<DateOrder> {
        if let [only] = self.possible_orders()[..] { Some(only) } else { None }
    }

    /// `given` is the user's order, and `of_table` the one that other columns prove.
    pub fn read(&self, given: Option<DateOrder>, of_table: Option<DateOrder>) -> Result<ColumnReading> {
        let (column, source) = (self.column, self.source);
        if let Some(at) =
            self.kinds.iter().position(|kind| !matches!(kind, CellKind::Date(_) | CellKind::Missing))
        {
            return Err(column.refuse_stray(at, source, "dates"));
        }
        if column.plain.count > 0 {
            return Ok(ColumnReading::NeedsText);
        }
        let possible = self.possible_orders();
        let order = match given.or(of_table.filter(|order| possible.contains(order))) {
            Some(order) => order,
            None => self.only_reading(&possible)?,
        };
        let mut values = vec![f64::NAN; self.kinds.len()];
        for (at, date) in self.dates() {
            values[at] = date.with(order).ok_or_else(|| {
                let problem = format!("which is no date in the order `{}`", <&str>::from(order));
                column.refuse(at, source, &problem, "write all its dates one way, or check `dates=`")
            })?;
        }
        Ok(ColumnReading::Dates(values))
    }

    /// One of the `possible` orders, if they all give the same dates. With none, the order that most cells fit.
    fn only_reading(&self, possible: &[DateOrder]) -> Result<DateOrder> {
        let Some(&first) = possible.first() else {
            let fitting =
                |&order: &DateOrder| self.dates().filter(|(_, date)| date.with(order).is_some()).count();
            return Ok(DateOrder::ALL.into_iter().rev().max_by_key(fitting).unwrap_or(DateOrder::Dmy));
        };
        let differs = |date: DateReadings| possible.iter().any(|&order| date.with(order) != date.with(first));
        let Some((at, _)) = self.dates().find(|&(_, date)| differs(date)) else { return Ok(first) };
        let options: Vec<String> =
            possible.iter().map(|&order| format!("`dates={}`", <&str>::from(order))).collect();
        Err(self
            .column
            .refuse(
                at,
                self.source,
                "which could be more than one date",
                &format!("give the order of day, month and year with {}", options.join(" or ")),
            )
            .of_ambiguity())
    }
}
