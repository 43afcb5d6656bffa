//! The ranges of a sheet's cells that are merged.

use std::io::{self, BufReader, Cursor};

use calamine::{Dimensions, Sheets};
use quick_xml::events::Event;
use zip::ZipArchive;

use super::open::{Workbook, damaged, ods_count};
use crate::base::{Job, Result};

pub fn merged_ranges(
    workbook: &mut Workbook,
    bytes: &[u8],
    sheet: &str,
    job: &Job,
) -> Result<Vec<Dimensions>> {
    match workbook {
        Sheets::Xlsx(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(|_| damaged()),
        Sheets::Xlsb(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(|_| damaged()),
        Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(|_| damaged()),
        Sheets::Ods(_) => {
            let position =
                calamine::Reader::sheet_names(workbook).iter().position(|name| name == sheet).unwrap_or(0);
            in_ods(bytes, position, job).map_err(|cause| cause.downcast().unwrap_or_else(|_| damaged()))
        }
    }
}

/// calamine does not read these.
fn in_ods(bytes: &[u8], sheet: usize, job: &Job) -> io::Result<Vec<Dimensions>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes))?;
    let (mut reader, mut buffer) =
        (quick_xml::Reader::from_reader(BufReader::new(archive.by_name("content.xml")?)), Vec::new());
    let (mut ranges, mut tables, mut rows, mut column) = (Vec::new(), 0, 0..0, 0_u32);
    loop {
        buffer.clear();
        let tag = match reader.read_event_into(&mut buffer).map_err(io::Error::other)? {
            Event::Start(tag) | Event::Empty(tag) => tag,
            Event::Eof => return Ok(ranges),
            _ => continue,
        };
        let count = |name: &str| (ods_count(&tag, name) as u32).max(1);
        match tag.name().0 {
            "table:table" => (tables, rows) = (tables + 1, 0..0),
            "table:table-row" => {
                job.checkpoint()?;
                (rows, column) = (rows.end..count("table:number-rows-repeated").saturating_add(rows.end), 0);
            }
            "table:table-cell" | "table:covered-table-cell" => {
                let [height, width] =
                    ["table:number-rows-spanned", "table:number-columns-spanned"].map(count);
                for row in rows.clone().take_while(|_| tables == sheet + 1 && (height > 1 || width > 1)) {
                    job.ensure_capacity(&mut ranges, 1, "the merged cells")?;
                    let end = (row.saturating_add(height - 1), column.saturating_add(width - 1));
                    ranges.push(Dimensions { start: (row, column), end });
                }
                column = column.saturating_add(count("table:number-columns-repeated"));
            }
            _ => {}
        }
    }
}
