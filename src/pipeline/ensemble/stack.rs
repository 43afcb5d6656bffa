//! Stacking (Wolpert, 1992): the members' log odds are pooled, with weights that are learnt from held-out rows.

use std::sync::Arc;

use ndarray::Array2;

use super::fitted::{Combination, FittedEnsemble, MemberSummary, log_odds_of};
use super::require_probabilities;
use crate::base::{Error, Job, Result};
use crate::data::{Split, TrainingSet, pick};
use crate::pipeline::task::recoverable;
use crate::pipeline::{FitDetail, FittedPipeline, PerCandidate, Pipeline, memory_per_set, require_any};
use crate::steps::learn::held_out::{held_out_metrics, held_out_splits};
use crate::steps::learn::pooling::Pooling;
use crate::steps::learn::{Classifier, Learner, PairOutputs};
use crate::steps::{EnsembleKind, Role, Step};

pub const STEP: Step = Step {
    name: "stack",
    summary: "Sums the log odds of the recipes in its brackets, with weights that inner folds choose.",
    example: "stack(standardize | logistic, forest)",
    options: &[],
    role: Role::Ensemble(EnsembleKind::Stack),
};

pub struct Stack {
    pub members: Vec<Arc<Pipeline>>,
}

/// A member that was fitted to all the rows, with their log odds from fits without them. NaN where there are none.
pub struct StackMember {
    recipe: String,
    fitted: FittedPipeline,
    held_out: Array2<f64>,
}

impl Learner for Stack {
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        require_probabilities(&STEP, &self.members, set)?;
        Ok(Box::new(combine(self.fit_members(set, job)?.into_iter().collect::<Result<_>>()?, set, job)?))
    }

    fn cost(&self, rows: usize, width: f64) -> f64 {
        5.0 * self.members.iter().map(|member| member.fit_cost(rows, width)).sum::<f64>()
    }

    fn gives_log_odds(&self, _: usize) -> bool {
        true
    }

    fn holds_rows_out(&self) -> bool {
        true
    }
}

impl Stack {
    /// A member that validates itself, as `boost` and `forest` do, is not refitted. All have one seed, and so the same
    /// inner folds.
    pub fn fit_members(&self, set: &TrainingSet, job: &Job) -> Result<PerCandidate<StackMember>> {
        let fit = |job: &Job, at: usize| {
            recoverable(self.members[at].fit_nested(set, FitDetail::Probabilities, job))
        };
        let wholes =
            require_any(job.phase(0.7, |job| job.tasks(self.members.len(), memory_per_set(set), fit))?)?;
        let own_scores = |at: usize| {
            let is_plain = !self.members[at].changes_class_balance() && self.members[at].calibrate.is_none();
            wholes[at].as_ref().ok().filter(|_| is_plain)?.learner.state.held_out_scores().cloned()
        };
        let mut held_out: Vec<Option<Result<Array2<f64>>>> =
            (0..wholes.len()).map(|at| own_scores(at).map(Ok)).collect();
        let splits = job.child(0, 0.0, |job| held_out_splits(set, job))?;
        let refitted = (0..wholes.len()).filter(|&at| wholes[at].is_ok() && held_out[at].is_none());
        let refits: Vec<(usize, &Split)> =
            refitted.flat_map(|at| splits.iter().map(move |split| (at, split))).collect();
        let (scores, warnings) = job.capture_warnings(|job| {
            job.tasks(refits.len(), memory_per_set(set), |job, index| {
                recoverable(refit(&self.members[refits[index].0], set, refits[index].1, job))
            })
        })?;
        job.warn_from("in an inner fold", warnings);
        let unscored = || Ok(Array2::from_elem((set.rows(), set.classes.score_columns()), f64::NAN));
        for ((at, split), scores) in refits.into_iter().zip(scores) {
            match (held_out[at].get_or_insert_with(unscored), scores) {
                (Ok(all), Ok(scores)) => {
                    split.test.iter().zip(scores.rows()).for_each(|(&row, own)| all.row_mut(row).assign(&own))
                }
                (all, Err(error)) => *all = Err(error.within("in an inner fold")),
                (Err(_), _) => {}
            }
        }
        let member = |((recipe, fitted), held_out): ((&Arc<Pipeline>, Result<_>), Option<_>)| {
            Ok(StackMember {
                recipe: recipe.to_string(),
                fitted: fitted?,
                held_out: held_out.unwrap_or_else(unscored)?,
            })
        };
        require_any(self.members.iter().zip(wholes).zip(held_out).map(member).collect())
    }
}

