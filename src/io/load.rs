//! Detecting a file's format, and calling its reader.

use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use strum::{EnumString, VariantNames};

use super::batch_plan::{BatchPlan, BatchReader};
use super::batches::{Batches, WholeTable};
use super::extensions::extension;
use super::lines::TextSource;
use super::{ByteSource, arff, delimited, libsvm, workbook};
use crate::base::wording::quoted;
use crate::base::{Error, ErrorKind, Result};
use crate::data::{Data, TABLE_OPTIONS, warn_of_file_contents};
use crate::syntax::options::{Kind, MAX_INTEGER, Settings, Spec};

pub const OPTIONS: [Spec; 26] = Spec::join(&TABLE_OPTIONS, &FILE_OPTIONS);

const FILE_OPTIONS: [Spec; 8] = [
    Spec::new(
        "format",
        Kind::Choice(InputFormat::VARIANTS),
        "by default what the file's start, or else its name, says",
    ),
    Spec::new(
        "sheet",
        Kind::Text,
        "a workbook's sheet, by name or position; by default the first with a table",
    ),
    Spec::new(
        "separator",
        Kind::Usually(|| vec!["tab", "space"]),
        "one character, `tab` or `space`; by default whichever gives regular rows",
    ),
    Spec::new(
        "quote",
        Kind::Usually(|| vec!["double", "single", "none"]),
        "`double`, `single`, or `none` if quotes are only text",
    ),
    Spec::new(
        "header",
        Kind::BOOLEAN,
        "whether the first row holds names; by default it does unless it is like the rows below it",
    ),
    Spec::new(
        "skip",
        Kind::List(&Kind::Integer { min: 0, max: MAX_INTEGER, or: &[] }),
        "how many lines to skip at the start, or in brackets, which lines",
    ),
    Spec::new(
        "encoding",
        Kind::Usually(|| {
            vec!["windows-1250", "windows-1251", "windows-1252", "macintosh", "shift_jis", "gbk", "utf-16"]
        }),
        "such as `windows-1252`; by default UTF-8, or what a byte-order mark says",
    ),
    Spec::new(
        "zero_based",
        Kind::BOOLEAN,
        "whether a LIBSVM file's first column has the index 0; by default, if that index occurs",
    ),
];

/// The options for cells that are text, and those for the layout of a table.
const CELL_OPTIONS: [&str; 4] = ["decimal", "missing", "not_missing", "zero"];
const LAYOUT_OPTIONS: [&str; 4] = ["separator", "quote", "header", "skip"];

/// Common formats that limen does not read: the magic bytes of each, its description, and the remedy.
const UNSUPPORTED_FORMATS: [(&[u8], &str, &str); 10] = {
    const UNPACK: &str = "unpack it first; only gzip is read as it is";
    [
        (b"BZh", "compressed with bzip2", UNPACK),
        (b"\xfd7zXZ", "compressed with xz", UNPACK),
        (b"\x28\xb5\x2f\xfd", "compressed with zstd", UNPACK),
        (b"7z\xbc\xaf", "a 7-Zip archive", UNPACK),
        (b"ARROW1", "an Arrow or Feather file", "save it as Parquet, or use limen's Python package"),
        (
            b"\x08\x0c\x12\x05limen",
            "an ONNX model",
            "limen only writes those; save the model as `.limen` too",
        ),
        (b"\x93NUMPY", "a NumPy file", "save it as CSV, or use limen's Python package"),
        (b"MATLAB ", "a MAT-file", "save it as CSV, or use limen's MATLAB package"),
        (b"RDX", "an R data file", "save it as CSV, or use limen's R package"),
        (b"X\n\0", "an R data file", "save it as CSV, or use limen's R package"),
    ]
};

/// ARFF and KEEL share a reader, as do all kinds of workbook. Each tells its formats apart by their contents.
#[derive(Clone, Copy, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum InputFormat {
    Csv,
    Arff,
    Keel,
    Libsvm,
    Xlsx,
    Ods,
    Parquet,
}

/// The data, and a sentence on how the file was read.
pub fn read(path: &Path, source: &ByteSource, settings: &Settings) -> Result<(Data, String)> {
    let text = TextSource { source, encoding: encoding(settings)?, is_sheet: false };
    let (data, mut read_as) =
        read_detected_format(path, text, settings).map_err(|error| explained(error, source))?;
    let encoding = Encoding::for_bom(&source.head).map_or(text.encoding, |(marked, _)| marked);
    if encoding != UTF_8 {
        read_as = format!("{read_as}, {}", encoding.name());
    }
    warn_of_file_contents(&data, settings, source.job);
    Ok((data, if source.is_gzip { format!("{read_as}, gzip") } else { read_as }))
}

