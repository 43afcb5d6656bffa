//! Gaussian RBF features exp(−γ‖x − centre‖²) on k-means centres: the columns of `gaussian`, and the hidden layer of
//! `rbf_network`.

use std::sync::Arc;

use ndarray::Array2;

use super::kernels::choose_gamma;
use crate::base::{Error, Job, Result, Stream};
use crate::compute::kernel::{Kernel, KernelExpansion, KernelSpace, Term};
use crate::compute::kmeans;
use crate::compute::linalg::{Centre, Rows, moments};
use crate::data::Column;
use crate::persist::{Persist, SavedRbfFeatures};
use crate::report::{Report, Table};
use crate::syntax::options::{Kind, Settings, Spec};

pub const CENTERS: Spec = Spec::new(
    "centers",
    Kind::at_least(1),
    "how many centres; by default 100, or one for each row if that is fewer",
);

/// The options that choose the RBF features, before they are fitted.
pub struct RbfOptions {
    count: Option<usize>,
    gamma: Option<f64>,
}

pub struct RbfFeatures {
    pub space: KernelSpace,
    centres: Rows,
}

impl RbfOptions {
    pub fn read(settings: &Settings) -> Self {
        Self { count: settings.optional("centers"), gamma: settings.optional("gamma") }
    }

    /// The number of centres, for so many training rows.
    pub fn count(&self, rows: usize) -> usize {
        self.count.unwrap_or(100).min(rows)
    }

    pub fn fit_features(&self, step: &str, matrix: &Rows, weights: &[f64], job: &Job) -> Result<RbfFeatures> {
        let (rows, width) = matrix.dim();
        let count = self.count(rows);
        if self.count.is_some_and(|wanted| wanted > count) {
            job.warn(format!("`{step}` used centers={count}, one for each training row"));
        }
        let values = count as f64 * (rows + 4 * width) as f64;
        job.check_memory(values * size_of::<f64>() as f64, &format!("the {count} RBF features of `{step}`"))
            .map_err(|error| error.with_remedy("lower `centers=`"))?;
        let columns = moments(matrix, weights, job)?;
        let gamma = choose_gamma(step, self.gamma, &columns)?;
        let centre = Centre::of(&columns, matrix.is_thin());
        let centres = kmeans(matrix, weights, &centre, count, &mut job.random(Stream::Centres), job)?;
        Ok(RbfFeatures { space: KernelSpace::new(Kernel::Rbf { gamma }, centre), centres })
    }
}

impl RbfFeatures {
    pub fn count(&self) -> usize {
        self.centres.count()
    }

    /// Whether features that came from a file suit rows of this width.
    pub fn is_valid_for(&self, width: usize) -> bool {
        self.space.is_valid_for(width) && self.centres.is_valid_for((self.count(), width)) && self.count() > 0
    }

    pub fn columns(&self) -> Arc<[Column]> {
        (1..=self.count()).map(|number| Column::number(format!("bump{number}"))).collect()
    }

    /// Weighted sums of the features.
    pub fn expansion(&self, sums: &[Vec<Term>], job: &Job) -> Result<KernelExpansion<f64>> {
        let (all, sums): (Vec<usize>, Vec<&[Term]>) =
            ((0..self.count()).collect(), sums.iter().map(Vec::as_slice).collect());
        KernelExpansion::new(&self.space, &self.centres, &all, &sums, job)
    }

    /// The expansion whose sums are the features themselves.
    pub fn identity(&self, job: &Job) -> Result<KernelExpansion<f64>> {
        self.expansion(&(0..self.count()).map(|feature| vec![(feature, 1.0)]).collect::<Vec<_>>(), job)
    }

    /// Each feature's value for each row, from the expansion that [`identity`](Self::identity) gave.
    pub fn values(&self, identity: &KernelExpansion<f64>, matrix: &Rows, job: &Job) -> Result<Array2<f64>> {
        let (rows, count) = (matrix.count(), self.count());
        let zeros = job.zeroed(rows, count, &format!("{count} RBF features for {rows} rows"))?;
        let mut values = Array2::from_shape_vec((rows, count), zeros).map_err(Error::internal)?;
        let all: Vec<usize> = (0..rows).collect();
        identity.evaluate(
            job.simd,
            matrix,
            &all,
            values.view_mut(),
            |sums, mut out| out.assign(&sums.t()),
            job,
        )?;
        Ok(values)
    }

    /// `inputs` names the columns that the centres lie in.
    pub fn report_centres(&self, inputs: &[String], report: &mut Report, job: &Job) -> Result<()> {
        super::check_memory_for_report(self.centres.stored().len(), job)?;
        let names = self.columns();
        let cells = || {
            (0..self.count())
                .flat_map(|feature| self.centres.row(feature).entries().map(move |cell| (feature, cell)))
        };
        let table = Table::new()
            .with_column("center", cells().map(|(feature, _)| &names[feature].name))
            .with_column("feature", cells().map(|(_, (column, _))| &inputs[column]))
            .with_column("value", cells().map(|(_, (_, value))| value))
            .with_column("gamma", cells().map(|_| self.space.kernel.gamma()));
        report.put_table("centers", table);
        Ok(())
    }
}

impl Persist for RbfFeatures {
    type Saved = SavedRbfFeatures;

    fn save(&self) -> SavedRbfFeatures {
        SavedRbfFeatures { space: self.space.save(), centres: self.centres.save() }
    }

    fn restore(saved: SavedRbfFeatures) -> Result<Self> {
        Ok(Self { space: KernelSpace::restore(saved.space)?, centres: Rows::restore(saved.centres)? })
    }
}
