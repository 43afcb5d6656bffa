//! The options that the cleaning steps share.

use strum::{EnumString, VariantNames};

use crate::base::Result;
use crate::data::TrainingSet;
use crate::syntax::options::{Kind, Settings, Spec};

pub const K: Spec = Spec::new("k", Kind::at_least(1), "how many neighbours vote on a row's class").or("3");
pub const REMOVE: Spec = Spec::new(
    "remove",
    Kind::Choice(Remove::VARIANTS),
    "`majority` spares the class that was smallest when the recipe began",
)
.or("majority");

/// Whose rows may go.
#[derive(Clone, Copy, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Remove {
    Majority,
    All,
}

impl Remove {
    pub fn of(settings: &Settings) -> Result<Self> {
        settings.get(REMOVE.name)
    }

    pub fn allows(self, set: &TrainingSet, row: usize) -> bool {
        matches!(self, Self::All) || set.targets[row] != set.minority
    }
}
