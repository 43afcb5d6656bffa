//! Format 2: the types that differ from format 1's, and the conversion from format 1.

use serde::{Deserialize, Serialize};

use super::v1;
use super::v1::{
    SavedClasses, SavedCurve, SavedHyperplanes, SavedNaming, SavedRows, SavedStep, SavedTraining,
};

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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<SavedProfile>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedProfile {
    pub rows: f64,
    pub columns: Vec<(usize, SavedDistribution)>,
    pub scores: Vec<SavedDistribution>,
    pub score_rows: f64,
    pub mean_scores: Vec<f64>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub mean_terms: Option<Vec<f64>>,
    pub is_rebalanced: bool,
    pub warnings: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedDistribution {
    pub edges: Vec<f64>,
    pub shares: Vec<f64>,
    pub means: Vec<f64>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub range: Option<[f64; 2]>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedSchema {
    pub columns: Vec<SavedColumn>,
    pub naming: SavedNaming,
    pub label: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<f64>,
    #[serde(default, skip_serializing_if = "SavedReadRules::is_default")]
    pub reading: SavedReadRules,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub positions: Option<SavedPositions>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rest: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub takes_more_columns: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedColumn {
    pub name: String,
    #[serde(deserialize_with = "Option::deserialize")]
    pub levels: Option<Vec<String>>,
    #[serde(rename = "type", default, skip_serializing_if = "Option::is_none")]
    pub column_type: Option<SavedColumnType>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SavedColumnType {
    Indicator,
    Text,
    Date,
}

/// The values are as the options of `load` take them.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedReadRules {
    pub missing: Vec<String>,
    pub not_missing: Vec<String>,
    pub zero: Vec<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub decimal: Option<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub dates: Option<String>,
}

impl SavedReadRules {
    fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedPositions {
    pub width: usize,
    pub columns: Vec<usize>,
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
#[serde(deny_unknown_fields)]
pub struct SavedCosts {
    pub fn_cost: f64,
    pub fp_cost: f64,
    #[serde(deserialize_with = "Option::deserialize")]
    pub prevalence: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fn_column: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fp_column: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matrix: Option<SavedCostMatrix>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedCostMatrix {
    pub classes: Vec<String>,
    pub cells: Vec<f64>,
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

// The states of transforms.

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedImpute {
    pub values: Vec<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub indicators: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedQuantile {
    pub knots: Vec<Vec<(f64, f64)>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedTargetEncode {
    pub encodings: Vec<Option<Vec<f64>>>,
    pub classes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedDates {
    pub parts: Vec<(usize, SavedDatePart)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SavedDatePart {
    Calendar(String),
    DaysSinceColumn(usize),
    DaysSince(f64),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedWords {
    pub ngrams: usize,
    pub vocabularies: Vec<SavedVocabulary>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedVocabulary {
    pub terms: Vec<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub idf: Option<Vec<f64>>,
}

// The states of learners.

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedLinear {
    pub planes: SavedHyperplanes,
    pub training: SavedTraining,
    pub gives_log_odds: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sampling_error: Option<SavedSamplingError>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedSamplingError {
    pub estimated: Vec<usize>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub covariance: Option<Vec<f64>>,
    pub is_sandwich: bool,
    pub df: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedTrees {
    pub sum: SavedTreeSum,
    #[serde(deserialize_with = "Option::deserialize")]
    pub prior_weight: Option<f64>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub calibration: Option<SavedPooling>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub out_of_bag: Option<[f64; 2]>,
    pub had_missing: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedTreeSum {
    pub trees: Vec<SavedTree>,
    pub biases: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedTree {
    /// A node, a feature, a rule, and whether missing values go right.
    pub splits: Vec<(usize, usize, SavedSplitRule, bool)>,
    pub weights: Vec<f64>,
    pub leaves: Vec<Vec<(u32, f64)>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SavedSplitRule {
    Above(f64),
    Among(Vec<u32>),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedPooling {
    pub weights: Vec<f64>,
    pub intercepts: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedNeighbors {
    pub k: usize,
    pub rows: SavedRows,
    pub targets: Vec<usize>,
    pub weights: Vec<f64>,
    pub counts: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedEnsemble {
    pub members: Vec<SavedPipeline>,
    pub combination: SavedCombination,
    pub summaries: Vec<SavedMemberSummary>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub validated: Option<[f64; 2]>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SavedCombination {
    MeanScore,
    MeanProbability(Option<SavedPooling>),
    Pooled(SavedPooling),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedMemberSummary {
    pub recipe: String,
    pub weight: f64,
    #[serde(deserialize_with = "Option::deserialize")]
    pub metrics: Option<[f64; 2]>,
}

impl From<v1::SavedSchema> for SavedSchema {
    fn from(v1::SavedSchema { columns, naming, label, missing }: v1::SavedSchema) -> Self {
        let column = |v1::SavedColumn { name, levels }| SavedColumn { name, levels, column_type: None };
        // For these models `NA` is missing among levels, in quotes too.
        let has_levels = columns.iter().any(|column| column.levels.is_some());
        let reading = SavedReadRules {
            missing: has_levels.then(|| "NA".into()).into_iter().collect(),
            ..Default::default()
        };
        let columns = columns.into_iter().map(column).collect();
        Self {
            columns,
            naming,
            label,
            missing,
            reading,
            positions: None,
            rest: None,
            takes_more_columns: false,
        }
    }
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
            costs: decision.costs.map(|v1::SavedCosts { fn_cost, fp_cost, prevalence }| SavedCosts {
                fn_cost,
                fp_cost,
                prevalence,
                fn_column: None,
                fp_column: None,
                matrix: None,
            }),
            validated_loss: None,
        };
        Self {
            recipe,
            schema: schema.into(),
            classes,
            transforms,
            learner,
            decision,
            training_checksum: None,
            profile: None,
        }
    }
}
