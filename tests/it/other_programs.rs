//! Saved data goes back into WEKA and LIBSVM. These need Debian's `weka` and `libsvm-tools`:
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
