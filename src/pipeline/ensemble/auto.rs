//! The recipe for when none is given: a stack of models that err in different ways, chosen by the table's shape.

use std::sync::Arc;

use strum::{EnumString, VariantNames};

use super::stack::{Stack, combine};
use crate::base::{Job, Result};
use crate::data::{ColumnType, TrainingSet, encoded_width};
use crate::pipeline::Pipeline;
use crate::steps::learn::{Classifier, Learner};
use crate::steps::{EnsembleKind, Role, Step, StepTable};
use crate::syntax::options::{Kind, Spec};

pub const STEP: Step = Step {
    name: "auto",
    summary: "Stacks trees, linear models and others that suit the table, into calibrated probabilities. It is the recipe when none is given.",
    example: "auto(effort=quick) | threshold(fn_cost=5)",
    options: &[Spec::new(
        "effort",
        Kind::Choice(AutoEffort::VARIANTS),
        "how many models it tries, and how large",
    )
    .or("normal")],
    role: Role::Ensemble(EnsembleKind::Auto),
};

#[derive(Clone, Copy, PartialEq, PartialOrd, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum AutoEffort {
    Quick,
    Normal,
    Thorough,
}

pub struct Auto {
    pub effort: AutoEffort,
    pub steps: StepTable,
}

impl Learner for Auto {
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        let parse = |recipe: String| Pipeline::parse(&recipe, self.steps).map(Arc::new);
        let stack = Stack {
            members: portfolio(set, self.effort, job)?.into_iter().map(parse).collect::<Result<_>>()?,
        };
        // The user chose none of the members, so one that warns or fails is nothing to act on.
        let (members, _) = job.capture_warnings(|job| stack.fit_members(set, job))?;
        Ok(Box::new(combine(members.into_iter().flatten().collect(), set, job)?))
    }

    fn cost(&self, rows: usize, width: f64) -> f64 {
        1e5 * (rows as f64 + 1000.0) * width
    }

    fn gives_log_odds(&self, _: usize) -> bool {
        true
    }

    fn holds_rows_out(&self) -> bool {
        true
    }
}

/// The slowest come first, so that threads end together.
fn portfolio(set: &TrainingSet, effort: AutoEffort, job: &Job) -> Result<Vec<String>> {
    let (columns, rows) = (&set.features.columns, set.rows());
    let has = |wanted: ColumnType| columns.iter().any(|column| column.column_type == wanted);
    let (has_text, has_dates) = (has(ColumnType::Text), has(ColumnType::Date));
    let is_sparse = has_text || set.features.matrix().is_sparse();
    let step = |text: &'static str, is_needed: bool| if is_needed { text } else { "" };
    let dates = step("dates | ", has_dates);
    let impute = step("impute | ", has_dates || set.features.has_any(job, f64::is_nan)?);
    let encode = step("target_encode | ", encoded_width(columns) > columns.len() + 200);
    let (counts, tfidf) = (
        step("words(min_rows=3) | ", has_text && rows > 300),
        step("words(tfidf=true, ngrams=2) | ", has_text),
    );
    let counts = if has_text && counts.is_empty() { "words | " } else { counts };
    // Sparse columns are rare indicators or counts, which scaling would inflate.
    let scale = |text: &'static str| step(text, !set.features.matrix().is_sparse());
    let (standardize, quantile) = (scale("standardize | "), scale("quantile | "));

    // Work is counted in rows times outputs, as a tree is grown for each class.
    let size = rows * set.classes.score_columns() / [1, 4, 16][effort as usize];
    let rate = match size {
        // Sparse features are many and weak, so they need many rounds.
        ..10_000 if is_sparse => 0.15,
        _ if is_sparse => 0.25,
        ..2_500 => 0.03,
        2_500..10_000 => 0.05,
        10_000..100_000 => 0.1,
        _ => 0.2,
    };
    // A sparse feature splits off few rows, so its trees would be thousands deep.
    let trees = format!("{}{}", [100, 300, 1000][effort as usize], step(", depth=60", is_sparse));
    // Forests are the largest models, so their leaves grow with the table.
    let min_rows = 1 + rows / 15_000;
    let mut recipes = Vec::new();
    let mut add = |least_effort: AutoEffort, suits: bool, recipe: String| {
        recipes.extend((effort >= least_effort && suits).then_some(recipe))
    };
    use AutoEffort::{Normal, Quick, Thorough};
    add(
        Quick,
        true,
        format!(
            "{dates}{counts}boost(leaves={}, min_rows=3, rate={rate})",
            if rows > 200_000 { 63 } else { 24 }
        ),
    );
    add(
        Normal,
        size < 250_000,
        format!("{dates}{counts}boost(leaves=4, rate={})", f64::min(2.0 * rate, 0.25)),
    );
    add(
        Thorough,
        true,
        format!("{dates}{encode}{counts}boost(leaves=10, min_rows=20, column_share=0.3, rate={rate})"),
    );
    add(
        Quick,
        size < 50_000,
        format!("{dates}{counts}forest(trees={trees}, min_rows={min_rows}, extra=true)"),
    );
    add(Normal, size < 12_500, format!("{dates}{counts}forest(trees={trees}, min_rows={})", min_rows + 1));
    add(
        Normal,
        !is_sparse && size < 100_000,
        format!("{dates}{encode}{impute}quantile | mlp(hidden=64, validation=0.15, penalty=0.003)"),
    );
    add(
        Thorough,
        !is_sparse && rows < 30_000,
        format!("{dates}{encode}{impute}quantile | reweight | svm | calibrate(folds=3)"),
    );
    add(Quick, true, format!("{dates}{impute}{standardize}{tfidf}logistic(c=10)"));
    add(
        Normal,
        true,
        format!("{dates}{impute}{quantile}{tfidf}logistic(c={})", if is_sparse { 0.3 } else { 0.05 }),
    );
    Ok(recipes)
}
