//! Naive Bayes against its formulas.

use crate::common::*;

fn odds(train: &str, recipe: &str, new: &str) -> Vec<f64> {
    scores(&fit(&read(train, ""), recipe), &read(new, "")).into_iter().map(f64::exp).collect()
}

#[test]
fn levels_get_laplace_smoothing_and_missing_values_are_skipped() {
    let train = "sky,class\nsun,yes\nsun,yes\nrain,yes\n,yes\nrain,no\nfog,no\n";
    // The priors are 4 to 2. There are three levels, and the classes have 3 and 2 rows that are not missing.
    let wanted = [2.0 * (3.0 / 6.0) / (1.0 / 5.0), 2.0 * (1.0 / 6.0) / (2.0 / 5.0), 2.0, 2.0];
    assert_close(&odds(train, "naive_bayes", "sky,other\nsun,1\nfog,1\n,1\nhail,1\n"), &wanted, 1e-12);

    let report = inspect(&fit(&read(train, ""), "naive_bayes(laplace=0)"));
    assert_close(&numbers(&report, "priors.prior"), &[1.0 / 3.0, 2.0 / 3.0], 1e-15);
    assert_eq!(texts(&report, "parameters.level"), ["fog", "fog", "rain", "rain", "sun", "sun"]);
    assert_close(
        &numbers(&report, "parameters.probability"),
        &[0.5, 0.0, 0.5, 1.0 / 3.0, 0.0, 2.0 / 3.0],
        1e-15,
    );
}

#[test]
fn each_density_has_its_maximum_likelihood_parameters() {
    let train = "x,class\n1,no\n3,no\n2,yes\n8,yes\n";
    let normal_pdf =
        |x: f64, mean: f64, std_dev: f64| (-((x - mean) / std_dev).powi(2) / 2.0).exp() / std_dev;
    let (ln2, ln3) = (2_f64.ln(), 3_f64.ln());
    for (density, wanted) in [
        ("gaussian", normal_pdf(4.0, 5.0, 3.0) / normal_pdf(4.0, 2.0, 1.0)),
        ("lognormal", normal_pdf(2.0 * ln2, 2.0 * ln2, ln2) / normal_pdf(2.0 * ln2, ln3 / 2.0, ln3 / 2.0)),
        ("exponential", (-0.8_f64).exp() / 5.0 / ((-2.0_f64).exp() / 2.0)),
        ("poisson", 625.0 * (-5.0_f64).exp() / (16.0 * (-2.0_f64).exp())),
    ] {
        let recipe = format!("naive_bayes(density={density})");
        assert_close(&odds(train, &recipe, "x,other\n4,0\nNA,0\n"), &[wanted, 1.0], 1e-12);
    }
}

#[test]
fn multinomial_counts_are_summed_over_all_the_columns() {
    let wanted = (5.0_f64 / 7.0 / (2.0 / 6.0)).powi(2) * (2.0 / 7.0 / (4.0 / 6.0)) * 2.0;
    let found = odds("1 1:3\n1 1:1 2:1\n0 1:1 2:3\n", "naive_bayes(density=multinomial)", "1 1:2 2:1\n");
    assert_close(&found, &[wanted], 1e-12);
}

#[test]
fn a_class_with_zero_variance_gets_a_floor() {
    // The distinct values are 0, 2 and 4, so δ is 2.
    let data = read("x,flat,class\n0,1,no\n0,1,no\n2,1,yes\n4,1,yes\n", "");
    let [gaussian, poisson] = ["gaussian", "poisson"]
        .map(|density| inspect(&fit(&data, &format!("naive_bayes(density={density})"))));
    assert_close(&numbers(&gaussian, "parameters.deviation"), &[2.0 / 12_f64.sqrt(), 1.0], 1e-15);
    assert_eq!(
        (numbers(&poisson, "parameters.mean"), poisson.number("skipped_columns").unwrap()),
        (vec![0.5, 3.0], 1.0)
    );
}

#[test]
fn a_value_outside_the_density_s_domain_is_named() {
    let (good, bad) = (read("x,class\n1,no\n2,yes\n", ""), read("x,class\n1,no\n-2,yes\n", ""));
    for density in ["lognormal", "exponential", "poisson", "multinomial"] {
        let (recipe, words) = (format!("naive_bayes(density={density})"), [density, "`x` is -2 in row 2"]);
        assert_fails(limen::fit(&mut context(""), &bad, &recipe, ""), &words);
        assert_fails(limen::predict(&mut context(""), &fit(&good, &recipe), &bad, ""), &words);
    }
}
