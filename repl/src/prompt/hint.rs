//! The faint text after the cursor: what the right arrow would add, or a note on what comes here.

use super::completion::{declared, unused_options, words};
use super::spot::{Spot, Wanted};
use crate::objects::Objects;
use crate::verbs;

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
pub fn completion(spot: &Spot, objects: &Objects) -> Option<Hint> {
    let [only] = &words(spot, objects)[..] else { return None };
    Some(Hint { text: only.replacement[spot.typed.len()..].into(), completes: true })
}

/// A note of at most `room` characters.
pub fn note(spot: &Spot, room: usize) -> Option<Hint> {
    let options = |owner| {
        let with_default =
            |option: crate::vocabulary::Declared| option.name + "=" + &option.default.unwrap_or_default();
        unused_options(spot, owner).into_iter().map(with_default).collect::<Vec<_>>().join(" ")
    };
    let note = match spot.wanted {
        Wanted::Operand(count) => {
            let verb = verbs::find(spot.verb)?;
            let operands = (count..verb.operands.len()).filter_map(|at| verb.operand(at));
            let mut parts: Vec<String> = operands.map(|operand| operand.placeholder()).collect();
            parts.extend(
                verb.takes_a_recipe()
                    .then(|| "[OPTIONS] with RECIPE".into())
                    .or_else(|| Some(options(verb.name))),
            );
            parts.join(" ")
        }
        Wanted::Option { owner } => options(owner),
        Wanted::Value { owner, option } => declared(owner, option)?.takes.replace('`', ""),
        Wanted::Step => "STEP | STEP …; Tab lists them".into(),
        Wanted::Verb | Wanted::Nothing => return None,
    };
    let text = match note.char_indices().nth(room) {
        None => note,
        Some((end, _)) => format!("{}…", &note[..note[..end].rfind(' ')?]),
    };
    Some(Hint { text, completes: false })
}
