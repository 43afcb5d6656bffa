//! Past a limit of `docs/limits.md` comes an error that names it, in a process with 2 GB of address space.
#![cfg(target_os = "linux")]

use std::io::{Cursor, Write};

use crate::common::*;
use serde_json::json;

/// The last of the `commands` is refused with these `words`, and the session goes on.
#[track_caller]
fn assert_refused(files: &[(&str, &[u8])], commands: &str, words: &[&str]) {
    let script = format!("d = load line.csv\n{commands}\n");
    let folder = folder(&[files, &[("script.lim", script.as_bytes())]].concat());
    let arguments = ["--json", "--keep-going", "--threads", "2", "-e", "run script.lim", "-e", "describe d"];
    let lines = finish(limen_after("ulimit -v 2097152", &folder).args(arguments)).lines();
    let error = lines[0]["error"].as_str().unwrap_or("no error");
    assert!(words.iter().all(|word| error.contains(word)) && error.len() < 500, "{error}");
    assert_eq!(lines[1]["values"]["rows"], json!(5));
}

fn table(rows: usize, columns: usize, cell: impl Fn(usize, usize) -> String) -> Vec<u8> {
    let header: String = (0..columns).map(|column| format!("c{column},")).collect();
    let line = |row| {
        let cells: String = (0..columns).map(|column| cell(row, column) + ",").collect();
        format!("{cells}{}\n", ["no", "yes"][row % 2])
    };
    format!("{header}class\n{}", (0..rows).map(line).collect::<String>()).into()
}

fn zip(name: &str, contents: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(contents).unwrap();
    archive.finish().unwrap().into_inner()
}

/// As the archive's directory and the part's own header give it.
fn with_declared_size(mut archive: Vec<u8>, size: u32) -> Vec<u8> {
    let directory = archive.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    [22, directory + 24].into_iter().for_each(|at| archive[at..at + 4].copy_from_slice(&size.to_le_bytes()));
    archive
}

#[test]
fn the_default_limit_is_what_the_process_may_use() {
    for (limit, megabytes) in [("ulimit -v 2097152", 2048), ("ulimit -d 1048576", 1024)] {
        let lines = finish(limen_after(limit, repository()).args(["--json", "-e", "set"])).lines();
        assert_eq!(lines[0]["values"]["memory_mb"], json!(megabytes));
    }
}

#[test]
fn options_that_ask_for_too_much_memory() {
    let wide = table(4, 60, |row, column| (row * column).to_string());
    let commands = "w = load wide.csv\nfit w with poly(degree=12) | logistic";
    assert_refused(&[("wide.csv", &wide)], commands, &["`poly`", "2048 MB"]);
    assert_refused(&[], "fit d with smote(ratio=1e12) | svm", &["`ratio=`", "2048 MB"]);
    assert_refused(&[], "fit d with mlp(hidden=2e9)", &["hidden units", "2048 MB"]);
}

#[test]
fn too_many_steps_candidates_or_brackets() {
    assert_refused(&[], &format!("fit d with {}svm", "minmax | ".repeat(100)), &["100 steps"]);
    let values = format!("try({})", (1..=101).map(|value| value.to_string()).collect::<Vec<_>>().join(", "));
    assert_refused(&[], &format!("tune d with svm(c={values}, gamma={values})"), &["10000", "candidates"]);
    for opening in ["(", "[", "try("] {
        assert_refused(&[], &format!("fit d with svm(c={}", opening.repeat(20_000)), &["expected"]);
    }
}

#[test]
fn a_huge_index_or_a_level_or_class_for_each_row() {
    assert_refused(&[("a.svm", b"1 100000000000000:1\n")], "load a.svm", &["line 1", "100000000"]);
    assert_refused(&[("a.svm", b"1 99999999:1\n")], "load a.svm", &["99999999 columns", "2048 MB"]);
    let names = table(20_000, 2, |row, column| if column == 0 { format!("n{row}") } else { row.to_string() });
    let files = [("names.csv", &names[..])];
    let commands = "n = load names.csv categorical=[c0]\nfit n with mlp(hidden=20000)";
    assert_refused(&files, commands, &["2048 MB"]);
    let commands = "n = load names.csv categorical=[c0]\nfit n with poly | logistic";
    assert_refused(&files, commands, &["`poly`"]);
    assert_refused(&files, "n = load names.csv label=c0\nfit n with svm", &["1000 classes", "20000"]);
}

