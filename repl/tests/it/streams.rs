//! Standard output that is closed, and files that are saved to it.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::path::Path;

use crate::common::*;

const LINE: &str = "x,class\n0,no\n1,no\n2,no\n4,yes\n5,yes\n";

/// With standard output a pipe whose reader has left, and `a.lim` as standard input.
fn run_with_closed_stdout(folder: &Path, arguments: &[&str]) -> Ran {
    let setup = "mkfifo pipe; exec 3<>pipe >pipe 3<&- <a.lim; rm pipe";
    finish(limen_after(setup, folder).args(arguments))
}

#[test]
fn commands_go_on_after_the_reader_has_left() {
    let script = "d = load line.csv\nshow d\nsave d late.csv\n";
    for arguments in [&["a.lim"][..], &["--json", "a.lim"], &["-e", script], &["-e", "list\nrun a.lim"], &[]]
    {
        let folder = folder(&[("a.lim", script.as_bytes())]);
        let ran = run_with_closed_stdout(folder.path(), arguments);
        assert_eq!((ran.status, ran.err.as_str()), (0, ""));
        assert_eq!(fs::read_to_string(folder.path().join("late.csv")).unwrap(), LINE);
    }
}

#[test]
fn warnings_and_errors_are_still_printed() {
    let script =
        b"d = load line.csv\nr = resample d with oversample\nsave r r.csv\nfit d with svn\nsave d late.csv\n";
    for arguments in [&["a.lim"][..], &["--json", "a.lim"], &["--json", "-e", "run a.lim"]] {
        let folder = folder(&[("a.lim", script)]);
        let ran = run_with_closed_stdout(folder.path(), arguments);
        assert_eq!([ran.err.matches("will leak").count(), ran.err.matches("no step `svn`").count()], [1, 1]);
        assert!(ran.status == 1 && !folder.path().join("late.csv").exists());
    }
}

#[test]
fn output_that_is_lost_fails_the_run_but_does_not_stop_it() {
    let folder = folder(&[("a.lim", b"d = load line.csv\nsave d /dev/stdout\nsave d late.csv\n")]);
    let ran = run_with_closed_stdout(folder.path(), &["a.lim"]);
    assert!(ran.status == 1 && ran.err.contains("cannot write `/dev/stdout`"), "{}", ran.err);
    fs::remove_file(folder.path().join("late.csv")).unwrap();

    let full = File::options().write(true).open("/dev/full").unwrap();
    let ran = finish(limen(&folder).args(["-e", "d = load line.csv\nsave d late.csv"]).stdout(full));
    assert!(
        ran.status == 1 && ran.err.matches("cannot write to standard output").count() == 1,
        "{}",
        ran.err
    );
    assert_eq!(fs::read_to_string(folder.path().join("late.csv")).unwrap(), LINE);
}

#[test]
fn a_table_saved_to_standard_output_takes_its_place_among_the_reports() {
    for name in ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "link"] {
        let (folder, commands) =
            (folder(&[("log", b"before\n")]), format!("d = load line.csv\nsave d {name}\nlist"));
        std::os::unix::fs::symlink("/dev/stdout", folder.path().join("link")).unwrap();
        let piped = run(&folder, &["-e", &commands]).out;
        assert!(piped.contains(&format!("> save d {name}\n{LINE}")) && piped.contains("> list"), "{piped}");
        for (setup, before) in [("exec >>log", "before\n"), ("exec >log", "")] {
            assert_eq!(finish(limen_after(setup, &folder).args(["-e", &commands])).status, 0);
            assert_eq!(fs::read_to_string(folder.path().join("log")).unwrap(), format!("{before}{piped}"));
        }
    }
}

#[test]
fn other_descriptors_are_written_if_they_are_open_for_that() {
    use std::os::unix::fs::PermissionsExt;
    let folder = folder(&[("kept", b"old")]);
    let commands = "d = load line.csv\nsave d /dev/fd/3\nsave d /dev/stderr\nhistory /dev/fd/4";
    let ran = finish(limen_after("exec 3>&1 >reports 4>past", &folder).args(["-e", commands]));
    assert_eq!((ran.status, ran.out.as_str(), ran.err.as_str()), (0, LINE, LINE));
    let past = folder.path().join("past");
    assert!(fs::read_to_string(&past).unwrap().ends_with("save d /dev/stderr\n"));
    assert_eq!(past.metadata().unwrap().permissions().mode() & 0o111, 0);

    let ran = finish(limen_after("exec 3<kept", &folder).args(["-e", commands]));
    assert!(ran.status == 1 && ran.err.contains("not open for writing"), "{}", ran.err);
    assert_eq!(fs::read(folder.path().join("kept")).unwrap(), b"old");
}
