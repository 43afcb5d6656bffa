//! Classifiers in ROC space, and the reports of `roc` and `pr`.

use super::Metric;
use super::comparison::{Comparison, NamedEvaluation};
use super::hull::{CurvePoint, HullVertex, hull, merged, min_loss_vertex};
use super::operating_points::{OperatingPoint, ScoredRow, operating_points, threshold_of};
use super::validated::validated_loss;
use super::{Counts, ErrorCosts, Evaluation, warnings};
use crate::base::wording::{quoted, rounded};
use crate::base::{Error, Job, Result};
use crate::report::{Report, Table, TableLayout};

/// The names of the two ends of every curve, which never and always predict positive.
const ENDS: [&str; 2] = ["never", "always"];

#[derive(Clone, Copy, PartialEq)]
pub enum CurveKind {
    Roc,
    PrecisionRecall,
}

impl CurveKind {
    /// The name of the verb that reports such curves.
    pub const fn verb(self) -> &'static str {
        match self {
            Self::Roc => "roc",
            Self::PrecisionRecall => "pr",
        }
    }
}

pub struct ClassifierCurve<'a> {
    pub name: &'a str,
    /// For scores, the point with no predicted positives and then one for each distinct score, descending. Labels give
    /// a single point.
    pub points: Vec<CurvePoint>,
    pub auc: f64,
    pub average_precision: f64,
    hull: Vec<HullVertex>,
}

pub struct ClassifierCurves<'a> {
    pub all: Vec<ClassifierCurve<'a>>,
    pub hull: Vec<HullVertex>,
    pub positive: &'a str,
    /// The prevalence in the rows, unless it differs between the classifiers.
    pub prevalence: Option<f64>,
    pub costs: ErrorCosts,
    pub has_costs: bool,
    /// The loss at the best vertex, corrected for selection bias. It is NaN if no best vertex is reported.
    validated_loss: f64,
}

impl<'a> ClassifierCurve<'a> {
    /// Repeats and rounds are pooled.
    fn new(
        classifier: usize,
        NamedEvaluation { name, evaluation, metrics }: &NamedEvaluation<'a>,
        job: &Job,
    ) -> Result<Self> {
        if ENDS.contains(name) {
            return Err(Error::argument(format!("`{name}` is the name of an end of every curve"))
                .with_remedy("give these predictions another name"));
        }
        if let Some(class) = evaluation.only_class() {
            return Err(Error::data(format!(
                "every row of {} is of the class {}",
                quoted(name),
                quoted(class)
            ))
            .with_remedy("a curve needs rows of both classes"));
        }
        let predictions = evaluation.predictions;
        let point = |threshold, counts: Counts| CurvePoint {
            threshold,
            fpr: counts.fpr(),
            tpr: counts.recall(),
            precision: counts.precision(),
        };
        let points: Vec<CurvePoint> = if predictions.has_scores() {
            job.check_memory(
                predictions.rows() as f64 * 100.0,
                &format!("a curve of {} rows", predictions.rows()),
            )?;
            operating_points(scored_rows(evaluation).map(|(row, _)| row).collect())
                .into_iter()
                .map(|at| point(at.score, at.counts))
                .collect()
        } else {
            let [tp, fp, fn_, tn] =
                [Metric::Tp, Metric::Fp, Metric::Fn, Metric::Tn].map(|metric| metrics.get(metric));
            vec![point(f64::NAN, Counts { tp, fp, fn_, tn })]
        };
        if let Some(warning) = warnings::shifted_folds(metrics, &format!("the curve of {}", quoted(name))) {
            job.warn(warning);
        }
        Ok(Self {
            name,
            hull: hull(points.iter().map(|&point| HullVertex { classifier: Some(classifier), point })),
            points,
            auc: metrics.get(Metric::Auc),
            average_precision: metrics.get(Metric::AveragePrecision),
        })
    }

    pub fn is_single_point(&self) -> bool {
        self.points.len() == 1
    }

    /// For labels below the diagonal, the (fpr, tpr) that swapping them would give.
    pub fn inverted(&self) -> Option<(f64, f64)> {
        let CurvePoint { fpr, tpr, .. } = self.points[0];
        (tpr < fpr).then_some((1.0 - fpr, 1.0 - tpr))
    }

    /// The points, except a curve's first, which has no predicted positives and so no precision.
    pub fn points_with_precision(&self) -> &[CurvePoint] {
        &self.points[usize::from(!self.is_single_point())..]
    }
}

