//! The recipes that a recipe with `try` stands for.

use super::Recipe;
use crate::base::wording::rounded;
use crate::base::{Error, Result};
use crate::syntax::grammar::{Assignment, Source, Value};
use crate::syntax::recipe::{self, Call};

const MOST_CANDIDATES: usize = 10_000;

/// Every combination of the values tried, each checked. The last option varies fastest, so candidates that begin
/// alike are neighbours.
pub fn candidates(text: &str) -> Result<Vec<Recipe>> {
    let (source, calls) = recipe::parse(text)?;
    let count: f64 = tried(&calls).map(|(_, count)| count as f64).product();
    if count > MOST_CANDIDATES as f64 {
        let message =
            format!("a search has up to {MOST_CANDIDATES} candidates, and this has {}", rounded(count));
        return Err(Error::limit(message).try_this("try fewer values, and search again near the best"));
    }
    let mut chosen = calls.clone();
    let candidate = |mut number: usize| {
        let places = chosen.iter_mut().flat_map(|call| &mut call.options).rev();
        for (place, option) in places.zip(calls.iter().flat_map(|call| &call.options).rev()) {
            if let Value::Try(atoms) = &option.value {
                place.value = Value::One(atoms[number % atoms.len()].clone());
                number /= atoms.len();
            }
        }
        Recipe::build(source, &chosen)
    };
    (0..count as usize).map(candidate).collect()
}

pub fn refuse(source: Source, calls: &[Call]) -> Result<()> {
    let Some((option, _)) = tried(calls).next() else { return Ok(()) };
    Err(Error::argument("`try` lists candidates, and this command takes one recipe")
        .try_this("search them with `tune`, or give one value")
        .at(source.span(option.spelling)))
}

/// The options with `try`, and how many values each has.
fn tried<'a>(calls: &'a [Call<'a>]) -> impl Iterator<Item = (&'a Assignment<'a>, usize)> {
    calls.iter().flat_map(|call| &call.options).filter_map(|option| match &option.value {
        Value::Try(atoms) => Some((option, atoms.len())),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_option_varies_fastest() {
        let all = candidates("smote(k=try(3, 5)) | svm(c=try(1, 2), kernel=linear)").unwrap();
        let expected = [(3, 1), (3, 2), (5, 1), (5, 2)]
            .map(|(k, c)| format!("smote(k={k}) | svm(c={c}, kernel=linear)"));
        assert_eq!(all.iter().map(Recipe::to_string).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_bad_value_or_too_many_are_refused_before_any_fit() {
        assert!(candidates("svm(c=try(1, -2))").err().unwrap().message().contains("`-2`"));
        let huge = format!("{} svm", "smote(k=try(1, 2, 3, 4)) | ".repeat(60));
        assert!(candidates(&huge).err().unwrap().message().contains("up to 10000"));
    }
}
