//! The bins of a feature: ranges of a number, or single levels of a category. Missing values have the one after those.

use super::cut_search::CutSearch;
use super::{SplitRule, scramble};
use crate::base::{Job, Result};
use crate::compute::linalg::{ColumnView, Rows};

/// The most that leave a byte for missing values.
pub const BYTE_BINS: usize = 255;

#[derive(Clone, Copy, PartialEq)]
pub enum FeatureType {
    Number,
    /// With so many levels.
    Category(usize),
}

pub struct Bins {
    kind: BinKind,
    /// The bin of the most frequent value, and about what share of the rows have it.
    pub commonest: (usize, f64),
}

enum BinKind {
    Ranges {
        /// A bin ends at its edge.
        edges: Vec<f64>,
        /// Each bin's only value, if every value has a bin. Otherwise its lowest.
        values: Vec<f64>,
        is_exact: bool,
    },
    /// Levels that are too rare to have a bin share the one after those of these `levels`.
    Levels { levels: Vec<u32>, bin_of: Vec<u32> },
}

/// At most `max_bins` for each column.
pub fn find_bins(matrix: &Rows, types: &[FeatureType], max_bins: usize, job: &Job) -> Result<Vec<Bins>> {
    /// Of many rows, a value that a hundred have is still nearly sure to be drawn.
    const MAX_STRIDE: usize = 16;
    let rows = matrix.count();
    let stride =
        if max_bins > BYTE_BINS || matrix.is_sparse() { 1 } else { (rows >> 15).clamp(1, MAX_STRIDE) };
    job.check_memory(40.0 * (rows / stride * job.threads()) as f64 + 200.0 * types.len() as f64, "the bins")?;
    let view = matrix.columns();
    job.map_with(0..types.len(), Vec::new, |values: &mut Vec<f64>, column| {
        values.clear();
        match &view {
            ColumnView::Strided(all) => {
                let drawn =
                    (0..rows / stride).map(|at| at * stride + (scramble(at as u64) >> 32) as usize % stride);
                values.extend(drawn.map(|row| all[[row, column]]))
            }
            view => values.extend(view.stored(column).map(|(_, value)| value)),
        }
        let (drawn, zeros) = (rows / stride, rows / stride - values.len());
        let tallies = tally(values, zeros);
        let kind = match types[column] {
            FeatureType::Number => ranges(&tallies, max_bins, stride == 1),
            FeatureType::Category(count) => levels(&tallies, count, max_bins),
        };
        let (mode, times) = tallies.iter().copied().max_by_key(|&(_, times)| times).unwrap_or_default();
        let mut bins = Bins { kind, commonest: (0, times as f64 / drawn as f64) };
        bins.commonest.0 = bins.of(mode);
        Ok(bins)
    })
}

/// Each distinct value, ascending, and how many rows have it. So many more `zeros` are not stored.
fn tally(values: &mut [f64], mut zeros: usize) -> Vec<(f64, usize)> {
    // Integers sort faster. Flipping the lower bits of a negative number puts its bits in order, and is its own inverse.
    let flipped = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
    let (keys, mut kept): (&mut [i64], _) = (bytemuck::cast_slice_mut(values), 0);
    for at in 0..keys.len() {
        let value = f64::from_bits(keys[at] as u64);
        keys[kept] = flipped(keys[at]);
        (kept, zeros) = (kept + usize::from(value.abs() > 0.0), zeros + usize::from(value == 0.0));
    }
    keys[..kept].sort_unstable();
    let runs = keys[..kept].chunk_by(|a, b| a == b);
    let mut tallies: Vec<(f64, usize)> =
        runs.map(|run| (f64::from_bits(flipped(run[0]) as u64), run.len())).collect();
    if zeros > 0 {
        tallies.insert(tallies.partition_point(|&(value, _)| value < 0.0), (0.0, zeros));
    }
    tallies
}

