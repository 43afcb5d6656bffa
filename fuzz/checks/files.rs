//! Files of data. What loads must also describe itself, and come back from its own format unchanged.

use limen::{Data, Report, Value};

use super::{allowed, context, data, printable};

/// A first line `!…` holds the options of `load`.
pub fn table(input: &[u8]) {
    let own_options = input.strip_prefix(b"!").and_then(|rest| {
        let (options, text) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')?);
        Some((str::from_utf8(options).ok()?, &text[1..]))
    });
    let (options, text) = own_options.unwrap_or(("", input));
    let Some(data) = described(text, options).filter(|data| data.values().is_some()) else { return };
    let Some((shown, saved)) = cells(&data).zip(saved(&data, "csv")) else { return };
    let columns = shown.table("rows").unwrap().columns().zip(1..);
    let texts = columns.filter(|((_, cells), _)| cells.iter().any(|cell| cell.as_text().is_some()));
    let texts: Vec<String> = texts.map(|(_, position)| format!("{position}")).collect();
    let all: Vec<String> = (1..=columns_of(&shown).len()).map(|position| format!("{position}")).collect();
    let options =
        format!("label='' header=true features=[{}] categorical=[{}]", all.join(","), texts.join(","));
    if let Some(again) = super::data(&saved, &options).as_ref().and_then(cells) {
        assert_eq!(columns_of(&again), columns_of(&shown), "{:?}", String::from_utf8_lossy(&saved));
    }
}

pub fn arff(input: &[u8]) {
    let Some(data) = described(input, "format=arff").filter(|data| data.labels().is_ok()) else { return };
    let Some((shown, saved)) = cells(&data).zip(saved(&data, "arff")) else { return };
    let text = String::from_utf8_lossy(&saved);
    let again = cells(&super::data(&saved, "").expect(&text)).unwrap();
    // Weights of 1 are not written, nor are columns that have no role.
    let (before, after) = (columns_of(&shown), columns_of(&again));
    let features = after.iter().filter(|(name, _)| before.iter().any(|(own, _)| own == name));
    assert!(features.clone().count() > data.features(), "{text:?}");
    features.for_each(|column| assert!(before.contains(column), "{text:?}"));
}

pub fn parquet(input: &[u8]) {
    let Some(data) = described(input, "format=parquet").filter(|data| data.rows() < 10_000) else { return };
    let Some((shown, saved)) = cells(&data).zip(saved(&data, "parquet")) else { return };
    let again = cells(&super::data(&saved, "").unwrap()).unwrap();
    assert_eq!(columns_of(&again), columns_of(&shown));
}

pub fn libsvm(input: &[u8]) {
    let Some(data) = described(input, "format=libsvm") else { return };
    let Some(saved) = saved(&data, "libsvm") else { return };
    let text = String::from_utf8_lossy(&saved);
    let again = super::data(&saved, "format=libsvm").expect(&text);
    assert!(again.rows() == data.rows() && again.entries().eq(data.entries()), "{text:?}");
}

fn described(text: &[u8], options: &str) -> Option<Data> {
    let data = data(text, options).filter(|data| data.features() < 500)?;
    printable(limen::describe(&mut context(), &data, ""));
    Some(data)
}

fn cells(data: &Data) -> Option<Report> {
    printable(limen::show_data(&mut context(), data, "limit=all"))
}

fn columns_of(shown: &Report) -> Vec<(&str, &[Value])> {
    shown.table("rows").unwrap().columns().collect()
}

/// Unless `save` refuses, or warns that something is lost.
fn saved(data: &Data, format: &str) -> Option<Vec<u8>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let report = allowed(limen::save_data(&mut context(), data, &file, &format!("format={format}")))?;
    report.warnings().is_empty().then(|| std::fs::read(&file).unwrap())
}
