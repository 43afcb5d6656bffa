//! Dividing a node's rows between its children.

use crate::base::{Job, Result};

/// Moves the items that go left to the front, keeps the order on both sides, and returns how many they are.
pub fn partition<T: Copy + Default + Send>(
    items: &mut [T],
    spare: &mut Vec<T>,
    goes_right: impl Fn(T) -> bool + Sync,
    job: &Job,
) -> Result<usize> {
    const MIN_CHUNK: usize = 1 << 11;
    if spare.len() < items.len() {
        spare.resize(items.len(), T::default());
    }
    if items.len() < 2 * MIN_CHUNK || job.threads() == 1 {
        let left = separate(items, spare, &goes_right);
        let right = items.len() - left;
        items[left..].copy_from_slice(&spare[..right]);
        return Ok(left);
    }
    let step = items.len().div_ceil(job.threads()).max(MIN_CHUNK);
    let chunks = items.chunks_mut(step).zip(spare.chunks_mut(step));
    let sizes = job.map(chunks, |(items, spare)| Ok((separate(items, spare, &goes_right), items.len())))?;
    let mut end = 0;
    for (chunk, &(left, _)) in sizes.iter().enumerate() {
        items.copy_within(chunk * step..chunk * step + left, end);
        end += left;
    }
    let total_left = end;
    for (spare, (left, all)) in spare.chunks(step).zip(sizes) {
        items[end..end + all - left].copy_from_slice(&spare[..all - left]);
        end += all - left;
    }
    Ok(total_left)
}

/// Each item is written to both sides, as a branch would be mispredicted.
#[inline(always)]
fn separate<T: Copy + Default>(items: &mut [T], right: &mut [T], goes_right: &impl Fn(T) -> bool) -> usize {
    const BATCH: usize = 16;
    let (mut left, whole) = (0, items.len() / BATCH * BATCH);
    // A batch is tested before any of it is moved, so that no load waits for a store.
    for start in (0..whole).step_by(BATCH) {
        let (mut batch, mut sides) = ([T::default(); BATCH], [false; BATCH]);
        batch.copy_from_slice(&items[start..start + BATCH]);
        for at in 0..BATCH {
            sides[at] = goes_right(batch[at]);
        }
        let (lefts, rights, mut count) =
            (&mut items[left..][..BATCH], &mut right[start - left..][..BATCH], 0);
        if sides == [false; BATCH] {
            lefts.copy_from_slice(&batch);
            left += BATCH;
            continue;
        }
        if sides == [true; BATCH] {
            rights.copy_from_slice(&batch);
            continue;
        }
        for at in 0..BATCH {
            (lefts[count % BATCH], rights[(at - count) % BATCH]) = (batch[at], batch[at]);
            count += usize::from(!sides[at]);
        }
        left += count;
    }
    for at in whole..items.len() {
        let item = items[at];
        (items[left], right[at - left]) = (item, item);
        left += usize::from(!goes_right(item));
    }
    left
}
