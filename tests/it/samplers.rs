//! Samplers as a user meets them: units, chains, weights and awkward data.

use crate::common::*;
use limen::{Data, Report};

const OVERSAMPLERS: [&str; 4] = ["oversample", "smote", "borderline_smote", "adasyn"];
const CLEANERS: [&str; 5] = ["tomek", "enn", "cnn", "oss", "ncr"];

fn try_resample(data: &Data, recipe: &str) -> limen::Result<(Data, Report)> {
    limen::resample(&mut context(""), data, recipe, "")
}

fn sizes(data: &Data, recipe: &str) -> Vec<f64> {
    numbers(&resample(data, recipe).1, "classes.rows")
}

#[test]
fn synthetic_rows_lie_between_near_neighbours_in_the_user_s_units() {
    let data = read(example("yeast4"), "");
    let (more, report) = resample(&data, "minmax | smote(k=3, ratio=0.5)");
    assert_eq!(
        (numbers(&report, "classes.rows"), report.number("added").unwrap()),
        (vec![1433.0, 716.0], 665.0)
    );
    let (shown, values) = (show(&more), value_table(&more));
    assert_eq!(values.slice(ndarray::s![..data.rows(), ..]), value_table(&data));

    let scaled = limen::transform(&mut context(""), &fit(&data, "minmax | svm"), &data, "").unwrap().0;
    let distance =
        |a: usize, b: usize| (&value_table(&scaled).row(a) - &value_table(&scaled).row(b)).pow2().sum();
    let minority: Vec<usize> = data
        .labels()
        .unwrap()
        .enumerate()
        .filter(|(_, class)| *class == Some(1))
        .map(|(row, _)| row)
        .collect();
    let origins = numbers(&shown, "origin.row").into_iter().zip(numbers(&shown, "origin.neighbor"));
    for (row, (source, neighbor)) in origins.enumerate().skip(data.rows()) {
        let (source, neighbor) = (source as usize - 1, neighbor as usize - 1);
        assert!(source != neighbor && minority.contains(&source) && minority.contains(&neighbor));
        assert!(
            minority
                .iter()
                .filter(
                    |&&other| other != source && distance(source, other) < distance(source, neighbor) - 1e-12
                )
                .count()
                < 3
        );
        let (along, whole) =
            (&values.row(row) - &values.row(source), &values.row(neighbor) - &values.row(source));
        let step_size = along.dot(&whole) / whole.dot(&whole);
        assert!((0.0..=1.0).contains(&step_size) && (along - whole * step_size).pow2().sum() < 1e-24);
    }
}

#[test]
fn a_synthetic_category_is_the_neighbours_most_frequent_or_else_the_nearest_s() {
    let text = format!(
        "x,colour,class\n0,red,yes\n10,green,yes\n21,blue,yes\n33,blue,yes\n{}",
        "99,red,no\n".repeat(8)
    );
    for (recipe, of_first_row) in [("smote(k=3)", "blue"), ("smote(k=2)", "green")] {
        let shown = show(&resample(&read(&text, ""), recipe).0);
        assert_eq!(
            (numbers(&shown, "origin.row")[12], texts(&shown, "rows.colour")[12]),
            (1.0, of_first_row)
        );
    }
}

#[test]
fn smote_copes_with_few_rows_and_says_so() {
    let data =
        read("who,w,x,class\np,1,0,a\nq,1,1,a\nr,1,2,a\ns,3,5,b\nt,1,8,c\nu,1,9,c\n", "id=who weight=w");
    let (more, report) = resample(&data, "smote");
    assert_warns(&report, "only copy the class `b`");
    assert_warns(&report, "k=1 for the class `c`");
    let shown = show(&more);
    assert_eq!(
        (&numbers(&shown, "rows.x")[6..8], &numbers(&shown, "rows.w")[6..]),
        (&[5.0; 2][..], &[3.0, 3.0, 1.0][..])
    );
    assert_eq!(texts(&shown, "rows.who")[5..7], ["u", "<null>"]);
    assert_warns(&resample(&more, "smote").1, "added no rows");
}

#[test]
fn balanced_data_keeps_the_positive_class_that_it_had() {
    let (_, report) = resample(&read(example("german_credit"), ""), "standardize | smote");
    assert_eq!(
        (numbers(&report, "classes.rows"), report.value("positive").unwrap().as_text()),
        (vec![700.0; 2], Some("bad"))
    );
}

