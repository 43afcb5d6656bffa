//! The distributions that numeric columns may have, and the support of each.

use strum::{EnumString, IntoStaticStr, VariantNames};

use crate::base::wording::{format_number, quoted};
use crate::base::{Error, Job, Result};
use crate::data::Features;

#[derive(Clone, Copy, PartialEq, IntoStaticStr, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Density {
    Gaussian,
    Lognormal,
    Exponential,
    Poisson,
    /// The numeric columns together are counts of words.
    Multinomial,
}

impl Density {
    /// The smallest value in its support.
    fn minimum(self) -> f64 {
        match self {
            Self::Gaussian => f64::NEG_INFINITY,
            Self::Lognormal => 0_f64.next_up(),
            Self::Exponential | Self::Poisson | Self::Multinomial => 0.0,
        }
    }

    /// As [`admit`](Self::admit), for one number.
    pub fn admit_one(self, value: f64) -> Option<f64> {
        (value >= self.minimum() || value.is_nan())
            .then(|| if self == Self::Lognormal { value.ln() } else { value })
    }

    /// Refuses values outside the domain. For `lognormal` it returns the logarithms: the factor 1/x of that
    /// density is the same in every class.
    pub fn admit(self, features: &Features, user_rows: &[usize], job: &Job) -> Result<Features> {
        if self == Self::Gaussian {
            return Ok(features.clone());
        }
        let (minimum, domain) =
            (self.minimum(), if self == Self::Lognormal { "above 0" } else { "from 0 up" });
        let is_number = |column: usize| features.columns[column].is_number();
        if let Some((row, column, value)) =
            features.find(|column, value| value < minimum && is_number(column))
        {
            let (density, column, row) =
                (<&str>::from(self), quoted(&features.columns[column].name), user_rows[row] + 1);
            return Err(Error::data(format!(
                "`density={density}` takes numbers {domain}, and {column} is {} in row {row}",
                format_number(value)
            ))
            .with_remedy(
                "use `density=gaussian`, and leave out any `standardize`, which naive Bayes does not need",
            ));
        }
        match self {
            Self::Lognormal => {
                features.map(job, |column, value| if is_number(column) { value.ln() } else { value })
            }
            _ => Ok(features.clone()),
        }
    }
}
