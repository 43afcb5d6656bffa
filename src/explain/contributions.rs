//! Each column's contribution to a row's score. With the mean score in training, they add up to that score.

use std::borrow::Cow;

use ndarray::{Array2, ArrayView1, ArrayViewMut1};

use super::attribution::{Attribution, AttributionInput, attribute};
use crate::base::{Error, Job, Result};
use crate::data::{Data, column_names, unused_name};
use crate::evaluate::Reasons;
use crate::model::{Model, TrainingProfile};
use crate::report::{Report, Table, TableLayout, Value};

pub struct Explainer<'a> {
    model: &'a Model,
    data: &'a Data,
    profile: Cow<'a, TrainingProfile>,
    /// With more than two classes, the one whose score is explained. By default it is each row's highest.
    class: Option<usize>,
}

/// Of some rows.
pub struct Explanation {
    /// For each row: the column of scores, its mean in training, and the row's own score.
    outputs: Vec<usize>,
    pub bases: Vec<f64>,
    pub scores: Vec<f64>,
    pub contributions: Array2<f64>,
    is_exact: bool,
}

impl<'a> Explainer<'a> {
    pub fn new(model: &'a Model, data: &'a Data, class: Option<usize>, job: &Job) -> Result<Self> {
        let profile = match model.profile.as_deref() {
            Some(profile) => Cow::Borrowed(profile),
            None => {
                job.warn("a model of format 1, or from another program, has no summary of its training rows, so these rows stand in for them; fit it again");
                Cow::Owned(TrainingProfile::of(model, data, None, job)?)
            }
        };
        Ok(Self { model, data, profile, class })
    }

    pub fn explain(&self, rows: &[usize], job: &Job) -> Result<Explanation> {
        const BACKGROUND_ROWS: usize = 64;
        let (model, profile) = (self.model, &*self.profile);
        let (all_scores, unseen) = model.score(self.data, rows, job)?;
        unseen.warn("the model", job);
        let classes = &model.pipeline.classes;
        let output = |scores| {
            if classes.count() == 2 { 0 } else { self.class.unwrap_or_else(|| classes.label(scores, 0.0)) }
        };
        let outputs: Vec<usize> = all_scores.values.rows().into_iter().map(output).collect();
        let scores: Vec<f64> =
            outputs.iter().enumerate().map(|(at, &output)| all_scores.values[[at, output]]).collect();
        let (features, _) = model.schema.conform(self.data, rows, job)?;
        let background = profile.background(&features, BACKGROUND_ROWS, job)?;
        let input = AttributionInput {
            features: &features,
            background: &background,
            user_rows: rows,
            outputs: &outputs,
        };
        let Attribution { mut values, is_exact } =
            attribute(&model.pipeline, input, profile.mean_terms.as_deref(), job)?;
        // Trees know only the rows that they were grown on.
        let is_exact = is_exact && (profile.mean_terms.is_some() || !profile.is_rebalanced);
        let mut bases = Vec::new();
        for (at, own) in values.rows_mut().into_iter().enumerate() {
            if !own.sum().is_finite() {
                return Err(Error::data(format!("the contributions to row {} overflow", rows[at] + 1))
                    .with_remedy("check it for a huge value"));
            }
            bases.push(if is_exact { scores[at] - own.sum() } else { profile.mean_scores[outputs[at]] });
            if !is_exact {
                add_up_to(scores[at] - bases[at], own);
            }
        }
        Ok(Explanation { outputs, bases, scores, contributions: values + 0.0, is_exact })
    }

    /// Explains all the rows, a batch at a time.
    fn for_each_batch(&self, mut visit: impl FnMut(Explanation), job: &Job) -> Result<()> {
        let rows: Vec<usize> = (0..self.data.rows()).collect();
        let size = ((1 << 20) / self.model.schema.columns.len())
            .min(rows.len().div_ceil(20).max(512 * job.threads()))
            .max(1);
        for (batch, own) in rows.chunks(size).enumerate() {
            job.report_progress(batch * size, rows.len())?;
            visit(job.phase(0.0, |job| self.explain(own, job))?);
        }
        Ok(())
    }

    /// So many for each row.
    pub fn reasons(&self, count: usize, job: &Job) -> Result<Reasons> {
        let (columns, rows) = (self.model.schema.columns.clone(), self.data.rows());
        let per_row = count.min(columns.len());
        let mut contributions = job.reserve(rows, per_row, "the reasons")?;
        let keep = |batch: Explanation| {
            for own in batch.contributions.rows() {
                contributions.extend(largest_first(own, per_row).into_iter().map(|at| (at, own[at])));
            }
        };
        self.for_each_batch(keep, job)?;
        Ok(Reasons { columns, per_row, contributions })
    }

