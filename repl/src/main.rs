//! The `limen` program: its flags, and where its commands come from.

use std::io::{IsTerminal, stderr, stdin};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use limen_repl::{CommandError, Output, Script, Session, definition, interact};

/// Classification where the class that matters is rare.
///
/// With no file and no -e, limen prompts on a terminal, and otherwise runs standard input.
#[derive(Parser)]
#[command(name = "limen", version, after_help = EXAMPLES)]
struct Arguments {
    /// A file of commands, or a built-in example: credit, yeast or textbook
    #[arg(conflicts_with = "execute")]
    file: Option<PathBuf>,

    /// Run a command; may be repeated
    #[arg(short, long, value_name = "COMMAND")]
    execute: Vec<String>,

    /// Print one line of JSON per command, and nothing else
    #[arg(long)]
    json: bool,

    /// Go on after an error; the exit status is still 1
    #[arg(long)]
    keep_going: bool,

    /// Give $NAME a value; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = definition)]
    set: Vec<(String, String)>,

    /// The seed of every random draw [default: 0]
    #[arg(long)]
    seed: Option<u64>,

    /// How many threads a command may use [default: all cores]
    #[arg(long)]
    threads: Option<u64>,
}

const EXAMPLES: &str = "Examples:
  limen                  opens the prompt
  limen credit           runs the built-in example on credit data
  limen -e 'help smote'
  limen -e 'd = load loans.csv label=status' -e 'cv d with standardize | svm'
  limen --json --set data=loans.csv report.lim";

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let mut session = Session::new(Output::new(arguments.json), arguments.set.iter().cloned().collect());
    let status = match run(&mut session, &arguments) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            session.output.print_error(&error);
            ExitCode::FAILURE
        }
    };
    session.monitor.pass_on_interrupt();
    status
}

/// Returns whether every command succeeded and its output was written.
fn run(session: &mut Session, arguments: &Arguments) -> Result<bool, CommandError> {
    for (name, value) in [("seed", arguments.seed), ("threads", arguments.threads)] {
        if let Some(value) = value {
            limen::set(&mut session.context, &format!("{name}={value}"))?;
            session.transcript.record_setting(name, value);
        }
    }
    let prompts =
        arguments.file.is_none() && arguments.execute.is_empty() && !arguments.json && stdin().is_terminal();
    // With no terminal it may be a background job, which must go on ignoring Ctrl-C.
    if stdin().is_terminal() || stderr().is_terminal() {
        let attached = session.monitor.attach(prompts);
        attached.map_err(|cause| CommandError::new(format!("cannot watch for Ctrl-C: {cause}")))?;
    }
    let script = match &arguments.file {
        Some(path) => Script::open(path)?,
        None if !arguments.execute.is_empty() => Script::of_lines("-e", &arguments.execute),
        None if prompts => return interact(session).map(|()| !session.output.has_failed()),
        None => Script::standard_input(),
    };
    let mut all_succeeded = true;
    session.run(script, |session, error| {
        all_succeeded = false;
        if !arguments.keep_going || session.monitor.is_interrupted() {
            return Err(error);
        }
        session.output.print_error(&error);
        Ok(())
    })?;
    Ok(all_succeeded && !session.output.has_failed())
}
