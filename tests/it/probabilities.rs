//! Probabilities after samplers, of many classes, and as a logistic model's weights give them.

use crate::common::*;
use limen::{Data, Model, Report, Scorer};
use ndarray::{Array1, Array2, Axis};

/// Synthetic. Each class is normal about its own point on a circle. The columns differ in scale.
fn circle(sizes: &[usize], radius: f64, seed: u64) -> Data {
    let mut random = random(seed);
    let mut line = |class: usize| {
        let (sin, cos) = (std::f64::consts::TAU * class as f64 / sizes.len() as f64).sin_cos();
        let [x, y] = [cos, sin].map(|centre| radius * centre + normal(&mut random));
        format!("{},{y},c{class}\n", 10.0 + 2.0 * x)
    };
    let classes = sizes.iter().enumerate().flat_map(|(class, &size)| vec![class; size]);
    read(format!("x,y,class\n{}", classes.map(&mut line).collect::<String>()), "")
}

fn probabilities(model: &Model, data: &Data) -> Array2<f64> {
    probability_table(&predict(model, data)).unwrap().to_owned()
}

fn is_recalibrated(model: &Model) -> bool {
    inspect(model).table("correction").unwrap().column("slope").is_ok()
}

#[test]
fn after_any_sampler_the_mean_probability_is_the_prevalence() {
    let samplers =
        ["cnn", "oss", "ncr", "enn", "tomek", "smote", "adasyn", "borderline_smote", "undersample"];
    for (name, prevalence) in [("yeast4", 51.0 / 1484.0), ("german_credit", 0.3)] {
        let data = read(example(name), "");
        for (sampler, learner) in
            samplers.iter().flat_map(|sampler| [(sampler, "logistic"), (sampler, "naive_bayes")])
        {
            let report = cv(&data, &format!("standardize | {sampler} | {learner}"), "folds=3").1;
            let mean = report.number("mean_probability").unwrap();
            assert!((mean / prevalence - 1.0).abs() < 0.12, "{name} {sampler} {learner}: {mean}");
            assert!(
                report.warnings().iter().all(|warning| !warning.contains("fold")),
                "{:?}",
                report.warnings()
            );
        }
    }
}

#[test]
fn the_seed_of_an_undersampling_does_not_move_the_mean_probability() {
    let (train, new) = (circle(&[1960, 40], 1.0, 1), circle(&[9800, 200], 1.0, 2));
    for seed in 0..10 {
        let model = limen::fit(&mut context(&format!("seed={seed}")), &train, "undersample | logistic", "")
            .unwrap()
            .0;
        assert_close(&[probabilities(&model, &new).column(1).mean().unwrap()], &[0.02], 0.003);
    }
}

#[test]
fn each_of_many_classes_keeps_its_proportion_on_new_rows() {
    let (train, new) = (circle(&[800, 150, 50], 1.0, 1), circle(&[8000, 1500, 500], 1.0, 2));
    for recipe in
        ["cnn | logistic", "ncr | naive_bayes", "enn | logistic(multiclass=ovr)", "ncr | mlp(hidden=4)"]
    {
        let model = fit(&train, recipe);
        let ratios =
            probabilities(&model, &new).mean_axis(Axis(0)).unwrap() / ndarray::array![0.8, 0.15, 0.05];
        assert!(is_recalibrated(&model), "{recipe}");
        assert_close(ratios.as_slice().unwrap(), &[1.0; 3], 0.15);
    }
}

#[test]
fn recalibration_leaves_scores_and_labels_and_is_done_only_where_needed() {
    let data = circle(&[540, 60], 0.8, 3);
    let [model, calibrated] =
        ["cnn | logistic", "cnn | logistic | calibrate"].map(|recipe| fit(&data, recipe));
    let [own, other] = [&model, &calibrated].map(|model| predict(model, &data));
    assert!(is_recalibrated(&model) && own.scores() == other.scores() && own.labels().eq(other.labels()));
    assert!(!is_recalibrated(&fit(&data, "oversample | logistic")));
    for threshold in ["fn_cost=5", "fn_cost=5, folds=3", "probability=0.2"] {
        let thresholded = fit(&data, &format!("cnn | logistic | threshold({threshold})"));
        assert_eq!(probabilities(&thresholded, &data), probabilities(&model, &data));
    }
}

