//! Exact nearest neighbours, in memory proportional to rows × k.
//!
//! A [`tree`] serves few features and [`tiles`] serve many. Both only rule rows out: every distance that is
//! kept has the bits of [`Distance::between`], so they give the same answer.

mod distance;
mod halving;
mod seekers;
#[cfg(test)]
mod tests;
mod tiles;
mod tree;

use ndarray::Array2;

pub use distance::Distance;
use seekers::{Nearest, Seeker, Until, Within};
use tiles::Tiles;
use tree::Tree;

use crate::base::{Error, Job, Result};

/// Ordered by distance, and then by row: a tie goes to the earlier row.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Neighbor {
    /// Squared, and in a unit of the metric's own.
    pub distance: f64,
    pub row: usize,
}

impl Neighbor {
    /// Comes after every row.
    pub const NONE: Self = Self { distance: f64::INFINITY, row: usize::MAX };
}

/// Some rows, ready to be searched. Any row of the matrix may be a query, and is never its own neighbour.
pub enum Index<'a> {
    Tree(Tree<'a>),
    Tiles(Tiles<'a>),
}

/// Roughly the multiply-adds of finding the neighbours of some of these rows among all of them.
pub fn search_cost(rows: usize, width: f64) -> f64 {
    (rows as f64).powi(2) * (width + 10.0) / 100.0
}

impl Distance {
    /// An index of the rows `members`, of the kind that is faster for about so many `queries`.
    pub fn index(&self, members: Vec<usize>, queries: usize, job: &Job) -> Result<Index<'_>> {
        Ok(match Tree::pays(self, members.len(), queries) {
            true => Index::Tree(Tree::new(self, &members, job)?),
            false => Index::Tiles(Tiles::new(self, members, job)?),
        })
    }

    /// As [`Index::nearest`], among all the rows.
    pub fn nearest(&self, queries: &[usize], k: usize, job: &Job) -> Result<Array2<Neighbor>> {
        self.index((0..self.rows()).collect(), queries.len(), job)?.nearest(queries, k, job)
    }

    /// As [`nearest`](Self::nearest), but the search for a query in the `crowd` may stop once `enough` of its
    /// neighbours are sure to be in the crowd too. Its list then has at least that many, and is not exact.
    ///
    /// The other rows are searched first, so from then on the crowd's share of a list can only grow.
    pub fn nearest_until(
        &self,
        queries: &[usize],
        k: usize,
        crowd: &[bool],
        enough: usize,
        job: &Job,
    ) -> Result<Array2<Neighbor>> {
        if Tree::pays(self, self.rows(), queries.len()) {
            return self.nearest(queries, k, job);
        }
        let (inside, outside) = (0..self.rows()).partition(|&row| crowd[row]);
        tabulate(queries, k, job, |mut seekers| {
            Tiles::new(self, outside, job)?.offer(&mut seekers, job)?;
            let mut seekers: Vec<_> = seekers.into_iter().map(|all| Until::new(all, crowd, enough)).collect();
            Tiles::new(self, inside, job)?.offer(&mut seekers, job)
        })
    }
}

impl Index<'_> {
    /// For each query its `k` nearest members, nearest first, and then [`Neighbor::NONE`] if they run out.
    pub fn nearest(&self, queries: &[usize], k: usize, job: &Job) -> Result<Array2<Neighbor>> {
        tabulate(queries, k, job, |mut seekers| self.offer(&mut seekers, job))
    }

    /// Replaces the neighbour beside each query by any member that comes before it.
    pub fn improve(&self, queries: &mut [(usize, Neighbor)], job: &Job) -> Result<()> {
        let seekers =
            queries.iter_mut().map(|(query, best)| Nearest::new(*query, std::slice::from_mut(best)));
        self.offer(&mut seekers.collect::<Vec<_>>(), job)
    }

    /// For each (query, distance), calls `visit` with the query and every member no further away, in any order.
    pub fn within(
        &self,
        queries: &[(usize, f64)],
        visit: &(dyn Fn(usize, usize) + Sync),
        job: &Job,
    ) -> Result<()> {
        let seekers = queries.iter().map(|&(query, distance)| Within { query, distance, visit });
        self.offer(&mut seekers.collect::<Vec<_>>(), job)
    }

    fn offer(&self, seekers: &mut [impl Seeker], job: &Job) -> Result<()> {
        match self {
            Self::Tree(tree) => tree.offer(seekers, job),
            Self::Tiles(tiles) => tiles.offer(seekers, job),
        }
    }
}

/// The table that `search` fills through one seeker for each query, with each list put in order.
fn tabulate(
    queries: &[usize],
    k: usize,
    job: &Job,
    search: impl FnOnce(Vec<Nearest>) -> Result<()>,
) -> Result<Array2<Neighbor>> {
    let what = format!("a table of {k} neighbours for each of {} rows", queries.len());
    let mut table = job.reserve(queries.len(), k, &what).map_err(|error| error.try_this("ask for fewer"))?;
    table.resize(queries.len() * k, Neighbor::NONE);
    search(
        queries.iter().zip(table.chunks_mut(k)).map(|(&query, best)| Nearest::new(query, best)).collect(),
    )?;
    job.map(table.chunks_mut(k * (1_usize << 14).div_ceil(k)), |lists| {
        for list in lists.chunks_mut(k) {
            list.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.row.cmp(&b.row)));
        }
        Ok(())
    })?;
    Array2::from_shape_vec((queries.len(), k), table).map_err(Error::internal)
}
