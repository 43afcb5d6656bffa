//! A model's decision regions over two features, with its margins and support vectors.

use contour::ContourBuilder;
use ndarray::{Array2, ArrayView1};

use super::axis::PlotAxis;
use super::chart::{Chart, MAX_TITLE_LENGTH, Panel, PlotPoint};
use super::effect::effect;
use super::scatter::{ClassSeries, FeatureAxes, ScatterPoints, axes, extent, require_numbers};
use super::style::PlotStyle;
use crate::base::{Error, ErrorKind, Job, Result};
use crate::data::{Data, Features};
use crate::evaluate::Scores;
use crate::model::Model;
use crate::report::Report;
use crate::steps::learn::{Classifier, SupportVector, has_margins};
use crate::syntax::options::Settings;

/// Points along each side of the grid.
const GRID_SIZE: usize = 204;
/// A contour closes along the grid's edge, so this many cells on each side lie outside the panel.
const BORDER_CELLS: f64 = 2.0;

/// Along one feature or over two. The report has the points of any curve.
pub fn of_model(model: &Model, data: &Data, settings: &Settings, job: &Job) -> Result<(Chart, Report)> {
    let (features, unseen) = model.schema.conform(data, &(0..data.rows()).collect::<Vec<_>>(), job)?;
    unseen.warn("the model", job);
    match FeatureAxes::read(&features, settings)? {
        FeatureAxes::One(column) => {
            let (chart, points) = effect(model, data, &features, column, job)?;
            Ok((chart, Report::new().with_table("effect", points)))
        }
        axes @ FeatureAxes::Two(pair) => {
            require_numbers(&features, axes)?;
            Ok((regions(model, data, features, pair, job)?, Report::new()))
        }
    }
}

fn regions(
    model: &Model,
    data: &Data,
    features: Features,
    feature_pair: [usize; 2],
    job: &Job,
) -> Result<Chart> {
    let (classes, decision) = (model.pipeline.classes.count(), &model.pipeline.decision);
    let mut series = ClassSeries { names: model.pipeline.classes.target_names() };
    let scatters = [series.scatter(
        data,
        &features,
        FeatureAxes::Two(feature_pair),
        model.schema.truth(data, &model.pipeline.classes, job)?.as_ref(),
        job,
    )?];
    let (axes, typical) = (
        axes(&features, feature_pair, extent(&scatters)),
        features.medians_and_modes(&data.all_weights(), job)?,
    );
    let grid = RegionGrid { model, features: &features, feature_pair, axes: &axes, typical };
    let scores = match grid.scores([[f64::MIN, f64::MAX]; 2], job) {
        // A step such as `log` may refuse values beyond the data's own.
        Err(error) if error.kind() == ErrorKind::Data => grid.scores(extent(&scatters), job),
        scores => scores,
    };
    let (scores, cost_scores) = scores.map_err(|error| error.within("on the plot's grid"))?;

    let title = match model.recipe() {
        _ if features.columns.len() > 2 => "A slice, with the other features at typical values",
        recipe if recipe.chars().count() <= MAX_TITLE_LENGTH => recipe,
        _ => model.pipeline.learner.step.name,
    };
    let (mut panel, mut legend) = (Panel::new(title.into(), axes.clone()), series.legend(&scatters, classes));
    let outline = |height: &dyn Fn(ArrayView1<f64>) -> f64| {
        grid.outline(scores.values.rows().into_iter().map(height).collect())
    };
    let (deciding, threshold) =
        cost_scores.as_ref().map_or((&scores.values, decision.threshold), |own| (own, 0.0));
    let outlines = (0..classes).map(|class| {
        grid.outline(deciding.rows().into_iter().map(|own| lead(class, own, threshold)).collect())
    });
    let outlines: Vec<_> = outlines.collect::<Result<_>>()?;
    outlines
        .iter()
        .enumerate()
        .for_each(|(class, rings)| panel.lines(rings.clone(), PlotStyle::region(class)));
    // Probabilities that were normalised together leave nothing ambiguous.
    if scores.claims.is_some() && !model.pipeline.learner.state.gives_log_odds() {
        let rings = grid.outline((0..scores.values.nrows()).map(|cell| scores.ambiguity(cell)).collect())?;
        legend.extend((!rings.is_empty()).then(|| (vec![PlotStyle::AMBIGUOUS], "ambiguous".into())));
        panel.lines(rings, PlotStyle::AMBIGUOUS);
    }
    let support = model.pipeline.real_support_vectors();
    if !are_training_rows(&support, data, &scatters[0], model, job)? {
        job.warn(
            "these are not the rows that the model was fitted to, so its support vectors are not marked",
        );
    } else if !support.is_empty() {
        panel.markers(support.iter().filter_map(|vector| scatters[0].points[vector.row]), PlotStyle::RING);
        legend.push((vec![PlotStyle::RING], "support vector".into()));
    }
    scatters[0].draw(&series, &mut panel);
    // Every border has a class other than the first on one side.
    panel.lines(outlines[1..].concat(), PlotStyle::BOUNDARY);
    legend.push((vec![PlotStyle::BOUNDARY], "decision boundary".into()));
    if classes == 2 && has_margins(model.pipeline.learner.step) {
        panel.lines(
            [outline(&|scores| scores[0] - 1.0)?, outline(&|scores| scores[0] + 1.0)?].concat(),
            PlotStyle::GUIDE,
        );
        legend.push((vec![PlotStyle::GUIDE], "margins: score ±1".into()));
    }
    Ok(Chart { panels: vec![panel], legend })
}

