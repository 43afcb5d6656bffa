//! `standardize`: z-scores, with the population standard deviation, or their robust counterpart.

use super::{FittedTransformer, Transformer, affine};
use crate::base::{Job, Result};
use crate::data::TrainingSet;
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Spec};

pub const STEP: Step = Step {
    name: "standardize",
    summary: "Gives each numeric column mean 0 and standard deviation 1. A constant column becomes 0.",
    example: "standardize | svm",
    options: &[Spec::new(
        "robust",
        Kind::BOOLEAN,
        "uses the median and the interquartile range, which outliers do not move",
    )
    .or("false")],
    role: Role::Transform {
        build: |settings| Ok(Box::new(Standardize { robust: settings.get("robust")? })),
        restore: affine::restore,
    },
};

pub struct Standardize {
    pub robust: bool,
}

impl Transformer for Standardize {
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn FittedTransformer>> {
        let moments = set.moments(job)?;
        if !self.robust {
            return Ok(affine::fit(set, moments.iter().map(|moments| (moments.mean, moments.std_dev))));
        }
        let robust = set.features.summarise_columns(&set.weights, job, |column, values| {
            let [low, median, high] = [0.25, 0.5, 0.75].map(|at| values.quantile(at).unwrap_or(f64::NAN));
            // A column that is mostly one value still needs a scale, whatever its unit.
            (median, if high > low { (high - low).min(f64::MAX) } else { moments[column].std_dev })
        })?;
        Ok(affine::fit(set, robust.into_iter()))
    }
}
