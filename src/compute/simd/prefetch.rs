//! Asking for memory before it is read. Any address is harmless.

/// Brings the item at `index` into the first cache.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(items.as_ptr().wrapping_add(index).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (items, index);
}

/// Brings the next stretch of memory into the second cache, evenly over the steps of the work on this one.
pub struct Prefetcher {
    address: *const i8,
    bytes_per_step: usize,
}

impl Prefetcher {
    /// For the first `count` of the `items`, or as many as a line in each of the `steps` reaches.
    #[inline(always)]
    pub fn new<T>(items: &[T], count: usize, steps: usize) -> Self {
        let bytes = count.min(items.len()) * size_of::<T>();
        Self { address: items.as_ptr().cast(), bytes_per_step: bytes.div_ceil(steps.max(1)).min(64) }
    }

    #[inline(always)]
    pub fn step(&mut self) {
        #[cfg(target_arch = "x86_64")]
        if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
            sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(self.address);
        }
        self.address = self.address.wrapping_add(self.bytes_per_step);
    }
}
