//! What the network says about its own training.

use crate::common::*;

#[test]
fn copies_within_a_group_do_not_leak_into_the_validation_loss() {
    // Synthetic: 60 groups of 8 copies. Each has a column of its own, which says nothing of the others.
    let line = |row: usize| format!("{} qid:{} {}:1\n", row / 8 % 2, row / 8, row / 8 + 1);
    let data = read((0..480).map(line).collect::<String>(), "");
    let loss = inspect(&fit(&data, "mlp(validation=0.25)")).number("objective").unwrap();
    assert!(loss > 0.6, "{loss}");
}

#[test]
fn values_too_close_or_too_spread_to_learn_from_are_named() {
    for (scale, said) in [("e-4", "close together"), ("e4", "spread")] {
        let data = read(format!("dose,class\n1{scale},a\n2{scale},a\n5{scale},b\n6{scale},b\n"), "");
        let report = |recipe| limen::fit(&mut context(""), &data, recipe, "").unwrap().1;
        assert_warns(&report("mlp"), &format!("as {said} as those of `dose`"));
        assert!(!json(&report("standardize | mlp")).contains(said));
    }
}
