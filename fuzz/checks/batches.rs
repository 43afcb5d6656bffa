//! Scoring a file in batches.

use limen::Model;

use super::{TABLES, allowed, context, data, printable};

const OPTIONS: &str = "header=true separator=',' label=class features=[size, colour] categorical=[colour]";
/// With them, a batch of three classes has 2,485 rows.
const REASONS: &str = "reasons=100";

/// The input lies across the end of the first batch. If both ways accept the file, they write the same.
pub fn batches(input: &[u8]) {
    thread_local!(static MODEL: Model = {
        limen::fit(&mut context(), &data(TABLES[0].as_bytes(), "").unwrap(), "impute | logistic", "").unwrap().0
    });
    let text = [b"size,colour,class\n", &b"1.5,red,a\n7,blue,b\n".repeat(1241)[..], input].concat();
    let folder = tempfile::tempdir().unwrap();
    let [file, streamed, whole] =
        ["in.csv", "streamed.csv", "whole.csv"].map(|name| folder.path().join(name));
    std::fs::write(&file, &text).unwrap();
    let [to_streamed, to_whole] = [&streamed, &whole].map(|out| format!("{REASONS} out='{}'", out.display()));
    MODEL.with(|model| {
        let options = format!("{OPTIONS} {to_streamed}");
        let is_done = printable(limen::predict_file(&mut context(), model, &file, &options)).is_some();
        assert_eq!(streamed.exists(), is_done);
        let scored = data(&text, OPTIONS)
            .and_then(|all| allowed(limen::predict(&mut context(), model, &all, &to_whole)));
        if is_done && scored.is_some() {
            assert!(std::fs::read(streamed).unwrap() == std::fs::read(whole).unwrap());
        }
    });
}
