//! The operator `TreeEnsemble`, for trees and for binary searches. It compares doubles, so no cut moves.

use super::features::GraphFeatures;
use super::graph::{Domain, Tensor};
use super::proto::{AttributeProto, DataType, TensorProto};
use crate::base::Result;
use crate::persist::{SavedSplitRule, SavedTree, SavedTreeSum};

#[derive(Clone, Copy)]
enum BranchMode {
    AtLeast = 2,
    Above = 3,
    Member = 6,
}

#[derive(Clone, Copy)]
enum TreeChild {
    Branch(usize),
    Leaf(usize),
}

struct EnsembleBranch {
    feature: usize,
    mode: BranchMode,
    threshold: f64,
    is_true_if_missing: bool,
    /// If the test fails, and if it holds.
    children: [TreeChild; 2],
}

#[derive(Default)]
struct TreeEnsemble {
    roots: Vec<i64>,
    branches: Vec<EnsembleBranch>,
    /// The set of each branch that has one, and then NaN.
    members: Vec<f64>,
    /// An output, and what is added to it.
    leaves: Vec<(usize, f64)>,
}

/// Is added to the codes of levels. ONNX Runtime merges successive tests of codes up to 64 into one mask, and in doing so
/// loses the way that each sends a missing value.
const LEVEL_OFFSET: f64 = 100.0;

pub fn sums<'g>(features: &GraphFeatures<'g>, sum: &SavedTreeSum) -> Result<Tensor<'g>> {
    const BYTES_PER_BRANCH: f64 = 400.0;
    let offsets = features.types.iter().map(|own| if own.has_strings() { LEVEL_OFFSET } else { 0.0 });
    let features = features.values + features.values.graph.numbers(offsets);
    let (mut ensemble, mut biases, job) = (TreeEnsemble::default(), sum.biases.clone(), features.graph.job);
    for tree in &sum.trees {
        job.checkpoint()?;
        let mut outputs: Vec<u32> = tree.leaves.iter().flatten().map(|&(output, _)| output).collect();
        outputs.sort_unstable();
        outputs.dedup();
        match &tree.leaves[..] {
            [only] => only.iter().for_each(|&(output, value)| biases[output as usize] += value),
            _ => outputs.into_iter().for_each(|output| ensemble.add_tree(tree, output)),
        }
        job.check_memory(BYTES_PER_BRANCH * ensemble.branches.len() as f64, "the ONNX model")?;
    }
    Ok(ensemble.apply(features, biases.len()) + features.graph.numbers(biases))
}

/// Each column is interpolated linearly between its ascending `knots`, and is constant beyond their ends. A column with
/// no knots stays as it is, and so does NaN.
pub fn interpolated<'g>(values: Tensor<'g>, knots: &[&[(f64, f64)]]) -> Tensor<'g> {
    // A piece is where it starts, and then its run and its rise. The first is the identity.
    let (mut search, mut pieces) = (TreeEnsemble::default(), vec![[0.0, 0.0, 1.0, 1.0]]);
    for (column, knots) in knots.iter().enumerate().filter(|(_, knots)| !knots.is_empty()) {
        search.roots.push(search.branches.len() as i64);
        search.add_search(column, knots, pieces.len());
        let [first, last] = [knots[0], knots[knots.len() - 1]].map(|(x, y)| [x, y, 1.0, 0.0]);
        let between =
            knots.windows(2).map(|own| [own[0].0, own[0].1, own[1].0 - own[0].0, own[1].1 - own[0].1]);
        pieces.extend([first].into_iter().chain(between).chain([last]));
    }
    let piece = search.apply(values, knots.len()).to(DataType::Int64);
    let [x, y, run, rise] =
        [0, 1, 2, 3].map(|at| values.graph.numbers(pieces.iter().map(|own| own[at])).at(piece));
    y + rise * ((values - x) / run)
}

impl TreeEnsemble {
    fn add_leaf(&mut self, output: usize, value: f64) -> TreeChild {
        self.leaves.push((output, value));
        TreeChild::Leaf(self.leaves.len() - 1)
    }