#[test]
fn an_overconfident_learner_is_recalibrated_though_its_means_are_right() {
    // Eight copies of a column multiply the log odds of naive Bayes by eight, and the classes are nearly balanced.
    let mut random = random(12);
    let line = |row: usize| {
        let is_minority = row % 41 < 20;
        format!("{}{is_minority}\n", format!("{},", normal(&mut random) + f64::from(is_minority)).repeat(8))
    };
    let data = read(format!("a,b,c,d,e,f,g,h,class\n{}", (0..2050).map(line).collect::<String>()), "");
    assert_close(
        &[probabilities(&fit(&data, "naive_bayes"), &data).column(1).mean().unwrap()],
        &[20.0 / 41.0],
        0.02,
    );
    let slopes = numbers(&inspect(&fit(&data, "reweight | naive_bayes")), "correction.slope");
    assert_close(&slopes, &[0.125; 2], 0.01);
}

#[test]
fn implicit_inner_folds_neither_warn_nor_fail() {
    let quiet_fit = |data: &Data, recipe: &str| {
        let (model, report) = limen::fit(&mut context(""), data, recipe, "").unwrap();
        assert_eq!(report.warnings(), [""; 0], "{recipe}");
        model
    };
    for minority in [1, 4] {
        assert!(!is_recalibrated(&quiet_fit(&circle(&[40, minority], 0.5, 4), "cnn | logistic")));
    }
    // In a fold, `smote` would have to lower `k`.
    quiet_fit(&circle(&[40, 6], 0.5, 4), "smote | logistic");
    // The fold that holds out the smallest value scales it below 0, which this density refuses.
    let (data, recipe) = (circle(&[90, 30], 0.5, 4), "minmax | adasyn | naive_bayes(density=poisson)");
    assert!(!is_recalibrated(&quiet_fit(&data, recipe)));
    assert_fails(
        limen::fit(&mut context(""), &data, &format!("{recipe} | calibrate"), ""),
        &["in inner fold"],
    );
}

#[test]
fn a_fit_to_resampled_data_gives_the_probabilities_of_the_sampler_inside_the_recipe() {
    for sizes in [&[450, 50][..], &[300, 80, 40]] {
        let data = circle(sizes, 0.8, 10);
        for sampling in ["smote", "standardize | cnn", "undersample", "reweight", "ncr | oversample"] {
            let inside = fit(&data, &format!("{sampling} | standardize | logistic"));
            let (model, report) =
                limen::fit(&mut context(""), &resample(&data, sampling).0, "standardize | logistic", "")
                    .unwrap();
            assert!(
                (probabilities(&model, &data) - probabilities(&inside, &data)).abs().mean().unwrap() < 1e-4,
                "{sampling}"
            );
            assert_eq!(report.warnings(), [""; 0]);
        }
    }
}

#[test]
fn the_class_proportions_survive_feature_maps_and_a_second_resampling() {
    let data = circle(&[900, 100], 0.8, 11);
    let mean = |model: &Model, data: &Data| probabilities(model, data).column(1).mean().unwrap();
    let twice = fit(&resample(&resample(&data, "cnn").0, "smote").0, "reweight(positive=3) | logistic");
    let mapped = fit(&resample(&data, "poly | standardize | cnn").0, "standardize | logistic");
    let squares = limen::transform(&mut context(""), &fit(&data, "poly | naive_bayes"), &data, "").unwrap().0;
    assert!(is_recalibrated(&twice) && is_recalibrated(&mapped));
    assert_close(&[mean(&twice, &data), mean(&mapped, &squares)], &[0.1; 2], 0.008);
}

#[test]
fn a_search_evaluates_the_probabilities_that_its_winner_gives() {
    let (two, three) = (circle(&[270, 30], 0.8, 5), circle(&[100, 60, 30], 1.5, 5));
    for (data, metric, recipe) in [
        (&two, "log_loss", "cnn | logistic(c=C)"),
        (&two, "f1", "cnn | logistic(c=C) | threshold(probability=0.2)"),
        (&two, "f1", "cnn | logistic(c=C)"),
        (&three, "log_loss", "svm(c=C, tolerance=1e-6) | calibrate"),
    ] {
        let (options, search) = (format!("folds=3 metric={metric}"), recipe.replace('C', "try(0.1, 10)"));
        let (winner, report) = limen::tune(&mut context(""), data, &search, &options).unwrap();
        let alone =
            ["0.1", "10"].map(|c| cv(data, &recipe.replace('C', c), "folds=3").1.number(metric).unwrap());
        assert_close(&numbers(&report, "candidates.score"), &alone, 1e-4);
        assert_eq!(probabilities(&winner, data), probabilities(&fit(data, winner.recipe()), data));
    }
}

