//! The cells of a sheet that are in use, and the CSV that they make.

use std::ops::Range;

use super::open::STRAY_CELLS;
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

    /// The first column in use.
    pub fn left(&self) -> u32 {
        self.cells.iter().map(|((_, column), _)| *column).min().unwrap_or(0)
    }

    /// The CSV starts at the sheet's first row, so that rows keep their numbers, and at the first column in use.
    pub fn into_csv(mut self, job: &Job) -> Result<Vec<u8>> {
        self.cells.sort_by_key(|(position, _)| *position);
        self.cells.dedup_by_key(|(position, _)| *position);
        let (left, right) =
            (self.left(), self.cells.iter().map(|((_, column), _)| *column).max().unwrap_or(0));
        let bottom = self.cells.last().map_or(0, |((row, _), _)| *row);
        let (rows, width) = (bottom as usize + 1, (right - left) as usize + 1);
        let what = format!("a sheet whose cells span {rows} rows and {width} columns");
        job.check_memory(rows as f64 * width as f64 * size_of::<f64>() as f64, &what)
            .map_err(|error| error.with_remedy(STRAY_CELLS))?;
        let mut writer = csv::Writer::from_writer(job.reserve(rows * width + self.text.len(), 1, &what)?);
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
