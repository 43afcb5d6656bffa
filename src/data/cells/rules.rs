//! The rules by which a table's cells were read. A model keeps them, and reads new data by them.

use strum::VariantNames;

use super::amounts::{Amount, DecimalMark};
use super::dates::DateOrder;
use super::markers::{is_missing, without_quotes};
use crate::syntax::options::{Kind, Settings, Spec};

pub const CELL_OPTIONS: [Spec; 5] = [
    Spec::new(
        "missing",
        Kind::List(&Kind::Text),
        "more spellings of a missing feature, such as `unknown` or -999",
    ),
    Spec::new(
        "not_missing",
        Kind::List(&Kind::Text),
        "spellings such as `NA` that are a level or a class here",
    ),
    Spec::new("zero", Kind::List(&Kind::Text), "spellings of 0 among numbers, such as the `-` of accounts"),
    Spec::new(
        "decimal",
        Kind::Choice(DecimalMark::VARIANTS),
        "the decimal mark, where the numbers do not show it; the other mark groups thousands",
    ),
    Spec::new(
        "dates",
        Kind::Choice(DateOrder::VARIANTS),
        "the order of day, month and year, where the dates do not show it",
    ),
];

#[derive(Clone, Default, PartialEq)]
pub struct ReadRules {
    /// Text that means missing, beside the usual markers.
    pub missing_words: Vec<String>,
    /// Numbers that do, however they are spelled.
    pub missing_numbers: Vec<f64>,
    pub not_missing: Vec<String>,
    pub zero: Vec<String>,
    /// These two were given, or else shown by the cells.
    pub decimal: Option<DecimalMark>,
    pub dates: Option<DateOrder>,
}

impl ReadRules {
    pub fn of(settings: &Settings) -> Self {
        let (mut missing_words, mut missing_numbers) = (Vec::new(), Vec::new());
        for word in settings.list::<String>("missing") {
            let plain = word.parse().ok().filter(|number: &f64| number.is_finite());
            match plain.or_else(|| Amount::parse(&word)?.certain().filter(|number| number.is_finite())) {
                Some(number) => missing_numbers.push(number),
                None => missing_words.push(word),
            }
        }
        Self {
            missing_words,
            missing_numbers,
            not_missing: settings.list("not_missing"),
            zero: settings.list("zero"),
            decimal: settings.optional("decimal"),
            dates: settings.optional("dates"),
        }
    }

    /// Whether `missing=` named this text, or the number that it spells.
    pub fn names_as_missing(&self, text: &str) -> bool {
        let is_named = |amount: Amount| {
            DecimalMark::BOTH.iter().any(|&mark| {
                (self.decimal.unwrap_or(DecimalMark::Point) == mark || amount.only_mark() == Some(mark))
                    && amount.with(mark).is_some_and(|number| self.missing_numbers.contains(&number))
            })
        };
        self.missing_words.iter().any(|word| word == without_quotes(text))
            || (!self.missing_numbers.is_empty() && Amount::parse(text).is_some_and(is_named))
    }

    #[inline]
    pub fn number(&self, value: f64) -> f64 {
        if self.missing_numbers.contains(&value) { f64::NAN } else { value }
    }

    /// The level that a cell of a category spells, unless it is one of the usual markers of a missing value.
    pub fn level<'a>(&self, spelling: &'a str) -> Option<&'a str> {
        let is_level = !is_missing(spelling) || self.is_not_missing(spelling);
        is_level.then(|| without_quotes(spelling))
    }

    pub fn is_not_missing(&self, text: &str) -> bool {
        self.not_missing.iter().any(|word| word == text)
    }

    pub fn is_zero(&self, text: &str) -> bool {
        self.zero.iter().any(|word| word == text)
    }
}
