//! The faint text after the cursor: what the right arrow would add, or a note on what comes here.

use super::completion::{declared, unused_options, words};
use super::cursor::{Cursor, Expected};
use crate::state::objects::Objects;
use crate::verbs;
use crate::verbs::vocabulary::OptionInfo;

pub struct Hint {
    pub text: String,
    /// Whether it is text to accept, and not a note.
    pub completes: bool,
}

impl rustyline::hint::Hint for Hint {
    fn display(&self) -> &str {
        &self.text
    }

    fn completion(&self) -> Option<&str> {
        self.completes.then_some(&self.text)
    }
}

/// The rest of the word, if only one fits.
pub fn completion(cursor: &Cursor, objects: &Objects) -> Option<Hint> {
    let [only] = &words(cursor, objects)[..] else { return None };
    Some(Hint { text: only.replacement[cursor.typed.len()..].into(), completes: true })
}

/// A note of at most `width` characters.
pub fn note(cursor: &Cursor, width: usize) -> Option<Hint> {
    let options = |owner| {
        let with_default = |option: OptionInfo| option.name + "=" + &option.default.unwrap_or_default();
        unused_options(cursor, owner).into_iter().map(with_default).collect::<Vec<_>>().join(" ")
    };
    let note = match cursor.expected {
        Expected::Operand(count) => {
            let verb = verbs::find(cursor.verb)?;
            let operands = (count..verb.operands.len()).filter_map(|at| verb.operand(at));
            let mut parts: Vec<String> = operands.map(|operand| operand.placeholder()).collect();
            parts.extend(
                verb.takes_a_recipe()
                    .then(|| "[OPTIONS] with RECIPE".into())
                    .or_else(|| verb.takes_a_condition().then(|| "where CONDITION".into()))
                    .or_else(|| Some(options(verb.name))),
            );
            parts.join(" ")
        }
        Expected::Option { owner } => options(owner),
        Expected::Value { owner, option } => declared(owner, option)?.takes.replace('`', ""),
        Expected::Step => "STEP | STEP …; Tab lists them".into(),
        Expected::Column => "COLUMN == VALUE, or !=, <, >, in […], is missing".into(),
        Expected::Verb | Expected::Nothing => return None,
    };
    let text = match note.char_indices().nth(width) {
        None => note,
        Some((end, _)) => format!("{}…", &note[..note[..end].rfind(' ')?]),
    };
    Some(Hint { text, completes: false })
}
