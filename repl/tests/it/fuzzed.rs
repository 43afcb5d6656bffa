//! Replays the fuzzer's seeds, and the inputs with which it has found bugs.

#[path = "../../../fuzz/checks/mod.rs"]
mod checks;

/// One test, as `commands` changes the working directory.
#[test]
fn every_kept_input_passes_its_check() {
    let targets = [
        ("table", checks::table as fn(&[u8])),
        ("cells", checks::cells),
        ("condition", checks::condition),
        ("parquet", checks::parquet),
        ("arff", checks::arff),
        ("libsvm", checks::libsvm),
        ("model", checks::model),
        ("libsvm_model", checks::libsvm_model),
        ("batches", checks::batches),
        ("recipes", checks::recipes),
        ("commands", checks::commands),
    ];
    for (target, check) in targets {
        let folder = format!("{}/../fuzz/inputs/{target}", env!("CARGO_MANIFEST_DIR"));
        let paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        assert!(!paths.is_empty());
        for path in paths {
            println!("{}", path.display());
            check(&std::fs::read(path).unwrap());
        }
    }
}
