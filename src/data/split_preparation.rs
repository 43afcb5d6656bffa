//! Preparing data for a split, for folds or for a sampler.

use std::borrow::Cow;

use super::duplicates::Duplicates;
use super::{Data, Grouping, WeightColumn};
use crate::base::{Job, Result};

/// With more pieces than this in a class, the fraction of each distinct row that a fold gets hardly varies.
const MAX_PIECES: f64 = 20_000.0;

impl Data {
    /// The data with its duplicates grouped, unless they arose by chance. In that case the copies may be separated,
    /// so each row with a count is divided into pieces instead. For a sampler, the counts are expanded into rows.
    pub(crate) fn prepared_for_splitting(&self, has_sampler: bool, job: &Job) -> Result<Cow<'_, Self>> {
        let data = if has_sampler { self.with_counts_expanded(job)? } else { Cow::Borrowed(self) };
        if data.grouping.is_some() {
            return Ok(data);
        }
        Ok(match Duplicates::find(&data, job)? {
            Duplicates::Copied(grouping) => {
                Cow::Owned(Self { grouping: Some(grouping), ..data.into_owned() })
            }
            Duplicates::ByChance if !has_sampler && self.weights.counts.is_some() => {
                let labels = &self.require_labels()?.column;
                let sizes = labels.totals(|row| self.weights.count(row));
                let size = |row: usize| {
                    labels.codes[row].map_or(f64::INFINITY, |class| sizes[class as usize] / MAX_PIECES)
                };
                Cow::Owned(self.with_counts_divided(|row| size(row).max(1.0), job)?)
            }
            _ => data,
        })
    }

    /// Repeats each row as often as its count says.
    pub(crate) fn with_counts_expanded(&self, job: &Job) -> Result<Cow<'_, Self>> {
        Ok(if self.weights.counts.is_some() {
            Cow::Owned(self.with_counts_divided(|_| 1.0, job)?)
        } else {
            Cow::Borrowed(self)
        })
    }

    /// Divides each row's count into pieces of about this `size`, which are whole numbers if the count is.
    fn with_counts_divided(&self, size: impl Fn(usize) -> f64, job: &Job) -> Result<Self> {
        let pieces = |row: usize| (self.weights.count(row) / size(row)).ceil().max(1.0);
        let total: f64 = (0..self.rows()).map(pieces).sum();
        job.check_memory(total * 100.0, &format!("the {total} rows that the counts stand for"))?;
        job.reserve_headroom(total as usize, 0)?;
        let (mut rows, mut counts) = (Vec::new(), Vec::new());
        for row in 0..self.rows() {
            let (count, pieces) = (self.weights.count(row), pieces(row));
            let before =
                |piece: f64| if piece < pieces { (count.ceil() * piece / pieces).floor() } else { count };
            for piece in (0..pieces as usize).map(|piece| piece as f64) {
                rows.push(row);
                counts.push(before(piece + 1.0) - before(piece));
            }
        }
        let mut data = self.select(&rows, job)?;
        data.weights.counts = data.weights.counts.map(|old| WeightColumn { values: counts, ..old });
        if let (Some(pieces), Some(whole)) = (&mut data.resampled, &self.resampled) {
            pieces.is_repeatable = whole.is_repeatable;
        }
        Ok(Self { user_rows: Some(rows), selection: self.selection, ..data })
    }

    /// The row of the user's data that this one is, or is a piece of.
    pub(crate) fn user_row(&self, row: usize) -> usize {
        self.user_rows.as_ref().map_or(row, |rows| rows[row])
    }

    /// As [`select`](Self::select), with the pieces of each row merged again. The `rows` must be in ascending order.
    pub(crate) fn select_merged(&self, rows: &[usize], job: &Job) -> Result<Self> {
        let runs = || rows.chunk_by(|&a, &b| self.user_row(a) == self.user_row(b));
        let mut data = self.select(&runs().map(|run| run[0]).collect::<Vec<_>>(), job)?;
        if let (Some(merged), Some(pieces)) = (&mut data.weights.counts, &self.weights.counts) {
            merged.values = runs().map(|run| run.iter().map(|&row| pieces.values[row]).sum()).collect();
        }
        Ok(data)
    }

    /// A grouping for rows that were made from these `sources`, which puts each in the group of its source.
    pub(crate) fn grouping_of(&self, sources: &[usize]) -> Grouping {
        self.grouping.as_ref().map_or_else(
            || Grouping {
                column: None,
                group_ids: sources.iter().map(|&row| row as u32).collect(),
                id_bound: self.rows(),
            },
            |grouping| grouping.select(sources),
        )
    }
}
