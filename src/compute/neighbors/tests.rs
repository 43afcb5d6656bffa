//! Every kind of search against sorting every distance.

use std::sync::Mutex;

use ndarray::{Array1, ArrayView1};

use super::*;
use crate::base::{Context, SimdLevel};
use crate::compute::linalg::Rows;
use crate::compute::testing;

/// Every other row, nearest first.
fn sorted(matrix: &Array2<f64>, query: usize) -> Vec<(f64, usize)> {
    let distance = |row| matrix.row(row).iter().zip(matrix.row(query)).map(|(x, y)| (x - y).powi(2)).sum();
    let mut others: Vec<(f64, usize)> =
        (0..matrix.nrows()).filter(|&row| row != query).map(|row| (distance(row), row)).collect();
    others.sort_by(|a, b| a.0.total_cmp(&b.0));
    others
}

/// Calls `check` with awkward matrices in each storage and at each level, some queries, and their sorted rows.
fn for_all(check: impl Fn(&Distance, &[usize], &[Vec<(f64, usize)>], usize, &Job) -> Result<()> + Sync) {
    let mut random = testing::random(6);
    for (size, dimensions, k) in [(2, 1, 1), (70, 2, 5), (1100, 3, 7), (257, 16, 3), (130, 50, 129)] {
        let smooth = testing::matrix(&mut random, size, dimensions);
        let tied = smooth.mapv(|x| (3.0 * x).round());
        let [far, further] = [1e7, 1e200].map(|outlier| {
            let mut matrix = smooth.clone();
            matrix[[0, 0]] = outlier;
            matrix
        });
        let thin = smooth.mapv(|x| if x.abs() < 0.9 { 0.0 } else { x });
        let queries: Vec<usize> = (1..size).rev().step_by(size.div_ceil(30)).collect();
        for matrix in [&tied + 1.7e9, &tied * 0.0, &smooth * 1e-100, tied, far, further, smooth, thin] {
            let wanted: Vec<_> = queries.iter().map(|&query| sorted(&matrix, query)).collect();
            // Powers of two, so that the distances are still exactly those above.
            let slopes = Array1::from_shape_fn(dimensions, |column| [1.0, 1024.0, 0.25][column % 3]);
            let (dense, slopes) = (Rows::from(matrix / &slopes), slopes.to_vec());
            for rows in [testing::sparse(&dense), dense] {
                for level in SimdLevel::all() {
                    println!("{size} × {dimensions}, {}", level.name());
                    Context::testing(2, |job| {
                        check(&Distance::new(level, rows.clone(), &slopes, job)?, &queries, &wanted, k, job)
                    });
                }
            }
        }
    }
}

fn indexes<'a>(distances: &'a Distance, members: Vec<usize>, job: &Job) -> Result<Vec<NeighborIndex<'a>>> {
    let tree = (distances.matrix.width() <= distance::NARROW)
        .then(|| KdTree::new(distances, &members, job))
        .transpose()?;
    Ok(tree
        .map(NeighborIndex::KdTree)
        .into_iter()
        .chain([NeighborIndex::BruteForce(BruteForce::new(distances, members, job)?)])
        .collect())
}

#[test]
fn a_tree_and_brute_force_find_the_nearest_members_at_the_same_distances() {
    for_all(|distances, queries, sorted, k, job| {
        for step in [1, 3] {
            for index in indexes(distances, (0..distances.rows()).step_by(step).collect(), job)? {
                let found = index.nearest(queries, k, job)?;
                for ((&query, sorted), found) in queries.iter().zip(sorted).zip(found.rows()) {
                    let members = sorted.iter().filter(|(_, row)| row % step == 0);
                    let wanted = members.map(|&(_, row)| distances.closest(query, &[row], Neighbor::NONE));
                    let wanted: Vec<_> = wanted.chain(std::iter::repeat(Neighbor::NONE)).take(k).collect();
                    assert_eq!(found.to_vec(), wanted);
                }
            }
        }
        Ok(())
    });
}

#[test]
fn a_radius_search_includes_every_row_at_exactly_the_radius() {
    for_all(|distances, queries, sorted, _, job| {
        let (mut balls, mut wanted) = (Vec::new(), Vec::new());
        for (&query, sorted) in queries.iter().zip(sorted) {
            balls.push((query, distances.closest(query, &[sorted[0].1], Neighbor::NONE).distance));
            wanted.extend(sorted.iter().filter(|other| other.0 == sorted[0].0).map(|other| (query, other.1)));
        }
        wanted.sort_unstable();
        for index in indexes(distances, (0..distances.rows()).collect(), job)? {
            let found = Mutex::new(Vec::new());
            index.within(&balls, &|query, row| found.lock().unwrap().push((query, row)), job)?;
            let mut found = found.into_inner().unwrap();
            found.sort_unstable();
            assert!(found == wanted);
        }
        Ok(())
    });
}

#[test]
fn a_search_stops_early_only_where_enough_neighbours_are_in_the_majority() {
    for_all(|distances, queries, sorted, k, job| {
        let (majority, enough): (Vec<bool>, _) =
            ((0..distances.rows()).map(|row| row % 3 > 0).collect(), k.div_ceil(2));
        let found = distances.nearest_until(queries, k, &majority, enough, job)?;
        for ((&query, sorted), found) in queries.iter().zip(sorted).zip(found.rows()) {
            let found: Vec<usize> = found.iter().map(|neighbor| neighbor.row).collect();
            let wanted: Vec<usize> = sorted[..k].iter().map(|&(_, row)| row).collect();
            let has_enough = |rows: &[usize]| rows.iter().filter(|&&row| majority[row]).count() >= enough;
            assert!(found == wanted || majority[query] && has_enough(&found) && has_enough(&wanted));
        }
        Ok(())
    });
}

#[test]
fn a_tree_passes_over_the_majority_only_where_that_changes_no_vote() {
    let matrix = testing::matrix(&mut testing::random(7), 3000, 2).mapv(|x| (40.0 * x).round());
    let majority: Vec<bool> = (0..3000).map(|row| matrix[[row, 0]] < 10.0 + (row % 20) as f64).collect();
    let all: Vec<usize> = (0..3000).collect();
    let [found, exact] = Context::testing(2, |job| {
        let distances = Distance::new(job.simd, matrix.clone().into(), &[1.0; 2], job)?;
        Ok([distances.nearest_until(&all, 5, &majority, 3, job)?, distances.nearest(&all, 5, job)?])
    });
    assert_ne!(found, exact);
    for (query, (found, exact)) in found.rows().into_iter().zip(exact.rows()).enumerate() {
        let has_enough =
            |list: ArrayView1<Neighbor>| list.iter().filter(|own| majority[own.row]).count() >= 3;
        assert!(found == exact || majority[query] && has_enough(found) && has_enough(exact));
    }
}

#[test]
fn a_distance_has_the_same_bits_either_way_round_in_any_storage_at_any_level() {
    for width in [1, 16, 17, 32, 100] {
        let dense = Rows::from(testing::matrix(&mut testing::random(2), 2, width).mapv(|x| x.max(0.0)));
        let mut found = Vec::new();
        for (rows, level) in [testing::sparse(&dense), dense]
            .iter()
            .flat_map(|rows| SimdLevel::all().into_iter().map(move |level| (rows, level)))
        {
            let distances =
                Context::testing(1, |job| Distance::new(level, rows.clone(), &vec![0.3; width], job));
            found.extend([0, 1].map(|query| distances.closest(query, &[1 - query], Neighbor::NONE).distance));
        }
        assert!(found.iter().all(|&distance| distance == found[0]));
    }
}
