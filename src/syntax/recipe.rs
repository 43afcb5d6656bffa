//! The grammar of recipes.
//!
//! ```text
//! recipe   = step { "|" step }
//! step     = word [ "(" [ argument { "," argument } ] ")" ]
//! argument = option | recipe
//! ```
//!
//! Recipes nest to a fixed depth, so no input can exhaust the stack.

use std::fmt;

use either::Either;
use nom::Parser;
use nom::branch::alt;
use nom::combinator::{fail, opt, peek};
use nom::multi::{separated_list0, separated_list1};
use nom::sequence::preceded;

use super::grammar::{OptionAssignment, OptionValue, Parsed, SourceText, assignment, expect, symbol, word};
use super::options::Spec;
use crate::base::wording::{listed_in_full, quoted};
use crate::base::{Argument, Error, Result};

pub const MAX_DEPTH: usize = 8;

/// A step as it was written.
#[derive(Clone)]
pub struct Call<'a> {
    pub name: &'a str,
    pub recipes: Vec<Vec<Call<'a>>>,
    pub options: Vec<OptionAssignment<'a>>,
}

pub fn parse(text: &str) -> Result<(SourceText<'_>, Vec<Call<'_>>)> {
    let source = SourceText { text, argument: Argument::Recipe };
    let calls = source.parse(|input| recipe(input, 0), "`|` before another step").map_err(|error| {
        match error.span().is_some_and(|span| assignment(&text[span.bytes.start..]).is_ok()) {
            true => error.with_remedy(
                "a step's options go in its brackets, as in `svm(c=10)`, and the command's stay out of the recipe",
            ),
            false => error,
        }
    })?;
    Ok((source, calls))
}

fn recipe(input: &str, depth: usize) -> Parsed<'_, Vec<Call<'_>>> {
    if depth > MAX_DEPTH {
        return expect("an option, as recipes nest only 8 deep", fail()).parse(input);
    }
    separated_list1(symbol('|'), |input| call(input, depth)).parse(input)
}

fn call(input: &str, depth: usize) -> Parsed<'_, Call<'_>> {
    let start_of_a_recipe = peek((word, alt((symbol('|'), symbol('('), symbol(','), symbol(')')))));
    let argument = alt((
        preceded(start_of_a_recipe, |input| recipe(input, depth + 1)).map(Either::Left),
        assignment.map(Either::Right),
    ));
    let arguments = (
        symbol('('),
        separated_list0(symbol(','), argument),
        opt(symbol(',')),
        expect("`,` or `)`", symbol(')')),
    );
    let (rest, (name, arguments)) = (expect("a step, such as `svm`", word), opt(arguments)).parse(input)?;
    let mut call = Call { name, recipes: Vec::new(), options: Vec::new() };
    for argument in arguments.into_iter().flat_map(|(_, arguments, ..)| arguments) {
        argument.either(|recipe| call.recipes.push(recipe), |option| call.options.push(option));
    }
    Ok((rest, call))
}

impl Call<'_> {
    /// For a step that takes only these `options`.
    pub fn require_no_recipe(&self, options: &[Spec], source: SourceText) -> Result<()> {
        let Some(inner) = self.recipes.iter().flatten().next() else { return Ok(()) };
        let names = listed_in_full(options.iter().map(|option| option.name));
        Err(Error::argument(format!("{} is not an option of `{}`", quoted(inner.name), self.name))
            .with_remedy(format!("an option is written `name=value`, and it takes {names}"))
            .at(source.span(inner.name)))
    }
}

/// The options with `try`, at any depth.
pub fn options_with_try<'a, 'b>(calls: &'b mut [Call<'a>]) -> Vec<&'b mut OptionAssignment<'a>> {
    let mut found = Vec::new();
    for Call { recipes, options, .. } in calls {
        found.extend(recipes.iter_mut().flat_map(|recipe| options_with_try(recipe)));
        found.extend(options.iter_mut().filter(|option| matches!(option.value, OptionValue::Try(_))));
    }
    found
}

/// The first step, at any depth, that is `try(recipe, …)`.
pub fn first_try_step<'a, 'b>(calls: &'b [Call<'a>]) -> Option<&'b Call<'a>> {
    let inner = |call: &'b Call<'a>| call.recipes.iter().find_map(|recipe| first_try_step(recipe));
    calls.iter().find_map(|call| if call.name == "try" { Some(call) } else { inner(call) })
}

/// Puts the steps of one of its recipes in the place of the [`first_try_step`]. Returns whether there is one.
pub fn choose_recipe(calls: &mut Vec<Call>, choice: usize) -> bool {
    for at in 0..calls.len() {
        if calls[at].name == "try" {
            let chosen = calls[at].recipes.swap_remove(choice);
            calls.splice(at..=at, chosen);
            return true;
        }
        if calls[at].recipes.iter_mut().any(|recipe| choose_recipe(recipe, choice)) {
            return true;
        }
    }
    false
}

/// With regular spacing and no comments.
pub fn to_text(calls: &[Call]) -> String {
    calls.iter().map(Call::to_string).collect::<Vec<_>>().join(" | ")
}

impl fmt::Display for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options = self.options.iter().map(|option| format!("{}={}", option.name, option.value));
        let arguments: Vec<String> =
            self.recipes.iter().map(|recipe| to_text(recipe)).chain(options).collect();
        if arguments.is_empty() {
            f.write_str(self.name)
        } else {
            write!(f, "{}({})", self.name, arguments.join(", "))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_may_hold_recipes_and_they_may_hold_try() {
        let mut calls = parse("a|b( c(k=try(1,2))|d ,n=try(3), e)").unwrap().1;
        assert_eq!(to_text(&calls), "a | b(c(k=try(1, 2)) | d, e, n=try(3))");
        assert_eq!(
            options_with_try(&mut calls).iter().map(|option| option.name).collect::<Vec<_>>(),
            ["k", "n"]
        );
    }

    #[test]
    fn nesting_depth_is_limited() {
        let nested = |depth: usize| format!("{}a{}", "a(".repeat(depth), ")".repeat(depth));
        assert!(parse(&nested(MAX_DEPTH)).is_ok());
        for depth in [MAX_DEPTH + 1, 100_000] {
            assert!(parse(&nested(depth)).err().unwrap().message().contains(&format!("{MAX_DEPTH} deep")));
        }
    }
}
