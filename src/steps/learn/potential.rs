//! The method of potential functions (Aizerman, Braverman and Rozonoer, 1964): g(x) = Σ qᵢK(xᵢ, x), where the dual
//! coefficient qᵢ, reported as `charge`, grows each time row i is misclassified.

use ndarray::Array2;

use super::correction::{EPOCHS, ErrorCorrecting, correct_errors};
use super::linear_model::task_columns;
use super::multiclass::{ANY_STRATEGY, MulticlassPlan, MulticlassStrategy, Subproblem, TermCounter};
use super::{Classifier, Learner, PairOutputs, ProblemShape, ReportContext, TrainingSummary};
use crate::base::{Error, Job, Result};
use crate::compute::kernel::far_sums::{far_sum, is_tiny};
use crate::compute::kernel::{
    Kernel, KernelCache, KernelExpansion, KernelPoints, KernelSpace, Reuse, RowScratch, Term, padded,
};
use crate::compute::linalg::{Centre, Row, Rows};
use crate::compute::simd::AlignedBuffer;
use crate::data::{Features, Origin, TrainingSet, pick};
use crate::evaluate::Scores;
use crate::persist::{LearnerState, Persist, SavedPotential, inconsistent, require};
use crate::report::Report;
use crate::steps::kernels::{CACHE_MB, COEF0, DEGREE, GAMMA, KERNEL, KernelChoice, SIGMA};
use crate::steps::{Role, Step, check_memory_for_report};
use crate::syntax::options::Settings;

pub const STEP: Step = Step {
    name: "potential",
    summary: "A kernel perceptron: adds a kernel function centred on each misclassified row until no row is misclassified.",
    example: "standardize | potential(gamma=0.5)",
    options: &[KERNEL, GAMMA, SIGMA, DEGREE, COEF0, EPOCHS, CACHE_MB, ANY_STRATEGY],
    role: Role::Learner { build, restore, takes_raw_features: false },
};

struct Potential {
    kernel: KernelChoice,
    epochs: usize,
    strategy: MulticlassStrategy,
}

fn build(settings: &Settings) -> Result<Box<dyn Learner>> {
    let (kernel, strategy) = (KernelChoice::read(settings)?, MulticlassStrategy::read(settings)?);
    Ok(Box::new(Potential { kernel, epochs: settings.get("epochs")?, strategy }))
}

impl Learner for Potential {
    fn cost(&self, rows: usize, width: f64) -> f64 {
        (rows as f64).powi(2) * (width + 10.0) / 10.0
    }

    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        let (plan, mut space) = (self.strategy.plan(set), self.kernel.space(STEP.name, set, job)?);
        if space.kernel == Kernel::Linear {
            // There is no bias to absorb a move of the origin.
            space.centre = Centre::origin(space.centre.width(), space.centre.is_sparse());
        }
        let bytes_per_row =
            16.0 * set.features.encoded_values_per_row() + 32.0 * plan.outputs_together() as f64;
        job.check_memory(bytes_per_row * set.rows() as f64, "the potentials")?;
        plan.check_memory(500.0, job)?;
        let kept = TermCounter::default();
        let solved = plan.solve(set, bytes_per_row, job, |problem, job| {
            let points = KernelPoints::new(&space, set.features.matrix(), &problem.rows, job)?;
            let (coefficients, training) =
                job.with_scratch(|arena| self.train(&points, problem, arena, job))?;
            kept.add(coefficients.iter().map(Vec::len).sum(), job)?;
            Ok((coefficients, training))
        })?;
        let (coefficients, summaries): (Vec<_>, Vec<_>) = solved.into_iter().unzip();
        let (mut coefficients, training) = (coefficients.concat(), TrainingSummary::total(summaries));
        let remedy = "this kernel may not separate the classes, so it kept the best coefficients that it saw; \
                      use `svm`, or a narrower `rbf` kernel, or raise `epochs`";
        training.warn(STEP.name, remedy, job);

        let mut rows: Vec<usize> = coefficients.iter().flatten().map(|&(row, _)| row).collect();
        rows.sort_unstable();
        rows.dedup();
        coefficients
            .iter_mut()
            .flatten()
            .for_each(|(row, _)| *row = rows.partition_point(|other| other < row));
        let vectors = set.features.select(&rows, job)?.matrix().clone();
        PotentialParameters {
            plan,
            space,
            vectors,
            origins: pick(&set.origins, &rows),
            coefficients,
            training,
        }
        .ready(job)
    }
}

