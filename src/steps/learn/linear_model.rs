//! A classifier whose outputs are hyperplanes: how it scores, and what it reports.

use ndarray::{Array1, Array2};

use super::multiclass::{BinaryTask, MulticlassPlan, MulticlassStrategy};
use super::{Legend, Pairs, Shape};
use crate::base::{Job, Result};
use crate::compute::kernel::RowScratch;
use crate::compute::linalg::{Layer, Row, Rows};
use crate::data::Classes;
use crate::evaluate::Scores;
use crate::report::{Report, Table, Value};
use crate::steps::check_memory_for_report;

pub struct LinearModel {
    pub plan: MulticlassPlan,
    pub layer: Layer,
}

/// g(x) = wᵀx + w₀.
struct Plane {
    contest: BinaryTask,
    normal: Vec<f64>,
    bias: f64,
}

/// ‖w‖, without overflow or underflow.
fn length(normal: impl Iterator<Item = f64> + Clone) -> f64 {
    let largest = normal.clone().fold(f64::MIN_POSITIVE, |largest, weight| largest.max(weight.abs()));
    largest * normal.map(|weight| (weight / largest).powi(2)).sum::<f64>().sqrt()
}

impl Plane {
    fn figures(&self) -> [(&'static str, f64); 3] {
        let length = length(self.normal.iter().copied());
        [("bias", self.bias), ("margin", 2.0 / length), ("origin_distance", self.bias / length)]
    }
}

impl LinearModel {
    pub fn fits(&self, shape: Shape) -> bool {
        self.plan.fits(shape.classes) && self.layer.fits(shape.width, self.plan.outputs())
    }

    pub fn length(&self, output: usize) -> f64 {
        length(self.layer.weights.column(output).iter().copied())
    }

    pub fn score(&self, rows: &Rows, pairs: Pairs, job: &Job) -> Result<Scores> {
        let level = job.simd;
        let mut scores = self.plan.score_rows(rows.count(), pairs, job, |row, out, _| {
            self.layer.apply(level, rows.row(row), out)
        })?;
        if !self.plan.votes() {
            // Under `residual` the last class has no hyperplane.
            let length = |column| if column < self.layer.outputs() { self.length(column) } else { f64::NAN };
            let distances: Array2<f64> =
                &scores.values / &Array1::from_shape_fn(scores.values.ncols(), length);
            scores.distances = Some(distances);
        }
        Ok(scores)
    }

    pub fn score_row(&self, row: &[f64], scores: &mut [f64], room: &mut RowScratch) {
        let level = room.level;
        self.plan.score_row(scores, room, |out, _| self.layer.apply(level, Row::Dense(row), out));
    }

    pub fn cost_per_row(&self) -> f64 {
        self.layer.weights.len() as f64
    }

    fn planes(&self) -> Vec<Plane> {
        let plane = |(output, contest)| {
            let (normal, bias) = self.layer.plane(output);
            Plane { contest, normal, bias }
        };
        self.plan.contests().enumerate().map(plane).collect()
    }

    pub fn report_values(&self, report: &mut Report) {
        if self.plan.classes == 2 {
            self.planes()[0].figures().into_iter().for_each(|(name, figure)| report.put(name, figure));
        }
    }

    /// `extras` are more columns for the table that has a line for each output.
    pub fn report_details(
        &self,
        legend: &Legend,
        extras: Table,
        report: &mut Report,
        job: &Job,
    ) -> Result<()> {
        /// Past this the boundaries are left to be worked out from the weights.
        const MOST_BOUNDARY_LINES: usize = 200_000;
        check_memory_for_report(self.layer.weights.len(), job)?;
        let planes = self.planes();
        // Under `ovr` the probabilities are no function of one plane, or of a difference of two.
        let has_logits = self.plan.classes == 2 || self.plan.scheme == MulticlassStrategy::Machine;
        let link = legend.to_probabilities.as_ref().filter(|_| has_logits);
        let (mut figures, weights) = tables(&planes, legend, link);
        if self.plan.classes == 2 {
            report.put("intercept", figures.column("intercept")?[0].clone());
        } else {
            extras.columns().for_each(|(name, cells)| figures.put(name, cells.iter().cloned()));
            report.put_table(self.plan.table_name(), figures);
        }
        report.put_table("weights", weights);
        if self.plan.classes == 2
            || !matches!(self.plan.scheme, MulticlassStrategy::Machine | MulticlassStrategy::Ovr)
        {
            return Ok(());
        }
        let pairs = MulticlassPlan { scheme: MulticlassStrategy::Ovo, ..self.plan };
        if pairs.outputs().saturating_mul(legend.names.len()) > MOST_BOUNDARY_LINES {
            job.warn("there are too many boundaries to list; each is the difference of two classes' weights");
            return Ok(());
        }
        let boundary = |contest: BinaryTask| {
            let (own, rival) = (&planes[contest.class], &planes[contest.rival.unwrap_or_default()]);
            let normal = own.normal.iter().zip(&rival.normal).map(|(own, rival)| own - rival).collect();
            Plane { contest, normal, bias: own.bias - rival.bias }
        };
        let (figures, weights) = tables(&pairs.contests().map(boundary).collect::<Vec<_>>(), legend, link);
        report.put_table("pairs", figures);
        report.put_table("boundaries", weights);
        Ok(())
    }
}

/// A line for each plane, and a line for each of its weights. In the user's units it goes through any `link`, so that
/// it gives the probabilities.
fn tables(planes: &[Plane], legend: &Legend, link: Option<&(f64, Vec<f64>)>) -> (Table, Table) {
    let (mut per_unit, mut intercepts) = (Vec::new(), Vec::new());
    for Plane { contest, normal, bias } in planes {
        let (slope, offset) = link.map_or((1.0, 0.0), |(slope, offsets)| {
            (*slope, offsets[contest.class] - contest.rival.map_or(0.0, |rival| offsets[rival]))
        });
        let mut weights = normal.clone();
        intercepts.push(slope * (bias + (legend.unscale)(&mut weights)) + offset);
        per_unit.extend(weights.into_iter().map(|weight| slope * weight));
    }
    let mut figures = naming(planes.iter().map(|plane| plane.contest), legend.classes);
    let all: Vec<_> = planes.iter().map(Plane::figures).collect();
    for (at, (name, _)) in all[0].iter().enumerate() {
        figures.put(name, all.iter().map(|figures| figures[at].1));
    }
    figures.put("intercept", intercepts);
    let lines = planes.iter().flat_map(|plane| std::iter::repeat_n(plane.contest, plane.normal.len()));
    let weights = naming(lines, legend.classes)
        .with_column("feature", planes.iter().flat_map(|_| &legend.names))
        .with_column("weight", planes.iter().flat_map(|plane| plane.normal.iter().copied()))
        .with_column("per_unit", per_unit);
    (figures, weights)
}

/// With more than two classes, the columns that say which contest each line is about.
pub fn naming(lines: impl Iterator<Item = BinaryTask> + Clone, classes: &Classes) -> Table {
    let (mut table, name) = (Table::new(), |class| Value::from(classes.name_in_steps(class)));
    if classes.count() > 2 {
        table.put("class", lines.clone().map(|contest| name(contest.class)));
        if lines.clone().any(|contest| contest.rival.is_some()) {
            table.put("against", lines.map(|contest| contest.rival.map(name)));
        }
    }
    table
}
