//! Transforms and samplers, and the matching of new data to a model.

mod common;

use common::*;
use limen::{Data, Report};

fn resample(data: &Data, recipe: &str) -> (Data, Report) {
    limen::resample(&mut context(""), data, recipe, "").unwrap()
}

#[test]
fn scaling_touches_numbers_only_and_zeroes_constants() {
    let data = read("flat,tiny,colour,class\n0.1,1e-12,red,no\n0.1,2e-12,blue,no\n0.1,3e-12,red,yes\n", "");
    for (recipe, tiny) in
        [("standardize | svm", [-1.5_f64.sqrt(), 0.0, 1.5_f64.sqrt()]), ("minmax | svm", [0.0, 0.5, 1.0])]
    {
        let seen = seen_by(recipe, &data);
        assert_close(&numbers(&seen, "rows.tiny"), &tiny, 1e-12);
        assert_eq!(
            (numbers(&seen, "rows.flat"), numbers(&seen, "rows.colour=red")),
            (vec![0.0; 3], vec![1.0, 0.0, 1.0])
        );
    }
}

#[test]
fn an_indicator_never_takes_another_column_s_name() {
    let seen = seen_by("svm", &read("c,c=a,class\na,5,no\nb,7,yes\n", ""));
    assert_eq!((numbers(&seen, "rows.c=a"), numbers(&seen, "rows.c=a'")), (vec![5.0, 7.0], vec![1.0, 0.0]));
}

#[test]
fn impute_takes_the_weighted_median_and_the_heaviest_level() {
    let data =
        read("w,x,colour,class\n1,1,red,no\n1,2,red,no\n3,10,blue,yes\n1,20,green,no\n1,,,yes\n", "weight=w");
    let seen = seen_by("impute | svm", &data);
    assert_eq!((numbers(&seen, "rows.x")[4], numbers(&seen, "rows.colour=blue")[4]), (10.0, 1.0));
    assert_eq!(
        numbers(&seen_by("impute | svm", &read("x,class\n1,no\n4,no\nNA,yes\n", "")), "rows.x")[2],
        2.5
    );
}

#[test]
fn a_column_with_no_value_at_all_is_imputed_to_nothing() {
    let text = "x,empty,class\n0,,no\n1,,no\n2,,no\n4,,yes\n5,,yes\n";
    let data = read(text, "categorical=[empty]");
    let (more, report) = resample(&data, "impute | smote(k=1)");
    assert_warns(&report, "no value at all in `empty`");
    let model = fit(&read(text.replace("0,,", "0,u,"), ""), "impute | svm");
    assert_eq!(predict(&model, &more).rows(), 6);
    assert_fails(
        limen::fit(
            &mut context(""),
            &read(text, "categorical=[empty] ignore=[x]"),
            "impute | smote | svm",
            "",
        ),
        &["no feature"],
    );
}

#[test]
fn a_missing_value_is_refused_by_the_user_s_row_number() {
    let data = read("w,x,class\n0,NA,no\n1,1,no\n1,2,no\n1,NA,yes\n1,5,yes\n", "weight=w");
    for (recipe, step) in [("standardize | svm", "before `svm`"), ("smote | svm", "before `smote`")] {
        assert_fails(limen::fit(&mut context(""), &data, recipe, ""), &["`x`", "row 4", "`impute`", step]);
    }
}

#[test]
fn synthetic_rows_lie_between_near_neighbours_in_the_user_s_units() {
    let data = read(example("yeast4"), "");
    let (more, report) = resample(&data, "minmax | smote(k=3, ratio=0.5)");
    assert_eq!(
        (numbers(&report, "classes.rows"), report.number("added").unwrap()),
        (vec![1433.0, 716.0], 665.0)
    );
    let (shown, values) = (show(&more), more.values().unwrap());
    assert_eq!(values.slice(ndarray::s![..data.rows(), ..]), data.values().unwrap());

    let scaled = limen::transform(&mut context(""), &fit(&data, "minmax | svm"), &data, "").unwrap().0;
    let distance = |a: usize, b: usize| {
        (&scaled.values().unwrap().row(a) - &scaled.values().unwrap().row(b)).pow2().sum()
    };
    let rare: Vec<usize> = data
        .labels()
        .unwrap()
        .enumerate()
        .filter(|(_, class)| *class == Some(1))
        .map(|(row, _)| row)
        .collect();
    let origins = numbers(&shown, "origin.row").into_iter().zip(numbers(&shown, "origin.neighbor"));
    for (row, (source, partner)) in origins.enumerate().skip(data.rows()) {
        let (source, partner) = (source as usize - 1, partner as usize - 1);
        assert!(source != partner && rare.contains(&source) && rare.contains(&partner));
        assert!(
            rare.iter()
                .filter(
                    |&&other| other != source && distance(source, other) < distance(source, partner) - 1e-12
                )
                .count()
                < 3
        );
        let (along, whole) =
            (&values.row(row) - &values.row(source), &values.row(partner) - &values.row(source));
        let gap = along.dot(&whole) / whole.dot(&whole);
        assert!((0.0..=1.0).contains(&gap) && (along - whole * gap).pow2().sum() < 1e-24);
    }
}

#[test]
fn a_synthetic_category_is_the_neighbours_commonest_or_else_the_nearest_s() {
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
fn new_data_is_matched_by_name_and_read_by_the_model_s_types() {
    let train = read("size,grade,outcome\n1,01,no\n2,X,no\n3,02,no\n8,02,yes\n9,01,yes\n", "label=outcome");
    let model = fit(&train, "svm");
    let new = read("note,outcome,grade,size\na,yes,1,9\nb,no,2,3\n", "");
    let predictions = predict(&model, &new);
    assert_eq!(scores(&model, &new), [4, 2].map(|row| scores(&model, &train)[row]));
    assert_eq!(texts(&show_predictions(&predictions), "rows.truth"), ["yes", "no"]);

    let try_predict = |text| limen::predict(&mut context(""), &model, &read(text, ""), "");
    assert_warns(&try_predict("size,grade\n1,Z\n").unwrap().1, "never saw `Z` in `grade`");
    assert_fails(try_predict("Size,grade\n1,X\n"), &["needs `size`", "did you mean `Size`?"]);
    assert_fails(try_predict("size,grade\n1,X\nbig,X\n"), &["`size`", "row 2", "`big`"]);
    assert_fails(try_predict("1,2,3\n4,5,6\n"), &["3 features", "position"]);
}