impl<'a> ClassifierCurves<'a> {
    pub fn new(comparison: &Comparison<'a>, kind: CurveKind, job: &Job) -> Result<Self> {
        let classes = &comparison.models[0].evaluation.predictions.classes;
        classes.require_two(&quoted(kind.verb())).map_err(|error| {
            error.with_remedy("`evaluate` gives the mean AUC of each class against the rest")
        })?;
        let all = job.map(comparison.models.iter().enumerate(), |(classifier, model)| {
            ClassifierCurve::new(classifier, model, job)
        })?;
        let prevalences: Vec<f64> =
            comparison.models.iter().map(|model| model.evaluation.prevalence()).collect();
        let prevalence = Some(prevalences[0])
            .filter(|first| prevalences.iter().all(|other| (other / first - 1.0).abs() < 1e-9));
        if let Some(difference) = comparison.difference() {
            job.warn(format!("{difference}, so their curves differ partly because their rows do"));
        }
        for curve in &all {
            if let Some((fpr, tpr)) = curve.inverted() {
                job.warn(format!(
                    "{} lies below the diagonal; its inverted point, with the labels swapped, is at fpr {} and tpr {}; \
                     to use that, give `invert=true` to `scores`",
                    quoted(curve.name),
                    rounded(fpr),
                    rounded(tpr)
                ));
            } else if curve.points.len() == 2 {
                job.warn(format!(
                    "every row of {} has the same score, so its curve is that of chance",
                    quoted(curve.name)
                ));
            }
        }
        let has_best = (kind == CurveKind::Roc || comparison.has_costs)
            && comparison.costs.prevalence().or(prevalence).is_some();
        Ok(Self {
            validated_loss: if has_best { validated_best_loss(comparison, job)? } else { f64::NAN },
            hull: merged(all.iter().map(|curve| &curve.hull)),
            all,
            positive: classes.score_column_name(0),
            prevalence,
            costs: comparison.costs.errors(),
            has_costs: comparison.has_costs,
        })
    }

    /// The coefficients of 1 − tpr and of fpr in the expected loss. They are undefined without a single prevalence.
    pub fn loss_coefficients(&self) -> Option<[f64; 2]> {
        Some(self.costs.baselines(self.costs.prevalence.or(self.prevalence)?))
    }

    fn best_of(&self, hull: &[HullVertex]) -> Option<(HullVertex, f64)> {
        let [fn_weight, fp_weight] = self.loss_coefficients()?;
        Some(min_loss_vertex(hull, |point| fn_weight * (1.0 - point.tpr) + fp_weight * point.fpr))
    }

    pub fn best(&self) -> Option<(HullVertex, f64)> {
        self.best_of(&self.hull)
    }

    pub fn name_of(&self, vertex: HullVertex) -> &str {
        let end = ENDS[usize::from(vertex.point.tpr != 0.0)];
        vertex.classifier.map_or(end, |classifier| self.all[classifier].name)
    }

    pub fn roc_report(&self, job: &Job) -> Result<Report> {
        const RATES: [Coordinate; 2] = [("fpr", |point| point.fpr), ("tpr", |point| point.tpr)];
        let mut report = self.best_choice_report(job);
        let own: Vec<_> = self.all.iter().map(|curve| self.best_of(&curve.hull)).collect();
        let classifiers = self
            .names()
            .with_column("auc", self.all.iter().map(|curve| curve.auc))
            .with_column(
                "best_threshold",
                own.iter().map(|best| best.map(|(vertex, _)| vertex.point.threshold)),
            )
            .with_column("best_loss", own.iter().map(|best| best.map(|(_, loss)| loss)));
        report.put_table("classifiers", classifiers);
        report.put_table(
            "hull",
            table(self.hull.iter().map(|vertex| (self.name_of(*vertex), &vertex.point)), RATES, job)?,
        );
        let inverted: Vec<_> =
            self.all.iter().filter_map(|curve| Some((curve.name, curve.inverted()?))).collect();
        if !inverted.is_empty() {
            let table = Table::new()
                .with_column("name", inverted.iter().map(|(name, _)| *name))
                .with_column("fpr", inverted.iter().map(|(_, (fpr, _))| *fpr))
                .with_column("tpr", inverted.iter().map(|(_, (_, tpr))| *tpr));
            report.put_table("inverted", table);
        }
        let points = self.all.iter().flat_map(|curve| curve.points.iter().map(|point| (curve.name, point)));
        Ok(report.with_table("points", table(points, RATES, job)?.with_layout(TableLayout::Preview)))
    }

