//! Cost-complexity pruning.

use crate::compute::trees::Tree;

/// The smallest subtree with the least cost: its leaves' Gini impurity, weighted by their share of the rows, plus `alpha`
/// for each leaf.
pub fn prune(tree: &Tree, classes: usize, alpha: f64) -> Tree {
    let outputs = if classes == 2 { 1 } else { classes };
    // Children come after their parents, so they are met first.
    let (mut shares, mut costs) = (vec![Vec::new(); tree.node_count()], vec![0.0; tree.node_count()]);
    let mut is_leaf = vec![true; tree.node_count()];
    for node in (0..tree.node_count()).rev() {
        let (mut own, left) = (vec![0.0; outputs], tree.branch(node).map(|(_, left)| left));
        for child in left.into_iter().flat_map(|left| [left, left + 1]) {
            let part = tree.weight(child) / tree.weight(node);
            shares[child]
                .iter()
                .for_each(|&(output, share): &(u32, f64)| own[output as usize] += part * share);
        }
        if left.is_none() {
            tree.values(node).iter().for_each(|&(output, share)| own[output as usize] = share);
        }
        let squares = own.iter().map(|share| share * share).sum::<f64>()
            + if classes == 2 { (1.0 - own[0]).powi(2) } else { 0.0 };
        let as_leaf = (1.0 - squares) * tree.weight(node) / tree.weight(0) + alpha;
        let as_branch = left.map_or(f64::INFINITY, |left| costs[left] + costs[left + 1]);
        (is_leaf[node], costs[node]) = (as_leaf <= as_branch, as_leaf.min(as_branch));
        shares[node] = (0..).zip(own).filter(|&(_, share)| share > 0.0).collect();
    }
    let (mut pruned, mut open) = (Tree::new(tree.weight(0)), vec![(0, 0)]);
    while let Some((old, new)) = open.pop() {
        match tree.branch(old).filter(|_| !is_leaf[old]) {
            Some((branch, left)) => {
                let new_left = pruned.split(new, branch, [tree.weight(left), tree.weight(left + 1)]);
                open.extend([(left + 1, new_left + 1), (left, new_left)]);
            }
            None => pruned.set_values(new, shares[old].iter().copied()),
        }
    }
    pruned
}
