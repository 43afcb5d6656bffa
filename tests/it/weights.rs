//! Weights are relative, and counts are frequencies.

use limen::{Data, Report};

use crate::common::*;

/// Rows of `a`, `b` and `class`, each with a number from 1 to 4 in `w`, which `write` turns into lines.
fn table(write: impl Fn(&str, usize) -> String) -> String {
    let mut random = random(7);
    let line = |row: usize| {
        let class = f64::from(row.is_multiple_of(3));
        write(&format!("{},{},{class}", class + normal(&mut random), normal(&mut random)), 1 + row * 7 % 4)
    };
    format!("a,b,class,w\n{}", (0..60).map(line).collect::<String>())
}

fn weighted(unit: f64, options: &str) -> Data {
    read(table(|cells, weight| format!("{cells},{}\n", weight as f64 * unit)), options)
}

fn repeated() -> Data {
    read(table(|cells, count| format!("{cells},1\n").repeat(count)), "ignore=w")
}

fn assert_same_values(found: &Report, wanted: &Report) {
    for (name, value) in wanted.values().filter_map(|(name, value)| Some((name, value.as_number()?))) {
        let own = found.number(name).unwrap();
        assert!(
            (own - value).abs() < 1e-9 || (own.is_nan() && value.is_nan()),
            "`{name}` is {own}, not {value}"
        );
    }
}

#[test]
fn the_unit_of_the_weights_changes_nothing() {
    let [small, large] = [1e-3, 1e90].map(|unit| weighted(unit, "weight=w"));
    for recipe in ["logistic", "svm(tolerance=1e-9) | calibrate", "smote | least_squares(ridge=1)"] {
        assert_close(&scores(&fit(&small, recipe), &small), &scores(&fit(&large, recipe), &small), 1e-6);
    }
    let [small, large] = [small, large].map(|data| cv(&data, "least_squares(ridge=1)", "folds=3").1);
    assert_same_values(&small, &large);
    assert_close(&[metrics(&small, "tp fp fn tn").iter().sum()], &[60.0], 1e-9);
}

#[test]
fn absolute_weights_act_as_c_does() {
    let (plain, heavy) =
        (weighted(1.0, "weight=w weight_type=absolute"), weighted(8.0, "weight=w weight_type=absolute"));
    assert_close(
        &scores(&fit(&heavy, "logistic(c=0.01)"), &plain),
        &scores(&fit(&plain, "logistic(c=0.08)"), &plain),
        1e-4,
    );
}

#[test]
fn counts_equal_repeated_rows_in_learners_and_samplers() {
    let (counted, repeated) = (weighted(1.0, "count=w"), repeated());
    for recipe in [
        "standardize | logistic(c=0.1)",
        "reweight | least_squares(ridge=5)",
        "undersample | naive_bayes",
        "smote | least_squares",
    ] {
        assert_close(
            &scores(&fit(&counted, recipe), &counted),
            &scores(&fit(&repeated, recipe), &counted),
            1e-4,
        );
    }
    assert_eq!(resample(&counted, "oversample").0.rows(), resample(&repeated, "oversample").0.rows());
}

#[test]
fn counts_equal_repeated_rows_in_intervals_and_tests() {
    let reports = |data: &Data| {
        let [a, b] = ["column=a threshold=0.5", "column=b threshold=0"].map(|options| column(data, options));
        let compare = |options| limen::compare(&mut context(""), &[("a", &a), ("b", &b)], options).unwrap();
        [
            evaluate(&a, ""),
            evaluate(&a, "interval=delong"),
            compare(""),
            compare("fn_cost=4"),
            evaluate(&a, "bootstrap=2000"),
        ]
    };
    let wanted = reports(&repeated());
    for options in ["count=w", "weight=w weight_type=count"] {
        let found = reports(&weighted(1.0, options));
        found.iter().zip(&wanted).for_each(|(found, wanted)| assert_same_values(found, wanted));
        assert_close(&interval_of(&found[4], "recall"), &interval_of(&wanted[4], "recall"), 0.02);
    }
}

#[test]
fn a_small_table_of_counts_is_split_as_its_rows_are() {
    for unit in [1, 1_000_000] {
        let [tp, fn_, fp, tn] = [30, 10, 20, 140].map(|count| count * unit);
        let data = read(format!("x,n,class\n1,{tp},1\n0,{fn_},1\n1,{fp},0\n0,{tn},0\n"), "count=n");
        let (predictions, report) = cv(&data, "logistic(c=100)", "folds=5");
        assert_close(&metrics(&report, "auc recall rows"), &[0.8125, 0.75, 200.0 * f64::from(unit)], 1e-9);
        assert!(numbers(&show_predictions(&predictions), "rows.row").iter().all(|&row| row <= 4.0));
        let (train, test, _) = limen::split(&mut context(""), &data, "").unwrap();
        let [train, test] = [train, test].map(|part| numbers(&show(&part), "rows.n"));
        let sums: Vec<f64> = train.iter().zip(&test).map(|(a, b)| a + b).collect();
        assert_eq!(
            (sums, test.iter().sum()),
            ([tp, fn_, fp, tn].map(f64::from).to_vec(), 50.0 * f64::from(unit))
        );
    }
}

#[test]
fn the_minority_class_is_found_by_rows() {
    let positive = |options| {
        text(&try_read("x,w,class\n0,1,well\n1,1,well\n2,50,ill\n", options).unwrap().1, "positive")
            .to_owned()
    };
    assert_eq!([positive("weight=w"), positive("count=w")], ["ill", "well"]);
}

#[test]
fn weights_and_counts_are_read_together_and_checked() {
    let csv = "x,w,n,class\n0,3,1,a\n1,1,3,b\n";
    let arff = "@relation r\n@attribute x real\n@attribute n real\n@attribute class {a,b}\n@data\n0,1,a,{3}\n1,3,b\n";
    for data in [read(csv, "weight=w count=n"), read(arff, "count=n")] {
        let report = evaluate(&column(&data, "threshold=0.5"), "");
        assert_close(
            &metrics(&report, "rows prevalence fn fp effective_rows"),
            &[4.0, 0.5, 2.0, 2.0, 3.0],
            1e-12,
        );
    }
    assert_fails(try_read(csv.replace(",3,b", ",-3,b"), "count=n"), &["count in row 2 of `n` is -3"]);
    assert_fails(try_read(csv, "weight=n count=n"), &["both `weight` and `count`"]);
    assert_fails(try_read(csv, "weight=w weight_type=count count=n"), &["leave one out"]);
}

#[test]
fn predictions_of_counted_rows_pair_up_however_they_were_split() {
    let data = weighted(1.0, "count=w");
    let [(plain, first), (sampled, second)] =
        ["logistic", "oversample | logistic"].map(|recipe| cv(&data, recipe, "folds=3"));
    let model = fit(&data, "oversample | logistic");
    let (fitted, labels) = (predict(&model, &data), column(&data, "column=a threshold=0"));
    assert_warns(&evaluate(&fitted, ""), "training rows");
    let report =
        limen::compare(&mut context(""), &[("a", &plain), ("b", &sampled), ("c", &labels)], "").unwrap();
    let alone = [first, second, evaluate(&labels, "")].map(|report| report.number("auc").unwrap());
    assert_close(&numbers(&report, "models.auc"), &alone, 1e-12);
    assert_eq!(metrics(&report, "rows"), [150.0]);
}