#[test]
fn sizes_that_are_products() {
    let many_classes: String = (0..60_000).map(|row| format!("{},c{}\n", row % 977, row % 1000)).collect();
    let many_classes = format!("x,class\n{many_classes}");
    let commands = "c = load classes.csv\nfit c with naive_bayes | calibrate";
    assert_refused(&[("classes.csv", many_classes.as_bytes())], commands, &["inner folds", "2048 MB"]);

    let overlapping: String = (0..3000).map(|row| format!("{},c{}\n", row % 97, row % 40)).collect();
    let overlapping = format!("x,class\n{overlapping}");
    let commands = "c = load classes.csv\nset memory_mb=4\nfit c with svm";
    assert_refused(&[("classes.csv", overlapping.as_bytes())], commands, &["discriminants keep", "4 MB"]);

    let values: Vec<String> = (1..=10_000).map(|value| value.to_string()).collect();
    let commands = format!("t = load t.csv\ntune t folds=rows with logistic(c=try({}))", values.join(", "));
    assert_refused(&[("t.csv", &table(400, 1, |row, _| row.to_string()))], &commands, &["10000 candidates"]);

    let long_names = String::from_utf8(table(4, 220, |row, _| row.to_string())).unwrap();
    let long_names = long_names.replacen('c', &"c".repeat(180), 220);
    let commands = "t = load t.csv\nfit t with poly(degree=3) | logistic";
    assert_refused(&[("t.csv", long_names.as_bytes())], commands, &["`poly`", "2048 MB"]);
}

#[test]
fn decompression_bombs() {
    let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    member.write_all(&[b' '; 1 << 20]).unwrap();
    let gzip = member.finish().unwrap().repeat(4000);
    assert_refused(&[("a.csv.gz", &gzip)], "load a.csv.gz", &["unpacks to more than 1024 MB"]);

    let strings = zip("xl/sharedStrings.xml", &[b' '; 10_000]);
    let (honest, lying) =
        (with_declared_size(strings.clone(), 4_000_000_000), with_declared_size(strings, 10));
    assert_refused(&[("a.xlsx", &honest)], "load a.xlsx", &["unpacks to more than 1024 MB"]);
    assert_refused(&[("a.xlsx", &lying)], "load a.xlsx", &["damaged"]);

    let repeated = r#"<table:table><table:table-row table:number-rows-repeated="1000000">
        <table:table-cell office:value="1" table:number-columns-repeated="90"/></table:table-row></table:table>"#;
    let sheet = zip("content.xml", repeated.as_bytes());
    assert_refused(&[("a.ods", &sheet)], "load a.ods", &["90000000 cells", "stray cells"]);
    for (old, new, words) in [
        ("office:value=", "office:string-value=", "90000000 cells"),
        ("\"1000000\"", "\"1048577\"", "row 1048577"),
        ("\"90\"/>", "\"1\"><text:s text:c=\"30000\"/></table:table-cell>", "memory limit"),
    ] {
        let sheet = zip("content.xml", repeated.replace(old, new).as_bytes());
        assert_refused(&[("a.ods", &sheet)], "load a.ods", &[words]);
    }
}

#[test]
fn long_text_that_would_be_repeated() {
    let long = "x".repeat(200_000);
    let levels =
        String::from_utf8(table(12_000, 1, |row, _| format!("n{row}"))).unwrap().replacen("c0", &long, 1);
    assert_refused(
        &[("t.csv", levels.as_bytes())],
        "t = load t.csv\nfit t with logistic",
        &["names", "2048 MB"],
    );
    let classes = format!("x,class\n1,{long}\n{}", "2,b\n".repeat(20_000));
    let commands = "t = load t.csv\nm = fit t with naive_bayes\np = predict m t\nshow p limit=all";
    assert_refused(&[("t.csv", classes.as_bytes())], commands, &["20001 rows", "`limit=`"]);
}

#[test]
fn tables_that_each_fit_but_not_together() {
    let copies: String =
        (0..40).map(|copy| format!("r{copy} = resample w with oversample(ratio=1000)\n")).collect();
    let wide = table(11, 2000, |row, column| (row * column).to_string());
    assert_refused(
        &[("wide.csv", &wide)],
        &format!("w = load wide.csv\n{copies}"),
        &["not enough free memory"],
    );
}
