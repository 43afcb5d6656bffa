//! Permutation importance (Breiman, 2001): how much worse a metric is when one column is shuffled among the rows.
//!
//! Its interval is the jackknife's, which leaves out one block of the rows or groups at a time. So it allows both for the
//! shuffles and for which rows were tested.

use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::seq::SliceRandom;

use crate::base::{Error, Job, Result, Stream};
use crate::data::{Column, Data};
use crate::evaluate::{
    Costs, Cutoff, Estimate, Evaluation, Metric, MetricInput, Predictions, critical_value,
};
use crate::model::Model;
use crate::report::{Report, Table};

pub struct ImportanceOptions {
    pub metric: Metric,
    pub costs: Costs,
    /// How often each column is shuffled.
    pub repeats: usize,
    /// The positions of those among the model's.
    pub columns: Vec<usize>,
    pub level: f64,
}

pub struct PermutationImportance<'a> {
    pub metric: Metric,
    /// With no column shuffled.
    value: f64,
    rows: f64,
    /// The largest first.
    pub columns: Vec<(&'a Column, Estimate)>,
}

impl<'a> PermutationImportance<'a> {
    pub fn new(model: &'a Model, data: &Data, options: &ImportanceOptions, job: &Job) -> Result<Self> {
        let ImportanceOptions { metric, ref costs, repeats, ref columns, level } = *options;
        let data = &*data.with_counts_expanded(job)?;
        let (intact, all) = (model.predict(data, job)?, Vec::from_iter(0..data.rows()));
        if metric.needs() == MetricInput::Probabilities && intact.probabilities().is_none() {
            return Err(Error::argument(format!(
                "`{}` needs probabilities, and this model gives none",
                metric.name()
            ))
            .with_remedy("put `calibrate` after its learner"));
        }
        let evaluation = Evaluation::new(&intact, Cutoff::Own, costs, job)?;
        let (block_of, blocks) = blocks(&evaluation, job);
        // The metric without each block, and then with all.
        let jackknife = |evaluation: &Evaluation| -> Vec<f64> {
            let metadata = &evaluation.predictions.metadata;
            let without = |block: usize| {
                let weight =
                    |row: usize| f64::from(block_of[metadata.unit(row)] != block) * metadata.weight(row);
                evaluation
                    .value(metric, &evaluation.passes[0].totals_for(|needs| needs == metric.needs(), weight))
            };
            (0..=blocks).map(without).collect()
        };
        let reference = jackknife(&evaluation);
        if reference[blocks].is_nan() {
            return Err(Error::data(format!("`{}` is undefined on these rows", metric.name()))
                .with_remedy("give rows of every class, or choose another `metric=`"));
        }
        let (features, _) = model.schema.conform(data, &all, job)?;
        let donors = (0..repeats).map(|repeat| donors(data, repeat, job)).collect::<Result<Vec<_>>>()?;
        let bytes = 24.0 * (features.matrix().stored().len() + 10 * data.rows()) as f64;
        let shuffled = job.tasks(columns.len() * repeats, bytes, |job, task| {
            let (column, donors) = (columns[task / repeats], &donors[task % repeats]);
            let table = model
                .schema
                .table_of(features.with_column(column, job, |row| features.row(donors[row]).get(column))?);
            let (scores, _) = model.score(&table, &all, job)?;
            let labelling = model.labelling(&scores, data)?;
            let predictions =
                Predictions::new(intact.metadata.clone(), intact.classes.clone(), scores, labelling);
            Ok(jackknife(&Evaluation::new(&predictions, Cutoff::Own, costs, job)?))
        })?;
        let estimate = |(&column, runs): (&usize, &[Vec<f64>])| {
            let fall = |at: usize| {
                metric.direction() * runs.iter().map(|own| reference[at] - own[at]).sum::<f64>()
                    / repeats as f64
            };
            let (count, mean) = (blocks as f64, (0..blocks).map(fall).sum::<f64>() / blocks as f64);
            let variance =
                (count - 1.0) / count * (0..blocks).map(|at| (fall(at) - mean).powi(2)).sum::<f64>();
            (
                &model.schema.columns[column],
                Estimate::around(fall(blocks) + 0.0, critical_value(level, count - 1.0) * variance.sqrt()),
            )
        };
        let mut columns: Vec<_> = columns.iter().zip(shuffled.chunks(repeats)).map(estimate).collect();
        columns.sort_by(|a, b| b.1.value.max(f64::MIN).total_cmp(&a.1.value.max(f64::MIN)));
        Ok(Self { metric, value: reference[blocks], rows: evaluation.rows(), columns })
    }

    pub fn report(&self) -> Report {
        let mut table =
            Table::new().with_column("feature", self.columns.iter().map(|(column, _)| &column.name));
        Estimate::put_columns(
            &mut table,
            ["importance", "low", "high"],
            self.columns.iter().map(|&(_, own)| own),
        );
        Report::new()
            .with_value("rows", self.rows)
            .with_value("metric", self.metric.name())
            .with_value(self.metric.name(), self.value)
            .with_table("importance", table)
    }
}

/// The block of each sampling unit, and how many blocks there are. Each class is spread evenly over them.
fn blocks(evaluation: &Evaluation, job: &Job) -> (Vec<usize>, usize) {
    const MAX_BLOCKS: usize = 20;
    let metadata = &evaluation.predictions.metadata;
    let mut cases: Vec<_> = evaluation.cases().collect();
    cases.shuffle(&mut job.random(Stream::Split));
    cases.sort_by(|a, b| {
        evaluation.class_sizes[a.truth()]
            .rows
            .total_cmp(&evaluation.class_sizes[b.truth()].rows)
            .then(a.truth().cmp(&b.truth()))
    });
    let (mut block_of, mut units) = (vec![usize::MAX; metadata.units()], 0);
    for unit in cases.iter().map(|case| metadata.unit(case.row())) {
        if block_of[unit] == usize::MAX {
            (block_of[unit], units) = (units % MAX_BLOCKS, units + 1);
        }
    }
    (block_of, units.min(MAX_BLOCKS))
}

/// The row whose value each row gets: a permutation or, if rows have weights, draws in proportion to those.
fn donors(data: &Data, repeat: usize, job: &Job) -> Result<Vec<usize>> {
    let (random, mut rows) =
        (&mut job.random(Stream::Sample(repeat)), job.reserve(data.rows(), 1, "the shuffles")?);
    if (0..data.rows()).all(|row| data.weight(row) == data.weight(0)) {
        rows.extend(0..data.rows());
        rows.shuffle(random);
    } else {
        rows.extend(
            WeightedIndex::new(data.all_weights())
                .map_err(Error::internal)?
                .sample_iter(random)
                .take(data.rows()),
        );
    }
    Ok(rows)
}
