//! The subjects that `help` knows by a user's own words.

use crate::base::wording::listed_in_full;

pub struct HelpTopic {
    /// The first is its name.
    words: &'static [&'static str],
    pub summary: &'static str,
    pub example: &'static str,
    /// The verbs, steps and pages to read next.
    pub see: &'static str,
}

const TOPICS: &[HelpTopic] = &[
    HelpTopic {
        words: &[
            "imbalance",
            "imbalanced",
            "unbalanced",
            "rare",
            "minority",
            "resampling",
            "sampling",
            "oversampling",
            "undersampling",
        ],
        summary: "With a rare class, fit as usual and set the threshold for your costs. Class weights and samplers seldom add to that, and limen corrects the probabilities after them.",
        example: "model = fit train fn_cost=10",
        see: "threshold, reweight, undersample, smote; docs/imbalance.md",
    },
    HelpTopic {
        words: &["missing", "na", "nan", "null", "gaps", "imputation"],
        summary: "`auto`, the trees and `naive_bayes` take missing values as they are. Before any other learner, put `impute`. `load` takes further spellings of them with `missing=`.",
        example: "model = fit train with impute | standardize | logistic",
        see: "impute, load; docs/data.md",
    },
    HelpTopic {
        words: &["costs", "cost", "loss", "cutoff", "capacity"],
        summary: "Give the costs of a false negative and a false positive as numbers or as columns, or a matrix for any number of classes. With a fixed capacity instead, use `top=`.",
        example: "evaluate scored fn_cost=amount fp_cost=20",
        see: "threshold, evaluate, gains, benefit; docs/decisions.md",
    },
    HelpTopic {
        words: &["probabilities", "probability", "calibrated"],
        summary: "Most learners give probabilities at the true class proportions. `calibrate` gives them to any other, and `calibration` checks them on rows that the model has not seen.",
        example: "calibration scored plot=\"calibration.svg\"",
        see: "calibrate, calibration; docs/decisions.md",
    },
    HelpTopic {
        words: &["leakage", "leak", "overfitting", "validation", "crossvalidation"],
        summary: "Every step of a recipe is refitted inside each fold. Name `group=` when loading if rows belong together, and `time=` if they follow each other.",
        example: "scored = cv data folds=5 with standardize | smote | svm",
        see: "cv, split, tune; docs/evaluation.md",
    },
    HelpTopic {
        words: &["explanations", "interpretation", "why", "reasons", "scorecard"],
        summary: "`explain` divides one score among the features, and `importance` ranks the features over many rows. For odds ratios with intervals, `inspect` a `logistic(c=inf)`.",
        example: "explain model test row=2",
        see: "explain, importance, plot, logistic; docs/explaining.md",
    },
    HelpTopic {
        words: &["monitoring", "monitor", "stability", "shift"],
        summary: "A model keeps a summary of its training rows, so `drift` can check new rows before their classes are known. Once they are, evaluate by month.",
        example: "drift model recent",
        see: "drift, evaluate; docs/explaining.md",
    },
    HelpTopic {
        words: &["metrics", "performance", "evaluation"],
        summary: "`evaluate` reports every metric, and `help` explains each by its name. With a rare class, go by `auc`, `average_precision` and `expected_loss`, and not by `accuracy`.",
        example: "evaluate scored bootstrap=2000",
        see: "evaluate, compare, report; docs/metrics.md",
    },
    HelpTopic {
        words: &["fairness", "segments", "subgroups"],
        summary: "`by=` repeats the main metrics, with their intervals, in each level of any column of the data.",
        example: "evaluate scored by=region",
        see: "evaluate, report; docs/judging.md",
    },
    HelpTopic {
        words: &["categories", "categorical", "factor", "factors", "onehot", "dummy"],
        summary: "Categories need no step: trees split them as they are, and other learners get an indicator for each level. For thousands of levels, `target_encode` is more compact.",
        example: "model = fit train with target_encode | standardize | logistic",
        see: "target_encode, load; docs/data.md",
    },
    HelpTopic {
        words: &["text", "nlp"],
        summary: "Columns of text become counts of their words with `words`, which `auto` does for you.",
        example: "model = fit train with words(tfidf=true) | logistic",
        see: "words, load; docs/methods.md",
    },
    HelpTopic {
        words: &["time", "temporal", "backtest"],
        summary: "With `time=` when loading, every split and fold tests on later rows than it trains on. `dates` makes features of dates.",
        example: "data = load \"loans.csv\" time=applied",
        see: "split, cv, dates; docs/evaluation.md",
    },
    HelpTopic {
        words: &["multiclass"],
        summary: "Every learner takes more than two classes. Give their costs as a matrix, and judge one class against the rest with `class=`.",
        example: "model = fit train costs=\"costs.csv\"",
        see: "threshold, evaluate; docs/learners.md",
    },
];

pub fn find(word: &str) -> Option<&'static HelpTopic> {
    TOPICS.iter().find(|topic| topic.words.contains(&word))
}

pub fn words() -> impl Iterator<Item = &'static str> {
    TOPICS.iter().flat_map(|topic| topic.words).copied()
}

/// Their names, for a message.
pub fn list() -> String {
    listed_in_full(TOPICS.iter().map(|topic| topic.words[0]))
}
