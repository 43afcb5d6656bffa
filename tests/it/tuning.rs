//! `tune`, and searches inside `cv`.

use crate::common::*;
use limen::{Data, Model, Report, Result};

fn tune(data: &Data, recipe: &str, options: &str) -> Result<(Model, Report)> {
    limen::tune(&mut context(""), data, recipe, options)
}

fn some_credit() -> String {
    example("german_credit").split_inclusive('\n').take(301).collect()
}

/// This shows that sharing steps between candidates changes no result.
#[test]
fn each_candidate_scores_as_in_a_cv_of_its_own_and_the_winner_equals_a_plain_fit() {
    let data = read(some_credit(), "");
    for (recipe, metric, options, count) in [
        (
            "standardize | smote(k=try(2, 5)) | undersample(ratio=try(1, 0.9)) | logistic(c=try(0.01, 1))",
            "auc",
            "",
            8,
        ),
        (
            "standardize | logistic(c=try(0.01, 1)) | threshold(fn_cost=5, folds=try(2, 3))",
            "expected_loss",
            "",
            4,
        ),
        ("standardize | reweight(positive=try(1, 5)) | linear_svm", "expected_loss", "fn_cost=5", 2),
        (
            "naive_bayes(laplace=try(1, 9)) | calibrate(method=try(platt, isotonic), folds=try(2, 3))",
            "log_loss",
            "",
            8,
        ),
        ("smote | naive_bayes | threshold(probability=try(0.1, 0.3, 0.9))", "f1", "", 3),
    ] {
        let (model, report) = tune(&data, recipe, &format!("folds=3 metric={metric} {options}")).unwrap();
        let (recipes, scores) = (texts(&report, "candidates.recipe"), numbers(&report, "candidates.score"));
        let alone =
            |recipe: &&str| cv(&data, recipe, &format!("folds=3 {options}")).1.number(metric).unwrap();
        assert_eq!((&scores, recipes.len()), (&recipes.iter().map(alone).collect(), count), "{recipe}");
        let best = scores
            .iter()
            .copied()
            .reduce(if metric.ends_with("loss") { f64::min } else { f64::max })
            .unwrap();
        let winner = recipes[scores.iter().position(|&score| score == best).unwrap()];
        assert_eq!((text(&report, "recipe"), report.number("best_score").unwrap()), (winner, best));
        // Their files differ, as a model keeps the warnings of its search.
        let [tuned, plain] = [&model, &fit(&data, winner)]
            .map(|own| (predict(own, &data).scores().to_vec(), json(&inspect(own))));
        assert!(tuned == plain, "{recipe}");
    }
}

/// SVMs that differ only in C are fitted and scored together, in whatever order they are listed.
#[test]
fn warm_starts_along_c_agree_with_separate_fits_to_the_tolerance() {
    let mut random = random(2);
    let lines = (0..240).map(|row| {
        format!("{},{},{}\n", normal(&mut random) + f64::from(row % 3), normal(&mut random), row % 3)
    });
    let (three, credit) =
        (read(format!("x,y,class\n{}", lines.collect::<String>()), ""), read(some_credit(), ""));
    for (data, recipe) in [
        (&credit, "standardize | smote | svm(c=try(30, 0.3, 3, 3), gamma=try(0.01, 0.1), tolerance=1e-5)"),
        (&credit, "standardize | svm(kernel=try(linear, poly), c=try(1, 0.01), tolerance=1e-5)"),
        (&three, "svm(c=try(5, 0.2), multiclass=try(ovr, residual), tolerance=1e-5)"),
    ] {
        let recipe = format!("{recipe} | calibrate(folds=2)");
        let (model, report) = tune(data, &recipe, "folds=3 metric=log_loss").unwrap();
        for (recipe, score) in
            texts(&report, "candidates.recipe").iter().zip(numbers(&report, "candidates.score"))
        {
            let alone = cv(data, recipe, "folds=3").1.number("log_loss").unwrap();
            assert!((score - alone).abs() < 1e-4, "{recipe}: {score} and {alone}");
        }
        assert!(bytes(&model) == bytes(&fit(data, model.recipe())));
    }
}

#[test]
fn a_c_that_fails_does_not_affect_the_rest_of_its_path() {
    let conflicting = read("x,class\n1,a\n1,b\n2,a\n2,b\n1,a\n1,b\n2,a\n2,b\n1,a\n2,b\n", "");
    let (_, report) = tune(&conflicting, "svm(kernel=linear, c=try(1, 3e16, 0.1))", "folds=2").unwrap();
    assert_warns(&report, "rounding swamps");
    assert!(numbers(&report, "candidates.score").iter().map(|score| score.is_nan()).eq([false, true, false]));
}

