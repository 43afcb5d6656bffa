//! The learners, and a whole pipeline, which the members of an ensemble are.

use super::features::GraphFeatures;
use super::graph::Tensor;
use super::scores::{LearnerScores, log_probability, logits_to_scores, probability};
use super::{links, transforms, trees};
use crate::base::Result;
use crate::compute::linalg::Row;
use crate::interchange::cannot_hold;
use crate::persist::*;
use crate::steps::learn::pooling::{MAX_LOG_ODDS, PROBABILITY_FLOOR};
use crate::steps::learn::trees::MIN_SHARE;

/// Classes are in the order in which steps number them.
pub struct PipelineOutputs<'g> {
    pub scores: Tensor<'g>,
    pub probabilities: Option<Tensor<'g>>,
}

pub fn pipeline<'g>(
    features: &GraphFeatures<'g>,
    saved: &SavedPipeline,
    classes: usize,
) -> Result<PipelineOutputs<'g>> {
    features.values.graph.job.checkpoint()?;
    let features = saved.transforms.iter().try_fold(features.clone(), transforms::apply)?;
    let scored = learner(&features, &saved.learner, classes)?;
    Ok(PipelineOutputs {
        scores: scored.scores,
        probabilities: links::probabilities(&scored, &saved.decision.link, classes)?,
    })
}

fn learner<'g>(features: &GraphFeatures<'g>, step: &SavedStep, classes: usize) -> Result<LearnerScores<'g>> {
    let encoded = || features.finite_and_encoded().values;
    let of_planes = |planes: SavedHyperplanes, are_logits| {
        LearnerScores::of(layer(encoded(), &planes.layer)?, &planes.plan, are_logits)
    };
    match step.learner()? {
        LearnerState::Linear(linear) => of_planes(linear.planes, linear.gives_log_odds),
        LearnerState::Svm(SavedSvm { form: SavedSvmForm::Planes(planes), .. }) => of_planes(planes, false),
        LearnerState::Svm(SavedSvm {
            machines,
            form: SavedSvmForm::Vectors { plan, space, vectors, .. },
            ..
        }) => {
            let values = kernel_values(encoded(), &space, &vectors)?;
            let coefficients = values.graph.matrix([vectors.dim().0, machines.len()], |cells| {
                for (output, machine) in machines.iter().enumerate() {
                    machine
                        .terms
                        .iter()
                        .for_each(|&(vector, beta)| cells[vector * machines.len() + output] += beta);
                }
            })?;
            let biases = values.graph.numbers(machines.iter().map(|machine| machine.bias));
            LearnerScores::of(values.with("MatMul", coefficients) + biases, &plan, false)
        }
        LearnerState::Mlp(mlp) => LearnerScores::of(networks(encoded(), &mlp)?, &mlp.plan, true),
        LearnerState::Trees(saved) => tree_scores(features, &saved, classes).map(LearnerScores::of_log_odds),
        LearnerState::Ensemble(saved) => ensemble(features, &saved, classes),
        _ => Err(cannot_hold(
            "ONNX",
            &step.step,
            "it holds the linear learners, `svm`, `mlp`, trees and their ensembles; or serve the model with limen",
        )),
    }
}

fn centred<'g>(rows: Tensor<'g>, centre: &SavedRows) -> Tensor<'g> {
    match centre.row(0) {
        Row::Sparse([], _) => rows,
        own => rows - rows.graph.numbers(own.to_dense(centre.dim().1).into_owned()),
    }
}

fn layer<'g>(rows: Tensor<'g>, SavedLayer { centre, weights, biases }: &SavedLayer) -> Result<Tensor<'g>> {
    let weights =
        rows.graph.matrix([weights.rows, weights.columns], |cells| cells.copy_from_slice(&weights.values))?;
    Ok(centred(rows, centre).with("MatMul", weights) + rows.graph.numbers(biases.iter().copied()))
}