    pub fn pr_report(&self, job: &Job) -> Result<Report> {
        const RATES: [Coordinate; 2] =
            [("recall", |point| point.tpr), ("precision", |point| point.precision)];
        let mut report = if self.has_costs { self.best_choice_report(job) } else { self.heading() };
        if self.costs.prevalence.is_some() {
            job.warn("precision is that of these rows; the assumed prevalence changes only the loss");
        }
        let areas = self.all.iter().map(|curve| curve.average_precision);
        report.put_table("classifiers", self.names().with_column("average_precision", areas));
        for curve in self.all.iter().filter(|curve| curve.points_with_precision()[0].precision.is_nan()) {
            job.warn(format!(
                "{} predicts no row positive, so its precision is undefined",
                quoted(curve.name)
            ));
        }
        let points = self
            .all
            .iter()
            .flat_map(|curve| curve.points_with_precision().iter().map(|point| (curve.name, point)));
        Ok(report.with_table("points", table(points, RATES, job)?.with_layout(TableLayout::Preview)))
    }

    fn heading(&self) -> Report {
        Report::new().with_value("positive", self.positive).with_value("prevalence", self.prevalence)
    }

    fn names(&self) -> Table {
        Table::new().with_column("name", self.all.iter().map(|curve| curve.name))
    }

    fn best_choice_report(&self, job: &Job) -> Report {
        let (mut report, best) = (self.heading(), self.best());
        if best.is_none() {
            job.warn("these rows differ in the prevalence of the positive class, so there is no best; give `prevalence=`");
        }
        self.costs.values().for_each(|(name, value)| report.put(name, value));
        report
            .with_value("best", best.map(|(vertex, _)| self.name_of(vertex)))
            .with_value("best_threshold", best.map(|(vertex, _)| vertex.point.threshold))
            .with_value("best_loss", best.map(|(_, loss)| loss))
            .with_value("validated_loss", self.validated_loss)
            .with_value("baseline_loss", self.loss_coefficients().map(|[never, always]| never.min(always)))
    }
}

/// Each case, with its sampling unit. A predicted label counts as a score of 0 or 1.
fn scored_rows<'a>(evaluation: &'a Evaluation) -> impl Iterator<Item = (ScoredRow, usize)> + 'a {
    let (predictions, positive) = (evaluation.predictions, evaluation.predictions.classes.positive);
    evaluation.cases().map(move |case| {
        let score = match predictions.has_scores() {
            true => predictions.scores.values[[case.line(), 0]],
            false => f64::from(Some(case.label()) == positive),
        };
        let weight = predictions.metadata.weight(case.row());
        (
            ScoredRow { score, positive: Some(case.truth()) == positive, weight },
            predictions.metadata.unit(case.row()),
        )
    })
}

fn validated_best_loss(comparison: &Comparison, job: &Job) -> Result<f64> {
    let choose = |all: &[Vec<OperatingPoint>]| {
        let losses = all.iter().enumerate().flat_map(|(classifier, points)| {
            points.iter().enumerate().map(move |(at, point)| {
                (classifier, at, comparison.costs.errors().expected_loss(point.counts))
            })
        });
        let (classifier, at, _) =
            losses.filter(|(.., loss)| !loss.is_nan()).min_by(|a, b| a.2.total_cmp(&b.2))?;
        Some((classifier, threshold_of(&all[classifier], at)))
    };
    validated_loss(
        comparison.models.iter().map(|model| scored_rows(&model.evaluation).collect()).collect(),
        comparison.costs.errors(),
        choose,
        job,
    )
}

type Coordinate = (&'static str, fn(&CurvePoint) -> f64);

fn table<'a>(
    points: impl Iterator<Item = (&'a str, &'a CurvePoint)> + Clone,
    coordinates: [Coordinate; 2],
    job: &Job,
) -> Result<Table> {
    const BYTES_PER_POINT: f64 = 200.0;
    let count = points.clone().count();
    job.check_memory(count as f64 * BYTES_PER_POINT, &format!("a report of {count} points"))?;
    let mut table = Table::new()
        .with_column("name", points.clone().map(|(name, _)| name))
        .with_column("threshold", points.clone().map(|(_, point)| point.threshold));
    coordinates.iter().for_each(|(name, of)| table.put(name, points.clone().map(|(_, point)| of(point))));
    Ok(table)
}
