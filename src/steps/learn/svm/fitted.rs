//! A trained SVM: its binary SVMs, and how it scores.

use super::problem::{StopReason, SvmSolution};
use crate::base::{Error, Job, Result};
use crate::compute::kernel::{Kernel, KernelExpansion, KernelSpace, RowScratch, Term};
use crate::compute::linalg::{LinearLayer, Row, Rows};
use crate::data::{Features, Origin, TrainingSet};
use crate::evaluate::Scores;
use crate::persist::{LearnerState, Persist, inconsistent, require};
use crate::report::Report;
use crate::steps::learn::linear_model::LinearModel;
use crate::steps::learn::multiclass::MulticlassPlan;
use crate::steps::learn::{Classifier, PairOutputs, ProblemShape, ReportContext, SupportVector};

pub struct SvmParameters {
    /// One for each of the plan's binary tasks.
    pub svms: Vec<BinarySvm>,
    /// Where each distinct support vector came from.
    pub origins: Vec<Origin>,
    pub form: SvmForm,
}

pub enum SvmForm {
    /// The linear kernel needs only each binary SVM's w.
    LinearModel(LinearModel),
    Vectors {
        plan: MulticlassPlan,
        space: KernelSpace,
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
    parameters: SvmParameters,
    /// None for the linear kernel.
    sums: Option<KernelSums>,
    biases: Vec<f64>,
}

pub enum KernelSums {
    Single(KernelExpansion<f32>),
    Double(KernelExpansion<f64>),
}

impl KernelSums {
    /// The support vectors are the chosen `rows` of `matrix`.
    pub fn new(
        space: &KernelSpace,
        matrix: &Rows,
        rows: &[usize],
        terms: &[&[Term]],
        single_precision: bool,
        job: &Job,
    ) -> Result<Self> {
        Ok(match single_precision {
            true => Self::Single(KernelExpansion::new(space, matrix, rows, terms, job)?),
            false => Self::Double(KernelExpansion::new(space, matrix, rows, terms, job)?),
        })
    }

    /// The scores of each classifier that these binary SVMs belong to.
    pub fn score(
        &self,
        plan: MulticlassPlan,
        biases: &[f64],
        rows: &Rows,
        pairs: PairOutputs,
        job: &Job,
    ) -> Result<Vec<Scores>> {
        match self {
            Self::Single(sums) => plan.score_many_sums(sums, biases, rows, pairs, job),
            Self::Double(sums) => plan.score_many_sums(sums, biases, rows, pairs, job),
        }
    }
}

/// The rows that support any of the `solutions`, and for each row its position among them. They go by class, so that a
/// block of them feeds few binary SVMs.
pub fn support_rows<'a>(
    set: &TrainingSet,
    solutions: impl IntoIterator<Item = &'a SvmSolution>,
) -> (Vec<usize>, Vec<usize>) {
    let mut is_support = vec![false; set.rows()];
    solutions.into_iter().flat_map(|solution| &solution.support).for_each(|own| is_support[own.row] = true);
    let rows: Vec<usize> = set.by_class().concat().into_iter().filter(|&row| is_support[row]).collect();
    let mut position = vec![0; set.rows()];
    rows.iter().enumerate().for_each(|(at, &row)| position[row] = at);
    (rows, position)
}

/// w = Σβᵢxᵢ for each binary SVM of a linear kernel.
pub fn linear_model(
    space: &KernelSpace,
    plan: MulticlassPlan,
    set: &TrainingSet,
    solutions: &[SvmSolution],
) -> LinearModel {
    let mut layer = LinearLayer::zeros(space.centre.clone(), solutions.len());
    for (svm, solution) in solutions.iter().enumerate() {
        layer.biases[svm] = solution.bias;
        solution.support.iter().for_each(|own| layer.add(svm, own.beta, set.features.row(own.row)));
    }
    LinearModel { plan, layer }
}

/// Gathers the solutions of the plan's problems around one set of support vectors.
pub fn assemble(
    space: KernelSpace,
    plan: MulticlassPlan,
    set: &TrainingSet,
    mut solutions: Vec<SvmSolution>,
    job: &Job,
) -> Result<Box<dyn Classifier>> {
    let (rows, position) = support_rows(set, &solutions);
    solutions.iter_mut().for_each(|solution| solution.support.sort_by_key(|support| position[support.row]));

    let form = if space.kernel == Kernel::Linear {
        SvmForm::LinearModel(linear_model(&space, plan, set, &solutions))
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
        SvmForm::Vectors { plan, space, vectors, single_precision }
    };
    let svms = solutions.into_iter().map(|solution| BinarySvm {
        terms: solution.support.iter().map(|support| (position[support.row], support.beta)).collect(),
        scores: solution.support.iter().map(|support| support.score).collect(),
        bias: solution.bias,
        objective: solution.objective,
        squared_norm: solution.squared_norm,
        iterations: solution.iterations,
        converged: solution.stop_reason == StopReason::Converged,
    });
    SvmParameters { svms: svms.collect(), origins: crate::data::pick(&set.origins, &rows), form }.ready(job)
}

