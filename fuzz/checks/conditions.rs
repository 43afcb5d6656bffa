//! The conditions of `filter`.

use super::{DATED_TABLE, allowed, context, data, printable};

/// No row meets both a condition and its negation, and filtering twice removes no more.
pub fn condition(input: &[u8]) {
    let Ok(condition) = str::from_utf8(input) else { return };
    let data = data(DATED_TABLE.as_bytes(), "").unwrap();
    let filter = |data, condition: &str| allowed(limen::filter(&mut context(), data, condition, ""));
    let Some((kept, report)) = filter(&data, condition) else { return };
    printable(Ok(report));
    printable(limen::describe(&mut context(), &kept, ""));
    let others = filter(&data, &format!("not ({condition})")).map_or(0, |(others, _)| others.rows());
    assert!(kept.rows() + others <= data.rows());
    // A level that it names may have gone with its rows, which is an error.
    assert!(filter(&kept, condition).is_none_or(|(again, _)| again.rows() == kept.rows()));
}
