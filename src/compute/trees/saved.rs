//! Trees in a model file.

use super::{Branch, FeatureType, SplitRule, Tree, TreeSum};
use crate::base::Result;
use crate::persist::{SavedSplitRule, SavedTree, SavedTreeSum, require};

impl TreeSum {
    pub fn save(&self) -> SavedTreeSum {
        SavedTreeSum { trees: self.trees.iter().map(save_tree).collect(), biases: self.biases.clone() }
    }

    /// Checks it against the `types` of the features and the number of `outputs`.
    pub fn restore(saved: SavedTreeSum, types: &[FeatureType], outputs: usize) -> Result<Self> {
        require(saved.biases.len() == outputs && saved.biases.iter().all(|bias| bias.is_finite()))?;
        let trees = saved.trees.iter().map(|tree| restore_tree(tree, types, outputs));
        Ok(Self::new(trees.collect::<Result<_>>()?, saved.biases))
    }
}

fn save_tree(tree: &Tree) -> SavedTree {
    let split = |(node, branch, _): (usize, Branch, usize)| {
        let rule = match branch.rule {
            SplitRule::Above(threshold) => SavedSplitRule::Above(threshold),
            SplitRule::Among(levels) => SavedSplitRule::Among(levels.into()),
        };
        (node, branch.feature, rule, branch.missing_goes_right)
    };
    SavedTree {
        splits: tree.branches().into_iter().map(split).collect(),
        weights: (0..tree.node_count()).map(|node| tree.weight(node)).collect(),
        leaves: tree.leaves().map(|leaf| tree.values(leaf).into()).collect(),
    }
}

fn restore_tree(saved: &SavedTree, types: &[FeatureType], outputs: usize) -> Result<Tree> {
    let SavedTree { splits, weights, leaves } = saved;
    require(weights.len() == 2 * splits.len() + 1 && leaves.len() == splits.len() + 1)?;
    require(weights.iter().all(|weight| (0.0..f64::INFINITY).contains(weight)))?;
    let mut tree = Tree::new(weights[0]);
    for (&(node, feature, ref rule, missing_goes_right), weights) in splits.iter().zip(weights[1..].chunks(2))
    {
        require(node < tree.node_count() && tree.branch(node).is_none())?;
        let (rule, fits) = match (rule, types.get(feature)) {
            (&SavedSplitRule::Above(threshold), found) => (
                SplitRule::Above(threshold),
                found == Some(&FeatureType::Number) && threshold > f64::NEG_INFINITY,
            ),
            (SavedSplitRule::Among(levels), found) => {
                let has = |&level: &u32| matches!(found, Some(&FeatureType::Category(count)) if (level as usize) < count);
                let is_category = matches!(found, Some(FeatureType::Category(_)));
                (
                    SplitRule::Among(levels),
                    is_category && levels.is_sorted_by(|a, b| a < b) && levels.iter().all(has),
                )
            }
        };
        require(fits)?;
        tree.split(node, Branch { feature, rule, missing_goes_right }, [weights[0], weights[1]]);
    }
    for (leaf, values) in tree.leaves().collect::<Vec<_>>().into_iter().zip(leaves) {
        require(values.iter().all(|&(output, value)| (output as usize) < outputs && value.is_finite()))?;
        require(values.is_sorted_by(|a, b| a.0 < b.0))?;
        tree.set_values(leaf, values.iter().copied());
    }
    Ok(tree)
}
