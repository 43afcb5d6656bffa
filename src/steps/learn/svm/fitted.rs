//! A trained SVM: what is saved of it, and how it scores.

use ndarray::{Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::solver::{Ending, Solution};
use crate::base::{Job, Result};
use crate::compute::{Expansion, Kernel, Level, Space, Term, row_of};
use crate::data::{Examples, Origin};
use crate::report::Report;
use crate::steps::learn::{Classifier, Legend, Shape, voting};
use crate::steps::{from_bytes, to_bytes};

#[derive(Serialize, Deserialize)]
pub struct Saved {
    pub space: Space,
    pub classes: usize,
    /// One for each pair of classes, in the order of [`voting::pairs`].
    pub machines: Vec<Machine>,
    /// Where each distinct support vector came from.
    pub origins: Vec<Origin>,
    /// The support vectors; for the linear kernel, each machine's w instead.
    pub vectors: Array2<f64>,
    pub single_precision: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Machine {
    /// Its support vectors' positions, ascending, with their β.
    pub terms: Vec<Term>,
    /// Their own scores.
    pub scores: Vec<f64>,
    /// w₀, with the origin at the space's centre.
    pub bias: f64,
    pub objective: f64,
    pub squared_norm: f64,
    pub iterations: usize,
    pub converged: bool,
}

struct Fitted {
    saved: Saved,
    scorer: Scorer,
}

enum Scorer {
    Hyperplanes,
    Single(Expansion<f32>),
    Double(Expansion<f64>),
}

/// Gathers the pairs' solutions, in the order of [`voting::pairs`], around one set of support vectors.
pub fn assemble(
    space: Space,
    examples: &Examples,
    solutions: Vec<Solution>,
    job: &Job,
) -> Result<Box<dyn Classifier>> {
    let mut is_support = vec![false; examples.rows()];
    solutions
        .iter()
        .flat_map(|solution| &solution.support)
        .for_each(|support| is_support[support.row] = true);
    // By class, so that a block of support vectors feeds few machines.
    let rows: Vec<usize> = examples.by_class().concat().into_iter().filter(|&row| is_support[row]).collect();
    let mut position = vec![0; examples.rows()];
    rows.iter().enumerate().for_each(|(at, &row)| position[row] = at);

    let vectors = if space.kernel == Kernel::Linear {
        let mut normals = Array2::zeros((solutions.len(), space.centre.len()));
        for (mut normal, solution) in normals.rows_mut().into_iter().zip(&solutions) {
            for support in &solution.support {
                let centred = examples
                    .features
                    .row(support.row)
                    .iter()
                    .zip(&space.centre)
                    .map(|(x, centre)| x - centre);
                normal.iter_mut().zip(centred).for_each(|(weight, x)| *weight += support.beta * x);
            }
        }
        normals
    } else {
        examples.features.select(&rows, job)?.into_matrix()
    };
    let single_precision = solutions.iter().all(|solution| solution.single_suffices);
    let machines = solutions.into_iter().map(|solution| Machine {
        terms: solution.support.iter().map(|support| (position[support.row], support.beta)).collect(),
        scores: solution.support.iter().map(|support| support.score).collect(),
        bias: solution.bias,
        objective: solution.objective,
        squared_norm: solution.squared_norm,
        iterations: solution.iterations,
        converged: solution.ending == Ending::Converged,
    });
    let (classes, origins) = (examples.classes.count(), crate::data::pick(&examples.origins, &rows));
    Saved { space, classes, machines: machines.collect(), origins, vectors, single_precision }.ready(job)
}

pub fn restore(bytes: &[u8], shape: Shape, job: &Job) -> Result<Box<dyn Classifier>> {
    from_bytes(bytes, |saved: &Saved| saved.fits(shape))?.ready(job)
}

impl Saved {
    pub fn is_linear(&self) -> bool {
        self.space.kernel == Kernel::Linear
    }

    fn fits(&self, shape: Shape) -> bool {
        let vectors = if self.is_linear() { self.machines.len() } else { self.origins.len() };
        let is_sound = |machine: &Machine| {
            machine.scores.len() == machine.terms.len()
                && machine.terms.iter().all(|&(vector, _)| vector < self.origins.len())
        };
        self.classes == shape.classes
            && self.classes <= super::MOST_CLASSES
            && self.machines.len() == voting::pairs(self.classes).count()
            && self.machines.iter().all(is_sound)
            && self.space.centre.len() == shape.columns
            && self.vectors.dim() == (vectors, shape.columns)
            && !matches!(self.space.kernel, Kernel::Poly { degree: 0 | 101.., .. })
    }

    fn ready(self, job: &Job) -> Result<Box<dyn Classifier>> {
        let all: Vec<usize> = (0..self.origins.len()).collect();
        let sums: Vec<&[Term]> = self.machines.iter().map(|machine| machine.terms.as_slice()).collect();
        let scorer = match (self.is_linear(), self.single_precision) {
            (true, _) => Scorer::Hyperplanes,
            (false, true) => {
                Scorer::Single(Expansion::new(&self.space, self.vectors.view(), &all, &sums, job)?)
            }
            (false, false) => {
                Scorer::Double(Expansion::new(&self.space, self.vectors.view(), &all, &sums, job)?)
            }
        };
        Ok(Box::new(Fitted { saved: self, scorer }))
    }

    /// wᵀ(x − centre) for each machine and row.
    fn project(&self, rows: ArrayView2<f64>) -> Array2<f64> {
        Array2::from_shape_fn((self.machines.len(), rows.nrows()), |(machine, row)| {
            let centred = row_of(rows, row).iter().zip(&self.space.centre).map(|(x, centre)| x - centre);
            centred.zip(row_of(self.vectors.view(), machine)).map(|(x, weight)| x * weight).sum()
        })
    }
}

impl Classifier for Fitted {
    fn score(&self, rows: ArrayView2<f64>, job: &Job) -> Result<Array2<f64>> {
        const STRIP: usize = 64;
        let biases: Vec<f64> = self.saved.machines.iter().map(|machine| machine.bias).collect();
        let columns = if biases.len() == 1 { 1 } else { self.saved.classes };
        job.afford(rows.nrows() as f64 * (columns * size_of::<f64>()) as f64, "the scores")?;
        let mut scores = Array2::zeros((rows.nrows(), columns));
        let all: Vec<usize> = (0..rows.nrows()).collect();
        let tally = |decisions: ArrayView2<f64>, out: ndarray::ArrayViewMut2<f64>| {
            voting::tally(decisions, &biases, out)
        };
        match &self.scorer {
            Scorer::Single(expansion) => {
                expansion.evaluate(Level::choose(job.simd), (rows, &all), scores.view_mut(), tally, job)?
            }
            Scorer::Double(expansion) => {
                expansion.evaluate(Level::choose(job.simd), (rows, &all), scores.view_mut(), tally, job)?
            }
            Scorer::Hyperplanes => {
                let strips =
                    rows.axis_chunks_iter(Axis(0), STRIP).zip(scores.axis_chunks_iter_mut(Axis(0), STRIP));
                job.map(strips, |(rows, out)| {
                    tally(self.saved.project(rows).view(), out);
                    Ok(())
                })?;
            }
        }
        Ok(scores)
    }

    fn cost_per_row(&self) -> f64 {
        (self.saved.vectors.nrows() * (self.saved.vectors.ncols() + 10)) as f64
    }

    fn normal_length(&self) -> Option<f64> {
        (self.saved.is_linear() && self.saved.classes == 2).then(|| self.saved.norm(0))
    }

    fn report_values(&self, report: &mut Report) {
        self.saved.report_values(report);
    }

    fn report_tables(&self, legend: &Legend, report: &mut Report, job: &Job) -> Result<()> {
        const BYTES_A_LINE: usize = 400;
        let weights = if self.saved.is_linear() { self.saved.vectors.len() } else { 0 };
        let lines =
            weights + self.saved.machines.iter().map(|machine| 1 + machine.terms.len()).sum::<usize>();
        job.afford(lines as f64 * BYTES_A_LINE as f64, &format!("a report of {lines} lines"))?;
        self.saved.report_tables(legend, report);
        Ok(())
    }

    fn save(&self) -> Result<Vec<u8>> {
        to_bytes(&self.saved)
    }
}
