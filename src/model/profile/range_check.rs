//! The warning of `predict` for a column that is far from anything in training, as after a change of units.

use super::{Distribution, spread_sample};
use crate::base::wording::{counted, quoted, rounded};
use crate::base::{Job, Result};
use crate::data::Data;
use crate::model::Model;

/// So many rows are looked at.
const SAMPLE: usize = 128;
/// Fewer rows say little about a range or a median.
const MIN_ROWS: usize = 20;

impl Model {
    pub(crate) fn warn_of_far_columns(&self, data: &Data, job: &Job) -> Result<()> {
        let Some(profile) = self.profile.as_deref().filter(|own| own.rows >= MIN_ROWS as f64) else {
            return Ok(());
        };
        let rows = spread_sample(&data.with_positive_weight(0..data.rows()), SAMPLE);
        let ((features, _), mut values) = (self.schema.conform(data, &rows, job)?, Vec::new());
        let mut far = profile.columns.iter().filter_map(|(at, own)| {
            let [low, high] = own.range.filter(|[low, high]| low < high)?;
            values.clear();
            values.extend(features.column(*at).filter(|value| !value.is_nan()));
            is_far(&values, own, [low, high]).then(|| {
                let middle = values.len() / 2;
                (*at, *values.select_nth_unstable_by(middle, f64::total_cmp).1, [low, high])
            })
        });
        if let Some((at, median, [low, high])) = far.next() {
            let others = Some(far.count()).filter(|&count| count > 0);
            let others =
                others.map_or(String::new(), |count| format!(", like {},", counted(count, "other column")));
            let [median, low, high] = [median, low, high].map(rounded);
            job.warn(format!(
                "{}{others} is far from what the model was trained on: its median is {median}, and it ranged from {low} to {high}; check its units",
                quoted(&self.schema.columns[at].name)
            ));
        }
        Ok(())
    }
}

/// A quarter of the `values` lie further outside the training range than that is long, or most differ from the training
/// median by a factor of twenty. A few wild values are not a change of units, and an order of magnitude near 0 is no
/// distance.
fn is_far(values: &[f64], training: &Distribution, [low, high]: [f64; 2]) -> bool {
    const FACTOR: f64 = 20.0;
    let share = |is_meant: &dyn Fn(f64) -> bool| {
        values.iter().filter(|&&value| is_meant(value)).count() as f64 / values.len() as f64
    };
    let (length, [bottom, median, top]) =
        (high - low, [0.05, 0.5, 0.95].map(|fraction| training.quantile(fraction)));
    let is_outside = |value: f64| {
        value > high + length
            || value < low - length
            || (low > length / 100.0 && value > 0.0 && value < low / FACTOR)
    };
    let is_rescaled = |value: f64| {
        value > top.max(FACTOR * median)
            || (value > 0.0 && value < median / FACTOR && (value < bottom || bottom == 0.0))
    };
    share(&is_outside) >= 0.25
        || (values.len() >= MIN_ROWS && low >= 0.0 && median > 0.0 && share(&is_rescaled) >= 0.5)
}
