//! `$name`, a value from `--set`, and `~/`, the home folder. Each always becomes one value, never commands.

use std::borrow::Cow;
use std::collections::BTreeMap;

use limen::internal::{Token, TokenKind, is_word, tokenize};

use super::as_value;
use crate::error::{CommandError, closest};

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

/// The command with each variable replaced by its value, quoted if necessary.
pub fn expand(source: &str, variables: &Variables, here: &str) -> Result<String, CommandError> {
    let look_up = |name: &str, token: &Token| match variables.get(name) {
        Some(value) => Ok(value.as_str()),
        None if name == "here" => Ok(here),
        None => {
            let otherwise =
                format!("give it with `--set {name}=VALUE`; inside double quotes, `$$` is a dollar");
            let remedy = closest(name, variables.keys().map(String::as_str)).unwrap_or(otherwise);
            Err(CommandError::new(format!("`${name}` has no value")).try_this(remedy).at(token.span()))
        }
    };
    let mut expanded = String::new();
    for token in tokenize(source) {
        match (token.kind, token.text.strip_prefix('$')) {
            (TokenKind::Word, Some(name)) if name_length(name) == name.len() && !name.is_empty() => {
                let value = as_value(look_up(name, &token)?);
                expanded += &if is_word(&value) { value } else { format!(" {value} ") };
            }
            (TokenKind::Word, _) if token.text.split('$').skip(1).any(|after| name_length(after) > 0) => {
                let error = CommandError::new("a variable cannot be part of a word")
                    .try_this("put the whole in double quotes");
                return Err(error.at(token.span()));
            }
            (TokenKind::Word, _) if token.text.starts_with("~/") => {
                expanded += &as_value(&from_home(token.text))
            }
            (TokenKind::Text, _) if token.text.starts_with('"') => {
                let mut rest = token.text;
                if let Some(within_home) = rest.strip_prefix("\"~/") {
                    expanded += &format!("\"{}", from_home("~/").replace('"', "\"\""));
                    rest = within_home;
                }
                while let Some((before, after)) = rest.split_once('$') {
                    let (name, beyond) = after.split_at(name_length(after));
                    expanded += before;
                    expanded += &if name.is_empty() {
                        "$".into()
                    } else {
                        look_up(name, &token)?.replace('"', "\"\"")
                    };
                    rest = if name.is_empty() { after.strip_prefix('$').unwrap_or(after) } else { beyond };
                }
                expanded += rest;
            }
            _ => expanded += token.text,
        }
    }
    Ok(expanded)
}

/// The `source`, escaped so that [`expand`] finds no variable in it.
pub fn literal(source: &str) -> String {
    let escaped = |token: Token| match token.kind {
        TokenKind::Text if token.text.starts_with('"') => token.text.replace('$', "$$"),
        TokenKind::Word if token.text.contains('$') => format!("'{}'", token.text),
        _ => token.text.into(),
    };
    tokenize(source).map(escaped).collect()
}

pub fn from_home(path: &str) -> Cow<'_, str> {
    match (path.strip_prefix("~/"), dirs::home_dir()) {
        (Some(rest), Some(home)) => format!("{}/{rest}", home.display()).into(),
        _ => path.into(),
    }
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
    fn a_literal_command_means_the_same_without_its_variables() {
        assert_eq!(expanded(&literal(&expanded(r#"a=$x b="$x$$""#, "$y")), ""), r#"a='$y' b="$y$""#);
    }

    #[test]
    fn only_double_quotes_expand() {
        assert_eq!(
            expanded(r#""$here/$x.csv $$x $5 $" '$x' # $y"#, "a\"$x"),
            r#""dir/a""$x.csv $x $5 $" '$x' # $y"#
        );
    }
}
