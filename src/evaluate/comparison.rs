//! Several named predictions that are evaluated together.

use super::evaluation::Evaluation;
use super::metrics::MetricValues;
use super::{Costs, Cutoff, Predictions, warnings};
use crate::base::wording::{listed, quoted};
use crate::base::{Error, Job, Result};
use crate::syntax::options::Settings;

/// This is limited because `compare` tests every pair.
const MAX_MODELS: usize = 100;

pub struct NamedEvaluation<'a> {
    pub name: &'a str,
    pub evaluation: Evaluation<'a>,
    pub metrics: MetricValues,
}

pub struct Comparison<'a> {
    /// There is at least one, and all have the same positive class.
    pub models: Vec<NamedEvaluation<'a>>,
    pub costs: Costs,
    /// Whether the user or the recipes gave a cost or a prevalence.
    pub has_costs: bool,
}

impl<'a> Comparison<'a> {
    pub fn new(named: &[(&'a str, &'a Predictions)], settings: &Settings, job: &Job) -> Result<Self> {
        if let Some((_, first)) = named.first() {
            Costs::require_two_classes(&first.classes, settings)?;
        }
        // A verb without the option `costs` needs the same costs in every row.
        let is_usable = |own: &&Costs| own.are_fixed() || settings.declares(Costs::MATRIX.name);
        let of_recipes = named.iter().map(|(_, predictions)| predictions.costs.as_ref().filter(is_usable));
        Self::at_costs(named, Costs::shared(of_recipes, settings, job)?, job)
    }

    pub fn at_costs(named: &[(&'a str, &'a Predictions)], shared: Option<Costs>, job: &Job) -> Result<Self> {
        let Some(&(first, reference)) = named.first() else {
            return Err(
                Error::argument("there are no predictions to evaluate").with_remedy("give at least one")
            );
        };
        if named.len() > MAX_MODELS {
            return Err(Error::limit(format!(
                "up to {MAX_MODELS} predictions can be evaluated together, not {}",
                named.len()
            )));
        }
        job.reserve_headroom(named.iter().map(|(_, own)| own.rows()).sum(), 0)?;
        let positive =
            |predictions: &Predictions| predictions.classes.positive_name().map_or("none".into(), quoted);
        if let Some(&(name, other)) =
            named.iter().find(|(_, other)| !other.classes.has_same_positive(&reference.classes))
        {
            return Err(Error::data(format!(
                "the positive class of {} is {}, and that of {} is {}",
                quoted(first),
                positive(reference),
                quoted(name),
                positive(other)
            ))
            .with_remedy("score the same rows, loaded with one `positive=`"));
        }
        let (has_costs, costs) = (shared.is_some(), shared.unwrap_or(Costs::EQUAL));
        let evaluate = |&(name, predictions): &(&'a str, &'a Predictions)| {
            let evaluation = Evaluation::new(predictions, Cutoff::Own, &costs, job)
                .map_err(|error| error.within(quoted(name)))?;
            let metrics = evaluation.metrics();
            warnings::below_chance(&evaluation, &metrics, &quoted(name))
                .into_iter()
                .for_each(|warning| job.warn(warning));
            Ok(NamedEvaluation { name, evaluation, metrics })
        };
        Ok(Self { models: named.iter().map(evaluate).collect::<Result<_>>()?, costs, has_costs })
    }

    /// If two of the predictions are for different rows, says which two and how they differ.
    pub fn difference(&self) -> Option<String> {
        let pairs = self.pairs().map(|[a, b]| [&self.models[a], &self.models[b]]);
        let mut new_pairs =
            pairs.filter(|[a, b]| !std::ptr::eq(a.evaluation.predictions, b.evaluation.predictions));
        new_pairs.find_map(|[a, b]| {
            let sign = a.evaluation.predictions.metadata.difference(&b.evaluation.predictions.metadata)?;
            Some(format!("{} are predictions of different rows: {sign}", listed([a.name, b.name])))
        })
    }

    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        let count = self.models.len();
        (0..count).flat_map(move |first| (first + 1..count).map(move |second| [first, second]))
    }
}
