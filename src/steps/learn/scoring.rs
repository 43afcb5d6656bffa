//! How a classifier's outputs become class scores. The predicted class always has the highest score.

use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut1, ArrayViewMut2, Axis};

use super::PairOutputs;
use super::multiclass::{BinaryTask, MulticlassPlan, MulticlassStrategy};
use crate::base::{Error, Job, Result};
use crate::compute::kernel::{KernelExpansion, RowPrecision, RowScratch};
use crate::compute::linalg::{Row, Rows};
use crate::compute::odds::log_probability;
use crate::compute::simd::Real;
use crate::evaluate::{ClaimRule, Scores};

impl MulticlassPlan {
    /// Scores `rows` rows. `outputs` gives a row's, with a scratch vector that it may keep using.
    pub fn score_rows(
        self,
        rows: usize,
        pairs: PairOutputs,
        job: &Job,
        outputs: impl Fn(usize, &mut [f64], &mut Vec<f64>) + Sync,
    ) -> Result<Scores> {
        const STRIP_ROWS: usize = 256;
        let (mut scores, width) = (zeroed_scores(rows, self.columns(pairs), job)?, self.outputs());
        let step = STRIP_ROWS.min((1_usize << 18).div_ceil(width));
        job.map(scores.axis_chunks_iter_mut(Axis(0), step).enumerate(), |(strip, out)| {
            let (mut decisions, mut buffer) = (Array2::zeros((out.nrows(), width)), Vec::new());
            for (row, own) in (strip * step..).zip(decisions.rows_mut()) {
                outputs(row, own.into_slice().unwrap_or_default(), &mut buffer);
            }
            self.to_scores(decisions.t(), &[], out, &mut buffer);
            Ok(())
        })?;
        Ok(self.scores(scores))
    }

    /// Scores rows whose outputs are the sums of an expansion, plus any `biases`.
    pub fn score_sums<T: Real>(
        self,
        sums: &KernelExpansion<T>,
        biases: &[f64],
        rows: &Rows,
        pairs: PairOutputs,
        job: &Job,
    ) -> Result<Scores> {
        Ok(self.score_many_sums(sums, biases, rows, pairs, job)?.swap_remove(0))
    }

    /// As [`score_sums`](Self::score_sums), where the sums are the outputs of one classifier after another.
    pub fn score_many_sums<T: Real>(
        self,
        sums: &KernelExpansion<T>,
        biases: &[f64],
        rows: &Rows,
        pairs: PairOutputs,
        job: &Job,
    ) -> Result<Vec<Scores>> {
        let (outputs, columns) = (self.outputs(), self.columns(pairs));
        let mut all = zeroed_scores(rows.count(), sums.count() / outputs * columns, job)?;
        let to_scores = |decisions: ArrayView2<f64>, mut out: ArrayViewMut2<f64>| {
            let each =
                decisions.axis_chunks_iter(Axis(0), outputs).zip(out.axis_chunks_iter_mut(Axis(1), columns));
            for (at, (decisions, out)) in each.enumerate() {
                self.to_scores(
                    decisions,
                    biases.get(at * outputs..).unwrap_or_default(),
                    out,
                    &mut Vec::new(),
                );
            }
        };
        let members: Vec<usize> = (0..rows.count()).collect();
        sums.evaluate(job.simd, rows, &members, all.view_mut(), to_scores, job)?;
        Ok(all.axis_chunks_iter(Axis(1), columns).map(|own| self.scores(own.to_owned())).collect())
    }

    pub fn score_columns(self) -> usize {
        if self.classes == 2 { 1 } else { self.classes }
    }

    /// The scores of a row, and after them any outputs that are kept.
    fn columns(self, pairs: PairOutputs) -> usize {
        self.score_columns() + if pairs == PairOutputs::Kept && self.votes() { self.outputs() } else { 0 }
    }

    /// From so many [`columns`](Self::columns).
    pub fn scores(self, all: Array2<f64>) -> Scores {
        if all.ncols() > self.score_columns() {
            let (values, pairs) = all.view().split_at(Axis(1), self.score_columns());
            return Scores { pairs: Some(pairs.to_owned()), ..Scores::plain(values.to_owned()) };
        }
        let claims = match self.strategy {
            MulticlassStrategy::Residual => Some(ClaimRule::Residual),
            MulticlassStrategy::Ovr if self.classes > 2 => Some(ClaimRule::Ovr),
            _ => None,
        };
        Scores { claims, ..Scores::plain(all) }
    }

