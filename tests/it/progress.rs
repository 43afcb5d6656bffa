//! The fractions that the progress callback is given.

use std::sync::mpsc::channel;

use crate::common::*;

#[test]
fn a_call_of_several_phases_never_goes_back_and_never_claims_to_be_done() {
    let (credit, mut context, (sender, receiver)) =
        (read(example("german_credit"), ""), context(""), channel());
    context.set_progress(move |fraction| sender.send(fraction).is_ok());
    let check = || {
        let fractions: Vec<f64> = receiver.try_iter().collect();
        assert!(
            fractions.is_sorted() && fractions.iter().all(|fraction| (0.0..1.0).contains(fraction)),
            "{fractions:?}"
        );
    };
    limen::tune(&mut context, &credit, "standardize | svm(c=try(1, 10)) | calibrate", "folds=2").unwrap();
    check();
    limen::bootstrap(&mut context, &credit, "standardize | svm | calibrate", "rounds=4").unwrap();
    check();
}

#[test]
fn the_first_fit_of_a_bootstrap_is_a_small_part_of_it() {
    let (credit, mut context, (sender, receiver)) =
        (read(example("german_credit"), ""), context(""), channel());
    context.set_progress(move |fraction| sender.send(fraction).is_ok() && fraction < 0.002);
    let recipe = "standardize | svm | calibrate(folds=2)";
    assert_fails(limen::bootstrap(&mut context, &credit, recipe, "rounds=2000"), &["cancelled"]);
    let last = receiver.try_iter().last().unwrap();
    assert!((0.002..0.3).contains(&last), "{last}");
}
