//! Probabilities, thresholds and costs.

use crate::common::*;
use limen::{Data, Report};
use rand::{RngExt, SeedableRng};

/// Synthetic. Class c has its proportion of the rows, and x has a triangular density that peaks at c.
fn overlapping(rows: usize, proportions: &[f64]) -> Data {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(rows as u64);
    let mut line = |class: usize| {
        let x = class as f64 + random.random_range(-1.2..1.2) + random.random_range(-1.2..1.2);
        format!("{x},{},{class}\n", random.random_range(0.0..1.0))
    };
    let classes = proportions
        .iter()
        .enumerate()
        .flat_map(|(class, proportion)| vec![class; (proportion * rows as f64) as usize]);
    read(format!("x,noise,class\n{}", classes.map(&mut line).collect::<String>()), "")
}

fn try_fit(data: &Data, recipe: &str) -> limen::Result<Report> {
    Ok(limen::fit(&mut context(""), data, recipe, "")?.1)
}

fn probabilities(recipe: &str, data: &Data) -> ndarray::Array2<f64> {
    probability_table(&predict(&fit(data, recipe), data)).unwrap().to_owned()
}

fn evaluate(predictions: &limen::Predictions, options: &str) -> Report {
    limen::evaluate(&mut context(""), predictions, options).unwrap()
}

#[test]
fn after_class_weights_naive_bayes_gives_the_probabilities_that_it_gave_without() {
    for proportions in [&[0.9, 0.1][..], &[0.7, 0.2, 0.1]] {
        let data = overlapping(300, proportions);
        let plain = probabilities("naive_bayes", &data);
        for weights in [
            "reweight",
            "reweight(classes=[1, 0], weights=[7, 0.5])",
            "reweight | reweight(classes=1, weights=3)",
        ] {
            let recipe = format!("{weights} | naive_bayes");
            assert_close(probabilities(&recipe, &data).as_slice().unwrap(), plain.as_slice().unwrap(), 1e-12);
            assert!(scores(&fit(&data, &recipe), &data) != scores(&fit(&data, "naive_bayes"), &data));
        }
    }
}

#[test]
fn probabilities_keep_the_class_proportions_after_sampling_and_after_calibration() {
    for proportions in [&[0.92, 0.08][..], &[0.8, 0.15, 0.05]] {
        let data = overlapping(4000, proportions);
        for recipe in [
            "undersample | logistic",
            "oversample | logistic",
            "smote | undersample(ratio=2) | logistic",
            "adasyn | logistic | calibrate",
            "cnn | svm | calibrate(method=isotonic)",
            "reweight | linear_svm | calibrate(folds=3)",
        ] {
            println!("{recipe}");
            let all = probabilities(recipe, &data);
            assert_close(all.mean_axis(ndarray::Axis(0)).unwrap().as_slice().unwrap(), proportions, 0.02);
            assert!(all.rows().into_iter().all(|row| (row.sum() - 1.0).abs() < 1e-12));
        }
    }
}

#[test]
fn calibration_changes_only_probabilities_and_is_monotonic() {
    let data = overlapping(400, &[0.8, 0.2]);
    let plain = predict(&fit(&data, "smote | svm"), &data);
    assert!(plain.probabilities().is_none());
    for method in ["platt", "isotonic"] {
        let calibrated = predict(&fit(&data, &format!("smote | svm | calibrate(method={method})")), &data);
        assert!(calibrated.scores() == plain.scores() && calibrated.labels().eq(plain.labels()));
        let mut pairs: Vec<_> = plain
            .scores()
            .iter()
            .copied()
            .zip(probability_table(&calibrated).unwrap().column(1).to_vec())
            .collect();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        assert!(pairs.is_sorted_by(|a, b| a.1 <= b.1) && pairs[0].1 > 0.0 && pairs[399].1 > 5.0 * pairs[0].1);
    }
}

#[test]
fn scores_that_mislead_out_of_fold_get_no_slope() {
    // Each row's nearest rows are of the other class.
    let data =
        read(format!("x,class\n{}", (0..40).map(|x| format!("{x},{}\n", x % 2)).collect::<String>()), "");
    let recipe = "svm(gamma=2, c=100) | calibrate";
    assert_warns(&try_fit(&data, recipe).unwrap(), "ignores them");
    assert_eq!(numbers(&inspect(&fit(&data, recipe)), "calibration.slope"), [0.0]);
    assert_close(probabilities(recipe, &data).as_slice().unwrap(), &[0.5; 80], 1e-12);
}