impl Potential {
    /// Each output's rows with a nonzero dual coefficient, numbered as in the training set.
    fn train(
        &self,
        points: &KernelPoints<f64>,
        problem: &Subproblem,
        arena: &mut AlignedBuffer<f64>,
        job: &Job,
    ) -> Result<(Vec<Vec<Term>>, TrainingSummary)> {
        let count = problem.rows.len();
        let max_diagonal = (0..count).map(|at| points.diagonal(at).abs()).fold(0.0, f64::max);
        if !(max_diagonal * 1e20).is_finite() {
            return Err(Error::data("the kernel's values overflow")
                .with_remedy("put `standardize` before `potential`, or lower `degree` or `gamma`"));
        }
        let arena = arena.ensure_len(KernelCache::<f64>::arena_len(
            count,
            job.share_of(self.kernel.cache_bytes(count, job)),
        ))?;
        let kernel = KernelCache::new(job.simd, points, (0..count).collect(), arena, job)?;
        let (zeros, stride) = (vec![0.0; problem.outputs * padded(count)], padded(count));
        let mut field = PotentialField {
            kernel,
            stride,
            coefficients: zeros.clone(),
            potentials: zeros,
            max_diagonal,
            noise: 0.0,
        };
        let (coefficients, training) = correct_errors(&mut field, problem, self.epochs, job)?;
        let terms = |own: &[f64]| {
            problem.rows.iter().copied().zip(own.iter().copied()).filter(|term| term.1 != 0.0).collect()
        };
        Ok((coefficients.chunks(stride).map(terms).collect(), training))
    }
}

/// The dual coefficient and the potential at each training row, output after output.
struct PotentialField<'a> {
    kernel: KernelCache<'a, f64>,
    stride: usize,
    coefficients: Vec<f64>,
    potentials: Vec<f64>,
    max_diagonal: f64,
    noise: f64,
}

impl ErrorCorrecting for PotentialField<'_> {
    fn outputs(&self, at: usize, out: &mut [f64]) {
        out.iter_mut()
            .enumerate()
            .for_each(|(output, out)| *out = self.potentials[output * self.stride + at]);
    }

    fn add(&mut self, at: usize, output: usize, step: f64, job: &Job) -> Result<()> {
        self.coefficients[output * self.stride + at] += step;
        self.noise += 4.0 * f64::EPSILON * step.abs() * self.max_diagonal;
        self.kernel.add_to(
            &mut self.potentials[output * self.stride..][..self.stride],
            &[(at, step, Reuse::Likely)],
            job,
        )
    }

    fn parameters(&self) -> Vec<f64> {
        self.coefficients.clone()
    }

    fn noise(&self) -> f64 {
        self.noise
    }
}

struct PotentialParameters {
    plan: MulticlassPlan,
    space: KernelSpace,
    vectors: Rows,
    origins: Vec<Origin>,
    /// For each output, positions among the vectors with their dual coefficients.
    coefficients: Vec<Vec<Term>>,
    training: TrainingSummary,
}

struct PotentialModel {
    parameters: PotentialParameters,
    sums: KernelExpansion<f64>,
}

fn restore(state: LearnerState, shape: ProblemShape, job: &Job) -> Result<Box<dyn Classifier>> {
    let LearnerState::Potential(saved) = state else { return Err(inconsistent()) };
    let is_valid = |saved: &PotentialParameters| {
        saved.plan.is_valid_for(shape.classes)
            && saved.space.is_valid_for(shape.width)
            && saved.vectors.is_valid_for((saved.origins.len(), shape.width))
            && saved.coefficients.len() == saved.plan.outputs()
            && saved
                .coefficients
                .iter()
                .flatten()
                .all(|&(vector, coefficient)| vector < saved.origins.len() && coefficient.is_finite())
    };
    let parameters = PotentialParameters::restore(saved)?;
    require(is_valid(&parameters))?;
    parameters.ready(job)
}

impl Persist for PotentialParameters {
    type Saved = SavedPotential;

    fn save(&self) -> SavedPotential {
        SavedPotential {
            plan: self.plan.save(),
            space: self.space.save(),
            vectors: self.vectors.save(),
            origins: self.origins.save(),
            charges: self.coefficients.clone(),
            training: self.training.save(),
        }
    }

