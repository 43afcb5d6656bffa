//! The codes that stand for levels in raw rows.

use crate::common::*;
use limen::{Scorer, Series};

const TABLE: &str = "size,colour,zone,late,class\n1,green,01,TRUE,no\n2,red,02,FALSE,no\n4,red,2,TRUE,yes\n5,red,01,FALSE,yes\n";

fn model_of(table: &str) -> limen::Model {
    fit(&read(table, "categorical=zone"), "impute | logistic")
}

#[test]
fn a_code_is_the_model_s_own() {
    let code =
        |table: &str| limen::level_code(&mut context(""), &model_of(table), "colour", "red").unwrap().0;
    assert_eq!([code(TABLE), code(&format!("{TABLE}3,blue,01,TRUE,no\n"))], [1.0, 2.0]);
}

#[test]
fn codes_give_the_scores_that_predict_gives_the_text() {
    let (model, context, mut scorer) = (model_of(TABLE), &mut context(""), Scorer::default());
    let names = ["size", "colour", "zone", "late"];
    for (cells, wanted) in [
        (["green", "02", "FALSE"], "[0.0, 1.0, 0.0]"),
        (["red", "1", "true"], "[1.0, 0.0, 1.0]"),
        (["Red", "2.0", "0"], "[-1.0, -1.0, 0.0]"),
        (["", "2", "NA"], "[NaN, 2.0, -1.0]"),
    ] {
        let found = [0, 1, 2].map(|at| limen::level_code(context, &model, names[at + 1], cells[at]).unwrap());
        assert!(found.iter().all(|(code, report)| (*code == -1.0) != report.warnings().is_empty()));
        let codes = found.map(|(code, _)| code);
        assert_eq!(format!("{codes:?}"), wanted);
        limen::score_rows(context, &mut scorer, &model, &[&[3.0], &codes[..]].concat(), 4).unwrap();
        let [colour, zone, late] = [0, 1, 2].map(|at| Series::Levels(&[0], &cells[at..=at]));
        let (row, _) =
            limen::from_columns(context, &[Series::Numbers(&[3.0]), colour, zone, late], Some(&names), "")
                .unwrap();
        assert_eq!(scorer.scores(), scores(&model, &row));
    }
}

#[test]
fn only_a_category_has_codes() {
    let (model, context) = (model_of(TABLE), &mut context(""));
    assert_fails(limen::level_code(context, &model, "color", "red"), &["did you mean `colour`"]);
    assert_fails(limen::level_code(context, &model, "size", "1"), &["`size` as numbers"]);
}
