//! A tree as one rule for each leaf, in the user's units and in the words of `filter`.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::base::wording::format_number;
use crate::base::{Job, MemoryAllowance, Result};
use crate::compute::trees::{Branch, SplitRule, Tree};
use crate::data::{Column, encoded_width};
use crate::report::Table;
use crate::steps::learn::ReportContext;

/// The values of one feature that reach a node.
#[derive(Clone)]
struct Allowed {
    above: f64,
    up_to: f64,
    /// If some split sent the node's rows right. Otherwise they have any level but the `excluded`.
    levels: Option<Vec<u32>>,
    excluded: Vec<u32>,
    missing: bool,
}

impl Allowed {
    const ANY: Self = Self {
        above: f64::NEG_INFINITY,
        up_to: f64::INFINITY,
        levels: None,
        excluded: Vec::new(),
        missing: true,
    };

    fn narrow(&mut self, branch: Branch, is_right: bool) {
        self.missing &= branch.missing_goes_right == is_right;
        match (branch.rule, is_right) {
            (SplitRule::Above(threshold), true) => self.above = self.above.max(threshold),
            (SplitRule::Above(threshold), false) => self.up_to = self.up_to.min(threshold),
            (SplitRule::Among(levels), true) => {
                self.levels.get_or_insert_with(|| levels.into()).retain(|level| levels.contains(level))
            }
            (SplitRule::Among(levels), false) => self.excluded.extend(levels),
        }
    }

    /// `unscale` gives a threshold in the user's units, if it has any.
    fn to_text(&self, column: &Column, unscale: Option<(f64, f64)>, may_be_missing: bool) -> String {
        let name = if unscale.is_some() {
            word(&column.name)
        } else {
            format!("transformed({})", word(&column.name))
        };
        let (slope, offset) = unscale.unwrap_or((1.0, 0.0));
        // Twelve digits drop the rounding of a midpoint and of the scaling.
        let number =
            |cut: f64| format_number(format!("{:.11e}", (cut - offset) / slope).parse().unwrap_or(cut));
        let list = |levels: &[u32]| {
            let mut levels = levels.to_vec();
            levels.sort_unstable();
            levels
                .iter()
                .filter_map(|&level| column.level(level.into()))
                .map(word)
                .collect::<Vec<_>>()
                .join(", ")
        };
        let mut tests = Vec::new();
        match &self.levels {
            Some(levels) => {
                let own: Vec<u32> =
                    levels.iter().copied().filter(|level| !self.excluded.contains(level)).collect();
                if own.is_empty() {
                    return format!("{name} is missing");
                }
                tests.push(format!("{name} in [{}]", list(&own)))
            }
            None if !self.excluded.is_empty() => {
                tests.push(format!("{name} not in [{}]", list(&self.excluded)))
            }
            None if self.above == f64::INFINITY => return format!("{name} is missing"),
            None => {}
        }
        tests.extend(self.above.is_finite().then(|| format!("{name} > {}", number(self.above))));
        tests.extend(self.up_to.is_finite().then(|| format!("{name} <= {}", number(self.up_to))));
        match tests.join(" and ") {
            tests if tests.is_empty() => format!("{name} is not missing"),
            tests if self.missing && may_be_missing => format!("({tests} or {name} is missing)"),
            tests => tests,
        }
    }
}

/// A name or a level, quoted unless it is plain.
fn word(text: &str) -> String {
    let is_plain = text.starts_with(char::is_alphabetic)
        && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    if is_plain { text.into() } else { format!("\"{}\"", text.replace('"', "\"\"")) }
}

/// The slope and the offset by which the steps before the tree scaled a column, if that is all that they did.
fn scaling(columns: &[Column], feature: usize, context: &ReportContext) -> Option<(f64, f64)> {
    let (mut weights, at) = (vec![0.0; context.names.len()], encoded_width(&columns[..feature]));
    weights[at] = 1.0;
    let offset = (context.unscale)(&mut weights);
    let is_alone =
        weights.iter().enumerate().all(|(other, weight)| other == at || *weight == 0.0 || weight.is_nan());
    (is_alone && weights[at] > 0.0 && offset.is_finite()).then_some((weights[at], offset))
}

pub fn table(
    tree: &Tree,
    columns: &[Column],
    had_missing: &[usize],
    context: &ReportContext,
    job: &Job,
) -> Result<Table> {
    let (mut scalings, mut allowance, mut bytes) = (HashMap::new(), MemoryAllowance::default(), 0);
    let (mut rules, mut open) = (Vec::new(), vec![(0, IndexMap::<usize, Allowed>::new())]);
    while let Some((node, allowed)) = open.pop() {
        job.checkpoint()?;
        if let Some((branch, left)) = tree.branch(node) {
            for is_right in [true, false] {
                let mut own = allowed.clone();
                own.entry(branch.feature).or_insert(Allowed::ANY).narrow(branch, is_right);
                open.push((left + usize::from(is_right), own));
            }
            continue;
        }
        let test = |(&feature, allowed): (&usize, &Allowed)| {
            let unscale = *scalings.entry(feature).or_insert_with(|| match columns[feature].levels() {
                Some(_) => Some((1.0, 0.0)),
                None => scaling(columns, feature, context),
            });
            allowed.to_text(&columns[feature], unscale, had_missing.contains(&feature))
        };
        let rule = allowed.iter().map(test).collect::<Vec<_>>().join(" and ");
        bytes += 400 + 3 * rule.len();
        allowance.cover(bytes, "the rules of the tree", job)?;
        rules.push((node, rule));
    }
    // With two classes the positive one's share is shown, and otherwise the largest.
    let main = |leaf: usize| {
        let (output, share) =
            tree.values(leaf).iter().copied().rev().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        (context.classes.score_column_name(output as usize), share)
    };
    let table = Table::new()
        .with_column("rule", rules.iter().map(|(_, rule)| rule))
        .with_column("rows", rules.iter().map(|&(leaf, _)| tree.weight(leaf)));
    let shares = rules.iter().map(|&(leaf, _)| main(leaf).1);
    Ok(match context.classes.positive {
        Some(_) => table.with_column("prevalence", shares),
        None => table
            .with_column("class", rules.iter().map(|&(leaf, _)| main(leaf).0))
            .with_column("share", shares),
    })
}
