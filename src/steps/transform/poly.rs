//! `poly`: all the products of up to `degree` encoded columns.
//!
//! The monomials form a tree. Its root is the constant 1, and a child is its parent times one more
//! column, which is none earlier than the parent's last. Breadth first, that is by degree and then column.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::{FittedTransformer, Scale, Transformer};
use crate::base::wording::format_number;
use crate::base::{ErrorKind, Job, Result};
use crate::compute::kernel::RowScratch;
use crate::data::{Column, Features, TrainingSet, encoded_names, unused_name};
use crate::persist::{SavedPoly, TransformState, inconsistent};
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Spec};

const MAX_DEGREE: usize = 100;

pub const STEP: Step = Step {
    name: "poly",
    summary: "Adds the powers and products of the columns, so that a linear learner can draw a curved boundary.",
    example: "standardize | poly(degree=2) | logistic",
    options: &[
        Spec::new(
            "degree",
            Kind::Integer { min: 1, max: MAX_DEGREE as u64, or: &[] },
            "the maximum number of factors in a product",
        )
        .or("2"),
        Spec::new("powers", Kind::BOOLEAN, "whether a product may repeat a column").or("true"),
    ],
    role: Role::Transform {
        build: |settings| {
            Ok(Box::new(Poly { degree: settings.get("degree")?, powers: settings.get("powers")? }))
        },
        restore: |state, columns, job| match state {
            TransformState::Poly(SavedPoly { degree: degree @ 1..=MAX_DEGREE, powers }) => {
                Poly { degree, powers }.of(columns, 0, job)
            }
            _ => Err(inconsistent()),
        },
    },
};

#[derive(Clone, Copy)]
struct Poly {
    degree: usize,
    powers: bool,
}

struct FittedPoly {
    poly: Poly,
    /// The root, and then one for each column that comes out.
    tree: Vec<Monomial>,
    columns: Arc<[Column]>,
}

struct Monomial {
    parent: usize,
    factor: usize,
    /// The last of them has the last input column as its factor.
    children: Range<usize>,
}

impl Transformer for Poly {
    fn output_width(&self, _: usize, width: f64) -> f64 {
        self.count(width.ceil() as usize)
    }

    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn FittedTransformer>> {
        set.features.require_no_text_or_dates(STEP.name)?;
        self.of(&set.features.columns, set.rows(), job)
    }
}

impl Poly {
    /// Σₖ C(d + k − 1, k), or Σₖ C(d, k) without powers.
    fn count(self, inputs: usize) -> f64 {
        let (mut of_degree, mut total) = (1.0, 0.0);
        for earlier in (0..self.degree).map(|degree| degree as f64) {
            let choices = inputs as f64 + if self.powers { earlier } else { -earlier };
            of_degree = (of_degree * choices.max(0.0) / (earlier + 1.0)).round();
            total += of_degree;
        }
        total
    }

    /// Refuses a map that could not be applied to `rows` rows.
    fn of(self, inputs: &[Column], rows: usize, job: &Job) -> Result<Box<dyn FittedTransformer>> {
        let names = encoded_names(inputs);
        let (width, letters) = (names.len(), names.iter().map(String::len).sum::<usize>());
        // A column's name has one for each factor, and stands here, among those taken, and in a report.
        let name_bytes = 3 * self.degree.min(width) * (letters / width.max(1) + 4);
        let (count, bytes_per_column) = (self.count(width), (300 + name_bytes + 8 * rows) as f64);
        job.check_memory(
            count * bytes_per_column,
            &format!("the {} columns of `poly`", format_number(count)),
        )
        .map_err(|error| {
            error.with_remedy("lower `degree=`, or use `svm(kernel=poly)`, which never builds them")
        })?;
        let mut tree = vec![Monomial { parent: 0, factor: 0, children: 0..0 }];
        let mut parents = 0..1;
        for _ in 0..self.degree {
            for parent in parents.clone() {
                let (start, first) =
                    (tree.len(), tree[parent].factor + usize::from(parent > 0 && !self.powers));
                tree.extend((first..width).map(|factor| Monomial { parent, factor, children: 0..0 }));
                tree[parent].children = start..tree.len();
            }
            parents = parents.end..tree.len();
        }
        let mut taken = HashSet::new();
        let column =
            |at| job.checkpoint().map(|()| Column::number(unused_name(name(&tree, at, &names), &mut taken)));
        Ok(Box::new(FittedPoly {
            poly: self,
            columns: (1..tree.len()).map(column).collect::<Result<_>>()?,
            tree,
        }))
    }
}

