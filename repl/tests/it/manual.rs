//! The manual's commands run, and print what the pages show. Its links lead somewhere.

use std::path::{Path, PathBuf};

use crate::common::*;
use serde_json::Value;

fn pages() -> Vec<(PathBuf, String)> {
    let docs = repository().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.filter(|path| path.extension().unwrap() == "md").chain([repository().join("README.md")]);
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// The language and the text of each fenced block.
fn blocks(page: &str) -> Vec<(&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()).collect()
}

/// Another SIMD level may move a score within the solver's tolerance, and so a row across a threshold. The AUC
/// has no threshold, and hardly moves.
fn is_like(shown: &str, printed: &str) -> bool {
    let is_auc = shown.starts_with(" auc ");
    let is_same = |(shown, printed): (&str, &str)| match (shown.parse::<f64>(), printed.parse::<f64>()) {
        (Ok(shown), Ok(printed)) if is_auc => (shown - printed).abs() < 5e-4,
        (Ok(shown), Ok(printed)) => (shown - printed).abs() <= 0.02 * shown.abs(),
        _ => shown == printed,
    };
    let [shown, printed] = [shown, printed].map(str::split_whitespace);
    shown.clone().count() == printed.clone().count() && shown.zip(printed).all(is_same)
}

#[test]
fn each_page_s_commands_print_the_text_that_follows_them() {
    const MARK: &str = "help quit";
    let mut checked_lines = 0;
    for (path, page) in pages() {
        let (blocks, data) = (blocks(&page), |name| std::fs::read(repository().join(name)).unwrap());
        let scripts: Vec<usize> = (0..blocks.len()).filter(|&at| blocks[at].0 == "limen").collect();
        let commands: String = scripts.iter().map(|&at| format!("{}{MARK}\n", blocks[at].1)).collect();
        let [credit, yeast] = ["examples/data/german_credit.csv", "examples/data/yeast4.csv"];
        let ran = run(folder(&[(credit, &data(credit)), (yeast, &data(yeast))]), &["-e", &commands]);
        assert_eq!(ran.status, 0, "{}: {}", path.display(), ran.err);
        for (at, printed) in scripts.into_iter().zip(ran.out.split(&format!("> {MARK}\n"))) {
            let Some(("text", shown)) = blocks.get(at + 1).filter(|(_, shown)| shown.starts_with(' ')) else {
                continue;
            };
            for line in shown.lines() {
                assert!(
                    printed.lines().any(|own| is_like(line, own)),
                    "{}: {line}\n{printed}",
                    path.display()
                );
                checked_lines += 1;
            }
        }
    }
    assert!(checked_lines > 25);
}

#[test]
fn the_lines_of_json_are_real() {
    let script = "d = load credit\ntrain, test = split d test=0.3\n\nfit d with svn\n";
    let lines = run(folder(&[("a.lim", script.as_bytes())]), &["--json", "a.lim"]).lines();
    let page = std::fs::read_to_string(repository().join("docs/commands.md")).unwrap();
    let (_, shown) = blocks(&page).into_iter().find(|(language, _)| *language == "json").unwrap();
    assert_eq!(shown.lines().map(|line| line.parse().unwrap()).collect::<Vec<Value>>(), lines[1..]);
}

#[test]
fn the_example_of_every_step_runs() {
    let steps = run(repository(), &["--json", "-e", "help steps"]).lines().remove(0);
    for step in steps["tables"]["steps"]["step"].as_array().unwrap() {
        let help = run(repository(), &["--json", "-e", &format!("help {step}")]).lines().remove(0);
        let line = |row| format!("{},{},2025-01-1{},so far,{}\n", row % 7, row % 11, row % 9, row % 4 == 0);
        let table = format!("x,y,day,note,class\n{}", (0..60).map(line).collect::<String>());
        let (note, example) =
            (if step == "words" { "text" } else { "categorical" }, &help["values"]["example"]);
        let fit = format!("d = load rows.csv {note}=[note]\nfit d with {}", example.as_str().unwrap());
        let ran = run(folder(&[("rows.csv", table.as_bytes())]), &["-e", &fit]);
        assert_eq!(ran.status, 0, "{}", ran.err);
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for (path, page) in pages() {
        let prose: String = page.split("```").step_by(2).collect();
        let links = prose.split("](").skip(1).map(|rest| rest.split_once(')').unwrap().0);
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(
                target.exists() && (anchor.is_empty() || has_heading(&target, anchor)),
                "{}: {link}",
                path.display()
            );
        }
    }
}

fn has_heading(path: &Path, anchor: &str) -> bool {
    let as_anchor = |heading: &str| {
        heading
            .trim()
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    let page = std::fs::read_to_string(path).unwrap();
    page.lines()
        .filter(|line| line.starts_with('#'))
        .any(|line| as_anchor(line.trim_start_matches('#')) == anchor)
}
