//! How far new rows have moved from the training rows.
//!
//! The population stability index is Σ(new share − old share)·ln(new share/old share), over the training rows' bins. Chance
//! alone gives about (bins − 1)(1/m + 1/n) with m and n rows, so a G-test says whether it is more than that.

use super::{Distribution, effective_size, values_of};
use crate::base::wording::{listed, rounded};
use crate::base::{ErrorKind, Job, Result};
use crate::data::{Column, ColumnType, Data, UNSEEN};
use crate::evaluate::chi_squared_p;
use crate::model::Model;
use crate::report::{Report, Table};

pub struct Drift<'a> {
    rows: f64,
    /// The largest index first.
    pub columns: Vec<ColumnDrift<'a>>,
    /// The largest among the columns of scores. NaN if the rows cannot be scored.
    pub score_psi: f64,
}

pub struct ColumnDrift<'a> {
    pub column: &'a Column,
    pub psi: f64,
    /// Whether that is past the [limit](Drift::LIMIT), and not chance.
    pub has_moved: bool,
    /// These are shares of the new rows.
    missing: f64,
    unseen: f64,
    out_of_range: f64,
}

impl<'a> Drift<'a> {
    pub const LIMIT: f64 = 0.1;

    pub fn new(model: &'a Model, data: &Data, job: &Job) -> Result<Self> {
        /// The chance of a false warning, for all the columns together.
        const ALPHA: f64 = 0.01;
        let (profile, rows) = (model.require_profile()?, data.with_positive_weight(0..data.rows()));
        let total: f64 = rows.iter().map(|&row| data.weight(row)).sum();
        let shares_of = |rows: &[usize]| rows.iter().map(|&row| data.weight(row) / total).collect::<Vec<_>>();
        // For each column its bins' shares, and then those of unseen and of out-of-range values.
        let mut tallies: Vec<_> =
            profile.columns.iter().map(|(_, own)| (vec![0.0; own.shares.len()], 0.0, 0.0)).collect();
        for rows in
            rows.chunks(((1 << 22) as f64 / data.features.matrix().stored_per_row().max(1.0)).ceil() as usize)
        {
            let ((features, _), shares) = (model.schema.conform(data, rows, job)?, shares_of(rows));
            let view = features.matrix().columns();
            job.map(profile.columns.iter().zip(&mut tallies), |((at, own), (bins, unseen, outside))| {
                let has_levels = features.columns[*at].levels().is_some();
                for (value, share) in values_of(&features, &view, *at).into_iter().zip(&shares) {
                    bins[own.bin(value)] += share;
                    *unseen += share * f64::from(has_levels && value == UNSEEN);
                    *outside +=
                        share * f64::from(own.range.is_some_and(|[low, high]| value < low || value > high));
                }
                Ok(())
            })?;
        }
        let size = effective_size(data, &rows);
        let drift =
            |((at, own), (bins, unseen, out_of_range)): (&(usize, Distribution), (Vec<f64>, f64, f64))| {
                let (column, missing) = (&model.schema.columns[*at], bins[bins.len() - 1]);
                // Dates move on, whatever happens.
                let known = |shares: &[f64]| [1.0 - shares[shares.len() - 1], shares[shares.len() - 1]];
                let (psi, p) = match column.column_type {
                    ColumnType::Date => stability([&known(&own.shares), &known(&bins)], [profile.rows, size]),
                    _ => stability([&own.shares, &bins], [profile.rows, size]),
                };
                let has_moved = psi > Self::LIMIT && p * (profile.columns.len() as f64) < ALPHA;
                ColumnDrift { column, psi, has_moved, missing, unseen, out_of_range }
            };
        let mut columns: Vec<_> = profile.columns.iter().zip(tallies).map(drift).collect();
        columns.sort_by(|a, b| b.psi.total_cmp(&a.psi));

        let score_psi = match model.score(data, &rows, job) {
            // Their scores are not like the held-out ones that stand for them.
            Ok(_) if model.is_training_table(data, job)? => 0.0,
            Err(error) if error.kind() == ErrorKind::Data => {
                job.warn(format!("the model cannot score these rows: {error}"));
                f64::NAN
            }
            scored => {
                let (scores, shares) = (scored?.0.values, shares_of(&rows));
                let psi = |(own, scores): (&Distribution, ndarray::ArrayView1<f64>)| {
                    let mut bins = vec![0.0; own.shares.len()];
                    scores.iter().zip(&shares).for_each(|(&score, share)| bins[own.bin(score)] += share);
                    stability([&own.shares, &bins], [profile.score_rows, size]).0
                };
                profile.scores.iter().zip(scores.columns()).map(psi).fold(0.0, f64::max)
            }
        };
        Ok(Self { rows: rows.iter().map(|&row| data.weights.count(row)).sum(), columns, score_psi })
    }

    /// The names of the columns that have moved.
    pub fn moved(&self) -> Vec<&'a str> {
        self.columns.iter().filter(|own| own.has_moved).map(|own| own.column.name.as_str()).collect()
    }

    pub fn report(&self, job: &Job) -> Report {
        if let Some(most) = self.columns.iter().find(|own| own.has_moved) {
            let (verb, extent) = if self.moved().len() > 1 { ("have", "up to ") } else { ("has", "") };
            job.warn(format!(
                "{} {verb} moved since training, with a `psi` of {extent}{}; check how the rows were collected, and evaluate the model on recent ones",
                listed(self.moved()),
                rounded(most.psi)
            ));
        }
        let column = |of: fn(&ColumnDrift) -> f64| self.columns.iter().map(of);
        let table = Table::new()
            .with_column("feature", self.columns.iter().map(|own| &own.column.name))
            .keyed()
            .with_column("psi", column(|own| own.psi))
            .with_column("moved", self.columns.iter().map(|own| own.has_moved))
            .with_column("missing", column(|own| own.missing))
            .with_column("unseen", column(|own| own.unseen))
            .with_column("out_of_range", column(|own| own.out_of_range));
        Report::new()
            .with_value("rows", self.rows)
            .with_value("score_psi", self.score_psi)
            .with_table("drift", table)
    }
}

/// The index of two samples' `shares` of the same bins, and the p-value of the G-test. In the index, a bin that only one
/// sample has gets half a row in the other.
fn stability(shares: [&[f64]; 2], sizes: [f64; 2]) -> (f64, f64) {
    let (mut psi, mut statistic, mut bins) = (0.0, 0.0, 0_usize);
    for (&old, &new) in shares[0].iter().zip(shares[1]).filter(|(old, new)| **old + **new > 1e-12) {
        let floored = |own: f64, size: f64| if own > 0.0 { own } else { (0.5 / size).min(old + new) };
        let (first, second) = (floored(old, sizes[0]), floored(new, sizes[1]));
        psi += (second - first) * (second / first).ln();
        let pooled = (old * sizes[0] + new * sizes[1]) / (sizes[0] + sizes[1]);
        let term = |own: f64, size: f64| if own > 0.0 { 2.0 * size * own * (own / pooled).ln() } else { 0.0 };
        (statistic, bins) = (statistic + term(old, sizes[0]) + term(new, sizes[1]), bins + 1);
    }
    (psi, chi_squared_p(statistic, bins.saturating_sub(1)))
}