/// `age`, `age^2*income`, `age*(colour=red)`.
fn name(tree: &[Monomial], monomial: usize, inputs: &[String]) -> String {
    let lineage =
        std::iter::successors(Some(monomial), |&at| Some(tree[at].parent).filter(|&parent| parent > 0));
    let factors: Vec<usize> = lineage.map(|at| tree[at].factor).collect();
    let powers = factors.chunk_by(|a, b| a == b).rev().map(|run| {
        let input = &inputs[run[0]];
        let is_compound = factors.len() > 1 && input.contains(['*', '^', '=']);
        let base = if is_compound { format!("({input})") } else { input.clone() };
        if run.len() > 1 { format!("{base}^{}", run.len()) } else { base }
    });
    powers.collect::<Vec<_>>().join("*")
}

impl FittedPoly {
    fn multiply(&self, values: &[f64], out: &mut [f64]) {
        for (at, Monomial { parent, factor, .. }) in self.tree[1..].iter().enumerate() {
            out[at] = parent.checked_sub(1).map_or(1.0, |parent| out[parent]) * values[*factor] + 0.0;
        }
    }

    /// Adds weight × `expansion` to `totals` for each descendant of `monomial`, whose own expansion in the
    /// unscaled columns is given as (monomial, coefficient). Gives up once the `budget` of terms is spent.
    fn expand(
        &self,
        monomial: usize,
        expansion: &[(usize, f64)],
        scales: &[Scale],
        weights: &[f64],
        totals: &mut [f64],
        budget: &mut usize,
    ) -> Option<()> {
        *budget = budget.checked_sub(expansion.len() * self.tree[monomial].children.len())?;
        for child in self.tree[monomial].children.clone() {
            let factor = self.tree[child].factor;
            let (Scale { slope, offset }, times) =
                (scales[factor], |at: usize| self.tree[at].children.end - (scales.len() - factor));
            let mut terms: Vec<(usize, f64)> = expansion
                .iter()
                .flat_map(|&(at, size)| [(at, size * offset), (times(at), size * slope)])
                .collect();
            terms.retain(|&(_, size)| size != 0.0);
            terms.sort_by_key(|&(at, _)| at);
            let terms: Vec<(usize, f64)> = terms
                .chunk_by(|a, b| a.0 == b.0)
                .map(|like| (like[0].0, like.iter().map(|term| term.1).sum()))
                .collect();
            terms.iter().for_each(|&(at, size)| totals[at] += weights[child - 1] * size);
            self.expand(child, &terms, scales, weights, totals, budget)?;
        }
        Some(())
    }
}

impl FittedTransformer for FittedPoly {
    fn apply(&self, features: &Features, user_rows: &[usize], job: &Job) -> Result<Features> {
        let inputs = features.encoded(job)?;
        let products = Features::build(self.columns.clone(), features.rows(), job, |row, out| {
            self.multiply(&inputs.row(row).to_dense(inputs.columns.len()), out)
        })?;
        products.refuse_overflow(user_rows, job).map_err(|error| match error.kind() {
            ErrorKind::Data => error.with_remedy("put `standardize` before `poly`, or lower `degree=`"),
            _ => error,
        })?;
        Ok(products)
    }

    fn apply_row(&self, row: &[f64], out: &mut Vec<f64>, _: &mut RowScratch, _: &Job) -> Result<bool> {
        out.resize(self.columns.len(), 0.0);
        self.multiply(row, out);
        Ok(!out.iter().any(|product| product.is_infinite()))
    }

    fn needs_one_hot(&self) -> bool {
        true
    }

    fn new_columns(&self) -> Option<&Arc<[Column]>> {
        Some(&self.columns)
    }

    /// A product of scaled columns multiplies out into products of the unscaled ones.
    fn unscale(&self, scales: &[Scale], weights: &mut [f64]) -> f64 {
        let mut totals = vec![0.0; self.tree.len()];
        // A product of n factors has up to 2ⁿ terms, so any degree up to 7 is within this.
        let mut budget = 64 * self.tree.len() + 1_000_000;
        if self.expand(0, &[(0, 1.0)], scales, weights, &mut totals, &mut budget).is_none() {
            totals.fill(f64::NAN);
        }
        weights.copy_from_slice(&totals[1..]);
        totals[0]
    }

    fn state(&self) -> TransformState {
        TransformState::Poly(SavedPoly { degree: self.poly.degree, powers: self.poly.powers })
    }
}
