//! One binary tree, whose leaves hold values for some of several outputs.

use std::ops::Range;

use crate::compute::linalg::Row;

/// The root is node 0. A node's children are next to each other, and come after it.
#[derive(Clone)]
pub struct Tree {
    nodes: Vec<Node>,
    /// Of the training rows that reached each node.
    weights: Vec<f64>,
    levels: Vec<u32>,
    values: Vec<(u32, f64)>,
}

#[derive(Clone, Default)]
struct Node {
    /// NaN if it splits by level.
    threshold: f64,
    feature: u32,
    /// 0 in a leaf.
    left: u32,
    /// Of a leaf's values, or of the levels that go right.
    items: Range<u32>,
    missing_goes_right: bool,
}

/// Which values go right.
#[derive(Clone, Copy)]
pub enum SplitRule<'a> {
    Above(f64),
    /// Ascending. A level that training never saw goes left.
    Among(&'a [u32]),
}

#[derive(Clone, Copy)]
pub struct Branch<'a> {
    pub feature: usize,
    pub rule: SplitRule<'a>,
    pub missing_goes_right: bool,
}

impl Branch<'_> {
    #[inline(always)]
    pub fn goes_right(self, value: f64) -> bool {
        match self.rule {
            SplitRule::Above(threshold) => (value > threshold) | (value.is_nan() & self.missing_goes_right),
            SplitRule::Among(_) if value.is_nan() => self.missing_goes_right,
            SplitRule::Among(levels) => value >= 0.0 && levels.binary_search(&(value as u32)).is_ok(),
        }
    }
}

impl Tree {
    /// One leaf with no values.
    pub fn new(weight: f64) -> Self {
        Self { nodes: vec![Node::default()], weights: vec![weight], levels: Vec::new(), values: Vec::new() }
    }

    /// Gives a leaf two children of these `weights`, and returns the left one.
    pub fn split(&mut self, node: usize, branch: Branch, weights: [f64; 2]) -> usize {
        let (left, start) = (self.nodes.len(), self.levels.len() as u32);
        let threshold = match branch.rule {
            SplitRule::Above(threshold) => threshold,
            SplitRule::Among(levels) => {
                self.levels.extend(levels);
                f64::NAN
            }
        };
        self.nodes[node] = Node {
            threshold,
            feature: branch.feature as u32,
            left: left as u32,
            items: start..self.levels.len() as u32,
            missing_goes_right: branch.missing_goes_right,
        };
        self.nodes.resize(left + 2, Node::default());
        self.weights.extend(weights);
        left
    }

    /// Each is an output and what the leaf adds to it.
    pub fn set_values(&mut self, leaf: usize, values: impl IntoIterator<Item = (u32, f64)>) {
        let start = self.values.len() as u32;
        self.values.extend(values);
        self.nodes[leaf].items = start..self.values.len() as u32;
    }

    /// Gives the leaves these weights, and every other node the sum of its children's.
    pub fn set_weights(&mut self, leaves: impl IntoIterator<Item = (usize, f64)>) {
        leaves.into_iter().for_each(|(leaf, weight)| self.weights[leaf] = weight);
        for (node, left) in
            self.nodes.iter().map(|node| node.left as usize).enumerate().rev().filter(|&(_, left)| left > 0)
        {
            self.weights[node] = self.weights[left] + self.weights[left + 1];
        }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn leaf_count(&self) -> usize {
        self.nodes.len().div_ceil(2)
    }

    pub fn weight(&self, node: usize) -> f64 {
        self.weights[node]
    }

    /// With its left child, unless the node is a leaf.
    #[inline(always)]
    pub fn branch(&self, node: usize) -> Option<(Branch<'_>, usize)> {
        let Node { threshold, feature, left, ref items, missing_goes_right } = self.nodes[node];
        if left == 0 {
            return None;
        }
        let rule = match threshold.is_nan() {
            true => SplitRule::Among(&self.levels[items.start as usize..items.end as usize]),
            false => SplitRule::Above(threshold),
        };
        Some((Branch { feature: feature as usize, rule, missing_goes_right }, left as usize))
    }

    /// Each node that is not a leaf, with its branch and its left child, in the order in which they were split.
    pub fn branches(&self) -> Vec<(usize, Branch<'_>, usize)> {
        let all = (0..self.nodes.len())
            .filter_map(|node| self.branch(node).map(|(branch, left)| (node, branch, left)));
        let mut all: Vec<_> = all.collect();
        all.sort_unstable_by_key(|&(.., left)| left);
        all
    }

    pub fn leaves(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.nodes.len()).filter(|&node| self.nodes[node].left == 0)
    }

    #[inline(always)]
    pub fn values(&self, leaf: usize) -> &[(u32, f64)] {
        let items = &self.nodes[leaf].items;
        &self.values[items.start as usize..items.end as usize]
    }

    #[inline]
    pub fn leaf_of(&self, row: Row) -> usize {
        let mut node = 0;
        while let Some((branch, left)) = self.branch(node) {
            node = left + usize::from(branch.goes_right(row.get(branch.feature)));
        }
        node
    }

    pub fn bytes(&self) -> usize {
        (size_of::<Node>() + size_of::<f64>()) * self.nodes.len()
            + size_of_val(&*self.values)
            + size_of_val(&*self.levels)
    }
}
