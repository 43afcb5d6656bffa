//! The trees of gradient boosting, grown from histograms of the gradients, best leaf first (Ke and others, 2017).
//!
//! A leaf whose rows' gradients sum to G, and their Hessians to H, takes the Newton step −G/(H + λ), which gains
//! G²/(H + λ). Only the smaller child's histogram is summed. The larger's is its parent's less that.

mod blocks;
mod gradients;
mod search;

use std::ops::Range;

pub use blocks::BinnedRows;
use gradients::GradientSum;
pub use gradients::{Gradients, RowWeighting};
use search::{BinDivision, LeafSearch, LeafSplit};

use super::partition::partition;
use super::{Branch, RowCounts, SplitRule, Tree};
use crate::base::{Job, Result};

pub struct GrowthOptions<'a> {
    pub max_leaves: usize,
    pub max_depth: usize,
    pub min_rows: usize,
    /// λ
    pub penalty: f64,
    /// What each step is multiplied by.
    pub rate: f64,
    /// For each feature, +1 or −1 if the tree may only rise or fall with it, and otherwise 0. Empty if all are 0.
    pub directions: &'a [i8],
}

/// What one tree is grown from.
pub struct GrowthProblem<'a> {
    pub rows: &'a BinnedRows,
    pub counts: &'a RowCounts,
    pub options: &'a GrowthOptions<'a>,
    pub gradients: &'a Gradients,
    /// Of each row, unless all are 1.
    pub weights: Option<&'a [f64]>,
    /// Whether the tree may use each feature. Empty if it may use all.
    pub is_drawn: &'a [bool],
    pub output: usize,
}

struct Leaf {
    node: usize,
    depth: usize,
    /// In [`HistogramGrower::rows`].
    rows: [Range<usize>; 2],
    total: GradientSum,
    /// The range of its step that monotonic constraints leave.
    bounds: [f64; 2],
    /// If it can be split, how, and its histogram.
    best: Option<(LeafSplit, Vec<GradientSum>)>,
}

/// The memory that one tree after another is grown in.
#[derive(Default)]
pub struct HistogramGrower {
    /// The ascending rows that the next tree learns from, and those that it only scores.
    pub rows: [Vec<u32>; 2],
    spare_rows: Vec<u32>,
    spare_histograms: Vec<Vec<GradientSum>>,
    /// For [`BinnedRows::with_bins`].
    spare_bins: Vec<u8>,
}

impl HistogramGrower {
    /// Grows a tree, and adds it to the `scores` of its rows.
    pub fn grow(&mut self, problem: &GrowthProblem, scores: &mut [f64], job: &Job) -> Result<Tree> {
        let (rows, total) = (self.rows.each_ref().map(|rows| 0..rows.len()), problem.gradients.total);
        let bounds = [f64::NEG_INFINITY, f64::INFINITY];
        let (mut tree, mut root) =
            (Tree::new(0.0), Leaf { node: 0, depth: 0, rows, total, bounds, best: None });
        self.search(problem, &mut root, None, job)?;
        let mut leaves = vec![root];
        while leaves.len() < problem.options.max_leaves {
            let gains =
                leaves.iter().enumerate().filter_map(|(at, leaf)| Some((leaf.best.as_ref()?.0.gain, at)));
            let Some((_, at)) = gains.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            let mut parent = leaves.swap_remove(at);
            let Some((split, histogram)) = parent.best.take() else { break };
            let mut children = self.split(problem, &parent, &split, &mut tree, job)?;
            children.sort_by_key(|child| child.rows[0].len());
            let [smaller, larger] = &mut children;
            if leaves.len() + 2 < problem.options.max_leaves
                && (may_split(problem, smaller) || may_split(problem, larger))
            {
                self.search(problem, smaller, Some((larger, histogram)), job)?;
            } else {
                self.spare_histograms.push(histogram);
            }
            leaves.extend(children);
        }
        // The rows that were not drawn count too, so that the tree knows its mean over the training rows.
        let weight = |rows: &[u32]| {
            problem.weights.map_or(rows.len() as f64, |all| rows.iter().map(|&row| all[row as usize]).sum())
        };
        tree.set_weights(
            leaves.iter().map(|leaf| {
                (leaf.node, (0..2).map(|at| weight(&self.rows[at][leaf.rows[at].clone()])).sum())
            }),
        );
        for leaf in leaves {
            let value = problem.options.rate * LeafSearch::new(problem, &leaf).step(leaf.total);
            tree.set_values(leaf.node, [(problem.output as u32, value)]);
            for (rows, own) in self.rows.iter().zip(leaf.rows) {
                rows[own].iter().for_each(|&row| scores[row as usize] += value);
            }
            self.spare_histograms.extend(leaf.best.map(|(_, histogram)| histogram));
        }
        Ok(tree)
    }

