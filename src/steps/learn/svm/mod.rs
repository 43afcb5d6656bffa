//! The support vector machine (Cortes and Vapnik, 1995). With βᵢ = yᵢλᵢ, the dual problem is
//!
//! ```text
//! maximise  Σ yᵢβᵢ − ½ ΣΣ βᵢβⱼK(xᵢ, xⱼ)   subject to  Σβᵢ = 0,  0 ≤ yᵢβᵢ ≤ C·weightᵢ
//! ```
//!
//! and the score is g(x) = ΣβᵢK(xᵢ, x) + w₀. More classes are taken one against one.

mod descent;
mod dual;
mod fitted;
mod inspect;
mod newton;
mod solver;
#[cfg(test)]
mod tests;

use super::{Classifier, Learner, voting};
use crate::base::options::{Kind, Settings, Spec};
use crate::base::wording::listed;
use crate::base::{Error, Job, Result};
use crate::compute::{Kernel, Level, Space, moments};
use crate::data::Examples;
use crate::steps::{Role, Step};
use solver::{Ending, Solution, Solver};

pub const STEP: Step = Step {
    name: "svm",
    summary: "A support vector machine with a soft or hard margin. More than two classes vote in pairs.",
    example: "standardize | svm(kernel=rbf, c=10)",
    options: &[
        Spec::new("kernel", Kind::Choice(&["linear", "poly", "rbf", "sigmoid"]), "how rows are compared")
            .or("rbf"),
        Spec::new("c", Kind::PositiveOrInfinite, "the price of slack; `inf` is the hard margin").or("1"),
        Spec::new(
            "gamma",
            Kind::Positive,
            "the kernel's scale; by default 1 over the sum of the columns' variances",
        ),
        Spec::new(
            "sigma",
            Kind::Positive,
            "the width of `rbf`, in place of `gamma`, which is then 1/sigma^2",
        ),
        Spec::new("degree", Kind::Whole { least: 1, most: 100, or: &[] }, "the degree of `poly`").or("3"),
        Spec::new(
            "coef0",
            Kind::Finite,
            "the constant in `poly` (by default 1) and `sigmoid` (by default 0)",
        ),
        Spec::new("tolerance", Kind::Share, "the largest violation of optimality that may remain")
            .or("0.001"),
        Spec::new(
            "cache_mb",
            Kind::Positive,
            "memory for kernel rows; by default 1024, or a quarter of the limit",
        ),
    ],
    role: Role::Learner { build, restore: fitted::restore },
};

/// One against one needs a machine for each of about half a million pairs here.
const MOST_CLASSES: usize = 1000;

struct Svm {
    /// Its γ is 1 until `gamma` is known.
    kernel: Kernel,
    gamma: Option<f64>,
    c: f64,
    tolerance: f64,
    cache_mb: Option<f64>,
    /// Options that were given but mean nothing to this kernel.
    idle: Vec<&'static str>,
}

fn build(settings: &Settings) -> Result<Box<dyn Learner>> {
    let (gamma, coef0) = (1.0, settings.optional("coef0"));
    let (kernel, used): (_, &[&str]) = match settings.get::<String>("kernel")?.as_str() {
        "linear" => (Kernel::Linear, &[]),
        "poly" => (
            Kernel::Poly { gamma, coef0: coef0.unwrap_or(1.0), degree: settings.get("degree")? },
            &["gamma", "degree", "coef0"],
        ),
        "sigmoid" => (Kernel::Sigmoid { gamma, coef0: coef0.unwrap_or(0.0) }, &["gamma", "coef0"]),
        _ => (Kernel::Rbf { gamma }, &["gamma", "sigma"]),
    };
    let from_sigma = settings.optional::<f64>("sigma").map(|sigma| 1.0 / (sigma * sigma));
    if from_sigma.is_some() && settings.has("gamma") {
        let error = Error::argument("`gamma` and `sigma` set the same thing")
            .try_this("give one: gamma is 1/sigma^2");
        return Err(error.at(settings.span("sigma")));
    }
    Ok(Box::new(Svm {
        kernel,
        gamma: settings.optional("gamma").or(from_sigma.filter(|_| used.contains(&"sigma"))),
        c: settings.get("c")?,
        tolerance: settings.get("tolerance")?,
        cache_mb: settings.optional("cache_mb"),
        idle: ["gamma", "sigma", "degree", "coef0"]
            .into_iter()
            .filter(|name| settings.has(name) && !used.contains(name))
            .collect(),
    }))
}

