//! Class weights: each row's weight is multiplied by its class's factor.

use rand_chacha::ChaCha8Rng;

use super::{Resampling, Sampler};
use crate::base::wording::{counted, format_number, quoted, suggest};
use crate::base::{Error, Job, Result, Span};
use crate::data::{LevelIndex, TrainingSet};
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Settings, Spec};

pub const STEP: Step = Step {
    name: "reweight",
    summary: "Multiplies each row's weight by a factor for its class. By default the classes get equal totals.",
    example: "standardize | reweight(positive=5) | svm",
    options: &[
        Spec::new("positive", Kind::Positive, "the factor of the positive class"),
        Spec::new(
            "classes",
            Kind::List(&Kind::Class),
            "the classes that `weights` are for; any other keeps 1",
        ),
        Spec::new("weights", Kind::List(&Kind::Positive), "a factor for each of `classes`"),
    ],
    role: Role::Sampler { build },
};

/// With the option that an error would be about.
enum Reweight {
    Equal,
    Positive(f64, Option<Span>),
    Named(Vec<(String, f64)>, Option<Span>),
}

fn build(settings: &Settings) -> Result<Box<dyn Sampler>> {
    let (classes, weights) = (settings.list::<String>("classes"), settings.list::<f64>("weights"));
    let at_lists = settings.span("classes").or(settings.span("weights"));
    if classes.len() != weights.len() {
        let (names, factors) = (counted(classes.len(), "name"), counted(weights.len(), "factor"));
        return Err(Error::argument(format!(
            "`classes` of `reweight` has {names}, and `weights` has {factors}"
        ))
        .with_remedy("give one for each, as in `reweight(classes=[a, b], weights=[2, 5])`")
        .at(at_lists));
    }
    Ok(Box::new(match (settings.optional("positive"), at_lists) {
        (None, None) => Reweight::Equal,
        (Some(factor), None) => Reweight::Positive(factor, settings.span("positive")),
        (None, span) => Reweight::Named(classes.into_iter().zip(weights).collect(), span),
        (Some(_), span) => {
            let message = "`reweight` takes `positive` or `classes`, not both";
            return Err(Error::argument(message).with_remedy("keep one").at(span));
        }
    }))
}

impl Sampler for Reweight {
    fn resample(&self, set: &TrainingSet, _: &mut ChaCha8Rng, _: &Job) -> Result<Resampling> {
        let factors = match self {
            Self::Equal => {
                let totals = set.class_weights();
                let each =
                    totals.iter().sum::<f64>() / totals.iter().filter(|&&total| total > 0.0).count() as f64;
                totals.iter().map(|total| each / total).collect()
            }
            Self::Positive(factor, span) => {
                set.classes.require_two("`positive` of `reweight`").map_err(|error| {
                    error
                        .with_remedy("name the classes, as in `reweight(classes=[a], weights=[10])`")
                        .at(span.clone())
                })?;
                vec![1.0, *factor]
            }
            Self::Named(named, span) => by_name(named, set).map_err(|error| error.at(span.clone()))?,
        };
        require_in_range(set, &factors)?;
        Ok(Resampling { factors: Some(factors), ..Resampling::keeping(set, |_| true) })
    }
}

fn require_in_range(set: &TrainingSet, factors: &[f64]) -> Result<()> {
    let mut total = 0.0;
    for (at, &class) in set.targets.iter().enumerate() {
        let weight = set.weights[at] * factors[class];
        total += weight;
        if weight == 0.0 || !total.is_finite() {
            let (row, factor) = (set.origins[at].row() + 1, format_number(factors[class]));
            return Err(Error::data(format!(
                "a factor of {factor} takes the weight of row {row} out of range"
            ))
            .with_remedy("use weights and factors nearer 1"));
        }
    }
    Ok(())
}

/// A class that the data has may be named even if these rows, such as a fold's, lack it.
fn by_name(named: &[(String, f64)], set: &TrainingSet) -> Result<Vec<f64>> {
    let (all, classes) = (&set.all_classes, &set.classes);
    let (index, mut factors) = (LevelIndex::new(all), vec![None; all.len()]);
    for (name, factor) in named {
        let level = index.find(name).ok_or_else(|| {
            Error::argument(format!("the data has no class {} for `reweight`", quoted(name)))
                .with_remedy(suggest(name, all.iter().map(String::as_str), "its classes are"))
        })?;
        if factors[level].replace(*factor).is_some() {
            return Err(Error::argument(format!("`reweight` names the class {} twice", quoted(name)))
                .with_remedy("keep one"));
        }
    }
    let factor = |class| factors[index.find(classes.target_name(class))?];
    Ok((0..classes.count()).map(|class| factor(class).unwrap_or(1.0)).collect())
}
