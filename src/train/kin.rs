//! Sorting candidates' learners into families that share work.

use crate::base::Result;
use crate::recipe::Recipe;
use crate::steps::learn::Learner;

pub fn learners_of<'a>(recipes: &[&'a Recipe]) -> Result<Vec<&'a dyn Learner>> {
    recipes.iter().map(|recipe| Ok(&*recipe.learner()?.built)).collect()
}

/// The positions of each family's members.
pub fn families(learners: &[&dyn Learner]) -> Vec<Vec<usize>> {
    let mut families: Vec<Vec<usize>> = Vec::new();
    for (at, &learner) in learners.iter().enumerate() {
        match families.iter_mut().find(|family| learners[family[0]].is_kin(learner)) {
            Some(family) => family.push(at),
            None => families.push(vec![at]),
        }
    }
    families
}

/// The `results`, which come family after family, in the order of the learners.
pub fn in_given_order<T>(
    families: &[Vec<usize>],
    results: impl Iterator<Item = T>,
) -> impl Iterator<Item = T> {
    let mut results: Vec<_> = families.concat().into_iter().zip(results).collect();
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result)
}