    fn restore(saved: SavedPotential) -> Result<Self> {
        Ok(Self {
            plan: MulticlassPlan::restore(saved.plan)?,
            space: KernelSpace::restore(saved.space)?,
            vectors: Rows::restore(saved.vectors)?,
            origins: Vec::restore(saved.origins)?,
            coefficients: saved.charges,
            training: TrainingSummary::restore(saved.training)?,
        })
    }
}

impl PotentialParameters {
    fn ready(self, job: &Job) -> Result<Box<dyn Classifier>> {
        let (all, terms): (Vec<_>, Vec<_>) =
            ((0..self.origins.len()).collect(), self.coefficients.iter().map(Vec::as_slice).collect());
        let sums = KernelExpansion::new(&self.space, &self.vectors, &all, &terms, job)?;
        Ok(Box::new(PotentialModel { parameters: self, sums }))
    }
}

impl PotentialModel {
    /// Recomputes the `outputs` whose vectors are all far from the row, so that the nearest ones decide.
    fn recompute_far(&self, row: Row, outputs: &mut [f64]) {
        let PotentialParameters {
            space: KernelSpace { kernel: Kernel::Rbf { gamma }, .. },
            vectors,
            coefficients,
            ..
        } = &self.parameters
        else {
            return;
        };
        for (output, terms) in outputs.iter_mut().zip(coefficients).filter(|(output, _)| is_tiny(**output)) {
            *output = far_sum(*gamma, vectors, terms, row).unwrap_or(*output);
        }
    }
}

impl Classifier for PotentialModel {
    fn score(&self, features: &Features, _: &[usize], pairs: PairOutputs, job: &Job) -> Result<Scores> {
        const VALUES: usize = 1 << 22;
        let (plan, matrix) = (self.parameters.plan, features.matrix());
        let (all, width) = ((0..matrix.count()).collect::<Vec<_>>(), plan.outputs());
        let score = |rows: &[usize]| {
            let zeros = job.zeroed(rows.len(), width, "the potentials")?;
            let mut sums = Array2::from_shape_vec((rows.len(), width), zeros).map_err(Error::internal)?;
            let level = job.simd;
            self.sums.evaluate(
                level,
                matrix,
                rows,
                sums.view_mut(),
                |own, mut out| out.assign(&own.t()),
                job,
            )?;
            let scores = plan.score_rows(rows.len(), pairs, job, |at, outputs, _| {
                outputs.iter_mut().zip(sums.row(at)).for_each(|(output, sum)| *output = *sum);
                self.recompute_far(matrix.row(rows[at]), outputs);
            })?;
            Ok((rows.to_vec(), scores))
        };
        let parts = all.chunks(VALUES.div_ceil(width)).map(score).collect::<Result<_>>()?;
        Ok(Scores::gather((all.len(), plan.score_columns()), parts))
    }

    fn score_row(&self, row: Row, scores: &mut [f64], scratch: &mut RowScratch, job: &Job) -> Result<()> {
        let mut outputs = std::mem::take(&mut scratch.buffers[0]);
        self.sums.evaluate_one(row, &mut outputs, scratch, job)?;
        self.recompute_far(row, &mut outputs);
        scratch.buffers[0] = outputs;
        self.parameters.plan.to_row_scores(&[], scores, scratch);
        Ok(())
    }

    fn votes(&self) -> bool {
        self.parameters.plan.votes()
    }

    fn cost_per_row(&self) -> f64 {
        (self.parameters.vectors.stored().len() + 10 * self.parameters.origins.len()) as f64
    }

    fn report_values(&self, report: &mut Report) {
        self.parameters.training.report(report);
        report.put("gamma", self.parameters.space.kernel.gamma());
        report.put("charged_rows", self.parameters.origins.len());
    }

    fn report_details(&self, context: &ReportContext, report: &mut Report, job: &Job) -> Result<()> {
        let PotentialParameters { plan, coefficients, origins, .. } = &self.parameters;
        check_memory_for_report(coefficients.iter().map(Vec::len).sum(), job)?;
        let tasks = plan.tasks().collect::<Vec<_>>();
        let lines = || {
            tasks.iter().zip(coefficients).flat_map(|(&task, own)| own.iter().map(move |&term| (task, term)))
        };
        let table = task_columns(lines().map(|line| line.0), context.classes)
            .with_column("row", lines().map(|(_, (vector, _))| origins[vector].row() + 1))
            .with_column("charge", lines().map(|(_, (_, coefficient))| coefficient));
        report.put_table("charges", table);
        Ok(())
    }

    fn state(&self) -> LearnerState {
        LearnerState::Potential(self.parameters.save())
    }
}