/// The inner folds of `fit` are those of `cv`, so every threshold on its scores can be tried here.
#[test]
fn each_rule_picks_the_best_threshold_on_the_out_of_fold_scores() {
    let data = overlapping(120, &[0.75, 0.25]);
    let out_of_fold = limen::cv(&mut context(""), &data, "smote | logistic", "folds=5").unwrap().0;
    type Objective = fn(&dyn Fn(&str) -> f64) -> f64;
    let rules: [(&str, &str, Objective); 10] = [
        ("", "", |of| -of("expected_loss")),
        ("fn_cost=6, fp_cost=2", "fn_cost=3", |of| -of("expected_loss")),
        ("fn_cost=30, prevalence=0.02", "fn_cost=30 prevalence=0.02", |of| -of("expected_loss")),
        ("maximize=f1", "", |of| of("f1")),
        ("maximize=gmean", "", |of| of("gmean")),
        ("maximize=youden", "", |of| of("balanced_accuracy")),
        ("maximize=mcc", "", |of| of("mcc")),
        ("min_recall=0.9", "", |of| if of("recall") >= 0.9 { of("specificity") } else { -1.0 }),
        ("min_precision=0.5", "", |of| if of("precision") >= 0.5 { of("recall") } else { -1.0 }),
        ("max_fpr=0.1", "", |of| if of("fpr") <= 0.1 { of("recall") } else { -1.0 }),
    ];
    for (rule, costs, objective) in rules {
        let objective_at = |threshold: f64| {
            let report = evaluate(&out_of_fold, &format!("threshold={threshold:e} {costs}"));
            objective(&|name| report.number(name).unwrap())
        };
        let best = out_of_fold.scores().iter().map(|&score| objective_at(score)).fold(f64::MIN, f64::max);
        let model = fit(&data, &format!("smote | logistic | threshold({rule})"));
        let threshold = inspect(&model).number("threshold").unwrap();
        assert!((objective_at(threshold) - best).abs() < 1e-12, "{rule}");
        let scored = predict(&model, &data);
        assert!(
            scored.labels().eq(scored.scores().iter().map(|&score| Some(usize::from(score >= threshold))))
        );
    }
}

#[test]
fn a_probability_or_calibrated_costs_predict_positive_exactly_the_rows_that_reach_it() {
    let data = overlapping(400, &[0.75, 0.25]);
    for (recipe, min_probability) in [
        ("smote | logistic | threshold(probability=0.3)", 0.3),
        ("svm | calibrate | threshold(fn_cost=4)", 0.2),
        ("svm | calibrate(method=isotonic) | threshold(fn_cost=3, fp_cost=2)", 0.4),
        // The odds at a prevalence of 0.1 are a third of those learnt at 0.25.
        ("svm | calibrate | threshold(fn_cost=9, prevalence=0.1)", 0.25),
    ] {
        let (model, wanted) = (fit(&data, recipe), probabilities(recipe, &data));
        assert!(
            predict(&model, &data)
                .labels()
                .eq(wanted.column(1).iter().map(|&p| Some(usize::from(p >= min_probability))))
        );
        assert_close(&[inspect(&model).number("threshold_probability").unwrap()], &[min_probability], 1e-9);
    }
}

#[test]
fn each_fold_of_cv_is_labelled_by_its_own_threshold_at_the_recipe_s_costs() {
    let data = overlapping(300, &[0.8, 0.2]);
    let (out_of_fold, report) =
        limen::cv(&mut context(""), &data, "logistic | threshold(fn_cost=4)", "folds=3").unwrap();
    let (thresholds, folds) =
        (numbers(&report, "folds.threshold"), numbers(&show_predictions(&out_of_fold), "rows.fold"));
    assert!(thresholds[0] != thresholds[1]);
    let predicted = |(&score, fold): (&f64, f64)| Some(usize::from(score >= thresholds[fold as usize - 1]));
    assert!(out_of_fold.labels().eq(out_of_fold.scores().iter().zip(folds).map(predicted)));
    let of = |name| report.number(name).unwrap();
    assert_close(&[of("expected_loss"), of("fn_cost")], &[(4.0 * of("fn") + of("fp")) / 300.0, 4.0], 1e-12);
    assert_eq!(evaluate(&out_of_fold, "fp_cost=2").number("fn_cost").unwrap(), 4.0);
}

