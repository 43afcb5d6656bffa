//! Misclassification costs, as the user states them: numbers, columns or a matrix.

mod cases;
mod errors;
mod matrix;

use std::sync::Arc;

pub use cases::CaseCosts;
pub use errors::ErrorCosts;
pub use matrix::CostMatrix;

use crate::base::wording::{format_number, quoted};
use crate::base::{Error, Job, Result};
use crate::data::{Classes, Data, DataColumn};
use crate::persist::{Persist, SavedCosts, require};
use crate::report::Report;
use crate::syntax::options::{Kind, Settings, Spec};

/// The options for the two kinds of error, in the order of a row's [target](Classes::target_index).
const ERRORS: [&str; 2] = ["fp_cost", "fn_cost"];

#[derive(Clone, PartialEq)]
pub struct Costs {
    /// A cost that a column gives is 1 here.
    errors: ErrorCosts,
    /// The columns that hold each row's own cost, in the order of [`ERRORS`].
    columns: [Option<Arc<str>>; 2],
    /// It takes the place of all the above.
    matrix: Option<Arc<CostMatrix>>,
    /// Whether the costs were given. If not, they are 1, and decide no warning or verdict.
    are_given: bool,
}

impl Costs {
    pub const EQUAL: Self =
        Self { errors: ErrorCosts::EQUAL, columns: [None, None], matrix: None, are_given: false };

    pub const FN_COST: Spec = Spec::new("fn_cost", Kind::Cost, "the cost of a false negative");
    pub const FP_COST: Spec = Spec::new("fp_cost", Kind::Cost, "the cost of a false positive");
    pub const PREVALENCE: Spec = Spec::new(
        "prevalence",
        Kind::Fraction,
        "the proportion of positive rows to assume in the loss, if not the data's",
    );
    pub const MATRIX: Spec = Spec::new(
        "costs",
        Kind::Matrix,
        "the cost of each label for each true class, with the true classes down and the labels across",
    );
    pub const OPTIONS: [Spec; 4] = [Self::FN_COST, Self::FP_COST, Self::PREVALENCE, Self::MATRIX];
    /// For the verbs that need the same costs in every row.
    pub const FIXED_OPTIONS: [Spec; 3] = [
        Spec { kind: Kind::NotNegative, ..Self::FN_COST },
        Spec { kind: Kind::NotNegative, ..Self::FP_COST },
        Self::PREVALENCE,
    ];

    /// These costs, overridden by whichever of the [options](Self::OPTIONS) the user gave.
    pub fn changed_by(&self, settings: &Settings) -> Result<Self> {
        let given: Vec<&str> = Self::given_options(settings).collect();
        match given[..] {
            [] => return Ok(self.clone()),
            ["costs"] => {
                let matrix = CostMatrix::read(settings).map_err(|error| error.at(settings.span("costs")))?;
                return Ok(Self { matrix: Some(matrix.into()), are_given: true, ..Self::EQUAL });
            }
            [other, .., "costs"] => {
                return Err(Error::argument(format!("`costs` gives every cost, so it takes no `{other}`"))
                    .with_remedy("keep one")
                    .at(settings.span(other)));
            }
            _ => {}
        }
        let mut costs = if self.matrix.is_some() { Self::EQUAL } else { self.clone() };
        for (side, name) in ERRORS.into_iter().enumerate().filter(|(_, name)| settings.has(name)) {
            let number = settings.optional(name);
            *[&mut costs.errors.fp_cost, &mut costs.errors.fn_cost][side] = number.unwrap_or(1.0);
            costs.columns[side] = number.is_none().then(|| settings.atoms(name)[0].text.as_str().into());
            costs.are_given = true;
        }
        costs.errors.prevalence = settings.optional("prevalence").or(costs.errors.prevalence);
        costs.errors.is_valid().then_some(costs).ok_or_else(|| {
            Error::argument("`fn_cost` and `fp_cost` cannot both be 0")
                .with_remedy("give one kind of error a cost")
                .at(settings.span("fn_cost").or(settings.span("fp_cost")))
        })
    }

