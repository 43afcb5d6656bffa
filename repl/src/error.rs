//! An error, with the command and the location that it refers to.

use std::fmt;
use std::ops::Range;

use limen::internal::{did_you_mean, nearest};

#[derive(Debug)]
pub struct CommandError(Box<ErrorDetails>);

#[derive(Debug, Default)]
pub struct ErrorDetails {
    pub message: String,
    pub remedy: Option<String>,
    /// A command to run in its place, or before it.
    pub command: Option<String>,
    /// A byte range of the location's text.
    pub span: Option<Range<usize>>,
    /// A span in the options or the recipe, until the command has located it.
    pub library_span: Option<limen::Span>,
    pub location: Option<Location>,
    /// The verb of the outermost command.
    pub verb: String,
    /// Whether all that went wrong is that standard output could not be written. That stops no file.
    pub is_output_error: bool,
}

/// A command, and where it comes from.
#[derive(Clone, Debug)]
pub struct Location {
    /// The name of its file, or `None` at the prompt.
    pub file: Option<String>,
    pub line: usize,
    pub text: String,
}

impl CommandError {
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(ErrorDetails { message: message.into(), ..ErrorDetails::default() }))
    }

    pub fn try_this(mut self, remedy: impl Into<String>) -> Self {
        self.remedy = Some(remedy.into());
        self
    }

    pub fn instead(mut self, command: impl Into<String>) -> Self {
        self.command = Some(command.into());
        self
    }

    /// Points at `span`, unless the error already belongs to a command in another file.
    pub fn at(mut self, span: Range<usize>) -> Self {
        if self.location.is_none() {
            self.span = Some(span);
        }
        self
    }
}

impl std::ops::Deref for CommandError {
    type Target = ErrorDetails;

    fn deref(&self) -> &ErrorDetails {
        &self.0
    }
}

impl std::ops::DerefMut for CommandError {
    fn deref_mut(&mut self) -> &mut ErrorDetails {
        &mut self.0
    }
}

impl From<limen::Error> for CommandError {
    fn from(cause: limen::Error) -> Self {
        let mut error = Self::new(cause.message());
        error.remedy = cause.remedy().map(String::from);
        error.library_span = cause.span().cloned();
        error
    }
}

/// The same sentence as the library gives its other callers.
impl fmt::Display for CommandError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.remedy.iter().try_for_each(|remedy| write!(f, "; {remedy}"))
    }
}

/// "did you mean …?", if one of `choices` is close to `word`.
pub fn closest<'a>(word: &str, choices: impl Iterator<Item = &'a str>) -> Option<String> {
    nearest(word, choices).map(did_you_mean)
}
