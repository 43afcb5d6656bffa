//! Verbs that draw rows, models and scores.

use super::Verb;
use crate::base::{Context, Effort, Error, Job, Result};
use crate::data::Data;
use crate::evaluate::Predictions;
use crate::model::Model;
use crate::plot::{Chart, PlotFile, of_model, scores_by_class, side_by_side};
use crate::registry::STEPS;
use crate::report::Report;
use crate::syntax::options::{Kind, Settings, Spec};

pub(super) const PLOT: Verb = Verb {
    name: "plot",
    options: &[
        Spec::new(
            "x",
            Kind::Feature,
            "the feature on the horizontal axis; needed if there are more than two",
        ),
        Spec::new(
            "y",
            Kind::Feature,
            "the feature on the vertical axis; without it, the plot is along `x` alone",
        ),
        Spec::new("out", Kind::Path, "the SVG file to write"),
    ],
};

/// Draws a model's decision regions under the data's rows, with any margins and support vectors, in the SVG file
/// `out=`. Features other than `x=` and `y=` are held at the data's medians and most frequent levels. With `x=` alone it draws that
/// feature's effect: its partial dependence.
pub fn plot(context: &mut Context, model: &Model, data: &Data, options: &str) -> Result<Report> {
    PLOT.report_with(context, options, Effort::Heavy(4e4 * model.cost_per_row()), |settings, job| {
        data.check_headroom(job)?;
        write(settings, job, || of_model(&*model.covering(data, STEPS, job)?, data, settings, job))
    })
}

/// Draws named data side by side on the same axes, such as before and after [`resample`](crate::resample).
pub fn plot_data(context: &mut Context, named: &[(&str, &Data)], options: &str) -> Result<Report> {
    PLOT.report_with(context, options, Effort::SERIAL, |settings, job| {
        named.iter().try_for_each(|(_, data)| data.check_headroom(job))?;
        write(settings, job, || Ok((side_by_side(named, settings, job)?, Report::new())))
    })
}

/// Draws the distribution of the scores in each true class, with the threshold.
pub fn plot_predictions(context: &mut Context, predictions: &Predictions, options: &str) -> Result<Report> {
    PLOT.report_with(context, options, Effort::SERIAL, |settings, job| {
        if let Some(span) = settings.span("x").or(settings.span("y")) {
            return Err(Error::argument("predictions are drawn by their scores, and no feature")
                .with_remedy("leave it out")
                .at(span));
        }
        write(settings, job, || Ok((scores_by_class(predictions, None, job)?, Report::new())))
    })
}

fn write(settings: &Settings, job: &Job, draw: impl FnOnce() -> Result<(Chart, Report)>) -> Result<Report> {
    let file = PlotFile::read(settings, "out")?.ok_or_else(|| {
        Error::argument("`plot` needs a file to write").with_remedy("name it, as in `out=\"plot.svg\"`")
    })?;
    let (chart, report) = draw()?;
    PlotFile::add_to(report, Some(file), || chart, job)
}
