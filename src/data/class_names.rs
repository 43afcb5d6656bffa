//! Different spellings of one class.

use std::collections::HashMap;

use super::categorical::{Categorical, LevelIndex, level_number};
use crate::base::wording::{format_number, listed, quoted};
use crate::base::{Error, Job, Result};
use crate::syntax::options::MAX_INTEGER;

/// What is left of a name without its surrounding spaces, a final full stop, and its letter case. Among more than two
/// classes, one letter keeps its case, as grades and characters do.
fn key(name: &str, has_many_classes: bool) -> String {
    let name = name.trim();
    let name = name
        .strip_suffix('.')
        .map(str::trim_end)
        .filter(|rest| !rest.is_empty() && !rest.ends_with('.'))
        .unwrap_or(name);
    if has_many_classes && name.chars().count() == 1 { name.into() } else { name.to_lowercase() }
}

/// Finds a class by its spelling, by its value, or else by a spelling that differs only as [`key`] allows.
pub struct ClassIndex<'a> {
    exact: LevelIndex<'a>,
    by_key: HashMap<String, Option<usize>>,
    has_many_classes: bool,
}

impl<'a> ClassIndex<'a> {
    pub fn new(names: &'a [String]) -> Self {
        let (mut by_key, has_many_classes) = (HashMap::new(), names.len() > 2);
        for (class, name) in names.iter().enumerate() {
            by_key.entry(key(name, has_many_classes)).and_modify(|both| *both = None).or_insert(Some(class));
        }
        Self { exact: LevelIndex::new(names), by_key, has_many_classes }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.exact.find(name).or_else(|| *self.by_key.get(&key(name, self.has_many_classes))?)
    }
}

/// Merges the classes that are one, under their most frequent spelling.
pub fn merge_spellings(column: Categorical, job: &Job) -> Result<Categorical> {
    let column = merge_equal_numbers(column)?;
    let folded: std::collections::HashSet<String> =
        column.levels.iter().map(|name| key(name, false)).collect();
    if folded.len() == column.levels.len() {
        return Ok(column);
    }
    let (levels, totals, has_many_classes) =
        (column.levels.clone(), column.totals(|_| 1.0), folded.len() > 2);
    let mut spellings = indexmap::IndexMap::<String, Vec<usize>>::new();
    for (level, name) in levels.iter().enumerate() {
        spellings.entry(key(name, has_many_classes)).or_default().push(level);
    }
    let preference = |level: usize| (totals[level] as usize, std::cmp::Reverse(levels[level].len()), level);
    spellings.values_mut().for_each(|own| own.sort_by_key(|&level| std::cmp::Reverse(preference(level))));
    let merged: Vec<_> = spellings.values().filter(|own| own.len() > 1).collect();
    for own in merged.iter().take(3) {
        warn_of_spellings(own[1..].iter().map(|&level| &levels[level]), &levels[own[0]], job);
    }
    Ok(column.map_levels(|name| levels[spellings[&key(name, has_many_classes)][0]].clone()))
}

/// The true classes of new data under a model's `names`. `rest` is the class that stands for all but the positive one.
pub fn spelled_as(truth: Categorical, names: &[String], rest: Option<&str>, job: &Job) -> Categorical {
    let index = ClassIndex::new(names);
    let own = |level: &str| match index.find(level) {
        Some(_) if index.exact.find(level).is_some() => None,
        Some(class) => Some(names[class].as_str()),
        None => rest,
    };
    if truth.levels.iter().all(|level| own(level).is_none()) {
        return truth;
    }
    let respelled = truth
        .levels
        .iter()
        .filter_map(|level| Some((level, own(level).filter(|_| index.find(level).is_some())?)));
    respelled.take(3).for_each(|(level, name)| warn_of_spellings([level], name, job));
    truth.map_levels(|level| own(level).unwrap_or(level).into())
}

fn warn_of_spellings<'a>(others: impl IntoIterator<Item = &'a String>, name: &str, job: &Job) {
    job.warn(format!(
        "the class {} is also spelled {}, with only letter case, spaces or a final full stop changed, and is taken as \
         one; if those are other classes, rename them",
        quoted(name),
        listed(others)
    ));
}

/// When all classes are numbers, `1`, `1.0` and `+1` are the class `1`, and a code such as `01` keeps its zeros. But
/// `250.1` and `250.10` may be two diagnoses.
pub fn merge_equal_numbers(column: Categorical) -> Result<Categorical> {
    if !column.levels.iter().all(|level| level_number(level).is_some()) {
        return Ok(column);
    }
    refuse_equal_numbers(&column, |number| number.fract() != 0.0)?;
    let levels = column.levels.clone();
    let index = LevelIndex::new(&levels);
    Ok(column.map_levels(|level| {
        let number = level_number(level).unwrap_or_default();
        let is_code = level.bytes().all(|byte| byte.is_ascii_digit());
        if is_code && (index.with_value(number).len() == 1 || number.abs() >= MAX_INTEGER as f64) {
            level.into()
        } else {
            format_number(number)
        }
    }))
}

/// Text in memory was spelled on purpose, so none of it merges as numbers.
pub fn distinct_classes(column: Categorical) -> Result<Categorical> {
    if column.levels.iter().all(|level| level_number(level).is_some()) {
        refuse_equal_numbers(&column, |number| number.abs() < MAX_INTEGER as f64)?;
    }
    Ok(column)
}

/// Levels that are all numbers are sorted by value.
fn refuse_equal_numbers(column: &Categorical, is_refused: impl Fn(f64) -> bool) -> Result<()> {
    let are_equal = |pair: &&[String]| {
        level_number(&pair[0]) == level_number(&pair[1]) && level_number(&pair[0]).is_some_and(&is_refused)
    };
    let Some(equal) = column.levels.windows(2).find(are_equal) else { return Ok(()) };
    Err(Error::data(format!("the classes {} are the same number", listed(equal)))
        .with_remedy("spell them alike if they are one class, or put a letter before each"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Context;
    use crate::data::LevelEncoder;

    fn column(cells: &str) -> Categorical {
        let mut encoder = LevelEncoder::default();
        cells.split('|').for_each(|cell| encoder.push(Some(cell)));
        encoder.finish("class")
    }

    fn merged(cells: &str) -> String {
        Context::testing(1, |job| merge_spellings(column(cells), job)).levels.join("|")
    }

    #[test]
    fn equal_whole_numbers_are_one_class_and_equal_fractions_an_error() {
        assert_eq!([merged("1.0|1|0.0|01|-0"), merged("02|01|10")], ["0|1", "01|02|10"]);
        assert!(
            merge_equal_numbers(column("1.1|2|1.10")).err().unwrap().to_string().contains("`1.1` and `1.10`")
        );
        assert!(
            distinct_classes(column("1|2|1.0")).is_err() && distinct_classes(column("1.1|x|1.10")).is_ok()
        );
    }

    #[test]
    fn spellings_merge_but_letters_among_many_classes_do_not() {
        assert_eq!(merged("Good|good|good| GOOD|bad.|bad"), "bad|good");
        assert_eq!([merged("Y|y|Y|N|n|N"), merged("a|A|b|B|c")], ["N|Y", "A|B|a|b|c"]);
    }
}
