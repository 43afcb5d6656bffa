//! A classifier whose outputs are hyperplanes: how it scores, and what it reports.

use ndarray::{Array1, Array2};

use super::multiclass::{BinaryTask, MulticlassPlan, MulticlassStrategy};
use super::{AffineLink, PairOutputs, ProblemShape, ReportContext};
use crate::base::{Job, Result};
use crate::compute::kernel::RowScratch;
use crate::compute::linalg::{LinearLayer, Row, Rows};
use crate::data::Classes;
use crate::evaluate::Scores;
use crate::report::{Report, Table, Value};
use crate::steps::check_memory_for_report;

pub struct LinearModel {
    pub plan: MulticlassPlan,
    pub layer: LinearLayer,
}

/// g(x) = wᵀx + w₀.
struct Hyperplane {
    task: BinaryTask,
    normal: Vec<f64>,
    bias: f64,
}

/// ‖w‖, without overflow or underflow.
fn norm(normal: impl Iterator<Item = f64> + Clone) -> f64 {
    let largest = normal.clone().fold(f64::MIN_POSITIVE, |largest, weight| largest.max(weight.abs()));
    largest * normal.map(|weight| (weight / largest).powi(2)).sum::<f64>().sqrt()
}

impl Hyperplane {
    fn properties(&self) -> [(&'static str, f64); 3] {
        let norm = norm(self.normal.iter().copied());
        [("bias", self.bias), ("margin", 2.0 / norm), ("origin_distance", self.bias / norm)]
    }
}

impl LinearModel {
    pub fn is_valid_for(&self, shape: ProblemShape) -> bool {
        self.plan.is_valid_for(shape.classes) && self.layer.is_valid_for(shape.width, self.plan.outputs())
    }

    pub fn norm(&self, output: usize) -> f64 {
        norm(self.layer.weights.column(output).iter().copied())
    }

    pub fn score(&self, rows: &Rows, pairs: PairOutputs, job: &Job) -> Result<Scores> {
        let level = job.simd;
        let mut scores = self.plan.score_rows(rows.count(), pairs, job, |row, out, _| {
            self.layer.apply(level, rows.row(row), out)
        })?;
        if !self.plan.votes() {
            // Under `residual` the last class has no hyperplane.
            let norm = |column| if column < self.layer.outputs() { self.norm(column) } else { f64::NAN };
            let distances: Array2<f64> = &scores.values / &Array1::from_shape_fn(scores.values.ncols(), norm);
            scores.distances = Some(distances);
        }
        Ok(scores)
    }

    pub fn score_row(&self, row: Row, scores: &mut [f64], scratch: &mut RowScratch) {
        let level = scratch.level;
        self.plan.score_row(scores, scratch, |out, _| self.layer.apply(level, row, out));
    }

    pub fn cost_per_row(&self) -> f64 {
        self.layer.weights.len() as f64
    }

    fn hyperplanes(&self) -> Vec<Hyperplane> {
        let hyperplane = |(output, task)| {
            let (normal, bias) = self.layer.hyperplane(output);
            Hyperplane { task, normal, bias }
        };
        self.plan.tasks().enumerate().map(hyperplane).collect()
    }

    pub fn report_values(&self, report: &mut Report) {
        if self.plan.classes == 2 {
            self.hyperplanes()[0].properties().into_iter().for_each(|(name, value)| report.put(name, value));
        }
    }

