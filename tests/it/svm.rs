//! The SVM through the public verbs. The solver's own tests check its optimality conditions.

use crate::common::*;

const LINE: &str = "x,class\n0,no\n1,no\n2,no\n4,yes\n5,yes\n";

/// Three synthetic classes around the corners of a triangle, overlapping a little.
fn triangle() -> String {
    let row = |n: usize| {
        let (class, jitter) = (n % 3, |k: f64| (n as f64 * k).sin() * 1.2);
        format!(
            "{},{},{}\n",
            [0.0, 2.0, 1.0][class] + jitter(1.7),
            [0.0, 0.0, 2.0][class] + jitter(2.9),
            ["a", "b", "c"][class]
        )
    };
    format!("x,y,class\n{}", (0..90).map(row).collect::<String>())
}

#[test]
fn the_hard_margin_on_a_line_is_the_textbook_s() {
    let data = read("x,class\n0,no\n10,no\n20,no\n40,yes\n50,yes\n", "");
    let model = fit(&data, "minmax | svm(kernel=linear, c=inf)");
    let report = inspect(&model);
    let values = ["bias", "margin", "origin_distance", "objective", "support_vectors"]
        .map(|name| report.number(name).unwrap());
    assert_close(&values, &[-3.0, 0.4, -0.6, 12.5, 2.0], 1e-6);
    for (column, wanted) in [
        ("weights.weight", &[5.0][..]),
        ("weights.per_unit", &[0.1]),
        ("support.row", &[3.0, 4.0]),
        ("support.alpha", &[12.5, 12.5]),
        ("support.slack", &[0.0, 0.0]),
        ("support.distance", &[-0.2, 0.2]),
    ] {
        assert_close(&numbers(&report, column), wanted, 1e-6);
    }
    assert_close(
        &numbers(&show_predictions(&predict(&model, &data)), "rows.distance"),
        &[-0.6, -0.4, -0.2, 0.2, 0.4],
        1e-6,
    );
}

#[test]
fn a_quadratic_kernel_separates_xor_and_a_linear_one_does_not() {
    let xor = read("a,b,class\n-1,-1,no\n-1,1,yes\n1,-1,yes\n1,1,no\n", "");
    let model = fit(&xor, "svm(kernel=poly, degree=2, gamma=1, c=inf, tolerance=1e-8)");
    assert_close(&numbers(&inspect(&model), "support.alpha"), &[0.125; 4], 1e-7);
    assert_fails(
        limen::fit(&mut context(""), &xor, "svm(kernel=linear, c=inf)", ""),
        &["not separable", "finite `c`"],
    );
}

#[test]
fn with_no_free_vector_the_bias_is_the_middle_of_its_range() {
    // Both multipliers sit at C = 0.1, so w = 0.2 and w₀ may be anything from −1 to 0.6.
    let report = inspect(&fit(&read("x,class\n0,no\n2,yes\n", ""), "svm(kernel=linear, c=0.1)"));
    assert_close(&[report.number("bias").unwrap()], &[-0.2], 1e-12);
    assert_close(&numbers(&report, "support.slack"), &[0.8, 0.8], 1e-12);
}

#[test]
fn slack_agrees_with_the_scores() {
    let data = read(example("german_credit"), "");
    let model = fit(&data, "standardize | svm(c=3)");
    let (report, scores) = (inspect(&model), scores(&model, &data));
    let signs =
        texts(&report, "support.class").into_iter().map(|class| if class == "bad" { 1.0 } else { -1.0 });
    let wanted = numbers(&report, "support.row")
        .into_iter()
        .zip(signs)
        .map(|(row, y)| (1.0 - y * scores[row as usize - 1]).max(0.0));
    assert_close(&numbers(&report, "support.slack"), &wanted.collect::<Vec<_>>(), 1e-4);
    // LIBSVM's objective, through scikit-learn, on the same columns.
    assert_close(&[report.number("objective").unwrap()], &[788.413_284_6], 0.01);
}

#[test]
fn gamma_comes_from_the_variances_or_from_sigma() {
    let gamma = |recipe| inspect(&fit(&read(LINE, ""), recipe)).number("gamma").unwrap();
    assert_close(&["svm", "standardize | svm", "svm(sigma=2)"].map(gamma), &[1.0 / 3.44, 1.0, 0.25], 1e-14);
}

#[test]
fn the_origin_does_not_matter() {
    let shifted =
        read("x,class\n1700000000,no\n1700000001,no\n1700000002,no\n1700000004,yes\n1700000005,yes\n", "");
    for recipe in ["svm(c=10)", "svm(kernel=linear, c=10)", "smote(k=1) | svm"] {
        let near = read(LINE, "");
        assert_close(&scores(&fit(&shifted, recipe), &shifted), &scores(&fit(&near, recipe), &near), 1e-5);
    }
}

#[test]
fn the_hard_margin_does_not_depend_on_the_unit() {
    for exponent in [-30, 0, 30] {
        let data = read(
            LINE.replace(",no", &format!("e{exponent},no")).replace(",yes", &format!("e{exponent},yes")),
            "",
        );
        assert_close(
            &scores(&fit(&data, "svm(kernel=linear, c=inf)"), &data),
            &[-3.0, -2.0, -1.0, 1.0, 2.0],
            1e-9,
        );
    }
}

#[test]
fn too_many_classes_for_the_memory_limit_are_refused() {
    let data = read(format!("x,class\n{}", (0..600).map(|n| format!("{n},c{n}\n")).collect::<String>()), "");
    assert_fails(
        limen::fit(&mut context("memory_mb=100"), &data, "svm", ""),
        &["600 classes", "memory limit"],
    );
}

