//! Exact nearest neighbours, in memory proportional to rows × k.
//!
//! A [`tree`] serves few features and [`brute_force`] serves many. Both only rule rows out: every distance that is kept
//! has the bits of [`Distance::between`], so they give the same answer.

mod brute_force;
mod collectors;
mod distance;
mod median_split;
#[cfg(test)]
mod tests;
mod tree;

use ndarray::Array2;

use brute_force::BruteForce;
use collectors::{KNearest, KNearestUntil, NeighborCollector, WithinRadius};
pub use distance::Distance;
use tree::KdTree;

use crate::base::{Error, Job, Result};

/// Ordered by distance, and then by row: a tie goes to the earlier row.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Neighbor {
    /// Squared, and in the internal units of the [`Distance`].
    pub distance: f64,
    pub row: usize,
}

impl Neighbor {
    /// Comes after every row.
    pub const NONE: Self = Self { distance: f64::INFINITY, row: usize::MAX };
}

/// Some rows, ready to be searched. Any row of the matrix may be a query, and is never its own neighbour.
pub enum NeighborIndex<'a> {
    KdTree(KdTree<'a>),
    BruteForce(BruteForce<'a>),
}

/// Roughly the multiply-adds of finding the neighbours of some of these rows among all of them.
pub fn search_cost(rows: usize, width: f64) -> f64 {
    (rows as f64).powi(2) * (width + 10.0) / 100.0
}

impl Distance {
    /// An index of the rows `members`, of the kind that is faster for about so many `queries`.
    pub fn index(&self, members: Vec<usize>, queries: usize, job: &Job) -> Result<NeighborIndex<'_>> {
        Ok(match KdTree::is_faster(self, members.len(), queries) {
            true => NeighborIndex::KdTree(KdTree::new(self, &members, job)?),
            false => NeighborIndex::BruteForce(BruteForce::new(self, members, job)?),
        })
    }

    /// As [`NeighborIndex::nearest`], among all the rows.
    pub fn nearest(&self, queries: &[usize], k: usize, job: &Job) -> Result<Array2<Neighbor>> {
        self.index((0..self.rows()).collect(), queries.len(), job)?.nearest(queries, k, job)
    }

    /// As [`nearest`](Self::nearest), but the search for a query in the `majority` may stop once `enough` of its
    /// neighbours are sure to be in the majority too. Its list then has at least that many, and is not exact.
    ///
    /// No other row is left out, so the majority's fraction of a list could only grow.
    pub fn nearest_until(
        &self,
        queries: &[usize],
        k: usize,
        majority: &[bool],
        enough: usize,
        job: &Job,
    ) -> Result<Array2<Neighbor>> {
        if KdTree::is_faster(self, self.rows(), queries.len()) {
            let tree = KdTree::new(self, &Vec::from_iter(0..self.rows()), job)?;
            let mut lists =
                neighbor_table(queries, k, job, |mut all| tree.search(&mut all, Some(majority), job))?;
            let is_short = |&at: &usize| {
                let own =
                    lists.row(at).into_iter().filter(|neighbor| majority.get(neighbor.row) == Some(&true));
                majority[queries[at]] && own.count() < enough
            };
            let short: Vec<usize> = (0..queries.len()).filter(is_short).collect();
            let again: Vec<usize> = short.iter().map(|&at| queries[at]).collect();
            let exact = NeighborIndex::KdTree(tree).nearest(&again, k, job)?;
            short.iter().zip(exact.rows()).for_each(|(&at, list)| lists.row_mut(at).assign(&list));
            return Ok(lists);
        }
        let (inside, outside) = (0..self.rows()).partition(|&row| majority[row]);
        neighbor_table(queries, k, job, |mut collectors| {
            BruteForce::new(self, outside, job)?.search(&mut collectors, job)?;
            let mut collectors: Vec<_> =
                collectors.into_iter().map(|all| KNearestUntil::new(all, majority, enough)).collect();
            BruteForce::new(self, inside, job)?.search(&mut collectors, job)
        })
    }
}

impl NeighborIndex<'_> {
    /// For each query its `k` nearest members, nearest first, and then [`Neighbor::NONE`] if they run out.
    pub fn nearest(&self, queries: &[usize], k: usize, job: &Job) -> Result<Array2<Neighbor>> {
        neighbor_table(queries, k, job, |mut collectors| self.search(&mut collectors, job))
    }

    /// Replaces the neighbour beside each query by any member that comes before it.
    pub fn improve(&self, queries: &mut [(usize, Neighbor)], job: &Job) -> Result<()> {
        let collectors =
            queries.iter_mut().map(|(query, best)| KNearest::new(*query, std::slice::from_mut(best)));
        self.search(&mut collectors.collect::<Vec<_>>(), job)
    }

    /// For each (query, distance), calls `visit` with the query and every member no further away, in any order.
    pub fn within(
        &self,
        queries: &[(usize, f64)],
        visit: &(dyn Fn(usize, usize) + Sync),
        job: &Job,
    ) -> Result<()> {
        let collectors = queries.iter().map(|&(query, distance)| WithinRadius { query, distance, visit });
        self.search(&mut collectors.collect::<Vec<_>>(), job)
    }

    fn search(&self, collectors: &mut [impl NeighborCollector], job: &Job) -> Result<()> {
        match self {
            Self::KdTree(tree) => tree.search(collectors, None, job),
            Self::BruteForce(brute_force) => brute_force.search(collectors, job),
        }
    }
}

/// The table of neighbours, which `fill` writes through one collector for each query, with each list put in order.
fn neighbor_table(
    queries: &[usize],
    k: usize,
    job: &Job,
    fill: impl FnOnce(Vec<KNearest>) -> Result<()>,
) -> Result<Array2<Neighbor>> {
    let what = format!("a table of {k} neighbours for each of {} rows", queries.len());
    let mut table =
        job.reserve(queries.len(), k, &what).map_err(|error| error.with_remedy("ask for fewer"))?;
    table.resize(queries.len() * k, Neighbor::NONE);
    fill(queries.iter().zip(table.chunks_mut(k)).map(|(&query, best)| KNearest::new(query, best)).collect())?;
    job.map(table.chunks_mut(k * (1_usize << 14).div_ceil(k)), |lists| {
        for list in lists.chunks_mut(k) {
            list.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.row.cmp(&b.row)));
        }
        Ok(())
    })?;
    Array2::from_shape_vec((queries.len(), k), table).map_err(Error::internal)
}
