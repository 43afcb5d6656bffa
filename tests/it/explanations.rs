//! `explain`, `reasons=` and `importance`.

use limen::{Data, Model, Report};

use crate::common::*;

fn credit() -> Data {
    read(example("german_credit"), "features=[duration, age, housing]")
}

fn explain(model: &Model, data: &Data, options: &str) -> Report {
    limen::explain(&mut context(""), model, data, options).unwrap()
}

/// The class depends on `strong` and less on `weak`, and not on `noise` or `site`.
fn synthetic(rows: usize, seed: u64) -> Data {
    let random = &mut random(seed);
    let line = |row: usize| {
        let [strong, weak, noise, luck] = [(); 4].map(|()| normal(random));
        format!("{noise},{weak},{strong},s{},{}\n", row % 3, 2.0 * strong + weak + luck > 2.0)
    };
    read(format!("noise,weak,strong,site,class\n{}", (0..rows).map(line).collect::<String>()), "")
}

#[test]
fn a_linear_model_s_contribution_is_its_weight_times_the_distance_from_the_mean() {
    for recipe in ["logistic(c=inf)", "standardize | logistic(c=inf)"] {
        let report = explain(&fit(&credit(), recipe), &credit(), "row=2");
        assert_eq!(texts(&report, "contributions.feature"), ["duration", "age", "housing"]);
        assert_eq!(texts(&report, "contributions.value"), ["48", "22", "own"]);
        let housing = -0.5831044085 * (1.0 - 0.713) + 0.0052732022 * 0.179;
        let wanted = [0.0363699755 * (48.0 - 20.903), -0.0185617591 * (22.0 - 35.546), housing];
        assert_close(&numbers(&report, "contributions.contribution"), &wanted, 1e-7);
    }
}

#[test]
fn an_exact_base_is_the_mean_score_in_training() {
    for recipe in
        ["standardize | smote | linear_svm", "lda", "naive_bayes", "tree(depth=4)", "boost(rounds=20)"]
    {
        let model = fit(&credit(), recipe);
        let (report, mean) =
            (explain(&model, &credit(), ""), scores(&model, &credit()).iter().sum::<f64>() / 1e3);
        assert_eq!(report.value("exact").unwrap(), &limen::Value::Flag(true), "{recipe}");
        assert_close(&[report.number("base").unwrap()], &[mean], 1e-6);
    }
}

#[test]
fn estimates_are_near_the_exact_values_of_the_same_function() {
    let data = synthetic(400, 0);
    // A kernel hides that this score is linear.
    let [exact, estimated] = ["svm(kernel=linear)", "svm(kernel=poly, degree=1, gamma=1, coef0=0)"]
        .map(|recipe| explain(&fit(&data, recipe), &data, ""));
    assert_eq!(estimated.value("exact").unwrap(), &limen::Value::Flag(false));
    for column in ["by_row.strong", "by_row.weak", "by_row.noise"] {
        assert_close(&numbers(&estimated, column), &numbers(&exact, column), 0.15);
    }
}

#[test]
fn reasons_are_each_row_s_largest_contributions() {
    let (data, context) = (synthetic(200, 1), &mut context(""));
    for recipe in ["boost(rounds=10)", "forest(trees=10)", "knn"] {
        let model = fit(&data, recipe);
        let shown = show_predictions(&limen::predict(context, &model, &data, "reasons=2").unwrap().0);
        let one = explain(&model, &data, "row=7");
        let names = ["rows.reason_1", "rows.reason_2"].map(|path| texts(&shown, path)[6]);
        assert_eq!(names, texts(&one, "contributions.feature")[..2]);
        assert_eq!(numbers(&shown, "rows.contribution_2")[6], numbers(&one, "contributions.contribution")[1]);
    }
}

#[test]
fn a_row_past_the_end_and_an_unknown_class_are_named() {
    let (data, context) = (read(example("clusters"), ""), &mut context(""));
    let model = fit(&data, "logistic");
    assert_fails(limen::explain(context, &model, &data, "row=91"), &["90 rows"]);
    assert_fails(limen::explain(context, &model, &data, "row=1 class=d"), &["`d`"]);
    assert_eq!(explain(&model, &data, "row=1 class=c").number("score").unwrap(), scores(&model, &data)[2]);
}

#[test]
fn importance_ranks_the_columns_and_its_interval_tells_signal_from_noise() {
    let model = fit(&synthetic(1000, 2), "standardize | logistic");
    for options in ["", "metric=log_loss", "metric=expected_loss fn_cost=3"] {
        let report = limen::importance(&mut context(""), &model, &synthetic(1000, 3), options).unwrap();
        assert_eq!(texts(&report, "importance.feature")[..2], ["strong", "weak"]);
        let lows = numbers(&report, "importance.low");
        assert!(lows[1] > 0.0 && lows[3] <= 0.0, "{report}");
    }
}

#[test]
fn a_model_of_format_1_is_explained_against_the_rows_given_and_has_no_drift() {
    let folder = format!("{}/tests/fixtures/v1/two", env!("CARGO_MANIFEST_DIR"));
    let (model, _) = limen::read_model(&mut context(""), format!("{folder}/logistic.limen"), "").unwrap();
    let data = read(std::fs::read(format!("{folder}/table.txt")).unwrap(), "");
    assert_warns(&explain(&model, &data, "row=1"), "format 1");
    assert_fails(limen::drift(&mut context(""), &model, &data, ""), &["format 1", "fit it again"]);
}
