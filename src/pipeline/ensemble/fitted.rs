//! Fitted pipelines, and how their outputs are combined.

use ndarray::{Array2, ArrayView1, ArrayViewMut1};

use crate::base::{Job, Result};
use crate::compute::kernel::RowScratch;
use crate::compute::linalg::Row;
use crate::compute::odds::probability;
use crate::data::{Classes, Column, Features};
use crate::evaluate::Scores;
use crate::persist::{
    LearnerState, SavedCombination, SavedEnsemble, SavedMemberSummary, inconsistent, require,
};
use crate::pipeline::FittedPipeline;
use crate::report::{Report, Table};
use crate::steps::StepTable;
use crate::steps::learn::pooling::{PROBABILITY_FLOOR, Pooling};
use crate::steps::learn::{Classifier, PairOutputs, ReportContext, logits_to_scores};

pub struct FittedEnsemble {
    pub members: Vec<FittedPipeline>,
    pub combination: Combination,
    /// Of the different recipes that it tried.
    pub summaries: Vec<MemberSummary>,
    /// The AUC and the log loss of the whole, on held-out rows.
    pub validated: Option<[f64; 2]>,
    /// The log odds that those are of. They are not saved.
    pub held_out: Option<Array2<f64>>,
}

pub enum Combination {
    MeanScore,
    /// With its recalibration, if any.
    MeanProbability(Option<Pooling>),
    Pooled(Pooling),
}

pub struct MemberSummary {
    pub recipe: String,
    pub weight: f64,
    /// Its AUC and log loss on held-out rows.
    pub metrics: Option<[f64; 2]>,
}

/// The `sums` are in the order in which steps number the classes.
pub fn add_probabilities(probabilities: ArrayView1<f64>, classes: &Classes, sums: &mut [f64]) {
    probabilities
        .iter()
        .enumerate()
        .for_each(|(class, probability)| sums[classes.target_index(class)] += probability);
}

/// The log odds of some `sums` of probabilities.
pub fn probabilities_to_scores(sums: &[f64], is_recalibrated: bool, scores: &mut [f64]) {
    let floor = sums.iter().sum::<f64>() * if is_recalibrated { PROBABILITY_FLOOR } else { 0.0 };
    let log = |sum: &f64| (sum + floor).max(f64::MIN_POSITIVE).ln();
    match sums {
        [negative, positive] => scores[0] = log(positive) - log(negative),
        _ => {
            scores.iter_mut().zip(sums).for_each(|(score, sum)| *score = log(sum));
            logits_to_scores(scores);
        }
    }
}

/// For each column of scores.
pub fn log_odds_of<'a>(
    probabilities: ArrayView1<'a, f64>,
    classes: &'a Classes,
) -> impl Iterator<Item = f64> + 'a {
    let log = |probability: f64| probability.max(f64::MIN_POSITIVE).ln();
    (0..classes.score_columns()).map(move |column| match classes.positive {
        Some(positive) => log(probabilities[positive]) - log(probabilities[1 - positive]),
        None => log(probabilities[column]) - log(1.0 - probabilities[column]),
    })
}

impl FittedEnsemble {
    pub fn new(members: Vec<FittedPipeline>, combination: Combination) -> Self {
        Self { members, combination, summaries: Vec::new(), validated: None, held_out: None }
    }

    fn classes(&self) -> &Classes {
        &self.members[0].classes
    }

    /// With two classes, the score is a function of the sum of these terms of the members' scores.
    pub fn term(&self, member: usize, score: f64) -> f64 {
        let (log_odds, count) =
            (self.members[member].decision.link.log_odds(score), self.members.len() as f64);
        match &self.combination {
            Combination::MeanScore => score / count,
            Combination::MeanProbability(_) => probability(log_odds) / count,
            Combination::Pooled(pooling) => {
                let mut sum = [0.0];
                pooling.add(member, [log_odds], &mut sum);
                sum[0]
            }
        }
    }

    /// That function, up to a constant.
    pub fn score_of_terms(&self, sum: f64) -> f64 {
        let mut score = [sum];
        if let Combination::MeanProbability(_) = self.combination {
            self.finish(&[1.0 - sum, sum].map(|share| share.max(1e-15)), &mut score);
        }
        score[0]
    }

