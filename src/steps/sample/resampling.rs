//! A sampler's decisions, without any feature values. So they can be made on scaled rows and applied to the unscaled
//! ones.

use std::sync::Arc;

use crate::base::{Job, Result};
use crate::data::{Features, Origin, TrainingSet, Unscaled};

/// The rows that stay, in order, and the new rows that follow them.
pub struct Resampling {
    pub kept: Vec<usize>,
    pub synthetic: Vec<SyntheticRow>,
    /// Each begins with a kept row, whose numbers become the weighted means of them all. They ascend by that row.
    pub clusters: Vec<Vec<usize>>,
    /// What each class's weights are multiplied by.
    pub factors: Option<Vec<f64>>,
}

/// A row on the segment from `source` to `partner`.
pub struct SyntheticRow {
    pub source: usize,
    pub partner: usize,
    /// From 0, the source, towards 1, the partner.
    pub fraction: f64,
    /// The value of each category column, in order. A copy needs none.
    pub levels: Option<Arc<[f64]>>,
}

impl SyntheticRow {
    /// The clamp keeps rounding, or overflow, from leaving the segment.
    fn between(&self, near: f64, far: f64) -> f64 {
        let (low, high) = if near < far { (near, far) } else { (far, near) };
        let value = near + self.fraction * (far - near);
        if value > high {
            high
        } else if value > low {
            value
        } else {
            low
        }
    }
}

impl Resampling {
    pub fn keeping(set: &TrainingSet, stays: impl Fn(usize) -> bool) -> Self {
        Self {
            kept: (0..set.rows()).filter(|&row| stays(row)).collect(),
            synthetic: Vec::new(),
            clusters: Vec::new(),
            factors: None,
        }
    }

    /// The classes that had rows and keep none.
    pub fn emptied_classes(&self, set: &TrainingSet) -> Vec<usize> {
        let mut is_emptied = vec![false; set.classes.count()];
        set.targets.iter().for_each(|&class| is_emptied[class] = true);
        self.kept.iter().for_each(|&row| is_emptied[set.targets[row]] = false);
        (0..is_emptied.len()).filter(|&class| is_emptied[class]).collect()
    }

    /// Puts back the rows of an emptied class.
    pub fn keep_class(&mut self, set: &TrainingSet, class: usize) {
        self.kept.extend((0..set.rows()).filter(|&row| set.targets[row] == class));
        self.kept.sort();
    }

    pub fn apply(&self, set: &TrainingSet, job: &Job) -> Result<TrainingSet> {
        let sources: Vec<usize> =
            self.kept.iter().copied().chain(self.synthetic.iter().map(|new| new.source)).collect();
        let (features, rest) = job.join(
            || self.features(&set.features, &set.weights, &sources, job),
            || Ok(set.select_with(set.features.clone(), &sources)),
        )?;
        let is_resampled = set.is_resampled || self.kept.len() < set.rows() || !self.synthetic.is_empty();
        let mut resampled = TrainingSet { features, is_resampled, ..rest };
        for rows in &self.clusters {
            let origin = &mut resampled.origins[self.kept.partition_point(|&row| row < rows[0])];
            *origin = Origin::new(origin.row(), Some(set.origins[rows[1]].row()));
        }
        for (origin, new) in resampled.origins[self.kept.len()..].iter_mut().zip(&self.synthetic) {
            // Between two copies of one row lies only another copy.
            let partner = set.origins[new.partner];
            let neighbor = match partner.row() == origin.row() {
                true => origin.neighbor().or(partner.neighbor()),
                false => Some(partner.row()),
            };
            *origin = Origin::new(origin.row(), neighbor);
        }
        if let Some(Unscaled { features, slopes }) = &set.unscaled {
            resampled.unscaled = Some(Unscaled {
                features: self.features(features, &set.weights, &sources, job)?,
                slopes: slopes.clone(),
            });
        }
        if let Some(factors) = &self.factors {
            resampled
                .weights
                .iter_mut()
                .zip(&resampled.targets)
                .for_each(|(weight, &class)| *weight *= factors[class]);
        }
        Ok(resampled)
    }

    /// The kept rows, with the means of their clusters.
    fn centroids(&self, old: &Features, weights: &[f64], job: &Job) -> Result<Features> {
        let mean = |row: usize, values: &mut [f64]| {
            let (first, width) = (old.row(self.kept[row]), values.len());
            first.for_each(width, |column, value| values[column] = value);
            let Ok(at) = self.clusters.binary_search_by_key(&self.kept[row], |rows| rows[0]) else { return };
            let total: f64 = self.clusters[at].iter().map(|&row| weights[row]).sum();
            for &member in &self.clusters[at] {
                old.row(member).for_each_pair(first, |column, own, first| {
                    values[column] += if old.columns[column].is_number() {
                        (own - first) * (weights[member] / total)
                    } else {
                        0.0
                    }
                });
            }
        };
        if !old.matrix().is_sparse() {
            return old.rebuild(old.columns.clone(), self.kept.len(), job, mean);
        }
        let mut values = vec![0.0; old.columns.len()];
        Features::build_sparse(
            old.columns.clone(),
            self.kept.len(),
            old.matrix().stored().len(),
            job,
            |row, out| {
                mean(row, &mut values);
                values
                    .iter_mut()
                    .enumerate()
                    .for_each(|(column, value)| out.push(column, std::mem::take(value)));
            },
        )
    }

    fn features(&self, old: &Features, weights: &[f64], sources: &[usize], job: &Job) -> Result<Features> {
        if !self.clusters.is_empty() {
            return self.centroids(old, weights, job);
        }
        if self.synthetic.iter().all(|new| new.partner == new.source) {
            return old.select(sources, job);
        }
        let made = |row: usize| row.checked_sub(self.kept.len()).map(|position| &self.synthetic[position]);
        if old.matrix().is_sparse() {
            let partners: Vec<usize> = self.synthetic.iter().map(|new| new.partner).collect();
            let entries = old.stored_in(sources) + old.stored_in(&partners);
            return Features::build_sparse(old.columns.clone(), sources.len(), entries, job, |row, out| {
                match made(row) {
                    None => {
                        old.row(sources[row]).entries().for_each(|(column, value)| out.push(column, value))
                    }
                    Some(new) => {
                        old.row(new.source).for_each_pair(old.row(new.partner), |column, near, far| {
                            out.push(column, new.between(near, far));
                        })
                    }
                }
            });
        }
        let categories = old.categories();
        old.rebuild(old.columns.clone(), sources.len(), job, |row, values| {
            let source = old.row(sources[row]).values();
            let Some(new) = made(row) else { return values.copy_from_slice(source) };
            for (value, (&near, &far)) in
                values.iter_mut().zip(source.iter().zip(old.row(new.partner).values()))
            {
                *value = new.between(near, far);
            }
            for (&column, &level) in categories.iter().zip(new.levels.as_deref().unwrap_or_default()) {
                values[column] = level;
            }
        })
    }
}
