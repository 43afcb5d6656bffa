//! What cells mean: amounts, missing values, dates and classes, and the errors for those that could mean two things.

use crate::common::*;

/// A table of these cells, which are separated by `|`, each beside a class.
fn table(cells: &str) -> String {
    let rows =
        cells.split('|').enumerate().map(|(row, cell)| format!("\"{cell}\",{}\n", ["no", "yes"][row % 2]));
    format!("x,class\n{}", rows.collect::<String>())
}

fn values(cells: &str, options: &str) -> String {
    format!("{:?}", numbers(&show(&read(table(cells), options)), "rows.x"))
}

fn type_of(cells: &str) -> String {
    texts(&try_read(table(cells), "features=[x]").unwrap().1, "columns.type").concat()
}

#[test]
fn amounts_are_numbers_however_they_are_written() {
    for (cells, wanted) in [
        ("12%|7.5%|-3%|0", "[0.12, 0.075, -0.03, 0.0]"),
        ("$1,200|$950|($80)|$ -", "[1200.0, 950.0, -80.0, 0.0]"),
        ("€1.200,50|€1.200|80,00 €|5", "[1200.5, 1200.0, 80.0, 5.0]"),
        ("48,000.50|1,234|(80.00)|7", "[48000.5, 1234.0, -80.0, 7.0]"),
        ("1,250,000|1,234|5|6", "[1250000.0, 1234.0, 5.0, 6.0]"),
        ("1 234,5|2,5|N/A|.", "[1234.5, 2.5, NaN, NaN]"),
        ("1.5|n/a|null|NULL", "[1.5, NaN, NaN, NaN]"),
    ] {
        assert_eq!(values(cells, ""), wanted, "{cells}");
    }
    let both = read("euros,rate,class\n\"€1.200,50\",0.5,no\n€2.000,1.25,yes\n", "");
    assert_eq!(both.values().unwrap(), [1200.5, 0.5, 2000.0, 1.25]);
}

#[test]
fn codes_and_words_stay_levels() {
    for cells in [
        "1,2,3|1,2|4|5",
        "1.2.3|1.10.12|2.0.1|1.2.3",
        "N/A|yes|no|N/A",
        "2010-11|2011-12|2010-11|2011-12",
        "-|+|0|-",
    ] {
        assert_eq!(type_of(cells), "category", "{cells}");
    }
}

#[test]
fn a_cell_that_could_mean_two_things_is_an_error_that_names_the_option() {
    let cases: [(&str, &[&str]); 8] = [
        ("1|-|3|4", &["line 3", "`-`", "zero=", "missing="]),
        ("€1.200|€5|€7|€8", &["`€1.200`", "decimal="]),
        ("$5|€5|$6|$7", &["`€5`", "`$5`"]),
        ("12%|7|3%|4%", &["`7`", "`12%`"]),
        ("01/02/2024|03/04/2024", &["line 2", "dates=dmy", "dates=mdy"]),
        ("24-01-15|24-02-16", &["dates=dmy", "dates=ymd"]),
        ("13/01/2024|01/14/2024|15/01/2024", &["line 3", "`01/14/2024`"]),
        (&format!("{}2024-02-30", "2024-01-31|".repeat(9)), &["line 11", "holds dates"]),
    ];
    for (cells, words) in cases {
        assert_fails(try_read(table(cells), ""), words);
        assert_eq!(read(table(cells), "ignore=[x]").features(), 0, "what is ignored is never refused");
    }
    assert_eq!([values("1|-", "zero=[-]"), values("1|-", "missing=[-]")], ["[1.0, 0.0]", "[1.0, NaN]"]);
}

