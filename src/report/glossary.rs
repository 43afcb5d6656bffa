//! What each name in a report means.

/// A line has some names, a tab, and their meaning.
const ENTRIES: &str = include_str!("glossary.tsv");

fn entries() -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
    let lines = ENTRIES.lines().filter_map(|line| line.split_once('\t'));
    lines.flat_map(|(names, meaning)| names.split(' ').map(move |name| (name, meaning)))
}

pub fn names() -> impl Iterator<Item = &'static str> + Clone {
    entries().map(|(name, _)| name)
}

/// Of a value, a table or a column.
pub fn meaning(name: &str) -> Option<&'static str> {
    let find = |name: &str| entries().find(|(own, _)| *own == name).map(|(_, meaning)| meaning);
    let end = || {
        find(
            name.rsplit_once('_')
                .filter(|(stem, end)| ["low", "high"].contains(end) && find(stem).is_some())?
                .1,
        )
    };
    // These are followed by a class or a rank.
    let numbered = || {
        find(
            name.split_once('_')
                .filter(|(stem, _)| ["p", "score", "distance", "reason", "contribution"].contains(stem))?
                .0,
        )
    };
    find(name).or_else(end).or_else(numbered)
}
