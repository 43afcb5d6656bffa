//! Running the `limen` program in tests.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// A folder with `line.csv` and the given files in it.
pub fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents) in
        [("line.csv", &b"x,class\n0,no\n1,no\n2,no\n4,yes\n5,yes\n"[..])].iter().chain(files)
    {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }
    folder
}

/// A folder that any user may write in, with a copy of the program.
#[cfg(unix)]
pub fn open_folder() -> TempDir {
    let folder = folder(&[]);
    // A copy that this process wrote could still be open in a child of another test, and so could not run.
    assert_eq!(
        finish(&mut limen_after("chmod 777 .; cp \"$0\" limen; chmod 755 limen; exit", &folder)).status,
        0
    );
    folder
}

/// Whether root made this folder, and so runs the tests.
#[cfg(unix)]
pub fn is_root(folder: &TempDir) -> bool {
    std::os::unix::fs::MetadataExt::uid(&folder.path().metadata().unwrap()) == 0
}

pub fn limen(folder: impl AsRef<Path>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_limen"));
    command.current_dir(folder);
    command
}

/// After the shell's `setup`, such as a `ulimit`.
pub fn limen_after(setup: &str, folder: impl AsRef<Path>) -> Command {
    let mut command = Command::new("sh");
    command
        .args(["-c", &format!("{setup}; exec \"$0\" \"$@\""), env!("CARGO_BIN_EXE_limen")])
        .current_dir(folder);
    command
}

pub fn run(folder: impl AsRef<Path>, arguments: &[&str]) -> Ran {
    finish(limen(&folder).args(arguments))
}

/// A program that dies of a signal fails the test.
pub fn finish(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code().unwrap_or_else(|| panic!("{}: {err}", output.status)), out, err }
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}
