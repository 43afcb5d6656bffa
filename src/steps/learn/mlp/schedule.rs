//! The order of the batches, Adam's steps, and when to stop.

use rand::seq::SliceRandom;

use super::network::{Batch, Network, Workspace};
use crate::base::{Error, Job, Result, SimdLevel, Stream};
use crate::compute::linalg::DesignMatrix;
use crate::data::{Split, TrainingSet};
use crate::steps::learn::TrainingSummary;
use crate::steps::learn::multiclass::Subproblem;
use crate::syntax::options::Settings;

pub struct Schedule {
    pub epochs: usize,
    rate: f64,
    batch: Option<usize>,
    penalty: f64,
    validation: Option<f64>,
    patience: usize,
    tolerance: f64,
}

impl Schedule {
    pub fn read(settings: &Settings) -> Result<Self> {
        Ok(Self {
            epochs: settings.get("epochs")?,
            rate: settings.get("rate")?,
            batch: settings.optional("batch"),
            penalty: settings.get("penalty")?,
            validation: settings.optional("validation"),
            patience: settings.get("patience")?,
            tolerance: settings.get("tolerance")?,
        })
    }

    /// Small data gets small batches, or its epochs would hold too few steps.
    fn batch_size(&self, rows: usize) -> usize {
        self.batch.unwrap_or((rows / 10).min(200)).clamp(1, rows)
    }

    /// A batch is split into chunks for the threads, by its size alone.
    fn chunk_count(network: Network, batch: usize) -> usize {
        const MIN_CHUNK_COST: f64 = 2e6;
        let chunk_count = ((batch as f64 * network.parameter_count() / MIN_CHUNK_COST) as usize)
            .min(batch / 48)
            .clamp(1, 16);
        1 << chunk_count.ilog2()
    }

    /// The memory that training takes.
    pub fn bytes(&self, network: Network, rows: usize) -> f64 {
        let batch = self.batch_size(rows);
        let per_row = (network.inputs + network.outputs + 4) as f64 + 2.0 * network.hidden as f64;
        4.0 * (network.parameter_count() * (8 + Self::chunk_count(network, batch)) as f64
            + batch as f64 * per_row)
    }

    pub fn train(
        &self,
        network: Network,
        design: &DesignMatrix,
        problem: &Subproblem,
        set: &TrainingSet,
        job: &Job,
    ) -> Result<(Vec<f32>, TrainingSummary)> {
        let mut random = job.random(Stream::Learner(problem.index));
        let mut parameters = network.initial_parameters(&mut random)?;
        let rows: Vec<usize> = (0..problem.rows.len()).collect();
        let Split { train: mut order, test: validation_rows } = match self.validation {
            Some(fraction) => {
                let info = problem.row_info(&rows, set);
                set.splitter.early_stopping(fraction).splits(&info, &mut random, job)?.get(0)
            }
            None => Split { train: rows, test: Vec::new() },
        };
        let size = self.batch_size(order.len());
        let mut workspaces: Vec<Workspace> =
            (0..Self::chunk_count(network, size)).map(|_| Workspace::default()).collect();
        let mut adam = Adam::new(network, self.rate, self.penalty);
        let weight_of = |rows: &[usize]| rows.iter().map(|&at| problem.weights[at]).sum::<f64>();
        let (mean_weight, validation_weight) =
            (weight_of(&order) / order.len() as f64, weight_of(&validation_rows));
        let (mut best, mut best_loss, mut epochs_without_progress, mut iterations) =
            (Vec::new(), f64::INFINITY, 0, 0);
        while epochs_without_progress < self.patience && iterations < self.epochs {
            iterations += 1;
            order.shuffle(&mut random);
            let mut loss = 0.0;
            for rows in order.chunks(size) {
                let batch = Batch { design, problem, rows, scale: 1.0 / (mean_weight * size as f64) };
                loss += pass(network, &parameters, batch, true, &mut workspaces, job)? * size as f64
                    / order.len() as f64;
                adam.step(network.level, &mut parameters, &workspaces[0].gradient);
            }
            loss += adam.penalty_of(&parameters);
            if !loss.is_finite() || !adam.squares.iter().all(|square| square.is_finite()) {
                return Err(Error::data("the network's weights overflow")
                    .with_remedy("put `standardize` before `mlp`, or lower `rate`"));
            }
            if !validation_rows.is_empty() {
                loss = 0.0;
                for rows in validation_rows.chunks(size) {
                    loss += pass(
                        network,
                        &parameters,
                        Batch { design, problem, rows, scale: 1.0 / validation_weight },
                        false,
                        &mut workspaces,
                        job,
                    )?;
                }
            }
            epochs_without_progress =
                if loss < best_loss - self.tolerance { 0 } else { epochs_without_progress + 1 };
            if loss < best_loss || best.is_empty() {
                (best, best_loss) = (parameters.to_vec(), loss);
            }
        }
        Ok((
            best,
            TrainingSummary {
                converged: epochs_without_progress == self.patience,
                iterations,
                objective: Some(best_loss),
            },
        ))
    }

