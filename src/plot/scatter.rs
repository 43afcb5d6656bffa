//! Scatter plots of rows over one or two of their features.

use super::axis::PlotAxis;
use super::chart::{Chart, MAX_TITLE_LENGTH, Panel, PlotPoint};
use super::style::{MAX_SERIES, PlotStyle};
use crate::base::wording::{counted, quoted, shortened};
use crate::base::{Error, Job, Result};
use crate::compute::trees::scramble;
use crate::data::{Categorical, ColumnType, Data, Features, LevelIndex};
use crate::syntax::options::Settings;

const MAX_PANELS: usize = 6;

/// The positions of the features that are drawn.
#[derive(Clone, Copy)]
pub enum FeatureAxes {
    /// Each class has a strip of its own along it.
    One(usize),
    Two([usize; 2]),
}

impl FeatureAxes {
    /// Those that `x=` and `y=` name. With no more than two features, both may be left out.
    pub fn read(features: &Features, settings: &Settings) -> Result<Self> {
        let named = |option: &str| {
            let position = settings.optional::<String>(option).map(|name| features.position(&name));
            position.transpose().map_err(|error| error.at(settings.span(option)))
        };
        match (named("x")?, named("y")?, features.columns.len()) {
            (Some(x), Some(y), _) if x != y => Ok(Self::Two([x, y])),
            (Some(x), None, _) => Ok(Self::One(x)),
            (None, None, 1) => Ok(Self::One(0)),
            (None, y, 2) => Ok(Self::Two([1 - y.unwrap_or(1), y.unwrap_or(1)])),
            _ => Err(Error::argument("a plot needs one feature, or two different ones")
                .with_remedy("name them with `x=` and `y=`; `describe` lists them")),
        }
    }

    fn positions(self) -> [usize; 2] {
        match self {
            Self::One(only) => [only; 2],
            Self::Two(both) => both,
        }
    }
}

pub fn require_numbers(features: &Features, axes: FeatureAxes) -> Result<FeatureAxes> {
    match axes
        .positions()
        .iter()
        .map(|&at| &features.columns[at])
        .find(|column| column.column_type.name() != ColumnType::Number.name())
    {
        Some(column) => Err(Error::argument(format!(
            "{} is a {}, so it cannot be an axis",
            quoted(&column.name),
            column.column_type.name()
        ))
        .with_remedy("choose a column of numbers")),
        None => Ok(axes),
    }
}

/// The rows of some data as points. A row is shown if it has a weight above 0 and both coordinates.
pub struct ScatterPoints {
    /// Each row's point, if it is shown.
    pub points: Vec<Option<PlotPoint>>,
    /// Each row's position among the names of the [`ClassSeries`], if it has a class.
    pub series: Vec<Option<usize>>,
    is_synthetic: Vec<bool>,
    /// The rows that a sampler was given and did not keep.
    removed: Option<Box<Self>>,
}

/// The classes that are drawn, in the order of their styles.
#[derive(Default)]
pub struct ClassSeries {
    pub names: Vec<String>,
}

