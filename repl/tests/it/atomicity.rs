//! A command that fails, or a program that is stopped, leaves every file and every object as it was.
#![cfg(unix)]

use std::path::Path;
use std::process::Stdio;

use crate::common::*;

const OBJECTS: &str = "d = load credit\nm = fit d with naive_bayes\np = predict m d";

fn files_in(folder: &Path) -> usize {
    folder.read_dir().unwrap().count()
}

/// With its signal ignored, a limit on file size fails a write as a full disk does.
#[test]
fn a_write_that_runs_out_of_space_leaves_the_old_file() {
    for (command, name) in [
        ("save m ", "old.limen"),
        ("save p ", "old.csv"),
        ("save d ", "old.arff"),
        ("save d ", "old.svm.gz"),
        ("roc p plot=", "old.svg"),
        ("report p out=", "old.html"),
        ("history ", "old.lim"),
    ] {
        let (folder, command) = (folder(&[(name, b"old")]), format!("{command}{name}"));
        let ran =
            finish(limen_after("trap '' XFSZ; ulimit -f 0", &folder).args(["-e", OBJECTS, "-e", &command]));
        assert!(ran.status == 1 && ran.err.contains(&format!("cannot write `{name}`")), "{}", ran.err);
        assert_eq!(
            (std::fs::read(folder.path().join(name)).unwrap(), files_in(folder.path())),
            (b"old".into(), 2)
        );
    }
}

#[test]
fn a_signal_in_the_middle_of_saving_leaves_the_old_file() {
    for signal in ["-KILL", "-TERM"] {
        let folder = folder(&[("old.csv.gz", b"old")]);
        let commands = "d = load credit\nbig = resample d with oversample(ratio=1000)\nsave big old.csv.gz";
        let quiet = Stdio::null;
        let mut child =
            limen(&folder).args(["-e", commands]).stdout(quiet()).stderr(quiet()).spawn().unwrap();
        while files_in(folder.path()) == 2 {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::yield_now();
        }
        finish(std::process::Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]));
        assert!(!child.wait().unwrap().success());
        assert_eq!(std::fs::read(folder.path().join("old.csv.gz")).unwrap(), b"old");
    }
}

#[test]
fn a_read_only_file_is_not_replaced() {
    let folder = folder(&[("kept.limen", b"old")]);
    let ran =
        finish(limen_after("chmod a-w kept.limen", &folder).args(["-e", OBJECTS, "-e", "save m kept.limen"]));
    assert!(ran.err.contains("read-only"), "{}", ran.err);
    assert_eq!(std::fs::read(folder.path().join("kept.limen")).unwrap(), b"old");
}

#[test]
fn a_command_that_fails_changes_no_object_and_no_setting() {
    let look = "set\nlist\nshow d\ninspect m\nshow p\n";
    let failures = "d = load missing.csv\nd, m = split d test=0.00001\nm = fit d with log(offset=-5) | svm\n\
                    p = cv d folds=5000 with svm\nd = resample d with smote(ratio=1e12)\nset seed=5 threads=0\n";
    let commands = format!("{OBJECTS}\n{look}{failures}{look}");
    let lines = run(folder(&[]), &["--json", "--keep-going", "-e", &commands]).lines();
    let (before, failed, after) = (&lines[3..8], &lines[8..14], &lines[14..]);
    assert!(failed.iter().all(|line| line["error"].is_string()), "{failed:?}");
    assert!(before == after && before.iter().all(|line| line["error"].is_null()));
}
