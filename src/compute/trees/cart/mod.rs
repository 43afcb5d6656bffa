//! CART (Breiman and others, 1984): a tree that is grown depth first, by the Gini impurity.
//!
//! With two classes a leaf holds the share of class 1, as output 0. With more, it holds that of each class that it has.

mod columns;
mod prune;
mod search;

use std::ops::Range;

pub use columns::{BinCode, BinnedColumns};
pub use prune::prune;
use rand::{Rng, RngExt};
use rand_chacha::ChaCha8Rng;
use search::{Candidate, CartDivision, NodeTotals, SplitSearch};

use super::partition::partition;
use super::{Branch, RowCounts, SplitRule, Tree};
use crate::base::{Job, Result, SimdLevel};

#[derive(Clone, Copy)]
pub struct CartOptions {
    pub max_depth: usize,
    pub min_rows: usize,
    /// How many features a node draws. If none of them can split it, it draws more.
    pub features_per_split: usize,
    /// Whether a feature offers one random cut, as in extra trees, and not its best.
    pub has_random_cuts: bool,
}

/// What all the trees of a forest share.
pub struct CartProblem<'a, C> {
    pub columns: &'a BinnedColumns<'a, C>,
    pub classes: usize,
    pub targets: &'a [usize],
    pub counts: &'a RowCounts,
    pub options: CartOptions,
    pub level: SimdLevel,
}

#[derive(Clone, Copy, Default)]
struct Sample {
    row: u32,
    class: u32,
    /// Its weight and count, packed.
    mass: i64,
}

/// A node that is yet to be split.
struct OpenNode {
    node: usize,
    depth: usize,
    samples: Range<usize>,
    out_of_bag: Range<usize>,
    /// So many of the first features in the grower's order are known to be constant in it.
    constants: usize,
}

/// The memory that one tree after another is grown in.
#[derive(Default)]
pub struct CartGrower {
    /// Those of each node are together, in the order of their rows.
    samples: Vec<Sample>,
    out_of_bag: Vec<u32>,
    spare: (Vec<Sample>, Vec<u32>),
    features: Vec<u32>,
    search: SplitSearch,
}

impl CartGrower {
    /// Grows a tree on the rows whose `weights` are above 0. `visit` is given the other rows, with their leaves' values.
    pub fn grow<C: BinCode>(
        &mut self,
        problem: &CartProblem<C>,
        weights: &[f64],
        random: &mut ChaCha8Rng,
        mut visit: impl FnMut(&[u32], &[(u32, f64)]),
        job: &Job,
    ) -> Result<Tree> {
        let (counts, scale) = (problem.counts, problem.counts.weight_scale(weights.iter().sum()));
        self.take_rows(problem, weights, scale);
        let (mut totals, mut open_sums) = (NodeTotals::new(problem.classes), vec![0; problem.classes]);
        self.samples.iter().for_each(|sample| open_sums[sample.class as usize] += sample.mass);
        let mut tree = Tree::new(counts.weight(open_sums.iter().sum()) / scale);
        let (samples, out_of_bag) = (0..self.samples.len(), 0..self.out_of_bag.len());
        let mut open = vec![OpenNode { node: 0, depth: 0, samples, out_of_bag, constants: 0 }];
        while let Some(mut own) = open.pop() {
            job.checkpoint()?;
            totals.pop(&mut open_sums, counts);
            let may_split = own.depth < problem.options.max_depth
                && totals.present.len() > 1
                && counts.count(totals.mass) / 2 >= counts.at_least(problem.options.min_rows);
            let best =
                if may_split { self.best_split(problem, &mut own, &totals, random, job)? } else { None };
            let Some(best) = best else {
                tree.set_values(own.node, totals.shares(counts));
                visit(&self.out_of_bag[own.out_of_bag], tree.values(own.node));
                continue;
            };
            let weights =
                [best.left_mass, totals.mass - best.left_mass].map(|mass| counts.weight(mass) / scale);
            let left = add_split(&mut tree, own.node, problem.columns, &best, weights);
            let [middle, middle_out_of_bag] = self.divide(problem.columns, &own, &best, job)?;
            let child = |node, samples, out_of_bag| OpenNode {
                node,
                depth: own.depth + 1,
                samples,
                out_of_bag,
                ..own
            };
            totals.push(
                [middle..own.samples.end, own.samples.start..middle].map(|own| &self.samples[own]),
                &mut open_sums,
            );
            open.push(child(left + 1, middle..own.samples.end, middle_out_of_bag..own.out_of_bag.end));
            open.push(child(left, own.samples.start..middle, own.out_of_bag.start..middle_out_of_bag));
        }
        Ok(tree)
    }

