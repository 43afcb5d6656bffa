//! `roc`, `pr` and `compare`.

use crate::common::*;
use limen::{Predictions, Report, Result};
use rand::RngExt;

fn named<'a>(all: &[&'a Predictions]) -> Vec<(&'static str, &'a Predictions)> {
    ["a", "b", "c"].into_iter().zip(all.iter().copied()).collect()
}

fn compare(all: &[&Predictions], options: &str) -> Result<Report> {
    limen::compare(&mut context(""), &named(all), options)
}

fn roc(all: &[&Predictions], options: &str) -> Result<Report> {
    limen::roc(&mut context(""), &named(all), options)
}

fn labelled(labels: &[f64], truth: &[f64]) -> Predictions {
    limen::from_labels(&mut context(""), labels, truth, None, "").unwrap().0
}

fn three_of_credit() -> [Predictions; 3] {
    let data = read(example("german_credit"), "");
    [
        "column=duration threshold=24",
        "column=credit_amount threshold=4000",
        "column=age invert=true threshold=-25",
    ]
    .map(|options| column(&data, options))
}

/// The values are those of R's `mcnemar.test` and `binom.test`, and of pROC's `roc.test`.
#[test]
fn the_tests_agree_with_r() {
    let [duration, amount, _] = three_of_credit();
    let report = compare(&[&duration, &amount], "fn_cost=5").unwrap();
    assert_eq!(
        metrics(&report, "both_right only_first_wrong only_second_wrong both_wrong"),
        [501.0, 163.0, 101.0, 235.0]
    );
    let expected = [0.000173833183641229, 0.000163172174832394, 4.20294392644457, 2.63465871377774e-05];
    assert_close(&metrics(&report, "p p_exact delong_z delong_p"), &expected, 1e-11);
    // The normal interval, with a variance that has one more discordant row of each class.
    let margin = 0.097526200339907_f64.hypot(1.959963984540054 * 26.0_f64.sqrt() / 1000.0);
    assert_close(
        &metrics(&report, "loss_difference loss_low loss_high"),
        &[-0.15, -0.15 - margin, -0.15 + margin],
        1e-12,
    );
    assert!(
        text(&report, "verdict").starts_with("`a` loses less at these costs than `b`, by more than chance")
    );
    // Equal costs reverse that, but only if they are given explicitly.
    let winners = ["fn_cost=5", "fn_cost=1", "", "prevalence=0.3"]
        .map(|costs| text(&compare(&[&duration, &amount], costs).unwrap(), "winner").to_owned());
    assert_eq!(winners, ["a", "b", "a", "a"]);
    let [first, second] = [&duration, &amount]
        .map(|own| metrics(&evaluate(own, "fp_cost=2 prevalence=0.1"), "expected_loss")[0]);
    let assumed = compare(&[&duration, &amount], "fp_cost=2 prevalence=0.1").unwrap();
    assert_close(&metrics(&assumed, "loss_difference"), &[first - second], 1e-12);
}

#[test]
fn the_type_1_error_rate_is_about_5_percent_or_less() {
    for rows in [60, 500] {
        let (mut random, mut rejections) = (random(rows as u64), [0.0; 4]);
        let truth: Vec<f64> = (0..rows).map(|row| f64::from(row % 4 == 0)).collect();
        for _ in 0..2000 {
            let shared: Vec<f64> =
                truth.iter().map(|class| 1.5 * class + 0.7 * normal(&mut random)).collect();
            let mut noisy =
                || shared.iter().map(|score| score + 0.7 * normal(&mut random)).collect::<Vec<_>>();
            let [a, b] = [noisy(), noisy()].map(|scores| imported(&scores, &truth, "threshold=0.75"));
            let all = metrics(&compare(&[&a, &b], "fn_cost=3").unwrap(), "p p_exact delong_p loss_p");
            rejections.iter_mut().zip(all).for_each(|(rate, p)| *rate += f64::from(p < 0.05) / 2000.0);
        }
        println!("{rows} rows: {rejections:?}");
        assert!(rejections[..2].iter().all(|rate| (0.01..0.055).contains(rate)), "McNemar: {rejections:?}");
        assert!(rejections[2..].iter().all(|rate| (0.02..0.065).contains(rate)), "{rejections:?}");
    }
}

