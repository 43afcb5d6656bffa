//! Plots as SVG.

mod axis;
mod bars;
mod chart;
mod curves;
mod decisions;
mod effect;
mod histograms;
mod regions;
mod scatter;
mod style;

use std::path::Path;

pub use bars::{contributions, drift, importance, mean_contributions};
pub use chart::Chart;
pub use curves::{pr, roc};
pub use decisions::{benefit, calibration, gains};
pub use histograms::scores_by_class;
pub use regions::of_model;
pub use scatter::side_by_side;

use crate::base::storage::{shown, write_atomically};
use crate::base::{Error, Job, Result};
use crate::report::Report;
use crate::syntax::options::Settings;

/// The path of the SVG file that a chart is written to.
pub struct PlotFile(pub String);

impl PlotFile {
    /// The path in this `option`, if it is given.
    pub fn read(settings: &Settings, option: &str) -> Result<Option<Self>> {
        let Some(path) = settings.optional::<String>(option) else { return Ok(None) };
        if !Path::new(&path).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
            return Err(Error::argument(format!(
                "a plot is written as SVG, which {} is not",
                shown(path.as_ref())
            ))
            .with_remedy("end the name with `.svg`")
            .at(settings.span(option)));
        }
        Ok(Some(Self(path)))
    }

    /// Writes a chart to the `file`, if there is one, and adds its path to the `report`. If writing fails, any existing
    /// file is left intact.
    pub fn add_to(
        report: Report,
        file: Option<Self>,
        draw: impl FnOnce() -> Chart,
        job: &Job,
    ) -> Result<Report> {
        let Some(Self(path)) = file else { return Ok(report) };
        let document = draw().into_document();
        write_atomically(path.as_ref(), job, |out| writeln!(out, "{document}"))?;
        Ok(report.with_value("path", path))
    }
}
