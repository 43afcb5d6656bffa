//! What a trained SVM reports about itself.

use std::collections::HashSet;

use super::fitted::{BinarySvm, SvmForm, SvmParameters};
use crate::base::{Job, Result};
use crate::data::{Classes, Origin};
use crate::report::{Report, Table};
use crate::steps::check_memory_for_report;
use crate::steps::learn::linear_model::task_columns;
use crate::steps::learn::{ReportContext, SupportVector, TrainingSummary};

/// A line of the `support` table: one support vector of one binary SVM.
struct SupportLine {
    origin: Origin,
    vector: usize,
    svm: usize,
    beta: f64,
    score: f64,
}

impl BinarySvm {
    /// In the kernel's feature space; NaN if an indefinite kernel leaves w no length.
    fn margin(&self) -> f64 {
        2.0 / self.squared_norm.sqrt()
    }
}

impl SvmParameters {
    pub fn report_values(&self, report: &mut Report) {
        let summaries = self.svms.iter().map(|&BinarySvm { converged, iterations, objective, .. }| {
            TrainingSummary { converged, iterations, objective: Some(objective) }
        });
        TrainingSummary::total(summaries).report(report);
        match &self.form {
            SvmForm::LinearModel(linear) => linear.report_values(report),
            SvmForm::Vectors { space, .. } => {
                report.put("gamma", space.kernel.gamma());
                if let [only] = &self.svms[..] {
                    report.put("bias", only.bias);
                    report.put("margin", only.margin());
                }
            }
        }
        // Copies of one row count once.
        let mut real = HashSet::new();
        let distinct =
            self.origins.iter().filter(|origin| origin.neighbor().is_some() || real.insert(origin.row()));
        report.put("support_vectors", distinct.count());
    }

    pub fn report_details(&self, context: &ReportContext, report: &mut Report, job: &Job) -> Result<()> {
        check_memory_for_report(self.svms.iter().map(|svm| 1 + svm.terms.len()).sum(), job)?;
        let (plan, svms) = (self.plan(), || self.svms.iter());
        let with_solutions = |table: Table| {
            table
                .with_column("objective", svms().map(|svm| svm.objective))
                .with_column("support_vectors", svms().map(|svm| svm.terms.len()))
        };
        if let SvmForm::LinearModel(linear) = &self.form {
            linear.report_details(context, with_solutions(Table::new()), report, job)?;
        } else if plan.classes > 2 {
            let table = task_columns(plan.tasks(), context.classes)
                .with_column("bias", svms().map(|svm| svm.bias))
                .with_column("margin", svms().map(BinarySvm::margin));
            report.put_table(plan.table_name(), with_solutions(table));
        }
        report.put_table("support", self.support(context.classes));
        Ok(())
    }

    pub fn real_support_vectors(&self) -> Vec<SupportVector> {
        let mut all = Vec::new();
        for (svm, task) in self.svms.iter().zip(self.plan().tasks()) {
            for (&(vector, beta), &score) in svm.terms.iter().zip(&svm.scores) {
                let (row, None) = (self.origins[vector].row(), self.origins[vector].neighbor()) else {
                    continue;
                };
                let class = if beta > 0.0 { Some(task.class) } else { task.opponent };
                all.push(SupportVector { row, class, score: (self.svms.len() == 1).then_some(score) });
            }
        }
        all
    }

    /// A synthetic support vector is listed under its source row, with its partner as `neighbor`. With more than two
    /// classes, `class` is its side of a binary SVM and `against` the other; "the rest" is null.
    fn support(&self, classes: &Classes) -> Table {
        let tasks: Vec<_> = self.plan().tasks().collect();
        let side = |svm: usize, is_positive: bool| {
            let task = tasks[svm];
            if is_positive { Some(task.class) } else { task.opponent }.map(|class| classes.target_name(class))
        };
        let mut lines = Vec::new();
        for (index, svm) in self.svms.iter().enumerate() {
            let terms = svm.terms.iter().zip(&svm.scores);
            lines.extend(terms.map(|(&(vector, beta), &score)| SupportLine {
                origin: self.origins[vector],
                vector,
                svm: index,
                beta,
                score,
            }));
        }
        lines.sort_by_key(|line| (line.origin.row(), line.vector));
        let mut table = Table::new().with_column("row", lines.iter().map(|line| line.origin.row() + 1));
        if self.origins.iter().any(|origin| origin.neighbor().is_some()) {
            table.put("neighbor", lines.iter().map(|line| line.origin.neighbor().map(|row| row + 1)));
        }
        table.put("class", lines.iter().map(|line| side(line.svm, line.beta > 0.0)));
        if classes.count() > 2 {
            table.put("against", lines.iter().map(|line| side(line.svm, line.beta < 0.0)));
        }
        table.put("alpha", lines.iter().map(|line| line.beta.abs()));
        table.put(
            "slack",
            lines.iter().map(|line| (1.0 - line.beta.signum() * line.score).clamp(0.0, f64::INFINITY)),
        );
        if let SvmForm::LinearModel(linear) = &self.form {
            let norms: Vec<f64> = (0..tasks.len()).map(|svm| linear.norm(svm)).collect();
            table.put("distance", lines.iter().map(|line| line.score / norms[line.svm]));
        }
        table
    }
}
