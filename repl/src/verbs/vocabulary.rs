//! Steps and options, as the library's `help` declares them.

use limen::{Report, Value};

pub struct OptionInfo {
    pub name: String,
    pub default: Option<String>,
    pub takes: String,
    /// `column`, `feature`, `class` or `path`, if its value names one.
    pub refers_to: Option<String>,
    pub words: Vec<String>,
}

pub fn steps() -> Vec<String> {
    texts(&limen::help("").unwrap_or_default(), "steps", "step").into_iter().flatten().collect()
}

/// Those of a verb or step.
pub fn options(owner: &str) -> Vec<OptionInfo> {
    let help = limen::help(owner).unwrap_or_default();
    let [names, defaults, takes] =
        ["option", "default", "takes"].map(|column| texts(&help, "options", column));
    let [referents, words] = ["refers_to", "words"].map(|column| texts(&help, "values", column));
    let declared = |at: usize| OptionInfo {
        name: names[at].clone().unwrap_or_default(),
        default: defaults[at].clone(),
        takes: takes[at].clone().unwrap_or_default(),
        refers_to: referents[at].clone(),
        words: words[at].iter().flat_map(|words| words.split_whitespace()).map(String::from).collect(),
    };
    (0..names.len()).map(declared).collect()
}

/// A column of a report, or nothing if it has no such column.
pub fn texts(report: &Report, table: &str, column: &str) -> Vec<Option<String>> {
    let cells = report.table(table).and_then(|table| table.column(column)).unwrap_or_default();
    cells.iter().map(|cell| Value::as_text(cell).map(String::from)).collect()
}