/// How far a class, as steps number it, scores above the best of the others.
fn lead(class: usize, scores: ArrayView1<f64>, threshold: f64) -> f64 {
    if scores.len() == 1 {
        return if class == 1 { scores[0] - threshold } else { (threshold - scores[0]).next_down() };
    }
    // The earlier class wins a tie.
    let leads = scores.indexed_iter().filter(|&(opponent, _)| opponent != class);
    let leads =
        leads.map(
            |(opponent, score)| {
                if opponent < class { (scores[class] - score).next_down() } else { scores[class] - score }
            },
        );
    leads.fold(f64::INFINITY, f64::min)
}

/// Whether the rows that the `support` vectors name have the classes and scores that they had in training.
fn are_training_rows(
    support: &[SupportVector],
    data: &Data,
    scatter: &ScatterPoints,
    model: &Model,
    job: &Job,
) -> Result<bool> {
    const ROUNDING: f64 = 0.02;
    let has_its_class = |vector: &SupportVector| {
        scatter.series.get(vector.row).is_some_and(|&class| vector.class.is_none() || vector.class == class)
    };
    if !support.iter().all(has_its_class) {
        return Ok(false);
    }
    let (rows, expected): (Vec<usize>, Vec<f64>) =
        support.iter().filter_map(|vector| Some((vector.row, vector.score?))).unzip();
    match model.score(data, &rows, job) {
        Err(error) if error.kind() == ErrorKind::Data => Ok(false),
        found => Ok(found?
            .0
            .values
            .iter()
            .zip(expected)
            .all(|(found, own)| (found - own).abs() <= ROUNDING * (1.0 + own.abs()))),
    }
}

struct RegionGrid<'a> {
    model: &'a Model,
    features: &'a Features,
    feature_pair: [usize; 2],
    axes: &'a [PlotAxis; 2],
    /// The values at which the features that are not plotted are held.
    typical: Vec<Option<f64>>,
}

impl RegionGrid<'_> {
    /// The value at a position that is measured in cells from the grid's edge.
    fn value(&self, axis: usize, cells: f64) -> f64 {
        self.axes[axis].value((cells - BORDER_CELLS) / (GRID_SIZE as f64 - 2.0 * BORDER_CELLS))
    }

    /// The scores at the centre of each cell, line by line, and what stands for them if the labels weigh costs. Each centre
    /// is clamped to the `bounds`.
    fn scores(&self, bounds: [[f64; 2]; 2], job: &Job) -> Result<(Scores, Option<Array2<f64>>)> {
        let (columns, rows) = (&self.features.columns, (0..GRID_SIZE).collect::<Vec<_>>());
        let is_stored = |at: &usize| self.feature_pair.contains(at) || self.typical[*at] != Some(0.0);
        let stored: Vec<usize> = (0..columns.len()).filter(is_stored).collect();
        let lines = job.map(0..GRID_SIZE, |line| {
            let value =
                |row: usize, column: usize| match self.feature_pair.iter().position(|&at| at == column) {
                    Some(axis) => self
                        .value(axis, [row, line][axis] as f64 + 0.5)
                        .clamp(bounds[axis][0], bounds[axis][1]),
                    None => self.typical[column].unwrap_or(f64::NAN),
                };
            let features = if self.features.matrix().is_sparse() {
                Features::build_sparse(
                    columns.clone(),
                    GRID_SIZE,
                    GRID_SIZE * stored.len(),
                    job,
                    |row, out| {
                        stored.iter().for_each(|&column| out.push(column, value(row, column)));
                    },
                )
            } else {
                Features::build(columns.clone(), GRID_SIZE, job, |row, out| {
                    stored.iter().for_each(|&column| out[column] = value(row, column));
                })
            };
            let table = self.model.schema.table_of(features?);
            let (scores, _) = self.model.score(&table, &rows, job)?;
            let cost_scores = self.model.pipeline.decision.cost_scores(&scores, &table, &rows)?;
            let cells = Vec::from_iter(line * GRID_SIZE..(line + 1) * GRID_SIZE);
            Ok(((cells.clone(), scores), cost_scores.map(|own| (cells, Scores::plain(own)))))
        })?;
        let shape = (GRID_SIZE * GRID_SIZE, self.model.pipeline.classes.score_columns());
        let (scores, cost_scores): (Vec<_>, Vec<_>) = lines.into_iter().unzip();
        let cost_scores: Option<Vec<_>> = cost_scores.into_iter().collect();
        Ok((Scores::gather(shape, scores), cost_scores.map(|parts| Scores::gather(shape, parts).values)))
    }

    /// The rings around the cells whose height is at least 0.
    fn outline(&self, heights: Vec<f64>) -> Result<Vec<Vec<PlotPoint>>> {
        let contours = ContourBuilder::new(GRID_SIZE, GRID_SIZE, true)
            .lines(&heights, &[0.0])
            .map_err(Error::internal)?;
        let rings = contours.iter().flat_map(|contour| contour.geometry());
        Ok(rings
            .map(|ring| ring.coords().map(|at| [self.value(0, at.x), self.value(1, at.y)]).collect())
            .collect())
    }
}
