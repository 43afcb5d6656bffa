//! What worked in release 1 still does: commands, flags, options, and the names in reports.

#[path = "../it/common.rs"]
#[allow(dead_code, reason = "it serves the other tests too")]
mod common;

use common::*;
use serde_json::Value;

/// Every name in `then` is in `now`, for the same kind of value. Figures may be corrected, and names added.
fn assert_kept(then: &Value, now: &Value, place: &str) {
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => then.iter().for_each(|(name, value)| {
            let place = format!("{place}.{name}");
            assert_kept(value, now.get(name).unwrap_or_else(|| panic!("{place} is gone")), &place)
        }),
        (Value::Array(then), Value::Array(now)) => {
            then.iter().zip(now).for_each(|(then, now)| assert_kept(then, now, place))
        }
        _ => assert_eq!(
            std::mem::discriminant(then),
            std::mem::discriminant(now),
            "{place}: {then}, now {now}"
        ),
    }
}

#[test]
fn its_command_file_reports_all_that_it_did() {
    let script = repository().join("repl/tests/release_1/commands.lim");
    let flags = ["--json", "--set", "data=credit", "--seed", "3", "--threads", "2", "--keep-going"];
    let folder = folder(&[]);
    let ran = finish(limen(&folder).args(flags).arg(script));
    let (then, now) = (include_str!("reports.jsonl").lines(), ran.lines());
    assert_eq!((ran.status, then.clone().count()), (1, now.len()));
    for (at, (then, now)) in then.zip(&now).enumerate() {
        assert_kept(&then.parse().unwrap(), now, &format!("{}: {}", at + 1, now["command"]));
    }
}

/// A line of `options.txt` is a verb or step, an option, its default or `-`, and the words that it takes.
#[test]
fn its_options_keep_their_defaults_and_their_words() {
    for line in include_str!("options.txt").lines() {
        let [owner, option, default, words @ ..] = &line.split(' ').collect::<Vec<_>>()[..] else {
            assert!(limen::help(line).is_ok(), "{line}");
            continue;
        };
        let help = limen::help(owner).unwrap();
        let column = |table, name| help.table(table).unwrap().column(name).unwrap();
        let at =
            column("options", "option").iter().position(|name| name.as_text() == Some(option)).expect(line);
        assert_eq!(column("options", "default")[at].as_text().unwrap_or("-"), *default, "{line}");
        let known: Vec<&str> = column("values", "words")[at].as_text().unwrap().split(' ').collect();
        assert!(words.iter().all(|word| known.contains(word)), "{line}");
    }
}
