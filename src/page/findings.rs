//! The analyses on a page. One that does not apply to its subject is left out.

use crate::base::{ErrorKind, Job, Result};
use crate::data::describe::summary;
use crate::data::{ColumnRole, ColumnType, Data};
use crate::evaluate::{
    self, CalibrationAnalysis, ClassifierCurves, Comparison, CurveKind, DecisionCurve, EvaluateOptions,
    Evaluation, GainsAnalysis, Metric, Predictions, RankedCases,
};
use crate::explain::{ImportanceOptions, PermutationImportance};
use crate::model::{Drift, Model, spread_sample};
use crate::plot::{self, Chart};
use crate::report::{Report, Table};

#[derive(Clone, Copy)]
pub struct PageSubject<'a> {
    pub predictions: &'a Predictions,
    /// The model that made them, and the data that it scored.
    pub source: Option<(&'a Model, &'a Data)>,
}

pub struct PageOptions {
    pub evaluation: EvaluateOptions,
    /// The columns to evaluate by. Without any, the time and a few categories.
    pub segments: Vec<String>,
}

/// A report with its picture.
pub struct IllustratedReport {
    pub report: Report,
    pub chart: Chart,
}

#[derive(Default)]
pub struct Findings {
    pub evaluation: Report,
    pub level: f64,
    pub has_costs: bool,
    pub data: Option<Report>,
    /// That of `inspect`.
    pub model: Option<Report>,
    pub curves: Vec<Chart>,
    pub scores: Option<Chart>,
    pub calibration: Option<IllustratedReport>,
    pub calibration_fault: Option<String>,
    pub gains: Option<IllustratedReport>,
    pub benefit: Option<Chart>,
    pub importance: Option<IllustratedReport>,
    pub segments: Vec<(String, Table)>,
    pub drift: Option<IllustratedReport>,
    pub moved: Vec<String>,
    pub are_of_training_rows: bool,
    /// What is left out, and why.
    pub omissions: Vec<String>,
}

impl Findings {
    pub fn new(subject: PageSubject, options: &PageOptions, job: &Job) -> Result<Self> {
        let (predictions, request) = (subject.predictions, &options.evaluation);
        let evaluation = Evaluation::new(predictions, request.cutoff, &request.costs, job)?;
        let mut findings = Self {
            evaluation: job.phase(0.3, |job| evaluate::report_of(&evaluation, request, job))?,
            level: request.level,
            has_costs: request.costs.are_given() && evaluation.has_labels,
            are_of_training_rows: predictions.are_of_training_rows,
            ..Self::default()
        };
        if predictions.has_scores() {
            let threshold = evaluation.passes[0].top.map(|cut| cut.score).or(request.cutoff.score());
            findings.scores = findings
                .unless_it_fails("the scores by class", plot::scores_by_class(predictions, threshold, job))?;
        }
        if predictions.classes.positive.is_some() && evaluation.only_class().is_none() {
            findings.add_curves(&evaluation, request, job)?;
        }
        let names =
            if options.segments.is_empty() { usual_segments(predictions) } else { options.segments.clone() };
        for name in names {
            let table = evaluate::by_segment(&evaluation, &name, request, job);
            let table = if options.segments.is_empty() {
                findings.unless_it_fails("a table of segments", table)?
            } else {
                Some(table?)
            };
            findings.segments.extend(table.map(|table| (name, table)));
        }
        if let Some((model, data)) = subject.source {
            findings.add_model(model, data, request, job)?;
        }
        Ok(findings)
    }

    fn unless_it_fails<T>(&mut self, part: &str, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error)
                if matches!(error.kind(), ErrorKind::Argument | ErrorKind::Data | ErrorKind::Limit) =>
            {
                self.omissions.push(format!("Left out is {part}: {error}."));
                Ok(None)
            }
            result => result.map(Some),
        }
    }

    fn add_curves(&mut self, evaluation: &Evaluation, request: &EvaluateOptions, job: &Job) -> Result<()> {
        let costs = Some(request.costs.clone()).filter(|costs| costs.are_given() && costs.are_fixed());
        let comparison = Comparison::at_costs(&[("model", evaluation.predictions)], costs, job)?;
        let curves = ClassifierCurves::new(&comparison, CurveKind::PrecisionRecall, job)?;
        self.curves = vec![plot::roc(&curves, curves.has_costs), plot::pr(&curves)];
        if evaluation.predictions.has_scores() {
            let gains = GainsAnalysis::new(
                &RankedCases::by_score(evaluation, "gains", job)?,
                10,
                request.level,
                job,
            )?;
            self.gains = Some(IllustratedReport { report: gains.report(), chart: plot::gains(&gains) });
        }
        if let Some(ranked) =
            self.unless_it_fails("calibration", RankedCases::by_probability(evaluation, "calibration", job))?
        {
            let analysis = CalibrationAnalysis::new(&ranked, 10, request.level, job)?;
            self.calibration =
                Some(IllustratedReport { report: analysis.report(job), chart: plot::calibration(&analysis) });
            self.calibration_fault = analysis.fault();
            self.benefit = Some(plot::benefit(&DecisionCurve::new(&ranked, Vec::new(), request.level, job)?));
        }
        Ok(())
    }

    fn add_model(&mut self, model: &Model, data: &Data, request: &EvaluateOptions, job: &Job) -> Result<()> {
        /// Importance scores the rows again for every column, so it looks at no more rows, and no more columns, than these.
        const MAX_ROWS: usize = 20_000;
        const MAX_COLUMNS: usize = 300;
        self.data = Some(summary(data, job)?);
        self.model = Some(
            self.unless_it_fails("what the model learnt", model.inspect(job))?
                .unwrap_or_else(|| model.summary()),
        );
        if let Some(drift) = self.unless_it_fails("drift", Drift::new(model, data, job))? {
            self.moved = drift.moved().into_iter().map(String::from).collect();
            self.drift = Some(IllustratedReport { report: drift.report(job), chart: plot::drift(&drift) });
        }
        let width = model.schema.columns.len();
        if width > MAX_COLUMNS {
            self.omissions
                .push(format!("Left out is importance, as the model has over {MAX_COLUMNS} features."));
            return Ok(());
        }
        let rows = spread_sample(&Vec::from_iter(0..data.rows()), MAX_ROWS);
        let (columns, repeats) = ((0..width).collect(), (MAX_ROWS / rows.len()).clamp(1, 5));
        let options = ImportanceOptions {
            metric: Metric::Auc,
            costs: request.costs.clone(),
            repeats,
            columns,
            level: request.level,
        };
        let importance = PermutationImportance::new(model, &data.select(&rows, job)?, &options, job);
        let importance = self.unless_it_fails("importance", importance)?;
        self.importance =
            importance.map(|own| IllustratedReport { report: own.report(), chart: plot::importance(&own) });
        Ok(())
    }
}

/// The time if it is a date, and the first few categories that have a handful of levels.
fn usual_segments(predictions: &Predictions) -> Vec<String> {
    const MAX_CATEGORIES: usize = 3;
    let columns = || predictions.metadata.columns.iter().flat_map(Data::all_columns);
    let time = columns().filter(|own| own.role == ColumnRole::Time && own.column_type == ColumnType::Date);
    let has_few_levels = |levels: &[String]| (2..=12).contains(&levels.len());
    let categories = columns()
        .filter(|own| matches!(&own.column_type, ColumnType::Category(levels) if has_few_levels(levels)));
    time.chain(categories.take(MAX_CATEGORIES)).map(|own| own.name.into()).collect()
}
