//! What every step must do. The recipes come from the table of steps, so a new step is tested once it is listed.

use crate::common::*;
use limen::{Context, Data, ErrorKind, Model};
use rand::{RngExt, SeedableRng, seq::SliceRandom};

/// These draw rows, or the order of rows, at random: a row of weight 2 is not the same as two rows. Nor is it
/// for samplers, which count rows, or for the steps that split them into folds.
const STOCHASTIC_STEPS: [&str; 10] =
    ["gaussian", "perceptron", "potential", "mlp", "rbf_network", "forest", "boost", "bag", "stack", "auto"];

fn kind(step: &str) -> String {
    limen::help(step).unwrap().value("kind").unwrap().as_text().unwrap().into()
}

/// A recipe for each step: with its defaults, and then with every other word that an option takes.
fn recipes(classes: usize) -> Vec<(String, String)> {
    recipes_with(classes, &[("trees", 40), ("members", 40)])
}

/// Steps that have one of the `fixed` options get its value.
fn recipes_with(classes: usize, fixed: &[(&str, usize)]) -> Vec<(String, String)> {
    let (steps, mut recipes) = (limen::help("").unwrap(), Vec::new());
    for (step, kind) in texts(&steps, "steps.step").into_iter().zip(texts(&steps, "steps.kind")) {
        if ["threshold", "one_class_svm"].contains(&step) && classes > 2 {
            continue;
        }
        let help = limen::help(step).unwrap();
        let [options, defaults, takes] =
            ["option", "default", "takes"].map(|column| texts(&help, &format!("options.{column}")));
        let own = fixed.iter().filter(|(option, _)| options.contains(option));
        let members = match (step, kind) {
            ("bag", _) => "tree,",
            (_, "ensemble") => "logistic, tree,",
            _ => "",
        };
        let fixed: String = own.map(|(option, value)| format!("{option}={value},")).collect();
        let fixed = format!("{members}{fixed}");
        let mut calls = vec![format!("{step}({fixed})")];
        for at in (0..options.len()).filter(|&at| takes[at].starts_with("one of")) {
            let words = takes[at].split('`').skip(1).step_by(2).filter(|word| *word != defaults[at]);
            // It differs only in size.
            let words = words.filter(|word| *word != "thorough");
            let needs = if options[at] == "firth" && classes > 2 { "multiclass=ovr," } else { "" };
            calls.extend(words.map(|word| format!("{step}({fixed}{needs}{}={word})", options[at])));
        }
        calls.extend((step == "logistic").then(|| "logistic(l1=0.5)".into()));
        let whole = |call| match kind {
            "learner" | "ensemble" => call,
            "transform" | "sampler" => format!("{call} | logistic"),
            "decision" => format!("linear_svm | {call}"),
            other => panic!("say where a {other} stands in a recipe"),
        };
        recipes.extend(calls.into_iter().map(|call| (step.to_string(), whole(call))));
    }
    recipes
}

/// How the column `colour` is written, since some steps need a column of their own type.
#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    Level,
    Date,
    Text,
}

fn spelling(step: &str) -> Spelling {
    match step {
        "dates" => Spelling::Date,
        "words" => Spelling::Text,
        _ => Spelling::Level,
    }
}

#[derive(Clone)]
struct Row {
    numbers: Vec<f64>,
    colour: &'static str,
    spelling: Spelling,
    class: usize,
    weight: f64,
}

/// Synthetic classes of decreasing size, each high in a column of its own. The numbers suit every density.
fn rows(count: usize, width: usize, classes: usize) -> Vec<Row> {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64((count + classes) as u64);
    let row = |at: usize| {
        let class = [0, 1, 2, 0, 0, 1, 0][at % 7] % classes;
        let number = |column| random.random_range(0.1..1.0) + if column == class { 2.0 } else { 0.0 };
        let numbers = (0..width).map(number).collect();
        Row { numbers, colour: ["red", "blue"][at / 7 % 2], spelling: Spelling::Level, class, weight: 1.0 }
    };
    (0..count).map(row).collect()
}

