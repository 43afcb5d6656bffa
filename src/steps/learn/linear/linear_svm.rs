//! The linear SVM of LIBLINEAR (Fan et al., 2008): minimise ½‖w‖² + ½w₀² + C·Σ weight·ξ, or the same with ξ²,
//! where ξ = max(0, 1 − y·g(x)). No kernel is computed, so its cost is linear in the stored values.

use std::mem::take;

use strum::{EnumString, VariantNames};

use super::coordinates::{DescentOutcome, descend};
use super::newton::{Loss, Newton};
use super::{LinearClassifier, bias, restore};
use crate::base::wording::listed;
use crate::base::{Job, Result};
use crate::compute::linalg::{Centre, DesignMatrix, dot};
use crate::data::TrainingSet;
use crate::steps::learn::multiclass::{MulticlassStrategy, Subproblem, multiclass};
use crate::steps::learn::{Classifier, Learner, TrainingSummary, flat_hinge};
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Settings, Spec};

pub const STEP: Step = Step {
    name: "linear_svm",
    summary: "A linear support vector machine for large or sparse data.",
    example: "standardize | linear_svm(c=0.1, loss=hinge)",
    options: &[
        Spec::new("c", Kind::Positive, "the cost of margin violations").or("1"),
        Spec::new("loss", Kind::Choice(HingeLoss::VARIANTS), "whether slack is squared").or("squared_hinge"),
        multiclass(&["ovr", "ovo", "residual"]),
    ],
    role: Role::Learner { build, restore, takes_raw_features: false },
};

/// The tolerance on the training scores.
const TOLERANCE: f64 = 1e-3;
/// Scores can be some tens of times as far from the optimum's as rows are from their KKT conditions.
const MAX_VIOLATION: f64 = TOLERANCE / 100.0;
/// Up to this [`Newton::stiffness`], rounding cannot hide the penalty.
const MAX_SAFE_STIFFNESS: f64 = 1e11;

#[derive(Clone, Copy, PartialEq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum HingeLoss {
    SquaredHinge,
    Hinge,
}

struct LinearSvm {
    c: f64,
    squared: bool,
    strategy: MulticlassStrategy,
}

fn build(settings: &Settings) -> Result<Box<dyn Learner>> {
    let squared = settings.get::<HingeLoss>("loss")? == HingeLoss::SquaredHinge;
    Ok(Box::new(LinearSvm { c: settings.get("c")?, squared, strategy: MulticlassStrategy::read(settings)? }))
}

impl Learner for LinearSvm {
    /// Some hundreds of products with the design matrix.
    fn cost(&self, rows: usize, width: f64) -> f64 {
        300.0 * rows as f64 * (width + 1.0)
    }

    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        let features = &set.features;
        let far: Vec<&str> =
            set.uncentred_columns(job)?.into_iter().map(|column| &*features.columns[column].name).collect();
        if !far.is_empty() {
            job.warn(format!(
                "`linear_svm` penalises its bias, so it suits columns near the origin, and the values of {} are far \
                 from it; put `standardize` before it",
                listed(far)
            ));
        }
        let origin = Centre::origin(features.columns.len(), features.matrix().is_sparse());
        let plan = self.strategy.plan(set);
        let train = |design: &DesignMatrix, problem: &Subproblem, job: &Job| {
            let LinearSvmSolution { mut coefficients, training, .. } =
                train(design, problem, self.c, self.squared, job)?;
            // The penalty on the bias keeps it under the total cost.
            let unit = (self.c * problem.weights.iter().sum::<f64>()).min(1.0);
            bias::round_bias(&mut coefficients, features.matrix(), &origin, problem, unit);
            if !self.squared {
                let scores = design.project(&coefficients, job)?;
                if flat_hinge::is_flat((0..scores.len()).map(|at| (problem.sign(at), scores[at]))) {
                    flat_hinge::warn(STEP.name, plan, "`loss=squared_hinge`", job);
                }
            }
            Ok((coefficients, training))
        };
        let linear = LinearClassifier::train(plan, set, origin.clone(), job, train)?;
        linear.training.warn(STEP.name, "put `standardize` before it, or lower `c`", job);
        Ok(Box::new(linear))
    }
}

pub(super) struct LinearSvmSolution {
    /// w, and then w₀.
    pub coefficients: Vec<f64>,
    pub training: TrainingSummary,
    /// The dual's multipliers.
    #[cfg_attr(not(test), expect(dead_code, reason = "tests compute the duality gap from them"))]
    pub alphas: Vec<f64>,
    /// [`Newton::stiffness`], or 0 if there was no need of Newton's method.
    stiffness: f64,
}

