//! Which columns are features, what becomes of the others, and how a model finds its own in new data.

use crate::common::*;
use limen::{Data, Report, Series};

/// A column with this `name` and these cells, beside a measurement and a class.
fn table(name: &str, rows: usize, cell: impl Fn(usize) -> String) -> String {
    let line = |row: usize| format!("{},{}.5,{}\n", cell(row), row * 7 % 11, ["yes", "no", "no"][row % 3]);
    format!("{name},size,class\n{}", (0..rows).map(line).collect::<String>())
}

/// The role of the first column, or its type if it is a feature.
fn fate(text: &str, options: &str) -> String {
    let (data, report) = try_read(text, options).unwrap();
    let other = report.table("other_columns").is_ok().then(|| texts(&report, "other_columns.role")[0]);
    assert_eq!(data.features(), 2 - usize::from(other.is_some()));
    other.unwrap_or(texts(&report, "columns.type")[0]).into()
}

#[test]
fn ids_and_dates_are_not_features_and_measurements_are() {
    type Cell = fn(usize) -> String;
    let cases: [(&str, usize, Cell, &str); 21] = [
        ("loan_id", 4, |row| format!("{}", 907 - 3 * row), "id"),
        ("CustomerID", 90, |row| format!("c{}", row / 3), "group"),
        ("patient_id", 12, |row| format!("{}", row / 2), "group"),
        ("store_id", 90, |row| format!("{}", row % 4), "category"),
        ("n", 20, |row| format!("{}", row + 1), "id"),
        ("n", 20, |row| format!("{}", row * 7 % 20), "id"),
        ("n", 20, |row| format!("{}", row + 4101), "id"),
        ("account_no", 20, |row| format!("{}", row * row + 50), "id"),
        ("who", 20, |row| format!("Ann Lee {row}"), "id"),
        ("opened", 3, |row| format!("2024-01-0{}", row + 1), "date"),
        ("period", 9, |row| format!("20240{}01", 1 + row % 3), "date"),
        ("OpenDate", 9, |row| format!("{}", 45_000 + row * row), "date"),
        ("paid_to_date", 9, |row| format!("{}", 45_000 + row * row), "number"),
        ("note", 9, |row| format!("please call me back after {row}"), "text"),
        ("n", 19, |row| format!("{}", row + 1), "number"),
        ("age", 30, |row| format!("{}", row + 20), "number"),
        ("year", 30, |row| format!("{}", row + 1990), "number"),
        ("income", 30, |row| format!("{}", 1000 + row * row), "number"),
        ("paid", 30, |row| format!("{}", row * 37 % 101), "number"),
        ("id_01", 30, |row| format!("{row}.25"), "number"),
        ("answer", 30, |row| format!("I would rather not say {}", row % 3), "category"),
    ];
    for (name, rows, cell, wanted) in cases {
        assert_eq!(fate(&table(name, rows, cell), ""), wanted, "{name}: {}", cell(1));
    }
    let counter: String = (0..30).map(|row| format!("{row},{}\n", row % 2)).collect();
    assert_eq!(read(format!("n,class\n{counter}"), "").features(), 1, "as it is the only feature");
}

#[test]
fn options_overrule_the_defaults() {
    let text = table("loan_id", 30, |row| format!("{row}"));
    for (options, wanted) in [
        ("features=[loan_id, size]", "number"),
        ("categorical=[loan_id]", "category"),
        ("text=[loan_id]", "text"),
        ("ignore=[loan_id]", "ignored"),
        ("features=[size]", "id"),
    ] {
        assert_eq!(fate(&text, options), wanted, "{options}");
    }
    let (data, report) = try_read(&text, "features=[size, loan_id]").unwrap();
    assert_eq!(
        (texts(&report, "columns.name"), &data.values().unwrap()[2..4]),
        (vec!["size", "loan_id"], &[7.5, 1.0][..])
    );
    assert_fails(try_read(&text, "features=[size] ignore=[size]"), &["both"]);
}

#[test]
fn of_two_ids_that_repeat_the_one_with_more_values_is_the_group() {
    let text = table("shop_id,card_id", 120, |row| format!("{},{}", row % 20, row / 3));
    let (data, report) = try_read(text, "").unwrap();
    assert_eq!((texts(&report, "other_columns.name"), data.features()), (vec!["card_id", "shop_id"], 1));
    assert_warns(&report, "`card_id` has 40 ids that repeat");
    let shown = show_predictions(&cv(&data, "logistic", "folds=4").0);
    assert!(numbers(&shown, "rows.fold").chunks(3).all(|folds| folds[0] == folds[1] && folds[1] == folds[2]));
}

