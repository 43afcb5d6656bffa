//! The options that choose a kernel, for the steps that have one.

use strum::{EnumString, VariantNames};

use super::wide_columns;
use crate::base::wording::listed;
use crate::base::{Error, Job, Result};
use crate::compute::kernel::{Kernel, KernelSpace};
use crate::compute::linalg::{Centre, Moments};
use crate::data::TrainingSet;
use crate::syntax::options::{Kind, Settings, Spec};

pub const KERNEL: Spec =
    Spec::new("kernel", Kind::Choice(KernelType::VARIANTS), "how rows are compared").or("rbf");
pub const GAMMA: Spec = Spec::new(
    "gamma",
    Kind::Positive,
    "the kernel's scale; by default 1 over the sum of the columns' variances",
);
pub const SIGMA: Spec =
    Spec::new("sigma", Kind::Positive, "the width of `rbf`, in place of `gamma`, which is then 1/sigma^2");
pub const DEGREE: Spec =
    Spec::new("degree", Kind::Integer { min: 1, max: 100, or: &[] }, "the degree of `poly`").or("3");
pub const COEF0: Spec =
    Spec::new("coef0", Kind::Finite, "the constant in `poly` (by default 1) and `sigmoid` (by default 0)");
pub const CACHE_MB: Spec = Spec::new(
    "cache_mb",
    Kind::Positive,
    "memory for kernel rows; by default 1024, or a quarter of the limit",
);

#[derive(Clone, Copy, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum KernelType {
    Linear,
    Poly,
    Rbf,
    Sigmoid,
}

#[derive(Debug)]
pub struct KernelChoice {
    /// Its γ is 1 until the data is known.
    kernel: Kernel,
    gamma: Option<f64>,
    cache_mb: Option<f64>,
    /// Options that were given but mean nothing to this kernel.
    ignored: Vec<&'static str>,
}

impl KernelChoice {
    pub fn read(settings: &Settings) -> Result<Self> {
        let (gamma, coef0) = (1.0, settings.optional("coef0"));
        let (kernel, used): (_, &[&str]) = match settings.get::<KernelType>("kernel")? {
            KernelType::Linear => (Kernel::Linear, &[]),
            KernelType::Poly => (
                Kernel::Poly { gamma, coef0: coef0.unwrap_or(1.0), degree: settings.get("degree")? },
                &["gamma", "degree", "coef0"],
            ),
            KernelType::Sigmoid => {
                (Kernel::Sigmoid { gamma, coef0: coef0.unwrap_or(0.0) }, &["gamma", "coef0"])
            }
            KernelType::Rbf => (Kernel::Rbf { gamma }, &["gamma", "sigma"]),
        };
        let from_sigma = settings.optional::<f64>("sigma").map(|sigma| 1.0 / (sigma * sigma));
        if from_sigma.is_some() && settings.has("gamma") {
            let error = Error::argument("`gamma` and `sigma` set the same thing")
                .with_remedy("give one: gamma is 1/sigma^2");
            return Err(error.at(settings.span("sigma")));
        }
        Ok(Self {
            kernel,
            gamma: settings.optional("gamma").or(from_sigma.filter(|_| used.contains(&"sigma"))),
            cache_mb: settings.optional("cache_mb"),
            ignored: ["gamma", "sigma", "degree", "coef0"]
                .into_iter()
                .filter(|name| settings.has(name) && !used.contains(name))
                .collect(),
        })
    }

    /// For a step that has no other kernel.
    pub fn rbf(settings: &Settings) -> Self {
        let (gamma, cache_mb) = (settings.optional("gamma"), settings.optional("cache_mb"));
        Self { kernel: Kernel::Rbf { gamma: 1.0 }, gamma, cache_mb, ignored: Vec::new() }
    }

    pub fn is_definite(&self) -> bool {
        self.kernel.is_definite()
    }

    /// Chooses γ and the origin, once for all classes.
    pub fn space(&self, step: &str, set: &TrainingSet, job: &Job) -> Result<KernelSpace> {
        let (columns, mut kernel) = (set.moments(job)?, self.kernel);
        if let Kernel::Poly { gamma, .. } | Kernel::Rbf { gamma } | Kernel::Sigmoid { gamma, .. } =
            &mut kernel
        {
            *gamma = choose_gamma(step, self.gamma, &columns)?;
            wide_columns::check_moments(set, &columns, job);
        }
        if !self.ignored.is_empty() {
            job.warn(format!(
                "`{step}` ignored {}, which this `kernel=` does not use",
                listed(&self.ignored)
            ));
        }
        Ok(KernelSpace::new(kernel, Centre::for_tiles(&columns, set.features.matrix().is_thin())))
    }

    /// For problems of up to so many `rows`. A cache changes no result, so it shrinks to what is free.
    pub fn cache_bytes(&self, rows: usize, job: &Job) -> usize {
        const MAX_UNCHECKED_ROWS: usize = 1024;
        let memory_mb = job.memory_mb() as f64;
        let cache_mb = self.cache_mb.unwrap_or((memory_mb / 4.0).min(1024.0)).min(memory_mb / 2.0);
        let budget = (cache_mb * f64::from(1 << 20)) as usize;
        if rows > MAX_UNCHECKED_ROWS { job.fit_budget(budget) } else { budget }
    }
}

/// The γ that was `given`, or else 1 over the sum of the columns' variances.
pub fn choose_gamma(step: &str, given: Option<f64>, columns: &[Moments]) -> Result<f64> {
    let varies = columns.iter().any(|column| column.std_dev > 0.0);
    let variance: f64 = columns.iter().map(|column| column.std_dev.powi(2)).sum();
    let gamma = given.unwrap_or(if varies { 1.0 / variance } else { 1.0 });
    if gamma.is_normal() {
        return Ok(gamma);
    }
    Err(Error::data(format!(
        "the kernel's gamma is too {} to compute with",
        if gamma < 1.0 { "small" } else { "large" }
    ))
    .with_remedy(format!("put `standardize` before `{step}`, and check any `gamma=` or `sigma=`")))
}
