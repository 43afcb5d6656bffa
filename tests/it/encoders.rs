//! The steps that make numbers of missing values, ranks, levels, dates and text.

use crate::common::*;
use rand::RngExt;

const GAPS: &str = "x,colour,class\n1,red,no\n,red,yes\n3,,no\n8,blue,yes\n";

#[test]
fn impute_keeps_the_fact_that_a_value_was_missing() {
    let data = read(GAPS, "");
    for recipe in ["impute | standardize | logistic", "impute | log | logistic"] {
        let shown = transformed(recipe, &data);
        assert_eq!(
            [numbers(&shown, "rows.missing(x)"), numbers(&shown, "rows.missing(colour)")],
            [[0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]]
        );
    }
    assert!(
        scores(&fit(&data, "impute | naive_bayes(density=lognormal)"), &data)
            .iter()
            .all(|score| score.is_finite())
    );
    assert!(!json(&transformed("impute(indicators=false) | logistic", &data)).contains("missing("));
    assert_eq!(resample(&data, "impute | standardize | smote").0.features(), 2);
}

#[test]
fn coefficients_are_in_the_user_s_units_wherever_impute_stands() {
    let data = read(GAPS, "ignore=[colour]");
    for recipe in ["impute | standardize | logistic", "standardize | impute | logistic"] {
        let (model, rows) = (fit(&data, recipe), [[1.0, 0.0], [3.0, 1.0], [3.0, 0.0], [8.0, 0.0]]);
        let (per_unit, intercept) =
            (numbers(&inspect(&model), "weights.per_unit"), metrics(&inspect(&model), "intercept")[0]);
        assert_close(
            &scores(&model, &data),
            &rows.map(|[x, gap]| intercept + x * per_unit[0] + gap * per_unit[1]),
            1e-12,
        );
    }
}

#[test]
fn robust_scaling_uses_the_quartiles_and_quantile_gives_normal_scores() {
    let data = read("x,rare,class\n1,0,no\n2,0,no\n2,0,yes\n4,0,no\n100,5,yes\n", "");
    let robust = transformed("standardize(robust=true) | logistic", &data);
    assert_eq!(numbers(&robust, "rows.x"), [-0.5, 0.0, 0.0, 1.0, 49.0]);
    assert_close(&numbers(&robust, "rows.rare"), &[0.0, 0.0, 0.0, 0.0, 2.5], 1e-12);
    // R: qnorm(c(0.1, 0.4, 0.4, 0.7, 0.9))
    let wanted = [-1.281_551_565_5, -0.253_347_103_1, -0.253_347_103_1, 0.524_400_512_7, 1.281_551_565_5];
    assert_close(&numbers(&transformed("quantile | logistic", &data), "rows.x"), &wanted, 1e-9);
    let new = limen::transform(
        &mut context(""),
        &fit(&data, "quantile | logistic"),
        &read("x,rare\n-9,0\n3,0\n1e300,0\n", ""),
        "",
    );
    assert_close(
        &numbers(&show(&new.unwrap().0), "rows.x"),
        &[wanted[0], wanted[2].midpoint(wanted[3]), wanted[4]],
        1e-9,
    );
}

#[test]
fn a_level_becomes_its_smoothed_log_odds() {
    let data = read("kind,class\na,yes\na,yes\na,no\nb,no\nb,no\n,no\n", "");
    let new = read("kind,x\na,1\nb,1\n,1\nnew,1\n", "");
    let encoded =
        limen::transform(&mut context(""), &fit(&data, "target_encode(smooth=3) | logistic"), &new, "")
            .unwrap()
            .0;
    // Three more rows at the overall rate are one `yes` and two `no`.
    assert_close(
        &numbers(&show(&encoded), "rows.kind"),
        &[3.0 / 3.0, 1.0 / 4.0, 1.0 / 3.0, 1.0 / 2.0_f64].map(f64::ln),
        1e-12,
    );
}

#[test]
fn target_encoding_finds_real_levels_and_learns_nothing_from_a_row_s_own_class() {
    let mut random = random(4);
    let effects: Vec<f64> = (0..200).map(|_| 1.5 * normal(&mut random)).collect();
    let line = |row: usize| {
        let (shop, x) = (random.random_range(0..200), normal(&mut random));
        let is_positive = effects[shop] + x + normal(&mut random) > 1.5;
        format!("r{row},n{},s{shop},{x},{}\n", random.random_range(0..1000), u8::from(is_positive))
    };
    let text = format!("row,noise,shop,x,class\n{}", (0..3000).map(line).collect::<String>());
    let auc = |features: &str| {
        let data = read(&text, &format!("features=[{features}]"));
        metrics(&cv(&data, "target_encode | standardize | logistic", "folds=4").1, "auc")[0]
    };
    assert_close(&[auc("row, x"), auc("noise, x")], &[auc("x"); 2], 0.005);
    assert!(auc("shop, x") > auc("x") + 0.12);
}

