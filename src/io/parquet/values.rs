//! The values of one Parquet column, whatever their physical type.

use std::any::Any;

use ::parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type as PhysicalType};
use ::parquet::column::reader::{ColumnReaderImpl, get_typed_column_reader};
use ::parquet::data_type::{
    BoolType, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type, Int64Type,
    Int96Type,
};
use ::parquet::file::reader::FileReader;
use ::parquet::schema::types::ColumnDescriptor;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::{ParquetFile, damaged};
use crate::base::{Error, Job, MemoryAllowance, Result};
use crate::data::cells::SECONDS_PER_DAY;
use crate::syntax::options::MAX_INTEGER;

pub enum ParquetColumn {
    Numbers(Vec<f64>),
    Dates(Vec<f64>),
    /// Codes, which are negative for a missing value, and what they stand for.
    Strings(Vec<i32>, Vec<String>),
    /// The same, for booleans and for integers that a double would round.
    Levels(Vec<i32>, Vec<String>),
    Unsupported,
}

/// How far one leaf of a file's schema has been read.
pub struct LeafCursor {
    index: usize,
    next_group: usize,
    /// The reader of the current row group, which is of the leaf's type, and the rows that it has left.
    reader: Option<(Box<dyn Any + Send>, usize)>,
    /// Whether a double would round any of its integers so far.
    has_long_integers: bool,
}

/// The next so many rows of a leaf.
struct LeafColumn<'a> {
    file: &'a ParquetFile,
    cursor: &'a mut LeafCursor,
    rows: usize,
    job: &'a Job<'a>,
}

impl LeafCursor {
    pub fn new(index: usize) -> Self {
        Self { index, next_group: 0, reader: None, has_long_integers: false }
    }

    pub fn rewind(&mut self) {
        (self.next_group, self.reader) = (0, None);
    }
}

impl ParquetColumn {
    pub fn levels(&self) -> Vec<&str> {
        match self {
            Self::Strings(_, levels) | Self::Levels(_, levels) => levels.iter().map(String::as_str).collect(),
            _ => Vec::new(),
        }
    }

