//! The pipelines that a recipe with `try` stands for.

use super::Pipeline;
use crate::base::wording::rounded;
use crate::base::{Error, Result};
use crate::steps::StepTable;
use crate::syntax::grammar::OptionValue;
use crate::syntax::recipe::{self, Call, options_with_try};

const MAX_CANDIDATES: usize = 10_000;

/// Every combination of the recipes and the values tried, each checked. The last option varies fastest, so candidates
/// that begin alike are neighbours.
pub fn candidates(text: &str, steps: StepTable) -> Result<Vec<Pipeline>> {
    let (source, calls) = recipe::parse(text)?;
    let count = count(&calls);
    if count > MAX_CANDIDATES as f64 {
        let message =
            format!("a search has up to {MAX_CANDIDATES} candidates, and this has {}", rounded(count));
        return Err(Error::limit(message).with_remedy("try fewer values, and search again near the best"));
    }
    let (mut all, mut open) = (Vec::new(), vec![calls]);
    while let Some(mut calls) = open.pop() {
        if let Some(call) = recipe::first_try_step(&calls) {
            if call.recipes.is_empty() || !call.options.is_empty() {
                return Err(Error::argument("as a step, `try` takes recipes")
                    .with_remedy("write it as in `try(naive_bayes, standardize | logistic)`")
                    .at(source.span(call.name)));
            }
            for choice in (0..call.recipes.len()).rev() {
                let mut chosen = calls.clone();
                recipe::choose_recipe(&mut chosen, choice);
                open.push(chosen);
            }
            continue;
        }
        for mut number in
            0..options_with_try(&mut calls).iter().map(|option| option.value.atoms().len()).product()
        {
            let mut chosen = calls.clone();
            for option in options_with_try(&mut chosen).into_iter().rev() {
                let values = option.value.atoms();
                (option.value, number) =
                    (OptionValue::One(values[number % values.len()].clone()), number / values.len());
            }
            all.push(Pipeline::build(source, &chosen, steps)?);
        }
    }
    Ok(all)
}

fn count(calls: &[Call]) -> f64 {
    let of_call = |call: &Call| {
        let inner = call.recipes.iter().map(|recipe| count(recipe));
        let tried = call.options.iter().filter(|option| matches!(option.value, OptionValue::Try(_)));
        let values: f64 = tried.map(|option| option.value.atoms().len() as f64).product();
        values * if call.name == "try" { inner.sum::<f64>().max(1.0) } else { inner.product() }
    };
    calls.iter().map(of_call).product()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::registry::STEPS;

    #[test]
    fn the_last_option_varies_fastest() {
        let all = candidates("smote(k=try(3, 5)) | svm(c=try(1, 2), kernel=linear)", STEPS).unwrap();
        let expected = [(3, 1), (3, 2), (5, 1), (5, 2)]
            .map(|(k, c)| format!("smote(k={k}) | svm(c={c}, kernel=linear)"));
        assert_eq!(all.iter().map(Pipeline::to_string).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_bad_value_or_too_many_are_refused_before_any_fit() {
        assert!(candidates("svm(c=try(1, -2))", STEPS).err().unwrap().message().contains("`-2`"));
        let huge = format!("{} svm", "smote(k=try(1, 2, 3, 4)) | ".repeat(60));
        assert!(candidates(&huge, STEPS).err().unwrap().message().contains("up to 10000"));
    }
}
