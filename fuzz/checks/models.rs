//! Model files. One that opens must be safe to use.

use limen::{Data, Model, Predictions, Scorer};

use super::{TABLES, allowed, context, data, printable};

/// Behind a valid checksum.
pub fn model(input: &[u8]) {
    let Some((body, _)) = input.split_last_chunk::<4>() else { return };
    open_and_exercise(&[body, &crc32fast::hash(body).to_le_bytes()].concat());
}

/// Of LIBSVM or LIBLINEAR.
pub fn libsvm_model(input: &[u8]) {
    open_and_exercise(input);
}

fn open_and_exercise(file: &[u8]) {
    let Some(model) = allowed(limen::model_from_bytes(&mut context(), file)) else { return };
    let exported = tempfile::NamedTempFile::new().unwrap();
    for format in ["format=libsvm", "format=onnx"] {
        printable(limen::save_model(&mut context(), &model, &exported, format));
    }
    thread_local!(static ALL: [Data; 3] = TABLES.map(|text| data(text.as_bytes(), "").unwrap()));
    ALL.with(|all| all.iter().for_each(|data| drop(exercise(&model, data))));
}

/// Uses the model in every way, and again after saving it.
pub fn exercise(model: &Model, data: &Data) -> Option<Predictions> {
    let context = &mut context();
    printable(limen::inspect(context, model, ""));
    let width = printable(limen::describe_model(context, model, ""))?.number("features").unwrap() as usize;
    allowed(limen::score_rows(context, &mut Scorer::default(), model, &vec![0.0; width], width));
    allowed(limen::transform(context, model, data, ""));
    let (predictions, _) = allowed(limen::predict(context, model, data, ""))?;
    assert!(predictions.scores().iter().all(|score| score.is_finite()));
    assert!(
        predictions
            .probabilities()
            .into_iter()
            .flatten()
            .all(|probability| (0.0..=1.0).contains(probability))
    );
    printable(limen::evaluate(context, &predictions, ""));
    printable(limen::explain(context, model, data, "row=1"));
    printable(limen::drift(context, model, data, ""));
    let file = limen::model_to_bytes(context, model).unwrap();
    let reloaded = limen::model_from_bytes(context, &file).unwrap();
    assert_eq!(limen::predict(context, &reloaded, data, "").unwrap().0.scores(), predictions.scores());
    Some(predictions)
}
