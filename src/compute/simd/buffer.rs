//! Zeroed memory that starts on a cache line, and is backed by huge pages when it is large.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};
use memmap2::MmapMut;

use crate::base::{Error, HUGE_PAGE, Result};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

enum Memory {
    Heap(Vec<Line>),
    /// Costs nothing until it is touched, so a cache can reserve its whole budget.
    Mapped(MmapMut),
}

pub struct Buffer<T> {
    memory: Memory,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    pub fn zeroed(len: usize) -> Result<Self> {
        let bytes = len.saturating_mul(size_of::<T>());
        let memory = if bytes < 2 * HUGE_PAGE {
            Memory::Heap(vec![Line::zeroed(); bytes.div_ceil(size_of::<Line>())])
        } else {
            let map = MmapMut::map_anon(bytes.saturating_add(HUGE_PAGE - 1) & !(HUGE_PAGE - 1))
                .map_err(|_| Error::shortage(&format!("{} MB of working space", bytes >> 20)))?;
            // Only advice: without huge pages the memory is merely slower to touch.
            #[cfg(target_os = "linux")]
            let _ = map.advise(memmap2::Advice::HugePage);
            Memory::Mapped(map)
        };
        Ok(Self { memory, len, element: PhantomData })
    }

    /// The first `len` items, after growing if need be. What they hold is unspecified.
    pub fn room_for(&mut self, len: usize) -> Result<&mut [T]> {
        if self.len < len {
            *self = Self::default();
            *self = Self::zeroed(len)?;
        }
        Ok(&mut self[..len])
    }
}

impl Buffer<f64> {
    /// As [`room_for`](Self::room_for), for either precision.
    pub fn room_for_any<T: Pod>(&mut self, len: usize) -> Result<&mut [T]> {
        let room = self.room_for((len * size_of::<T>()).div_ceil(size_of::<f64>()))?;
        Ok(&mut bytemuck::cast_slice_mut(room)[..len])
    }
}

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Self { memory: Memory::Heap(Vec::new()), len: 0, element: PhantomData }
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        let all = match &self.memory {
            Memory::Heap(lines) => bytemuck::cast_slice(lines),
            Memory::Mapped(map) => bytemuck::cast_slice(map),
        };
        &all[..self.len]
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        let all = match &mut self.memory {
            Memory::Heap(lines) => bytemuck::cast_slice_mut(lines),
            Memory::Mapped(map) => bytemuck::cast_slice_mut(map),
        };
        &mut all[..self.len]
    }
}
