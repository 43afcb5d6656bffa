//! Columns, classes and the origins of rows in a model file.

use std::sync::Arc;

use super::cells::ReadRules;
use super::matching::ColumnPositions;
use super::schema::suits_sparse_rows;
use super::{Classes, Column, ColumnNaming, ColumnType, Origin, Schema};
use crate::base::Result;
use crate::persist::{
    Persist, SavedClasses, SavedColumn, SavedColumnType, SavedNaming, SavedOrigin, SavedPositions,
    SavedReadRules, SavedSchema, inconsistent, require,
};

impl Persist for Schema {
    type Saved = SavedSchema;

    fn save(&self) -> SavedSchema {
        let ReadRules { missing_words, missing_numbers, not_missing, zero, decimal, dates } =
            (*self.rules).clone();
        let word = |word: &str| word.to_string();
        SavedSchema {
            columns: self.columns.iter().map(Column::save).collect(),
            naming: self.naming.save(),
            label: self.label.clone(),
            missing: missing_numbers,
            reading: SavedReadRules {
                missing: missing_words,
                not_missing,
                zero,
                decimal: decimal.map(|mark| word(mark.into())),
                dates: dates.map(|order| word(order.into())),
            },
            positions: (self.positions.clone())
                .map(|own| SavedPositions { width: own.width, columns: own.of_columns }),
            rest: self.rest.clone(),
            takes_more_columns: self.takes_more_columns,
        }
    }

    fn restore(saved: SavedSchema) -> Result<Self> {
        let SavedReadRules { missing, not_missing, zero, decimal, dates } = saved.reading;
        let rules = ReadRules {
            missing_words: missing,
            missing_numbers: saved.missing,
            not_missing,
            zero,
            decimal: decimal.map(|mark| mark.parse()).transpose().map_err(|_| inconsistent())?,
            dates: dates.map(|order| order.parse()).transpose().map_err(|_| inconsistent())?,
        };
        let fits = |own: &SavedPositions| {
            own.columns.len() == saved.columns.len() && own.columns.iter().all(|&at| at < own.width)
        };
        require(saved.positions.iter().all(fits))?;
        let columns = Vec::<Column>::restore(saved.columns)?;
        Ok(Self {
            suits_sparse_rows: suits_sparse_rows(&columns, &rules),
            takes_more_columns: saved.takes_more_columns,
            columns: columns.into(),
            naming: ColumnNaming::restore(saved.naming)?,
            positions: saved
                .positions
                .map(|own| ColumnPositions { width: own.width, of_columns: own.columns }),
            rules: Arc::new(rules),
            label: saved.label,
            rest: saved.rest,
        })
    }
}

impl Persist for Column {
    type Saved = SavedColumn;

    fn save(&self) -> SavedColumn {
        let column_type = match self.column_type {
            ColumnType::Number | ColumnType::Category(_) => None,
            ColumnType::Indicator => Some(SavedColumnType::Indicator),
            ColumnType::Text => Some(SavedColumnType::Text),
            ColumnType::Date => Some(SavedColumnType::Date),
        };
        SavedColumn {
            name: self.name.clone(),
            levels: self.levels().map(|levels| levels.to_vec()),
            column_type,
        }
    }

    fn restore(saved: SavedColumn) -> Result<Self> {
        let column_type = match (saved.levels, saved.column_type) {
            (None, None) => ColumnType::Number,
            (Some(levels), None) => ColumnType::Category(levels.into()),
            (None, Some(SavedColumnType::Indicator)) => ColumnType::Indicator,
            (None, Some(SavedColumnType::Text)) => ColumnType::Text,
            (None, Some(SavedColumnType::Date)) => ColumnType::Date,
            (Some(_), Some(_)) => return Err(inconsistent()),
        };
        Ok(Self::new(saved.name, column_type))
    }
}

impl Persist for ColumnNaming {
    type Saved = SavedNaming;

    fn save(&self) -> SavedNaming {
        match *self {
            Self::Named => SavedNaming::Named,
            Self::Positions => SavedNaming::Positions,
            Self::Indices => SavedNaming::Indices,
        }
    }

    fn restore(saved: SavedNaming) -> Result<Self> {
        Ok(match saved {
            SavedNaming::Named => Self::Named,
            SavedNaming::Positions => Self::Positions,
            SavedNaming::Indices => Self::Indices,
        })
    }
}

impl Persist for Classes {
    type Saved = SavedClasses;

    fn save(&self) -> SavedClasses {
        SavedClasses { names: self.names.clone(), positive: self.positive }
    }

    fn restore(saved: SavedClasses) -> Result<Self> {
        Ok(Self { names: saved.names, positive: saved.positive })
    }
}

impl Persist for Origin {
    type Saved = SavedOrigin;

    fn save(&self) -> SavedOrigin {
        SavedOrigin { row: self.row(), neighbor: self.neighbor() }
    }

    fn restore(saved: SavedOrigin) -> Result<Self> {
        require(saved.row.max(saved.neighbor.unwrap_or(0)) < Self::MAX_ROWS)?;
        Ok(Self::new(saved.row, saved.neighbor))
    }
}
