//! Commands: typed at the prompt, and run from a file.

use limen_repl::{Assistant, Output, Script, Session};
use rustyline::completion::Completer;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;

use super::{SETTINGS, TABLES, assert_escaped};

const OBJECTS: [&str; 3] = ["d = load t.csv", "m = fit d with naive_bayes", "p = predict m d"];

/// It changes the working directory, to a folder of its own.
pub fn commands(input: &[u8]) {
    let text = String::from_utf8_lossy(input).into_owned();
    if could_leave_the_folder(&text) || could_take_long(&text) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&folder).unwrap();
    std::fs::write("t.csv", TABLES[2]).unwrap();
    let as_json = input.len().is_multiple_of(2);
    let mut session = Session::new(Output::new(as_json), [("v".into(), "a \"b".into())].into());
    limen::set(&mut session.context, SETTINGS).unwrap();
    session.run(Script::of_lines("objects", &OBJECTS.map(String::from)), |_, error| Err(error)).unwrap();
    type_in(&text, &session);
    let ended = session.run(Script::of_lines("input", &[text]), |session, error| {
        assert!(!error.message.contains("an internal error in limen"), "{error}");
        session.output.print_error(&error);
        Ok(())
    });
    ended.unwrap_or_else(|error| session.output.print_error(&error));
}

fn type_in(line: &str, session: &Session) {
    let assistant = Assistant { objects: session.objects.clone(), ..Assistant::default() };
    let history = rustyline::history::MemHistory::new();
    let context = rustyline::Context::new(&history);
    assistant.highlight(line, line.len());
    assistant.hint(line, line.len(), &context);
    let (start, candidates) = assistant.complete(line, line.len(), &context).unwrap();
    assert!(line.is_char_boundary(start));
    candidates.iter().for_each(|candidate| assert_escaped(&candidate.display));
}

fn could_leave_the_folder(text: &str) -> bool {
    text.contains('/') || (cfg!(windows) && text.contains('\\'))
}

/// Nothing cancels a command here, so large numbers and the built-in examples are left to the other checks.
fn could_take_long(text: &str) -> bool {
    let is_large = |bytes: &[u8]| {
        matches!(bytes, [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] | [_, b'0'..=b'9' | b'.', b'e' | b'E'])
    };
    text.as_bytes().windows(3).any(is_large)
        || ["credit", "yeast", "textbook"].iter().any(|name| text.contains(name))
}
