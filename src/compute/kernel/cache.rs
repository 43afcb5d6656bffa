//! A kernel matrix whose rows are computed on demand and kept in a bounded cache.
//!
//! A value has the same bits cached or not, and sums take their terms in the order given, so neither
//! the cache's size nor the number of threads changes any result.

use super::tile::{self, WORTH_THREADS};
use super::{KernelPoints, Panels, TILE_ROWS, TileFormula, padded, postings, sums};
use crate::base::{Error, HUGE_PAGE, Job, Result, SimdLevel};
use crate::compute::simd::{AlignedBuffer, Real};

/// Rows that no slot holds are computed this many at a time, into scratch space.
const BATCH: usize = 8 * TILE_ROWS;

/// Columns in one chunk of parallel work.
const STRIP: usize = postings::BLOCK;

/// How likely a row is to be needed again.
#[derive(Clone, Copy)]
pub enum Reuse {
    Likely,
    Unlikely,
}

/// The kernel matrix of some `members` of a set of points. Rows and columns are numbered by member.
pub struct KernelCache<'a, T> {
    level: SimdLevel,
    points: &'a KernelPoints<T>,
    members: Vec<usize>,
    /// Empty until a row has to be computed.
    panels: Panels<T>,
    /// The slots fill this from the front; a [`submatrix`](Self::submatrix) borrows the rest.
    arena: &'a mut [T],
    capacity: usize,
    slots: Vec<Slot>,
    slot_of: Vec<Option<u32>>,
    /// How often each row has been computed and not kept.
    misses: Vec<u8>,
    clock: usize,
    parent: Option<ParentRows<'a, T>>,
    /// Whether it will serve several problems, so that any row is likely to be needed again.
    pub is_reused: bool,
}

struct Slot {
    row: usize,
    last_used: usize,
}

/// The cached rows of the matrix that this one is a submatrix of.
struct ParentRows<'a, T> {
    /// For each member of the submatrix.
    rows: Vec<Option<&'a [T]>>,
    positions: &'a [usize],
}

impl<'a, T: Real> KernelCache<'a, T> {
    /// A matrix up to this size is always resident: every row fits in the cache.
    pub const RESIDENT: usize = 8192 / size_of::<T>();

    /// The length of arena that lets a matrix of `size` rows cache up to `cache_bytes`.
    pub fn arena_len(size: usize, cache_bytes: usize) -> usize {
        // Folds of nearly equal size then need the same length.
        let all = padded(size).saturating_mul(padded(size));
        if size <= Self::RESIDENT {
            return 2 * all;
        }
        all.min(cache_bytes / size_of::<T>()) + 2 * Self::RESIDENT.pow(2)
    }

    pub fn new(
        level: SimdLevel,
        points: &'a KernelPoints<T>,
        members: Vec<usize>,
        arena: &'a mut [T],
        job: &Job,
    ) -> Result<Self> {
        let size = members.len();
        // A resident submatrix is at most half as large as a resident parent, so twice the largest serves any chain.
        let spare = arena.len().saturating_sub(2 * Self::RESIDENT.pow(2));
        let capacity = if size <= Self::RESIDENT { size } else { size.min(spare / padded(size)) };
        let panels = Panels::pack(level, points, &[], job)?;
        let (slots, slot_of) = (Vec::new(), vec![None; size]);
        Ok(Self {
            level,
            points,
            members,
            panels,
            arena,
            capacity,
            slots,
            slot_of,
            misses: vec![0; size],
            clock: 0,
            parent: None,
            is_reused: false,
        })
    }

