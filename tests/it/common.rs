//! Helpers for the tests. Each panics where the test does not expect an error.

use limen::{Context, Data, Model, Predictions, Report, Result};
use ndarray::ArrayView2;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub fn context(settings: &str) -> Context {
    let mut context = Context::new();
    limen::set(&mut context, settings).unwrap();
    context
}

pub fn try_read(contents: impl AsRef<[u8]>, options: &str) -> Result<(Data, Report)> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, contents).unwrap();
    limen::read_data(&mut Context::new(), &file, options)
}

pub fn read(contents: impl AsRef<[u8]>, options: &str) -> Data {
    try_read(contents, options).unwrap().0
}

/// The text of a file of example data.
pub fn example(name: &str) -> String {
    std::fs::read_to_string(format!("{}/examples/data/{name}.csv", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn fit(data: &Data, recipe: &str) -> Model {
    limen::fit(&mut Context::new(), data, recipe, "").unwrap().0
}

pub fn resample(data: &Data, recipe: &str) -> (Data, Report) {
    limen::resample(&mut Context::new(), data, recipe, "").unwrap()
}

pub fn predict(model: &Model, data: &Data) -> Predictions {
    limen::predict(&mut Context::new(), model, data, "").unwrap().0
}

pub fn scores(model: &Model, data: &Data) -> Vec<f64> {
    predict(model, data).scores().to_vec()
}

pub fn value_table(data: &Data) -> ArrayView2<'_, f64> {
    by_row(data.values().unwrap(), data.rows())
}

pub fn score_table(predictions: &Predictions) -> ArrayView2<'_, f64> {
    by_row(predictions.scores(), predictions.rows())
}

pub fn probability_table(predictions: &Predictions) -> Option<ArrayView2<'_, f64>> {
    predictions.probabilities().map(|all| by_row(all, predictions.rows()))
}

fn by_row(cells: &[f64], rows: usize) -> ArrayView2<'_, f64> {
    ArrayView2::from_shape((rows, cells.len() / rows), cells).unwrap()
}

pub fn bytes(model: &Model) -> Vec<u8> {
    limen::model_to_bytes(&mut Context::new(), model).unwrap()
}

pub fn inspect(model: &Model) -> Report {
    limen::inspect(&mut Context::new(), model, "").unwrap()
}

pub fn show(data: &Data) -> Report {
    limen::show_data(&mut Context::new(), data, "limit=all").unwrap()
}

/// The data as the recipe's learner sees it.
pub fn transformed(recipe: &str, data: &Data) -> Report {
    show(&limen::transform(&mut Context::new(), &fit(data, recipe), data, "").unwrap().0)
}

pub fn show_predictions(predictions: &Predictions) -> Report {
    limen::show_predictions(&mut Context::new(), predictions, "limit=all").unwrap()
}

/// Another tool's scores, with classes 0 and 1.
pub fn imported(scores: &[f64], truth: &[f64], options: &str) -> Predictions {
    limen::from_scores(&mut Context::new(), scores, truth, None, options).unwrap().0
}

pub fn column(data: &Data, options: &str) -> Predictions {
    limen::scores(&mut Context::new(), data, options).unwrap().0
}

pub fn evaluate(predictions: &Predictions, options: &str) -> Report {
    limen::evaluate(&mut Context::new(), predictions, options).unwrap()
}

pub fn cv(data: &Data, recipe: &str, options: &str) -> (Predictions, Report) {
    limen::cv(&mut Context::new(), data, recipe, options).unwrap()
}

/// The metrics, or other numbers, of a report. `names` are separated by spaces.
pub fn metrics(report: &Report, names: &str) -> Vec<f64> {
    names.split(' ').map(|name| report.number(name).unwrap()).collect()
}

pub fn text<'a>(report: &'a Report, name: &str) -> &'a str {
    report.value(name).unwrap().as_text().unwrap()
}

pub fn random(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// Standard normal, by Box and Muller.
pub fn normal(random: &mut ChaCha8Rng) -> f64 {
    let (radius, angle): (f64, f64) = random.random();
    (-2.0 * (1.0 - radius).ln()).sqrt() * (std::f64::consts::TAU * angle).cos()
}

pub fn json(report: &Report) -> String {
    serde_json::to_string(report).unwrap()
}

/// The column `table.column`.
pub fn numbers(report: &Report, path: &str) -> Vec<f64> {
    cells(report, path).iter().map(|cell| cell.as_number().unwrap()).collect()
}

pub fn texts<'a>(report: &'a Report, path: &str) -> Vec<&'a str> {
    cells(report, path).iter().map(|cell| cell.as_text().unwrap_or("<null>")).collect()
}

fn cells<'a>(report: &'a Report, path: &str) -> &'a [limen::Value] {
    let (table, column) = path.split_once('.').unwrap();
    report.table(table).unwrap().column(column).unwrap()
}

/// A metric's confidence interval, from the table that `bootstrap=` adds.
pub fn interval_of(report: &Report, metric: &str) -> [f64; 2] {
    let at = texts(report, "intervals.metric").iter().position(|&name| name == metric).unwrap();
    ["intervals.low", "intervals.high"].map(|end| cells(report, end)[at].as_number().unwrap())
}

#[track_caller]
pub fn assert_close(found: &[f64], wanted: &[f64], tolerance: f64) {
    assert_eq!(found.len(), wanted.len());
    for (at, (found, wanted)) in found.iter().zip(wanted).enumerate() {
        assert!((found - wanted).abs() <= tolerance, "item {at} is {found}, not {wanted}");
    }
}

#[track_caller]
pub fn assert_fails<T>(result: Result<T>, words: &[&str]) {
    let message = result.err().expect("an error").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

#[track_caller]
pub fn assert_warns(report: &Report, word: &str) {
    assert!(report.warnings().iter().any(|warning| warning.contains(word)), "{:?}", report.warnings());
}

/// The names of the report's values, tables and columns whose meaning `help` does not give.
pub fn unexplained(report: &Report) -> Vec<String> {
    let columns = report.tables().flat_map(|(name, table)| table.columns().map(|(own, _)| own).chain([name]));
    let names = report.values().map(|(name, _)| name).chain(columns);
    names
        .filter(|name| !limen::help(name).is_ok_and(|help| help.value("in_reports").is_ok()))
        .map(String::from)
        .collect()
}
