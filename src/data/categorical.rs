//! Categorical columns, stored as codes into a list of levels.

use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::pick;
use crate::base::wording::format_number;

#[derive(Clone)]
pub struct Categorical {
    pub name: String,
    /// In the order of [`sort_levels`].
    pub levels: Arc<[String]>,
    pub codes: Vec<Option<u32>>,
}

/// Builds a [`Categorical`] cell by cell.
#[derive(Default)]
pub struct LevelEncoder {
    levels: IndexSet<String, RandomState>,
    /// The total length of the levels.
    text_bytes: usize,
    codes: Vec<Option<u32>>,
}

impl LevelEncoder {
    #[inline]
    pub fn push(&mut self, cell: Option<&str>) {
        let code = cell.map(|text| self.code(text));
        self.codes.push(code);
    }

    #[inline]
    fn code(&mut self, text: &str) -> u32 {
        self.levels.get_index_of(text).unwrap_or_else(|| {
            self.text_bytes += text.len();
            self.levels.insert_full(text.into()).0
        }) as u32
    }

    /// The memory that [`finish`](Self::finish) will take. It holds several copies of each level while it sorts them.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.codes[..]) + 3 * self.text_bytes + 200 * self.levels.len()
    }

    pub fn finish(self, name: &str) -> Categorical {
        self.finish_unsorted(name).map_levels(str::to_owned)
    }

    /// With the levels in the order in which they came.
    pub fn finish_unsorted(self, name: &str) -> Categorical {
        Categorical { name: name.into(), levels: self.levels.into_iter().collect(), codes: self.codes }
    }
}

impl Categorical {
    /// Makes each distinct number a level. NaN is missing.
    pub fn of_numbers(name: &str, numbers: impl Iterator<Item = f64>) -> Self {
        let mut distinct = IndexSet::<u64, RandomState>::default();
        let code =
            |number: f64| (!number.is_nan()).then(|| distinct.insert_full((number + 0.0).to_bits()).0 as u32);
        let codes = numbers.map(code).collect();
        let levels = distinct.into_iter().map(|bits| format_number(f64::from_bits(bits))).collect();
        Self { name: name.into(), levels, codes }.map_levels(str::to_owned)
    }

    /// Each code is an index into `levels`. A negative code, or an empty level, is missing. Unused levels are
    /// dropped.
    pub fn of_codes(name: &str, codes: &[i32], levels: &[&str]) -> Self {
        let (mut used, mut code_of) = (Vec::new(), vec![None; levels.len()]);
        let code = |&code: &i32| {
            let level = usize::try_from(code).ok().filter(|&level| !levels[level].is_empty())?;
            Some(*code_of[level].get_or_insert_with(|| {
                used.push(levels[level].to_string());
                used.len() as u32 - 1
            }))
        };
        let codes = codes.iter().map(code).collect();
        Self { name: name.into(), levels: used.into(), codes }.map_levels(str::to_owned)
    }

    pub fn text(&self, row: usize) -> Option<&str> {
        self.codes[row].map(|code| self.levels[code as usize].as_str())
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self { name: self.name.clone(), levels: self.levels.clone(), codes: pick(&self.codes, rows) }
    }

    /// The levels that occur in these rows.
    pub fn levels_in(&self, rows: impl Iterator<Item = usize>) -> Vec<&str> {
        let mut occurs = vec![false; self.levels.len()];
        rows.filter_map(|row| self.codes[row]).for_each(|code| occurs[code as usize] = true);
        self.levels
            .iter()
            .zip(occurs)
            .filter(|(_, occurs)| *occurs)
            .map(|(level, _)| level.as_str())
            .collect()
    }

    /// The total `weight` of each level's rows.
    pub fn totals(&self, weight: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut totals = vec![0.0; self.levels.len()];
        for (row, code) in self.codes.iter().enumerate() {
            code.inspect(|&code| totals[code as usize] += weight(row));
        }
        totals
    }

    /// The first row in which the `other` column has a different level.
    pub fn first_difference(&self, other: &Self) -> Option<usize> {
        let index = LevelIndex::new(&other.levels);
        let in_other: Vec<_> = self.levels.iter().map(|level| index.find(level)).collect();
        let differ = |(own, other_code): (&Option<u32>, &Option<u32>)| {
            own.map(|code| in_other[code as usize]) != other_code.map(|code| Some(code as usize))
        };
        self.codes.iter().zip(&other.codes).position(differ)
    }

