//! Where the system allows fewer threads than are asked for, the results are the same.
#![cfg(target_os = "linux")]

use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::common::*;

const WORK: &str = "d = load credit\ncv d folds=4 with standardize | smote | svm";

fn on_one_thread() -> String {
    run(folder(&[]), &["--json", "--threads", "1", "-e", WORK]).out
}

#[test]
fn threads_leave_memory_for_the_work() {
    let wanted = on_one_thread();
    for limit in ["-v 200000", "-v 400000", "-v 700000", "-v 2500000", "-d 200000", "-d 1000000"] {
        let mut command = limen_after(&format!("ulimit {limit}"), repository());
        let ran = finish(command.args(["--json", "--threads", "1024", "-e", WORK]));
        assert!(ran.status == 0 && ran.out == wanted, "{limit}: {}{}", ran.out, ran.err);
    }
    let large = "d = load credit\nresample d with oversample(ratio=2000)";
    let mut command = limen_after("ulimit -v 1500000", repository());
    let lines = finish(command.args(["--json", "--threads", "1024", "-e", large])).lines();
    assert_eq!(lines[1]["values"]["rows"], 1_400_700, "{}", lines[1]);
}

#[test]
fn a_limit_on_processes_only_makes_it_slower() {
    let (folder, wanted) = (open_folder(), on_one_thread());
    for limit in [1, 2, 5] {
        let mut command = Command::new("bash");
        command
            .args(["-c", &format!("ulimit -u {limit}; exec ./limen \"$@\""), "limen"])
            .current_dir(&folder);
        // The limit does not bind root.
        if is_root(&folder) {
            command.uid(61_005);
        }
        let ran = finish(command.args(["--json", "--threads", "1024", "-e", WORK]));
        assert!(ran.status == 0 && ran.out == wanted, "{limit}: {}{}", ran.out, ran.err);
    }
}
