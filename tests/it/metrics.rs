//! The metrics of `evaluate`, their intervals, and what another tool's output becomes.

use crate::common::*;
use rand::RngExt;

#[test]
fn the_auc_and_delong_s_interval_are_those_of_proc() {
    let duration = column(&read(example("german_credit"), ""), "column=duration");
    let interval = |options| metrics(&evaluate(&duration, options), "auc_low auc auc_high");
    assert_close(
        &interval("interval=delong"),
        &[0.591532239607070, 0.628592857142857, 0.665653474678644],
        1e-12,
    );
    assert_close(
        &interval("interval=delong level=0.9"),
        &[0.597490606462926, 0.628592857142857, 0.659695107822788],
        1e-12,
    );
    assert_close(&interval(""), &interval("interval=delong"), 0.002);
}

#[test]
fn auc_and_average_precision_match_their_definitions_under_ties_and_weights() {
    let mut random = random(1);
    for _ in 0..300 {
        let (rows, levels) = (random.random_range(2..60), random.random_range(1..20));
        let scores: Vec<f64> = (0..rows).map(|_| f64::from(random.random_range(-levels..=levels))).collect();
        let truth: Vec<f64> =
            (0..rows).map(|row| f64::from(row == 0 || (row > 1 && random.random_bool(0.3)))).collect();
        let weights: Vec<f64> =
            (0..rows).map(|row| f64::from(random.random_range(u8::from(row < 2)..5)) / 2.0).collect();
        let sum = |term: &dyn Fn(usize) -> f64| (0..rows).map(|row| weights[row] * term(row)).sum::<f64>();
        let wins =
            |a: usize, b: usize| f64::from(scores[a] > scores[b]) + f64::from(scores[a] == scores[b]) / 2.0;
        let (positives, negatives) = (sum(&|row| truth[row]), sum(&|row| 1.0 - truth[row]));
        let auc = sum(&|a| truth[a] * sum(&|b| (1.0 - truth[b]) * wins(a, b))) / positives / negatives;
        let predicted_positive = |a: usize, b: usize| f64::from(scores[b] >= scores[a]);
        let precision =
            |a| sum(&|b| truth[b] * predicted_positive(a, b)) / sum(&|b| predicted_positive(a, b)).max(1e-9);
        let predictions =
            limen::from_scores(&mut context(""), &scores, &truth, Some(&weights), "").unwrap().0;
        let found = metrics(&evaluate(&predictions, ""), "auc average_precision");
        assert_close(&found, &[auc, sum(&|a| truth[a] * precision(a)) / positives], 1e-12);
    }
}

/// Normal scores whose means are 1 apart have an AUC of Φ(1/√2), and at 0.5 a sensitivity of Φ(0.5).
fn binormal(seed: u64, positives: usize, rows: usize) -> limen::Predictions {
    let (mut random, truth) =
        (random(seed), (0..rows).map(|row| f64::from(row < positives)).collect::<Vec<_>>());
    imported(
        &truth.iter().map(|class| class + normal(&mut random)).collect::<Vec<_>>(),
        &truth,
        "threshold=0.5",
    )
}

#[test]
fn bootstrap_intervals_agree_with_theory_at_any_number_of_threads() {
    let predictions = binormal(0, 300, 1000);
    let report = evaluate(&predictions, "bootstrap=2000");
    assert_eq!(interval_of(&report, "auc")[..], metrics(&report, "auc_low auc_high"));
    let sensitivity = report.number("sensitivity").unwrap();
    let margin = 1.96 * (sensitivity * (1.0 - sensitivity) / 300.0).sqrt();
    assert_close(&interval_of(&report, "sensitivity"), &[sensitivity - margin, sensitivity + margin], 0.005);
    let large = binormal(0, 3000, 30_000);
    let [one, three] = ["threads=1", "threads=3"]
        .map(|threads| limen::evaluate(&mut context(threads), &large, "bootstrap=8").unwrap());
    assert_eq!(json(&one), json(&three));
    assert_warns(&one, "too few samples");
}

#[test]
fn copies_within_a_group_narrow_no_interval() {
    let report = |copies: usize| {
        let mut random = random(2);
        let group = |group: usize| {
            format!("{group},{},{}\n", (group % 2) as f64 + normal(&mut random), group % 2).repeat(copies)
        };
        let data = read(format!("g,x,class\n{}", (0..200).map(group).collect::<String>()), "group=g");
        evaluate(&column(&data, "threshold=0.5"), "bootstrap=500")
    };
    let (once, often) = (report(1), report(9));
    for metric in ["auc", "average_precision", "recall", "precision"] {
        assert_close(&interval_of(&often, metric), &interval_of(&once, metric), 0.015);
    }
}

#[test]
fn a_perfect_sample_still_gets_an_interval() {
    let truth: Vec<f64> = (0..60).map(|row| f64::from(row >= 50)).collect();
    let report = evaluate(
        &imported(&(0..60).map(f64::from).collect::<Vec<_>>(), &truth, "threshold=50"),
        "bootstrap=4000",
    );
    // Wilson's bound for n of n is n/(n + z²).
    assert_close(&interval_of(&report, "recall"), &[10.0 / (10.0 + 1.959964_f64.powi(2)), 1.0], 1e-6);
    for metric in ["auc", "average_precision", "precision", "f1"] {
        let [low, high] = interval_of(&report, metric);
        assert!((0.6..0.95).contains(&low) && high == 1.0, "{metric}: {low} to {high}");
    }
}

