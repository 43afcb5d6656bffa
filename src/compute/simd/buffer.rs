//! Zeroed memory that starts on a cache line, and is backed by huge pages when it is large.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

use crate::base::{Error, HUGE_PAGE, Result, map_huge_pages, prefer_huge_pages};

const CACHE_LINE: usize = 64;
/// For a buffer that will be filled.
const MIN_MAPPED_BYTES: usize = 16 * HUGE_PAGE;

enum BufferMemory {
    /// The allocator may reuse what an earlier buffer has touched, which is faster than fresh pages. It has a cache line
    /// to spare, as an allocator that aligns cannot tell that fresh pages are zeroed already.
    Heap(Vec<u8>),
    /// Costs nothing until it is touched, so a cache can reserve its whole budget.
    Mapped(MmapMut),
}

pub struct AlignedBuffer<T> {
    memory: BufferMemory,
    /// In bytes.
    start: usize,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> AlignedBuffer<T> {
    pub fn zeroed(len: usize) -> Result<Self> {
        Self::mapped_from(MIN_MAPPED_BYTES, len)
    }

    fn mapped_from(min_bytes: usize, len: usize) -> Result<Self> {
        let bytes = len.saturating_mul(size_of::<T>());
        let refusal = || Error::out_of_memory(&format!("{} MB of working space", bytes >> 20));
        let (memory, start) = match bytes {
            0 => return Ok(Self::default()),
            _ if bytes < min_bytes => {
                let mut heap: Vec<u8> =
                    bytemuck::try_zeroed_vec(bytes + CACHE_LINE).map_err(|()| refusal())?;
                prefer_huge_pages(&mut heap);
                let start = heap.as_ptr().addr().wrapping_neg() % CACHE_LINE;
                (BufferMemory::Heap(heap), start)
            }
            _ => (BufferMemory::Mapped(map_huge_pages(bytes).map_err(|_| refusal())?), 0),
        };
        Ok(Self { memory, start, len, element: PhantomData })
    }

    /// The first `len` items, after growing if need be. What they hold is unspecified.
    pub fn ensure_len(&mut self, len: usize) -> Result<&mut [T]> {
        self.ensure_len_mapped_from(MIN_MAPPED_BYTES, len)
    }

    fn ensure_len_mapped_from(&mut self, min_bytes: usize, len: usize) -> Result<&mut [T]> {
        if self.len < len {
            *self = Self::default();
            *self = Self::mapped_from(min_bytes, len)?;
        }
        Ok(&mut self[..len])
    }
}

impl AlignedBuffer<f64> {
    /// As [`ensure_len`](Self::ensure_len), for a cache of either precision that may stay mostly untouched.
    pub fn ensure_len_as<T: Pod>(&mut self, len: usize) -> Result<&mut [T]> {
        let own_len = (len * size_of::<T>()).div_ceil(size_of::<f64>());
        let values = self.ensure_len_mapped_from(2 * HUGE_PAGE, own_len)?;
        Ok(&mut bytemuck::cast_slice_mut(values)[..len])
    }
}

impl<T> Default for AlignedBuffer<T> {
    fn default() -> Self {
        Self { memory: BufferMemory::Heap(Vec::new()), start: 0, len: 0, element: PhantomData }
    }
}

impl<T: Pod> Deref for AlignedBuffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        let bytes: &[u8] = match &self.memory {
            _ if self.len == 0 => return &[],
            BufferMemory::Heap(heap) => heap,
            BufferMemory::Mapped(map) => map,
        };
        bytemuck::cast_slice(&bytes[self.start..][..self.len * size_of::<T>()])
    }
}

impl<T: Pod> DerefMut for AlignedBuffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        let bytes: &mut [u8] = match &mut self.memory {
            _ if self.len == 0 => return &mut [],
            BufferMemory::Heap(heap) => heap,
            BufferMemory::Mapped(map) => map,
        };
        bytemuck::cast_slice_mut(&mut bytes[self.start..][..self.len * size_of::<T>()])
    }
}
