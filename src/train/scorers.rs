//! Fitting candidates up to their learners. They form a tree, so a step that several share is fitted once.

use std::collections::HashSet;

use super::kin::{families, in_given_order, learners_of};
use super::replay::original_weights;
use crate::base::wording::quoted;
use crate::base::{Error, ErrorKind, Job, Result};
use crate::data::{Classes, Data, Features, Schema, TrainingSet, Unseen, pick};
use crate::evaluate::Scores;
use crate::model::{Fitted, Model, Preprocessor};
use crate::recipe::{Preparer, Recipe};
use crate::steps::decide::recalibration::Removed;
use crate::steps::decide::{Decision, Link, coupling};
use crate::steps::learn::{Learner, MOST_CLASSES, Pairs};
use crate::steps::transform::FittedTransformer;

/// One result for each candidate: that one cannot be fitted does not end a search.
pub type Each<T> = Vec<Result<T>>;

/// What is kept of a candidate.
#[derive(Clone)]
pub struct Fit {
    pub classes: Classes,
    pub decision: Decision,
    pub has_probabilities: bool,
    /// Of the held rows, with no probabilities until the decision is final.
    pub scores: Scores,
    pub unseen: Unseen,
    /// If they were wanted, and there are any.
    pub removed: Option<Removed>,
    /// Only for a lone candidate, so that a search holds few at once.
    pub model: Option<Model>,
}

impl Fit {
    /// Of a learner that was fitted only for these scores.
    pub fn of_scores(classes: &Classes, scores: Scores) -> Self {
        let (decision, unseen) = Default::default();
        Self {
            classes: classes.clone(),
            decision,
            has_probabilities: false,
            scores,
            unseen,
            removed: None,
            model: None,
        }
    }
}

/// What a fit gives beside the held rows' scores.
#[derive(Clone, Copy)]
pub enum Extra<'a> {
    None,
    /// The held rows' outputs of one against one.
    AllPairs,
    /// Only those of each row's true class, which this gives for every row of the data.
    OwnPairs(&'a [usize]),
    /// From a learner with probabilities, the scores of the rows that the samplers removed.
    Removed,
}

/// Fits the `recipes`, which have the same steps, to `rows`, and scores the `held` rows. The link of a learner with
/// probabilities corrects them to the class shares of `rows`, or of the data that they were resampled from, by Bayes' rule.
pub fn fit_scorers(
    data: &Data,
    (rows, held, extra): (&[usize], &[usize], Extra),
    recipes: &[&Recipe],
    job: &Job,
) -> Result<Each<Fit>> {
    let step = recipes[0].learner()?.step.name;
    let set = TrainingSet::gather(data, rows.iter().copied(), job)?;
    if set.classes.count() > MOST_CLASSES {
        let found = set.classes.count();
        return Err(Error::limit(format!(
            "`{step}` takes up to {MOST_CLASSES} classes, and these rows have {found}"
        ))
        .try_this("check that `label=` names a column of classes"));
    }
    let label = data.require_labels()?.column.name.clone();
    let tree = Tree {
        schema: Schema {
            columns: set.features.columns.clone(),
            naming: data.naming,
            label,
            missing: data.missing_codes.clone(),
        },
        true_weights: original_weights(data, &set.classes).unwrap_or_else(|| set.class_weights()),
        bytes_a_fit: bytes_a_fit(data, rows.len()),
        rows,
        held: (data, held),
        extra,
        candidates: recipes.len(),
    };
    require_one(tree.grow(Branch { set, transforms: Vec::new() }, 0, recipes, job)?)
}

/// If every candidate failed, the first one's error is that of the whole.
pub fn require_one<T>(each: Each<T>) -> Result<Each<T>> {
    match &each[..] {
        [Err(first), ..] if each.iter().all(Result::is_err) => Err(first.clone()),
        _ => Ok(each),
    }
}

/// A fit holds a few copies of its rows: selected, transformed, resampled and encoded.
pub fn bytes_a_fit(data: &Data, rows: usize) -> f64 {
    6.0 * rows as f64 * size_of::<f64>() as f64 * data.features.encoded_a_row()
}

