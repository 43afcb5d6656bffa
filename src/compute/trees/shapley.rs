//! TreeSHAP (Lundberg and others, 2020): the Shapley values of a tree's features, where a feature that is left out sends a
//! row down both branches in the proportions of the training rows.
//!
//! On the path to a leaf, let zⱼ be the product of those proportions at feature j, and oⱼ be 1 if the row follows the path
//! there, and else 0. The leaf gives feature i its value times ∫₀¹ (oᵢ − zᵢ)·Π_{j≠i}(zⱼ + t(oⱼ − zⱼ)) dt. Gauss-Legendre
//! quadrature is exact for that polynomial, so one pass down the tree and one back up serve all leaves and features.

use std::array::from_fn;
use std::f64::consts::PI;

use super::{Branch, Tree};
use crate::base::{Job, Result, SimdLevel};
use crate::compute::linalg::Rows;

/// Where the Shapley values of some rows go.
pub struct ShapleySums<'a> {
    pub matrix: &'a Rows,
    pub first_row: usize,
    /// For each feature, which of a row's sums it adds to.
    pub owners: &'a [usize],
    /// `width` for each row.
    pub sums: &'a mut [f64],
    pub width: usize,
}

/// A split, with what its path says of its feature.
struct PathSplit<'a> {
    node: usize,
    branch: Branch<'a>,
    left: usize,
    /// The nearest node on the path whose parent split the same feature, or else the root.
    previous: usize,
    /// z at that node, and the share of this one's rows that each child has.
    reach: f64,
    shares: [f64; 2],
}

impl Tree {
    /// The mean of its leaves' `value`s over its training rows.
    pub fn expected_value(&self, value: impl Fn(usize) -> f64) -> f64 {
        let mut means: Vec<f64> = (0..self.node_count())
            .map(|node| if self.branch(node).is_none() { value(node) } else { 0.0 })
            .collect();
        for (node, _, left) in self.branches().into_iter().rev() {
            let [a, b] = self.shares(left);
            means[node] = a * means[left] + b * means[left + 1];
        }
        means[0]
    }

    fn shares(&self, left: usize) -> [f64; 2] {
        let total = self.weight(left) + self.weight(left + 1);
        [left, left + 1].map(|child| if total.is_normal() { self.weight(child) / total } else { 0.5 })
    }

    /// Each leaf has this `value`. Paths of more than 32 features get a close approximation.
    pub fn add_shapley_values(
        &self,
        value: impl Fn(usize) -> f64,
        out: &mut ShapleySums,
        job: &Job,
    ) -> Result<()> {
        job.checkpoint()?;
        if self.node_count() > 1 << 12 {
            job.check_memory(1500.0 * self.node_count() as f64, "explaining a tree")?;
        }
        // For each node: its parent, the feature that was split there, its z, and the distinct features on its path.
        let (mut edges, mut splits) = (vec![(0, usize::MAX, 1.0, 0); self.node_count()], Vec::new());
        for (node, branch, left) in self.branches() {
            let mut previous = node;
            while previous > 0 && edges[previous].1 != branch.feature {
                previous = edges[previous].0;
            }
            let (reach, shares, distinct) =
                (edges[previous].2, self.shares(left), edges[node].3 + usize::from(previous == 0));
            (0..2)
                .for_each(|side| edges[left + side] = (node, branch.feature, reach * shares[side], distinct));
            splits.push(PathSplit { node, branch, left, previous, reach, shares });
        }
        match edges.iter().map(|edge| edge.3).max().unwrap_or(0) {
            ..=8 => self.integrate::<4>(&splits, value, out, job.simd),
            9..=16 => self.integrate::<8>(&splits, value, out, job.simd),
            _ => self.integrate::<16>(&splits, value, out, job.simd),
        }
        Ok(())
    }

    fn integrate<const POINTS: usize>(
        &self,
        splits: &[PathSplit],
        value: impl Fn(usize) -> f64,
        out: &mut ShapleySums,
        level: SimdLevel,
    ) {
        /// At a node's feature, the row had left the path before, or leaves it there, or is still on it.
        const OFF: usize = 0;
        const ON: usize = 2;
        let (points, count) = (gauss_legendre::<POINTS>(), self.node_count());
        // For each node and state: what the product is multiplied by, and what the feature's share of it changes by.
        let mut edges = vec![[[[0.0; POINTS]; 2]; 3]; count];
        for (split, side) in splits.iter().flat_map(|split| [(split, 0), (split, 1)]) {
            let (share, on) = (split.shares[side], |z: f64, t: f64| z + t * (1.0 - z));
            let (before, z) = (split.reach, split.reach * share);
            let at_points = |of: &dyn Fn(f64) -> [f64; 2]| {
                let all = points.map(|(t, weight)| {
                    (of(t), weight * (of(t)[1] - (1.0 - before) / on(before, t)), on(before, t))
                });
                [all.map(|([factor, _], _, old)| factor / old), all.map(|(_, change, _)| change)]
            };
            edges[split.left + side] = [
                [[share; POINTS], [0.0; POINTS]],
                at_points(&|t| [z * (1.0 - t), -1.0 / (1.0 - t)]),
                at_points(&|t| [on(z, t), (1.0 - z) / on(z, t)]),
            ];
        }
        let (mut states, mut above, mut below) =
            (vec![ON; count], vec![[1.0; POINTS]; count], vec![[0.0; POINTS]; count]);
        self.leaves().for_each(|leaf| below[leaf] = [value(leaf); POINTS]);
        level.vectorized(
            #[inline(always)]
            || {
                for (row, sums) in (out.first_row..).zip(out.sums.chunks_exact_mut(out.width)) {
                    let row = out.matrix.row(row);
                    for split in splits {
                        let goes_right = usize::from(split.branch.goes_right(row.get(split.branch.feature)));
                        let (was_on, product) =
                            (usize::from(states[split.previous] == ON), above[split.node]);
                        for side in 0..2 {
                            let state = OFF + was_on * (1 + usize::from(side == goes_right));
                            let factors = &edges[split.left + side][state][0];
                            (states[split.left + side], above[split.left + side]) =
                                (state, from_fn(|at| product[at] * factors[at]));
                        }
                    }
                    for split in splits.iter().rev() {
                        let (mut total, mut credit) = ([0.0; POINTS], [0.0; POINTS]);
                        for child in [split.left, split.left + 1] {
                            let ([factors, changes], own, product) =
                                (&edges[child][states[child]], &below[child], &above[child]);
                            total = from_fn(|at| total[at] + factors[at] * own[at]);
                            credit = from_fn(|at| credit[at] + product[at] * own[at] * changes[at]);
                        }
                        below[split.node] = total;
                        sums[out.owners[split.branch.feature]] += credit.iter().sum::<f64>();
                    }
                }
            },
        );
    }
}

/// The points and weights on [0, 1], by Newton's method on Legendre's polynomial.
fn gauss_legendre<const POINTS: usize>() -> [(f64, f64); POINTS] {
    let n = POINTS as f64;
    let legendre = |x: f64| {
        let (lower, own) = (1..POINTS)
            .map(|k| k as f64)
            .fold((1.0, x), |(a, b), k| (b, ((2.0 * k + 1.0) * x * b - k * a) / (k + 1.0)));
        (own, n * (x * own - lower) / (x * x - 1.0))
    };
    from_fn(|at| {
        let x = (0..5)
            .fold((PI * (at as f64 + 0.75) / (n + 0.5)).cos(), |x, _| x - legendre(x).0 / legendre(x).1);
        ((1.0 - x) / 2.0, 1.0 / ((1.0 - x * x) * legendre(x).1.powi(2)))
    })
}
