//! The SVG files: well formed, small, and true to what they show.

use crate::common::*;
use limen::{Context, Data, Model, Report, Result};
use roxmltree::Document;

/// The file that `draw` writes when it is given the option that names it, and its report.
fn drawn(option: &str, draw: impl FnOnce(&mut Context, &str) -> Result<Report>) -> Result<(String, Report)> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plot.svg");
    let report = draw(&mut Context::new(), &format!("{option}='{}'", path.display()))?;
    Ok((std::fs::read_to_string(path).unwrap(), report))
}

fn regions(model: &Model, data: &Data, options: &str) -> Result<(String, Report)> {
    drawn("out", |context, out| limen::plot(context, model, data, &format!("{options} {out}")))
}

fn labels(svg: &str) -> Vec<String> {
    let document = Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap_or_default().trim().into()).collect()
}

/// For each path inside a panel whose `attribute` has this `value`: where its commands `M` and `L` lead, in pixels.
fn paths(svg: &str, attribute: &str, value: &str) -> Vec<Vec<[f64; 2]>> {
    let document = Document::parse(svg).unwrap();
    let layers = document
        .descendants()
        .filter(|node| node.has_attribute("clip-path"))
        .flat_map(|node| node.children());
    let place = |command: &str| [0, 1].map(|at| command.split([' ', 'm']).nth(at).unwrap().parse().unwrap());
    let places = |data: &str| data.split(['M', 'L']).skip(1).map(place).collect();
    layers
        .filter(|node| node.attribute(attribute) == Some(value))
        .map(|node| places(node.attribute("d").unwrap()))
        .collect()
}

/// The value at a pixel across a panel, for data from 0 to `high`.
fn x_value(pixel: f64, high: f64) -> f64 {
    (pixel / 400.0 * 1.06 - 0.03) * high
}

#[test]
fn a_long_curve_makes_a_small_file_with_the_right_area() {
    let (mut random, truth) =
        (random(1), (0..100_000).map(|row| f64::from(row % 5 == 0)).collect::<Vec<_>>());
    let predictions =
        imported(&truth.iter().map(|class| class + normal(&mut random)).collect::<Vec<_>>(), &truth, "");
    let named = [("p", &predictions)];
    let (roc, _) = drawn("plot", |context, options| limen::roc(context, &named, options)).unwrap();
    let (pr, _) = drawn("plot", |context, options| limen::pr(context, &named, options)).unwrap();
    let area = |svg: &str| {
        let curve = paths(svg, "stroke", "#0072b2").remove(0);
        let strip = |pair: &[[f64; 2]]| {
            (pair[1][0] - pair[0][0]) / 400.0 * 1.06 * x_value(400.0 - pair[0][1].midpoint(pair[1][1]), 1.0)
        };
        curve.windows(2).map(strip).sum::<f64>()
    };
    assert_close(
        &[area(&roc), area(&pr)],
        &metrics(&evaluate(&predictions, ""), "auc average_precision"),
        1e-3,
    );
    assert!(roc.len() < 50_000 && pr.len() < 50_000, "{} and {}", roc.len(), pr.len());
    for label in
        ["False positive rate", "True positive rate", "convex hull", "chance", "equal loss", "least loss: p"]
    {
        assert!(labels(&roc).iter().any(|text| text.starts_with(label)), "{label}");
    }
}

const SQUARE: &str = "x,y,class\n0,0,no\n4,0,no\n4,10,no\n1,5,no\n8,5,yes\n10,0,yes\n10,10,yes\n";

#[test]
fn the_boundary_margins_and_support_vectors_lie_where_the_model_has_them() {
    let data = read(SQUARE, "");
    let (svg, report) =
        regions(&fit(&data, "svm(kernel=linear, c=inf) | threshold(score=0.5)"), &data, "").unwrap();
    let crossings_of_the_middle = |attribute, value| {
        let places = paths(&svg, attribute, value).remove(0);
        let crossing = places
            .windows(2)
            .filter(|pair| (pair[0][1] < 200.0) != (pair[1][1] < 200.0) && pair[0][0] == pair[1][0]);
        crossing
            .map(|pair| pair[0][0])
            .filter(|x| (0.0..400.0).contains(x))
            .map(|x| x_value(x, 10.0))
            .collect::<Vec<_>>()
    };
    assert_close(&crossings_of_the_middle("stroke-width", "1.2"), &[7.0], 0.01);
    assert_close(&crossings_of_the_middle("stroke-dasharray", "5 3"), &[8.0, 4.0], 0.01);
    assert_eq!(paths(&svg, "fill-opacity", "0")[0].len(), 3);
    assert!(report.warnings().is_empty());

    let (svg, report) = regions(&fit(&data, "svm"), &read(SQUARE.replace("8,5", "5,9"), ""), "").unwrap();
    assert_warns(&report, "support vectors are not marked");
    assert!(!labels(&svg).contains(&"support vector".into()));
}

#[test]
fn any_model_is_drawn_over_two_of_many_features() {
    let data = read(example("german_credit"), "");
    for recipe in
        ["naive_bayes", "log(offset=-0.9) | standardize | logistic", "naive_bayes | threshold(score=inf)"]
    {
        let (svg, _) = regions(&fit(&data, recipe), &data, "x=duration y=credit_amount").unwrap();
        assert!(
            ["duration", "credit_amount", "bad", "good"]
                .iter()
                .all(|&label| labels(&svg).contains(&label.into()))
        );
    }
    let model = fit(&data, "naive_bayes");
    assert_fails(regions(&model, &data, ""), &["`x=` and `y=`"]);
    assert_fails(regions(&model, &data, "x=age y=job"), &["`job` is a category"]);
    assert_fails(regions(&model, &data, "x=age y=durration"), &["did you mean `duration`"]);
    assert_fails(limen::plot(&mut context(""), &model, &data, "x=age y=duration out=a.png"), &["`.svg`"]);
}

#[test]
fn data_before_and_after_sampling_shares_its_axes() {
    let before = read(SQUARE, "");
    let after = resample(&before, "smote").0;
    let (svg, _) = drawn("out", |context, out| {
        limen::plot_data(context, &[("before", &before), ("after", &after)], out)
    })
    .unwrap();
    let unchanged = paths(&svg, "fill", "#0072b2");
    assert_eq!((&unchanged[0], unchanged[0].len()), (&unchanged[1], 4));
    assert_eq!(paths(&svg, "fill-opacity", "0").concat().len(), 1);
    assert!(
        ["before: no 4, yes 3", "after: no 4, yes 4", "yes, synthetic"]
            .iter()
            .all(|&label| labels(&svg).contains(&label.into()))
    );
}

#[test]
fn names_stay_text() {
    let data = read("</text><script>,a&b,class\n0,0,<b>\n1,2,\u{1b}[2J\u{ffff}\n2,NA,]]>\n3,1,]]>\n", "");
    let (svg, report) = regions(&fit(&data, "naive_bayes"), &data, "").unwrap();
    assert!(
        ["</text><script>", "a&b", "<b>", "]]>", "\\u{1b}[2J\u{fffd}"]
            .iter()
            .all(|&label| labels(&svg).contains(&label.into()))
    );
    assert_warns(&report, "leaves out 1 row");
}
