//! Taking many rows through small trees at once, without branches.
//!
//! Each value becomes a byte: its place among the thresholds of its feature. The rows start in leaf 0, and the k-th split
//! of a tree moves those of one leaf that go right to leaf k. That is a few instructions for a whole vector of rows.

use std::collections::BTreeMap;

use super::cut_search::CutSearch;
use super::{SplitRule, Tree};
use crate::base::SimdLevel;
use crate::compute::linalg::{Row, Rows};
use crate::compute::simd::Prefetcher;

/// Each split waits for the last one, and so many rows fill that time.
const LANES: usize = 512;
const TREES_AT_ONCE: usize = 32;
const MISSING: u8 = u8::MAX;

/// The leaf of each row in one tree.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct RowLeaves([u8; LANES]);

pub struct VectorWalk {
    /// Those that some tree splits on, ascending.
    features: Vec<WalkedFeature>,
    trees: Vec<WalkedTree>,
}

struct WalkedFeature {
    column: usize,
    /// Its thresholds, or the levels that some split names. Ascending.
    cuts: Vec<f64>,
    search: CutSearch,
    is_category: bool,
}

struct WalkedTree {
    moves: Vec<Move>,
    output: usize,
    values: Box<[f64; 256]>,
}

struct Move {
    feature: usize,
    from: u8,
    test: ByteTest,
}

enum ByteTest {
    /// The shift wraps [`MISSING`] round to 0, if it goes left.
    Above {
        shift: u8,
        cut: u8,
    },
    Table(Box<[bool; 256]>),
}

impl WalkedFeature {
    fn byte(&self, value: f64) -> u8 {
        self.byte_at(self.cuts.partition_point(|&cut| cut < value), value)
    }

    /// Of a `value` that so many cuts are below.
    #[inline(always)]
    fn byte_at(&self, place: usize, value: f64) -> u8 {
        match value.is_nan() {
            true => MISSING,
            false if self.is_category && self.cuts.get(place) != Some(&value) => self.cuts.len() as u8,
            false => place as u8,
        }
    }
}

impl VectorWalk {
    /// None unless leaves and thresholds can be numbered in bytes, and each tree has one output.
    pub fn new(trees: &[Tree]) -> Option<Self> {
        if trees.iter().any(|tree| tree.leaf_count() > 256) {
            return None;
        }
        let mut by_column = BTreeMap::new();
        for (_, branch, _) in trees.iter().flat_map(Tree::branches) {
            let (column, is_category) = (branch.feature, matches!(branch.rule, SplitRule::Among(_)));
            let (_, cuts): &mut (_, Vec<f64>) = by_column.entry(column).or_insert((is_category, Vec::new()));
            match branch.rule {
                SplitRule::Above(threshold) => cuts.extend(Some(threshold).filter(|cut| cut.is_finite())),
                SplitRule::Among(levels) => cuts.extend(levels.iter().copied().map(f64::from)),
            }
        }
        let feature = |(column, (is_category, mut cuts)): (usize, (bool, Vec<f64>))| {
            cuts.sort_unstable_by(f64::total_cmp);
            cuts.dedup();
            Some(WalkedFeature { column, search: CutSearch::new(&cuts)?, cuts, is_category })
        };
        let features: Vec<WalkedFeature> = by_column.into_iter().map(feature).collect::<Option<_>>()?;
        let trees = trees.iter().map(|tree| WalkedTree::new(tree, &features)).collect::<Option<_>>()?;
        Some(Self { features, trees })
    }

    /// Adds the first so many `trees` to the `sums` of the rows from `first` on, each of which has so many `outputs`.
    pub fn add(
        &self,
        level: SimdLevel,
        matrix: &Rows,
        first: usize,
        trees: usize,
        outputs: usize,
        sums: &mut [f64],
    ) {
        let (mut bytes, mut by_output) = (vec![[0; LANES]; self.features.len()], vec![[0.0; LANES]; outputs]);
        let mut leaves = [RowLeaves([0; LANES]); TREES_AT_ONCE];
        for (first, sums) in (first..).step_by(LANES).zip(sums.chunks_mut(LANES * outputs)) {
            self.encode(matrix, first, sums.len() / outputs, &mut bytes);
            for (lane, sums) in sums.chunks_exact(outputs).enumerate() {
                by_output.iter_mut().zip(sums).for_each(|(lanes, &sum)| lanes[lane] = sum);
            }
            for trees in self.trees[..trees].chunks(TREES_AT_ONCE) {
                level.vectorized(
                    #[inline(always)]
                    || {
                        for (tree, leaves) in trees.iter().zip(&mut leaves) {
                            tree.find_leaves(&bytes, sums.len() / outputs, &mut leaves.0);
                        }
                    },
                );
                add_leaves(trees, &leaves, sums.len() / outputs, &mut by_output);
            }
            for (lane, sums) in sums.chunks_exact_mut(outputs).enumerate() {
                by_output.iter().zip(sums).for_each(|(lanes, sum)| *sum = lanes[lane]);
            }
        }
    }

