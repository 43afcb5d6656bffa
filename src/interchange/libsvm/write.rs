//! Writing the model that `svm-predict` reads.

use std::io::{self, Write};

use crate::base::wording::format_number;
use crate::base::{Job, Result};
use crate::compute::linalg::Sparse;
use crate::data::{Classes, ColumnNaming, encoded_names, index_in};
use crate::interchange::cannot_hold;
use crate::io::libsvm::{class_codes, legend};
use crate::model::Model;
use crate::persist::*;
use crate::report::Report;
use crate::steps::decide::coupling::pairs;

const FORMAT: &str = "a LIBSVM model";
const USE_ONNX: &str = "fit a recipe without it, or save the model as ONNX";

pub struct LibsvmModel<'a> {
    classes: &'a Classes,
    /// The number that stands for each class, and the index of each encoded column.
    codes: Vec<String>,
    indices: Vec<usize>,
    names: Vec<String>,
    sums: PairSums,
    threshold: f64,
    /// `probA` and `probB` of each pair.
    sigmoids: Vec<[f64; 2]>,
}

/// Each pair's output, as its bias plus its terms.
struct PairSums {
    kernel: SavedKernel,
    vectors: SavedRows,
    /// The class that each vector is listed under, as steps number them.
    owners: Vec<usize>,
    terms: Vec<Vec<(usize, f64)>>,
    biases: Vec<f64>,
}

impl<'a> LibsvmModel<'a> {
    pub fn new(model: &'a Model, job: &Job) -> Result<Self> {
        let (SavedPipeline { transforms, learner, decision }, classes) =
            (model.pipeline.save(), &model.pipeline.classes);
        if let Some(first) = transforms.first() {
            let remedy = "save the model as ONNX, or apply that step to the data with `transform`, and fit to the result";
            return Err(cannot_hold(FORMAT, &first.step, remedy));
        }
        let sums = PairSums::of(&learner, job)?;
        if model.pipeline.decision.weighs_costs() || decision.threshold.is_infinite() {
            return Err(cannot_hold(
                FORMAT,
                "threshold",
                "it holds only one finite threshold; save the model as ONNX",
            ));
        }
        let names = encoded_names(&model.schema.columns);
        let own_indices = names.iter().map(|name| index_in(name)).collect::<Option<Vec<usize>>>();
        let own_indices = own_indices.filter(|_| model.schema.naming == ColumnNaming::Indices);
        Ok(Self {
            classes,
            codes: class_codes(&classes.names, classes.positive),
            indices: own_indices.unwrap_or_else(|| (1..=names.len()).collect()),
            names,
            sums,
            threshold: decision.threshold,
            sigmoids: if model.pipeline.has_probabilities() {
                sigmoids(model, decision)?
            } else {
                Vec::new()
            },
        })
    }

    pub fn write(&self, out: &mut dyn Write, job: &Job) -> io::Result<()> {
        let (count, PairSums { vectors, owners, terms, .. }) = (self.classes.count(), &self.sums);
        let mut order: Vec<usize> = (0..owners.len()).collect();
        order.sort_by_key(|&vector| owners[vector]);
        self.write_header(out)?;
        let mut coefficients = job.zeroed(owners.len(), count - 1, "the model's coefficients")?;
        for ((earlier, later), terms) in pairs(count).zip(terms) {
            for &(vector, coefficient) in terms {
                let slot = if owners[vector] == earlier { later - 1 } else { earlier };
                coefficients[vector * (count - 1) + slot] -= coefficient;
            }
        }
        let mut entries = Vec::new();
        for (done, vector) in order.into_iter().enumerate() {
            job.report_progress(done, owners.len())?;
            write!(out, "{}", joined(coefficients[vector * (count - 1)..][..count - 1].iter().copied()))?;
            entries.extend(vectors.row(vector).entries().filter(|&(_, value)| value != 0.0));
            entries.sort_by_key(|&(column, _)| self.indices[column]);
            for (column, value) in entries.drain(..) {
                write!(out, " {}:{}", self.indices[column], format_number(value))?;
            }
            writeln!(out)?;
        }
        Ok(())
    }

