//! A fitted recipe: how it scores new data and describes itself.

pub mod file;
mod levels;
mod preprocessor;
mod raw;
mod training_rows;
mod units;

use std::sync::Arc;

use crate::base::{Job, Result};
use crate::data::describe::names_and_types;
use crate::data::{
    Classes, Data, Features, Naming, Schema, Unseen, check_memory_for_encoded_names, encoded_names,
};
use crate::evaluate::{Labelling, Predictions, RowMetadata, Scores};
use crate::report::{Report, Table};
use crate::steps::Step;
use crate::steps::decide::{Decision, Link};
use crate::steps::learn::{Classifier, Legend, Pairs};
use crate::steps::transform::FittedTransformer;
pub use preprocessor::Preprocessor;
pub use raw::Scorer;
pub use training_rows::TrainingRows;
use units::Units;

/// A fitted recipe, with the columns and classes that it was trained on. It never changes once made.
#[derive(Clone)]
pub struct Model {
    pub(crate) recipe: String,
    pub(crate) schema: Schema,
    pub(crate) classes: Classes,
    /// Samplers leave nothing here: they act while fitting only.
    pub(crate) transforms: Vec<Fitted<dyn FittedTransformer>>,
    pub(crate) learner: Fitted<dyn Classifier>,
    pub(crate) decision: Decision,
    pub(crate) training_rows: TrainingRows,
}

pub struct Fitted<T: ?Sized> {
    pub step: &'static Step,
    pub state: Arc<T>,
}

impl<T: ?Sized> Fitted<T> {
    pub fn new(step: &'static Step, state: Box<T>) -> Self {
        Self { step, state: state.into() }
    }
}

impl<T: ?Sized> Clone for Fitted<T> {
    fn clone(&self) -> Self {
        Self { step: self.step, state: self.state.clone() }
    }
}

impl Model {
    /// The recipe that made it.
    pub fn recipe(&self) -> &str {
        &self.recipe
    }

    fn intake(&self) -> Preprocessor<'_> {
        Preprocessor { schema: &self.schema, transforms: &self.transforms, learner: self.learner.step }
    }

    /// The chosen rows in the columns that the learner sees.
    pub(crate) fn transform(&self, data: &Data, rows: &[usize], job: &Job) -> Result<(Features, Unseen)> {
        let (features, unseen) = self.intake().before_encoding(data, rows, |_| {}, job)?;
        Ok((if self.learner.step.is_mixed() { features } else { features.encoded(job)? }, unseen))
    }

    pub(crate) fn score(&self, data: &Data, rows: &[usize], job: &Job) -> Result<(Scores, Unseen)> {
        let (classes, link) = (&self.classes, &self.decision.link);
        let (pairs, pair_count) = match link {
            Link::Coupled(curves) => (Pairs::Kept, curves.len()),
            _ => (Pairs::Dropped, 0),
        };
        let score = |features: &Features, rows: &[usize]| {
            let mut scores = self.learner.state.score(features, rows, pairs, job)?;
            if self.has_probabilities() {
                link.apply(&mut scores, classes, job)?;
            }
            Ok(vec![scores])
        };
        let (mut all, unseen) =
            self.intake().score((data, rows), (1, classes.score_columns(), pair_count), score, job)?;
        Ok((all.swap_remove(0), unseen))
    }

    pub(crate) fn predict(&self, data: &Data, job: &Job) -> Result<Predictions> {
        let (scores, unseen) = self.score(data, &(0..data.rows()).collect::<Vec<_>>(), job)?;
        unseen.warn("the model", job);
        let metadata = RowMetadata::of(data, self.schema.truth(data)?);
        let are_of_training_rows = match &metadata.truth {
            Some(truth) => self.training_rows.are_in(self, data, truth, job)?,
            None => false,
        };
        let labelling = Labelling::Thresholds(vec![self.decision.threshold]);
        let plain = Predictions::new(metadata.into(), self.classes.clone(), scores, labelling);
        Ok(Predictions { costs: self.decision.costs, are_of_training_rows, ..plain })
    }

    pub(crate) fn has_probabilities(&self) -> bool {
        self.learner.state.gives_log_odds() || self.decision.link.is_calibrated()
    }

    /// Roughly the multiply-adds that scoring one row takes.
    pub(crate) fn cost_per_row(&self) -> f64 {
        let mapped: usize = self.intake().stages().skip(1).map(|columns| 20 * columns.len()).sum();
        self.learner.state.cost_per_row() + mapped as f64
    }

    /// The values of `inspect`.
    pub(crate) fn summary(&self) -> Report {
        let mut report = Report::new()
            .with_value("recipe", &self.recipe)
            .with_value("positive", self.classes.positive_name());
        self.learner.state.report_values(&mut report);
        self.decision.report_values(&self.classes, self.has_probabilities(), &mut report);
        report
    }

    /// What it takes and gives.
    pub(crate) fn description(&self) -> Report {
        let columns = &self.schema.columns;
        let levels = || {
            columns.iter().flat_map(|column| {
                column.levels.iter().flatten().enumerate().map(|level| (&column.name, level))
            })
        };
        let levels = Table::new()
            .with_column("column", levels().map(|(column, _)| column))
            .with_column("level", levels().map(|(_, (_, level))| level))
            .with_column("code", levels().map(|(_, (code, _))| code));
        self.summary()
            .with_value("features", columns.len())
            .with_value("named", self.schema.naming == Naming::Named)
            .with_value("probabilities", self.has_probabilities())
            .with_table("classes", Table::new().with_column("class", &self.classes.names))
            .with_table("columns", names_and_types(columns))
            .with_table("levels", levels)
    }

    pub(crate) fn inspect(&self, job: &Job) -> Result<Report> {
        check_memory_for_encoded_names(&self.schema.columns, job)?;
        let (mut report, units) = (self.summary(), Units::of(self));
        let names = encoded_names(self.intake().stages().last().unwrap_or(&self.schema.columns));
        let legend = Legend {
            classes: &self.classes,
            names,
            unscale: &|weights| units.unscale(weights),
            to_probabilities: self.decision.link.affine().filter(|_| self.learner.state.gives_log_odds()),
        };
        self.transforms.iter().try_for_each(|transform| transform.state.report_tables(&mut report, job))?;
        self.learner.state.report_details(&legend, &mut report, job)?;
        self.decision.link.report_tables(&self.classes, &mut report, job)?;
        Ok(report)
    }
}
