//! Printing reports and faults, as text or as lines of JSON.

use std::io::{self, BufWriter, IsTerminal, Write, stderr, stdout};

use annotate_snippets::renderer::DecorStyle;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use limen::Report;
use limen::internal::{could_drive_a_terminal, write_json};
use serde::Serialize;
use serde_json::{Value, json};

use crate::fault::{Fault, Place};
use crate::watch::Watch;

/// A longer command is not echoed.
const LONGEST_ECHO: usize = 2000;
const NARROWEST: usize = 20;

pub struct Output {
    json: bool,
    /// For each `run` in progress, the JSON of its commands so far. Only the outermost prints a line,
    /// so that a driver gets exactly one for each command that it sends.
    nested: Vec<Vec<Value>>,
    finished: Option<Vec<Value>>,
    /// The warnings and faults in the JSON that has yet to be printed. They go to standard error if it cannot be.
    unheard: String,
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
            unheard: String::new(),
            is_closed: false,
            has_failed: false,
        }
    }

    /// Whether standard output can no longer be written.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// A reader that has had enough, as `head` does, is no failure.
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// Tells of a command that could not write its file to standard output.
    pub fn lose(&mut self, fault: &Fault) {
        self.has_failed = true;
        self.fault(fault);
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

    pub fn say(&mut self, text: &str) {
        self.print(|out| writeln!(out, "{text}"));
    }

    pub fn tip(&mut self, tip: &str) {
        self.say(&wrapped("tip: ", &inert(tip)));
    }

    pub fn report(&mut self, verb: &str, report: Report, watch: &Watch) {
        let reports = self.finished.take();
        let warnings: String =
            report.warnings().iter().map(|warning| wrapped("warning: ", warning) + "\n").collect();
        if self.is_closed {
            return complain(&warnings);
        }
        if self.json {
            return self.emit(&Line { command: verb, report: &report, reports }, &warnings);
        }
        // A table of a million rows takes long to lay out, and longer to scroll by.
        let text =
            watch.over(verb, move |_| Ok(format!("{report:width$}", width = width()))).unwrap_or_default();
        let mut lines =
            text.lines().chain((!text.is_empty()).then_some("")).take_while(|_| !watch.is_interrupted());
        self.print(|out| lines.try_for_each(|line| writeln!(out, "{line}")));
        complain(&warnings);
    }

    pub fn fault(&mut self, fault: &Fault) {
        let reports = self.finished.take();
        if !self.json || self.is_closed {
            return complain(&render(fault));
        }
        let mut line = json!({"command": fault.verb, "error": fault.to_string()});
        if let Some(place) = &fault.place {
            let before = &place.text[..fault.span.as_ref().map_or(0, |span| span.start)];
            line["file"] = json!(place.file);
            line["line"] = json!(place.line + before.matches('\n').count());
        }
        if let Some(command) = &fault.command {
            line["try"] = json!(command);
        }
        if let Some(reports) = reports {
            line["reports"] = reports.into();
        }
        self.emit(&line, &render(fault));
    }

    fn emit(&mut self, line: &impl Serialize, complaints: &str) {
        self.unheard += complaints;
        if let Some(lines) = self.nested.last_mut() {
            return lines.extend(serde_json::to_value(line));
        }
        self.print(|out| write_json(&mut *out, line).and_then(|()| writeln!(out)));
        let unheard = std::mem::take(&mut self.unheard);
        if self.is_closed {
            complain(&unheard);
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
            complain(&format!("error: cannot write to standard output: {cause}\n"));
        }
    }
}

pub fn complain(text: &str) {
    // If standard error is gone too, there is nowhere left to say so.
    let _ = stderr().write_all(text.as_bytes());
}

pub fn width() -> usize {
    terminal_width().unwrap_or(100)
}

fn terminal_width() -> Option<usize> {
    let size =
        terminal_size::terminal_size_of(stdout()).or_else(|| terminal_size::terminal_size_of(stderr()));
    size.map(|(width, _)| usize::from(width.0).max(NARROWEST))
}

pub fn may_use_colour() -> bool {
    let value = |name| std::env::var_os(name).unwrap_or_default();
    value("NO_COLOR").is_empty() && value("TERM") != "dumb"
}

/// The `text` after a `label`, with its line ending.
fn wrapped(label: &str, text: &str) -> String {
    format!("{label}{}\n", filled(text, label.len()).replace('\n', &format!("\n{}", " ".repeat(label.len()))))
}

/// Broken between words to fit beside a `margin`. In a log, a message stays on one line.
fn filled(text: &str, margin: usize) -> String {
    match terminal_width().filter(|_| stderr().is_terminal()) {
        Some(width) => textwrap::fill(
            text,
            textwrap::Options::new(width - margin)
                .break_words(false)
                .word_splitter(textwrap::WordSplitter::NoHyphenation),
        ),
        None => text.into(),
    }
}

fn render(fault: &Fault) -> String {
    let title = filled(&inert(&fault.message), "error: ".len());
    let mut group = Group::with_title(Level::ERROR.secondary_title(title));
    // At the prompt, a command that is wrong as a whole is already in view.
    if let Some(Place { file, line, text }) = &fault.place
        && (file.is_some() || fault.span.is_some())
    {
        let span = fault.span.clone().unwrap_or(0..text.find('\n').unwrap_or(text.len()));
        let snippet = Snippet::source(inert(text)).line_start(*line).path(file.as_deref().map(inert));
        group = group.element(snippet.annotation(AnnotationKind::Primary.span(span)));
    }
    let remedy =
        fault.remedy.iter().map(|remedy| Level::HELP.message(filled(&inert(remedy), "123 ╰ help: ".len())));
    let command =
        fault.command.iter().map(|command| Level::HELP.with_name("try").message(inert(command.trim())));
    let group = group.elements(remedy.chain(command));
    let coloured = stderr().is_terminal() && may_use_colour();
    let renderer = if coloured { Renderer::styled() } else { Renderer::plain() };
    renderer.decor_style(DecorStyle::Unicode).term_width(width()).render(&[group]) + "\n\n"
}

/// Replaces what could drive a terminal by marks of the same length, so that spans still fit.
pub fn inert(text: &str) -> String {
    let safe = |character: char| match character {
        _ if !could_drive_a_terminal(character) || matches!(character, '\n' | '\t') => character,
        _ => ['?', '¿', char::REPLACEMENT_CHARACTER][character.len_utf8() - 1],
    };
    text.chars().map(safe).collect()
}
