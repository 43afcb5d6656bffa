//! The one error type.

use std::any::Any;
use std::fmt;
use std::ops::Range;

/// The result of anything in limen that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument, option or recipe is wrong.
    Argument,
    /// The data cannot be read, or does not suit the request.
    Data,
    /// A file could not be opened, read or written.
    Io,
    /// A model file is damaged, or comes from a later release.
    ModelFile,
    /// The request is past the memory limit or another stated limit.
    Limit,
    /// The progress callback asked to stop.
    Cancelled,
    /// A bug in limen itself.
    Internal,
}

/// One of the strings that a verb takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Argument {
    /// The `options` string.
    Options,
    /// The `recipe` string.
    Recipe,
    /// The `condition` string.
    Condition,
}

/// The part of an argument that an error is about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    /// Which string.
    pub argument: Argument,
    /// Byte offsets into it.
    pub bytes: Range<usize>,
}

/// What went wrong, where, and what to do about it. `Display` gives the message and the remedy.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    remedy: Option<String>,
    span: Option<Span>,
    is_out_of_memory: bool,
    is_ambiguity: bool,
}

impl Error {
    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What went wrong, without the remedy.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it, where limen can tell.
    pub fn remedy(&self) -> Option<&str> {
        self.remedy.as_deref()
    }

    /// The part of the options or the recipe that caused the error.
    pub fn span(&self) -> Option<&Span> {
        self.span.as_ref()
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            remedy: None,
            span: None,
            is_out_of_memory: false,
            is_ambiguity: false,
        }
    }

    pub(crate) fn argument(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Argument, message)
    }

    pub(crate) fn data(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Data, message)
    }

    pub(crate) fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    /// The system has no memory for `what`, though it is within the limit.
    pub(crate) fn out_of_memory(what: &str) -> Self {
        let error = Self::limit(format!("there is not enough free memory for {what}"));
        Self { is_out_of_memory: true, ..error }
            .with_remedy("use less data or fewer `threads`, or free what is no longer needed")
    }

    /// Whether memory ran out. The same call might then succeed another time, so no result may depend on it.
    pub(crate) fn is_out_of_memory(&self) -> bool {
        self.is_out_of_memory
    }

    /// Marks it as being about a cell that can be read in two ways, which other cells may settle.
    pub(crate) fn of_ambiguity(self) -> Self {
        Self { is_ambiguity: true, ..self }
    }

    pub(crate) fn is_ambiguity(&self) -> bool {
        self.is_ambiguity
    }

    pub(crate) fn internal(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Internal, format!("an internal error in limen: {cause}"))
            .with_remedy("please report it with the call that caused it")
    }

    pub(crate) fn from_panic(payload: &(dyn Any + Send)) -> Self {
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        Self::internal(owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic"))
    }

    pub(crate) fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    pub(crate) fn with_remedy(mut self, remedy: impl Into<String>) -> Self {
        self.remedy = Some(remedy.into());
        self
    }

    /// Points at `span`, unless the error already points somewhere.
    pub(crate) fn at(mut self, span: impl Into<Option<Span>>) -> Self {
        self.span = self.span.or(span.into());
        self
    }

    /// For an error from part of a table. `name` is given the index of the row that the message mentions, and says how
    /// the user knows that row.
    pub(crate) fn with_row_named(mut self, name: impl FnOnce(usize) -> Option<String>) -> Self {
        // The user's own text is in backticks.
        let is_ours = |&(at, _): &(usize, &str)| self.message[..at].matches('`').count().is_multiple_of(2);
        let mention = self.message.match_indices("row ").filter(is_ours).find_map(|(at, word)| {
            let digits = self.message[at + word.len()..].split(|c: char| !c.is_ascii_digit()).next()?;
            Some((at..at + word.len() + digits.len(), digits.parse::<usize>().ok()?.checked_sub(1)?))
        });
        if let Some((words, name)) = mention.and_then(|(words, row)| Some((words, name(row)?))) {
            self.message.replace_range(words, &name);
        }
        self
    }

    /// Puts the name of a file, a fold or the like before the message.
    pub(crate) fn within(mut self, place: impl fmt::Display) -> Self {
        if self.kind != ErrorKind::Cancelled {
            self.message = format!("{place}: {}", self.message);
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.remedy {
            Some(remedy) => write!(f, "{}; {remedy}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

/// The error passes intact through readers and writers, and `downcast` recovers it.
impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}