    /// Finds the best split of a `leaf`, and of its `sibling`, which comes with their parent's histogram.
    fn search(
        &mut self,
        problem: &GrowthProblem,
        leaf: &mut Leaf,
        sibling: Option<(&mut Leaf, Vec<GradientSum>)>,
        job: &Job,
    ) -> Result<()> {
        /// Less work than this, in additions, is not worth waking a thread.
        const MIN_SHARED_WORK: f64 = 10_000.0;
        let (binned, rows) = (problem.rows, &self.rows[0][leaf.rows[0].clone()]);
        let mut own = match self.spare_histograms.pop() {
            Some(spare) => spare,
            None => job.zeroed(1, binned.histogram_len(), "a histogram")?,
        };
        let (sibling, mut others) = sibling.unzip();
        let searches = [Some(&*leaf), sibling.as_deref()]
            .map(|leaf| Some(LeafSearch::new(problem, leaf.filter(|leaf| may_split(problem, leaf))?)));
        let mut of_others = others.as_mut().map(|others| binned.by_block(others));
        let parts = binned
            .by_block(&mut own)
            .map(|(block, own)| (block, own, of_others.as_mut().and_then(Iterator::next)));
        let work =
            |(block, own, others): (&blocks::Block, &mut [GradientSum], Option<(_, &mut [GradientSum])>)| {
                if !block.features.iter().any(|feature| problem.may_use(feature.index)) {
                    return Ok([None, None]);
                }
                block.sum(rows, &problem.gradients.by_row, leaf.total, own, job)?;
                binned.prefetch_after(block, rows);
                let others = others.map(|(_, others)| block.subtract(others, own));
                let best = |search: &Option<LeafSearch>, histogram: Option<&[GradientSum]>| {
                    search.as_ref()?.best(job.simd, block, histogram?)
                };
                Ok([best(&searches[0], Some(own)), best(&searches[1], others)])
            };
        let found: Vec<[Option<LeafSplit>; 2]> = match binned.work(rows.len()) < MIN_SHARED_WORK {
            true => parts.map(work).collect::<Result<_>>()?,
            false => job.map(parts, work)?,
        };
        drop(of_others);
        for (side, (leaf, histogram)) in [(leaf, own)].into_iter().chain(sibling.zip(others)).enumerate() {
            let splits = found.iter().filter_map(|both| both[side]);
            match splits.reduce(|best, next| if next.gain > best.gain { next } else { best }) {
                Some(best) => leaf.best = Some((best, histogram)),
                None => self.spare_histograms.push(histogram),
            }
        }
        Ok(())
    }

    fn split(
        &mut self,
        problem: &GrowthProblem,
        parent: &Leaf,
        split: &LeafSplit,
        tree: &mut Tree,
        job: &Job,
    ) -> Result<[Leaf; 2]> {
        let (feature, bins, mut goes_right) =
            (split.feature, &problem.rows.bins[split.feature], [false; 256]);
        let levels;
        let rule = match split.division {
            BinDivision::Threshold { last, missing_goes_right } => {
                goes_right[last + 1..bins.missing() + usize::from(missing_goes_right)].fill(true);
                bins.threshold(last, last + 1)
            }
            BinDivision::Levels(right) => {
                goes_right
                    .iter_mut()
                    .enumerate()
                    .for_each(|(bin, goes)| *goes = right[bin / 64] >> (bin % 64) & 1 == 1);
                levels = bins.levels_of((0..256).filter(|&bin| goes_right[bin]));
                SplitRule::Among(&levels)
            }
        };
        let totals = [split.left, parent.total - split.left];
        let branch = Branch { feature, rule, missing_goes_right: goes_right[bins.missing()] };
        let left = tree.split(parent.node, branch, [0.0; 2]);
        let mut middles = [0, 0];
        problem.rows.with_bins(feature, &mut self.spare_bins, |column| {
            for ((rows, own), middle) in self.rows.iter_mut().zip(&parent.rows).zip(&mut middles) {
                let goes_right = |row: u32| goes_right[usize::from(column.bin(row))];
                *middle =
                    own.start + partition(&mut rows[own.clone()], &mut self.spare_rows, goes_right, job)?;
            }
            Ok(())
        })?;
        let bounds = LeafSearch::new(problem, parent).bounds_of_children(feature, totals);
        Ok([0, 1].map(|side| {
            let part = |at: usize| {
                if side == 0 { parent.rows[at].start..middles[at] } else { middles[at]..parent.rows[at].end }
            };
            Leaf {
                node: left + side,
                depth: parent.depth + 1,
                rows: [part(0), part(1)],
                total: totals[side],
                bounds: bounds[side],
                best: None,
            }
        }))
    }
}

impl GrowthProblem<'_> {
    #[inline]
    fn may_use(&self, feature: usize) -> bool {
        self.is_drawn.get(feature).is_none_or(|&is_drawn| is_drawn)
    }
}

fn may_split(problem: &GrowthProblem, leaf: &Leaf) -> bool {
    let counts = problem.counts;
    leaf.depth < problem.options.max_depth
        && counts.count(leaf.total.1) / 2 >= counts.at_least(problem.options.min_rows)
}