    /// The costs for comparing several recipes: the user's, then any that the recipes agree on. `None` if none were
    /// given.
    pub fn shared<'a>(
        of_recipes: impl Iterator<Item = Option<&'a Self>>,
        settings: &Settings,
        job: &Job,
    ) -> Result<Option<Self>> {
        let mut distinct: Vec<&Self> = of_recipes.flatten().collect();
        distinct.dedup();
        let all: Vec<Self> = distinct.iter().map(|own| own.changed_by(settings)).collect::<Result<_>>()?;
        if let Some(first) = all.first() {
            if all.iter().all(|own| own == first) {
                return Ok(Some(first.clone()));
            }
            job.warn("the recipes differ in their costs, so none of theirs is used; give `fn_cost=` and `fp_cost=`");
        }
        Self::given_options(settings).next().map(|_| Self::EQUAL.changed_by(settings)).transpose()
    }

    /// The names of those of the [options](Self::OPTIONS) that the user gave.
    pub fn given_options(settings: &Settings) -> impl Iterator<Item = &'static str> {
        let names = Self::OPTIONS.into_iter().map(|spec| spec.name);
        names.filter(|name| settings.declares(name) && settings.has(name))
    }

    /// Refuses the user's costs of the two kinds of error if there are more than two classes.
    pub fn require_two_classes(classes: &Classes, settings: &Settings) -> Result<()> {
        let Some(name) = Self::given_options(settings).find(|&name| name != "costs") else { return Ok(()) };
        classes.require_two(&format!("`{name}`")).map_err(|error| {
            let remedy =
                if settings.declares("costs") { "give a matrix with `costs=`" } else { "leave it out" };
            error.with_remedy(remedy).at(settings.span(name))
        })
    }

    /// The same costs, marked as given.
    pub fn chosen(self) -> Self {
        Self { are_given: true, ..self }
    }

    pub fn are_given(&self) -> bool {
        self.are_given
    }

    pub fn prevalence(&self) -> Option<f64> {
        self.errors.prevalence
    }

    pub fn matrix(&self) -> Option<&CostMatrix> {
        self.matrix.as_deref()
    }

    /// The names of the columns that hold costs.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().flatten().map(|name| &**name)
    }

    /// With 1 for a cost that a column gives.
    pub fn errors(&self) -> ErrorCosts {
        self.errors
    }

    /// Whether they are two numbers.
    pub fn are_fixed(&self) -> bool {
        self.matrix.is_none() && self.columns().next().is_none()
    }

    /// The same costs, with any matrix in the order of the `classes`, and under their names.
    pub fn for_classes(&self, classes: &Classes) -> Result<Self> {
        let matrix = self.matrix.as_ref().map(|matrix| matrix.for_classes(&classes.names)).transpose()?;
        Ok(Self { matrix: matrix.map(Arc::new), ..self.clone() })
    }

    /// The columns of the `data` that hold the costs of a false positive and of a false negative.
    pub fn columns_in<'a>(&self, data: &'a Data) -> Result<[Option<CostColumn<'a>>; 2]> {
        let [fp, fn_] = [0, 1].map(|side| {
            self.columns[side].as_ref().map(|name| CostColumn::find(ERRORS[side], name, data)).transpose()
        });
        Ok([fp?, fn_?])
    }

    /// The names of those columns.
    pub fn column_names(&self) -> [Option<&str>; 2] {
        self.columns.each_ref().map(Option::as_deref)
    }

    pub fn report(&self, report: &mut Report) {
        if let Some(matrix) = &self.matrix {
            return report.put_table("costs", matrix.table());
        }
        for (name, number) in self.errors.values() {
            match ERRORS.iter().position(|&own| own == name).and_then(|side| self.columns[side].as_deref()) {
                Some(column) => report.put(name, column),
                None => report.put(name, number),
            }
        }
    }
}

/// A column that holds each row's cost of one kind of error.
pub struct CostColumn<'a>(DataColumn<'a>);

impl<'a> CostColumn<'a> {
    fn find(option: &str, name: &str, data: &'a Data) -> Result<Self> {
        let column = data.column(name).map_err(|error| error.within(format!("for `{option}`")))?;
        if column.column_type.name() != "number" {
            let (name, contents) = (quoted(name), column.column_type.plural());
            return Err(Error::argument(format!("`{option}` needs numbers, and {name} holds {contents}"))
                .with_remedy("give a number, or a column of numbers"));
        }
        Ok(Self(column))
    }

    /// As it is stored.
    pub fn value(&self, row: usize) -> f64 {
        self.0.value(row)
    }

    pub fn name(&self) -> &str {
        self.0.name
    }
}

/// The `value` that the user's `row` has in a `column` of costs, unless that is no cost.
pub fn checked_cost(value: f64, column: &str, row: usize) -> Result<f64> {
    if (0.0..=1e100).contains(&value) {
        return Ok(value);
    }
    let found = if value.is_nan() { "no cost".into() } else { format!("the cost {}", format_number(value)) };
    Err(Error::data(format!("row {} has {found} in {}", row + 1, quoted(column)))
        .with_remedy("give it a number from 0 to 1e100, or `filter` it out"))
}

impl Persist for Costs {
    type Saved = SavedCosts;

    fn save(&self) -> SavedCosts {
        let ErrorCosts { fn_cost, fp_cost, prevalence } = self.errors;
        let [fp_column, fn_column] = self.column_names().map(|name| name.map(String::from));
        let matrix = self.matrix.as_deref().map(CostMatrix::save);
        SavedCosts { fn_cost, fp_cost, prevalence, fn_column, fp_column, matrix }
    }

    fn restore(saved: SavedCosts) -> Result<Self> {
        let SavedCosts { fn_cost, fp_cost, prevalence, fn_column, fp_column, matrix } = saved;
        let errors = ErrorCosts { fn_cost, fp_cost, prevalence };
        require(
            errors.is_valid() && (matrix.is_none() || fn_column.as_ref().or(fp_column.as_ref()).is_none()),
        )?;
        Ok(Self {
            errors,
            columns: [fp_column, fn_column].map(|name| name.map(Arc::from)),
            matrix: matrix.map(CostMatrix::restore).transpose()?.map(Arc::new),
            are_given: true,
        })
    }
}