    /// `extras` are more columns for the table that has a line for each output.
    pub fn report_details(
        &self,
        context: &ReportContext,
        extras: Table,
        report: &mut Report,
        job: &Job,
    ) -> Result<()> {
        /// Past this the boundaries are left to be worked out from the weights.
        const MAX_BOUNDARY_LINES: usize = 200_000;
        check_memory_for_report(self.layer.weights.len(), job)?;
        let hyperplanes = self.hyperplanes();
        // Under `ovr` the probabilities are not a function of one hyperplane, or of a difference of two.
        let has_logits = self.plan.classes == 2 || self.plan.strategy == MulticlassStrategy::Joint;
        let link = context.to_probabilities.as_ref().filter(|_| has_logits);
        let (mut properties, weights) = tables(&hyperplanes, context, link);
        if self.plan.classes == 2 {
            report.put("intercept", properties.column("intercept")?[0].clone());
        } else {
            extras.columns().for_each(|(name, cells)| properties.put(name, cells.iter().cloned()));
            report.put_table(self.plan.table_name(), properties);
        }
        report.put_table("weights", weights);
        if self.plan.classes == 2
            || !matches!(self.plan.strategy, MulticlassStrategy::Joint | MulticlassStrategy::Ovr)
        {
            return Ok(());
        }
        let pairs = MulticlassPlan { strategy: MulticlassStrategy::Ovo, ..self.plan };
        if pairs.outputs().saturating_mul(context.names.len()) > MAX_BOUNDARY_LINES {
            job.warn("there are too many boundaries to list; each is the difference of two classes' weights");
            return Ok(());
        }
        let boundary = |task: BinaryTask| {
            let (own, opponent) = (&hyperplanes[task.class], &hyperplanes[task.opponent.unwrap_or_default()]);
            let normal =
                own.normal.iter().zip(&opponent.normal).map(|(own, opponent)| own - opponent).collect();
            Hyperplane { task, normal, bias: own.bias - opponent.bias }
        };
        let (properties, weights) = tables(&pairs.tasks().map(boundary).collect::<Vec<_>>(), context, link);
        report.put_table("pairs", properties);
        report.put_table("boundaries", weights);
        Ok(())
    }
}

/// A table with a line for each hyperplane, and one with a line for each weight. The coefficients in the user's units
/// include any `link`, so that they give the probabilities.
fn tables(hyperplanes: &[Hyperplane], context: &ReportContext, link: Option<&AffineLink>) -> (Table, Table) {
    let (mut per_unit, mut intercepts) = (Vec::new(), Vec::new());
    for Hyperplane { task, normal, bias } in hyperplanes {
        let (slope, offset) = link.map_or((1.0, 0.0), |AffineLink { slope, offsets }| {
            (*slope, offsets[task.class] - task.opponent.map_or(0.0, |opponent| offsets[opponent]))
        });
        let mut weights = normal.clone();
        intercepts.push(slope * (bias + (context.unscale)(&mut weights)) + offset);
        per_unit.extend(weights.into_iter().map(|weight| slope * weight));
    }
    let mut properties = task_columns(hyperplanes.iter().map(|hyperplane| hyperplane.task), context.classes);
    let all: Vec<_> = hyperplanes.iter().map(Hyperplane::properties).collect();
    for (at, (name, _)) in all[0].iter().enumerate() {
        properties.put(name, all.iter().map(|properties| properties[at].1));
    }
    properties.put("intercept", intercepts);
    let lines = hyperplanes
        .iter()
        .flat_map(|hyperplane| std::iter::repeat_n(hyperplane.task, hyperplane.normal.len()));
    let weights = task_columns(lines, context.classes)
        .with_column("feature", hyperplanes.iter().flat_map(|_| &context.names))
        .with_column("weight", hyperplanes.iter().flat_map(|hyperplane| hyperplane.normal.iter().copied()))
        .with_column("per_unit", per_unit);
    (properties, weights)
}

/// With more than two classes, the columns that say which binary task each line is about.
pub fn task_columns(lines: impl Iterator<Item = BinaryTask> + Clone, classes: &Classes) -> Table {
    let (mut table, name) = (Table::new(), |class| Value::from(classes.target_name(class)));
    if classes.count() > 2 {
        table.put("class", lines.clone().map(|task| name(task.class)));
        if lines.clone().any(|task| task.opponent.is_some()) {
            table.put("against", lines.map(|task| task.opponent.map(name)));
        }
    }
    table
}
