//! `help` knows a user's words, and the names in reports.

use crate::common::*;

#[test]
fn a_topic_is_found_by_a_user_s_word() {
    for (word, wanted) in
        [("imbalance", "threshold"), ("auc", "positive row"), ("missing", "impute"), ("shap", "explain")]
    {
        assert!(json(&limen::help(word).unwrap()).contains(wanted), "{word}");
    }
    assert_fails(limen::help("imbalence"), &["`imbalance`"]);
}

#[test]
fn every_name_in_the_reports_of_the_verbs_is_explained() -> limen::Result<()> {
    let (context, mut reports) = (&mut context(""), Vec::new());
    for (file, options) in [("loans", "ignore=purpose time=applied"), ("yeast4", ""), ("clusters", "")] {
        let (data, loaded) = try_read(example(file), options)?;
        let (train, test, split) = limen::split(context, &data, "")?;
        let (model, tuned) = limen::tune(context, &train, "impute | logistic(c=try(0.1, inf))", "folds=2")
            .or_else(|_| limen::tune(context, &train, "logistic(c=try(0.1, 1))", "folds=2"))?;
        let (scored, validated) = cv(&data, "naive_bayes", "folds=3 repeats=1");
        let other = cv(&data, "tree(depth=2)", "folds=3").0;
        let named = [("a", &scored), ("b", &other)];
        reports.extend([
            loaded,
            split,
            tuned,
            validated,
            inspect(&model),
            limen::compare(context, &named, "")?,
        ]);
        reports.extend([limen::describe(context, &data, "")?, evaluate(&scored, "bootstrap=20 by=class")]);
        reports.extend([
            limen::explain(context, &model, &test, "row=1")?,
            limen::drift(context, &model, &test, "")?,
        ]);
        reports.push(limen::importance(context, &model, &test, "")?);
        if file == "yeast4" {
            reports.extend([limen::roc(context, &named, "fn_cost=5")?, limen::pr(context, &named, "")?]);
            reports.extend([
                limen::compare(context, &named, "fn_cost=5")?,
                evaluate(&scored, "top=9 prevalence=0.01"),
            ]);
            reports
                .extend([limen::bootstrap(context, &data, "lda", "rounds=5")?.1, resample(&data, "smote").1]);
            for judge in [limen::calibration, limen::gains, limen::benefit] {
                reports.push(judge(context, &scored, "")?);
            }
        }
    }
    let unknown: std::collections::BTreeSet<_> = reports.iter().flat_map(unexplained).collect();
    assert!(unknown.is_empty(), "{unknown:?}");
    Ok(())
}
