//! The folds of a bare Gaussian SVM read one cache of kernel rows. `impute` changes none of these values, but makes
//! each fold a lone fit.

use crate::common::*;
use limen::Data;

const ROWS: usize = 2100;
const SVM: &str = "svm(gamma=0.03, c=2, tolerance=1e-5)";

/// Just large enough to share. `alter` may change a row's shade and class.
fn table(options: &str, alter: impl Fn(usize, &mut &str, &mut usize)) -> Data {
    let mut random = random(5);
    let mut text: String = (0..16).map(|column| format!("x{column},")).collect();
    text += "site,size,shade,class\n";
    for row in 0..ROWS {
        let (mut shade, mut class) = (["dark", "light"][row % 2], usize::from(row % 7 == 0));
        text.extend((0..16).map(|_| format!("{:.3},", normal(&mut random) + 0.7 * class as f64)));
        alter(row, &mut shade, &mut class);
        text += &format!("{},{},{shade},{class}\n", row % 3, 1 + row % 5);
    }
    read(text, options)
}

fn held_out(data: &Data, recipe: &str, options: &str) -> Vec<f64> {
    cv(data, recipe, options).0.scores().to_vec()
}

#[test]
fn scores_agree_with_lone_fits_to_the_tolerance() {
    for (loading, options) in [
        ("", "folds=3"),
        ("weight=size weight_type=absolute group=site", "folds=groups"),
        ("", "folds=2 repeats=2"),
    ] {
        let data = table(loading, |_, _, _| ());
        let [shared, lone] = [SVM, &format!("impute | {SVM}")].map(|recipe| held_out(&data, recipe, options));
        assert_close(&shared, &lone, 2e-4);
        assert!(shared != lone, "{options}: nothing was shared");
    }
}

#[test]
fn searches_and_inner_folds_agree_with_lone_fits() {
    let data = table("", |_, _, _| ());
    for recipe in [
        "svm(c=try(3, 0.3), gamma=try(0.01, 0.05), tolerance=1e-5)",
        "svm(c=try(3, 0.3), gamma=0.03, tolerance=1e-5) | calibrate(folds=2)",
    ] {
        let [shared, lone] = [recipe, &format!("impute | {recipe}")].map(|recipe| {
            let (model, report) = limen::tune(&mut context(""), &data, recipe, "folds=2").unwrap();
            let probabilities = probability_table(&predict(&model, &data)).map(|all| all.column(0).to_vec());
            [numbers(&report, "candidates.score"), probabilities.unwrap_or_default()].concat()
        });
        assert_close(&shared, &lone, 1e-4);
    }
}

#[test]
fn the_classes_of_held_rows_do_not_reach_their_scores() {
    let first_site = |flipped: usize| {
        let data = table("group=site", |row, _, class| *class ^= flipped * usize::from(row % 6 == 0));
        held_out(&data, SVM, "folds=groups").into_iter().step_by(3).collect::<Vec<_>>()
    };
    assert!(first_site(0) == first_site(1));
}

#[test]
fn threads_and_the_cache_change_no_bit() {
    let data = table("", |_, _, _| ());
    let run = |settings, cache_mb| {
        let recipe = format!("svm(gamma=0.03, cache_mb={cache_mb})");
        limen::cv(&mut context(settings), &data, &recipe, "folds=4").unwrap().0.scores().to_owned()
    };
    assert!(run("threads=1", 100) == run("threads=4", 100) && run("threads=1", 100) == run("threads=3", 1));
}

#[test]
fn a_level_that_only_one_fold_has_is_unseen_there() {
    let data = table("", |row, shade, _| *shade = if row == 9 { "pale" } else { shade });
    let (predictions, report) = cv(&data, SVM, "folds=3");
    assert_warns(&report, "pale");
    assert!(predictions.scores().to_vec() == held_out(&data, &format!("impute | {SVM}"), "folds=3"));
}
