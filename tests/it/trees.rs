//! `tree`, `forest` and `boost`, on synthetic tables whose answers are known.

use crate::common::*;
use limen::Data;
use rand::RngExt;

/// `cells` gives a row's features and the probability that it is positive.
fn table(
    header: &str,
    rows: usize,
    options: &str,
    cells: impl Fn(&mut rand_chacha::ChaCha8Rng) -> (String, f64),
) -> Data {
    let random = &mut random(rows as u64);
    let line = |_| {
        let (cells, probability) = cells(random);
        format!("{cells},{}\n", u8::from(random.random_bool(probability)))
    };
    read(format!("{header},class\n{}", (0..rows).map(line).collect::<String>()), options)
}

/// The class depends on a product, which no linear model finds. The best AUC is about 0.85.
fn crossed(rows: usize) -> Data {
    table("a,b,noise", rows, "", |random| {
        let [a, b, noise] = [(); 3].map(|()| normal(random));
        (format!("{a},{b},{noise}"), 1.0 / (1.0 + (2.5 - 2.0 * a * b).exp()))
    })
}

#[test]
fn a_tree_s_rules_are_in_the_user_s_units_and_select_its_leaves() {
    let data = table("income,region", 400, "", |random| {
        let (income, region) = (
            random.random_range(10..90) * 1000,
            ["east", "far north", "south", "west"][random.random_range(0..4)],
        );
        let income = if random.random_bool(0.1) { "NA".into() } else { income.to_string() };
        let is_bad = income.parse().is_ok_and(|income: u32| income < 40_000) && region.len() > 4;
        (format!("{income},{region}"), f64::from(is_bad))
    });
    let report = inspect(&fit(&data, "standardize | tree"));
    let rules = texts(&report, "rules.rule");
    assert!(rules.len() == 3 && rules.iter().any(|rule| rule.contains("income <= 38500")), "{rules:?}");
    for (rule, rows) in rules.into_iter().zip(numbers(&report, "rules.rows")) {
        assert_eq!(limen::filter(&mut context(""), &data, rule, "").unwrap().0.rows() as f64, rows, "{rule}");
    }
}

#[test]
fn pruning_keeps_the_leaves_that_are_worth_their_cost() {
    // The first split lowers the impurity from 0.5 to 0.2, and the next two take it to 0.
    let data = read("x,class\n1.5,a\n2,a\n3,a\n4,b\n5,a\n6,b\n7,b\n8,b\n", "");
    let leaves = |prune| inspect(&fit(&data, &format!("tree(prune={prune})"))).number("leaves").unwrap();
    assert_eq!([0.0, 0.09, 0.11, 0.29, 0.31].map(leaves), [4.0, 4.0, 2.0, 2.0, 1.0]);
}

#[test]
fn boosting_takes_newton_steps_from_the_prior() {
    let data = read("x,class\n0,no\n1,no\n2,no\n3,no\n4,no\n5,no\n8,yes\n9,yes\n", "");
    let model = fit(&data, "boost(rounds=1, rate=0.5, leaves=2, min_rows=1, penalty=2, row_share=1)");
    let step = |gradient: f64, rows: f64| (1.0_f64 / 3.0).ln() - 0.5 * gradient / (rows * 0.1875 + 2.0);
    assert_close(&scores(&model, &data)[5..7], &[step(1.5, 6.0), step(-1.5, 2.0)], 1e-6);
}

#[test]
fn forests_and_boosting_find_an_interaction_and_keep_the_true_rate() {
    let (train, test) = (crossed(3000), crossed(6000));
    for recipe in [
        "boost",
        "forest(min_rows=5, trees=100)",
        "forest(extra=true, min_rows=3, trees=100)",
        "forest(balanced=true, trees=100)",
    ] {
        let model = fit(&train, recipe);
        let [auc, mean, rate] =
            metrics(&evaluate(&predict(&model, &test), ""), "auc mean_probability prevalence")[..]
        else {
            panic!()
        };
        assert!(auc > 0.78 && (mean - rate).abs() < 0.015, "{recipe}: {auc} {mean} {rate}");
        assert!(
            inspect(&model).number("oob_auc").ok().is_none_or(|own| (own - auc).abs() < 0.04),
            "{recipe}"
        );
    }
}

