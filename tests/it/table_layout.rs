//! What is in a file beside its table is left out with a warning, and no row is lost in silence.

use crate::common::*;

const HEADER: &str = "branch,amount,class\n";
const ROWS: &str = "east,10,0\nwest,20,1\neast,30,1\nwest,15,0\n";

fn assert_clean(text: &str, options: &str, warning: Option<&str>) {
    let (data, report) = try_read(text, options).unwrap_or_else(|error| panic!("{text}: {error}"));
    assert_eq!(json(&show(&data)), json(&show(&read(format!("{HEADER}{ROWS}"), ""))), "{text}");
    assert_eq!(report.warnings().len(), usize::from(warning.is_some()), "{text}: {:?}", report.warnings());
    warning.into_iter().for_each(|word| assert_warns(&report, word));
}

#[test]
fn totals_footers_comments_and_repeated_headers_are_left_out() {
    for (end, warning) in [
        ("Total,75,2\n", "totals"),
        (",,\nGrand total:,75,\nAverage,18.75,\n", "totals"),
        (",75,2\n", "totals"),
        ("\n(4 rows affected)\n", "footer"),
        ("Source: the bank,,\n", "footer"),
        ("\nExported on Monday, by Ann, for the board, and others\nPage 1\n", "footer"),
        ("# end\n", "footer"),
    ] {
        assert_clean(&format!("{HEADER}{ROWS}{end}"), "", Some(warning));
    }
    assert_clean(
        &format!("# Loans, \"all\n\n# of 2025, by branch, final\n{HEADER}{ROWS}"),
        "",
        Some("comments"),
    );
    assert_clean(
        &format!("{HEADER}{}\u{feff}{HEADER}{}", &ROWS[..20], &ROWS[20..]),
        "",
        Some("header recurs"),
    );
}

#[test]
fn what_only_looks_like_those_is_data() {
    let rows = |text: String| read(text, "").rows();
    assert_eq!(rows(format!("{HEADER}{ROWS}Total,12,1\n")), 5);
    assert_eq!(rows(format!("{HEADER}{ROWS}north,75,1\n")), 5);
    assert_eq!(rows(format!("{HEADER}{ROWS}north,,\n")), 5);
    assert_eq!(rows(format!("{HEADER}Note: x,,\n{ROWS}")), 5);
    assert_eq!(rows("#,x,class\n1,5,a\n2,6,b\n".into()), 2);
    assert_eq!(rows("#f00,5,a\n#0f0,6,b\nred,7,a\nred,8,b\n".into()), 4);
    assert_fails(try_read(format!("{HEADER}{ROWS}north,7\n"), ""), &["line 6", "2 cells"]);
    assert_fails(try_read(format!("{HEADER}{ROWS}\n(4 rows)\n{ROWS}"), ""), &["line 7", "1 cell"]);
}

#[test]
fn a_long_file_loses_its_ending_and_its_repeated_headers_on_any_threads() {
    let part = format!("{HEADER}{}", ROWS.repeat(10_000));
    let text = format!("{}Total,2250000,60000\n\n(120000 rows)\n", part.repeat(3));
    for threads in ["threads=1", "threads=3"] {
        let (data, report) =
            limen::data_from_bytes(&mut context(threads), "a.csv", text.as_bytes(), "").unwrap();
        assert_eq!((data.rows(), report.warnings().len()), (120_000, 3));
        assert_warns(&report, "line 40002");
    }
}

#[test]
fn a_second_header_is_an_error_that_skip_settles() {
    let units = format!("{HEADER}name,kg,\n{ROWS}");
    assert_fails(try_read(&units, ""), &["line 1 and line 2", "skip=[2]", "skip=1"]);
    assert_clean(&units, "skip=[2]", None);
    assert_clean(&format!("Who,How much,What\n{HEADER}{ROWS}"), "skip=1", None);
    assert_clean(&format!("{HEADER}{}\"an odd line\n{}", &ROWS[..20], &ROWS[20..]), "skip=[4]", None);
}

#[test]
fn a_first_row_of_categories_is_data_if_it_is_like_the_others() {
    let rows = |text: &str| read(text, "").rows();
    assert_eq!(rows("low,small,no\nhigh,big,yes\nlow,big,no\nhigh,small,no\n"), 4);
    assert_eq!(rows("2024-01-31,no\n2024-02-01,yes\n2024-02-02,no\n"), 3);
    assert_eq!(rows("size,spam\nbig,spam\nsmall,ham\n"), 2);
    assert_eq!(rows("bread,milk\nbread,\n,milk\nbread,milk\n,milk\n"), 3);
    assert_fails(try_read("a1,small,no\nb2,big,yes\nc3,small,no\n", ""), &["header="]);
}

#[test]
fn stray_quotes_hide_no_rows() {
    let ditto = "town,size,class\nAyr,1,no\n\",2,no\nElgin,3,yes\n\",4,no\n";
    assert_fails(try_read(ditto, ""), &["line 3", "quote=none"]);
    assert_eq!([read(ditto, "quote=none").rows(), read(ditto, "quote=double").rows()], [4, 2]);
    let address = "name,address,class\nAnn,\"1 High St, Ayr\nScotland, UK\",no\nBob,Oban,yes\n";
    assert_eq!(read(address, "").rows(), 2);
    assert_eq!(texts(&show(&read("a,class\n'x, y',no\n", "quote=single")), "rows.a"), ["x, y"]);
}

#[test]
fn between_tabs_quotes_are_text_if_only_that_makes_the_rows_regular() {
    let notes = |text: &str| texts(&show(&read(text, "")), "rows.note").join("|");
    assert_eq!(notes("class\tnote\nham\t\"Hi\nspam\tWin\nham\t\"No,\" I said\n"), "\"Hi|Win|\"No,\" I said");
    assert_eq!(notes("class\tnote\nham\t\"Hi\nspam\tWin\nham\tBye\"\n"), "\"Hi|Win|Bye\"");
    assert_eq!(notes("class\tnote\nham\t\"a\tb\nc\"\nspam\t\"\"\"d\"\"\"\n"), "a\tb\nc|\"d\"");
}

#[test]
fn merged_cells_have_their_value_in_each() {
    for format in ["xlsx", "ods", "xls"] {
        let path = format!("{}/tests/workbooks/merged.{format}", env!("CARGO_MANIFEST_DIR"));
        let shown = show(&limen::read_data(&mut context(""), path, "").unwrap().0);
        assert_eq!(texts(&shown, "rows.branch"), ["east", "east", "east", "west"], "{format}");
        assert_eq!(
            [numbers(&shown, "rows.asked"), numbers(&shown, "rows.lent")],
            [[10.0, 20.0, 30.0, 40.0], [8.0, 20.0, 25.0, 35.0]]
        );
    }
}
