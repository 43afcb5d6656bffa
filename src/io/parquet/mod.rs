//! Apache Parquet: flat tables of numbers, strings, booleans and dates.

mod values;
mod write;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ::parquet::file::reader::FileReader;
use ::parquet::file::serialized_reader::SerializedFileReader;
pub use write::write;

use super::ByteSource;
use crate::base::wording::{listed, quoted};
use crate::base::{Error, Job, Result};
use crate::data::{
    ColumnNaming, ColumnRole, ColumnValues, Data, NumericCells, RawTable, ReadRules, Series,
    column_roles_in_file, typed_columns,
};
use crate::syntax::options::Settings;
use values::ParquetColumn;

/// The key of the metadata in which `save` says which strings are levels and which are text.
const TYPES_KEY: &str = "limen.types";
/// Where pandas keeps a frame's index.
const PANDAS_INDEX: &str = "__index_level_0__";

type ParquetFile = SerializedFileReader<bytes::Bytes>;

/// The data, and a sentence on how the file was read.
pub fn read(source: &ByteSource, settings: &Settings) -> Result<(Data, String)> {
    let (bytes, job) = (source.read_all()?, source.job);
    // The crate panics on some damaged files.
    let decoded = catch_unwind(AssertUnwindSafe(|| decode(bytes, job)))
        .unwrap_or_else(|_| Err(damaged("it is malformed")));
    let ParquetTable { rows, names, columns, types } = decoded?;
    let mut roles = column_roles_in_file(&names, settings)?;
    if let Some(index) =
        names.iter().position(|name| name == PANDAS_INDEX).filter(|&at| roles[at].has_inferred_type())
    {
        roles[index] = if roles.contains(&ColumnRole::Id) { ColumnRole::Ignored } else { ColumnRole::Id };
    }
    drop_unsupported(&names, &columns, &mut roles, settings, job)?;
    let levels: Vec<Vec<&str>> = columns.iter().map(ParquetColumn::levels).collect();
    let no_numbers = if roles.contains(&ColumnRole::Dropped) { vec![f64::NAN; rows] } else { Vec::new() };
    let series = columns.iter().zip(&levels).zip(&names).map(|((column, levels), name)| match column {
        ParquetColumn::Numbers(numbers) => Series::Numbers(numbers),
        ParquetColumn::Dates(dates) => Series::Dates(dates),
        ParquetColumn::Strings(codes, _) if !types.contains_key(name) => Series::Strings(codes, levels),
        ParquetColumn::Strings(codes, _) | ParquetColumn::Levels(codes, _) => Series::Levels(codes, levels),
        ParquetColumn::Unsupported => Series::Numbers(&no_numbers),
    });
    let series: Vec<Series> = series.collect();
    let (mut raw, rules) = typed_columns(&series, &names, &roles, ReadRules::of(settings), job)?;
    for column in raw.iter_mut().filter(|column| column.role.has_inferred_type()) {
        if let (Some("text"), ColumnValues::Categorical(words)) =
            (types.get(column.name).map(String::as_str), &column.cells)
        {
            column.cells = ColumnValues::Text(words.clone());
        }
    }
    if let Some(problem) =
        raw.iter().find_map(|column| column.problem.clone()).filter(|_| roles.contains(&ColumnRole::Label))
    {
        return Err(problem);
    }
    let cell = |row: usize, column: usize| {
        if let Series::Numbers(numbers) = series[column] { numbers[row] } else { f64::NAN }
    };
    let table = RawTable { rows, naming: ColumnNaming::Named, columns: raw, rules, is_file: true };
    Ok((table.assemble(settings, NumericCells::ByCell(&cell), job)?, "Parquet".into()))
}

struct ParquetTable {
    rows: usize,
    names: Vec<String>,
    columns: Vec<ParquetColumn>,
    /// What [`TYPES_KEY`] says, by the column's name.
    types: HashMap<String, String>,
}

fn decode(bytes: Vec<u8>, job: &Job) -> Result<ParquetTable> {
    /// A value, its definition level, and a copy in the table.
    const BYTES_PER_CELL: f64 = 26.0;
    let file = ParquetFile::new(bytes.into()).map_err(damaged)?;
    let (groups, metadata) = (file.metadata().row_groups(), file.metadata().file_metadata());
    let (schema, rows) =
        (metadata.schema_descr(), groups.iter().map(|group| group.num_rows().max(0) as f64).sum::<f64>());
    let fields = schema.root_schema().get_fields();
    if rows == 0.0 || fields.is_empty() {
        return Err(Error::data("there are no rows of data"));
    }
    let unpacked =
        groups.iter().flat_map(|group| group.columns()).map(|chunk| chunk.uncompressed_size() as f64);
    let what = format!("a table of {rows} rows and {} columns", fields.len());
    job.check_memory(
        BYTES_PER_CELL * rows * fields.len() as f64 + 2.0 * unpacked.fold(0.0, f64::max),
        &what,
    )?;
    // A nested field has several leaves, or one that repeats.
    let mut leaves = vec![None; fields.len()];
    for leaf in 0..schema.num_columns() {
        let field = schema.get_column_root_idx(leaf);
        leaves[field] =
            (fields[field].is_primitive() && schema.column(leaf).max_rep_level() == 0).then_some(leaf);
    }
    let columns = job.map(leaves, |leaf| {
        let read = || {
            leaf.map_or(Ok(ParquetColumn::Unsupported), |leaf| {
                ParquetColumn::read(&file, leaf, rows as usize, job)
            })
        };
        catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(damaged("a column is malformed")))
    })?;
    let types = metadata.key_value_metadata().into_iter().flatten().find(|pair| pair.key == TYPES_KEY);
    Ok(ParquetTable {
        rows: rows as usize,
        names: fields.iter().map(|field| field.name().into()).collect(),
        columns,
        types: types.and_then(|pair| serde_json::from_str(pair.value.as_ref()?).ok()).unwrap_or_default(),
    })
}

/// Lists, structures and raw bytes cannot be features. They are left out, unless an option asks for one.
fn drop_unsupported(
    names: &[String],
    columns: &[ParquetColumn],
    roles: &mut [ColumnRole],
    settings: &Settings,
    job: &Job,
) -> Result<()> {
    const KINDS: &str = "lists, structures, bytes or times of day";
    let mut by_default = Vec::new();
    for at in (0..names.len()).filter(|&at| matches!(columns[at], ParquetColumn::Unsupported)) {
        if roles[at] == ColumnRole::Feature && !settings.has("features") {
            by_default.push(&names[at]);
        } else if !roles[at].is_left_out() {
            return Err(Error::data(format!("the column {} holds {KINDS}", quoted(&names[at])))
                .with_remedy("save it as numbers, strings or dates"));
        }
        roles[at] = ColumnRole::Dropped;
    }
    if !by_default.is_empty() {
        job.warn(format!(
            "columns of {KINDS} are left out: {}; to use one, save it as numbers or strings",
            listed(by_default)
        ));
    }
    Ok(())
}

fn damaged(cause: impl ToString) -> Error {
    Error::data(format!("the Parquet data cannot be read: {}", quoted(cause.to_string())))
        .with_remedy("copy the file again, or save it without encryption, and with snappy, gzip, lz4 or zstd")
}
