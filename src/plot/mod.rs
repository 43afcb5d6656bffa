//! Plots as SVG.

mod axis;
mod chart;
mod curves;
mod regions;
mod scatter;
mod style;

use std::path::Path;

pub use chart::Chart;
pub use curves::{pr, roc};
pub use regions::regions;
pub use scatter::side_by_side;

use crate::base::storage::{shown, write_atomically};
use crate::base::{Error, Job, Result};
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

    /// If writing fails, any existing file is left intact.
    pub fn write(&self, chart: Chart, job: &Job) -> Result<()> {
        write_atomically(self.0.as_ref(), job, |out| writeln!(out, "{}", chart.into_document()))
    }
}
