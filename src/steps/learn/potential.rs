//! The method of potential functions (Aizerman, Braverman and Rozonoer, 1964): g(x) = Σ qᵢK(xᵢ, x), where the
//! charge qᵢ grows each time row i is misclassified.

use ndarray::Array2;

use super::correction::{Corrected, EPOCHS, correct};
use super::linear_model::naming;
use super::multiclass::{ANY_SCHEME, MulticlassPlan, MulticlassStrategy, Problem, Terms};
use super::{Classifier, Learner, Legend, Pairs, Shape, Training};
use crate::base::{Error, Job, Result};
use crate::compute::kernel::far_sums::{far_sum, is_tiny};
use crate::compute::kernel::{
    Expansion, Kernel, KernelCache, Points, Reuse, RowScratch, Space, Term, padded,
};
use crate::compute::linalg::{Centre, Row, Rows};
use crate::compute::simd::Buffer;
use crate::data::{Features, Origin, TrainingSet, pick};
use crate::evaluate::Scores;
use crate::persist::{LearnerState, Persist, SavedPotential, inconsistent, require};
use crate::report::Report;
use crate::steps::kernels::{CACHE_MB, COEF0, DEGREE, GAMMA, KERNEL, KernelChoice, SIGMA};
use crate::steps::{Role, Step, check_memory_for_report};
use crate::syntax::options::Settings;

pub const STEP: Step = Step {
    name: "potential",
    summary: "Adds a kernel's potential around each misclassified row until no row is wrong.",
    example: "standardize | potential(gamma=0.5)",
    options: &[KERNEL, GAMMA, SIGMA, DEGREE, COEF0, EPOCHS, CACHE_MB, ANY_SCHEME],
    role: Role::Learner { build, restore, mixed: false },
};

struct Potential {
    kernel: KernelChoice,
    epochs: usize,
    scheme: MulticlassStrategy,
}

fn build(settings: &Settings) -> Result<Box<dyn Learner>> {
    let (kernel, scheme) = (KernelChoice::read(settings)?, MulticlassStrategy::read(settings)?);
    Ok(Box::new(Potential { kernel, epochs: settings.get("epochs")?, scheme }))
}

impl Learner for Potential {
    fn cost(&self, rows: usize, width: f64) -> f64 {
        (rows as f64).powi(2) * (width + 10.0) / 10.0
    }

    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        let (plan, mut space) = (self.scheme.plan(set), self.kernel.space(STEP.name, set, job)?);
        if space.kernel == Kernel::Linear {
            // There is no bias to absorb a move of the origin.
            space.centre = Centre::origin(space.centre.width(), space.centre.is_sparse());
        }
        let bytes_a_row = 16.0 * set.features.encoded_a_row() + 32.0 * plan.outputs_together() as f64;
        job.check_memory(bytes_a_row * set.rows() as f64, "the potentials")?;
        plan.check_memory(500.0, job)?;
        let kept = Terms::default();
        let solved = plan.solve(set, bytes_a_row, job, |problem, job| {
            let points = Points::new(&space, set.features.matrix(), &problem.rows, job)?;
            let (charges, training) = job.with_scratch(|arena| self.train(&points, problem, arena, job))?;
            kept.add(charges.iter().map(Vec::len).sum(), job)?;
            Ok((charges, training))
        })?;
        let (charges, trainings): (Vec<_>, Vec<_>) = solved.into_iter().unzip();
        let (mut charges, training) = (charges.concat(), Training::total(trainings));
        let remedy = "this kernel may not separate the classes, so it kept the best charges that it saw; \
                      use `svm`, or a narrower `rbf` kernel, or raise `epochs`";
        training.warn(STEP.name, remedy, job);

        let mut rows: Vec<usize> = charges.iter().flatten().map(|&(row, _)| row).collect();
        rows.sort_unstable();
        rows.dedup();
        charges.iter_mut().flatten().for_each(|(row, _)| *row = rows.partition_point(|other| other < row));
        let vectors = set.features.select(&rows, job)?.matrix().clone();
        Charges { plan, space, vectors, origins: pick(&set.origins, &rows), charges, training }.ready(job)
    }
}

