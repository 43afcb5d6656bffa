//! Zeroed memory that starts on a cache line, and is backed by huge pages when it is large.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};
use memmap2::MmapMut;

use crate::base::{Error, HUGE_PAGE, Result, map_huge_pages};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

enum BufferMemory {
    Heap(Vec<CacheLine>),
    /// Costs nothing until it is touched, so a cache can reserve its whole budget.
    Mapped(MmapMut),
}

pub struct AlignedBuffer<T> {
    memory: BufferMemory,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> AlignedBuffer<T> {
    pub fn zeroed(len: usize) -> Result<Self> {
        let bytes = len.saturating_mul(size_of::<T>());
        let memory = if bytes < 2 * HUGE_PAGE {
            BufferMemory::Heap(vec![CacheLine::zeroed(); bytes.div_ceil(size_of::<CacheLine>())])
        } else {
            let map = map_huge_pages(bytes)
                .map_err(|_| Error::out_of_memory(&format!("{} MB of working space", bytes >> 20)))?;
            BufferMemory::Mapped(map)
        };
        Ok(Self { memory, len, element: PhantomData })
    }

    /// The first `len` items, after growing if need be. What they hold is unspecified.
    pub fn ensure_len(&mut self, len: usize) -> Result<&mut [T]> {
        if self.len < len {
            *self = Self::default();
            *self = Self::zeroed(len)?;
        }
        Ok(&mut self[..len])
    }
}

impl AlignedBuffer<f64> {
    /// As [`ensure_len`](Self::ensure_len), for either precision.
    pub fn ensure_len_as<T: Pod>(&mut self, len: usize) -> Result<&mut [T]> {
        let values = self.ensure_len((len * size_of::<T>()).div_ceil(size_of::<f64>()))?;
        Ok(&mut bytemuck::cast_slice_mut(values)[..len])
    }
}

impl<T> Default for AlignedBuffer<T> {
    fn default() -> Self {
        Self { memory: BufferMemory::Heap(Vec::new()), len: 0, element: PhantomData }
    }
}

impl<T: Pod> Deref for AlignedBuffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        let all = match &self.memory {
            BufferMemory::Heap(lines) => bytemuck::cast_slice(lines),
            BufferMemory::Mapped(map) => bytemuck::cast_slice(map),
        };
        &all[..self.len]
    }
}

impl<T: Pod> DerefMut for AlignedBuffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        let all = match &mut self.memory {
            BufferMemory::Heap(lines) => bytemuck::cast_slice_mut(lines),
            BufferMemory::Mapped(map) => bytemuck::cast_slice_mut(map),
        };
        &mut all[..self.len]
    }
}
