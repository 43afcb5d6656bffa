//! The table of a logistic model's coefficients. The values are those of R's `glm`, or of their formulas written in R.

use limen::{Data, Report};

use crate::common::*;

/// With a further column `own`, which holds `of` each row's position.
fn credit(of: fn(usize) -> f64, options: &str) -> Data {
    let file = example("german_credit");
    let cell = |at: usize| at.checked_sub(1).map_or("own".into(), |row| of(row).to_string());
    read(
        file.lines().enumerate().map(|(at, line)| format!("{},{line}\n", cell(at))).collect::<String>(),
        options,
    )
}

fn plain() -> Data {
    credit(|_| 0.0, "features=[duration, age, housing]")
}

fn column_of(report: &Report, name: &str) -> Vec<f64> {
    let cells = report.table("coefficients").unwrap().column(name).unwrap();
    cells.iter().map(|cell| cell.as_number().unwrap_or(f64::NAN)).collect()
}

#[test]
fn they_are_in_the_user_s_units_against_each_first_level() {
    for recipe in [
        "logistic(c=inf)",
        "standardize | logistic(c=inf)",
        "minmax | logistic(c=inf) | threshold(fn_cost=5)",
    ] {
        let report = inspect(&fit(&plain(), recipe));
        let names = ["(intercept)", "duration", "age", "housing=own", "housing=rent"];
        assert_eq!(texts(&report, "coefficients.feature"), names);
        for (name, wanted) in [
            ("estimate", [-0.5887541842, 0.0363699755, -0.0185617591, -0.5831044085, -0.0052732022]),
            ("std_error", [0.4090417840, 0.0058925616, 0.0070638676, 0.2339541743, 0.2793185406]),
            ("p", [0.1500514575, 6.735297930e-10, 0.0085963069, 0.0126887598, 0.9849377822]),
            ("low", [0.2489604205, 1.0251313667, 0.9681127848, 0.3528733162, 0.5753783343]),
            ("high", [1.2373264714, 1.0490858691, 0.9952942738, 0.8828829446, 1.7197536908]),
        ] {
            assert_close(&column_of(&report, name), &wanted, 1e-7);
        }
    }
}

#[test]
fn groups_and_weights_get_sandwich_errors_and_counts_do_not() {
    type Case = (fn(usize) -> f64, &'static str, &'static str, [f64; 3]);
    let cases: [Case; 3] = [
        (|row| (row / 5) as f64, "group=own", "sandwich", [0.2903600305, 0.0059227455, 0.0068248114]),
        (|row| 0.5 + (row % 3) as f64, "weight=own", "sandwich", [0.3139839064, 0.0065377751, 0.0079293848]),
        (
            |row| 1.0 + (row % 3) as f64,
            "weight=own weight_type=count",
            "model",
            [0.1911749, 0.0040601, 0.0047310],
        ),
    ];
    for (of, role, kind, wanted) in cases {
        let report =
            inspect(&fit(&credit(of, &format!("features=[duration, age] {role}")), "logistic(c=inf)"));
        assert_eq!(text(&report, "standard_errors"), kind);
        assert_close(&column_of(&report, "std_error"), &wanted, 2e-5);
    }
}

#[test]
fn there_are_no_errors_where_they_would_be_wrong() {
    for recipe in [
        "logistic",
        "logistic(l1=1)",
        "undersample | logistic(c=inf)",
        "reweight | logistic(c=inf)",
        "target_encode | logistic(c=inf)",
        "logistic(c=inf) | calibrate",
    ] {
        let report = inspect(&fit(&plain(), recipe));
        assert!(text(&report, "standard_errors").starts_with("none"), "{recipe}");
        assert!(column_of(&report, "p").iter().all(|p| p.is_nan()), "{recipe}");
        assert!(column_of(&report, "estimate").iter().all(|own| own.is_finite()), "{recipe}");
    }
    let resampled = resample(&plain(), "oversample").0;
    assert!(text(&inspect(&fit(&resampled, "logistic(c=inf)")), "standard_errors").starts_with("none"));
}

#[test]
fn a_column_that_repeats_another_has_no_estimate() {
    let data = read("x,twice,class\n0,0,no\n1,2,yes\n2,4,no\n3,6,yes\n4,8,yes\n", "");
    let estimates = column_of(&inspect(&fit(&data, "logistic(c=inf)")), "estimate");
    assert!(estimates[1] > 0.0 && estimates[2].is_nan());
}

#[test]
fn separated_classes_have_only_firth_s_estimate() {
    let whole = read("x,class\n0,no\n1,no\n2,no\n3,no\n4,yes\n6,yes\n9,yes\n", "");
    let in_part = read("x,site,class\n0,a,no\n1,a,yes\n2,a,no\n3,a,yes\n1,b,no\n2,b,no\n", "");
    for (data, column) in [(&whole, "`x`"), (&in_part, "`site=b`")] {
        assert_fails(limen::fit(&mut context(""), data, "logistic(c=inf)", ""), &[column, "firth=true"]);
    }
    let report = inspect(&fit(&whole, "logistic(firth=true)"));
    assert_close(&column_of(&report, "estimate"), &[-2.79297008, 0.72008600], 1e-6);
    assert_close(&column_of(&report, "std_error"), &[2.07346137, 0.54411817], 1e-6);
}

#[test]
fn the_lasso_meets_its_optimality_conditions() {
    const C: f64 = 0.05;
    let data = read(example("german_credit"), "");
    let model = fit(&data, &format!("standardize | logistic(c={C}, l1=1)"));
    let rows = limen::transform(&mut context(""), &model, &data, "").unwrap().0;
    let shown = show_predictions(&predict(&model, &data));
    let residual = |(truth, p): (&str, f64)| C * (f64::from(truth == "bad") - p);
    let residuals = texts(&shown, "rows.truth").into_iter().zip(numbers(&shown, "rows.p_bad")).map(residual);
    let slopes = ndarray::Array1::from_iter(residuals).dot(&value_table(&rows));
    let weights = numbers(&inspect(&model), "weights.weight");
    for (slope, weight) in slopes.iter().zip(&weights) {
        assert!(if *weight == 0.0 { slope.abs() < 1.001 } else { (slope - weight.signum()).abs() < 1e-3 });
    }
    assert!((3..40).contains(&weights.iter().filter(|weight| **weight != 0.0).count()));
}
