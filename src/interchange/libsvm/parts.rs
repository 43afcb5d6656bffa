//! What the models of both programs become alike: their classes, columns and hyperplanes.

use std::collections::HashSet;

use super::header::{ModelHeader, damaged};
use crate::base::wording::quoted;
use crate::base::{Error, Job, Result};
use crate::data::{default_positive, numbered_names};
use crate::persist::*;
use crate::steps::learn::MAX_CLASSES;

/// A file says nothing of how its model was fitted.
pub const UNKNOWN: f64 = f64::NAN;

pub struct FileClasses {
    pub saved: SavedClasses,
    /// What a decision value is multiplied by to give limen's output for a pair.
    pub sign: f64,
}

impl FileClasses {
    /// More than two stay in the file's order, which breaks ties.
    pub fn read(header: &ModelHeader) -> Result<Self> {
        let count = header.value("nr_class", |count| (1..=MAX_CLASSES).contains(count))?;
        if count == 1 {
            return Err(Error::data("the model knows only one class").with_remedy("train it on two or more"));
        }
        let mut labels: Vec<i64> = header.values("label", count, |_| true)?;
        if HashSet::<_>::from_iter(&labels).len() < count {
            return Err(damaged("the line `label` has a class twice".into()));
        }
        let first = labels[0];
        if count == 2 {
            labels.sort_unstable();
        }
        let names: Vec<String> = labels.iter().map(i64::to_string).collect();
        let positive = (count == 2).then(|| default_positive([&names[0], &names[1]], [1.0; 2]));
        let sign = if positive.is_some_and(|positive| labels[positive] == first) { 1.0 } else { -1.0 };
        Ok(Self { saved: SavedClasses { names, positive }, sign })
    }

    /// A one-class model says 1 for an inlier, and -1 for an outlier, which is the positive class.
    pub fn of_one_class_model() -> Self {
        Self { saved: SavedClasses { names: vec!["-1".into(), "1".into()], positive: Some(0) }, sign: -1.0 }
    }

    pub fn plan(&self, scheme: SavedStrategy) -> SavedMulticlass {
        SavedMulticlass { scheme, classes: self.saved.names.len() }
    }
}

/// All that a file gives.
pub struct ImportedModel {
    pub recipe: String,
    pub classes: FileClasses,
    /// The first index, and the number of columns.
    pub indices: (usize, usize),
    pub is_width_known: bool,
    pub learner: SavedStep,
    pub link: SavedLink,
    pub has_bias: bool,
}

impl ImportedModel {
    pub fn into_saved(self, job: &Job) -> Result<SavedModel> {
        let names = numbered_names(self.indices.0, self.indices.1, job)?;
        // With no bias, a row of zeros has the decision value 0, which goes to the file's second class.
        let threshold = if self.classes.sign > 0.0 && !self.has_bias { 0_f64.next_up() } else { 0.0 };
        Ok(SavedModel {
            recipe: self.recipe,
            schema: SavedSchema {
                columns: names
                    .into_iter()
                    .map(|name| SavedColumn { name, levels: None, column_type: None })
                    .collect(),
                naming: SavedNaming::Indices,
                label: "class".into(),
                missing: Vec::new(),
                reading: SavedReadRules::default(),
                positions: None,
                rest: None,
                takes_more_columns: !self.is_width_known,
            },
            classes: self.classes.saved,
            transforms: Vec::new(),
            learner: self.learner,
            decision: SavedDecision { link: self.link, threshold, costs: None, validated_loss: None },
            training_checksum: None,
            profile: None,
        })
    }
}

/// The `weights` have a row for each column of the data.
pub fn hyperplanes(plan: SavedMulticlass, weights: Vec<f64>, biases: Vec<f64>) -> SavedHyperplanes {
    let (rows, columns) = (weights.len() / biases.len(), biases.len());
    let weights = SavedMatrix { rows, columns, values: weights };
    SavedHyperplanes { plan, layer: SavedLayer { centre: SavedRows::sparse_origin(rows), weights, biases } }
}

pub fn not_a_classifier(kind: &str) -> Error {
    Error::data(format!(
        "the model is of the type {}, which is not a classifier that limen has",
        quoted(kind)
    ))
    .with_remedy("train one for classification, or for one class, with `-s`")
}
