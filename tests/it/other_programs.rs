//! Data and models go to and from WEKA, LIBSVM and LIBLINEAR. These need Debian's `weka`, `libsvm-tools` and
//! `liblinear-tools`:
//! `cargo test other_programs -- --ignored`.

use std::path::Path;
use std::process::Command;

use crate::common::*;

fn run(folder: &Path, command: &str) -> String {
    let mut words = command.split(' ');
    let output = Command::new(words.next().unwrap()).args(words).current_dir(folder).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success() && !printed.contains("Exception"), "{printed}");
    printed
}

fn weka(folder: &Path, arguments: &str) -> String {
    run(folder, &format!("java -Dfile.encoding=UTF-8 -cp /usr/share/java/weka.jar weka.{arguments}"))
}

/// Saves resampled training rows and untouched test rows of the credit data, and returns them.
fn save_credit(folder: &Path, extension: &str) -> [limen::Data; 2] {
    let credit = read(example("german_credit"), "");
    let scaled =
        limen::transform(&mut context(""), &fit(&credit, "minmax | logistic"), &credit, "").unwrap().0;
    let data = if extension == "arff" { &credit } else { &scaled };
    // So few rows that some levels occur only in the test rows.
    let (train, test, _) = limen::split(&mut context(""), data, "test=0.9").unwrap();
    let both = [resample(&train, "smote").0, test];
    for (data, name) in both.iter().zip(["train", "test"]) {
        limen::save_data(&mut context(""), data, folder.join(name).with_extension(extension), "").unwrap();
    }
    both
}

#[test]
#[ignore = "needs WEKA"]
fn weka_trains_on_resampled_rows_and_tests_on_the_others() {
    let folder = tempfile::tempdir().unwrap();
    let [_, test] = save_credit(folder.path(), "arff");
    let printed = weka(folder.path(), "classifiers.bayes.NaiveBayes -t train.arff -T test.arff -o -v");
    let total = printed.lines().find_map(|line| line.strip_prefix("Total Number of Instances")).unwrap();
    assert_eq!(total.trim(), test.rows().to_string());
}

#[test]
#[ignore = "needs WEKA"]
fn awkward_names_levels_and_weights_survive_a_trip_through_weka() {
    let folder = tempfile::tempdir().unwrap();
    let csv = "a b,it's,w,class\n0.5,\"{x}, 5%\",2,żółty\n0,back\\slash,1,no\nNA,\"two\nlines \"\"q\"\"\",0.25,no\n";
    let data = read(csv, "weight=w");
    limen::save_data(&mut context(""), &data, folder.path().join("ours.arff"), "").unwrap();
    for filter in ["AllFilter", "unsupervised.instance.NonSparseToSparse"] {
        let theirs = read(weka(folder.path(), &format!("filters.{filter} -i ours.arff")), "");
        assert_eq!(json(&show(&theirs)), json(&show(&data)).replace("\"w\"", "\"weight\""), "{filter}");
    }
}

#[test]
#[ignore = "needs LIBSVM"]
fn svm_train_labels_the_saved_rows_as_limen_does() {
    let folder = tempfile::tempdir().unwrap();
    let [train, test] = save_credit(folder.path(), "libsvm");
    run(folder.path(), "svm-train -g 0.1 -e 0.000001 train.libsvm model");
    run(folder.path(), "svm-predict test.libsvm model labels");
    let theirs = std::fs::read_to_string(folder.path().join("labels")).unwrap();
    let ours = scores(&fit(&train, "svm(gamma=0.1, tolerance=0.000001)"), &test);
    assert_eq!(theirs.lines().count(), ours.len());
    assert!(
        theirs.lines().zip(ours).all(|(label, score)| score.abs() < 1e-3 || (label == "1") == (score > 0.0))
    );
}

/// Rows to train on, and wider ones to test on. The first class met is not the lowest.
fn save_sparse(folder: &Path, classes: usize) {
    let random = &mut random(3);
    for (name, width) in [("train", 5), ("test", 7)] {
        let line = |row: usize| {
            let class = (row + 1) % classes;
            let cells = (1..=width).map(|at| (at, normal(random) + f64::from(at % classes == class)));
            let pairs =
                cells.filter(|(_, value)| value.abs() > 0.4).map(|(at, value)| format!(" {at}:{value:.3}"));
            format!("{class}{}\n", String::from_iter(pairs))
        };
        std::fs::write(folder.join(name), String::from_iter((0..200).map(line))).unwrap();
    }
}

/// The `program` gives the file `model` the labels that limen gives, and its probabilities if it has any.
fn assert_predicts_alike(folder: &Path, program: &str, model: &limen::Model, rows: &str) {
    let scored = predict(model, &read(std::fs::read(folder.join(rows)).unwrap(), "format=libsvm"));
    let (ours, recipe) = (show_predictions(&scored), model.recipe());
    let output = |options: &str| {
        run(folder, &format!("{program}{options} {rows} model out"));
        std::fs::read_to_string(folder.join("out")).unwrap()
    };
    assert!(output("").lines().eq(texts(&ours, "rows.label")), "{recipe}");
    if scored.probabilities().is_some() {
        let text = output(" -b 1");
        let cells: Vec<Vec<&str>> = text.lines().map(|line| line.split(' ').collect()).collect();
        // LIBSVM stops coupling more than two classes early.
        let tolerance = if cells[0].len() > 3 && program == "svm-predict" { 5e-3 } else { 1e-5 };
        for (at, class) in cells[0].iter().enumerate().skip(1) {
            let theirs: Vec<f64> = cells[1..].iter().map(|row| row[at].parse().unwrap()).collect();
            assert_close(&numbers(&ours, &format!("rows.p_{class}")), &theirs, tolerance);
        }
    }
}

#[test]
#[ignore = "needs LIBSVM and LIBLINEAR"]
fn their_models_predict_in_limen_as_they_do_at_home() {
    let folder = tempfile::tempdir().unwrap();
    let of_libsvm = ["-b 1", "-t 0 -b 1", "-s 1 -t 1", "-t 3 -g 0.01", "-s 2"].map(|own| ("svm", own));
    let of_liblinear = ["-s 0 -B 1", "-s 1", "-s 3 -B 5", "-s 4", "-s 6"].map(|own| ("liblinear", own));
    for classes in [2, 4] {
        save_sparse(folder.path(), classes);
        for (program, options) in [of_libsvm, of_liblinear].concat() {
            run(folder.path(), &format!("{program}-train {options} train model"));
            let model = limen::read_model(&mut context(""), folder.path().join("model"), "").unwrap().0;
            assert_predicts_alike(folder.path(), &format!("{program}-predict"), &model, "test");
        }
    }
}

#[test]
#[ignore = "needs LIBSVM"]
fn svm_predict_reads_the_models_that_limen_saves() {
    let folder = tempfile::tempdir().unwrap();
    let of_two = ["svm | calibrate | threshold(fn_cost=3)", "undersample | logistic", "one_class_svm"];
    let of_four = ["svm | calibrate", "svm(kernel=linear)", "svm(kernel=poly)"];
    for (classes, recipes) in [(2, of_two), (4, of_four)] {
        save_sparse(folder.path(), classes);
        let data = read(std::fs::read(folder.path().join("train")).unwrap(), "format=libsvm");
        for model in recipes.map(|recipe| fit(&data, recipe)) {
            limen::save_model(&mut context(""), &model, folder.path().join("model"), "format=libsvm")
                .unwrap();
            assert_predicts_alike(folder.path(), "svm-predict", &model, "train");
        }
    }
}