    /// A leaf here has one output, so each output gets a tree of its own, without the subtrees that add nothing to it.
    fn add_tree(&mut self, tree: &SavedTree, output: u32) {
        let (mut is_split, mut values) = (vec![false; tree.weights.len()], vec![None; tree.weights.len()]);
        tree.splits.iter().for_each(|&(node, ..)| is_split[node] = true);
        for (node, own) in (0..is_split.len()).filter(|&node| !is_split[node]).zip(&tree.leaves) {
            values[node] = own.iter().find(|&&(own, _)| own == output).map(|&(_, value)| value);
        }
        let mut adds: Vec<bool> = values.iter().map(Option::is_some).collect();
        for (at, &(node, ..)) in tree.splits.iter().enumerate().rev() {
            adds[node] = adds[2 * at + 1] || adds[2 * at + 2];
        }
        let kept = || tree.splits.iter().enumerate().filter(|(_, (node, ..))| adds[*node]);
        let mut places = vec![None; adds.len()];
        kept().zip(self.branches.len()..).for_each(|((_, &(node, ..)), place)| places[node] = Some(place));
        self.roots.push(self.branches.len() as i64);
        for (at, &(_, feature, ref rule, is_true_if_missing)) in kept() {
            let children = [2 * at + 1, 2 * at + 2].map(|child| match places[child] {
                Some(place) => TreeChild::Branch(place),
                None => self.add_leaf(output as usize, values[child].unwrap_or(0.0)),
            });
            let (mode, threshold) = match rule {
                &SavedSplitRule::Above(threshold) => (BranchMode::Above, threshold),
                SavedSplitRule::Among(levels) if levels.is_empty() => (BranchMode::Above, f64::INFINITY),
                SavedSplitRule::Among(levels) => {
                    let codes = levels.iter().map(|&level| f64::from(level) + LEVEL_OFFSET);
                    self.members.extend(codes.chain([f64::NAN]));
                    (BranchMode::Member, 0.0)
                }
            };
            self.branches.push(EnsembleBranch { feature, mode, threshold, is_true_if_missing, children });
        }
    }

    /// A subtree that gives `first`, plus the number of `knots` that the value reaches.
    fn add_search(&mut self, feature: usize, knots: &[(f64, f64)], first: usize) -> TreeChild {
        if knots.is_empty() {
            return self.add_leaf(feature, first as f64);
        }
        let (place, middle) = (self.branches.len(), knots.len() / 2);
        let (mode, threshold, children) = (BranchMode::AtLeast, knots[middle].0, [TreeChild::Leaf(0); 2]);
        self.branches.push(EnsembleBranch { feature, mode, threshold, is_true_if_missing: false, children });
        self.branches[place].children = [
            self.add_search(feature, &knots[..middle], first),
            self.add_search(feature, &knots[middle + 1..], first + middle + 1),
        ];
        TreeChild::Branch(place)
    }

    fn apply(mut self, features: Tensor<'_>, outputs: usize) -> Tensor<'_> {
        if self.roots.is_empty() {
            // The operator needs a tree.
            self.roots.push(0);
            self.add_search(0, &[(0.0, 0.0)], 0);
            self.leaves.fill((0, 0.0));
        }
        let Self { roots, branches, members, leaves } = self;
        let each = |name, of: &dyn Fn(&EnsembleBranch) -> usize| {
            AttributeProto::ints(name, branches.iter().map(|branch| of(branch) as i64).collect())
        };
        let numbers = |name, values: Vec<f64>| {
            AttributeProto::tensor(name, TensorProto::of_numbers(&[values.len()], values))
        };
        let int32_data = branches.iter().map(|branch| branch.mode as i32).collect();
        let mut attributes = vec![
            AttributeProto::int("n_targets", outputs as i64),
            AttributeProto::ints("tree_roots", roots),
            AttributeProto::tensor(
                "nodes_modes",
                TensorProto { int32_data, ..TensorProto::empty(DataType::Uint8, &[branches.len()]) },
            ),
            each("nodes_featureids", &|branch| branch.feature),
            each("nodes_missing_value_tracks_true", &|branch| branch.is_true_if_missing.into()),
            numbers("nodes_splits", branches.iter().map(|branch| branch.threshold).collect()),
            AttributeProto::ints("leaf_targetids", leaves.iter().map(|&(output, _)| output as i64).collect()),
            numbers("leaf_weights", leaves.iter().map(|&(_, value)| value).collect()),
        ];
        let sides = [["nodes_falsenodeids", "nodes_falseleafs"], ["nodes_truenodeids", "nodes_trueleafs"]];
        for (side, [places, are_leaves]) in sides.into_iter().enumerate() {
            attributes.push(each(places, &|branch| {
                let (TreeChild::Branch(place) | TreeChild::Leaf(place)) = branch.children[side];
                place
            }));
            attributes
                .push(each(are_leaves, &|branch| matches!(branch.children[side], TreeChild::Leaf(_)).into()));
        }
        attributes.extend((!members.is_empty()).then(|| numbers("membership_values", members)));
        features.graph.node(Domain::MachineLearning, "TreeEnsemble", &[features], attributes)
    }
}
