//! Dividing a pipeline's score among its columns, by the most exact method that each of its learners has.

use std::any::Any;

use ndarray::{Array2, Axis};

use super::sampling::sampled_shapley_values;
use crate::base::{Error, Job, Result};
use crate::compute::trees::{ShapleySums, Tree};
use crate::data::Features;
use crate::pipeline::FittedPipeline;
use crate::pipeline::ensemble::FittedEnsemble;
use crate::steps::learn::trees::{LeafScale, TreeClassifier};
use crate::steps::learn::{Classifier, PairOutputs};

/// The rows to explain, and those that stand for a column being left out. Both are in a pipeline's columns.
#[derive(Clone, Copy)]
pub struct AttributionInput<'a> {
    pub features: &'a Features,
    pub background: &'a Features,
    pub user_rows: &'a [usize],
    /// For each row, the column of scores to explain.
    pub outputs: &'a [usize],
}

pub struct Attribution {
    /// For each row and column.
    pub values: Array2<f64>,
    /// Whether they are exactly the Shapley values of the score, against the learner's training rows.
    pub is_exact: bool,
}

/// An additive score's terms are measured from their `mean_terms`, or else from their means in the background.
pub fn attribute(
    pipeline: &FittedPipeline,
    input: AttributionInput,
    mean_terms: Option<&[f64]>,
    job: &Job,
) -> Result<Attribution> {
    let shape = (input.features.rows(), input.features.columns.len());
    let mut values = Array2::from_shape_vec(shape, job.zeroed(shape.0, shape.1, "the contributions")?)
        .map_err(Error::internal)?;
    let learner: &dyn Any = &*pipeline.learner.state;
    let (trees, ensemble) =
        (learner.downcast_ref::<TreeClassifier>(), learner.downcast_ref::<FittedEnsemble>());
    let additive = pipeline.learner.state.additive();
    let has_method =
        pipeline.classes.count() == 2 && (trees.is_some() || ensemble.is_some() || additive.is_some());
    let Some(owners) = pipeline.owners().filter(|_| has_method) else {
        sampled_shapley_values(pipeline, input, &mut values, job)?;
        return Ok(Attribution { values, is_exact: false });
    };
    let transformed = |features: &Features, rows: &[usize]| {
        pipeline.preprocessor.apply(features, pipeline.learner.step, rows, job)
    };
    let features = transformed(input.features, input.user_rows)?;
    let background = || transformed(input.background, &vec![input.user_rows[0]; input.background.rows()]);
    let mut is_exact = false;
    if let Some(score) = additive {
        let mut means = mean_terms.map_or(vec![0.0; shape.1], Vec::from);
        if mean_terms.is_none() {
            let rows = background()?;
            (0..rows.rows()).for_each(|row| {
                score.add_terms(rows.row(row), 1.0 / rows.rows() as f64, &owners, &mut means)
            });
        }
        for (row, own) in values.rows_mut().into_iter().filter_map(|own| own.into_slice()).enumerate() {
            score.add_terms(features.row(row), 1.0, &owners, own);
            own.iter_mut().zip(&means).for_each(|(term, mean)| *term -= mean);
        }
        is_exact = mean_terms.is_some();
    } else if let Some(trees) = trees {
        is_exact = add_of_trees(trees, &features, &owners, &mut values, job)?;
    } else if let Some(ensemble) = ensemble {
        let inner = of_members(
            ensemble,
            AttributionInput { features: &features, background: &background()?, ..input },
            job,
        )?;
        inner
            .columns()
            .into_iter()
            .zip(owners)
            .for_each(|(own, owner)| values.column_mut(owner).scaled_add(1.0, &own));
    }
    Ok(Attribution { values, is_exact })
}

/// The slope of the chord of `function` from `end` − `rise` to `end`. Multiplying contributions by it carries them through
/// the function, and keeps their sum right.
fn chord_slope(function: impl Fn(f64) -> f64, end: f64, rise: f64) -> f64 {
    let least = 1e-7 * end.abs().max(1e-3);
    let rise = if rise.abs() < least { least } else { rise };
    (function(end) - function(end - rise)) / rise
}

/// Returns whether the score is a sum of the trees' leaves. That of a forest is the log odds of such a sum.
fn add_of_trees(
    model: &TreeClassifier,
    features: &Features,
    owners: &[usize],
    values: &mut Array2<f64>,
    job: &Job,
) -> Result<bool> {
    const CHUNK: usize = 256;
    let (trees, bias, width) = (&model.sum.trees, model.sum.biases[0], values.ncols());
    let score_of = |sum: f64| {
        let mut own = [sum];
        model.finish(trees.len(), &mut own);
        own[0]
    };
    let value = |tree: &Tree, leaf: usize| {
        let own = tree.values(leaf).first().map_or(0.0, |&(_, value)| value);
        if trees.len() == 1 { score_of(bias + own) } else { own }
    };
    let is_exact = trees.len() == 1 || matches!(model.scale, LeafScale::Logits);
    let mean = (!is_exact)
        .then(|| bias + trees.iter().map(|tree| tree.expected_value(|leaf| value(tree, leaf))).sum::<f64>());
    let step = features.rows().div_ceil(job.threads()).clamp(1, CHUNK);
    job.map(values.axis_chunks_iter_mut(Axis(0), step).enumerate(), |(chunk, own)| {
        let sums = own.into_slice().unwrap_or_default();
        let mut out = ShapleySums { matrix: features.matrix(), first_row: chunk * step, owners, sums, width };
        trees.iter().try_for_each(|tree| tree.add_shapley_values(|leaf| value(tree, leaf), &mut out, job))?;
        for (row, mean) in out.sums.chunks_exact_mut(width).filter_map(|row| Some((row, mean?))) {
            let rise: f64 = row.iter().sum();
            let slope = chord_slope(score_of, mean + rise, rise);
            row.iter_mut().for_each(|own| *own *= slope);
        }
        Ok(())
    })?;
    Ok(is_exact)
}

fn of_members(ensemble: &FittedEnsemble, input: AttributionInput, job: &Job) -> Result<Array2<f64>> {
    let mut all = Array2::zeros((input.features.rows(), input.features.columns.len()));
    let mut sums = vec![0.0; all.nrows()];
    for (at, member) in ensemble.members.iter().enumerate() {
        let scores = member.score(input.features, input.user_rows, PairOutputs::Dropped, job)?.values;
        let values = attribute(member, input, None, job)?.values;
        for (row, own) in values.rows().into_iter().enumerate() {
            let term = |score: f64| ensemble.term(at, score);
            all.row_mut(row).scaled_add(chord_slope(term, scores[[row, 0]], own.sum()), &own);
            sums[row] += term(scores[[row, 0]]);
        }
    }
    for (mut own, sum) in all.rows_mut().into_iter().zip(sums) {
        own *= chord_slope(|sum| ensemble.score_of_terms(sum), sum, own.sum());
    }
    Ok(all)
}
