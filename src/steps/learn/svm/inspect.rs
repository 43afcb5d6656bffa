//! What a trained SVM reports about itself.

use std::collections::HashSet;

use super::fitted::{BinarySvm, Form, Machines};
use crate::base::{Job, Result};
use crate::data::{Classes, Origin};
use crate::report::{Report, Table};
use crate::steps::check_memory_for_report;
use crate::steps::learn::linear_model::naming;
use crate::steps::learn::{Legend, SupportVector, Training};

/// A line of the `support` table: one support vector of one binary SVM.
struct SupportLine {
    origin: Origin,
    vector: usize,
    machine: usize,
    beta: f64,
    score: f64,
}

impl BinarySvm {
    /// In the kernel's feature space; NaN if an indefinite kernel leaves w no length.
    fn margin(&self) -> f64 {
        2.0 / self.squared_norm.sqrt()
    }
}

impl Machines {
    pub fn report_values(&self, report: &mut Report) {
        let trainings =
            self.machines.iter().map(|&BinarySvm { converged, iterations, objective, .. }| Training {
                converged,
                iterations,
                objective: Some(objective),
            });
        Training::total(trainings).report(report);
        match &self.form {
            Form::LinearModel(planes) => planes.report_values(report),
            Form::Vectors { space, .. } => {
                report.put("gamma", space.kernel.gamma());
                if let [only] = &self.machines[..] {
                    report.put("bias", only.bias);
                    report.put("margin", only.margin());
                }
            }
        }
        // Copies of one row count once.
        let mut real = HashSet::new();
        let distinct =
            self.origins.iter().filter(|origin| origin.neighbor.is_some() || real.insert(origin.row));
        report.put("support_vectors", distinct.count());
    }

    pub fn report_details(&self, legend: &Legend, report: &mut Report, job: &Job) -> Result<()> {
        check_memory_for_report(self.machines.iter().map(|machine| 1 + machine.terms.len()).sum(), job)?;
        let (plan, machines) = (self.plan(), || self.machines.iter());
        let with_solutions = |table: Table| {
            table
                .with_column("objective", machines().map(|machine| machine.objective))
                .with_column("support_vectors", machines().map(|machine| machine.terms.len()))
        };
        if let Form::LinearModel(planes) = &self.form {
            planes.report_details(legend, with_solutions(Table::new()), report, job)?;
        } else if plan.classes > 2 {
            let table = naming(plan.contests(), legend.classes)
                .with_column("bias", machines().map(|machine| machine.bias))
                .with_column("margin", machines().map(BinarySvm::margin));
            report.put_table(plan.table_name(), with_solutions(table));
        }
        report.put_table("support", self.support(legend.classes));
        Ok(())
    }

    pub fn real_support_vectors(&self) -> Vec<SupportVector> {
        let mut all = Vec::new();
        for (machine, contest) in self.machines.iter().zip(self.plan().contests()) {
            for (&(vector, beta), &score) in machine.terms.iter().zip(&machine.scores) {
                let Origin { row, neighbor: None } = self.origins[vector] else { continue };
                let class = if beta > 0.0 { Some(contest.class) } else { contest.rival };
                all.push(SupportVector { row, class, score: (self.machines.len() == 1).then_some(score) });
            }
        }
        all
    }

    /// A synthetic support vector is listed under its source row, with its partner as `neighbor`. With more
    /// than two classes, `class` is its side of a machine and `against` the other; "the rest" is null.
    fn support(&self, classes: &Classes) -> Table {
        let contests: Vec<_> = self.plan().contests().collect();
        let side = |machine: usize, is_positive: bool| {
            let contest = contests[machine];
            if is_positive { Some(contest.class) } else { contest.rival }
                .map(|class| classes.name_in_steps(class))
        };
        let mut lines = Vec::new();
        for (index, machine) in self.machines.iter().enumerate() {
            let terms = machine.terms.iter().zip(&machine.scores);
            lines.extend(terms.map(|(&(vector, beta), &score)| SupportLine {
                origin: self.origins[vector],
                vector,
                machine: index,
                beta,
                score,
            }));
        }
        lines.sort_by_key(|line| (line.origin.row, line.vector));
        let mut table =
            Table::new().with_column("row", lines.iter().map(|line| line.origin.row.saturating_add(1)));
        if self.origins.iter().any(|origin| origin.neighbor.is_some()) {
            table.put(
                "neighbor",
                lines.iter().map(|line| line.origin.neighbor.map(|row| row.saturating_add(1))),
            );
        }
        table.put("class", lines.iter().map(|line| side(line.machine, line.beta > 0.0)));
        if classes.count() > 2 {
            table.put("against", lines.iter().map(|line| side(line.machine, line.beta < 0.0)));
        }
        table.put("alpha", lines.iter().map(|line| line.beta.abs()));
        table.put("slack", lines.iter().map(|line| (1.0 - line.beta.signum() * line.score).max(0.0)));
        if let Form::LinearModel(planes) = &self.form {
            let norms: Vec<f64> = (0..contests.len()).map(|machine| planes.length(machine)).collect();
            table.put("distance", lines.iter().map(|line| line.score / norms[line.machine]));
        }
        table
    }
}
