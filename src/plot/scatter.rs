//! Scatter plots of rows over two of their features.

use super::axis::Axis;
use super::chart::{Chart, LONGEST_TITLE, Panel, Spot};
use super::style::{LOOKS, Style};
use crate::base::wording::{counted, quoted, shortened};
use crate::base::{Error, Job, Result};
use crate::data::{Categorical, Data, Features, LevelIndex};
use crate::syntax::options::Settings;

const MOST_PANELS: usize = 6;

/// The positions of the features that `x=` and `y=` name. Where there are just two, either may be left out.
pub fn plane(features: &Features, settings: &Settings) -> Result<[usize; 2]> {
    let named = |option: &str| {
        let position = settings.optional::<String>(option).map(|name| features.position(&name));
        position.transpose().map_err(|error| error.at(settings.span(option)))
    };
    let plane = match (named("x")?, named("y")?, features.columns.len()) {
        (Some(x), Some(y), _) if x != y => [x, y],
        (Some(x), None, 2) => [x, 1 - x],
        (None, y, 2) => [1 - y.unwrap_or(1), y.unwrap_or(1)],
        _ => {
            return Err(Error::argument("a plot needs two different features")
                .try_this("name them with `x=` and `y=`; `describe` lists them"));
        }
    };
    require_numbers(features, plane)
}

fn require_numbers(features: &Features, plane: [usize; 2]) -> Result<[usize; 2]> {
    match plane.iter().map(|&at| &features.columns[at]).find(|column| !column.is_number()) {
        Some(column) => {
            Err(Error::argument(format!("{} is a category, so it cannot be an axis", quoted(&column.name)))
                .try_this("choose a column of numbers"))
        }
        None => Ok(plane),
    }
}

/// The rows of some data as points. A row is shown if it has a weight above 0 and both coordinates.
pub struct Cloud {
    /// Each row's point, if it is shown.
    pub spots: Vec<Option<Spot>>,
    /// Each row's position among the names of the [`Series`], if it has a class.
    pub series: Vec<Option<usize>>,
    is_synthetic: Vec<bool>,
}

/// The classes that are drawn, in the order of their styles.
#[derive(Default)]
pub struct Series {
    pub names: Vec<String>,
}

impl Series {
    /// Places the rows of `data` by two of their `features`, and adds any new classes in their `truth`.
    pub fn cloud(
        &mut self,
        data: &Data,
        features: &Features,
        plane: [usize; 2],
        truth: Option<&Categorical>,
        job: &Job,
    ) -> Result<Cloud> {
        job.check_memory(100.0 * data.rows() as f64, &format!("a plot of {} rows", data.rows()))?;
        let spot = |row| {
            Some(plane.map(|at| features.row(row).get(at)))
                .filter(|spot| spot.iter().all(|value| value.is_finite()))
        };
        let spots: Vec<_> =
            (0..data.rows()).map(|row| spot(row).filter(|_| data.weight(row) > 0.0)).collect();
        let (counting, shown) =
            (data.with_positive_weight(0..data.rows()).len(), spots.iter().flatten().count());
        if shown == 0 {
            return Err(Error::data("no row has a value in both features")
                .try_this("choose others with `x=` and `y=`"));
        } else if shown < counting {
            job.warn(format!(
                "the plot leaves out {} with a missing value in its features",
                counted(counting - shown, "row")
            ));
        }
        let mut series = vec![None; data.rows()];
        if let Some(truth) = truth {
            let known = self.names.clone();
            let index = LevelIndex::new(&known);
            let levels = truth.levels_in((0..data.rows()).filter(|&row| spots[row].is_some()));
            self.names
                .extend(levels.into_iter().filter(|level| index.find(level).is_none()).map(String::from));
            let index = LevelIndex::new(&self.names);
            let of_level: Vec<_> = truth.levels.iter().map(|level| index.find(level)).collect();
            series = truth.codes.iter().map(|&code| of_level[code? as usize]).collect();
        }
        if self.names.len() > LOOKS {
            return Err(Error::limit(format!(
                "a plot can tell up to {LOOKS} classes apart, and there are {}",
                self.names.len()
            )));
        }
        let is_synthetic = (0..data.rows()).map(|row| data.is_synthetic(row)).collect();
        Ok(Cloud { spots, series, is_synthetic })
    }

