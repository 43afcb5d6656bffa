//! What may be typed at the cursor, judged from the unfinished command before it.

use crate::command::{operands, targets};
use crate::lexer::{Kind, Piece, pieces};

#[derive(Debug, PartialEq)]
pub enum Wanted<'a> {
    Verb,
    /// What follows the verb and so many operands: another, or the first option.
    Operand(usize),
    Step,
    /// Of the verb or step `owner`.
    Option {
        owner: &'a str,
    },
    Value {
        owner: &'a str,
        option: &'a str,
    },
    Nothing,
}

pub struct Spot<'a> {
    pub wanted: Wanted<'a>,
    pub verb: &'a str,
    pub operands: Vec<Piece<'a>>,
    /// The owner's options that are complete: each one's name, and its text in full.
    pub given: Vec<(&'a str, &'a str)>,
    /// The unfinished word as it was typed, with any opening quote.
    pub typed: &'a str,
}

impl<'a> Spot<'a> {
    pub fn at_end_of(source: &'a str) -> Self {
        let mut before: Vec<Piece> = pieces(source).collect();
        let is_inside = |piece: &Piece| piece.kind == Kind::Text || piece.is_comment();
        let mut spot =
            Self { wanted: Wanted::Nothing, verb: "", operands: Vec::new(), given: Vec::new(), typed: "" };
        if before.last().is_some_and(is_inside) {
            return spot;
        }
        let unfinished = before.pop_if(|last| matches!(last.kind, Kind::Token | Kind::OpenText));
        spot.typed = unfinished.map_or("", |piece| piece.text);
        before.retain(|piece| piece.kind != Kind::Gap);
        spot.wanted = spot.wanted_after(source, targets(&before).1);
        spot
    }

    /// The unfinished word without its quote.
    pub fn prefix(&self) -> &'a str {
        self.typed.strip_prefix(['"', '\'']).unwrap_or(self.typed)
    }

    fn wanted_after(&mut self, source: &'a str, pieces: &[Piece<'a>]) -> Wanted<'a> {
        let Some((verb, rest)) = pieces.split_first() else { return Wanted::Verb };
        self.verb = verb.text;
        let (operands, options) = operands(rest);
        self.operands = operands.to_vec();
        let Some(with) = options.iter().position(Piece::is_with) else {
            return if options.is_empty() {
                Wanted::Operand(operands.len())
            } else {
                self.among_options(source, verb.text, options)
            };
        };
        match options[with + 1..].rsplit(|piece| piece.kind == Kind::Mark('|')).next().unwrap_or_default() {
            [] => Wanted::Step,
            [step, _, inside @ ..] if matches!(depth(inside), 0 | 1) => {
                self.among_options(source, step.text, inside)
            }
            _ => Wanted::Nothing,
        }
    }

    fn among_options(&mut self, source: &'a str, owner: &'a str, pieces: &[Piece<'a>]) -> Wanted<'a> {
        let names: Vec<usize> =
            (1..pieces.len()).filter(|&at| pieces[at].kind == Kind::Mark('=')).map(|at| at - 1).collect();
        for (&name, end) in names.iter().zip(names.iter().skip(1).copied().chain([pieces.len()])) {
            let value = &pieces[name + 2..end.max(name + 2)];
            match value.iter().rfind(|piece| piece.kind != Kind::Mark(',')) {
                Some(last) if depth(value) <= 0 => {
                    self.given.push((pieces[name].text, &source[pieces[name].start..last.span().end]));
                }
                _ => return Wanted::Value { owner, option: pieces[name].text },
            }
        }
        Wanted::Option { owner }
    }
}

fn depth(pieces: &[Piece]) -> isize {
    pieces.iter().map(Piece::nesting).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_before_the_cursor_say_what_is_wanted() {
        for (source, wanted) in [
            ("a, b = sp", Wanted::Verb),
            ("predict m ", Wanted::Operand(1)),
            ("load \"my f", Wanted::Operand(0)),
            ("load f label=3 ig", Wanted::Option { owner: "load" }),
            ("load f ignore=[a, ", Wanted::Value { owner: "load", option: "ignore" }),
            ("cv d folds=3 with smote(k=2) |\n s", Wanted::Step),
            ("cv d with svm(c=try(1, 2), ", Wanted::Option { owner: "svm" }),
            ("cv d with svm(kernel=try(rbf, p", Wanted::Value { owner: "svm", option: "kernel" }),
            ("cv d with svm(c=1) ", Wanted::Nothing),
            ("list # fi", Wanted::Nothing),
        ] {
            assert_eq!(Spot::at_end_of(source).wanted, wanted, "{source}");
        }
    }
}