    /// The report of one `row`, from its `explanation`.
    pub fn report_of_row(&self, row: usize, explanation: &Explanation, job: &Job) -> Result<Report> {
        let ((features, _), own) =
            (self.model.schema.conform(self.data, &[row], job)?, explanation.contributions.row(0));
        let order = largest_first(own, own.len());
        // A level that the model never saw is known only to the data.
        let value = |&at: &usize| match features.data_column(at).cell(0) {
            Value::Null if !features.row(0).get(at).is_nan() => {
                self.data.column(&features.columns[at].name).map_or(Value::Null, |own| own.cell(row))
            }
            cell => cell,
        };
        let as_text = |cell: Value| {
            if let Value::Number(number) = cell {
                crate::base::wording::format_number(number).into()
            } else {
                cell
            }
        };
        let table = Table::new()
            .with_column("feature", order.iter().map(|&at| &features.columns[at].name))
            .with_column("value", order.iter().map(value).map(as_text))
            .with_column("contribution", order.iter().map(|&at| own[at]));
        Ok(Report::new()
            .with_value("row", row + 1)
            .with_value("class", self.model.pipeline.classes.score_column_name(explanation.outputs[0]))
            .with_value("base", explanation.bases[0])
            .with_value("score", explanation.scores[0])
            .with_value("exact", explanation.is_exact)
            .with_table("contributions", table))
    }

    /// Every row's contributions, and the mean size of each column's.
    pub fn report_of_all(&self, job: &Job) -> Result<Report> {
        let (columns, classes, count) =
            (&self.model.schema.columns, &self.model.pipeline.classes, self.data.rows());
        job.check_memory(
            count as f64 * (columns.len() + 4) as f64 * 48.0,
            &format!("the contributions to {count} rows"),
        )
        .map_err(|error| error.with_remedy("give `row=`, or use `predict` with `reasons=`"))?;
        let mut batches = Vec::new();
        self.for_each_batch(|batch| batches.push(batch), job)?;
        let of_column =
            |at: usize| batches.iter().flat_map(move |batch| batch.contributions.column(at)).copied();
        let (weights, mut taken) = (self.data.all_weights(), column_names(columns));
        let total: f64 = weights.iter().sum();
        let sizes = ndarray::Array1::from_shape_fn(columns.len(), |at| {
            of_column(at).zip(&weights).map(|(own, weight)| own.abs() * (weight / total)).sum()
        });
        let order = largest_first(sizes.view(), columns.len());
        let mut name = |own: &str| unused_name(own.into(), &mut taken);
        let (mut report, mut rows) = (
            Report::new().with_value("rows", count),
            Table::new().with_column(&name("row"), 1..=count).keyed(),
        );
        if classes.count() == 2 || self.class.is_some() {
            report.put("class", classes.score_column_name(batches[0].outputs[0]));
            report.put("base", batches[0].bases[0]);
        } else {
            rows.put(
                &name("class"),
                batches
                    .iter()
                    .flat_map(|batch| &batch.outputs)
                    .map(|&output| classes.score_column_name(output)),
            );
            rows.put(&name("base"), batches.iter().flat_map(|batch| &batch.bases).copied());
        }
        rows.put(&name("score"), batches.iter().flat_map(|batch| &batch.scores).copied());
        columns.iter().enumerate().for_each(|(at, column)| rows.put(&column.name, of_column(at)));
        let summary = Table::new()
            .with_column("feature", order.iter().map(|&at| &columns[at].name))
            .with_column("mean_size", order.iter().map(|&at| sizes[at]));
        Ok(report
            .with_value("exact", batches[0].is_exact)
            .with_table("contributions", summary)
            .with_table("by_row", rows.with_layout(TableLayout::Preview)))
    }
}

/// The positions of so many of the `values` that are largest in size. A tie goes to the earlier.
fn largest_first(values: ArrayView1<f64>, count: usize) -> Vec<usize> {
    let by_size = |a: &usize, b: &usize| values[*b].abs().total_cmp(&values[*a].abs()).then(a.cmp(b));
    let mut order: Vec<usize> = (0..values.len()).collect();
    if count < order.len() {
        order.select_nth_unstable_by(count, by_size);
        order.truncate(count);
    }
    order.sort_unstable_by(by_size);
    order
}

/// Makes the `contributions` sum to the `total`. The positive ones are multiplied by one factor and the negative ones are
/// divided by it, which changes no sign.
fn add_up_to(total: f64, mut contributions: ArrayViewMut1<f64>) {
    let [up, down] = [1.0, -1.0].map(|sign| contributions.fold(0.0, |sum, own| sum + (sign * own).max(0.0)));
    if up > 0.0 && down > 0.0 {
        // The new sums have the same product, and differ by the total.
        let larger = (total.abs() + total.hypot(2.0 * up.sqrt() * down.sqrt())) / 2.0;
        let smaller = up * (down / larger);
        let [new_up, new_down] = if total >= 0.0 { [larger, smaller] } else { [smaller, larger] };
        contributions.mapv_inplace(|own| if own > 0.0 { own / up * new_up } else { own / down * new_down });
    } else if up + down > 0.0 {
        contributions.mapv_inplace(|own| own.abs() / (up + down) * total);
    } else {
        let each = total / contributions.len() as f64;
        contributions.fill(each);
    }
}
