//! Apache Parquet: flat tables of numbers, strings, booleans and dates.

mod file;
mod values;
mod write;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ::parquet::file::reader::FileReader;
use ::parquet::file::serialized_reader::SerializedFileReader;
pub use write::ParquetEncoder;

use super::ByteSource;
use super::batch_plan::{BatchPlan, BatchReader};
use crate::base::wording::{listed, quoted};
use crate::base::{Error, Job, Result};
use crate::data::{
    ColumnNaming, ColumnRole, ColumnValues, Data, NumericCells, RawTable, ReadRules, Series,
    column_roles_in_file, typed_columns,
};
use crate::syntax::options::Settings;
use file::SharedFile;
use values::{LeafCursor, ParquetColumn};

/// The key of the metadata in which `save` says which strings are levels and which are text.
const TYPES_KEY: &str = "limen.types";
/// Where pandas keeps a frame's index.
const PANDAS_INDEX: &str = "__index_level_0__";

type ParquetFile = SerializedFileReader<SharedFile>;

pub struct ParquetReader<'a> {
    file: ParquetFile,
    names: Vec<String>,
    /// What [`TYPES_KEY`] says, by the column's name.
    types: HashMap<String, String>,
    /// None for a nested field.
    cursors: Vec<Option<LeafCursor>>,
    rows: usize,
    rows_read: usize,
    job: &'a Job<'a>,
}

/// The data, and a sentence on how the file was read.
pub fn read(source: &ByteSource, settings: &Settings) -> Result<(Data, String)> {
    let (mut reader, job) = (ParquetReader::open(source)?, source.job);
    let columns = reader.next_columns(reader.rows)?;
    let roles = reader.roles(&columns, settings)?;
    let data = reader.with_table(
        &columns,
        reader.rows,
        &roles,
        ReadRules::of(settings),
        |table, cells| match table.columns.iter().find_map(|column| column.problem.clone()) {
            Some(problem) if roles.contains(&ColumnRole::Label) => Err(problem),
            _ => table.assemble(settings, cells, job),
        },
    )?;
    Ok((data, "Parquet".into()))
}

/// The crate panics on some damaged files.
fn without_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(damaged("it is malformed")))
}

impl<'a> ParquetReader<'a> {
    pub fn open(source: &'a ByteSource) -> Result<Self> {
        without_panics(|| Self::of(ParquetFile::new(SharedFile::of(source)?).map_err(damaged)?, source.job))
    }

    fn of(file: ParquetFile, job: &'a Job) -> Result<Self> {
        let (groups, metadata) = (file.metadata().row_groups(), file.metadata().file_metadata());
        let rows =
            groups.iter().fold(0_usize, |rows, group| rows.saturating_add(group.num_rows().max(0) as usize));
        let (schema, fields) = (metadata.schema_descr(), metadata.schema().get_fields());
        if rows == 0 || fields.is_empty() {
            return Err(Error::data("there are no rows of data"));
        }
        // No page is larger than its chunk.
        let chunks =
            groups.iter().flat_map(|group| group.columns()).map(|chunk| chunk.uncompressed_size() as f64);
        job.check_memory(2.0 * chunks.fold(0.0, f64::max), "one column of a row group")?;
        // A nested field has several leaves, or one that repeats.
        let mut cursors: Vec<_> = fields.iter().map(|_| None).collect();
        for leaf in 0..schema.num_columns() {
            let field = schema.get_column_root_idx(leaf);
            let is_flat = fields[field].is_primitive() && schema.column(leaf).max_rep_level() == 0;
            cursors[field] = is_flat.then(|| LeafCursor::new(leaf));
        }
        let types = metadata.key_value_metadata().into_iter().flatten().find(|pair| pair.key == TYPES_KEY);
        let types =
            types.and_then(|pair| serde_json::from_str(pair.value.as_ref()?).ok()).unwrap_or_default();
        let names = fields.iter().map(|field| field.name().into()).collect();
        Ok(Self { file, names, types, cursors, rows, rows_read: 0, job })
    }

