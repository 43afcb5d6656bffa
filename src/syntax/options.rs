//! Declared options, and a user's values once they are checked against them.

use std::str::FromStr;

use super::grammar::{self, Atom, OptionAssignment, OptionValue, SourceText};
use super::keywords::{alternative_to, suggest_keyword};
use crate::base::wording::{format_number, listed, quoted};
use crate::base::{Argument, Error, Result, Span};

/// The largest integer option. Every host language has doubles, which hold integers exactly up to here.
pub const MAX_INTEGER: u64 = 1 << 53;

/// One option of a verb or step. Validation, defaults, help and the reference all come from here.
#[derive(Clone, Copy)]
pub struct Spec {
    pub name: &'static str,
    pub kind: Kind,
    pub default: Option<&'static str>,
    pub help: &'static str,
}

/// The values that an option takes.
#[derive(Clone, Copy)]
pub enum Kind {
    /// May be infinite.
    Number,
    Finite,
    NotNegative,
    Positive,
    PositiveOrInfinite,
    /// Strictly between 0 and 1.
    Fraction,
    /// Above 0, and up to 1.
    Share,
    /// From 0 to 1.
    UnitInterval,
    /// A number from 0 up, or the name of a column of them.
    Cost,
    /// A path, or a list in brackets.
    Matrix,
    /// From `min` to `max`, or one of the words.
    Integer {
        min: u64,
        max: u64,
        or: &'static [&'static str],
    },
    Choice(&'static [&'static str]),
    Text,
    /// Any text, though usually one of these.
    Usually(fn() -> Vec<&'static str>),
    Path,
    Class,
    /// The name of a column, usually a feature.
    Feature,
    /// A column's name, or its position from 1.
    Column,
    Columns,
    /// One value of this kind, or several in brackets.
    List(&'static Kind),
}

impl Spec {
    pub const fn new(name: &'static str, kind: Kind, help: &'static str) -> Self {
        Self { name, kind, default: None, help }
    }

    pub const fn or(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    /// The `first` options and then the `second`, which together are `N`.
    pub const fn join<const N: usize>(first: &[Self], second: &[Self]) -> [Self; N] {
        let mut all = [first[0]; N];
        let (start, end) = all.split_at_mut(first.len());
        start.copy_from_slice(first);
        end.copy_from_slice(second);
        all
    }
}

impl Kind {
    pub const BOOLEAN: Self = Self::Choice(&["true", "false"]);

    pub const fn at_least(min: u64) -> Self {
        Self::Integer { min, max: MAX_INTEGER, or: &[] }
    }

    pub fn description(self) -> String {
        match self {
            Self::Number => "a number, `inf` or `-inf`".into(),
            Self::Finite => "a number".into(),
            Self::NotNegative => "a number from 0 up".into(),
            Self::Positive => "a number above 0".into(),
            Self::PositiveOrInfinite => "a number above 0, or `inf`".into(),
            Self::Fraction => "a number between 0 and 1".into(),
            Self::Share => "a number above 0, up to 1".into(),
            Self::UnitInterval => "a number from 0 to 1".into(),
            Self::Cost => "a number from 0 up, or a column's name".into(),
            Self::Matrix => "a path, or a list of the rows' numbers".into(),
            Self::Integer { min, max, or } => {
                let top = if max == MAX_INTEGER { "up".into() } else { format!("to {max}") };
                let words: String = or.iter().map(|word| format!(", or `{word}`")).collect();
                format!("a whole number from {min} {top}{words}")
            }
            Self::Choice(words) => format!("one of {}", listed(words)),
            Self::Text | Self::Usually(_) => "text".into(),
            Self::Path => "a path".into(),
            Self::Class => "a class".into(),
            Self::Feature => "a column's name".into(),
            Self::Column => "a column's name or position".into(),
            Self::Columns => "a list of columns".into(),
            Self::List(kind) => format!("a list, each item {}", kind.description()),
        }
    }

    /// The words that it takes.
    pub fn words(self) -> Vec<&'static str> {
        match self {
            Self::Integer { or: words, .. } | Self::Choice(words) => words.into(),
            Self::Usually(words) => words(),
            Self::List(kind) => kind.words(),
            _ => Vec::new(),
        }
    }

    /// What a value names, if anything.
    pub fn referent(self) -> Option<&'static str> {
        match self {
            Self::Path | Self::Matrix => Some("path"),
            Self::Class => Some("class"),
            Self::Feature | Self::Cost => Some("feature"),
            Self::Column | Self::Columns => Some("column"),
            Self::List(kind) => kind.referent(),
            _ => None,
        }
    }

    /// The atom in the form that `FromStr` reads, if it is of this kind.
    fn validate(self, atom: &Atom) -> Option<Atom> {
        let number = atom.text.parse::<f64>().unwrap_or(f64::NAN);
        let fits = match self {
            Self::Number => !number.is_nan(),
            Self::Finite => number.is_finite(),
            Self::NotNegative => number.is_finite() && number >= 0.0,
            Self::Positive => number.is_finite() && number > 0.0,
            Self::PositiveOrInfinite => number > 0.0,
            Self::Fraction => number > 0.0 && number < 1.0,
            Self::Share => number > 0.0 && number <= 1.0,
            Self::UnitInterval => (0.0..=1.0).contains(&number),
            Self::Cost => atom.text.parse::<f64>().is_err() || Self::NotNegative.validate(atom).is_some(),
            Self::List(kind) => return kind.validate(atom),
            Self::Integer { min, max, .. } if number.fract() == 0.0 => {
                let inside = (min as f64..=max as f64).contains(&number) && !is_too_large(&atom.text);
                return inside.then(|| Atom { text: format_number(number.abs()), quoted: false });
            }
            Self::Integer { or: words, .. } | Self::Choice(words) => {
                let word = words.iter().find(|word| word.eq_ignore_ascii_case(&atom.text))?;
                return Some(Atom { text: word.to_string(), quoted: false });
            }
            Self::Text
            | Self::Usually(_)
            | Self::Path
            | Self::Matrix
            | Self::Class
            | Self::Feature
            | Self::Column
            | Self::Columns => true,
        };
        fits.then(|| atom.clone())
    }
}