#[test]
fn count_two_is_the_row_twice_and_count_zero_is_no_row() {
    let (mut weighted, mut repeated) =
        ("w,x,y,class\n0,1e9,NA,other\n".to_string(), "x,y,class\n".to_string());
    for (n, line) in triangle().lines().skip(1).enumerate() {
        let line = if n % 7 == 0 {
            format!("NA,{}\n", line.split_once(',').unwrap().1)
        } else {
            format!("{line}\n")
        };
        weighted += &format!("{},{line}", n % 4);
        repeated += &line.repeat(n % 4);
    }
    let (weighted, repeated) = (read(weighted, "count=w"), read(repeated, ""));
    let recipe = "impute | standardize | svm(tolerance=1e-9)";
    assert_close(
        &scores(&fit(&weighted, recipe), &repeated),
        &scores(&fit(&repeated, recipe), &repeated),
        1e-6,
    );
}

#[test]
fn each_pair_is_the_binary_svm_that_its_two_classes_would_get_alone() {
    let (text, recipe) = (triangle(), "svm(kernel=linear, tolerance=1e-9)");
    let data = read(&text, "");
    let model = fit(&data, recipe);
    let report = inspect(&model);
    assert_eq!(
        (texts(&report, "pairs.class"), texts(&report, "pairs.against")),
        (vec!["b", "c", "c"], vec!["a", "a", "b"])
    );
    let without_b: String = text.split_inclusive('\n').filter(|line| !line.ends_with("b\n")).collect();
    let alone = inspect(&fit(&read(without_b, "positive=c"), recipe));
    assert_close(&numbers(&report, "weights.weight")[2..4], &numbers(&alone, "weights.weight"), 1e-6);
    assert_close(&numbers(&report, "pairs.bias")[1..2], &[alone.number("bias").unwrap()], 1e-6);
    let evaluation = limen::evaluate(&mut context(""), &predict(&model, &data), "").unwrap();
    assert!(evaluation.number("accuracy").unwrap() > 0.7 && evaluation.number("auc").unwrap() > 0.85);
}

#[test]
fn questionable_options_warn() {
    for (recipe, word) in [
        ("svm(kernel=sigmoid)", "Mercer"),
        ("svm(kernel=poly, coef0=-1)", "Mercer"),
        ("svm(degree=2)", "ignored `degree`"),
    ] {
        assert_warns(&limen::fit(&mut context(""), &read(LINE, ""), recipe, "").unwrap().1, word);
    }
}

#[test]
fn a_tolerance_that_rounding_cannot_reach_is_reported_as_not_converged() {
    let (_, report) =
        limen::fit(&mut context(""), &read(triangle(), ""), "svm(tolerance=1e-300)", "").unwrap();
    assert_eq!(report.number("converged").unwrap(), 0.0);
    assert_warns(&report, "before it converged");
}

#[test]
fn a_polynomial_far_from_the_origin_never_claims_a_precision_that_it_lacks() {
    let at = |offset: f64| {
        let rows: String = (0..8).map(|n| format!("{},{}\n", offset + f64::from(n), n > 3)).collect();
        let data = read(format!("x,class\n{rows}"), "");
        limen::fit(&mut context(""), &data, "svm(kernel=poly)", "")
            .map(|(model, report)| (scores(&model, &data), report))
    };
    assert_close(&at(1e5).unwrap().0, &[-7.0, -5.0, -3.0, -1.0, 1.0, 3.0, 5.0, 7.0], 2e-3);
    assert_warns(&at(1e7).unwrap().1, "rounding");
    assert_fails(at(1.7e9), &["rounding", "standardize"]);
}

#[test]
fn extreme_values_give_a_finite_answer_or_a_clear_error() {
    let huge = read("x,class\n1e200,no\n2e200,no\n-1e200,yes\n", "");
    assert!(scores(&fit(&huge, "standardize | svm"), &huge).iter().all(|score| score.is_finite()));
    for recipe in ["svm", "svm(kernel=linear)", "svm(kernel=poly, gamma=1)"] {
        assert_fails(limen::fit(&mut context(""), &huge, recipe, ""), &["standardize"]);
    }
    let model = fit(&read(LINE, ""), "svm");
    assert_close(&scores(&model, &huge), &[inspect(&model).number("bias").unwrap(); 3], 1e-12);
    let identical = read("x,class\n7,no\n7,no\n7,yes\n", "");
    assert_close(&scores(&fit(&identical, "svm"), &identical), &[-1.0; 3], 1e-6);
}

#[test]
fn single_precision_is_abandoned_where_the_kkt_gap_cannot_show_its_errors() {
    // With every multiplier at its bound, the KKT gap is negative.
    let alternating = read("x,class\n0,0\n1,1\n2,0\n3,1\n", "");
    assert_close(
        &scores(&fit(&alternating, "svm(c=1e6, gamma=1e-7)"), &alternating),
        &[-0.6, -0.2, 0.2, 0.6],
        1e-3,
    );
    // The errors of two rows that contradict each other cancel at those rows alone.
    let contradictory = read("x,class\n0,0\n0,1\n1,0\n3,0\n", "");
    let model = fit(&contradictory, "svm(c=1e4, gamma=1, tolerance=1e-5)");
    assert_close(&scores(&model, &contradictory), &[-1.0; 4], 2e-5);
}
