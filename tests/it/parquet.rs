//! Parquet: other programs' files, and what `save` writes.

use crate::common::*;

const TABLE: &str = "loan_id,opened,seen,rate,grade,note,class
1,2024-01-31,2024-01-31 09:30:00.25,0.1,12%,please call me back tomorrow,no
2,,1969-12-31 23:59:59,,A,,yes
3,0001-01-01,,-1e300,,and thank you very much,no
";

fn saved(save: impl FnOnce(&std::path::Path) -> limen::Result<limen::Report>) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    save(&folder.path().join("a.parquet")).unwrap();
    std::fs::read(folder.path().join("a.parquet")).unwrap()
}

#[test]
fn data_and_predictions_read_back_with_their_types() {
    let (data, report) = try_read(TABLE, "").unwrap();
    let (again, report_again) =
        try_read(saved(|path| limen::save_data(&mut context(""), &data, path, "")), "").unwrap();
    assert_eq!(json(&show(&again)), json(&show(&data)));
    for column in ["columns.type", "other_columns.type", "other_columns.role"] {
        assert_eq!(texts(&report_again, column), texts(&report, column));
    }
    let model = fit(&data, "words | naive_bayes");
    let scored = limen::predict(&mut context(""), &model, &data, "keep=[opened]").unwrap().0;
    let again =
        read(saved(|path| limen::save_predictions(&mut context(""), &scored, path, "")), "label=truth");
    assert_eq!(numbers(&show(&again), "rows.score"), scored.scores());
    assert_eq!(texts(&show(&again), "rows.opened"), ["2024-01-31", "<null>", "0001-01-01"]);
}

#[test]
fn a_long_table_reads_back_across_row_groups() {
    let rows: String = (0..400_000).map(|row| format!("{row}.5,k{},{}\n", row % 7, row % 2)).collect();
    let data = read(format!("x,kind,class\n{rows}"), "");
    let again = read(saved(|path| limen::save_data(&mut context(""), &data, path, "")), "");
    assert!(again.values() == data.values() && again.labels().unwrap().eq(data.labels().unwrap()));
}

#[test]
fn the_types_of_pyarrow_s_files_are_understood() {
    for name in ["types-snappy", "types-zstd", "types-gzip-int96"] {
        let path = format!("{}/tests/parquet/{name}.parquet", env!("CARGO_MANIFEST_DIR"));
        let (data, report) = limen::read_data(&mut context(""), path, "").unwrap();
        assert_warns(&report, "left out: `tags`");
        let shown = show(&data);
        assert_eq!(
            format!("{:?}", ["price", "small", "huge"].map(|name| numbers(&shown, &format!("rows.{name}")))),
            "[[12.34, -0.07, NaN], [1.5, NaN, 2.0], [4000000000.0, 0.0, 1.0]]"
        );
        assert_eq!(texts(&shown, "rows.card"), ["7301000000000000011", "7301000000000000004", "<null>"]);
        assert_eq!(texts(&shown, "rows.seen"), ["2024-01-31 08:30:00", "<null>", "1969-12-31 23:59:59.5"]);
        assert_eq!(
            [texts(&shown, "rows.late"), texts(&shown, "rows.class")],
            [["true", "false", "<null>"], ["no", "yes", "no"]]
        );
    }
}

#[test]
fn a_damaged_file_is_an_error_about_the_data() {
    let whole = saved(|path| limen::save_data(&mut context(""), &read(TABLE, ""), path, ""));
    let cut = (0..whole.len()).step_by(7).map(|length| whole[..length].to_vec());
    let flipped = (0..whole.len()).map(|at| [&whole[..at], &[whole[at] ^ 0x15], &whole[at + 1..]].concat());
    let context = &mut context("memory_mb=64");
    let errors =
        cut.chain(flipped).filter_map(|bytes| limen::data_from_bytes(context, "a.parquet", &bytes, "").err());
    let kinds: Vec<_> = errors.map(|error| error.kind()).collect();
    assert!(kinds.len() > 300 && !kinds.contains(&limen::ErrorKind::Internal));
}
