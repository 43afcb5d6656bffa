//! The growers' splits are checked against a search of every threshold, and the vector walk against the plain one.

use ndarray::Array2;
use rand::RngExt;

use super::cart::{BinnedColumns, CartGrower, CartOptions, CartProblem};
use super::histogram::{BinnedRows, Gradients, GrowthOptions, GrowthProblem, HistogramGrower, RowWeighting};
use super::partition::partition;
use super::vector_walk::VectorWalk;
use super::{FeatureType, RowCounts, ShapleySums, Tree};
use crate::base::{Context, SimdLevel};
use crate::compute::linalg::{Row, Rows};
use crate::compute::testing;

const ROWS: usize = 300;
const WIDTH: usize = 24;

/// Ties and missing values in the first columns, then many bins, and mostly zeros in the others. With each row's class and weight.
fn table(seed: u64) -> ([Rows; 2], Vec<usize>, Vec<f64>) {
    let mut random = testing::random(seed);
    let values = Array2::from_shape_fn((ROWS, WIDTH), |(_, column)| match column {
        0..2 if random.random_bool(0.2) => f64::NAN,
        4.. if random.random_bool(0.9) => 0.0,
        _ if column == 3 => f64::from(random.random_range(-80..80)) / 16.0,
        _ => f64::from(random.random_range(-20..20)) / 4.0,
    });
    let signal = |row: usize| values[[row, seed as usize % 8]];
    let targets = (0..ROWS)
        .map(|row| usize::from(random.random_bool(if signal(row) <= 0.0 { 0.1 } else { 0.6 })))
        .collect();
    let dense = Rows::from(values);
    ([testing::sparse(&dense), dense], targets, (0..ROWS).map(|_| random.random_range(0.5..2.0)).collect())
}

/// Checks that each split of the `tree` has the highest `merit` of its two sides, among those that leave `min_rows`.
fn assert_best_splits(tree: &Tree, matrix: &Rows, min_rows: usize, merit: impl Fn(&[usize]) -> f64) {
    let mut open = vec![(0, Vec::from_iter(0..ROWS))];
    while let Some((node, rows)) = open.pop() {
        let Some((branch, left)) = tree.branch(node) else { continue };
        let sides = |goes_right: &dyn Fn(usize) -> bool| -> (Vec<usize>, Vec<usize>) {
            rows.iter().partition(|&&row| !goes_right(row))
        };
        let own = sides(&|row| branch.goes_right(matrix.row(row).get(branch.feature)));
        assert!(own.0.len().min(own.1.len()) >= min_rows);
        for (column, cut, missing) in (0..WIDTH).flat_map(|column| {
            (-20..=20).flat_map(move |cut| [false, true].map(|missing| (column, cut, missing)))
        }) {
            let value = |row: usize| matrix.row(row).get(column);
            let other = sides(&|row| value(row) > f64::from(cut) / 4.0 || (missing && value(row).is_nan()));
            if other.0.len().min(other.1.len()) >= min_rows {
                assert!(merit(&other.0) + merit(&other.1) <= merit(&own.0) + merit(&own.1) + 1e-4);
            }
        }
        open.extend([(left, own.0), (left + 1, own.1)]);
    }
}

#[test]
fn cart_takes_the_best_split_in_both_storages() {
    for seed in 0..8 {
        let (matrices, targets, weights) = table(seed);
        for matrix in &matrices {
            let tree = Context::testing(2, |job| {
                let options = CartOptions {
                    max_depth: 4,
                    min_rows: 3,
                    features_per_split: WIDTH,
                    has_random_cuts: false,
                };
                let (columns, counts) = (
                    &BinnedColumns::<u32>::new(matrix, &[FeatureType::Number; WIDTH], job)?,
                    &RowCounts::new(ROWS, None),
                );
                let problem =
                    CartProblem { columns, classes: 2, targets: &targets, counts, options, level: job.simd };
                CartGrower::default().grow(&problem, &weights, &mut testing::random(0), |_, _| {}, job)
            });
            assert!(tree.leaf_count() > 5);
            assert_best_splits(&tree, matrix, 3, |rows| {
                let of = |class| {
                    rows.iter().filter(|&&row| targets[row] == class).map(|&row| weights[row]).sum::<f64>()
                };
                (of(0).powi(2) + of(1).powi(2)) / (of(0) + of(1))
            });
        }
    }
}

/// One tree for the probability 0.3, with the scores that growing it gave.
fn boosted(matrix: &Rows, types: &[FeatureType], targets: &[usize], weights: &[f64]) -> (Tree, Vec<f64>) {
    Context::testing(2, |job| {
        let (counts, mut gradients, mut grower) =
            (RowCounts::new(ROWS, None), Gradients::default(), HistogramGrower::default());
        let residuals: Vec<f32> = targets.iter().map(|&class| 0.3 - class as f32).collect();
        grower.rows[0] = (0..ROWS as u32).collect();
        gradients.set(
            &residuals,
            &RowWeighting::new(weights, &counts, 1.0),
            0.0,
            &counts,
            &grower.rows[0],
            job,
        )?;
        let options = GrowthOptions {
            max_leaves: 12,
            max_depth: 9,
            min_rows: 4,
            penalty: 1.0,
            rate: 1.0,
            directions: &[],
        };
        let (rows, mut scores) = (&BinnedRows::new(matrix, types, job)?, vec![0.0; ROWS]);
        let problem = GrowthProblem {
            rows,
            counts: &counts,
            options: &options,
            gradients: &gradients,
            weights: None,
            is_drawn: &[],
            output: 0,
        };
        Ok((grower.grow(&problem, &mut scores, job)?, scores))
    })
}

