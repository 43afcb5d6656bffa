//! Sparse data: LIBSVM's text, compressed matrices, and learning without filling in the zeros.

use crate::common::*;
use limen::{Compression, Data, SparseMatrix};

const CLEAN: &str = "+1 1:0.5 3:-2\n-1 2:1e-3\n-1\n";
const ENTRIES: [(usize, usize, f64); 3] = [(0, 0, 0.5), (0, 2, -2.0), (1, 1, 1e-3)];

fn entries(data: &Data) -> Vec<(usize, usize, f64)> {
    data.entries().collect()
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    for text in [
        CLEAN,
        "\u{feff}1 1:0.5 3:-2 \r\n-1 2:1e-3\r\n-1",
        "1.0 1:.5 3:-2.\r-1.0 2:0.001\r-1.0\r",
        "# made by a script\n\n1\t3:-2\t1:0.5 # the first\n-1  2:1E-3 3:0\n-1 # empty\n\n",
        "1 0:0.5 2:-2\n-1 1:1e-3\n-1\n",
    ] {
        let data = read(text, "");
        assert_eq!((data.rows(), data.features(), entries(&data)), (3, 3, ENTRIES.to_vec()), "{text:?}");
        assert_eq!(texts(&show(&data), "rows.class"), ["1", "-1", "-1"]);
    }
}

#[test]
fn classes_may_be_words_and_a_time_of_day_is_no_pair() {
    assert_eq!(entries(&read("spam 1:1 2:1\nham 1:3 3:1\n", ""))[2..], [(1, 0, 3.0), (1, 2, 1.0)]);
    let (_, report) = try_read("1,2020-01-01 12:30\n0,2020-01-02 14:45\n", "header=false").unwrap();
    assert!(json(&report).contains("separated by commas"), "{report}");
}

#[test]
fn an_error_is_named_with_its_line() {
    for (line, said) in [
        ("1 2:1 2:3", "index 2 occurs twice"),
        ("1 2:", "`2:` has no number"),
        ("1 2:0,5", "decimal point"),
        ("1 2 : 5", "not an `index:value` pair"),
        ("1 -2:5", "not an `index:value` pair"),
        ("1 2:inf", "infinite"),
        ("1,2 3:1", "one class"),
        ("1 100000000000000:1", "past the limit"),
    ] {
        assert_fails(try_read(format!("0 1:1\n\n{line}\n"), ""), &["line 3", said]);
    }
    assert_fails(try_read("0 0:1\n", "zero_based=false"), &["index 0"]);
}

#[test]
fn queries_are_groups() {
    let data = read("0 qid:7 1:0\n1 qid:7 1:5\n0 qid:9 1:1\n1 qid:9 1:4\n", "");
    let (scored, _) = limen::cv(&mut context(""), &data, "logistic", "folds=groups").unwrap();
    assert_eq!(numbers(&show_predictions(&scored), "rows.fold"), [1.0, 1.0, 2.0, 2.0]);
}

#[test]
fn new_files_may_end_before_or_after_the_model_s_last_index() {
    let model = fit(&read(CLEAN, ""), "logistic");
    let wanted = scores(&model, &read("1 1:2 3:0\n", ""));
    assert_eq!(scores(&model, &read("1 1:2\n", "")), wanted);
    let (longer, report) = limen::predict(&mut context(""), &model, &read("1 1:2 9:4\n", ""), "").unwrap();
    assert_eq!(score_table(&longer)[[0, 0]], wanted[0]);
    assert_warns(&report, "ignored");
}

#[test]
fn an_index_means_the_same_whether_or_not_new_data_has_the_index_0() {
    let model = fit(&read("1 0:1 1:2\n0 2:1\n", ""), "logistic");
    assert_eq!(scores(&model, &read("1 1:2\n", "")), scores(&model, &read("1 0:0 1:2 2:0\n", "")));
}

#[test]
fn a_table_s_model_reads_a_file_by_index_or_else_by_position() {
    for (header, file) in [
        ("x2,x3", "1 1:9 2:4 3:7\n"),
        ("x3,x1", "1 1:7 3:4\n"),
        ("x1,x2", "1 0:9 1:4 2:7\n"),
        ("x1,x2", "1 0:4 1:7\n"),
        ("x0,x1", "1 1:4 2:7\n"),
        ("age,debt", "1 1:4 2:7\n"),
    ] {
        let table = read(format!("{header},class\n4,7,1\n5,1,0\n0,2,0\n"), "");
        let model = fit(&table, "logistic");
        assert_close(&scores(&model, &read(file, "")), &scores(&model, &table)[..1], 1e-12);
    }
}

