//! The way from new data to a learner: through the schema and the transforms, a batch at a time.

use std::sync::Arc;

use super::Fitted;
use crate::base::{Error, Job, Result};
use crate::data::{Column, Data, Features, Schema, Unseen, encoded_width};
use crate::evaluate::Scores;
use crate::steps::Step;
use crate::steps::transform::FittedTransformer;

pub struct Preprocessor<'a> {
    pub schema: &'a Schema,
    pub transforms: &'a [Fitted<dyn FittedTransformer>],
    pub learner: &'static Step,
}

impl<'a> Preprocessor<'a> {
    /// The columns of the schema, and then those that each feature map makes.
    pub(super) fn stages(&self) -> impl Iterator<Item = &'a Arc<[Column]>> + use<'a> {
        let made = self.transforms.iter().filter_map(|transform| transform.state.new_columns());
        std::iter::once(&self.schema.columns).chain(made)
    }

    /// `watch` sees the rows before each transform, and after the last.
    pub(super) fn before_encoding(
        &self,
        data: &Data,
        rows: &[usize],
        mut watch: impl FnMut(&Features),
        job: &Job,
    ) -> Result<(Features, Unseen)> {
        let (mut features, unseen) = self.schema.conform(data, rows, job)?;
        watch(&features);
        for transform in self.transforms {
            features = transform.state.apply(&features, rows, job)?;
            watch(&features);
        }
        Ok((features, unseen))
    }

    /// How many of `rows` are transformed at a time, if each gives so many `outputs`.
    fn batch_size(&self, data: &Data, rows: &[usize], outputs: usize, job: &Job) -> Result<usize> {
        const VALUES: f64 = (1 << 23) as f64;
        let mut widest = self.stages().map(|columns| encoded_width(columns)).max().unwrap_or(1) as f64;
        if data.features.matrix().is_sparse() && rows.len() as f64 * widest > VALUES {
            // One row shows whether they stay sparse.
            widest = data.features.encoded_a_row();
            self.before_encoding(data, &rows[..1], |row| widest = widest.max(row.encoded_a_row()), job)?;
        }
        Ok((VALUES / widest.max(outputs as f64)).ceil() as usize)
    }

    /// The scores of `count` classifiers, each in so many `columns`. `score` gives them all for one batch,
    /// by way of the outputs of so many `pairs` each.
    pub fn score(
        &self,
        (data, rows): (&Data, &[usize]),
        (count, columns, pairs): (usize, usize, usize),
        score: impl Fn(&Features, &[usize]) -> Result<Vec<Scores>>,
        job: &Job,
    ) -> Result<(Vec<Scores>, Unseen)> {
        // Scores, distances and probabilities, in batches and then together.
        let bytes = rows.len() as f64 * count as f64 * (columns * 5 * size_of::<f64>()) as f64;
        job.check_memory(bytes, &format!("the scores of {} rows", rows.len()))?;
        let (size, mut parts, mut all_unseen) =
            (self.batch_size(data, rows, count * pairs, job)?, vec![Vec::new(); count], Unseen::default());
        for (batch, rows) in rows.chunks(size).enumerate() {
            let (features, unseen) = self.before_encoding(data, rows, |_| {}, job)?;
            for (parts, scores) in
                parts.iter_mut().zip(score(&self.learner.intake(&features, rows, job)?, rows)?)
            {
                if let Some(at) = scores.values.iter().position(|score| !score.is_finite()) {
                    let row = rows[at / scores.values.ncols()] + 1;
                    return Err(Error::data(format!("the score of row {row} overflows"))
                        .try_this("check that row for a huge value"));
                }
                parts.push(((batch * size..).take(rows.len()).collect(), scores));
            }
            all_unseen.merge(unseen);
        }
        Ok((
            parts.into_iter().map(|parts| Scores::gather((rows.len(), columns), parts)).collect(),
            all_unseen,
        ))
    }
}