impl Learner for Svm {
    fn fit(&self, examples: &Examples, job: &Job) -> Result<Box<dyn Classifier>> {
        let classes = examples.by_class();
        if classes.len() > MOST_CLASSES {
            return Err(Error::limit(format!(
                "`svm` takes up to {MOST_CLASSES} classes, and these rows have {}",
                classes.len()
            ))
            .try_this("check that `label=` names a column of classes"));
        }
        let (rows, columns) = examples.features.matrix().dim();
        let machines = voting::pairs(classes.len()).count();
        // A machine's records, its w, and a line of decisions for each strip of rows that is being scored.
        let bytes_a_machine = 2000 + if self.kernel == Kernel::Linear { 8 * columns } else { 0 };
        job.afford(
            machines as f64 * bytes_a_machine as f64,
            &format!("a machine for each pair of {} classes", classes.len()),
        )?;
        let space = self.space(examples, job)?;
        let memory_mb = job.memory_mb() as f64;
        let cache_mb = self.cache_mb.unwrap_or((memory_mb / 4.0).min(1024.0)).min(memory_mb / 2.0);
        let solver = Solver::new(
            Level::choose(job.simd),
            &space,
            examples,
            (self.c, self.tolerance),
            (cache_mb * f64::from(1 << 20)) as usize,
            job,
        )?;

        // The largest pairs go first, so that no thread is left alone with one at the end.
        let mut pairs: Vec<[usize; 2]> = voting::pairs(classes.len()).collect();
        pairs.sort_by_key(|pair| std::cmp::Reverse(classes[pair[0]].len() + classes[pair[1]].len()));
        let bytes_a_pair = (2 * rows / classes.len() * (16 * columns + 100)) as f64;
        let solutions = job.tasks(pairs.len(), bytes_a_pair, |job, arena, index| {
            solver.solve(pairs[index].map(|class| classes[class].as_slice()), arena, job).map_err(|error| {
                match classes.len() {
                    2 => error,
                    _ => error.within(format!(
                        "between {}",
                        listed(pairs[index].map(|class| examples.classes.name_in_steps(class)))
                    )),
                }
            })
        })?;
        drop(solver);
        let mut solved: Vec<([usize; 2], Solution)> = pairs.into_iter().zip(solutions).collect();
        solved.sort_by_key(|(pair, _)| *pair);
        for (_, solution) in &solved {
            let cause = match solution.ending {
                Ending::Converged => continue,
                Ending::OutOfSteps => {
                    "it ran out of steps; unscaled columns (see `standardize`) and a large `c` slow it"
                }
                Ending::Rounding => {
                    "rounding errors exceed `tolerance`; raise that, scale the columns or lower `c`"
                }
            };
            job.warn(format!("`svm` stopped before it converged: {cause}"));
        }
        fitted::assemble(space, examples, solved.into_iter().map(|(_, solution)| solution).collect(), job)
    }
}

impl Svm {
    /// Settles γ and the origin, once for all pairs.
    fn space(&self, examples: &Examples, job: &Job) -> Result<Space> {
        let columns = moments(examples.features.matrix(), &examples.weights, job)?;
        let varies = columns.iter().any(|column| column.deviation > 0.0);
        let variance: f64 = columns.iter().map(|column| column.deviation.powi(2)).sum();
        let mut kernel = self.kernel;
        if let Kernel::Poly { gamma, .. } | Kernel::Rbf { gamma } | Kernel::Sigmoid { gamma, .. } =
            &mut kernel
        {
            *gamma = self.gamma.unwrap_or(if varies { 1.0 / variance } else { 1.0 });
            if !gamma.is_normal() {
                return Err(Error::data(format!(
                    "the kernel's gamma is too {} to compute with",
                    if *gamma < 1.0 { "small" } else { "large" }
                ))
                .try_this("put `standardize` before `svm`, and check any `gamma=` or `sigma=`"));
            }
        }
        if !kernel.is_definite() {
            job.warn("this kernel breaks Mercer's condition, so `svm` may stop at a local optimum; `kernel=rbf` cannot");
        }
        if !self.idle.is_empty() {
            job.warn(format!("`svm` ignored {}, which this `kernel=` does not use", listed(&self.idle)));
        }
        Ok(Space::new(kernel, columns.iter().map(|column| column.anchor()).collect()))
    }
}
