//! What the steps that add rows share: how far each class grows, and how many rows each source makes.

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::{Resampling, SyntheticRow, whole_rows};
use crate::base::wording::{format_number, quoted, rounded};
use crate::base::{Job, Result};
use crate::data::TrainingSet;
use crate::syntax::options::{Kind, Spec};

pub const RATIO: Spec =
    Spec::new("ratio", Kind::Positive, "each class grows to this fraction of the largest").or("1");

/// A class that is short of rows.
pub struct ClassToGrow {
    /// Quoted.
    pub name: String,
    pub rows: Vec<usize>,
    pub wanted: usize,
}

/// Raises every class but the largest to ⌊ratio × largest⌋ rows, which `make` appends.
pub fn grow(
    step: &str,
    set: &TrainingSet,
    ratio: f64,
    job: &Job,
    mut make: impl FnMut(&ClassToGrow, &mut Vec<SyntheticRow>) -> Result<()>,
) -> Result<Resampling> {
    let classes = set.by_class();
    let largest = classes.iter().map(Vec::len).max().unwrap_or_default();
    let size = whole_rows(ratio * largest as f64);
    let is_short = |rows: &[usize]| (1..largest).contains(&rows.len()) && (rows.len() as f64) < size;
    let short: Vec<_> = classes.into_iter().enumerate().filter(|(_, rows)| is_short(rows)).collect();
    if short.is_empty() {
        job.warn(format!(
            "`{step}` added no rows: no smaller class is short of `ratio={}`",
            format_number(ratio)
        ));
    } else if size > largest as f64 {
        job.warn(format!(
            "`{step}(ratio={})` makes the smaller classes the larger ones; 1 would balance them",
            format_number(ratio)
        ));
    }

    let added: f64 = short.iter().map(|(_, rows)| size - rows.len() as f64).sum();
    let values_per_row = set.features.matrix().stored_per_row() as usize;
    let bytes_per_row = size_of::<SyntheticRow>() + size_of::<f64>() * (values_per_row + 6);
    let what = format!("{} new rows from `{step}`", rounded(added));
    job.check_memory(added * bytes_per_row as f64, &what)
        .map_err(|error| error.with_remedy("lower `ratio=`"))?;
    job.reserve_headroom(set.rows() + added as usize, 0)
        .map_err(|error| error.with_remedy("lower `ratio=`"))?;
    let mut synthetic = job.reserve(added as usize, 1, &what)?;
    for (class, rows) in short {
        let name = quoted(set.classes.target_name(class));
        make(&ClassToGrow { name, wanted: size as usize - rows.len(), rows }, &mut synthetic)?;
    }
    Ok(Resampling { synthetic, ..Resampling::keeping(set, |_| true) })
}

/// Every source gets an equal part of `total`, and the remainder is drawn without replacement.
pub fn even_quotas(sources: usize, total: usize, random: &mut ChaCha8Rng) -> Vec<usize> {
    let mut quotas: Vec<usize> =
        (0..sources).map(|source| total / sources + usize::from(source < total % sources)).collect();
    quotas.shuffle(random);
    quotas
}
