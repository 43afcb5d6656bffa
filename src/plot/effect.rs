//! A model's output along one feature, above the rows' own values of it.

use super::axis::PlotAxis;
use super::chart::{Chart, MAX_TITLE_LENGTH, Panel};
use super::scatter::{ClassSeries, FeatureAxes};
use super::style::PlotStyle;
use crate::base::wording::shortened;
use crate::base::{Job, Result};
use crate::data::{ColumnType, Data, Features};
use crate::explain::PartialDependence;
use crate::model::Model;
use crate::report::Table;

/// The `features` are the data's, in the model's columns. The table has the points of the curves.
pub fn effect(
    model: &Model,
    data: &Data,
    features: &Features,
    column: usize,
    job: &Job,
) -> Result<(Chart, Table)> {
    let (own, classes) = (&features.columns[column], &model.pipeline.classes);
    let dependence = PartialDependence::new(model, features, &data.all_weights(), column, job)?;
    let PartialDependence { values, means, spreads, has_probabilities } = &dependence;
    let (is_alone, has_levels) = (features.columns.len() == 1, own.levels().is_some());
    let places: Vec<f64> =
        if has_levels { (0..values.len()).map(|at| at as f64).collect() } else { values.clone() };
    let across = match own.column_type {
        ColumnType::Category(_) => {
            PlotAxis::of_labels(&own.name, values.iter().filter_map(|&level| own.level(level)))
        }
        ColumnType::Date => PlotAxis::spanning(&own.name, places.iter().copied()).with_dates(),
        _ => PlotAxis::spanning(&own.name, places.iter().copied()),
    };
    let has_spread = classes.count() == 2 && !is_alone;
    let threshold = model.pipeline.decision.threshold;
    let threshold = (is_alone
        && classes.count() == 2
        && threshold.is_finite()
        && !model.pipeline.decision.weighs_costs())
    .then_some(threshold);
    let heights =
        means.iter().chain(spreads.as_flattened().iter().filter(|_| has_spread)).copied().chain(threshold);
    let title = if *has_probabilities { "Probability" } else { "Score" };
    let curves = PlotAxis::spanning(title, heights.chain(has_probabilities.then_some(0.0)));
    // The rows lie in a strip for each class, under the curves.
    let strips = if has_levels { 0.0 } else { 0.2 };
    let up = curves.clone().with_room_below(strips);
    let title = match model.recipe() {
        recipe if is_alone && recipe.chars().count() <= MAX_TITLE_LENGTH => recipe,
        _ if is_alone => model.pipeline.learner.step.name,
        _ => "Partial dependence, with the other features as they are",
    };
    // Long names of levels fit only down the side.
    let point = |place: f64, height: f64| if has_levels { [height, place] } else { [place, height] };
    let mut panel =
        Panel::new(title.into(), if has_levels { [up.clone(), across] } else { [across, up.clone()] });
    let mut legend = Vec::new();
    if !has_levels {
        let mut series = ClassSeries { names: classes.target_names() };
        let truth = model.schema.truth(data, classes, job)?;
        let mut rows = series.scatter(data, features, FeatureAxes::One(column), truth.as_ref(), job)?;
        let count = series.names.len() as f64;
        for [_, strip] in rows.points.iter_mut().flatten() {
            *strip = up.value(0.01 + (strips - 0.02) * ((*strip + 0.5) / count).clamp(0.0, 1.0));
        }
        let has_regions = is_alone && !model.pipeline.decision.weighs_costs();
        let labels: Vec<usize> = means
            .rows()
            .into_iter()
            .map(|own| classes.label(own, model.pipeline.decision.threshold))
            .collect();
        let at = Vec::from_iter(0..labels.len());
        for run in at.chunk_by(|&a, &b| labels[a] == labels[b]).filter(|_| has_regions) {
            let (left, right) = (places[run[0]], places[(run[run.len() - 1] + 1).min(places.len() - 1)]);
            let corners =
                [(left, 0.0), (right, 0.0), (right, 1.0), (left, 1.0)].map(|(x, y)| [x, up.value(y)]);
            panel.lines([corners.into()], PlotStyle::region(classes.target_index(labels[run[0]])));
        }
        rows.draw(&series, &mut panel);
        legend = series.legend(&[rows], if has_regions { classes.count() } else { 0 });
    }
    if has_spread {
        let end =
            |side: usize| places.iter().zip(spreads).map(move |(&place, ends)| point(place, ends[side]));
        let style = if has_levels { PlotStyle::INTERVAL } else { PlotStyle::BAND };
        match has_levels {
            true => panel.lines(end(0).zip(end(1)).map(|(low, high)| vec![low, high]), style),
            false => panel.lines([end(0).chain(end(1).rev()).collect()], style),
        }
        legend.push((vec![style], "middle 80% of the rows".into()));
    }
    let mut table = match own.column_type {
        ColumnType::Category(_) => {
            Table::new().with_column("value", values.iter().map(|&level| own.level(level)))
        }
        ColumnType::Date => Table::new()
            .with_column("value", values.iter().map(|&date| crate::data::cells::format_date(date))),
        _ => Table::new().with_column("value", values.iter().copied()),
    };
    for (output, heights) in means.columns().into_iter().enumerate() {
        let (series, name) = (classes.positive.map_or(output, |_| 1), classes.score_column_name(output));
        let points = places.iter().zip(heights).map(|(&place, &height)| point(place, height));
        let style = if has_levels { PlotStyle::marker(series, true) } else { PlotStyle::line(series) };
        if has_levels {
            panel.markers(points, style)
        } else {
            panel.curve(points, style)
        }
        let noun = if *has_probabilities { "probability" } else { "score" };
        legend.push((
            vec![style],
            format!("{}{noun} of {}", if is_alone { "" } else { "mean " }, shortened(name, 30)),
        ));
        let key = if *has_probabilities {
            format!("p_{name}")
        } else if classes.count() == 2 {
            noun.into()
        } else {
            format!("score_{name}")
        };
        table.put(&key, heights.iter().copied());
    }
    if let Some(threshold) = threshold {
        let ends = [places[0] - f64::from(has_levels), places[places.len() - 1] + f64::from(has_levels)];
        panel.lines([ends.map(|place| point(place, threshold)).into()], PlotStyle::GUIDE);
        legend.push((vec![PlotStyle::GUIDE], "threshold".into()));
    }
    Ok((Chart { panels: vec![panel], legend }, table.with_layout(crate::report::TableLayout::Hidden)))
}
