//! The cost of each label for each true class.

use std::path::Path;

use ndarray::{Array2, Axis};

use super::ErrorCosts;
use crate::base::storage::shown;
use crate::base::wording::{format_number, listed, quoted};
use crate::base::{Context, Effort, Error, Result};
use crate::data::{ClassIndex, ColumnRole, Data};
use crate::io::{ByteSource, load};
use crate::persist::{Persist, SavedCostMatrix, inconsistent};
use crate::report::{Table, TableLayout};
use crate::syntax::options::Settings;

#[derive(PartialEq)]
pub struct CostMatrix {
    /// Of its rows, and of its columns. Without them it follows the order of the classes that it is used with.
    names: Option<Vec<String>>,
    /// True classes down, and labels across.
    pub cells: Array2<f64>,
}

impl CostMatrix {
    /// From the option `costs`.
    pub(super) fn read(settings: &Settings) -> Result<Self> {
        let items: Vec<String> = settings.list("costs");
        if settings.is_list("costs") {
            return Self::of_list(&items);
        }
        let path = Path::new(&items[0]);
        Self::of_file(path).map_err(|error| error.within(shown(path)))
    }

    /// k² numbers, row after row, perhaps after the names of the k classes. k(k + 1) is never a square.
    fn of_list(items: &[String]) -> Result<Self> {
        let count = items.len().isqrt();
        let (names, cells) = items.split_at(items.len() - count * count);
        let cells: Option<Vec<f64>> = cells.iter().map(|cell| cell.parse().ok()).collect();
        match cells {
            Some(cells) if count > 1 && [0, count].contains(&names.len()) => {
                Self::new((!names.is_empty()).then(|| names.into()), count, cells)
            }
            _ => Err(Error::argument(format!(
                "the {} items of `costs` are not a square of numbers",
                items.len()
            ))
            .with_remedy("list the costs row after row, perhaps after the names of the classes")),
        }
    }

    fn of_file(path: &Path) -> Result<Self> {
        const MAX_BYTES: u64 = 1 << 25;
        if path.metadata().is_ok_and(|about| about.len() > MAX_BYTES) {
            return Err(Error::limit(format!("a file of costs has up to {} MB", MAX_BYTES >> 20)));
        }
        // A recipe is read before its call has a job.
        let settings = Settings::parse("costs", &load::OPTIONS, "label=1 header=true")?;
        let (data, _) = Context::new()
            .run(Effort::Light, |job| Ok(load::read(path, &ByteSource::open(path, job)?, &settings)?.0))?;
        Self::of_table(&data)
    }

    fn of_table(data: &Data) -> Result<Self> {
        const LAYOUT: &str =
            "give it a row and a column for each class, with the true classes in the first column";
        let truth = &data.require_labels()?.column;
        let names: Vec<String> =
            (0..data.rows()).map(|row| truth.text(row).unwrap_or_default().into()).collect();
        let columns: Vec<_> = data.all_columns().filter(|column| column.role != ColumnRole::Label).collect();
        let headings: Vec<String> = columns.iter().map(|column| column.name.into()).collect();
        let index = ClassIndex::new(&headings);
        let order: Option<Vec<usize>> = names.iter().map(|name| index.find(name)).collect();
        let order =
            order.filter(|_| [truth.levels.len(), headings.len()] == [names.len(); 2]).ok_or_else(|| {
                Error::data(format!("its rows are {}, and its columns {}", listed(&names), listed(&headings)))
                    .with_remedy(LAYOUT)
            })?;
        if let Some(column) = columns.iter().find(|column| column.column_type.name() != "number") {
            return Err(Error::data(format!("the column {} is not all numbers", quoted(column.name)))
                .with_remedy("give every cell a cost"));
        }
        let cells =
            (0..order.len().pow(2)).map(|at| columns[order[at % order.len()]].value(at / order.len()));
        Self::new(Some(names), order.len(), cells.collect())
    }

    fn new(names: Option<Vec<String>>, count: usize, cells: Vec<f64>) -> Result<Self> {
        if let Some(at) = cells.iter().position(|cost| !(0.0..=1e100).contains(cost)) {
            let found = if cells[at].is_nan() { "missing".into() } else { format_number(cells[at]) };
            let (row, column) = (at / count + 1, at % count + 1);
            return Err(Error::data(format!("the cost in row {row} and column {column} is {found}")).with_remedy(
                "give a number from 0 to 1e100; adding the same amount to a whole row changes no decision",
            ));
        }
        Ok(Self { names, cells: Array2::from_shape_vec((count, count), cells).map_err(Error::internal)? })
    }

    /// The costs of these `classes`, in their order.
    pub fn for_classes(&self, classes: &[impl AsRef<str>]) -> Result<Self> {
        let order = match &self.names {
            Some(names) => {
                let index = ClassIndex::new(names);
                let find = |class: &str| {
                    index.find(class).ok_or_else(|| {
                        Error::argument(format!("`costs` has no class {}", quoted(class)))
                            .with_remedy(format!("add it to {}", listed(names)))
                    })
                };
                classes.iter().map(|class| find(class.as_ref())).collect::<Result<_>>()?
            }
            None if self.cells.nrows() == classes.len() => (0..classes.len()).collect::<Vec<_>>(),
            None => {
                return Err(Error::argument(format!(
                    "`costs` has {} rows, and the classes are {}",
                    self.cells.nrows(),
                    listed(classes)
                ))
                .with_remedy("give a row and a column for each class, in that order"));
            }
        };
        Ok(Self {
            names: Some(classes.iter().map(|class| class.as_ref().into()).collect()),
            cells: self.cells.select(Axis(0), &order).select(Axis(1), &order),
        })
    }

    /// For two classes, what each error costs beyond the right label. They lead to the same decisions.
    pub fn regrets(&self, positive: usize) -> Result<ErrorCosts> {
        let regret = |truth: usize| self.cells[[truth, 1 - truth]] - self.cells[[truth, truth]];
        let costs = ErrorCosts { fn_cost: regret(positive), fp_cost: regret(1 - positive), prevalence: None };
        costs.is_valid().then_some(costs).ok_or_else(|| {
            Error::argument("in `costs`, a wrong label must cost more than the right one")
                .with_remedy("put the true classes down, and the labels across")
        })
    }

    pub fn is_for(&self, classes: &[String]) -> bool {
        self.names.as_deref() == Some(classes)
    }

    pub fn table(&self) -> Table {
        let (count, cells) = (self.cells.nrows(), 0..self.cells.len());
        let name = |at: usize| self.names.as_ref().map_or((at + 1).to_string(), |names| names[at].clone());
        Table::new()
            .with_column("truth", cells.clone().map(|at| name(at / count)))
            .with_column("label", cells.map(|at| name(at % count)))
            .with_column("cost", self.cells.iter().copied())
            .with_layout(TableLayout::Square)
    }
}

impl Persist for CostMatrix {
    type Saved = SavedCostMatrix;

    fn save(&self) -> SavedCostMatrix {
        SavedCostMatrix {
            classes: self.names.clone().unwrap_or_default(),
            cells: self.cells.iter().copied().collect(),
        }
    }

    fn restore(SavedCostMatrix { classes, cells }: SavedCostMatrix) -> Result<Self> {
        let count = classes.len().max(1);
        Self::new(Some(classes), count, cells).map_err(|_| inconsistent())
    }
}