    /// An entry for each class, drawn over its region if it is among the first `regions`, and entries for any synthetic
    /// or unlabelled rows.
    pub fn legend(&self, clouds: &[Cloud], regions: usize) -> Vec<(Vec<Style>, String)> {
        let has =
            |series, is_synthetic| clouds.iter().any(|cloud| cloud.of(series, is_synthetic).next().is_some());
        let mut legend = Vec::new();
        for (at, name) in self.names.iter().map(|name| shortened(name, 30)).enumerate() {
            let region = (at < regions).then(|| Style::region(at));
            legend.push((region.into_iter().chain([style(Some(at), false)]).collect(), name.clone()));
            legend.extend(
                has(Some(at), true).then(|| (vec![style(Some(at), true)], format!("{name}, synthetic"))),
            );
        }
        legend.extend(has(None, false).then(|| (vec![style(None, false)], "no class".into())));
        legend
    }
}

fn style(series: Option<usize>, is_synthetic: bool) -> Style {
    series.map_or(Style::UNKNOWN, |series| Style::mark(series, !is_synthetic))
}

impl Cloud {
    fn of(&self, series: Option<usize>, is_synthetic: bool) -> impl Iterator<Item = Spot> {
        let is_meant =
            move |row: &usize| self.series[*row] == series && self.is_synthetic[*row] == is_synthetic;
        (0..self.spots.len()).filter(is_meant).filter_map(|row| self.spots[row])
    }

    /// Real rows are drawn over synthetic ones, and rare classes over common ones.
    pub fn draw(&self, series: &Series, panel: &mut Panel) {
        let all = (0..series.names.len()).map(Some).chain([None]);
        let mut layers: Vec<_> =
            all.flat_map(|at| [true, false].map(|is_synthetic| (at, is_synthetic))).collect();
        layers.sort_by_cached_key(|&(at, _)| std::cmp::Reverse(self.of(at, false).count()));
        for (at, is_synthetic) in
            layers.into_iter().filter(|&(at, is_synthetic)| self.of(at, is_synthetic).next().is_some())
        {
            panel.marks(self.of(at, is_synthetic), style(at, is_synthetic));
        }
    }

    /// A panel's title, with the size of each class if that fits.
    fn title(&self, name: &str, series: &Series) -> String {
        let size = |at| self.of(Some(at), false).chain(self.of(Some(at), true)).count();
        let sizes: Vec<_> =
            series.names.iter().enumerate().map(|(at, class)| format!("{class} {}", size(at))).collect();
        let full = format!("{name}: {}", sizes.join(", "));
        let fits = !sizes.is_empty() && full.chars().count() <= LONGEST_TITLE;
        if fits { full } else { format!("{name}: {}", counted(self.spots.iter().flatten().count(), "row")) }
    }
}

/// The minimum and maximum along each axis.
pub fn extent(clouds: &[Cloud]) -> [[f64; 2]; 2] {
    [0, 1].map(|axis| {
        let values = clouds.iter().flat_map(|cloud| cloud.spots.iter().flatten()).map(|spot| spot[axis]);
        values.fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)])
    })
}

pub fn axes(features: &Features, plane: [usize; 2], extent: [[f64; 2]; 2]) -> [Axis; 2] {
    [0, 1].map(|axis| Axis::around(&features.columns[plane[axis]].name, extent[axis]))
}

/// A panel for each table, on the same axes.
pub fn side_by_side(named: &[(&str, &Data)], settings: &Settings, job: &Job) -> Result<Chart> {
    let [(_, first), ..] = named else {
        return Err(Error::argument("there is no data to plot").try_this("give at least one table"));
    };
    if named.len() > MOST_PANELS {
        return Err(Error::limit(format!("a plot has up to {MOST_PANELS} panels, not {}", named.len())));
    }
    let (shared, mut series) = (plane(&first.features, settings)?, Series::default());
    if let Ok(classes) = first.classes() {
        series.names = classes.names_in_steps();
    }
    let mut cloud = |data: &Data| {
        let [x, y] = shared.map(|at| data.features.position(&first.features.columns[at].name));
        let own = require_numbers(&data.features, [x?, y?])?;
        series.cloud(data, &data.features, own, data.labels.as_ref().map(|labels| &labels.column), job)
    };
    let clouds = named.iter().map(|(name, data)| cloud(data).map_err(|error| error.within(quoted(name))));
    let clouds: Vec<Cloud> = clouds.collect::<Result<_>>()?;
    let axes = axes(&first.features, shared, extent(&clouds));
    let panel = |((name, _), cloud): (&(&str, &Data), &Cloud)| {
        let mut panel = Panel::new(cloud.title(name, &series), axes.clone());
        cloud.draw(&series, &mut panel);
        panel
    };
    Ok(Chart { panels: named.iter().zip(&clouds).map(panel).collect(), legend: series.legend(&clouds, 0) })
}
