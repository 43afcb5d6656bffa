//! Where `save` writes: file extensions, owners, links and pipes.

use std::fs;

use crate::common::*;

const TABLE: &str = "x,class\n1,no\n2,yes\n";

#[test]
fn an_extension_that_names_another_format_needs_format() {
    let (folder, data, context) = (tempfile::tempdir().unwrap(), read(TABLE, ""), &mut context(""));
    let model = fit(&data, "logistic");
    let scored = predict(&model, &data);
    for name in
        ["r.html", "r.XLSX", "r.json", "r.feather", "r.pkl", "r.sav", "r.csv.zip", "r.html.gz", "r.lim"]
    {
        let path = folder.path().join(name);
        fs::write(&path, "old").unwrap();
        assert_fails(limen::save_data(context, &data, &path, ""), &["`.csv`", "`format=csv`"]);
        assert_fails(limen::save_predictions(context, &scored, &path, ""), &["`.csv`", "`format=csv`"]);
        assert_eq!(fs::read(&path).unwrap(), b"old");
        limen::save_data(context, &data, &path, "format=csv").unwrap();
        assert_eq!(read(fs::read(&path).unwrap(), "").values(), data.values());
    }
    for name in ["m.html", "m.PDF", "m.parquet", "m.csv.gz", "m.lim"] {
        let path = folder.path().join(name);
        assert_fails(limen::save_model(context, &model, &path, ""), &["`.limen`"]);
        limen::save_model(context, &model, &path, "format=limen").unwrap();
        assert_eq!(fs::read(&path).unwrap(), bytes(&model));
    }
    for name in ["m", "m.bin", "m.pkl", "m.rds", "m.mat"] {
        limen::save_model(context, &model, folder.path().join(name), "").unwrap();
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), bytes(&model));
    }
    assert_fails(limen::save_data(context, &data, folder.path().join("r.csv"), "format=limen"), &["a table"]);
}

#[test]
fn an_extension_that_names_no_format_gets_csv() {
    let (folder, data) = (tempfile::tempdir().unwrap(), read(TABLE, ""));
    let saved = |name| {
        limen::save_data(&mut context(""), &data, folder.path().join(name), "").unwrap();
        fs::read_to_string(folder.path().join(name)).unwrap()
    };
    for name in ["r", "r.txt", "r.dat", "r.data", "r.csv.tmp", "r.2025", "r.html.csv"] {
        assert_eq!(saved(name), TABLE);
    }
    assert_eq!(saved("r.tab"), TABLE.replace(',', "\t"));
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{FileTypeExt, symlink};
    use std::path::{Path, PathBuf};

    use super::*;

    fn pipe_in(folder: &Path) -> PathBuf {
        assert!(std::process::Command::new("mkfifo").arg(folder.join("pipe")).status().unwrap().success());
        folder.join("pipe")
    }

    #[test]
    fn a_named_pipe_gets_more_than_it_can_hold_at_once() {
        let (folder, table) = (tempfile::tempdir().unwrap(), format!("{TABLE}{}", "3,no\n".repeat(100_000)));
        let pipe = pipe_in(folder.path());
        std::thread::scope(|scope| {
            let reader = scope.spawn(|| fs::read_to_string(&pipe).unwrap());
            limen::save_data(&mut context(""), &read(&table, ""), &pipe, "").unwrap();
            assert!(reader.join().unwrap() == table);
        });
        assert!(pipe.metadata().unwrap().file_type().is_fifo());
    }

    #[test]
    fn the_wait_for_a_reader_can_be_cancelled() {
        let (folder, mut context) = (tempfile::tempdir().unwrap(), context(""));
        let (pipe, data) = (pipe_in(folder.path()), read(format!("{TABLE}{}", "3,no\n".repeat(100_000)), ""));
        context.set_progress(|_| false);
        assert_fails(limen::save_data(&mut context, &data, &pipe, ""), &["cancelled"]);
        let _idle_reader = fs::File::options().read(true).write(true).open(&pipe).unwrap();
        assert_fails(limen::save_data(&mut context, &data, &pipe, ""), &["cancelled"]);
    }

    #[test]
    fn a_dangling_link_stays_a_link() {
        let (folder, data) = (tempfile::tempdir().unwrap(), read(TABLE, ""));
        let [link, target, cycle] = ["link", "target", "cycle"].map(|name| folder.path().join(name));
        symlink("target", &link).unwrap();
        limen::save_data(&mut context(""), &data, &link, "").unwrap();
        assert!(link.is_symlink() && fs::read_to_string(target).unwrap() == TABLE);
        symlink("cycle", &cycle).unwrap();
        assert_fails(limen::save_data(&mut context(""), &data, &cycle, ""), &["form a loop"]);
        assert_fails(limen::save_data(&mut context(""), &data, folder.path(), ""), &["it is a folder"]);
    }
}
