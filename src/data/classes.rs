//! The names of classes, their order, and which one is positive.

use std::collections::HashMap;

use ndarray::ArrayView1;

use super::Categorical;
use super::categorical::{LevelEncoder, LevelIndex, level_number};
use super::class_names::ClassIndex;
use crate::base::wording::{quoted, suggest};
use crate::base::{Error, Result};

/// In each pair the second is the positive class.
const CONVENTIONAL_PAIRS: [[&str; 2]; 5] =
    [["0", "1"], ["-1", "1"], ["false", "true"], ["no", "yes"], ["negative", "positive"]];

/// The label column. A subset of the rows keeps the positive class, whatever its own class counts are.
#[derive(Clone)]
pub struct Labels {
    pub column: Categorical,
    pub positive: Option<usize>,
    /// The class that `rest=` made of all but the positive one.
    pub rest: Option<String>,
    /// For a learner that needs rows of only one class.
    pub keeps_empty_classes: bool,
}

/// The classes that a model knows, in order. With exactly two, one is positive.
#[derive(Clone)]
pub struct Classes {
    pub names: Vec<String>,
    pub positive: Option<usize>,
}

impl Labels {
    /// `count` gives the number of rows that each row stands for, which decides the minority class.
    pub fn new(column: Categorical, positive: Option<&str>, count: impl Fn(usize) -> f64) -> Result<Self> {
        let positive = match positive {
            Some(name) => Some(ClassIndex::new(&column.levels).find(name).ok_or_else(|| {
                Error::argument(format!("the column {} has no class {}", quoted(&column.name), quoted(name)))
                    .with_remedy(suggest(name, column.levels.iter().map(String::as_str), "its classes are"))
            })?),
            None => {
                let totals = column.totals(count);
                match (0..totals.len()).filter(|&class| totals[class] > 0.0).collect::<Vec<_>>()[..] {
                    [a, b] => Some(
                        [a, b][default_positive(
                            [&column.levels[a], &column.levels[b]],
                            [totals[a], totals[b]],
                        )],
                    ),
                    _ => None,
                }
            }
        };
        Ok(Self { column, positive, rest: None, keeps_empty_classes: false })
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self { column: self.column.select(rows), positive: self.positive, rest: self.rest.clone(), ..*self }
    }

    /// The class of a training row, which must have one.
    pub fn require(&self, row: usize) -> Result<usize> {
        self.column.codes[row].map(|code| code as usize).ok_or_else(|| {
            Error::data(format!("row {} has no class in the column {}", row + 1, quoted(&self.column.name)))
                .with_remedy(
                    "fill it in, give it weight 0, or `filter` for the rows whose class is not missing",
                )
        })
    }

    /// For a learner of one class, to which so many `rows` all belong unless they have labels of their `own`. The other
    /// class need have no rows.
    pub fn of_one_class(own: Option<&Self>, rows: usize) -> Self {
        let unlabelled = || Categorical {
            name: String::new(),
            levels: ["inlier".into()].into(),
            codes: vec![Some(0); rows],
        };
        let mut column = own.map_or_else(unlabelled, |own| own.column.clone());
        match &column.levels[..] {
            [only] => {
                column.levels =
                    [only.clone(), if only == "outlier" { "other" } else { "outlier" }.into()].into();
                Self { column, positive: Some(1), rest: None, keeps_empty_classes: true }
            }
            levels => {
                let (positive, rest) = own.map(|own| (own.positive, own.rest.clone())).unwrap_or_default();
                Self { keeps_empty_classes: levels.len() == 2, column, positive, rest }
            }
        }
    }

    /// The classes that have any rows, and each level's index among them.
    pub fn present(&self, totals: &[f64]) -> (Classes, Vec<Option<usize>>) {
        let kept: Vec<usize> =
            (0..totals.len()).filter(|&level| totals[level] > 0.0 || self.keeps_empty_classes).collect();
        let names: Vec<String> = super::pick(&self.column.levels, &kept);
        let positive = match kept[..] {
            [a, b] => kept
                .iter()
                .position(|&level| Some(level) == self.positive)
                .or_else(|| Some(default_positive([&names[0], &names[1]], [totals[a], totals[b]]))),
            _ => None,
        };
        (
            Classes { names, positive },
            (0..totals.len()).map(|level| kept.binary_search(&level).ok()).collect(),
        )
    }

    /// The classes of the rows whose `count` is positive, and the `extra` classes, which none of those rows has.
    pub fn classes_with(&self, extra: &[&str], count: impl Fn(usize) -> f64) -> Classes {
        let own = self.column.levels.iter().map(String::as_str).zip(self.column.totals(count));
        let totals: HashMap<&str, f64> =
            own.chain(extra.iter().map(|&name| (name, f64::MIN_POSITIVE))).collect();
        let mut encoder = LevelEncoder::default();
        for name in totals.keys() {
            encoder.push(Some(name));
        }
        let column = encoder.finish(&self.column.name);
        let totals: Vec<f64> = column.levels.iter().map(|level| totals[level.as_str()]).collect();
        let positive = self
            .positive
            .and_then(|own| column.levels.iter().position(|level| *level == self.column.levels[own]));
        Self { column, positive, rest: None, keeps_empty_classes: false }.present(&totals).0
    }

