//! Prints the tables of `docs/imbalance.md`: sampling, weights and thresholds on the two public data sets.
//!
//! `cargo run --release --example imbalance`

use limen::{Context, Data, Result};

/// Each data set, with the learner that is tried on it and the cost of a false negative.
const PROBLEMS: [(&str, &str, f64); 2] = [("german_credit", "logistic(c=0.1)", 5.0), ("yeast4", "svm", 10.0)];

/// What stands before and after the learner. `COST` is the cost of a false negative.
const REMEDIES: [(&str, &str); 11] = [
    ("", ""),
    ("undersample", ""),
    ("smote", ""),
    ("adasyn", ""),
    ("ncr", ""),
    ("reweight", ""),
    ("reweight(positive=COST)", ""),
    ("", "threshold(fn_cost=COST)"),
    ("smote", "threshold(fn_cost=COST)"),
    ("", "calibrate | threshold(fn_cost=COST)"),
    ("reweight", "calibrate | threshold(fn_cost=COST)"),
];

const METRICS: [&str; 5] = ["auc", "recall", "fpr", "mean_probability", "expected_loss"];
const SEEDS: usize = 10;

fn load(name: &str) -> Result<Data> {
    let path = format!("{}/examples/data/{name}.csv", env!("CARGO_MANIFEST_DIR"));
    Ok(limen::read_data(&mut Context::new(), path, "")?.0)
}

/// One line of a table: the mean of each metric over the seeds, and the standard deviation of the loss.
fn line(data: &Data, learner: &str, cost: f64, (before, after): (&str, &str)) -> Result<String> {
    let steps: Vec<&str> = [before, learner, after].into_iter().filter(|step| !step.is_empty()).collect();
    let recipe = steps.join(" | ").replace("COST", &cost.to_string());
    let (context, mut reports) = (&mut Context::new(), Vec::new());
    for seed in 0..SEEDS {
        limen::set(context, &format!("seed={seed}"))?;
        let options = format!("folds=5 fn_cost={cost}");
        reports.push(limen::cv(context, data, &format!("standardize | {recipe}"), &options)?.1);
    }
    let mut line = format!("| `{}` |", recipe.replace('|', "\\|"));
    for name in METRICS {
        let Ok(values) = reports.iter().map(|report| report.number(name)).collect::<Result<Vec<_>>>() else {
            line += " |";
            continue;
        };
        let values = ndarray::Array1::from(values);
        line += &format!(" {:.3} ", values.mean().unwrap_or(f64::NAN));
        line += &if name == "expected_loss" { format!("± {:.3} |", values.std(1.0)) } else { "|".into() };
    }
    Ok(line)
}

fn main() -> Result<()> {
    for (name, learner, cost) in PROBLEMS {
        println!(
            "{name}\n\n| After `standardize` | {} |\n|---|{}",
            METRICS.join(" | "),
            "---|".repeat(METRICS.len())
        );
        let data = load(name)?;
        for remedy in REMEDIES {
            println!("{}", line(&data, learner, cost, remedy)?);
        }
        println!();
    }
    Ok(())
}

/// A sample of the lines. Another SIMD level may move a metric a little.
#[test]
fn the_manual_s_metrics_are_current() {
    let numbers = |line: &str| -> Vec<f64> { line.split(' ').filter_map(|word| word.parse().ok()).collect() };
    let (name, learner, cost) = PROBLEMS[0];
    for remedy in [REMEDIES[2], REMEDIES[7]] {
        let found = line(&load(name).unwrap(), learner, cost, remedy).unwrap();
        let recipe = found.split_inclusive("` |").next().unwrap();
        let stated =
            include_str!("../docs/imbalance.md").lines().find(|line| line.starts_with(recipe)).unwrap();
        assert!(
            numbers(stated).iter().zip(numbers(&found)).filter(|(a, b)| (*a - b).abs() < 0.005).count() == 6,
            "{found}"
        );
    }
}
