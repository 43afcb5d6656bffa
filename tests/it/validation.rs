//! Splits, folds and metrics: free of leakage, stratified and reproducible.

use std::collections::{HashMap, HashSet};

use crate::common::*;
use limen::Data;
use rand::{RngExt, SeedableRng, seq::SliceRandom};

fn folds(data: &Data, options: &str) -> Vec<f64> {
    numbers(&show_predictions(&cv(data, "standardize | svm", options).0), "rows.fold")
}

#[test]
fn a_fold_s_scores_are_those_of_a_plain_fit_that_never_saw_it() {
    let (text, recipe) = (example("german_credit"), "standardize | smote | svm");
    let data = read(&text, "");
    let shown = show_predictions(&cv(&data, recipe, "folds=3").0);
    let (folds, pooled) = (numbers(&shown, "rows.fold"), numbers(&shown, "rows.score"));
    let others: String = text
        .split_inclusive('\n')
        .zip([0.0].iter().chain(&folds))
        .filter(|(_, fold)| **fold != 2.0)
        .map(|(line, _)| line)
        .collect();
    let refitted = scores(&fit(&read(others, ""), recipe), &data);
    assert!((0..data.rows()).filter(|&row| folds[row] == 2.0).all(|row| pooled[row] == refitted[row]));
}

/// With shuffled labels there is nothing to learn, so any skill is a leak.
#[test]
fn no_sampler_leaks_into_its_recipe_s_auc() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(4);
    let features: Vec<[f64; 3]> = (0..200).map(|_| random.random()).collect();
    let shuffle = |_| {
        let mut classes: Vec<bool> = (0..200).map(|row| row < 30).collect();
        classes.shuffle(&mut random);
        let lines = features.iter().zip(classes).map(|([x, y, z], class)| format!("{x},{y},{z},{class}\n"));
        read(format!("x,y,z,class\n{}", lines.collect::<String>()), "")
    };
    let shuffles: Vec<Data> = (0..20).map(shuffle).collect();
    let mean_auc = |sets: &[Data], recipe: &str| {
        sets.iter().map(|data| cv(data, recipe, "folds=5").1.number("auc").unwrap()).sum::<f64>() / 20.0
    };
    let (steps, learner) = (limen::help("").unwrap(), "svm(c=10, gamma=20)");
    let kinds = texts(&steps, "steps.step").into_iter().zip(texts(&steps, "steps.kind"));
    let samplers = kinds.filter(|(_, kind)| *kind == "sampler").map(|(step, _)| step);
    for sampler in samplers.chain(["smote | tomek(remove=all)", "smote | enn(remove=all)"]) {
        let auc = mean_auc(&shuffles, &format!("{sampler} | {learner}"));
        assert!(auc < 0.55, "{sampler}: {auc}");
    }
    // The same check does see a leak, once a file has hidden where the rows came from.
    let file = tempfile::NamedTempFile::new().unwrap();
    for sampler in ["smote", "enn"] {
        let through_a_file = |data| {
            limen::save_data(&mut context(""), &resample(data, sampler).0, &file, "").unwrap();
            read(std::fs::read(&file).unwrap(), "")
        };
        assert!(
            mean_auc(&shuffles.iter().map(through_a_file).collect::<Vec<_>>(), learner) > 0.55,
            "{sampler}"
        );
    }
}

#[test]
fn the_seed_alone_decides_the_result() {
    let data = read(example("german_credit"), "");
    let run = |settings, recipe| {
        json(&show_predictions(&limen::cv(&mut context(settings), &data, recipe, "folds=3").unwrap().0))
    };
    let first = run("seed=7 threads=1", "standardize | smote | svm");
    assert!(first == run("seed=7 threads=5", "standardize | smote | svm(cache_mb=0.01)"));
    assert!(first != run("seed=8 threads=1", "standardize | smote | svm"));
}

