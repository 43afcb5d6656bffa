//! The `limen` program, run as users and drivers run it.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::common::*;
use serde_json::{Value, json};

#[test]
fn the_credit_example_prints_the_library_s_report_from_any_folder() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples");
    let context = &mut limen::Context::new();
    let (credit, _) = limen::read_data(context, examples.join("data/german_credit.csv"), "").unwrap();
    let recipe = "standardize | smote | svm | calibrate | threshold(fn_cost=5)";
    let (_, report) = limen::cv(context, &credit, recipe, "").unwrap();
    let ran = run(folder(&[]), &[examples.join("credit.lim").to_str().unwrap()]);
    assert_eq!((ran.status, ran.err.matches("does not beat the baseline").count()), (0, 1));
    assert!(ran.out.contains(&report.to_string()) && ran.out.contains("truth \\ label"), "{}", ran.out);
}

#[test]
fn the_textbook_example_separates_a_middle_class_and_xor() {
    let folder = folder(&[]);
    let lines = run(&folder, &["--json", "-e", "run textbook"]).lines().remove(0)["reports"]
        .as_array()
        .unwrap()
        .clone();
    for (name, legend) in [
        ("parabola", "score of middle"),
        ("scores", "outer"),
        ("ambiguous", "ambiguous"),
        ("edited", "removed"),
    ] {
        assert!(
            std::fs::read_to_string(folder.path().join(format!("{name}.svg"))).unwrap().contains(legend),
            "{name}"
        );
    }
    let of = |verb: &str| lines.iter().filter(|line| line["command"] == verb).collect::<Vec<_>>();
    assert_eq!(of("evaluate").iter().map(|line| &line["values"]["accuracy"]).collect::<Vec<_>>(), [1.0; 2]);
    let [parabola, saddle] = [0, 1].map(|at| &of("inspect")[at]["tables"]["weights"]);
    assert_eq!(
        [&parabola["feature"], &saddle["feature"]],
        [&json!(["x", "x^2"]), &json!(["x1", "x2", "x1*x2"])]
    );
    assert!(parabola["weight"][1].as_f64().unwrap() < 0.0);
    assert!((saddle["weight"][2].as_f64().unwrap() + 1.0).abs() < 1e-12);
}

/// The report of each verb in a worked example, and the page that it ends with.
fn worked_example(name: &str) -> (impl Fn(&str) -> Value, String) {
    let folder = folder(&[]);
    let ran = run(&folder, &["--json", repository().join(format!("examples/{name}.lim")).to_str().unwrap()]);
    assert_eq!(ran.status, 0, "{}", ran.out);
    let (lines, page) =
        (ran.lines(), std::fs::read_to_string(folder.path().join(format!("{name}.html"))).unwrap());
    (move |verb| lines.iter().find(|line| line["command"] == verb).unwrap().clone(), page)
}

#[test]
fn the_lending_example_goes_from_a_raw_file_to_a_page() {
    let (of, page) = worked_example("lending");
    assert!(
        of("report")["values"]["verdict"].as_str().unwrap().starts_with("At these costs the model is of use")
    );
    assert_eq!(of("evaluate")["tables"]["by"]["level"], json!(["east", "north", "south", "west"]));
    assert_eq!(of("explain")["tables"]["contributions"]["feature"][0], "amount");
    // The page repeats the commands that led to it, and no others.
    let commands = page.split_once("<pre>").unwrap().1;
    assert!(commands.contains("split loans test=0.3") && !commands.contains("gains"), "{commands}");
    assert!(page.contains("By applied") && page.len() < 200_000);
}

#[test]
fn the_clinical_example_goes_from_a_raw_file_to_a_page() {
    let (of, page) = worked_example("clinical");
    let [slope, benefit] =
        [&of("calibration")["values"], &of("benefit")["tables"]["benefit"]].map(Value::clone);
    assert!(slope["slope_low"].as_f64() < Some(1.0) && slope["slope_high"].as_f64() > Some(1.0));
    assert!(benefit["low"][2].as_f64() > Some(0.0) && benefit["flag_all"][2].as_f64() < Some(0.0));
    assert_eq!(of("importance")["tables"]["importance"]["feature"][0], "t3");
    assert!(page.contains("odds_ratio") && page.contains("referral_source=SVI"));
}

