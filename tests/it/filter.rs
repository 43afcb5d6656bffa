//! `filter`: its conditions, and its errors.

use crate::common::*;
use limen::{Data, Report, Result};

const TABLE: &str = "loan_id,applied,paid on,region,income,class
1,2024-12-31 23:00,2025-01-05,east,10,good
2,2025-01-01 09:30,2024-12-01,south,,bad
3,2025-01-02,,north,30,good
4,2025-02-01,2025-03-01,,40,late
";

fn filter(condition: &str) -> Result<(Data, Report)> {
    limen::filter(&mut context(""), &read(TABLE, ""), condition, "")
}

#[test]
fn a_condition_keeps_the_rows_that_are_known_to_meet_it() {
    for (condition, ids) in [
        ("applied >= \"2025-01-01\" and region in [east, south]", "2"),
        ("applied <= 2025-01-01", "12"),
        ("applied == 2025-01-01 or applied > '2025-01-31 12:00'", "24"),
        ("'paid on' > applied", "14"),
        ("income<=30", "13"),
        ("income!=30", "14"),
        ("not income > 10", "1"),
        ("income in [10, 40] AND region is not missing", "1"),
        ("region not in [east] or region is missing", "234"),
        ("class = BAD or income > 20 and region == north", "23"),
        ("(class == bad or income > 20) and not (loan_id >= 4)", "23"),
    ] {
        assert_eq!(texts(&show(&filter(condition).unwrap().0), "rows.loan_id").concat(), ids, "{condition}");
    }
    assert_warns(&filter("income != 30").unwrap().1, "1 row");
    assert!(filter("income < 30").unwrap().1.warnings().is_empty());
}

#[test]
fn classes_that_are_gone_are_forgotten() {
    let (_, report) = filter("class != late").unwrap();
    assert_eq!((texts(&report, "classes.class"), text(&report, "positive")), (vec!["bad", "good"], "bad"));
}

#[test]
fn a_mistake_is_pointed_at_with_a_remedy() {
    for (condition, culprit, remedy) in [
        ("regoin == east", "regoin", "`region`?"),
        ("region in [south, esat]", "esat", "`east`?"),
        ("region == NA", "NA", "is missing"),
        ("region < east", "east", "`in`"),
        ("income > high", "high", "a number"),
        ("applied > 01/02/2025", "01/02/2025", "2025-01-31"),
        ("income > 1 & income < 5", "&", "`and`"),
        ("income => 1", "=>", "`>=`"),
        ("(income > 1", "", "`)`"),
    ] {
        let error = filter(condition).err().unwrap();
        assert_eq!(&condition[error.span().unwrap().bytes.clone()], culprit, "{error}");
        assert!(error.to_string().contains(remedy), "{error}");
    }
    assert_fails(filter("income > 99"), &["no row"]);
    assert_fails(filter(&"(".repeat(100_000)), &["32 deep"]);
}
