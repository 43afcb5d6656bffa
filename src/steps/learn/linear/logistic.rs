//! Logistic regression: minimise ½‖w‖² + C·Σ weight·(−ln P(the row's class)), with the bias free.

use std::sync::OnceLock;

use super::likelihood::LikelihoodProblem;
use super::newton::{Loss, Newton};
use super::{LinearClassifier, LinearFit, bias, elastic_net, restore};
use crate::base::{Error, Job, Result};
use crate::compute::linalg::DesignMatrix;
use crate::data::TrainingSet;
use crate::steps::learn::multiclass::{ANY_STRATEGY, MulticlassPlan, MulticlassStrategy, Subproblem};
use crate::steps::learn::{Classifier, Learner, TrainingSummary};
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Settings, Spec};

pub const STEP: Step = Step {
    name: "logistic",
    summary: "Logistic regression, or the softmax for more classes. It gives probabilities.",
    example: "standardize | logistic(c=0.5)",
    options: &[
        Spec::new("c", Kind::PositiveOrInfinite, "the cost of errors; smaller keeps the weights smaller, and `inf` has no penalty, and gives standard errors").or("1"),
        Spec::new("l1", Kind::UnitInterval, "the share of the penalty that is on the weights' sizes, which sets some to 0").or("0"),
        Spec::new("firth", Kind::BOOLEAN, "whether to take Firth's estimate, which has less bias than `c=inf` and exists for separated classes").or("false"),
        ANY_STRATEGY,
    ],
    role: Role::Learner {
        build,
        restore,
        takes_raw_features: false,
    },
};

struct Logistic {
    c: f64,
    l1: f64,
    is_firth: bool,
    strategy: MulticlassStrategy,
}

fn build(settings: &Settings) -> Result<Box<dyn Learner>> {
    let (l1, is_firth) = (settings.get("l1")?, settings.get("firth")?);
    let c: f64 = if is_firth && !settings.has("c") { f64::INFINITY } else { settings.get("c")? };
    if is_firth && c.is_finite() {
        return Err(Error::argument("`firth=true` has a penalty of its own, so it takes no `c`")
            .with_remedy("keep one")
            .at(settings.span("c")));
    }
    if l1 > 0.0 && c.is_infinite() {
        return Err(Error::argument("`l1` is a share of the penalty, and this fit has none")
            .with_remedy("give a finite `c`")
            .at(settings.span("l1")));
    }
    Ok(Box::new(Logistic { c, l1, is_firth, strategy: MulticlassStrategy::read(settings)? }))
}

impl Learner for Logistic {
    /// About a hundred products with the design matrix.
    fn cost(&self, rows: usize, width: f64) -> f64 {
        100.0 * rows as f64 * (width + 1.0) * if self.c.is_finite() { 1.0 } else { 1.0 + width / 20.0 }
    }

    fn gives_log_odds(&self, classes: usize) -> bool {
        MulticlassPlan { strategy: self.strategy, classes }.has_odds()
    }

    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        let (centre, plan, sampling_error) = (set.centre(job)?, self.strategy.plan(set), OnceLock::new());
        let train = |design: &DesignMatrix, problem: &Subproblem, job: &Job| {
            let (mut coefficients, training) = if self.c.is_infinite() {
                let (fit, error) =
                    LikelihoodProblem::new(design, problem, set, self.is_firth, job)?.solve(job)?;
                if plan.outputs() == problem.outputs {
                    sampling_error.get_or_init(|| error);
                }
                fit
            } else if self.l1 > 0.0 {
                let loss = CrossEntropy { problem, costs: problem.costs(self.c) };
                elastic_net::train(design, &loss, problem.outputs, self.l1, job)?
            } else {
                train(design, problem, self.c, job)?
            };
            bias::round_bias(&mut coefficients, set.features.matrix(), &centre, problem, 1.0);
            Ok((coefficients, training))
        };
        let linear = LinearClassifier::train(plan, set, centre.clone(), job, train)?;
        linear.training.warn(STEP.name, "put `standardize` before it, or lower `c`", job);
        Ok(Box::new(LinearClassifier {
            gives_log_odds: true,
            sampling_error: sampling_error.into_inner(),
            ..linear
        }))
    }
}

pub(super) fn train(design: &DesignMatrix, problem: &Subproblem, c: f64, job: &Job) -> Result<LinearFit> {
    let loss = CrossEntropy { problem, costs: problem.costs(c) };
    let mut newton = Newton::new(design, &loss.costs, problem.outputs, 0.0, job)?;
    // The log-odds of a rare class are several steps from 0.
    let total =
        |class| loss.costs.iter().zip(&problem.targets).filter(move |own| *own.1 == class).map(|own| own.0);
    let prior = (total(1).sum::<f64>() / total(0).sum::<f64>()).ln();
    if problem.outputs == 1 && prior.is_finite() {
        newton.coefficients[design.width() - 1] = prior;
        newton.outputs.fill(prior);
    }
    let converged = newton.minimise(&loss, 2e-4, job)?;
    let losses =
        newton.outputs.chunks(problem.outputs).enumerate().map(|(at, outputs)| loss.value(at, outputs));
    let objective = Some(newton.penalty() + losses.sum::<f64>());
    Ok((newton.coefficients, TrainingSummary { converged, iterations: newton.iterations, objective }))
}

pub(super) struct CrossEntropy<'a> {
    problem: &'a Subproblem,
    pub costs: Vec<f64>,
}

impl CrossEntropy<'_> {
    pub fn value(&self, at: usize, outputs: &[f64]) -> f64 {
        let both = [0.0, outputs[0]];
        let outputs = if outputs.len() == 1 { &both } else { outputs };
        let (top, target) = (outputs.iter().copied().fold(f64::MIN, f64::max), self.problem.targets[at]);
        let others = outputs.iter().enumerate().filter(|&(class, _)| class != target);
        let others: f64 = others.map(|(_, output)| (output - top).exp()).sum();
        self.costs[at] * (top - outputs[target] + (others + (outputs[target] - top).exp_m1()).ln_1p())
    }
}

impl Loss for CrossEntropy<'_> {
    #[inline]
    fn derivatives(&self, at: usize, outputs: &[f64], slopes: &mut [f64], curvatures: &mut [f64]) {
        let (cost, target) = (self.costs[at], self.problem.targets[at]);
        if let [output] = outputs {
            let (sign, odds) = (self.problem.sign(at), (-output.abs()).exp());
            let likelier = 1.0 / (1.0 + odds);
            slopes[0] = -sign * cost * if sign * output > 0.0 { odds * likelier } else { likelier };
            curvatures[0] = cost * odds * likelier * likelier;
            return;
        }
        let top = outputs.iter().copied().fold(f64::MIN, f64::max);
        curvatures
            .iter_mut()
            .zip(outputs)
            .for_each(|(probability, output)| *probability = (output - top).exp());
        let scale = cost / curvatures.iter().sum::<f64>();
        curvatures.iter_mut().for_each(|probability| *probability *= scale);
        // p − 1 is minus the others' sum, which keeps its digits where p is near 1.
        slopes.copy_from_slice(curvatures);
        slopes[target] = 0.0;
        slopes[target] = -slopes.iter().sum::<f64>();
    }
}
