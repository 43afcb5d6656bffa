//! A schema and a fitted pipeline: how they score new data and describe themselves.

pub mod file;
mod levels;
mod more_columns;
mod profile;
mod raw;
mod training_rows;

use std::sync::Arc;

use crate::base::{Job, Result};
use crate::data::describe::names_and_types;
use crate::data::{
    ColumnNaming, Data, Features, Schema, UnseenValues, check_memory_for_encoded_names, encoded_width,
};
use crate::evaluate::{LabelSource, Predictions, RowMetadata, Scores, checked_cost};
use crate::pipeline::{FitDetail, FitTask, FittedPipeline, Pipeline, fit_one, recoverable};
use crate::report::{Report, Table};
use crate::steps::learn::Classifier;
pub use profile::{Drift, TrainingProfile, spread_sample};
pub use raw::{RawRows, Scorer};
use training_rows::TrainingRows;

/// A fitted recipe, with the columns and classes that it was trained on. It never changes once made.
#[derive(Clone)]
pub struct Model {
    pub(crate) recipe: String,
    pub(crate) schema: Schema,
    pub(crate) pipeline: FittedPipeline,
    training_rows: TrainingRows,
    /// A model of format 1, of another program or of a fold has none.
    pub(crate) profile: Option<Arc<TrainingProfile>>,
}

impl Model {
    /// The recipe that made it.
    pub fn recipe(&self) -> &str {
        &self.recipe
    }

    pub(crate) fn fit(task: FitTask, pipeline: &Pipeline, detail: FitDetail, job: &Job) -> Result<Self> {
        let fitted = fit_one(task, pipeline, detail, job)?;
        let schema = Schema::of(task.data, &fitted.preprocessor.columns)?;
        Ok(Self {
            recipe: pipeline.to_string(),
            schema,
            pipeline: fitted,
            training_rows: TrainingRows::default(),
            profile: None,
        })
    }

    /// The same model, knowing the user's table that the `recipe` was fitted to.
    pub(crate) fn trained_on(self, data: &Data, recipe: &Pipeline, job: &Job) -> Result<Self> {
        // A training row may be past what the model can score, as if its weight is next to nothing.
        let profile =
            || job.capture_warnings(|job| recoverable(TrainingProfile::of(&self, data, Some(recipe), job)));
        let ((profile, _), training_rows) = job.join(profile, || TrainingRows::of(&self, data, job))?;
        Ok(Self { training_rows, profile: profile.ok().map(Arc::new), ..self })
    }

    /// The same model, keeping the warnings of its fit's `report`.
    pub(crate) fn with_warnings_of(mut self, report: Report) -> (Self, Report) {
        self.profile
            .iter_mut()
            .for_each(|profile| Arc::make_mut(profile).warnings = report.warnings().into());
        (self, report)
    }

    /// The chosen rows in the columns that the learner sees.
    pub(crate) fn transform(
        &self,
        data: &Data,
        rows: &[usize],
        job: &Job,
    ) -> Result<(Features, UnseenValues)> {
        let (features, unseen) = self.schema.conform(data, rows, job)?;
        let features = self.pipeline.preprocessor.transform(&features, rows, job)?;
        // Dense rows are easier to work with, while they are small.
        const MAX_DENSE_CELLS: usize = 1 << 24;
        let is_large = rows.len().saturating_mul(encoded_width(&features.columns)) > MAX_DENSE_CELLS;
        let features = match self.pipeline.learner.step.takes_raw_features() {
            true => features,
            false if is_large && !features.has_any(job, f64::is_nan)? => features.encoded_compactly(job)?,
            false => features.encoded(job)?,
        };
        Ok((features, unseen))
    }

    pub(crate) fn score(&self, data: &Data, rows: &[usize], job: &Job) -> Result<(Scores, UnseenValues)> {
        self.pipeline.score_table(&self.schema, data, rows, job)
    }

    pub(crate) fn predict(&self, data: &Data, job: &Job) -> Result<Predictions> {
        let (predictions, unseen) = self.predict_with_unseen(data, job)?;
        unseen.warn("the model", job);
        Ok(predictions)
    }

    pub(crate) fn predict_with_unseen(&self, data: &Data, job: &Job) -> Result<(Predictions, UnseenValues)> {
        let (scores, unseen) = self.score(data, &(0..data.rows()).collect::<Vec<_>>(), job)?;
        let metadata = RowMetadata::of(data, self.schema.truth(data, &self.pipeline.classes, job)?);
        let are_of_training_rows = match &metadata.truth {
            Some(truth) => self.training_rows.are_in(self, data, truth, job)?,
            None => false,
        };
        let (FittedPipeline { classes, decision, .. }, labelling) =
            (&self.pipeline, self.labelling(&scores, data)?);
        let plain = Predictions::new(metadata.into(), classes.clone(), scores, labelling);
        Ok((Predictions { costs: decision.costs.clone(), are_of_training_rows, ..plain }, unseen))
    }

    /// How its `scores` of all the rows of the `data` are labelled.
    pub(crate) fn labelling(&self, scores: &Scores, data: &Data) -> Result<LabelSource> {
        let FittedPipeline { classes, decision, .. } = &self.pipeline;
        let Some(costs) = decision.costs.as_ref().filter(|_| decision.weighs_costs()) else {
            return Ok(LabelSource::Thresholds(vec![decision.threshold]));
        };
        for column in costs.columns_in(data)?.iter().flatten() {
            for row in data.with_positive_weight(0..data.rows()) {
                checked_cost(self.schema.rules.number(column.value(row)), column.name(), data.user_row(row))?;
            }
        }
        let labels = decision.cost_labels(scores, classes, data, &Vec::from_iter(0..data.rows()))?;
        Ok(LabelSource::Given(labels.unwrap_or_default()))
    }

    /// Roughly the multiply-adds that scoring one row takes.
    pub(crate) fn cost_per_row(&self) -> f64 {
        self.pipeline.cost_per_row()
    }

    /// The values of `inspect`.
    pub(crate) fn summary(&self) -> Report {
        let mut report = Report::new()
            .with_value("recipe", &self.recipe)
            .with_value("positive", self.pipeline.classes.positive_name());
        self.pipeline.report_values(&mut report);
        report
    }

    /// What it takes and gives.
    pub(crate) fn description(&self) -> Report {
        let columns = &self.schema.columns;
        let levels = || {
            columns.iter().flat_map(|column| {
                column
                    .levels()
                    .into_iter()
                    .flat_map(|levels| levels.iter())
                    .enumerate()
                    .map(|level| (&column.name, level))
            })
        };
        let levels = Table::new()
            .with_column("column", levels().map(|(column, _)| column))
            .with_column("level", levels().map(|(_, (_, level))| level))
            .with_column("code", levels().map(|(_, (code, _))| code));
        self.summary()
            .with_value("features", columns.len())
            .with_value("takes_more_features", self.schema.takes_more_columns)
            .with_value("named", self.schema.naming == ColumnNaming::Named)
            .with_value("probabilities", self.pipeline.has_probabilities())
            .with_table("classes", Table::new().with_column("class", &self.pipeline.classes.names))
            .with_table("columns", names_and_types(columns))
            .with_table("levels", levels)
    }

    pub(crate) fn inspect(&self, job: &Job) -> Result<Report> {
        check_memory_for_encoded_names(&self.schema.columns, job)?;
        let mut report = self.summary();
        self.pipeline.inspect(&mut report, job)?;
        Ok(report)
    }
}
