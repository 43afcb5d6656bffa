//! `target_encode`: a level becomes the log odds of its training rows' class, shrunk towards those of all the rows
//! (Micci-Barreca, 2001).
//!
//! A level of weight n, of which a is of the class, gets the probability (a + m·p)/(n + m), where p is the class's share
//! of all the rows. A training row's own encoding comes from other folds only, or else a learner would trust a rare
//! level for repeating the row's class back to it.

use std::sync::Arc;

use ndarray::Array2;

use super::{FittedTransformer, Transformer};
use crate::base::wording::quoted;
use crate::base::{Error, Job, Result, Stream};
use crate::compute::kernel::RowScratch;
use crate::data::{Column, Features, TrainingSet, column_names, unused_name};
use crate::persist::{SavedTargetEncode, TransformState, inconsistent, require};
use crate::report::{Report, Table};
use crate::steps::{Role, Step, check_memory_for_report};
use crate::syntax::options::{Kind, Settings, Spec};

pub const STEP: Step = Step {
    name: "target_encode",
    summary: "Replaces each category by the smoothed log odds of its level. It suits categories with many levels.",
    example: "target_encode | standardize | logistic",
    options: &[
        Spec::new("columns", Kind::List(&Kind::Feature), "the categories to encode; by default all"),
        Spec::new(
            "smooth",
            Kind::Positive,
            "how many rows the overall rate counts as; by default estimated for each column",
        ),
        Spec::new(
            "folds",
            Kind::Integer { min: 2, max: 100, or: &[] },
            "how many folds encode the training rows",
        )
        .or("5"),
    ],
    role: Role::Transform { build, restore },
};

struct TargetEncode {
    columns: Vec<String>,
    smooth: Option<f64>,
    folds: usize,
}

fn build(settings: &Settings) -> Result<Box<dyn Transformer>> {
    let (columns, smooth) = (settings.list("columns"), settings.optional("smooth"));
    Ok(Box::new(TargetEncode { columns, smooth, folds: settings.get("folds")? }))
}

/// For each level, then for a missing value and then for an unseen level: the log odds of each output.
type Encoding = Array2<f64>;

struct FittedTargetEncode {
    /// For each input column.
    encodings: Vec<Option<Encoding>>,
    /// With more than two classes, each is an output. With two, only the positive one is, and this is empty.
    classes: Vec<String>,
    inputs: Arc<[Column]>,
    columns: Arc<[Column]>,
}

/// One category of the training rows.
struct EncodedColumn<'a> {
    set: &'a TrainingSet,
    position: usize,
    /// For each output: its class, that class's share of the rows, and m.
    outputs: Vec<(usize, f64, f64)>,
}

/// The row of an [`Encoding`] of so many `rows` that a value has.
#[inline]
fn place(value: f64, rows: usize) -> usize {
    if value >= 0.0 { value as usize } else { rows - 1 - usize::from(value.is_nan()) }
}

impl<'a> EncodedColumn<'a> {
    fn new(set: &'a TrainingSet, position: usize, smooth: Option<f64>) -> Self {
        let mut column = Self { set, position, outputs: Vec::new() };
        let (weights, classes) = (column.class_weights(0..set.rows()), set.classes.count());
        let totals = weights.sum_axis(ndarray::Axis(1)).to_vec();
        for class in usize::from(classes == 2)..classes {
            let share = (weights.column(class).sum() / totals.iter().sum::<f64>()).clamp(1e-12, 1.0 - 1e-12);
            let smooth = smooth
                .unwrap_or_else(|| estimated_smoothing(weights.column(class).iter().zip(&totals), share));
            column.outputs.push((class, share, smooth));
        }
        column
    }

    /// The weight of each class among these `rows`, laid out as an [`Encoding`] is.
    fn class_weights(&self, rows: impl Iterator<Item = usize>) -> Array2<f64> {
        let (set, places) = (self.set, self.set.features.columns[self.position].encoded_width() + 2);
        let mut weights = Array2::zeros((places, set.classes.count()));
        for row in rows {
            weights[[place(set.features.row(row).get(self.position), places), set.targets[row]]] +=
                set.weights[row];
        }
        weights.row_mut(places - 1).fill(0.0);
        weights
    }

    fn encoding(&self, rows: impl Iterator<Item = usize>) -> Encoding {
        let weights = self.class_weights(rows);
        let totals = weights.sum_axis(ndarray::Axis(1));
        Array2::from_shape_fn((weights.nrows(), self.outputs.len()), |(level, output)| {
            let ((class, share, smooth), total) = (self.outputs[output], totals[level]);
            let [own, others] = [weights[[level, class]], (total - weights[[level, class]]).max(0.0)];
            let log =
                |weight: f64, share: f64| (weight + smooth * share).clamp(f64::MIN_POSITIVE, f64::MAX).ln();
            log(own, share) - log(others, 1.0 - share)
        })
    }
}

