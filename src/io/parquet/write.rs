//! Writing tables as Parquet, with their types.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;

use ::parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as PhysicalType};
use ::parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int32Type, Int64Type};
use ::parquet::errors::Result;
use ::parquet::file::metadata::KeyValue;
use ::parquet::file::properties::WriterProperties;
use ::parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use ::parquet::schema::types::Type;

use super::TYPES_KEY;
use crate::base::Job;
use crate::data::cells::{DateReadings, SECONDS_PER_DAY};
use crate::io::save::CellType;
use crate::report::{Table, Value};

/// Writes `rows` rows whose columns have these `types`, asking `page` for one row group at a time.
pub fn write(
    out: &mut dyn Write,
    rows: usize,
    types: &[CellType],
    page: impl Fn(Range<usize>) -> Table,
    job: &Job,
) -> io::Result<()> {
    const CELLS_PER_GROUP: usize = 1 << 20;
    let (header, step) = (page(0..0), CELLS_PER_GROUP.div_ceil(types.len().max(1)));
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
    // The writer wants an output that can move between threads, so each row group passes through memory.
    let mut writer = SerializedFileWriter::new(Vec::new(), schema.into(), properties.build().into())?;
    for start in (0..rows).step_by(step) {
        job.report_progress(start, rows)?;
        let (table, mut group) = (page(start..rows.min(start + step)), writer.next_row_group()?);
        for ((_, cells), &cell_type) in table.columns().zip(types) {
            if let Some(column) = group.next_column()? {
                write_cells(column, cells, cell_type)?;
            }
        }
        group.close()?;
        out.write_all(&std::mem::take(writer.inner_mut()))?;
    }
    out.write_all(&writer.into_inner()?)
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

fn write_cells(column: SerializedColumnWriter, cells: &[Value], cell_type: CellType) -> Result<()> {
    let number = |cell: &Value| cell.as_number().filter(|number| !number.is_nan());
    let seconds = |cell: &Value| DateReadings::parse(cell.as_text()?)?.value(None);
    match cell_type {
        CellType::Number => write_as::<DoubleType>(column, cells, number),
        CellType::Flag => write_as::<BoolType>(column, cells, |cell| Some(number(cell)? != 0.0)),
        CellType::Level | CellType::Text => {
            write_as::<ByteArrayType>(column, cells, |cell| cell.as_text().map(ByteArray::from))
        }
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
) -> Result<()> {
    let (mut values, mut levels) = (Vec::new(), Vec::new());
    for value in cells.iter().map(convert) {
        levels.push(i16::from(value.is_some()));
        values.extend(value);
    }
    column.typed::<T>().write_batch(&values, Some(&levels), None)?;
    column.close()
}