struct Tree<'a> {
    schema: Schema,
    /// Of each class, before any sampler.
    true_weights: Vec<f64>,
    bytes_a_fit: f64,
    rows: &'a [usize],
    held: (&'a Data, &'a [usize]),
    extra: Extra<'a>,
    candidates: usize,
}

/// What the steps so far have made.
#[derive(Clone)]
struct Branch {
    set: TrainingSet,
    transforms: Vec<Fitted<dyn FittedTransformer>>,
}

impl Tree<'_> {
    /// The `recipes` agree in the steps before number `from`, which made this `branch`.
    fn grow(&self, mut branch: Branch, from: usize, recipes: &[&Recipe], job: &Job) -> Result<Each<Fit>> {
        for position in from..recipes[0].preparation.len() {
            let alike =
                |a: &&Recipe, b: &&Recipe| a.preparation[position].text == b.preparation[position].text;
            let forks: Vec<&[&Recipe]> = recipes.chunk_by(alike).collect();
            if forks.len() > 1 {
                let grow = |at: usize, job: &Job| {
                    let fits = survive(self.grow(branch.clone(), position, forks[at], job))?;
                    Ok(fits.unwrap_or_else(|error| vec![Err(error); forks[at].len()]))
                };
                return Ok(job.tasks(forks.len(), self.bytes_a_fit, |job, at| grow(at, job))?.concat());
            }
            branch.advance(recipes[0], position, job)?;
        }
        let set = &mut branch.set;
        set.unscaled = None;
        set.features = recipes[0].learner()?.step.intake(&set.features, &set.user_rows(), job)?;
        self.learn(&branch, recipes, job)
    }

    /// All the learners that see these very examples. Those that are kin are fitted together.
    fn learn(&self, branch: &Branch, recipes: &[&Recipe], job: &Job) -> Result<Each<Fit>> {
        let learners = learners_of(recipes)?;
        let families = families(&learners);
        let by_family = job.tasks(families.len(), self.bytes_a_fit, |job, at| {
            let family = &families[at];
            // If a family fails, its members show one by one which of them is at fault.
            if family.len() > 1
                && let Ok(fits) = survive(self.together(branch, recipes[0], &pick(&learners, family), job))?
            {
                return Ok(fits.into_iter().map(Ok).collect());
            }
            family
                .iter()
                .map(|&at| survive(self.alone(branch, recipes[at], job)))
                .collect::<Result<Each<_>>>()
        })?;
        Ok(in_given_order(&families, by_family.into_iter().flatten()).collect())
    }

    fn alone(&self, Branch { set, transforms }: &Branch, recipe: &Recipe, job: &Job) -> Result<Fit> {
        let stage = recipe.learner()?;
        let learner = Fitted::new(stage.step, stage.built.fit(set, job)?);
        let mut decision = Decision::default();
        if learner.state.gives_log_odds() {
            decision.link = Link::correcting(&self.true_weights, &set.class_weights());
        }
        let intake = Preprocessor { schema: &self.schema, transforms, learner: stage.step };
        let score = |features: &Features, rows: &[usize], pairs| {
            Ok(vec![learner.state.score(features, rows, pairs, job)?])
        };
        let (mut scores, unseen) =
            self.score_held(&intake, (1, learner.state.votes()), &set.classes, score, job)?;
        let model = Model {
            recipe: recipe.to_string(),
            schema: self.schema.clone(),
            classes: set.classes.clone(),
            transforms: transforms.clone(),
            learner,
            decision: decision.clone(),
            training_rows: Default::default(),
        };
        let scores = scores.swap_remove(0);
        let (data, mut removed) = (self.held.0, None);
        if let Extra::Removed = self.extra {
            removed = score_removed(&model, (data, self.rows), set.group_ids.iter().copied(), job)?;
        }
        Ok(Fit {
            classes: set.classes.clone(),
            decision,
            has_probabilities: model.has_probabilities(),
            scores,
            unseen,
            removed,
            model: (self.candidates == 1).then_some(model),
        })
    }

    /// The `kin` are learners of the same step as the `recipe`'s.
    fn together(
        &self,
        Branch { set, transforms }: &Branch,
        recipe: &Recipe,
        kin: &[&dyn Learner],
        job: &Job,
    ) -> Result<Vec<Fit>> {
        let family = kin[0].fit_family(kin, set, job)?;
        let intake = Preprocessor { schema: &self.schema, transforms, learner: recipe.learner()?.step };
        let score = |features: &Features, _: &[usize], pairs| family.score(features, pairs, job);
        let (all, unseen) =
            self.score_held(&intake, (kin.len(), family.votes()), &set.classes, score, job)?;
        let fit = |scores| Fit { unseen: unseen.clone(), ..Fit::of_scores(&set.classes, scores) };
        Ok(all.into_iter().map(fit).collect())
    }

    /// The held rows' scores from `count` classifiers, which may be of those that vote.
    fn score_held(
        &self,
        intake: &Preprocessor,
        (count, votes): (usize, bool),
        classes: &Classes,
        score: impl Fn(&Features, &[usize], Pairs) -> Result<Vec<Scores>>,
        job: &Job,
    ) -> Result<(Vec<Scores>, Unseen)> {
        let (pairs, pair_count) = match self.extra {
            Extra::AllPairs | Extra::OwnPairs(_) if votes => {
                (Pairs::Kept, coupling::pair_count(classes.count()))
            }
            _ => (Pairs::Dropped, 0),
        };
        if let Extra::AllPairs = self.extra {
            // In batches and then together, for each candidate.
            let values = 2.0 * self.candidates as f64 * self.held.1.len() as f64 * pair_count as f64;
            job.check_memory(values * size_of::<f64>() as f64, "the outputs of the pairs of classes")?;
        }
        let score = |features: &Features, rows: &[usize]| {
            let mut all = score(features, rows, pairs)?;
            if let Extra::OwnPairs(target_of) = self.extra {
                for outputs in all.iter_mut().filter_map(|scores| scores.pairs.as_mut()) {
                    *outputs = coupling::of_true_classes(outputs, classes.count(), |at| target_of[rows[at]]);
                }
            }
            Ok(all)
        };
        intake.score(self.held, (count, classes.score_columns(), pair_count), score, job)
    }
}