    fn next_columns(&mut self, rows: usize) -> Result<Vec<ParquetColumn>> {
        /// A value, its definition level, and a copy in the table.
        const BYTES_PER_CELL: f64 = 26.0;
        let (file, width, job) = (&self.file, self.names.len(), self.job);
        job.check_memory(
            BYTES_PER_CELL * rows as f64 * width as f64,
            &format!("a table of {rows} rows and {width} columns"),
        )?;
        self.rows_read += rows;
        let is_last = self.rows_read == self.rows;
        job.map(&mut self.cursors, |cursor| {
            let Some(cursor) = cursor else { return Ok(ParquetColumn::Unsupported) };
            let column = without_panics(|| ParquetColumn::read(file, cursor, rows, job));
            if is_last {
                // That frees its page.
                cursor.rewind();
            }
            column
        })
    }

    fn roles(&self, columns: &[ParquetColumn], settings: &Settings) -> Result<Vec<ColumnRole>> {
        let (names, job) = (&self.names, self.job);
        let mut roles = column_roles_in_file(names, settings)?;
        if let Some(index) =
            names.iter().position(|name| name == PANDAS_INDEX).filter(|&at| roles[at].has_inferred_type())
        {
            roles[index] = if roles.contains(&ColumnRole::Id) { ColumnRole::Ignored } else { ColumnRole::Id };
        }
        drop_unsupported(names, columns, &mut roles, settings, job)?;
        Ok(roles)
    }

    /// Hands `assemble` the table of so many `rows`.
    fn with_table(
        &self,
        columns: &[ParquetColumn],
        rows: usize,
        roles: &[ColumnRole],
        rules: ReadRules,
        assemble: impl FnOnce(RawTable, NumericCells) -> Result<Data>,
    ) -> Result<Data> {
        let Self { names, types, job, .. } = self;
        let levels: Vec<Vec<&str>> = columns.iter().map(ParquetColumn::levels).collect();
        let no_numbers = if roles.contains(&ColumnRole::Dropped) { vec![f64::NAN; rows] } else { Vec::new() };
        let series = columns.iter().zip(&levels).zip(names).map(|((column, levels), name)| match column {
            ParquetColumn::Numbers(numbers) => Series::Numbers(numbers),
            ParquetColumn::Dates(dates) => Series::Dates(dates),
            ParquetColumn::Strings(codes, _) if !types.contains_key(name) => Series::Strings(codes, levels),
            ParquetColumn::Strings(codes, _) | ParquetColumn::Levels(codes, _) => {
                Series::Levels(codes, levels)
            }
            ParquetColumn::Unsupported => Series::Numbers(&no_numbers),
        });
        let series: Vec<Series> = series.collect();
        let (mut raw, rules) = typed_columns(&series, names, roles, rules, job)?;
        for column in raw.iter_mut().filter(|column| column.role.has_inferred_type()) {
            if let (Some("text"), ColumnValues::Categorical(words)) =
                (types.get(column.name).map(String::as_str), &column.cells)
            {
                column.cells = ColumnValues::Text(words.clone());
            }
        }
        let cell = |row: usize, column: usize| {
            if let Series::Numbers(numbers) = series[column] { numbers[row] } else { f64::NAN }
        };
        assemble(
            RawTable { rows, naming: ColumnNaming::Named, columns: raw, rules, is_file: true },
            NumericCells::ByCell(&cell),
        )
    }
}

impl BatchReader for ParquetReader<'_> {
    fn next(&mut self, plan: &mut BatchPlan) -> Result<Option<Data>> {
        let (first, job) = (self.rows_read, self.job);
        let rows @ 1.. = plan.size(self.names.len()).rows.min(self.rows - first) else { return Ok(None) };
        job.report_progress(first, self.rows)?;
        let columns = self.next_columns(rows)?;
        let (roles, rules) =
            (plan.roles(&self.names, &self.roles(&columns, plan.settings)?), plan.rules.clone());
        let data =
            self.with_table(&columns, rows, &roles, rules, |table, cells| plan.assemble(table, cells, job));
        data.map(Some).map_err(|error| error.with_row_named(|row| self.place(first + row).ok()))
    }

    fn rewind(&mut self) {
        self.cursors.iter_mut().flatten().for_each(LeafCursor::rewind);
        self.rows_read = 0;
    }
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
