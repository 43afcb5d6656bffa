//! Reading LIBSVM's model. Its support vectors go by class, each with a coefficient against every other class.

use std::ops::Range;

use super::header::{ModelHeader, damaged, finite_number};
use super::parts::{FileClasses, ImportedModel, UNKNOWN, hyperplanes, not_a_classifier};
use crate::base::wording::{counted, format_number};
use crate::base::{Error, Job, Result};
use crate::compute::linalg::{Centre, Rows, Sparse};
use crate::data::MAX_COLUMNS;
use crate::io::{Lines, libsvm};
use crate::persist::*;
use crate::steps::decide::coupling::{pair_count, pairs};

struct SupportVectors {
    /// For each vector, one fewer than there are classes.
    coefficients: Vec<f64>,
    rows: Rows,
    first_index: usize,
}

pub fn read(header: &ModelHeader, lines: Lines) -> Result<SavedModel> {
    let job = lines.text.job();
    let (step, classes) = match header.word("svm_type")?.as_str() {
        "c_svc" | "nu_svc" => ("svm", FileClasses::read(header)?),
        "one_class" => ("one_class_svm", FileClasses::of_one_class_model()),
        other => return Err(not_a_classifier(other)),
    };
    let ((kernel, options), count) = (kernel(header)?, classes.saved.names.len());
    let total: usize = header.value("total_sv", |_| true)?;
    let sizes =
        if step == "svm" { header.values("nr_sv", count, |&size| size <= total)? } else { vec![total, 0] };
    let support = SupportVectors::read(lines, count - 1, total)?;
    if sizes.iter().sum::<usize>() != total {
        return Err(damaged(format!("the line `nr_sv` does not add up to the {total} of `total_sv`")));
    }
    let machines = support.machines(&sizes, &header.numbers("rho", pair_count(count))?, classes.sign, job)?;
    let (indices, has_bias) = ((support.first_index, support.rows.width()), machines[0].bias != 0.0);
    let form = support.form(kernel, classes.plan(SavedStrategy::Ovo), &machines, job)?;
    let origins = (0..total).map(|row| SavedOrigin { row, neighbor: None }).collect();
    let learner = SavedStep::of_learner(step, &LearnerState::Svm(SavedSvm { machines, origins, form }));
    let link = link(header, &classes, job)?;
    let recipe = match link {
        SavedLink::Own => format!("{step}({options})"),
        _ => format!("{step}({options}) | calibrate"),
    };
    ImportedModel { recipe, classes, indices, is_width_known: false, learner, link, has_bias }.into_saved(job)
}

/// With the options that choose it.
fn kernel(header: &ModelHeader) -> Result<(SavedKernel, String)> {
    let gamma = || header.value("gamma", |gamma: &f64| gamma.is_finite() && *gamma > 0.0);
    let kernel = match header.word("kernel_type")?.as_str() {
        "linear" => SavedKernel::Linear,
        "rbf" => SavedKernel::Rbf { gamma: gamma()? },
        "sigmoid" => SavedKernel::Sigmoid { gamma: gamma()?, coef0: header.number("coef0")? },
        "polynomial" => SavedKernel::Poly {
            gamma: gamma()?,
            coef0: header.number("coef0")?,
            degree: header.value("degree", |degree| (1..=100).contains(degree))?,
        },
        _ => {
            return Err(Error::data("the model's kernel is precomputed, or is not one of LIBSVM's own")
                .with_remedy("train it with `-t` from 0 to 3"));
        }
    };
    let number = format_number;
    let options = match kernel {
        SavedKernel::Linear => "kernel=linear".into(),
        SavedKernel::Rbf { gamma } => format!("gamma={}", number(gamma)),
        SavedKernel::Sigmoid { gamma, coef0 } => {
            format!("kernel=sigmoid, gamma={}, coef0={}", number(gamma), number(coef0))
        }
        SavedKernel::Poly { gamma, coef0, degree } => {
            format!("kernel=poly, gamma={}, coef0={}, degree={degree}", number(gamma), number(coef0))
        }
    };
    Ok((kernel, options))
}

/// A pair's earlier class has the probability 1/(1 + exp(A·decision + B)).
fn link(header: &ModelHeader, classes: &FileClasses, job: &Job) -> Result<SavedLink> {
    if header.has("prob_density_marks") {
        job.warn("the probabilities of a one-class model are not read, so it gives only scores and labels");
    }
    if !header.has("probA") && !header.has("probB") {
        return Ok(SavedLink::Own);
    }
    let count = pair_count(classes.saved.names.len());
    let (slopes, intercepts) = (header.numbers("probA", count)?, header.numbers("probB", count)?);
    if count == 1 && slopes[0] > 0.0 {
        job.warn("the model's probabilities fall as its scores rise, so one of the two is wrong; train it on more rows");
    }
    let curve = |(a, b): (f64, f64)| SavedCurve::Platt { slope: 0.0 - a, intercept: -classes.sign * b };
    let curves = slopes.into_iter().zip(intercepts).map(curve).collect();
    Ok(if count == 1 { SavedLink::Calibrated(curves) } else { SavedLink::Coupled(curves) })
}

