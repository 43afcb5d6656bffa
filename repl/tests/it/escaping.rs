//! A user's text is escaped wherever it is written, so that it never acts as a control code, markup or formula.

use crate::common::*;
use serde_json::json;

const TEXTS: [&str; 7] =
    ["=1+1", "@SUM(A1)", "-2+3", "<b>&amp;", "]]></svg><script>", "\x1b[2J\u{9b}31m", "\u{202e}\"%s\\"];

const COMMANDS: &str = "d = load odd.csv id=1 label=5\ndescribe d k=2\nshow d\nm = fit d with svm(kernel=linear)\n\
    inspect m\np = predict m d\nshow p\nevaluate p\nq = cv d folds=2 with naive_bayes\ncompare p q\n\
    roc p q plot=roc.svg\npr p plot=pr.svg\nplot m d x=$x y=$y out=regions.svg\nplot d d x=$x y=$y out=rows.svg\n\
    save d data.csv\nsave p scores.csv\nsave d raw.csv escape=false\nagain = load data.csv id=1 label=5\nshow again\n\
    explain m d row=1 plot=row.svg\nimportance m d plot=bars.svg\ndrift m d\ncalibration q plot=bins.svg\n\
    evaluate p by=$x\nplot m d x=$x out=effect.svg\nplot p out=scores.svg\nreport m d out=page.html\n\
    load odd.csv label=none\nload odd.csv label=5 positive=none\nfit d with log | svm";

/// The `text` starts a class, the ids, a level and the name of every column.
fn table(text: &str) -> Vec<u8> {
    let cell = |suffix: &str| format!("\"{}{suffix}\"", text.replace('"', "\"\""));
    let row = |row: usize| {
        let [level, class] =
            [row % 3, row / 4].map(|which| if which == 0 { cell("") } else { "plain".into() });
        format!("{},{row},{level},{},{class}\n", cell(&format!(" {row}")), row % 5)
    };
    let header = [" a", " b", " c", " e", " d"].map(cell).join(",");
    format!("{header}\n{}", (0..8).map(row).collect::<String>()).into()
}

fn run_on(text: &str, flags: &[&str], commands: &str) -> (tempfile::TempDir, Ran) {
    let (folder, axes) =
        (folder(&[("odd.csv", &table(text))]), [format!("--set=x={text} b"), format!("--set=y={text} e")]);
    let ran = finish(limen(&folder).args(flags).args(axes).args(["--keep-going", "-e", commands]));
    (folder, ran)
}

fn assert_escaped(output: &str) {
    let is_control = |character| character != '\n' && limen::internal::could_drive_a_terminal(character);
    assert!(!output.contains(is_control), "{output:?}");
}

#[test]
fn on_the_terminal() {
    for text in TEXTS {
        let (_, ran) = run_on(text, &[], &format!("{COMMANDS}\nhistory\nshow \x1b[2J"));
        assert_eq!(ran.err.matches("error: ").count(), 4, "{}", ran.err);
        assert_escaped(&(ran.out + &ran.err));
    }
}

#[test]
fn in_json_svg_html_and_csv() {
    for text in TEXTS {
        let (folder, ran) = run_on(text, &["--json"], COMMANDS);
        let (lines, file) =
            (ran.lines(), |name: String| std::fs::read_to_string(folder.path().join(name)).unwrap());
        assert_escaped(&ran.out);
        assert!(!ran.out.contains('<'));
        assert_eq!(lines[2]["tables"]["rows"][format!("{text} d")][0], json!(text));
        assert_eq!(lines[2], lines[18], "it reads back as it was");

        for name in ["roc", "pr", "regions", "rows", "row", "bars", "bins", "effect", "scores"] {
            let svg = file(format!("{name}.svg"));
            let drawing = roxmltree::Document::parse(&svg).unwrap();
            assert!(!drawing.descendants().any(|node| ["b", "script"].contains(&node.tag_name().name())));
            assert_escaped(&svg);
        }
        assert_escaped(&file("page.html".into()));
        assert!(!["<b>", "<script"].iter().any(|markup| file("page.html".into()).contains(markup)));
        let has_formula = |name: &str| {
            file(name.into()).split([',', '\n']).any(|cell| is_formula(cell.trim_start_matches('"')))
        };
        assert_eq!(
            ["data.csv", "scores.csv", "raw.csv"].map(has_formula),
            [false, false, is_formula(text)],
            "{text}"
        );
    }
}

fn is_formula(cell: &str) -> bool {
    cell.starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err()
}

#[test]
fn numbers_and_a_lone_sign_are_not_escaped() {
    let table = "x,sign,class\n-1.5,+,-1\n2,-,1\n3,'-inf,1\n4,''=quoted,1\n";
    let folder = folder(&[("signs.csv", table.as_bytes())]);
    run(&folder, &["-e", "d = load signs.csv\nsave d saved.csv"]);
    assert_eq!(std::fs::read_to_string(folder.path().join("saved.csv")).unwrap(), table);
}