#[test]
fn the_classes_names_change_no_draw_and_no_score() {
    let text = example("german_credit");
    let scores =
        |text: &str| cv(&read(text, ""), "standardize | smote | svm", "folds=3").0.scores().to_owned();
    assert!(scores(&text) == scores(&text.replace(",bad\n", ",worse\n")));
}

#[test]
fn the_choice_of_positive_class_changes_no_fold() {
    let [bad, good] = ["positive=bad", "positive=good"]
        .map(|options| folds(&read(example("german_credit"), options), "folds=3"));
    assert!(bad == good);
}

#[test]
fn folds_and_splits_are_stratified() {
    let data = read(example("yeast4"), "");
    let mut minority = [0; 10];
    folds(&data, "")
        .iter()
        .zip(data.labels().unwrap())
        .for_each(|(&fold, class)| minority[fold as usize - 1] += class.unwrap());
    assert!(minority.iter().all(|count| [5, 6].contains(count)), "{minority:?}");
    let (_, test, report) = limen::split(&mut context(""), &data, "test=0.3").unwrap();
    assert_eq!(
        (report.number("test_rows").unwrap(), test.labels().unwrap().flatten().sum::<usize>()),
        (445.0, 15)
    );
}

#[test]
fn groups_stay_together_and_folds_stay_even() {
    let data = read(example("german_credit"), "group=age");
    let shown = show(&data);
    for (options, count) in [("folds=5", 5), ("folds=groups", 53)] {
        let (mut fold_of, mut sizes) = (HashMap::new(), HashMap::new());
        for (age, fold) in texts(&shown, "rows.age").into_iter().zip(folds(&data, options)) {
            assert_eq!(*fold_of.entry(age).or_insert(fold), fold);
            *sizes.entry(fold as usize).or_insert(0) += 1;
        }
        assert_eq!(sizes.len(), count);
        assert!(count > 5 || sizes.values().all(|size| (180..220).contains(size)), "{sizes:?}");
    }
    let (train, test, _) = limen::split(&mut context(""), &data, "").unwrap();
    let ages = |data| texts(&show(data), "rows.age").into_iter().map(String::from).collect::<HashSet<_>>();
    assert!(ages(&train).is_disjoint(&ages(&test)) && (230..270).contains(&test.rows()));
}

#[test]
fn rows_of_weight_zero_are_scored_but_change_nothing() {
    let rows = |extra: &str| {
        (0..30).map(|n| format!("1,{},{}\n{extra}", (n * 7) % 11, n % 3 == 0)).collect::<String>()
    };
    let run = |extra| cv(&read(format!("w,x,class\n{}", rows(extra)), "weight=w"), "smote | svm", "folds=3");
    let ((plain, plain_report), (padded, padded_report)) = (run(""), run("0,500,true\n0,NA,NA\n"));
    assert_eq!(score_table(&padded).slice(ndarray::s![..;3, ..]), score_table(&plain));
    assert!(padded.labels().enumerate().all(|(row, label)| label.is_none() == (row % 3 == 2)));
    assert_eq!(json(&padded_report), json(&plain_report));
}

#[test]
fn too_few_rows_warn_or_fail_clearly() {
    let small = read("x,class\n0,a\n1,a\n2,a\n3,a\n6,b\n7,b\n9,c\n", "");
    let (predictions, report) = cv(&small, "svm(c=10)", "folds=3");
    assert_warns(&report, "`c` has only 1 row");
    assert_warns(&report, "another scale");
    assert_eq!(score_table(&predictions)[[6, 2]], f64::NEG_INFINITY, "its fold never saw the class");
    assert_warns(&cv(&small, "svm", "folds=rows").1, "biased low");
    let try_cv = |data: &Data, options| limen::cv(&mut context(""), data, "svm", options);
    assert_fails(try_cv(&small, ""), &["10 folds", "7 rows"]);
    assert_fails(try_cv(&small, "folds=groups"), &["group="]);
    assert_fails(try_cv(&read("x,class\n0,a\n1,a\n2,b\n", ""), "folds=2"), &["in fold", "only one class"]);
}