#[test]
fn a_chain_keeps_the_original_minority_class_and_names_the_user_s_rows() {
    let yeast = read(example("yeast4"), "");
    assert_eq!(sizes(&yeast, "smote(ratio=2) | undersample"), [1433.0, 2866.0]);
    assert_eq!(sizes(&yeast, "smote(ratio=2) | enn")[1], 2866.0);
    let (before, recipe) = (json(&show(&yeast)), "undersample(ratio=0.1) | minmax | smote | enn(remove=all)");
    let (result, report) = resample(&yeast, recipe);
    let (old, new) = (value_table(&yeast), value_table(&result));
    let mut synthetic = 0.0;
    for (row, (source, neighbor)) in result.origins().unwrap().enumerate() {
        let ends = old.row(source).into_iter().zip(old.row(neighbor.unwrap_or(source)));
        assert!(ends.zip(new.row(row)).all(|((&a, &b), x)| (a.min(b)..=a.max(b)).contains(x)));
        synthetic += f64::from(neighbor.is_some());
    }
    let [rows, added, removed] = ["rows", "added", "removed"].map(|name| report.number(name).unwrap());
    assert!(added == synthetic && added < 459.0 && rows == 1484.0 + added - removed);
    assert!(json(&show(&yeast)) == before && yeast.origins().is_none());
}

#[test]
fn of_equally_small_classes_the_positive_one_is_the_minority() {
    let rows = "x,class\n0,a\n1,b\n10,a\n20,b\n";
    assert_eq!(sizes(&read(rows, "positive=a"), "tomek"), [2.0, 1.0]);
    assert_eq!(sizes(&read(rows, "positive=b"), "tomek"), [1.0, 2.0]);
    assert_eq!(sizes(&read(format!("{rows}40,c\n50,c\n"), "positive=a"), "tomek"), [2.0, 1.0, 2.0]);
}

#[test]
fn only_the_steps_that_measure_distances_refuse_missing_values() {
    let data = read("x,c,class\n1,red,no\n2,red,no\n3,blue,no\n,,yes\n", "");
    assert_eq!(sizes(&data, "oversample | undersample | reweight"), [3.0, 3.0]);
    assert_eq!(numbers(&resample(&data, "oversample").1, "columns.missing"), [3.0, 3.0]);
    for step in OVERSAMPLERS[1..].iter().chain(&CLEANERS) {
        assert_fails(try_resample(&data, step), &["`x`", "row 4", &format!("`impute` before `{step}`")]);
    }
    assert_fails(limen::describe(&mut context(""), &data, "k=2"), &["`x`", "row 4", "`impute=true`"]);
    assert!(limen::describe(&mut context(""), &data, "k=2 impute=true").is_ok());
}

#[test]
fn awkward_data_gives_a_warning_or_a_clear_error() {
    let singleton = read("x,class\n0,no\n1,no\n2,no\n3,no\n9,yes\n", "");
    let balanced = read("x,class\n0,no\n1,no\n2,yes\n3,yes\n", "");
    let identical = read(format!("x,class\n{}{}", "7,no\n".repeat(12), "7,yes\n".repeat(6)), "");
    for step in OVERSAMPLERS {
        assert_warns(&resample(&singleton, step).1, "one row");
        assert_warns(&resample(&balanced, step).1, "added no rows");
        assert_fails(try_resample(&singleton, &format!("{step}(ratio=1e15)")), &["memory limit", "`ratio=`"]);
        assert_warns(&resample(&singleton, &format!("{step}(ratio=100)")).1, "the larger ones");
        assert_eq!(sizes(&identical, step), [12.0, 12.0]);
    }
    assert_warns(&resample(&identical, "smote").1, "identical");
    assert_warns(&resample(&singleton, "undersample").1, "only one row");
    assert_warns(&resample(&balanced, "undersample").1, "removed no rows");
    assert_warns(&resample(&singleton, "undersample(ratio=1e-300)").1, "removed no rows");
    assert_fails(try_resample(&balanced, "undersample(ratio=1e9)"), &["no rows", "at most 2"]);
    assert_warns(&resample(&singleton, "enn(k=1e12)").1, "k=4");
    assert_warns(&resample(&singleton, "borderline_smote").1, "m=4");
    for step in CLEANERS {
        assert_eq!([sizes(&singleton, step)[1], sizes(&identical, step)[1]], [1.0, 6.0]);
    }
}

#[test]
fn a_class_can_be_cleaned_away_from_data_but_not_from_a_model() {
    let identical = read(format!("x,class\n{}7,yes\n", "7,no\n".repeat(3)), "");
    let (_, report) = resample(&identical, "tomek");
    assert_eq!(numbers(&report, "classes.rows"), [0.0, 1.0]);
    assert_warns(&report, "removed every row of the class `no`");
    assert_fails(try_resample(&identical, "tomek | smote"), &["one class is left for `smote`"]);
    assert_fails(try_resample(&identical, "tomek(remove=all)"), &["every row"]);
    let (_, report) = limen::fit(&mut context(""), &identical, "tomek(remove=all) | svm", "").unwrap();
    assert_warns(&report, "left that class alone");

    let three = read("x,class\n0,a\n1,a\n2,a\n3,a\n4,a\n0.5,b\n3.5,b\n50,c\n", "");
    for step in OVERSAMPLERS.iter().chain(&CLEANERS).chain(&["undersample", "reweight"]) {
        assert_eq!(sizes(&three, &format!("enn | {step}"))[1], 0.0);
    }
}

