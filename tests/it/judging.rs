//! `calibration`, `gains`, `benefit`, `top=` and `by=`. The values on the credit data are R's.

use limen::{Data, Predictions, Report};

use crate::common::*;

fn credit() -> Data {
    read(example("german_credit"), "")
}

/// The duration over 80, taken as a probability of default.
fn risks() -> Predictions {
    let table = show(&credit());
    let truth: Vec<f64> =
        texts(&table, "rows.class").iter().map(|&class| f64::from(class == "bad")).collect();
    imported(&Vec::from_iter(numbers(&table, "rows.duration").iter().map(|months| months / 80.0)), &truth, "")
}

fn calibration(predictions: &Predictions, options: &str) -> Report {
    limen::calibration(&mut context(""), predictions, options).unwrap()
}

fn gains(predictions: &Predictions, options: &str) -> Report {
    limen::gains(&mut context(""), predictions, options).unwrap()
}

#[test]
fn the_calibration_slope_and_intercept_are_those_of_glm() {
    let report = calibration(&risks(), "");
    assert_close(
        &metrics(&report, "slope slope_low slope_high"),
        &[0.59477968, 0.42150020, 0.76805915],
        1e-7,
    );
    let intercept = metrics(&report, "intercept intercept_low intercept_high");
    assert_close(&intercept, &[0.21817731, 0.07381415, 0.36254047], 1e-7);
    assert_warns(&report, "too extreme");
    let [rows, shares] = ["calibration.rows", "calibration.prevalence"].map(|path| numbers(&report, path));
    assert_close(
        &[rows.iter().sum(), rows.iter().zip(shares).map(|(a, b)| a * b).sum()],
        &[1000.0, 300.0],
        1e-9,
    );
}

#[test]
fn tied_probabilities_share_a_bin_and_separated_classes_have_no_slope() {
    let report = calibration(&imported(&[0.2, 0.2, 0.2, 0.9], &[0.0, 0.0, 0.0, 1.0], ""), "");
    assert_eq!(numbers(&report, "calibration.rows"), [3.0, 1.0]);
    assert!(!report.number("slope").is_ok_and(f64::is_finite) && report.warnings().is_empty());
}

#[test]
fn scores_that_are_not_probabilities_have_gains_but_no_calibration() {
    let scored = predict(&fit(&credit(), "standardize | linear_svm"), &credit());
    assert_fails(limen::calibration(&mut context(""), &scored, ""), &["probabilities", "`calibrate`"]);
    assert_fails(limen::benefit(&mut context(""), &scored, ""), &["probabilities", "`calibrate`"]);
    assert!(gains(&scored, "").number("ks").unwrap() > 0.4);
}

#[test]
fn gains_agree_with_the_ks_test_the_auc_and_the_top_of_the_list() {
    let (report, auc) = (gains(&risks(), ""), evaluate(&risks(), "").number("auc").unwrap());
    assert_close(&metrics(&report, "ks gini"), &[0.1919047619, 2.0 * auc - 1.0], 1e-10);
    for (bin, share) in [(0, 0.1), (4, 0.5)] {
        let own = ["gains.capture", "gains.cumulative_lift"].map(|path| numbers(&report, path)[bin]);
        assert_close(&own, &metrics(&evaluate(&risks(), &format!("top={share}")), "recall lift"), 1e-12);
    }
    assert_close(&[numbers(&report, "gains.lift").iter().sum()], &[10.0], 1e-12);
}

#[test]
fn the_net_benefit_is_that_of_its_definition() {
    let report = limen::benefit(&mut context(""), &risks(), "at=[0.2, 0.4]").unwrap();
    assert_close(&numbers(&report, "benefit.net_benefit"), &[0.1215, 0.023], 1e-12);
    assert_close(&numbers(&report, "benefit.flag_all"), &[0.125, -1.0 / 6.0], 1e-12);
}