    pub fn read(file: &ParquetFile, cursor: &mut LeafCursor, rows: usize, job: &Job) -> Result<Self> {
        let column = file.metadata().file_metadata().schema_descr().column(cursor.index);
        let leaf = LeafColumn { file, cursor, rows, job };
        let (converted, logical) = (column.converted_type(), column.logical_type_ref());
        let is_unsigned = matches!(converted, ConvertedType::UINT_32 | ConvertedType::UINT_64);
        // Parsing rounds once, where dividing by a power of ten might round twice.
        let decimal = |unscaled: i128| {
            format!("{unscaled}e{}", -i64::from(column.type_scale())).parse().unwrap_or(f64::NAN)
        };
        let is_decimal = converted == ConvertedType::DECIMAL;
        Ok(match (column.physical_type(), logical) {
            (_, Some(LogicalType::Time { .. } | LogicalType::Float16)) => Self::Unsupported,
            (PhysicalType::BOOLEAN, _) => {
                let codes = leaf.map::<BoolType, _>(-1, |&flag| Ok(i32::from(flag)))?;
                Self::Levels(codes, ["false", "true"].map(String::from).into())
            }
            (PhysicalType::FLOAT, _) => Self::Numbers(leaf.numbers::<FloatType>(|&number| number.into())?),
            (PhysicalType::DOUBLE, _) => Self::Numbers(leaf.numbers::<DoubleType>(|&number| number)?),
            (PhysicalType::INT32, _) if converted == ConvertedType::DATE => {
                Self::Dates(leaf.numbers::<Int32Type>(|&days| f64::from(days) * SECONDS_PER_DAY)?)
            }
            (PhysicalType::INT32, _) => Self::Numbers(leaf.numbers::<Int32Type>(|&number| match number {
                _ if is_decimal => decimal(number.into()),
                _ if is_unsigned => number.cast_unsigned().into(),
                _ => number.into(),
            })?),
            (PhysicalType::INT64, _) if let Some(per_second) = ticks_per_second(&column) => {
                let seconds = |&ticks: &i64| {
                    (ticks / per_second) as f64 + (ticks % per_second) as f64 / per_second as f64
                };
                Self::Dates(leaf.numbers::<Int64Type>(seconds)?)
            }
            (PhysicalType::INT64, _) if is_decimal => {
                Self::Numbers(leaf.numbers::<Int64Type>(|&number| decimal(number.into()))?)
            }
            (PhysicalType::INT64, _) => leaf
                .integers(|number| if is_unsigned { number.cast_unsigned().into() } else { number.into() })?,
            (PhysicalType::INT96, _) => {
                Self::Dates(leaf.numbers::<Int96Type>(|moment| moment.to_micros() as f64 / 1e6)?)
            }
            (PhysicalType::BYTE_ARRAY, _) if is_decimal => {
                Self::Numbers(leaf.numbers::<ByteArrayType>(|bytes| {
                    big_endian(bytes.data()).map_or(f64::INFINITY, decimal)
                })?)
            }
            (PhysicalType::FIXED_LEN_BYTE_ARRAY, _) if is_decimal => {
                Self::Numbers(leaf.numbers::<FixedLenByteArrayType>(|bytes| {
                    big_endian(bytes.data()).map_or(f64::INFINITY, decimal)
                })?)
            }
            (PhysicalType::FIXED_LEN_BYTE_ARRAY, Some(LogicalType::Uuid)) => {
                let hexadecimal =
                    |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
                let (codes, levels) = leaf.coded::<FixedLenByteArrayType>(|bytes, key| {
                    key.extend(hexadecimal(bytes.data()).bytes())
                })?;
                levels.map_or(Self::Unsupported, |levels| Self::Levels(codes, levels))
            }
            (PhysicalType::FIXED_LEN_BYTE_ARRAY, _) => Self::Unsupported,
            (PhysicalType::BYTE_ARRAY, _) => {
                let (codes, levels) = leaf.coded::<ByteArrayType>(|bytes, key| key.extend(bytes.data()))?;
                levels.map_or(Self::Unsupported, |levels| Self::Strings(codes, levels))
            }
        })
    }
}

fn ticks_per_second(column: &ColumnDescriptor) -> Option<i64> {
    match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Timestamp(timestamp)), _) => Some(match timestamp.unit {
            TimeUnit::MILLIS => 1_000,
            TimeUnit::MICROS => 1_000_000,
            TimeUnit::NANOS => 1_000_000_000,
        }),
        (_, ConvertedType::TIMESTAMP_MILLIS) => Some(1_000),
        (_, ConvertedType::TIMESTAMP_MICROS) => Some(1_000_000),
        _ => None,
    }
}

/// A two's complement integer of up to 16 bytes.
fn big_endian(bytes: &[u8]) -> Option<i128> {
    let sign = i128::from(bytes.first()?.cast_signed() >> 7);
    (bytes.len() <= 16).then(|| bytes.iter().fold(sign, |number, &byte| number << 8 | i128::from(byte)))
}