#[test]
fn a_category_of_many_levels_costs_no_memory_for_each() {
    let lines: String =
        (0..3000).map(|row| format!("{},p{},{}\n", row % 97, row / 2, row % 7 == 0)).collect();
    let data = read(format!("x,postcode,class\n{lines}"), "");
    assert!(limen::resample(&mut context("memory_mb=8"), &data, "adasyn | enn", "").is_ok());
}

#[test]
fn no_row_is_its_own_neighbour() {
    let more =
        resample(&read("x,class\n0,no\n1,no\n2,no\n3,no\n8,yes\n", ""), "oversample(ratio=0.5) | smote").0;
    assert!(more.rows() == 8 && more.origins().unwrap().all(|(_, neighbor)| neighbor.is_none()));
}

#[test]
fn copies_of_a_row_are_one_support_vector() {
    let model = fit(&read("x,class\n0,no\n1,no\n2,no\n3,no\n1.5,yes\n", ""), "oversample | svm(c=0.01)");
    assert_eq!(inspect(&model).number("support_vectors").unwrap(), 5.0);
}

#[test]
fn reweight_multiplies_the_user_s_weights() {
    let data = read("x,w,class\n0,1,good\n1,5,good\n2,2,bad\n", "weight=w");
    for (recipe, weights) in [
        ("reweight", [4.0 / 6.0, 20.0 / 6.0, 4.0]),
        ("reweight(positive=10)", [1.0, 5.0, 20.0]),
        ("reweight(classes=[good], weights=[3])", [3.0, 15.0, 2.0]),
    ] {
        assert_close(&numbers(&show(&resample(&data, recipe).0), "rows.w"), &weights, 1e-12);
    }
    let unweighted = read("weight,class\n60,a\n70,a\n80,a\n90,b\n", "");
    assert_eq!(
        numbers(&show(&resample(&unweighted, "reweight(positive=3)").0), "rows.weight'"),
        [1.0, 1.0, 1.0, 3.0]
    );
    assert_fails(try_resample(&data, "reweight(classes=[goood], weights=[3])"), &["did you mean `good`?"]);
    assert_fails(try_resample(&data, "reweight(classes=[bad, bad], weights=[3, 4])"), &["twice"]);
    assert_fails(try_resample(&data, "reweight(positive=1e308)"), &["row 3", "1e308"]);

    // One fold trains without the class `c`.
    let three = read("x,class\n0,a\n1,a\n2,a\n5,b\n6,b\n7,b\n9,c\n", "");
    assert!(
        limen::cv(&mut context(""), &three, "reweight(classes=[c], weights=[5]) | svm", "folds=3").is_ok()
    );
    assert_fails(try_resample(&three, "reweight(positive=2)"), &["two classes", "classes=[a]"]);
}

#[test]
fn the_diagnosis_follows_the_class_overlap() {
    let describe = |data: &Data, options| limen::describe(&mut context(""), data, options).unwrap();
    let line_of = |is_minority: fn(usize) -> bool| {
        read(
            format!("x,class\n{}", (0..120).map(|x| format!("{x},{}\n", is_minority(x))).collect::<String>()),
            "",
        )
    };
    for (data, said) in [
        (line_of(|x| x % 12 == 5), "100% of the rows of `true` are isolated"),
        (line_of(|x| x < 10), "90% of the rows of `true` lie safely"),
        (line_of(|x| (10..13).contains(&(x % 40))), "100% of the rows of `true` are on a border"),
    ] {
        let report = describe(&data, "k=5");
        assert!(report.value("diagnosis").unwrap().as_text().unwrap().starts_with(said), "{report}");
    }
    assert_eq!(describe(&line_of(|x| x < 10), "").number("imbalance_ratio").unwrap(), 11.0);

    let credit = read(example("german_credit"), "");
    assert_warns(&describe(&credit, "k=5"), "`credit_amount`");
    assert!(describe(&credit, "k=5 standardize=true").warnings().is_empty());
    let with_zero_weight = read("x,w,class\n0,1,a\n0.5,0,b\n1,1,a\n8,1,b\n9,1,b\n", "weight=w");
    assert_eq!(
        texts(&describe(&with_zero_weight, "k=1"), "row_types.type"),
        ["safe", "<null>", "safe", "safe", "safe"]
    );
}

#[test]
fn a_huge_sentinel_for_a_missing_value_is_refused_where_it_would_tie_all_other_rows() {
    let rows: String = (0..20).map(|row| format!("{row},{},{}\n", row % 3, ["a", "b"][row / 14])).collect();
    let with = |extra: &str, recipe| {
        limen::resample(&mut context(""), &read(format!("x,y,class\n{rows}{extra}"), ""), recipe, "")
    };
    assert_eq!(with("1e100,0,b\n", "tomek").unwrap().0.rows(), with("1e3,0,b\n", "tomek").unwrap().0.rows());
    for recipe in ["tomek", "cnn", "enn", "standardize | ncr", "smote"] {
        assert_fails(with("1e300,0,b\n", recipe), &["1e300", "missing"]);
        assert_fails(with("1.7e308,0,b\n-1.7e308,0,b\n", recipe), &["1.7e308"]);
    }
}
