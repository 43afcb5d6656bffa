//! On synthetic data whose truth is known, intervals cover and verdicts hold, at default settings.

use std::f64::consts::SQRT_2;

use limen::{Data, Predictions, Report, Series};
use rand_chacha::ChaCha8Rng;
use special::Error;

use crate::common::*;

/// The limits for a 95% interval and a 5% test, allowing for the noise of a few hundred trials.
const MIN_COVERAGE: f64 = 0.92;
const MAX_TYPE_1_ERROR: f64 = 0.075;

fn phi(z: f64) -> f64 {
    0.5 * (-z / SQRT_2).compl_error()
}

fn probit(probability: f64) -> f64 {
    SQRT_2 * (2.0 * probability - 1.0).inv_error()
}

fn classes(positive: usize, negative: usize) -> Vec<f64> {
    (0..positive + negative).map(|row| f64::from(row < positive)).collect()
}

/// Standard normal scores, `shift` higher in the positive class.
fn shifted(truth: &[f64], shift: f64, random: &mut ChaCha8Rng) -> Vec<f64> {
    truth.iter().map(|class| shift * class + normal(random)).collect()
}

fn table(columns: &[Vec<f64>], names: &[&str], options: &str) -> Data {
    let series: Vec<Series> = columns.iter().map(|column| Series::Numbers(column)).collect();
    limen::from_columns(&mut context(""), &series, Some(names), &format!("label=class {options}")).unwrap().0
}

fn winner(a: &Predictions, b: &Predictions, options: &str) -> Option<String> {
    let report = limen::compare(&mut context(""), &[("a", a), ("b", b)], options).unwrap();
    report.value("winner").unwrap().as_text().map(String::from)
}

fn auc_with_interval(truth: f64, report: &Report) -> [f64; 4] {
    let [auc, low, high] = ["auc", "auc_low", "auc_high"].map(|name| report.number(name).unwrap());
    [truth, auc, low, high]
}

/// Each trial gives the truth, the estimate and its interval.
/// The intervals' mean width is at most `max_width_ratio` times what the estimates' spread needs.
#[track_caller]
fn assert_covers(trials: u64, max_width_ratio: f64, trial: impl Fn(&mut ChaCha8Rng) -> [f64; 4]) {
    let all: Vec<[f64; 4]> = (0..trials).map(|seed| trial(&mut random(seed))).collect();
    let mean = |of: fn([f64; 4]) -> f64| all.iter().copied().map(of).sum::<f64>() / trials as f64;
    let coverage = mean(|[truth, _, low, high]| f64::from((low..=high).contains(&truth)));
    let needed = 2.0 * 1.96 * mean(|[truth, estimate, ..]| (estimate - truth).powi(2)).sqrt();
    let width = mean(|[.., low, high]| high - low) / needed;
    assert!(
        coverage >= MIN_COVERAGE && width <= max_width_ratio,
        "covers {coverage}, {width} times the needed width"
    );
}

/// Checks the type 1 error and the power. `trial` takes the effect size, by which `a` is better.
#[track_caller]
fn assert_verdicts_hold(trials: u64, effect: f64, trial: impl Fn(f64, &mut ChaCha8Rng) -> Option<String>) {
    let wrong = (0..trials).filter(|&seed| trial(0.0, &mut random(seed)).is_some()).count();
    let found = (0..40).filter(|&seed| trial(effect, &mut random(seed)).as_deref() == Some("a")).count();
    assert!(wrong as f64 <= MAX_TYPE_1_ERROR * trials as f64, "a false winner in {wrong} of {trials}");
    assert!(found >= 28, "the true winner in {found} of 40");
}

#[test]
fn the_auc_s_interval_covers_with_few_positive_rows() {
    for (positive, negative, auc, max_width_ratio) in
        [(15, 200, 0.9, 1.3), (20, 200, 0.95, 1.3), (100, 200, 0.8, 1.15)]
    {
        let truth = classes(positive, negative);
        assert_covers(1000, max_width_ratio, |random| {
            let scores = shifted(&truth, SQRT_2 * probit(auc), random);
            auc_with_interval(auc, &evaluate(&imported(&scores, &truth, ""), ""))
        });
    }
}

#[test]
fn the_interval_of_recall_covers_with_few_positive_rows() {
    let truth = classes(15, 15);
    assert_covers(200, 1.4, |random| {
        let predictions = imported(&shifted(&truth, 1.0 + probit(0.9), random), &truth, "threshold=1");
        let report = evaluate(&predictions, "bootstrap=200");
        let [low, high] = interval_of(&report, "recall");
        [0.9, report.number("recall").unwrap(), low, high]
    });
}

