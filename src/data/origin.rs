//! Where a training row came from.

/// The user's row that a row came from, and for a synthetic row the neighbour that it was interpolated with. Both
/// count from 0, and are under [`Origin::MAX_ROWS`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Origin {
    row: u32,
    /// `u32::MAX` if there is none.
    neighbor: u32,
}

impl Origin {
    pub const MAX_ROWS: usize = u32::MAX as usize;

    pub fn new(row: usize, neighbor: Option<usize>) -> Self {
        Self { row: row as u32, neighbor: neighbor.map_or(u32::MAX, |row| row as u32) }
    }

    pub fn row(self) -> usize {
        self.row as usize
    }

    pub fn neighbor(self) -> Option<usize> {
        (self.neighbor != u32::MAX).then_some(self.neighbor as usize)
    }
}