#[test]
fn labels_of_many_classes_get_micro_and_macro_averages() {
    let (labels, truth) =
        ([1.0, 1.0, 1.0, 2.0, 3.0, 2.0, 2.0, 1.0], [1.0, 1.0, 1.0, 1.0, 1.0, 2.0, 2.0, 3.0]);
    let report = evaluate(&limen::from_labels(&mut context(""), &labels, &truth, None, "").unwrap().0, "");
    let found = metrics(&report, "micro_f1 macro_recall macro_precision accuracy majority_accuracy");
    assert_close(&found, &[0.625, 1.6 / 3.0, (0.75 + 2.0 / 3.0) / 3.0, 0.625, 0.625], 1e-15);
    assert!(report.number("auc").unwrap().is_nan());
    assert_warns(&report, "without scores");
}

#[test]
fn what_is_undefined_is_null_with_a_reason() {
    for (scores, truth, options, undefined, reason) in [
        (
            [1.0, 2.0, 3.0, 4.0],
            [1.0; 4],
            "threshold=2",
            "auc average_precision specificity",
            "every row is of the class `1`",
        ),
        (
            [1.0, 2.0, 3.0, 4.0],
            [0.0; 4],
            "threshold=2",
            "auc auc_low recall",
            "every row is of the class `0`",
        ),
        ([7.0; 4], [0.0, 0.0, 1.0, 1.0], "threshold=2", "auc_low auc_high", "same score"),
        ([1.0, 4.0, 2.0, 3.0], [0.0, 0.0, 0.0, 1.0], "threshold=2", "auc_low", "only one row"),
        (
            [1.0, 3.0, 2.0, 4.0],
            [0.0, 0.0, 1.0, 1.0],
            "threshold=9",
            "precision",
            "no row is predicted positive",
        ),
        ([1.0, 3.0, 2.0, 4.0], [0.0, 0.0, 1.0, 1.0], "", "tp accuracy expected_loss", "`threshold=`"),
    ] {
        let report = evaluate(&imported(&scores, &truth, options), "bootstrap=50");
        assert!(metrics(&report, undefined).iter().all(|metric| metric.is_nan()), "{report}");
        assert_warns(&report, reason);
    }
}

#[test]
fn a_score_is_flipped_only_on_request() {
    let (scores, truth) = ([9.0, 8.0, 3.0, 4.0, 1.0], [0.0, 0.0, 0.0, 1.0, 1.0]);
    let report = evaluate(&imported(&scores, &truth, ""), "");
    assert_warns(&report, "`invert=true`");
    let inverted = evaluate(&imported(&scores, &truth, "invert=true threshold=-4"), "");
    assert_close(
        &[metrics(&report, "auc"), metrics(&inverted, "auc tp fp")].concat(),
        &[1.0 / 6.0, 5.0 / 6.0, 2.0, 1.0],
        1e-15,
    );
    let (_, mistaken) =
        limen::from_scores(&mut context(""), &scores, &truth, None, "invert=true threshold=4").unwrap();
    assert_warns(&mistaken, "`threshold=-4`");
}

#[test]
fn unusable_output_is_refused_with_its_location() {
    let data =
        read("w,risk,guess,typo,class\n1,0.1,no,nay,no\n0,NA,NA,NA,no\n1,NA,yes,aye,yes\n", "weight=w");
    let scores = |options| limen::scores(&mut context(""), &data, options);
    assert_fails(scores("column=risk"), &["`risk`", "NaN", "row 3"]);
    assert_fails(scores("column=rsik"), &["did you mean `risk`"]);
    assert_fails(scores("column=typo"), &["`aye` and `nay`", "`no` and `yes`"]);
    assert_fails(scores("column=guess threshold=1"), &["holds labels"]);
    assert_fails(scores(""), &["`column=`"]);
    assert_fails(
        limen::evaluate(&mut context(""), &scores("column=guess").unwrap().0, "threshold=1"),
        &["without scores"],
    );
    let from = |scores: &[f64], truth: &[f64]| limen::from_scores(&mut context(""), scores, truth, None, "");
    assert_fails(from(&[1.0, f64::INFINITY], &[0.0, 1.0]), &["infinite", "row 2"]);
    assert_fails(from(&[1.0, 2.0], &[0.0]), &["`truth` has 1"]);
    assert_fails(from(&[], &[]), &["no row"]);
    assert_fails(from(&[1.0; 3], &[0.0, 1.0, 2.0]), &["two classes"]);
}

/// Past 2³² pairs of a positive and a negative row.
#[test]
fn many_pairs_do_not_overflow() {
    let scores: Vec<f64> = (0..200_000).map(f64::from).collect();
    let truth: Vec<f64> = scores.iter().map(|score| score % 2.0).collect();
    let report = evaluate(&imported(&scores, &truth, "threshold=50000"), "");
    assert_close(&metrics(&report, "auc mcc tp"), &[0.500005, 0.0, 75_000.0], 1e-12);
}