/// Two scores of four visits by each of 100 patients, a fifth of them ill. Most of the noise is the patient's.
fn visits(effect: f64, random: &mut ChaCha8Rng) -> [Predictions; 2] {
    let patients: Vec<f64> = (0..400).map(|visit| f64::from(visit / 4)).collect();
    let truth = classes(80, 320);
    let mut score = |shift: f64| {
        let own: Vec<f64> = (0..100).map(|_| 0.9 * normal(random)).collect();
        (0..400)
            .map(|visit| shift * truth[visit] + own[visit / 4] + 0.19_f64.sqrt() * normal(random))
            .collect()
    };
    let columns = [score(1.0 + effect), score(1.0), patients, truth.clone()];
    let data = table(&columns, &["a", "b", "patient", "class"], "group=patient");
    ["column=a", "column=b"].map(|options| column(&data, options))
}

#[test]
fn intervals_and_verdicts_count_groups() {
    assert_covers(400, 1.3, |random| {
        auc_with_interval(phi(1.0 / SQRT_2), &evaluate(&visits(0.0, random)[0], ""))
    });
    assert_verdicts_hold(400, 1.5, |effect, random| {
        let [a, b] = visits(effect, random);
        winner(&a, &b, "")
    });
}

/// Five normal columns, of which the first has this `signal`.
fn features(signal: f64, random: &mut ChaCha8Rng) -> Data {
    let truth = classes(30, 120);
    let columns = [signal, 0.0, 0.0, 0.0, 0.0].map(|shift| shifted(&truth, shift, random));
    table(&[&columns[..], &[truth]].concat(), &["a", "b", "c", "d", "e", "class"], "")
}

#[test]
fn intervals_and_verdicts_after_cv_allow_for_the_refits() {
    assert_covers(200, 1.35, |random| {
        auc_with_interval(0.5, &cv(&features(0.0, random), "least_squares", "folds=5").1)
    });
    assert_verdicts_hold(120, 2.2, |effect, random| {
        let [a, b] =
            [0.5 + effect, 0.5].map(|signal| cv(&features(signal, random), "least_squares", "folds=5").0);
        winner(&a, &b, "")
    });
}

/// Two rules of equal loss. `a` has a false negative rate of 10%, and `b` of 15% with fewer false positives.
#[test]
fn verdicts_at_costs_hold_with_few_positive_rows() {
    let (truth, cost) = (classes(15, 435), 30.0);
    let fpr = 1.0 - phi(2.2 - probit(0.9));
    let rates = [[fpr, 0.9], [fpr - cost * 0.05 * 15.0 / 435.0, 0.85]];
    assert_verdicts_hold(600, 0.55, |effect, random| {
        let shared = shifted(&truth, 0.0, random);
        let [a, b] = [0, 1].map(|rule| {
            let offsets = [rates[rule][0], rates[rule][1] - effect * rule as f64].map(probit);
            let score = |(class, shared): (&f64, &f64)| {
                0.95 * shared + 0.0975_f64.sqrt() * normal(random) + offsets[*class as usize]
            };
            imported(&truth.iter().zip(&shared).map(score).collect::<Vec<_>>(), &truth, "threshold=0")
        });
        winner(&a, &b, &format!("fn_cost={cost}"))
    });
}

#[test]
fn on_noise_the_validated_score_removes_most_of_the_selection_bias() {
    let recipe = "svm(c=try(0.1, 10), gamma=try(0.01, 0.1, 1, 10))";
    let tune = |seed| limen::tune(&mut context(""), &features(0.0, &mut random(seed)), recipe, "").unwrap().1;
    let reports: Vec<Report> = (0..30).map(tune).collect();
    let mean = |name| reports.iter().map(|report| report.number(name).unwrap()).sum::<f64>() / 30.0;
    let (best, validated) = (mean("best_score"), mean("validated_score"));
    assert!(best > 0.55 && (validated - 0.5).abs() < 0.5 * (best - 0.5), "{best} and {validated}");
}

#[test]
fn the_validated_loss_is_that_of_the_chosen_threshold_on_new_rows() {
    let (truth, mut sums) = (classes(15, 135), [0.0; 3]);
    for seed in 0..150 {
        let predictions = imported(&shifted(&truth, 1.5, &mut random(seed)), &truth, "");
        let report = limen::roc(&mut context(""), &[("p", &predictions)], "fn_cost=9").unwrap();
        let [threshold, best, validated] =
            ["best_threshold", "best_loss", "validated_loss"].map(|name| report.number(name).unwrap());
        let real = 0.9 * phi(threshold - 1.5) + 0.9 * (1.0 - phi(threshold));
        sums.iter_mut().zip([real, best, validated]).for_each(|(sum, loss)| *sum += loss / 150.0);
    }
    let [real, best, validated] = sums;
    assert!(best < 0.85 * real && (0.97..1.1).contains(&(validated / real)), "{sums:?}");
}