/// The options given to one verb or step, each known and in range.
pub struct Settings {
    specs: &'static [Spec],
    given: Vec<GivenOption>,
}

struct GivenOption {
    name: &'static str,
    atoms: Vec<Atom>,
    is_list: bool,
    span: Span,
}

impl Settings {
    /// Reads the options string of `verb`.
    pub fn parse(verb: &str, specs: &'static [Spec], text: &str) -> Result<Self> {
        let (source, assignments) = grammar::options(text)?;
        Self::check(verb, specs, source, &assignments)
    }

    pub fn check(
        owner: &str,
        specs: &'static [Spec],
        source: SourceText,
        assignments: &[OptionAssignment],
    ) -> Result<Self> {
        let mut settings = Self { specs, given: Vec::new() };
        for assignment in assignments {
            let (name, at_name) = (assignment.name, source.span(assignment.name));
            let Some(spec) = specs.iter().find(|spec| spec.name == name) else {
                let remedy = alternative_to(name)
                    .unwrap_or_else(|| suggest_keyword(name, specs.iter().map(|spec| spec.name), "it takes"));
                let message = format!("`{owner}` has no option {}", quoted(name));
                return Err(Error::argument(message).with_remedy(remedy).at(at_name));
            };
            if settings.has(name) {
                return Err(Error::argument(format!("`{name}` is given twice"))
                    .with_remedy("keep one")
                    .at(at_name));
            }
            let span = source.span(assignment.spelling);
            let atoms = validate(spec.kind, &assignment.value).ok_or_else(|| {
                bad_value(owner, spec, &assignment.value, source.argument == Argument::Recipe)
                    .at(span.clone())
            })?;
            let is_list = matches!(assignment.value, OptionValue::List(_));
            settings.given.push(GivenOption { name: spec.name, atoms, is_list, span });
        }
        Ok(settings)
    }

    pub fn declares(&self, name: &str) -> bool {
        self.specs.iter().any(|spec| spec.name == name)
    }

    /// Whether the user gave this option.
    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// The value given or else the default, if there is one and it reads as a `T`.
    pub fn optional<T: FromStr>(&self, name: &str) -> Option<T> {
        let default = || self.specs.iter().find(|spec| spec.name == name)?.default;
        self.atoms(name).first().map(|atom| atom.text.as_str()).or_else(default)?.parse().ok()
    }

    /// The value of an option that has a default.
    pub fn get<T: FromStr>(&self, name: &str) -> Result<T> {
        self.optional(name).ok_or_else(|| Error::internal(format!("the option `{name}` has no value")))
    }

    /// The items of a list, which has none by default.
    pub fn list<T: FromStr>(&self, name: &str) -> Vec<T> {
        self.atoms(name).iter().filter_map(|atom| atom.text.parse().ok()).collect()
    }

