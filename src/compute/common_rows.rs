//! Kernel rows that several problems read at once. The first to need a row computes it, and none is evicted.

use std::slice::ChunksExactMut;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::points::{Panels, Points, padded};
use super::{Buffer, Level, Real, tile};
use crate::base::{Job, Result};

pub struct CommonRows<'a, T> {
    pub(super) points: &'a Points<T>,
    pub(super) panels: Panels<T>,
    rows: Vec<OnceLock<&'a [T]>>,
    room: Mutex<Room<'a, T>>,
}

struct Room<'a, T> {
    places: ChunksExactMut<'a, T>,
    is_claimed: Vec<bool>,
}

impl<'a, T: Real> CommonRows<'a, T> {
    /// Those of all the `points`, in up to `cache_bytes` of the `arena`.
    pub fn new(
        level: Level,
        points: &'a Points<T>,
        (arena, cache_bytes): (&'a mut Buffer<f64>, usize),
        job: &Job,
    ) -> Result<Self> {
        let size = points.offsets.len();
        let arena = arena.room_for_any((size * padded(size)).min(cache_bytes / size_of::<T>()))?;
        Ok(Self {
            points,
            panels: Panels::pack(level, points, &(0..size).collect::<Vec<_>>(), job)?,
            rows: vec![OnceLock::new(); size],
            room: Room { places: arena.chunks_exact_mut(padded(size)), is_claimed: vec![false; size] }.into(),
        })
    }

    pub(super) fn stored(&self, row: usize) -> Option<&'a [T]> {
        self.rows[row].get().copied()
    }

    /// Stores as many of `rows` as there is room for. It does not wait for those that another thread is storing.
    pub(super) fn store(&self, rows: &[usize], job: &Job) -> Result<()> {
        let (rows, mut places): (Vec<usize>, Vec<&mut [T]>) = {
            let Room { places, is_claimed } = &mut *self.room.lock().unwrap_or_else(PoisonError::into_inner);
            let unclaimed = rows.iter().filter(|&&row| !std::mem::replace(&mut is_claimed[row], true));
            unclaimed.zip(places).unzip()
        };
        tile::fill_on_threads(self.points, &rows, &self.panels, &mut places, job)?;
        for (row, place) in rows.into_iter().zip(places) {
            self.rows[row].get_or_init(|| place);
        }
        Ok(())
    }
}