#[test]
fn dates_are_read_in_the_order_that_they_show_or_are_given() {
    let dates = |text: &str, options| texts(&show(&read(text, options)), "rows.x").join("|");
    assert_eq!(dates(&table("01/02/2024|13/02/2024 09:30"), ""), "2024-02-01|2024-02-13 09:30:00");
    assert_eq!(dates(&table("1/2/24|1/13/24"), ""), "2024-01-02|2024-01-13");
    assert_eq!(dates(&table("01/02/2024|NULL"), "dates=mdy"), "2024-01-02|<null>");
    assert_eq!(dates("x,y,class\n01/02/2024,31/01/2024,a\n", ""), "2024-02-01", "as another column shows");
    assert_eq!(dates(&table("20240131|20240201|20240202|20240305|20250101"), "").len(), 54);
    assert_eq!(type_of("20240131|20240201"), "number");
}

#[test]
fn na_is_a_level_in_quotes_or_when_it_is_named() {
    let text = "country,size,class\n\"NA\",\"NA\",no\nNA,2,yes\nZA,3,no\n,4,no\n";
    let countries = |text: &str, options| texts(&show(&read(text, options)), "rows.country").join(" ");
    assert_eq!(countries(text, ""), "NA <null> ZA <null>");
    assert_eq!(countries(text, "not_missing=[NA]"), "NA NA ZA <null>");
    assert_eq!(numbers(&try_read(text, "").unwrap().1, "columns.missing"), [2.0, 1.0]);
    let file = tempfile::NamedTempFile::new().unwrap();
    limen::save_data(&mut context(""), &read(text, ""), &file, "").unwrap();
    assert_eq!(countries(&std::fs::read_to_string(file).unwrap(), ""), "NA <null> ZA <null>");
}

#[test]
fn long_whole_numbers_are_never_rounded_together() {
    let (data, report) = try_read(table("7301000000000000011|7301000000000000004|5|5"), "").unwrap();
    assert_eq!(texts(&show(&data), "rows.x")[..2], ["7301000000000000011", "7301000000000000004"]);
    assert_warns(&report, "too long");
    assert_eq!(values("1e20|10000000000000000001|5|6", ""), "[1e20, 1e19, 5.0, 6.0]");
}

#[test]
fn spellings_of_a_class_are_one_class_in_training_and_in_new_data() {
    let (data, report) = try_read(
        "x,class\n1,good\n2,GOOD\u{a0}\n1,good\n8,bad\n9, Bad.\n7,bad\n3,#N/A\n4,NULL\n",
        "positive=BAD",
    )
    .unwrap();
    assert_eq!(
        (texts(&report, "classes.class"), numbers(&report, "classes.rows")),
        (vec!["bad", "good"], vec![3.0, 3.0])
    );
    assert_warns(&report, "`Bad.`");
    let (known, _) = limen::filter(&mut context(""), &data, "class is not missing", "").unwrap();
    let (scored, report) = limen::predict(
        &mut context(""),
        &fit(&known, "logistic"),
        &read("x,class\n1,GOOD.\n9,BAD.\n", ""),
        "",
    )
    .unwrap();
    assert_warns(&report, "`GOOD.`");
    assert_eq!(metrics(&evaluate(&scored, ""), "tp tn"), [1.0, 1.0]);
    assert_fails(try_read("x,class\n1,250.1\n2,250.10\n", ""), &["`250.1` and `250.10`"]);
}

#[test]
fn rest_makes_two_classes_of_many_and_a_model_remembers_it() {
    let text = "x,class\n1,bus\n2,car\n3,car\n8,van\n9,van\n";
    let (data, report) = try_read(text, "positive=van rest=other").unwrap();
    assert_eq!(
        (texts(&report, "classes.class"), numbers(&report, "classes.rows")),
        (vec!["other", "van"], vec![3.0, 2.0])
    );
    let model = limen::model_from_bytes(&mut context(""), &bytes(&fit(&data, "logistic"))).unwrap();
    assert_eq!(metrics(&evaluate(&predict(&model, &read(text, "")), ""), "tp tn"), [2.0, 3.0]);
    assert_fails(try_read(text, "rest=other"), &["positive="]);
    assert_fails(try_read(text, "positive=van rest=Van"), &["`Van`"]);
}