fn rows_for(step: &str, count: usize, width: usize, classes: usize) -> Vec<Row> {
    changed(&rows(count, width, classes), |_, row| row.spelling = spelling(step))
}

fn named(rows: &[Row], classes: [&str; 3], options: &str) -> Data {
    let names: String = (0..rows[0].numbers.len()).map(|column| format!("x{column},")).collect();
    let line = |row: &Row| {
        let numbers: String = row.numbers.iter().map(|number| format!("{number:?},")).collect();
        let colour = match row.spelling {
            Spelling::Level => row.colour.into(),
            Spelling::Date => format!("2025-0{}-15", row.colour.len()),
            Spelling::Text => format!("it is {}", row.colour),
        };
        format!("{numbers}{colour},{},{}\n", row.weight, classes[row.class])
    };
    let lines: String = rows.iter().map(line).collect();
    let text = if rows[0].spelling == Spelling::Text { "text=[colour]" } else { "" };
    let options = format!("weight=w features=[{names}colour] {text} {options}");
    read(format!("{names}colour,w,class\n{lines}"), &options)
}

fn table(rows: &[Row]) -> Data {
    named(rows, ["0", "1", "2"], "")
}

fn changed(rows: &[Row], change: impl Fn(usize, &mut Row)) -> Vec<Row> {
    let mut rows = rows.to_vec();
    rows.iter_mut().enumerate().for_each(|(at, row)| change(at, row));
    rows
}

/// Runs `check` on every recipe, with two classes and with three.
fn for_all(check: impl Fn(&str, &str, &[Row])) {
    for classes in [2, 3] {
        for (step, recipe) in recipes(classes) {
            println!("{recipe}, {classes} classes");
            check(&step, &recipe, &rows_for(&step, 42, 4, classes));
        }
    }
}

/// The fraction of the rows that the model classifies correctly.
fn accuracy(model: &Model, rows: &[Row]) -> f64 {
    let predictions = predict(model, &table(rows));
    predictions.labels().zip(rows).filter(|(label, row)| *label == Some(row.class)).count() as f64
        / rows.len() as f64
}

#[test]
fn the_same_seed_gives_the_same_bits_on_any_number_of_threads() {
    for classes in [2, 3] {
        // Enough rows for the work to be split between threads.
        for (step, recipe) in recipes_with(
            classes,
            &[("epochs", 2), ("centers", 8), ("trees", 6), ("members", 3), ("rounds", 8)],
        ) {
            let data = table(&rows_for(&step, if step == "auto" { 300 } else { 4200 }, 6, classes));
            let [one, three] = [1, 3].map(|threads| {
                let context = &mut context(&format!("seed=7 threads={threads}"));
                let model = limen::fit(context, &data, &recipe, "").unwrap().0;
                (bytes(&model), limen::predict(context, &model, &data, "").unwrap().0.scores().to_owned())
            });
            assert!(one == three, "{recipe}");
        }
    }
}

