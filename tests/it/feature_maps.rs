//! Feature maps: their columns, their names, their domains and their limits.

use crate::common::*;

const PEOPLE: &str = "age,pay,class\n2,3,no\n1,5,no\n3,1,no\n4,4,yes\n5,7,yes\n6,2,no\n3,9,yes\n";

fn names_of(recipe: &str, table: &str) -> Vec<String> {
    let report = inspect(&fit(&read(table, ""), recipe));
    texts(&report, "weights.feature").into_iter().map(String::from).collect()
}

#[test]
fn monomials_are_ordered_by_degree_and_then_column() {
    assert_eq!(
        names_of("poly(degree=3) | logistic", PEOPLE).join(" "),
        "age pay age^2 age*pay pay^2 age^3 age^2*pay age*pay^2 pay^3"
    );
    assert_eq!(names_of("poly(degree=3, powers=false) | logistic", PEOPLE), ["age", "pay", "age*pay"]);
    assert!(names_of("poly | logistic", "x,c,class\n1,a,no\n2,b,yes\n").contains(&"x*(c=b)".to_string()));
    let features = transformed("poly(degree=3) | logistic", &read(PEOPLE, ""));
    assert_eq!(numbers(&features, "rows.age^2*pay")[..2], [12.0, 5.0]);
}

#[test]
fn a_polynomial_of_scaled_columns_is_multiplied_out_into_the_user_s_units() {
    let data = read(PEOPLE, "");
    let model = fit(&data, "standardize | poly | minmax | logistic");
    let (report, values) = (inspect(&model), value_table(&data));
    let (w, intercept) = (numbers(&report, "weights.per_unit"), report.number("intercept").unwrap());
    let by_hand = |row: ndarray::ArrayView1<f64>| {
        let (a, p) = (row[0], row[1]);
        intercept + w[0] * a + w[1] * p + w[2] * a * a + w[3] * a * p + w[4] * p * p
    };
    assert_close(&scores(&model, &data), &values.rows().into_iter().map(by_hand).collect::<Vec<_>>(), 1e-10);
}

#[test]
fn an_rbf_feature_is_a_gaussian_of_the_distance_to_its_centre() {
    let data = read("x,class\n0,no\n2,no\n10,yes\n12,yes\n", "");
    let recipe = "gaussian(centers=2, gamma=0.01) | logistic";
    let centres = numbers(&inspect(&fit(&data, recipe)), "centers.value");
    assert_eq!([centres[0].min(centres[1]), centres[0].max(centres[1])], [1.0, 11.0]);
    let wanted = [0.0, 2.0, 10.0, 12.0].map(|x: f64| (-0.01 * (x - centres[0]).powi(2)).exp());
    assert_close(&numbers(&transformed(recipe, &data), "rows.bump1"), &wanted, 1e-12);
}

#[test]
fn log_names_the_value_that_it_cannot_take_in_training_and_in_new_data() {
    let (with_zero, context) = (read("x,class\n3,no\n0,no\n8,yes\n", ""), &mut context(""));
    assert_fails(
        limen::fit(context, &with_zero, "log | logistic", ""),
        &["`x`", "row 2", "`offset=` above 0"],
    );
    let features = transformed("log(offset=1) | logistic", &with_zero);
    assert_close(&numbers(&features, "rows.log(x+1)"), &[4_f64.ln(), 0.0, 9_f64.ln()], 1e-15);
    let model = fit(&with_zero, "log(offset=1) | logistic");
    assert_fails(limen::predict(context, &model, &read("x\n1\n2\n-5\n", ""), ""), &["-5", "row 3"]);
}

#[test]
fn what_would_not_fit_in_memory_is_refused_with_the_option_to_lower() {
    let (data, context) = (read(example("german_credit"), ""), &mut context("memory_mb=8"));
    for (recipe, option) in [
        ("poly(degree=12) | logistic", "`degree=`"),
        ("poly | logistic", "`degree=`"),
        ("gaussian(centers=1000) | logistic", "`centers=`"),
        ("rbf_network(centers=1000)", "`centers=`"),
        ("mlp(hidden=2000000000)", "`hidden=`"),
    ] {
        assert_fails(limen::fit(context, &data, recipe, ""), &["memory limit of 8 MB", option]);
    }
}
