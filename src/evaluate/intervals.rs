//! Percentile intervals for every figure, from bootstrap samples of the judged rows.

use rand::RngExt;

use super::Costs;
use super::figures::Needs;
use super::inference::quantile;
use super::judged::Judged;
use crate::base::wording::{counted, listed};
use crate::base::{Job, Result, Stream};
use crate::report::Table;

/// With fewer units than this, percentile intervals are too narrow.
const FEW: usize = 20;

/// A sample draws whole groups, where there are any, and counts a row alike in every pass.
pub fn intervals(judged: &Judged, costs: Costs, level: f64, samples: usize, job: &Job) -> Result<Table> {
    let cohort = &judged.predictions.cohort;
    let mut units: Vec<usize> = judged.one_case_a_row().map(|case| cohort.unit(case.row())).collect();
    units.sort_unstable();
    units.dedup();
    let (span, tail) = (units.last().map_or(0, |last| last + 1), (1.0 - level) / 2.0);
    job.afford(samples as f64 * 1000.0, &format!("{samples} bootstrap samples"))?;
    let draws = job.tasks(samples, 20.0 * cohort.rows as f64, |job, sample| {
        job.with_scratch(|times: &mut Vec<u32>| {
            let mut random = job.random(Stream::Sample(sample));
            times.clear();
            times.resize(span, 0);
            (0..units.len()).for_each(|_| times[units[random.random_range(0..units.len())]] += 1);
            let times = &times[..];
            Ok(judged.averaged(costs, |row| cohort.weight(row) * f64::from(times[cohort.unit(row)]), |_| {}))
        })
    })?;

    let (mut lines, mut gappy) = (Vec::new(), Vec::new());
    for (at, figure) in
        judged.listed().enumerate().filter(|(_, figure)| !matches!(figure.needs, Needs::Margin(_)))
    {
        let mut values: Vec<f64> =
            draws.iter().map(|draw| draw.0[at].1).filter(|value| !value.is_nan()).collect();
        values.sort_by(f64::total_cmp);
        lines.push((figure.name, quantile(&values, tail), quantile(&values, 1.0 - tail)));
        if !values.is_empty() && (samples - values.len()) as f64 > tail * samples as f64 {
            gappy.push(figure.name);
        }
    }
    if !gappy.is_empty() {
        job.warn(format!(
            "many bootstrap samples leave {} undefined; the intervals come from the other samples, and are rough",
            listed(gappy)
        ));
    }
    if units.len() < FEW {
        let units = counted(units.len(), if cohort.groups.is_some() { "group" } else { "row" });
        job.warn(format!("the bootstrap draws from only {units}, so its intervals are too narrow"));
    }
    if (samples as f64) * tail < 1.0 {
        job.warn(format!(
            "`bootstrap={samples}` is too few samples to find the ends of these intervals; 2000 is usual"
        ));
    }
    Ok(Table::new()
        .with_column("metric", lines.iter().map(|line| line.0))
        .with_column("low", lines.iter().map(|line| line.1))
        .with_column("high", lines.iter().map(|line| line.2))
        .in_full())
}
