//! What the line editor asks for: completions, hints and colours.

use std::borrow::Cow;

use rustyline::completion::{Completer, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hinter, HistoryHinter};
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Context, Helper};

use super::cursor::Cursor;
use super::highlight::{FAINT, highlighted};
use super::hint::{self, Hint};
use super::{PROMPT, completion};
use crate::command::LineBuffer;
use crate::state::monitor::Monitor;
use crate::state::objects::Objects;
use crate::terminal;

#[derive(Default)]
pub struct Assistant {
    pub objects: Objects,
    /// The lines of the command that are above this one.
    pub above: String,
    pub monitor: Monitor,
}

impl Assistant {
    /// The command that is being typed, up to the end of `line`. A paste may have put others before it.
    fn source(&self, line: &str) -> String {
        let mut buffer = LineBuffer::default();
        let whole = format!("{}{line}", self.above);
        let (earlier, last) = whole.rsplit_once('\n').unwrap_or(("", &whole));
        earlier.lines().for_each(|line| drop(buffer.push(line)));
        buffer.so_far() + last
    }
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, position: usize, _: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        let source = self.source(&line[..position]);
        let cursor = Cursor::at_end_of(&source);
        let mut pairs = completion::words(&cursor, &self.objects);
        pairs.extend(completion::names(&cursor, &self.objects));
        Ok((position.saturating_sub(cursor.typed.len()), pairs))
    }
}

impl Hinter for Assistant {
    type Hint = Hint;

    fn hint(&self, line: &str, position: usize, context: &Context) -> Option<Hint> {
        // Without styles, a hint would look like what has been typed.
        if line.is_empty() || position < line.len() || !terminal::may_use_colour() {
            return None;
        }
        let source = self.source(line);
        let (cursor, width) = (Cursor::at_end_of(&source), terminal::width());
        if cursor.typed.is_empty() {
            return hint::note(&cursor, width - 1 - (PROMPT.len() + line.chars().count()) % width);
        }
        let remembered =
            HistoryHinter::new().hint(line, position, context).filter(|rest| !rest.contains('\n'));
        remembered
            .map(|rest| Hint { text: terminal::sanitized(&rest), completes: true })
            .or_else(|| hint::completion(&cursor, &self.objects))
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        let ends = line.match_indices('\n').map(|(end, _)| end).chain([line.len()]);
        let painted = ends.zip(line.split('\n')).map(|(end, current)| {
            let source = self.source(&line[..end]);
            highlighted(&source, source.len() - current.len())
        });
        painted.collect::<Vec<_>>().join("\n").into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        format!("{FAINT}{hint}{FAINT:#}").into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

impl Validator for Assistant {
    /// Called on Enter, before the editor gives the terminal back. Any later Ctrl-C is meant for this line.
    fn validate(&self, _: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        self.monitor.forget_interrupt();
        Ok(ValidationResult::Valid(None))
    }
}

impl Helper for Assistant {}
