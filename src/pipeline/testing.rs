//! What the tests of pipelines share.

use super::Pipeline;
use crate::compute::testing::{matrix, random};
use crate::data::{Categorical, Column, ColumnNaming, Data, Features, Labels};

pub fn parse(recipe: &str) -> Pipeline {
    Pipeline::parse(recipe, crate::registry::STEPS).unwrap()
}

/// 200 synthetic rows, of which every fifth is positive.
pub fn table() -> Data {
    let mut values = matrix(&mut random(3), 200, 3);
    values.rows_mut().into_iter().step_by(5).for_each(|mut row| row += 0.6);
    let codes = (0..200).map(|row| Some(u32::from(row % 5 == 0))).collect();
    let column = Categorical { name: "class".into(), levels: ["no", "yes"].map(String::from).into(), codes };
    let features = Features::new(["a", "b", "c"].map(Column::number), values);
    Data {
        labels: Some(Labels { column, positive: Some(1), rest: None, keeps_empty_classes: false }),
        ..Data::of_features(features, ColumnNaming::Named)
    }
}
