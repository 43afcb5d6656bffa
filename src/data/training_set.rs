//! Training rows, as the steps of a recipe see them.

use std::borrow::Cow;
use std::sync::Arc;

use super::{
    Categorical, Classes, ColumnNaming, Data, Features, Grouping, Labels, Origin, RowInfo, RowWeights,
    Splitter, TimeColumn, WeightColumn, encoded_width, pick,
};
use crate::base::wording::quoted;
use crate::base::{Error, Job, Result};
use crate::compute::linalg::{Centre, Moments, moments};

/// Rows that all have a class and a weight above 0. Every class and level occurs, until a sampler removes it;
/// a learner still gets every class.
#[derive(Clone)]
pub struct TrainingSet {
    pub features: Features,
    /// Present just after scaling, for as long as a sampler may need it.
    pub unscaled: Option<Unscaled>,
    /// Whether any step so far has scaled the columns.
    pub is_scaled: bool,
    pub classes: Classes,
    /// The classes of the whole data, some of which these rows may lack.
    pub all_classes: Arc<[String]>,
    /// The minority class before any step: on a tie the positive one, or else the later.
    pub minority: usize,
    /// Each row's class, numbered as [`Classes::target_index`] says.
    pub targets: Vec<usize>,
    pub weights: Vec<f64>,
    /// How many rows each stands for, if the data says. The weights include this.
    pub counts: Option<Vec<f64>>,
    /// Whether a sampler has added or removed rows.
    pub is_resampled: bool,
    pub origins: Vec<Origin>,
    /// Rows with the same id share a group or a source, or are duplicates. No split may separate them.
    pub group_ids: Vec<usize>,
    /// Each row's time, if the data has one.
    pub times: Option<Vec<f64>>,
    /// The splitter that chose these rows. Any inner split must be derived from it.
    pub splitter: Arc<dyn Splitter>,
}

/// The features before scaling, whose rounding errors would break ties between distances.
#[derive(Clone)]
pub struct Unscaled {
    pub features: Features,
    /// The factor by which scaling multiplied the differences in each column.
    pub slopes: Vec<f64>,
}

impl TrainingSet {
    /// The chosen rows of `data`, without those of weight 0.
    pub fn gather(
        data: &Data,
        rows: impl Iterator<Item = usize>,
        splitter: Arc<dyn Splitter>,
        job: &Job,
    ) -> Result<Self> {
        data.problem.clone().map_or(Ok(()), Err)?;
        if data.rows() > Origin::MAX_ROWS {
            return Err(Error::limit(format!("a fit takes at most {} rows", Origin::MAX_ROWS))
                .with_remedy("fit a part of them, from `split`"));
        }
        let rows = data.with_positive_weight(rows);
        let (classes, targets) = Self::classes_of(data, &rows)?;
        let features = data.features.select(&rows, job)?.without_unused_levels(job)?;
        if encoded_width(&features.columns) == 0 {
            return Err(Error::data("the training rows have no feature with any value").with_remedy(
                "check `separator=` and `ignore=`; ids and dates are features only if `features=` names them",
            ));
        }
        let (labels, mut sizes) = (data.require_labels()?, vec![0.0; classes.count()]);
        targets.iter().zip(&rows).for_each(|(&class, &row)| sizes[class] += data.weights.count(row));
        let positive = labels.positive.map(|level| labels.column.levels[level].as_str());
        let rarity = |&class: &usize| (sizes[class].to_bits(), Some(classes.target_name(class)) != positive);
        Ok(Self {
            features,
            unscaled: None,
            is_scaled: false,
            all_classes: labels.column.levels.clone(),
            minority: (0..sizes.len()).rev().min_by_key(rarity).unwrap_or_default(),
            weights: data.weights.scaled(rows.iter().copied()),
            counts: data.weights.counts.as_ref().map(|counts| pick(&counts.values, &rows)),
            is_resampled: data.resampled.is_some(),
            origins: rows.iter().map(|&row| Origin::new(data.user_row(row), None)).collect(),
            group_ids: rows.iter().map(|&row| data.group_id(row)).collect(),
            times: data.time.as_ref().map(|time| pick(&time.values, &rows)),
            classes,
            targets,
            splitter,
        })
    }

    /// The classes among `rows`, of which there must be at least two, and each row's target.
    pub fn classes_of(data: &Data, rows: &[usize]) -> Result<(Classes, Vec<usize>)> {
        let labels = data.require_labels()?;
        let levels = rows.iter().map(|&row| labels.require(row)).collect::<Result<Vec<_>>>()?;
        let mut totals = vec![0.0; labels.column.levels.len()];
        levels.iter().zip(rows).for_each(|(&level, &row)| totals[level] += data.weights.count(row));
        let (classes, class_of) = labels.present(&totals);
        if classes.count() < 2 {
            let found = classes
                .names
                .first()
                .map_or("no class".into(), |only| format!("only one class, {}", quoted(only)));
            let remedy = format!("at least two must occur in the column {}", quoted(&labels.column.name));
            return Err(Error::data(format!("the training rows have {found}")).with_remedy(remedy));
        }
        let targets = levels
            .iter()
            .filter_map(|&level| class_of[level])
            .map(|class| classes.target_index(class))
            .collect();
        Ok((classes, targets))
    }

