//! Sorting candidates' learners into paths, along which they share work.

use crate::steps::learn::{Learner, PathKey, PathLearner};

/// Learners that differ only in their position on a path, or one that has none.
pub struct LearnerGroup<'a> {
    /// Their indices among the learners.
    pub members: Vec<usize>,
    /// If there are several.
    pub path: Option<SharedPath<'a>>,
}

pub struct SharedPath<'a> {
    pub learner: &'a dyn PathLearner,
    /// Distinct and ascending.
    pub positions: Vec<f64>,
    /// For each member, the index of its own position.
    pub places: Vec<usize>,
}

pub fn group_by_path<'a>(learners: &[&'a dyn Learner]) -> Vec<LearnerGroup<'a>> {
    let mut groups: Vec<(Option<PathKey>, Vec<usize>)> = Vec::new();
    for (at, learner) in learners.iter().enumerate() {
        let key = learner.path().map(PathLearner::key);
        match groups.iter_mut().find(|(other, _)| key.is_some() && *other == key) {
            Some((_, members)) => members.push(at),
            None => groups.push((key, vec![at])),
        }
    }
    let group = |(_, members): (_, Vec<usize>)| {
        let on_path: Vec<&dyn PathLearner> = members.iter().filter_map(|&at| learners[at].path()).collect();
        LearnerGroup { path: (on_path.len() > 1).then(|| SharedPath::of(&on_path)), members }
    };
    groups.into_iter().map(group).collect()
}

impl<'a> SharedPath<'a> {
    fn of(learners: &[&'a dyn PathLearner]) -> Self {
        let mut positions: Vec<f64> = learners.iter().map(|learner| learner.position()).collect();
        positions.sort_by(f64::total_cmp);
        positions.dedup();
        let place =
            |learner: &&dyn PathLearner| positions.partition_point(|&other| other < learner.position());
        Self { learner: learners[0], places: learners.iter().map(place).collect(), positions }
    }
}

/// The `results`, which come group after group, in the order of the learners.
pub fn in_given_order<T>(groups: &[LearnerGroup], results: impl Iterator<Item = T>) -> Vec<T> {
    let mut results: Vec<_> = groups.iter().flat_map(|group| &group.members).zip(results).collect();
    results.sort_by_key(|(at, _)| **at);
    results.into_iter().map(|(_, result)| result).collect()
}
