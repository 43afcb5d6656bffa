//! Building [`Data`] from columns, however they were read.

use std::collections::HashSet;

use ndarray::Array2;

use super::{
    Categorical, Column, Data, Features, Grouping, Labels, Naming, RowWeights, WEIGHT_TYPE, WeightType,
    doubts,
};
use crate::base::wording::{listed, quoted, suggest};
use crate::base::{Error, Job, Result};
use crate::compute::linalg::{Rows, Sparse};
use crate::syntax::grammar::Atom;
use crate::syntax::options::{Kind, Settings, Spec};

pub const POSITIVE: Spec = Spec::new(
    "positive",
    Kind::Class,
    "the class that matters; by default `1`, `yes` and the like, or else the rarer",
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
pub enum Role {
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

impl Role {
    pub fn is_feature(self) -> bool {
        matches!(self, Self::Feature | Self::Category)
    }

    pub fn is_weight_or_count(self) -> bool {
        matches!(self, Self::Weight | Self::Count)
    }
}

pub enum Cells {
    Numbers(Vec<f64>),
    Texts(Categorical),
    /// A column that is ignored, or whose values are in the [`Unread`].
    Unread,
}

/// The role of each of the columns called `names`.
pub fn roles(names: &[String], settings: &Settings) -> Result<Vec<Role>> {
    let mut seen = HashSet::new();
    let mut roles = vec![Role::Feature; names.len()];
    let mut claimed_by = vec![None; names.len()];
    let options = [
        ("label", Role::Label),
        ("id", Role::Id),
        ("weight", Role::Weight),
        ("count", Role::Count),
        ("group", Role::Group),
        ("ignore", Role::Ignored),
        ("categorical", Role::Category),
    ];
    for (option, role) in options {
        for atom in settings.atoms(option).iter().filter(|atom| role != Role::Label || !atom.text.is_empty())
        {
            let column = find_column(names, atom).map_err(|error| error.at(settings.span(option)))?;
            match claimed_by[column] {
                None => (roles[column], claimed_by[column]) = (role, Some(option)),
                Some("id") if role == Role::Group => roles[column] = Role::Group,
                Some(earlier)
                    if earlier == option
                        || (role == Role::Category && !roles[column].is_weight_or_count()) => {}
                Some(earlier) => {
                    let message = format!(
                        "the column {} is named by both `{earlier}` and `{option}`",
                        quoted(&names[column])
                    );
                    return Err(Error::argument(message)
                        .try_this("give it one role")
                        .at(settings.span(option)));
                }
            }
        }
    }
    let used = (0..names.len()).filter(|&column| roles[column] != Role::Ignored);
    if let Some(column) = used.into_iter().find(|&column| !seen.insert(&names[column])) {
        return Err(Error::data(format!("two columns are called {}", quoted(&names[column])))
            .try_this(format!("rename one, or leave it out with `ignore=[{}]`", column + 1)));
    }
    Ok(roles)
}

/// As [`roles`]. Without `label=`, a file's label is the column called `class` or `label`.
pub fn roles_in_a_file(names: &[String], settings: &Settings) -> Result<Vec<Role>> {
    let mut roles = roles(names, settings)?;
    if !settings.has("label") {
        label_by_name(names, &mut roles)?;
    }
    Ok(roles)
}

/// Makes the one feature called `class` or `label` the label, if there is one.
pub fn label_by_name(names: &[String], roles: &mut [Role]) -> Result<()> {
    match named_like_a_label(names, roles)[..] {
        [] => {}
        [only] => roles[only] = Role::Label,
        ref several => return Err(several_labels(&super::pick(names, several))),
    }
    Ok(())
}

/// The features that are called `class` or `label`.
pub fn named_like_a_label(names: &[String], roles: &[Role]) -> Vec<usize> {
    let is_named = |name: &str| ["class", "label"].iter().any(|word| name.eq_ignore_ascii_case(word));
    (0..names.len()).filter(|&column| roles[column].is_feature() && is_named(&names[column])).collect()
}

pub fn several_labels(names: &[String]) -> Error {
    Error::data(format!("each of {} could be the label", listed(names))).try_this("choose one with `label=`")
}

/// A bare whole number is a position; anything else is a name.
fn find_column(names: &[String], atom: &Atom) -> Result<usize> {
    match atom.text.parse::<usize>() {
        Ok(position) if !atom.quoted && (1..=names.len()).contains(&position) => Ok(position - 1),
        Ok(position) if !atom.quoted => Err(Error::argument(format!("there is no column {position}"))
            .try_this(format!(
                "positions run from 1 to {}; a column that has a number for a name goes in quotes",
                names.len()
            ))),
        _ => names.iter().position(|name| *name == atom.text).ok_or_else(|| {
            Error::argument(format!("there is no column {}", quoted(&atom.text))).try_this(suggest(
                &atom.text,
                names.iter().map(String::as_str),
                "the columns are",
            ))
        }),
    }
}

/// A table as it was read, before its columns are checked and put in their roles.
pub struct Parts<'a> {
    pub rows: usize,
    pub naming: Naming,
    pub columns: Vec<(&'a str, Role, Cells)>,
}

/// The values of the features that are [`Cells::Unread`].
pub enum Unread<'a> {
    /// A function of the row and the column.
    Cells(&'a (dyn Fn(usize, usize) -> f64 + Sync)),
    /// All the features in row-major order, with placeholders for the categorical ones.
    Table(Vec<f64>),
    /// All the features, which are numeric and stay sparse.
    Sparse(Sparse),
}

impl Parts<'_> {
    pub fn assemble(self, settings: &Settings, unread: Unread, job: &Job) -> Result<Data> {
        job.widen_margin(self.rows, self.columns.len())?;
        let (mut label, mut ids, mut groups, mut weights) = (None, None, None, RowWeights::default());
        let weight_type = WeightType::of(settings);
        if weight_type == WeightType::Count && settings.has("count") {
            return Err(Error::argument("`count=` and `weight_type=count` both give the counts")
                .try_this("leave one out")
                .at(settings.span("count")));
        }
        let (mut columns, mut sources) = (Vec::new(), Vec::new());
        for (position, (name, role, cells)) in self.columns.into_iter().enumerate() {
            match (role, cells) {
                (Role::Label, Cells::Texts(coded)) => label = Some(coded),
                (Role::Id, Cells::Texts(coded)) => ids = Some(coded),
                (Role::Group, Cells::Texts(coded)) => groups = Some(checked_groups(coded)?),
                (Role::Weight, Cells::Numbers(values)) => weights.set(weight_type, name, values)?,
                (Role::Count, Cells::Numbers(values)) => weights.set(WeightType::Count, name, values)?,
                (Role::Feature | Role::Category, cells) => {
                    let levels =
                        if let Cells::Texts(coded) = &cells { Some(coded.levels.to_vec()) } else { None };
                    columns.push(Column { name: name.into(), levels });
                    sources.push((position, cells));
                }
                _ => {}
            }
        }
        let features = match unread {
            Unread::Sparse(matrix) => kept_columns(matrix.into(), columns, &sources, job)?,
            Unread::Table(values) => with_codes(values, self.rows, columns, &sources)?,
            Unread::Cells(unread) => Features::build(columns, self.rows, job, |row, values| {
                for (value, (position, cells)) in values.iter_mut().zip(&sources) {
                    *value = match cells {
                        Cells::Numbers(numbers) => numbers[row],
                        Cells::Texts(coded) => coded.codes[row].map_or(f64::NAN, f64::from),
                        Cells::Unread => unread(row, *position),
                    };
                }
            })?,
        };
        // One column may be both the id and the group.
        let ids = ids.or_else(|| groups.clone().filter(|_| settings.has("id")));
        let grouping = Grouping::by_columns(groups.as_ref(), ids.as_ref());
        let mut data = Data { ids, groups, grouping, weights, ..Data::of_features(features, self.naming) };
        let positive = settings.optional::<String>("positive");
        let labels = match label {
            Some(label) => Labels::new(label, positive.as_deref(), |row| data.weights.count(row)).map(Some),
            None if positive.is_some() => data.require_labels().map(|_| None),
            None => Ok(None),
        };
        data.labels = labels.map_err(|error| error.at(settings.span("positive")))?;
        doubts::warn(&data, settings, job);
        Ok(data)
    }
}

/// The values of a numeric column that has this role.
pub fn numbers_as(role: Role, name: &str, numbers: impl Iterator<Item = f64>) -> Cells {
    match role {
        Role::Feature | Role::Ignored => Cells::Unread,
        Role::Weight | Role::Count => Cells::Numbers(numbers.collect()),
        _ => Cells::Texts(Categorical::of_numbers(name, numbers)),
    }
}

fn with_codes(
    mut values: Vec<f64>,
    rows: usize,
    columns: Vec<Column>,
    sources: &[(usize, Cells)],
) -> Result<Features> {
    values.shrink_to_fit();
    let mut values = Array2::from_shape_vec((rows, columns.len()), values).map_err(Error::internal)?;
    for (values, (_, cells)) in values.columns_mut().into_iter().zip(sources) {
        if let Cells::Texts(coded) = cells {
            values
                .into_iter()
                .zip(&coded.codes)
                .for_each(|(value, code)| *value = code.map_or(f64::NAN, f64::from));
        }
    }
    Ok(Features::new(columns, values))
}

fn kept_columns(
    matrix: Rows,
    columns: Vec<Column>,
    sources: &[(usize, Cells)],
    job: &Job,
) -> Result<Features> {
    if let Some(category) = columns.iter().find(|column| !column.is_number()) {
        return Err(Error::argument(format!(
            "sparse data has only numbers, so {} cannot be a category",
            quoted(&category.name)
        ))
        .try_this("give each level a column of its own, and leave out `categorical=`"));
    }
    if columns.len() == matrix.width() {
        return Ok(Features::new(columns, matrix));
    }
    let mut targets = vec![None; matrix.width()];
    sources.iter().enumerate().for_each(|(target, &(source, _))| targets[source] = Some(target));
    Features::build_sparse(columns.into(), (matrix.count(), matrix.stored().len()), job, |row, out| {
        for (column, value) in matrix.row(row).entries() {
            targets[column].inspect(|&target| out.push(target, value));
        }
    })
}

pub fn checked_groups(groups: Categorical) -> Result<Categorical> {
    match groups.codes.iter().position(Option::is_none) {
        None => Ok(groups),
        Some(row) => {
            Err(Error::data(format!("row {} has no group in the column {}", row + 1, quoted(&groups.name)))
                .try_this("give every row a group"))
        }
    }
}
