//! A fitted recipe: how it scores new data and describes itself.

pub mod file;
mod raw;
mod units;

use std::sync::Arc;

use crate::base::{Error, Job, Result};
use crate::data::describe::names_and_types;
use crate::data::{Classes, Column, Data, Features, Naming, Schema, Unseen, encoded_names, encoded_width};
use crate::evaluate::{Cohort, Labelling, Predictions, Scores};
use crate::report::{Report, Table};
use crate::steps::Step;
use crate::steps::decide::{Decision, Link};
use crate::steps::learn::{Classifier, Legend};
use crate::steps::transform::Transform;
pub use raw::Scorer;
use units::Units;

/// A fitted recipe, with the columns and classes that it was trained on. It never changes once made.
#[derive(Clone)]
pub struct Model {
    pub(crate) recipe: String,
    pub(crate) schema: Schema,
    pub(crate) classes: Classes,
    /// Samplers leave nothing here: they act while fitting only.
    pub(crate) transforms: Vec<Fitted<dyn Transform>>,
    pub(crate) learner: Fitted<dyn Classifier>,
    pub(crate) decision: Decision,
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

    /// The columns of the schema, and then those that each feature map makes.
    fn stages(&self) -> impl Iterator<Item = &Arc<[Column]>> {
        let made = self.transforms.iter().filter_map(|transform| transform.state.new_columns());
        std::iter::once(&self.schema.columns).chain(made)
    }

    /// The chosen rows in the columns that the learner sees.
    pub(crate) fn transform(&self, data: &Data, rows: &[usize], job: &Job) -> Result<(Features, Unseen)> {
        let (features, unseen) = self.before_encoding(data, rows, |_| {}, job)?;
        Ok((if self.learner.step.is_mixed() { features } else { features.encoded(job)? }, unseen))
    }

    /// `watch` sees the rows before each transform, and after the last.
    fn before_encoding(
        &self,
        data: &Data,
        rows: &[usize],
        mut watch: impl FnMut(&Features),
        job: &Job,
    ) -> Result<(Features, Unseen)> {
        let (mut features, unseen) = self.schema.conform(data, rows, job)?;
        watch(&features);
        for transform in &self.transforms {
            features = transform.state.apply(&features, rows, job)?;
            watch(&features);
        }
        Ok((features, unseen))
    }

    /// How many of `rows` are transformed at a time.
    fn batch_size(&self, data: &Data, rows: &[usize], job: &Job) -> Result<usize> {
        const VALUES: f64 = (1 << 23) as f64;
        let mut widest = self.stages().map(|columns| encoded_width(columns)).max().unwrap_or(1) as f64;
        if data.features.matrix().is_sparse() && rows.len() as f64 * widest > VALUES {
            // One row shows whether they stay sparse.
            widest = data.features.encoded_a_row();
            self.before_encoding(data, &rows[..1], |row| widest = widest.max(row.encoded_a_row()), job)?;
        }
        Ok((VALUES / widest).ceil() as usize)
    }

    pub(crate) fn score(&self, data: &Data, rows: &[usize], job: &Job) -> Result<(Scores, Unseen)> {
        let (size, mut parts, mut all_unseen) =
            (self.batch_size(data, rows, job)?, Vec::new(), Unseen::default());
        for (batch, rows) in rows.chunks(size).enumerate() {
            let (features, unseen) = self.before_encoding(data, rows, |_| {}, job)?;
            let mut scores =
                self.learner.state.score(&self.learner.step.intake(&features, rows, job)?, rows, job)?;
            if let Some(at) = scores.values.iter().position(|score| !score.is_finite()) {
                let row = rows[at / scores.values.ncols()] + 1;
                return Err(Error::data(format!("the score of row {row} overflows"))
                    .try_this("check that row for a huge value"));
            }
            if self.has_probabilities() {
                scores.probabilities = Some(self.decision.link.probabilities(&scores.values, &self.classes));
            }
            parts.push(((batch * size..).take(rows.len()).collect(), scores));
            all_unseen.merge(unseen);
        }
        Ok((Scores::gather((rows.len(), self.classes.score_columns()), parts), all_unseen))
    }

    pub(crate) fn predict(&self, data: &Data, job: &Job) -> Result<Predictions> {
        let (scores, unseen) = self.score(data, &(0..data.rows()).collect::<Vec<_>>(), job)?;
        unseen.warn("the model", job);
        let cohort = Cohort::of(data, self.schema.truth(data)?);
        let labelling = Labelling::Thresholds(vec![self.decision.threshold]);
        let plain = Predictions::new(cohort.into(), self.classes.clone(), scores, labelling);
        Ok(Predictions { costs: self.decision.costs, ..plain })
    }

    pub(crate) fn has_probabilities(&self) -> bool {
        self.learner.state.gives_log_odds() || matches!(self.decision.link, Link::Calibrated(_))
    }

    /// Roughly the multiply-adds that scoring one row takes.
    pub(crate) fn cost_per_row(&self) -> f64 {
        let mapped: usize = self.stages().skip(1).map(|columns| 20 * columns.len()).sum();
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
        let (mut report, units) = (self.summary(), Units::of(self));
        let names = encoded_names(self.stages().last().unwrap_or(&self.schema.columns));
        let legend = Legend { classes: &self.classes, names, unscale: &|weights| units.unscale(weights) };
        self.transforms.iter().try_for_each(|transform| transform.state.report_tables(&mut report, job))?;
        self.learner.state.report_details(&legend, &mut report, job)?;
        self.decision.link.report_tables(&self.classes, &mut report);
        Ok(report)
    }
}