    /// As [`score_rows`](Self::score_rows), for one.
    pub fn score_row(
        self,
        scores: &mut [f64],
        scratch: &mut RowScratch,
        outputs: impl FnOnce(&mut [f64], &mut Vec<f64>),
    ) {
        let [decisions, buffer] = &mut scratch.buffers;
        decisions.resize(self.outputs(), 0.0);
        outputs(decisions, buffer);
        self.to_row_scores(&[], scores, scratch);
    }

    /// As [`score_sums`](Self::score_sums), for one row.
    pub fn score_row_by_sums<T: RowPrecision>(
        self,
        sums: &KernelExpansion<T>,
        biases: &[f64],
        row: Row,
        scores: &mut [f64],
        scratch: &mut RowScratch,
        job: &Job,
    ) -> Result<()> {
        let mut decisions = std::mem::take(&mut scratch.buffers[0]);
        sums.evaluate_one(row, &mut decisions, scratch, job)?;
        scratch.buffers[0] = decisions;
        self.to_row_scores(biases, scores, scratch);
        Ok(())
    }

    /// The decisions are the first of the `buffers` vectors.
    pub fn to_row_scores(self, biases: &[f64], scores: &mut [f64], scratch: &mut RowScratch) {
        let [decisions, buffer] = &mut scratch.buffers;
        self.to_scores(
            ArrayView1::from(&decisions[..]).insert_axis(Axis(1)),
            biases,
            as_matrix(scores),
            buffer,
        );
        if self.votes() {
            decisions.iter_mut().zip(biases).for_each(|(decision, bias)| *decision += bias);
        }
    }

    /// `decisions` has a row for each output, before any bias, and `scores` a row of [`columns`](Self::columns) for
    /// each row of data.
    fn to_scores(
        self,
        decisions: ArrayView2<f64>,
        biases: &[f64],
        mut scores: ArrayViewMut2<f64>,
        buffer: &mut Vec<f64>,
    ) {
        let biases = biases.iter().chain(std::iter::repeat(&0.0));
        if self.votes() {
            let (scores, mut pairs) = scores.split_at(Axis(1), self.classes);
            for ((mut kept, decisions), bias) in
                pairs.columns_mut().into_iter().zip(decisions.rows()).zip(biases.clone())
            {
                kept.zip_mut_with(&decisions, |kept, decision| *kept = decision + bias);
            }
            return vote(self.tasks().zip(biases), decisions, scores, buffer);
        }
        for (mut scores, decisions) in scores.rows_mut().into_iter().zip(decisions.columns()) {
            let mut highest = f64::NEG_INFINITY;
            for ((score, decision), bias) in scores.iter_mut().zip(decisions).zip(biases.clone()) {
                *score = decision + bias;
                highest = highest.max(*score);
            }
            // Under `residual` the last class scores highest exactly where no other class accepts the row.
            if let Some(last) = scores.get_mut(decisions.len()) {
                *last = -highest;
            }
        }
    }

    /// The problems of `ovo` and `residual` give no odds of a class against all the rest.
    pub fn has_odds(self) -> bool {
        self.classes == 2 || matches!(self.strategy, MulticlassStrategy::Joint | MulticlassStrategy::Ovr)
    }

    /// For outputs that were trained on cross-entropy: makes each score those log-odds, where there are such.
    pub fn as_log_odds(self, mut scores: ArrayViewMut2<f64>) {
        if self.classes == 2 || !self.has_odds() {
            return;
        }
        for mut row in scores.rows_mut() {
            let top = (0..row.len()).rev().max_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap_or_default();
            if self.strategy == MulticlassStrategy::Ovr {
                // ln σ(g): the binary classifiers' probabilities are normalised to sum to 1.
                row.mapv_inplace(log_probability);
            }
            let others = || row.iter().enumerate().filter(|&(class, _)| class != top).map(|(_, &log)| log);
            let second = others().fold(f64::NEG_INFINITY, f64::max);
            let (first, rest) =
                (row[top], second + others().map(|log| (log - second).exp()).sum::<f64>().ln());
            row.mapv_inplace(|log| {
                log - first - ((rest - first).exp() - (log - first).exp()).max(0.0).ln_1p()
            });
            row[top] = first - rest;
            keep_below(row, top);
        }
    }
}

