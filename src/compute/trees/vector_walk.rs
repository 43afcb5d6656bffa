//! Taking many rows through small trees at once, without branches.
//!
//! Each value becomes a byte: its place among the thresholds of its feature. The rows start in leaf 0, and the k-th split
//! of a tree moves those of one leaf that go right to leaf k. That is a few instructions for a whole vector of rows.

use std::collections::BTreeMap;

use super::{SplitRule, Tree};
use crate::base::SimdLevel;
use crate::compute::linalg::{Row, Rows};

const LANES: usize = 128;
const MISSING: u8 = u8::MAX;

pub struct VectorWalk {
    /// Those that some tree splits on, ascending.
    features: Vec<WalkedFeature>,
    trees: Vec<WalkedTree>,
}

struct WalkedFeature {
    column: usize,
    /// Its thresholds, or the levels that some split names. Ascending.
    cuts: Vec<f64>,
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
    #[inline(always)]
    fn byte(&self, value: f64) -> u8 {
        let place = self.cuts.partition_point(|&cut| cut < value);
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
            let feature =
                by_column.entry(column).or_insert(WalkedFeature { column, cuts: Vec::new(), is_category });
            match branch.rule {
                SplitRule::Above(threshold) => {
                    feature.cuts.extend(Some(threshold).filter(|cut| cut.is_finite()))
                }
                SplitRule::Among(levels) => feature.cuts.extend(levels.iter().copied().map(f64::from)),
            }
        }
        let mut features: Vec<WalkedFeature> = by_column.into_values().collect();
        for WalkedFeature { cuts, .. } in &mut features {
            cuts.sort_unstable_by(f64::total_cmp);
            cuts.dedup();
        }
        if features.iter().any(|feature| feature.cuts.len() >= usize::from(MISSING)) {
            return None;
        }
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
        for (first, sums) in (first..).step_by(LANES).zip(sums.chunks_mut(LANES * outputs)) {
            self.encode(matrix, first, sums.len() / outputs, &mut bytes);
            for (lane, sums) in sums.chunks_exact(outputs).enumerate() {
                by_output.iter_mut().zip(sums).for_each(|(lanes, &sum)| lanes[lane] = sum);
            }
            level.vectorized(
                #[inline(always)]
                || {
                    for tree in &self.trees[..trees] {
                        for (sum, leaf) in by_output[tree.output].iter_mut().zip(&tree.leaves(&bytes)) {
                            *sum += tree.values[usize::from(*leaf)];
                        }
                    }
                },
            );
            for (lane, sums) in sums.chunks_exact_mut(outputs).enumerate() {
                by_output.iter().zip(sums).for_each(|(lanes, sum)| *sum = lanes[lane]);
            }
        }
    }

    fn encode(&self, matrix: &Rows, first: usize, count: usize, bytes: &mut [[u8; LANES]]) {
        if !matrix.is_sparse() {
            let values = &matrix.stored()[first * matrix.width()..][..count * matrix.width()];
            for (feature, bytes) in self.features.iter().zip(bytes) {
                let rows = bytes.iter_mut().zip(values.chunks_exact(matrix.width()));
                rows.for_each(|(byte, row)| *byte = feature.byte(row[feature.column]));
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
    fn leaves(&self, bytes: &[[u8; LANES]]) -> [u8; LANES] {
        let mut leaves = [0; LANES];
        for (at, Move { feature, from, test }) in self.moves.iter().enumerate() {
            let (bytes, to) = (&bytes[*feature], at as u8 + 1);
            match test {
                &ByteTest::Above { shift, cut } => {
                    for (leaf, byte) in leaves.iter_mut().zip(bytes) {
                        *leaf = if (*leaf == *from) & (byte.wrapping_add(shift) > cut) { to } else { *leaf };
                    }
                }
                ByteTest::Table(table) => {
                    for (leaf, &byte) in leaves.iter_mut().zip(bytes) {
                        *leaf = (*leaf).max(to * u8::from((*leaf == *from) & table[usize::from(byte)]));
                    }
                }
            }
        }
        leaves
    }
}