#[test]
fn many_pairs_get_holm_s_adjustment() {
    let [a, b, c] = three_of_credit();
    let raw = [[&a, &b], [&a, &c], [&b, &c]].map(|pair| compare(&pair, "").unwrap().number("p").unwrap());
    assert!(raw[0] < raw[1] && raw[1] < raw[2]);
    let report = compare(&[&a, &b, &c], "").unwrap();
    assert_close(&numbers(&report, "pairs.p"), &[3.0 * raw[0], 2.0 * raw[1], raw[2]], 1e-15);
    assert_eq!(
        text(&report, "verdict"),
        "`a` has the highest AUC, and beats `b` by more than chance would explain, but its lead over `c` could be chance."
    );
    assert_eq!(report.value("winner").unwrap(), &limen::Value::Null);
}

#[test]
fn after_cv_the_folds_get_nadeau_and_bengio_s_test_and_repeats_add_no_rows() {
    let data = read(example("german_credit"), "");
    let [(a, first), (b, second)] =
        ["naive_bayes", "standardize | logistic"].map(|recipe| cv(&data, recipe, "folds=5 repeats=2"));
    for (metric, costs) in [("folds.auc", ""), ("folds.expected_loss", "fn_cost=1")] {
        let differences: Vec<f64> =
            numbers(&first, metric).iter().zip(numbers(&second, metric)).map(|(a, b)| a - b).collect();
        let mean = differences.iter().sum::<f64>() / 10.0;
        let variance = differences.iter().map(|difference| (difference - mean).powi(2)).sum::<f64>() / 9.0;
        let report = compare(&[&a, &b], costs).unwrap();
        assert_close(
            &metrics(&report, "fold_t"),
            &[mean / (variance * (1.0 / 10.0 + 1.0 / 4.0)).sqrt()],
            1e-9,
        );
        assert!(report.number("verdict_p").unwrap() >= report.number("fold_p").unwrap());
    }
    let report = compare(&[&a, &b], "").unwrap();
    assert_close(
        &[metrics(&report, "both_right only_first_wrong only_second_wrong both_wrong").iter().sum()],
        &[1000.0],
        1e-9,
    );

    let other_folds = limen::cv(&mut context("seed=1"), &data, "naive_bayes", "folds=5 repeats=2").unwrap().0;
    let [fold_p, over_rows, verdict_p] =
        metrics(&compare(&[&b, &other_folds], "").unwrap(), "fold_p delong_p verdict_p")[..]
    else {
        panic!()
    };
    assert!(fold_p.is_nan() && verdict_p > over_rows, "the rows decide, and allow for the refits");
}

#[test]
fn rounds_are_compared_with_rounds_or_with_another_tool_s_scores() {
    let data = read(example("german_credit"), "");
    let rounds = |seed, recipe| limen::bootstrap(&mut context(seed), &data, recipe, "rounds=10").unwrap();
    let [(a, first), (b, second)] =
        ["naive_bayes", "standardize | logistic"].map(|recipe| rounds("", recipe));
    let difference = first.number("auc").unwrap() - second.number("auc").unwrap();
    assert_close(
        &metrics(&compare(&[&a, &b], "").unwrap(), "auc_difference rows"),
        &[difference, metrics(&first, "rows")[0]],
        1e-12,
    );
    let beside_a_column = compare(&[&column(&data, "column=duration"), &a], "").unwrap();
    assert!(text(&beside_a_column, "verdict").starts_with("`b` has a higher AUC than `a`, by more"));
    assert_fails(compare(&[&a, &rounds("seed=1", "naive_bayes").0], ""), &["different rows", "one seed"]);
}

#[test]
fn predictions_of_different_rows_are_refused() {
    let of = |text: &str, options| column(&read(text, options), "column=x threshold=2");
    let plain = of("id,x,class\n1,1,no\n2,2,yes\n3,3,yes\n", "id=id");
    for (text, options, sign) in [
        ("x,class\n1,no\n2,yes\n", "", "one has 3 and the other 2"),
        ("x,class\n1,yes\n2,no\n3,yes\n", "", "true class of row 1"),
        ("id,x,class\n1,1,no\n3,2,yes\n2,3,yes\n", "id=id", "id of row 2"),
        ("w,x,class\n1,1,no\n1,2,yes\n2,3,yes\n", "weight=w", "weight of row 3"),
        ("x,class\n1,no\n2,yes\n3,yes\n", "positive=no", "positive class"),
    ] {
        assert_fails(compare(&[&plain, &of(text, options)], ""), &[sign]);
    }
    let sorted = read(
        format!("x,class\n{}", (0..40).map(|row| format!("{row},{}\n", row / 20)).collect::<String>()),
        "",
    );
    let [a, b] = ["seed=1", "seed=2"]
        .map(|seed| column(&limen::split(&mut context(seed), &sorted, "").unwrap().1, ""));
    assert_fails(compare(&[&a, &b], ""), &["split off differently"]);
    assert_warns(&roc(&[&a, &b], "").unwrap(), "different rows");
}