/// If the solver does not converge, and huge values or a huge C let rounding hide the penalty, it retries for a
/// [hard margin](hard_margin) at a smaller C.
pub(super) fn train(
    design: &DesignMatrix,
    problem: &Subproblem,
    c: f64,
    squared: bool,
    job: &Job,
) -> Result<LinearSvmSolution> {
    let solution = solve(design, problem, c, squared, job)?;
    if solution.training.converged || solution.stiffness < 2.0 * MAX_SAFE_STIFFNESS {
        return Ok(solution);
    }
    Ok(hard_margin(design, problem, MAX_SAFE_STIFFNESS / solution.stiffness * c, job)?.unwrap_or(solution))
}

fn solve(
    design: &DesignMatrix,
    problem: &Subproblem,
    c: f64,
    squared: bool,
    job: &Job,
) -> Result<LinearSvmSolution> {
    /// Up to here Newton's method can factor its Hessian cheaply enough.
    const MAX_NEWTON_WIDTH: usize = 500;
    let costs = problem.costs(c);
    let slack = |scores: &[f64], at: usize| (1.0 - problem.sign(at) * scores[at]).max(0.0);
    let loss = |scores: &[f64], at: usize| costs[at] * slack(scores, at).powi(if squared { 2 } else { 1 });
    let primal = |coefficients: &[f64], scores: &[f64]| {
        dot(coefficients, coefficients) / 2.0 + (0..costs.len()).map(|at| loss(scores, at)).sum::<f64>()
    };
    let (mut start, mut alphas, mut epochs) = (None, vec![0.0; costs.len()], 0);
    let is_wide_and_sparse = design.is_sparse() && design.width() > MAX_NEWTON_WIDTH;
    if is_wide_and_sparse {
        let primal = |coefficients: &[f64]| Ok(primal(coefficients, &design.project(coefficients, job)?));
        let dual = descend(design, problem, &costs, squared, TOLERANCE, primal, job)?;
        epochs = dual.epochs;
        match dual.outcome {
            DescentOutcome::Converged => {
                let objective = Some(primal(&dual.coefficients)?);
                let training = TrainingSummary { converged: true, iterations: epochs, objective };
                let (coefficients, alphas) = (dual.coefficients, dual.alphas);
                return Ok(LinearSvmSolution { coefficients, training, alphas, stiffness: 0.0 });
            }
            DescentOutcome::NearOptimum => (start, alphas) = (Some(dual.coefficients), dual.alphas),
            DescentOutcome::FarFromOptimum => {}
        }
    }
    let mut newton = Newton::new(design, &costs, 1, 1.0, job)?;
    if let Some(start) = start {
        (newton.outputs, newton.coefficients) = (design.project(&start, job)?, start);
    } else if is_wide_and_sparse {
        follow_path(&mut newton, design, problem, &costs, job)?;
        alphas = (0..costs.len()).map(|at| costs[at] * (2.0 * slack(&newton.outputs, at)).min(1.0)).collect();
    }
    let converged = if squared {
        let converged = newton.minimise(&SquaredHinge { problem, costs: &costs }, TOLERANCE, job)?;
        alphas = (0..costs.len()).map(|at| 2.0 * costs[at] * slack(&newton.outputs, at)).collect();
        converged
    } else {
        hinge(&mut newton, problem, &costs, &mut alphas, job)?
    };
    let converged = converged && !newton.is_lost_in_rounding(TOLERANCE);
    let (iterations, objective) =
        (epochs + newton.iterations, Some(primal(&newton.coefficients, &newton.outputs)));
    let (training, stiffness) = (TrainingSummary { converged, iterations, objective }, newton.stiffness());
    Ok(LinearSvmSolution { coefficients: newton.coefficients, training, alphas, stiffness })
}

/// Moves `newton` near the squared hinge's optimum, through rough solutions for ever larger C.
///
/// Scaling makes a rare column's values large, so the penalty hardly restrains its weight while none of its rows is inside
/// the margin. A step from far away then overshoots, and the line search cuts it to nothing.
fn follow_path(
    newton: &mut Newton,
    design: &DesignMatrix,
    problem: &Subproblem,
    costs: &[f64],
    job: &Job,
) -> Result<()> {
    const MAX_STAGES: i32 = 12;
    const MAX_ITERATIONS: i32 = 40;
    // At the first C, the losses curve a column about as much as the penalty does.
    let stages = ((newton.stiffness() / design.width() as f64).log10() as i32).min(MAX_STAGES);
    for stage in (1..=stages).rev() {
        let costs: Vec<f64> = costs.iter().map(|cost| cost / 10_f64.powi(stage)).collect();
        let mut rough = Newton::new(design, &costs, 1, 1.0, job)?;
        (rough.coefficients, rough.outputs) = (take(&mut newton.coefficients), take(&mut newton.outputs));
        rough.max_iterations = MAX_ITERATIONS;
        rough.minimise(&SquaredHinge { problem, costs: &costs }, 0.1, job)?;
        (newton.coefficients, newton.outputs) = (rough.coefficients, rough.outputs);
        newton.iterations += rough.iterations;
    }
    Ok(())
}

