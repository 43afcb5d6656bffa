//! A fitted recipe: how it scores new data and describes itself.

pub mod file;

use ndarray::Array2;

use crate::base::{Error, Job, Result};
use crate::data::{Classes, Data, Features, Schema, Unseen, encoded_names, encoded_width};
use crate::evaluate::Predictions;
use crate::report::Report;
use crate::steps::Step;
use crate::steps::learn::{Classifier, Legend};
use crate::steps::transform::Transform;

/// A fitted recipe, with the columns and classes that it was trained on. It never changes once made.
pub struct Model {
    pub(crate) recipe: String,
    pub(crate) schema: Schema,
    pub(crate) classes: Classes,
    /// Samplers leave nothing here: they act while fitting only.
    pub(crate) transforms: Vec<Fitted<dyn Transform>>,
    pub(crate) learner: Fitted<dyn Classifier>,
}

pub struct Fitted<T: ?Sized> {
    pub step: &'static Step,
    pub state: Box<T>,
}

impl Model {
    /// The recipe that made it.
    pub fn recipe(&self) -> &str {
        &self.recipe
    }

    /// The chosen rows in the columns that the learner sees.
    pub(crate) fn transform(&self, data: &Data, rows: &[usize], job: &Job) -> Result<(Features, Unseen)> {
        let (features, unseen) = self.before_encoding(data, rows, job)?;
        Ok((features.encoded(job)?, unseen))
    }

    fn before_encoding(&self, data: &Data, rows: &[usize], job: &Job) -> Result<(Features, Unseen)> {
        let (mut features, unseen) = self.schema.conform(data, rows, job)?;
        for transform in &self.transforms {
            features = transform.state.apply_to_all(&features, job)?;
        }
        Ok((features, unseen))
    }

    pub(crate) fn score(&self, data: &Data, rows: &[usize], job: &Job) -> Result<(Array2<f64>, Unseen)> {
        // Transformed rows are held only this many values at a time.
        const BATCH: usize = 1 << 23;
        let width = encoded_width(&self.schema.columns);
        let (mut scores, mut all_unseen) =
            (Array2::zeros((0, self.classes.score_columns())), Unseen::default());
        for rows in rows.chunks(BATCH.div_ceil(width)) {
            let (features, unseen) = self.before_encoding(data, rows, job)?;
            features.require_finite(self.learner.step.name, |row| rows[row], job)?;
            let batch = self.learner.state.score(features.encoded(job)?.matrix(), job)?;
            if let Some(at) = batch.iter().position(|score| !score.is_finite()) {
                let row = rows[at / batch.ncols()] + 1;
                return Err(Error::data(format!("the score of row {row} overflows"))
                    .try_this("check that row for a huge value"));
            }
            scores.append(ndarray::Axis(0), batch.view()).map_err(Error::internal)?;
            all_unseen.merge(unseen);
        }
        Ok((scores, all_unseen))
    }

    pub(crate) fn predict(&self, data: &Data, job: &Job) -> Result<Predictions> {
        let (scores, unseen) = self.score(data, &(0..data.rows()).collect::<Vec<_>>(), job)?;
        unseen.warn("the model", job);
        let mut predictions = Predictions::new(data, self.schema.truth(data)?, self.classes.clone(), scores);
        predictions.normal_lengths =
            self.learner.state.normal_length().map(|length| vec![length; data.rows()]);
        Ok(predictions)
    }

    /// The values of `inspect`.
    pub(crate) fn summary(&self) -> Report {
        let mut report = Report::new()
            .with_value("recipe", &self.recipe)
            .with_value("positive", self.classes.positive_name());
        self.learner.state.report_values(&mut report);
        report
    }

    pub(crate) fn inspect(&self, job: &Job) -> Result<Report> {
        let slopes = self.schema.columns.iter().enumerate().flat_map(|(position, column)| {
            let slope: f64 =
                self.transforms.iter().map(|transform| transform.state.slope(position)).product();
            std::iter::repeat_n(slope, column.encoded_width())
        });
        let columns = encoded_names(&self.schema.columns).into_iter().zip(slopes).collect();
        let mut report = self.summary();
        self.learner.state.report_tables(&Legend { classes: &self.classes, columns }, &mut report, job)?;
        Ok(report)
    }
}
