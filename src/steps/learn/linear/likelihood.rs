//! Logistic regression with no penalty: the maximum likelihood estimate, or Firth's (1993), by Newton's method.
//!
//! The parameters are each class's log odds against the first, on the columns that are not aliased. Firth's penalty,
//! ½ ln det(information), has the gradient that it would if half of each row's leverage were added to each class there.
//! That gives only part of its curvature, too little for separated classes, so L-BFGS learns the rest.

use ndarray::{Array2, s};

use super::coefficients::SamplingError;
use super::lbfgs::LbfgsHistory;
use super::{LinearFit, overflow};
use crate::base::wording::listed;
use crate::base::{Error, Job, Result};
use crate::compute::linalg::{Cholesky, DesignMatrix, add_scaled, dot};
use crate::data::{TrainingSet, pick};
use crate::steps::learn::TrainingSummary;
use crate::steps::learn::multiclass::Subproblem;

pub const MAX_PARAMETERS: usize = 1000;

pub struct LikelihoodProblem<'a> {
    design: &'a DesignMatrix<'a>,
    problem: &'a Subproblem,
    set: &'a TrainingSet,
    is_firth: bool,
    classes: usize,
    /// What gives each column of the design a mean square of 1.
    scales: Vec<f64>,
    /// The columns that have a parameter, the column of ones first.
    columns: Vec<usize>,
}

impl<'a> LikelihoodProblem<'a> {
    pub fn new(
        design: &'a DesignMatrix<'a>,
        problem: &'a Subproblem,
        set: &'a TrainingSet,
        is_firth: bool,
        job: &Job,
    ) -> Result<Self> {
        let (classes, width) = (problem.outputs.max(2), design.width());
        if is_firth && classes > 2 {
            return Err(Error::argument(format!("`firth=true` needs two classes, and there are {classes}"))
                .with_remedy("add `multiclass=ovr`, or leave it out"));
        }
        if (classes - 1) * width > MAX_PARAMETERS {
            let count = (classes - 1) * width;
            return Err(Error::limit(format!(
                "with no penalty, `logistic` takes up to {MAX_PARAMETERS} coefficients, not {count}"
            ))
            .with_remedy("give a finite `c`, or use fewer features or levels"));
        }
        let total: f64 = problem.weights.iter().sum();
        let squares = design.squares(&Vec::from_iter(0..design.count()), &problem.weights, job)?;
        if !squares.iter().all(|square| square.is_finite()) {
            return Err(overflow());
        }
        let scales: Vec<f64> = squares
            .iter()
            .map(|square| if square.is_normal() { (total / square).sqrt() } else { 0.0 })
            .collect();
        let references: Vec<usize> = set.features.level_columns().map(|levels| levels.start).collect();
        let candidates =
            std::iter::once(width - 1).chain((0..width - 1).filter(|column| !references.contains(column)));
        let columns = independent(&design.gram(|at| problem.weights[at], &scales, job)?, candidates);
        Ok(Self { design, problem, set, is_firth, classes, scales, columns })
    }

    pub fn solve(&self, job: &Job) -> Result<(LinearFit, SamplingError)> {
        const MAX_ITERATIONS: usize = 300;
        const TOLERANCE: f64 = 1e-8;
        let mut parameters = vec![0.0; (self.classes - 1) * self.columns.len()];
        let (mut logits, mut last_step) = (vec![0.0; (self.classes - 1) * self.design.count()], Vec::new());
        let (mut history, mut objective) = (LbfgsHistory::default(), self.objective(&logits, job)?);
        for iterations in 1..=MAX_ITERATIONS {
            let probabilities = self.probabilities(&logits);
            let Some(masses) = self.masses(&probabilities, job)? else { break };
            let Some(factor) = self.information(&probabilities, &masses, job)? else { break };
            let gradient = self.gradient(&probabilities, &masses, job)?;
            let step = match self.is_firth {
                true => history.step(&last_step, gradient, |own| factor.solve(own)),
                false => factor.solve(gradient),
            };
            let change = self.design.project(&self.coefficients(&step), job)?;
            let largest = change.iter().fold(0.0, |most, own| own.abs().max(most));
            if !self.is_firth && largest > 0.1 && self.separates(&change, largest) {
                return Err(self.separation(&step));
            }
            let (highest, mut length) = (objective + 1e-13 * (1.0 + objective.abs()), 1.0);
            let moved = |length: f64| {
                logits.iter().zip(&change).map(|(own, change)| own + length * change).collect::<Vec<_>>()
            };
            loop {
                objective = self.objective(&moved(length), job)?;
                if objective <= highest || !(length * largest > TOLERANCE && largest.is_finite()) {
                    break;
                }
                length /= 2.0;
            }
            logits = moved(length);
            add_scaled(&mut parameters, length, &step);
            if change
                .iter()
                .zip(&logits)
                .all(|(change, own)| (length * change).abs() <= TOLERANCE * (1.0 + own.abs()))
            {
                return self
                    .finish(&parameters, &logits, iterations, job)?
                    .ok_or_else(|| self.separation(&step));
            }
            last_step = step.iter().map(|own| length * own).collect();
        }
        Err(self.separation(&last_step))
    }

