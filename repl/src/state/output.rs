//! Printing reports and errors, as text or as lines of JSON.

use std::io::{self, BufWriter, IsTerminal, Write, stderr, stdout};

use annotate_snippets::renderer::DecorStyle;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use limen::Report;
use limen::internal::write_json;
use serde::Serialize;
use serde_json::{Value, json};

use super::monitor::Monitor;
use crate::error::{CommandError, Location};
use crate::terminal::{may_use_colour, print_to_stderr, sanitized, width, word_wrapped};

/// A longer command is not echoed.
const MAX_ECHO_LENGTH: usize = 2000;

pub struct Output {
    json: bool,
    /// For each `run` in progress, the JSON of its commands so far. Only the outermost prints a line,
    /// so that a driver gets exactly one for each command that it sends.
    nested: Vec<Vec<Value>>,
    finished: Option<Vec<Value>>,
    /// The warnings and errors in the JSON that has yet to be printed. They go to standard error if it cannot be.
    pending_diagnostics: String,
    is_closed: bool,
    has_failed: bool,
}

#[derive(Serialize)]
struct Line<'a> {
    command: &'a str,
    #[serde(flatten)]
    report: &'a Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    reports: Option<Vec<Value>>,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self {
            json,
            nested: Vec::new(),
            finished: None,
            pending_diagnostics: String::new(),
            is_closed: false,
            has_failed: false,
        }
    }

    /// Whether standard output can no longer be written.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// A reader that closes the pipe early, as `head` does, is not a failure.
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// Reports a command that could not write its file to standard output.
    pub fn report_failed_write(&mut self, error: &CommandError) {
        self.has_failed = true;
        self.print_error(error);
    }

    pub fn enter_run(&mut self) {
        self.nested.push(Vec::new());
    }

    /// The next report or error is the `run`'s own.
    pub fn leave_run(&mut self) {
        self.finished = self.nested.pop();
    }

    /// Shows which command of a script the next report belongs to.
    pub fn echo(&mut self, command: &str) {
        if !self.json && command.len() <= MAX_ECHO_LENGTH {
            self.print(|out| writeln!(out, "> {}", sanitized(command.trim()).replace('\n', "\n  ")));
        }
    }

    pub fn print_line(&mut self, text: &str) {
        self.print(|out| writeln!(out, "{text}"));
    }

    pub fn tip(&mut self, tip: &str) {
        self.print_line(&labelled("tip: ", &sanitized(tip)));
    }

    pub fn report(&mut self, verb: &str, report: Report, monitor: &Monitor) {
        let reports = self.finished.take();
        let warnings: String =
            report.warnings().iter().map(|warning| labelled("warning: ", warning) + "\n").collect();
        if self.is_closed {
            return print_to_stderr(&warnings);
        }
        if self.json {
            return self.emit(&Line { command: verb, report: &report, reports }, &warnings);
        }
        // A table of a million rows takes long to lay out, and longer to scroll by.
        let text =
            monitor.run(verb, move |_| Ok(format!("{report:width$}", width = width()))).unwrap_or_default();
        let mut lines =
            text.lines().chain((!text.is_empty()).then_some("")).take_while(|_| !monitor.is_interrupted());
        self.print(|out| lines.try_for_each(|line| writeln!(out, "{line}")));
        print_to_stderr(&warnings);
    }

    pub fn print_error(&mut self, error: &CommandError) {
        let reports = self.finished.take();
        if !self.json || self.is_closed {
            return print_to_stderr(&render(error));
        }
        let mut line = json!({"command": error.verb, "error": error.to_string()});
        if let Some(location) = &error.location {
            let before = &location.text[..error.span.as_ref().map_or(0, |span| span.start)];
            line["file"] = json!(location.file);
            line["line"] = json!(location.line + before.matches('\n').count());
        }
        if let Some(command) = &error.command {
            line["try"] = json!(command);
        }
        if let Some(reports) = reports {
            line["reports"] = reports.into();
        }
        self.emit(&line, &render(error));
    }

    fn emit(&mut self, line: &impl Serialize, diagnostics: &str) {
        self.pending_diagnostics += diagnostics;
        if let Some(lines) = self.nested.last_mut() {
            return lines.extend(serde_json::to_value(line));
        }
        self.print(|out| write_json(&mut *out, line).and_then(|()| writeln!(out)));
        let pending_diagnostics = std::mem::take(&mut self.pending_diagnostics);
        if self.is_closed {
            print_to_stderr(&pending_diagnostics);
        }
    }

    fn print(&mut self, write: impl FnOnce(&mut BufWriter<io::StdoutLock>) -> io::Result<()>) {
        if self.is_closed {
            return;
        }
        let mut out = BufWriter::new(stdout().lock());
        let Err(cause) = write(&mut out).and_then(|()| out.flush()) else { return };
        self.is_closed = true;
        if cause.kind() != io::ErrorKind::BrokenPipe {
            self.has_failed = true;
            print_to_stderr(&format!("error: cannot write to standard output: {cause}\n"));
        }
    }
}

/// The `text` after a `label`, with its line ending.
fn labelled(label: &str, text: &str) -> String {
    format!(
        "{label}{}\n",
        word_wrapped(text, label.len()).replace('\n', &format!("\n{}", " ".repeat(label.len())))
    )
}

fn render(error: &CommandError) -> String {
    let title = word_wrapped(&sanitized(&error.message), "error: ".len());
    let mut group = Group::with_title(Level::ERROR.secondary_title(title));
    // At the prompt, a command that is wrong as a whole is already in view.
    if let Some(Location { file, line, text }) = &error.location
        && (file.is_some() || error.span.is_some())
    {
        let span = error.span.clone().unwrap_or(0..text.find('\n').unwrap_or(text.len()));
        let snippet = Snippet::source(sanitized(text)).line_start(*line).path(file.as_deref().map(sanitized));
        group = group.element(snippet.annotation(AnnotationKind::Primary.span(span)));
    }
    let remedy = error
        .remedy
        .iter()
        .map(|remedy| Level::HELP.message(word_wrapped(&sanitized(remedy), "123 ╰ help: ".len())));
    let command =
        error.command.iter().map(|command| Level::HELP.with_name("try").message(sanitized(command.trim())));
    let group = group.elements(remedy.chain(command));
    let coloured = stderr().is_terminal() && may_use_colour();
    let renderer = if coloured { Renderer::styled() } else { Renderer::plain() };
    renderer.decor_style(DecorStyle::Unicode).term_width(width()).render(&[group]) + "\n\n"
}