#[test]
fn out_of_bag_figures_are_not_flattered_by_copies_groups_or_samplers() {
    let random = &mut random(1);
    let people = (0..150).map(|person| (person, normal(random), normal(random), u8::from(person % 3 == 0)));
    let lines: String = people
        .flat_map(|(person, a, b, class)| {
            [0.0, 1e-3, 2e-3].map(|nudge| format!("{person},{},{b},{class}\n", a + nudge))
        })
        .collect();
    let grouped = read(format!("person,a,b,class\n{lines}"), "group=person");
    assert!(inspect(&fit(&grouped, "forest(trees=100)")).number("oob_auc").unwrap() < 0.62);
    assert!(inspect(&fit(&grouped, "boost")).number("rounds").unwrap() <= 30.0);
    assert!(inspect(&fit(&grouped, "smote | forest(trees=20)")).value("oob_auc").is_err());
}

#[test]
fn a_category_of_many_rare_levels_does_not_crowd_out_a_real_feature() {
    let rows = |count| {
        table("shop,x", count, "", |random| {
            let x = normal(random);
            (format!("s{},{x}", random.random_range(0..200)), if x > 0.5 { 0.25 } else { 0.04 })
        })
    };
    let (train, test) = (rows(2000), rows(4000));
    assert_eq!(texts(&inspect(&fit(&train, "tree(depth=1)")), "splits.feature"), ["x"]);
    assert!(evaluate(&predict(&fit(&train, "boost"), &test), "").number("auc").unwrap() > 0.69);
}

#[test]
fn a_constrained_score_never_turns_back() {
    let model = fit(&crossed(2000), "boost(rounds=60, rate=0.3, increasing=[a], decreasing=[noise])");
    for (b, step) in [-1.0, 0.1, 2.0].into_iter().flat_map(|b| [(b, [0.05, 0.0]), (b, [0.0, -0.05])]) {
        let lines: String = (-60..60)
            .map(|at| format!("{},{b},{}\n", f64::from(at) * step[0], f64::from(at) * step[1]))
            .collect();
        let along = scores(&model, &read(format!("a,b,noise\n{lines}"), ""));
        assert!(along.is_sorted() && (b < 1.0 || step[0] == 0.0 || along[119] > along[0] + 1.0));
    }
    let colours = read("colour,class\nred,a\nblue,b\n", "");
    assert_fails(
        limen::fit(&mut context(""), &colours, "boost(increasing=[colour])", ""),
        &["`colour`", "category"],
    );
    assert_fails(
        limen::fit(&mut context(""), &colours, "boost(increasing=[color])", ""),
        &["did you mean `colour`"],
    );
}

#[test]
fn counts_reach_the_least_size_of_a_leaf() {
    let data = read("x,n,class\n0,900,no\n0,100,yes\n1,500,no\n1,500,yes\n", "count=n");
    for recipe in ["tree(min_rows=50)", "forest(min_rows=50)", "boost(min_rows=50, rounds=300)"] {
        let probabilities = numbers(&show_predictions(&predict(&fit(&data, recipe), &data)), "rows.p_yes");
        assert_close(&probabilities, &[0.1, 0.1, 0.5, 0.5], 0.01);
    }
}

#[test]
fn a_search_over_rounds_or_trees_scores_as_separate_fits_do() {
    let data = crossed(300);
    for (step, option) in [("boost", "rounds"), ("forest", "trees")] {
        let recipe = format!("{step}({option}=try(3, 20))");
        let (_, report) = limen::tune(&mut context(""), &data, &recipe, "metric=log_loss").unwrap();
        let alone = [3, 20].map(|size| {
            cv(&data, &format!("{step}({option}={size})"), "folds=5").1.number("log_loss").unwrap()
        });
        assert_close(&numbers(&report, "candidates.score"), &alone, 1e-12);
    }
}
