//! No row is tested by a model that has seen it, a copy of it, or a row that was made from it.

use std::collections::HashMap;

use limen::{Data, Report};

use crate::common::*;

/// This learner memorises its training rows.
const MEMORISER: &str = "svm(gamma=100, c=10)";

/// Noise in `x` and `y`, with each row written as often as `copies` says for its class.
fn noise(rows: usize, copies: [usize; 2]) -> String {
    let mut random = random(1);
    let line = |row: usize| {
        let class = usize::from(row.is_multiple_of(4));
        format!("r{row},{},{},{class}\n", normal(&mut random), normal(&mut random)).repeat(copies[class])
    };
    format!("name,x,y,class\n{}", (0..rows).map(line).collect::<String>())
}

fn warns_of_training_rows(report: &Report) -> bool {
    report.warnings().iter().any(|warning| warning.contains("training rows"))
}

#[test]
fn resampled_data_is_never_split() {
    let (resampled, _) = resample(&read(noise(80, [1, 1]), "ignore=name"), "standardize | smote");
    let context = &mut context("");
    assert_fails(limen::split(context, &resampled, ""), &["`resample`", "split original"]);
    assert_fails(
        limen::cv(context, &resampled, "svm", ""),
        &["`cv original with standardize | smote | svm`"],
    );
    assert_fails(limen::bootstrap(context, &resampled, "svm", ""), &["`bootstrap original with"]);
    assert_fails(limen::tune(context, &resampled, "svm(c=try(1, 2))", ""), &["`tune original with"]);
    for recipe in ["svm | calibrate", "svm | threshold(fn_cost=5)"] {
        assert_fails(
            limen::fit(context, &resampled, recipe, ""),
            &["`resample`", &format!("smote | {recipe}`")],
        );
    }
    let twice = resample(&resampled, "tomek").0;
    assert_fails(limen::cv(context, &twice, "svm", ""), &["standardize | smote | tomek | svm"]);
    assert_warns(
        &evaluate(&predict(&fit(&resampled, "svm | threshold(score=0.5)"), &resampled), ""),
        "`resample`",
    );
}

#[test]
fn copies_of_a_row_stay_together() {
    for (copies, options) in [([1, 3], "ignore=name"), ([6, 6], "ignore=name"), ([1, 3], "id=name")] {
        let data = read(noise(160, copies), options);
        let validations = [
            cv(&data, MEMORISER, "folds=4").1,
            limen::bootstrap(&mut context(""), &data, MEMORISER, "rounds=4").unwrap().1,
            limen::split(&mut context(""), &data, "test=0.5")
                .map(|(train, test, _)| evaluate(&predict(&fit(&train, MEMORISER), &test), ""))
                .unwrap(),
        ];
        for report in validations {
            assert!(report.number("auc").unwrap() < 0.65, "{copies:?} {options}: {report}");
            assert!(report.number("auc_low").unwrap() < 0.5);
        }
        let slope =
            numbers(&inspect(&fit(&data, &format!("{MEMORISER} | calibrate"))), "calibration.slope")[0];
        assert!(slope < 1.0, "the inner folds leak: {slope}");
    }
    let leave_one_out = cv(&read(noise(20, [1, 3]), "ignore=name"), "svm", "folds=rows").1;
    assert_eq!(leave_one_out.table("folds").unwrap().rows(), 20);
}

#[test]
fn groups_alone_decide_where_they_are_given() {
    let lines = noise(40, [1, 4])
        .lines()
        .enumerate()
        .map(|(at, line)| format!("{},{line}\n", if at == 0 { "g".into() } else { at.to_string() }))
        .collect::<String>();
    assert!(cv(&read(lines, "ignore=name group=g"), MEMORISER, "folds=4").1.number("auc").unwrap() > 0.95);
}

#[test]
fn an_id_that_repeats_is_the_group() {
    let mut random = random(2);
    let line = |row: usize| {
        format!(
            "{},{},{}\n",
            if row < 6 { "NA".into() } else { format!("p{}", row % 20) },
            normal(&mut random),
            row % 2
        )
    };
    let data = read(format!("patient,x,class\n{}", (0..66).map(line).collect::<String>()), "id=patient");
    let (shown, mut fold_of) =
        (show_predictions(&cv(&data, "naive_bayes", "folds=groups").0), HashMap::new());
    for (id, fold) in texts(&shown, "rows.id").into_iter().zip(numbers(&shown, "rows.fold")).skip(6) {
        assert_eq!(*fold_of.entry(id).or_insert(fold), fold);
    }
    assert_eq!(
        numbers(&shown, "rows.fold").into_iter().fold(0.0, f64::max),
        26.0,
        "a row with no id is by itself"
    );
}

#[test]
fn copies_that_come_by_chance_leave_the_folds_as_they_are() {
    let folds = |data: &Data| numbers(&show_predictions(&cv(data, "naive_bayes", "folds=5").0), "rows.fold");
    for columns in [1, 3, 8] {
        let mut random = random(columns);
        let mut cells = |class: usize| {
            (0..columns)
                .map(|_| format!("{},", u8::from(normal(&mut random) + 0.5 * class as f64 > 0.0)))
                .collect::<String>()
        };
        let lines: Vec<String> = (0..500)
            .map(|row| usize::from(row % 10 == 0))
            .map(|class| format!("{}{class}\n", cells(class)))
            .collect();
        let distinct: String = lines.iter().enumerate().map(|(row, line)| format!("{row},{line}")).collect();
        let [alike, distinct] = [(lines.concat(), columns + 1), (distinct, columns + 2)]
            .map(|(text, label)| read(text, &format!("label={label}")));
        assert!(folds(&alike) == folds(&distinct), "{columns} columns");
    }
}

#[test]
fn metrics_on_the_training_rows_get_a_warning() {
    let text = noise(200, [1, 1]);
    let data = read(&text, "ignore=name");
    let (train, test, _) = limen::split(&mut context(""), &data, "").unwrap();
    let model = fit(&train, "standardize | logistic");
    let saved = limen::model_from_bytes(&mut context(""), &bytes(&model)).unwrap();
    let warns = |model, data| warns_of_training_rows(&evaluate(&predict(model, data), ""));
    assert_eq!([warns(&model, &train), warns(&saved, &train), warns(&model, &data)], [true; 3]);
    assert_eq!([warns(&model, &test), warns(&saved, &test)], [false; 2]);

    let tuned = limen::tune(&mut context(""), &data, "logistic(c=try(1, 2))", "").unwrap().0;
    let (header, body) = text.split_once('\n').unwrap();
    let reversed =
        read(format!("{header}\n{}", body.lines().rev().collect::<Vec<_>>().join("\n")), "ignore=name");
    assert!(warns(&tuned, &reversed) && warns(&tuned, &test));
    assert!(!warns_of_training_rows(&cv(&data, "logistic", "").1));
}

#[test]
fn test_rows_that_equal_training_rows_by_chance_are_not_training_rows() {
    for table in [
        "x,n,class\n1,30,1\n0,10,1\n1,25,0\n0,135,0\n".to_owned(),
        format!("x,n,class\n{}", ["1,1,1\n0,1,0\n", "0,1,1\n1,1,0\n0,1,0\n"].concat().repeat(20)),
    ] {
        let (train, test, _) = limen::split(&mut context(""), &read(table, "count=n"), "").unwrap();
        let model = fit(&train, "logistic");
        assert_eq!(
            [&train, &test].map(|data| warns_of_training_rows(&evaluate(&predict(&model, data), ""))),
            [true, false]
        );
    }
}
