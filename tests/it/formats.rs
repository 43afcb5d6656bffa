//! ARFF, KEEL, LIBSVM text, workbooks and gzip: what is read, and what `save` writes.

use std::io::Write;

use crate::common::*;
use limen::{Data, Report, Result};
use rand::RngExt;

const CLEAN: &str = "size,colour,class\n1.5,red,no\n2,none,no\n-300,żółty,yes\n";
const HEADER: &str = "@relation r\n@attribute size numeric\n@attribute colour {red,none,żółty}\n@attribute class {yes,no}\n@data\n";

fn assert_clean(data: &Data) {
    assert_eq!(json(&show(data)), json(&show(&read(CLEAN, ""))));
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// The bytes of the file, and the report.
fn try_save(data: &Data, name: &str, options: &str) -> Result<(Vec<u8>, Report)> {
    let folder = tempfile::tempdir().unwrap();
    let report = limen::save_data(&mut context(""), data, folder.path().join(name), options)?;
    Ok((std::fs::read(folder.path().join(name)).unwrap(), report))
}

fn saved(data: &Data, name: &str) -> String {
    String::from_utf8(try_save(data, name, "").unwrap().0).unwrap()
}

/// The synthetic workbook, as LibreOffice saves it in each format.
fn workbooks(options: &str) -> [Result<(Data, Report)>; 3] {
    let path = |format| format!("{}/tests/workbooks/loans.{format}", env!("CARGO_MANIFEST_DIR"));
    ["xlsx", "ods", "xls"].map(|format| limen::read_data(&mut context(""), path(format), options))
}

#[test]
fn every_usual_way_of_writing_arff_reads_the_same() {
    let dense = format!("{HEADER}1.5,red,no\n2,none,no\n-300,żółty,yes\n");
    for text in [
        format!("\u{feff}% a comment\r\n\r\n{}", dense.replace('\n', " % note\r\n")),
        dense.replace(',', " ").replace("@attribute", "@ATTRIBUTE").replace("numeric", "REAL"),
        dense.replace(',', ",\t").replace("red", "'red'").replace("colour", "\"colour\""),
        dense.replace("{red,none,", "{red,\n  none, unused,\n"),
        format!("{HEADER}{{0 1.5, 2 no}}\n{{2 no,1 none,0 2}}\n{{0 -300, 1 żółty}}"),
        dense.replace("numeric", "real[-300.0, 2.0]").replace("colour {", "colour{"),
        dense,
    ] {
        assert_clean(&read(text, ""));
    }
}

#[test]
fn keel_names_its_label_and_its_inputs() {
    let keel = "@relation r\n@attribute y {0, 1}\n@attribute level {very low, high}\n@attribute x integer [0, 9]\n\
                @attribute spare real\n@inputs level, x\n@outputs y\n@data\n1.0, very low, <null>, 0\n0, high, 3, 0\n";
    let (data, report) = try_read(keel, "").unwrap();
    assert_eq!([text(&report, "label"), text(&report, "read_as")], ["y", "KEEL"]);
    assert_eq!(texts(&show(&data), "rows.level"), ["very low", "high"]);
    assert_eq!(numbers(&report, "columns.missing"), [0.0, 1.0]);
    assert_warns(&report, "`spare`");
    assert_fails(try_read(keel.replace("@outputs y", "@outputs y, x"), ""), &["`y` and `x`", "label="]);
}

#[test]
fn arff_has_weights_quoted_question_marks_strings_and_dates() {
    let text = "@relation r\n@attribute who string\n@attribute day date \"yyyy-MM-dd HH:mm\"\n\
                @attribute c {'?', NA, 'it\\'s, {so}'}\n@attribute y {a,b}\n@data\n\
                ann,'2025-01-31 09:30','?',a,{2.5}\n'b b',?,?,b\n{0 cy, 2 'it\\'s, {so}'}, {0}\nd,?,NA,a\n";
    let (data, report) = try_read(text, "").unwrap();
    assert_warns(&report, "left out: `who`;");
    assert_eq!(texts(&show(&data), "rows.day"), ["2025-01-31 09:30:00", "<null>", "<null>", "<null>"]);
    assert_eq!(texts(&show(&data), "rows.c"), ["?", "<null>", "it's, {so}", "NA"]);
    assert_eq!(numbers(&show(&data), "rows.weight"), [2.5, 1.0, 0.0, 1.0]);
    let features = read(text, "features=[c]");
    let saved_again = show(&read(saved(&features, "a.arff"), ""));
    assert_eq!(texts(&saved_again, "rows.c"), texts(&show(&data), "rows.c"));
    assert_eq!(numbers(&saved_again, "rows.weight"), [2.5, 1.0, 0.0, 1.0]);
    assert_warns(&try_save(&data, "a.csv", "").unwrap().1, "read back as missing");
    let named = read(text, "id=who ignore=day");
    assert_eq!(texts(&show(&named), "rows.who"), ["ann", "b b", "cy", "d"]);
    assert_warns(&try_save(&named, "a.arff", "").unwrap().1, "`who`");
}

#[test]
fn the_last_attribute_is_the_label_unless_the_user_says_otherwise() {
    let text = "@relation r\n@attribute class {a,b}\n@attribute x numeric\n@data\na,1\nb,2\n";
    assert_warns(&try_read(text, "").unwrap().1, "`x`, and not `class`");
    assert_eq!((read(text, "label=class").features(), read(text, "label=''").features()), (1, 2));
    let unlabelled = read("x,y\n1,2\n", "");
    assert_eq!(read(saved(&unlabelled, "a.arff"), "").features(), 2);
}

#[test]
fn sparse_arff_of_numbers_stays_sparse() {
    let text = "@relation r\n@attribute a real\n@attribute b real\n@attribute c {spam,ham}\n@data\n{1 2,2 ham}\n{}\n3,?,ham\n";
    let data = read(text, "");
    assert!(data.values().is_none());
    assert_eq!(texts(&show(&data), "rows.c"), ["ham", "spam", "ham"]);
    assert!(saved(&data, "a.arff").ends_with("@data\n{1 2,2 ham}\n{2 spam}\n{0 3,1 ?,2 ham}\n"));
}

#[test]
fn invalid_arff_is_refused_with_its_line() {
    let rows: [(&str, &[&str]); 9] = [
        ("1,red", &["2 values for 3 attributes"]),
        ("1,,no", &["`?`"]),
        ("1O,red,no", &["`1O`", "`size`"]),
        ("inf,red,no", &["finite"]),
        ("1,Red,no", &["`Red`", "did you mean `red`"]),
        ("1,'red,no", &["not closed"]),
        ("{3 no}", &["from 0 to 2"]),
        ("{0 1, 0 2}", &["twice"]),
        ("1,red,no,{x}", &["weight"]),
    ];
    for (row, words) in rows {
        assert_fails(try_read(format!("{HEADER}1,red,no\n{row}\n"), ""), &[&["line 7"], words].concat());
    }
    for (from, to, word) in [
        ("numeric", "relational", "table in each row"),
        ("size", "shoe size", "the type `size`"),
        ("żółty}", "żółty", "not closed"),
        ("@data\n", "", "no declaration"),
    ] {
        assert_fails(try_read(format!("{}1,red,no\n", HEADER.replace(from, to)), ""), &["line", word]);
    }
    assert_fails(try_read(HEADER, ""), &["no rows"]);
    assert_fails(try_read(HEADER, "header=true"), &["does not apply to ARFF"]);
}

#[test]
fn resampled_arff_keeps_the_header_that_it_came_with() {
    let header = HEADER.replace("{red,", "{unused,red,");
    let (more, _) =
        resample(&read(format!("{header}1.5,red,no\n2,none,no\n-300,żółty,yes\n"), ""), "oversample");
    assert!(saved(&more, "r.arff").replace("\n\n", "\n").starts_with(&header));
}

#[test]
fn libsvm_text_is_all_numbers_and_the_report_has_the_key() {
    let (bytes, report) = try_save(&read(CLEAN, ""), "train.txt", "format=libsvm").unwrap();
    assert_eq!(bytes, b"-1 1:1.5 3:1 4:0\n-1 1:2 2:1\n+1 1:-300 4:1\n");
    assert_eq!(texts(&report, "classes.code"), ["-1", "+1"]);
    assert_eq!(texts(&report, "columns.name")[1], "colour=none");
    assert_eq!(saved(&read("x,class\n1,0.5\n2,0.7\n3,2\n", ""), "a.svm"), "1 1:1\n2 1:2\n3 1:3\n");
    assert_eq!(saved(&read("7 2:1\n-3 0:2 5:1\n", ""), "a.svm"), "7 0:0 2:1 5:0\n-3 0:2 5:1\n");
    assert_fails(try_save(&read("x,class\n1,a\nNA,b\n", ""), "a.svm", ""), &["row 2", "`x`", "impute"]);
    assert_fails(try_save(&read(CLEAN, ""), "a.xlsx", ""), &["`.csv`"]);
}

#[test]
fn any_number_reads_back_bit_for_bit_from_every_format() {
    let mut random = random(1);
    let any = std::iter::repeat_with(|| f64::from_bits(random.random())).filter(|value| value.is_finite());
    let edges = [5e-324, f64::MAX, f64::MIN_POSITIVE, 0.1 + 0.2, 1e15 + 0.5, 1e16, 1e23, 0.0];
    let values: Vec<f64> = any.take(2000).chain(edges).collect();
    let rows: String =
        values.iter().enumerate().map(|(row, value)| format!("{value:e},{}\n", row % 2)).collect();
    let data = read(format!("x,class\n{rows}"), "");
    for name in ["a.csv", "a.tsv", "a.arff", "a.libsvm", "a.csv.gz", "a.arff.gz", "a.svm.GZ"] {
        let again = read(try_save(&data, name, "").unwrap().0, "");
        let mut found = vec![0.0; again.rows()];
        again.entries().for_each(|(row, _, value)| found[row] = value);
        assert!(found == values && again.labels().unwrap().eq(data.labels().unwrap()), "{name}");
    }
}

#[test]
fn gzip_is_decompressed_and_other_compression_is_named() {
    let (head, tail) = CLEAN.split_at(20);
    let (data, report) = try_read([gzip(head), gzip(tail)].concat(), "").unwrap();
    assert_clean(&data);
    assert!(text(&report, "read_as").ends_with("gzip"));
    let whole = gzip(CLEAN);
    for length in 2..whole.len() {
        assert_fails(try_read(&whole[..length], ""), &["damaged or cut short"]);
    }
    assert_fails(try_read(b"BZh91AY&SY\0\xff", ""), &["bzip2", "unpack"]);
    assert_fails(try_read(gzip("X\n\0\0\0\x03"), ""), &["R data file"]);
    assert_fails(try_read(b"PK\x03\x04\0\0", ""), &["archive"]);
    let bomb = gzip(&"1,2\n".repeat(1 << 19));
    assert_fails(limen::data_from_bytes(&mut context("memory_mb=2"), "a", &bomb, ""), &["memory limit"]);
}

#[test]
fn a_workbook_gives_its_first_sheet_with_cells_and_names_the_others() {
    for (data, report) in workbooks("").map(Result::unwrap) {
        assert_clean(&data);
        assert_eq!(text(&report, "read_as"), "sheet `Loans`, 1 title line skipped, a header");
        assert_warns(&report, "not `Kinds`, `Faulty` and `Commas`");
    }
    for (data, report) in workbooks("sheet=3").map(Result::unwrap) {
        assert_clean(&data);
        assert!(report.warnings().is_empty());
    }
    workbooks("sheet=loans").into_iter().for_each(|read| assert_fails(read, &["did you mean `Loans`"]));
}

#[test]
fn a_cell_is_read_by_its_value_and_an_error_names_its_row() {
    for (data, report) in workbooks("sheet=Kinds").map(Result::unwrap) {
        let rows = show(&data);
        assert_eq!(texts(&rows, "rows.when"), ["2025-01-31", "2025-02-01 09:30:00", "2025-02-02"]);
        // In ods LibreOffice stores these as numbers.
        assert!(
            [r#"["TRUE","FALSE","TRUE"]"#, "[1,0,1]"]
                .iter()
                .any(|late| json(&rows).contains(&format!("\"late\":{late}")))
        );
        assert_eq!(texts(&rows, "rows.note"), ["two\nlines", "<null>", "x"]);
        assert_eq!(format!("{:?}", numbers(&rows, "rows.rate")), "[0.123456789012345, NaN, 7.0]");
        assert_eq!(texts(&report, "other_columns.type"), ["date"]);
    }
    let words = ["sheet `Faulty`", "row 14", "`#DIV/0!`", "`ratio`"];
    workbooks("sheet=Faulty").into_iter().for_each(|read| assert_fails(read, &words));
    workbooks("sheet=Commas").into_iter().for_each(|read| assert_fails(read, &["decimal="]));
    for (data, _) in workbooks("sheet=Commas decimal=','").map(Result::unwrap) {
        assert_eq!(numbers(&show(&data), "rows.size"), [1.234, 2.5]);
    }
}

#[test]
fn text_cells_of_a_sheet_may_group_their_thousands() {
    let sheet = |options| try_read(include_bytes!("../workbooks/as-text.xlsx"), options);
    assert_fails(sheet("sheet=Commas"), &["`97.365`", "decimal="]);
    for options in ["sheet=Commas decimal=','", "sheet=Points"] {
        let rows = show(&sheet(options).unwrap().0);
        assert_eq!(
            ["rows.share", "rows.income"].map(|key| numbers(&rows, key)),
            [[0.125, 0.25], [97_365.0, 4497.0]]
        );
    }
}

#[test]
fn a_header_that_would_not_read_back_is_warned_of() {
    let years = read("2019,2020\n1,2\n3,4\n", "header=true");
    assert_warns(&try_save(&years, "a.csv", "").unwrap().1, "`header=true`");
    let year_as_label = read("x,2020\n1,a\n3,b\n", "header=true");
    assert_warns(&try_save(&year_as_label, "a.csv", "").unwrap().1, "`2020` has a number for a name");
    let named = read("@relation r\n@attribute row_name real\n@attribute class {a,b}\n@data\n1,a\n", "");
    assert_warns(&try_save(&named, "a.csv", "").unwrap().1, "as the id");
}
