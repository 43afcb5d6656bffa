//! The role of each column, such as feature, label or weight, and the options that assign it.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::cells::CELL_OPTIONS;
use super::weights::WEIGHT_TYPE;
use crate::base::wording::{listed, quoted, suggest};
use crate::base::{Error, Result};
use crate::syntax::grammar::Atom;
use crate::syntax::options::{Kind, Settings, Spec};

pub const POSITIVE: Spec = Spec::new(
    "positive",
    Kind::Class,
    "the positive class; by default `1`, `yes` and the like, or else the rarer",
);

pub const REST: Spec =
    Spec::new("rest", Kind::Text, "with `positive`, merges all the other classes into one of this name");

const ROLES: [Spec; 13] = [
    Spec::new(
        "label",
        Kind::Column,
        "the column of classes; by default the one called `class` or `label`, and `\"\"` for none",
    ),
    POSITIVE,
    REST,
    Spec::new(
        "features",
        Kind::Columns,
        "the features, in this order; by default all but the ids and the dates",
    ),
    Spec::new("ignore", Kind::Columns, "columns that are not features, and have no other role"),
    Spec::new(
        "categorical",
        Kind::Columns,
        "features whose cells are levels, even if they look like numbers or ids",
    ),
    Spec::new("text", Kind::Columns, "features whose cells are free text, for the step `words`"),
    Spec::new(
        "id",
        Kind::Column,
        "a column that names each row in predictions; an id that repeats acts as the group",
    ),
    Spec::new("group", Kind::Column, "rows that agree in this column stay together in splits and folds"),
    Spec::new(
        "time",
        Kind::Column,
        "dates or numbers; splits and folds then test later rows than they train on",
    ),
    Spec::new("weight", Kind::Column, "a column of row weights"),
    WEIGHT_TYPE,
    Spec::new("count", Kind::Column, "a column that says how many rows each row stands for"),
];

/// The options of every source of data.
pub const TABLE_OPTIONS: [Spec; 18] = Spec::join(&ROLES, &CELL_OPTIONS);

#[derive(Clone, Copy, PartialEq)]
pub enum ColumnRole {
    /// Of the type that its cells suggest.
    Feature,
    Category,
    Text,
    Label,
    Id,
    Weight,
    Count,
    Group,
    Time,
    Ignored,
    /// Not among `features=`. It may yet be the label, the id or the group.
    Unlisted,
    /// These two are not features by default.
    Date,
    OtherId,
    /// It is not kept: it has neither a name nor a cell, or is of a type that limen lacks.
    Dropped,
}

impl ColumnRole {
    pub fn is_feature(self) -> bool {
        matches!(self, Self::Feature | Self::Category | Self::Text)
    }

    /// Whether it only stays with the data.
    pub fn is_left_out(self) -> bool {
        matches!(self, Self::Ignored | Self::Unlisted | Self::Date | Self::OtherId)
    }

    /// Whether the user left it out.
    pub fn is_ignored(self) -> bool {
        matches!(self, Self::Ignored | Self::Unlisted)
    }

    pub fn is_weight_or_count(self) -> bool {
        matches!(self, Self::Weight | Self::Count)
    }

    pub fn has_inferred_type(self) -> bool {
        matches!(self, Self::Feature | Self::Ignored | Self::Unlisted)
    }

    /// Whether its cells are strings, even if they look like numbers.
    pub fn has_levels(self) -> bool {
        matches!(self, Self::Category | Self::Text | Self::Label | Self::Id | Self::Group)
    }

    /// As reports name it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Feature | Self::Category | Self::Text => "feature",
            Self::Label => "label",
            Self::Id => "id",
            Self::Weight => "weight",
            Self::Count => "count",
            Self::Group => "group",
            Self::Time => "time",
            Self::Date => "date",
            Self::OtherId => "another id",
            Self::Ignored | Self::Unlisted | Self::Dropped => "ignored",
        }
    }
}

/// The positions of the columns that an `option` names, without repeats.
pub fn named_columns(names: &[impl AsRef<str>], settings: &Settings, option: &str) -> Result<Vec<usize>> {
    let atoms = settings.atoms(option).iter().filter(|atom| option != "label" || !atom.text.is_empty());
    let mut first_with_name = HashMap::new();
    if settings.has(option) {
        first_with_name.extend(names.iter().enumerate().rev().map(|(at, name)| (name.as_ref(), at)));
    }
    let find = |atom: &Atom| match first_with_name.get(atom.text.as_str()) {
        Some(&at) if atom.quoted || atom.text.parse::<usize>().is_err() => Ok(at),
        _ => find_position(names, atom).map_err(|error| error.at(settings.span(option))),
    };
    Ok(atoms.map(find).collect::<Result<IndexSet<usize>>>()?.into_iter().collect())
}

