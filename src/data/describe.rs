//! Reports about data.

use super::cells::format_date;
use super::{Column, ColumnType, Data, Labels, Origin};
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
    if features.columns.iter().any(|column| column.level_count().is_some()) {
        table.put("levels", features.columns.iter().map(Column::level_count));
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
    report.put_table("columns", columns);
    if data.other_columns().next().is_some() {
        report.put_table("other_columns", other_columns(data));
    }
    report
}

/// What each column is that is neither a feature, the label nor a weight, and the span of any dates.
fn other_columns(data: &Data) -> Table {
    let mut table = Table::new()
        .with_column("name", data.other_columns().map(|column| column.name))
        .with_column("type", data.other_columns().map(|column| column.column_type.name()))
        .with_column("role", data.other_columns().map(|column| column.role.name()));
    if data.other_columns().any(|column| column.column_type == ColumnType::Date) {
        for (name, extreme) in [("first", f64::min as fn(f64, f64) -> f64), ("last", f64::max)] {
            let dates = data.other_columns().map(|column| {
                let values = (column.column_type == ColumnType::Date).then_some(0..data.rows())?;
                format_date(values.map(|row| column.value(row)).reduce(extreme)?)
            });
            table.put(name, dates);
        }
    }
    table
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
    Table::new()
        .with_column("name", columns.iter().map(|column| &column.name))
        .with_column("type", columns.iter().map(|column| column.column_type.name()))
}

/// A table of the given rows, with every column under its own name.
pub fn rows(data: &Data, rows: std::ops::Range<usize>) -> Table {
    let mut table = Table::new().in_full();
    data.all_columns().for_each(|column| table.put(column.name, rows.clone().map(|row| column.cell(row))));
    table
}

/// Where rows came from, counting from 1.
pub fn origins(origins: &[Origin]) -> Table {
    Table::new()
        .with_column("row", origins.iter().map(|origin| origin.row() + 1))
        .with_column("neighbor", origins.iter().map(|origin| origin.neighbor().map(|row| row + 1)))
        .in_full()
}