impl ClassSeries {
    /// Places the rows of `data` by their `features`, and adds any new classes in their `truth`.
    pub fn scatter(
        &mut self,
        data: &Data,
        features: &Features,
        axes: FeatureAxes,
        truth: Option<&Categorical>,
        job: &Job,
    ) -> Result<ScatterPoints> {
        job.check_memory(100.0 * data.rows() as f64, &format!("a plot of {} rows", data.rows()))?;
        let point = |row| {
            Some(axes.positions().map(|at| features.row(row).get(at)))
                .filter(|point| point.iter().all(|value| value.is_finite()))
        };
        let mut points: Vec<_> =
            (0..data.rows()).map(|row| point(row).filter(|_| data.weight(row) > 0.0)).collect();
        let (weighted, shown) =
            (data.with_positive_weight(0..data.rows()).len(), points.iter().flatten().count());
        if shown == 0 {
            return Err(Error::data("no row has a value in every feature that is drawn")
                .with_remedy("choose others with `x=` and `y=`"));
        } else if shown < weighted && matches!(axes, FeatureAxes::Two(..)) {
            job.warn(format!(
                "the plot leaves out {} with a missing value in its features",
                counted(weighted - shown, "row")
            ));
        }
        let mut series = vec![None; data.rows()];
        if let Some(truth) = truth {
            let known = self.names.clone();
            let index = LevelIndex::new(&known);
            let levels = truth.levels_in((0..data.rows()).filter(|&row| points[row].is_some()));
            self.names
                .extend(levels.into_iter().filter(|level| index.find(level).is_none()).map(String::from));
            let index = LevelIndex::new(&self.names);
            let of_level: Vec<_> = truth.levels.iter().map(|level| index.find(level)).collect();
            series = truth.codes.iter().map(|&code| of_level[code? as usize]).collect();
        }
        if self.names.len() > MAX_SERIES {
            return Err(Error::limit(format!(
                "a plot can tell up to {MAX_SERIES} classes apart, and there are {}",
                self.names.len()
            )));
        }
        if let FeatureAxes::One(_) = axes {
            for (row, point) in points.iter_mut().enumerate() {
                let jitter = (scramble(row as u64) >> 40) as f64 / f64::from(1 << 24) - 0.5;
                point.iter_mut().for_each(|[_, y]| *y = series[row].unwrap_or(0) as f64 + 0.6 * jitter);
            }
        }
        let is_synthetic = (0..data.rows()).map(|row| data.is_synthetic(row)).collect();
        Ok(ScatterPoints { points, series, is_synthetic, removed: None })
    }

    /// As [`scatter`](Self::scatter), in the features of these `names`. For resampled data, it marks the removed rows.
    fn scatter_of(&mut self, data: &Data, names: [&str; 2], job: &Job) -> Result<ScatterPoints> {
        let [x, y] = names.map(|name| data.features.position(name));
        let (x, y) = (x?, y?);
        let axes = require_numbers(
            &data.features,
            if x == y { FeatureAxes::One(x) } else { FeatureAxes::Two([x, y]) },
        )?;
        let mut own =
            self.scatter(data, &data.features, axes, data.labels.as_ref().map(|labels| &labels.column), job)?;
        // A feature map in the recipe may have made the features.
        let has_features = |input: &Data| names.iter().all(|name| input.features.position(name).is_ok());
        if let Some(resampled) =
            data.resampled.as_ref().filter(|own| own.is_repeatable && has_features(&own.input))
        {
            let mut input = self.scatter_of(&resampled.input, names, job)?;
            let kept = resampled.origins.iter().filter(|origin| origin.neighbor().is_none());
            kept.for_each(|origin| input.points[origin.row()] = None);
            input.is_synthetic.fill(false);
            own.removed = Some(ScatterPoints { removed: None, ..input }.into());
        }
        Ok(own)
    }

    /// An entry for each class, drawn over its region if it is among the first `regions`, and entries for any synthetic
    /// or unlabelled rows.
    pub fn legend(&self, scatters: &[ScatterPoints], regions: usize) -> Vec<(Vec<PlotStyle>, String)> {
        let has = |series, is_synthetic| {
            scatters.iter().any(|scatter| scatter.of(series, is_synthetic).next().is_some())
        };
        let mut legend = Vec::new();
        for (at, name) in self.names.iter().map(|name| shortened(name, 30)).enumerate() {
            let region = (at < regions).then(|| PlotStyle::region(at));
            legend.push((region.into_iter().chain([style(Some(at), false)]).collect(), name.clone()));
            legend.extend(
                has(Some(at), true).then(|| (vec![style(Some(at), true)], format!("{name}, synthetic"))),
            );
            let has_removed = scatters
                .iter()
                .flat_map(|scatter| &scatter.removed)
                .any(|own| own.of(Some(at), false).next().is_some());
            legend.extend(has_removed.then(|| (vec![PlotStyle::cross(at)], format!("{name}, removed"))));
        }
        legend.extend(has(None, false).then(|| (vec![style(None, false)], "no class".into())));
        legend
    }
}

fn style(series: Option<usize>, is_synthetic: bool) -> PlotStyle {
    series.map_or(PlotStyle::UNKNOWN, |series| PlotStyle::marker(series, !is_synthetic))
}