/// Hands the file's rows to `consume`, in batches of up to about `max_rows` if its format allows.
pub fn in_batches<T>(
    path: &Path,
    source: &ByteSource,
    settings: &Settings,
    max_rows: usize,
    consume: impl FnOnce(&mut Batches) -> Result<T>,
) -> Result<T> {
    let text = TextSource { source, encoding: encoding(settings)?, is_sheet: false };
    let start = |reader: &mut dyn BatchReader| {
        consume(&mut Batches::new(reader, BatchPlan::new(settings, max_rows))?)
    };
    let result = InputFormat::of(path, text, settings).and_then(|format| {
        format.refuse_inapplicable_options(settings)?;
        match format {
            InputFormat::Csv => delimited::in_batches(text, settings, start),
            #[cfg(feature = "parquet")]
            InputFormat::Parquet => start(&mut super::parquet::ParquetReader::open(source)?),
            _ => {
                start(&mut WholeTable { data: read_detected_format(path, text, settings)?.0, is_read: false })
            }
        }
    });
    result.map_err(|error| explained(error, source))
}

/// The `error`, unless the file is in a format that limen knows and does not read.
fn explained(error: Error, source: &ByteSource) -> Error {
    match UNSUPPORTED_FORMATS.iter().find(|(start, ..)| source.head.starts_with(start)) {
        Some((_, what, remedy)) if error.kind() == ErrorKind::Data => {
            Error::data(format!("it is {what}")).with_remedy(*remedy)
        }
        _ => error,
    }
}

fn read_detected_format(path: &Path, text: TextSource, settings: &Settings) -> Result<(Data, String)> {
    let format = InputFormat::of(path, text, settings)?;
    format.refuse_inapplicable_options(settings)?;
    match format {
        InputFormat::Csv => delimited::read(text, settings),
        InputFormat::Arff | InputFormat::Keel => arff::read(text, settings),
        InputFormat::Libsvm => libsvm::read(text, settings),
        InputFormat::Xlsx | InputFormat::Ods => read_sheet(text.source, settings),
        #[cfg(feature = "parquet")]
        InputFormat::Parquet => super::parquet::read(text.source, settings),
        #[cfg(not(feature = "parquet"))]
        InputFormat::Parquet => Err(super::extensions::no_parquet()),
    }
}

fn read_sheet(workbook: &ByteSource, settings: &Settings) -> Result<(Data, String)> {
    let workbook::Sheet { name, csv, uncalculated } = workbook::read(workbook, settings)?;
    let (source, sheet) =
        (ByteSource::of_bytes(csv.into(), workbook.job)?, format!("sheet {}", quoted(name)));
    let text = TextSource { source: &source, encoding: UTF_8, is_sheet: true };
    if !uncalculated.is_empty() {
        // If the table makes no sense, the formulas are the likely cause.
        let ignored = delimited::ignored_in_sheet(text, settings).unwrap_or_default();
        let mut used =
            uncalculated.iter().filter(|(column, _)| column.is_none_or(|at| !ignored.contains(&at)));
        used.try_for_each(|(_, formula)| formula.warn_or_fail(&sheet, source.job))?;
    }
    let (data, read_as) = delimited::read(text, settings).map_err(|error| error.within(&sheet))?;
    Ok((data, format!("{sheet}, {read_as}")))
}

impl InputFormat {
    fn of(path: &Path, text: TextSource, settings: &Settings) -> Result<Self> {
        let extension = extension(path);
        Ok(match settings.optional("format") {
            Some(format) => format,
            None if workbook::SIGNATURES.iter().any(|start| text.source.head.starts_with(start)) => {
                Self::Xlsx
            }
            None if text.source.head.starts_with(b"PAR1\x15") || extension == "parquet" => Self::Parquet,
            None if arff::is_likely(text)? || extension == "arff" => Self::Arff,
            None if libsvm::EXTENSIONS.contains(&extension.as_str()) => Self::Libsvm,
            None if !CELL_OPTIONS.iter().chain(&LAYOUT_OPTIONS).any(|option| settings.has(option))
                && libsvm::is_likely(text)? =>
            {
                Self::Libsvm
            }
            None => Self::Csv,
        })
    }

    fn refuse_inapplicable_options(self, settings: &Settings) -> Result<()> {
        let (name, inapplicable): (_, &[&[&str]]) = match self {
            Self::Csv => ("delimited text", &[&["sheet", "zero_based"]]),
            Self::Arff | Self::Keel => ("ARFF", &[&CELL_OPTIONS, &LAYOUT_OPTIONS, &["sheet", "zero_based"]]),
            Self::Libsvm => ("LIBSVM", &[&CELL_OPTIONS, &LAYOUT_OPTIONS, &["sheet", "dates"]]),
            Self::Xlsx | Self::Ods => ("a workbook", &[&["separator", "quote", "encoding", "zero_based"]]),
            Self::Parquet => ("Parquet", &[&LAYOUT_OPTIONS, &["sheet", "encoding", "zero_based"]]),
        };
        let Some(option) = inapplicable.concat().into_iter().find(|option| settings.has(option)) else {
            return Ok(());
        };
        Err(Error::argument(format!("`{option}` does not apply to {name}, which this file is read as"))
            .with_remedy("leave it out, or name the file's `format=`")
            .at(settings.span(option)))
    }
}

fn encoding(settings: &Settings) -> Result<&'static Encoding> {
    let Some(label) = settings.optional::<String>("encoding") else { return Ok(UTF_8) };
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Error::argument(format!("there is no encoding {}", quoted(&label)))
            .with_remedy("use a name such as `windows-1252`, `latin2`, `shift_jis` or `utf-16`")
            .at(settings.span("encoding"))
    })
}