/// The scores of those of `rows` whose families are not among the `seen`, unless there are none or they cannot be had.
pub fn score_removed(
    model: &Model,
    (data, rows): (&Data, &[usize]),
    seen: impl Iterator<Item = usize>,
    job: &Job,
) -> Result<Option<Removed>> {
    let seen: HashSet<usize, foldhash::fast::FixedState> = seen.collect();
    let mut rows: Vec<usize> =
        rows.iter().copied().filter(|&row| !seen.contains(&data.group_id(row))).collect();
    rows.dedup();
    if rows.is_empty() || !model.has_probabilities() {
        return Ok(None);
    }
    let scored = survive(model.score(data, &rows, job))?.ok();
    Ok(scored.map(|(scores, _)| Removed { corrected: model.decision.link.corrected(&scores.values), rows }))
}

/// Tells an error that ends a search from one that is only a candidate's.
pub fn survive<T>(result: Result<T>) -> Result<Result<T>> {
    match result {
        Err(error)
            if matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::Internal) || error.is_shortage() =>
        {
            Err(error)
        }
        result => Ok(result),
    }
}

impl Branch {
    /// Fits the step of `recipe` at this `position`.
    fn advance(&mut self, recipe: &Recipe, position: usize, job: &Job) -> Result<()> {
        let (set, stage) = (&mut self.set, &recipe.preparation[position]);
        match &stage.built {
            Preparer::Transform(transformer) => {
                self.transforms.push(Fitted::new(stage.step, transformer.fit_and_apply(set, job)?));
            }
            Preparer::Sampler(sampler, stream) => {
                let mut draw = sampler.draw(set, &mut job.random(*stream), job)?;
                for class in draw.emptied(set) {
                    let (step, name) = (stage.step.name, quoted(set.classes.name_in_steps(class)));
                    job.warn(format!(
                        "`{step}` would remove every row of the class {name}, so it left that class alone"
                    ));
                    draw.keep_class(set, class);
                }
                set.unscaled.take_if(|_| !recipe.samples_after(position));
                *set = draw.apply(set, job)?;
            }
        }
        Ok(())
    }
}