impl LeafColumn<'_> {
    /// Converts each row's value, or gives it the `missing` one.
    fn map<T: DataType, V: Copy>(
        self,
        missing: V,
        mut convert: impl FnMut(&T::T) -> Result<V>,
    ) -> Result<Vec<V>> {
        const BATCH: usize = 1 << 13;
        let Self { file, cursor, rows, job } = self;
        let (mut all, mut values, mut levels) = (job.reserve(rows, 1, "the table")?, Vec::new(), Vec::new());
        let cut_short = || damaged("a column is cut short");
        while all.len() < rows {
            job.checkpoint()?;
            let Some((reader, left @ 1..)) = &mut cursor.reader else {
                let next = Some(cursor.next_group).filter(|&next| next < file.num_row_groups());
                let group = file.get_row_group(next.ok_or_else(cut_short)?).map_err(damaged)?;
                let reader =
                    get_typed_column_reader::<T>(group.get_column_reader(cursor.index).map_err(damaged)?);
                cursor.reader = Some((Box::new(reader), group.metadata().num_rows().max(0) as usize));
                cursor.next_group += 1;
                continue;
            };
            let reader: &mut ColumnReaderImpl<T> =
                reader.downcast_mut().ok_or_else(|| Error::internal("a column changed its type"))?;
            values.clear();
            levels.clear();
            let wanted = BATCH.min(*left).min(rows - all.len());
            let (count, ..) =
                reader.read_records(wanted, Some(&mut levels), None, &mut values).map_err(damaged)?;
            *left -= Some(count).filter(|count| (1..=wanted).contains(count)).ok_or_else(cut_short)?;
            let mut values = values.iter();
            for row in 0..count {
                // A column that cannot have missing values has no definition levels.
                let value = if levels.get(row) == Some(&0) { None } else { values.next() };
                all.push(value.map_or(Ok(missing), &mut convert)?);
            }
        }
        Ok(all)
    }

    fn numbers<T: DataType>(self, convert: impl Fn(&T::T) -> f64) -> Result<Vec<f64>> {
        self.map::<T, _>(f64::NAN, |value| Ok(convert(value)))
    }

    /// Numbers, unless a double would round some of them.
    fn integers(self, widen: impl Fn(i64) -> i128) -> Result<ParquetColumn> {
        let Self { file, cursor, rows, job } = self;
        let all =
            LeafColumn { file, cursor, rows, job }.map::<Int64Type, _>(None, |&number| Ok(Some(number)))?;
        let all = || all.iter().map(|own| own.map(&widen));
        let is_exact =
            |exact: i128| exact.unsigned_abs() <= MAX_INTEGER.into() || exact as f64 as i128 == exact;
        cursor.has_long_integers |= !all().flatten().all(is_exact);
        if !cursor.has_long_integers {
            return Ok(ParquetColumn::Numbers(
                all().map(|own| own.map_or(f64::NAN, |exact| exact as f64)).collect(),
            ));
        }
        let mut strings = DistinctStrings::default();
        let codes =
            all().map(|own| own.map_or(Ok(-1), |exact| strings.code(exact.to_string().as_bytes(), job)));
        Ok(ParquetColumn::Levels(codes.collect::<Result<_>>()?, strings.finish().unwrap_or_default()))
    }

    /// Each row's code, and the strings that `spell` writes, if they are UTF-8.
    fn coded<T: DataType>(
        self,
        spell: impl Fn(&T::T, &mut Vec<u8>),
    ) -> Result<(Vec<i32>, Option<Vec<String>>)> {
        let (mut strings, mut key, job) = (DistinctStrings::default(), Vec::new(), self.job);
        let codes = self.map::<T, _>(-1, |value| {
            key.clear();
            spell(value, &mut key);
            strings.code(&key, job)
        })?;
        Ok((codes, strings.finish()))
    }
}

#[derive(Default)]
struct DistinctStrings {
    all: IndexSet<Vec<u8>, RandomState>,
    bytes: usize,
    allowance: MemoryAllowance,
}

impl DistinctStrings {
    fn code(&mut self, string: &[u8], job: &Job) -> Result<i32> {
        if let Some(code) = self.all.get_index_of(string) {
            return Ok(code as i32);
        }
        self.bytes += 4 * string.len() + 250;
        self.allowance.cover(self.bytes, "the text of the columns", job)?;
        Ok(self.all.insert_full(string.into()).0 as i32)
    }

    fn finish(self) -> Option<Vec<String>> {
        self.all.into_iter().map(|bytes| String::from_utf8(bytes).ok()).collect()
    }
}
