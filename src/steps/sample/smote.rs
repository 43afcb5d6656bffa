//! SMOTE (Chawla, Bowyer, Hall and Kegelmeyer, 2002): new rows on the segments that join each row of a
//! small class to its nearest neighbours in that class.

use std::sync::Arc;

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::{Draw, Sampler, Synthetic};
use crate::base::options::{Kind, Settings, Spec};
use crate::base::wording::{quoted, spelled};
use crate::base::{Job, Result};
use crate::compute::Level;
use crate::compute::neighbors::nearest;
use crate::data::{Examples, Features};
use crate::steps::{Role, Step};

pub const STEP: Step = Step {
    name: "smote",
    summary: "Adds synthetic rows to each small class, on the segments between its rows and their neighbours.",
    example: "standardize | smote(k=5) | svm",
    options: &[
        Spec::new("k", Kind::at_least(1), "how many neighbours a row may be joined to").or("5"),
        Spec::new("ratio", Kind::Positive, "each class grows to this share of the largest").or("1"),
    ],
    role: Role::Sampler { build },
};

struct Smote {
    k: usize,
    ratio: f64,
}

fn build(settings: &Settings) -> Result<Box<dyn Sampler>> {
    Ok(Box::new(Smote { k: settings.get("k")?, ratio: settings.get("ratio")? }))
}

impl Sampler for Smote {
    fn draw(&self, examples: &Examples, random: &mut ChaCha8Rng, job: &Job) -> Result<Draw> {
        let classes = examples.by_class();
        let largest = classes.iter().map(Vec::len).max().unwrap_or_default();
        // The nudge keeps 0.29 × 100 from rounding down to 28.
        let wanted = (self.ratio * largest as f64 * (1.0 + 1e-14)).floor();
        let growing = || {
            classes
                .iter()
                .enumerate()
                .filter(|(_, rows)| (rows.len() as f64) < wanted && rows.len() < largest)
        };
        let added: f64 = growing().map(|(_, rows)| wanted - rows.len() as f64).sum();
        let values_a_row = examples.features.matrix().stored_a_row() as usize;
        let bytes_a_row = size_of::<Synthetic>() + size_of::<f64>() * (values_a_row + 6);
        job.afford(added * bytes_a_row as f64, &format!("{} new rows from `smote`", spelled(added)))
            .map_err(|error| error.try_this("lower `ratio=`"))?;
        if added == 0.0 {
            job.warn(format!(
                "`smote` added no rows: no smaller class is short of `ratio={}`",
                spelled(self.ratio)
            ));
        }
        let mut synthetic = job.reserve(added as usize, 1, "the new rows of `smote`")?;
        for (class, rows) in growing() {
            let name = quoted(examples.classes.name_in_steps(class));
            match rows.len() {
                1 => job.warn(format!("`smote` can only copy the class {name}, which has one row")),
                few if few <= self.k => job.warn(format!(
                    "`smote` used k={} for the class {name}, which has only {few} rows",
                    few - 1
                )),
                _ => {}
            }
            let quotas = even_quotas(rows.len(), wanted as usize - rows.len(), random);
            synthesize(&examples.features, rows, &quotas, self.k, random, &mut synthetic, job)?;
        }
        Ok(Draw { kept: (0..examples.rows()).collect(), synthetic })
    }
}

/// Every row is a source equally often, and the remainder goes to rows drawn without replacement.
fn even_quotas(rows: usize, total: usize, random: &mut ChaCha8Rng) -> Vec<usize> {
    let mut quotas: Vec<usize> =
        (0..rows).map(|row| total / rows + usize::from(row < total % rows)).collect();
    quotas.shuffle(random);
    quotas
}

/// Makes `quotas[i]` rows from `rows[i]`. Neighbours are sought among `rows`, and only for sources.
fn synthesize(
    features: &Features,
    rows: &[usize],
    quotas: &[usize],
    k: usize,
    random: &mut ChaCha8Rng,
    out: &mut Vec<Synthetic>,
    job: &Job,
) -> Result<()> {
    let class = features.select(rows, job)?;
    let sources: Vec<usize> = (0..rows.len()).filter(|&source| quotas[source] > 0).collect();
    let neighbors = match k.min(rows.len() - 1) {
        0 => ndarray::Array2::zeros((sources.len(), 1)),
        k => nearest(Level::choose(job.simd), class.encoded(job)?.matrix(), &sources, k, job)?,
    };
    let categories: Vec<usize> =
        (0..class.columns.len()).filter(|&at| !class.columns[at].is_number()).collect();
    for (&source, neighbors) in sources.iter().zip(neighbors.rows()) {
        let levels: Arc<[f64]> = categories
            .iter()
            .map(|&column| commonest(neighbors.iter().map(|&row| class.row(row).get(column))))
            .collect();
        for _ in 0..quotas[source] {
            let partner = neighbors[random.random_range(0..neighbors.len())];
            out.push(Synthetic {
                source: rows[source],
                partner: rows[partner],
                gap: random.random(),
                levels: levels.clone(),
            });
        }
    }
    Ok(())
}

/// The commonest level; on a tie, the one met first.
fn commonest(levels: impl Iterator<Item = f64>) -> f64 {
    let mut votes = indexmap::IndexMap::new();
    levels.for_each(|level| *votes.entry(level.to_bits()).or_insert(0) += 1);
    votes
        .into_iter()
        .rev()
        .max_by_key(|&(_, count)| count)
        .map_or(f64::NAN, |(level, _)| f64::from_bits(level))
}
