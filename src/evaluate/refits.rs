//! Which of the models of a validation scored which rows.

use std::ops::Range;

use crate::report::Table;

#[derive(Clone)]
pub struct Refits {
    pub models: Vec<Refit>,
    /// In order of pass, and then of row.
    pub lines: Vec<PredictionLine>,
}

/// A pass is a repeat of `cv` or a round of `bootstrap`. It tests no row twice.
#[derive(Clone, Copy, PartialEq)]
pub struct FoldId {
    pub pass: usize,
    /// A round has no folds.
    pub fold: Option<usize>,
}

#[derive(Clone)]
pub struct Refit {
    pub fold_id: FoldId,
    /// The selected recipe, if there was a search.
    pub recipe: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct PredictionLine {
    pub row: usize,
    pub refit: usize,
}

impl Refits {
    /// Each item is a model and the rows that it was tested on.
    pub fn new<'a>(tests: impl Iterator<Item = (Refit, &'a [usize])>) -> Self {
        let (mut models, mut lines) = (Vec::new(), Vec::new());
        for (refit, (model, rows)) in tests.enumerate() {
            models.push(model);
            lines.extend(rows.iter().map(|&row| PredictionLine { row, refit }));
        }
        lines.sort_by_key(|line| (models[line.refit].fold_id.pass, line.row));
        Self { models, lines }
    }

    pub fn are_folds(&self) -> bool {
        self.models[0].fold_id.fold.is_some()
    }

    /// The number of folds in each repeat.
    pub fn folds(&self) -> usize {
        self.models.iter().take_while(|model| model.fold_id.pass == 0).count()
    }

    /// The ratio of a metric's variance to that on a test set of the same rows. It is above 1 because each row also
    /// trains the models that score the others. For k folds it is Nadeau and Bengio's 1 + k/(k − 1), with no credit for
    /// repeats, which see the same rows. Bootstrap rounds get its limit for large k.
    pub fn variance_factor(&self) -> f64 {
        let folds = self.folds() as f64;
        if self.are_folds() && folds > 1.0 { 1.0 + folds / (folds - 1.0) } else { 2.0 }
    }

    pub fn passes(&self) -> Vec<Range<usize>> {
        let pass = |line: &PredictionLine| self.models[line.refit].fold_id.pass;
        let lengths = self.lines.chunk_by(|a, b| pass(a) == pass(b)).map(<[_]>::len);
        lengths.scan(0, |end, length| Some(std::mem::replace(end, *end + length)..*end)).collect()
    }

    /// The lines that each model filled, in order.
    pub fn lines_by_model(&self) -> Vec<Vec<usize>> {
        let mut lines = vec![Vec::new(); self.models.len()];
        self.lines.iter().enumerate().for_each(|(at, line)| lines[line.refit].push(at));
        lines
    }

    /// Adds the columns `fold` and `repeat` of these models, as far as they apply.
    pub fn put_numbers(&self, table: &mut Table, models: impl Iterator<Item = usize> + Clone) {
        let ids = models.map(|model| self.models[model].fold_id);
        if self.are_folds() {
            table.put("fold", ids.clone().map(|id| id.fold.map(|fold| fold + 1)));
        }
        if !self.are_folds() || self.models.last().is_some_and(|last| last.fold_id.pass > 0) {
            table.put("repeat", ids.map(|id| id.pass + 1));
        }
    }

    /// How often a search selected each recipe, the most frequent first.
    pub fn winners(&self) -> Option<Table> {
        let mut wins = indexmap::IndexMap::<&String, usize>::new();
        for model in &self.models {
            *wins.entry(model.recipe.as_ref()?).or_default() += 1;
        }
        wins.sort_by(|_, a, _, b| b.cmp(a));
        Some(
            Table::new().with_column("recipe", wins.keys().copied()).with_column("times", wins.into_values()),
        )
    }
}
