//! Compiles the C example and the C tests, and runs them against the shared and the static library.
#![cfg(unix)]

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::common;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// `cargo test` leaves the libraries beside the test programs.
fn library(extension: &str) -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(format!("liblimen.{extension}"))
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && stderr.is_empty(), "{command:?}: {}\n{stderr}", output.status);
    String::from_utf8(output.stdout).unwrap()
}

/// What the program prints when it is linked each way.
fn run_both_ways(source: &str, arguments: &[&Path]) -> [String; 2] {
    [std::env::consts::DLL_EXTENSION, "a"].map(|extension| {
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join("program");
        output_of(
            Command::new(std::env::var("CC").unwrap_or("cc".into()))
                .current_dir(ROOT)
                .args(["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-Iinclude", source])
                .arg(library(extension))
                .args(["-lm", "-lpthread", "-ldl", "-o"])
                .arg(&program),
        );
        output_of(Command::new(program).args(arguments).current_dir(&folder))
    })
}

#[test]
fn the_example_gets_the_same_metrics_as_rust() {
    let path = Path::new(ROOT).join("examples/data/german_credit.csv");
    let context = &mut limen::Context::new();
    let (credit, _) = limen::read_data(context, &path, "").unwrap();
    let (_, report) = limen::cv(context, &credit, "standardize | smote | svm", "").unwrap();
    let first_score = common::scores(&common::fit(&credit, "standardize | smote | svm"), &credit)[0];
    for printed in run_both_ways("bindings/c/credit.c", &[&path]) {
        let (text, rest) = printed.split_once("\n\nAUC ").unwrap();
        assert_eq!(text, report.to_string());
        assert_eq!(rest.lines().next().unwrap().parse(), Ok(report.number("auc").unwrap()));
        assert_eq!(rest.matches("held-out loan").count(), 5);
        assert_eq!(rest.split_once("application: score ").unwrap().1.trim().parse(), Ok(first_score));
    }
}

#[test]
fn a_host_survives_every_mistake_and_nothing_is_printed() {
    assert_eq!(run_both_ways("tests/abi.c", &[]), ["", ""]);
}

#[test]
fn a_program_written_against_release_1_still_works() {
    assert_eq!(run_both_ways("tests/release_1/client.c", &[]), ["", ""]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_shared_library_exports_what_the_header_declares_and_all_that_was_released() {
    let header = std::fs::read_to_string(Path::new(ROOT).join("include/limen.h")).unwrap();
    let declarations =
        header.lines().filter(|line| !line.starts_with([' ', '/', '#']) && !line.starts_with("typedef"));
    let declared: BTreeSet<&str> =
        declarations.filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next()).collect();
    let symbols = output_of(Command::new("nm").args(["-D", "--defined-only"]).arg(library("so")));
    let exported: BTreeSet<&str> = symbols.lines().filter_map(|line| line.split(' ').next_back()).collect();
    assert_eq!(declared, exported);
    let released: BTreeSet<&str> = include_str!("../release_1/symbols.txt").lines().collect();
    assert_eq!(released.difference(&exported).collect::<Vec<_>>(), [&""; 0], "these were released");
}