#[test]
fn a_frame_gets_the_roles_and_types_that_its_file_would() {
    let (ids, sizes, seconds) = ([7.0, 3.0, 5.0], [1.5, 2.0, 4.0], [86_400.0, 0.0, f64::NAN]);
    let columns = [
        Series::Numbers(&ids),
        Series::Numbers(&sizes),
        Series::Dates(&seconds),
        Series::Strings(&[0, 1, -1], &["$1,200", "$5"]),
        Series::Strings(&[0, 1, 0], &["01", "02"]),
    ];
    let names = ["loan_id", "size", "opened", "price", "code"];
    let frame = limen::from_columns(&mut context(""), &columns, Some(&names), "").unwrap().0;
    let file =
        "loan_id,size,opened,price,code\n7,1.5,1970-01-02,\"$1,200\",01\n3,2,1970-01-01,$5,02\n5,4,,,01\n";
    assert_eq!(json(&show(&frame)), json(&show(&read(file, "categorical=[code]"))));
    assert_eq!(limen::from_columns(&mut context(""), &columns[..2], None, "").unwrap().0.features(), 2);
}

#[test]
fn other_columns_stay_with_the_rows() {
    let text = "code,risk,opened,x,class\n007,0.9,2024-01-31,1,yes\n012,0.1,2024-02-01,5,no\n099,0.4,,6,no\n";
    let data = read(text, "features=[x]");
    assert_eq!(metrics(&evaluate(&column(&data, "column=risk"), ""), "auc"), [1.0]);
    let (later, _) = limen::filter(&mut context(""), &data, "risk < 0.5", "").unwrap();
    let kept = limen::predict(&mut context(""), &fit(&data, "logistic"), &later, "keep=[code, opened, x]")
        .unwrap()
        .0;
    let shown = show_predictions(&kept);
    assert_eq!(
        [texts(&shown, "rows.code"), texts(&shown, "rows.opened")],
        [["012", "099"], ["2024-02-01", "<null>"]]
    );
    assert_fails(
        limen::predict(&mut context(""), &fit(&data, "logistic"), &later, "keep=[cod]"),
        &["`code`?"],
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    limen::save_data(&mut context(""), &later, &file, "").unwrap();
    assert_eq!(
        std::fs::read_to_string(file).unwrap(),
        "x,code,risk,opened,class\n5,012,0.1,2024-02-01,no\n6,099,0.4,NA,no\n"
    );
}

fn reloaded(data: &Data, recipe: &str) -> limen::Model {
    limen::model_from_bytes(&mut context(""), &bytes(&fit(data, recipe))).unwrap()
}

#[test]
fn a_model_gets_its_columns_as_it_was_trained_on_them() {
    let text = "loan_id,rate,opened,grade,class\n07,12%,31/01/2024,1,no\n8,7.5%,01/02/2024,N/A,yes\n9,12%,01/02/2024,2,no\n";
    for options in ["categorical=[loan_id, rate, opened, grade]", "features=[loan_id, rate]", "text=[opened]"]
    {
        let trained = read(text, options);
        let model = reloaded(
            &trained,
            if options.starts_with("text") { "words | naive_bayes" } else { "naive_bayes" },
        );
        let (scored, report) = limen::predict(&mut context(""), &model, &read(text, ""), "").unwrap();
        assert_eq!(
            (scored.scores(), report.warnings()),
            (&scores(&model, &trained)[..], &[][..]),
            "{options}"
        );
    }
}

#[test]
fn columns_without_names_keep_their_places_whichever_are_ids() {
    let rows: Vec<String> =
        (0..30).map(|row| format!("{},{}.5,{}\n", row + 1, row * 7 % 11, row % 2)).collect();
    let (all, few) = (read(rows.concat(), "label=3"), read(rows[..3].concat(), "label=3"));
    assert_eq!((all.features(), few.features()), (1, 2));
    for model in [reloaded(&all, "logistic"), reloaded(&few, "logistic")] {
        assert_eq!(scores(&model, &few), scores(&model, &all)[..3]);
    }
}

#[test]
fn a_model_reads_new_data_by_the_rules_of_its_own() {
    let rows = "1,5,NA,13/01/2024,no\n-999,-,ZA,14/01/2024,yes\nunknown,7,?,01/03/2024,no\n4,8,other,02/05/2024,yes\n".repeat(4);
    let header = "x,y,country,opened,class\n";
    let trained = read(format!("{header}{rows}"), "missing=[-999, unknown, other] zero=[-] not_missing=[NA]");
    let model = reloaded(&trained, "dates | impute | logistic");
    let unlabelled = "x,y,country,opened\n-999,-,ZA,2024-01-14\nunknown,7,?,01/03/2024\n4,8,other,02/05/2024\n1,5,NA,2024-01-13\n";
    let (new, report): (Data, Report) = try_read(unlabelled, "").unwrap();
    assert_warns(&report, "dates=dmy");
    let (scored, report) = limen::predict(&mut context(""), &model, &new, "").unwrap();
    assert_eq!((scored.scores(), report.warnings()), (&scores(&model, &trained)[1..5], &[][..]));

    let model =
        reloaded(&read("x,class\n0,no\n1,no\n-999,no\n5,yes\n", "missing=[-999]"), "impute | logistic");
    let mut scorer = limen::Scorer::default();
    limen::score_rows(&mut context(""), &mut scorer, &model, &[-999.0, f64::NAN], 1).unwrap();
    assert_eq!(scorer.scores()[0], scorer.scores()[1]);
}
