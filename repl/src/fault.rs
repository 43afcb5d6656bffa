//! An error, with the command and the place that it is about.

use std::fmt;
use std::ops::Range;

use limen::internal::nearest;

#[derive(Debug)]
pub struct Fault(Box<Details>);

#[derive(Debug, Default)]
pub struct Details {
    pub message: String,
    pub remedy: Option<String>,
    /// A command to run in its place, or before it.
    pub command: Option<String>,
    /// Bytes of the place's text.
    pub span: Option<Range<usize>>,
    /// A span in the options or the recipe, until the command has placed it.
    pub library_span: Option<limen::Span>,
    pub place: Option<Place>,
    /// The verb of the outermost command.
    pub verb: String,
    /// Whether all that went wrong is that standard output could not be written. That stops no file.
    pub is_of_output: bool,
}

/// A command, and where it stands.
#[derive(Clone, Debug)]
pub struct Place {
    /// The name of its file, or `None` at the prompt.
    pub file: Option<String>,
    pub line: usize,
    pub text: String,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), ..Details::default() }))
    }

    pub fn try_this(mut self, remedy: impl Into<String>) -> Self {
        self.remedy = Some(remedy.into());
        self
    }

    pub fn instead(mut self, command: impl Into<String>) -> Self {
        self.command = Some(command.into());
        self
    }

    /// Points at `span`, unless the fault already belongs to a command in another file.
    pub fn at(mut self, span: Range<usize>) -> Self {
        if self.place.is_none() {
            self.span = Some(span);
        }
        self
    }
}

impl std::ops::Deref for Fault {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl std::ops::DerefMut for Fault {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl From<limen::Error> for Fault {
    fn from(error: limen::Error) -> Self {
        let mut fault = Self::new(error.message());
        fault.remedy = error.remedy().map(String::from);
        fault.library_span = error.span().cloned();
        fault
    }
}

/// The same sentence as the library gives its other callers.
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.remedy.iter().try_for_each(|remedy| write!(f, "; {remedy}"))
    }
}

/// "did you mean …?", if one of `choices` is close to `word`.
pub fn closest<'a>(word: &str, choices: impl Iterator<Item = &'a str>) -> Option<String> {
    nearest(word, choices).map(did_you_mean)
}

/// As the library says it.
pub fn did_you_mean(word: &str) -> String {
    format!("did you mean `{word}`?")
}
