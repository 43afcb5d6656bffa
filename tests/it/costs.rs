//! Costs that differ by row, and matrices of costs.

use limen::{Data, Model};

use crate::common::*;

const AMOUNTS: &str = "s,amount,class\n4,100,yes\n3,7,no\n2,50,yes\n1,30,yes\n0,9,no\n";

fn reloaded(model: &Model) -> Model {
    limen::model_from_bytes(&mut context(""), &bytes(model)).unwrap()
}

fn clusters() -> Data {
    read(example("clusters"), "")
}

/// The option that names a file of these `contents`, which lasts as long as the first item.
fn cost_file(contents: &str) -> (tempfile::NamedTempFile, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, contents).unwrap();
    let option = format!("costs='{}'", file.path().display());
    (file, option)
}

#[test]
fn each_error_costs_what_its_own_row_says() {
    let scored = column(&read(AMOUNTS, ""), "column=s threshold=2.5");
    let loss = |costs| metrics(&evaluate(&scored, costs), "expected_loss baseline_loss");
    assert_close(&loss("fn_cost=amount fp_cost=20"), &[(80.0 + 20.0) / 5.0, 40.0 / 5.0], 1e-12);
    assert_close(&loss("fn_cost=2 fp_cost=amount"), &[(4.0 + 7.0) / 5.0, 6.0 / 5.0], 1e-12);
}

#[test]
fn a_cost_that_is_missing_negative_or_absent_is_named() {
    for (amount, words) in [("NA", ["`amount`", "row 3"]), ("-50", ["`amount`", "row 3"])] {
        let scored = column(&read(AMOUNTS.replace("50", amount), ""), "column=s threshold=2.5");
        assert_fails(limen::evaluate(&mut context(""), &scored, "fn_cost=amount"), &words);
    }
    let scored = column(&read(AMOUNTS, ""), "column=s threshold=2.5");
    assert_fails(limen::evaluate(&mut context(""), &scored, "fn_cost=amont"), &["`amont`", "`amount`"]);
}

#[test]
fn a_model_labels_each_row_at_its_own_costs() {
    let data = read(example("german_credit"), "features=[duration, age, housing]");
    let model = reloaded(&fit(&data, "logistic | threshold(fn_cost=credit_amount, fp_cost=900)"));
    let shown = show_predictions(&predict(&model, &data));
    let amounts = numbers(&show(&read(example("german_credit"), "")), "rows.credit_amount");
    let is_flagged = |(p, amount): (f64, f64)| if p * amount >= (1.0 - p) * 900.0 { "bad" } else { "good" };
    let wanted: Vec<_> = numbers(&shown, "rows.p_bad").into_iter().zip(amounts).map(is_flagged).collect();
    assert_eq!(texts(&shown, "rows.label"), wanted);
    let without = read("duration,age,housing\n6,30,own\n", "");
    assert_fails(limen::predict(&mut context(""), &model, &without, ""), &["`credit_amount`"]);
    assert_fails(
        limen::fit(&mut context(""), &data, "linear_svm | threshold(fn_cost=age)", ""),
        &["`calibrate`"],
    );
}

#[test]
fn comparisons_and_searches_count_the_same_loss() {
    let (data, costs) = (read(example("german_credit"), ""), "fn_cost=credit_amount fp_cost=900");
    let [plain, weighed] = ["naive_bayes", "naive_bayes | threshold(fn_cost=credit_amount, fp_cost=900)"]
        .map(|recipe| cv(&data, recipe, "folds=5").0);
    let losses = [&plain, &weighed].map(|own| evaluate(own, costs).number("expected_loss").unwrap());
    let compared =
        limen::compare(&mut context(""), &[("plain", &plain), ("weighed", &weighed)], costs).unwrap();
    assert_close(&[compared.number("loss_difference").unwrap().abs()], &[losses[0] - losses[1]], 1e-9);
    assert_eq!(text(&compared, "winner"), "weighed");
    let recipe = "naive_bayes | threshold(probability=try(0.5, 0.999))";
    let (_, search) =
        limen::tune(&mut context(""), &data, recipe, &format!("folds=5 metric=expected_loss {costs}"))
            .unwrap();
    assert_close(&[search.number("best_score").unwrap()], &losses[..1], 1e-9);
}

#[test]
fn a_matrix_gives_each_row_its_cheapest_label() {
    const COSTS: [[f64; 3]; 3] = [[0.0, 1.0, 1.0], [30.0, 0.0, 30.0], [1.0, 2.0, 0.5]];
    // Neither its rows nor its columns need be in the order of the classes.
    let (_file, option) = cost_file("truth,b,a,c\nc,2,1,0.5\na,1,0,1\nb,0,30,30\n");
    let model = reloaded(&fit(&clusters(), &format!("logistic | threshold({option})")));
    let (scored, mut loss) = (predict(&model, &clusters()), 0.0);
    for (row, (p, label)) in
        probability_table(&scored).unwrap().rows().into_iter().zip(scored.labels()).enumerate()
    {
        let risk = |label: usize| (0..3).map(|truth| p[truth] * COSTS[truth][label]).sum::<f64>();
        assert!((0..3).all(|other| risk(label.unwrap()) <= risk(other)));
        loss += COSTS[row / 30][label.unwrap()] / 90.0;
    }
    for costs in ["", &option, "costs=[0, 1, 1, 30, 0, 30, 1, 2, 0.5]"] {
        assert_close(&metrics(&evaluate(&scored, costs), "expected_loss baseline_loss"), &[loss, 1.0], 1e-12);
    }
}

#[test]
fn a_matrix_of_two_classes_is_the_two_costs() {
    let (data, (_file, option)) =
        (read(example("german_credit"), ""), cost_file(",good,bad\ngood,0,1\nbad,5,0\n"));
    let [matrix, pair] = [&option, "fn_cost=5"].map(|costs| {
        let model = fit(&data, &format!("standardize | linear_svm | threshold({costs})"));
        metrics(&evaluate(&predict(&model, &data), ""), "tp fp expected_loss baseline_loss")
    });
    assert_close(&matrix, &pair, 1e-12);
}

#[test]
fn a_faulty_matrix_is_named() {
    let scored = predict(&fit(&clusters(), "lda"), &clusters());
    for (contents, word) in [
        ("truth,a,b\na,0,1\nb,1,0\n", "`c`"),
        ("truth,a,b,c\na,0,1,1\nb,1,0,1\n", "`c`"),
        ("truth,a,b,c\na,0,1,1\nb,1,0,\nc,1,1,0\n", "row 2 and column 3"),
        ("truth,a,b,c\na,0,1,1\na,1,0,1\nc,1,1,0\n", "`a`"),
    ] {
        let (_file, option) = cost_file(contents);
        assert_fails(limen::evaluate(&mut context(""), &scored, &option), &[word]);
    }
    assert_fails(limen::evaluate(&mut context(""), &scored, "costs=[0, 1, 1, 0]"), &["2 rows"]);
}