#[test]
fn raw_rows_get_the_same_bits_with_no_allocation_once_warm() {
    let (context, mut scorer) =
        (std::cell::RefCell::new(context("")), std::cell::RefCell::new(limen::Scorer::default()));
    let check = |recipe: &str, data: &Data, values: &[f64]| {
        let (model, context, scorer) =
            (fit(data, recipe), &mut *context.borrow_mut(), &mut *scorer.borrow_mut());
        let batch = predict(&model, data);
        limen::score_rows(context, scorer, &model, values, data.features()).unwrap();
        let again = allocation_counter::measure(|| {
            limen::score_rows(context, scorer, &model, values, data.features()).unwrap()
        });
        assert_eq!(again.count_total, 0, "{recipe}");
        assert!(batch.scores().iter().eq(scorer.scores()), "{recipe}");
        assert!(batch.probabilities().into_iter().flatten().eq(scorer.probabilities()), "{recipe}");
        assert!(batch.labels().flatten().eq(scorer.labels().iter().copied()), "{recipe}");

        let (width, stored) = (data.features(), || (0..values.len()).filter(|&at| values[at] != 0.0));
        let (indices, entries): (Vec<_>, Vec<_>) = stored().map(|at| (at % width, values[at])).unzip();
        let mut starts = vec![0; data.rows() + 1];
        stored().for_each(|at| starts[at / width + 1..].iter_mut().for_each(|start| *start += 1));
        let sparse = limen::SparseMatrix::new(
            limen::Compression::Rows,
            (data.rows(), width),
            &starts,
            &indices,
            &entries,
        );
        let mut score = || limen::score_sparse_rows(context, scorer, &model, &sparse).unwrap();
        score();
        assert_eq!(allocation_counter::measure(score).count_total, 0, "{recipe}");
        assert!(batch.scores().iter().eq(scorer.scores()), "{recipe}");
        assert!(batch.probabilities().into_iter().flatten().eq(scorer.probabilities()), "{recipe}");
    };
    for_all(|step, recipe, rows| {
        // A row of numbers cannot hold text.
        if spelling(step) != Spelling::Text {
            check(recipe, &table(rows), table(rows).values().unwrap())
        }
    });
    // Several blocks of support vectors, and then sparse ones.
    let many = table(&rows(700, 20, 3));
    for recipe in ["svm(gamma=2)", "svm(kernel=poly, c=1e-6)", "standardize | gaussian(centers=120) | svm"] {
        check(recipe, &many, many.values().unwrap());
    }
    let line = |row: usize| format!("{} {}:1 {}:0.{row}\n", row % 2, 1 + row % 17, 18 + row % 23);
    let sparse = read((0..700).map(line).collect::<String>(), "format=libsvm");
    let mut values = vec![0.0; 700 * 40];
    sparse.entries().for_each(|(row, column, value)| values[row * 40 + column] = value);
    for recipe in ["standardize | svm", "potential(epochs=3)", "logistic", "naive_bayes(density=multinomial)"]
    {
        check(recipe, &sparse, &values);
    }

    // A row that a step refuses gets the error of `predict`.
    let data = table(&rows(42, 2, 2));
    for (recipe, bad, words) in [
        ("svm", [f64::NAN, 1.0, 0.0], "missing value"),
        ("gaussian | naive_bayes", [1.0, 1.0, f64::NAN], "missing value"),
        ("log | naive_bayes", [-1.0, 1.0, 0.0], "`log` cannot take"),
        ("naive_bayes(density=poisson)", [1.0, -1.0, 0.0], "from 0 up"),
        ("poly | logistic", [1e200, 1.0, 0.0], "too large"),
        ("naive_bayes", [1.0, 1.0, 2.0], "`code`"),
        ("naive_bayes", [f64::INFINITY, 1.0, 0.0], "finite"),
    ] {
        let values = [[1.0, 1.0, -1.0], bad].concat();
        assert_fails(
            limen::score_rows(&mut Context::new(), scorer.get_mut(), &fit(&data, recipe), &values, 3),
            &[words, "row 2"],
        );
    }
}

#[test]
fn a_reloaded_model_scores_and_reports_as_before() {
    for_all(|_, recipe, rows| {
        let (data, model) = (table(rows), fit(&table(rows), recipe));
        let reloaded = limen::model_from_bytes(&mut context(""), &bytes(&model)).unwrap();
        let all_of = |model| [json(&inspect(model)), json(&show_predictions(&predict(model, &data)))];
        assert_eq!((all_of(&reloaded), bytes(&reloaded)), (all_of(&model), bytes(&model)));
    });
}

#[test]
fn a_row_of_weight_0_has_no_effect() {
    for_all(|_, recipe, rows| {
        let absurd = |_, row: &mut Row| {
            *row = Row { numbers: vec![-1e9; 4], colour: "green", weight: 0.0, ..*row };
        };
        let padded = table(&[&changed(&rows[..5], absurd), rows].concat());
        assert_eq!(
            scores(&fit(&padded, recipe), &table(rows)),
            scores(&fit(&table(rows), recipe), &table(rows))
        );
    });
}