fn zeroed_scores(rows: usize, columns: usize, job: &Job) -> Result<Array2<f64>> {
    Array2::from_shape_vec((rows, columns), job.zeroed(rows, columns, "the scores")?).map_err(Error::internal)
}

/// One row's scores, as a matrix.
pub fn as_matrix(scores: &mut [f64]) -> ArrayViewMut2<'_, f64> {
    ArrayViewMut1::from(scores).insert_axis(Axis(0))
}

/// A class scores its votes plus its summed decisions mapped into ±⅓, which ranks rows within a class. Among classes
/// with the most votes the earliest is predicted.
fn vote<'a>(
    tasks: impl Iterator<Item = (BinaryTask, &'a f64)>,
    decisions: ArrayView2<f64>,
    mut scores: ArrayViewMut2<f64>,
    buffer: &mut Vec<f64>,
) {
    let (rows, classes) = scores.dim();
    buffer.clear();
    buffer.resize(2 * classes * rows, 0.0);
    let (votes, confidence) = buffer.split_at_mut(classes * rows);
    for ((task, bias), decisions) in tasks.zip(decisions.rows()) {
        let decisions = decisions.as_standard_layout();
        let decisions = decisions.as_slice().unwrap_or_default();
        for (class, sign) in [(task.opponent.unwrap_or_default(), -1.0), (task.class, 1.0)] {
            let own = votes[class * rows..].iter_mut().zip(&mut confidence[class * rows..]);
            for ((votes, confidence), decision) in own.zip(decisions) {
                *votes += f64::from(u8::from((decision + bias >= 0.0) == (sign > 0.0)));
                *confidence += sign * (decision + bias);
            }
        }
    }
    for (row, mut scores) in scores.rows_mut().into_iter().enumerate() {
        let of = |class: usize| (votes[class * rows + row], confidence[class * rows + row]);
        for (class, score) in scores.iter_mut().enumerate() {
            let (votes, confidence) = of(class);
            *score = votes + confidence / (3.0 * (1.0 + confidence.abs()));
        }
        keep_below(
            scores,
            (0..classes).rev().max_by(|&a, &b| of(a).0.total_cmp(&of(b).0)).unwrap_or_default(),
        );
    }
}

/// Keeps every other class's score just under the winner's.
fn keep_below(mut scores: ArrayViewMut1<f64>, winner: usize) {
    let top = scores[winner];
    scores.mapv_inplace(|score| if score >= top { top.next_down() } else { score });
    scores[winner] = top;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Context;

    fn scores(strategy: MulticlassStrategy, outputs: &[f64]) -> Scores {
        let plan = MulticlassPlan { strategy, classes: 3 };
        let mut scores = Context::testing(1, |job| {
            plan.score_rows(1, PairOutputs::Dropped, job, |_, out, _| out.copy_from_slice(outputs))
        });
        plan.as_log_odds(scores.values.view_mut());
        scores
    }

    #[test]
    fn a_tied_vote_goes_to_the_earlier_class_however_sure_the_others_are() {
        // 0 beats 1 narrowly, 2 beats 0 by far, 1 beats 2.
        let scores = scores(MulticlassStrategy::Ovo, &[-0.1, 9.0, -0.5]).values;
        assert!(scores.iter().all(|score| score.round() == 1.0));
        assert!(scores[[0, 0]] > scores[[0, 1]] && scores[[0, 0]] > scores[[0, 2]]);
    }

    #[test]
    fn log_odds_are_those_of_the_softmax_and_survive_saturation() {
        let found = scores(MulticlassStrategy::Joint, &[1.0, 2.0, 5.0].map(f64::ln)).values;
        assert!(
            found
                .iter()
                .zip([1.0 / 7.0, 2.0 / 6.0, 5.0 / 3.0])
                .all(|(log, odds)| (log.exp() - odds).abs() < 1e-15)
        );
        assert_eq!(
            scores(MulticlassStrategy::Joint, &[0.0, 3000.0, 1000.0]).values,
            ndarray::array![[-3000.0, 2000.0, -2000.0]]
        );
        let saturated = scores(MulticlassStrategy::Ovr, &[800.0, 900.0, 850.0]).values;
        assert!(saturated[[0, 1]] > saturated[[0, 0]] && saturated[[0, 1]] > saturated[[0, 2]]);
    }
}
