//! Cross-validation and the bootstrap. Each refit runs the whole recipe, and any search, without its test rows.

use super::Search;
use super::fold_result::{FoldResult, afford_trials, metadata_of, pooled, score_leniently};
use super::scorers::bytes_a_fit;
use crate::base::wording::{counted, listed};
use crate::base::{Error, Job, Result};
use crate::data::folds::{Scheme, bootstrap_sample, folds, without};
use crate::data::{Data, Unseen};
use crate::evaluate::Metric;
use crate::evaluate::{Costs, Evaluation, FoldId, Predictions, Refit};

/// A search, and how many inner folds it has in each refit.
type Nested<'a> = (&'a Search, usize);

/// Every row's score in each repeat, from the model that was fitted without its fold.
pub fn cross_validate(
    data: &Data,
    nested: Nested,
    (scheme, repeats): (Scheme, usize),
    job: &Job,
) -> Result<Predictions> {
    let (mut turns, mut held) = (Vec::new(), Vec::new());
    for pass in 0..repeats {
        job.checkpoint()?;
        let own = folds(data, scheme, pass, job)?.all();
        if pass == 0 {
            let size = [own.len(), data.rows()].map(|each| repeats as f64 * each as f64);
            afford_trials(size.into(), &nested.0.classes, &counted(repeats, "repeat"), job)?;
        }
        turns.extend((0..own.len()).map(|fold| FoldId { pass, fold: Some(fold) }));
        held.extend(own);
    }
    let counting = data.with_positive_weight(0..data.rows());
    validate(data, nested, turns.len(), job, |at| {
        let (turn, test) = (turns[at], held[at].clone());
        let repeat = if repeats > 1 { format!(" of repeat {}", turn.pass + 1) } else { String::new() };
        let place = format!("in fold {}{repeat}", turn.fold.unwrap_or_default() + 1);
        Ok(Division { turn, place, training: without(&counting, &test), test })
    })
}

/// The scores of each round's out-of-bag rows, and the share of errors that a fit to all the rows makes on them.
pub fn bootstrap(data: &Data, nested: Nested, rounds: usize, job: &Job) -> Result<(Predictions, f64)> {
    const OUT_OF_BAG: f64 = 0.37;
    let (search, inner_folds) = nested;
    afford_trials(
        (rounds as f64, OUT_OF_BAG * rounds as f64 * data.rows() as f64),
        &search.classes,
        &counted(rounds, "round"),
        job,
    )?;
    let counting = data.with_positive_weight(0..data.rows());
    let whole =
        job.phase(1.0 / (rounds + 1) as f64, |job| search.fit_within(data, &counting, inner_folds, job))?;
    let whole = whole.predict(&data.select(&counting, job)?, job)?;
    let training_error =
        1.0 - Evaluation::new(&whole, None, job)?.metrics(Costs::EQUAL).get(Metric::Accuracy);
    let predictions = validate(data, nested, rounds, job, |pass| {
        let training = bootstrap_sample(data, pass, job)?;
        let (place, test) = (format!("in round {}", pass + 1), without(&counting, &training));
        Ok(Division { turn: FoldId { pass, fold: None }, place, training, test })
    })?;
    let tested =
        data.require_labels()?.column.levels_in((0..predictions.rows()).map(|line| predictions.row(line)));
    let untested: Vec<&String> =
        search.classes.names.iter().filter(|class| !tested.contains(&class.as_str())).collect();
    if !untested.is_empty() {
        job.warn(format!(
            "no round left out a row of {}, so the figures ignore that; each class needs two rows, or groups",
            listed(untested)
        ));
    }
    Ok((predictions, training_error))
}

/// The rows of one refit. Both lists ascend.
struct Division {
    turn: FoldId,
    /// As messages name it.
    place: String,
    training: Vec<usize>,
    test: Vec<usize>,
}

fn validate(
    data: &Data,
    (search, inner_folds): Nested,
    refits: usize,
    job: &Job,
    divide: impl Fn(usize) -> Result<Division> + Sync,
) -> Result<Predictions> {
    let results = job.tasks(refits, bytes_a_fit(data, data.rows()), |job, at| {
        let Division { turn, place, training, test } = divide(at)?;
        if test.is_empty() {
            return Ok(None);
        }
        let model =
            search.fit_within(data, &training, inner_folds, job).map_err(|error| error.within(&place))?;
        let (scores, unseen) =
            score_leniently(&model, data, &test, job).map_err(|error| error.within(&place))?;
        let refit = Refit { turn, recipe: (search.candidates.len() > 1).then_some(model.recipe) };
        let classes = [&model.classes, &search.classes];
        Ok(Some((FoldResult::new(refit, test, (scores, model.decision.threshold), classes, job), unseen)))
    })?;
    let (trials, unseen): (Vec<FoldResult>, Vec<Unseen>) = results.into_iter().flatten().unzip();
    if trials.is_empty() {
        return Err(
            Error::data("no round left any row out of its sample").try_this("use more rounds, or more data")
        );
    }
    let mut all_unseen = Unseen::default();
    unseen.into_iter().for_each(|own| all_unseen.merge(own));
    all_unseen.warn("the model of some fold", job);
    let first = search.candidates[0].costs();
    let costs = first.filter(|_| search.candidates.iter().all(|recipe| recipe.costs() == first));
    Ok(Predictions { costs, ..pooled(trials, &metadata_of(data)?, &search.classes) })
}
