//! The public verbs. Each reads its options, runs one job, and returns a report with the job's warnings.

mod data;
mod decisions;
mod explanations;
mod files;
mod help;
mod imported;
mod models;
mod pages;
mod plots;
mod predict;
mod predictions;
mod settings;
mod topics;
mod validation;

pub use data::{
    describe, filter, from_columns, from_matrix, from_sparse, resample, show_data, split, with_roles,
};
pub use decisions::{benefit, calibration, gains};
pub use explanations::{drift, explain, importance};
pub use files::{
    data_from_bytes, model_from_bytes, model_to_bytes, read_data, read_model, save_data, save_model,
    save_predictions,
};
pub use help::{help, help_topics};
pub use imported::{from_labels, from_scores, scores};
pub use models::{describe_model, fit, inspect, level_code, score_rows, score_sparse_rows, transform};
pub use pages::{PageInput, html_report, html_report_of_predictions, write_page};
pub use plots::{plot, plot_data, plot_predictions};
pub use predict::{predict, predict_file};
pub use predictions::{compare, evaluate, pr, roc, show_predictions};
pub use settings::set;
pub use validation::{bootstrap, cv, tune};

use crate::base::{Context, Effort, Error, Job, Result};
use crate::data::{Data, Features};
use crate::evaluate::Costs;
use crate::pipeline::Pipeline;
use crate::pipeline::ensemble::AUTO;
use crate::report::Report;
use crate::syntax::options::{Kind, MAX_INTEGER, Settings, Spec};

/// A verb's name and options.
struct Verb {
    name: &'static str,
    options: &'static [Spec],
}

const SHOW: Verb = Verb {
    name: "show",
    options: &[Spec::new(
        "limit",
        Kind::Integer { min: 0, max: MAX_INTEGER, or: &["all"] },
        "how many rows to show",
    )
    .or("10")],
};

const GAP: Spec = Spec::new(
    "gap",
    Kind::NotNegative,
    "with a time, how long before the test rows is not trained on; in days, or in the unit of a numeric time",
);
const LEVEL: Spec = Spec::new("level", Kind::Fraction, "the confidence level of the intervals").or("0.95");
const PLOT_FILE: Spec = Spec::new("plot", Kind::Path, "an SVG file to draw it in");
const KEEP: Spec = Spec::new(
    "keep",
    Kind::List(&Kind::Feature),
    "columns of the data to show and save with the predictions",
);

impl Verb {
    const fn plain(name: &'static str) -> Self {
        Self { name, options: &[] }
    }

    /// Runs a verb that gives an object and a report.
    fn make<T: Send>(
        &self,
        context: &mut Context,
        options: &str,
        effort: Effort,
        work: impl FnOnce(&Settings, &Job) -> Result<(T, Report)> + Send,
    ) -> Result<(T, Report)> {
        let settings = Settings::parse(self.name, self.options, options)?;
        let ((made, report), warnings) = context.run(effort, |job| work(&settings, job))?;
        Ok((made, report.with_warnings(warnings)))
    }

    /// Runs a verb that gives only a report.
    fn report(
        &self,
        context: &mut Context,
        options: &str,
        work: impl FnOnce(&Settings, &Job) -> Result<Report> + Send,
    ) -> Result<Report> {
        self.report_with(context, options, Effort::Light, work)
    }

    fn report_with(
        &self,
        context: &mut Context,
        options: &str,
        effort: Effort,
        work: impl FnOnce(&Settings, &Job) -> Result<Report> + Send,
    ) -> Result<Report> {
        Ok(self.make(context, options, effort, |settings, job| Ok(((), work(settings, job)?)))?.1)
    }
}

/// Fails if an `option` is given that means something only for data with a time.
fn require_time_for(option: &str, data: &Data, settings: &Settings) -> Result<()> {
    if data.time.is_some() || !settings.has(option) {
        return Ok(());
    }
    Err(Error::argument(format!("`{option}` needs the rows' times"))
        .with_remedy("name their column with `time=` when loading")
        .at(settings.span(option)))
}

/// The option [`GAP`], in the unit of the data's times.
fn gap(data: &Data, settings: &Settings) -> Result<f64> {
    require_time_for(GAP.name, data, settings)?;
    Ok(data.time.as_ref().zip(settings.optional(GAP.name)).map_or(0.0, |(time, gap)| time.duration(gap)))
}

/// The columns that the option [`KEEP`] names.
fn kept_columns(data: &Data, settings: &Settings, job: &Job) -> Result<Option<Features>> {
    let names: indexmap::IndexSet<String> = settings.list(KEEP.name).into_iter().collect();
    let columns =
        names.iter().map(|name| data.column(name).map_err(|error| error.at(settings.span(KEEP.name))));
    let columns = columns.collect::<Result<Vec<_>>>()?;
    (!columns.is_empty()).then(|| Features::of_columns(&columns, data.rows(), job)).transpose()
}

/// The `recipe`, or `auto` if it is empty. If a `verb`'s `options` give costs, a recipe that ends with `auto` gets the
/// threshold for them.
fn recipe_or_auto(recipe: &str, verb: &Verb, options: &str) -> Result<String> {
    let recipe = if recipe.trim().is_empty() { AUTO.name } else { recipe };
    let settings = Settings::parse(verb.name, verb.options, options)?;
    let costs: Vec<String> = Costs::given_options(&settings).map(|name| settings.spelling(name)).collect();
    let ends_with_auto =
        crate::syntax::recipe::parse(recipe)?.1.last().is_some_and(|call| call.name == AUTO.name);
    // The line break ends any comment.
    Ok(if ends_with_auto && !costs.is_empty() {
        format!("{recipe}\n| threshold({})", costs.join(", "))
    } else {
        recipe.into()
    })
}

/// Of so many `fits` of each of the `pipelines` to the data.
fn effort_of_fits(pipelines: &[Pipeline], fits: f64, data: &Data) -> Effort {
    let width = data.features.encoded_values_per_row();
    Effort::Heavy(fits * pipelines.iter().map(|pipeline| pipeline.fit_cost(data.rows(), width)).sum::<f64>())
}

/// How many of `rows` rows, each of `columns` cells and some bytes of `text`, `show` is to show.
fn shown_rows(settings: &Settings, rows: usize, columns: usize, text: usize, job: &Job) -> Result<usize> {
    let shown = settings.optional("limit").unwrap_or(usize::MAX).min(rows);
    let bytes = shown as f64 * (columns * size_of::<crate::report::Value>() + text) as f64;
    job.check_memory(bytes, &format!("a report of {shown} rows"))
        .map_err(|error| error.with_remedy("lower `limit=`, or use `save`"))?;
    Ok(shown)
}
