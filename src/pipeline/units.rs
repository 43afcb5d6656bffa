//! Undoing a model's scaling, so that its weights can be read in the user's units.

use super::preprocessor::Preprocessor;
use crate::data::Column;
use crate::steps::transform::{FittedTransformer, Scale};

pub struct Units<'a> {
    /// The last feature map, with the scales of its encoded inputs.
    map: Option<(&'a dyn FittedTransformer, Vec<Scale>)>,
    /// Of the encoded columns that the learner sees, since that map.
    scales: Vec<Scale>,
    /// Whether a scaling lies behind two maps, where it cannot be undone.
    is_buried: bool,
}

impl<'a> Units<'a> {
    pub fn of(preprocessor: &'a Preprocessor) -> Self {
        let (mut columns, mut map, mut is_buried) = (&preprocessor.columns, None::<(_, Vec<Scale>)>, false);
        let mut scales = vec![Scale::NONE; columns.len()];
        for transform in preprocessor.transforms.iter().map(|fitted| &*fitted.state) {
            transform.rescale(&mut scales);
            if let Some((made, sources)) = transform.new_columns().zip(transform.sources()) {
                // The weights of an earlier map's columns can no longer be found by their positions.
                is_buried |=
                    map.take().is_some_and(|(_, scales)| scales.iter().any(|scale| *scale != Scale::NONE));
                (columns, scales) = (
                    made,
                    sources.iter().map(|source| source.map_or(Scale::NONE, |at| scales[at])).collect(),
                );
            } else if let Some(made) = transform.new_columns() {
                let earlier = map.replace((transform, encoded(&scales, columns)));
                is_buried |=
                    earlier.is_some_and(|(_, scales)| scales.iter().any(|scale| *scale != Scale::NONE));
                (columns, scales) = (made, vec![Scale::NONE; made.len()]);
            }
        }
        Self { map, scales: encoded(&scales, columns), is_buried }
    }

    /// Rewrites weights on the learner's columns as weights on what the columns' names say, and returns
    /// the constant that this leaves over.
    pub fn unscale(&self, weights: &mut [f64]) -> f64 {
        if self.is_buried {
            weights.fill(f64::NAN);
        }
        let mut constant = 0.0;
        for (weight, scale) in weights.iter_mut().zip(&self.scales) {
            constant += *weight * scale.offset;
            *weight *= scale.slope;
        }
        constant + self.map.as_ref().map_or(0.0, |(map, scales)| map.unscale(scales, weights))
    }
}

fn encoded(scales: &[Scale], columns: &[Column]) -> Vec<Scale> {
    let own = |(&scale, column): (&Scale, &Column)| std::iter::repeat_n(scale, column.encoded_width());
    scales.iter().zip(columns).flat_map(own).collect()
}
