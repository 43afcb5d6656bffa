//! A saved model comes back whole, and a damaged one is an error.

use std::path::{Path, PathBuf};

use crate::common::*;
use crate::probabilities::from_coefficients;
use limen::{Data, ErrorKind, Model};
use serde_json::Value;

/// Each of `tests/fixtures`, with the data that it was fitted to.
fn fixtures() -> Vec<(PathBuf, Model, Data)> {
    let inside = |folder: PathBuf| folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let files = inside(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures"))
        .flat_map(inside)
        .flat_map(inside);
    let open = |path: PathBuf| {
        let (model, _) = limen::read_model(&mut context(""), &path, "").unwrap();
        let data = read(std::fs::read(path.with_file_name("table.txt")).unwrap(), "");
        (path, model, data)
    };
    files.filter(|path| path.extension().unwrap() == "limen").map(open).collect()
}

fn small_file() -> Vec<u8> {
    bytes(&fit(&read("x,class\n1,a\n2,a\n4,b\n", ""), "standardize | svm"))
}

fn with_valid_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[test]
fn a_reloaded_model_scores_and_reports_bit_for_bit() {
    let small = fixtures().into_iter().map(|(_, model, data)| (data, model.recipe().to_string()));
    let credit = ["standardize | smote | svm", "minmax | svm(kernel=linear)"];
    for (data, recipe) in
        small.chain(credit.map(|recipe| (read(example("german_credit"), ""), recipe.into())))
    {
        let (model, file) = (fit(&data, &recipe), tempfile::NamedTempFile::new().unwrap());
        limen::save_model(&mut context(""), &model, &file, "").unwrap();
        let (reloaded, _) = limen::read_model(&mut context(""), &file, "").unwrap();
        assert!(scores(&reloaded, &data) == scores(&model, &data), "{recipe}");
        assert!(json(&inspect(&reloaded)) == json(&inspect(&model)), "{recipe}");
    }
}

#[test]
fn every_truncation_and_every_flipped_byte_is_an_error() {
    let (whole, context) = (small_file(), &mut context(""));
    for at in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 0x10;
        for damaged in [&whole[..at], &flipped] {
            assert_eq!(limen::model_from_bytes(context, damaged).err().unwrap().kind(), ErrorKind::ModelFile);
        }
    }
}