/// The m of a beta prior whose variance is that of the levels' true rates, by the method of moments. Each item is a
/// level's weight in the class, and in all. Pearson's χ² of k levels has the mean k − 1 + (N − Σn²/N − k + 1)/(m + 1).
fn estimated_smoothing<'a>(levels: impl Iterator<Item = (&'a f64, &'a f64)>, share: f64) -> f64 {
    const MAX: f64 = 1000.0;
    let (mut chi_squared, mut total, mut squares, mut degrees) = (0.0, 0.0, 0.0, -1.0);
    for (own, &weight) in levels.filter(|(_, weight)| **weight > 0.0) {
        chi_squared += weight * (own / weight - share).powi(2) / (share * (1.0 - share));
        (total, squares, degrees) = (total + weight, squares + weight * weight, degrees + 1.0);
    }
    let smooth = (total - squares / total - degrees) / (chi_squared - degrees) - 1.0;
    if chi_squared > degrees && smooth.is_finite() { smooth.clamp(1.0, MAX) } else { MAX }
}

impl TargetEncode {
    fn columns<'a>(&self, set: &'a TrainingSet, job: &Job) -> Result<Vec<EncodedColumn<'a>>> {
        let features = &set.features;
        let is_category = |&at: &usize| features.columns[at].levels().is_some();
        let mut positions =
            self.columns.iter().map(|name| features.position(name)).collect::<Result<Vec<_>>>()?;
        if let Some(&other) = positions.iter().find(|at| !is_category(at)) {
            return Err(Error::argument(format!(
                "`target_encode` takes categories, and {} is none",
                quoted(&features.columns[other].name)
            ))
            .with_remedy("name it in `categorical=` when loading"));
        }
        if positions.is_empty() {
            positions.extend((0..features.columns.len()).filter(is_category));
        }
        if positions.is_empty() {
            job.warn("`target_encode` found no category; name those of numbers or ids in `categorical=`, and put it before `words`");
        }
        let levels: usize = positions.iter().map(|&at| features.columns[at].encoded_width() + 2).sum();
        job.check_memory(32.0 * levels as f64 * set.classes.count() as f64, "the encodings of the levels")?;
        job.map(positions, |position| Ok(EncodedColumn::new(set, position, self.smooth)))
    }
}

/// The transform that these `rows` of the training set give.
fn fitted(
    set: &TrainingSet,
    columns: &[EncodedColumn],
    rows: &[usize],
    job: &Job,
) -> Result<FittedTargetEncode> {
    let mut encodings = vec![None; set.features.columns.len()];
    for (column, encoding) in
        columns.iter().zip(job.map(columns, |column| Ok(column.encoding(rows.iter().copied())))?)
    {
        encodings[column.position] = Some(encoding);
    }
    let classes = if set.classes.count() > 2 { set.classes.target_names() } else { Vec::new() };
    Ok(FittedTargetEncode::new(encodings, classes, set.features.columns.clone()))
}

impl Transformer for TargetEncode {
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn FittedTransformer>> {
        Ok(Box::new(fitted(set, &self.columns(set, job)?, &(0..set.rows()).collect::<Vec<_>>(), job)?))
    }

    fn holds_rows_out(&self) -> bool {
        true
    }

    fn fit_and_apply(&self, set: &mut TrainingSet, job: &Job) -> Result<Box<dyn FittedTransformer>> {
        let (columns, all) = (self.columns(set, job)?, (0..set.rows()).collect::<Vec<_>>());
        let whole = fitted(set, &columns, &all, job)?;
        if columns.is_empty() {
            return Ok(Box::new(whole));
        }
        let (splitter, info) = (set.splitter.inner(self.folds), set.row_info(&all));
        let (splits, _) =
            job.capture_warnings(|job| splitter.splits(&info, &mut job.random(Stream::Encoding), job))?;
        // A row that no fold tests, such as one of the earliest, gets the encoding of no rows at all.
        let (mut by_fold, mut fold_of) = (vec![fitted(set, &columns, &[], job)?], vec![0; set.rows()]);
        let cells: usize = whole.encodings.iter().flatten().map(Array2::len).sum();
        job.check_memory(8.0 * cells as f64 * splits.count() as f64, "the encodings of the folds")?;
        for split in (0..splits.count()).map(|fold| splits.get(fold)) {
            split.test.iter().for_each(|&row| fold_of[row] = by_fold.len());
            by_fold.push(fitted(set, &columns, &split.train, job)?);
        }
        set.features = set.features.rebuild(whole.columns.clone(), set.rows(), job, |row, out| {
            out.iter_mut()
                .zip(by_fold[fold_of[row]].encoded(set.features.row(row).values()))
                .for_each(|(out, value)| *out = value)
        })?;
        set.unscaled = None;
        Ok(Box::new(whole))
    }
}

