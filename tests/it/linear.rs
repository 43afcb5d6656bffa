//! The linear models through the public verbs: what they report, many classes, and stopping early.

use crate::common::*;

const LEARNERS: [&str; 5] = ["perceptron", "least_squares", "logistic", "linear_svm", "svm(kernel=linear)"];
const XOR: &str = "a,b,class\n-1,-1,no\n-1,1,yes\n1,-1,yes\n1,1,no\n";
/// Three classes at the corners of a triangle.
const CORNERS: &str = "x,y,class\n-4,0,a\n-5,1,a\n4,0,b\n5,1,b\n0,-6,c\n1,-7,c\n";

#[test]
fn weights_per_unit_give_the_scores_from_the_user_s_own_numbers() {
    let rows = [(25.0, 900.0, 0), (31.0, 1500.0, 0), (47.0, 1100.0, 0), (52.0, 4000.0, 1), (38.0, 5200.0, 1)];
    let lines = rows.map(|(age, pay, class)| format!("{age},{pay},{class}\n"));
    let data = read(format!("age,pay,class\n{}", lines.concat()), "");
    for learner in LEARNERS {
        let model = fit(&data, &format!("minmax | standardize | {learner}"));
        let (report, shown) = (inspect(&model), show_predictions(&predict(&model, &data)));
        let ([weights, per_unit], [bias, intercept]) = (
            ["weights.weight", "weights.per_unit"].map(|column| numbers(&report, column)),
            ["bias", "intercept"].map(|name| report.number(name).unwrap()),
        );
        let by_hand = rows.map(|(age, pay, _)| per_unit[0] * age + per_unit[1] * pay + intercept);
        let norm = weights[0].hypot(weights[1]);
        assert_eq!(texts(&report, "weights.feature"), ["age", "pay"]);
        assert_close(&numbers(&shown, "rows.score"), &by_hand, 1e-9);
        assert_close(&numbers(&shown, "rows.distance"), &by_hand.map(|score| score / norm), 1e-9);
        let values = ["margin", "origin_distance"].map(|name| report.number(name).unwrap());
        assert_close(&values, &[2.0 / norm, bias / norm], 1e-12);
    }
}

#[test]
fn a_boundary_is_the_difference_of_two_discriminants() {
    let data = read(CORNERS, "");
    for learner in &LEARNERS[..4] {
        let report = inspect(&fit(&data, learner));
        let (w, bias) = (numbers(&report, "weights.weight"), numbers(&report, "discriminants.bias"));
        assert_eq!(texts(&report, "weights.class"), ["a", "a", "b", "b", "c", "c"]);
        assert_eq!(
            [texts(&report, "pairs.class"), texts(&report, "pairs.against")],
            [["b", "c", "c"], ["a", "a", "b"]]
        );
        let pairs = [(1, 0), (2, 0), (2, 1)];
        let normals = pairs.map(|(i, j)| [w[2 * i] - w[2 * j], w[2 * i + 1] - w[2 * j + 1]]).concat();
        assert_close(&numbers(&report, "boundaries.weight"), &normals, 1e-12);
        assert_close(&numbers(&report, "pairs.bias"), &pairs.map(|(i, j)| bias[i] - bias[j]), 1e-12);
    }
}

