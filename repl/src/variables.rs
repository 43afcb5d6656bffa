//! `$name`: a value from `--set`. It always becomes one value, never commands.

use std::collections::BTreeMap;

use crate::fault::{Fault, closest};
use crate::lexer::{Kind, Piece, is_token, pieces};

pub type Variables = BTreeMap<String, String>;

/// Reads the argument of `--set`.
pub fn definition(argument: &str) -> Result<(String, String), String> {
    match argument.split_once('=') {
        Some(("here", _)) => Err("`here` is taken: it is the running file's folder".into()),
        Some((name, value)) if !name.is_empty() && name_length(name) == name.len() => {
            Ok((name.into(), value.into()))
        }
        _ => {
            Err("expected NAME=VALUE, with a name of letters, digits and `_` that starts with no digit"
                .into())
        }
    }
}

/// The command with each variable replaced by its value, quoted as need be.
pub fn expand(source: &str, variables: &Variables, here: &str) -> Result<String, Fault> {
    let look_up = |name: &str, piece: &Piece| match variables.get(name) {
        Some(value) => Ok(value.as_str()),
        None if name == "here" => Ok(here),
        None => {
            let otherwise =
                format!("give it with `--set {name}=VALUE`; inside double quotes, `$$` is a dollar");
            let remedy = closest(name, variables.keys().map(String::as_str)).unwrap_or(otherwise);
            Err(Fault::new(format!("`${name}` has no value")).try_this(remedy).at(piece.span()))
        }
    };
    let mut expanded = String::new();
    for piece in pieces(source) {
        match (piece.kind, piece.text.strip_prefix('$')) {
            (Kind::Token, Some(name)) if name_length(name) == name.len() && !name.is_empty() => {
                let value = look_up(name, &piece)?;
                let stands_alone = is_token(value) && !matches!(value, "with" | "try");
                expanded += &if stands_alone {
                    value.into()
                } else {
                    format!(" \"{}\" ", value.replace('"', "\"\""))
                };
            }
            (Kind::Token, _) if piece.text.split('$').skip(1).any(|after| name_length(after) > 0) => {
                let fault = Fault::new("a variable cannot be part of a word")
                    .try_this("put the whole in double quotes");
                return Err(fault.at(piece.span()));
            }
            (Kind::Text, _) if piece.text.starts_with('"') => {
                let mut rest = piece.text;
                while let Some((before, after)) = rest.split_once('$') {
                    let (name, beyond) = after.split_at(name_length(after));
                    expanded += before;
                    expanded += &if name.is_empty() {
                        "$".into()
                    } else {
                        look_up(name, &piece)?.replace('"', "\"\"")
                    };
                    rest = if name.is_empty() { after.strip_prefix('$').unwrap_or(after) } else { beyond };
                }
                expanded += rest;
            }
            _ => expanded += piece.text,
        }
    }
    Ok(expanded)
}

/// The length of the name at the start of `text`.
fn name_length(text: &str) -> usize {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return 0;
    }
    text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(source: &str, value: &str) -> String {
        expand(source, &[("x".into(), value.into())].into(), "dir").unwrap()
    }

    #[test]
    fn a_value_stays_one_value() {
        assert_eq!(expanded("a=$x", "3"), "a=3");
        assert_eq!(expanded("a=$x", "1 b=\"2\""), r#"a= "1 b=""2""" "#);
        assert_eq!(expanded("a=$x", "with"), r#"a= "with" "#);
    }

    #[test]
    fn only_double_quotes_expand() {
        assert_eq!(
            expanded(r#""$here/$x.csv $$x $5 $" '$x' # $y"#, "a\"$x"),
            r#""dir/a""$x.csv $x $5 $" '$x' # $y"#
        );
    }
}