#[test]
fn a_short_file_that_could_start_at_either_index_is_not_read_silently() {
    let model = fit(&read("a,b,c,class\n1,5,0,1\n0,1,5,0\n", ""), "logistic");
    let report =
        |file, options| limen::predict(&mut context(""), &model, &read(file, options), "").unwrap().1;
    assert_warns(&report("0 2:5\n", ""), "zero_based=");
    for (file, options) in [("0 2:5\n", "zero_based=false"), ("0 3:5\n", ""), ("0 0:5\n", "")] {
        assert!(report(file, options).warnings().is_empty(), "{file}");
    }
}

#[test]
fn a_column_that_was_left_out_is_not_taken_for_zeros() {
    let model = fit(&read(CLEAN, ""), "logistic");
    for options in ["ignore=[x2]", "id=x3"] {
        assert_eq!(scores(&model, &read(CLEAN, options)), scores(&model, &read(CLEAN, "")), "{options}");
    }
}

#[test]
fn rows_of_zeros_can_be_scored_alone() {
    let (data, zeros) = (read(CLEAN, ""), read("-1\n", "format=libsvm"));
    assert_eq!(scores(&fit(&data, "logistic"), &zeros), scores(&fit(&data, "logistic"), &data)[2..]);
}

#[test]
fn a_sharp_sign_may_be_part_of_a_class() {
    let data = read("C# 1:2 # the first\nC 1:3#the second\n#F# 2:1\n7#empty\n", "");
    assert_eq!(texts(&show(&data), "rows.class"), ["C#", "C", "7"]);
    assert_eq!(entries(&data), [(0, 0, 2.0), (1, 0, 3.0)]);
}

#[test]
fn classes_with_weights_are_not_taken_for_features_silently() {
    assert_warns(&try_read("1:0.5 2:2\n0:2 3:1\n", "").unwrap().1, "class:weight");
}

#[test]
fn compressed_rows_and_columns_may_be_unsorted_and_repeat() {
    let copy = |compression, starts: &[usize], indices: &[usize], values: &[f64]| {
        limen::from_sparse(
            &mut context(""),
            SparseMatrix::new(compression, (3, 3), starts, indices, values),
            "",
        )
    };
    let by_row = copy(Compression::Rows, &[0, 3, 4, 4], &[2, 0, 2, 1], &[-3.0, 0.5, 1.0, 1e-3]);
    let by_column = copy(Compression::Columns, &[0, 1, 2, 3], &[0, 1, 0], &[0.5, 1e-3, -2.0]);
    assert_eq!([by_row, by_column].map(|copied| entries(&copied.unwrap().0)), [ENTRIES; 2]);
    assert_fails(copy(Compression::Rows, &[0, 1, 0, 1], &[0], &[1.0]), &["`starts`"]);
    assert_fails(copy(Compression::Rows, &[0, 1, 1, 1], &[3], &[1.0]), &["`indices[0]` is 3", "from 0"]);
}

#[test]
fn documents_are_learnt_in_far_less_memory_than_their_zeros_would_take() {
    // 1,500 synthetic documents over 15,000 words: 180 MB if dense.
    let line = |row: usize| {
        format!("{} {}:1 {}:2\n", usize::from(row.is_multiple_of(5)), 1 + row % 5, 10 * (row + 1))
    };
    let (data, context) = (read((0..1500).map(line).collect::<String>(), ""), &mut context("memory_mb=24"));
    for recipe in [
        "logistic",
        "standardize | linear_svm",
        "log(offset=1) | minmax | perceptron",
        "least_squares",
        "smote | svm(kernel=linear)",
        "svm",
        "naive_bayes(density=multinomial)",
    ] {
        let (model, _) = limen::fit(context, &data, recipe, "").unwrap();
        let (scored, _) = limen::predict(context, &model, &data, "").unwrap();
        assert_eq!(limen::evaluate(context, &scored, "").unwrap().number("auc").unwrap(), 1.0, "{recipe}");
    }
}
