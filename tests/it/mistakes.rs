//! Easy mistakes that would give wrong or leaked metrics, or lose a file, are warned of or refused.

use crate::common::*;
use limen::{Data, Predictions, Report};

fn has_warning(report: &Report, words: &str) -> bool {
    report.warnings().iter().any(|warning| warning.contains(words))
}

/// Synthetic: 25 patients, each with four similar visits and one class.
fn visits(options: &str) -> Data {
    let line = |row: usize| format!("p{},{},{},{}\n", row / 4, row / 4 * 7 % 25, 1 + row % 3, row / 4 % 2);
    read(format!("patient,x,w,class\n{}", (0..100).map(line).collect::<String>()), options)
}

fn saved(predictions: &Predictions) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    limen::save_predictions(&mut context(""), predictions, &file, "").unwrap();
    std::fs::read(file).unwrap()
}

#[test]
fn flat_scores_in_uneven_folds_lower_only_the_pooled_auc() {
    let mut random = random(0);
    let line = |row| format!("{},{}\n", normal(&mut random) + 1.5 * f64::from(row < 35), u8::from(row < 35));
    let data = read(format!("x,class\n{}", (0..1000).map(line).collect::<String>()), "");
    let (flat, steep) = (cv(&data, "logistic(c=1e-5)", "").1, cv(&data, "logistic", "").1);
    assert_eq!(metrics(&flat, "auc"), metrics(&steep, "auc"));
    assert!(flat.number("pooled_auc").unwrap() < flat.number("auc_low").unwrap());
    assert!(has_warning(&flat, "different scales") && !has_warning(&steep, "different scales"));
}

#[test]
fn one_column_may_be_the_id_and_the_group() {
    let (named, grouped) = (visits("id=patient"), visits("id=patient group=patient"));
    let predictions = cv(&grouped, "logistic", "").0;
    assert_eq!(predictions.scores(), cv(&named, "logistic", "").0.scores());
    assert_eq!(predictions.scores(), cv(&visits("group=patient"), "logistic", "").0.scores());
    assert_eq!(texts(&show_predictions(&predictions), "rows.id")[4], "p1");
    assert_eq!(json(&show(&grouped)), json(&show(&named)));
    let (more, _) = resample(&grouped, "oversample");
    assert!(texts(&show(&more), "rows.patient")[100].starts_with('p'));
}

#[test]
fn saved_predictions_give_the_same_metrics_once_truth_is_named() {
    let (predictions, report) = cv(&visits("group=patient weight=w"), "logistic", "");
    let file = saved(&predictions);
    assert_warns(&try_read(&file, "").unwrap().1, "`label=truth`");
    let (data, loaded) = try_read(&file, "label=truth group=group weight=weight").unwrap();
    assert!(!has_warning(&loaded, "`label=truth`"));
    let again = evaluate(&column(&data, "column=score threshold=0"), "");
    assert_close(
        &metrics(&again, "effective_rows auc accuracy"),
        &metrics(&report, "effective_rows pooled_auc accuracy"),
        1e-12,
    );
}

#[test]
fn a_threshold_that_looks_like_a_probability_is_still_a_score() {
    let data = visits("ignore=patient");
    let warns =
        |recipe, options| has_warning(&evaluate(&predict(&fit(&data, recipe), &data), options), "is a score");
    assert!(warns("logistic", "threshold=0.2"));
    assert!(!warns("logistic", "threshold=-0.2") && !warns("svm", "threshold=0.2"));
}

#[test]
fn a_saved_model_remembers_the_code_for_a_missing_value() {
    let text = "x,y,class\n1,1,a\n2,-999,a\n5,6,b\n6,5,b\n";
    let file = bytes(&fit(&read(text, "missing=[n/a, -999]"), "impute | logistic"));
    let model = limen::model_from_bytes(&mut context(""), &file).unwrap();
    assert_eq!(scores(&model, &read(text, "")), scores(&model, &read(text, "missing=-999")));

    let text = "x;y;class\n1,5;1;a\n2;-99,9;a\n5;6;b\n6;5;b\n";
    let data = read(text, "missing='-99,9'");
    let model = fit(&data, "impute | logistic");
    assert_eq!(scores(&model, &read(text, "")), scores(&model, &data));
}

#[test]
fn a_feature_that_was_taken_for_the_label_is_named_as_such() {
    let text = "class,x,outcome\nA,1,no\nB,2,no\nB,5,yes\n";
    let model = fit(&read(text, "label=outcome"), "logistic");
    assert_fails(
        limen::predict(&mut context(""), &model, &read(text, ""), ""),
        &["`class` is the data's label"],
    );
}

#[test]
fn a_model_never_replaces_a_table() {
    let (folder, model) = (tempfile::tempdir().unwrap(), fit(&visits("ignore=patient"), "logistic"));
    for name in ["visits.csv", "VISITS.XLSX", "visits.arff.gz", "visits.svm"] {
        let path = folder.path().join(name);
        std::fs::write(&path, "old").unwrap();
        assert_fails(limen::save_model(&mut context(""), &model, &path, ""), &["`.limen`"]);
        assert_eq!(std::fs::read(path).unwrap(), b"old");
    }
}

#[test]
fn other_tools_names_and_syntax_lead_to_limen_s() {
    let data = visits("id=patient");
    let cases = [
        ("step_downsample | svm", "", "did you mean `undersample`?"),
        ("StandardScaler | svm", "", "did you mean `standardize`?"),
        ("LogisticRegression", "", "did you mean `logistic`?"),
        ("svn", "", "did you mean `svm`?"),
        ("qqqq", "", "the steps are"),
        ("random_forest", "", "did you mean `forest`?"),
        ("one_hot | svm", "", "encoded for you"),
        ("svm(class_weight=balanced)", "", "`reweight`"),
        ("svm(probability=true)", "", "`calibrate`"),
        ("svm(c=[1, 3])", "", "`try(1, 3)`"),
        ("svm | threshold(0.3)", "", "`min_recall`"),
        ("svm fn_cost=5", "", "in its brackets"),
        ("svm", "metric=roc_auc", "did you mean `auc`?"),
        ("svm", "metric=probability", "`metric` takes"),
        ("svm", "metric=kappa", "`expected_loss`"),
        ("svm", "n_splits=3", "did you mean `folds`?"),
    ];
    for (recipe, options, remedy) in cases {
        assert_fails(limen::cv(&mut context(""), &data, recipe, options), &[remedy]);
    }
}
