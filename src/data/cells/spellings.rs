//! The text of those cells of a column that are neither empty nor plain numbers.

use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::data::categorical::Categorical;

#[derive(Clone, Default)]
pub struct Spellings {
    pub texts: Arc<[String]>,
    /// A row and the index of its text, in order of the rows.
    pub cells: Vec<(u32, u32)>,
}

/// Builds [`Spellings`] cell by cell.
#[derive(Default)]
pub struct SpellingEncoder {
    texts: IndexSet<String, RandomState>,
    text_bytes: usize,
    /// The line or row on which each text first stands.
    places: Vec<usize>,
    cells: Vec<(u32, u32)>,
}

impl SpellingEncoder {
    #[inline]
    pub fn push(&mut self, row: usize, text: &str, place: usize) {
        let code = self.code(text, place);
        self.cells.push((row as u32, code));
    }

    /// Adds the cells that come after so many `rows` and `lines`.
    pub fn append(&mut self, next: Self, rows: usize, lines: usize) {
        let texts = next.texts.iter().zip(next.places);
        let recoded: Vec<u32> = texts.map(|(text, place)| self.code(text, lines + place)).collect();
        self.cells
            .extend(next.cells.into_iter().map(|(row, code)| (rows as u32 + row, recoded[code as usize])));
    }

    #[inline]
    fn code(&mut self, text: &str, place: usize) -> u32 {
        self.texts.get_index_of(text).unwrap_or_else(|| {
            self.text_bytes += text.len();
            self.places.push(place);
            self.texts.insert_full(text.into()).0
        }) as u32
    }

    /// The memory that making a column of it will take, with several copies of each text while they are sorted.
    pub fn bytes(&self) -> usize {
        3 * (size_of_val(&self.cells[..]) + self.text_bytes) + 250 * self.texts.len()
    }

    /// Also the line or row on which each text first stands.
    pub fn finish(self) -> (Spellings, Vec<usize>) {
        (Spellings { texts: self.texts.into_iter().collect(), cells: self.cells }, self.places)
    }
}

impl Spellings {
    /// Also the first row of each text, from 1.
    pub fn of(column: &Categorical, spell: impl Fn(&str) -> &str) -> (Self, Vec<usize>) {
        let cells: Vec<_> =
            (0..).zip(&column.codes).filter_map(|(row, code)| Some((row, (*code)?))).collect();
        let mut places = vec![0; column.levels.len()];
        cells.iter().rev().for_each(|&(row, code)| places[code as usize] = row as usize + 1);
        (Self { texts: column.levels.iter().map(|level| spell(level).into()).collect(), cells }, places)
    }

    /// The index of the row's text.
    pub fn code(&self, row: usize) -> Option<usize> {
        let at = self.cells.binary_search_by_key(&row, |&(own, _)| own as usize).ok()?;
        Some(self.cells[at].1 as usize)
    }

    /// How many cells have each text.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.texts.len()];
        self.cells.iter().for_each(|&(_, code)| counts[code as usize] += 1);
        counts
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let cell = |(new, &old): (u32, &usize)| Some((new, self.code(old)? as u32));
        Self { texts: self.texts.clone(), cells: (0..).zip(rows).filter_map(cell).collect() }
    }

    /// Keeps the cells of the first `rows` rows.
    pub fn truncate(&mut self, rows: usize) {
        self.cells.truncate(self.cells.partition_point(|&(row, _)| (row as usize) < rows));
    }

    /// The cells whose text `is_kept`, if there are any.
    pub fn filtered(mut self, is_kept: impl Fn(&str) -> bool) -> Option<Self> {
        let kept: Vec<bool> = self.texts.iter().map(|text| is_kept(text)).collect();
        if kept.contains(&false) {
            self.cells.retain(|&(_, code)| kept[code as usize]);
            self.cells.shrink_to_fit();
            let text = |(text, &kept): (&String, &bool)| if kept { text.clone() } else { String::new() };
            self.texts = self.texts.iter().zip(&kept).map(text).collect();
        }
        (!self.cells.is_empty()).then_some(self)
    }

    /// A column of so many `rows`, where `level_of` says which level each text is, if any.
    pub fn to_categorical(
        &self,
        name: &str,
        rows: usize,
        level_of: impl Fn(&str) -> Option<&str>,
    ) -> Categorical {
        let levels: Vec<&str> = self.texts.iter().map(|text| level_of(text).unwrap_or_default()).collect();
        let mut codes = vec![-1; rows];
        self.cells.iter().for_each(|&(row, code)| codes[row as usize] = code as i32);
        Categorical::of_codes(name, &codes, &levels)
    }

    /// A column of so many `rows`, where `values` has the value of each text.
    pub fn to_values(&self, values: &[f64], rows: usize) -> Vec<f64> {
        let mut column = vec![f64::NAN; rows];
        self.cells.iter().for_each(|&(row, code)| column[row as usize] = values[code as usize]);
        column
    }
}
