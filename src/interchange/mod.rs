//! Models in other tools' formats. They are converted to and from the plain types of `persist`.

pub mod libsvm;
pub mod onnx;
mod saved;

use crate::base::Error;
use crate::base::wording::quoted;

/// `step` may have options, as in `calibrate(method=isotonic)`.
fn cannot_hold(format: &str, step: &str, remedy: &str) -> Error {
    Error::argument(format!("{format} cannot hold the step {}", quoted(step))).with_remedy(remedy)
}