#[test]
fn ties_are_one_step_of_each_curve() {
    let predictions = imported(&[0.2, 0.5, 0.5, 0.5, 0.9], &[0.0, 0.0, 0.0, 1.0, 1.0], "");
    let report = roc(&[&predictions], "").unwrap();
    assert_eq!(numbers(&report, "points.threshold"), [f64::INFINITY, 0.9, 0.5, 0.2]);
    assert_eq!(
        [numbers(&report, "points.fpr"), numbers(&report, "points.tpr")],
        [[0.0, 0.0, 2.0 / 3.0, 1.0], [0.0, 0.5, 1.0, 1.0]]
    );
    let report = limen::pr(&mut context(""), &[("p", &predictions)], "").unwrap();
    assert_eq!(
        [numbers(&report, "points.recall"), numbers(&report, "points.precision")],
        [[0.5, 1.0, 1.0], [1.0, 0.5, 0.4]]
    );
}

#[test]
fn the_hull_lies_over_every_point_and_its_best_vertex_has_the_lowest_loss() {
    let mut random = random(6);
    for _ in 0..200 {
        let truth: Vec<f64> = (0..30).map(|row| f64::from(row % 3 == 0)).collect();
        let mut scores =
            || truth.iter().map(|class| (class + 2.0 * normal(&mut random)).round()).collect::<Vec<_>>();
        let labels: Vec<f64> = scores().iter().map(|&score| f64::from(score > 0.0)).collect();
        let all =
            [imported(&scores(), &truth, ""), imported(&scores(), &truth, ""), labelled(&labels, &truth)];
        let (cost, prevalence) = (random.random_range(0.1..10.0), random.random_range(0.05..0.6));
        let costs = format!("fn_cost={cost} prevalence={prevalence}");
        let report = roc(&all.each_ref(), &costs).unwrap();
        let points = |table| {
            numbers(&report, &format!("{table}.fpr"))
                .into_iter()
                .zip(numbers(&report, &format!("{table}.tpr")))
        };
        let hull: Vec<(f64, f64)> = points("hull").collect();
        for (&(x0, y0), &(x1, y1)) in hull.iter().zip(&hull[1..]) {
            assert!(points("points").all(|(x, y)| (y - y0) * (x1 - x0) <= (y1 - y0) * (x - x0) + 1e-12));
        }
        let losses =
            points("points").map(|(fpr, tpr)| cost * prevalence * (1.0 - tpr) + (1.0 - prevalence) * fpr);
        let min_loss = [losses.fold(f64::INFINITY, f64::min)];
        assert_close(&metrics(&report, "best_loss"), &min_loss, 1e-12);
        if let Some(best) = ["a", "b"].iter().position(|&name| name == text(&report, "best")) {
            let deployed =
                evaluate(&all[best], &format!("{costs} threshold={}", metrics(&report, "best_threshold")[0]));
            assert_close(&metrics(&deployed, "expected_loss"), &min_loss, 1e-12);
        }
    }
}

#[test]
fn labels_below_the_diagonal_are_named_but_not_inverted() {
    let wrong = labelled(&[0.0, 1.0, 1.0, 1.0, 1.0, 0.0], &[1.0, 1.0, 0.0, 0.0, 0.0, 0.0]);
    let report = roc(&[&wrong], "").unwrap();
    assert_eq!([numbers(&report, "inverted.fpr"), numbers(&report, "inverted.tpr")], [[0.25], [0.5]]);
    assert_warns(&report, "inverted");
    assert_eq!(
        [text(&report, "best"), text(&roc(&[&wrong], "fn_cost=5").unwrap(), "best")],
        ["never", "always"]
    );
    assert_fails(roc(&[&imported(&[1.0, 2.0], &[1.0, 1.0], "")], ""), &["both classes"]);
}