    /// How many sums a row has.
    fn sum_count(&self) -> usize {
        if let Combination::MeanProbability(_) = self.combination {
            self.classes().count()
        } else {
            self.classes().score_columns()
        }
    }

    fn start(&self, sums: &mut [f64]) {
        match &self.combination {
            Combination::Pooled(pooling) => pooling.start(sums),
            _ => sums.fill(0.0),
        }
    }

    /// `outputs` are the member's scores if those are averaged, and otherwise its probabilities.
    fn add(&self, member: usize, outputs: ArrayView1<f64>, sums: &mut [f64]) {
        match &self.combination {
            Combination::MeanScore => sums.iter_mut().zip(outputs).for_each(|(sum, score)| *sum += score),
            Combination::MeanProbability(_) => add_probabilities(outputs, self.classes(), sums),
            Combination::Pooled(pooling) => pooling.add(member, log_odds_of(outputs, self.classes()), sums),
        }
    }

    fn finish(&self, sums: &[f64], scores: &mut [f64]) {
        match &self.combination {
            Combination::MeanScore => {
                scores.iter_mut().zip(sums).for_each(|(score, sum)| *score = sum / self.members.len() as f64)
            }
            Combination::MeanProbability(calibration) => {
                probabilities_to_scores(sums, calibration.is_some(), scores);
                calibration.iter().for_each(|calibration| calibration.recalibrate(scores));
            }
            Combination::Pooled(_) => {
                scores.copy_from_slice(sums);
                logits_to_scores(scores);
            }
        }
    }
}

/// `depth` is how many ensembles this one lies inside.
pub fn restore(
    state: LearnerState,
    columns: &std::sync::Arc<[Column]>,
    classes: &Classes,
    steps: StepTable,
    depth: usize,
    job: &Job,
) -> Result<Box<dyn Classifier>> {
    let LearnerState::Ensemble(SavedEnsemble { members, combination, summaries, validated }) = state else {
        return Err(inconsistent());
    };
    require(!members.is_empty() && depth < crate::syntax::recipe::MAX_DEPTH + 1)?;
    let member =
        |saved| FittedPipeline::restore_at_depth(saved, columns, classes.clone(), steps, depth + 1, job);
    let members: Vec<FittedPipeline> = members.into_iter().map(member).collect::<Result<_>>()?;
    let pooling = |saved, models| Pooling::restore(saved, models, classes.score_columns());
    let combination = match combination {
        SavedCombination::MeanScore => Combination::MeanScore,
        SavedCombination::MeanProbability(saved) => {
            Combination::MeanProbability(saved.map(|saved| pooling(saved, 1)).transpose()?)
        }
        SavedCombination::Pooled(saved) => Combination::Pooled(pooling(saved, members.len())?),
    };
    require(
        matches!(combination, Combination::MeanScore)
            || members.iter().all(FittedPipeline::has_probabilities),
    )?;
    let summary = |SavedMemberSummary { recipe, weight, metrics }| MemberSummary { recipe, weight, metrics };
    Ok(Box::new(FittedEnsemble {
        members,
        combination,
        summaries: summaries.into_iter().map(summary).collect(),
        validated,
        held_out: None,
    }))
}

impl Classifier for FittedEnsemble {
    fn score(&self, features: &Features, user_rows: &[usize], _: PairOutputs, job: &Job) -> Result<Scores> {
        let (count, width) = (features.rows(), self.sum_count());
        let mut sums = job.zeroed(count, width, "the scores")?;
        sums.chunks_exact_mut(width).for_each(|sums| self.start(sums));
        for (at, member) in self.members.iter().enumerate() {
            let Scores { values, probabilities, .. } =
                member.score(features, user_rows, PairOutputs::Dropped, job)?;
            let outputs = probabilities.as_ref().filter(|_| self.gives_log_odds()).unwrap_or(&values);
            for ((sums, outputs), scores) in
                sums.chunks_exact_mut(width).zip(outputs.rows()).zip(values.rows())
            {
                self.add(at, outputs, sums);
                if !scores.iter().all(|score| score.is_finite()) {
                    sums.fill(f64::NAN);
                }
            }
        }
        let mut scores = Array2::from_elem((count, self.classes().score_columns()), f64::NAN);
        let rows =
            scores.rows_mut().into_iter().filter_map(|row| row.into_slice()).zip(sums.chunks_exact(width));
        rows.filter(|(_, sums)| !sums[0].is_nan()).for_each(|(scores, sums)| self.finish(sums, scores));
        Ok(Scores::plain(scores))
    }

