//! Verbs that say what drives a model's scores, and whether its rows have changed.

use super::{LEVEL, PLOT_FILE, Verb};
use crate::base::wording::{counted, quoted, suggest};
use crate::base::{Context, Effort, Error, Result};
use crate::data::{ClassIndex, Classes, Data};
use crate::evaluate::{Costs, Metric};
use crate::explain::{Explainer, ImportanceOptions, PermutationImportance};
use crate::model::{Drift, Model};
use crate::plot::{self, PlotFile};
use crate::registry::STEPS;
use crate::report::Report;
use crate::syntax::options::{Kind, Settings, Spec};

pub(super) const EXPLAIN: Verb = Verb {
    name: "explain",
    options: &[
        Spec::new("row", Kind::at_least(1), "the row to explain, from 1; by default all"),
        Spec::new(
            "class",
            Kind::Class,
            "with more than two, the class whose score is explained; by default each row's highest",
        ),
        PLOT_FILE,
    ],
};

pub(super) const IMPORTANCE: Verb = Verb {
    name: "importance",
    options: &[
        Spec::new("metric", Kind::Usually(Metric::names_for_tuning), "the metric that a shuffle worsens")
            .or("auc"),
        Spec::new(
            "repeats",
            Kind::Integer { min: 1, max: 1000, or: &[] },
            "how often each column is shuffled",
        )
        .or("5"),
        Spec::new(
            "features",
            Kind::List(&Kind::Feature),
            "the columns to shuffle; by default all the model's",
        ),
        Costs::FN_COST,
        Costs::FP_COST,
        Costs::PREVALENCE,
        Costs::MATRIX,
        LEVEL,
        PLOT_FILE,
    ],
};

pub(super) const DRIFT: Verb = Verb { name: "drift", options: &[PLOT_FILE] };

/// Divides the score of `row=`, or of every row, into the mean score in training and a contribution from each feature.
pub fn explain(context: &mut Context, model: &Model, data: &Data, options: &str) -> Result<Report> {
    let cost = (data.rows() + 1000) as f64 * 10.0 * model.cost_per_row();
    EXPLAIN.report_with(context, options, Effort::Heavy(cost), |settings, job| {
        data.check_headroom(job)?;
        let (file, model) = (PlotFile::read(settings, "plot")?, &*model.covering(data, STEPS, job)?);
        let explainer =
            Explainer::new(model, data, explained_class(&model.pipeline.classes, settings)?, job)?;
        let Some(row) = settings.optional::<usize>("row").or((data.rows() == 1).then_some(1)) else {
            let report = explainer.report_of_all(job)?;
            let table = report.table("contributions")?.clone();
            let sizes = table.column("feature")?.iter().zip(table.column("mean_size")?);
            let sizes = sizes.filter_map(|(name, size)| name.as_text().zip(size.as_number()));
            return PlotFile::add_to(report, file, || plot::mean_contributions(sizes), job);
        };
        if row > data.rows() {
            return Err(Error::argument(format!(
                "there is no row {row}, as the data has {}",
                counted(data.rows(), "row")
            ))
            .with_remedy("rows count from 1")
            .at(settings.span("row")));
        }
        let explanation = explainer.explain(&[row - 1], job)?;
        let report = explainer.report_of_row(row - 1, &explanation, job)?;
        PlotFile::add_to(
            report,
            file,
            || plot::contributions(&explanation, &model.schema.columns, row - 1),
            job,
        )
    })
}

fn explained_class(classes: &Classes, settings: &Settings) -> Result<Option<usize>> {
    let Some(name) = settings.optional::<String>("class") else { return Ok(None) };
    let class = match (ClassIndex::new(&classes.names).find(&name), classes.positive) {
        (None, _) => Err(Error::argument(format!("there is no class {}", quoted(&name)))
            .with_remedy(suggest(&name, classes.names.iter().map(String::as_str), "the classes are"))),
        (Some(class), Some(positive)) if class != positive => Err(Error::argument(format!(
            "with two classes there is one score, for {}",
            quoted(&classes.names[positive])
        ))
        .with_remedy("leave out `class=`")),
        (class, _) => Ok(class),
    };
    class.map_err(|error| error.at(settings.span("class")))
}

/// Reports how much worse a metric is on the data when each of the model's columns is shuffled, with an interval.
pub fn importance(context: &mut Context, model: &Model, data: &Data, options: &str) -> Result<Report> {
    const MAX_COLUMNS: usize = 2000;
    let cost = 5.0 * (data.rows() * model.schema.columns.len()) as f64 * (model.cost_per_row() + 100.0);
    IMPORTANCE.report_with(context, options, Effort::Heavy(cost), |settings, job| {
        data.check_headroom(job)?;
        let (file, model) = (PlotFile::read(settings, "plot")?, &*model.covering(data, STEPS, job)?);
        let (classes, inputs) = (&model.pipeline.classes, &model.schema.columns);
        Costs::require_two_classes(classes, settings)?;
        let costs = model.pipeline.decision.costs.as_ref().unwrap_or(&Costs::EQUAL).changed_by(settings)?;
        let metric = Metric::for_tuning(&settings.get::<String>("metric")?, classes, &costs)
            .map_err(|error| error.at(settings.span("metric")))?;
        if let Some(cost) = Costs::given_options(settings).next().filter(|_| metric != Metric::ExpectedLoss) {
            job.warn(format!(
                "`{cost}` does not change `{}`; to go by the costs, give `metric=expected_loss`",
                metric.name()
            ));
        }
        let (features, _) = model.schema.conform(data, &[0], job)?;
        let names: indexmap::IndexSet<String> = settings.list("features").into_iter().collect();
        let columns: Vec<usize> = match names.is_empty() {
            true => (0..inputs.len()).collect(),
            false => names
                .iter()
                .map(|name| features.position(name))
                .collect::<Result<_>>()
                .map_err(|error| error.at(settings.span("features")))?,
        };
        if columns.len() > MAX_COLUMNS {
            return Err(Error::limit(format!(
                "`importance` shuffles up to {MAX_COLUMNS} columns, not {}",
                columns.len()
            ))
            .with_remedy("name some with `features=`"));
        }
        let options = ImportanceOptions {
            metric,
            costs,
            repeats: settings.get("repeats")?,
            columns,
            level: settings.get("level")?,
        };
        let importance = PermutationImportance::new(model, data, &options, job)?;
        PlotFile::add_to(importance.report(), file, || plot::importance(&importance), job)
    })
}

/// Reports how far each column of the data, and the model's scores of it, have moved from the training rows. It needs no
/// classes.
pub fn drift(context: &mut Context, model: &Model, data: &Data, options: &str) -> Result<Report> {
    let cost = data.rows() as f64 * (model.cost_per_row() + 20.0 * data.features.matrix().stored_per_row());
    DRIFT.report_with(context, options, Effort::Heavy(cost), |settings, job| {
        data.check_headroom(job)?;
        let (file, drift) = (PlotFile::read(settings, "plot")?, Drift::new(model, data, job)?);
        PlotFile::add_to(drift.report(job), file, || plot::drift(&drift), job)
    })
}