/// The role of each of the columns called `names`.
pub fn column_roles(names: &[String], settings: &Settings) -> Result<Vec<ColumnRole>> {
    use ColumnRole::{Category, Count, Feature, Group, Id, Ignored, Label, Text, Time, Unlisted, Weight};
    let mut roles = vec![if settings.has("features") { Unlisted } else { Feature }; names.len()];
    let mut claimed_by = vec![None; names.len()];
    let options = [
        ("label", Label),
        ("id", Id),
        ("weight", Weight),
        ("count", Count),
        ("group", Group),
        ("ignore", Ignored),
        ("time", Time),
        ("features", Feature),
        ("categorical", Category),
        ("text", Text),
    ];
    for (option, role) in options {
        for column in named_columns(names, settings, option)? {
            match (claimed_by[column], roles[column], role) {
                (None, Unlisted, Category | Text)
                | (_, Label | Id | Group | Ignored, Category)
                | (_, Ignored, Text) => {}
                (None, ..) | (_, Id, Group) | (Some("features"), _, Category | Text) => {
                    (roles[column], claimed_by[column]) = (role, Some(option))
                }
                (_, Time, Feature) => roles[column] = Feature,
                (Some(earlier), ..) => {
                    let name = quoted(&names[column]);
                    return Err(Error::argument(format!(
                        "the column {name} is named by both `{earlier}` and `{option}`"
                    ))
                    .with_remedy("give it one role")
                    .at(settings.span(option)));
                }
            }
        }
    }
    let mut seen = HashSet::new();
    let mut used = (0..names.len()).filter(|&column| !roles[column].is_left_out());
    if let Some(column) = used.find(|&column| !seen.insert(&names[column])) {
        return Err(Error::data(format!("two columns are called {}", quoted(&names[column])))
            .with_remedy(format!("rename one, or leave it out with `ignore=[{}]`", column + 1)));
    }
    Ok(roles)
}

/// As [`column_roles`]. Without `label=`, a file's label is the column called `class` or `label`.
pub fn column_roles_in_file(names: &[String], settings: &Settings) -> Result<Vec<ColumnRole>> {
    let mut roles = column_roles(names, settings)?;
    if !settings.has("label") {
        label_by_name(names, &mut roles, settings)?;
    }
    Ok(roles)
}

/// Makes the one feature called `class` or `label` the label, if there is one.
pub fn label_by_name(names: &[String], roles: &mut [ColumnRole], settings: &Settings) -> Result<()> {
    match label_candidates(names, roles, settings)[..] {
        [] => {}
        [only] => roles[only] = ColumnRole::Label,
        ref several => return Err(ambiguous_label(&super::pick(names, several))),
    }
    Ok(())
}

/// Whether no option has settled that a column of this `role` is not the label.
pub fn may_be_label(role: ColumnRole, settings: &Settings) -> bool {
    if settings.has("features") { role == ColumnRole::Unlisted } else { role.is_feature() }
}

/// The columns called `class` or `label` that may be the label.
pub fn label_candidates(names: &[String], roles: &[ColumnRole], settings: &Settings) -> Vec<usize> {
    let is_named = |name: &str| ["class", "label"].iter().any(|word| name.eq_ignore_ascii_case(word));
    (0..names.len())
        .filter(|&column| may_be_label(roles[column], settings) && is_named(&names[column]))
        .collect()
}

pub fn ambiguous_label(names: &[String]) -> Error {
    Error::data(format!("each of {} could be the label", listed(names)))
        .with_remedy("choose one with `label=`")
}

/// A bare whole number is a position; anything else is a name.
fn find_position(names: &[impl AsRef<str>], atom: &Atom) -> Result<usize> {
    match atom.text.parse::<usize>() {
        Ok(position) if !atom.quoted && (1..=names.len()).contains(&position) => Ok(position - 1),
        Ok(position) if !atom.quoted => Err(Error::argument(format!("there is no column {position}"))
            .with_remedy(format!(
                "positions run from 1 to {}; a column that has a number for a name goes in quotes",
                names.len()
            ))),
        _ => Err(Error::argument(format!("there is no column {}", quoted(&atom.text))).with_remedy(suggest(
            &atom.text,
            names.iter().map(AsRef::as_ref),
            "the columns are",
        ))),
    }
}
