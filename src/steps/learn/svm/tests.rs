//! The solver's answers against the KKT conditions, which are recomputed here from the definitions.

use rand::RngExt;

use super::problem::{BinaryProblem, StopReason, SvmSolution};
use super::solver::SvmSolver;
use crate::base::{Context, Result, SimdLevel};
use crate::compute::kernel::{Kernel, KernelSpace};
use crate::compute::linalg::Centre;
use crate::compute::simd::AlignedBuffer;
use crate::compute::testing;
use crate::data::{Classes, Column, Features, Origin, TrainingSet, pick};

const TOLERANCE: f64 = 1e-3;

/// Synthetic rows around a curved boundary, of which a fraction `noise` is on the wrong side.
fn set(
    seed: u64,
    (rows, columns): (usize, usize),
    noise: f64,
    place: impl Fn(usize, f64) -> f64 + Sync,
) -> TrainingSet {
    let mut random = testing::random(seed);
    let matrix = testing::matrix(&mut random, rows, columns);
    let side = |row: usize| matrix[[row, 0]] + matrix[[row, columns - 1]].powi(2) > 0.6;
    let targets = (0..rows)
        .map(|row| if row < 2 { row } else { usize::from(side(row) != random.random_bool(noise)) })
        .collect();
    let fill = |row: usize, out: &mut [f64]| {
        out.iter_mut().zip(matrix.row(row)).for_each(|(out, &x)| *out = place(row, x))
    };
    TrainingSet {
        features: Context::testing(1, |job| {
            Features::build(vec![Column::number("x"); columns], rows, job, fill)
        }),
        classes: Classes { names: vec!["no".into(), "yes".into()], positive: Some(1) },
        targets,
        weights: (0..rows).map(|_| [1.0, 1.0, 0.3, 4.0][random.random_range(0..4)]).collect(),
        all_classes: Default::default(),
        unscaled: None,
        is_scaled: true,
        minority: 1,
        times: None,
        counts: None,
        is_resampled: false,
        splitter: crate::split::default_splitter(),
        group_ids: (0..rows).collect(),
        origins: (0..rows).map(|row| Origin::new(row, None)).collect(),
    }
}

#[derive(Clone, Copy)]
struct Setup {
    level: SimdLevel,
    kernel: Kernel,
    c: f64,
    tolerance: f64,
    threads: usize,
    cache_bytes: usize,
}

impl Setup {
    fn new(kernel: Kernel, c: f64) -> Self {
        Self {
            level: SimdLevel::choose(""),
            kernel,
            c,
            tolerance: TOLERANCE,
            threads: 1,
            cache_bytes: 1 << 30,
        }
    }

    fn solve(self, set: &TrainingSet) -> Result<SvmSolution> {
        Ok(self.solve_path(&[self.c], set)?.swap_remove(0))
    }

    fn solve_path(self, path: &[f64], set: &TrainingSet) -> Result<Vec<SvmSolution>> {
        let space = KernelSpace::new(
            self.kernel,
            Centre::origin(set.features.columns.len(), set.features.matrix().is_sparse()),
        );
        let rows = set.by_class().concat();
        let signs = rows.iter().map(|&row| 2.0 * set.targets[row] as f64 - 1.0).collect();
        let pair = BinaryProblem { signs, weights: pick(&set.weights, &rows), rows };
        Context::testing(self.threads, |job| {
            let solver =
                SvmSolver::new(self.level, &space, set, path, self.tolerance, self.cache_bytes, job)?;
            Ok(solver.solve(&pair, &mut AlignedBuffer::default(), job))
        })
    }

    fn solve_and_check(self, set: &TrainingSet) -> SvmSolution {
        self.check(self.solve(set).unwrap(), set)
    }

    fn check(self, solution: SvmSolution, set: &TrainingSet) -> SvmSolution {
        let case =
            format!("{:?} c={} {:?} {}", self.kernel, self.c, set.features.matrix().dim(), self.level.name());
        assert!(solution.stop_reason == StopReason::Converged, "{case}");
        let mut beta = vec![0.0; set.rows()];
        solution.support.iter().for_each(|support| beta[support.row] = support.beta);
        let total: f64 = beta.iter().map(|beta| beta.abs()).sum();
        assert!(beta.iter().sum::<f64>().abs() <= 1e-11 * total, "{case}");

        let (mut top, mut bottom, mut objective) = (f64::NEG_INFINITY, f64::INFINITY, total);
        for (row, &beta) in beta.iter().enumerate() {
            let (sign, limit) = (2.0 * set.targets[row] as f64 - 1.0, self.c * set.weights[row]);
            let value = |other| self.kernel.reference(set.features.row(row), set.features.row(other));
            let sum: f64 = solution.support.iter().map(|support| support.beta * value(support.row)).sum();
            assert!((0.0..=limit).contains(&(sign * beta)), "{case}");
            if beta < (sign * limit).max(0.0) {
                top = top.max(sign - sum);
            }
            if beta > (sign * limit).min(0.0) {
                bottom = bottom.min(sign - sum);
            }
            objective -= beta * sum / 2.0;
        }
        assert!(top - bottom < self.tolerance, "{case}: the gap is {}", top - bottom);
        assert!((top - self.tolerance..=bottom + self.tolerance).contains(&solution.bias), "{case}");
        assert!((solution.objective - objective).abs() <= 1e-4 * objective.abs(), "{case}");
        solution
    }
}

