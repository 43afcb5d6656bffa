//! Each module of `src` imports only from those declared above it in `lib.rs`, and only `persist` knows the model format.

use std::path::{Path, PathBuf};

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// Each top-level module in order, with the path and the text of each of its files, less their tests and comments.
fn modules() -> Vec<(String, Vec<(PathBuf, String)>)> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let code = |path: PathBuf| {
        let text = std::fs::read_to_string(&path).unwrap();
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        (path, lines.filter(|line| !line.trim_start().starts_with("//")).collect())
    };
    let is_product = |path: &PathBuf| !path.ends_with("tests.rs") && !path.ends_with("testing.rs");
    let files = |name: &str| files_under(&src.join(name)).into_iter().filter(is_product).map(code).collect();
    let lib = std::fs::read_to_string(src.join("lib.rs")).unwrap();
    let names = lib.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'));
    names.map(|name| (name.into(), files(name))).collect()
}

#[test]
fn no_module_imports_from_a_later_one() {
    let modules = modules();
    assert!(modules.len() > 10);
    for (at, (_, files)) in modules.iter().enumerate() {
        for (later, _) in &modules[at + 1..] {
            for (path, code) in files {
                let mut imports = code.split("crate::").skip(1);
                let is_later = |rest: &str| rest.split([':', ';']).next() == Some(later);
                assert!(!imports.any(is_later), "{} imports `{later}`", path.display());
            }
        }
    }
}

#[test]
fn only_persist_knows_the_model_format() {
    for (_, files) in modules().into_iter().filter(|(name, _)| name != "persist") {
        for (path, code) in files {
            assert!(!code.contains("Deserialize") && !code.contains("ciborium"), "{}", path.display());
        }
    }
}

#[test]
fn only_one_module_depends_on_the_system() {
    let files = modules().into_iter().flat_map(|(_, files)| files);
    for (path, code) in files.filter(|(path, _)| !path.parent().unwrap().ends_with("base/system")) {
        let marks = ["cfg(unix", "(windows)", "target_os", "std::os::", "rustix"];
        assert!(!marks.iter().any(|mark| code.contains(mark)), "{}", path.display());
    }
}
