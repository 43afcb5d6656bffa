//! Matrices, layers and kernels in a model file. Their `is_valid_for` methods check what was restored.

use ndarray::{ArrayBase, Data, DataOwned, Ix2};

use super::kernel::{Kernel, KernelSpace};
use super::linalg::{Centre, LinearLayer, Rows, Sparse};
use crate::base::Result;
use crate::persist::{
    Persist, SavedKernel, SavedKernelSpace, SavedLayer, SavedMatrix, SavedRows, inconsistent,
};

impl<T: Data<Elem = f64> + DataOwned> Persist for ArrayBase<T, Ix2> {
    type Saved = SavedMatrix;

    fn save(&self) -> SavedMatrix {
        SavedMatrix { rows: self.nrows(), columns: self.ncols(), values: self.iter().copied().collect() }
    }

    fn restore(saved: SavedMatrix) -> Result<Self> {
        Self::from_shape_vec((saved.rows, saved.columns), saved.values).map_err(|_| inconsistent())
    }
}

impl Persist for Rows {
    type Saved = SavedRows;

    fn save(&self) -> SavedRows {
        match self {
            Self::Dense(matrix) => SavedRows::Dense(matrix.save()),
            Self::Sparse(matrix) => SavedRows::Sparse(matrix.save()),
        }
    }

    fn restore(saved: SavedRows) -> Result<Self> {
        match saved {
            SavedRows::Dense(matrix) => Persist::restore(matrix).map(Self::Dense),
            SavedRows::Sparse(matrix) => Sparse::restore(matrix).map(Self::from),
        }
    }
}

impl Persist for Centre {
    type Saved = SavedRows;

    fn save(&self) -> SavedRows {
        self.0.save()
    }

    fn restore(saved: SavedRows) -> Result<Self> {
        Rows::restore(saved).map(Self)
    }
}

impl Persist for LinearLayer {
    type Saved = SavedLayer;

    fn save(&self) -> SavedLayer {
        SavedLayer { centre: self.centre.save(), weights: self.weights.save(), biases: self.biases.clone() }
    }

    fn restore(saved: SavedLayer) -> Result<Self> {
        Ok(Self {
            centre: Centre::restore(saved.centre)?,
            weights: Persist::restore(saved.weights)?,
            biases: saved.biases,
        })
    }
}

impl Persist for Kernel {
    type Saved = SavedKernel;

    fn save(&self) -> SavedKernel {
        match *self {
            Self::Linear => SavedKernel::Linear,
            Self::Poly { gamma, coef0, degree } => SavedKernel::Poly { gamma, coef0, degree },
            Self::Rbf { gamma } => SavedKernel::Rbf { gamma },
            Self::Sigmoid { gamma, coef0 } => SavedKernel::Sigmoid { gamma, coef0 },
        }
    }

    fn restore(saved: SavedKernel) -> Result<Self> {
        Ok(match saved {
            SavedKernel::Linear => Self::Linear,
            SavedKernel::Poly { gamma, coef0, degree } => Self::Poly { gamma, coef0, degree },
            SavedKernel::Rbf { gamma } => Self::Rbf { gamma },
            SavedKernel::Sigmoid { gamma, coef0 } => Self::Sigmoid { gamma, coef0 },
        })
    }
}

impl Persist for KernelSpace {
    type Saved = SavedKernelSpace;

    fn save(&self) -> SavedKernelSpace {
        SavedKernelSpace { kernel: self.kernel.save(), centre: self.centre.save() }
    }

    fn restore(saved: SavedKernelSpace) -> Result<Self> {
        Ok(Self {
            kernel: Kernel::restore(saved.kernel)?,
            centre: Centre::restore(saved.centre)?,
            is_compact: false,
        })
    }
}
