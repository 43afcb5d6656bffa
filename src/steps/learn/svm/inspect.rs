//! What a trained SVM reports about itself.

use super::fitted::Saved;
use crate::report::{Report, Table};
use crate::steps::learn::{Legend, voting};

impl Saved {
    /// ‖w‖ in the kernel's feature space; NaN if an indefinite kernel leaves it none.
    pub fn norm(&self, machine: usize) -> f64 {
        if self.is_linear() {
            self.vectors.row(machine).pow2().sum()
        } else {
            self.machines[machine].squared_norm
        }
        .sqrt()
    }

    /// w₀, with the origin where the learner's columns have it.
    fn bias(&self, machine: usize) -> f64 {
        let shift = || {
            self.vectors
                .row(machine)
                .iter()
                .zip(&self.space.centre)
                .map(|(weight, centre)| weight * centre)
                .sum()
        };
        self.machines[machine].bias - if self.is_linear() { shift() } else { 0.0 }
    }

    fn figures(&self, machine: usize) -> Vec<(&'static str, f64)> {
        let mut figures = vec![("bias", self.bias(machine)), ("margin", 2.0 / self.norm(machine))];
        if self.is_linear() {
            figures.push(("origin_distance", self.bias(machine) / self.norm(machine)));
        }
        figures
    }

    pub fn report_values(&self, report: &mut Report) {
        report.put("converged", self.machines.iter().all(|machine| machine.converged));
        report.put(
            "iterations",
            self.machines.iter().fold(0_usize, |sum, machine| sum.saturating_add(machine.iterations)),
        );
        if let Some(gamma) = self.space.kernel.gamma() {
            report.put("gamma", gamma);
        }
        if self.classes == 2 {
            self.figures(0).into_iter().for_each(|(name, figure)| report.put(name, figure));
        }
        report.put("objective", self.machines.iter().map(|machine| machine.objective).sum::<f64>());
        report.put("support_vectors", self.origins.len());
    }

    /// With more than two classes, `class` and `against` say which machine a line is about.
    pub fn report_tables(&self, legend: &Legend, report: &mut Report) {
        let pairs: Vec<[&str; 2]> = voting::pairs(self.classes)
            .map(|pair| pair.map(|class| legend.classes.name_in_steps(class)))
            .collect();
        let naming = |machines: Vec<usize>| match self.classes {
            2 => Table::new(),
            _ => Table::new()
                .with_column("class", machines.iter().map(|&machine| pairs[machine][1]))
                .with_column("against", machines.iter().map(|&machine| pairs[machine][0])),
        };
        if self.classes > 2 {
            let mut table = naming((0..pairs.len()).collect());
            let figures: Vec<_> = (0..pairs.len()).map(|machine| self.figures(machine)).collect();
            for (at, (name, _)) in figures[0].iter().enumerate() {
                table.put(name, figures.iter().map(|figures| figures[at].1));
            }
            table.put("objective", self.machines.iter().map(|machine| machine.objective));
            table.put("support_vectors", self.machines.iter().map(|machine| machine.terms.len()));
            report.put_table("pairs", table);
        }
        if self.is_linear() {
            let cells = || self.vectors.indexed_iter();
            let table = naming(cells().map(|((machine, _), _)| machine).collect())
                .with_column("feature", cells().map(|((_, column), _)| &legend.columns[column].0))
                .with_column("weight", self.vectors.iter().copied())
                .with_column(
                    "per_unit",
                    cells().map(|((_, column), weight)| weight * legend.columns[column].1),
                );
            report.put_table("weights", table);
        }
        report.put_table("support", self.support(&pairs));
    }

    /// A synthetic support vector is listed under its source row, with its partner as `neighbor`.
    fn support(&self, pairs: &[[&str; 2]]) -> Table {
        let mut lines = Vec::new();
        for (index, machine) in self.machines.iter().enumerate() {
            let terms = machine.terms.iter().zip(&machine.scores);
            lines.extend(
                terms.map(|(&(vector, beta), &score)| (self.origins[vector], vector, index, beta, score)),
            );
        }
        lines.sort_by_key(|&(origin, vector, ..)| (origin.row, vector));
        let mut table =
            Table::new().with_column("row", lines.iter().map(|(origin, ..)| origin.row.saturating_add(1)));
        if self.origins.iter().any(|origin| origin.neighbor.is_some()) {
            table.put(
                "neighbor",
                lines.iter().map(|(origin, ..)| origin.neighbor.map(|row| row.saturating_add(1))),
            );
        }
        table.put(
            "class",
            lines.iter().map(|&(.., machine, beta, _)| pairs[machine][usize::from(beta > 0.0)]),
        );
        if self.classes > 2 {
            table.put(
                "against",
                lines.iter().map(|&(.., machine, beta, _)| pairs[machine][usize::from(beta < 0.0)]),
            );
        }
        table.put("alpha", lines.iter().map(|&(.., beta, _)| beta.abs()));
        table.put("slack", lines.iter().map(|&(.., beta, score)| (1.0 - beta.signum() * score).max(0.0)));
        if self.is_linear() {
            let norms: Vec<f64> = (0..pairs.len()).map(|machine| self.norm(machine)).collect();
            table.put("distance", lines.iter().map(|&(.., machine, _, score)| score / norms[machine]));
        }
        table
    }
}