    fn score_row(&self, row: Row, scores: &mut [f64], scratch: &mut RowScratch, job: &Job) -> Result<()> {
        let [mut sums, mut probabilities] = scratch.rows.pop().unwrap_or_default();
        sums.resize(self.sum_count(), 0.0);
        probabilities.resize(self.classes().count(), 0.0);
        self.start(&mut sums);
        let mut is_scored = true;
        for (at, member) in self.members.iter().enumerate() {
            member.score_row(row, scores, scratch, job)?;
            is_scored = scores.iter().all(|score| score.is_finite());
            if !is_scored {
                break;
            }
            if self.gives_log_odds() {
                let ([pairs, spare], out) = (&mut scratch.buffers, ArrayViewMut1::from(&mut probabilities));
                member.decision.link.fill_probabilities(
                    ArrayView1::from(&*scores),
                    ArrayView1::from(&*pairs),
                    self.classes(),
                    out,
                    spare,
                );
            }
            self.add(
                at,
                ArrayView1::from(if self.gives_log_odds() { &probabilities[..] } else { &*scores }),
                &mut sums,
            );
        }
        if is_scored {
            self.finish(&sums, scores);
        }
        scratch.rows.push([sums, probabilities]);
        Ok(())
    }

    fn votes(&self) -> bool {
        false
    }

    fn gives_log_odds(&self) -> bool {
        !matches!(self.combination, Combination::MeanScore)
    }

    fn held_out_scores(&self) -> Option<&Array2<f64>> {
        self.held_out.as_ref()
    }

    fn leaf_count(&self) -> usize {
        self.members.iter().map(|member| member.learner.state.leaf_count()).sum()
    }

    fn cost_per_row(&self) -> f64 {
        self.members.iter().map(|member| member.cost_per_row() + 100.0).sum()
    }

    fn report_values(&self, report: &mut Report) {
        report.put("members", self.members.len());
        Some(self.leaf_count())
            .into_iter()
            .filter(|&leaves| leaves > 0)
            .for_each(|leaves| report.put("leaves", leaves));
        let has_auc = self.classes().count() == 2;
        if let Some([auc, log_loss]) = self.validated {
            if has_auc {
                report.put("validated_score", auc);
            }
            report.put("validated_log_loss", log_loss);
        }
        if self.summaries.is_empty() {
            return;
        }
        let mut table = Table::new()
            .with_column("recipe", self.summaries.iter().map(|member| &member.recipe))
            .with_column("weight", self.summaries.iter().map(|member| member.weight));
        for (at, name) in ["auc", "log_loss"]
            .into_iter()
            .enumerate()
            .skip(usize::from(!has_auc))
            .filter(|_| self.validated.is_some())
        {
            table.put(
                name,
                self.summaries.iter().map(|member| member.metrics.map_or(f64::NAN, |metrics| metrics[at])),
            );
        }
        report.put_table("recipes", table);
    }

    fn report_details(&self, _: &ReportContext, _: &mut Report, _: &Job) -> Result<()> {
        Ok(())
    }

    fn state(&self) -> LearnerState {
        let summary = |own: &MemberSummary| SavedMemberSummary {
            recipe: own.recipe.clone(),
            weight: own.weight,
            metrics: own.metrics,
        };
        LearnerState::Ensemble(SavedEnsemble {
            members: self.members.iter().map(FittedPipeline::save).collect(),
            combination: match &self.combination {
                Combination::MeanScore => SavedCombination::MeanScore,
                Combination::MeanProbability(calibration) => {
                    SavedCombination::MeanProbability(calibration.as_ref().map(Pooling::save))
                }
                Combination::Pooled(pooling) => SavedCombination::Pooled(pooling.save()),
            },
            summaries: self.summaries.iter().map(summary).collect(),
            validated: self.validated,
        })
    }
}
