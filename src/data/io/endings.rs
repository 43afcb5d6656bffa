//! The endings of file names, and the formats that they promise.

use std::path::Path;

use super::libsvm;

/// Those of formats that limen does not write as a table or a model. Any other, such as `.dat`, promises nothing.
const FOREIGN: [&str; 7] = [
    // Workbooks and databases
    "xlsx xlsm xlsb xltx xls ods fods numbers gnumeric dbf db sqlite sqlite3 duckdb mdb accdb sql",
    // Tables and arrays
    "parquet pq feather arrow ipc orc avro h5 hdf hdf5 nc npy npz mtx keel xrff",
    // Those of statistical programs
    "mat rds rda rdata fst qs sav zsav por dta sas7bdat xpt jmp",
    // Other programs' models
    "pkl pickle joblib onnx pmml pb pt pth keras safetensors",
    // Structured text and programs
    "json jsonl ndjson geojson xml yaml yml toml cbor msgpack lim py r m ipynb",
    // Documents and pictures
    "html htm xhtml md rmd tex rtf doc docx odt ppt pptx pdf ps eps svg png jpg jpeg gif bmp tif tiff webp",
    // Archives
    "zip tar tgz bz2 xz lzma lz4 zst br 7z rar z",
];

/// In lower case, and before any `.gz`.
pub fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    name.rsplit_once('.').map_or("", |(_, extension)| extension).into()
}

pub fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

pub fn is_foreign(extension: &str) -> bool {
    FOREIGN.iter().flat_map(|kind| kind.split(' ')).any(|foreign| foreign == extension)
}

/// Whether limen writes tables under it.
pub fn is_of_tables(extension: &str) -> bool {
    ["csv", "tsv", "tab", "arff"].contains(&extension) || libsvm::EXTENSIONS.contains(&extension)
}