#[test]
fn random_problems_meet_the_kkt_conditions_at_every_level() {
    let mut random = testing::random(8);
    for seed in 0..24 {
        let shape = (random.random_range(2..250), [1, 3, 14, 40][random.random_range(0..4)]);
        let gamma = random.random_range(0.3..5.0) / shape.1 as f64;
        let kernel = [
            Kernel::Linear,
            Kernel::Rbf { gamma },
            Kernel::Rbf { gamma: 4.0 * gamma },
            Kernel::Poly { gamma, coef0: 1.0, degree: 3 },
            Kernel::Poly { gamma, coef0: -0.5, degree: 2 },
            Kernel::Sigmoid { gamma, coef0: -0.3 },
        ][seed % 6];
        let c = [0.01, 1.0, 30.0][random.random_range(0..3)];
        // Every other problem is on a coarse grid, so that it has ties and duplicates.
        let set = set(seed as u64, shape, 0.1, |_, x| if seed / 6 % 2 == 0 { x } else { (2.0 * x).round() });
        for level in SimdLevel::all() {
            Setup { level, ..Setup::new(kernel, c) }.solve_and_check(&set);
        }
    }
}

#[test]
fn large_problems_give_the_same_bits_at_any_cache_size_and_thread_count() {
    for (kernel, shape) in [
        (Kernel::Rbf { gamma: 1.0 }, (5000, 3)),
        (Kernel::Rbf { gamma: 0.01 }, (2600, 200)),
        (Kernel::Poly { gamma: 0.1, coef0: 1.0, degree: 2 }, (2500, 20)),
        (Kernel::Linear, (2500, 5)),
    ] {
        let (set, setup) = (set(1, shape, 0.02, |_, x| x), Setup::new(kernel, 2.0));
        let bits = |solution: SvmSolution| {
            solution.support.iter().map(|s| (s.row, s.beta.to_bits(), s.score.to_bits())).collect::<Vec<_>>()
        };
        let first = bits(setup.solve_and_check(&set));
        for (threads, cache_bytes) in [(3, 0), (2, 2 << 20)] {
            assert!(
                first == bits(Setup { threads, cache_bytes, ..setup }.solve(&set).unwrap()),
                "{kernel:?}"
            );
        }
    }
}

/// Working sets are then drawn from some of the rows, and large parts keep their own residuals.
#[test]
fn many_rows_of_overlapping_classes_meet_the_kkt_conditions() {
    Setup { threads: 2, ..Setup::new(Kernel::Rbf { gamma: 0.5 }, 1.0) }.solve_and_check(&set(
        2,
        (9000, 3),
        0.2,
        |_, x| x,
    ));
}

#[test]
fn every_point_of_a_path_meets_the_kkt_conditions_with_the_same_bits_at_any_cache_size() {
    let (rbf, poly) = (Kernel::Rbf { gamma: 0.1 }, Kernel::Poly { gamma: 0.1, coef0: 1.0, degree: 2 });
    // The first path passes from single to double precision.
    for (kernel, shape, path) in [
        (Kernel::Rbf { gamma: 0.002 }, (300, 15), &[1e-3, 1.0, 1.0, 1e5, 2e5][..]),
        (rbf, (2300, 20), &[0.1, 0.7, 5.0]),
        (poly, (1200, 20), &[0.01, 0.1]),
        (Kernel::Linear, (300, 5), &[0.001, 0.03, 10.0]),
    ] {
        let (set, setup) = (set(7, shape, 0.05, |_, x| x), Setup::new(kernel, 1.0));
        let uncached = Setup { threads: 3, cache_bytes: 0, ..setup }.solve_path(path, &set).unwrap();
        for ((&c, solution), uncached) in path.iter().zip(setup.solve_path(path, &set).unwrap()).zip(uncached)
        {
            let solution = Setup { c, ..setup }.check(solution, &set);
            assert_eq!((solution.bias, solution.objective), (uncached.bias, uncached.objective));
        }
    }
}

