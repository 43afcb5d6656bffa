//! Pairwise coupling, as in LIBSVM: the second method of Wu, Lin and Weng (2004). Given rᵢⱼ = P(i | i or j),
//!
//! ```text
//! minimise  Σᵢ Σⱼ (rⱼᵢpᵢ − rᵢⱼpⱼ)² = 2pᵀQp   subject to  Σpᵢ = 1
//! ```
//!
//! The solution has no negative entry, and is a multiple of (Q + 11ᵀ)⁻¹1, a matrix that is definite even where Q is not.

use ndarray::{Array2, ArrayViewMut1};

/// Pairwise probabilities are clipped this far from 0 and 1, as in LIBSVM.
pub const MIN_PROBABILITY: f64 = 1e-7;

pub fn pair_count(classes: usize) -> usize {
    classes * (classes - 1) / 2
}

/// The earlier and the later class of each one-vs-one output. A larger output favours the later class.
pub fn pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..classes).flat_map(move |earlier| (earlier + 1..classes).map(move |later| (earlier, later)))
}

/// Selects the `outputs` of the pairs that include each row's true class, with a column for each opponent. The true
/// class's own column is 0.
pub fn of_true_classes(
    outputs: &Array2<f64>,
    classes: usize,
    target: impl Fn(usize) -> usize,
) -> Array2<f64> {
    Array2::from_shape_fn((outputs.nrows(), classes), |(row, opponent)| {
        let (earlier, later) = (target(row).min(opponent), target(row).max(opponent));
        if earlier == later || later >= classes {
            return 0.0;
        }
        outputs[[row, pair_count(classes) - pair_count(classes - earlier) + (later - earlier - 1)]]
    })
}

/// Fills `p` from each of the [`pairs`]' probability of its later class. It allocates nothing once `q` has grown.
pub fn couple(of_later: impl Iterator<Item = f64>, mut p: ArrayViewMut1<f64>, q: &mut Vec<f64>) {
    let classes = p.len();
    q.clear();
    q.resize(classes * classes, 1.0);
    for ((i, j), r_ji) in pairs(classes).zip(of_later) {
        let r_ji = r_ji.clamp(MIN_PROBABILITY, 1.0 - MIN_PROBABILITY);
        let r_ij = 1.0 - r_ji;
        q[i * classes + i] += r_ji * r_ji;
        q[j * classes + j] += r_ij * r_ij;
        q[i * classes + j] -= r_ij * r_ji;
    }
    // Gaussian elimination on the upper triangle.
    p.fill(1.0);
    for i in 0..classes {
        let (pivot, below) = q[i * classes..].split_at_mut(classes);
        for (j, row) in (i + 1..).zip(below.chunks_mut(classes)) {
            let factor = pivot[j] / pivot[i];
            row[j..].iter_mut().zip(&pivot[j..]).for_each(|(entry, above)| *entry -= factor * above);
            p[j] -= factor * p[i];
        }
    }
    for (i, row) in q.chunks(classes).enumerate().rev() {
        p[i] = (p[i] - (i + 1..classes).map(|j| row[j] * p[j]).sum::<f64>()) / row[i];
    }
    p.mapv_inplace(|probability| probability.max(0.0));
    p /= p.sum();
}

#[cfg(test)]
mod tests {
    use ndarray::Array1;
    use rand::RngExt;

    use super::*;
    use crate::compute::testing;

    #[test]
    fn pairs_that_agree_give_back_their_probabilities() {
        let (wanted, mut found) = (ndarray::array![0.7, 1e-5, 0.2, 0.09999], Array1::zeros(4));
        couple(pairs(4).map(|(i, j)| wanted[j] / (wanted[i] + wanted[j])), found.view_mut(), &mut Vec::new());
        assert!((found / wanted - 1.0).abs().sum() < 1e-9);
    }

    #[test]
    fn the_gradient_is_the_same_for_every_class() {
        let mut random = testing::random(1);
        for classes in [3, 5, 26] {
            let r: Vec<f64> = pairs(classes).map(|_| random.random_range(0.1..1.0_f64).powi(5)).collect();
            let (mut p, mut gradient) = (Array1::zeros(classes), vec![0.0; classes]);
            couple(r.iter().copied(), p.view_mut(), &mut Vec::new());
            for ((i, j), r_ji) in pairs(classes).zip(r) {
                let residual = r_ji * p[i] - (1.0 - r_ji) * p[j];
                gradient[i] += residual * r_ji;
                gradient[j] -= residual * (1.0 - r_ji);
            }
            assert!(gradient.iter().all(|own| (own - gradient[0]).abs() < 1e-12));
            assert!(p.iter().all(|&probability| probability > 0.0) && (p.sum() - 1.0).abs() < 1e-12);
        }
    }

    #[test]
    fn a_row_keeps_the_outputs_of_its_own_pairs() {
        let names: Vec<f64> = pairs(4).map(|(earlier, later)| (10 * later + earlier) as f64).collect();
        let own = of_true_classes(&Array2::from_shape_fn((2, 6), |(_, at)| names[at]), 4, |row| 2 * row + 1);
        assert_eq!(own, ndarray::array![[10.0, 0.0, 21.0, 31.0], [30.0, 31.0, 32.0, 0.0]]);
    }
}