#[test]
fn metrics_use_weights_and_keep_the_model_s_positive_class() {
    let model = fit(&read("x,class\n0,ok\n1,ok\n2,ok\n4,fraud\n5,fraud\n", ""), "svm(kernel=linear, c=inf)");
    let test = read(
        "w,x,class\n2,9,fraud\n1,8,ok\n3,7,fraud\n1,1,fraud\n1,0,ok\n1,6,NA\n",
        "weight=w weight_type=absolute",
    );
    let evaluate = |data, options| limen::evaluate(&mut context(""), &predict(&model, data), options);
    let report = evaluate(&test, "").unwrap();
    let values = ["tp", "fp", "fn", "tn", "recall", "specificity", "auc", "accuracy"]
        .map(|name| report.number(name).unwrap());
    assert_close(&values, &[5.0, 1.0, 1.0, 1.0, 5.0 / 6.0, 0.5, 8.0 / 12.0, 0.75], 1e-15);
    assert_eq!(numbers(&report, "confusion.rows"), [5.0, 1.0, 1.0, 1.0]);
    assert_warns(&report, "1 row with no true class");
    assert!(evaluate(&test, "threshold=100").unwrap().number("precision").unwrap().is_nan());

    let [one_class, misspelt, unlabelled] =
        ["x,class\n0,ok\n", "x,class\n0,okay\n", "x\n0\n"].map(|text| read(text, ""));
    assert!(evaluate(&one_class, "").unwrap().number("auc").unwrap().is_nan());
    assert_fails(evaluate(&misspelt, ""), &["`okay`"]);
    assert_fails(evaluate(&unlabelled, ""), &["label"]);
}

#[test]
fn repeats_average_their_metrics_and_add_no_evidence() {
    let data = read(example("german_credit"), "");
    let ((once, single), (thrice, report)) =
        (cv(&data, "naive_bayes", ""), cv(&data, "naive_bayes", "repeats=3"));
    let shown = show_predictions(&thrice);
    let (scores, folds) = (numbers(&shown, "rows.score"), numbers(&shown, "rows.fold"));
    assert!(once.scores().iter().eq(&scores[..1000]) && folds[..1000] != folds[1000..2000]);
    assert_eq!([999, 1000].map(|line| numbers(&shown, "rows.repeat")[line]), [1.0, 2.0]);
    let truth: Vec<f64> =
        texts(&shown, "rows.truth")[..1000].iter().map(|&class| f64::from(class == "bad")).collect();
    let aucs =
        scores.chunks(1000).map(|scores| evaluate(&imported(scores, &truth, ""), "").number("auc").unwrap());
    assert_close(&metrics(&report, "pooled_auc rows"), &[aucs.sum::<f64>() / 3.0, 1000.0], 1e-12);
    assert_close(&[metrics(&report, "tp fp fn tn").iter().sum()], &[1000.0], 1e-9);
    let width = |report| metrics(report, "auc_high")[0] - metrics(report, "auc_low")[0];
    assert!((width(&report) / width(&single) - 1.0).abs() < 0.03);
    assert_eq!(report.table("folds").unwrap().rows(), 30);
    assert_fails(limen::cv(&mut context(""), &data, "svm", "folds=rows repeats=2"), &["same folds"]);
}

