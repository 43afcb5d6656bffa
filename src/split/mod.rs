//! The kinds of [`Splitter`].

mod bootstrap;
mod by_time;
mod early_stopping;
mod folds;
mod hold_out;
mod strata;

use std::sync::Arc;

use rand_chacha::ChaCha8Rng;

pub use by_time::{TimeScheme, TimeSplitter};

use crate::base::{Job, Result};
use crate::data::{Data, RowInfo, Splits, Splitter};

/// For rows in no order: stratified, with groups kept together. The result depends only on the seed, the classes and
/// the groups. Rows of weight 0 take no part in the draw.
#[derive(Clone, Copy)]
pub enum StratifiedSplitter {
    /// One split, which tests about this fraction of the rows.
    HoldOut(f64),
    KFold(usize),
    LeaveOneGroupOut,
    LeaveOneOut,
    /// One sample with replacement, tested on its out-of-bag rows.
    Bootstrap,
    InnerKFold(usize),
    EarlyStopping(f64),
}

impl Splitter for StratifiedSplitter {
    fn splits(&self, rows: &RowInfo, random: &mut ChaCha8Rng, job: &Job) -> Result<Splits> {
        match *self {
            Self::HoldOut(fraction) => hold_out::split(rows, fraction, random, job).map(Splits::one),
            Self::KFold(count) => folds::k_fold(rows, count, random, job),
            Self::LeaveOneGroupOut => folds::leave_one_group_out(rows),
            Self::LeaveOneOut => folds::leave_one_out(rows),
            Self::Bootstrap => Ok(Splits::one(bootstrap::split(rows, random))),
            Self::InnerKFold(count) => Ok(folds::inner_k_fold(rows, count, random, job)),
            Self::EarlyStopping(fraction) => early_stopping::split(rows, fraction, random).map(Splits::one),
        }
    }

    fn inner(&self, folds: usize) -> Arc<dyn Splitter> {
        Arc::new(Self::InnerKFold(folds))
    }

    fn early_stopping(&self, fraction: f64) -> Arc<dyn Splitter> {
        Arc::new(Self::EarlyStopping(fraction))
    }
}

/// The one whose rule holds inside a fit to all the rows, if they have no time.
pub fn default_splitter() -> Arc<dyn Splitter> {
    Arc::new(StratifiedSplitter::KFold(5))
}

/// The one whose rule holds inside a fit to all the rows of the `data`. The `gap` is in the unit of its times.
pub fn splitter_for(data: &Data, gap: f64) -> Arc<dyn Splitter> {
    match data.time {
        Some(_) => Arc::new(TimeSplitter { scheme: TimeScheme::Folds(5), gap }),
        None => default_splitter(),
    }
}