#[test]
fn histograms_give_the_best_split_and_the_newton_step_in_both_storages() {
    for seed in 0..8 {
        let (matrices, targets, weights) = table(seed);
        let sums = |rows: &[usize]| {
            let gradient: f64 = rows.iter().map(|&row| weights[row] * (0.3 - targets[row] as f64)).sum();
            (gradient, 1.0 + 0.21 * rows.iter().map(|&row| weights[row]).sum::<f64>())
        };
        for matrix in &matrices {
            let (tree, scores) = boosted(matrix, &[FeatureType::Number; WIDTH], &targets, &weights);
            assert_eq!(tree.leaf_count(), 12);
            assert_best_splits(&tree, matrix, 4, |rows| sums(rows).0.powi(2) / sums(rows).1);
            for leaf in tree.leaves() {
                let rows = Vec::from_iter((0..ROWS).filter(|&row| tree.leaf_of(matrix.row(row)) == leaf));
                let (gradient, hessian) = sums(&rows);
                assert!(rows.iter().all(|&row| scores[row] == tree.values(leaf)[0].1));
                assert!(
                    (tree.values(leaf)[0].1 + gradient / hessian).abs() < 1e-6
                        && tree.weight(leaf) == rows.len() as f64
                );
            }
        }
    }
}

#[test]
fn the_vector_walk_reaches_the_same_leaves_at_every_level() {
    for seed in 0..8 {
        let ([_, dense], targets, weights) = table(seed);
        let as_levels =
            |(at, &value): (usize, &f64)| if at % WIDTH % 4 == 1 { (value + 5.0).floor() } else { value };
        let values =
            Array2::from_shape_vec((ROWS, WIDTH), dense.stored().iter().enumerate().map(as_levels).collect())
                .unwrap();
        let types = Vec::from_iter(
            (0..WIDTH).map(|at| if at % 4 == 1 { FeatureType::Category(10) } else { FeatureType::Number }),
        );
        let matrix = Rows::from(values);
        let (tree, scores) = boosted(&matrix, &types, &targets, &weights);
        assert!((0..ROWS).all(|row| scores[row] == tree.values(tree.leaf_of(matrix.row(row)))[0].1));
        let walk = VectorWalk::new(&[tree]).unwrap();
        for (matrix, level) in [testing::sparse(&matrix), matrix]
            .iter()
            .flat_map(|own| SimdLevel::all().into_iter().map(move |level| (own, level)))
        {
            let mut sums = vec![0.0; ROWS];
            walk.add(level, matrix, 0, 1, 1, &mut sums);
            assert_eq!(sums, scores);
        }
    }
}

#[test]
fn a_partition_keeps_the_order_on_any_number_of_threads() {
    let goes_right = |item: u32| super::scramble(item.into()).is_multiple_of(3);
    let (left, right): (Vec<u32>, Vec<u32>) = (0..100_000).partition(|&item| !goes_right(item));
    for threads in [1, 3] {
        let mut items = Vec::from_iter(0..100_000);
        let count = Context::testing(threads, |job| partition(&mut items, &mut Vec::new(), goes_right, job));
        assert!(items[..count] == left && items[count..] == right);
    }
}

/// The tree's mean output for a `row`, of which only the features in the set `known` are followed.
fn mean_given(tree: &Tree, node: usize, row: Row, known: &dyn Fn(usize) -> bool) -> f64 {
    let Some((branch, left)) = tree.branch(node) else { return tree.values(node)[0].1 };
    if known(branch.feature) {
        return mean_given(tree, left + usize::from(branch.goes_right(row.get(branch.feature))), row, known);
    }
    let part = |child: usize| tree.weight(child) / tree.weight(node) * mean_given(tree, child, row, known);
    part(left) + part(left + 1)
}

#[test]
fn shapley_values_are_those_of_a_sum_over_all_subsets() {
    for seed in 0..4 {
        let (matrices, targets, weights) = table(seed);
        for matrix in &matrices {
            let (tree, _) = boosted(matrix, &[FeatureType::Number; WIDTH], &targets, &weights);
            let (mut sums, owners) = (vec![0.0; 19 * WIDTH], Vec::from_iter(0..WIDTH));
            Context::testing(1, |job| {
                let mut out =
                    ShapleySums { matrix, first_row: 0, owners: &owners, sums: &mut sums, width: WIDTH };
                tree.add_shapley_values(|leaf| tree.values(leaf)[0].1, &mut out, job)
            });
            let is_used = |&feature: &usize| tree.branches().iter().any(|(_, own, _)| own.feature == feature);
            let used: Vec<usize> = (0..WIDTH).filter(is_used).collect();
            let factorial = |count: usize| (1..=count).product::<usize>() as f64;
            for (row, found) in sums.chunks(WIDTH).enumerate() {
                let mean = |set: usize| {
                    mean_given(&tree, 0, matrix.row(row), &|own| {
                        set >> used.binary_search(&own).unwrap() & 1 == 1
                    })
                };
                let means: Vec<f64> = (0..1 << used.len()).map(mean).collect();
                for (at, &feature) in used.iter().enumerate() {
                    let term = |set: usize| {
                        let size = set.count_ones() as usize;
                        factorial(size)
                            * factorial(used.len() - size - 1)
                            * (means[set | 1 << at] - means[set])
                    };
                    let sum: f64 = (0..means.len()).filter(|set| set >> at & 1 == 0).map(term).sum();
                    assert!((found[feature] - sum / factorial(used.len())).abs() < 1e-9);
                }
            }
        }
    }
}