impl SupportVectors {
    fn read(mut lines: Lines, coefficients_each: usize, total: usize) -> Result<Self> {
        let (mut coefficients, mut matrix, job) =
            (Vec::new(), Sparse::new(MAX_COLUMNS + 1), lines.text.job());
        let (mut first_index, mut last_index) = (1, 1);
        while lines.advance()? {
            let (mut words, line) = (lines.line().split_ascii_whitespace().peekable(), lines.number);
            if words.peek().is_none() {
                continue;
            }
            job.ensure_capacity(&mut coefficients, coefficients_each, "the support vectors")?;
            for _ in 0..coefficients_each {
                coefficients.push(finite_number(words.next().unwrap_or_default(), line)?);
            }
            matrix.ensure_capacity(words.clone().count(), job)?;
            let mut previous = None;
            for word in words {
                let (index, value) =
                    libsvm::pair(word).map_err(|error| error.within(lines.text.place(line)))?;
                if value.is_nan() || previous.replace(index) >= Some(index) {
                    return Err(damaged(format!(
                        "on line {line}, the index {index} is out of order or has no value"
                    )));
                }
                (first_index, last_index) = (first_index.min(index), last_index.max(index));
                matrix.push(index, value);
            }
            matrix.end_row();
        }
        if matrix.dim().0 != total {
            let found = counted(matrix.dim().0, "support vector");
            return Err(damaged(format!("the model has {found}, and its header says {total}")));
        }
        let rows = matrix.framed(first_index, last_index + 1 - first_index).into();
        Ok(Self { coefficients, rows, first_index })
    }

    /// One for each pair of classes, which have so many vectors as their `sizes`.
    fn machines(&self, sizes: &[usize], rhos: &[f64], sign: f64, job: &Job) -> Result<Vec<SavedBinarySvm>> {
        const BYTES_PER_TERM: f64 = 100.0;
        job.check_memory(BYTES_PER_TERM * (self.coefficients.len() + rhos.len()) as f64, "the model")?;
        let ranges: Vec<Range<usize>> =
            sizes.iter().scan(0, |end, size| Some(std::mem::replace(end, *end + size)..*end)).collect();
        let terms_of = |class: usize, slot: usize| {
            ranges[class]
                .clone()
                .map(move |vector| (vector, sign * self.coefficients[vector * (sizes.len() - 1) + slot]))
        };
        let machine = |((earlier, later), rho): ((usize, usize), &f64)| {
            let terms = terms_of(earlier, later - 1).chain(terms_of(later, earlier));
            let terms: Vec<_> = terms.filter(|&(_, coefficient)| coefficient != 0.0).collect();
            SavedBinarySvm {
                scores: vec![UNKNOWN; terms.len()],
                terms,
                bias: 0.0 - sign * rho,
                objective: UNKNOWN,
                squared_norm: UNKNOWN,
                iterations: 0,
                converged: true,
            }
        };
        Ok(pairs(sizes.len()).zip(rhos).map(machine).collect())
    }

    fn form(
        &self,
        kernel: SavedKernel,
        plan: SavedMulticlass,
        machines: &[SavedBinarySvm],
        job: &Job,
    ) -> Result<SavedSvmForm> {
        let (count, width) = self.rows.dim();
        if let SavedKernel::Linear = kernel {
            let mut weights = job.zeroed(width, machines.len(), "the model's weights")?;
            for (output, machine) in machines.iter().enumerate() {
                job.checkpoint()?;
                for &(vector, coefficient) in &machine.terms {
                    for (column, value) in self.rows.row(vector).entries() {
                        weights[column * machines.len() + output] += coefficient * value;
                    }
                }
            }
            return Ok(SavedSvmForm::Planes(hyperplanes(
                plan,
                weights,
                machines.iter().map(|own| own.bias).collect(),
            )));
        }
        let (centre, vectors) = if self.rows.is_thin() {
            (SavedRows::sparse_origin(width), self.rows.save())
        } else {
            let mut values = job.reserve(count, width, "the support vectors")?;
            (0..count).for_each(|row| values.extend(self.rows.row(row).to_dense(width).iter()));
            (
                Centre::origin(width, false).save(),
                SavedRows::Dense(SavedMatrix { rows: count, columns: width, values }),
            )
        };
        Ok(SavedSvmForm::Vectors {
            plan,
            space: SavedKernelSpace { kernel, centre },
            vectors,
            single_precision: false,
        })
    }
}
