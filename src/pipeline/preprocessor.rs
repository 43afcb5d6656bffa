//! The way from a table to a learner: through the schema and the fitted transforms, a batch at a time.

use std::sync::Arc;

use crate::base::{Error, Job, Result};
use crate::data::{Column, Data, Features, Schema, UnseenValues, encoded_width};
use crate::evaluate::Scores;
use crate::steps::transform::FittedTransformer;
use crate::steps::{FittedStep, Step};

/// Samplers leave nothing here: they act only while fitting.
#[derive(Clone)]
pub struct Preprocessor {
    /// Those that it takes.
    pub columns: Arc<[Column]>,
    pub transforms: Vec<FittedStep<dyn FittedTransformer>>,
}

/// Some rows of a table, and the schema to read them by.
#[derive(Clone, Copy)]
pub struct RowsToScore<'a> {
    pub schema: &'a Schema,
    pub data: &'a Data,
    pub rows: &'a [usize],
}

/// How much is computed for each row.
#[derive(Clone, Copy)]
pub struct ScoreShape {
    pub classifiers: usize,
    /// Of each one's scores.
    pub columns: usize,
    /// The outputs of one-vs-one that each keeps.
    pub pairs: usize,
}

impl Preprocessor {
    /// The columns that it takes, and then those that each feature map makes.
    pub fn stages(&self) -> impl Iterator<Item = &Arc<[Column]>> {
        let made = self.transforms.iter().filter_map(|transform| transform.state.new_columns());
        std::iter::once(&self.columns).chain(made)
    }

    pub fn output_columns(&self) -> &Arc<[Column]> {
        self.stages().last().unwrap_or(&self.columns)
    }

    /// Categories are not yet encoded.
    pub fn transform(&self, features: &Features, user_rows: &[usize], job: &Job) -> Result<Features> {
        self.transforms
            .iter()
            .try_fold(features.clone(), |old, transform| transform.state.apply(&old, user_rows, job))
    }

    /// The features as the `learner` takes them.
    pub fn apply(
        &self,
        features: &Features,
        learner: &Step,
        user_rows: &[usize],
        job: &Job,
    ) -> Result<Features> {
        learner.learner_input(&self.transform(features, user_rows, job)?, user_rows, job)
    }

    /// How many rows are transformed at a time, if each gives so many `outputs`.
    pub(super) fn batch_size(
        &self,
        RowsToScore { schema, data, rows }: RowsToScore,
        outputs: usize,
        job: &Job,
    ) -> Result<usize> {
        const VALUES: f64 = (1 << 23) as f64;
        let mut widest = self.stages().map(|columns| encoded_width(columns)).max().unwrap_or(1) as f64;
        if rows.len() as f64 * widest > VALUES {
            // One row shows whether they are sparse.
            let (mut row, _) = schema.conform(data, &rows[..1], job)?;
            widest = data.features.encoded_values_per_row().max(row.encoded_values_per_row());
            for transform in &self.transforms {
                row = transform.state.apply(&row, &rows[..1], job)?;
                widest = widest.max(row.encoded_values_per_row());
            }
        }
        Ok((VALUES / widest.max(outputs as f64)).ceil() as usize)
    }

    /// `score` gives the scores of all the classifiers for one batch of rows, which come in the schema's columns.
    pub fn score_in_batches(
        &self,
        input: RowsToScore,
        shape: ScoreShape,
        score: impl Fn(&Features, &[usize]) -> Result<Vec<Scores>>,
        job: &Job,
    ) -> Result<(Vec<Scores>, UnseenValues)> {
        let (count, ScoreShape { classifiers, columns, pairs }) = (input.rows.len(), shape);
        // Scores, distances and probabilities, in batches and then together.
        let bytes = count as f64 * classifiers as f64 * (columns * 5 * size_of::<f64>()) as f64;
        job.check_memory(bytes, &format!("the scores of {count} rows"))?;
        let size = self.batch_size(input, classifiers * pairs, job)?;
        let (mut parts, mut all_unseen) = (vec![Vec::new(); classifiers], UnseenValues::default());
        for (batch, rows) in input.rows.chunks(size).enumerate() {
            let (features, unseen) = input.schema.conform(input.data, rows, job)?;
            for (parts, scores) in parts.iter_mut().zip(score(&features, rows)?) {
                if let Some(at) = scores.values.iter().position(|score| !score.is_finite()) {
                    let row = rows[at / scores.values.ncols()] + 1;
                    return Err(Error::data(format!("the score of row {row} overflows"))
                        .with_remedy("check that row for a huge value"));
                }
                parts.push(((batch * size..).take(rows.len()).collect(), scores));
            }
            all_unseen.merge(unseen);
        }
        Ok((parts.into_iter().map(|parts| Scores::gather((count, columns), parts)).collect(), all_unseen))
    }
}