    /// Makes the cells of some levels missing.
    pub fn with_levels_missing(self, is_dropped: impl Fn(&str) -> bool) -> Self {
        let levels: Vec<&str> =
            self.levels.iter().map(|level| if is_dropped(level) { "" } else { level.as_str() }).collect();
        if !levels.contains(&"") {
            return self;
        }
        let codes: Vec<i32> = self.codes.iter().map(|code| code.map_or(-1, |code| code as i32)).collect();
        Self::of_codes(&self.name, &codes, &levels)
    }

    /// Renames every level, merges those that then agree, and sorts them.
    pub fn map_levels(self, rename: impl Fn(&str) -> String) -> Self {
        let renamed: Vec<String> = self.levels.iter().map(|level| rename(level)).collect();
        let mut levels: IndexSet<&str, RandomState> = renamed.iter().map(String::as_str).collect();
        sort_levels(&mut levels);
        let recoded: Vec<Option<u32>> =
            renamed.iter().map(|level| Some(levels.get_index_of(level.as_str())? as u32)).collect();
        let codes = self.codes.into_iter().map(|code| recoded[code? as usize]).collect();
        Self { name: self.name, levels: levels.into_iter().map(String::from).collect(), codes }
    }
}

/// The value of a level that is a finite number.
pub fn level_number(level: &str) -> Option<f64> {
    level.parse().ok().filter(|number: &f64| number.is_finite()).map(|number| number + 0.0)
}

/// Sorts by value if all are numbers, and otherwise by bytes, so the order of the rows never matters.
fn sort_levels(levels: &mut IndexSet<&str, RandomState>) {
    levels.sort_unstable();
    if levels.iter().all(|level| level_number(level).is_some()) {
        // These integers are in the order of the doubles.
        let order = |bits: i64| bits ^ ((bits >> 63) as u64 >> 1) as i64;
        levels.sort_by_cached_key(|level| order(level_number(level).unwrap_or(0.0).to_bits() as i64));
    }
}

/// The value of a level that is a number or a boolean. Host languages spell booleans differently, and some have only
/// 1 and 0.
pub fn level_value(level: &str) -> Option<f64> {
    let boolean = || ["false", "true"].iter().position(|word| level.eq_ignore_ascii_case(word));
    level_number(level).or_else(|| Some(boolean()? as f64))
}

/// Finds text among levels: by spelling, or else by value, so that the number 1 finds the level `01` or `TRUE`.
pub struct LevelIndex<'a> {
    by_spelling: IndexSet<&'a str, RandomState>,
    by_value: std::collections::HashMap<u64, Vec<usize>>,
}

impl<'a> LevelIndex<'a> {
    pub fn new(levels: &'a [String]) -> Self {
        let mut by_value = std::collections::HashMap::<_, Vec<_>>::new();
        for (position, level) in levels.iter().enumerate() {
            if let Some(number) = level_value(level) {
                by_value.entry(number.to_bits()).or_default().push(position);
            }
        }
        Self { by_spelling: levels.iter().map(String::as_str).collect(), by_value }
    }

    pub fn find(&self, text: &str) -> Option<usize> {
        self.by_spelling.get_index_of(text).or_else(|| match self.with_value(level_value(text)?) {
            [only] => Some(*only),
            _ => None,
        })
    }

    /// The level that [`find`](Self::find) finds, as it is spelled here.
    pub fn spelling(&self, text: &str) -> Option<&'a str> {
        self.by_spelling.get_index(self.find(text)?).copied()
    }

    pub fn with_value(&self, number: f64) -> &[usize] {
        self.by_value.get(&(number + 0.0).to_bits()).map_or(&[], Vec::as_slice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn levels(cells: &[&str]) -> Vec<String> {
        let mut encoder = LevelEncoder::default();
        for cell in cells {
            encoder.push(Some(cell));
        }
        let categorical = encoder.finish("x");
        assert!(cells.iter().enumerate().all(|(row, cell)| categorical.text(row) == Some(cell)));
        categorical.levels.to_vec()
    }

    #[test]
    fn numbers_sort_by_value_and_words_by_bytes() {
        assert_eq!(levels(&["10", "9", "-1", "9"]), ["-1", "9", "10"]);
        assert_eq!(levels(&["10", "9", "b", "B"]), ["10", "9", "B", "b"]);
    }

    #[test]
    fn a_value_finds_a_level_only_if_just_one_has_it() {
        let levels = ["01", "2", "02"].map(String::from);
        let index = LevelIndex::new(&levels);
        assert_eq!(["1", "02", "2.0", "x"].map(|text| index.find(text)), [Some(0), Some(2), None, None]);
        let booleans = ["FALSE", "TRUE"].map(String::from);
        assert_eq!(["True", "0"].map(|text| LevelIndex::new(&booleans).find(text)), [Some(1), Some(0)]);
    }
}