#[test]
fn the_yeast_example_draws_its_curves_and_fits_the_recipe_with_the_lowest_loss() {
    let (script, folder) = (concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/yeast.lim"), folder(&[]));
    let ran = run(&folder, &["--json", script]);
    let [.., compared, fitted] = &ran.lines()[..] else { panic!("{}", ran.out) };
    let verdict = compared["values"]["verdict"].as_str().unwrap();
    assert!(verdict.starts_with("`bayes` loses least") && verdict.ends_with("could be chance."), "{verdict}");
    assert!(fitted["values"]["recipe"].as_str().unwrap().starts_with("naive_bayes"));
    assert!(ran.status == 0 && folder.path().join("yeast-roc.svg").exists());
}

#[test]
fn a_file_stops_at_its_first_error_and_shows_its_location() {
    let script = b"# a comment\nd = load \"line.csv\"\nm = fit d with standardize |\n  smote(neighbours=3) | svm\nlist\n";
    let ran = run(folder(&[("a.lim", script)]), &["a.lim"]);
    assert_eq!(ran.status, 1);
    assert!(!ran.out.contains("> list"));
    for part in [
        "error: `smote` has no option `neighbours`",
        "a.lim:4:9",
        "smote(neighbours=3) | svm",
        "━━━━━━━━━━",
        "`k` and `ratio`",
    ] {
        assert!(ran.err.contains(part), "{}", ran.err);
    }
}

#[test]
fn a_driver_gets_each_answer_before_it_sends_the_next_command() {
    let folder = folder(&[("two.lim", b"list\nset seed=3\n")]);
    let mut child = limen(&folder)
        .args(["--json", "--keep-going"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut answers) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut ask = |command: &str| -> Value {
        writeln!(input, "{command}").unwrap();
        serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap()
    };
    assert_eq!(ask("d = load 'line.csv'")["values"]["positive"], "yes");
    assert_eq!(ask("m = fit d with\tsvm(kernel=linear,\n c=10)")["values"]["converged"], true);
    let failed = ask("m = fit d with svm(c=-1)");
    assert_eq!((&failed["command"], &failed["line"]), (&json!("fit"), &json!(4)));
    assert_eq!(
        ask("inspect m")["values"]["recipe"],
        "svm(kernel=linear, c=10)",
        "a failed command changes no object"
    );
    assert_eq!(ask("run 'two.lim'")["reports"][1]["values"]["seed"], 3);
    assert_eq!(ask("list")["tables"]["objects"]["kind"], json!(["data", "model"]));
    assert_eq!(ask("quit")["command"], "quit");
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn mistakes_in_a_command_s_syntax_are_named() {
    let cases = [
        ("descibe d", "did you mean `describe`?"),
        ("describe dd e", "did not expect `e`"),
        ("describe nothing", "no object called `nothing`"),
        ("inspect d", "`d` is data, not a model"),
        ("predict", "needs a model"),
        ("save d", "write it like"),
        ("show d with svm", "takes no recipe"),
        ("a = split d", "two names"),
        ("a = describe d", "nothing to name"),
        ("list all=true", "no options"),
        ("load \"line.csv", "never closed"),
        ("| svm", "line above"),
        ("load $file", "--set file=VALUE"),
        ("help smot", "did you mean `smote`?"),
        ("save d 'd.limen'", ".csv"),
        ("cv d with svm(", "found nothing"),
    ];
    let commands = cases.iter().flat_map(|(command, _)| ["-e", command]);
    let ran = run(
        folder(&[]),
        &["--json", "--keep-going", "-e", "d = load line.csv"]
            .into_iter()
            .chain(commands)
            .collect::<Vec<_>>(),
    );
    assert_eq!(ran.lines().len(), cases.len() + 1);
    for (line, (command, said)) in ran.lines()[1..].iter().zip(cases) {
        assert!(line["error"].as_str().unwrap().contains(said), "{command}: {line}");
    }
}

#[test]
fn an_error_suggests_a_command_that_works() {
    let made = ["d = load line.csv", "m = fit d with naive_bayes"];
    let cases: [(&[&str], &str, &str); 24] = [
        (&[], "describe d", "data = load credit"),
        (&[], "cv line.csv with svm", "data = load line.csv"),
        (&[], "d = load lime.csv", "d = load line.csv"),
        (&[], "d = load 'two words'", "d = load \"two words.csv\""),
        (&[], "d = load two words.csv", "d = load \"two words.csv\""),
        (&[], "d = load “line.csv”", "d = load \"line.csv\""),
        (&[], "d <- load line.csv", "d = load line.csv"),
        (&[], "d = load('line.csv', label = class)", "d = load 'line.csv' label=class"),
        (&[], "d = load 'line.csv", "d = load 'line.csv'"),
        (&[], "load line.csv label=clas", "load line.csv label=class"),
        (&made, "descibe d", "describe d"),
        (&made, "fit d svm", "fit d with svm"),
        (&made, "fit d with svm(gama=1)", "fit d with svm(gamma=1)"),
        (&made, "fit d with downsample | svm", "fit d with undersample | svm"),
        (&made, "fit d with svm(cost=2)", "fit d with svm(c=2)"),
        (&made, "help tunne", "help tune"),
        (&made, "p = predict d m", "p = predict m d"),
        (&made, "evaluate m d", "scored = predict m d"),
        (&made, "predict m", "predict m d"),
        (&made, "inspect d", "inspect m"),
        (&made, "evaluate m", "scored = predict m d"),
        (&made, "a = split d", "train, test = split d"),
        (&made, "m", "inspect m"),
        (&made, "save session a.lim", "history a.lim"),
    ];
    let folder = folder(&[("two words.csv", b"x\n1\n")]);
    for (before, mistaken, wanted) in cases {
        let run_with = |last| run(&folder, &["--json", "-e", &[before, &[last]].concat().join("\n")]);
        assert_eq!(run_with(mistaken).lines().last().unwrap()["try"], wanted, "{mistaken}");
        assert_eq!(run_with(wanted).status, 0, "{wanted}");
    }
}

#[test]
fn the_examples_are_built_in_but_a_file_of_that_name_comes_first() {
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples");
    let folder = folder(&[("xor", b"x\n1\n")]);
    let on_disk = run(&folder, &["--json", &format!("{examples}/textbook.lim")]);
    assert_eq!(run(&folder, &["--json", "textbook"]).out, on_disk.out);
    let lines =
        run(&folder, &["--json", "-e", "load credit\nload yeast4\nload xor\nload credit.csv"]).lines();
    assert_eq!([0, 1, 2].map(|at| &lines[at]["values"]["rows"]), [1000, 1484, 1]);
    assert!(lines[3]["error"].is_string());
}

#[cfg(unix)]
#[test]
fn the_saved_history_runs_from_its_shebang_line_and_gives_the_same_reports() {
    let half = b"a, b = split d test=0.4\nnonsense\nset seed=1\n";
    let folder = folder(&[("half.lim", half), ("$a b.csv", b"x,class\n0,no\n1,no\n2,no\n4,yes\n5,yes\n")]);
    let commands = "d = load $file\nrun half.lim\nhelp\nfit d with svn\nfit a with oversample | # why\n svm\nshow b\nhistory h.lim";
    let first =
        run(&folder, &["--json", "--keep-going", "--seed=5", "--set", "file=$a b.csv", "-e", commands])
            .lines();
    let programs = Path::new(env!("CARGO_BIN_EXE_limen")).parent().unwrap();
    let mut script = Command::new(folder.path().join("h.lim"));
    let printed = script.arg("--json").env("PATH", programs).current_dir(&folder).output().unwrap().stdout;
    let again: Vec<Value> =
        printed.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
    assert_eq!(again[0]["values"]["seed"], 5);
    assert_eq!(again[1..], [&first[0], &first[1]["reports"][0], &first[4], &first[5]].map(Value::clone));
}

#[test]
fn a_path_may_start_at_the_home_folder() {
    let home = folder(&[]);
    let commands = ["-e", "load ~/line.csv", "-e", "load \"~/line.csv\""];
    assert!(
        !cfg!(unix) || limen("/").args(commands).env("HOME", home.path()).output().unwrap().status.success()
    );
}

#[test]
fn variables_are_values_and_here_is_the_file_s_folder() {
    let folder =
        folder(&[("sub dir/a.lim", b"d = load \"$here/../$name.csv\"\nfit d with svm(c=$c)\nset\n")]);
    let with = |c: &str| {
        run(&folder, &["--json", "--seed", "9", "--set", "name=line", "--set", c, "sub dir/a.lim"]).lines()
    };
    let lines = with("c=2");
    assert_eq!((&lines[1]["values"]["recipe"], &lines[2]["values"]["seed"]), (&json!("svm(c=2)"), &json!(9)));
    assert!(with("c=2, kernel=linear")[1]["error"].as_str().unwrap().contains("`c` of `svm` cannot be"));
}

#[test]
fn command_files_may_be_saved_in_any_usual_way() {
    let text = "#!/usr/bin/env limen\n# żółty\nset seed=1\nset seed=2";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        utf16,
        b"set seed=1 # caf\xe9\nset\xc2\xa0seed=2".to_vec(),
    ] {
        let ran = run(folder(&[("a.lim", &bytes)]), &["--json", "a.lim"]);
        assert_eq!((ran.status, ran.lines().len()), (0, 2), "{}", ran.out);
    }
    assert!(
        run(folder(&[("a.lim", b"list\nload caf\xe9")]), &["a.lim"])
            .err
            .contains("line 2 of a.lim is not UTF-8")
    );
}

#[test]
fn files_that_run_each_other_in_a_cycle_are_an_error() {
    let ran = run(folder(&[("a.lim", b"run 'b.lim'\n"), ("b.lim", b"\nrun 'a.lim'\n")]), &["a.lim"]);
    assert!(ran.status == 1 && ran.err.contains("cycle") && ran.err.contains("b.lim:2"), "{}", ran.err);
}

#[test]
fn a_model_is_loaded_whatever_its_file_is_called() {
    let commands =
        "d = load line.csv\nm = fit d with svm\nsave m m.bin\nm = load m.bin\np = predict m d\nsave p p.csv";
    let folder = folder(&[]);
    assert_eq!(run(&folder, &["-e", commands]).status, 0);
    assert!(
        std::fs::read_to_string(folder.path().join("p.csv"))
            .unwrap()
            .starts_with("row,truth,label,score\n1,no,no,-")
    );
}
