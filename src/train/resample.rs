//! Running a recipe's samplers for the sake of the rows that they give.

use super::fit::{Outcome, prepare};
use crate::base::wording::counted;
use crate::base::{Job, Result};
use crate::data::{Data, Examples};
use crate::recipe::Recipe;
use crate::steps::Role;

/// The new data, and how many rows were added to and removed from the old.
pub fn resample(data: &Data, recipe: &Recipe, job: &Job) -> Result<(Data, [usize; 2])> {
    recipe.require_only_sampling()?;
    // The samplers decide on `scaled`, and the same is done to `plain`, which keeps the user's units.
    let mut scaled = Examples::gather(data, 0..data.rows(), job)?;
    let mut plain = scaled.clone();
    let mut originals = plain.rows();
    if originals < data.rows() {
        job.warn(format!("the result leaves out {} of weight 0", counted(data.rows() - originals, "row")));
    }
    for (position, stage) in recipe.preparation.iter().enumerate() {
        match (prepare(&mut scaled, recipe, position, job)?, &stage.step.role) {
            (Outcome::Drawn(draw), _) => {
                plain = draw.apply(&plain, job)?;
                originals = draw.kept.partition_point(|&row| row < originals);
            }
            (_, Role::Transform { only_scales: true, .. }) => {}
            _ => drop(prepare(&mut plain, recipe, position, job)?),
        }
    }
    let sources: Vec<usize> = plain.origins.iter().map(|origin| origin.row).collect();
    let mut result = data.select_with(plain.features, &sources);
    if let Some(ids) = &mut result.ids {
        ids.codes[originals..].fill(None);
    }
    result.origins = Some(plain.origins);
    Ok((result, [sources.len() - originals, data.rows() - originals]))
}
