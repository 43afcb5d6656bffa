//! Each solver's answer is checked against the conditions for an optimum, in scalar arithmetic.

use ndarray::{Array1, Array2, Axis, s};
use rand::RngExt;

use super::hessian::Hessian;
use super::{linear_svm, logistic};
use crate::base::{Context, Job, Result};
use crate::compute::linalg::{Centre, DesignMatrix, Rows};
use crate::compute::testing;
use crate::steps::learn::multiclass::Subproblem;

struct TestProblem {
    matrix: Rows,
    /// With the column of ones.
    x: Array2<f64>,
    problem: Subproblem,
    c: f64,
}

/// Tall and wide, noisy and separable, scaled and not, dense and sparse.
fn cases(classes: usize) -> Vec<TestProblem> {
    let mut random = testing::random(11);
    let shapes = [
        (400, 12, 1.0, 1.0, 1.0),
        (300, 20, 0.0, 1.0, 100.0),
        (25, 90, 1.0, 1.0, 5.0),
        (500, 8, 1.0, 3.0, 0.01),
        (300, 520, 9.0, 1.0, 0.001),
        (400, 501, 99.0, 1.01, 0.1),
        (12, 40, 1.0, 1.2, 100.0),
    ];
    let mut cases = Vec::new();
    for (count, width, noise, growth, c) in shapes {
        let mut x = testing::matrix(&mut random, count, width + 1)
            .mapv(|x| if x.abs() < 0.5 { 2.0 * x } else { 0.0 });
        x.column_mut(width).fill(1.0);
        let logits = x.dot(&testing::matrix(&mut random, width + 1, classes))
            + testing::matrix(&mut random, count, classes) * noise;
        let top =
            |row: usize| (0..classes).max_by(|&a, &b| logits[[row, a]].total_cmp(&logits[[row, b]])).unwrap();
        let targets: Vec<usize> = (0..count).map(|row| if row < classes { row } else { top(row) }).collect();
        (0..width)
            .for_each(|column| x.column_mut(column).mapv_inplace(|x| x * f64::powi(growth, column as i32)));
        let dense = Rows::from(x.slice(s![.., ..width]).to_owned());
        for matrix in [testing::sparse(&dense), dense] {
            let weights = (0..count).map(|_| random.random_range(0.5..3.0)).collect();
            let outputs = if classes == 2 { 1 } else { classes };
            let problem = Subproblem {
                index: 0,
                rows: (0..count).collect(),
                targets: targets.clone(),
                weights,
                outputs,
            };
            cases.push(TestProblem { matrix, x: x.clone(), problem, c });
        }
    }
    cases
}

impl TestProblem {
    fn solve<T: Send>(
        &self,
        solver: impl Fn(&DesignMatrix, &Subproblem, f64, &Job) -> Result<T> + Sync,
    ) -> T {
        let origin = Centre::origin(self.matrix.width(), self.matrix.is_sparse());
        Context::testing(2, |job| {
            solver(
                &DesignMatrix::new(&self.matrix, &self.problem.rows, &origin, job)?,
                &self.problem,
                self.c,
                job,
            )
        })
    }

    fn costs_and_signs(&self) -> [Array1<f64>; 2] {
        [self.problem.costs(self.c).into(), Array1::from_shape_fn(self.x.nrows(), |at| self.problem.sign(at))]
    }
}

#[test]
fn logistic_regression_ends_where_the_gradient_is_zero() {
    for case in cases(2).into_iter().chain(cases(4)) {
        let ((coefficients, training), [costs, _]) = (case.solve(logistic::train), case.costs_and_signs());
        let mut w = Array2::from_shape_vec((case.problem.outputs, case.x.ncols()), coefficients).unwrap();
        let mut p = case.x.dot(&w.t()).exp();
        if p.ncols() == 1 {
            p = ndarray::concatenate![Axis(1), Array2::ones(p.dim()), p];
        }
        p /= &p.sum_axis(Axis(1)).insert_axis(Axis(1));
        let loss: f64 = case
            .problem
            .targets
            .iter()
            .enumerate()
            .map(|(at, &class)| -costs[at] * p[[at, class]].ln())
            .sum();
        case.problem.targets.iter().enumerate().for_each(|(at, &class)| p[[at, class]] -= 1.0);
        let slopes = &p.slice(s![.., p.ncols() - w.nrows()..]) * &costs.insert_axis(Axis(1));
        w.slice_mut(s![.., -1]).fill(0.0);
        let (gradient, terms) = (slopes.t().dot(&case.x) + &w, slopes.t().abs().dot(&case.x.abs()));
        assert!(
            training.converged
                && (training.objective.unwrap() / (w.pow2().sum() / 2.0 + loss) - 1.0).abs() < 1e-9
        );
        // The solver bounds the whole gradient, so a weight whose terms all but vanish gets no relative accuracy.
        let is_zero = |(sum, terms): (&f64, f64)| sum.abs() < f64::max(2e-5 * terms, 1e-9);
        assert!(gradient.iter().zip(terms).all(is_zero), "c={}", case.c);
    }
}