/// ΣβK for one of the `terms`' own vectors, with the bits that scoring gives.
fn sum_at_own_vector(
    space: &KernelSpace,
    vectors: &Rows,
    terms: Vec<Term>,
    is_single: bool,
    job: &Job,
) -> Result<f64> {
    let Some(&(own, _)) = terms.first() else { return Ok(0.0) };
    let (all, row) = ((0..vectors.count()).collect::<Vec<_>>(), vectors.row(own));
    let (mut sum, mut scratch) = (Vec::new(), RowScratch::new(job.simd));
    match KernelSums::new(space, vectors, &all, &[&terms], is_single, job)? {
        KernelSums::Single(sums) => sums.evaluate_one(row, &mut sum, &mut scratch, job)?,
        KernelSums::Double(sums) => sums.evaluate_one(row, &mut sum, &mut scratch, job)?,
    }
    Ok(sum[0])
}

pub fn restore(state: LearnerState, shape: ProblemShape, job: &Job) -> Result<Box<dyn Classifier>> {
    let LearnerState::Svm(saved) = state else { return Err(inconsistent()) };
    let parameters = SvmParameters::restore(saved)?;
    require(parameters.is_valid_for(shape))?;
    parameters.ready(job)
}

impl SvmParameters {
    pub fn plan(&self) -> MulticlassPlan {
        let (SvmForm::LinearModel(LinearModel { plan, .. }) | SvmForm::Vectors { plan, .. }) = self.form;
        plan
    }

    fn is_valid_for(&self, shape: ProblemShape) -> bool {
        let is_valid = |svm: &BinarySvm| {
            svm.scores.len() == svm.terms.len()
                && svm.bias.is_finite()
                && svm.terms.iter().all(|&(vector, beta)| vector < self.origins.len() && beta.is_finite())
        };
        let is_valid_form = match &self.form {
            SvmForm::LinearModel(linear) => linear.is_valid_for(shape),
            SvmForm::Vectors { plan, space, vectors, .. } => {
                plan.is_valid_for(shape.classes)
                    && space.is_valid_for(shape.width)
                    && vectors.is_valid_for((self.origins.len(), shape.width))
            }
        };
        is_valid_form && self.svms.len() == self.plan().outputs() && self.svms.iter().all(is_valid)
    }

    fn ready(self, job: &Job) -> Result<Box<dyn Classifier>> {
        let all: Vec<usize> = (0..self.origins.len()).collect();
        let terms: Vec<&[Term]> = self.svms.iter().map(|svm| svm.terms.as_slice()).collect();
        let sums = match &self.form {
            SvmForm::LinearModel(_) => None,
            SvmForm::Vectors { space, vectors, single_precision, .. } => {
                Some(KernelSums::new(space, vectors, &all, &terms, *single_precision, job)?)
            }
        };
        let biases = self.svms.iter().map(|svm| svm.bias).collect();
        Ok(Box::new(SvmModel { parameters: self, sums, biases }))
    }
}

impl SvmModel {
    fn sums(&self) -> Result<&KernelSums> {
        self.sums.as_ref().ok_or_else(|| Error::internal("support vectors without their sums"))
    }
}

impl Classifier for SvmModel {
    fn score(&self, features: &Features, _: &[usize], pairs: PairOutputs, job: &Job) -> Result<Scores> {
        match &self.parameters.form {
            SvmForm::LinearModel(linear) => linear.score(features.matrix(), pairs, job),
            SvmForm::Vectors { plan, .. } => {
                Ok(self.sums()?.score(*plan, &self.biases, features.matrix(), pairs, job)?.swap_remove(0))
            }
        }
    }

    fn score_row(&self, row: Row, scores: &mut [f64], scratch: &mut RowScratch, job: &Job) -> Result<()> {
        if let SvmForm::LinearModel(linear) = &self.parameters.form {
            linear.score_row(row, scores, scratch);
            return Ok(());
        }
        let plan = self.parameters.plan();
        match self.sums()? {
            KernelSums::Single(sums) => plan.score_row_by_sums(sums, &self.biases, row, scores, scratch, job),
            KernelSums::Double(sums) => plan.score_row_by_sums(sums, &self.biases, row, scores, scratch, job),
        }
    }

    fn real_support_vectors(&self) -> Vec<SupportVector> {
        self.parameters.real_support_vectors()
    }

    fn votes(&self) -> bool {
        self.parameters.plan().votes()
    }

    fn cost_per_row(&self) -> f64 {
        match &self.parameters.form {
            SvmForm::LinearModel(linear) => linear.cost_per_row(),
            SvmForm::Vectors { vectors, .. } => (vectors.stored().len() + 10 * vectors.count()) as f64,
        }
    }

    fn report_values(&self, report: &mut Report) {
        self.parameters.report_values(report);
    }

    fn report_details(&self, context: &ReportContext, report: &mut Report, job: &Job) -> Result<()> {
        self.parameters.report_details(context, report, job)
    }

    fn state(&self) -> LearnerState {
        LearnerState::Svm(self.parameters.save())
    }
}
