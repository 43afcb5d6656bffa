//! `include/limen.h` is what cbindgen makes of `src/ffi`. `LIMEN_BLESS=1 cargo test` rewrites it.

use std::path::Path;

#[test]
fn the_header_has_not_drifted() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let mut generated = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(root.join("src/ffi/mod.rs"))
        .generate()
        .unwrap()
        .write(&mut generated);
    // `Text` is renamed to a pointer type, which cbindgen then spaces like a name.
    let generated = String::from_utf8(generated)
        .unwrap()
        .replace("const const char * *", "const char *const *")
        .replace("char * ", "char *");
    let path = root.join("include/limen.h");
    if std::env::var_os("LIMEN_BLESS").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == generated, "run `LIMEN_BLESS=1 cargo test header`");
}

#[test]
fn every_function_states_its_ownership_threads_and_errors() {
    let header = include_str!("../../include/limen.h");
    let functions: Vec<&str> = header.split_once("extern \"C\" {").unwrap().1.split("/**").skip(1).collect();
    assert!(functions.len() > 50);
    for function in functions {
        assert!(
            ["Ownership:", "Threads:", "Errors:"].iter().all(|rule| function.contains(rule)),
            "{function}"
        );
    }
}
