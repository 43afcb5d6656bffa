//! Each value's bin, column by column.

use bytemuck::Zeroable;

use super::Sample;
use crate::base::{Job, Result};
use crate::compute::linalg::Rows;
use crate::compute::trees::FeatureType;
use crate::compute::trees::bins::{BYTE_BINS, Bins, find_bins};

/// A bin's number. In a `u32`, every distinct value has a bin, and so splits are exact.
pub trait BinCode: Copy + Send + Sync + Zeroable {
    const MAX_BINS: usize;
    fn new(bin: usize) -> Self;
    fn bin(self) -> usize;
}

impl BinCode for u8 {
    const MAX_BINS: usize = BYTE_BINS;

    fn new(bin: usize) -> Self {
        bin as Self
    }

    #[inline(always)]
    fn bin(self) -> usize {
        self.into()
    }
}

impl BinCode for u32 {
    const MAX_BINS: usize = u32::MAX as usize;

    fn new(bin: usize) -> Self {
        bin as Self
    }

    #[inline(always)]
    fn bin(self) -> usize {
        self as usize
    }
}

pub struct BinnedColumns<'a, C> {
    matrix: &'a Rows,
    pub(super) bins: Vec<Bins>,
    columns: Vec<BinnedColumn<C>>,
}

enum BinnedColumn<C> {
    Dense(Vec<C>),
    /// The ascending `rows` that store a value. The others are in the bin `zero`.
    Sparse {
        rows: Vec<u32>,
        codes: Vec<C>,
        zero: usize,
    },
}

impl<'a, C: BinCode> BinnedColumns<'a, C> {
    pub fn new(matrix: &'a Rows, types: &[FeatureType], job: &Job) -> Result<Self> {
        let bytes_per_value =
            if C::MAX_BINS > BYTE_BINS { 20 } else { 1 } + if matrix.is_sparse() { 24 } else { 0 };
        job.check_memory(matrix.stored().len() as f64 * f64::from(bytes_per_value), "the binned columns")?;
        let (bins, view) = (find_bins(matrix, types, C::MAX_BINS, job)?, matrix.columns());
        let columns = job.map(bins.iter().enumerate(), |(column, bins)| {
            if matrix.is_sparse() {
                let (rows, codes) =
                    view.stored(column).map(|(row, value)| (row as u32, C::new(bins.of(value)))).unzip();
                return Ok(BinnedColumn::Sparse { rows, codes, zero: bins.of(0.0) });
            }
            let (values, width, mut codes) =
                (matrix.stored(), matrix.width(), vec![C::zeroed(); matrix.count()]);
            bins.of_each(
                codes.len(),
                |row| values[row * width + column],
                |row, bin| codes[row] = C::new(bin),
            );
            Ok(BinnedColumn::Dense(codes))
        })?;
        Ok(Self { matrix, bins, columns })
    }

    pub(super) fn dense(&self, feature: usize) -> Option<&[C]> {
        if let BinnedColumn::Dense(codes) = &self.columns[feature] { Some(codes) } else { None }
    }

    #[inline]
    pub(super) fn bin(&self, feature: usize, row: u32) -> usize {
        match &self.columns[feature] {
            BinnedColumn::Dense(codes) => codes[row as usize].bin(),
            BinnedColumn::Sparse { rows, codes, zero } => {
                rows.binary_search(&row).map_or(*zero, |at| codes[at].bin())
            }
        }
    }

    /// Visits the `samples` that store a value in a sparse column, with its bin. Returns the bin of the others.
    pub(super) fn for_each_stored(
        &self,
        feature: usize,
        samples: &[Sample],
        mut visit: impl FnMut(Sample, usize),
    ) -> usize {
        let BinnedColumn::Sparse { rows, codes, zero } = &self.columns[feature] else { return 0 };
        // Both ascend, so the longer is searched for each of the shorter.
        if samples.len() < rows.len() {
            for &sample in samples {
                let _ = rows.binary_search(&sample.row).map(|at| visit(sample, codes[at].bin()));
            }
        } else {
            for (row, code) in rows.iter().zip(codes) {
                let _ = samples
                    .binary_search_by_key(row, |sample| sample.row)
                    .map(|at| visit(samples[at], code.bin()));
            }
        }
        *zero
    }

    /// The features that some sparse rows store, if those are far fewer than all.
    pub(super) fn features_of(&self, samples: &[Sample]) -> Option<Vec<u32>> {
        let are_few = 4.0 * samples.len() as f64 * self.matrix.stored_per_row() < self.bins.len() as f64;
        (self.matrix.is_sparse() && are_few).then(|| {
            let entries = samples.iter().flat_map(|sample| self.matrix.row(sample.row as usize).entries());
            let mut features: Vec<u32> = entries.map(|(column, _)| column as u32).collect();
            features.sort_unstable();
            features.dedup();
            features
        })
    }
}