    pub fn rows(&self) -> usize {
        self.targets.len()
    }

    /// The rows of each class.
    pub fn by_class(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.classes.count()];
        self.targets.iter().enumerate().for_each(|(row, &class)| members[class].push(row));
        members
    }

    /// The features that distances are measured on.
    pub fn before_scaling(&self) -> Unscaled {
        let unchanged =
            || Unscaled { features: self.features.clone(), slopes: vec![1.0; self.features.columns.len()] };
        self.unscaled.clone().unwrap_or_else(unchanged)
    }

    /// The total weight of each class.
    pub fn class_weights(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.classes.count()];
        self.targets.iter().zip(&self.weights).for_each(|(&class, weight)| totals[class] += weight);
        totals
    }

    pub fn select(&self, rows: &[usize], job: &Job) -> Result<Self> {
        Ok(self.select_with(self.features.select(rows, job)?, rows))
    }

    /// The chosen rows, which may repeat, with the `features` given.
    pub fn select_with(&self, features: Features, rows: &[usize]) -> Self {
        Self {
            features,
            unscaled: None,
            is_scaled: self.is_scaled,
            classes: self.classes.clone(),
            all_classes: self.all_classes.clone(),
            minority: self.minority,
            targets: pick(&self.targets, rows),
            weights: pick(&self.weights, rows),
            counts: self.counts.as_ref().map(|counts| pick(counts, rows)),
            is_resampled: self.is_resampled,
            origins: pick(&self.origins, rows),
            group_ids: pick(&self.group_ids, rows),
            times: self.times.as_ref().map(|times| pick(times, rows)),
            splitter: self.splitter.clone(),
        }
    }

    /// The groups of the chosen rows.
    pub fn grouping(&self, rows: impl Iterator<Item = usize>) -> Grouping {
        let group_ids: Vec<u32> = rows.map(|row| self.group_ids[row] as u32).collect();
        Grouping {
            column: None,
            id_bound: group_ids.iter().max().map_or(0, |&last| last as usize + 1),
            group_ids,
        }
    }

    /// What a splitter may know of `all` its rows.
    pub fn row_info<'a>(&'a self, all: &'a [usize]) -> RowInfo<'a> {
        let are_independent = self.group_ids.is_sorted_by(|a, b| a < b);
        RowInfo {
            rows: all,
            classes: self.targets.iter().map(|&target| Some(target as u32)).collect(),
            class_names: self.classes.target_names().into(),
            grouping: (!are_independent).then(|| Cow::Owned(self.grouping(0..self.rows()))),
            group_column: None,
            times: self.times.as_deref().map(Cow::Borrowed),
            counts: None,
        }
    }

    /// These rows as a table, from which the training sets of inner folds can be gathered.
    pub fn to_table(&self) -> Data {
        let codes =
            self.targets.iter().map(|&target| Some(self.classes.target_index(target) as u32)).collect();
        let column = Categorical { name: "class".into(), levels: self.classes.names.clone().into(), codes };
        let weights = Some(WeightColumn { name: "weight".into(), values: self.weights.clone() });
        let are_independent = self.group_ids.is_sorted_by(|a, b| a < b);
        Data {
            labels: Some(Labels {
                column,
                positive: self.classes.positive,
                rest: None,
                keeps_empty_classes: false,
            }),
            time: self.times.clone().map(|values| TimeColumn {
                name: "time".into(),
                values,
                is_date: false,
                is_in_table: false,
            }),
            weights: RowWeights { weights, ..RowWeights::default() },
            grouping: (!are_independent).then(|| self.grouping(0..self.rows())),
            user_rows: Some(self.user_rows()),
            ..Data::of_features(self.features.clone(), ColumnNaming::Named)
        }
    }

    /// The row of the user's data that each row is, or was made from.
    pub fn user_rows(&self) -> Vec<usize> {
        self.origins.iter().map(|origin| origin.row()).collect()
    }

    /// Fails on a missing value, which `step` cannot take.
    pub fn require_finite(&self, step: &str, job: &Job) -> Result<()> {
        self.features.require_finite(step, &self.user_rows(), job)
    }

    /// A point near the mean, which is sparse if the rows are.
    pub fn centre(&self, job: &Job) -> Result<Centre> {
        Ok(Centre::of(&self.moments(job)?, self.features.matrix().is_sparse()))
    }

    /// The columns whose mean is far from 0, both in absolute terms and relative to their spread.
    pub fn uncentred_columns(&self, job: &Job) -> Result<Vec<usize>> {
        const FAR: f64 = 10.0;
        if !self.features.has_any(job, |value| value.abs() > FAR)? {
            return Ok(Vec::new());
        }
        let columns = self.moments(job)?.into_iter().enumerate();
        Ok(columns
            .filter(|(_, column)| column.is_far_from_origin() && column.mean.abs() > FAR)
            .map(|(at, _)| at)
            .collect())
    }

    pub fn moments(&self, job: &Job) -> Result<Vec<Moments>> {
        moments(self.features.matrix(), &self.weights, job)
    }
}
