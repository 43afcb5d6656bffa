//! The page that `report` writes.

use limen::{Context, Data, Report, Result};

use crate::common::*;

fn written(write: impl FnOnce(&mut Context, &str) -> Result<Report>) -> (String, Report) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("page.html");
    let report = write(&mut Context::new(), &format!("out='{}'", path.display())).unwrap();
    (std::fs::read_to_string(path).unwrap(), report)
}

fn page(recipe: &str, data: &Data, options: &str) -> (String, Report) {
    let (train, test, _) = limen::split(&mut context(""), data, "test=0.5").unwrap();
    written(|context, out| {
        limen::html_report(context, &fit(&train, recipe), &test, &format!("{out} {options}"))
    })
}

fn headings(page: &str) -> Vec<&str> {
    page.split("<h2>").skip(1).map(|rest| rest.split_once('<').unwrap().0).collect()
}

#[test]
fn it_has_every_part_and_needs_no_other_file() {
    let (page, _) = page(
        "standardize | logistic(c=0.05) | threshold(fn_cost=5)",
        &read(example("german_credit"), ""),
        "",
    );
    let parts =
        ["Figures", "Curves", "Calibration", "Gains", "Importance", "Segments", "Drift", "Model", "Data"];
    assert!(
        parts.iter().chain(&["To repeat this"]).all(|part| headings(&page).contains(part)),
        "{:?}",
        headings(&page)
    );
    assert_eq!(page.matches("<svg").count(), 8);
    assert!(!["src=", "href=", "<script", "@import"].iter().any(|link| page.contains(link)));
    // Inline pictures share one space of ids.
    let ids: Vec<_> = page.split(" id=\"").skip(1).map(|rest| rest.split_once('"').unwrap().0).collect();
    assert_eq!(ids.iter().collect::<std::collections::HashSet<_>>().len(), ids.len());
}

#[test]
fn its_first_sentence_says_whether_the_model_is_of_use() {
    let credit = read(example("german_credit"), "");
    let verdict = |recipe, options| text(&page(recipe, &credit, options).1, "verdict").to_string();
    assert!(
        verdict("standardize | logistic | threshold(fn_cost=2)", "")
            .starts_with("At these costs the model is of use")
    );
    assert!(
        verdict("standardize | logistic", "fn_cost=20").starts_with("At these costs the model is of no use")
    );
    assert!(verdict("standardize | linear_svm", "").contains("depends on costs"));
    let (page, own) =
        written(|context, out| limen::html_report(context, &fit(&credit, "tree"), &credit, out));
    assert!(
        text(&own, "verdict").starts_with("These are the model's training rows")
            && headings(&page)[0] == "Warnings"
    );
}

#[test]
fn predictions_labels_and_many_classes_get_the_parts_that_apply() {
    let labels = column(&read("guess,class\na,a\nb,a\nb,b\na,a\n", ""), "column=guess");
    let (of_labels, _) = written(|context, out| limen::html_report_of_predictions(context, &labels, out));
    assert!(headings(&of_labels).contains(&"Figures") && !headings(&of_labels).contains(&"Gains"));
    let (of_three, report) = page("lda", &read(example("clusters"), ""), "");
    assert!(headings(&of_three).contains(&"Importance") && text(&report, "verdict").contains("rightly"));
}

#[test]
fn it_stays_small_and_a_user_s_text_stays_text() {
    let random = &mut random(0);
    let names: String = (0..40).map(|at| format!("<script>{at}{},", "&".repeat(500))).collect();
    let line = |row: usize| {
        let cells: String =
            (0..40).map(|_| format!("{:.3},", normal(random) + f64::from(row.is_multiple_of(9)))).collect();
        format!(
            "{cells}</svg><i>{},{}\n",
            row % 900,
            if row.is_multiple_of(9) { "<b>" } else { "\u{202e}no" }
        )
    };
    let data =
        read(format!("{names}shop,class\n{}", (0..5400).map(line).collect::<String>()), "categorical=[shop]");
    let (page, _) = page("naive_bayes", &data, "by=shop");
    assert!(page.len() < 2_000_000 && page.contains("&lt;script&gt;"), "{}", page.len());
    assert!(!["<script", "<b>", "<i>", "\u{202e}"].iter().any(|markup| page.contains(markup)));
}

#[test]
fn the_class_can_be_the_segment() {
    let (page, _) = page("naive_bayes", &read(example("yeast4"), ""), "by=class");
    assert!(headings(&page).contains(&"Segments"));
}
