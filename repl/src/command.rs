//! The outline of a command. Its options and recipe go to the library as they were written.
//!
//! ```text
//! command = [ name { "," name } "=" ] verb { name | text } { option } [ "with" recipe ]
//! ```

use std::ops::Range;

use crate::fault::Fault;
use crate::lexer::{Kind, Piece, solid_pieces};

pub struct Command<'a> {
    pub source: &'a str,
    pub targets: Vec<Piece<'a>>,
    pub verb: Piece<'a>,
    pub operands: Vec<Piece<'a>>,
    options: Range<usize>,
    /// The word `with`, which the recipe follows.
    pub with: Option<Piece<'a>>,
}

impl<'a> Command<'a> {
    pub fn parse(source: &'a str) -> Result<Self, Fault> {
        let pieces: Vec<Piece> = solid_pieces(source).collect();
        if let Some(open) = pieces.last().filter(|piece| piece.kind == Kind::OpenText) {
            return Err(Fault::new("this quote is never closed")
                .try_this("close it on the same line")
                .instead(format!("{}{}", source.trim_end(), &open.text[..1]))
                .at(open.start..open.start + 1));
        }
        let (targets, rest) = targets(&pieces);
        let (verb, rest) = match rest {
            [verb, rest @ ..] if is_word(verb) => (*verb, rest),
            [bar, ..] if bar.kind == Kind::Mark('|') => {
                return Err(Fault::new("a line cannot start with `|`")
                    .try_this("to continue a recipe, end the line above with it")
                    .at(bar.span()));
            }
            _ => {
                let span = rest.first().map_or(source.len()..source.len(), Piece::span);
                return Err(Fault::new("expected a verb, such as `load` or `fit`")
                    .try_this("`help` lists them")
                    .at(span));
            }
        };
        let (operands, rest) = operands(rest);
        let with = rest.iter().find(|piece| piece.is_with()).copied();
        let end = with.map_or(source.len(), |with| with.start);
        let options = rest.first().map_or(end, |first| first.start)..end;
        Ok(Self { source, targets, verb, operands: operands.to_vec(), options, with })
    }

    /// The verb, or whatever stands in its place, even in a command that cannot be parsed.
    pub fn verb_of(source: &str) -> String {
        let pieces: Vec<Piece> = solid_pieces(source).collect();
        targets(&pieces)
            .1
            .first()
            .filter(|piece| piece.kind == Kind::Token)
            .map(Piece::content)
            .unwrap_or_default()
    }

    pub fn options(&self) -> &'a str {
        &self.source[self.options.clone()]
    }

    pub fn options_span(&self) -> Range<usize> {
        self.options.clone()
    }

    pub fn recipe(&self) -> &'a str {
        &self.source[self.recipe_start()..]
    }

    fn recipe_start(&self) -> usize {
        self.with.map_or(self.source.len(), |with| with.span().end)
    }

    /// Moves a span in the options or the recipe to its place in the command.
    pub fn locate(&self, span: &limen::Span) -> Range<usize> {
        let offset =
            if span.argument == limen::Argument::Recipe { self.recipe_start() } else { self.options.start };
        offset + span.bytes.start..offset + span.bytes.end
    }
}

fn is_word(piece: &Piece) -> bool {
    piece.kind == Kind::Token && !piece.is_with()
}

/// The names and texts after a verb, and the pieces after those.
pub fn operands<'a, 'b>(pieces: &'b [Piece<'a>]) -> (&'b [Piece<'a>], &'b [Piece<'a>]) {
    let is_operand = |at: usize| {
        let names_an_option = pieces.get(at + 1).is_some_and(|next| next.kind == Kind::Mark('='));
        (is_word(&pieces[at]) || pieces[at].kind == Kind::Text) && !names_an_option
    };
    pieces.split_at((0..pieces.len()).take_while(|&at| is_operand(at)).count())
}

/// The names before `=`, and the pieces after it.
pub fn targets<'a, 'b>(pieces: &'b [Piece<'a>]) -> (Vec<Piece<'a>>, &'b [Piece<'a>]) {
    let (mut names, mut rest) = (Vec::new(), pieces);
    while let [name, mark, after @ ..] = rest
        && is_word(name)
    {
        names.push(*name);
        match mark.kind {
            Kind::Mark('=') => return (names, after),
            Kind::Mark(',') => rest = after,
            _ => break,
        }
    }
    (Vec::new(), pieces)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_falls_into_its_parts() {
        let command = Command::parse("a,b = cv d 'with' folds = 3 x=[p, q] with s | t(k=1)").unwrap();
        let texts = |pieces: &[Piece]| pieces.iter().map(Piece::content).collect::<Vec<_>>();
        assert_eq!(
            (texts(&command.targets), texts(&command.operands)),
            (vec!["a".into(), "b".into()], vec!["d".into(), "with".into()])
        );
        assert_eq!(
            (command.verb.text, command.options(), command.recipe()),
            ("cv", "folds = 3 x=[p, q] ", " s | t(k=1)")
        );
    }

    #[test]
    fn an_option_is_not_an_assignment() {
        let command = Command::parse("set seed=7").unwrap();
        assert_eq!((command.targets.len(), command.verb.text, command.options()), (0, "set", "seed=7"));
    }
}