/// The optimum at this `c`, if it leaves no slack. It is then that of every larger C too, with either loss.
fn hard_margin(
    design: &DesignMatrix,
    problem: &Subproblem,
    c: f64,
    job: &Job,
) -> Result<Option<LinearSvmSolution>> {
    let mut solution = solve(design, problem, c, true, job)?;
    let LinearSvmSolution { coefficients, training, .. } = &mut solution;
    let scores = design.project(coefficients, job)?;
    let margin = scores.iter().enumerate().map(|(at, score)| problem.sign(at) * score).fold(1.0, f64::min);
    if !training.converged || margin < 1.0 - MAX_VIOLATION {
        return Ok(None);
    }
    coefficients.iter_mut().for_each(|weight| *weight /= margin);
    training.objective = Some(dot(coefficients, coefficients) / 2.0);
    Ok(Some(solution))
}

struct SquaredHinge<'a> {
    problem: &'a Subproblem,
    costs: &'a [f64],
}

impl Loss for SquaredHinge<'_> {
    #[inline]
    fn derivatives(&self, at: usize, outputs: &[f64], slopes: &mut [f64], curvatures: &mut [f64]) {
        let sign = self.problem.sign(at);
        curvatures[0] = if sign * outputs[0] < 1.0 { 2.0 * self.costs[at] } else { 0.0 };
        slopes[0] = curvatures[0] * (outputs[0] - sign);
    }
}

/// The hinge is not differentiable, so it is solved by the method of multipliers (Rockafellar, 1976): each round
/// minimises a smoothed hinge, whose slopes are the next multipliers.
fn hinge(
    newton: &mut Newton,
    problem: &Subproblem,
    costs: &[f64],
    alphas: &mut [f64],
    job: &Job,
) -> Result<bool> {
    const MAX_ROUNDS: usize = 100;
    let fractions = alphas.iter().zip(costs).map(|(alpha, cost)| alpha / cost).collect();
    let mut loss = SmoothedHinge { problem, costs, fractions, sharpness: 1.0 };
    let (mut converged, mut violation) = (false, 1.0_f64);
    for _ in 0..MAX_ROUNDS {
        let tolerance = (violation / 10.0).clamp(MAX_VIOLATION / 2.0, 0.1);
        let solved = newton.minimise(&loss, tolerance, job)?;
        let fractions: Vec<f64> =
            (0..costs.len()).map(|at| loss.fraction(at, newton.outputs[at]).clamp(0.0, 1.0)).collect();
        // A fraction that moved by δ belongs to a row that is δ/sharpness from meeting its KKT condition.
        let moved =
            fractions.iter().zip(&loss.fractions).fold(0.0, |max, (new, old)| (new - old).abs().max(max));
        violation = moved / loss.sharpness;
        (loss.fractions, loss.sharpness) = (fractions, (3.0 * loss.sharpness).min(1e4));
        converged = solved && violation.max(tolerance) <= MAX_VIOLATION;
        if converged || !solved {
            break;
        }
    }
    (0..costs.len()).for_each(|at| alphas[at] = costs[at] * loss.fractions[at]);
    Ok(converged)
}

struct SmoothedHinge<'a> {
    problem: &'a Subproblem,
    costs: &'a [f64],
    /// Each multiplier, as a fraction of its bound.
    fractions: Vec<f64>,
    sharpness: f64,
}

impl SmoothedHinge<'_> {
    /// Before it is clamped to [0, 1].
    #[inline]
    fn fraction(&self, at: usize, output: f64) -> f64 {
        self.fractions[at] + self.sharpness * (1.0 - self.problem.sign(at) * output)
    }
}

impl Loss for SmoothedHinge<'_> {
    #[inline]
    fn derivatives(&self, at: usize, outputs: &[f64], slopes: &mut [f64], curvatures: &mut [f64]) {
        let fraction = self.fraction(at, outputs[0]);
        slopes[0] = -self.problem.sign(at) * self.costs[at] * fraction.clamp(0.0, 1.0);
        curvatures[0] = if 0.0 < fraction && fraction <= 1.0 { self.sharpness * self.costs[at] } else { 0.0 };
    }
}
