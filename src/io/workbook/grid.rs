//! The cells of a sheet that are in use, and the CSV that they make.

use std::ops::Range;

use calamine::Dimensions;

use super::open::{STRAY_CELLS, damaged};
use crate::base::{Error, Job, Result};

#[derive(Default)]
pub struct SheetGrid {
    text: Vec<u8>,
    cells: Vec<((u32, u32), Range<usize>)>,
}

impl SheetGrid {
    pub fn add(&mut self, position: (u32, u32), text: &str, job: &Job) -> Result<()> {
        job.ensure_capacity(&mut self.text, text.len(), "the sheet")?;
        job.ensure_capacity(&mut self.cells, 1, "the sheet")?;
        self.cells.push((position, self.text.len()..self.text.len() + text.len()));
        self.text.extend(text.bytes());
        Ok(())
    }

    /// Gives each cell of the `ranges` the value of its first. A title, a footer or a heading over several columns
    /// stays one cell, so that it is not taken for a row.
    pub fn fill_merged(&mut self, ranges: &[Dimensions], job: &Job) -> Result<()> {
        if ranges.is_empty() {
            return Ok(());
        }
        self.cells.sort_by_key(|(position, _)| *position);
        let (known, (bottom, right)) = (self.cells.len(), self.corner());
        let rows = || self.cells.chunk_by(|a, b| a.0.0 == b.0.0);
        let widest = rows().map(<[_]>::len).max().unwrap_or(0);
        let header = rows().find(|cells| cells.len() == widest).map_or(0, |cells| cells[0].0.0);
        for &Dimensions { start, end } in ranges {
            job.checkpoint()?;
            let Ok(at) = self.cells[..known].binary_search_by_key(&start, |(position, _)| *position) else {
                continue;
            };
            let is_alone = [at.wrapping_sub(1), at + 1]
                .iter()
                .all(|&next| self.cells[..known].get(next).is_none_or(|cell| cell.0.0 != start.0));
            let is_heading = end.1 > start.1 && (is_alone || start.0 <= header);
            let (last_row, last_column) =
                if is_heading { start } else { (end.0.min(bottom), end.1.min(right)) };
            let (rows, columns, text) = (start.0..=last_row, start.1..=last_column, self.cells[at].1.clone());
            job.ensure_capacity(
                &mut self.cells,
                rows.clone().count() * columns.clone().count(),
                "the sheet",
            )?;
            let positions = rows.flat_map(|row| columns.clone().map(move |column| (row, column)));
            self.cells.extend(positions.skip(1).map(|position| (position, text.clone())));
            // Ranges that overlap could otherwise fill the same cells any number of times.
            if (self.cells.len() - known) as f64 > (f64::from(bottom) + 1.0) * (f64::from(right) + 1.0) {
                return Err(damaged());
            }
        }
        Ok(())
    }

    /// The last row and the last column in use.
    fn corner(&self) -> (u32, u32) {
        self.cells
            .iter()
            .fold((0, 0), |(bottom, right), ((row, column), _)| (bottom.max(*row), right.max(*column)))
    }

    /// The first column in use.
    pub fn left(&self) -> u32 {
        self.cells.iter().map(|((_, column), _)| *column).min().unwrap_or(0)
    }

    /// The CSV starts at the sheet's first row, so that rows keep their numbers, and at the first column in use.
    pub fn into_csv(mut self, job: &Job) -> Result<Vec<u8>> {
        self.cells.sort_by_key(|(position, _)| *position);
        self.cells.dedup_by_key(|(position, _)| *position);
        let (left, (bottom, right)) = (self.left(), self.corner());
        let (rows, width) = (bottom as usize + 1, (right - left) as usize + 1);
        let what = format!("a sheet whose cells span {rows} rows and {width} columns");
        job.check_memory(rows as f64 * width as f64 * size_of::<f64>() as f64, &what)
            .map_err(|error| error.with_remedy(STRAY_CELLS))?;
        let text_bytes: usize = self.cells.iter().map(|(_, text)| text.len()).sum();
        let mut writer = csv::Writer::from_writer(job.reserve(rows * width + text_bytes, 1, &what)?);
        let mut cells = self.cells.iter().peekable();
        for row in 0..=bottom {
            job.checkpoint()?;
            let cell =
                |column| cells.next_if(|cell| cell.0 == (row, column)).map_or(0..0, |cell| cell.1.clone());
            writer
                .write_record((left..=right).map(cell).map(|cell| &self.text[cell]))
                .map_err(Error::internal)?;
        }
        writer.into_inner().map_err(Error::internal)
    }
}