#[test]
fn the_bootstrap_tests_only_out_of_bag_rows() {
    // This recipe memorises its training rows, and there is nothing else to learn.
    let mut random = random(3);
    let line = |row| format!("{},{},{}\n", row / 2, normal(&mut random), row / 2 % 4 == 0);
    let text = format!("pair,x,class\n{}", (0..400).map(line).collect::<String>());
    let run = |options| {
        limen::bootstrap(&mut context(""), &read(&text, options), "svm(gamma=1e9, c=100)", "rounds=25")
            .unwrap()
    };
    let (predictions, report) = run("ignore=pair");
    assert!((0.35..0.39).contains(&(predictions.rows() as f64 / 25.0 / 400.0)));
    let [error_632, accuracy, training_error, auc] =
        metrics(&report, "error_632 accuracy training_error auc")[..]
    else {
        panic!()
    };
    assert!(training_error < 0.01 && (0.45..0.55).contains(&auc) && (0.7..0.8).contains(&accuracy));
    assert_close(&[error_632], &[0.632 * (1.0 - accuracy) + 0.368 * training_error], 1e-15);

    let rows = numbers(&show_predictions(&run("group=pair").0), "rows.row");
    assert!(
        rows.chunks(2).all(|pair| pair[0] % 2.0 == 1.0 && pair[1] == pair[0] + 1.0),
        "a group stays whole"
    );
}

/// If a row's copies fell on both sides of an inner fold, its scores would seem to tell the classes apart.
#[test]
fn the_copies_in_a_bootstrap_sample_never_straddle_an_inner_fold() {
    let mut random = random(5);
    let lines: String = (0..300).map(|row| format!("{},{}\n", normal(&mut random), row % 2)).collect();
    let (data, recipe) = (read(format!("x,class\n{lines}"), ""), "svm(gamma=try(1e5, 1), c=100) | calibrate");
    let (_, report) = limen::bootstrap(&mut context(""), &data, recipe, "rounds=8").unwrap();
    assert!(report.number("log_loss").unwrap() < 0.72);
    assert_eq!(report.table("chosen").unwrap().rows(), 2);
}

#[test]
fn a_bootstrap_of_a_tiny_class_says_what_it_cannot_show() {
    let majority: String = (0..25).map(|row| format!("{row},no\n")).collect();
    let run = |minority| {
        limen::bootstrap(
            &mut context(""),
            &read(format!("x,class\n{majority}{minority}"), ""),
            "logistic",
            "rounds=40",
        )
        .unwrap()
        .1
    };
    let two = run("15,yes\n30,yes\n");
    assert!(two.number("auc").unwrap() > 0.5 && two.number("auc_low").unwrap().is_nan());
    assert_warns(&two, "no interval");
    assert_warns(&run("30,yes\n"), "no round left out a row of `yes`");
}

#[test]
fn the_auc_counts_the_pairs_that_one_model_scored() {
    let (predictions, report) =
        cv(&read(example("yeast4"), ""), "standardize | reweight(positive=try(1, 30)) | logistic", "folds=5");
    let shown = show_predictions(&predictions);
    let (scores, folds, truth) =
        (predictions.scores(), numbers(&shown, "rows.fold"), texts(&shown, "rows.truth"));
    let of_class = |class: &str| (0..scores.len()).filter(|&row| truth[row] == class).collect::<Vec<_>>();
    let (positive, negative) = (of_class("positive"), of_class("negative"));
    let pairs = positive
        .iter()
        .flat_map(|&a| negative.iter().map(move |&b| (a, b)))
        .filter(|&(a, b)| folds[a] == folds[b]);
    let wins: Vec<f64> = pairs
        .map(|(a, b)| f64::from(scores[a] > scores[b]) + f64::from(scores[a] == scores[b]) / 2.0)
        .collect();
    assert_close(&metrics(&report, "auc"), &[wins.iter().sum::<f64>() / wins.len() as f64], 1e-12);
    assert!(
        report.number("auc").unwrap() > report.number("pooled_auc").unwrap() + 0.05,
        "the folds chose different weights"
    );
}

#[test]
fn folds_without_pairs_give_the_pooled_auc_and_say_so() {
    let lines: String = (0..30).map(|row| format!("{},{},{}\n", row / 5, row % 7, row / 5 % 2)).collect();
    let (_, report) = cv(&read(format!("g,x,class\n{lines}"), "group=g"), "logistic", "folds=groups");
    assert_eq!(metrics(&report, "auc"), metrics(&report, "pooled_auc"));
    assert_warns(&report, "pooled");
}