    /// What to do when the epochs run out.
    pub fn remedy(&self) -> &'static str {
        match self.validation {
            Some(_) => "its loss was still falling; raise `epochs`",
            None => {
                "its loss was still falling; raise `epochs`, or stop on held-out rows with `validation=0.1`"
            }
        }
    }
}

/// As [`Network::pass`], in a chunk for each workspace. The first gets the whole gradient.
fn pass(
    network: Network,
    parameters: &[f32],
    batch: Batch,
    with_gradient: bool,
    workspaces: &mut [Workspace],
    job: &Job,
) -> Result<f64> {
    let chunks = batch.rows.chunks(batch.rows.len().div_ceil(workspaces.len())).zip(&mut *workspaces);
    let losses = job.map(chunks, |(rows, workspace)| {
        network.pass(parameters, Batch { rows, ..batch }, with_gradient, workspace)
    })?;
    if let [first, rest @ ..] = &mut workspaces[..losses.len()] {
        for other in rest.iter().filter(|_| with_gradient) {
            first.gradient.iter_mut().zip(other.gradient.iter()).for_each(|(sum, part)| *sum += part);
        }
    }
    Ok(losses.iter().sum())
}

struct Adam {
    rate: f64,
    /// For each parameter: its penalty, and the running means of its gradient and of that squared.
    penalties: Vec<f32>,
    means: Vec<f32>,
    squares: Vec<f32>,
    steps: i32,
}

impl Adam {
    fn new(network: Network, rate: f64, penalty: f64) -> Self {
        let penalties: Vec<f32> =
            network.penalty_mask().iter().map(|counts| counts * penalty as f32).collect();
        Self {
            rate,
            means: vec![0.0; penalties.len()],
            squares: vec![0.0; penalties.len()],
            penalties,
            steps: 0,
        }
    }

    fn penalty_of(&self, parameters: &[f32]) -> f64 {
        parameters.iter().zip(&self.penalties).map(|(x, penalty)| f64::from(penalty * x * x) / 2.0).sum()
    }

    fn step(&mut self, level: SimdLevel, parameters: &mut [f32], gradient: &[f32]) {
        self.steps = self.steps.saturating_add(1);
        let rate =
            (self.rate * (1.0 - 0.999_f64.powi(self.steps)).sqrt() / (1.0 - 0.9_f64.powi(self.steps))) as f32;
        // The weights of a dead unit decay towards the subnormal numbers, on which some processors are slow.
        let flushed = |x: f32| if x.abs() < 1e-15 { 0.0 } else { x };
        let (state, given) =
            (self.means.iter_mut().zip(&mut self.squares), gradient.iter().zip(&self.penalties));
        level.vectorized(
            #[inline(always)]
            || {
                for ((parameter, (mean, square)), (slope, penalty)) in
                    parameters.iter_mut().zip(state).zip(given)
                {
                    let slope = flushed(slope + penalty * *parameter);
                    *mean = flushed(0.9 * *mean + 0.1 * slope);
                    *square = 0.999 * *square + 0.001 * slope * slope + 1e-30;
                    *parameter = flushed(*parameter - rate * *mean / (square.sqrt() + 1e-8));
                }
            },
        );
    }
}
