//! The table of a logistic model's coefficients, in the user's units and against each category's first level.

use ndarray::Array2;

use crate::base::{Job, Result};
use crate::evaluate::{DEFAULT_CONFIDENCE_LEVEL, critical_value, student_p};
use crate::persist::{Persist, SavedSamplingError, inconsistent, require};
use crate::report::{Report, Table};
use crate::steps::check_memory_for_report;
use crate::steps::learn::ReportContext;
use crate::steps::learn::linear_model::LinearModel;

/// Of a fit with no penalty.
pub struct SamplingError {
    /// The coefficients that are not held at 0, as a design matrix lays them out.
    pub estimated: Vec<usize>,
    /// Of those, unless the rows were resampled.
    pub covariance: Option<Array2<f64>>,
    pub is_sandwich: bool,
    /// Of Student's t. It is infinite without groups.
    pub df: f64,
}

impl SamplingError {
    pub fn is_valid_for(&self, model: &LinearModel) -> bool {
        let count = (model.layer.centre.width() + 1) * model.layer.outputs();
        self.estimated.iter().all(|&at| at < count) && self.df > 0.0
    }
}

/// The intercept and the other coefficients of the hyperplane with this `normal` and `bias`.
fn in_users_terms(mut normal: Vec<f64>, bias: f64, context: &ReportContext) -> Vec<f64> {
    let mut intercept = bias + (context.unscale)(&mut normal);
    for levels in &context.level_columns {
        let reference = normal[levels.start];
        normal[levels.clone()].iter_mut().for_each(|weight| *weight -= reference);
        intercept += reference;
    }
    normal.insert(0, intercept);
    normal
}

/// For each of the user's coefficients of one `output`: the estimated ones that it is made of, with their factors.
fn combinations(
    model: &LinearModel,
    error: &SamplingError,
    output: usize,
    context: &ReportContext,
) -> Vec<Vec<(usize, f64)>> {
    let width = model.layer.centre.width();
    let mut all = vec![Vec::new(); width + 1];
    for (at, position) in error.estimated.iter().enumerate().filter(|(_, at)| *at / (width + 1) == output) {
        let column = position % (width + 1);
        let bias = if column == width { 1.0 } else { -model.layer.centre.row().get(column) };
        let factors =
            in_users_terms((0..width).map(|other| f64::from(other == column)).collect(), bias, context);
        all.iter_mut()
            .zip(factors)
            .filter(|(_, factor)| *factor != 0.0)
            .for_each(|(own, factor)| own.push((at, factor)));
    }
    all
}

/// With more than two classes, the model's first output is 0.
pub fn report(
    model: &LinearModel,
    error: Option<&SamplingError>,
    context: &ReportContext,
    report: &mut Report,
    job: &Job,
) -> Result<()> {
    check_memory_for_report(2 * model.layer.weights.len(), job)?;
    let covariance = error.and_then(|error| error.covariance.as_ref()).filter(|_| context.is_plain_fit);
    let mut is_shown = vec![true; 1 + context.names.len()];
    context.level_columns.iter().for_each(|levels| is_shown[1 + levels.start] = false);
    let mut lines: Vec<(usize, usize, f64, f64)> = Vec::new();
    for output in usize::from(model.plan.classes > 2)..model.layer.outputs() {
        job.checkpoint()?;
        let (class, (normal, bias)) = (output.max(1), model.layer.hyperplane(output));
        let mut estimates = in_users_terms(normal, bias, context);
        if let Some(link) = &context.to_probabilities {
            estimates.iter_mut().for_each(|estimate| *estimate *= link.slope);
            estimates[0] += link.offsets[class] - link.offsets[0];
        }
        let made_of = error.map(|error| combinations(model, error, output, context));
        for (at, &estimate) in estimates.iter().enumerate().filter(|&(at, _)| is_shown[at]) {
            let parts = made_of.as_ref().map(|all| &all[at]);
            let variance = parts.zip(covariance).map_or(f64::NAN, |(parts, covariance)| {
                parts
                    .iter()
                    .flat_map(|&(i, a)| parts.iter().map(move |&(j, b)| a * b * covariance[[i, j]]))
                    .sum()
            });
            let is_aliased = parts.is_some_and(Vec::is_empty);
            lines.push(if is_aliased {
                (class, at, f64::NAN, f64::NAN)
            } else {
                (class, at, estimate, variance.sqrt())
            });
        }
    }
    let (mut table, df) = (Table::new(), error.map_or(f64::INFINITY, |error| error.df));
    if model.plan.classes > 2 {
        table.put("class", lines.iter().map(|&(class, ..)| context.classes.target_name(class)));
    }
    table.put(
        "feature",
        lines.iter().map(|&(_, at, ..)| at.checked_sub(1).map_or("(intercept)", |at| &context.names[at])),
    );
    table = table.keyed();
    let critical = critical_value(DEFAULT_CONFIDENCE_LEVEL, df);
    let mut put = |name, of: &dyn Fn(f64, f64) -> f64| {
        table.put(name, lines.iter().map(|&(.., estimate, error)| of(estimate, error)))
    };
    put("estimate", &|estimate, _| estimate);
    put("std_error", &|_, error| error);
    put("z", &|estimate, error| estimate / error);
    put("p", &|estimate, error| student_p(estimate / error, df));
    put("odds_ratio", &|estimate, _| estimate.exp());
    put("low", &|estimate, error| (estimate - critical * error).exp());
    put("high", &|estimate, error| (estimate + critical * error).exp());
    let kind = match (error, covariance) {
        (None, _) => "none, as the fit has a penalty; `logistic(c=inf)` has none",
        (_, None) => {
            "none, as another step changed the rows or the probabilities, or learnt from the classes"
        }
        (Some(error), _) if error.is_sandwich => "sandwich",
        _ => "model",
    };
    report.put("standard_errors", kind);
    report.put_table("coefficients", if error.is_some() { table.in_full() } else { table });
    Ok(())
}

impl Persist for SamplingError {
    type Saved = SavedSamplingError;

    fn save(&self) -> SavedSamplingError {
        SavedSamplingError {
            estimated: self.estimated.clone(),
            covariance: self.covariance.as_ref().map(|all| all.iter().copied().collect()),
            is_sandwich: self.is_sandwich,
            df: self.df,
        }
    }

    fn restore(
        SavedSamplingError { estimated, covariance, is_sandwich, df }: SavedSamplingError,
    ) -> Result<Self> {
        let square = |cells| Array2::from_shape_vec([estimated.len(); 2], cells).map_err(|_| inconsistent());
        let covariance = covariance.map(square).transpose()?;
        require(estimated.len() <= super::likelihood::MAX_PARAMETERS)?;
        Ok(Self { estimated, covariance, is_sandwich, df })
    }
}