    fn write_header(&self, out: &mut dyn Write) -> io::Result<()> {
        let (count, PairSums { kernel, owners, biases, .. }) = (self.classes.count(), &self.sums);
        let number = format_number;
        write!(out, "svm_type c_svc\nkernel_type ")?;
        match *kernel {
            SavedKernel::Linear => writeln!(out, "linear"),
            SavedKernel::Rbf { gamma } => writeln!(out, "rbf\ngamma {}", number(gamma)),
            SavedKernel::Sigmoid { gamma, coef0 } => {
                writeln!(out, "sigmoid\ngamma {}\ncoef0 {}", number(gamma), number(coef0))
            }
            SavedKernel::Poly { gamma, coef0, degree } => {
                writeln!(out, "polynomial\ndegree {degree}\ngamma {}\ncoef0 {}", number(gamma), number(coef0))
            }
        }?;
        writeln!(out, "nr_class {count}\ntotal_sv {}", owners.len())?;
        writeln!(out, "rho {}", joined(biases.iter().map(|bias| bias - self.threshold)))?;
        let code = |class| self.codes[self.classes.target_index(class)].trim_start_matches('+');
        writeln!(out, "label {}", (0..count).map(code).collect::<Vec<_>>().join(" "))?;
        for (at, key) in ["probA", "probB"].into_iter().enumerate().filter(|_| !self.sigmoids.is_empty()) {
            writeln!(out, "{key} {}", joined(self.sigmoids.iter().map(|own| own[at])))?;
        }
        let mut sizes = vec![0.0; count];
        owners.iter().for_each(|&class| sizes[class] += 1.0);
        writeln!(out, "nr_sv {}\nSV", joined(sizes.into_iter()))
    }

    pub fn add_legend(&self, report: Report) -> Report {
        legend(report, Some((&self.classes.names, &self.codes)), &self.indices, self.names.iter())
    }
}

fn joined(numbers: impl Iterator<Item = f64>) -> String {
    numbers.map(format_number).collect::<Vec<_>>().join(" ")
}

/// A decision value is the threshold less limen's output, and the later class has the log odds A·decision + B.
fn sigmoids(model: &Model, decision: SavedDecision) -> Result<Vec<[f64; 2]>> {
    let of_line = |slope: f64, intercept: f64| [-slope, slope * decision.threshold + intercept];
    match decision.link {
        SavedLink::Calibrated(curves) if curves.len() > 1 => Err(cannot_hold(
            FORMAT,
            "calibrate",
            "this model has a curve for each class, and not for each pair; fit it again",
        )),
        SavedLink::Calibrated(curves) | SavedLink::Coupled(curves) => {
            let of_curve = |curve| match curve {
                SavedCurve::Platt { slope, intercept } => Ok(of_line(slope, intercept)),
                SavedCurve::Isotonic { .. } => {
                    Err(cannot_hold(FORMAT, "calibrate(method=isotonic)", USE_ONNX))
                }
            };
            curves.into_iter().map(of_curve).collect()
        }
        // The scores of two classes, which are log odds but for a change of priors.
        _ => Ok(vec![match model.pipeline.decision.link.affine() {
            Some(link) => of_line(link.slope, link.offsets[1] - link.offsets[0]),
            None => of_line(1.0, 0.0),
        }]),
    }
}

impl PairSums {
    fn of(learner: &SavedStep, job: &Job) -> Result<Self> {
        let require_pairs =
            |plan: &SavedMulticlass| match plan.classes == 2 || matches!(plan.scheme, SavedStrategy::Ovo) {
                true => Ok(plan.classes),
                false => Err(cannot_hold(
                    FORMAT,
                    &learner.step,
                    "it holds more than two classes only with `multiclass=ovo`",
                )),
            };
        match learner.learner()? {
            LearnerState::Linear(SavedLinear { planes, .. })
            | LearnerState::Svm(SavedSvm { form: SavedSvmForm::Planes(planes), .. }) => {
                Self::of_hyperplanes(&planes.layer, require_pairs(&planes.plan)?, job)
            }
            LearnerState::Svm(SavedSvm {
                machines,
                form: SavedSvmForm::Vectors { plan, space, vectors, .. },
                ..
            }) => {
                // Only the RBF kernel is ever centred, which does not change it.
                let mut owners = vec![0; vectors.dim().0];
                for ((earlier, later), machine) in pairs(require_pairs(&plan)?).zip(&machines) {
                    machine.terms.iter().for_each(|&(vector, beta)| {
                        owners[vector] = if beta > 0.0 { later } else { earlier }
                    });
                }
                let biases = machines.iter().map(|machine| machine.bias).collect();
                let terms = machines.into_iter().map(|machine| machine.terms).collect();
                Ok(Self { kernel: space.kernel, vectors, owners, terms, biases })
            }
            _ => Err(cannot_hold(
                FORMAT,
                &learner.step,
                "it holds `svm` and the linear learners; save the model as ONNX",
            )),
        }
    }

    /// Each normal is one vector of its pair's later class.
    fn of_hyperplanes(layer: &SavedLayer, classes: usize, job: &Job) -> Result<Self> {
        let mut normals = Sparse::with_capacity(layer.weights.rows, layer.weights.values.len(), job)?;
        let outputs = 0..layer.biases.len();
        for output in outputs.clone() {
            layer.weights_of(output).enumerate().for_each(|(column, weight)| normals.push(column, weight));
            normals.end_row();
        }
        Ok(Self {
            kernel: SavedKernel::Linear,
            vectors: SavedRows::Sparse(normals.save()),
            owners: pairs(classes).map(|(_, later)| later).collect(),
            terms: outputs.clone().map(|output| vec![(output, 1.0)]).collect(),
            biases: outputs.map(|output| layer.intercept(output)).collect(),
        })
    }
}