/// The log odds of the test rows.
fn refit(member: &Pipeline, set: &TrainingSet, split: &Split, job: &Job) -> Result<Array2<f64>> {
    let fitted = member.fit_nested(&set.select(&split.train, job)?, FitDetail::Probabilities, job)?;
    let (features, user_rows) = (set.features.select(&split.test, job)?, pick(&set.user_rows(), &split.test));
    let scores = fitted.score(&features, &user_rows, PairOutputs::Dropped, job)?;
    let probabilities =
        scores.probabilities.ok_or_else(|| Error::internal("a member has no probabilities"))?;
    let mut log_odds = scores.values;
    for (mut scores, own) in log_odds.rows_mut().into_iter().zip(probabilities.rows()) {
        scores.iter_mut().zip(log_odds_of(own, &set.classes)).for_each(|(score, log_odds)| *score = log_odds);
    }
    Ok(log_odds)
}

/// A member that gets no weight is not kept.
pub fn combine(members: Vec<StackMember>, set: &TrainingSet, job: &Job) -> Result<FittedEnsemble> {
    let scores: Vec<&Array2<f64>> = members.iter().map(|member| &member.held_out).collect();
    let mut rows: Vec<usize> =
        (0..set.rows()).filter(|&row| scores.iter().all(|own| !own[[row, 0]].is_nan())).collect();
    let mut pooling = Pooling::fit_to(&rows, &scores, set, job)?;
    rows.sort_by_key(|&row| (set.targets[row], set.group_ids[row]));
    let validated = cross_fitted(&rows, &scores, set, job)?;
    let summary = |(member, &weight): (&StackMember, &f64)| {
        let mut own = member.held_out.clone();
        own.zip_mut_with(&validated, |own, shared| *own = if shared.is_nan() { f64::NAN } else { *own });
        MemberSummary { recipe: member.recipe.clone(), weight, metrics: held_out_metrics(&own, set) }
    };
    let summaries = members.iter().zip(&pooling.weights).map(summary).collect();
    let has_any = pooling.weights.iter().any(|&weight| weight > 0.0);
    let is_kept = |&(at, (_, weight)): &(usize, (StackMember, f64))| weight > 0.0 || (at == 0 && !has_any);
    let kept = members.into_iter().zip(std::mem::take(&mut pooling.weights)).enumerate().filter(is_kept);
    let (members, weights) = kept.map(|(_, (member, weight))| (member.fitted, weight)).unzip();
    pooling.weights = weights;
    let (validated, held_out) = (held_out_metrics(&validated, set), Some(validated));
    Ok(FittedEnsemble {
        summaries,
        validated,
        held_out,
        ..FittedEnsemble::new(members, Combination::Pooled(pooling))
    })
}

/// Each of the `rows` pooled by weights that other rows chose, so that its metrics are free of that choice. They are
/// sorted by class, so every fifth is a stratified fold.
fn cross_fitted(
    rows: &[usize],
    scores: &[&Array2<f64>],
    set: &TrainingSet,
    job: &Job,
) -> Result<Array2<f64>> {
    const FOLDS: usize = 5;
    let mut all = Array2::from_elem(scores[0].dim(), f64::NAN);
    for fold in 0..FOLDS {
        let others: Vec<usize> = (0..rows.len()).filter(|at| at % FOLDS != fold).map(|at| rows[at]).collect();
        let pooled = Pooling::fit_to(&others, scores, set, job)?.pool(scores);
        rows.iter().skip(fold).step_by(FOLDS).for_each(|&row| all.row_mut(row).assign(&pooled.row(row)));
    }
    Ok(all)
}
