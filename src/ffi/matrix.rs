//! A C caller's strided matrix.

use ndarray::{ArrayView2, ShapeBuilder};

use super::arguments::{Text, array};
use crate::{Context, Data, Error, Matrix, Report, Result};

pub(super) struct RawMatrix<T> {
    pub values: *const T,
    pub length: usize,
    pub shape: (usize, usize),
    pub strides: (usize, usize),
    pub names: *const Text,
    pub labels: *const f64,
}

impl<T: Copy + Into<f64> + Sync> RawMatrix<T> {
    /// # Safety
    /// Unless they are NULL, `values` holds `length` items, `names` one per column and `labels` one per row.
    pub(super) unsafe fn copy(&self, context: &mut Context, options: &str) -> Result<(Data, Report)> {
        let Self { length, shape: (rows, columns), strides, .. } = *self;
        // SAFETY: promised by the caller.
        let values = unsafe { array(self.values, length, "values") }?;
        // ndarray would take a huge stride for a negative one.
        let forwards = strides.0.max(strides.1) <= isize::MAX as usize;
        let view = ArrayView2::from_shape(self.shape.strides(strides), values)
            .ok()
            .filter(|_| forwards)
            .ok_or_else(|| {
                Error::argument(format!(
                    "{rows} rows and {columns} columns with strides {strides:?} do not fit in {length} values"
                ))
                .try_this("row-major strides are (columns, 1), and column-major ones (1, rows)")
            })?;
        let (mut matrix, names) = (Matrix::new(view), &mut Vec::new());
        if !self.names.is_null() {
            // SAFETY: promised by the caller.
            for (index, name) in unsafe { array(self.names, columns, "names") }?.iter().enumerate() {
                names.push(name.read(&format!("names[{index}]"))?);
            }
            matrix = matrix.with_names(names);
        }
        if !self.labels.is_null() {
            // SAFETY: promised by the caller.
            matrix = matrix.with_labels(unsafe { array(self.labels, rows, "labels") }?);
        }
        crate::from_matrix(context, matrix, options)
    }
}
