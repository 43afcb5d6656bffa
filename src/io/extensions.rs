//! File extensions, and the formats that they imply.

use std::path::Path;

use super::libsvm;

/// Extensions of formats that limen does not write, and that never hold a model.
const OTHER_FORMATS: [&str; 3] = [
    // Workbooks and databases
    "xlsx xlsm xlsb xltx xls ods fods numbers gnumeric dbf sqlite sqlite3 duckdb mdb accdb sql",
    // Tables
    "feather arrow ipc orc avro mtx keel xrff fst zsav por dta sas7bdat xpt jmp",
    // Documents, pictures and programs
    "html htm xhtml md rmd tex rtf doc docx odt ppt pptx pdf ps eps svg png jpg jpeg gif bmp tif tiff webp lim py r ipynb",
];

/// Extensions of formats that can hold anything. Programs use them for model files, whatever the contents.
const CONTAINERS: [&str; 3] = [
    // Arrays, objects and other programs' models
    "db h5 hdf hdf5 nc npy npz m mat rds rda rdata qs sav pkl pickle joblib onnx pmml pb pt pth keras safetensors",
    // Structured text
    "json jsonl ndjson geojson xml yaml yml toml cbor msgpack",
    // Archives
    "zip tar tgz bz2 xz lzma lz4 zst br 7z rar z",
];

/// The extension in lower case, ignoring any final `.gz`.
pub fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    name.rsplit_once('.').map_or("", |(_, extension)| extension).into()
}

pub fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// An extension that names no format, such as `.dat`, suits both tables and models.
pub fn suits_table(extension: &str) -> bool {
    extension != "limen" && !is_among(extension, &OTHER_FORMATS) && !is_among(extension, &CONTAINERS)
}

pub fn suits_model(extension: &str) -> bool {
    !is_among(extension, &OTHER_FORMATS)
        && !is_among(extension, &["csv tsv tab arff parquet pq"])
        && !libsvm::EXTENSIONS.contains(&extension)
}

#[cfg(not(feature = "parquet"))]
pub fn no_parquet() -> crate::base::Error {
    crate::base::Error::data("this build of limen has no Parquet")
        .with_remedy("use a data frame or CSV, or build limen with the cargo feature `parquet`")
}

fn is_among(extension: &str, lists: &[&str]) -> bool {
    lists.iter().flat_map(|list| list.split(' ')).any(|listed| listed == extension)
}
