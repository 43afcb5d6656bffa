//! With a time, no fit at any depth sees a row that is later than those it scores.

use crate::common::*;
use limen::Data;
use rand::RngExt;

/// Synthetic rows in a shuffled order, so many to a day from 2024-01-01. `x` predicts the class.
fn dated(days: usize, per_day: usize, change: impl Fn(usize, f64) -> f64) -> String {
    let (mut random, rows) = (random(3), days * per_day);
    let line = |row: usize| {
        let (day, is_positive) = (row * 37 % rows / per_day, random.random_bool(0.3));
        let x = change(day, normal(&mut random) + f64::from(is_positive));
        format!(
            "2024-{:02}-{:02},{day},{x},{},{}\n",
            1 + day / 28,
            1 + day % 28,
            ["a", "b", "c"][row % 3],
            u8::from(is_positive)
        )
    };
    format!("when,day,x,kind,class\n{}", (0..rows).map(line).collect::<String>())
}

fn load(text: &str) -> Data {
    read(text, "time=when ignore=[day]")
}

fn days(data: &Data) -> Vec<f64> {
    numbers(&show(data), "rows.day")
}

#[test]
fn a_split_holds_out_the_latest_rows_and_keeps_their_order() {
    let data = load(&dated(20, 4, |_, x| x));
    for (options, train_end, test_start) in
        [("", 15.0, 15.0), ("test=0.27", 15.0, 15.0), ("at=2024-01-11 gap=3", 7.0, 10.0)]
    {
        let (train, test, _) = limen::split(&mut context(""), &data, options).unwrap();
        assert!(
            days(&train).into_iter().eq(days(&data).into_iter().filter(|&day| day < train_end)),
            "{options}"
        );
        assert!(
            days(&test).into_iter().eq(days(&data).into_iter().filter(|&day| day >= test_start)),
            "{options}"
        );
    }
    let numeric = read(dated(20, 4, |_, x| x), "time=day");
    assert_eq!(
        limen::split(&mut context(""), &numeric, "at=18 gap=1").unwrap().2.number("train_rows").unwrap(),
        68.0
    );
}

#[test]
fn each_block_is_scored_by_a_fit_to_those_before_it() {
    let data = load(&dated(25, 8, |_, x| x));
    for gap in [0, 2] {
        let shown = show_predictions(&cv(&data, "logistic", &format!("folds=4 gap={gap} keep=[day]")).0);
        let (folds, days, found) =
            (numbers(&shown, "rows.fold"), numbers(&shown, "rows.day"), numbers(&shown, "rows.score"));
        assert!(
            folds.len() == 160 && folds.iter().zip(&days).all(|(fold, day)| *fold == (day / 5.0).floor())
        );
        let part = |condition: &str| limen::filter(&mut context(""), &data, condition, "").unwrap().0;
        let wanted =
            scores(&fit(&part(&format!("day < {}", 15 - gap)), "logistic"), &part("day >= 15 and day < 20"));
        assert!((0..160).filter(|&at| folds[at] == 3.0).map(|at| found[at]).eq(wanted));
    }
}

#[test]
fn no_step_learns_from_later_rows() {
    // Only the last block differs, so all the other scores must agree.
    let [before, after] =
        [1.0, -5.0].map(|factor| load(&dated(60, 6, |day, x| if day < 45 { x } else { factor * x })));
    for recipe in [
        "standardize | smote | logistic",
        "target_encode | svm(c=try(0.1, 1)) | calibrate | threshold(fn_cost=3)",
        "dates | standardize | mlp(validation=0.2, epochs=20)",
    ] {
        let [before, after] = [&before, &after].map(|data| {
            let shown = show_predictions(&cv(data, recipe, "folds=3").0);
            let all = numbers(&shown, "rows.score").into_iter().zip(numbers(&shown, "rows.fold"));
            all.filter(|&(_, fold)| fold < 3.0).collect::<Vec<_>>()
        });
        assert!(before.len() == 180 && before == after, "{recipe}");
    }
}

#[test]
fn inner_folds_follow_the_time_too() {
    // `x` rises with the class for a while and then falls with it, by turns. Only shuffled folds can learn when it does.
    let text = dated(60, 10, |day, x| if day / 10 % 2 == 0 { 4.0 * x } else { 4.0 - 4.0 * x });
    let tuned = |options: &str| {
        let recipe = "standardize | svm(gamma=try(3, 10))";
        limen::tune(&mut context(""), &read(&text, options), recipe, "")
            .unwrap()
            .1
            .number("best_score")
            .unwrap()
    };
    let [shuffled, in_order] = ["features=[day, x]", "features=[day, x] time=when"].map(tuned);
    assert!(shuffled > in_order + 0.1, "{shuffled} and {in_order}");
    let slope = |options: &str| {
        let data = read(&text, options);
        let scored = predict(&fit(&data, "standardize | svm(gamma=10) | calibrate"), &data);
        let of_positive = probability_table(&scored).unwrap().column(1).to_owned();
        of_positive.std(0.0)
    };
    assert!(slope("features=[day, x] time=when") < 0.5 * slope("features=[day, x]"));
}

#[test]
fn what_cannot_follow_the_time_is_refused() {
    let (text, context) = (dated(6, 8, |_, x| x), &mut context(""));
    let data = load(&text);
    assert_fails(limen::bootstrap(context, &data, "logistic", ""), &["time"]);
    for (options, word) in [
        ("folds=2 repeats=2", "repeats="),
        ("folds=rows", "later"),
        ("folds=6", "6 different times"),
        ("folds=2 gap=9", "gap"),
    ] {
        assert_fails(limen::cv(context, &data, "logistic", options), &[word]);
    }
    assert_fails(limen::split(context, &data, "at=2030-01-01"), &["test part would be empty"]);
    assert_fails(limen::split(context, &data, "at=01/02/2024"), &["`01/02/2024`"]);
    assert_fails(limen::split(context, &read(&text, ""), "at=2024-01-03"), &["time="]);
    assert_fails(try_read("t,x,class\n1,1,a\n,2,b\n", "time=t"), &["row 2 has no time"]);
    assert_fails(try_read(&text, "time=kind"), &["`a`", "`kind`"]);
}

#[test]
fn a_fold_with_one_class_before_it_is_skipped_with_a_warning() {
    let rows: String =
        (0..40).map(|row| format!("{row},{},{}\n", row % 7, u8::from(row >= 12 && row % 3 == 0))).collect();
    let (_, report) = cv(&read(format!("t,x,class\n{rows}"), "time=t"), "logistic", "folds=3");
    assert_eq!(metrics(&report, "rows"), [20.0]);
    assert_warns(&report, "1 of the 3 folds");
}
