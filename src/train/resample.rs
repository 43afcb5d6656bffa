//! Running a recipe's samplers for the sake of the rows that they give.

use crate::base::wording::{counted, quoted};
use crate::base::{Error, Job, Result};
use crate::data::{Data, Examples};
use crate::recipe::{Preparer, Recipe};
use crate::steps::Role;

/// The new data, and how many rows were added to and removed from the old.
pub fn resample(data: &Data, recipe: &Recipe, job: &Job) -> Result<(Data, [usize; 2])> {
    recipe.require_only_sampling()?;
    // `plain` keeps the user's units. Once there is a scaling, samplers decide on `scaled` and act on both.
    let (mut plain, mut scaled) = (Examples::gather(data, 0..data.rows(), job)?, None::<Examples>);
    let (mut originals, mut is_reweighted) = (plain.rows(), false);
    if originals < data.rows() {
        job.warn(format!("the result leaves out {} of weight 0", counted(data.rows() - originals, "row")));
    }
    for (position, stage) in recipe.preparation.iter().enumerate() {
        let step = stage.step.name;
        match (&stage.built, &stage.step.role) {
            (Preparer::Transform(transformer), Role::Transform { only_scales: true, .. }) => {
                transformer.fit_and_apply(scaled.get_or_insert_with(|| plain.clone()), job)?;
            }
            (Preparer::Transform(transformer), _) => {
                for examples in scaled.iter_mut().chain([&mut plain]) {
                    transformer.fit_and_apply(examples, job)?;
                }
            }
            (Preparer::Sampler(sampler, stream), _) => {
                if plain.targets.iter().all(|&class| class == plain.targets[0]) {
                    return Err(too_clean(format!("only one class is left for `{step}`")));
                }
                let draw = sampler.draw(scaled.as_ref().unwrap_or(&plain), &mut job.random(*stream), job)?;
                if draw.kept.is_empty() {
                    return Err(too_clean(format!("`{step}` would remove every row")));
                }
                for class in draw.emptied(&plain) {
                    let name = quoted(plain.classes.name_in_steps(class));
                    job.warn(format!("`{step}` removed every row of the class {name}"));
                }
                let is_needed_again = position + 1 < recipe.preparation.len();
                scaled = scaled.filter(|_| is_needed_again).map(|rows| draw.apply(&rows, job)).transpose()?;
                plain = draw.apply(&plain, job)?;
                originals = draw.kept.partition_point(|&row| row < originals);
                is_reweighted |= draw.factors.is_some();
            }
        }
    }
    let sources = plain.user_rows();
    let mut result = data.select_with(plain.features, &sources);
    if let Some(ids) = &mut result.ids {
        ids.codes[originals..].fill(None);
    }
    if is_reweighted {
        result.set_weights(plain.weights);
    }
    result.origins = Some(plain.origins);
    Ok((result, [sources.len() - originals, data.rows() - originals]))
}

fn too_clean(message: String) -> Error {
    Error::data(message)
        .try_this("the classes may overlap too much for cleaning; `describe` with `k=5` shows how they lie")
}