impl Potential {
    /// Each output's charged rows, numbered as the examples.
    fn train(
        &self,
        points: &Points<f64>,
        problem: &Problem,
        arena: &mut Buffer<f64>,
        job: &Job,
    ) -> Result<(Vec<Vec<Term>>, Training)> {
        let count = problem.rows.len();
        let strongest = (0..count).map(|at| points.diagonal(at).abs()).fold(0.0, f64::max);
        if !(strongest * 1e20).is_finite() {
            return Err(Error::data("the kernel's values overflow")
                .try_this("put `standardize` before `potential`, or lower `degree` or `gamma`"));
        }
        let arena = arena.room_for(KernelCache::<f64>::arena_len(
            count,
            job.share_of(self.kernel.cache_bytes(count, job)),
        ))?;
        let kernel = KernelCache::new(job.simd, points, (0..count).collect(), arena, job)?;
        let (zeros, stride) = (vec![0.0; problem.outputs * padded(count)], padded(count));
        let mut field =
            Field { kernel, stride, charges: zeros.clone(), potentials: zeros, strongest, noise: 0.0 };
        let (charges, training) = correct(&mut field, problem, self.epochs, job)?;
        let terms = |own: &[f64]| {
            problem.rows.iter().copied().zip(own.iter().copied()).filter(|term| term.1 != 0.0).collect()
        };
        Ok((charges.chunks(stride).map(terms).collect(), training))
    }
}

/// The charge and the potential at each training row, output after output.
struct Field<'a> {
    kernel: KernelCache<'a, f64>,
    stride: usize,
    charges: Vec<f64>,
    potentials: Vec<f64>,
    strongest: f64,
    noise: f64,
}

impl Corrected for Field<'_> {
    fn outputs(&self, at: usize, out: &mut [f64]) {
        out.iter_mut()
            .enumerate()
            .for_each(|(output, out)| *out = self.potentials[output * self.stride + at]);
    }

    fn add(&mut self, at: usize, output: usize, step: f64, job: &Job) -> Result<()> {
        self.charges[output * self.stride + at] += step;
        self.noise += 4.0 * f64::EPSILON * step.abs() * self.strongest;
        self.kernel.add_to(
            &mut self.potentials[output * self.stride..][..self.stride],
            &[(at, step, Reuse::Likely)],
            job,
        )
    }

    fn parameters(&self) -> Vec<f64> {
        self.charges.clone()
    }

    fn noise(&self) -> f64 {
        self.noise
    }
}

struct Charges {
    plan: MulticlassPlan,
    space: Space,
    vectors: Rows,
    origins: Vec<Origin>,
    /// For each output, positions among the vectors with their charges.
    charges: Vec<Vec<Term>>,
    training: Training,
}

struct PotentialModel {
    charged: Charges,
    sums: Expansion<f64>,
}

fn restore(state: LearnerState, shape: Shape, job: &Job) -> Result<Box<dyn Classifier>> {
    let LearnerState::Potential(saved) = state else { return Err(inconsistent()) };
    let fits = |saved: &Charges| {
        saved.plan.fits(shape.classes)
            && saved.space.fits(shape.width)
            && saved.vectors.fits((saved.origins.len(), shape.width))
            && saved.charges.len() == saved.plan.outputs()
            && saved
                .charges
                .iter()
                .flatten()
                .all(|&(vector, charge)| vector < saved.origins.len() && charge.is_finite())
    };
    let charged = Charges::restore(saved)?;
    require(fits(&charged))?;
    charged.ready(job)
}

impl Persist for Charges {
    type Saved = SavedPotential;

