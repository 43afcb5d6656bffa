//! Learners that are made of decision trees. They take numbers, categories and missing values as they are.

pub mod boost;
mod booster;
mod fitted;
pub mod forest;
mod rules;
pub mod tree;

pub use fitted::{LeafScale, MIN_SHARE, TreeClassifier};

use crate::compute::trees::FeatureType;
use crate::data::Column;
use crate::syntax::options::{Kind, Settings, Spec};

const DEPTH: Spec =
    Spec::new("depth", Kind::at_least(1), "the most splits on the way to a leaf; by default no limit");
const MIN_ROWS: Spec = Spec::new("min_rows", Kind::at_least(1), "the fewest training rows in a leaf");

fn max_depth(settings: &Settings) -> usize {
    settings.optional(DEPTH.name).unwrap_or(usize::MAX)
}

fn feature_types(columns: &[Column]) -> Vec<FeatureType> {
    let of = |column: &Column| {
        column.levels().map_or(FeatureType::Number, |levels| FeatureType::Category(levels.len()))
    };
    columns.iter().map(of).collect()
}