    /// As a [`DesignMatrix`] lays them out, for each class but the first.
    fn coefficients(&self, parameters: &[f64]) -> Vec<f64> {
        let mut all = vec![0.0; (self.classes - 1) * self.design.width()];
        self.positions().zip(parameters).for_each(|(at, own)| all[at] = own * self.scale(at));
        all
    }

    /// Of each parameter among those [coefficients](Self::coefficients).
    fn positions(&self) -> impl Iterator<Item = usize> {
        (0..self.classes - 1).flat_map(move |class| {
            self.columns.iter().map(move |column| class * self.design.width() + column)
        })
    }

    fn scale(&self, position: usize) -> f64 {
        self.scales[position % self.scales.len()]
    }

    fn log_probabilities<'b>(&self, logits: &'b [f64]) -> impl Iterator<Item = f64> + 'b {
        logits.chunks_exact(self.classes - 1).flat_map(|own| {
            let all = move || std::iter::once(0.0).chain(own.iter().copied());
            let top = all().fold(0.0, f64::max);
            let log_total = all().map(|logit| (logit - top).exp()).sum::<f64>().ln();
            all().map(move |logit| logit - top - log_total)
        })
    }

    /// Row after row, of every class.
    fn probabilities(&self, logits: &[f64]) -> Vec<f64> {
        self.log_probabilities(logits).map(f64::exp).collect()
    }

    fn loss(&self, logits: &[f64], masses: &[f64]) -> f64 {
        -self.log_probabilities(logits).zip(masses).map(|(log, mass)| mass * log).sum::<f64>()
    }

    /// The loss, with any penalty of Firth's.
    fn objective(&self, logits: &[f64], job: &Job) -> Result<f64> {
        let observed = self.observed();
        if !self.is_firth {
            return Ok(self.loss(logits, &observed));
        }
        let factor = self.information(&self.probabilities(logits), &observed, job)?;
        Ok(factor.map_or(f64::INFINITY, |own| self.loss(logits, &observed) - own.log_determinant() / 2.0))
    }

    /// Row after row, the weight of each class there.
    fn observed(&self) -> Vec<f64> {
        let rows = self.problem.targets.iter().zip(&self.problem.weights);
        rows.flat_map(|(&target, &weight)| {
            (0..self.classes).map(move |class| f64::from(class == target) * weight)
        })
        .collect()
    }

    /// The [observed](Self::observed) weights, with Firth's additions.
    fn masses(&self, probabilities: &[f64], job: &Job) -> Result<Option<Vec<f64>>> {
        const CHUNK: usize = 256;
        let mut masses = self.observed();
        if self.is_firth {
            let Some(inverse) = self.inverse_information(probabilities, job)? else { return Ok(None) };
            job.map(masses.chunks_mut(2 * CHUNK).enumerate(), |(chunk, masses)| {
                for (at, masses) in (chunk * CHUNK..).zip(masses.chunks_exact_mut(2)) {
                    let x = self.row(at);
                    let form: f64 = inverse
                        .rows()
                        .into_iter()
                        .zip(&x)
                        .map(|(own, x_i)| x_i * dot(own.as_slice().unwrap_or_default(), &x))
                        .sum();
                    let leverage =
                        self.problem.weights[at] * probabilities[2 * at] * probabilities[2 * at + 1] * form;
                    masses.iter_mut().for_each(|mass| *mass += leverage / 2.0);
                }
                Ok(())
            })?;
        }
        Ok(Some(masses))
    }

    /// Scaled, in the columns that have a parameter.
    fn row(&self, at: usize) -> Vec<f64> {
        let mut all = vec![0.0; self.design.width()];
        self.design.write(at, &mut all, |column, x| x * self.scales[column]);
        pick(&all, &self.columns)
    }

    /// Row after row, the observed less the expected weight of each class but the first.
    fn residuals(&self, probabilities: &[f64], masses: &[f64]) -> Vec<f64> {
        let rows = probabilities.chunks_exact(self.classes).zip(masses.chunks_exact(self.classes));
        // Written without 1 − p, which would lose the digits of a row that is nearly sure.
        let of = |p: &[f64], m: &[f64], own: usize| {
            (0..p.len()).map(|other| m[own] * p[other] - m[other] * p[own]).sum::<f64>()
        };
        rows.flat_map(|(p, m)| (1..self.classes).map(move |class| of(p, m, class))).collect()
    }

    fn gradient(&self, probabilities: &[f64], masses: &[f64], job: &Job) -> Result<Vec<f64>> {
        let all = self.design.gather(
            &Vec::from_iter(0..self.design.count()),
            &self.residuals(probabilities, masses),
            job,
        )?;
        Ok(self.positions().map(|at| all[at] * self.scale(at)).collect())
    }

    /// Its factor, unless it is singular.
    fn information(&self, probabilities: &[f64], masses: &[f64], job: &Job) -> Result<Option<Cholesky>> {
        let (classes, mut rows) = (self.classes, Vec::new());
        for first in 1..classes {
            let mut band = vec![Vec::new(); self.columns.len()];
            for second in first..classes {
                let curvature = |at: usize| {
                    let (p, total) = (
                        &probabilities[at * classes..][..classes],
                        masses[at * classes..][..classes].iter().sum::<f64>(),
                    );
                    let others =
                        || (0..classes).filter(|&class| class != first).map(|class| p[class]).sum::<f64>();
                    total * p[first] * if first == second { others() } else { -p[second] }
                };
                let block = self.design.gram(curvature, &self.scales, job)?;
                for (at, (row, &column)) in band.iter_mut().zip(&self.columns).enumerate() {
                    let start = if first == second { at } else { 0 };
                    row.extend(self.columns[start..].iter().map(|&other| block[[column, other]]));
                }
            }
            rows.extend(band);
        }
        Ok(Cholesky::new(rows))
    }

    fn inverse_information(&self, probabilities: &[f64], job: &Job) -> Result<Option<Array2<f64>>> {
        let Some(factor) = self.information(probabilities, &self.observed(), job)? else { return Ok(None) };
        let count = self.positions().count();
        let rows = job
            .map(0..count, |at| Ok(factor.solve((0..count).map(|other| f64::from(other == at)).collect())))?;
        Array2::from_shape_vec((count, count), rows.concat()).map(Some).map_err(Error::internal)
    }

    /// Whether this `change` in the logits makes no row's class less likely. The likelihood then rises along it for ever.
    fn separates(&self, change: &[f64], largest: f64) -> bool {
        change.chunks_exact(self.classes - 1).zip(&self.problem.targets).all(|(own, &target)| {
            let of_truth = target.checked_sub(1).map_or(0.0, |at| own[at]);
            own.iter().copied().fold(0.0, f64::max) - of_truth <= 1e-9 * largest
        })
    }

    /// It names the columns that the diverging `step` moves most.
    fn separation(&self, step: &[f64]) -> Error {
        let sizes =
            || self.columns.iter().cycle().zip(step).filter(|&(&column, _)| column + 1 < self.design.width());
        let largest = sizes().fold(0.0, |most, (_, own)| own.abs().max(most));
        let moved = sizes()
            .filter(|(_, own)| own.abs() >= 0.3 * largest)
            .map(|(&column, _)| &self.set.features.columns[column].name);
        let names = listed(moved.collect::<indexmap::IndexSet<_>>());
        match (self.is_firth, self.classes) {
            (true, _) => Error::data(format!("Firth's estimate did not converge in {names}"))
                .with_remedy("give a finite `c` instead"),
            (_, classes) => Error::data(format!(
                "some classes are separated by {names}, so the coefficients have no finite estimate"
            ))
            .with_remedy(match classes {
                2 => "use `logistic(firth=true)`, or a finite `c`",
                _ => "use a finite `c`, or `logistic(firth=true, multiclass=ovr)`",
            }),
        }
    }

    fn finish(
        &self,
        parameters: &[f64],
        logits: &[f64],
        iterations: usize,
        job: &Job,
    ) -> Result<Option<(LinearFit, SamplingError)>> {
        let (probabilities, observed) = (self.probabilities(logits), self.observed());
        let Some(mut covariance) = self.inverse_information(&probabilities, job)? else { return Ok(None) };
        let (set, rows) = (self.set, &self.problem.rows);
        let count = |at: usize| set.counts.as_ref().map_or(1.0, |counts| counts[rows[at]]);
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.sort_by_key(|&at| set.group_ids[rows[at]]);
        let groups: Vec<&[usize]> =
            order.chunk_by(|&a, &b| set.group_ids[rows[a]] == set.group_ids[rows[b]]).collect();
        let is_clustered = groups.len() < rows.len();
        let is_sandwich = is_clustered || (0..rows.len()).any(|at| self.problem.weights[at] != count(at));
        // The copies that a count stands for are independent, unless rows have groups.
        let copies = |group: &[usize]| if is_clustered { 1.0 } else { count(group[0]) };
        let units: f64 = groups.iter().map(|group| copies(group)).sum();
        if is_sandwich {
            let (residuals, mut meat) =
                (self.residuals(&probabilities, &observed), Array2::zeros(covariance.dim()));
            for &group in &groups {
                job.checkpoint()?;
                let mut score = vec![0.0; parameters.len()];
                for &at in group {
                    let (x, own) = (self.row(at), &residuals[at * (self.classes - 1)..]);
                    score
                        .chunks_exact_mut(x.len())
                        .zip(own)
                        .for_each(|(sums, &residual)| add_scaled(sums, residual, &x));
                }
                for (sums, own) in meat.rows_mut().into_iter().filter_map(|row| row.into_slice()).zip(&score)
                {
                    add_scaled(sums, own / copies(group), &score);
                }
            }
            covariance = covariance.dot(&meat).dot(&covariance) * (units / (units - 1.0));
        }
        let scales: Vec<f64> = self.positions().map(|at| self.scale(at)).collect();
        covariance.indexed_iter_mut().for_each(|((row, column), own)| *own *= scales[row] * scales[column]);
        // A softmax has an output for the first class too.
        let skipped = if self.classes > 2 { self.design.width() } else { 0 };
        let is_valid = !set.is_resampled && covariance.iter().all(|own| own.is_finite());
        let error = SamplingError {
            estimated: self.positions().map(|at| skipped + at).collect(),
            covariance: is_valid.then_some(covariance),
            is_sandwich,
            df: if is_clustered { units - 1.0 } else { f64::INFINITY },
        };
        let training =
            TrainingSummary { converged: true, iterations, objective: Some(self.loss(logits, &observed)) };
        Ok(Some((([vec![0.0; skipped], self.coefficients(parameters)].concat(), training), error)))
    }
}

/// Those of the `candidates` that are not combinations of earlier ones, by a Cholesky factorisation of their `gram`.
fn independent(gram: &Array2<f64>, candidates: impl Iterator<Item = usize>) -> Vec<usize> {
    const MIN_UNEXPLAINED: f64 = 1e-10;
    let (mut kept, mut factor) = (Vec::<usize>::new(), Array2::<f64>::zeros(gram.dim()));
    for column in candidates {
        let mut own = Vec::new();
        for (at, &earlier) in kept.iter().enumerate() {
            let known = dot(factor.slice(s![at, ..at]).as_slice().unwrap_or_default(), &own);
            own.push((gram[[column, earlier]] - known) / factor[[at, at]]);
        }
        let unexplained = gram[[column, column]] - dot(&own, &own);
        if unexplained > MIN_UNEXPLAINED * gram[[column, column]] {
            own.push(unexplained.sqrt());
            factor.slice_mut(s![kept.len(), ..own.len()]).assign(&ndarray::aview1(&own));
            kept.push(column);
        }
    }
    kept
}