    fn take_rows<C: BinCode>(&mut self, problem: &CartProblem<C>, weights: &[f64], scale: f64) {
        self.samples.resize(weights.len(), Sample::default());
        self.out_of_bag.resize(weights.len(), 0);
        let mut drawn = 0;
        for (row, (&weight, &class)) in weights.iter().zip(problem.targets).enumerate() {
            let mass = problem.counts.pack(super::fixed_point::rounded(weight * scale).max(1), row);
            (self.samples[drawn], self.out_of_bag[row - drawn]) =
                (Sample { row: row as u32, class: class as u32, mass }, row as u32);
            drawn += usize::from(weight > 0.0);
        }
        self.samples.truncate(drawn);
        self.out_of_bag.truncate(weights.len() - drawn);
        self.features.clear();
        self.features.extend(0..problem.columns.bins.len() as u32);
    }

    fn best_split<C: BinCode>(
        &mut self,
        problem: &CartProblem<C>,
        own: &mut OpenNode,
        totals: &NodeTotals,
        random: &mut ChaCha8Rng,
        job: &Job,
    ) -> Result<Option<Candidate>> {
        const MIN_SHARED_ROWS: usize = 1 << 12;
        let (samples, width) = (&self.samples[own.samples.clone()], self.features.len());
        let mut wanted = problem.options.features_per_split;
        if wanted >= width && samples.len() >= MIN_SHARED_ROWS {
            let seeded: Vec<(usize, u64)> = (0..width).map(|feature| (feature, random.next_u64())).collect();
            let found = job.map_with(seeded, SplitSearch::default, |search, (feature, seed)| {
                search.sum_by_bin(problem, feature, samples, totals);
                Ok(search.best(problem, feature, totals, seed, None))
            })?;
            return Ok(found
                .into_iter()
                .flatten()
                .reduce(|best, next| if next.gain > best.gain { next } else { best }));
        }
        // A few sparse rows hold few of the features, and are constant in all the others.
        let (mut held, mut held_constants) = (problem.columns.features_of(samples), 0);
        let (features, constants) = match &mut held {
            Some(held) => {
                wanted = (wanted * held.len()).div_ceil(width);
                (held, &mut held_constants)
            }
            None => (&mut self.features, &mut own.constants),
        };
        let mut best: Option<Candidate> = None;
        for (drawn, at) in (*constants..features.len()).enumerate() {
            if drawn >= wanted && best.is_some() {
                break;
            }
            let chosen = if problem.options.features_per_split < width {
                random.random_range(at..features.len())
            } else {
                at
            };
            features.swap(at, chosen);
            let feature = features[at] as usize;
            if self.search.sum_by_bin(problem, feature, samples, totals) {
                let seed = if problem.options.has_random_cuts { random.next_u64() } else { 0 };
                best = self.search.best(problem, feature, totals, seed, best);
            } else {
                features.swap(at, *constants);
                *constants += 1;
            }
        }
        Ok(best)
    }

    /// Returns where the right child's samples, and its out-of-bag rows, start.
    fn divide<C: BinCode>(
        &mut self,
        columns: &BinnedColumns<C>,
        own: &OpenNode,
        best: &Candidate,
        job: &Job,
    ) -> Result<[usize; 2]> {
        let missing = columns.bins[best.feature].missing();
        match (&best.division, columns.dense(best.feature)) {
            (&CartDivision::Threshold { last, next, missing_goes_right }, Some(codes)) => {
                let first = search::first_on_the_right(last, next, missing);
                let count = missing + usize::from(missing_goes_right) - first;
                self.divide_by(own, |row| codes[row as usize].bin().wrapping_sub(first) < count, job)
            }
            (division, _) => {
                self.divide_by(own, |row| division.goes_right(columns.bin(best.feature, row), missing), job)
            }
        }
    }

    fn divide_by(
        &mut self,
        own: &OpenNode,
        goes_right: impl Fn(u32) -> bool + Sync,
        job: &Job,
    ) -> Result<[usize; 2]> {
        let (samples, out_of_bag) =
            (&mut self.samples[own.samples.clone()], &mut self.out_of_bag[own.out_of_bag.clone()]);
        Ok([
            own.samples.start + partition(samples, &mut self.spare.0, |sample| goes_right(sample.row), job)?,
            own.out_of_bag.start + partition(out_of_bag, &mut self.spare.1, &goes_right, job)?,
        ])
    }
}

fn add_split<C: BinCode>(
    tree: &mut Tree,
    node: usize,
    columns: &BinnedColumns<C>,
    best: &Candidate,
    weights: [f64; 2],
) -> usize {
    let (feature, bins) = (best.feature, &columns.bins[best.feature]);
    let levels;
    let rule = match &best.division {
        &CartDivision::Threshold { last, next, .. } => bins.threshold(last, next),
        CartDivision::Levels(right) => {
            levels = bins.levels_of(right.iter().map(|&bin| bin as usize));
            SplitRule::Among(&levels)
        }
    };
    let missing_goes_right = best.division.goes_right(bins.missing(), bins.missing());
    tree.split(node, Branch { feature, rule, missing_goes_right }, weights)
}
