//! Linear discriminant analysis (Fisher, 1936): the log odds of Gaussian classes that share one covariance matrix S.
//!
//! A class of mean μ and share π has the logit μᵀS⁻¹x − ½μᵀS⁻¹μ + ln π. Shrinkage by γ multiplies the correlations in S
//! by 1 − γ, so the columns' units do not matter.

use ndarray::{Array2, Axis};

use super::{LinearClassifier, overflow, restore};
use crate::base::{Job, Result};
use crate::compute::linalg::{Cholesky, LinearLayer, dot, moments_among};
use crate::data::TrainingSet;
use crate::steps::learn::linear_model::LinearModel;
use crate::steps::learn::multiclass::MulticlassStrategy;
use crate::steps::learn::{Classifier, Learner, TrainingSummary};
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Spec};

pub const STEP: Step = Step {
    name: "lda",
    summary: "Linear discriminant analysis, which is Fisher's discriminant. It gives probabilities.",
    example: "lda(shrinkage=0.1)",
    options: &[Spec::new(
        "shrinkage",
        Kind::UnitInterval,
        "how far the correlations are shrunk towards 0; by default not at all with 20 rows to a column, and otherwise as estimated",
    )],
    role: Role::Learner {
        build: |settings| Ok(Box::new(LinearDiscriminant { shrinkage: settings.optional("shrinkage") })),
        restore,
        takes_raw_features: false,
    },
};

/// Collinear columns, such as a category's indicators, need a little.
const MIN_SHRINKAGE: f64 = 1e-8;

struct LinearDiscriminant {
    shrinkage: Option<f64>,
}

impl Learner for LinearDiscriminant {
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        let (matrix, centre, overall) = (set.features.matrix(), set.centre(job)?, set.moments(job)?);
        let width = matrix.width();
        job.check_memory(
            (8.0 * (2 + MAX_CHUNKS) as f64 * width as f64 + 100.0 * set.classes.count() as f64)
                * width as f64,
            &format!("the covariances of {width} columns"),
        )
        .map_err(|error| error.with_remedy("use `logistic`"))?;
        let by_class = job.map(set.by_class(), |rows| moments_among(matrix, &rows, &set.weights, job))?;
        // All is in units of each column's standard deviation, which keeps the squares in range. A constant one is 0.
        let scales: Vec<f64> = overall
            .iter()
            .map(|column| Some(column.std_dev.recip()).filter(|scale| scale.is_finite()).unwrap_or(0.0))
            .collect();
        let means: Vec<Vec<f64>> =
            by_class.iter().map(|columns| columns.iter().map(|column| column.mean).collect()).collect();
        let factor = Cholesky::new(self.shrunk(within_classes(set, &means, &scales, job)?, set))
            .ok_or_else(overflow)?;
        let (origin, totals) = (centre.row().to_dense(width), set.class_weights());
        let planes = job.map(means.iter().zip(&totals), |(mean, total)| {
            let mean: Vec<f64> = mean
                .iter()
                .zip(&*origin)
                .zip(&scales)
                .map(|((mean, origin), scale)| (mean - origin) * scale)
                .collect();
            let weights = factor.solve(mean.clone());
            let bias =
                (total / totals.iter().sum::<f64>()).max(f64::MIN_POSITIVE).ln() - dot(&weights, &mean) / 2.0;
            Ok(weights
                .iter()
                .zip(&scales)
                .map(|(weight, scale)| weight * scale)
                .chain([bias])
                .collect::<Vec<f64>>())
        })?;
        let coefficients: Vec<f64> = match &planes[..] {
            [negative, positive] => {
                positive.iter().zip(negative).map(|(positive, negative)| positive - negative).collect()
            }
            _ => planes.concat(),
        };
        if !coefficients.iter().all(|weight| weight.is_finite()) {
            return Err(overflow());
        }
        let model = LinearModel {
            plan: MulticlassStrategy::Joint.plan(set),
            layer: LinearLayer::from_coefficients(centre.clone(), &coefficients),
        };
        let training = TrainingSummary { converged: true, iterations: 1, objective: None };
        Ok(Box::new(LinearClassifier { model, training, gives_log_odds: true, sampling_error: None }))
    }

    fn cost(&self, rows: usize, width: f64) -> f64 {
        (rows as f64 + width) * width * (width + 20.0)
    }

    fn gives_log_odds(&self, _: usize) -> bool {
        true
    }
}

/// Each has a matrix of its own.
const MAX_CHUNKS: usize = 4;

/// The weighted covariances of the columns around their classes' `means`.
fn within_classes(set: &TrainingSet, means: &[Vec<f64>], scales: &[f64], job: &Job) -> Result<Array2<f64>> {
    const BLOCK: usize = 256;
    let (width, total, all) = (scales.len(), set.weights.iter().sum::<f64>(), Vec::from_iter(0..set.rows()));
    let parts = job.map(all.chunks(all.len().div_ceil(MAX_CHUNKS).max(BLOCK)), |rows| {
        let mut sum = Array2::zeros((width, width));
        for rows in rows.chunks(BLOCK) {
            job.checkpoint()?;
            let mut block = Array2::zeros((rows.len(), width));
            for (mut out, &row) in block.axis_iter_mut(Axis(0)).zip(rows) {
                let (values, root) =
                    (set.features.row(row).to_dense(width), (set.weights[row] / total).sqrt());
                let cells = values.iter().zip(&means[set.targets[row]]).zip(scales);
                out.iter_mut()
                    .zip(cells)
                    .for_each(|(out, ((x, mean), scale))| *out = (x - mean) * scale * root);
            }
            ndarray::linalg::general_mat_mul(1.0, &block.t(), &block, 1.0, &mut sum);
        }
        Ok(sum)
    })?;
    Ok(parts.into_iter().reduce(|sum, part| sum + part).unwrap_or_default())
}

impl LinearDiscriminant {
    /// The upper triangle. The estimate is the oracle approximating shrinkage of Chen and others (2010).
    fn shrunk(&self, covariances: Array2<f64>, set: &TrainingSet) -> Vec<Vec<f64>> {
        // A column that is constant in each class, and so separates them, still has some variance.
        let variances = covariances.diag().mapv(|variance| variance.max(MIN_SHRINKAGE));
        let (rows, width) = (
            set.counts.as_ref().map_or(set.rows() as f64, |counts| counts.iter().sum()),
            variances.len() as f64,
        );
        let estimate = || {
            let off_diagonal = covariances.indexed_iter().filter(|((row, column), _)| row != column);
            let squares: f64 = off_diagonal
                .map(|((row, column), own)| own * own / (variances[row] * variances[column]))
                .sum();
            if rows >= 20.0 * width {
                0.0
            } else {
                ((squares + width + width * width) / ((rows + 1.0) * squares)).min(1.0)
            }
        };
        let kept = 1.0 - self.shrinkage.unwrap_or_else(estimate).max(MIN_SHRINKAGE);
        let line = |row: usize| {
            [variances[row]]
                .into_iter()
                .chain(covariances.row(row).iter().skip(row + 1).map(|own| kept * own))
                .collect()
        };
        (0..variances.len()).map(line).collect()
    }
}