    fn encode(&self, matrix: &Rows, first: usize, count: usize, bytes: &mut [[u8; LANES]]) {
        if !matrix.is_sparse() {
            let (width, (values, later)) =
                (matrix.width(), matrix.stored()[first * matrix.width()..].split_at(count * matrix.width()));
            let mut next = Prefetcher::new(later, values.len(), count * self.features.len());
            for (feature, bytes) in self.features.iter().zip(bytes) {
                let value = |row: usize| values[row * width + feature.column];
                feature.search.place_each(count, value, |row, value, place| {
                    next.step();
                    bytes[row] = feature.byte_at(place.into(), value);
                });
            }
            return;
        }
        self.features.iter().zip(&mut *bytes).for_each(|(feature, bytes)| bytes.fill(feature.byte(0.0)));
        for (lane, row) in (first..first + count).map(|row| matrix.row(row)).enumerate() {
            for (column, value) in Row::entries(row) {
                if let Ok(at) = self.features.binary_search_by_key(&column, |feature| feature.column) {
                    bytes[at][lane] = self.features[at].byte(value);
                }
            }
        }
    }
}

/// Scalar code, as SIMD gathers are slower. Consecutive trees of one output share a few rows' sums in registers.
#[inline(never)]
fn add_leaves(trees: &[WalkedTree], mut leaves: &[RowLeaves], count: usize, by_output: &mut [[f64; LANES]]) {
    const ROWS: usize = 8;
    for trees in trees.chunk_by(|a, b| a.output == b.output) {
        for (group, place) in by_output[trees[0].output]
            .as_chunks_mut::<ROWS>()
            .0
            .iter_mut()
            .take(count.div_ceil(ROWS))
            .enumerate()
        {
            let mut sums = *place;
            for (tree, leaves) in trees.iter().zip(leaves) {
                for (sum, &leaf) in sums.iter_mut().zip(&leaves.0.as_chunks::<ROWS>().0[group]) {
                    *sum += tree.values[usize::from(leaf)];
                }
            }
            *place = sums;
        }
        leaves = &leaves[trees.len()..];
    }
}

impl WalkedTree {
    fn new(tree: &Tree, features: &[WalkedFeature]) -> Option<Self> {
        let (mut number_of, mut moves) = (vec![0; tree.node_count()], Vec::new());
        for (node, branch, left) in tree.branches() {
            let at = features.partition_point(|feature| feature.column < branch.feature);
            let test = match branch.rule {
                SplitRule::Above(threshold) => {
                    let shift = u8::from(!branch.missing_goes_right);
                    ByteTest::Above { shift, cut: features[at].byte(threshold) + shift }
                }
                SplitRule::Among(levels) => {
                    let mut table = Box::new([false; 256]);
                    levels
                        .iter()
                        .for_each(|&level| table[usize::from(features[at].byte(level.into()))] = true);
                    table[usize::from(MISSING)] = branch.missing_goes_right;
                    ByteTest::Table(table)
                }
            };
            moves.push(Move { feature: at, from: number_of[node], test });
            (number_of[left], number_of[left + 1]) = (number_of[node], moves.len() as u8);
        }
        let (mut output, mut values) = (None, Box::new([0.0; 256]));
        for leaf in tree.leaves() {
            match *tree.values(leaf) {
                [] => {}
                [(own, value)] if *output.get_or_insert(own) == own => {
                    values[usize::from(number_of[leaf])] = value
                }
                _ => return None,
            }
        }
        Some(Self { moves, output: output.unwrap_or_default() as usize, values })
    }

    #[inline(always)]
    fn find_leaves(&self, bytes: &[[u8; LANES]], count: usize, leaves: &mut [u8; LANES]) {
        leaves.fill(0);
        for (at, Move { feature, from, test }) in self.moves.iter().enumerate() {
            let (bytes, to) = (&bytes[*feature], at as u8 + 1);
            match test {
                &ByteTest::Above { shift, cut } => {
                    for (leaf, byte) in leaves.iter_mut().zip(bytes) {
                        // A choice would become a masked store, which the next split's load must wait for.
                        *leaf += (to - *from) * u8::from((*leaf == *from) & (byte.wrapping_add(shift) > cut));
                    }
                }
                ByteTest::Table(table) => {
                    for (leaf, &byte) in leaves[..count].iter_mut().zip(bytes) {
                        *leaf = (*leaf).max(to * u8::from((*leaf == *from) & table[usize::from(byte)]));
                    }
                }
            }
        }
    }
}
