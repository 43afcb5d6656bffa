//! Sources of commands: a file, standard input or `-e`.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use limen::internal::significant_tokens;

use super::LineBuffer;
use crate::error::{CommandError, Location};
use crate::examples;

/// No one types a command this long, so past it the input is not commands.
const MAX_COMMAND_LENGTH: usize = 16 << 20;

pub struct Script {
    name: String,
    /// The file's full path, if it is one.
    pub path: Option<PathBuf>,
    /// What `$here` expands to.
    pub folder: String,
    reader: Box<dyn BufRead>,
    unread: VecDeque<String>,
    line: usize,
}

impl Script {
    pub fn open(path: &Path) -> Result<Self, CommandError> {
        let name = path.to_string_lossy();
        if let Some(example) = examples::find(examples::SCRIPTS, path) {
            return Ok(Self { folder: examples::FOLDER.into(), ..Self::new(&name, example.bytes) });
        }
        let file =
            File::open(path).map_err(|cause| CommandError::new(format!("cannot read `{name}`: {cause}")))?;
        let folder = path
            .parent()
            .map(Path::to_string_lossy)
            .filter(|folder| !folder.is_empty())
            .unwrap_or(".".into());
        Ok(Self { path: path.canonicalize().ok(), folder: folder.into(), ..Self::new(&name, file) })
    }

    pub fn standard_input() -> Self {
        Self::new("standard input", std::io::stdin())
    }

    pub fn of_lines(name: &str, lines: &[String]) -> Self {
        Self::new(name, Cursor::new(lines.join("\n")))
    }

    fn new(name: &str, bytes: impl Read + 'static) -> Self {
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(bytes);
        Self {
            name: name.into(),
            path: None,
            folder: ".".into(),
            reader: Box::new(BufReader::new(decoded)),
            unread: VecDeque::new(),
            line: 0,
        }
    }

    /// The next command. It reads no further than its end, so a driver may wait for each answer.
    pub fn next_command(&mut self) -> Result<Option<Location>, CommandError> {
        let (mut buffer, mut first_line, mut length) = (LineBuffer::default(), 0, 0);
        let text = loop {
            let Some(line) = self.next_line()? else { break buffer.take() };
            if buffer.is_empty() {
                (first_line, length) = (self.line, 0);
            }
            length += line.len();
            if length >= MAX_COMMAND_LENGTH {
                return Err(CommandError::new(format!(
                    "the command at line {first_line} of {} is longer than 16 MB",
                    self.name
                )));
            }
            // Bytes that are not text do no harm in a comment.
            if significant_tokens(&line).any(|token| token.text.contains([char::REPLACEMENT_CHARACTER, '\0']))
            {
                return Err(CommandError::new(format!(
                    "line {} of {} is not UTF-8 text",
                    self.line, self.name
                ))
                .try_this("save the commands in the UTF-8 encoding; to read data, use `load`"));
            }
            if let Some(text) = buffer.push(&line) {
                break Some(text);
            }
        };
        Ok(text.map(|text| Location { file: Some(self.name.clone()), line: first_line, text }))
    }

    /// Lines end with LF, CRLF or CR.
    fn next_line(&mut self) -> Result<Option<String>, CommandError> {
        self.line += 1;
        if self.unread.is_empty() {
            let mut text = String::new();
            let read = self.reader.by_ref().take(MAX_COMMAND_LENGTH as u64).read_line(&mut text);
            read.map_err(|cause| {
                CommandError::new(format!("cannot read line {} of {}: {cause}", self.line, self.name))
            })?;
            self.unread.extend(text.lines().flat_map(|line| line.split('\r')).map(String::from));
        }
        Ok(self.unread.pop_front())
    }
}
