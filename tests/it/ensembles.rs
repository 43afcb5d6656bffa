//! Recipes of recipes, and the recipe for when there is none.

use crate::common::*;
use limen::{Data, Model};
use rand::RngExt;

fn credit() -> Data {
    read(example("german_credit"), "positive=bad")
}

fn positive_probabilities(model: &Model, data: &Data) -> Vec<f64> {
    numbers(&show_predictions(&predict(model, data)), "rows.p_bad")
}

#[test]
fn an_average_is_the_mean_of_its_members_probabilities() {
    let (data, members) = (credit(), ["naive_bayes", "standardize | logistic(c=0.01)", "tree(depth=2)"]);
    let each = members.map(|recipe| positive_probabilities(&fit(&data, recipe), &data));
    let mean: Vec<f64> =
        (0..data.rows()).map(|row| each.iter().map(|own| own[row]).sum::<f64>() / 3.0).collect();
    assert_close(
        &positive_probabilities(&fit(&data, &format!("average({})", members.join(", "))), &data),
        &mean,
        1e-12,
    );
}

#[test]
fn balanced_bagging_beats_its_member_and_keeps_the_true_rate() {
    let data = credit();
    let [alone, bagged] = ["undersample | tree", "bag(undersample | tree)"]
        .map(|recipe| metrics(&cv(&data, recipe, "folds=3").1, "auc mean_probability"));
    assert!(bagged[0] > alone[0] + 0.08 && (bagged[1] - 0.3).abs() < 0.02, "{alone:?} {bagged:?}");
    let without_probabilities = predict(&fit(&data, "standardize | bag(linear_svm, members=3)"), &data);
    assert!(
        without_probabilities.probabilities().is_none()
            && evaluate(&without_probabilities, "").number("auc").unwrap() > 0.8
    );
}

#[test]
fn a_stack_trusts_held_out_scores_and_not_training_ones() {
    // The tree and the nearest neighbour are perfect on their training rows.
    let report = inspect(&fit(&credit(), "standardize | stack(tree, knn(k=1), logistic(c=0.1))"));
    let weights = numbers(&report, "recipes.weight");
    assert!(weights[0] < 0.05 && weights[1] < 0.05 && weights[2] > 0.7, "{weights:?}");
    assert!((report.number("validated_score").unwrap() - 0.785).abs() < 0.02);
}

#[test]
fn ensembles_nest_and_are_saved_whole() {
    let (data, recipe) = (
        credit(),
        "impute | average(bag(stack(naive_bayes, tree(depth=2)), members=2), standardize | svm | calibrate) | threshold(fn_cost=5)",
    );
    let model = fit(&data, recipe);
    let reloaded = limen::model_from_bytes(&mut context(""), &bytes(&model)).unwrap();
    assert_eq!((scores(&reloaded, &data), reloaded.recipe()), (scores(&model, &data), recipe));
    let deepest = fit(&data, &format!("{}naive_bayes{}", "average(".repeat(8), ")".repeat(8)));
    assert!(limen::model_from_bytes(&mut context(""), &bytes(&deepest)).is_ok());
}

#[test]
fn try_searches_over_whole_recipes() {
    let recipe =
        "impute | try(naive_bayes, standardize | logistic(c=try(0.1, 1)), average(try(tree(depth=1), lda)))";
    let (_, report) = limen::tune(&mut context(""), &credit(), recipe, "").unwrap();
    let wanted = [
        "naive_bayes",
        "standardize | logistic(c=0.1)",
        "standardize | logistic(c=1)",
        "average(tree(depth=1))",
        "average(lda)",
    ];
    assert_eq!(texts(&report, "candidates.recipe"), wanted.map(|own| format!("impute | {own}")));
}

#[test]
fn mistakes_in_brackets_are_named() {
    for (recipe, words) in [
        ("bag", &["one recipe"][..]),
        ("bag(tree, lda)", &["one recipe"]),
        ("auto(tree)", &["no recipe"]),
        ("average(svm, tree)", &["`svm`", "calibrate"]),
        ("stack(standardize, tree)", &["no learner"]),
        ("bag(tree | threshold)", &["after the closing bracket"]),
        ("average(tre)", &["did you mean `tree`"]),
        ("try(tree, lda)", &["`tune`"]),
        ("average(tree) | standardize", &["after the learner"]),
    ] {
        assert_fails(limen::fit(&mut context(""), &credit(), recipe, ""), words);
    }
    assert_fails(limen::cv(&mut context(""), &credit(), "try", ""), &["takes recipes"]);
    assert_fails(limen::fit(&mut context(""), &credit(), "logistic", "fn_cost=5"), &["threshold(fn_cost="]);
    assert_fails(
        limen::fit(&mut context(""), &resample(&credit(), "smote").0, "", ""),
        &["`auto`", "resample"],
    );
}

#[test]
fn with_no_recipe_a_raw_table_gets_calibrated_probabilities_and_the_threshold_for_its_costs() {
    let context = &mut context("");
    let loans = read(example("loans"), "time=applied");
    let (past, recent, _) = limen::split(context, &loans, "at=2025-07-01").unwrap();
    let (model, report) = limen::fit(context, &past, "", "fn_cost=9").unwrap();
    assert!(model.recipe() == "auto | threshold(fn_cost=9)" && report.warnings().is_empty());
    assert_close(&metrics(&report, "threshold_probability"), &[0.1], 1e-12);
    let later = metrics(&evaluate(&predict(&model, &recent), ""), "auc mean_probability prevalence");
    assert!(later[0] > 0.72 && (later[1] - later[2]).abs() < 0.035, "{later:?}");
    assert!((report.number("validated_score").unwrap() - later[0]).abs() < 0.08);
}

#[test]
fn auto_claims_no_skill_on_noise() {
    let (random, mut total) = (&mut random(2), 0.0);
    for rows in [30, 60, 120, 240, 300, 400] {
        let line = |row: usize| {
            format!(
                "{},{},l{},{}\n",
                normal(random),
                normal(random),
                random.random_range(0..9),
                u8::from(row.is_multiple_of(4))
            )
        };
        let data = read(format!("a,b,c,class\n{}", (0..rows).map(line).collect::<String>()), "");
        total += limen::fit(&mut context(""), &data, "auto(effort=quick)", "")
            .unwrap()
            .1
            .number("validated_score")
            .unwrap();
    }
    assert!(total / 6.0 < 0.56, "{total}");
}
