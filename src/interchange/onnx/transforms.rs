//! The transforms, but for `words`.

use super::features::GraphFeatures;
use super::graph::Tensor;
use super::proto::DataType;
use super::{learners, trees, words};
use crate::base::Result;
use crate::data::ColumnType;
use crate::data::cells::SECONDS_PER_DAY;
use crate::persist::*;

pub fn apply<'g>(features: GraphFeatures<'g>, step: &SavedStep) -> Result<GraphFeatures<'g>> {
    let (values, graph) = (features.values, features.values.graph);
    Ok(match step.transform()? {
        TransformState::Affine(SavedAffine { origins, units }) => {
            GraphFeatures { values: (values - graph.numbers(origins)) / graph.numbers(units), ..features }
        }
        TransformState::Impute(SavedImpute { values: typical, indicators }) => {
            let gaps = values.map("IsNaN");
            let filled = GraphFeatures { values: gaps.choose(graph.numbers(typical), values), ..features };
            match indicators.len() {
                0 => filled,
                count => filled.extended(
                    gaps.columns(indicators).to(DataType::Double),
                    count,
                    ColumnType::Indicator,
                ),
            }
        }
        TransformState::Quantile(SavedQuantile { knots }) => {
            let knots: Vec<_> = knots.iter().map(Vec::as_slice).collect();
            GraphFeatures { values: trees::interpolated(values, &knots), ..features }
        }
        TransformState::Log(SavedLog { offset }) => {
            let (shifted, are_numbers) = (values + offset, features.are_numbers());
            graph.refuse_rows(shifted.is("LessOrEqual", 0.0).with("And", are_numbers));
            GraphFeatures { values: are_numbers.choose(shifted.map("Log"), values), ..features }
        }
        TransformState::Gaussian(SavedRbfFeatures { space, centres }) => {
            let similarities =
                learners::kernel_values(features.finite_and_encoded().values, &space, &centres)?;
            GraphFeatures::of_numbers(similarities, centres.dim().0)
        }
        TransformState::Poly(poly) => products(&features.one_hot(f64::NAN), &poly),
        TransformState::TargetEncode(encode) => target_encoded(features, encode)?,
        TransformState::Dates(dates) => date_parts(&features, &dates),
        TransformState::Words(saved) => words::counts(&features, &saved),
    })
}

/// By degree, and then by their factors. Each is one of the degree before, times a column that is none earlier than its
/// last.
fn products<'g>(features: &GraphFeatures<'g>, poly: &SavedPoly) -> GraphFeatures<'g> {
    let (values, width) = (features.values, features.types.len());
    let (mut all, mut latest, mut last_factors) =
        (GraphFeatures::of_numbers(values, width), values, Vec::from_iter(0..width));
    for _ in 1..poly.degree {
        let children = |(parent, &last): (usize, &usize)| {
            (last + usize::from(!poly.powers)..width).map(move |factor| (parent, factor))
        };
        let parents: Vec<usize>;
        (parents, last_factors) = last_factors.iter().enumerate().flat_map(children).unzip();
        if parents.is_empty() {
            break;
        }
        latest = latest.columns(parents) * values.columns(last_factors.iter().copied());
        all = all.extended(latest, last_factors.len(), ColumnType::Number);
    }
    all
}

fn target_encoded(features: GraphFeatures<'_>, encode: SavedTargetEncode) -> Result<GraphFeatures<'_>> {
    let (inputs, outputs) = (features.values, encode.classes.len().max(1));
    let (mut all, mut order) = (features, Vec::new());
    for (at, encoding) in encode.encodings.into_iter().enumerate() {
        let Some(encoding) = encoding else {
            order.push(at);
            continue;
        };
        // The last two rows are for a missing value and for an unseen level.
        let (codes, rows) = (inputs.columns([at]), encoding.len() / outputs);
        let known = codes.is("Less", 0.0).choose((rows - 1) as f64, codes);
        let places = codes.map("IsNaN").choose((rows - 2) as f64, known).to(DataType::Int64).reshaped(&[-1]);
        let table = inputs.graph.matrix([rows, outputs], |cells| cells.copy_from_slice(&encoding))?;
        order.extend((all.types.len()..).take(outputs));
        all = all.extended(table.at(places), outputs, ColumnType::Number);
    }
    Ok(all.select(&order))
}

fn date_parts<'g>(features: &GraphFeatures<'g>, dates: &SavedDates) -> GraphFeatures<'g> {
    let (mut all, mut is_kept) = (features.clone(), vec![true; features.types.len()]);
    for (at, part) in &dates.parts {
        let mut seconds_in = |column: usize| {
            is_kept[column] = false;
            features.values.columns([column])
        };
        let seconds = seconds_in(*at);
        let made = match *part {
            SavedDatePart::Calendar(ref name) => calendar_part(seconds, name),
            SavedDatePart::DaysSince(start) => (seconds - start) / SECONDS_PER_DAY,
            SavedDatePart::DaysSinceColumn(other) => (seconds - seconds_in(other)) / SECONDS_PER_DAY,
        };
        all = all.extended(made, 1, ColumnType::Number);
    }
    all.select(&Vec::from_iter((0..all.types.len()).filter(|&at| is_kept.get(at) != Some(&false))))
}

/// Years are counted from 1 March, so that a leap day comes last. They repeat every 400, or 146,097 days, and their
/// months every five, or 153 days.
fn calendar_part<'g>(seconds: Tensor<'g>, name: &str) -> Tensor<'g> {
    const DAYS_BEFORE_1970: f64 = 719_468.0;
    let quotient = |value: Tensor<'g>, divisor: f64| (value / divisor).map("Floor");
    let remainder = |value: Tensor<'g>, divisor: f64| value - quotient(value, divisor) * divisor;
    match name {
        "hour" => return quotient(remainder(seconds, SECONDS_PER_DAY), 3600.0),
        // 1970 began on a Thursday.
        "weekday" => return remainder(quotient(seconds, SECONDS_PER_DAY) + 3.0, 7.0) + 1.0,
        _ => {}
    }
    let quarter_days = (quotient(seconds, SECONDS_PER_DAY) + DAYS_BEFORE_1970) * 4.0 + 3.0;
    let in_century = quotient(remainder(quarter_days, 146_097.0), 4.0) * 4.0 + 3.0;
    let fifths = quotient(remainder(in_century, 1461.0), 4.0) * 5.0 + 2.0;
    match name {
        "day" => quotient(remainder(fifths, 153.0), 5.0) + 1.0,
        "month" => remainder(quotient(fifths, 153.0) + 2.0, 12.0) + 1.0,
        _ => {
            quotient(quarter_days, 146_097.0) * 100.0
                + quotient(in_century, 1461.0)
                + quotient(fifths, 1530.0)
        }
    }
}