#[test]
fn a_rule_that_cannot_be_met_says_why() {
    let contradictory = read(format!("x,class\n{}", "1,no\n1,no\n1,no\n1,yes\n".repeat(5)), "");
    assert_fails(
        try_fit(&contradictory, "logistic | threshold(min_precision=0.9)"),
        &["min_precision=0.9", "is 0.25;"],
    );
    assert_fails(try_fit(&contradictory, "svm | threshold(probability=0.2)"), &["`calibrate`"]);
    for (costs, threshold, said) in [
        ("fn_cost=1", f64::INFINITY, "always predicting negative"),
        ("fn_cost=9", f64::NEG_INFINITY, "always predicting positive"),
    ] {
        let report = try_fit(&contradictory, &format!("logistic | threshold({costs})")).unwrap();
        assert_warns(&report, said);
        assert_eq!(report.number("threshold").unwrap(), threshold);
    }
    let small = overlapping(40, &[0.8, 0.2]);
    assert_warns(&try_fit(&small, "logistic | threshold(min_precision=0.5)").unwrap(), "may well fall short");
    let three = overlapping(60, &[0.5, 0.3, 0.2]);
    assert_fails(try_fit(&three, "svm | threshold(score=1)"), &["two classes", "`costs=`"]);
    assert_fails(limen::cv(&mut context(""), &three, "svm", "fn_cost=2"), &["`fn_cost` needs two classes"]);
}

#[test]
fn inner_folds_cope_with_small_classes_and_keep_groups_and_copies_whole() {
    let rows = "x,class\n0,a\n1,a\n2,a\n3,a\n4,a\n5,a\n9,b\n";
    assert_fails(try_fit(&read(rows, ""), "svm | calibrate"), &["too few rows"]);
    assert_warns(&try_fit(&read(format!("{rows}8,b\n"), ""), "svm | calibrate").unwrap(), "only 2 rows");
    let with_singleton_class = probabilities("svm | calibrate", &read(format!("{rows}8,b\n20,c\n"), ""));
    assert!(with_singleton_class.iter().all(|&p| p > 0.0 && p < 1.0));

    // A memorising learner looks perfect if a row's duplicate is in its training rows, and useless otherwise.
    let line = |x: usize| format!("{x},{x},{}\n", usize::from(x.is_multiple_of(4))).repeat(3);
    let text = format!("g,x,class\n{}", (0..40).map(line).collect::<String>());
    let top = |data: &Data| {
        probabilities("svm(gamma=2, c=100) | calibrate", data).column(1).fold(0.0, |a, &b| b.max(a))
    };
    assert!(top(&read(&text, "ignore=g")) < 0.3 && top(&read(&text, "group=g")) < 0.3);
}

