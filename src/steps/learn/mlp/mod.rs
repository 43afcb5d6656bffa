//! A network with one hidden layer and a linear output, trained on cross-entropy by Adam (Kingma and Ba, 2015).

mod fitted;
mod network;
mod schedule;

use strum::VariantNames;

use super::multiclass::{ANY_STRATEGY, MulticlassPlan, MulticlassStrategy};
use super::{Classifier, Learner, TrainingSummary};
use crate::base::wording::listed;
use crate::base::{Job, Result};
use crate::compute::linalg::{Centre, DesignMatrix, Moments};
use crate::data::{Features, TrainingSet};
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Settings, Spec};
use fitted::MlpModel;
use network::{Activation, Network};
use schedule::Schedule;

pub const STEP: Step = Step {
    name: "mlp",
    summary: "A neural network with one hidden layer. It gives probabilities.",
    example: "standardize | mlp(hidden=64, validation=0.1)",
    options: &[
        Spec::new("hidden", Kind::at_least(1), "the number of hidden units").or("32"),
        Spec::new("activation", Kind::Choice(Activation::VARIANTS), "the hidden units' activation function")
            .or("relu"),
        Spec::new("epochs", Kind::at_least(1), "the maximum number of passes over the rows").or("200"),
        Spec::new("rate", Kind::Positive, "Adam's learning rate").or("0.003"),
        Spec::new(
            "batch",
            Kind::at_least(1),
            "the rows in each mini-batch; by default a tenth of them, up to 200",
        ),
        Spec::new("penalty", Kind::NotNegative, "times half the squared weights, added to the mean loss")
            .or("0.0001"),
        Spec::new(
            "validation",
            Kind::Fraction,
            "a fraction of the rows to hold out, and stop early on; by default none",
        ),
        Spec::new("patience", Kind::at_least(1), "it stops after this many epochs without progress").or("10"),
        Spec::new(
            "tolerance",
            Kind::NotNegative,
            "the smallest decrease in the loss that counts as progress",
        )
        .or("0.0001"),
        ANY_STRATEGY,
    ],
    role: Role::Learner { build, restore: fitted::restore, takes_raw_features: false },
};

struct Mlp {
    hidden: usize,
    activation: Activation,
    schedule: Schedule,
    strategy: MulticlassStrategy,
}

fn build(settings: &Settings) -> Result<Box<dyn Learner>> {
    let activation = settings.get("activation")?;
    let (schedule, strategy) = (Schedule::read(settings)?, MulticlassStrategy::read(settings)?);
    Ok(Box::new(Mlp { hidden: settings.get("hidden")?, activation, schedule, strategy }))
}

impl Learner for Mlp {
    fn holds_rows_out(&self) -> bool {
        true
    }

    /// A product forwards and two backwards, in each epoch.
    fn cost(&self, rows: usize, width: f64) -> f64 {
        3.0 * self.schedule.epochs as f64 * rows as f64 * (width + 1.0) * self.hidden as f64
    }

    fn gives_log_odds(&self, classes: usize) -> bool {
        MulticlassPlan { strategy: self.strategy, classes }.has_odds()
    }

    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        let (plan, matrix, columns) = (self.strategy.plan(set), set.features.matrix(), set.moments(job)?);
        let (level, outputs) = (job.simd, plan.outputs_together());
        let network = Network {
            level,
            inputs: matrix.width(),
            hidden: self.hidden,
            outputs,
            activation: self.activation,
        };
        let bytes = self.schedule.bytes(network, set.rows());
        let kept = 8.0 * (plan.outputs() / outputs) as f64 * network.parameter_count();
        job.check_memory(bytes + kept, &format!("a network of {} hidden units", self.hidden))
            .map_err(|error| error.with_remedy("lower `hidden=` or `batch=`"))?;
        warn_of_scales(&set.features, &columns, job);
        let centre = Centre::of(&columns, matrix.is_sparse());
        let solved = plan.solve(set, bytes / set.rows() as f64, job, |problem, job| {
            let design = DesignMatrix::new(matrix, &problem.rows, &centre, job)?;
            let (parameters, training) = self.schedule.train(network, &design, problem, set, job)?;
            Ok((network.layers(&parameters, centre.clone()), training))
        })?;
        let (networks, summaries): (_, Vec<_>) = solved.into_iter().unzip();
        let training = TrainingSummary::total(summaries);
        training.warn(STEP.name, self.schedule.remedy(), job);
        Ok(Box::new(MlpModel { plan, activation: self.activation, networks, training }))
    }
}

fn warn_of_scales(features: &Features, columns: &[Moments], job: &Job) {
    /// A standard deviation at which the starting weights saturate the output.
    const WIDE: f64 = 30.0;
    /// A range at which progress is slower than the tolerance from the start.
    const NARROW: f64 = 0.01;
    let names = |is_chosen: &dyn Fn(&Moments) -> bool| -> Vec<&str> {
        let named = columns.iter().zip(features.columns.iter());
        named.filter(|(moments, _)| is_chosen(moments)).map(|(_, column)| &*column.name).collect()
    };
    // Among the words of a document, some always have small values.
    let is_excused = features.matrix().is_sparse() && columns.iter().any(|x| x.max - x.min >= NARROW);
    let narrow = names(&|x| !is_excused && x.min < x.max && x.max - x.min < NARROW);
    for (description, names) in [("spread", names(&|x| x.std_dev > WIDE)), ("close together", narrow)] {
        if !names.is_empty() {
            job.warn(format!(
                "`mlp` learns badly from values as {description} as those of {}; put `standardize` before it",
                listed(names)
            ));
        }
    }
}
