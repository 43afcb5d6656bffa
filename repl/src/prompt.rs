//! The interactive prompt.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustyline::error::ReadlineError;
use rustyline::{Config, DefaultEditor};

use crate::fault::{Fault, Place};
use crate::lexer::Gatherer;
use crate::session::Session;

const GREETING: &str =
    "Start with `d = load \"data.csv\"`.\n`help` lists the verbs; `quit` or Ctrl-D leaves.";

pub fn interact(session: &mut Session) -> Result<(), Fault> {
    let unusable = |cause: &dyn std::fmt::Display| Fault::new(format!("cannot use the terminal: {cause}"));
    let config = Config::builder().max_history_size(5000).map_err(|cause| unusable(&cause))?.build();
    let mut editor = DefaultEditor::with_config(config).map_err(|cause| unusable(&cause))?;
    // History is a convenience: the prompt works without it.
    let history = history_path();
    history.iter().for_each(|path| drop(editor.load_history(path)));

    let interrupted = Arc::new(AtomicBool::new(false));
    let (raised, polled) = (interrupted.clone(), interrupted.clone());
    ctrlc::set_handler(move || raised.store(true, Ordering::Relaxed)).map_err(|cause| unusable(&cause))?;
    session.context.set_progress(move |_| !polled.load(Ordering::Relaxed));

    println!("limen {}\n{GREETING}", env!("CARGO_PKG_VERSION"));
    let mut gatherer = Gatherer::default();
    while !session.is_over() {
        let typed = match editor.readline(if gatherer.is_empty() { "limen> " } else { "   ... " }) {
            Ok(typed) => typed,
            Err(ReadlineError::Interrupted) => {
                gatherer.take();
                continue;
            }
            Err(ReadlineError::Eof) => break,
            Err(cause) => return Err(unusable(&cause)),
        };
        // A paste can hold several commands. The first that fails drops the rest.
        for text in typed.split('\n').filter_map(|line| gatherer.push(line)) {
            if editor.add_history_entry(&text).is_ok() {
                history.iter().for_each(|path| drop(editor.append_history(path)));
            }
            interrupted.store(false, Ordering::Relaxed);
            if let Err(fault) = session.execute(Place { file: None, line: 1, text }, ".") {
                session.output.fault(&fault);
                break;
            }
            if session.is_over() {
                break;
            }
        }
    }
    Ok(())
}

fn history_path() -> Option<PathBuf> {
    let folder = dirs::state_dir().or_else(dirs::data_local_dir)?.join("limen");
    std::fs::create_dir_all(&folder).ok()?;
    Some(folder.join("history"))
}
