//! Running a recipe's samplers for the sake of the rows that they give.

use std::sync::Arc;

use super::{Pipeline, Preprocessing, with_inputs};
use crate::base::wording::{counted, quoted};
use crate::base::{Error, Job, Result};
use crate::data::{Data, Origin, Resampled, RowWeights, Schema, TrainingSet, WeightType};
use crate::split::splitter_for;

/// The new data, and how many rows were added to and removed from the old.
pub fn resample(input: &Data, pipeline: &Pipeline, job: &Job) -> Result<(Data, [usize; 2])> {
    resample_beside(input, pipeline, None, job)
}

/// As [`resample`]. The `test` rows go through the same transforms, so that a model of the new data can score them.
pub(super) fn resample_beside(
    input: &Data,
    pipeline: &Pipeline,
    test: Option<&mut Data>,
    job: &Job,
) -> Result<(Data, [usize; 2])> {
    pipeline.require_only_sampling()?;
    let data = with_inputs(input, std::slice::from_ref(pipeline), job)?;
    let mut data =
        if pipeline.has_sampler() { data.with_counts_expanded(job)?.into_owned() } else { data.into_owned() };
    // The result has the weights in the user's unit, and its origins count the user's rows.
    let (are_relative, user_rows) = (std::mem::take(&mut data.weights.are_relative), data.user_rows.take());
    let data = &data;
    // `plain` keeps the user's units. Once there is a scaling, samplers decide on `scaled` and act on both.
    let (mut plain, mut scaled) =
        (TrainingSet::gather(data, 0..data.rows(), splitter_for(data, 0.0), job)?, None::<TrainingSet>);
    let (mut originals, mut is_reweighted) = (plain.rows(), false);
    let (columns, mut transforms) = (plain.features.columns.clone(), Vec::new());
    if originals < data.rows() {
        job.warn(format!("the result leaves out {} of weight 0", counted(data.rows() - originals, "row")));
    }
    for (position, stage) in pipeline.preprocessing.iter().enumerate() {
        let step = stage.step.name;
        match &stage.built {
            Preprocessing::Transform(transformer) => {
                let transformer = transformer.for_resampling().unwrap_or(&**transformer);
                let mut seen = scaled.clone().unwrap_or_else(|| plain.clone());
                let transform = transformer.fit_and_apply(&mut seen, job)?;
                if transform.only_scales() {
                    scaled = Some(seen);
                } else if let Some(scaled) = &mut scaled {
                    *scaled = seen;
                    transforms.push(transformer.fit_and_apply(&mut plain, job)?);
                } else {
                    plain = seen;
                    transforms.push(transform);
                }
            }
            Preprocessing::Sampler(sampler, stream) => {
                if plain.targets.iter().all(|&class| class == plain.targets[0]) {
                    return Err(too_clean(format!("only one class is left for `{step}`")));
                }
                let resampling =
                    sampler.resample(scaled.as_ref().unwrap_or(&plain), &mut job.random(*stream), job)?;
                if resampling.kept.is_empty() {
                    return Err(too_clean(format!("`{step}` would remove every row")));
                }
                for class in resampling.emptied_classes(&plain) {
                    let name = quoted(plain.classes.target_name(class));
                    job.warn(format!("`{step}` removed every row of the class {name}"));
                }
                scaled = scaled
                    .filter(|_| pipeline.samples_after(position))
                    .map(|rows| resampling.apply(&rows, job))
                    .transpose()?;
                plain = resampling.apply(&plain, job)?;
                originals = resampling.kept.partition_point(|&row| row < originals);
                is_reweighted |= resampling.factors.is_some();
            }
        }
    }
    if let Some(test) = test {
        let schema = Schema::of(data, &columns)?;
        let all: Vec<usize> = (0..test.rows()).collect();
        let (features, _) = schema.conform(test, &all, job)?;
        let features =
            transforms.iter().try_fold(features, |old, transform| transform.apply(&old, &all, job))?;
        *test = test.select_with(features, &all, job)?;
    }
    let sources = plain.user_rows();
    let user_row = |row: usize| user_rows.as_ref().map_or(row, |rows| rows[row]);
    let origin = |own: &Origin| Origin::new(user_row(own.row()), own.neighbor().map(user_row));
    let (mut result, resampled) = job.join(
        || data.select_with(plain.features, &sources, job),
        || {
            let (origins, input) = (plain.origins.iter().map(origin).collect(), Arc::new(input.clone()));
            Ok(Resampled { origins, input, recipe: pipeline.to_string(), is_repeatable: true })
        },
    )?;
    (result.resampled, result.grouping) = (Some(resampled), Some(data.grouping_of(&sources)));
    // A new row keeps its source's group, and so an id that is the group too.
    if let Some(ids) = result.ids.as_mut().filter(|_| !data.ids_are_groups()) {
        ids.codes[originals..].fill(None);
    }
    if is_reweighted {
        let weights = plain.weights.iter().zip(&sources).map(|(total, &row)| total / data.weights.count(row));
        result.set_weights(WeightType::Absolute, weights.collect())?;
    }
    result.weights = RowWeights { are_relative, ..result.weights };
    Ok((result, [sources.len() - originals, data.rows() - originals]))
}

fn too_clean(message: String) -> Error {
    Error::data(message).with_remedy(
        "the classes may overlap too much for cleaning; `describe` with `k=5` shows how they lie",
    )
}
