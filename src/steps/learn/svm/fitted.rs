//! A trained SVM: its machines, and how it scores.

use super::problem::{Solution, StopReason};
use crate::base::{Error, Job, Result};
use crate::compute::kernel::{Expansion, Kernel, RowScratch, Space, Term};
use crate::compute::linalg::{Layer, Rows};
use crate::data::{Features, Origin, TrainingSet};
use crate::evaluate::Scores;
use crate::persist::{LearnerState, Persist, inconsistent, require};
use crate::report::Report;
use crate::steps::learn::linear_model::LinearModel;
use crate::steps::learn::multiclass::MulticlassPlan;
use crate::steps::learn::{Classifier, Legend, Pairs, Shape, SupportVector};

pub struct Machines {
    /// One for each of the plan's contests.
    pub machines: Vec<BinarySvm>,
    /// Where each distinct support vector came from.
    pub origins: Vec<Origin>,
    pub form: Form,
}

pub enum Form {
    /// The linear kernel needs only each machine's w.
    LinearModel(LinearModel),
    Vectors {
        plan: MulticlassPlan,
        space: Space,
        vectors: Rows,
        single_precision: bool,
    },
}

pub struct BinarySvm {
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

struct SvmModel {
    trained: Machines,
    /// Unless its form is planes.
    sums: Option<Sums>,
    biases: Vec<f64>,
}

pub enum Sums {
    Single(Expansion<f32>),
    Double(Expansion<f64>),
}

impl Sums {
    /// The support vectors are the chosen `rows` of `matrix`.
    pub fn new(
        space: &Space,
        matrix: &Rows,
        rows: &[usize],
        terms: &[&[Term]],
        single_precision: bool,
        job: &Job,
    ) -> Result<Self> {
        Ok(match single_precision {
            true => Self::Single(Expansion::new(space, matrix, rows, terms, job)?),
            false => Self::Double(Expansion::new(space, matrix, rows, terms, job)?),
        })
    }

    /// The scores of each classifier whose machines these are.
    pub fn score(
        &self,
        plan: MulticlassPlan,
        biases: &[f64],
        rows: &Rows,
        pairs: Pairs,
        job: &Job,
    ) -> Result<Vec<Scores>> {
        match self {
            Self::Single(sums) => plan.score_many_sums(sums, biases, rows, pairs, job),
            Self::Double(sums) => plan.score_many_sums(sums, biases, rows, pairs, job),
        }
    }
}

/// The rows that support any of the `solutions`, and for each row its position among them. They go by class, so
/// that a block of them feeds few machines.
pub fn support_rows<'a>(
    set: &TrainingSet,
    solutions: impl IntoIterator<Item = &'a Solution>,
) -> (Vec<usize>, Vec<usize>) {
    let mut is_support = vec![false; set.rows()];
    solutions.into_iter().flat_map(|solution| &solution.support).for_each(|own| is_support[own.row] = true);
    let rows: Vec<usize> = set.by_class().concat().into_iter().filter(|&row| is_support[row]).collect();
    let mut position = vec![0; set.rows()];
    rows.iter().enumerate().for_each(|(at, &row)| position[row] = at);
    (rows, position)
}

/// w = Σβᵢxᵢ for each machine of a linear kernel.
pub fn planes(space: &Space, plan: MulticlassPlan, set: &TrainingSet, solutions: &[Solution]) -> LinearModel {
    let mut layer = Layer::zeros(space.centre.clone(), solutions.len());
    for (machine, solution) in solutions.iter().enumerate() {
        layer.biases[machine] = solution.bias;
        solution.support.iter().for_each(|own| layer.add(machine, own.beta, set.features.row(own.row)));
    }
    LinearModel { plan, layer }
}

/// Gathers the solutions of the plan's problems around one set of support vectors.
pub fn assemble(
    space: Space,
    plan: MulticlassPlan,
    set: &TrainingSet,
    mut solutions: Vec<Solution>,
    job: &Job,
) -> Result<Box<dyn Classifier>> {
    let (rows, position) = support_rows(set, &solutions);
    solutions.iter_mut().for_each(|solution| solution.support.sort_by_key(|support| position[support.row]));

    let form = if space.kernel == Kernel::Linear {
        Form::LinearModel(planes(&space, plan, set, &solutions))
    } else {
        let single_precision = solutions.iter().all(|solution| solution.single_suffices);
        let vectors = set.features.select(&rows, job)?.matrix().clone();
        for solution in &mut solutions {
            let terms = solution.support.iter().map(|support| (position[support.row], support.beta));
            if let Some(score) = solution.constant {
                // The sum is the rounding error of Σβ = 0, which this bias takes out again exactly.
                solution.bias =
                    score - sum_at_own_vector(&space, &vectors, terms.collect(), single_precision, job)?;
            }
        }
        Form::Vectors { plan, space, vectors, single_precision }
    };
    let machines = solutions.into_iter().map(|solution| BinarySvm {
        terms: solution.support.iter().map(|support| (position[support.row], support.beta)).collect(),
        scores: solution.support.iter().map(|support| support.score).collect(),
        bias: solution.bias,
        objective: solution.objective,
        squared_norm: solution.squared_norm,
        iterations: solution.iterations,
        converged: solution.ending == StopReason::Converged,
    });
    Machines { machines: machines.collect(), origins: crate::data::pick(&set.origins, &rows), form }
        .ready(job)
}

