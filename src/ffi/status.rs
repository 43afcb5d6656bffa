//! Status codes.

use crate::ErrorKind;

/// The outcome of a call. Later releases may add codes.
pub type limen_status = i32;

/// Success.
pub const LIMEN_OK: limen_status = 0;
/// A pointer, length, option or recipe is wrong.
pub const LIMEN_ERROR_ARGUMENT: limen_status = 1;
/// The data cannot be read, or does not suit the request.
pub const LIMEN_ERROR_DATA: limen_status = 2;
/// A file could not be opened, read or written.
pub const LIMEN_ERROR_IO: limen_status = 3;
/// A model file is damaged, or comes from a later release.
pub const LIMEN_ERROR_MODEL_FILE: limen_status = 4;
/// The request exceeds the memory limit or another stated limit.
pub const LIMEN_ERROR_LIMIT: limen_status = 5;
/// The progress callback asked to stop.
pub const LIMEN_CANCELLED: limen_status = 6;
/// A bug in limen itself. All handles are still usable.
pub const LIMEN_ERROR_INTERNAL: limen_status = 7;

pub(super) fn of(kind: ErrorKind) -> limen_status {
    match kind {
        ErrorKind::Argument => LIMEN_ERROR_ARGUMENT,
        ErrorKind::Data => LIMEN_ERROR_DATA,
        ErrorKind::Io => LIMEN_ERROR_IO,
        ErrorKind::ModelFile => LIMEN_ERROR_MODEL_FILE,
        ErrorKind::Limit => LIMEN_ERROR_LIMIT,
        ErrorKind::Cancelled => LIMEN_CANCELLED,
        ErrorKind::Internal => LIMEN_ERROR_INTERNAL,
    }
}
