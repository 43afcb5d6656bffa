//! The model file, as plain types that nothing else computes with. `docs/model-file.md` specifies it.
//!
//! ```text
//! magic (8 bytes) | version (u32, little-endian) | contents (CBOR) | CRC-32 of all before it (u32)
//! ```
//!
//! The names of fields and variants here are the file's keys. Reading checks only the syntax: whoever restores a
//! part must check its shapes and values, and fail with [`inconsistent`].

mod state;
mod v1;
mod v2;

use serde::Serialize;
use serde::de::DeserializeOwned;
pub use state::{LearnerState, TransformState};
pub use v1::*;
// Some of these take the place of format 1's.
pub use v2::{
    SavedColumn, SavedColumnType, SavedCombination, SavedCostMatrix, SavedCosts, SavedDatePart, SavedDates,
    SavedDecision, SavedDistribution, SavedEnsemble, SavedImpute, SavedLinear, SavedLink, SavedMemberSummary,
    SavedModel, SavedNeighbors, SavedPipeline, SavedPooling, SavedPositions, SavedProfile, SavedQuantile,
    SavedReadRules, SavedSamplingError, SavedSchema, SavedSplitRule, SavedTargetEncode, SavedTree,
    SavedTreeSum, SavedTrees, SavedVocabulary, SavedWords,
};

use crate::base::wording::quoted;
use crate::base::{Error, ErrorKind, Result};

/// As in PNG, the first byte and the line ending reveal a transfer in text mode.
pub const MAGIC: &[u8; 8] = b"\x89LIMEN\r\n";
const VERSION: u32 = 2;
const UPGRADE: &str = "use a later release of limen";

/// A type whose contents go into model files.
pub trait Persist: Sized {
    type Saved;

    fn save(&self) -> Self::Saved;

    /// Checks only what building the value needs.
    fn restore(saved: Self::Saved) -> Result<Self>;
}

impl<T: Persist> Persist for Vec<T> {
    type Saved = Vec<T::Saved>;

    fn save(&self) -> Self::Saved {
        self.iter().map(T::save).collect()
    }

    fn restore(saved: Self::Saved) -> Result<Self> {
        saved.into_iter().map(T::restore).collect()
    }
}

pub fn encode(model: &SavedModel) -> Result<Vec<u8>> {
    let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
    ciborium::into_writer(model, &mut bytes).map_err(Error::internal)?;
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    Ok(bytes)
}

pub fn decode(bytes: &[u8]) -> Result<SavedModel> {
    if !bytes.starts_with(MAGIC) {
        return Err(model_file_error(
            "this is not a limen model",
            "a model file is written by `save`, and must be copied as binary",
        ));
    }
    let intact =
        bytes.split_last_chunk().filter(|(body, checksum)| crc32fast::hash(body).to_le_bytes() == **checksum);
    let Some((version, contents)) = intact.and_then(|(body, _)| body.get(MAGIC.len()..)?.split_first_chunk())
    else {
        return Err(model_file_error(
            "the model is damaged or cut short: its checksum is wrong",
            "copy it again, or fit and save it again",
        ));
    };
    match u32::from_le_bytes(*version) {
        1 => from_cbor::<v1::SavedModel>(contents).map(SavedModel::from),
        VERSION => from_cbor(contents),
        other => Err(model_file_error(
            format!("the model has format version {other}, and this limen reads versions 1 to {VERSION}"),
            UPGRADE,
        )),
    }
}

fn to_cbor(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).expect("plain types, written to memory");
    bytes
}

fn from_cbor<T: DeserializeOwned>(mut bytes: &[u8]) -> Result<T> {
    ciborium::from_reader(&mut bytes).ok().filter(|_| bytes.is_empty()).ok_or_else(inconsistent)
}

/// The error for a file that no fit could have made.
pub fn inconsistent() -> Error {
    model_file_error(
        "the model's parts do not fit together",
        "fit and save the model again, or use the release of limen that saved it",
    )
}

/// Fails with [`inconsistent`] unless the condition holds.
pub fn require(is_consistent: bool) -> Result<()> {
    if is_consistent { Ok(()) } else { Err(inconsistent()) }
}

pub fn unknown_step(name: &str) -> Error {
    model_file_error(
        format!("the model uses the step {}, which this limen does not have", quoted(name)),
        UPGRADE,
    )
}

fn model_file_error(message: impl Into<String>, remedy: &str) -> Error {
    Error::new(ErrorKind::ModelFile, message).with_remedy(remedy)
}
