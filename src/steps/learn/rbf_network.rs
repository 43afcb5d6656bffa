//! A network of radial basis functions (Moody and Darken, 1989): Gaussian RBF features on k-means centres, and a linear
//! output by least squares.

use super::linear::least_squares::{LeastSquares, RIDGE};
use super::linear_model::{LinearModel, task_columns};
use super::multiclass::{ANY_STRATEGY, MulticlassStrategy};
use super::{Classifier, Learner, PairOutputs, ProblemShape, ReportContext, TrainingSummary};
use crate::base::{Job, Result};
use crate::compute::kernel::{KernelExpansion, RowScratch, Term};
use crate::compute::linalg::Centre;
use crate::compute::linalg::Row;
use crate::data::{Features, TrainingSet};
use crate::evaluate::Scores;
use crate::persist::{LearnerState, Persist, SavedRbfNetwork, inconsistent, require};
use crate::report::Report;
use crate::steps::kernels::GAMMA;
use crate::steps::rbf_features::{CENTERS, RbfFeatures, RbfOptions};
use crate::steps::{Role, Step, check_memory_for_report, wide_columns};
use crate::syntax::options::Settings;

pub const STEP: Step = Step {
    name: "rbf_network",
    summary: "A network of Gaussian units on k-means centres, with a least-squares output.",
    example: "standardize | rbf_network(centers=50)",
    options: &[CENTERS, GAMMA, RIDGE.or("1e-6"), ANY_STRATEGY],
    role: Role::Learner { build, restore, takes_raw_features: false },
};

struct RbfNetwork {
    options: RbfOptions,
    output: LeastSquares,
}

fn build(settings: &Settings) -> Result<Box<dyn Learner>> {
    let output =
        LeastSquares { ridge: settings.get("ridge")?, strategy: MulticlassStrategy::read(settings)? };
    Ok(Box::new(RbfNetwork { options: RbfOptions::read(settings), output }))
}

impl Learner for RbfNetwork {
    /// k-means, and then least squares on the centres' features.
    fn cost(&self, rows: usize, width: f64) -> f64 {
        let centres = self.options.count(rows) as f64;
        rows as f64 * centres * (30.0 * width + centres)
    }

    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        wide_columns::check(set, job)?;
        let matrix = set.features.matrix();
        let rbf = self.options.fit_features(STEP.name, matrix, &set.weights, job)?;
        let hidden = TrainingSet {
            features: Features::new(rbf.columns(), rbf.values(&rbf.identity(job)?, matrix, job)?),
            ..set.clone()
        };
        let output = self.output.train(STEP.name, &hidden, Centre::origin(rbf.count(), false), job)?;
        RbfLayers { rbf, output: output.model, training: output.training }.ready(job)
    }
}

struct RbfLayers {
    rbf: RbfFeatures,
    output: LinearModel,
    training: TrainingSummary,
}

struct RbfNetworkModel {
    layers: RbfLayers,
    sums: KernelExpansion<f64>,
    biases: Vec<f64>,
}

fn restore(state: LearnerState, shape: ProblemShape, job: &Job) -> Result<Box<dyn Classifier>> {
    let LearnerState::RbfNetwork(saved) = state else { return Err(inconsistent()) };
    let layers = RbfLayers::restore(saved)?;
    require(
        layers.rbf.is_valid_for(shape.width)
            && layers.output.is_valid_for(ProblemShape { width: layers.rbf.count(), ..shape }),
    )?;
    layers.ready(job)
}

impl Persist for RbfLayers {
    type Saved = SavedRbfNetwork;

    fn save(&self) -> SavedRbfNetwork {
        SavedRbfNetwork { bumps: self.rbf.save(), output: self.output.save(), training: self.training.save() }
    }

    fn restore(saved: SavedRbfNetwork) -> Result<Self> {
        Ok(Self {
            rbf: RbfFeatures::restore(saved.bumps)?,
            output: LinearModel::restore(saved.output)?,
            training: TrainingSummary::restore(saved.training)?,
        })
    }
}

impl RbfLayers {
    fn ready(self, job: &Job) -> Result<Box<dyn Classifier>> {
        let hyperplanes = (0..self.output.layer.outputs()).map(|output| self.output.layer.hyperplane(output));
        let (terms, biases): (Vec<Vec<Term>>, _) =
            hyperplanes.map(|(weights, bias)| (weights.into_iter().enumerate().collect(), bias)).unzip();
        Ok(Box::new(RbfNetworkModel { sums: self.rbf.expansion(&terms, job)?, biases, layers: self }))
    }
}

impl Classifier for RbfNetworkModel {
    fn score(&self, features: &Features, _: &[usize], pairs: PairOutputs, job: &Job) -> Result<Scores> {
        self.layers.output.plan.score_sums(&self.sums, &self.biases, features.matrix(), pairs, job)
    }

    fn score_row(&self, row: Row, scores: &mut [f64], scratch: &mut RowScratch, job: &Job) -> Result<()> {
        self.layers.output.plan.score_row_by_sums(&self.sums, &self.biases, row, scores, scratch, job)
    }

    fn votes(&self) -> bool {
        self.layers.output.plan.votes()
    }

    fn cost_per_row(&self) -> f64 {
        (self.layers.rbf.count() * (self.layers.rbf.space.centre.width() + 10 + self.biases.len())) as f64
    }

    fn report_values(&self, report: &mut Report) {
        self.layers.training.report(report);
        report.put("gamma", self.layers.rbf.space.kernel.gamma());
        report.put("centers", self.layers.rbf.count());
        if let [only] = self.biases[..] {
            report.put("bias", only);
        }
    }

    fn report_details(&self, context: &ReportContext, report: &mut Report, job: &Job) -> Result<()> {
        let RbfLayers { rbf, output: LinearModel { plan, layer }, .. } = &self.layers;
        check_memory_for_report(layer.weights.len(), job)?;
        rbf.report_centres(&context.names, report, job)?;
        let (tasks, names) = (plan.tasks().collect::<Vec<_>>(), rbf.columns());
        if plan.classes > 2 {
            let biases = task_columns(tasks.iter().copied(), context.classes)
                .with_column("bias", self.biases.iter().copied());
            report.put_table(plan.table_name(), biases);
        }
        let lines = tasks.iter().flat_map(|&task| std::iter::repeat_n(task, names.len()));
        let weights = task_columns(lines, context.classes)
            .with_column("feature", tasks.iter().flat_map(|_| names.iter().map(|column| &column.name)))
            .with_column("weight", layer.weights.t().iter().copied());
        report.put_table("weights", weights);
        Ok(())
    }

    fn state(&self) -> LearnerState {
        LearnerState::RbfNetwork(self.layers.save())
    }
}
