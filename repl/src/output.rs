//! Printing reports and faults, as text or as lines of JSON.

use std::io::{self, BufWriter, IsTerminal, Write, stderr, stdout};

use annotate_snippets::renderer::DecorStyle;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use limen::Report;
use serde::Serialize;
use serde_json::{Value, json};

use crate::fault::{Fault, Place};

/// A longer command is not echoed.
const LONGEST_ECHO: usize = 2000;

pub struct Output {
    json: bool,
    /// For each `run` in progress, the JSON of its commands so far. Only the outermost prints a line,
    /// so that a driver gets exactly one for each command that it sends.
    nested: Vec<Vec<Value>>,
    finished: Option<Vec<Value>>,
    closed_by: Option<io::ErrorKind>,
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
        Self { json, nested: Vec::new(), finished: None, closed_by: None }
    }

    /// Whether standard output can no longer be written.
    pub fn is_closed(&self) -> bool {
        self.closed_by.is_some()
    }

    /// A reader that has had enough, as `head` does, is no failure.
    pub fn has_failed(&self) -> bool {
        self.closed_by.is_some_and(|cause| cause != io::ErrorKind::BrokenPipe)
    }

    pub fn enter_run(&mut self) {
        self.nested.push(Vec::new());
    }

    /// The next report or fault is the `run`'s own.
    pub fn leave_run(&mut self) {
        self.finished = self.nested.pop();
    }

    /// Shows which command of a script the next report belongs to.
    pub fn echo(&mut self, command: &str) {
        if !self.json && command.len() <= LONGEST_ECHO {
            self.print(|out| writeln!(out, "> {}", inert(command.trim()).replace('\n', "\n  ")));
        }
    }

    pub fn report(&mut self, verb: &str, report: &Report) {
        let reports = self.finished.take();
        if self.json {
            return self.emit(&Line { command: verb, report, reports });
        }
        let text = format!("{report:width$}", width = width());
        self.print(|out| if text.is_empty() { Ok(()) } else { writeln!(out, "{text}\n") });
        for warning in report.warnings() {
            complain(&format!("warning: {warning}\n\n"));
        }
    }

    pub fn fault(&mut self, fault: &Fault) {
        let reports = self.finished.take();
        if !self.json {
            return complain(&render(fault));
        }
        let mut line = json!({"command": fault.verb, "error": fault.to_string()});
        if let Some(place) = &fault.place {
            let before = &place.text[..fault.span.as_ref().map_or(0, |span| span.start)];
            line["file"] = json!(place.file);
            line["line"] = json!(place.line + before.matches('\n').count());
        }
        if let Some(reports) = reports {
            line["reports"] = reports.into();
        }
        self.emit(&line);
    }

    fn emit(&mut self, line: &impl Serialize) {
        match self.nested.last_mut() {
            Some(lines) => lines.extend(serde_json::to_value(line)),
            None => self.print(|out| {
                serde_json::to_writer(&mut *out, line).map_err(io::Error::from).and_then(|()| writeln!(out))
            }),
        }
    }

    fn print(&mut self, write: impl FnOnce(&mut BufWriter<io::StdoutLock>) -> io::Result<()>) {
        let mut out = BufWriter::new(stdout().lock());
        if let Err(cause) = write(&mut out).and_then(|()| out.flush())
            && self.closed_by.replace(cause.kind()).is_none()
            && self.has_failed()
        {
            complain(&format!("error: cannot write to standard output: {cause}\n"));
        }
    }
}

fn complain(text: &str) {
    // If standard error is gone too, there is nowhere left to say so.
    let _ = stderr().write_all(text.as_bytes());
}

fn width() -> usize {
    terminal_size::terminal_size_of(stdout()).map_or(100, |(width, _)| width.0.into())
}

fn render(fault: &Fault) -> String {
    let mut group = Group::with_title(Level::ERROR.primary_title(inert(&fault.message)));
    // At the prompt, a command that is wrong as a whole is already in view.
    if let Some(Place { file, line, text }) = &fault.place
        && (file.is_some() || fault.span.is_some())
    {
        let span = fault.span.clone().unwrap_or(0..text.find('\n').unwrap_or(text.len()));
        let snippet = Snippet::source(inert(text)).line_start(*line).path(file.as_deref().map(inert));
        group = group.element(snippet.annotation(AnnotationKind::Primary.span(span)));
    }
    let group = group.elements(fault.remedy.iter().map(|remedy| Level::HELP.message(inert(remedy))));
    let coloured =
        stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let renderer = if coloured { Renderer::styled() } else { Renderer::plain() };
    renderer.decor_style(DecorStyle::Unicode).term_width(width()).render(&[group]) + "\n"
}

/// Replaces what could drive a terminal by marks of the same length, so that spans still fit.
fn inert(text: &str) -> String {
    let safe = |character: char| match character {
        '\n' | '\t' => character,
        '\0'..='\x1f' | '\x7f' => '?',
        '\u{80}'..='\u{9f}' => '¿',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.chars().map(safe).collect()
}