#[test]
fn coupled_pairs_come_near_the_true_probabilities() {
    let (train, new) =
        (circle(&[150, 100, 100, 60, 40, 30], 3.0, 6), circle(&[750, 500, 500, 300, 200, 150], 3.0, 7));
    let loss = |model: &Model| evaluate(&predict(model, &new), "").number("log_loss").unwrap();
    // The softmax is the true model here.
    let best = loss(&fit(&new, "logistic(c=100)"));
    for learner in ["svm", "svm(kernel=linear)", "logistic(multiclass=ovo)", "least_squares(multiclass=ovo)"]
    {
        let plain = predict(&fit(&train, &format!("standardize | {learner}")), &new);
        for (method, tolerance) in [("platt", 0.08), ("isotonic", 0.12)] {
            let model = fit(&train, &format!("standardize | {learner} | calibrate(method={method})"));
            assert!(loss(&model) < best + tolerance, "{learner} {method}: {} against {best}", loss(&model));
            assert_eq!(scores(&model, &new), plain.scores());
            assert_eq!(texts(&inspect(&model), "calibration.against")[0], "c0");
        }
    }
}

#[test]
fn one_row_at_a_time_gives_the_same_probabilities() {
    let data = circle(&[60, 30, 20, 1], 1.5, 8);
    let learners =
        ["svm", "svm(kernel=linear)", "potential(multiclass=ovo)", "rbf_network(centers=5, multiclass=ovo)"];
    let coupled = learners.map(|learner| fit(&data, &format!("{learner} | calibrate")));
    let recalibrated =
        [&[90, 20][..], &[90, 30, 20]].map(|sizes| fit(&circle(sizes, 0.8, 8), "ncr | logistic"));
    assert!(recalibrated.iter().all(is_recalibrated));
    for model in coupled.iter().chain(&recalibrated) {
        let mut scorer = Scorer::default();
        limen::score_rows(&mut context(""), &mut scorer, model, data.values().unwrap(), 2).unwrap();
        assert_eq!(Some(scorer.probabilities()), predict(model, &data).probabilities(), "{}", model.recipe());
    }
}

/// The softmax of the coefficients that a report gives in the user's units, for data whose features are numbers.
pub fn from_coefficients(report: &Report, data: &Data) -> Array2<f64> {
    let intercepts = report
        .number("intercept")
        .map_or_else(|_| numbers(report, "discriminants.intercept"), |own| vec![own]);
    let weights =
        Array2::from_shape_vec((intercepts.len(), data.features()), numbers(report, "weights.per_unit"));
    let odds = (value_table(data).dot(&weights.unwrap().t()) + Array1::from(intercepts)).exp();
    let totals = odds.sum_axis(Axis(1)).insert_axis(Axis(1)) + f64::from(odds.ncols() == 1);
    odds / totals
}

#[test]
fn the_weights_per_unit_and_the_intercept_give_back_the_probabilities() {
    let (two, three) = (circle(&[270, 30], 0.8, 9), circle(&[200, 70, 30], 1.0, 9));
    let recipes = ["logistic", "reweight | logistic", "smote | logistic", "ncr | logistic", "cnn | logistic"];
    let cases = recipes.iter().flat_map(|&recipe| [(&two, recipe), (&three, recipe)]);
    for (data, recipe) in cases.chain([(&two, "smote | logistic | calibrate")]) {
        let model = fit(data, &format!("standardize | {recipe}"));
        let (found, all) = (from_coefficients(&inspect(&model), data), probabilities(&model, data));
        let wanted = all.slice(ndarray::s![.., all.ncols() - found.ncols()..]);
        assert!((found - wanted).abs().sum() < 1e-10, "{recipe}");
    }
    // `weight` and `bias` stay the score's.
    let model = fit(&two, "ncr | logistic");
    let (weights, bias) =
        (numbers(&inspect(&model), "weights.weight"), inspect(&model).number("bias").unwrap());
    assert_close(
        &(value_table(&two).dot(&Array1::from(weights)) + bias).to_vec(),
        &scores(&model, &two),
        1e-12,
    );
}
