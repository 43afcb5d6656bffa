//! A file that is scored in batches gives what loading it whole gives.

use std::path::Path;

use limen::{Model, Report, Result};
use tempfile::TempDir;

use crate::common::*;

/// More than two batches, given `REASONS`, which make a batch as short as it gets.
const ROWS: usize = 6000;
const REASONS: &str = "reasons=100";
const HEADER: &str = "id,amount,region,class\n";

fn row(at: usize) -> String {
    let region = ["east", "west", "\"far,\nnorth\""][at % 3];
    format!(
        "L{at},{}.25,{region},{}\n",
        at * 37 % 101,
        if at * 37 % 101 + at % 20 > 95 { "bad" } else { "good" }
    )
}

fn table(change: impl Fn(usize) -> Option<&'static str>) -> String {
    let rows = (0..ROWS).map(|at| change(at).map_or_else(|| row(at), String::from));
    HEADER.to_string() + &String::from_iter(rows)
}

fn model() -> Model {
    fit(&read(HEADER.to_string() + &String::from_iter((0..300).map(row)), ""), "standardize | logistic")
}

fn folder_with(text: impl AsRef<[u8]>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in"), text).unwrap();
    folder
}

fn stream(model: &Model, folder: &Path, out: &str, options: &str) -> Result<Report> {
    let options = format!("out='{}' {REASONS} {options}", folder.join(out).display());
    limen::predict_file(&mut context(""), model, folder.join("in"), &options)
}

#[track_caller]
fn assert_streams_as_loaded(model: &Model, text: impl AsRef<[u8]>, options: &str) -> Report {
    let (folder, data) = (folder_with(&text), read(&text, options));
    let whole = limen::predict(&mut context(""), model, &data, REASONS).unwrap().0;
    limen::save_predictions(&mut context(""), &whole, folder.path().join("whole.csv"), "").unwrap();
    let report = stream(model, folder.path(), "batches.csv", options).unwrap();
    let [whole, batches] =
        ["whole.csv", "batches.csv"].map(|name| std::fs::read(folder.path().join(name)).unwrap());
    assert!(whole == batches);
    assert_eq!(report.number("rows").unwrap(), data.rows() as f64);
    report
}

#[test]
fn files_as_users_save_them_get_the_same_bytes() {
    let (model, plain) = (model(), table(|_| None));
    assert!(assert_streams_as_loaded(&model, &plain, "").warnings().is_empty());
    assert_streams_as_loaded(&model, plain.trim_end(), "");
    assert_streams_as_loaded(&model, format!("\u{feff}{plain}\n\n").replace("d\n", "d\r\n"), "");
    assert_streams_as_loaded(&model, plain.replace(',', ";").replace('.', ","), "");
    assert_streams_as_loaded(&model, table(|at| (at % 2521 == 2520).then_some(HEADER)), "");
    assert_streams_as_loaded(&model, &plain, "skip=[2, 3]");
}

#[test]
fn a_row_of_totals_is_left_out_only_at_the_end() {
    let sum: f64 = (0..ROWS).map(|at| (at * 37 % 101) as f64 + 0.25).sum();
    let report = assert_streams_as_loaded(&model(), table(|_| None) + &format!("Total,{sum},,\n"), "");
    assert_eq!(report.number("rows").unwrap(), ROWS as f64);
}

#[test]
fn an_unseen_level_is_warned_of_once() {
    let text = table(|at| (at % 1000 == 999).then_some("M,1,south,good\n"));
    let report = assert_streams_as_loaded(&model(), text, "id=id");
    assert_eq!(report.warnings().iter().filter(|warning| warning.contains("`south`")).count(), 1);
}

#[test]
fn a_bad_row_is_named_by_its_line_and_leaves_the_old_file() {
    let model = model();
    // The header, and a line break in every third row.
    let line = format!("line {}", 2 + 5400 + 5400 / 3);
    for (bad, words) in
        [("M,many,east,good\n", "`many`"), ("M,1\n", "2 cells"), ("M,,east,good\n", "missing")]
    {
        let folder = folder_with(table(|at| (at == 5400).then_some(bad)));
        std::fs::write(folder.path().join("old.csv"), "old").unwrap();
        for out in ["old.csv", "new.csv"] {
            assert_fails(stream(&model, folder.path(), out, ""), &[&line, words]);
        }
        assert_eq!(std::fs::read(folder.path().join("old.csv")).unwrap(), b"old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }
}

#[test]
fn the_scores_need_a_file_of_their_own() {
    let (model, folder) = (model(), folder_with(table(|_| None)));
    assert_fails(stream(&model, folder.path(), "in", ""), &["would replace the data"]);
    assert_fails(limen::predict_file(&mut context(""), &model, folder.path().join("in"), ""), &["out="]);
    assert_fails(stream(&model, folder_with(HEADER).path(), "out.csv", ""), &["no rows"]);
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_goes_in_and_out() {
    let (model, data, folder) = (model(), read(table(|_| None), ""), folder_with(""));
    limen::save_data(&mut context(""), &data, folder.path().join("in"), "format=parquet").unwrap();
    assert_streams_as_loaded(&model, std::fs::read(folder.path().join("in")).unwrap(), "");
    stream(&model, folder.path(), "out.parquet", "").unwrap();
    let written =
        read(std::fs::read(folder.path().join("out.parquet")).unwrap(), "label=truth features=[score]");
    assert!(written.values().unwrap() == scores(&model, &data));
}
