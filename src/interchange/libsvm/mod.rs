//! The model files of LIBSVM and LIBLINEAR.
//!
//! Both list their classes in the order in which training met them. The decision value of a pair of classes is above 0
//! for the earlier one, and limen's output is from 0 up for the later one, so each is the other's negative.

mod header;
mod liblinear;
mod parts;
mod read;
mod write;

use encoding_rs::UTF_8;
pub use write::LibsvmModel;

use crate::base::{ErrorKind, Result};
use crate::io::{ByteSource, TextSource};
use crate::persist::SavedModel;
use header::ModelHeader;

/// Whether a file that starts with these bytes is a model of either program.
pub fn is_model(head: &[u8]) -> bool {
    let text = UTF_8.decode(head).0;
    let mut words = text.split_ascii_whitespace();
    matches!([words.next(), words.next()], [Some("svm_type" | "solver_type"), Some(_)])
}

pub fn read(source: &ByteSource) -> Result<SavedModel> {
    let parse = || {
        let mut lines = TextSource { source, encoding: UTF_8, is_sheet: false }.lines()?;
        let header = ModelHeader::read(&mut lines)?;
        if header.has("solver_type") { liblinear::read(&header, lines) } else { read::read(&header, lines) }
    };
    parse().map_err(
        |error| if error.kind() == ErrorKind::Data { error.of_kind(ErrorKind::ModelFile) } else { error },
    )
}