/// Rows that both get right say little about the difference.
#[test]
fn the_test_of_losses_holds_when_weights_follow_the_classes() {
    let p = |positive: f64, negative: f64| {
        let rows = [(12, "1,0,yes", positive), (6, "0,1,yes", positive), (2000, "0,0,no", negative)];
        let lines: String =
            rows.iter().map(|(count, line, weight)| format!("{line},{weight}\n").repeat(*count)).collect();
        let data = read(format!("a,b,class,w\n{lines}"), "weight=w");
        let [a, b] = ["column=a threshold=1", "column=b threshold=1"].map(|options| column(&data, options));
        compare(&[&a, &b], "fn_cost=10").unwrap().number("loss_p").unwrap()
    };
    assert_close(&[p(10.0, 1.0), p(1.0, 2.0)], &[p(1.0, 1.0); 2], 0.01);
}

#[test]
fn a_verdict_claims_no_more_than_the_rows_show() {
    let truth = [1.0; 4].into_iter().chain([0.0; 40]).collect::<Vec<_>>();
    let [right, all_negative] = [labelled(&truth, &truth), labelled(&[0.0; 44], &truth)];
    for costs in ["", "fn_cost=1"] {
        assert!(
            text(&compare(&[&right, &all_negative], costs).unwrap(), "verdict").contains("could be chance")
        );
    }
    assert_eq!(
        text(&compare(&[&right; 3], "").unwrap(), "verdict"),
        "`a` has the highest balanced accuracy, tied with each of the others."
    );
}

#[test]
fn with_labels_alone_a_winner_is_better_in_one_class_and_no_worse_in_the_other() {
    let truth: Vec<f64> = (0..500).map(|row| f64::from(row < 20)).collect();
    let rule = |tp: usize, fp: usize| {
        labelled(&(0..500).map(|row| f64::from(row < tp || row >= 500 - fp)).collect::<Vec<_>>(), &truth)
    };
    let (useful, never_positive, more_specific, more_sensitive) =
        (rule(16, 40), rule(0, 0), rule(16, 10), rule(19, 40));
    let winner = |all: &[&Predictions], costs| {
        compare(all, costs).unwrap().value("winner").unwrap().as_text().map(String::from)
    };
    assert_eq!(
        [
            winner(&[&useful, &never_positive], ""),
            winner(&[&useful, &more_sensitive], ""),
            winner(&[&more_specific, &never_positive, &useful], "")
        ],
        [None, None, None]
    );
    assert_eq!(
        [winner(&[&useful, &more_specific], ""), winner(&[&useful, &never_positive], "fn_cost=1")]
            .map(Option::unwrap),
        ["b", "b"]
    );
    assert_eq!(winner(&[&useful, &rule(5, 10), &more_specific], "").as_deref(), Some("c"));
    let trade_off = compare(&[&never_positive, &useful], "").unwrap();
    assert!(
        text(&trade_off, "verdict")
            .starts_with("`b` finds more of the positive rows and `a` has fewer false positives")
    );
    assert_close(
        &metrics(&trade_off, "sensitivity_p specificity_p"),
        &[2_f64.powi(-15), 2_f64.powi(-39)],
        1e-15,
    );
}

#[test]
fn perfect_scores_beat_constant_ones_though_neither_auc_has_variance() {
    let truth: Vec<f64> = (0..100).map(|row| f64::from(row < 20)).collect();
    let report = compare(&[&imported(&[0.0; 100], &truth, ""), &imported(&truth, &truth, "")], "").unwrap();
    assert_eq!(text(&report, "winner"), "b");
}

#[test]
fn the_best_threshold_is_printed_in_full() {
    let report = roc(&[&imported(&[0.99998, 0.99997, 0.99996, 0.2], &[1.0, 1.0, 0.0, 0.0], "")], "").unwrap();
    assert!(report.to_string().contains("best_threshold  0.99997\n"), "{report}");
}

#[test]
fn costs_given_to_cv_stay_with_its_predictions() {
    let data = read(example("yeast4"), "");
    let [a, b] = ["naive_bayes", "logistic"].map(|recipe| cv(&data, recipe, "folds=3 fn_cost=10").0);
    assert_eq!(
        [compare(&[&a, &b], "").unwrap(), evaluate(&a, "")].map(|report| report.number("fn_cost").unwrap()),
        [10.0; 2]
    );
}
