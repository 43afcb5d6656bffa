//! A row's weight and its count in one integer, so that a histogram needs one addition for both.

/// How many rows each row stands for.
pub struct RowCounts {
    /// In `unit`s. Empty if they are all 1.
    counts: Vec<u32>,
    /// More than 1 only for huge counts.
    unit: f64,
    /// The low bits of a packed sum, which hold its count.
    bits: u32,
}

impl RowCounts {
    pub fn new(rows: usize, counts: Option<&[f64]>) -> Self {
        const MAX_TOTAL: f64 = (1 << 26) as f64;
        let counts = counts.unwrap_or_default();
        let unit = (counts.iter().sum::<f64>() / MAX_TOTAL).max(1.0);
        let counts: Vec<u32> = counts.iter().map(|count| (count / unit).ceil() as u32).collect();
        let total = counts.iter().map(|&count| u64::from(count)).sum::<u64>().max(rows as u64);
        Self { counts, unit, bits: total.max(1).ilog2() + 1 }
    }

    #[inline(always)]
    pub fn of(&self, row: usize) -> i64 {
        self.counts.get(row).map_or(1, |&count| count.into())
    }

    /// So many `rows`, as a packed count.
    pub(super) fn at_least(&self, rows: usize) -> i64 {
        (rows as f64 / self.unit).ceil() as i64
    }

    /// The power of two by which weights of at most this `total` are multiplied. Whole weights then stay exact.
    pub(super) fn weight_scale(&self, total: f64) -> f64 {
        (f64::from(50.min(61 - self.bits)) - total.log2().ceil()).clamp(-1000.0, 1000.0).exp2()
    }

    /// The `weight` is scaled and rounded already.
    #[inline(always)]
    pub(super) fn pack(&self, weight: i64, row: usize) -> i64 {
        weight << self.bits | self.of(row)
    }

    #[inline(always)]
    pub(super) fn count(&self, packed: i64) -> i64 {
        packed & ((1 << self.bits) - 1)
    }

    /// Still scaled.
    #[inline(always)]
    pub(super) fn weight(&self, packed: i64) -> f64 {
        (packed >> self.bits) as f64
    }

    /// As [`weight`](Self::weight), by instructions that every SIMD level has.
    #[inline(always)]
    pub(super) fn weight_in_lanes(&self, packed: i64) -> f64 {
        as_float((packed as u64 >> self.bits) as i64)
    }
}

/// Near this, doubles are the integers.
const SHIFT: f64 = (3_u64 << 51) as f64;

/// The nearest integer to a number under 2⁵¹ in size. Unlike `as`, this vectorises.
#[inline(always)]
pub(super) fn rounded(number: f64) -> i64 {
    (number + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()) as i64
}

/// The inverse of [`rounded`].
#[inline(always)]
pub(super) fn as_float(integer: i64) -> f64 {
    f64::from_bits(SHIFT.to_bits().wrapping_add(integer as u64)) - SHIFT
}
