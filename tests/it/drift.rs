//! `drift`, and the warning of `predict` about a change of units.

use limen::{Data, Model, Report};
use rand::RngExt;

use crate::common::*;

/// Synthetic rows with no classes unless `labelled`. `change` rewrites the cells of each.
fn table(rows: usize, seed: u64, labelled: bool, change: impl Fn(usize, f64, &str) -> String) -> Data {
    let random = &mut random(seed);
    let line = |row: usize| {
        let (income, age) = ((10.0 + 0.5 * normal(random)).exp(), random.random_range(18..70));
        let cells = change(row, income, ["east", "north", "west"][random.random_range(0..3)]);
        let class =
            if labelled { format!(",{}", income * random.random::<f64>() < 3000.0) } else { String::new() };
        format!("{age},{cells}{class}\n")
    };
    let header = if labelled { ",class" } else { "" };
    read(format!("age,income,region{header}\n{}", (0..rows).map(line).collect::<String>()), "")
}

fn same(_: usize, income: f64, region: &str) -> String {
    format!("{income},{region}")
}

fn model() -> Model {
    let model = fit(&table(2000, 0, true, same), "impute | standardize | logistic");
    limen::model_from_bytes(&mut context(""), &bytes(&model)).unwrap()
}

fn drift(model: &Model, data: &Data) -> Report {
    limen::drift(&mut context(""), model, data, "").unwrap()
}

#[test]
fn the_index_is_that_of_its_definition() {
    let levels = |east: usize, west: usize| {
        let line = |row: usize| format!("{},{}\n", if row < east { "east" } else { "west" }, row % 2);
        read(format!("region,class\n{}", (0..east + west).map(line).collect::<String>()), "")
    };
    let report = drift(&fit(&levels(500, 500), "naive_bayes"), &levels(200, 800));
    assert_close(&numbers(&report, "drift.psi"), &[0.3 * (0.8_f64 / 0.2).ln()], 1e-12);
    assert_warns(&report, "`region` has moved");
}

#[test]
fn a_shift_gaps_and_new_levels_are_each_found() {
    let shifted =
        drift(&model(), &table(1000, 1, false, |row, income, region| same(row, 1.5 * income, region)));
    assert_eq!(texts(&shifted, "drift.feature")[0], "income");
    assert!(shifted.number("score_psi").unwrap() > 0.25 && numbers(&shifted, "drift.out_of_range")[0] > 0.0);
    let holed = |row, income, region: &str| {
        if row % 4 == 0 { format!("NA,{region}") } else { same(row, income, region) }
    };
    assert_close(
        &numbers(&drift(&model(), &table(1000, 1, false, holed)), "drift.missing"),
        &[0.25, 0.0, 0.0],
        1e-12,
    );
    let opened = |row, income, region: &str| same(row, income, if row % 5 == 0 { "south" } else { region });
    assert_close(
        &numbers(&drift(&model(), &table(1000, 1, false, opened)), "drift.unseen"),
        &[0.2, 0.0, 0.0],
        1e-12,
    );
}

#[test]
fn small_samples_of_the_same_world_seldom_raise_an_alarm() {
    let (model, mut alarms, mut past_the_limit) = (model(), 0, 0);
    for seed in 1..=200 {
        let rows = table(40, seed, false, same);
        let (report, (_, scored)) =
            (drift(&model, &rows), limen::predict(&mut context(""), &model, &rows, "").unwrap());
        alarms += report.warnings().len() + scored.warnings().len();
        past_the_limit += usize::from(numbers(&report, "drift.psi")[0] > 0.1);
    }
    assert!(alarms <= 8 && past_the_limit > 150, "{alarms} alarms, and {past_the_limit} past 0.1");
}

#[test]
fn predict_warns_of_other_units_but_not_of_a_few_wild_values() {
    let warnings = |rows: usize, factor: &dyn Fn(usize) -> f64| {
        let data = table(rows, 1, false, |row, income, region| same(row, factor(row) * income, region));
        limen::predict(&mut context(""), &model(), &data, "").unwrap().1.warnings().join("")
    };
    for (rows, factor) in [(300, 100.0), (300, 0.001), (1, 100.0)] {
        assert!(warnings(rows, &|_| factor).contains("`income` is far"));
    }
    assert_eq!(warnings(300, &|row| if row % 50 == 0 { 100.0 } else { 1.3 }), "");
}

#[test]
fn the_summary_does_not_grow_with_the_rows() {
    let [few, many] = [2000, 20_000].map(|rows| bytes(&fit(&table(rows, 0, true, same), "lda")).len());
    assert!(many < 3000 && many.abs_diff(few) < 300, "{few} and {many}");
}

#[test]
fn a_model_that_overfits_shows_no_drift_in_its_scores_on_the_same_world() {
    let (train, new) = (table(2000, 0, true, same), table(2000, 1, false, same));
    for recipe in ["forest", "boost"] {
        let model = fit(&train, recipe);
        let [own, other] = [&train, &new].map(|data| drift(&model, data).number("score_psi").unwrap());
        assert!(own == 0.0 && other < 0.1, "{recipe}: {own} and {other}");
    }
}
