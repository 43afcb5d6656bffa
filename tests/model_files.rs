//! A saved model comes back whole, and a damaged one is an error.

mod common;

use common::*;
use limen::ErrorKind;

/// Synthetic, with gaps and both kinds of column.
const TABLE: &str =
    "size,colour,class\n1,red,a\n2,,a\n2.5,blue,a\n3,red,a\n6,blue,b\n,blue,b\n7,red,b\n9,red,c\n8,blue,c\n";

/// Between them these save every kind of fitted state.
const RECIPES: [(&str, &str); 17] = [
    ("rbf", "impute | standardize | smote | svm"),
    ("linear", "impute | minmax | svm(kernel=linear)"),
    ("poly", "impute | svm(kernel=poly, degree=2)"),
    ("sigmoid", "impute | standardize | svm(kernel=sigmoid)"),
    ("logistic", "impute | log(offset=1) | poly | logistic"),
    ("perceptron", "impute | gaussian(centers=3) | perceptron(epochs=5, multiclass=residual)"),
    ("potential", "impute | potential(multiclass=ovo)"),
    ("mlp", "impute | mlp(hidden=2, epochs=5)"),
    ("rbf_network", "impute | rbf_network(centers=3)"),
    ("bayes", "naive_bayes"),
    ("poisson", "naive_bayes(density=poisson)"),
    ("multinomial", "naive_bayes(density=multinomial)"),
    ("sparse", "minmax | svm"),
    ("corrected", "reweight | naive_bayes"),
    ("platt", "impute | linear_svm | calibrate(folds=2)"),
    ("isotonic", "impute | linear_svm | calibrate(method=isotonic, folds=2)"),
    ("threshold", "oversample | naive_bayes | threshold(fn_cost=3, prevalence=0.2, folds=2)"),
];

/// What the fixture `name` was trained on.
fn training_data(name: &str) -> limen::Data {
    match name {
        "sparse" => read("a 1:1\na 2:2 40:1\nb 3:1\nb 3:2 9:1\nc 20:3\nc 21:1\n", ""),
        "threshold" => read(TABLE.replace(",c\n", ",b\n"), ""),
        _ => read(TABLE, ""),
    }
}

fn with_right_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[test]
fn a_reloaded_model_scores_and_reports_bit_for_bit() {
    let small = RECIPES.iter().map(|(name, recipe)| (training_data(name), recipe));
    let credit = RECIPES[..2].iter().map(|(_, recipe)| (read(example("german_credit"), ""), recipe));
    for (data, recipe) in small.chain(credit) {
        let (model, file) = (fit(&data, recipe), tempfile::NamedTempFile::new().unwrap());
        limen::save_model(&mut context(""), &model, &file, "").unwrap();
        let (reloaded, _) = limen::read_model(&mut context(""), &file, "").unwrap();
        assert!(scores(&reloaded, &data) == scores(&model, &data), "{recipe}");
        assert!(json(&inspect(&reloaded)) == json(&inspect(&model)), "{recipe}");
    }
}

#[test]
fn every_cut_and_every_flipped_byte_is_an_error() {
    let (whole, context) = (bytes(&fit(&read(TABLE, ""), RECIPES[0].1)), &mut context(""));
    for at in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 0x10;
        for damaged in [&whole[..at], &flipped] {
            assert_eq!(limen::model_from_bytes(context, damaged).err().unwrap().kind(), ErrorKind::ModelFile);
        }
    }
}

#[test]
fn behind_a_right_checksum_every_shape_is_still_checked() {
    for (name, recipe) in RECIPES {
        let (data, context) = (training_data(name), &mut context(""));
        let whole = bytes(&fit(&data, recipe));
        for (at, change) in (12..whole.len() - 4).flat_map(|at| [1, 2, 0x40].map(|change| (at, change))) {
            let mut altered = whole.clone();
            altered[at] ^= change;
            let used = limen::model_from_bytes(context, &with_right_checksum(altered)).and_then(|model| {
                limen::inspect(context, &model, "")?;
                limen::predict(context, &model, &data, "")
            });
            assert!(
                used.as_ref().err().is_none_or(|error| error.kind() != ErrorKind::Internal),
                "{recipe} at {at}: {:?}",
                used.err()
            );
        }
    }
}

#[test]
fn a_later_version_asks_for_a_later_release() {
    let mut later = bytes(&fit(&read(TABLE, ""), RECIPES[0].1));
    later[8] += 1;
    assert_fails(
        limen::model_from_bytes(&mut context(""), &with_right_checksum(later)),
        &["version 2", "later release"],
    );
}

/// The fixtures were saved at format version 1, each beside its scores for its training data. They are never rewritten.
#[test]
fn version_1_files_open_and_score_as_they_did() {
    for (name, recipe) in RECIPES {
        let path = format!("{}/tests/fixtures/v1/{name}", env!("CARGO_MANIFEST_DIR"));
        let (model, _) = limen::read_model(&mut context(""), format!("{path}.limen"), "").unwrap();
        let (recorded, found) = (
            show(&read(std::fs::read(format!("{path}.csv")).unwrap(), "")),
            show_predictions(&predict(&model, &training_data(name))),
        );
        assert_eq!((model.recipe(), texts(&found, "rows.label")), (recipe, texts(&recorded, "rows.label")));
        let columns = recorded.table("rows").unwrap().columns().map(|(name, _)| format!("rows.{name}"));
        for column in columns.filter(|name| name.starts_with("rows.score") || name.starts_with("rows.p_")) {
            assert_close(&numbers(&found, &column), &numbers(&recorded, &column), 1e-5);
        }
    }
}