    /// The submatrix of the members at `positions`. If this matrix is resident, they are at most half of them.
    pub fn submatrix<'b>(&'b mut self, positions: &'b [usize], job: &Job) -> Result<KernelCache<'b, T>> {
        let stride = padded(self.members.len());
        let (stored, rest) = self.arena.split_at_mut(self.slots.len() * stride);
        let members = positions.iter().map(|&position| self.members[position]).collect();
        let mut submatrix = KernelCache::new(self.level, self.points, members, rest, job)?;
        // Picking from a stored row touches most of its cache lines, which is not always cheaper.
        let picking = 16 * positions.len() + 8 * self.members.len().min(16 * positions.len());
        if picking < positions.len() * self.points.cost() {
            let stored = &*stored;
            let row = |&row: &usize| Some(&stored[self.slot_of[row]? as usize * stride..][..stride]);
            submatrix.parent = Some(ParentRows { rows: positions.iter().map(row).collect(), positions });
        }
        Ok(submatrix)
    }

    pub(super) fn level(&self) -> SimdLevel {
        self.level
    }

    pub fn diagonal(&self, row: usize) -> f64 {
        self.points.diagonal(self.members[row])
    }

    /// How many rows it pays to compute at once. With many features or members a single row is memory-bound.
    pub(super) fn batch_size(&self) -> usize {
        match self.points.cost() * size_of::<T>() {
            ..128 => 1,
            128..1024 if self.members.len() <= 256 => 1,
            128..1024 => TILE_ROWS,
            _ => 2 * TILE_ROWS,
        }
    }

    #[inline(always)]
    pub(super) fn stored(&self, row: usize) -> Option<&[T]> {
        let stride = padded(self.members.len());
        Some(&self.arena[self.slot_of[row]? as usize * stride..][..stride])
    }

    /// As [`stored`](Self::stored), for a row of a resident matrix that has been stored.
    #[inline(always)]
    pub(super) fn resident(&self, row: usize) -> Result<&[T]> {
        self.stored(row).ok_or_else(|| Error::internal("a kernel row is not resident"))
    }

    /// The values among `chosen` rows of a resident matrix, each row from its diagonal on.
    pub fn upper_triangle(&mut self, chosen: &[usize], job: &Job) -> Result<Vec<Vec<f64>>> {
        let missing: Vec<usize> = chosen.iter().copied().filter(|&row| self.slot_of[row].is_none()).collect();
        self.store(&missing, job)?;
        let from_diagonal = |at: usize| {
            self.resident(chosen[at])
                .map(|row| chosen[at..].iter().map(|&column| row[column].into()).collect())
        };
        (0..chosen.len()).map(from_diagonal).collect()
    }

