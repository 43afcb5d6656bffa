//! Fits that rounding, an unscaled column or a flat hyperplane would make useless.

use crate::common::*;
use limen::{Data, Scorer};
use rand::RngExt;

fn warnings(data: &Data, recipe: &str) -> String {
    limen::fit(&mut context(""), data, recipe, "").unwrap().1.warnings().join("\n")
}

/// Synthetic. Each column is normal. One row in `ratio` is of the minority class, and `shift` standard
/// deviations higher.
fn normal_columns(rows: usize, std_devs: &[f64], ratio: usize, shift: f64) -> Data {
    let mut random = random(1);
    let line = |row: usize| {
        let is_minority = row.is_multiple_of(ratio);
        let cell = |std_dev| format!("{},", std_dev * (normal(&mut random) + shift * f64::from(is_minority)));
        format!("{}{is_minority}\n", std_devs.iter().map(cell).collect::<String>())
    };
    let header: String = (0..std_devs.len()).map(|at| format!("x{at},")).collect();
    read(format!("{header}class\n{}", (0..rows).map(line).collect::<String>()), "")
}

#[test]
fn with_every_alpha_at_its_bound_the_bias_is_the_middle_of_its_range() {
    let credit = read(example("german_credit"), "");
    let model = fit(&credit, "standardize | reweight | svm(c=0.01, gamma=0.05)");
    assert_close(&metrics(&inspect(&model), "bias"), &[0.04696], 0.002);
    for (rows, ratio) in [(97, 3), (331, 7), (1009, 13), (2500, 11)] {
        let data = normal_columns(rows, &[1.0; 3], ratio, 1.0);
        for kernel in ["rbf", "linear"] {
            let model = fit(&data, &format!("reweight | svm(c=1e-5, kernel={kernel})"));
            assert!(inspect(&model).number("bias").unwrap().abs() < 0.1, "{rows} {kernel}");
        }
    }
}

#[test]
fn rounding_in_balanced_weights_does_not_leak_the_row_that_was_left_out() {
    let learners =
        ["logistic", "linear_svm", "linear_svm(loss=hinge)", "svm(kernel=linear)", "least_squares(ridge=1)"];
    for (majority, minority) in [(9, 5), (11, 3), (13, 6), (17, 7), (19, 4), (23, 9)] {
        let table = |value: &mut dyn FnMut() -> f64| {
            let line = |row: usize| format!("{:e},{}\n", value(), row < minority);
            read(format!("x,class\n{}", (0..majority + minority).map(line).collect::<String>()), "")
        };
        let (mut random, constant) = (random(minority as u64), table(&mut || 3.0));
        let tiny = table(&mut || 1e-14 * random.random_range(1.0..100.0));
        let left_out =
            |data: &Data, learner: &str| cv(data, &format!("reweight | {learner}"), "folds=rows").0;
        for learner in learners {
            assert!(left_out(&tiny, learner).scores().iter().all(|score| score.abs() < 1e-20), "{learner}");
        }
        for learner in learners.into_iter().chain([
            "naive_bayes",
            "least_squares",
            "rbf_network",
            "svm",
            "svm(kernel=poly)",
        ]) {
            let scored = left_out(&constant, learner);
            assert!(scored.scores().iter().all(|&score| score == 0.0), "{learner} {:?}", scored.scores());
        }
    }
}

#[test]
fn a_flat_hinge_warns_and_its_remedy_works() {
    let (overlapping, separated) =
        (normal_columns(600, &[1.0; 3], 20, 0.5), normal_columns(600, &[1.0; 3], 20, 2.0));
    for learner in ["linear_svm(loss=hinge)", "svm(kernel=linear)"] {
        assert!(warnings(&overlapping, learner).contains("put `reweight` before it"), "{learner}");
        assert_warns(&cv(&overlapping, learner, "folds=3").1, "is flat");
        assert_eq!(warnings(&overlapping, &format!("reweight | {learner}")), "");
        assert_eq!(warnings(&separated, learner), "");
    }
    assert_eq!(warnings(&overlapping, "linear_svm"), "");
}

#[test]
fn a_distance_that_few_columns_dominate_warns_once() {
    let wide = normal_columns(120, &[1.0, 300.0, 2.0, 1.0, 500.0], 4, 3.0);
    let even = normal_columns(120, &[100.0, 300.0, 200.0, 150.0, 500.0], 4, 3.0);
    let count = |data: &Data, recipe: &str| warnings(data, recipe).matches("the distances").count();
    for recipe in [
        "svm",
        "potential",
        "rbf_network",
        "gaussian | logistic",
        "smote | svm",
        "smote | logistic",
        "enn | logistic",
    ] {
        assert!(warnings(&wide, recipe).contains("`x1` and `x4` vary"), "{recipe}");
        let counts =
            [count(&wide, recipe), count(&even, recipe), count(&wide, &format!("minmax | {recipe}"))];
        assert_eq!(counts, [1, 0, 0], "{recipe}");
    }
    assert_eq!([count(&wide, "undersample | logistic"), count(&wide, "svm(kernel=linear)")], [0, 0]);
    assert_warns(&cv(&read(example("german_credit"), ""), "svm", "folds=2").1, "`credit_amount` varies");
    assert_eq!(count(&read(example("yeast4"), ""), "svm"), 0);

    // A column of standard deviation 1 is not wide beside a rare level.
    let mut random = random(2);
    let line =
        |row: usize| format!("{},{},{}\n", normal(&mut random), ["a", "b"][usize::from(row == 0)], row % 2);
    assert_eq!(
        count(&read(format!("x,kind,class\n{}", (0..200).map(line).collect::<String>()), ""), "svm"),
        0
    );
}

#[test]
fn far_from_every_row_of_potential_the_nearest_ones_decide() {
    let positions = [-1e6, -1000.0, -40.0, -15.0, -3.0, 9.0, 23.0, 50.0, 1000.0, 1e6];
    let new = read(format!("x,class\n{}", positions.map(|x| format!("{x},a\n")).concat()), "");
    let two = read("x,class\n0,a\n1,a\n2,a\n3,b\n4,a\n5,a\n6,b\n", "");
    let three = read("x,class\n0,a\n1,a\n2,c\n3,c\n4,c\n5,b\n6,b\n", "");
    for (data, strategy) in [(&two, "machine"), (&three, "machine"), (&three, "ovr"), (&three, "ovo")] {
        let model = fit(data, &format!("potential(gamma=2, multiclass={strategy})"));
        let (scored, mut scorer) = (predict(&model, &new), Scorer::default());
        assert!(scored.labels().eq(positions.map(|x| Some(usize::from(x > 0.0)))), "{strategy}");
        limen::score_rows(&mut context(""), &mut scorer, &model, &positions, 1).unwrap();
        assert_eq!(scorer.scores(), scored.scores());
    }
    let scores = scores(&fit(&two, "potential(gamma=2)"), &new);
    assert!(scores[..5].is_sorted_by(|a, b| a > b) && scores[5..].is_sorted_by(|a, b| a > b), "{scores:?}");
}
