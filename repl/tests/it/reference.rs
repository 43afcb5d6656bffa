//! `docs/reference.md` is what `help` says. `LIMEN_BLESS=1 cargo test` rewrites it.

use std::process::Command;

use serde_json::Value;

fn help(topic: &str) -> Value {
    let output = Command::new(env!("CARGO_BIN_EXE_limen"))
        .args(["--json", "-e", &format!("help {topic}")])
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

fn section(topic: &str) -> String {
    let report = help(topic);
    let text = |value: &Value| value.as_str().unwrap_or_default().to_string();
    let (summary, example) = (text(&report["values"]["summary"]), text(&report["values"]["example"]));
    let mut section = format!("\n### {topic}\n\n{summary}\n\n    {example}\n");
    let options = &report["tables"]["options"];
    for row in 0..options["option"].as_array().map_or(0, Vec::len) {
        if row == 0 {
            section += "\n| Option | Default | Takes | Meaning |\n|---|---|---|---|\n";
        }
        let [name, default, takes, meaning] =
            ["option", "default", "takes", "meaning"].map(|column| text(&options[column][row]));
        section += &format!("| `{name}` | {default} | {takes} | {meaning} |\n");
    }
    section
}

#[test]
fn the_reference_has_not_drifted() {
    let mut page =
        "# Reference\n\nEvery verb and step, generated from the tables that `help` reads.\n".to_string();
    for (title, index, table, column) in
        [("Verbs", help(""), "verbs", "verb"), ("Steps", help("steps"), "steps", "step")]
    {
        page += &format!("\n## {title}\n");
        page.extend(
            index["tables"][table][column]
                .as_array()
                .unwrap()
                .iter()
                .map(|topic| section(topic.as_str().unwrap())),
        );
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/reference.md");
    if std::env::var_os("LIMEN_BLESS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == page, "run `LIMEN_BLESS=1 cargo test reference`");
}
