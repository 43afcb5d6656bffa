//! Format 2: the types that differ from format 1's, and the conversion from format 1.

use serde::{Deserialize, Serialize};

use super::v1;
use super::v1::{SavedClasses, SavedCosts, SavedCurve, SavedSchema, SavedStep};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedModel {
    pub recipe: String,
    pub schema: SavedSchema,
    pub classes: SavedClasses,
    pub transforms: Vec<SavedStep>,
    pub learner: SavedStep,
    pub decision: SavedDecision,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub training_checksum: Option<u64>,
}

/// At the top of a file, these keys stand among those of the [`SavedModel`].
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedPipeline {
    pub transforms: Vec<SavedStep>,
    pub learner: SavedStep,
    pub decision: SavedDecision,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedDecision {
    pub link: SavedLink,
    pub threshold: f64,
    #[serde(deserialize_with = "Option::deserialize")]
    pub costs: Option<SavedCosts>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub validated_loss: Option<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum SavedLink {
    Own,
    Corrected(Vec<f64>),
    Recalibrated { shifts: Vec<f64>, slope: f64, intercepts: Vec<f64> },
    Calibrated(Vec<SavedCurve>),
    Coupled(Vec<SavedCurve>),
}

impl From<v1::SavedModel> for SavedModel {
    fn from(old: v1::SavedModel) -> Self {
        let v1::SavedModel { recipe, schema, classes, transforms, learner, decision } = old;
        let link = match decision.link {
            v1::SavedLink::Own => SavedLink::Own,
            v1::SavedLink::Corrected(shifts) => SavedLink::Corrected(shifts),
            v1::SavedLink::Calibrated(curves) => SavedLink::Calibrated(curves),
        };
        let decision = SavedDecision {
            link,
            threshold: decision.threshold,
            costs: decision.costs,
            validated_loss: None,
        };
        Self { recipe, schema, classes, transforms, learner, decision, training_checksum: None }
    }
}
