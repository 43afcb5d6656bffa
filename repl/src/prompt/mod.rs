//! The interactive prompt.

mod assistant;
mod completion;
mod cursor;
mod highlight;
mod hint;

use std::path::PathBuf;

use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{ColorMode, CompletionType, Config, Editor};

use crate::command::LineBuffer;
use crate::error::{CommandError, Location};
use crate::state::Session;
use crate::terminal;
pub use assistant::Assistant;

const PROMPT: &str = "limen> ";
const CONTINUATION: &str = "   ... ";
const GREETING: &str = concat!(
    "limen ",
    env!("CARGO_PKG_VERSION"),
    ": classification where the class that matters is rare.
Start with `data = load credit`, which is built in, or `data = load \"my.csv\"`.
Tab completes, `help` explains, and Ctrl-D leaves.
"
);

pub fn interact(session: &mut Session) -> Result<(), CommandError> {
    let unusable = |cause: ReadlineError| CommandError::new(format!("cannot use the terminal: {cause}"));
    let mut editor = editor().map_err(unusable)?;
    // History is a convenience: the prompt works without it.
    let history = history_path();
    history.iter().for_each(|path| drop(editor.load_history(path)));
    session.output.print_line(GREETING);
    session.tipped_verbs = Some(Default::default());
    let mut buffer = LineBuffer::default();
    while !session.has_quit && !session.output.is_closed() {
        let (objects, monitor) = (session.objects.clone(), session.monitor.clone());
        editor.set_helper(Some(Assistant { objects, above: buffer.so_far(), monitor }));
        let typed = editor.readline(if buffer.is_empty() { PROMPT } else { CONTINUATION });
        // It would keep alive any object that a command replaces.
        editor.set_helper(None);
        let typed = match typed {
            Ok(typed) => typed,
            Err(ReadlineError::Interrupted) => {
                buffer.take();
                continue;
            }
            Err(ReadlineError::Eof) => break,
            Err(cause) => return Err(unusable(cause)),
        };
        // A paste can hold several commands. The first that fails drops the rest.
        for text in typed.split('\n').filter_map(|line| buffer.push(line)) {
            if editor.add_history_entry(&text).is_ok() {
                history.iter().for_each(|path| drop(editor.append_history(path)));
            }
            if let Err(error) = session.execute(Location { file: None, line: 1, text }, ".") {
                session.output.print_error(&error);
                break;
            }
            if session.has_quit {
                break;
            }
        }
    }
    session.monitor.forget_interrupt();
    Ok(())
}

fn editor() -> rustyline::Result<Editor<Assistant, FileHistory>> {
    let config = Config::builder()
        .max_history_size(5000)?
        .completion_type(CompletionType::List)
        .completion_show_all_if_ambiguous(true)
        .color_mode(if terminal::may_use_colour() { ColorMode::Enabled } else { ColorMode::Disabled });
    Editor::with_config(config.build())
}

fn history_path() -> Option<PathBuf> {
    let folder = dirs::state_dir().or_else(dirs::data_local_dir)?.join("limen");
    std::fs::create_dir_all(&folder).ok()?;
    Some(folder.join("history"))
}