#[test]
fn threads_and_the_memory_limit_change_nothing() {
    let (data, recipe) = (
        read(some_credit(), ""),
        "standardize | smote(k=try(2, 5)) | svm(c=try(0.5, 5)) | calibrate(folds=2)",
    );
    let run = |settings| json(&limen::tune(&mut context(settings), &data, recipe, "folds=3").unwrap().1);
    assert!(run("threads=1") == run("threads=7") && run("threads=1") == run("threads=4 memory_mb=2"));
}

#[test]
fn a_search_inside_cv_is_a_tune_that_never_saw_the_fold() {
    let (text, recipe) = (some_credit(), "standardize | logistic(c=try(0.001, 0.1, 100))");
    let data = read(&text, "");
    let (predictions, report) = cv(&data, recipe, "folds=3 inner_folds=4 metric=brier");
    let folds = numbers(&show_predictions(&predictions), "rows.fold");
    let lines = text.split_inclusive('\n').zip([0.0].iter().chain(&folds));
    let others: String = lines.filter(|(_, fold)| **fold != 2.0).map(|(line, _)| line).collect();
    let (model, _) = tune(&read(others, ""), recipe, "folds=4 metric=brier").unwrap();
    let refitted = scores(&model, &data);
    assert!(
        (0..data.rows())
            .filter(|&row| folds[row] == 2.0)
            .all(|row| score_table(&predictions)[[row, 0]] == refitted[row])
    );
    assert_eq!(texts(&report, "folds.recipe")[1], model.recipe());
}

/// There is nothing to learn, so the best candidate's lead is all selection bias.
#[test]
fn the_best_score_is_optimistic_and_a_nested_one_is_not() {
    let (recipe, mut random) = ("svm(gamma=try(0.1, 1, 10, 100, 1000), c=try(1, 100))", random(1));
    let [mut best, mut nested] = [0.0; 2];
    for _ in 0..20 {
        let lines =
            (0..60).map(|row| format!("{},{},{}\n", normal(&mut random), normal(&mut random), row % 2));
        let data = read(format!("x,y,class\n{}", lines.collect::<String>()), "");
        let (_, report) = tune(&data, recipe, "folds=3").unwrap();
        assert!(report.number("validated_score").unwrap() <= report.number("best_score").unwrap());
        best += report.number("best_score").unwrap() / 20.0;
        nested += cv(&data, recipe, "folds=3 inner_folds=3").1.number("auc").unwrap() / 20.0;
    }
    assert!(best > 0.56 && nested < 0.54, "{best} and {nested}");
}

#[test]
fn a_candidate_that_fails_is_named_and_the_search_goes_on() {
    let data = read(some_credit(), "");
    let (model, report) = tune(&data, "log(offset=try(-5, 1)) | naive_bayes(laplace=try(1, 2))", "").unwrap();
    assert!(
        numbers(&report, "candidates.score")
            .iter()
            .map(|score| score.is_nan())
            .eq([true, true, false, false])
    );
    assert_warns(&report, "2 candidates could not be fitted");
    assert!(model.recipe().starts_with("log(offset=1)"));
    assert_fails(tune(&data, "log(offset=try(-5, -6)) | naive_bayes", ""), &["in fold 1", "`log`"]);
}

#[test]
fn a_metric_that_cannot_choose_is_refused_or_warned_of() {
    let (data, recipe) = (read(some_credit(), ""), "standardize | linear_svm | threshold(score=try(8, 9))");
    for (options, words) in [
        ("metric=acuracy", "did you mean `accuracy`"),
        ("metric=prevalence", "which candidate is better"),
        ("metric=macro_f1", "for 2 classes"),
        ("metric=brier", "`calibrate`"),
        ("metric=precision", "undefined for every candidate"),
    ] {
        assert_fails(tune(&data, recipe, options), &[words]);
    }
    let (_, report) = tune(&data, recipe, "metric=accuracy fn_cost=5").unwrap();
    assert_eq!(metrics(&report, "best_score"), metrics(&report, "majority_accuracy"));
    ["the first was taken", "`metric=expected_loss`"].iter().for_each(|words| assert_warns(&report, words));
    assert_warns(
        &tune(&data, "naive_bayes | threshold(fn_cost=try(2, 5))", "metric=expected_loss").unwrap().1,
        "differ in their costs",
    );
    assert_warns(&cv(&data, "naive_bayes", "metric=f1").1, "no `try`");
    assert_fails(limen::fit(&mut context(""), &data, recipe, ""), &["`tune`"]);
}
