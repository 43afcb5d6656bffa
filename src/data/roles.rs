//! The role of each column, such as feature, label or weight, and the options that assign it.

use std::collections::HashSet;

use super::WEIGHT_TYPE;
use crate::base::wording::{listed, quoted, suggest};
use crate::base::{Error, Result};
use crate::syntax::grammar::Atom;
use crate::syntax::options::{Kind, Settings, Spec};

pub const POSITIVE: Spec = Spec::new(
    "positive",
    Kind::Class,
    "the positive class; by default `1`, `yes` and the like, or else the rarer",
);

/// The options of every source of data.
pub const ROLES: [Spec; 9] = [
    Spec::new(
        "label",
        Kind::Column,
        "the column of classes; by default the one called `class` or `label`, and `\"\"` for none",
    ),
    POSITIVE,
    Spec::new(
        "id",
        Kind::Column,
        "a column that names each row in predictions; an id that repeats acts as the group",
    ),
    Spec::new("weight", Kind::Column, "a column of row weights"),
    WEIGHT_TYPE,
    Spec::new("count", Kind::Column, "a column that says how many rows each row stands for"),
    Spec::new("group", Kind::Column, "rows that agree in this column stay together in splits and folds"),
    Spec::new("ignore", Kind::Columns, "columns to leave out"),
    Spec::new("categorical", Kind::Columns, "columns whose numbers are codes, not amounts"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum ColumnRole {
    /// Numeric or categorical, depending on its cells.
    Feature,
    Category,
    Label,
    Id,
    Weight,
    Count,
    Group,
    Ignored,
}

impl ColumnRole {
    pub fn is_feature(self) -> bool {
        matches!(self, Self::Feature | Self::Category)
    }

    pub fn is_weight_or_count(self) -> bool {
        matches!(self, Self::Weight | Self::Count)
    }
}

/// The role of each of the columns called `names`.
pub fn column_roles(names: &[String], settings: &Settings) -> Result<Vec<ColumnRole>> {
    let mut seen = HashSet::new();
    let mut roles = vec![ColumnRole::Feature; names.len()];
    let mut claimed_by = vec![None; names.len()];
    let options = [
        ("label", ColumnRole::Label),
        ("id", ColumnRole::Id),
        ("weight", ColumnRole::Weight),
        ("count", ColumnRole::Count),
        ("group", ColumnRole::Group),
        ("ignore", ColumnRole::Ignored),
        ("categorical", ColumnRole::Category),
    ];
    for (option, role) in options {
        for atom in
            settings.atoms(option).iter().filter(|atom| role != ColumnRole::Label || !atom.text.is_empty())
        {
            let column = find_column(names, atom).map_err(|error| error.at(settings.span(option)))?;
            match claimed_by[column] {
                None => (roles[column], claimed_by[column]) = (role, Some(option)),
                Some(_) if roles[column] == ColumnRole::Id && role == ColumnRole::Group => {
                    roles[column] = ColumnRole::Group
                }
                Some(earlier)
                    if earlier == option
                        || (role == ColumnRole::Category && !roles[column].is_weight_or_count()) => {}
                Some(earlier) => {
                    let message = format!(
                        "the column {} is named by both `{earlier}` and `{option}`",
                        quoted(&names[column])
                    );
                    return Err(Error::argument(message)
                        .with_remedy("give it one role")
                        .at(settings.span(option)));
                }
            }
        }
    }
    let used = (0..names.len()).filter(|&column| roles[column] != ColumnRole::Ignored);
    if let Some(column) = used.into_iter().find(|&column| !seen.insert(&names[column])) {
        return Err(Error::data(format!("two columns are called {}", quoted(&names[column])))
            .with_remedy(format!("rename one, or leave it out with `ignore=[{}]`", column + 1)));
    }
    Ok(roles)
}

/// As [`column_roles`]. Without `label=`, a file's label is the column called `class` or `label`.
pub fn column_roles_in_file(names: &[String], settings: &Settings) -> Result<Vec<ColumnRole>> {
    let mut roles = column_roles(names, settings)?;
    if !settings.has("label") {
        label_by_name(names, &mut roles)?;
    }
    Ok(roles)
}

/// Makes the one feature called `class` or `label` the label, if there is one.
pub fn label_by_name(names: &[String], roles: &mut [ColumnRole]) -> Result<()> {
    match label_candidates(names, roles)[..] {
        [] => {}
        [only] => roles[only] = ColumnRole::Label,
        ref several => return Err(ambiguous_label(&super::pick(names, several))),
    }
    Ok(())
}

/// The features that are called `class` or `label`.
pub fn label_candidates(names: &[String], roles: &[ColumnRole]) -> Vec<usize> {
    let is_named = |name: &str| ["class", "label"].iter().any(|word| name.eq_ignore_ascii_case(word));
    (0..names.len()).filter(|&column| roles[column].is_feature() && is_named(&names[column])).collect()
}

pub fn ambiguous_label(names: &[String]) -> Error {
    Error::data(format!("each of {} could be the label", listed(names)))
        .with_remedy("choose one with `label=`")
}

/// A bare whole number is a position; anything else is a name.
fn find_column(names: &[String], atom: &Atom) -> Result<usize> {
    match atom.text.parse::<usize>() {
        Ok(position) if !atom.quoted && (1..=names.len()).contains(&position) => Ok(position - 1),
        Ok(position) if !atom.quoted => Err(Error::argument(format!("there is no column {position}"))
            .with_remedy(format!(
                "positions run from 1 to {}; a column that has a number for a name goes in quotes",
                names.len()
            ))),
        _ => names.iter().position(|name| *name == atom.text).ok_or_else(|| {
            Error::argument(format!("there is no column {}", quoted(&atom.text))).with_remedy(suggest(
                &atom.text,
                names.iter().map(String::as_str),
                "the columns are",
            ))
        }),
    }
}