#[test]
fn cost_and_probability_metrics_match_their_definitions() {
    // The probability of `yes` is 1/4 for red and 2/3 for blue.
    let train = read("c,w,class\nred,3,no\nred,1,yes\nblue,1,no\nblue,2,yes\n", "count=w");
    let test = read("c,w,class\nblue,1,no\nblue,2,yes\nred,3,no\nred,1,yes\n", "count=w");
    let scored = predict(&fit(&train, "naive_bayes(laplace=0)"), &test);
    let (report, of) =
        (evaluate(&scored, "fn_cost=5 fp_cost=2"), |report: &Report, name| report.number(name).unwrap());
    let logs = 3.0 * 0.75_f64.ln() + 0.25_f64.ln() + (1.0_f64 / 3.0).ln() + 2.0 * (2.0_f64 / 3.0).ln();
    assert_close(
        &["expected_loss", "baseline_loss", "mean_probability", "brier", "log_loss"]
            .map(|name| of(&report, name)),
        &[7.0, 8.0, 3.0, 3.0 / 16.0 + 9.0 / 16.0 + 4.0 / 9.0 + 2.0 / 9.0, -logs].map(|sum| sum / 7.0),
        1e-12,
    );
    assert!(report.warnings().is_empty());
    let elsewhere = evaluate(&scored, "prevalence=0.1 fn_cost=1");
    assert_close(
        &["expected_loss", "baseline_loss"].map(|name| of(&elsewhere, name)),
        &[0.1 / 3.0 + 0.9 / 4.0, 0.1],
        1e-12,
    );
    assert_warns(
        &elsewhere,
        "does not beat the baseline: it loses 0.2583 per row, and always predicting negative loses 0.1000",
    );
    assert_warns(&evaluate(&scored, "fn_cost=3"), "always predicting positive");
    let without_costs = evaluate(&scored, "prevalence=0.1");
    assert_eq!(without_costs.warnings().len(), 1);
    assert_warns(&without_costs, "no better than chance");

    let three = read("c,class\nred,a\nred,a\nred,b\nred,c\n", "");
    let report = evaluate(&predict(&fit(&three, "naive_bayes"), &three), "");
    assert_close(
        &["brier", "log_loss", "gmean"].map(|name| of(&report, name)),
        &[0.625, 1.5 * 2_f64.ln(), 0.0],
        1e-12,
    );
}

#[test]
fn one_extreme_but_right_score_leaves_the_sigmoid_alone() {
    let line =
        |at: usize| format!("{},{}\n", (at * 7 % 30 + 20 * usize::from(at < 40)) as f64 / 10.0, at < 40);
    let text = format!("x,class\n{}", (0..300).map(line).collect::<String>());
    let fitted = |extra: &str| {
        limen::fit(&mut context(""), &read(format!("{text}{extra}"), ""), "logistic | calibrate", "").unwrap()
    };
    let [(plain, _), (with_sentinel, report)] = ["0,false\n", "-999999,false\n"].map(fitted);
    assert_close(
        &numbers(&inspect(&with_sentinel), "calibration.slope"),
        &numbers(&inspect(&plain), "calibration.slope"),
        0.1,
    );
    assert!(report.warnings().is_empty());
}

#[test]
fn rounding_of_weights_and_costs_decides_no_threshold() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(3);
    for _ in 0..20 {
        let line =
            |at: usize| format!("{},0.3,{}\n", random.random_range(0.0..3.0) + f64::from(at < 20), at < 20);
        let text = format!("x,w,class\n{}", (0..70).map(line).collect::<String>());
        let threshold = |options, rule: &str| {
            try_fit(&read(&text, options), &format!("naive_bayes | threshold({rule})"))
                .unwrap()
                .number("threshold")
                .unwrap()
        };
        assert_eq!(threshold("ignore=w", "fn_cost=2"), threshold("ignore=w", "fn_cost=0.6, fp_cost=0.3"));
        for rule in ["min_recall=0.8", "max_fpr=0.2", "maximize=youden"] {
            assert_close(&[threshold("weight=w", rule)], &[threshold("ignore=w", rule)], 1e-9);
        }
    }
}

#[test]
fn a_threshold_reports_the_loss_to_expect_and_keeps_it() {
    let data = read(example("german_credit"), "");
    for recipe in [
        "standardize | logistic | threshold(fn_cost=5)",
        "standardize | logistic | calibrate | threshold(fn_cost=5)",
    ] {
        let (model, report) = limen::fit(&mut context(""), &data, recipe, "").unwrap();
        assert_close(
            &metrics(&report, "validated_loss"),
            &metrics(&cv(&data, recipe, "repeats=2").1, "expected_loss"),
            0.03,
        );
        let reopened = limen::model_from_bytes(&mut context(""), &bytes(&model)).unwrap();
        assert_eq!(metrics(&inspect(&reopened), "validated_loss"), metrics(&report, "validated_loss"));
    }
    let recipe = "standardize | logistic(c=try(0.01, 1)) | threshold(fn_cost=5)";
    let (_, tuned) = limen::tune(&mut context(""), &data, recipe, "metric=expected_loss").unwrap();
    assert_eq!(metrics(&tuned, "validated_loss"), metrics(&tuned, "validated_score"));
    assert!(try_fit(&data, "naive_bayes | threshold(score=1)").unwrap().value("validated_loss").is_err());
}
