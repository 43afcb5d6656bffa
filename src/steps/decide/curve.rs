//! A map from a class's score to its log-odds. It never decreases, unless LIBSVM fitted it.

use crate::compute::odds::log_odds;

#[derive(Clone)]
pub enum CalibrationCurve {
    Platt {
        slope: f64,
        intercept: f64,
    },
    /// Each knot is a (score, probability). The curve is linear between knots, and constant beyond the ends.
    Isotonic {
        knots: Vec<(f64, f64)>,
    },
}

impl CalibrationCurve {
    /// The result is finite for a finite score.
    pub fn log_odds(&self, score: f64) -> f64 {
        match self {
            Self::Platt { slope, intercept } => (slope * score + intercept).clamp(f64::MIN, f64::MAX),
            Self::Isotonic { knots } => {
                let after = knots.partition_point(|knot| knot.0 <= score);
                let (left, right) = (knots[after.saturating_sub(1)], knots[after.min(knots.len() - 1)]);
                // Halves cannot overflow, and `max` turns the NaN beyond the ends into the end's probability.
                let along = (score / 2.0 - left.0 / 2.0) / (right.0 / 2.0 - left.0 / 2.0);
                log_odds((left.1 + along * (right.1 - left.1)).max(left.1).min(right.1))
            }
        }
    }

    pub fn parameters(&self) -> usize {
        if let Self::Isotonic { knots } = self { knots.len() } else { 2 }
    }

    pub fn is_flat(&self) -> bool {
        self.log_odds(f64::MIN) == self.log_odds(f64::MAX)
    }

    pub fn is_valid(&self) -> bool {
        match self {
            Self::Platt { slope, intercept } => slope.is_finite() && intercept.is_finite(),
            Self::Isotonic { knots } => {
                !knots.is_empty()
                    && knots.iter().all(|&(score, p)| score.is_finite() && log_odds(p).is_finite())
                    && knots.is_sorted_by(|a, b| a.0 < b.0 && a.1 <= b.1)
            }
        }
    }
}