    /// A name for the second class, where only the class `name` occurs.
    pub fn other_class_name(&self, name: &str) -> &str {
        let levels = self
            .positive
            .into_iter()
            .chain(0..self.column.levels.len())
            .map(|level| self.column.levels[level].as_str());
        let conventional =
            CONVENTIONAL_PAIRS.iter().filter(|pair| pair.iter().any(|word| name.eq_ignore_ascii_case(word)));
        let mut names = levels.chain(conventional.flatten().copied()).chain(["other"]);
        names.find(|other| !other.eq_ignore_ascii_case(name)).unwrap_or("another")
    }
}

impl Classes {
    pub fn count(&self) -> usize {
        self.names.len()
    }

    /// Maps a class to its target, the index that steps use, and back. With two classes, target 0 is negative and 1
    /// is positive, so the names of the classes cannot affect a fit.
    pub fn target_index(&self, class: usize) -> usize {
        if self.positive == Some(0) { 1 - class } else { class }
    }

    /// The name of the class that has this target.
    pub fn target_name(&self, class: usize) -> &str {
        &self.names[self.target_index(class)]
    }

    /// The predicted class: positive if the score reaches the threshold, or with more than two classes, the first
    /// with the highest score.
    #[inline]
    pub fn label(&self, scores: ArrayView1<f64>, threshold: f64) -> usize {
        match self.positive {
            Some(_) => self.target_index(usize::from(scores[0] >= threshold)),
            None => {
                (0..scores.len()).rev().max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or_default()
            }
        }
    }

    pub fn target_names(&self) -> Vec<String> {
        (0..self.count()).map(|class| self.target_name(class).into()).collect()
    }

    pub fn positive_name(&self) -> Option<&str> {
        self.positive.map(|positive| self.names[positive].as_str())
    }

    /// Whether both have the same positive class, or neither has one.
    pub fn has_same_positive(&self, other: &Self) -> bool {
        other.positive_name().map(|name| LevelIndex::new(&self.names).find(name)) == self.positive.map(Some)
    }

    /// The class that a column of scores belongs to.
    pub fn score_column_name(&self, column: usize) -> &str {
        &self.names[self.positive.unwrap_or(column)]
    }

    /// Fails unless there are exactly two classes. `what` names the step or option that needs them.
    pub fn require_two(&self, what: &str) -> Result<()> {
        if self.positive.is_some() {
            return Ok(());
        }
        Err(Error::argument(format!("{what} needs two classes, and there are {}", self.count()))
            .with_remedy("leave it out"))
    }

    /// There is one score for two classes, and otherwise one per class.
    pub fn score_columns(&self) -> usize {
        if self.count() == 2 { 1 } else { self.count() }
    }

    pub fn is_valid(&self) -> bool {
        self.positive.map_or(self.count() > 2, |positive| self.count() == 2 && positive < 2)
            && self.names.iter().collect::<std::collections::HashSet<_>>().len() == self.count()
    }
}

/// The second of a conventional pair, or else the minority class, or on a tie the later one.
pub fn default_positive(names: [&String; 2], totals: [f64; 2]) -> usize {
    let is = |class: usize, word: &str| {
        names[class].eq_ignore_ascii_case(word)
            || level_number(word).is_some_and(|n| level_number(names[class]) == Some(n))
    };
    let by_convention =
        (0..2).find(|&class| CONVENTIONAL_PAIRS.iter().any(|[no, yes]| is(class, yes) && is(1 - class, no)));
    by_convention.unwrap_or(usize::from(totals[1] <= totals[0]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(cells: &str) -> (Vec<String>, Option<String>) {
        let mut encoder = LevelEncoder::default();
        for cell in cells.split(' ') {
            encoder.push(Some(cell));
        }
        let labels = Labels::new(encoder.finish("class"), None, |_| 1.0).unwrap();
        (
            labels.column.levels.to_vec(),
            labels.positive.map(|positive| labels.column.levels[positive].clone()),
        )
    }

    #[test]
    fn the_positive_class_is_conventional_else_the_minority_else_the_later() {
        for (cells, positive) in
            [("0 1 1", "1"), ("YES YES no", "YES"), ("1 1 -1", "1"), ("good bad good", "bad"), ("b a", "b")]
        {
            assert_eq!(labels(cells).1.as_deref(), Some(positive), "{cells}");
        }
        assert_eq!(labels("a b c").1, None);
    }
}