/// ΣβK for one of the `terms`' own vectors, with the bits that scoring gives.
fn sum_at_own_vector(
    space: &Space,
    vectors: &Rows,
    terms: Vec<Term>,
    is_single: bool,
    job: &Job,
) -> Result<f64> {
    let Some(&(own, _)) = terms.first() else { return Ok(0.0) };
    let (all, row) = ((0..vectors.count()).collect::<Vec<_>>(), vectors.row(own).in_full(vectors.width()));
    let (mut sum, mut room) = (Vec::new(), RowScratch::new(job.simd));
    match Sums::new(space, vectors, &all, &[&terms], is_single, job)? {
        Sums::Single(sums) => sums.evaluate_one(&row, &mut sum, &mut room, job)?,
        Sums::Double(sums) => sums.evaluate_one(&row, &mut sum, &mut room, job)?,
    }
    Ok(sum[0])
}

pub fn restore(state: LearnerState, shape: Shape, job: &Job) -> Result<Box<dyn Classifier>> {
    let LearnerState::Svm(saved) = state else { return Err(inconsistent()) };
    let trained = Machines::restore(saved)?;
    require(trained.fits(shape))?;
    trained.ready(job)
}

impl Machines {
    pub fn plan(&self) -> MulticlassPlan {
        let (Form::LinearModel(LinearModel { plan, .. }) | Form::Vectors { plan, .. }) = self.form;
        plan
    }

    fn fits(&self, shape: Shape) -> bool {
        let is_sound = |machine: &BinarySvm| {
            machine.scores.len() == machine.terms.len()
                && machine.bias.is_finite()
                && machine.terms.iter().all(|&(vector, beta)| vector < self.origins.len() && beta.is_finite())
        };
        let form_fits = match &self.form {
            Form::LinearModel(planes) => planes.fits(shape),
            Form::Vectors { plan, space, vectors, .. } => {
                plan.fits(shape.classes)
                    && space.fits(shape.width)
                    && vectors.fits((self.origins.len(), shape.width))
            }
        };
        form_fits && self.machines.len() == self.plan().outputs() && self.machines.iter().all(is_sound)
    }

    fn ready(self, job: &Job) -> Result<Box<dyn Classifier>> {
        let all: Vec<usize> = (0..self.origins.len()).collect();
        let terms: Vec<&[Term]> = self.machines.iter().map(|machine| machine.terms.as_slice()).collect();
        let sums = match &self.form {
            Form::LinearModel(_) => None,
            Form::Vectors { space, vectors, single_precision, .. } => {
                Some(Sums::new(space, vectors, &all, &terms, *single_precision, job)?)
            }
        };
        let biases = self.machines.iter().map(|machine| machine.bias).collect();
        Ok(Box::new(SvmModel { trained: self, sums, biases }))
    }
}

impl SvmModel {
    fn sums(&self) -> Result<&Sums> {
        self.sums.as_ref().ok_or_else(|| Error::internal("support vectors without their sums"))
    }
}

impl Classifier for SvmModel {
    fn score(&self, features: &Features, _: &[usize], pairs: Pairs, job: &Job) -> Result<Scores> {
        match &self.trained.form {
            Form::LinearModel(planes) => planes.score(features.matrix(), pairs, job),
            Form::Vectors { plan, .. } => {
                Ok(self.sums()?.score(*plan, &self.biases, features.matrix(), pairs, job)?.swap_remove(0))
            }
        }
    }

    fn score_row(&self, row: &[f64], scores: &mut [f64], room: &mut RowScratch, job: &Job) -> Result<()> {
        if let Form::LinearModel(planes) = &self.trained.form {
            planes.score_row(row, scores, room);
            return Ok(());
        }
        let plan = self.trained.plan();
        match self.sums()? {
            Sums::Single(sums) => plan.score_row_by_sums(sums, &self.biases, row, scores, room, job),
            Sums::Double(sums) => plan.score_row_by_sums(sums, &self.biases, row, scores, room, job),
        }
    }

    fn real_support_vectors(&self) -> Vec<SupportVector> {
        self.trained.real_support_vectors()
    }

    fn votes(&self) -> bool {
        self.trained.plan().votes()
    }

    fn cost_per_row(&self) -> f64 {
        match &self.trained.form {
            Form::LinearModel(planes) => planes.cost_per_row(),
            Form::Vectors { vectors, .. } => (vectors.stored().len() + 10 * vectors.count()) as f64,
        }
    }

    fn report_values(&self, report: &mut Report) {
        self.trained.report_values(report);
    }

    fn report_details(&self, legend: &Legend, report: &mut Report, job: &Job) -> Result<()> {
        self.trained.report_details(legend, report, job)
    }

    fn state(&self) -> LearnerState {
        LearnerState::Svm(self.trained.save())
    }
}