    fn save(&self) -> SavedPotential {
        SavedPotential {
            plan: self.plan.save(),
            space: self.space.save(),
            vectors: self.vectors.save(),
            origins: self.origins.save(),
            charges: self.charges.clone(),
            training: self.training.save(),
        }
    }

    fn restore(saved: SavedPotential) -> Result<Self> {
        Ok(Self {
            plan: MulticlassPlan::restore(saved.plan)?,
            space: Space::restore(saved.space)?,
            vectors: Rows::restore(saved.vectors)?,
            origins: Vec::restore(saved.origins)?,
            charges: saved.charges,
            training: Training::restore(saved.training)?,
        })
    }
}

impl Charges {
    fn ready(self, job: &Job) -> Result<Box<dyn Classifier>> {
        let (all, terms): (Vec<_>, Vec<_>) =
            ((0..self.origins.len()).collect(), self.charges.iter().map(Vec::as_slice).collect());
        let sums = Expansion::new(&self.space, &self.vectors, &all, &terms, job)?;
        Ok(Box::new(PotentialModel { charged: self, sums }))
    }
}

impl PotentialModel {
    /// Recomputes the `outputs` whose charges are all far from the row, so that the nearest ones decide.
    fn mend_far(&self, row: Row, outputs: &mut [f64]) {
        let Charges { space: Space { kernel: Kernel::Rbf { gamma }, .. }, vectors, charges, .. } =
            &self.charged
        else {
            return;
        };
        for (output, terms) in outputs.iter_mut().zip(charges).filter(|(output, _)| is_tiny(**output)) {
            *output = far_sum(*gamma, vectors, terms, row).unwrap_or(*output);
        }
    }
}

impl Classifier for PotentialModel {
    fn score(&self, features: &Features, _: &[usize], pairs: Pairs, job: &Job) -> Result<Scores> {
        const VALUES: usize = 1 << 22;
        let (plan, matrix) = (self.charged.plan, features.matrix());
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
                self.mend_far(matrix.row(rows[at]), outputs);
            })?;
            Ok((rows.to_vec(), scores))
        };
        let parts = all.chunks(VALUES.div_ceil(width)).map(score).collect::<Result<_>>()?;
        Ok(Scores::gather((all.len(), plan.score_columns()), parts))
    }

    fn score_row(&self, row: &[f64], scores: &mut [f64], room: &mut RowScratch, job: &Job) -> Result<()> {
        let mut outputs = std::mem::take(&mut room.spare[0]);
        self.sums.evaluate_one(row, &mut outputs, room, job)?;
        self.mend_far(Row::Dense(row), &mut outputs);
        room.spare[0] = outputs;
        self.charged.plan.tally_one(&[], scores, room);
        Ok(())
    }

    fn votes(&self) -> bool {
        self.charged.plan.votes()
    }

    fn cost_per_row(&self) -> f64 {
        (self.charged.vectors.stored().len() + 10 * self.charged.origins.len()) as f64
    }

    fn report_values(&self, report: &mut Report) {
        self.charged.training.report(report);
        report.put("gamma", self.charged.space.kernel.gamma());
        report.put("charged_rows", self.charged.origins.len());
    }

    fn report_details(&self, legend: &Legend, report: &mut Report, job: &Job) -> Result<()> {
        let Charges { plan, charges, origins, .. } = &self.charged;
        check_memory_for_report(charges.iter().map(Vec::len).sum(), job)?;
        let contests = plan.contests().collect::<Vec<_>>();
        let lines = || {
            contests
                .iter()
                .zip(charges)
                .flat_map(|(&contest, own)| own.iter().map(move |&term| (contest, term)))
        };
        let table = naming(lines().map(|line| line.0), legend.classes)
            .with_column("row", lines().map(|(_, (vector, _))| origins[vector].row.saturating_add(1)))
            .with_column("charge", lines().map(|(_, (_, charge))| charge));
        report.put_table("charges", table);
        Ok(())
    }

    fn state(&self) -> LearnerState {
        LearnerState::Potential(self.charged.save())
    }
}
