//! Transforms, and the matching of new data to a model.

use crate::common::*;

#[test]
fn scaling_touches_numbers_only_and_zeroes_constants() {
    let data = read("flat,tiny,colour,class\n0.1,1e-12,red,no\n0.1,2e-12,blue,no\n0.1,3e-12,red,yes\n", "");
    for (recipe, tiny) in
        [("standardize | svm", [-1.5_f64.sqrt(), 0.0, 1.5_f64.sqrt()]), ("minmax | svm", [0.0, 0.5, 1.0])]
    {
        let features = transformed(recipe, &data);
        assert_close(&numbers(&features, "rows.tiny"), &tiny, 1e-12);
        assert_eq!(
            (numbers(&features, "rows.flat"), numbers(&features, "rows.colour=red")),
            (vec![0.0; 3], vec![1.0, 0.0, 1.0])
        );
    }
}

#[test]
fn an_indicator_never_takes_another_column_s_name() {
    let features = transformed("svm", &read("c,c=a,class\na,5,no\nb,7,yes\n", ""));
    assert_eq!(
        (numbers(&features, "rows.c=a"), numbers(&features, "rows.c=a'")),
        (vec![5.0, 7.0], vec![1.0, 0.0])
    );
}

#[test]
fn impute_takes_the_weighted_median_and_mode() {
    let data =
        read("w,x,colour,class\n1,1,red,no\n1,2,red,no\n3,10,blue,yes\n1,20,green,no\n1,,,yes\n", "weight=w");
    let features = transformed("impute | svm", &data);
    assert_eq!((numbers(&features, "rows.x")[4], numbers(&features, "rows.colour=blue")[4]), (10.0, 1.0));
    assert_eq!(
        numbers(&transformed("impute | svm", &read("x,class\n1,no\n4,no\nNA,yes\n", "")), "rows.x")[2],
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
