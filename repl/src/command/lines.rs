//! Joining lines into commands.

use limen::internal::{TokenKind, significant_tokens};

/// Collects the lines of a command, which continues after a trailing `|` or inside an open bracket.
#[derive(Default)]
pub struct LineBuffer {
    text: String,
    depth: isize,
    last: Option<TokenKind>,
}

impl LineBuffer {
    pub fn is_empty(&self) -> bool {
        self.last.is_none()
    }

    /// Returns the command if `line` completes one.
    pub fn push(&mut self, line: &str) -> Option<String> {
        if !self.is_empty() {
            self.text.push('\n');
        }
        for token in significant_tokens(line) {
            self.depth += token.nesting();
            self.last = Some(token.kind);
        }
        let last = self.last?;
        self.text.push_str(line);
        let continues =
            last != TokenKind::UnclosedText && (self.depth > 0 || last == TokenKind::Punctuation('|'));
        if continues { None } else { self.take() }
    }

    /// The lines of the unfinished command, each with its newline.
    pub fn so_far(&self) -> String {
        if self.is_empty() { String::new() } else { format!("{}\n", self.text) }
    }

    /// Whatever has been collected, complete or not.
    pub fn take(&mut self) -> Option<String> {
        let Self { text, last, .. } = std::mem::take(self);
        last.map(|_| text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_continues_after_a_bar_or_inside_a_bracket() {
        let lines = [
            "# only a comment",
            "",
            "fit d with a | # why (",
            "",
            "b(c=1,",
            "d='(')",
            "list",
            "load \"open (",
            "x",
        ];
        let mut buffer = LineBuffer::default();
        let commands: Vec<String> = lines.iter().filter_map(|line| buffer.push(line)).collect();
        assert_eq!(commands, ["fit d with a | # why (\n\nb(c=1,\nd='(')", "list", "load \"open (", "x"]);
    }
}