#[test]
fn dates_become_their_parts_and_the_days_between_them() {
    let data = read(
        "opened,paid,x,class\n2024-01-01,2024-02-29 18:00,1,no\n2023-12-31,2024-01-01 06:00,2,yes\n",
        "",
    );
    let names = |recipe| {
        let data = limen::transform(&mut context(""), &fit(&data, recipe), &data, "").unwrap();
        (texts(&data.1, "columns.name").join(" "), data.0.values().unwrap().to_vec())
    };
    let (all, values) = names("dates | logistic");
    assert_eq!(all, "x month(opened) weekday(opened) month(paid) weekday(paid) hour(paid)");
    assert_eq!(values, [1.0, 1.0, 1.0, 2.0, 4.0, 18.0, 2.0, 12.0, 7.0, 1.0, 1.0, 6.0]);
    assert_eq!(
        names("dates(since=opened, parts=[]) | logistic"),
        ("x days(paid since opened)".into(), vec![1.0, 59.75, 2.0, 1.25])
    );
    assert_eq!(
        names("dates(columns=[opened], parts=[year], since=2024-01-01) | logistic").1,
        [1.0, 2024.0, 0.0, 2.0, 2023.0, -1.0]
    );
    assert_fails(
        limen::fit(
            &mut context(""),
            &read("d,class\n2024-01-01,a\n2024-01-02,b\n", "features=[d]"),
            "svm",
            "",
        ),
        &["`dates`"],
    );
    assert_fails(limen::fit(&mut context(""), &data, "dates(columns=[x]) | svm", ""), &["`x` holds numbers"]);
}

const MESSAGES: &str =
    "note,size,kind,class\nWin win a prize,2,a,spam\ncall me,4,b,ham\n,6,,ham\nCall to win,8,a,spam\n";

#[test]
fn words_are_counted_by_the_vocabulary_of_the_training_rows() {
    let (data, new) =
        (read(MESSAGES, "text=[note]"), read("note,size,kind\n\"WIN, new words! win; call\",1,b\n", ""));
    let made = |recipe: &str| {
        let (data, report) = limen::transform(&mut context(""), &fit(&data, recipe), &new, "").unwrap();
        let names = texts(&report, "columns.name");
        data.entries()
            .map(|(_, column, value)| format!("{}={value:.4}", names[column]))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(made("words | logistic"), "size=1.0000 kind=b=1.0000 note:call=1.0000 note:win=2.0000");
    assert_eq!(
        made("minmax | words(tfidf=true) | logistic"),
        "size=-0.1667 kind=b=1.0000 note:call=0.4472 note:win=0.8944"
    );
    let terms = |recipe| numbers(&inspect(&fit(&data, recipe)), "weights.weight").len() - 3;
    assert_eq!(
        ["words | logistic", "words(min_rows=2) | logistic", "words(ngrams=2) | logistic"].map(terms),
        [5, 2, 10]
    );
    // scikit-learn's TfidfVectorizer gives these for the first row.
    let first =
        limen::transform(&mut context(""), &fit(&data, "words(tfidf=true) | logistic"), &data, "").unwrap().0;
    assert_close(
        &first.entries().skip(2).take(2).map(|(.., value)| value).collect::<Vec<_>>(),
        &[0.535_566_27, 0.844_493_20],
        1e-7,
    );
}

#[test]
fn a_step_that_meets_raw_text_names_words() {
    let data = read(MESSAGES, "text=[note]");
    for recipe in ["svm", "naive_bayes", "impute | smote | words | svm", "poly | logistic"] {
        assert_fails(limen::fit(&mut context(""), &data, recipe, ""), &["`note`", "`words`"]);
    }
    let model = fit(&data, "impute | undersample | standardize | words | smote | linear_svm");
    assert_fails(
        limen::score_rows(&mut context(""), &mut Default::default(), &model, &[0.0; 3], 3),
        &["`predict`"],
    );
    let other = read(MESSAGES.replace("Win win", "A zebra").replace("Call to", "Bob to"), "text=[note]");
    assert!(
        evaluate(&predict(&model, &other), "")
            .warnings()
            .iter()
            .all(|warning| !warning.contains("training rows"))
    );
}

#[test]
fn many_levels_cost_only_what_they_hold() {
    let mut random = random(2);
    let mut rows = |count: usize, levels: usize| -> String {
        let line = |_| {
            let (shop, x) = (random.random_range(0..levels), normal(&mut random));
            format!("s{shop},{x},{}\n", u8::from(x + normal(&mut random) + (shop % 2) as f64 > 1.0))
        };
        format!("shop,x,class\n{}", (0..count).map(line).collect::<String>())
    };
    // As dense indicators, these would take 2.8 GB.
    let data = read(rows(30_000, 12_000), "");
    let small = &mut context("memory_mb=64");
    let model = limen::fit(small, &data, "standardize | logistic", "").unwrap().0;
    assert_eq!(limen::predict(small, &model, &data, "").unwrap().0.rows(), 30_000);

    let data = read(rows(900, 300), "");
    for recipe in ["logistic", "svm", "linear_svm"] {
        let model = fit(&data, recipe);
        let dense = limen::transform(&mut context(""), &model, &data, "").unwrap().0;
        assert!(dense.values().is_some());
        assert_close(&scores(&model, &data), &scores(&fit(&dense, recipe), &dense), 5e-3);
    }
}