/// Three categories with many rare levels, each indicator scaled to a mean square of 1. Few rows are separable.
fn scaled_indicators(count: usize) -> TestProblem {
    const LEVELS: usize = 200;
    let (mut random, mut x) = (testing::random(5), Array2::zeros((count, 3 * LEVELS + 1)));
    let mut targets = Vec::new();
    for mut row in x.rows_mut() {
        let levels =
            [0, 1, 2].map(|field| field * LEVELS + (LEVELS as f64).powf(random.random()) as usize - 1);
        levels.into_iter().chain([3 * LEVELS]).for_each(|column| row[column] = 1.0);
        targets.push(usize::from(random.random_bool(if levels[0] % 5 == 0 { 0.3 } else { 0.03 })));
    }
    x /= &x.mean_axis(Axis(0)).unwrap().mapv(|mean: f64| mean.max(1e-9).sqrt());
    let matrix = testing::sparse(&Rows::from(x.slice(s![.., ..3 * LEVELS]).to_owned()));
    let problem =
        Subproblem { index: 0, rows: (0..count).collect(), targets, weights: vec![1.0; count], outputs: 1 };
    TestProblem { matrix, x, problem, c: 1.0 }
}

#[test]
fn the_linear_svm_leaves_no_duality_gap() {
    let (cases, indicators) = (cases(2), [150, 1000, 4000].map(scaled_indicators));
    let both_losses = cases.iter().flat_map(|case| [(case, true), (case, false)]);
    for (case, squared) in both_losses.chain(indicators.iter().map(|case| (case, true))) {
        let linear_svm::LinearSvmSolution { coefficients: w, training, alphas, .. } =
            case.solve(|design, problem, c, job| linear_svm::train(design, problem, c, squared, job));
        let ([costs, signs], w, alphas) = (case.costs_and_signs(), Array1::from(w), Array1::from(alphas));
        assert!(alphas.iter().zip(&costs).all(|(&alpha, &cost)| alpha >= 0.0 && (squared || alpha <= cost)));
        let slack = (1.0 - &signs * &case.x.dot(&w)).mapv(|slack| slack.max(0.0));
        let primal = w.dot(&w) / 2.0 + costs.dot(&if squared { slack.pow2() } else { slack });
        let softening = if squared { (alphas.pow2() / &costs).sum() / 4.0 } else { 0.0 };
        let dual = alphas.sum() - (&alphas * &signs).dot(&case.x).pow2().sum() / 2.0 - softening;
        // A slack is rounded at the size of 1, which shows where the objective is far below the costs.
        let rounding = (1e-9 * primal).max(f64::EPSILON * costs.sum());
        assert!(training.converged && (training.objective.unwrap() - primal).abs() < rounding);
        let (gap, allowed) = (1.0 - dual / primal, if squared { 1e-5 } else { 1e-3 });
        assert!((-1e-12..allowed).contains(&gap), "{gap} at c={}", case.c);
    }
}

/// Some curvatures fall or rise by orders of magnitude, and some become 0 or cease to be.
#[test]
fn directions_from_an_updated_factor_solve_newtons_equations() {
    let mut random = testing::random(2);
    for case in cases(2).into_iter().filter(|case| case.x.ncols() < 30) {
        let (count, width) = case.x.dim();
        let (mut curvatures, mut rounds) = (Array1::from_elem(count, 0.25), Vec::new());
        for _ in 0..30 {
            for _ in 0..count / 8 {
                let size = 10_f64.powf(random.random_range(-6.0..4.0));
                curvatures[random.random_range(0..count)] = if random.random() { size } else { 0.0 };
            }
            rounds.push((curvatures.clone(), testing::matrix(&mut random, 1, width).row(0).to_owned()));
        }
        case.solve(|design, _, _, job| {
            let mut hessian = Hessian::new(design, 1, 1.0);
            for (curvatures, wanted) in &rounds {
                let times = |v: &Array1<f64>| v + (case.x.dot(v) * curvatures).dot(&case.x);
                let gradient = -times(wanted);
                let (found, is_accurate) =
                    hessian.direction(curvatures.as_slice().unwrap(), &gradient.to_vec(), 0.05, job)?;
                let error = Array1::from(found) - wanted;
                assert!(is_accurate && error.dot(&times(&error)) < -0.2_f64.powi(2) * wanted.dot(&gradient));
            }
            Ok(())
        });
    }
}