impl ScatterPoints {
    fn of(&self, series: Option<usize>, is_synthetic: bool) -> impl Iterator<Item = PlotPoint> {
        let is_included =
            move |row: &usize| self.series[*row] == series && self.is_synthetic[*row] == is_synthetic;
        (0..self.points.len()).filter(is_included).filter_map(|row| self.points[row])
    }

    /// Real rows are drawn over synthetic ones, and rare classes over common ones.
    pub fn draw(&self, series: &ClassSeries, panel: &mut Panel) {
        for (removed, at) in
            self.removed.iter().flat_map(|own| (0..series.names.len()).map(move |at| (own, at)))
        {
            if removed.of(Some(at), false).next().is_some() {
                panel.markers(removed.of(Some(at), false), PlotStyle::cross(at));
            }
        }
        let all = (0..series.names.len()).map(Some).chain([None]);
        let mut layers: Vec<_> =
            all.flat_map(|at| [true, false].map(|is_synthetic| (at, is_synthetic))).collect();
        layers.sort_by_cached_key(|&(at, _)| std::cmp::Reverse(self.of(at, false).count()));
        for (at, is_synthetic) in
            layers.into_iter().filter(|&(at, is_synthetic)| self.of(at, is_synthetic).next().is_some())
        {
            panel.markers(self.of(at, is_synthetic), style(at, is_synthetic));
        }
    }

    /// A panel's title, with the size of each class if that fits.
    fn title(&self, name: &str, series: &ClassSeries) -> String {
        let size = |at| self.of(Some(at), false).chain(self.of(Some(at), true)).count();
        let sizes: Vec<_> =
            series.names.iter().enumerate().map(|(at, class)| format!("{class} {}", size(at))).collect();
        let full = format!("{name}: {}", sizes.join(", "));
        let fits = !sizes.is_empty() && full.chars().count() <= MAX_TITLE_LENGTH;
        if fits { full } else { format!("{name}: {}", counted(self.points.iter().flatten().count(), "row")) }
    }
}

/// The minimum and maximum along each axis.
pub fn extent(scatters: &[ScatterPoints]) -> [[f64; 2]; 2] {
    [0, 1].map(|axis| {
        let values = scatters
            .iter()
            .flat_map(|scatter| scatter.removed.as_deref().into_iter().chain([scatter]))
            .flat_map(|own| own.points.iter().flatten())
            .map(|point| point[axis]);
        values.fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)])
    })
}

pub fn axes(features: &Features, feature_pair: [usize; 2], extent: [[f64; 2]; 2]) -> [PlotAxis; 2] {
    [0, 1].map(|axis| PlotAxis::around(&features.columns[feature_pair[axis]].name, extent[axis]))
}

/// A panel for each table, on the same axes.
pub fn side_by_side(named: &[(&str, &Data)], settings: &Settings, job: &Job) -> Result<Chart> {
    let [(_, first), ..] = named else {
        return Err(Error::argument("there is no data to plot").with_remedy("give at least one table"));
    };
    if named.len() > MAX_PANELS {
        return Err(Error::limit(format!("a plot has up to {MAX_PANELS} panels, not {}", named.len())));
    }
    let (shared, mut series) = (FeatureAxes::read(&first.features, settings)?, ClassSeries::default());
    if let Ok(classes) = first.classes() {
        series.names = classes.target_names();
    }
    let names = shared.positions().map(|at| first.features.columns[at].name.as_str());
    let scatters = named
        .iter()
        .map(|(name, data)| series.scatter_of(data, names, job).map_err(|error| error.within(quoted(name))));
    let scatters: Vec<ScatterPoints> = scatters.collect::<Result<_>>()?;
    let mut axes = axes(&first.features, shared.positions(), extent(&scatters));
    if let FeatureAxes::One(_) = shared {
        axes[1] = PlotAxis::of_labels(
            "",
            series.names.iter().map(String::as_str).chain(series.names.is_empty().then_some("")),
        );
    }
    let panel = |((name, _), scatter): (&(&str, &Data), &ScatterPoints)| {
        let mut panel = Panel::new(scatter.title(name, &series), axes.clone());
        scatter.draw(&series, &mut panel);
        panel
    };
    Ok(Chart {
        panels: named.iter().zip(&scatters).map(panel).collect(),
        legend: series.legend(&scatters, 0),
    })
}