/// A column for each of the `vectors`.
pub fn kernel_values<'g>(
    rows: Tensor<'g>,
    space: &SavedKernelSpace,
    vectors: &SavedRows,
) -> Result<Tensor<'g>> {
    let (graph, rows, (count, width)) = (rows.graph, centred(rows, &space.centre), vectors.dim());
    let factor = match space.kernel {
        SavedKernel::Linear => 1.0,
        SavedKernel::Rbf { gamma } => 2.0 * gamma,
        SavedKernel::Poly { gamma, .. } | SavedKernel::Sigmoid { gamma, .. } => gamma,
    };
    let mut squares = vec![0.0; count];
    let transposed = graph.matrix([width, count], |cells| {
        for (vector, square) in squares.iter_mut().enumerate() {
            vectors.row(vector).for_each_pair(space.centre.row(0), |column, x, centre| {
                cells[column * count + vector] = factor * (x - centre);
                *square += (x - centre).powi(2);
            });
        }
    })?;
    let products = rows.with("MatMul", transposed);
    Ok(match space.kernel {
        SavedKernel::Linear => products,
        SavedKernel::Rbf { gamma } => {
            let squares = (rows * rows).row_sums() + graph.numbers(squares);
            (products - squares * gamma).with("Min", 0.0).map("Exp")
        }
        SavedKernel::Poly { coef0, degree, .. } => (products + coef0).with("Pow", f64::from(degree)),
        SavedKernel::Sigmoid { coef0, .. } => (products + coef0).map("Tanh"),
    })
}

fn networks<'g>(rows: Tensor<'g>, mlp: &SavedMlp) -> Result<Tensor<'g>> {
    let forward = |[hidden, output]: &[SavedLayer; 2]| {
        let sums = layer(rows, hidden)?;
        let units = match mlp.activation {
            SavedActivation::Relu => sums.with("Max", 0.0),
            SavedActivation::Tanh => sums.map("Tanh"),
            SavedActivation::Logistic => probability(sums),
        };
        layer(units, output)
    };
    Ok(rows.graph.side_by_side(&mlp.networks.iter().map(forward).collect::<Result<Vec<_>>>()?))
}

fn tree_scores<'g>(features: &GraphFeatures<'g>, saved: &SavedTrees, classes: usize) -> Result<Tensor<'g>> {
    let (sums, log) =
        (trees::sums(features, &saved.sum)?, |sum: Tensor<'g>| sum.with("Max", MIN_SHARE).map("Log"));
    let logits = match saved.prior_weight {
        None => sums,
        Some(weight) if classes == 2 => log(sums) - log(-sums + (saved.sum.trees.len() as f64 + weight)),
        Some(_) => log(sums),
    };
    let scores = logits_to_scores(logits, classes);
    Ok(saved.calibration.as_ref().map_or(scores, |pooling| pooled(&[scores], pooling, classes)))
}

/// Of each model's log odds.
fn pooled<'g>(scores: &[Tensor<'g>], pooling: &SavedPooling, classes: usize) -> Tensor<'g> {
    let start = scores[0].graph.numbers(pooling.intercepts.iter().copied());
    let logits = scores.iter().zip(&pooling.weights).fold(start, |sum, (scores, &weight)| {
        let scores = scores.clamp(-MAX_LOG_ODDS, MAX_LOG_ODDS);
        sum + if classes == 2 { scores } else { log_probability(scores) } * weight
    });
    logits_to_scores(logits, classes)
}

fn ensemble<'g>(
    features: &GraphFeatures<'g>,
    saved: &SavedEnsemble,
    classes: usize,
) -> Result<LearnerScores<'g>> {
    let members =
        saved.members.iter().map(|member| pipeline(features, member, classes)).collect::<Result<Vec<_>>>()?;
    let mean = |all: Vec<Tensor<'g>>| all[1..].iter().fold(all[0], |sum, &own| sum + own) / all.len() as f64;
    let probabilities = || members.iter().filter_map(|member| member.probabilities);
    let log = |values: Tensor<'g>| values.with("Max", f64::MIN_POSITIVE).map("Log");
    let log_ratio = |both: Tensor<'g>| log(both.columns([1])) - log(both.columns([0]));
    Ok(match &saved.combination {
        SavedCombination::MeanScore => {
            let scores = mean(members.iter().map(|member| member.scores).collect());
            LearnerScores { scores, pairs: None, are_log_odds: false }
        }
        SavedCombination::MeanProbability(pooling) => {
            let raised =
                mean(probabilities().collect()) + if pooling.is_some() { PROBABILITY_FLOOR } else { 0.0 };
            let scores =
                if classes == 2 { log_ratio(raised) } else { logits_to_scores(log(raised), classes) };
            LearnerScores::of_log_odds(
                pooling.as_ref().map_or(scores, |pooling| pooled(&[scores], pooling, classes)),
            )
        }
        SavedCombination::Pooled(pooling) => {
            let log_odds =
                |own: Tensor<'g>| if classes == 2 { log_ratio(own) } else { log(own) - log(-own + 1.0) };
            LearnerScores::of_log_odds(pooled(
                &Vec::from_iter(probabilities().map(log_odds)),
                pooling,
                classes,
            ))
        }
    })
}