#[test]
fn behind_a_valid_checksum_every_shape_is_still_checked() {
    for (_, model, data) in fixtures() {
        let (whole, recipe, context) = (bytes(&model), model.recipe(), &mut context(""));
        // A large file repeats its parts, so a sample of its bytes is enough.
        let positions = (12..whole.len() - 4).step_by((whole.len() / 3000).pow(2).max(1));
        for (at, change) in positions.flat_map(|at| [1, 2, 0x40].map(|change| (at, change))) {
            let mut altered = whole.clone();
            altered[at] ^= change;
            let used = limen::model_from_bytes(context, &with_valid_checksum(altered)).and_then(|model| {
                limen::inspect(context, &model, "")?;
                if recipe.contains("firth") {
                    limen::drift(context, &model, &data, "")?;
                    limen::explain(context, &model, &data, "row=1")?;
                }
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
    let mut later = small_file();
    later[8] += 1;
    assert_fails(
        limen::model_from_bytes(&mut context(""), &with_valid_checksum(later)),
        &["version 3", "later release"],
    );
}

/// The model's file, with the first `old` bytes replaced by as many `new` ones.
fn altered(recipe: &str, old: &[u8], new: &[u8]) -> limen::Result<Model> {
    let mut file = bytes(&fit(&read("x,class\n1,aa\n2,aa\n4,bb\n6,bb\n", ""), recipe));
    let at = file.windows(old.len()).position(|bytes| bytes == old).unwrap();
    file[at..at + old.len()].copy_from_slice(new);
    limen::model_from_bytes(&mut context(""), &with_valid_checksum(file))
}

#[test]
fn values_that_no_fit_gives_are_refused() {
    // In CBOR, `f9 38 00` is 0.5.
    for result in [
        altered("svm(gamma=0.5)", b"gamma\xf9\x38", b"gamma\xf9\xb8"),
        altered("svm(gamma=0.5)", b"gamma\xf9\x38", b"gamma\xf9\x7e"),
        altered("naive_bayes", b"priors\x82\xf9\x38", b"priors\x82\xf9\xb8"),
        altered("naive_bayes", b"\x62bb", b"\x62aa"),
        // A key that this release does not know, in place of one that may be null.
        altered("logistic", b"costs", b"bonus"),
        limen::model_from_bytes(&mut context(""), &with_valid_checksum([small_file(), vec![0]].concat())),
    ] {
        assert_fails(result, &["do not fit together"]);
    }
}

#[test]
fn a_file_holds_no_more_steps_than_a_recipe() {
    let with_transforms = |count: usize| {
        let file = small_file();
        let mut contents: ciborium::Value = ciborium::from_reader(&file[12..]).unwrap();
        let mut keys = contents.as_map_mut().unwrap().iter_mut();
        let (_, transforms) = keys.find(|(key, _)| key.as_text() == Some("transforms")).unwrap();
        *transforms = vec![transforms.as_array().unwrap()[0].clone(); count].into();
        let mut longer = file[..12].to_vec();
        ciborium::into_writer(&contents, &mut longer).unwrap();
        limen::model_from_bytes(&mut context(""), &with_valid_checksum([longer, vec![0; 4]].concat()))
    };
    assert!(with_transforms(99).is_ok());
    assert_fails(with_transforms(100), &["do not fit together"]);
}

#[test]
fn every_step_has_a_fixture() {
    let recipes: Vec<String> = fixtures().iter().map(|(_, model, _)| model.recipe().into()).collect();
    for step in texts(&limen::help("").unwrap(), "steps.step") {
        assert!(
            recipes.iter().any(|recipe| recipe.split([' ', '(', ',', ')']).any(|word| word == step)),
            "{step}"
        );
    }
}

#[test]
fn every_fixture_reports_and_scores_as_it_did() {
    for (path, model, data) in fixtures() {
        let recorded = std::fs::read_to_string(path.with_extension("jsonl")).unwrap();
        let mut recorded: Vec<Value> = recorded.lines().map(|line| line.parse().unwrap()).collect();
        if version(&std::fs::read(&path).unwrap()) == 1 && has_linked_coefficients(&model) {
            // These were the score's, which was wrong.
            remove_keys(&mut recorded[0], &["per_unit", "intercept"]);
            let (found, scored) = (from_coefficients(&inspect(&model), &data), predict(&model, &data));
            let positive = numbers(&show_predictions(&scored), "rows.p_bad");
            assert_close(found.as_slice().unwrap(), &positive, 1e-12);
        }
        for (at, report) in [inspect(&model), show_predictions(&predict(&model, &data))].iter().enumerate() {
            let now = serde_json::to_value(report).unwrap();
            for part in ["values", "tables"] {
                assert!(holds(&recorded[at][part], &now[part]), "{}: {now}", path.display());
            }
        }
    }
}

/// Whether it is a logistic model whose probabilities are not those of its scores.
fn has_linked_coefficients(model: &Model) -> bool {
    let report = inspect(model);
    model.recipe().contains("| logistic")
        && ["correction", "calibration"].iter().any(|name| report.table(name).is_ok())
}

fn remove_keys(report: &mut Value, keys: &[&str]) {
    if let Value::Object(entries) = report {
        entries.retain(|key, _| !keys.contains(&key.as_str()));
        entries.values_mut().for_each(|inner| remove_keys(inner, keys));
    }
}

fn version(file: &[u8]) -> u8 {
    file[8]
}

#[test]
fn every_fixture_is_saved_again_with_the_same_contents() {
    let contents = |file: &[u8]| ciborium::from_reader::<ciborium::Value, _>(&file[12..]).unwrap();
    for (path, model, _) in fixtures() {
        let (then, now) = (std::fs::read(&path).unwrap(), bytes(&model));
        assert_eq!(version(&now), 2);
        let is_kept =
            if version(&then) == 2 { then == now } else { keeps(&contents(&then), &contents(&now)) };
        assert!(is_kept, "{}", path.display());
    }
}

/// Whether every key of an older format has kept its value. A step's state is CBOR inside a byte string.
fn keeps(then: &ciborium::Value, now: &ciborium::Value) -> bool {
    use ciborium::Value::{Array, Bytes, Map};
    match (then, now) {
        (Map(then), Map(now)) => {
            then.iter().all(|(key, then)| now.iter().any(|(other, now)| key == other && keeps(then, now)))
        }
        (Array(then), Array(now)) => {
            then.len() == now.len() && then.iter().zip(now).all(|(a, b)| keeps(a, b))
        }
        (Bytes(then), Bytes(now)) => {
            let [then, now] = [then, now].map(|state| ciborium::from_reader(&state[..]).unwrap());
            keeps(&then, &now)
        }
        _ => then == now,
    }
}

#[test]
fn format_1_has_none_of_the_links_of_format_2() {
    for name in ["v2/two/recalibrated.limen", "v2/three/coupled.limen"] {
        let mut file =
            std::fs::read(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        file[8] = 1;
        assert_fails(
            limen::model_from_bytes(&mut context(""), &with_valid_checksum(file)),
            &["do not fit together"],
        );
    }
}

#[test]
fn coupled_pairs_need_a_learner_that_has_pairs() {
    let mut file = bytes(&fit(&read("x,class\n1,a\n2,a\n4,b\n5,b\n7,c\n8,c\n", ""), "svm | calibrate"));
    let at = file.windows(3).position(|bytes| bytes == b"ovo").unwrap();
    file[at + 2] = b'r';
    assert_fails(
        limen::model_from_bytes(&mut context(""), &with_valid_checksum(file)),
        &["do not fit together"],
    );
}

#[test]
fn a_fixture_keeps_its_code_for_a_missing_value() {
    let (_, model, _) =
        fixtures().into_iter().find(|(path, ..)| path.ends_with("missing-code.limen")).unwrap();
    assert_eq!(
        scores(&model, &read("size,age\n1,-999\n", "")),
        scores(&model, &read("size,age\n1,NA\n", ""))
    );
}

/// Whether all that was there `then` is there `now`. Another SIMD level rounds single precision in another way.
fn holds(then: &Value, now: &Value) -> bool {
    match (then, now) {
        (Value::Object(then), _) => {
            then.iter().all(|(name, own)| now.get(name).is_some_and(|now| holds(own, now)))
        }
        (Value::Array(then), Value::Array(now)) => {
            then.len() == now.len() && then.iter().zip(now).all(|(then, now)| holds(then, now))
        }
        _ => match then.as_f64().zip(now.as_f64()) {
            Some((then, now)) => (then - now).abs() <= 1e-5 * then.abs().max(1.0),
            None => then == now,
        },
    }
}