    /// The row as the parent matrix stores it, if it does.
    pub(super) fn inherited(&self, row: usize) -> Option<&'a [T]> {
        self.parent.as_ref()?.rows[row]
    }

    /// Stores every row of a new resident matrix, which is faster than a few at a time.
    pub fn store_all(&mut self, job: &Job) -> Result<()> {
        self.store(&(0..self.members.len()).collect::<Vec<_>>(), job)
    }

    /// Stores as many of `rows`, none of them stored yet, as fit.
    pub(super) fn store(&mut self, rows: &[usize], job: &Job) -> Result<()> {
        let stride = padded(self.members.len());
        if rows.iter().any(|&row| self.inherited(row).is_none()) {
            self.pack(job)?;
        }
        let used = self.slots.len();
        let claimed = self.claim_slots(rows);
        // Threads that first touch a page together would each clear it.
        let fresh =
            self.arena[used * stride..self.slots.len() * stride].chunks_exact_mut(HUGE_PAGE / size_of::<T>());
        if fresh.len() > 1 {
            job.map(fresh, |page| {
                page[0] = T::of(0.0);
                Ok(())
            })?;
        }
        let inherited: Vec<_> = claimed.iter().map(|&slot| self.inherited(self.slots[slot].row)).collect();
        let (mut computed, mut outputs, mut picked) = (Vec::new(), Vec::new(), Vec::new());
        let (mut places, mut passed) = (self.arena.chunks_exact_mut(stride), 0);
        for (&slot, inherited) in claimed.iter().zip(inherited) {
            let place =
                places.nth(slot - passed).ok_or_else(|| Error::internal("the kernel cache is too small"))?;
            passed = slot + 1;
            if let Some(inherited) = inherited {
                picked.push((inherited, place));
            } else {
                computed.push(self.members[self.slots[slot].row]);
                outputs.push(place);
            }
        }
        if let Some(ParentRows { positions, .. }) = self.parent.as_ref().filter(|_| !picked.is_empty()) {
            job.map(picked.chunks_mut(BATCH), |rows| {
                for (inherited, place) in rows {
                    let (values, padding) = place.split_at_mut(positions.len());
                    values
                        .iter_mut()
                        .zip(*positions)
                        .for_each(|(value, &position)| *value = inherited[position]);
                    padding.fill(T::of(0.0));
                }
                Ok(())
            })?;
        }
        tile::fill_on_threads(self.points, &computed, &self.panels, &mut outputs, job)
    }

    fn pack(&mut self, job: &Job) -> Result<()> {
        if self.panels.offsets.is_empty() {
            self.panels = Panels::pack(self.level, self.points, &self.members, job)?;
        }
        Ok(())
    }

    /// Gives rows a fresh slot, or else the least recently used one. Returns the slots in order.
    fn claim_slots(&mut self, rows: &[usize]) -> Vec<usize> {
        let fresh = self.slots.len()..self.capacity.min(self.slots.len() + rows.len());
        let mut claimed = Vec::new();
        if fresh.len() < rows.len() {
            claimed.extend((0..self.slots.len()).filter(|&slot| self.slots[slot].last_used < self.clock));
            claimed.sort_by_key(|&slot| self.slots[slot].last_used);
            claimed.truncate(rows.len() - fresh.len());
            claimed.sort_unstable();
            claimed.iter().for_each(|&slot| self.slot_of[self.slots[slot].row] = None);
        }
        claimed.extend(fresh.clone());
        self.slots.extend(fresh.map(|_| Slot { row: 0, last_used: 0 }));
        for (&slot, &row) in claimed.iter().zip(rows) {
            self.slots[slot] = Slot { row, last_used: self.clock };
            self.slot_of[row] = Some(slot as u32);
        }
        claimed
    }

    /// `sums[i] += Σ weight · K(row, i)` over the terms `(row, weight, _)`. `sums` is padded.
    pub fn add_to(&mut self, sums: &mut [f64], terms: &[(usize, f64, Reuse)], job: &Job) -> Result<()> {
        if self.points.formula == TileFormula::Dot {
            return self.add_linear(sums, terms, job);
        }
        self.store_if_worthwhile(terms, job)?;
        if terms.iter().any(|(row, ..)| self.slot_of[*row].is_none()) {
            self.pack(job)?;
        }
        let terms = terms.iter().map(|&(row, weight, _)| (row, T::of(weight), self.stored(row)));
        let terms: &[_] = &terms.collect::<Vec<_>>();
        let missing = terms.iter().filter(|(.., stored)| stored.is_none()).count();
        // Stored rows come from memory fastest in long runs.
        let width = if missing == 0 { 4 * STRIP } else { STRIP };
        let strips = sums.chunks_mut(width).enumerate();
        let add_strip = |scratch: &mut AlignedBuffer<T>, (index, sums)| {
            self.add_strip(sums, &self.panels, index * width, terms, scratch)
        };
        if (16 * terms.len() + missing * self.points.cost()) * self.members.len() < WORTH_THREADS {
            let mut scratch = AlignedBuffer::default();
            return strips.into_iter().try_for_each(|strip| add_strip(&mut scratch, strip));
        }
        job.map_with(strips, AlignedBuffer::default, add_strip).map(drop)
    }

    fn store_if_worthwhile(&mut self, terms: &[(usize, f64, Reuse)], job: &Job) -> Result<()> {
        self.clock += 1;
        let mut wanted = Vec::new();
        for &(row, _, reuse) in terms {
            match self.slot_of[row] {
                Some(slot) => self.slots[slot as usize].last_used = self.clock,
                None if self.worth_keeping(reuse) || self.is_often_missed(row) => wanted.push(row),
                None => self.misses[row] = self.misses[row].saturating_add(1),
            }
        }
        self.store(&wanted, job)
    }

    /// With few features, computing a row again is faster than writing it to memory and reading it back.
    pub fn worth_keeping(&self, reuse: Reuse) -> bool {
        let bytes = self.points.cost() * size_of::<T>();
        bytes
            >= match reuse {
                _ if self.is_reused => 64,
                Reuse::Likely => 384,
                Reuse::Unlikely => 768,
            }
    }

    /// Whether a row that seemed too cheap to keep has proved otherwise: computing it again has cost as much more than
    /// reading it would have, as fresh memory for it costs.
    fn is_often_missed(&self, row: usize) -> bool {
        usize::from(self.misses[row]) * (self.points.cost() * size_of::<T>()).saturating_sub(128) >= 512
    }

    /// Whether [`add_to_all_but`](Self::add_to_all_but) is faster than [`add_to`](Self::add_to).
    pub fn computes_columns_cheaply(&self) -> bool {
        self.points.formula != TileFormula::Dot && !self.worth_keeping(Reuse::Likely)
    }

    /// As [`add_to`](Self::add_to), except at the ascending positions `skipped`. It uses no stored row.
    pub fn add_to_all_but(
        &self,
        skipped: &[usize],
        sums: &mut [f64],
        terms: &[(usize, f64, Reuse)],
        job: &Job,
    ) -> Result<()> {
        let terms: Vec<_> = terms.iter().map(|&(row, weight, _)| (row, T::of(weight), None)).collect();
        let mut skipped = skipped.iter().copied().peekable();
        let columns =
            self.members.iter().zip(sums).enumerate().filter(|(at, _)| skipped.next_if_eq(at).is_none());
        let (members, mut sums): (Vec<usize>, Vec<&mut f64>) = columns.map(|(_, column)| column).unzip();
        job.map_with(
            members.chunks(STRIP).zip(sums.chunks_mut(STRIP)),
            AlignedBuffer::default,
            |scratch, (members, sums)| {
                let (panels, mut added) =
                    (Panels::pack(self.level, self.points, members, job)?, vec![0.0; padded(members.len())]);
                self.add_strip(&mut added, &panels, 0, &terms, scratch)?;
                sums.iter_mut().zip(added).for_each(|(sum, added)| **sum += added);
                Ok(())
            },
        )
        .map(drop)
    }

    /// Each term is a row, its weight, and its values if they are stored.
    fn add_strip(
        &self,
        sums: &mut [f64],
        panels: &Panels<T>,
        start: usize,
        terms: &[(usize, T, Option<&[T]>)],
        scratch: &mut AlignedBuffer<T>,
    ) -> Result<()> {
        let width = sums.len();
        for batch in terms.chunks(BATCH) {
            let missing = batch.iter().filter(|(.., stored)| stored.is_none());
            let missing: Vec<usize> = missing.map(|(row, ..)| self.members[*row]).collect();
            let mut computed: Vec<&mut [T]> =
                scratch.ensure_len(missing.len() * width)?.chunks_mut(width).collect();
            tile::fill(self.points, &missing, panels, start, &mut computed);
            let mut computed = computed.iter().map(|row| &**row);
            let weighted = batch.iter().map(|&(_, weight, stored)| {
                Some((weight, stored.map(|row| &row[start..][..width]).or_else(|| computed.next())?))
            });
            let weighted: Option<Vec<_>> = weighted.collect();
            sums::add_rows(
                self.level,
                &weighted.ok_or_else(|| Error::internal("a kernel row is missing"))?,
                sums,
            );
        }
        Ok(())
    }

    /// Σ weight · pᵀq is (Σ weight · p)ᵀq, which needs no kernel rows.
    fn add_linear(&mut self, sums: &mut [f64], terms: &[(usize, f64, Reuse)], job: &Job) -> Result<()> {
        let mut direction = vec![0.0; self.points.dimensions];
        if let Some(points) = &self.points.sparse {
            for &(row, weight, _) in terms {
                points.row(self.members[row]).entries().for_each(|(at, x)| direction[at] += weight * x);
            }
            for (sum, &member) in sums.iter_mut().zip(&self.members) {
                *sum += points.row(member).entries().map(|(at, x)| direction[at] * x).sum::<f64>();
            }
            return Ok(());
        }
        self.pack(job)?;
        for &(row, weight, _) in terms {
            let point = self.points.point(self.members[row]);
            direction.iter_mut().zip(point).for_each(|(sum, &coordinate)| *sum += weight * coordinate.into());
        }
        let width = self.level.panel_width::<T>();
        for (sums, panel) in
            sums.chunks_mut(width).zip(self.panels.coordinates.chunks(width * direction.len()))
        {
            for (feature, weight) in panel.chunks_exact(width).zip(&direction) {
                sums.iter_mut()
                    .zip(feature)
                    .for_each(|(sum, &coordinate)| *sum += weight * coordinate.into());
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::Context;
    use crate::compute::kernel::{Kernel, KernelSpace};
    use crate::compute::linalg::Centre;
    use crate::compute::testing;

    #[test]
    fn sums_are_right_and_the_same_at_any_cache_size_and_thread_count() {
        let (size, dimensions) = (2100, 200);
        let mut random = testing::random(3);
        let storages = testing::both_storages(&mut random, size, dimensions);
        let mut term = |_| (random.random_range(0..120), random.random_range(-1.0..1.0), Reuse::Likely);
        let mut rounds: Vec<Vec<_>> = (0..4).map(|_| (0..70).map(&mut term).collect()).collect();
        for terms in &mut rounds {
            terms.sort_by_key(|term| term.0);
            terms.dedup_by_key(|term| term.0);
        }
        let all: Vec<usize> = (0..size).collect();
        let kernels = [Kernel::Rbf { gamma: 0.05 }, Kernel::Linear];
        for (kernel, matrix) in
            kernels.into_iter().flat_map(|kernel| storages.iter().map(move |rows| (kernel, rows)))
        {
            let space = KernelSpace::new(kernel, Centre::origin(dimensions, matrix.is_sparse()));
            let sums = |threads, cached_rows: usize| {
                Context::testing(threads, |job| {
                    let points = KernelPoints::<f32>::new(&space, matrix, &all, job)?;
                    let mut arena =
                        AlignedBuffer::zeroed(KernelCache::<f32>::arena_len(size, cached_rows * size * 4))?;
                    let mut rows = KernelCache::new(job.simd, &points, all.clone(), &mut arena, job)?;
                    let (mut sums, mut of_submatrix) = (vec![0.0; padded(size)], vec![0.0; 192]);
                    rounds.iter().try_for_each(|terms| rows.add_to(&mut sums, terms, job))?;
                    assert!(rows.slots.len() <= cached_rows);
                    rows.submatrix(&all[50..200], job)?.add_to(&mut of_submatrix, &rounds[0], job)?;
                    Ok((sums[..size].to_vec(), of_submatrix[..150].to_vec()))
                })
            };
            let uncached = sums(1, 0);
            assert!(uncached == sums(2, 30) && uncached == sums(3, 80) && uncached == sums(1, size));
            for column in (0..size).step_by(97) {
                let value = |row| kernel.reference(matrix.row(row), matrix.row(column));
                let reference: f64 =
                    rounds.iter().flatten().map(|&(row, weight, _)| weight * value(row)).sum();
                assert!((uncached.0[column] - reference).abs() < 1e-4, "{kernel:?}");
            }
        }
    }
}
