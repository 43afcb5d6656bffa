//! The sampling variance of a weighted mean, over rows or over groups. Each stratum's fraction of the weight is fixed.

use super::RowMetadata;

/// One row's contribution to a mean.
#[derive(Clone, Copy)]
pub struct Observation {
    pub row: usize,
    pub stratum: usize,
    pub value: f64,
}

/// Rows of one stratum that all have the same value.
pub struct TiedRows {
    pub stratum: usize,
    /// Σw.
    pub weight: f64,
    /// Σw².
    pub squares: f64,
    pub value: f64,
}

/// Weighted sums over independent rows, by stratum.
pub struct WeightedMoments(Vec<StratumMoments>);

/// The sums are of each value's difference d from the first, so that equal values have a variance of exactly 0.
#[derive(Clone, Copy, Default)]
struct StratumMoments {
    first: f64,
    weight: f64,
    sum: f64,
    /// Σw², Σw²d and Σw²d².
    squared: [f64; 3],
}

impl WeightedMoments {
    pub fn of_rows(metadata: &RowMetadata, strata: usize, rows: impl Iterator<Item = Observation>) -> Self {
        Self::of(
            strata,
            rows.map(|own| TiedRows {
                stratum: own.stratum,
                weight: metadata.weight(own.row),
                squares: metadata.squared_weight(own.row),
                value: own.value,
            }),
        )
    }

    /// One stratum, in which every value has weight 1.
    pub fn unweighted(values: &[f64]) -> Self {
        Self::of(1, values.iter().map(|&value| TiedRows { stratum: 0, weight: 1.0, squares: 1.0, value }))
    }

    pub fn of(strata: usize, sets: impl Iterator<Item = TiedRows>) -> Self {
        let mut all = vec![StratumMoments::default(); strata];
        for TiedRows { stratum, weight, squares, value } in sets {
            let own = &mut all[stratum];
            if own.weight == 0.0 {
                own.first = value;
            }
            let offset = value - own.first;
            own.weight += weight;
            own.sum += weight * offset;
            own.squared[0] += squares;
            own.squared[1] += squares * offset;
            own.squared[2] += squares * offset * offset;
        }
        Self(all)
    }

    fn weight(&self) -> f64 {
        self.0.iter().map(|stratum| stratum.weight).sum()
    }

    pub fn mean(&self) -> f64 {
        self.0.iter().map(|own| own.first * own.weight + own.sum).sum::<f64>() / self.weight()
    }

    /// Σw²(value − its stratum's mean)²/(Σw)², which holds however the values depend on the weights. Each stratum's
    /// part is raised by n/(n − 1), n being Kish's effective number of its rows. NaN if one has a single row.
    pub fn variance(&self) -> f64 {
        let total = self.weight();
        let term = |own: &StratumMoments| {
            let (mean, [weights, sum, squares]) = (own.sum / own.weight, own.squared);
            let sum_of_squares = (squares - mean * (2.0 * sum - mean * weights)).clamp(0.0, f64::INFINITY);
            sum_of_squares / total.powi(2) * bessel(own.weight.powi(2) / weights)
        };
        self.0.iter().filter(|stratum| stratum.weight > 0.0).map(term).sum()
    }
}

fn bessel(size: f64) -> f64 {
    if size > 1.0 + 1e-12 { size / (size - 1.0) } else { f64::NAN }
}

/// The rows of one stratum in one group.
struct GroupStratumCell {
    group: usize,
    stratum: usize,
    weight: f64,
    /// Σw·value.
    sum: f64,
}

/// The cells are sorted by group.
fn cells(metadata: &RowMetadata, rows: impl Iterator<Item = Observation>) -> Vec<GroupStratumCell> {
    let cell = |Observation { row, stratum, value }| {
        let weight = metadata.weight(row);
        GroupStratumCell { group: metadata.unit(row), stratum, weight, sum: weight * value }
    };
    let mut cells: Vec<GroupStratumCell> = rows.map(cell).collect();
    cells.sort_by_key(|cell| (cell.group, cell.stratum));
    cells.dedup_by(|next, kept| {
        let is_same = (next.group, next.stratum) == (kept.group, kept.stratum);
        if is_same {
            (kept.weight, kept.sum) = (kept.weight + next.weight, kept.sum + next.sum);
        }
        is_same
    });
    cells
}

/// For each stratum, Σ over the groups of their squared weights in it.
pub fn squared_group_weights(
    metadata: &RowMetadata,
    strata: usize,
    rows: impl Iterator<Item = Observation>,
) -> Vec<f64> {
    let mut squares = vec![0.0; strata];
    cells(metadata, rows).iter().for_each(|cell| squares[cell.stratum] += cell.weight.powi(2));
    squares
}

/// Σ over the groups of (Σw·value)².
pub fn squared_group_sums(metadata: &RowMetadata, rows: impl Iterator<Item = Observation>) -> f64 {
    cells(metadata, rows.map(|own| Observation { stratum: 0, ..own }))
        .iter()
        .map(|cell| cell.sum.powi(2))
        .sum()
}

/// As [`WeightedMoments::variance`], with the deviations summed within each group before they are squared. For the
/// AUC this is Obuchowski's variance (1997).
pub fn variance_over_groups(
    metadata: &RowMetadata,
    strata: usize,
    rows: impl Iterator<Item = Observation>,
) -> f64 {
    let mut firsts = vec![None; strata];
    let offset = |own: Observation| Observation {
        value: own.value - *firsts[own.stratum].get_or_insert(own.value),
        ..own
    };
    let (cells, mut totals) = (cells(metadata, rows.map(offset)), vec![[0.0; 3]; strata]);
    for cell in &cells {
        let [weight, squares, sum] = totals[cell.stratum];
        totals[cell.stratum] = [weight + cell.weight, squares + cell.weight.powi(2), sum + cell.sum];
    }
    let total: f64 = totals.iter().map(|[weight, ..]| weight).sum();
    let std_dev = |cell: &GroupStratumCell| {
        let [weight, squares, sum] = totals[cell.stratum];
        (cell.sum - cell.weight * (sum / weight)) / total * bessel(weight.powi(2) / squares).sqrt()
    };
    cells
        .chunk_by(|a, b| a.group == b.group)
        .map(|group| group.iter().map(std_dev).sum::<f64>().powi(2))
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Grouping;

    fn observations(values: &[f64]) -> impl Iterator<Item = Observation> {
        values.iter().enumerate().map(|(row, &value)| Observation { row, stratum: 0, value })
    }

    #[test]
    fn the_scale_of_the_weights_changes_no_variance() {
        for unit in [1.0, 0.001, 1e90] {
            let moments = WeightedMoments::of(
                1,
                [1.0, 2.0, 6.0].into_iter().map(|value| TiedRows {
                    stratum: 0,
                    weight: unit,
                    squares: unit * unit,
                    value,
                }),
            );
            assert!((moments.variance() - 7.0 / 3.0).abs() < 1e-12);
        }
    }

    #[test]
    fn copies_within_a_group_add_no_evidence() {
        let grouping = Grouping { column: None, group_ids: vec![0, 1, 2, 0, 1, 2], id_bound: 3 };
        let metadata = RowMetadata { rows: 6, grouping: Some(grouping), ..RowMetadata::default() };
        let variance = variance_over_groups(&metadata, 1, observations(&[1.0, 2.0, 6.0, 1.0, 2.0, 6.0]));
        assert!((variance - 7.0 / 3.0).abs() < 1e-12);
    }
}