fn restore(state: TransformState, columns: &[Column], _: &Job) -> Result<Box<dyn FittedTransformer>> {
    let TransformState::TargetEncode(SavedTargetEncode { encodings, classes }) = state else {
        return Err(inconsistent());
    };
    require(encodings.len() == columns.len())?;
    let restored = |(column, values): (&Column, Option<Vec<f64>>)| {
        let Some(values) = values else { return Ok(None) };
        require(column.levels().is_some() && values.iter().all(|value| value.is_finite()))?;
        Array2::from_shape_vec((column.encoded_width() + 2, classes.len().max(1)), values)
            .map(Some)
            .map_err(|_| inconsistent())
    };
    let encodings = columns.iter().zip(encodings).map(restored).collect::<Result<_>>()?;
    Ok(Box::new(FittedTargetEncode::new(encodings, classes, columns.into())))
}

impl FittedTargetEncode {
    fn new(encodings: Vec<Option<Encoding>>, classes: Vec<String>, inputs: Arc<[Column]>) -> Self {
        let (mut columns, mut taken) = (Vec::new(), column_names(&inputs));
        for (input, encoding) in inputs.iter().zip(&encodings) {
            let by_class = |class| Column::number(unused_name(format!("{}:{class}", input.name), &mut taken));
            match encoding {
                None => columns.push(input.clone()),
                Some(_) if classes.is_empty() => columns.push(Column::number(&input.name)),
                Some(_) => columns.extend(classes.iter().map(by_class)),
            }
        }
        Self { encodings, classes, inputs, columns: columns.into() }
    }

    #[inline]
    fn encoded<'a>(&'a self, row: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        self.encodings
            .iter()
            .zip(row)
            .flat_map(|(encoding, value)| match encoding {
                Some(encoding) => {
                    encoding.row(place(*value, encoding.nrows())).to_slice().unwrap_or_default()
                }
                None => std::slice::from_ref(value),
            })
            .copied()
    }
}

impl FittedTransformer for FittedTargetEncode {
    fn apply(&self, features: &Features, _: &[usize], job: &Job) -> Result<Features> {
        if self.encodings.iter().all(Option::is_none) {
            return Ok(features.clone());
        }
        features.rebuild(self.columns.clone(), features.rows(), job, |row, out| {
            out.iter_mut().zip(self.encoded(features.row(row).values())).for_each(|(out, value)| *out = value)
        })
    }

    fn apply_row(&self, row: &[f64], out: &mut Vec<f64>, _: &mut RowScratch, _: &Job) -> Result<bool> {
        out.extend(self.encoded(row));
        Ok(true)
    }

    fn is_supervised(&self) -> bool {
        true
    }

    fn parents(&self) -> Option<Vec<usize>> {
        let widths = self.encodings.iter().map(|encoding| encoding.as_ref().map_or(1, Array2::ncols));
        Some(widths.enumerate().flat_map(|(at, width)| std::iter::repeat_n(at, width)).collect())
    }

    fn new_columns(&self) -> Option<&Arc<[Column]>> {
        Some(&self.columns)
    }

    fn sources(&self) -> Option<Vec<Option<usize>>> {
        let sources = self.encodings.iter().enumerate().flat_map(|(at, encoding)| {
            std::iter::repeat_n(encoding.is_none().then_some(at), encoding.as_ref().map_or(1, Array2::ncols))
        });
        Some(sources.collect())
    }

    fn report_tables(&self, report: &mut Report, job: &Job) -> Result<()> {
        check_memory_for_report(self.encodings.iter().flatten().map(Array2::len).sum(), job)?;
        let encoded =
            self.inputs.iter().zip(&self.encodings).filter_map(|(input, own)| Some((input, own.as_ref()?)));
        let lines = encoded.flat_map(|(input, own)| {
            own.indexed_iter().filter_map(move |((level, output), &value)| {
                Some((input, input.level(level as f64)?, output, value))
            })
        });
        let lines: Vec<_> = lines.collect();
        let mut table = Table::new()
            .with_column("feature", lines.iter().map(|(input, ..)| &input.name))
            .with_column("level", lines.iter().map(|&(_, level, ..)| level));
        if !self.classes.is_empty() {
            table.put("class", lines.iter().map(|&(.., output, _)| &self.classes[output]));
        }
        report.put_table("encodings", table.with_column("log_odds", lines.iter().map(|&(.., value)| value)));
        Ok(())
    }

    fn state(&self) -> TransformState {
        let encodings =
            self.encodings.iter().map(|own| Some(own.as_ref()?.iter().copied().collect())).collect();
        TransformState::TargetEncode(SavedTargetEncode { encodings, classes: self.classes.clone() })
    }
}
