//! Reading a file that need not fit in memory.

use super::batch_plan::{BatchPlan, BatchReader};
use crate::base::{Error, ErrorKind, Result};
use crate::data::Data;

pub struct Batches<'a> {
    reader: &'a mut dyn BatchReader,
    plan: BatchPlan<'a>,
}

/// The one batch of a format that is read whole.
pub struct WholeTable {
    pub data: Data,
    pub is_read: bool,
}

impl BatchReader for WholeTable {
    fn next(&mut self, _: &mut BatchPlan) -> Result<Option<Data>> {
        Ok((!std::mem::replace(&mut self.is_read, true)).then(|| self.data.clone()))
    }

    fn rewind(&mut self) {
        self.is_read = false;
    }
}

impl<'a> Batches<'a> {
    /// Reads the first batch for its roles. If a cell of it is ambiguous, it reads on until other rows settle that.
    pub fn new(reader: &'a mut dyn BatchReader, mut plan: BatchPlan<'a>) -> Result<Self> {
        if reader.next(&mut plan)?.is_none() {
            return Err(Error::data("there are no rows of data"));
        }
        while plan.ambiguity.is_some() {
            let known = plan.rules.clone();
            while plan.rules == known && reader.next(&mut plan)?.is_some() {}
            if plan.rules == known {
                break;
            }
            plan.ambiguity = None;
            reader.rewind();
            reader.next(&mut plan)?;
        }
        reader.rewind();
        Ok(Self { reader, plan })
    }

    pub fn next(&mut self) -> Result<Option<Data>> {
        let batch = self.reader.next(&mut self.plan);
        self.plan.is_under_way = true;
        batch
    }

    /// The `error` of some work on the batch that starts at this row, with the place in the file of any row that it
    /// mentions. No batch can be read afterwards.
    pub fn locate(&mut self, error: Error, first_row: usize) -> Error {
        match &self.plan.ambiguity {
            // That is likely why a model could not read a column.
            Some(ambiguity) if error.kind() == ErrorKind::Data => ambiguity.clone(),
            _ => error.with_row_named(|row| self.reader.place(first_row + row).ok()),
        }
    }
}
