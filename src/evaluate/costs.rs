//! Misclassification costs and the expected loss.

use super::Counts;
use crate::base::{Error, Job, Result};
use crate::compute::odds::log_odds;
use crate::data::Classes;
use crate::persist::{Persist, SavedCosts};
use crate::syntax::options::{Kind, Settings, Spec};

#[derive(Clone, Copy, PartialEq)]
pub struct Costs {
    fn_cost: f64,
    fp_cost: f64,
    /// The prevalence where the model will be used, if it differs from the data's.
    prevalence: Option<f64>,
    /// Whether the costs were given. If not, they are 1, and decide no warning or verdict.
    are_given: bool,
}

impl Costs {
    pub const EQUAL: Self = Self { fn_cost: 1.0, fp_cost: 1.0, prevalence: None, are_given: false };

    pub const FN_COST: Spec = Spec::new("fn_cost", Kind::NotNegative, "the cost of a false negative");
    pub const FP_COST: Spec = Spec::new("fp_cost", Kind::NotNegative, "the cost of a false positive");
    pub const PREVALENCE: Spec = Spec::new(
        "prevalence",
        Kind::Fraction,
        "the proportion of positive rows to assume in the loss, if not the data's",
    );
    pub const OPTIONS: [Spec; 3] = [Self::FN_COST, Self::FP_COST, Self::PREVALENCE];

    /// These costs, overridden by whichever of the [options](Self::OPTIONS) the user gave.
    pub fn changed_by(self, settings: &Settings) -> Result<Self> {
        let costs = Self {
            fn_cost: settings.optional("fn_cost").unwrap_or(self.fn_cost),
            fp_cost: settings.optional("fp_cost").unwrap_or(self.fp_cost),
            prevalence: settings.optional("prevalence").or(self.prevalence),
            are_given: self.are_given || settings.has("fn_cost") || settings.has("fp_cost"),
        };
        costs.is_valid().then_some(costs).ok_or_else(|| {
            Error::argument("`fn_cost` and `fp_cost` cannot both be 0")
                .with_remedy("give one kind of error a cost")
                .at(settings.span("fn_cost").or(settings.span("fp_cost")))
        })
    }

    /// The costs for comparing several recipes: the user's, then any that the recipes agree on. `None` if none were
    /// given.
    pub fn shared(
        of_recipes: impl Iterator<Item = Option<Self>>,
        settings: &Settings,
        job: &Job,
    ) -> Result<Option<Self>> {
        let all: Vec<Self> =
            of_recipes.flatten().map(|own| own.changed_by(settings)).collect::<Result<_>>()?;
        if let Some(&first) = all.first() {
            if all.iter().all(|&own| own == first) {
                return Ok(Some(first));
            }
            job.warn("the recipes differ in their costs, so none of theirs is used; give `fn_cost=` and `fp_cost=`");
        }
        Self::first_given_option(settings).map(|_| Self::EQUAL.changed_by(settings)).transpose()
    }

    /// The name of one of the [options](Self::OPTIONS), if the user gave any.
    pub fn first_given_option(settings: &Settings) -> Option<&'static str> {
        Self::OPTIONS.iter().map(|spec| spec.name).find(|name| settings.has(name))
    }

    /// Refuses the user's costs if there are more than two classes.
    pub fn require_two_classes(classes: &Classes, settings: &Settings) -> Result<()> {
        let Some(name) = Self::first_given_option(settings) else { return Ok(()) };
        classes.require_two(&format!("`{name}`")).map_err(|error| error.at(settings.span(name)))
    }

    /// The same costs, marked as given.
    pub fn chosen(self) -> Self {
        Self { are_given: true, ..self }
    }

    pub fn are_given(self) -> bool {
        self.are_given
    }

    pub fn prevalence(self) -> Option<f64> {
        self.prevalence
    }

    pub fn is_valid(self) -> bool {
        [self.fn_cost, self.fp_cost].iter().all(|cost| (0.0..f64::INFINITY).contains(cost))
            && self.fn_cost.max(self.fp_cost) > 0.0
            && self.prevalence.is_none_or(|prevalence| prevalence > 0.0 && prevalence < 1.0)
    }

    /// The mean cost per row: fn_cost·p₊·(1 − sensitivity) + fp_cost·p₋·FPR.
    pub fn expected_loss(self, counts: Counts) -> f64 {
        let (false_negatives, false_positives) = match self.prevalence {
            Some(prevalence) => {
                (prevalence * (counts.fn_ / counts.rows()), (1.0 - prevalence) * counts.fpr())
            }
            None => (counts.fn_ / counts.total(), counts.fp / counts.total()),
        };
        self.fn_cost * false_negatives + self.fp_cost * false_positives
    }

    /// The expected losses of never and of always predicting positive. An assumed prevalence overrides the one given.
    pub fn baselines(self, prevalence: f64) -> [f64; 2] {
        let prevalence = self.prevalence.unwrap_or(prevalence);
        [self.fn_cost * prevalence, self.fp_cost * (1.0 - prevalence)]
    }

    pub fn baseline_loss(self, counts: Counts) -> f64 {
        let [never, always] = self.baselines(counts.prevalence());
        never.min(always)
    }

    /// The costs of a false positive and of a false negative, rescaled so that the expected loss is the mean cost over
    /// rows that have this `prevalence`.
    pub fn error_costs(self, prevalence: f64) -> [f64; 2] {
        match self.prevalence {
            Some(assumed) => {
                [self.fp_cost * (1.0 - assumed) / (1.0 - prevalence), self.fn_cost * assumed / prevalence]
            }
            None => [self.fp_cost, self.fn_cost],
        }
    }

    /// The log-odds at which predicting positive and predicting negative cost the same, for probabilities that were
    /// fitted at the `training_prevalence`.
    pub fn break_even(self, training_prevalence: f64) -> f64 {
        let shift =
            self.prevalence.map_or(0.0, |prevalence| log_odds(prevalence) - log_odds(training_prevalence));
        self.fp_cost.ln() - self.fn_cost.ln() - shift
    }

    /// The costs and any assumed prevalence, under their report keys.
    pub fn values(self) -> impl Iterator<Item = (&'static str, f64)> {
        let assumed = self.prevalence.map(|prevalence| ("assumed_prevalence", prevalence));
        [("fn_cost", self.fn_cost), ("fp_cost", self.fp_cost)].into_iter().chain(assumed)
    }
}

impl Persist for Costs {
    type Saved = SavedCosts;

    fn save(&self) -> SavedCosts {
        SavedCosts { fn_cost: self.fn_cost, fp_cost: self.fp_cost, prevalence: self.prevalence }
    }

    fn restore(saved: SavedCosts) -> Result<Self> {
        Ok(Self {
            fn_cost: saved.fn_cost,
            fp_cost: saved.fp_cost,
            prevalence: saved.prevalence,
            are_given: true,
        })
    }
}