#[test]
fn a_row_of_count_2_is_the_row_twice() {
    for_all(|step, recipe, rows| {
        let counts_rows = ["sampler", "decision"].contains(&kind(step).as_str()) && step != "reweight";
        if counts_rows
            || step == "target_encode"
            || STOCHASTIC_STEPS.contains(&step)
            || recipe.contains("sigmoid")
        {
            return;
        }
        let heavy = changed(rows, |at, row| row.weight = if at < 9 { 2.0 } else { 1.0 });
        let [heavy, twice] = [heavy, [rows, &rows[..9]].concat()]
            .map(|train| fit(&named(&train, ["0", "1", "2"], "weight_type=count"), recipe));
        assert_close(&scores(&heavy, &table(rows)), &scores(&twice, &table(rows)), 5e-3);
    });
}

#[test]
fn where_equal_rows_disagree_the_heavier_wins() {
    for_all(|_, recipe, rows| {
        // No kernel that breaks Mercer's condition promises this, nor does a model of one class.
        // And out of the bag, a row is scored by its lighter copy.
        if ["sigmoid", "one_class", "balanced=true"].iter().any(|word| recipe.contains(word)) {
            return;
        }
        let classes = rows.iter().map(|row| row.class).max().unwrap() + 1;
        let light = changed(rows, |_, row| (row.class, row.weight) = ((row.class + 1) % classes, 0.01));
        let heavy = changed(rows, |_, row| row.weight = 5.0);
        assert!(accuracy(&fit(&table(&[light, heavy].concat()), recipe), rows) > 0.9);
    });
}

#[test]
fn a_row_scores_the_same_in_any_order_and_any_batch() {
    for_all(|_, recipe, rows| {
        let (model, mut order) = (fit(&table(rows), recipe), (0..rows.len()).collect::<Vec<_>>());
        order.shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64(1));
        let all = predict(&model, &table(rows));
        for chosen in [&order[..], &order[..1], &order[5..22]] {
            let some: Vec<Row> = chosen.iter().map(|&at| rows[at].clone()).collect();
            assert_eq!(
                score_table(&predict(&model, &table(&some))),
                score_table(&all).select(ndarray::Axis(0), chosen)
            );
        }
    });
}

#[test]
fn the_names_of_two_classes_change_nothing() {
    for (step, recipe) in recipes(2) {
        let rows = rows_for(&step, 42, 4, 2);
        let [first, second] = [["a", "z", ""], ["z", "a", ""]].map(|names| {
            let data = named(&rows, names, &format!("positive={}", names[1]));
            scores(&fit(&data, &recipe), &data)
        });
        assert_eq!(first, second, "{recipe}");
    }
}

#[test]
fn constant_columns_and_repeated_rows_do_no_harm() {
    for_all(|_, recipe, rows| {
        // Condensing leaves what 1-NN needs, which of classes so far apart is one row. A model of one class leaves some out.
        if ["sigmoid", "cnn(", "oss(", "one_class"].iter().any(|word| recipe.contains(word)) {
            return;
        }
        let constant = changed(rows, |_, row| (row.numbers[3], row.colour) = (0.5, "red"));
        for rows in [rows.to_vec(), constant, [rows; 3].concat()] {
            assert!(accuracy(&fit(&table(&rows), recipe), &rows) > 0.9);
        }
    });
}

/// Every score and probability of a fit is a number, unless the fit is refused with a data error.
fn is_finite_or_refused(rows: &[Row], recipe: &str) -> bool {
    let (data, context) = (table(rows), &mut context(""));
    let scored = limen::fit(context, &data, recipe, "").and_then(|(model, _)| {
        limen::inspect(context, &model, "")?;
        limen::predict(context, &model, &data, "")
    });
    match scored {
        Ok((scored, _)) => {
            let probabilities = scored.probabilities().into_iter().flatten().copied();
            assert!(scored.scores().iter().copied().chain(probabilities).all(f64::is_finite));
            true
        }
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::Data, "{error}");
            false
        }
    }
}

