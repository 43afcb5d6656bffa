//! Columns, classes and the origins of rows in a model file.

use super::{Classes, Column, ColumnNaming, Origin, Schema};
use crate::base::Result;
use crate::persist::{Persist, SavedClasses, SavedColumn, SavedNaming, SavedOrigin, SavedSchema};

impl Persist for Schema {
    type Saved = SavedSchema;

    fn save(&self) -> SavedSchema {
        SavedSchema {
            columns: self.columns.iter().map(Column::save).collect(),
            naming: self.naming.save(),
            label: self.label.clone(),
            missing: self.missing.clone(),
        }
    }

    fn restore(saved: SavedSchema) -> Result<Self> {
        Ok(Self {
            columns: Vec::<Column>::restore(saved.columns)?.into(),
            naming: ColumnNaming::restore(saved.naming)?,
            label: saved.label,
            missing: saved.missing,
        })
    }
}

impl Persist for Column {
    type Saved = SavedColumn;

    fn save(&self) -> SavedColumn {
        SavedColumn { name: self.name.clone(), levels: self.levels.clone() }
    }

    fn restore(saved: SavedColumn) -> Result<Self> {
        Ok(Self { name: saved.name, levels: saved.levels })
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
        SavedOrigin { row: self.row, neighbor: self.neighbor }
    }

    fn restore(saved: SavedOrigin) -> Result<Self> {
        Ok(Self { row: saved.row, neighbor: saved.neighbor })
    }
}
