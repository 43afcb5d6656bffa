//! Opening a workbook, once it is known to fit in memory. calamine does not check its allocations, and a small file
//! can describe a huge sheet.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use calamine::{Sheets, Xls, XlsError, XlsOptions};
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use crate::base::{Error, Job, Result};
use crate::io::source::check_compression_ratio;

/// The signature of xlsx, xlsb and ods.
const ZIP: &[u8] = b"PK\x03\x04";
/// The signature of xls.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";
pub const SIGNATURES: [&[u8]; 2] = [ZIP, COMPOUND_FILE];

/// In xls and ods each cell that a sheet spans has a value and a formula, in vectors that double and are copied.
const BYTES_PER_CELL: usize = 128;
/// The memory that a byte of XML may take once it is parsed, as in a list of short strings.
const BYTES_PER_XML_BYTE: f64 = 5.0;

pub const STRAY_CELLS: &str = "clear any stray cells, or save the sheet as CSV";

pub type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

pub fn open<'a>(bytes: &'a [u8], job: &Job) -> Result<Workbook<'a>> {
    if bytes.starts_with(COMPOUND_FILE) {
        return open_xls(bytes, job);
    }
    check_memory_for_archive(bytes, job).map_err(|cause| cause.downcast().unwrap_or_else(|_| damaged()))?;
    calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| damaged())
}

fn open_xls<'a>(bytes: &'a [u8], job: &Job) -> Result<Workbook<'a>> {
    job.check_memory(bytes.len() as f64 * BYTES_PER_XML_BYTE, "the workbook")?;
    let mut options = XlsOptions::default();
    options.max_cells = 2 * job.fit_budget(job.memory_mb() << 19) / BYTES_PER_CELL;
    Xls::new_with_options(Cursor::new(bytes), options).map(Sheets::Xls).map_err(|cause| match cause {
        XlsError::CellLimitExceeded { requested, max } => {
            let message = format!("its sheets span {requested} cells, and there is memory for {max}");
            Error::limit(message).with_remedy(STRAY_CELLS)
        }
        _ => damaged(),
    })
}

pub fn damaged() -> Error {
    Error::data("it is an archive, or a workbook that is damaged or has a password")
        .with_remedy("unpack it, or save it again as xlsx or CSV")
}

fn check_memory_for_archive(bytes: &[u8], job: &Job) -> io::Result<()> {
    let mut archive = ZipArchive::new(Cursor::new(bytes))?;
    check_compression_ratio(archive.decompressed_size().map_or(0.0, |size| size as f64), bytes.len())?;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index)?;
        let (name, mut left) = (part.name()?.into_owned(), part.size());
        job.check_memory(left as f64 * BYTES_PER_XML_BYTE, "the workbook")
            .map_err(|error| error.with_remedy("save the sheet as CSV, which takes less"))?;
        // Nothing else checks that a part is no larger than it declares.
        while let count @ 1.. = io::copy(&mut part.by_ref().take(1 << 20), &mut io::sink())? {
            left = left.checked_sub(count).ok_or(io::ErrorKind::InvalidData)?;
            job.checkpoint()?;
        }
        drop(part);
        if name == "content.xml" {
            let (cells, repeated_bytes) = ods_span(BufReader::new(archive.by_index(index)?), job)?;
            job.check_memory(
                cells * BYTES_PER_CELL as f64 + repeated_bytes,
                &format!("sheets that span {cells} cells"),
            )
            .map_err(|error| error.with_remedy(STRAY_CELLS))?;
        }
    }
    Ok(())
}

/// How many cells lie above and left of those in use, and how much text the repeats of cells stand for.
/// An ods sheet gives a run of equal rows, cells or spaces once, with a count.
fn ods_span(content: impl BufRead, job: &Job) -> io::Result<(f64, f64)> {
    let is_filled = |tag: &BytesStart| {
        tag.attributes().flatten().any(|own| own.key.0.starts_with("office:") || own.key.0 == "table:formula")
    };
    let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(content), Vec::new());
    let (mut cells, mut repeated_bytes) = (0.0, 0.0);
    let (mut row, mut column, mut bottom, mut right) = (0.0, 0.0, 0.0, 0.0_f64);
    let (mut row_copies, mut cell_copies) = (1.0, 1.0);
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(io::Error::other)? {
            Event::Start(tag) | Event::Empty(tag) => match tag.name().0 {
                "table:table" => (cells, row, bottom, right) = (cells + bottom * right, 0.0, 0.0, 0.0),
                "table:table-row" => {
                    job.checkpoint()?;
                    row_copies = ods_count(&tag, "table:number-rows-repeated");
                    (row, column, cell_copies) = (row + row_copies, 0.0, 1.0);
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    let copies = ods_count(&tag, "table:number-columns-repeated");
                    (column, cell_copies) = (column + copies, 1.0);
                    if is_filled(&tag) {
                        (bottom, right, cell_copies) = (row, right.max(column), copies * row_copies);
                        check_sheet_size(bottom, right)?;
                    }
                }
                "text:s" => repeated_bytes += cell_copies * ods_count(&tag, "text:c"),
                _ => {}
            },
            Event::Eof => return Ok((cells + bottom * right, repeated_bytes)),
            _ => {}
        }
        repeated_bytes += (cell_copies - 1.0) * buffer.len() as f64;
    }
}

/// The number in an attribute of the `tag`, or else 1.
pub fn ods_count(tag: &BytesStart, name: &str) -> f64 {
    tag.try_get_attribute(name).ok().flatten().and_then(|count| count.value.parse::<u64>().ok()).unwrap_or(1)
        as f64
}

/// calamine would silently drop the cells beyond the maximum size of a sheet.
fn check_sheet_size(row: f64, column: f64) -> Result<()> {
    const MAX_ROWS: f64 = 1_048_576.0;
    const MAX_COLUMNS: f64 = 16_384.0;
    if row <= MAX_ROWS && column <= MAX_COLUMNS {
        return Ok(());
    }
    let message = format!(
        "a sheet has up to {MAX_ROWS} rows and {MAX_COLUMNS} columns, and one has a cell in row {row}, column {column}"
    );
    Err(Error::limit(message).with_remedy(STRAY_CELLS))
}
