//! Writing tables as Parquet, with their types.

use std::collections::BTreeMap;
use std::io::{self, Write};

use ::parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as PhysicalType};
use ::parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int32Type, Int64Type};
use ::parquet::errors::Result;
use ::parquet::file::metadata::KeyValue;
use ::parquet::file::properties::WriterProperties;
use ::parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use ::parquet::schema::types::Type;

use super::TYPES_KEY;
use crate::base::wording::{format_number, quoted};
use crate::base::{Error, Job};
use crate::data::cells::{DateReadings, SECONDS_PER_DAY};
use crate::io::cell_type::{CellType, Page};
use crate::report::{Table, Value};

pub struct ParquetEncoder {
    /// It wants an output that can move between threads, so each row group passes through memory.
    writer: SerializedFileWriter<Vec<u8>>,
    types: Vec<CellType>,
}

impl ParquetEncoder {
    /// The `header`'s columns have these `types`.
    pub fn new(header: &Table, types: Vec<CellType>) -> io::Result<Self> {
        let columns = || header.columns().map(|(name, _)| name).zip(types.iter().copied());
        let fields =
            columns().map(|(name, cell_type)| Ok(field(name, cell_type)?.into())).collect::<Result<_>>()?;
        let strings = columns().filter_map(|(name, cell_type)| match cell_type {
            CellType::Level => Some((name, "category")),
            CellType::Text => Some((name, "text")),
            _ => None,
        });
        let metadata =
            KeyValue::new(TYPES_KEY.into(), serde_json::to_string(&strings.collect::<BTreeMap<_, _>>())?);
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_key_value_metadata(Some(vec![metadata]));
        let schema = Type::group_type_builder("table").with_fields(fields).build()?;
        Ok(Self {
            writer: SerializedFileWriter::new(Vec::new(), schema.into(), properties.build().into())?,
            types,
        })
    }

    /// Writes `rows` rows, asking `page` for one row group at a time.
    pub fn append(&mut self, out: &mut dyn Write, rows: usize, page: &Page, job: &Job) -> io::Result<()> {
        const CELLS_PER_GROUP: usize = 1 << 20;
        let step = CELLS_PER_GROUP.div_ceil(self.types.len().max(1));
        for start in (0..rows).step_by(step) {
            job.report_progress(start, rows)?;
            let (table, mut group) = (page(start..rows.min(start + step)), self.writer.next_row_group()?);
            for ((name, cells), &cell_type) in table.columns().zip(&self.types) {
                let Some(column) = group.next_column()? else { continue };
                if let Some(at) = write_cells(column, cells, cell_type)? {
                    return Err(other_type(name, start + at).into());
                }
            }
            group.close()?;
            out.write_all(&std::mem::take(self.writer.inner_mut()))?;
        }
        Ok(())
    }

    pub fn finish(self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.writer.into_inner()?)
    }
}

fn other_type(name: &str, row: usize) -> Error {
    Error::data(format!(
        "the column {} is of another type in row {} than in the first rows",
        quoted(name),
        row + 1
    ))
    .with_remedy("name it in `categorical=`, or write CSV")
}

fn field(name: &str, cell_type: CellType) -> Result<Type> {
    let (physical, logical) = match cell_type {
        CellType::Number => (PhysicalType::DOUBLE, None),
        CellType::Flag => (PhysicalType::BOOLEAN, None),
        CellType::Level | CellType::Text => (PhysicalType::BYTE_ARRAY, Some(LogicalType::String)),
        CellType::Day => (PhysicalType::INT32, Some(LogicalType::Date)),
        CellType::DateAndTime => (PhysicalType::INT64, Some(LogicalType::timestamp(false, TimeUnit::MICROS))),
    };
    Type::primitive_type_builder(name, physical)
        .with_repetition(Repetition::OPTIONAL)
        .with_logical_type(logical)
        .build()
}

/// Returns the position of any cell that is not of this type.
fn write_cells(
    column: SerializedColumnWriter,
    cells: &[Value],
    cell_type: CellType,
) -> Result<Option<usize>> {
    let number = |cell: &Value| cell.as_number().filter(|number| !number.is_nan());
    let seconds = |cell: &Value| DateReadings::parse(cell.as_text()?)?.value(None);
    match cell_type {
        CellType::Number => write_as::<DoubleType>(column, cells, number),
        CellType::Flag => write_as::<BoolType>(column, cells, |cell| Some(number(cell)? != 0.0)),
        CellType::Level | CellType::Text => write_as::<ByteArrayType>(column, cells, |cell| match cell {
            Value::Number(number) => Some(format_number(*number).into_bytes().into()),
            _ => cell.as_text().map(ByteArray::from),
        }),
        CellType::Day => {
            write_as::<Int32Type>(column, cells, |cell| Some((seconds(cell)? / SECONDS_PER_DAY) as i32))
        }
        CellType::DateAndTime => {
            write_as::<Int64Type>(column, cells, |cell| Some((seconds(cell)? * 1e6).round() as i64))
        }
    }
}

fn write_as<T: DataType>(
    mut column: SerializedColumnWriter,
    cells: &[Value],
    convert: impl Fn(&Value) -> Option<T::T>,
) -> Result<Option<usize>> {
    let (mut values, mut levels) = (Vec::new(), Vec::new());
    for value in cells.iter().map(convert) {
        levels.push(i16::from(value.is_some()));
        values.extend(value);
    }
    column.typed::<T>().write_batch(&values, Some(&levels), None)?;
    column.close()?;
    Ok(cells.iter().zip(levels).position(|(cell, level)| level == 0 && *cell != Value::Null))
}