#[test]
fn residual_gives_unclaimed_rows_to_the_last_class_and_marks_ambiguous_ones() {
    let model = fit(&read(CORNERS, ""), "svm(kernel=linear, c=inf, multiclass=residual)");
    let shown = show_predictions(&predict(&model, &read("x,y\n-5,0\n5,0\n0,-9\n9,50\n", "")));
    assert_eq!(texts(&shown, "rows.label"), ["a", "b", "c", "b"]);
    assert!(json(&shown).contains(r#""ambiguous":[false,false,false,true]"#), "{shown}");
}

#[test]
fn probabilities_sum_to_1_and_come_only_from_strategies_that_have_them() {
    let data = read(CORNERS, "");
    for (strategy, has_them) in [("machine", true), ("ovr", true), ("ovo", false), ("residual", false)] {
        let predictions = predict(&fit(&data, &format!("logistic(multiclass={strategy})")), &data);
        let probabilities = probability_table(&predictions);
        assert_eq!(probabilities.is_some(), has_them);
        assert!(probabilities.iter().flat_map(|all| all.rows()).all(|row| (row.sum() - 1.0).abs() < 1e-12));
    }
}

#[test]
fn least_squares_shares_a_weight_between_equal_columns() {
    let data = read("x,copy,flat,class\n-1,-1,7,no\n-1,-1,7,no\n1,1,7,yes\n1,1,7,yes\n", "");
    for (recipe, weight) in [("least_squares", 0.5), ("least_squares(ridge=8)", 0.25)] {
        assert_close(
            &numbers(&inspect(&fit(&data, recipe)), "weights.weight"),
            &[weight, weight, 0.0],
            1e-12,
        );
    }
}

#[test]
fn separable_classes_give_finite_weights_at_any_c() {
    let data = read("x,class\n0,no\n1,no\n2,no\n4,yes\n5,yes\n", "");
    for recipe in ["logistic(c=1e15)", "linear_svm(c=1e15)", "linear_svm(c=1e15, loss=hinge)"] {
        let (model, report) = limen::fit(&mut context(""), &data, recipe, "").unwrap();
        let scores = scores(&model, &data);
        assert!(report.warnings().is_empty(), "{recipe}: {:?}", report.warnings());
        assert!((scores[2] + scores[3]).abs() < 1e-2 && (0.99..40.0).contains(&scores[3]), "{scores:?}");
    }
}

#[test]
fn only_the_linear_svm_depends_on_the_origin_and_it_warns() {
    let table = |shift: f64| {
        let lines = [(0.0, 0), (1.0, 0), (3.0, 1), (2.0, 0), (2.0, 1), (5.0, 1)];
        read(
            format!("time,class\n{}", lines.map(|(x, class)| format!("{},{class}\n", x + shift)).concat()),
            "",
        )
    };
    let (near, far) = (table(0.0), table(1.7e9));
    for recipe in
        ["perceptron", "least_squares", "logistic", "potential", "mlp", "rbf_network", "naive_bayes"]
    {
        assert_close(&scores(&fit(&far, recipe), &far), &scores(&fit(&near, recipe), &near), 1e-4);
    }
    assert_warns(&limen::fit(&mut context(""), &far, "linear_svm", "").unwrap().1, "`time` are far");
}

#[test]
fn a_learner_that_stops_early_says_so_with_the_remedy() {
    for (recipe, remedy) in [
        ("perceptron(epochs=5)", "`logistic`"),
        ("potential(kernel=linear)", "`svm`"),
        ("mlp(epochs=2)", "`epochs`"),
    ] {
        let (_, report) = limen::fit(&mut context(""), &read(XOR, ""), recipe, "").unwrap();
        assert!(json(&report).contains(r#""converged":false"#), "{report}");
        assert_warns(&report, remedy);
    }
}

#[test]
fn nonlinear_learners_solve_xor() {
    let data = read(XOR, "");
    for recipe in ["potential", "rbf_network", "mlp(activation=tanh)", "gaussian | perceptron"] {
        assert_eq!(
            texts(&show_predictions(&predict(&fit(&data, recipe), &data)), "rows.label"),
            ["no", "yes", "yes", "no"]
        );
    }
}

#[test]
fn on_huge_values_linear_svm_lowers_its_objective_and_claims_no_false_convergence() {
    let objective =
        |text: &str| inspect(&fit(&read(text, ""), "linear_svm(loss=hinge)")).number("objective").unwrap();
    assert!(objective("x,class\n-3.6e7,1\n-2.9e7,0\n") <= 2.0);
    assert!(objective("x,class\n1e8,0\n1e8,0\n1e8,1\n") <= 2.001);

    // Only a bias separates the first two rows. Its penalty swamps that of w, which scores the third.
    let model = fit(&read("x,y,class\n8e12,2e12,1\n4e12,1e12,0\n9e12,7e12,1\n", ""), "linear_svm(c=100)");
    assert_eq!(inspect(&model).number("converged").unwrap(), 0.0);
}

#[test]
fn linear_svm_finds_a_hard_margin_at_any_scale_and_with_repeated_rows() {
    for (scale, repeats) in [("e3", 1), ("e9", 1), ("e9", 4), ("e30", 4)] {
        let rows = format!("8{scale},-2{scale},1\n-1{scale},1{scale},0\n").repeat(repeats);
        let data = read(format!("x,y,class\n{rows}"), "");
        for recipe in ["linear_svm", "linear_svm(loss=hinge)"] {
            let model = fit(&data, recipe);
            assert_eq!(inspect(&model).number("converged").unwrap(), 1.0);
            // The smallest ‖w‖ is along the second row, and scores the first 5.
            assert!((scores(&model, &data)[0] - 5.0).abs() < 1e-3, "{recipe} at 1{scale}");
        }
    }
}

#[test]
fn linear_svm_converges_on_weights_that_add_little_to_its_objective_or_says_that_it_cannot() {
    // The optima are from rational arithmetic.
    let rows = read("x,y,class\n-90000,50000,1\n0,90000,-1\n-10000,50000,-1\n0,0,-1\n", "");
    assert_close(&scores(&fit(&rows, "linear_svm(c=100)"), &rows)[1..3], &[-1.454, -1.0], 2e-3);

    let rows = read("x,y,z,w,class\n9,1e6,-5e6,1000,1\n4,-3e6,-9e6,1,-1\n6,1e6,-5e6,1,-1\n", "weight=w");
    let model = fit(&rows, "linear_svm(c=100)");
    assert!(
        inspect(&model).number("converged").unwrap() == 0.0
            || (scores(&model, &rows)[1] + 5.406).abs() < 2e-3
    );
}

#[test]
fn linear_svm_terminates_where_no_c_is_small_enough() {
    let rows = read("1 1:1e165\n0 1:-1e165\n1 1:2e165\n0 1:-3e165 9:1\n1 1:-2e165\n", "format=libsvm");
    let (_, report) = limen::fit(&mut context(""), &rows, "linear_svm(c=1e-100)", "").unwrap();
    assert_warns(&report, "before it converged");
}