#[test]
fn identical_rows_and_classes_of_one_row_still_give_a_model() {
    for_all(|step, recipe, rows| {
        let identical = changed(rows, |_, row| (row.numbers, row.colour) = (vec![0.5; 4], "red"));
        assert!(is_finite_or_refused(&identical, recipe));
        // A class's only row cannot be held out.
        assert_eq!(is_finite_or_refused(&rows[..3], recipe), kind(step) != "decision");
    });
}

#[test]
fn there_may_be_more_columns_than_rows() {
    for classes in [2, 3] {
        for (step, recipe) in recipes(classes) {
            println!("{recipe}, {classes} classes");
            assert!(is_finite_or_refused(&rows_for(&step, 7, 30, classes), &recipe));
        }
    }
}

#[test]
fn extreme_values_and_weights_give_numbers_or_a_clear_error() {
    for_all(|_, recipe, rows| {
        for factor in [1e-300, 1e-30, -1e9, 1e30, 1e300] {
            is_finite_or_refused(&changed(&rows[..14], |_, row| row.numbers[0] *= factor), recipe);
        }
        for weight in [1e-300, 1e100] {
            is_finite_or_refused(&changed(&rows[..14], |at, row| row.weight = [weight, 1.0][at % 2]), recipe);
        }
    });
}

#[test]
fn sparse_rows_score_as_their_dense_copy() {
    for_all(|step, recipe, rows| {
        // A sparse file holds only numbers.
        if spelling(step) != Spelling::Level {
            return;
        }
        let has_logarithms = recipe.starts_with("log(") || recipe.contains("lognormal");
        let rows = changed(rows, |at, row| row.numbers[at % 4] *= if has_logarithms { 1.0 } else { 0.0 });
        let [dense, sparse] = [false, true].map(|is_sparse| {
            let line = |row: &Row| {
                let cell = |(at, x)| if is_sparse { format!(" {}:{x}", at + 1) } else { format!(" {x}") };
                format!("{}{}\n", row.class, row.numbers.iter().enumerate().map(cell).collect::<String>())
            };
            read(rows.iter().map(line).collect::<String>(), if is_sparse { "" } else { "label=1" })
        });
        let [of_dense, of_sparse] = [&dense, &sparse].map(|data| fit(data, recipe));
        for model in [&of_dense, &of_sparse] {
            assert_close(&scores(model, &sparse), &scores(model, &dense), 1e-4);
        }
        // These depend on the origin, and sparse rows are not centred.
        if !["perceptron", "mlp", "potential", "auto"].iter().any(|step| recipe.starts_with(step)) {
            assert_close(&scores(&of_sparse, &sparse), &scores(&of_dense, &dense), 5e-3);
        }
    });
}

#[test]
fn contributions_add_up_to_the_score_and_training_rows_have_not_drifted() {
    for_all(|_, recipe, rows| {
        let (data, context) = (table(rows), &mut context(""));
        let model = fit(&data, recipe);
        let report = limen::explain(context, &model, &data, "row=3").unwrap();
        let sum = report.number("base").unwrap()
            + numbers(&report, "contributions.contribution").iter().sum::<f64>();
        let highest = score_table(&predict(&model, &data)).row(2).fold(f64::MIN, |most, &own| most.max(own));
        assert_close(&[sum, report.number("score").unwrap()], &[highest; 2], 1e-9 * highest.abs().max(1.0));
        assert_eq!(texts(&report, "contributions.feature").len(), 5);
        assert_close(
            &numbers(&limen::drift(context, &model, &data, "").unwrap(), "drift.psi"),
            &[0.0; 5],
            1e-9,
        );
    });
}

#[test]
fn help_explains_every_name_that_a_model_reports() {
    let unknown = std::cell::RefCell::new(std::collections::BTreeSet::new());
    for_all(|_, recipe, rows| unknown.borrow_mut().extend(unexplained(&inspect(&fit(&table(rows), recipe)))));
    assert!(unknown.borrow().is_empty(), "{unknown:?}");
}
