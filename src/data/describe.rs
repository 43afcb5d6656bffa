//! Reports about data.

use super::{Column, Data, Labels, Origin};
use crate::base::{Job, Result};
use crate::compute::linalg::{Moments, moments};
use crate::report::{Report, Table, Value};

/// The size, the classes and the columns.
pub fn summary(data: &Data, job: &Job) -> Result<Report> {
    summary_with(data, &[], job)
}

/// As [`summary`], with `values` after the size.
pub fn summary_with(data: &Data, values: &[(&str, Value)], job: &Job) -> Result<Report> {
    let extra =
        values.iter().fold(Report::new(), |report, (name, value)| report.with_value(name, value.clone()));
    Ok(report(data, extra, columns(data, job)?))
}

/// As [`summary`], with the statistics of each column.
pub fn statistics(data: &Data, job: &Job) -> Result<Report> {
    let (features, weights) = (&data.features, data.all_weights());
    let all = moments(features.matrix(), &weights, job)?;
    let statistic = |of: fn(&Moments) -> f64| {
        features.columns.iter().zip(&all).map(move |(column, m)| column.is_number().then(|| of(m)))
    };
    let typical = features.medians_and_modes(&weights, job)?;
    let typical = || features.columns.iter().zip(typical.iter().copied());
    let modes = typical().map(|(column, typical)| column.level(typical?));
    let medians = typical().map(|(column, typical)| typical.filter(|_| column.is_number()));
    let mut table = columns(data, job)?;
    if features.columns.iter().any(Column::is_number) {
        table.put("mean", statistic(|m| m.mean));
        table.put("deviation", statistic(|m| m.std_dev));
        table.put("min", statistic(|m| m.min));
        table.put("median", medians);
        table.put("max", statistic(|m| m.max));
    }
    if !features.columns.iter().all(Column::is_number) {
        table.put("levels", features.columns.iter().map(|column| column.levels.as_ref().map(Vec::len)));
        table.put("commonest", modes);
    }
    let mut extra = Report::new();
    if let Some(labels) = &data.labels {
        let sizes = || class_sizes(data, labels).into_iter().filter(|&rows| rows > 0.0);
        let ratio = sizes()
            .reduce(f64::max)
            .zip(sizes().reduce(f64::min))
            .map(|(largest, smallest)| largest / smallest);
        extra.put("imbalance_ratio", ratio.filter(|_| sizes().count() > 1));
    }
    Ok(report(data, extra, table.in_full()))
}

fn class_sizes(data: &Data, labels: &Labels) -> Vec<f64> {
    labels.column.totals(|row| data.weights.counts.as_ref().map_or(1.0, |counts| counts.values[row]))
}

fn report(data: &Data, extra: Report, columns: Table) -> Report {
    let mut report = Report::new().with_value("rows", data.rows()).with_value("features", data.features());
    if data.features.matrix().is_sparse() {
        report.put("nonzeros", data.features.matrix().stored().len());
    }
    if let Some(labels) = &data.labels {
        let names = &labels.column.levels;
        report.put("label", &labels.column.name);
        report.put("positive", labels.positive.map(|positive| &names[positive]));
        report.put_table(
            "classes",
            Table::new().with_column("class", names.iter()).with_column("rows", class_sizes(data, labels)),
        );
    }
    extra.values().for_each(|(name, value)| report.put(name, value.clone()));
    report.with_table("columns", columns)
}

fn columns(data: &Data, job: &Job) -> Result<Table> {
    let columns = &data.features.columns;
    let mut missing = vec![0_usize; columns.len()];
    if data.features.has_any(job, f64::is_nan)? {
        data.entries().for_each(|(_, column, value)| missing[column] += usize::from(value.is_nan()));
    }
    Ok(names_and_types(columns).with_column("missing", missing))
}

pub fn names_and_types(columns: &[Column]) -> Table {
    Table::new().with_column("name", columns.iter().map(|column| &column.name)).with_column(
        "type",
        columns.iter().map(|column| if column.is_number() { "number" } else { "category" }),
    )
}

/// A table of the given rows, with every column under its own name.
pub fn rows(data: &Data, rows: std::ops::Range<usize>) -> Table {
    let mut table = Table::new().in_full();
    let cell = |column: &Column, value: f64| {
        if column.is_number() { Value::from(value) } else { column.level(value).into() }
    };
    for categorical in data.identifiers() {
        table.put(&categorical.name, rows.clone().map(|row| categorical.text(row)));
    }
    for (position, column) in data.features.columns.iter().enumerate() {
        table.put(&column.name, rows.clone().map(|row| cell(column, data.features.row(row).get(position))));
    }
    for weights in data.weights.columns() {
        table.put(&weights.name, weights.values[rows.clone()].iter().copied());
    }
    if let Some(labels) = &data.labels {
        table.put(&labels.column.name, rows.map(|row| labels.column.text(row)));
    }
    table
}

/// Where rows came from, counting from 1.
pub fn origins(origins: &[Origin]) -> Table {
    Table::new()
        .with_column("row", origins.iter().map(|origin| origin.row + 1))
        .with_column("neighbor", origins.iter().map(|origin| origin.neighbor.map(|row| row + 1)))
        .in_full()
}
