//! A sampler's decisions, apart from any values. So they can be taken on scaled rows and carried out
//! on the user's own.

use crate::base::{Job, Result};
use crate::data::{Examples, Features};

/// The rows that stay, in order, and the new rows that follow them.
pub struct Draw {
    pub kept: Vec<usize>,
    pub synthetic: Vec<Synthetic>,
}

/// A row on the segment from `source` to `partner`.
pub struct Synthetic {
    pub source: usize,
    pub partner: usize,
    /// From 0, the source, towards 1, the partner.
    pub gap: f64,
    /// The value of each category column, in order.
    pub levels: std::sync::Arc<[f64]>,
}

impl Synthetic {
    /// The clamp keeps rounding, or overflow, from leaving the segment.
    fn between(&self, near: f64, far: f64) -> f64 {
        (near + self.gap * (far - near)).max(near.min(far)).min(near.max(far))
    }
}

impl Draw {
    pub fn apply(&self, examples: &Examples, job: &Job) -> Result<Examples> {
        let old = &examples.features;
        let sources: Vec<usize> =
            self.kept.iter().copied().chain(self.synthetic.iter().map(|new| new.source)).collect();
        let made = |row: usize| row.checked_sub(self.kept.len()).map(|position| &self.synthetic[position]);
        let features = if old.matrix().is_sparse() {
            let partners: Vec<usize> = self.synthetic.iter().map(|new| new.partner).collect();
            let size = (sources.len(), old.stored_in(&sources) + old.stored_in(&partners));
            Features::build_sparse(old.columns.clone(), size, job, |row, out| match made(row) {
                None => old.row(sources[row]).entries().for_each(|(column, value)| out.push(column, value)),
                Some(new) => old.row(new.source).alongside(old.row(new.partner), |column, near, far| {
                    out.push(column, new.between(near, far));
                }),
            })?
        } else {
            Features::build(old.columns.clone(), sources.len(), job, |row, values| {
                values.copy_from_slice(old.row(sources[row]).values());
                let Some(new) = made(row) else { return };
                let (partner, mut levels) = (old.row(new.partner).values(), new.levels.iter());
                for ((value, &far), column) in values.iter_mut().zip(partner).zip(old.columns.iter()) {
                    let level = if column.is_number() { None } else { levels.next() };
                    *value = level.copied().unwrap_or_else(|| new.between(*value, far));
                }
            })?
        };
        let mut drawn = examples.select_with(features, &sources);
        for (origin, new) in drawn.origins[self.kept.len()..].iter_mut().zip(&self.synthetic) {
            if new.partner != new.source {
                origin.neighbor = Some(examples.origins[new.partner].row);
            }
        }
        Ok(drawn)
    }
}
