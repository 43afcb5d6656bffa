//! The pipelines that a recipe with `try` stands for.

use super::Pipeline;
use crate::base::wording::rounded;
use crate::base::{Error, Result};
use crate::steps::StepTable;
use crate::syntax::grammar::OptionValue;
use crate::syntax::recipe::{self, options_with_try};

const MAX_CANDIDATES: usize = 10_000;

/// Every combination of the values tried, each checked. The last option varies fastest, so candidates that begin
/// alike are neighbours.
pub fn candidates(text: &str, steps: StepTable) -> Result<Vec<Pipeline>> {
    let (source, mut calls) = recipe::parse(text)?;
    let count: f64 =
        options_with_try(&mut calls).iter().map(|option| option.value.atoms().len() as f64).product();
    if count > MAX_CANDIDATES as f64 {
        let message =
            format!("a search has up to {MAX_CANDIDATES} candidates, and this has {}", rounded(count));
        return Err(Error::limit(message).with_remedy("try fewer values, and search again near the best"));
    }
    let candidate = |mut number: usize| {
        let mut chosen = calls.clone();
        for option in options_with_try(&mut chosen).into_iter().rev() {
            let values = option.value.atoms();
            (option.value, number) =
                (OptionValue::One(values[number % values.len()].clone()), number / values.len());
        }
        Pipeline::build(source, &chosen, steps)
    };
    (0..count as usize).map(candidate).collect()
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
