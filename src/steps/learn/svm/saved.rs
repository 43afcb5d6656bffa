//! An SVM in a model file.

use super::fitted::{BinarySvm, SvmForm, SvmParameters};
use crate::base::Result;
use crate::compute::kernel::KernelSpace;
use crate::compute::linalg::Rows;
use crate::persist::{Persist, SavedBinarySvm, SavedSvm, SavedSvmForm};
use crate::steps::learn::linear_model::LinearModel;
use crate::steps::learn::multiclass::MulticlassPlan;

impl Persist for SvmParameters {
    type Saved = SavedSvm;

    fn save(&self) -> SavedSvm {
        SavedSvm { machines: self.svms.save(), origins: self.origins.save(), form: self.form.save() }
    }

    fn restore(saved: SavedSvm) -> Result<Self> {
        Ok(Self {
            svms: Vec::restore(saved.machines)?,
            origins: Vec::restore(saved.origins)?,
            form: SvmForm::restore(saved.form)?,
        })
    }
}

impl Persist for SvmForm {
    type Saved = SavedSvmForm;

    fn save(&self) -> SavedSvmForm {
        match self {
            Self::LinearModel(linear) => SavedSvmForm::Planes(linear.save()),
            Self::Vectors { plan, space, vectors, single_precision } => SavedSvmForm::Vectors {
                plan: plan.save(),
                space: space.save(),
                vectors: vectors.save(),
                single_precision: *single_precision,
            },
        }
    }

    fn restore(saved: SavedSvmForm) -> Result<Self> {
        Ok(match saved {
            SavedSvmForm::Planes(linear) => Self::LinearModel(LinearModel::restore(linear)?),
            SavedSvmForm::Vectors { plan, space, vectors, single_precision } => Self::Vectors {
                plan: MulticlassPlan::restore(plan)?,
                space: KernelSpace::restore(space)?,
                vectors: Rows::restore(vectors)?,
                single_precision,
            },
        })
    }
}

impl Persist for BinarySvm {
    type Saved = SavedBinarySvm;

    fn save(&self) -> SavedBinarySvm {
        SavedBinarySvm {
            terms: self.terms.clone(),
            scores: self.scores.clone(),
            bias: self.bias,
            objective: self.objective,
            squared_norm: self.squared_norm,
            iterations: self.iterations,
            converged: self.converged,
        }
    }

    fn restore(saved: SavedBinarySvm) -> Result<Self> {
        Ok(Self {
            terms: saved.terms,
            scores: saved.scores,
            bias: saved.bias,
            objective: saved.objective,
            squared_norm: saved.squared_norm,
            iterations: saved.iterations,
            converged: saved.converged,
        })
    }
}
