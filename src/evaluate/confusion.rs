//! The confusion matrix, and the metrics computed from it alone. 0/0 is NaN, which is reported as null.

use ndarray::Array2;

use super::inference::mean;

/// The total weight for each true class (by row) and predicted class (by column).
pub struct Confusion(pub Array2<f64>);

/// The confusion counts of one class against the rest.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub tp: f64,
    pub fp: f64,
    pub fn_: f64,
    pub tn: f64,
}

impl Counts {
    pub fn rows(self) -> f64 {
        self.tp + self.fn_
    }

    pub fn total(self) -> f64 {
        self.rows() + (self.fp + self.tn)
    }

    /// The weight that is predicted positive.
    pub fn flagged(self) -> f64 {
        self.tp + self.fp
    }

    pub fn prevalence(self) -> f64 {
        self.rows() / self.total()
    }

    pub fn specificity(self) -> f64 {
        self.tn / (self.fp + self.tn)
    }

    pub fn fpr(self) -> f64 {
        self.fp / (self.fp + self.tn)
    }

    pub fn gmean(self) -> f64 {
        (self.recall() * self.specificity()).sqrt()
    }

    /// Matthews' correlation. It is 0 if the true or the predicted class is constant.
    pub fn mcc(self) -> f64 {
        let [tp, fp, fn_, tn] = [self.tp, self.fp, self.fn_, self.tn].map(|cell| cell / self.total());
        let denominator: f64 = [tp + fp, tp + fn_, tn + fp, tn + fn_].map(f64::sqrt).iter().product();
        if denominator == 0.0 { 0.0 } else { ((tp * tn - fp * fn_) / denominator).clamp(-1.0, 1.0) }
    }

    pub fn recall(self) -> f64 {
        self.tp / self.rows()
    }

    pub fn precision(self) -> f64 {
        self.tp / (self.tp + self.fp)
    }

    pub fn f1(self) -> f64 {
        2.0 * self.tp / (2.0 * self.tp + self.fp + self.fn_)
    }
}

impl Confusion {
    /// The one-vs-rest counts of each class.
    pub fn all_counts(&self) -> Vec<Counts> {
        let others = |line: ndarray::ArrayView1<f64>, class: usize| -> f64 {
            line.indexed_iter().filter(|(other, _)| *other != class).map(|(_, weight)| weight).sum()
        };
        let truths = self.0.sum_axis(ndarray::Axis(1));
        let counts = |class| {
            let fp = others(self.0.column(class), class);
            Counts {
                tp: self.0[[class, class]],
                fp,
                fn_: others(self.0.row(class), class),
                // With two classes this is one cell, which a subtraction would round.
                tn: match self.0.nrows() {
                    2 => self.0[[1 - class, 1 - class]],
                    _ => others(truths.view(), class) - fp,
                },
            }
        };
        (0..self.0.nrows()).map(counts).collect()
    }

    pub fn accuracy(&self) -> f64 {
        self.0.diag().sum() / self.0.sum()
    }

    /// The accuracy of always predicting the largest class.
    pub fn majority_accuracy(&self) -> f64 {
        self.all_counts().into_iter().map(Counts::rows).fold(0.0, f64::max) / self.0.sum()
    }

    /// The recall of each class that occurs. It is empty if only one does.
    fn recalls(&self) -> Vec<f64> {
        let recalls: Vec<f64> =
            self.all_counts().into_iter().map(Counts::recall).filter(|recall| !recall.is_nan()).collect();
        if recalls.len() < 2 { Vec::new() } else { recalls }
    }

    pub fn balanced_accuracy(&self) -> f64 {
        mean(self.recalls())
    }

    /// The geometric mean of the recalls.
    pub fn gmean(&self) -> f64 {
        mean(self.recalls().into_iter().map(f64::ln)).exp()
    }

    /// The mean of `metric` over the classes that occur as a true or a predicted class. An undefined value counts as 0.
    pub fn macro_average(&self, metric: fn(Counts) -> f64) -> f64 {
        let occurring = self.all_counts().into_iter().filter(|counts| counts.rows() + counts.fp > 0.0);
        mean(occurring.map(|counts| metric(counts).max(0.0)))
    }

    /// Matthews' correlation, in Gorodkin's form for any number of classes. It is 0 if the true or the predicted class
    /// is constant.
    pub fn mcc(&self) -> f64 {
        let proportions = &self.0 / self.0.sum();
        let (truths, labels) =
            (proportions.sum_axis(ndarray::Axis(1)), proportions.sum_axis(ndarray::Axis(0)));
        let varies =
            |margin: &ndarray::Array1<f64>| margin.iter().filter(|&&proportion| proportion > 0.0).count() > 1;
        if !(varies(&truths) && varies(&labels)) {
            return 0.0;
        }
        let covariance = proportions.diag().sum() - truths.dot(&labels);
        (covariance / ((1.0 - truths.dot(&truths)) * (1.0 - labels.dot(&labels))).sqrt()).clamp(-1.0, 1.0)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn two_classes_match_the_textbook_formulas() {
        let confusion = Confusion(array![[42.0, 30.0], [13.0, 28.0]]);
        let mcc = (28.0 * 42.0 - 30.0 * 13.0) / (58.0 * 41.0 * 72.0 * 55.0_f64).sqrt();
        assert!((confusion.mcc() - mcc).abs() < 1e-14);
        assert!((confusion.all_counts()[1].mcc() - mcc).abs() < 1e-14);
        assert!((confusion.gmean() - (42.0 / 72.0 * 28.0 / 41.0_f64).sqrt()).abs() < 1e-14);
        assert_eq!(confusion.all_counts()[1].f1(), 56.0 / 99.0);
        assert_eq!(confusion.balanced_accuracy(), (42.0 / 72.0 + 28.0 / 41.0) / 2.0);
        assert_eq!(confusion.majority_accuracy(), 72.0 / 113.0);
    }

    #[test]
    fn with_no_predicted_positives_only_precision_is_undefined() {
        let confusion = Confusion(array![[3.0, 0.0], [2.0, 0.0]]);
        assert!(confusion.all_counts()[1].precision().is_nan());
        assert_eq!((confusion.all_counts()[1].f1(), confusion.mcc()), (0.0, 0.0));
        assert_eq!(confusion.macro_average(Counts::precision), 0.3);
    }
}
