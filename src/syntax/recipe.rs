//! The grammar of recipes.
//!
//! ```text
//! recipe = step { "|" step }
//! step   = word [ "(" [ option { "," option } ] ")" ]
//! ```

use std::fmt;

use nom::Parser;
use nom::combinator::opt;
use nom::multi::{separated_list0, separated_list1};

use super::grammar::{Assignment, Parsed, Source, assignment, expect, symbol, token};
use crate::base::{Argument, Result};

/// A step as it was written.
#[derive(Clone)]
pub struct Call<'a> {
    pub name: &'a str,
    pub options: Vec<Assignment<'a>>,
}

pub fn parse(text: &str) -> Result<(Source<'_>, Vec<Call<'_>>)> {
    let source = Source { text, argument: Argument::Recipe };
    let steps = |input| separated_list1(symbol('|'), call).parse(input);
    Ok((source, source.parse(steps, "`|` before another step")?))
}

fn call(input: &str) -> Parsed<'_, Call<'_>> {
    let options = (
        symbol('('),
        separated_list0(symbol(','), assignment),
        opt(symbol(',')),
        expect("`,` or `)`", symbol(')')),
    );
    (expect("a step, such as `svm`", token), opt(options))
        .map(|(name, options)| Call {
            name,
            options: options.map(|(_, options, ..)| options).unwrap_or_default(),
        })
        .parse(input)
}

impl fmt::Display for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options: Vec<String> =
            self.options.iter().map(|option| format!("{}={}", option.name, option.value)).collect();
        if options.is_empty() {
            f.write_str(self.name)
        } else {
            write!(f, "{}({})", self.name, options.join(", "))
        }
    }
}