/// Balanced classes and a tiny C leave no free variable, and then w₀ is the middle of a wide range.
#[test]
fn a_warm_start_leaves_no_variable_just_off_its_bound() {
    let mut balanced = set(9, (40, 3), 0.0, |_, x| x);
    (balanced.targets, balanced.weights) = ((0..40).map(|row| row % 2).collect(), vec![0.7; 40]);
    let (setup, path) = (Setup::new(Kernel::Rbf { gamma: 1.0 }, 1.0), [1e-4, 3e-4, 7e-4, 0.011]);
    for (&c, warm) in path.iter().zip(setup.solve_path(&path, &balanced).unwrap()) {
        assert!(warm.support.len() == 40 && warm.support.iter().all(|own| own.beta.abs() == 0.7 * c));
        assert!((warm.bias - Setup { c, ..setup }.solve(&balanced).unwrap().bias).abs() < 1e-6);
    }
}

#[test]
fn sparse_rows_meet_the_kkt_conditions() {
    for (shape, density) in [((150, 30), 0.3), ((300, 400), 0.01), ((2200, 200), 0.02)] {
        let mut thin = set(6, shape, 0.1, |_, x| if x.abs() < density { x / density } else { 0.0 });
        thin.features = Features::new(thin.features.columns.clone(), testing::sparse(thin.features.matrix()));
        for kernel in [Kernel::Linear, Kernel::Rbf { gamma: 0.5 }] {
            Setup::new(kernel, 1.0).solve_and_check(&thin);
        }
    }
}

#[test]
fn double_precision_takes_over_where_single_cannot_meet_the_tolerance() {
    let plain = set(2, (300, 15), 0.2, |_, x| x);
    let rbf = Kernel::Rbf { gamma: 0.05 };
    assert!(Setup::new(rbf, 1.0).solve_and_check(&plain).single_suffices);
    assert!(!Setup { tolerance: 1e-9, ..Setup::new(rbf, 1.0) }.solve_and_check(&plain).single_suffices);
    assert!(!Setup::new(Kernel::Rbf { gamma: 0.002 }, 1e5).solve_and_check(&plain).single_suffices);
    for distance in [10.0, 100.0, 500.0, 1e9] {
        let two_clusters = set(3, (300, 15), 0.2, |row, x| x + distance * (row % 2) as f64);
        Setup::new(rbf, 10.0).solve_and_check(&two_clusters);
    }
}

#[test]
fn unscaled_columns_and_a_large_c_converge_in_few_steps() {
    let mut unscaled = set(4, (400, 6), 0.2, |_, x| x);
    let stretch = |row: usize, out: &mut [f64]| {
        (0..6).for_each(|c| out[c] = unscaled.features.row(row).get(c) * 6_f64.powi(c as i32))
    };
    unscaled.features =
        Context::testing(1, |job| Features::build(unscaled.features.columns.clone(), 400, job, stretch));
    let scaled = set(5, (400, 6), 0.2, |_, x| x);
    for (set, kernel, c) in [
        (&unscaled, Kernel::Linear, 1.0),
        (&scaled, Kernel::Linear, 1e7),
        (&scaled, Kernel::Rbf { gamma: 0.01 }, 1e6),
    ] {
        assert!(Setup::new(kernel, c).solve_and_check(set).iterations < 300_000, "{kernel:?}");
    }
}

#[test]
fn the_hard_margin_is_found_or_promptly_refused() {
    for seed in 0..4 {
        let mut clean = set(seed, (400 << (seed / 3 * 3), 2), 0.0, |_, x| x);
        (0..2).for_each(|row| {
            clean.targets[row] =
                usize::from(clean.features.row(row).get(0) + clean.features.row(row).get(1).powi(2) > 0.6)
        });
        for kernel in [Kernel::Poly { gamma: 1.0, coef0: 1.0, degree: 2 }, Kernel::Rbf { gamma: 2.0 }] {
            Setup::new(kernel, f64::INFINITY).solve_and_check(&clean);
        }
        let conflicting = set(seed, (300, 2), 0.2, |_, x| x.round());
        for (set, kernel) in [(&clean, Kernel::Linear), (&conflicting, Kernel::Rbf { gamma: 1.0 })] {
            let error = Setup::new(kernel, f64::INFINITY).solve(set).err().unwrap();
            assert!(error.message().contains("not separable"), "{error}");
        }
    }
}