#[test]
fn ties_at_the_cut_count_in_proportion() {
    let scored = imported(&[9.0, 5.0, 5.0, 5.0, 5.0, 1.0], &[1.0, 1.0, 0.0, 0.0, 0.0, 1.0], "");
    for top in ["top=3", "top=0.5"] {
        assert_close(&metrics(&evaluate(&scored, top), "tp fp fn lift"), &[1.5, 1.5, 1.5, 1.0], 1e-12);
    }
    assert_fails(limen::evaluate(&mut context(""), &scored, "top=3 threshold=2"), &["`top`", "`threshold`"]);
}

#[test]
fn a_count_is_as_many_rows() {
    let lines = [(0.8, 1, 2), (0.6, 0, 3), (0.4, 1, 1), (0.3, 0, 4), (0.2, 1, 1), (0.1, 0, 5)];
    let counted: String = lines.iter().map(|(p, class, count)| format!("{p},{count},{class}\n")).collect();
    let copied: String =
        lines.iter().map(|(p, class, count)| format!("{p},1,{class}\n").repeat(*count)).collect();
    let [counted, copied] = [counted, copied].map(|rows| {
        let scored = column(&read(format!("p,n,class\n{rows}"), "weight=n weight_type=count"), "column=p");
        let benefit = limen::benefit(&mut context(""), &scored, "at=[0.35]").unwrap();
        let parts = [
            metrics(&calibration(&scored, ""), "slope slope_low intercept intercept_high"),
            numbers(&gains(&scored, ""), "gains.low"),
            numbers(&benefit, "benefit.low"),
            metrics(&evaluate(&scored, "top=4"), "tp lift"),
        ];
        parts.concat()
    });
    assert_close(&counted, &copied, 1e-9);
}

#[test]
fn a_model_can_flag_a_share_of_the_rows() {
    let scored = predict(&fit(&credit(), "standardize | logistic | threshold(top=0.1)"), &credit());
    assert_close(&[metrics(&evaluate(&scored, ""), "tp fp").iter().sum()], &[100.0], 15.0);
}

#[test]
fn segments_have_the_auc_of_wilcox_test_and_the_interval_of_prop_test() {
    let report = evaluate(&column(&credit(), "column=duration threshold=20"), "by=housing");
    assert_eq!(texts(&report, "by.level"), ["for free", "own", "rent"]);
    assert_eq!(numbers(&report, "by.rows"), [108.0, 713.0, 179.0]);
    assert_close(&numbers(&report, "by.auc"), &[0.5777698864, 0.6157648283, 0.6989515072], 1e-9);
    assert_close(&numbers(&report, "by.recall_low"), &[0.5113914122, 0.4659454999, 0.4408355105], 1e-8);
    assert_close(&numbers(&report, "by.recall_high"), &[0.7812418048, 0.6078002461, 0.6675047109], 1e-8);
}

#[test]
fn segments_come_from_any_column_and_a_date_gives_months() {
    let data = read(example("loans"), "features=[amount, rate]");
    let (scored, _) = cv(&data, "standardize | logistic", "folds=3 repeats=2");
    assert_close(&[numbers(&evaluate(&scored, "by=region"), "by.rows").iter().sum()], &[3000.0], 1e-9);
    // No fit affects a prevalence, so its interval is no wider after `cv`.
    let [refitted, fixed] = [&scored, &column(&data, "column=rate")]
        .map(|own| numbers(&evaluate(own, "by=region"), "by.prevalence_low"));
    assert_close(&refitted, &fixed, 1e-9);
    let months = evaluate(&scored, "by=applied");
    assert_eq!((texts(&months, "by.level").len(), texts(&months, "by.level")[1]), (24, "2024-02"));
    assert_fails(limen::evaluate(&mut context(""), &scored, "by=regin"), &["`regin`", "`region`"]);
    assert_fails(limen::evaluate(&mut context(""), &scored, "by=loan_id"), &["up to 1000"]);
}

#[test]
fn one_of_many_classes_is_judged_against_the_rest() {
    let data = read(example("clusters"), "");
    let scored = predict(&fit(&data, "logistic"), &data);
    assert_fails(limen::gains(&mut context(""), &scored, ""), &["`class=`"]);
    // With free biases, each class's probabilities add up to its rows.
    assert_close(&metrics(&calibration(&scored, "class=b"), "prevalence intercept"), &[1.0 / 3.0, 0.0], 1e-2);
}
