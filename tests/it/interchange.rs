//! The models of LIBSVM and LIBLINEAR, and what ONNX refuses. The programs themselves run in `other_programs`, and ONNX
//! Runtime in the Python package's tests.

use limen::{Data, ErrorKind, Model, Result};

use crate::common::*;

const RBF: &str = "svm_type c_svc\nkernel_type rbf\ngamma 0.5\nnr_class 2\ntotal_sv 2\nrho 0.25\nlabel 1 -1\n\
                   probA -2\nprobB 0.5\nnr_sv 1 1\nSV\n1.5 1:1 \n-1.5 2:1 \n";
const LOGISTIC: &str = "solver_type L2R_LR\nnr_class 2\nlabel 0 1\nnr_feature 2\nbias 2\nw\n1 \n-3 \n0.25 \n";

fn import(text: &str) -> Result<Model> {
    limen::model_from_bytes(&mut context(""), text.as_bytes())
}

fn export(model: &Model, format: &str) -> Result<Vec<u8>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    limen::save_model(&mut context(""), model, &file, &format!("format={format}"))?;
    Ok(std::fs::read(&file).unwrap())
}

fn sparse_table(classes: usize) -> Data {
    let line = |row: usize| {
        let class = row % classes;
        format!("{} {}:1 {}:{}\n", 2 * class + 1, 1 + (class + row % 5 / 3) % 4, 5 + row % 3, row % 7)
    };
    read(String::from_iter((0..120).map(line)), "format=libsvm")
}

#[test]
fn a_libsvm_model_scores_by_its_formula_on_columns_that_it_never_saw_too() {
    let (model, data) = (import(RBF).unwrap(), read("1 1:1\n-1 2:1 7:2\n", "format=libsvm"));
    let decision = |first: f64, second: f64| 1.5 * ((-0.5 * first).exp() - (-0.5 * second).exp()) - 0.25;
    let wanted = [decision(0.0, 2.0), decision(6.0, 4.0)];
    let saved = limen::model_from_bytes(&mut context(""), &bytes(&model)).unwrap();
    for model in [model, saved, import(&format!("\u{feff}{}", RBF.replace('\n', "\r\n"))).unwrap()] {
        let scored = predict(&model, &data);
        assert_close(scored.scores(), &wanted, 1e-12);
        let of_first = wanted.map(|own| 1.0 / (1.0 + (-2.0 * own + 0.5).exp()));
        assert_close(&numbers(&show_predictions(&scored), "rows.p_1"), &of_first, 1e-12);
    }
}

#[test]
fn the_weights_of_liblinear_are_for_its_first_label() {
    let scored = predict(&import(LOGISTIC).unwrap(), &read("0 1:1\n1 2:1\n", "format=libsvm"));
    let shown = show_predictions(&scored);
    assert_eq!(texts(&shown, "rows.label"), ["0", "1"]);
    assert_close(
        &numbers(&shown, "rows.p_0"),
        &[1.5, -2.5].map(|own: f64| 1.0 / (1.0 + (-own).exp())),
        1e-12,
    );
}

#[test]
fn a_model_comes_back_from_libsvm_s_format() {
    let of_two =
        ["smote | logistic", "svm | calibrate | threshold(fn_cost=4)", "svm(kernel=sigmoid, gamma=0.1)"];
    let of_three = ["svm | calibrate", "svm(kernel=linear)", "svm(kernel=poly, degree=2)"];
    for (classes, recipes) in [(2, of_two), (3, of_three)] {
        let data = sparse_table(classes);
        for recipe in recipes {
            let model = fit(&data, recipe);
            let again = import(str::from_utf8(&export(&model, "libsvm").unwrap()).unwrap()).unwrap();
            let [before, after] = [model, again].map(|own| predict(&own, &data));
            assert!(before.labels().eq(after.labels()), "{recipe}");
            assert_close(after.probabilities().unwrap_or(&[]), before.probabilities().unwrap_or(&[]), 1e-4);
        }
    }
}

#[test]
fn a_damaged_model_names_its_fault() {
    for (whole, old, new, words) in [
        (RBF, "-1.5 2:1 \n", "", "1 support vector"),
        (RBF, "1.5 1:1", "1.5 3:1 1:1", "line 12"),
        (RBF, "gamma 0.5\n", "", "`gamma`"),
        (RBF, "rho 0.25", "rho nan", "line 6"),
        (RBF, "nr_sv 1 1", "nr_sv 2 1", "`nr_sv`"),
        (RBF, "c_svc", "epsilon_svr", "not a classifier"),
        (RBF, "rbf", "precomputed", "precomputed"),
        (LOGISTIC, "0.25 \n", "", "2 weights"),
        (LOGISTIC, "-3", "x", "line 8"),
    ] {
        let result = import(&whole.replacen(old, new, 1));
        assert_eq!(result.as_ref().err().map(limen::Error::kind), Some(ErrorKind::ModelFile), "{new}");
        assert_fails(result, &[words]);
    }
}

#[test]
fn a_step_that_a_format_cannot_hold_is_named() {
    let data = sparse_table(2);
    for (format, recipe, step) in [
        ("libsvm", "standardize | svm", "`standardize`"),
        ("libsvm", "boost(rounds=2)", "`boost`"),
        ("libsvm", "svm | calibrate(method=isotonic)", "isotonic"),
        ("onnx", "knn", "`knn`"),
        ("onnx", "average(logistic, naive_bayes)", "`naive_bayes`"),
    ] {
        assert_fails(export(&fit(&data, recipe), format), &[step]);
    }
}

#[test]
fn loading_an_onnx_file_says_what_it_is() {
    let file = export(&fit(&sparse_table(2), "logistic"), "onnx").unwrap();
    assert_fails(try_read(file, ""), &["an ONNX model"]);
}

#[test]
fn transform_keeps_the_further_columns_that_an_imported_model_scores() {
    let wider = read("1 1:1 3:2\n-1 2:1\n", "format=libsvm");
    let (seen, _) = limen::transform(&mut context(""), &import(RBF).unwrap(), &wider, "").unwrap();
    assert_eq!(
        Vec::from_iter(seen.entries().filter(|cell| cell.2 != 0.0)),
        [(0, 0, 1.0), (0, 2, 2.0), (1, 1, 1.0)]
    );
}
