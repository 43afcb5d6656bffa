"""Frames with ids, dates, text and amounts of money."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

import limen

LOANS = Path(__file__).parents[3] / "examples/data/loans.csv"
RECIPE = "dates | impute | standardize | words(tfidf=true) | logistic"
pytestmark = pytest.mark.filterwarnings("ignore::limen.LimenWarning")

READERS = {
    "pandas": lambda: pd.read_csv(LOANS, parse_dates=["applied"]),
    "strings": lambda: pd.read_csv(LOANS),
    "polars": lambda: pl.read_csv(LOANS, try_parse_dates=True, null_values="N/A"),
    "arrow": lambda: pl.read_csv(LOANS, try_parse_dates=True, null_values="N/A").to_arrow(),
}


def loans(reader="pandas"):
    table = READERS[reader]()
    y = np.array(pd.read_csv(LOANS)["class"])
    return (table.drop(columns="class") if isinstance(table, pd.DataFrame) else table.drop(["class"])), y


@pytest.mark.parametrize("reader", READERS)
def test_every_frame_gives_the_figures_of_its_file(reader):
    X, y = loans(reader)
    report = limen.cv(X, y, RECIPE, time="applied", folds=4, gap=60).report
    assert (report["rows"], report["auc"]) == (2400, pytest.approx(0.7173, abs=1e-4))
    model = limen.Classifier(RECIPE).fit(X, y)
    assert np.array_equal(model.scores(X), model.scores(loans()[0]))


def test_a_time_beside_the_frame_is_the_same_as_its_column():
    X, y = loans()
    beside = limen.cv(X[["amount", "rate"]], y, "logistic", time=X["applied"], folds=3)
    within = limen.cv(X, y, "logistic", time="applied", features=["amount", "rate"], folds=3)
    assert beside.report["auc"] == within.report["auc"]


def test_ids_and_dates_are_not_features_and_new_data_needs_none():
    X, y = loans()
    model = limen.Classifier("impute | standardize | logistic", options={"ignore": ["purpose"]}).fit(X, y)
    assert np.array_equal(model.scores(X), model.scores(X[["region", "income", "rate", "amount"]]))
    with pytest.raises(ValueError, match="`words`"):
        limen.Classifier("impute | logistic").fit(X, y)


def test_words_agrees_with_scikit_learn():
    X, y = loans()
    model = limen.Classifier("words(tfidf=true, ngrams=2) | logistic").fit(X[["purpose"]], y)
    counts = TfidfVectorizer(ngram_range=(1, 2)).fit_transform(X["purpose"])
    peer = LogisticRegression(tol=1e-10, max_iter=1000).fit(counts, y)
    assert model.predict_proba(X[["purpose"]]) == pytest.approx(peer.predict_proba(counts), abs=1e-4)


def test_long_ids_stay_apart():
    X, y = loans()
    X = X[["amount"]].assign(customer_id=2**60 + np.arange(len(X)) // 3)
    by_id = limen.cv(X, y, "standardize | logistic", folds=3)
    by_group = limen.cv(X[["amount"]], y, "standardize | logistic", groups=X["customer_id"].astype(str), folds=3)
    assert by_id.report["auc"] == by_group.report["auc"]


def test_a_sampler_brings_ids_and_dates_back():
    X, y = loans()
    X = X[["loan_id", "applied", "region"]]
    sampled, _ = limen.Sampler("undersample").fit_resample(X, y)
    assert len(sampled) == 2 * (y == "default").sum() == len(sampled.merge(X))


def test_with_no_recipe_a_raw_frame_gets_probabilities_and_the_threshold_for_its_costs():
    X, y = loans()
    model = limen.Classifier(options={"fn_cost": 9}).fit(X[:800], y[:800])
    assert model.report_["validated_score"] > 0.6 and "boost" in " ".join(model.report_["recipes"]["recipe"])
    assert np.array_equal(model.predict(X) == "default", model.predict_proba(X)[:, 0] >= 0.1)
