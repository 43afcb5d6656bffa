//! Steps that add or remove training rows. They act while fitting only.

mod draw;
pub mod smote;

pub use draw::{Draw, Synthetic};
use rand_chacha::ChaCha8Rng;

use crate::base::{Job, Result};
use crate::data::Examples;

pub trait Sampler: Send + Sync {
    /// Decides which rows stay and which are made. The examples have no missing values.
    fn draw(&self, examples: &Examples, random: &mut ChaCha8Rng, job: &Job) -> Result<Draw>;
}