/// Bins of about equal size, but finer in the tails, where a rare class often is. A frequent value takes only one.
fn ranges(tallies: &[(f64, usize)], max_bins: usize, has_all_rows: bool) -> BinKind {
    let mut starts: Vec<usize> = (0..tallies.len()).collect();
    if tallies.len() > max_bins {
        let mass = |cap: f64| tallies.iter().map(|&(_, times)| cap.min(times as f64)).sum::<f64>();
        let cap = (0..6).fold(f64::INFINITY, |cap, _| mass(cap) / max_bins as f64);
        let (total, mut below, mut bin) = (mass(cap), 0.0, 0);
        let quantile = |bin: usize| {
            let even = bin as f64 / max_bins as f64;
            even.midpoint(even * even * (3.0 - 2.0 * even))
        };
        starts.retain(|&at| {
            let own = cap.min(tallies[at].1 as f64);
            let starts_a_bin = bin < max_bins && below + own / 2.0 >= total * quantile(bin);
            (below, bin) = (below + own, bin + usize::from(starts_a_bin));
            starts_a_bin
        });
    }
    BinKind::Ranges {
        edges: starts.iter().skip(1).map(|&at| between(tallies[at - 1].0, tallies[at].0)).collect(),
        values: starts.iter().map(|&at| tallies[at].0).collect(),
        is_exact: has_all_rows && starts.len() == tallies.len(),
    }
}

fn levels(tallies: &[(f64, usize)], count: usize, max_bins: usize) -> BinKind {
    let mut levels: Vec<u32> = (0..count as u32).collect();
    if count >= max_bins {
        let mut by_size = tallies.to_vec();
        by_size.sort_by_key(|&(_, times)| std::cmp::Reverse(times));
        levels = by_size.iter().take(max_bins - 1).map(|&(level, _)| level as u32).collect();
        levels.sort_unstable();
    }
    let mut bin_of = vec![levels.len() as u32; count];
    levels.iter().zip(0..).for_each(|(&level, bin)| bin_of[level as usize] = bin);
    BinKind::Levels { levels, bin_of }
}

/// From `low` up to, but not including, `high`.
fn between(low: f64, high: f64) -> f64 {
    Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low)
}

impl Bins {
    /// The bin of missing values, which is also the number of the others.
    #[inline(always)]
    pub fn missing(&self) -> usize {
        match &self.kind {
            BinKind::Ranges { edges, .. } => edges.len() + 1,
            BinKind::Levels { levels, .. } => levels.len() + 1,
        }
    }

    #[inline(always)]
    pub fn of(&self, value: f64) -> usize {
        match &self.kind {
            _ if value.is_nan() => self.missing(),
            BinKind::Ranges { edges, .. } => edges.partition_point(|&edge| edge < value),
            BinKind::Levels { bin_of, .. } => bin_of[value as usize] as usize,
        }
    }

    /// Hands `put` each position under `count`, and the bin of the `value` there.
    #[inline(always)]
    pub fn of_each(&self, count: usize, value: impl Fn(usize) -> f64, mut put: impl FnMut(usize, usize)) {
        let search =
            if let BinKind::Ranges { edges, .. } = &self.kind { CutSearch::new(edges) } else { None };
        match (search, self.missing()) {
            (Some(search), missing) => search.place_each(count, value, |at, value, bin| {
                put(at, if value.is_nan() { missing } else { bin.into() })
            }),
            (None, _) => (0..count).for_each(|at| put(at, self.of(value(at)))),
        }
    }

    /// For a category, the bin of the levels that have none of their own. It must go left, as unseen levels do.
    #[inline(always)]
    pub fn other_levels(&self) -> Option<usize> {
        if let BinKind::Levels { levels, .. } = &self.kind { Some(levels.len()) } else { None }
    }

    /// The rule that sends the bins up to `last` left, and those from `next` on right.
    pub fn threshold(&self, last: usize, next: usize) -> SplitRule<'static> {
        SplitRule::Above(match &self.kind {
            BinKind::Ranges { values, is_exact: true, .. } if next < values.len() => {
                between(values[last], values[next])
            }
            BinKind::Ranges { edges, .. } if next <= edges.len() => edges[(last + next - 1) / 2],
            _ => f64::INFINITY,
        })
    }

    /// A number that is this `fraction` of the way from the bin `first` to the bin `last`.
    pub fn interpolate(&self, first: usize, last: usize, fraction: f64) -> f64 {
        match &self.kind {
            BinKind::Ranges { values, .. } => (1.0 - fraction) * values[first] + fraction * values[last],
            BinKind::Levels { .. } => 0.0,
        }
    }

    /// Those of some ascending `bins`.
    pub fn levels_of(&self, bins: impl Iterator<Item = usize>) -> Vec<u32> {
        let BinKind::Levels { levels, .. } = &self.kind else { return Vec::new() };
        bins.filter_map(|bin| levels.get(bin).copied()).collect()
    }
}
