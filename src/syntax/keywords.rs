//! Remedies for an unknown keyword: a verb, a step, an option, a metric or a topic of help.

use crate::base::wording::{did_you_mean, listed_in_full, nearest};

/// Each keyword, and what other tools call it: mostly scikit-learn, imbalanced-learn, tidymodels and LIBSVM.
const SYNONYMS: &[(&str, &[&str])] = &[
    ("standardize", &["scale", "normalize", "normalise", "zscore", "standardscaler"]),
    ("minmax", &["range", "minmaxscaler"]),
    ("impute", &["simpleimputer", "fillna"]),
    ("quantile", &["quantiletransformer", "ordernorm"]),
    ("target_encode", &["targetencoder", "lencodemixed", "woe"]),
    ("dates", &["date"]),
    ("words", &["countvectorizer", "tfidfvectorizer", "tfidf", "tokenize"]),
    ("min_rows", &["mindf", "minsamplesleaf", "minchildsamples", "mindatainleaf", "minn"]),
    ("ngrams", &["ngramrange"]),
    ("indicators", &["addindicator"]),
    ("skip", &["skiprows"]),
    ("missing", &["na", "navalues", "nastrings"]),
    ("filter", &["subset", "query"]),
    ("poly", &["polynomialfeatures"]),
    ("undersample", &["downsample", "randomundersampler"]),
    ("oversample", &["upsample", "randomoversampler"]),
    ("borderline_smote", &["bsmote"]),
    ("tomek", &["tomeklinks"]),
    ("logistic", &["logisticregression", "logisticreg", "logit", "glm"]),
    ("svm", &["svc", "ksvm"]),
    ("linear_svm", &["linearsvc", "svmlinear"]),
    ("naive_bayes", &["nb", "gaussiannb", "bayes"]),
    ("mlp", &["mlpclassifier", "nnet", "ann"]),
    ("tree", &["decisiontree", "decisiontreeclassifier", "cart", "rpart"]),
    ("forest", &["randomforest", "randomforestclassifier", "randforest", "ranger", "rf"]),
    ("boost", &["xgboost", "lightgbm", "catboost", "gbm", "boosttree", "histgradientboostingclassifier"]),
    ("knn", &["kneighborsclassifier", "nearestneighbor"]),
    ("lda", &["lineardiscriminantanalysis", "discrimlinear", "fisher"]),
    ("bag", &["bagging", "baggingclassifier"]),
    ("average", &["vote", "votingclassifier", "blend"]),
    ("stack", &["stacking", "stackingclassifier"]),
    ("centroids", &["clustercentroids"]),
    ("rounds", &["nestimators", "nrounds", "iterations", "trees"]),
    ("trees", &["nestimators", "ntree", "numtrees"]),
    ("members", &["nestimators", "times"]),
    ("depth", &["maxdepth", "treedepth"]),
    ("leaves", &["numleaves", "maxleaves", "maxleafnodes"]),
    ("prune", &["ccpalpha", "cp", "costcomplexity"]),
    ("row_share", &["subsample", "baggingfraction"]),
    ("column_share", &["maxfeatures", "mtry", "colsamplebytree", "featurefraction"]),
    ("c", &["cost"]),
    ("k", &["kneighbors", "nneighbors", "neighbors"]),
    ("rate", &["learningrate", "learnrate"]),
    ("hidden", &["hiddenunits", "hiddenlayersizes"]),
    ("folds", &["cv", "v", "k", "nsplits"]),
    ("test", &["testsize"]),
    ("label", &["target", "outcome", "y"]),
    ("positive", &["poslabel"]),
    ("separator", &["sep", "delimiter", "delim"]),
    ("seed", &["randomstate"]),
    ("threads", &["njobs"]),
    ("metric", &["scoring"]),
    ("auc", &["rocauc"]),
    ("average_precision", &["prauc", "ap"]),
    ("f1", &["fmeas", "f1score"]),
    ("expected_loss", &["cost", "expectedcost"]),
    ("tune", &["try", "gridsearch", "gridsearchcv"]),
    ("explain", &["shap", "treeshap", "lime", "breakdown"]),
    ("importance", &["permutationimportance", "featureimportance", "vip", "varimp"]),
    ("calibration", &["calibrationcurve", "reliability", "valprob"]),
    ("gains", &["gaincurve", "liftcurve", "deciles"]),
    ("benefit", &["dca", "decisioncurve"]),
    ("l1", &["l1ratio", "mixture", "lasso"]),
    ("quit", &["exit", "q"]),
    ("list", &["ls", "who"]),
    ("help", &["?"]),
];

/// What stands in for a step or an option that limen does not need.
const ALTERNATIVES: &[(&[&str], &str)] = &[
    (
        &["onehot", "onehotencoder", "dummy"],
        "leave it out, as categorical features are one-hot encoded for you",
    ),
    (&["classweight", "classweights"], "for class weights, put `reweight` before the learner"),
    (&["robustscaler"], "use `standardize(robust=true)`"),
    (&["probability"], "for probabilities, put `calibrate` after the learner"),
];

/// The one of `keywords` that `word` is another name for, or a misspelling of.
pub fn nearest_keyword<'a>(
    word: &str,
    keywords: impl IntoIterator<Item = &'a str> + Clone,
) -> Option<&'a str> {
    let plain = plain(word);
    // Abbreviations that differ in their first letter, as `knn` and `cnn` do, mean different things.
    let could_be_misspelt = |keyword: &&str| plain.len() > 3 || keyword.get(..1) == plain.get(..1);
    synonym_of(word, keywords.clone())
        .or_else(|| nearest(word, keywords.into_iter().filter(could_be_misspelt)))
}

/// The one of `keywords` that `word` is another tool's name for.
pub fn synonym_of<'a>(word: &str, keywords: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = plain(word);
    keywords
        .into_iter()
        .find(|keyword| SYNONYMS.iter().any(|(own, others)| own == keyword && others.contains(&&*plain)))
}

/// The remedy for an unknown `word`: the nearest of `keywords`, or else all of them after `lead`.
pub fn suggest_keyword<'a>(
    word: &str,
    keywords: impl IntoIterator<Item = &'a str> + Clone,
    lead: &str,
) -> String {
    nearest_keyword(word, keywords.clone())
        .map_or_else(|| format!("{lead} {}", listed_in_full(keywords)), did_you_mean)
}

/// The remedy for an unknown step or option, if limen does its job in another way.
pub fn alternative_to(word: &str) -> Option<String> {
    let plain = plain(word);
    ALTERNATIVES.iter().find(|(words, _)| words.contains(&&*plain)).map(|&(_, remedy)| remedy.into())
}

/// In lower case, without punctuation or the `step_` of tidymodels.
fn plain(word: &str) -> String {
    word.trim_start_matches("step_").to_lowercase().replace(['_', '-', '.'], "")
}
