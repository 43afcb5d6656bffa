//! Rejecting work that would not fit in memory. A failed allocation would abort the host.
//!
//! Every allocation that input can make large is checked here. It must be within the user's limit, and must leave the
//! process headroom for all the rest: lists of rows, names and messages, which are allocated unchecked.

use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;

use super::pages::prefer_huge_pages;
use super::wording::{counted, rounded};
use super::{Error, Job, Result, machine};

const MB: f64 = (1 << 20) as f64;
pub(super) const MIN_HEADROOM: f64 = 64.0 * MB;
const HEADROOM_PER_ROW: f64 = 100.0;
const HEADROOM_PER_COLUMN: f64 = 300.0;

/// The size that a growing structure may reach before its memory is checked again.
#[derive(Default)]
pub struct MemoryAllowance(usize);

impl Job<'_> {
    /// Fails unless there are `bytes` of memory for `what`. The size is a float, so that it cannot overflow.
    pub fn check_memory(&self, bytes: f64, what: &str) -> Result<()> {
        self.check_allocation(bytes, what)?;
        // The jobs beside this one may be asking for the same free memory.
        let by_all = bytes * self.concurrent_jobs() as f64;
        let is_free =
            self.concurrent_jobs() == 1 || by_all < MB || machine::can_map((by_all + MIN_HEADROOM) as usize);
        if is_free { Ok(()) } else { Err(Error::out_of_memory(what)) }
    }

    /// As [`check_memory`](Self::check_memory), for an allocation that can itself fail without aborting.
    fn check_allocation(&self, bytes: f64, what: &str) -> Result<()> {
        self.within_limit(bytes, what)?;
        if self.can_allocate(bytes) { Ok(()) } else { Err(Error::out_of_memory(what)) }
    }

    /// Raises the headroom for work on a table of this size, and fails if that much is not free.
    pub fn reserve_headroom(&self, rows: usize, columns: usize) -> Result<()> {
        let bytes = rows as f64 * HEADROOM_PER_ROW + columns as f64 * HEADROOM_PER_COLUMN;
        if bytes < MB
            || self.headroom().fetch_max(bytes as usize, Relaxed) >= bytes as usize
            || self.has_free(0.0)
        {
            return Ok(());
        }
        Err(Error::out_of_memory(&format!(
            "work on {} and {}",
            counted(rows, "row"),
            counted(columns, "column")
        )))
    }

    /// Halves the `budget`, in bytes, until twice as much is free.
    pub fn fit_budget(&self, budget: usize) -> usize {
        let mut halves = std::iter::successors(Some(budget), |bytes| Some(bytes / 2));
        halves.find(|&bytes| self.can_allocate(2.0 * bytes as f64)).unwrap_or(0)
    }

    /// An empty vector with capacity for `rows` × `columns` items.
    pub fn reserve<T>(&self, rows: usize, columns: usize, what: &str) -> Result<Vec<T>> {
        self.check_allocation(rows as f64 * columns as f64 * size_of::<T>() as f64, what)?;
        let mut items = Vec::new();
        items.try_reserve_exact(rows * columns).map_err(|_| Error::out_of_memory(what))?;
        prefer_huge_pages(&mut items);
        Ok(items)
    }

    /// As [`reserve`](Self::reserve), full of zeros.
    pub fn zeroed<T: Zeroable>(&self, rows: usize, columns: usize, what: &str) -> Result<Vec<T>> {
        self.check_allocation(rows as f64 * columns as f64 * size_of::<T>() as f64, what)?;
        let mut zeros = bytemuck::try_zeroed_vec(rows * columns).map_err(|()| Error::out_of_memory(what))?;
        prefer_huge_pages(&mut zeros);
        Ok(zeros)
    }

    /// Ensures capacity for `extra` more items. It grows by a quarter, to waste little.
    #[inline]
    pub fn ensure_capacity<T>(&self, items: &mut Vec<T>, extra: usize, what: &str) -> Result<()> {
        if items.capacity() - items.len() >= extra { Ok(()) } else { self.grow(items, extra, what) }
    }

    #[cold]
    fn grow<T>(&self, items: &mut Vec<T>, extra: usize, what: &str) -> Result<()> {
        self.within_limit((items.len() + extra) as f64 * size_of::<T>() as f64, what)?;
        let more = extra + items.len() / 4;
        if !self.can_allocate(more as f64 * size_of::<T>() as f64) || items.try_reserve_exact(more).is_err() {
            return Err(Error::out_of_memory(what));
        }
        prefer_huge_pages(items);
        Ok(())
    }

    fn within_limit(&self, bytes: f64, what: &str) -> Result<()> {
        let (needed, limit) = ((bytes / MB).ceil(), self.memory_mb());
        if needed <= limit as f64 {
            return Ok(());
        }
        let message =
            format!("{what} would take {} MB, past the memory limit of {limit} MB", rounded(needed));
        Err(Error::limit(message).with_remedy("use less data, or raise `memory_mb`"))
    }

    /// Small allocations come out of the headroom.
    fn can_allocate(&self, bytes: f64) -> bool {
        bytes < MB || self.has_free(bytes)
    }

    fn has_free(&self, bytes: f64) -> bool {
        let varying = bytes + self.headroom().load(Relaxed) as f64;
        let total = (varying + MIN_HEADROOM) as usize;
        // The second test is the slower one.
        machine::can_map(total) && (varying < 32.0 * MB || machine::can_hold(total))
    }
}

impl MemoryAllowance {
    /// Fails unless there is memory for `what`, which will take `bytes` when it is finished. It checks again whenever
    /// that has grown by a sixteenth.
    #[inline]
    pub fn cover(&mut self, bytes: usize, what: &str, job: &Job) -> Result<()> {
        if bytes > self.0 {
            job.check_memory(bytes as f64, what)?;
            self.0 = bytes + bytes / 16;
        }
        Ok(())
    }
}
