//! Workbooks whose formulas were calculated, or never were. `tests/workbooks/formulas.py` wrote them.

use crate::common::*;
use limen::{Data, Report, Result};

fn load(writer: &str, options: &str) -> Result<(Data, Report)> {
    let path = format!("{}/tests/workbooks/formulas-{writer}", env!("CARGO_MANIFEST_DIR"));
    limen::read_data(&mut context(""), path, options)
}

/// The rows of a sheet that loads with no warning.
#[track_caller]
fn rows(writer: &str, options: &str) -> Report {
    let (data, report) = load(writer, options).unwrap();
    assert_eq!(report.warnings(), [""; 0]);
    show(&data)
}

#[test]
fn formulas_that_were_never_calculated_are_refused() {
    for (writer, options, sheet, problem) in [
        ("xlsxwriter.xlsx", "", "`Bare`", "`C2` holds only 0"),
        ("xlsxwriter.xlsx", "sheet=Array", "`Array`", "`C4` holds only 0"),
        ("manual.xlsx", "", "`Bare`", "`C2` holds only 0"),
        ("openpyxl.xlsx", "", "`Copy`", "`A1` holds no value"),
        ("openpyxl.xlsx", "sheet=Mixed", "`Mixed`", "`C2` holds no value"),
        ("openpyxl.xlsx", "sheet=Mixed ignore=twice", "`Mixed`", "`D2` holds no value"),
        ("odfpy.ods", "", "`Bare`", "`B2` holds no value"),
    ] {
        assert_fails(load(writer, options), &[sheet, problem, "never calculated", "recalculate it"]);
    }
}

#[test]
fn formulas_in_columns_that_are_ignored_do_no_harm() {
    for (writer, options) in [
        ("xlsxwriter.xlsx", "sheet=Bare ignore=twice"),
        ("xlsxwriter.xlsx", "sheet=Array ignore=twice"),
        ("openpyxl.xlsx", "sheet=Mixed ignore=[twice, note]"),
    ] {
        assert_eq!(numbers(&rows(writer, options), "rows.x"), [0.0, 1.0, 2.0]);
    }
}

#[test]
fn calculated_formulas_may_be_0_or_empty() {
    for writer in ["libreoffice.xlsx", "libreoffice.ods"] {
        let mixed = rows(writer, "sheet=Mixed");
        assert_eq!(numbers(&mixed, "rows.twice"), [0.0, 2.0, 4.0]);
        assert_eq!(texts(&mixed, "rows.note"), ["<null>", "<null>", "big"]);
        assert_eq!(numbers(&rows(writer, "sheet=Nil"), "rows.nil"), [0.0; 3]);
        assert_eq!(numbers(&load(writer, "sheet=Blank").unwrap().1, "columns.missing"), [0.0, 3.0]);
    }
}

#[test]
fn a_program_may_write_no_formulas_or_give_them_their_values() {
    for writer in ["xlsxwriter.xlsx", "manual.xlsx"] {
        assert_eq!(numbers(&rows(writer, "sheet=Plain"), "rows.x"), [0.0, 1.0, 2.0]);
        let given = rows(writer, "sheet=Given");
        assert_eq!(numbers(&given, "rows.twice"), [0.0, 2.0, 4.0]);
        assert_eq!(texts(&given, "rows.note"), ["<null>", "<null>", "big"]);
        assert_warns(&load(writer, "sheet=Partly").unwrap().1, "the formulas from `C2` down hold only 0");
    }
}
