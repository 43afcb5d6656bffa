//! Reading LIBLINEAR's model: a line of weights for each feature, and then one for any constant feature.

use super::header::{ModelHeader, damaged, finite_number};
use super::parts::{FileClasses, ImportedModel, UNKNOWN, hyperplanes, not_a_classifier};
use crate::base::Result;
use crate::data::MAX_COLUMNS;
use crate::io::Lines;
use crate::persist::{
    LearnerState, SavedLinear, SavedLink, SavedModel, SavedStep, SavedStrategy, SavedTraining,
};

pub fn read(header: &ModelHeader, lines: Lines) -> Result<SavedModel> {
    let (solver, job) = (header.word("solver_type")?, lines.text.job());
    let (step, options) = match solver.as_str() {
        "L2R_LR" | "L2R_LR_DUAL" => ("logistic", ""),
        "L1R_LR" => ("logistic", "(l1=1)"),
        "L2R_L1LOSS_SVC_DUAL" | "MCSVM_CS" | "ONECLASS_SVM" => ("linear_svm", "(loss=hinge)"),
        "L2R_L2LOSS_SVC" | "L2R_L2LOSS_SVC_DUAL" | "L1R_L2LOSS_SVC" => ("linear_svm", ""),
        other => return Err(not_a_classifier(other)),
    };
    let is_one_class = solver == "ONECLASS_SVM";
    let classes = if is_one_class { FileClasses::of_one_class_model() } else { FileClasses::read(header)? };
    let (width, constant) =
        (header.value("nr_feature", |width| (1..=MAX_COLUMNS).contains(width))?, header.number("bias")?);
    let count = classes.saved.names.len();
    let (outputs, sign) = if count == 2 { (1, classes.sign) } else { (count, 1.0) };
    // Crammer and Singer's method writes two columns for two classes, of which the first decides.
    let columns = if solver == "MCSVM_CS" { count } else { outputs };
    let all = read_weights(lines, (width + usize::from(constant >= 0.0)) * columns)?;
    let mut weights: Vec<f64> =
        all.chunks(columns).flat_map(|own| &own[..outputs]).map(|own| sign * own).collect();
    let offset = if is_one_class { header.number("rho")? } else { 0.0 };
    let of_constant = weights.split_off(width * outputs);
    let biases: Vec<f64> = (0..outputs)
        .map(|output| offset + of_constant.get(output).map_or(0.0, |weight| weight * constant))
        .collect();
    let has_bias = biases[0] != 0.0;
    let linear = SavedLinear {
        planes: hyperplanes(classes.plan(SavedStrategy::Ovr), weights, biases),
        training: SavedTraining { converged: true, iterations: 0, objective: Some(UNKNOWN) },
        gives_log_odds: step == "logistic",
        sampling_error: None,
    };
    let (recipe, learner) =
        (format!("{step}{options}"), SavedStep::of_learner(step, &LearnerState::Linear(linear)));
    ImportedModel {
        recipe,
        classes,
        indices: (1, width),
        is_width_known: true,
        learner,
        link: SavedLink::Own,
        has_bias,
    }
    .into_saved(job)
}

fn read_weights(mut lines: Lines, count: usize) -> Result<Vec<f64>> {
    let (mut weights, job) = (Vec::new(), lines.text.job());
    while lines.advance()? {
        for word in lines.line().split_ascii_whitespace() {
            job.ensure_capacity(&mut weights, 1, "the model's weights")?;
            weights.push(finite_number(word, lines.number)?);
        }
    }
    if weights.len() != count {
        return Err(damaged(format!(
            "the model has {} weights, and its header calls for {count}",
            weights.len()
        )));
    }
    Ok(weights)
}
