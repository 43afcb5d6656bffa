//! Fitting candidates up to their learners. They form a tree, so a step that several share is fitted once.

use crate::base::wording::quoted;
use crate::base::{Error, ErrorKind, Job, Result};
use crate::data::{Data, Examples, Schema};
use crate::model::{Fitted, Model};
use crate::recipe::{Preparer, Recipe};
use crate::steps::decide::{Decision, Link};
use crate::steps::learn::MOST_CLASSES;
use crate::steps::transform::Transform;

/// One result for each candidate: that one cannot be fitted does not end a search.
pub type Each<T> = Vec<Result<T>>;

/// Fits the `recipes`, which have the same steps, to `rows`. Any probabilities are corrected to the class shares of
/// those rows. `keep` takes what is wanted from each model as soon as it is made, so that few are held at once.
pub fn fit_scorers<T: Send>(
    data: &Data,
    rows: &[usize],
    recipes: &[&Recipe],
    job: &Job,
    keep: impl Fn(Model, &Job) -> Result<T> + Sync,
) -> Result<Each<T>> {
    let step = recipes[0].learner()?.step.name;
    let examples = Examples::gather(data, rows.iter().copied(), job)?;
    if examples.classes.count() > MOST_CLASSES {
        let found = examples.classes.count();
        return Err(Error::limit(format!(
            "`{step}` takes up to {MOST_CLASSES} classes, and these rows have {found}"
        ))
        .try_this("check that `label=` names a column of classes"));
    }
    let label = data.require_labels()?.column.name.clone();
    let tree = Tree {
        schema: Schema { columns: examples.features.columns.clone(), naming: data.naming, label },
        true_weights: examples.class_weights(),
        bytes_a_fit: bytes_a_fit(data, rows.len()),
        keep: &keep,
    };
    require_one(tree.grow(Branch { examples, transforms: Vec::new() }, 0, recipes, job)?)
}

/// If every candidate failed, the first one's error is that of the whole.
pub fn require_one<T>(each: Each<T>) -> Result<Each<T>> {
    match &each[..] {
        [Err(first), ..] if each.iter().all(Result::is_err) => Err(first.clone()),
        _ => Ok(each),
    }
}

/// A fit holds a few copies of its rows: selected, transformed, resampled and encoded.
pub fn bytes_a_fit(data: &Data, rows: usize) -> f64 {
    6.0 * rows as f64 * size_of::<f64>() as f64 * data.features.encoded_a_row()
}

struct Tree<'a, T> {
    schema: Schema,
    /// Of each class, before any sampler.
    true_weights: Vec<f64>,
    bytes_a_fit: f64,
    keep: &'a (dyn Fn(Model, &Job) -> Result<T> + Sync),
}

/// What the steps so far have made.
#[derive(Clone)]
struct Branch {
    examples: Examples,
    transforms: Vec<Fitted<dyn Transform>>,
}

impl<T: Send> Tree<'_, T> {
    /// The `recipes` agree in the steps before number `from`, which made this `branch`.
    fn grow(&self, mut branch: Branch, from: usize, recipes: &[&Recipe], job: &Job) -> Result<Each<T>> {
        for position in from..recipes[0].preparation.len() {
            let alike =
                |a: &&Recipe, b: &&Recipe| a.preparation[position].text == b.preparation[position].text;
            let forks: Vec<&[&Recipe]> = recipes.chunk_by(alike).collect();
            if forks.len() > 1 {
                return self.fork(&forks, job, |fork, job| self.grow(branch.clone(), position, fork, job));
            }
            branch.advance(recipes[0], position, job)?;
        }
        let examples = &mut branch.examples;
        examples.unscaled = None;
        examples.features =
            recipes[0].learner()?.step.intake(&examples.features, &examples.user_rows(), job)?;
        self.learn(&branch, recipes, job)
    }

    /// All the learners that see these very examples.
    fn learn(
        &self,
        Branch { examples, transforms }: &Branch,
        recipes: &[&Recipe],
        job: &Job,
    ) -> Result<Each<T>> {
        self.fork(&recipes.chunks(1).collect::<Vec<_>>(), job, |only, job| {
            let stage = only[0].learner()?;
            let learner = Fitted::new(stage.step, stage.built.fit(examples, job)?);
            let mut decision = Decision::default();
            if learner.state.gives_log_odds() {
                decision.link = Link::correcting(&self.true_weights, &examples.class_weights());
            }
            let model = Model {
                recipe: only[0].to_string(),
                schema: self.schema.clone(),
                classes: examples.classes.clone(),
                transforms: transforms.clone(),
                learner,
                decision,
            };
            Ok(vec![Ok((self.keep)(model, job)?)])
        })
    }

    /// Runs the `forks` in parallel. The error of one becomes that of each of its recipes.
    fn fork(
        &self,
        forks: &[&[&Recipe]],
        job: &Job,
        work: impl Fn(&[&Recipe], &Job) -> Result<Each<T>> + Sync,
    ) -> Result<Each<T>> {
        let by_fork =
            job.tasks(forks.len(), self.bytes_a_fit, |job, (): &mut (), at| match work(forks[at], job) {
                Err(error) if !matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::Internal) => {
                    Ok(forks[at].iter().map(|_| Err(error.clone())).collect())
                }
                result => result,
            })?;
        Ok(by_fork.into_iter().flatten().collect())
    }
}

impl Branch {
    /// Fits the step of `recipe` at this `position`.
    fn advance(&mut self, recipe: &Recipe, position: usize, job: &Job) -> Result<()> {
        let (examples, stage) = (&mut self.examples, &recipe.preparation[position]);
        match &stage.built {
            Preparer::Transform(transformer) => {
                self.transforms.push(Fitted::new(stage.step, transformer.fit_and_apply(examples, job)?));
            }
            Preparer::Sampler(sampler, stream) => {
                let mut draw = sampler.draw(examples, &mut job.random(*stream), job)?;
                for class in draw.emptied(examples) {
                    let (step, name) = (stage.step.name, quoted(examples.classes.name_in_steps(class)));
                    job.warn(format!(
                        "`{step}` would remove every row of the class {name}, so it left that class alone"
                    ));
                    draw.keep_class(examples, class);
                }
                examples.unscaled.take_if(|_| !recipe.samples_after(position));
                *examples = draw.apply(examples, job)?;
            }
        }
        Ok(())
    }
}