/// Probabilities that are right, for rare classes drawn from them, with `size` rows in each group sharing their luck.
fn true_risks(rows: usize, size: usize, random: &mut ChaCha8Rng) -> Predictions {
    let (mut risks, mut truth, mut groups) = (Vec::new(), Vec::new(), Vec::new());
    for group in 0..rows / size {
        let (level, luck) = (normal(random), normal(random));
        for _ in 0..size {
            let risk = 1.0 / (1.0 + (3.0 - (level + normal(random)) / SQRT_2).exp());
            risks.push(risk);
            truth.push(f64::from(phi((luck + normal(random)) / SQRT_2) < risk));
            groups.push(group as f64);
        }
    }
    column(&table(&[risks, groups, truth], &["risk", "g", "class"], "group=g"), "column=risk")
}

/// The mean of a function `of` those probabilities.
fn mean_over_risks(of: impl Fn(f64) -> f64) -> f64 {
    (0..20_000).map(|at| of(1.0 / (1.0 + (3.0 - probit((at as f64 + 0.5) / 2e4)).exp()))).sum::<f64>() / 2e4
}

/// The truth, and then the first row of these three columns.
fn first_row(truth: f64, report: &Report, table: &str, value: &str) -> [f64; 4] {
    let [value, low, high] =
        [value, "low", "high"].map(|name| numbers(report, &format!("{table}.{name}"))[0]);
    [truth, value, low, high]
}

#[test]
fn calibration_gains_and_net_benefit_cover_with_and_without_groups() {
    let top = 1.0 / (1.0 + (3.0 - probit(0.8)).exp());
    let capture = mean_over_risks(|p| f64::from(p > top) * p) / mean_over_risks(|p| p);
    let benefit = mean_over_risks(|p| f64::from(p >= 0.1) * (p - (1.0 - p) / 9.0));
    for size in [1, 5] {
        let judged = |judge: fn(&mut limen::Context, &Predictions, &str) -> _, options, random: &mut _| {
            limen::Result::<Report>::unwrap(judge(&mut context(""), &true_risks(800, size, random), options))
        };
        for (truth, name) in [(1.0, "slope"), (0.0, "intercept")] {
            assert_covers(300, 1.2, |random| {
                let own = metrics(
                    &judged(limen::calibration, "", random),
                    &format!("{name} {name}_low {name}_high"),
                );
                [truth, own[0], own[1], own[2]]
            });
        }
        assert_covers(300, 1.3, |random| {
            first_row(capture, &judged(limen::gains, "bins=5", random), "gains", "capture")
        });
        assert_covers(300, 1.2, |random| {
            first_row(benefit, &judged(limen::benefit, "at=[0.1]", random), "benefit", "net_benefit")
        });
    }
}

#[test]
fn an_odds_ratio_covers_with_groups_weights_and_few_events() {
    for (role, recipe, size) in [
        ("", "logistic(firth=true)", 1),
        ("weight=w", "logistic(c=inf)", 1),
        ("group=g", "logistic(c=inf)", 6),
    ] {
        assert_covers(300, 1.25, |random| {
            let (mut columns, rarity) =
                ([(); 4].map(|()| Vec::new()), if role.is_empty() { 4.0 } else { 2.0 });
            for group in 0..420 / size {
                let (x, luck) = (normal(random), normal(random));
                for _ in 0..size {
                    let class = phi((luck + normal(random)) / SQRT_2) < 1.0 / (1.0 + (rarity - x).exp());
                    let cells = [x, 0.2 + phi(normal(random)), group as f64, class.into()];
                    columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
                }
            }
            let report = inspect(&fit(
                &table(&columns, &["x", "w", "g", "class"], &format!("features=[x] {role}")),
                recipe,
            ));
            let [value, low, high] = ["odds_ratio", "low", "high"]
                .map(|name| numbers(&report, &format!("coefficients.{name}"))[1].ln());
            [1.0, value, low, high]
        });
    }
}

/// Shuffling the only column leaves an AUC of a half.
#[test]
fn importance_covers() {
    let truth = classes(30, 270);
    let draw =
        |random: &mut ChaCha8Rng| table(&[shifted(&truth, 1.0, random), truth.clone()], &["x", "class"], "");
    let model = fit(&draw(&mut random(1000)), "lda");
    assert_covers(300, 1.25, |random| {
        let report = limen::importance(&mut context(""), &model, &draw(random), "").unwrap();
        first_row(phi(1.0 / SQRT_2) - 0.5, &report, "importance", "importance")
    });
}
