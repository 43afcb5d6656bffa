//! A file as people save it reads like a clean one, or is refused with the cause.

use crate::common::*;

const CLEAN: &str = "size,colour,class\n1.5,red,no\n2,none,no\n-300,żółty,yes\n";

#[test]
fn every_usual_way_of_saving_reads_the_same() {
    let utf16: Vec<u8> =
        format!("\u{feff}{}", CLEAN.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let semicolons = CLEAN.replace(',', ";").replace('.', ",");
    let texts = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().into(),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', "   "),
        CLEAN.replace('\n', ",\n\n"),
        CLEAN.replace("no\n", "no,\n").replace("yes\n", "yes,\n"),
        CLEAN.replace("1.5,red", "\"1.5\", \"red\""),
        CLEAN.replace("1.5", "\"1,5\""),
        CLEAN.replace(',', " \t "),
        CLEAN.replacen(",c", "\t\tc", 1).replacen(',', "  ", 3).replace(',', " "),
        CLEAN.replace(',', ",,"),
        CLEAN.replace("red", "\"red\"").replace('\n', ",\n"),
        format!(",,Loans,\n{}", CLEAN.lines().map(|line| format!(",,{line}\n")).collect::<String>()),
        format!("sep=;\n{semicolons}"),
        format!("Loans of 2025,,\n,,\n{CLEAN},,\n"),
        format!("Exported today,,\n,,Loans of 2025\n{CLEAN}"),
        format!("Loans, final\n{CLEAN}"),
        format!("Loans of 2025\n\n{semicolons}"),
        semicolons,
    ];
    let wanted = json(&show(&read(CLEAN, "")));
    for bytes in texts.into_iter().map(String::into_bytes).chain([utf16]) {
        assert_eq!(json(&show(&read(&bytes, ""))), wanted, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn row_names_are_ids_and_not_features() {
    for text in [
        "\"\",\"x\",\"class\"\n\"a\",1,no\n\"b\",2,yes\n",
        "\"x\" \"class\"\n\"a\" 1 no\n\"b\" 2 yes\n",
        "x;class\na;1,0;no\nb;2,0;yes\n",
    ] {
        let data = read(text, "");
        assert_eq!((data.features(), numbers(&show(&data), "rows.x")), (1, vec![1.0, 2.0]), "{text}");
        assert_eq!(texts(&show(&data), "rows.row_name"), ["a", "b"]);
    }
    assert_eq!(read("row_name,x\n1,5\n2,6\n", "").features(), 1, "as `save` writes them");
}

#[test]
fn a_file_with_no_header_keeps_its_first_row() {
    let (data, report) = try_read("5.1,3.5,a\n4.9,3.0,a\n7.0,3.2,b\n", "label=3").unwrap();
    assert_eq!((data.rows(), report.value("positive").unwrap().as_text()), (3, Some("b")));
    assert_eq!(read("red,,\nblue,1,a\nred,2,b\n", "header=false").rows(), 3);
    assert_eq!(read("red,a\nblue,b\n", "header=false label=2").rows(), 2);
}

#[test]
fn quotes_may_follow_spaces_and_hold_line_breaks_of_any_kind() {
    for line_ending in ["\n", "\r\n", "\r"] {
        let text = "x, note, class\n1, \"a, b\", no\n2,\"c\n\n\"\"d\"\"\",yes\n3,5\" pipe,no\n"
            .replace('\n', line_ending);
        assert_eq!(texts(&show(&read(&text, "")), "rows.note"), ["a, b", "c\n\n\"d\"", "5\" pipe"]);
        assert_fails(try_read(format!("{text}4,e"), ""), &["line 7"]);
    }
}

#[test]
fn the_whole_file_settles_what_its_first_rows_only_suggest() {
    let rows = |row: &str, count| format!("{row}\n").repeat(count);
    let text = format!("a;b;;c;d\n{}{}0;1;7;0,5;x\n", rows("1;1;;2;x", 4000), rows("u;1;;2;x", 500));
    let (data, report) = try_read(text, "").unwrap();
    assert_eq!(texts(&report, "columns.type"), ["category", "number", "number", "number", "category"]);
    assert_eq!(value_table(&data).row(4500).to_vec(), [0.0, 1.0, 7.0, 0.5, 0.0]);
    let late_numbers = format!("a,class\n{}{}", rows("u,1", 9000), rows("1,1", 90_000));
    assert_fails(try_read(late_numbers, ""), &["line 2", "`u`"]);
}

#[test]
fn a_long_file_reads_the_same_on_any_threads_and_its_errors_keep_their_lines() {
    const ROWS: usize = 100_000;
    for (line_ending, note) in [("\n", "a"), ("\r\n", "\"a, b\""), ("\r", "a"), ("\n", "\"\n\n\nb\"")] {
        let rows: String =
            (0..ROWS).map(|row| format!("{row}.5,{note},{},c{}\n\n", row % 3, row / 30_000)).collect();
        let read_with = |threads: &str, last: &str| {
            let text = format!("x,note,w,class\n{rows}{last}").replace('\n', line_ending);
            limen::data_from_bytes(&mut context(threads), "long.csv", text.as_bytes(), "weight=w")
        };
        for threads in ["threads=1", "threads=3"] {
            let (data, _) = read_with(threads, "").unwrap();
            assert!(value_table(&data).column(0).iter().copied().eq((0..ROWS).map(|row| row as f64 + 0.5)));
            assert!(data.labels().unwrap().eq((0..ROWS).map(|row| Some(row / 30_000))));
        }
        let line = format!("line {}", 2 + rows.matches('\n').count());
        assert_fails(read_with("threads=3", "1O,a,1,c0"), &[&line, "`1O`"]);
        assert_fails(read_with("threads=3", "1,a,1"), &[&line, "3 cells"]);
        assert_warns(&read_with("threads=3", ",,,\n1,a,1,c0").unwrap().1, &line);
    }
}

#[test]
fn more_spellings_of_a_missing_feature_can_be_named() {
    let text = "x,word,class\n-999.0,n/a,-999\n n/a ,red,1\n3,red,1\n";
    let (_, report) = try_read(text, "missing=[n/a, -999]").unwrap();
    assert_eq!(numbers(&report, "columns.missing"), [2.0, 1.0]);
    assert_eq!(texts(&report, "classes.class"), ["-999", "1"]);
}

#[test]
fn missing_values_have_their_usual_spellings() {
    let (_, report) =
        try_read("x,word,class\n1,none,a\n,NaN,a\nNA,NA,a\n?,?,b\nNaN,,b\n#N/A,x,b\n", "").unwrap();
    assert_eq!(texts(&report, "columns.type"), ["number", "category"]);
    assert_eq!(numbers(&report, "columns.missing"), [5.0, 3.0]);
}

#[test]
fn what_is_ambiguous_or_invalid_is_refused_with_its_location() {
    let typo = format!("income,class\n{}12O,yes\n", "100,no\n".repeat(9));
    let cases: [(&[u8], &[&str]); 18] = [
        (b"NA,a,x\n1,b,y\n3,a,x\n", &["line 1", "header="]),
        (b"age,income\n30.5,100,a\n41.5,200,b\n", &["line 1", "2 names"]),
        (b"a;class\n950;no\n1.234;yes\n", &["line 3", "`1.234`", "decimal="]),
        (typo.as_bytes(), &["line 11", "`12O`", "`income`", "categorical="]),
        (b"a,b,class\n1,2,no\n\n5,no\n6,7,yes\n", &["line 4", "2 cells"]),
        (b"a,class\r\n1,no\r\n2,yes,3\r\n4,no\r\n", &["line 3", "3 cells"]),
        (b"a,class\n1,no\n2,\"yes\n3,no\n4,no\n", &["line 3", "quote"]),
        (b"a,class\n1,\"no\n2,yes\n3,\"no\n4,no\n", &["line 2", "quote"]),
        (b"a;class\n1,234;no\n5;yes\n", &["line 2", "`1,234`", "decimal="]),
        (b"a;class\n1,5;no\n2.5;yes\n", &["line 2", "`1,5`", "decimal"]),
        (b"a\n1,5\n2,5\n", &["line 1", "separator="]),
        (b"id,2019,2020\nx,1,2\ny,3,4\n", &["line 1", "header="]),
        (b"0,1,2\n0.5,0.1,1\n0.3,0.2,0\n", &["line 1", "header="]),
        (b"a,class\n1,no\n2,caf\xe9\n", &["line 3", "encoding="]),
        (b"a,class\n1,no\n-Inf,yes\n", &["line 3", "infinite"]),
        (b"a,a,class\n1,2,no\n", &["two columns", "`a`"]),
        (b"class,label\nno,x\n", &["label="]),
        (b"a,class\n", &["no rows"]),
    ];
    for (bytes, words) in cases {
        assert_fails(try_read(bytes, ""), words);
    }
}

#[test]
fn the_option_that_an_error_names_settles_it() {
    let values = |options| numbers(&show(&read("a;class\n1,234;no\n5;yes\n", options)), "rows.a");
    assert_eq!((values("decimal='.'"), values("decimal=','")), (vec![1234.0, 5.0], vec![1.234, 5.0]));
    assert_eq!(texts(&show(&read(b"a,class\n2,caf\xe9\n", "encoding=windows-1252")), "rows.class"), ["café"]);
    assert_eq!(numbers(&show(&read("id,2019\nx,1\n", "header=true")), "rows.2019"), [1.0]);
    assert_eq!(texts(&show(&read("a,class\n01,no\n1,yes\n", "categorical=[a]")), "rows.a"), ["01", "1"]);
}

#[test]
fn what_is_valid_but_probably_unintended_warns() {
    let report = |cell: &dyn Fn(usize) -> String| {
        try_read(format!("x,class\n{}", (0..30).map(|n| format!("{}\n", cell(n))).collect::<String>()), "")
            .unwrap()
            .1
    };
    assert_warns(
        &report(&|n| if n % 4 == 0 { "tbc,a".into() } else { format!("{n},a") }),
        "apart from `tbc`",
    );
    assert_warns(&report(&|n| format!("customer-{n},a")), "`id=`");
    assert_warns(&report(&|n| format!("{n},{}", ["yes", "Yes"][n % 2])), "letter case");
    assert_warns(&report(&|n| format!("1,{}", ["not bad", "not  bad"][n % 2])), "only in spaces");
    assert_warns(&report(&|n| format!("{},a", ["red", "Red"][n % 2])), "`Red` and `red`");
    assert_warns(&report(&|n| format!("{},a", 100 + 3 * n)), "identifier");
    assert_warns(&report(&|n| if n == 29 { "7,".into() } else { format!("{n},a") }), "first in row 30");
    for text in ["x,y\n1,2\n,\n3,4\n", "x\n1\n\"\"\n3\n", "x\r\n1\r\n\r\n3\r\n"] {
        assert_warns(&try_read(text, "").unwrap().1, "at line 3");
    }
    assert!(try_read(example("german_credit"), "").unwrap().1.warnings().is_empty());
}

#[test]
fn columns_take_their_roles_by_name_or_position() {
    let text = "who,2,w,site,note,x,y\np,7,1,s,-,0.5,a\nq,8,2,t,-,0.6,b\n";
    let (_, report) =
        try_read(text, "header=true id=who, label=\"2\" weight=3 group=site ignore=[note, y]").unwrap();
    assert_eq!(
        (texts(&report, "columns.name"), texts(&report, "classes.class")),
        (vec!["x"], vec!["7", "8"])
    );
    assert_eq!(
        report.value("positive").unwrap().as_text(),
        Some("8"),
        "the later of two as rare, whatever they weigh"
    );
    for (options, word) in [
        ("label=sitte", "`site`?"),
        ("label=8", "1 to 7"),
        ("label=y id=y", "both"),
        ("weight=who", "`p`"),
        ("label=y positive=c", "`c`"),
    ] {
        assert_fails(try_read(text, &format!("header=true {options}")), &[word]);
    }
    assert_fails(try_read("w,x,class\n1,1,a\n-1,2,b\n", "weight=w"), &["row 2", "-1"]);
}

#[test]
fn saved_data_reads_back_bit_for_bit_and_formulas_stay_text() {
    let text = "x,=word,class\n0.1,=1+1,+\n1e-320,\"a, \"\"b\"\"\nc\",-\n,@x,+\n0.30000000000000004,,-\n1.7976931348623157e308,'tis,+\n";
    let (data, folder) = (read(text, ""), tempfile::tempdir().unwrap());
    for name in ["saved.csv", "saved.tsv"] {
        let path = folder.path().join(name);
        limen::save_data(&mut context(""), &data, &path, "").unwrap();
        let saved = std::fs::read_to_string(&path).unwrap();
        assert!(["'=word", "'=1+1", "'@x"].iter().all(|escaped| saved.contains(escaped)), "{saved}");
        assert_eq!(json(&show(&read(saved, ""))), json(&show(&data)));
        limen::save_data(&mut context(""), &data, &path, "escape=false").unwrap();
        assert!(!std::fs::read_to_string(&path).unwrap().contains("'="));
    }
}

#[test]
fn a_file_past_the_memory_limit_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("a,b\n{}", "1,2\n".repeat(200_000))).unwrap();
    assert_fails(limen::read_data(&mut context("memory_mb=1"), &file, ""), &["memory limit of 1 MB"]);
}

#[test]
fn describe_gives_each_column_the_statistics_of_its_type() {
    let report =
        limen::describe(&mut context(""), &read("x,colour\n1,red\n2,blue\n6,red\nNA,NA\n", ""), "").unwrap();
    let of_x = ["mean", "deviation", "min", "median", "max"]
        .map(|name| numbers(&report, &format!("columns.{name}"))[0]);
    assert_close(&of_x, &[3.0, (14.0_f64 / 3.0).sqrt(), 1.0, 2.0, 6.0], 1e-14);
    assert_eq!(
        (numbers(&report, "columns.levels")[1], texts(&report, "columns.commonest")),
        (2.0, vec!["<null>", "red"])
    );
}