    /// Whether the user put the option's value in brackets.
    pub fn is_list(&self, name: &str) -> bool {
        self.find(name).is_some_and(|given| given.is_list)
    }

    /// What the user gave, as written.
    pub fn atoms(&self, name: &str) -> &[Atom] {
        self.find(name).map_or(&[], |given| &given.atoms)
    }

    /// An option that the user gave, as `name=value`.
    pub fn spelling(&self, name: &str) -> String {
        let atoms = self.atoms(name);
        match atoms {
            [only] if !self.is_list(name) => format!("{name}={only}"),
            _ => format!("{name}={}", OptionValue::List(atoms.into())),
        }
    }

    pub fn span(&self, name: &str) -> Option<Span> {
        self.find(name).map(|given| given.span.clone())
    }

    fn find(&self, name: &str) -> Option<&GivenOption> {
        debug_assert!(self.declares(name), "`{name}` is not declared");
        self.given.iter().find(|given| given.name == name)
    }
}

fn validate(kind: Kind, value: &OptionValue) -> Option<Vec<Atom>> {
    match (value, kind) {
        (OptionValue::One(atom), _) => kind.validate(atom).map(|atom| vec![atom]),
        (OptionValue::List(atoms), Kind::Columns | Kind::Matrix | Kind::List(_)) => {
            atoms.iter().map(|atom| kind.validate(atom)).collect()
        }
        _ => None,
    }
}

fn bad_value(owner: &str, spec: &Spec, value: &OptionValue, could_search: bool) -> Error {
    let (name, found) = (spec.name, value.to_string());
    let expected = match spec.kind {
        Kind::Integer { max: MAX_INTEGER, .. } if is_too_large(&found) => format!("at most {MAX_INTEGER}"),
        kind => kind.description(),
    };
    let search = match value {
        OptionValue::List(atoms) if could_search && !matches!(spec.kind, Kind::List(_)) => {
            format!(
                "; to search several with `tune`, write {}",
                quoted(OptionValue::Try(atoms.clone()).to_string())
            )
        }
        _ => String::new(),
    };
    Error::argument(format!("`{name}` of `{owner}` cannot be {}", quoted(found)))
        .with_remedy(format!("it takes {expected}{search}"))
}

/// Checks the text as an integer too, because as a double the limit plus one would round down to the limit.
fn is_too_large(text: &str) -> bool {
    text.parse::<u64>().is_ok_and(|whole| whole > MAX_INTEGER)
        || text.parse::<f64>().is_ok_and(|number| number.is_finite() && number > MAX_INTEGER as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPECS: &[Spec] = &[
        Spec::new("c", Kind::PositiveOrInfinite, "").or("1"),
        Spec::new("folds", Kind::Integer { min: 2, max: 1000, or: &["rows"] }, ""),
        Spec::new("header", Kind::BOOLEAN, ""),
    ];

    #[test]
    fn values_are_read_in_any_usual_spelling() {
        let settings = Settings::parse("v", SPECS, "folds=1e2 header=TRUE").unwrap();
        assert_eq!(settings.get::<f64>("c").unwrap(), 1.0);
        assert_eq!(settings.optional("folds"), Some(100_usize));
        assert_eq!(settings.optional("header"), Some(true));
        assert_eq!(Settings::parse("v", SPECS, "c=Inf").unwrap().optional("c"), Some(f64::INFINITY));
    }

    #[test]
    fn a_whole_number_is_never_rounded() {
        const SEED: &[Spec] = &[Spec::new("seed", Kind::at_least(0), "")];
        let seed = |text: &str| Settings::parse("v", SEED, &format!("seed={text}"))?.get::<u64>("seed");
        assert_eq!(seed("9007199254740992").unwrap(), MAX_INTEGER);
        for past in ["9007199254740993", "1e16"] {
            assert_eq!(seed(past).unwrap_err().remedy(), Some("it takes at most 9007199254740992"));
        }
    }

    #[test]
    fn a_bad_value_is_named_with_its_range() {
        for text in ["c=-1", "c=nan", "c=[1]", "folds=1", "folds=2.5", "folds=inf", "header=maybe"] {
            let error = Settings::parse("v", SPECS, text).err().unwrap();
            let value = &text[error.span().unwrap().bytes.clone()];
            assert!(text.ends_with(&format!("={value}")) && error.message().contains(value), "{error}");
            assert!(error.remedy().unwrap().starts_with("it takes"));
        }
    }

    #[test]
    fn an_option_cannot_be_given_twice() {
        assert!(Settings::parse("v", SPECS, "c=1 c=2").err().unwrap().message().contains("twice"));
    }
}
