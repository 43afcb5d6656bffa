"""The installed package, as its users call it."""

import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from imblearn.pipeline import make_pipeline
from imblearn.utils import estimator_checks as imblearn_checks
from sklearn.datasets import make_classification
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import limen

ROOT = Path(__file__).parents[3]
X, y = make_classification(300, 5, weights=[0.85], random_state=0)
HEADLINE = "standardize | smote | svm | threshold(fn_cost=10)"
RECIPES = ("standardize | svm", "standardize | logistic", "naive_bayes", "boost(rounds=20, min_rows=1)", HEADLINE)
pytestmark = pytest.mark.filterwarnings("ignore::limen.LimenWarning")


@pytest.fixture
def credit():
    frame = pd.read_csv(ROOT / "examples/data/german_credit.csv")
    return frame.drop(columns="class"), frame["class"]


def exceptions(estimator):
    """docs/python.md gives the reasons."""
    reasons = {}
    if estimator.recipe != "naive_bayes":
        for storage in ("dense", "sparse"):
            reasons[f"check_sample_weight_equivalence_on_{storage}_data"] = "equal only to the solver's tolerance"
    return reasons


@parametrize_with_checks(
    [limen.Classifier(recipe) for recipe in RECIPES],
    expected_failed_checks=exceptions,
)
def test_scikit_learn_s_checks(estimator, check):
    check(estimator)


SAMPLERS = [limen.Sampler(recipe) for recipe in ("smote", "oversample", "undersample", "impute | minmax | smote | enn")]


@imblearn_checks.parametrize_with_checks(
    SAMPLERS,
    expected_failed_checks=lambda sampler: (
        {"check_samplers_nan": "missing values are imputed"} if "impute" in sampler.recipe else {}
    ),
)
def test_imbalanced_learn_s_checks(estimator, check):
    check(estimator)


@parametrize_with_checks(SAMPLERS)
def test_scikit_learn_s_checks_of_a_sampler(estimator, check):
    check(estimator)


def public(names):
    return {name for name in names if not name.startswith("_")}


def test_the_public_names_are_those_that_were_released():
    functions = {"bootstrap", "compare", "cv", "describe_step", "load", "pr", "roc", "scores", "tune"}
    classes = {"Classifier", "LimenWarning", "Page", "Predictions", "Report", "Sampler"}
    assert public(dir(limen)) == set(limen.__all__) == functions | classes and limen.__version__
    settings = {"recipe", "positive", "seed", "threads", "random_state", "n_features_in_", "report_", "fit"}
    classifier = {"predict", "predict_proba", "decision_function", "scores", "test", "inspect", "plot", "save"}
    classifier |= {"explain", "reasons", "importance", "drift", "html_report", "predict_file"}
    fitted = {"options", "classes_", "positive_", "feature_names_in_"}
    for made, names in [
        (limen.Classifier().fit(pd.DataFrame(X, columns=list("abcde")), y), settings | classifier | fitted),
        (limen.Sampler().fit(X, y), settings | {"fit_resample", "sample_indices_", "neighbors_", "sampling_strategy_"}),
        (limen.scores(y, y), {"report", "evaluate", "show", "calibration", "gains", "benefit", "plot", "html_report"}),
        (limen.describe_step(), set()),
    ]:
        # scikit-learn adds the `set_*_request` methods.
        assert {name for name in public([*vars(made), *vars(type(made))]) if not name.endswith("_request")} == names


def test_every_layout_gives_the_same_scores():
    rounded = X.astype(np.float32).astype(float)
    model = limen.Classifier("logistic").fit(rounded, y)
    expected = model.scores(rounded)
    layouts = [np.asfortranarray, np.float32, np.ndarray.tolist, pd.DataFrame, scipy.sparse.csr_array]
    layouts += [scipy.sparse.csc_matrix, scipy.sparse.lil_array, lambda x: np.repeat(x, 2, axis=1)[:, ::2]]
    for layout in layouts:
        assert np.array_equal(model.scores(layout(rounded)), expected)
    assert np.array_equal(model.scores(rounded[::-1]), expected[::-1])


def test_contiguous_input_is_not_copied_in_python():
    wide = np.random.default_rng(0).normal(size=(2000, 500))
    for given in (wide, np.asfortranarray(wide), pd.DataFrame(np.asfortranarray(wide))):
        tracemalloc.start()
        limen.Classifier("naive_bayes").fit(given, np.arange(2000) % 2)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < wide.nbytes / 4


@pytest.mark.parametrize(
    "classes", [[0, 1], [7.0, -2.0], [True, False], ["ok", "fraud"], ["10", "9", "100"], [3, 20, 100], list("żzZa")]
)
def test_labels_come_back_in_kind(classes):
    labels = np.array(classes)[np.arange(60) % len(classes)]
    rows = np.eye(len(classes))[np.arange(60) % len(classes)]
    model = limen.Classifier("logistic").fit(rows, labels)
    assert model.predict(rows).tolist() == labels.tolist() and model.predict(rows).dtype == labels.dtype
    assert model.classes_.tolist() == sorted(classes)
    assert model.classes_[model.predict_proba(rows).argmax(axis=1)].tolist() == labels.tolist()


def test_scores_follow_the_positive_class_and_the_decision_function_the_second(credit):
    features, classes = credit
    model = limen.Classifier("standardize | logistic | threshold(fn_cost=5)").fit(features, classes)
    scores, decisions = model.scores(features), model.decision_function(features)
    assert model.positive_ == "bad" == model.classes_[0]
    assert roc_auc_score(classes == "bad", scores) > 0.8
    assert np.array_equal(decisions, model.report_["threshold"] - scores)
    assert np.array_equal(model.predict(features), model.classes_[(decisions > 0).astype(int)])
    assert not hasattr(limen.Classifier("svm"), "predict_proba")


def test_frames_are_matched_by_name_whatever_their_dtypes(credit):
    features, classes = credit
    features = features.assign(label=features.age > 30, age=features.age.where(features.index % 9 > 0))
    model = limen.Classifier("naive_bayes").fit(features, classes)
    expected = model.scores(features)
    others = features.iloc[:, ::-1].astype({"purpose": "category", "job": object}).assign(day=pd.Timestamp(0))
    assert np.array_equal(model.scores(others), expected)
    assert np.array_equal(model.scores(features.convert_dtypes()), expected)
    with pytest.warns(limen.LimenWarning, match="never saw `pilot`") as caught:
        model.predict(features.assign(job="pilot"))
    assert caught[0].filename == __file__


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_other_libraries_frames_are_read_as_pandas_ones_are(credit, convert):
    features, classes = credit
    present = features.index % 9 > 0
    features = features.assign(
        old=(features.age > 30).astype("boolean").where(present),
        age=features.age.astype("Int64").where(present),
        job=features.job.where(present),
        purpose=features.purpose.astype("category").where(present),
    )
    model = limen.Classifier("naive_bayes").fit(features, classes)
    expected = model.scores(features)
    assert np.array_equal(model.scores(convert(features.iloc[:, ::-1].assign(day=pd.Timestamp(0)))), expected)
    assert np.array_equal(model.scores(convert(features.assign(job=None))), model.scores(features.assign(job=None)))
    labels = convert(classes.to_frame())["class"]
    other = limen.Classifier("naive_bayes").fit(convert(features), labels)
    assert list(other.feature_names_in_) == list(features) and other.classes_.tolist() == ["bad", "good"]
    assert np.array_equal(other.scores(features.iloc[:, ::-1]), expected)
    with pytest.raises(ValueError, match="`age`"):
        model.predict(convert(features.drop(columns="age")))
    with pytest.raises(TypeError, match="'day'"):
        limen.cv(convert(features.assign(day=[[1]] * len(features))), labels, "naive_bayes")
    for recipe in ("oversample", "impute | smote"):
        more, more_labels = limen.Sampler(recipe).fit_resample(convert(features), labels)
        wanted, wanted_labels = limen.Sampler(recipe).fit_resample(features, classes)
        assert more.equals(convert(wanted)) and list(np.asarray(more_labels)) == list(wanted_labels)
        assert type(more_labels) is type(labels)


def test_polars_own_types_are_read_and_come_back():
    plain = pl.DataFrame({"kind": ["a", "b", "c"] * 100, "wide": range(300), "exact": np.arange(300) / 4})
    typed = plain.cast({"kind": pl.Enum(["z", "c", "b", "a"]), "wide": pl.Int128, "exact": pl.Decimal(9, 2)})
    model = limen.Classifier("standardize | logistic").fit(plain, y)
    assert np.array_equal(model.scores(typed), model.scores(plain))
    assert limen.Sampler().fit_resample(typed, y)[0]["kind"].dtype == typed["kind"].dtype


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("costs", ["fn_cost=1e9", "fp_cost=1e9"])
def test_the_decision_function_is_finite_where_every_row_or_none_is_predicted_positive(costs, positive):
    noise = np.random.default_rng(0).normal(size=(300, 2))
    model = limen.Classifier(f"logistic | calibrate | threshold({costs})", positive=positive).fit(noise, y)
    rows = np.r_[noise, [[1e300, 0], [-1e300, 0]]]
    scores, decisions = model.scores(rows), model.decision_function(rows)
    assert np.isinf(model.report_["threshold"]) and np.isfinite(decisions).all()
    assert np.array_equal(decisions > 0, model.predict(rows))
    assert np.array_equal(np.argsort(decisions), np.argsort(scores if positive else -scores))


def test_the_decision_function_agrees_with_the_label_of_a_row_on_the_threshold():
    score = float(limen.Classifier("logistic").fit(X, y).scores(X)[0])
    model = limen.Classifier(f"logistic | threshold(score={score!r})").fit(X, y)
    assert np.array_equal(model.decision_function(X) > 0, model.predict(X))


@pytest.mark.parametrize(
    "run",
    [
        lambda **seed: limen.Classifier("smote | svm", **seed).fit(X, y).scores(X),
        lambda **seed: limen.Sampler(**seed).fit_resample(X, y)[0],
        lambda **seed: limen.cv(X, y, "svm", folds=2, **seed).show()["score"],
        lambda **seed: limen.tune(X, y, "smote | svm(c=try(1, 2))", folds=2, **seed).fit(X, y).scores(X),
    ],
)
def test_random_state_takes_the_place_of_the_seed(run):
    assert np.array_equal(run(random_state=np.int64(3), seed=1), run(seed=3))
    assert np.array_equal(run(random_state=None), run(seed=0))
    for kind in (np.random.RandomState, np.random.default_rng):
        state = kind(5)
        first, second = run(random_state=state), run(random_state=state)
        assert np.array_equal(first, run(random_state=kind(5))) and not np.array_equal(first, second)


def test_an_ensemble_seeds_its_members_and_a_pickle_may_lack_random_state():
    members = BaggingClassifier(limen.Classifier("smote | logistic"), 2, random_state=0).fit(X, y).estimators_
    assert members[0].random_state != members[1].random_state
    del members[0].random_state
    assert pickle.loads(pickle.dumps(members[0])).fit(X, y).get_params()["random_state"] is None


def test_names_that_cannot_be_matched_get_a_warning():
    with pytest.warns(limen.LimenWarning, match="by position"):
        limen.Classifier().fit(X, y).predict(pd.DataFrame(X, columns=list("edcba")))


def test_booleans_and_objects_are_read_as_the_numbers_that_were_learnt():
    numbers = pd.DataFrame({"flag": y, "count": np.r_[np.nan, 1:300]})
    model = limen.Classifier("impute | standardize | logistic").fit(numbers, y)
    others = numbers.astype({"flag": bool, "count": "Int64"}).astype({"count": object})
    assert np.array_equal(model.scores(others), model.scores(numbers)) and model.test(others, y).report["auc"] == 1


def test_models_pickle_save_and_load(credit, tmp_path):
    features, classes = credit
    model = limen.Classifier("standardize | smote | svm | calibrate", seed=3).fit(features, classes)
    model.save(tmp_path / "model.limen")
    for copy in (pickle.loads(pickle.dumps(model)), limen.load(tmp_path / "model.limen")):
        assert np.array_equal(copy.predict_proba(features), model.predict_proba(features))
        assert np.array_equal(copy.predict(features), model.predict(features))
    limen.Classifier("logistic").fit(X, y).save(tmp_path / "model.limen")
    assert limen.load(tmp_path / "model.limen").classes_.tolist() == [0, 1]


def test_validation_tuning_and_comparison(tmp_path):
    kernel, linear = (limen.cv(X, y, recipe, folds=3) for recipe in ("svm", "logistic"))
    assert kernel.report["pooled_auc"] == pytest.approx(roc_auc_score(y, kernel.show()["score"]))
    assert pd.DataFrame(kernel.evaluate(bootstrap=50)["intervals"]).shape[1] == 3
    theirs = limen.scores(X[:, 0], y, threshold=0.5)
    comparison = limen.compare({"svm": kernel, "logistic": linear, "theirs": theirs}, fn_cost=4)
    assert comparison["pairs"]["significant"].dtype == bool and "verdict" in str(comparison)
    assert limen.roc({"perfect": limen.scores(y, y, labels=True), "svm": kernel})["best"] == "perfect"
    assert limen.pr({"svm": kernel}, plot=tmp_path / 'it"s.svg')["path"].endswith('it"s.svg')
    assert 0 < limen.bootstrap(X, y, "logistic", rounds=5, groups=np.arange(300) // 3).report["error_632"] < 0.3
    winner = limen.tune(X, y, "svm(gamma=try(100, 0.1))", folds=3)
    assert winner.recipe == "svm(gamma=0.1)" and winner.inspect()["gamma"] == 0.1
    assert winner.test(X, y).evaluate()["accuracy"] == winner.score(X, y)
    winner.plot(X, y, tmp_path / "regions.svg", axes=("x1", "x2"))
    assert (tmp_path / "regions.svg").exists() and limen.describe_step("smote")["kind"] == "sampler"


def test_it_works_in_scikit_learn_s_search_on_several_processes():
    grid = {"recipe": ["svm(gamma=100)", "logistic"]}
    assert GridSearchCV(limen.Classifier(), grid, scoring="roc_auc", n_jobs=2).fit(X, y).best_index_ == 1


def test_a_sampler_returns_what_it_was_given(credit):
    features, classes = credit
    sampler = limen.Sampler("standardize | smote")
    more, labels = sampler.fit_resample(features.astype({"job": "category"}), classes)
    assert labels.value_counts().tolist() == [700, 700] and more.job.dtype == "category"
    assert (more[:1000].astype(object) == features.astype(object)).all().all() and not more.isna().any().any()
    assert (sampler.neighbors_ >= 0).sum() == 400 and sampler.sampling_strategy_ == {"bad": 700, "good": 700}
    dense, _ = limen.Sampler("enn").fit_resample(X, y)
    sparse, _ = limen.Sampler("enn").fit_resample(scipy.sparse.csr_matrix(X), y)
    assert isinstance(sparse, scipy.sparse.csr_matrix) and np.array_equal(sparse.toarray(), dense) and len(dense) < 300
    with pytest.raises(ValueError, match="weights"):
        limen.Sampler("reweight").fit_resample(X, y)


def test_a_sampler_works_in_imbalanced_learn_s_pipeline():
    def recall(*samplers):
        return cross_val_score(make_pipeline(*samplers, LogisticRegression(C=0.01)), X, y, scoring="recall").mean()

    assert recall(limen.Sampler("smote | tomek")) > recall() + 0.3


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: limen.Classifier("svn").fit(X, y), ValueError, "did you mean `svm`"),
        (lambda: limen.Classifier(3).fit(X, y), TypeError, "a recipe is a string"),
        (lambda: limen.Classifier("svm\0").fit(X, y), ValueError, "null character"),
        (lambda: limen.Classifier().fit(X, y[1:]), ValueError, "300 rows but 299"),
        (lambda: limen.Classifier().fit(X[:3], ["a", "b", np.nan]), ValueError, "y holds nan"),
        (
            lambda: limen.Classifier().fit(X[:3], pd.Series(["a", "b", None], dtype="string")),
            ValueError,
            "y holds <NA>",
        ),
        (lambda: limen.Classifier().fit(X, y, sample_weight=[1]), ValueError, "sample_weight"),
        (lambda: limen.Classifier().fit(pd.DataFrame({"a": [1, "x"]}), [0, 1]), TypeError, "'a'"),
        (lambda: limen.Classifier().fit(pd.DataFrame({"a": [1, 2], 0: [1, 2]}), [0, 1]), TypeError, "column names"),
        (lambda: limen.Sampler("log(offset=9) | smote").fit(X, y), ValueError, "cannot change the columns"),
        (lambda: limen.Classifier().fit(pl.LazyFrame(X), y), TypeError, "cannot read a LazyFrame"),
        (lambda: limen.Classifier().fit(pa.record_batch({"a": y}), y), TypeError, "cannot read a RecordBatch"),
        (lambda: limen.Classifier(random_state=0.5).fit(X, y), ValueError, "`random_state` is 0.5"),
        (lambda: limen.Classifier(seed=-1).fit(X, y), ValueError, "`seed`"),
        (lambda: limen.Classifier("smote(ratio=1e12) | svm").fit(X, y), MemoryError, "memory limit"),
        (lambda: limen.cv(X, y, "svm", fold=3), ValueError, "did you mean `folds`"),
        (lambda: limen.cv(X, y, "svm", **{"repeats=2 folds": 3}), TypeError, "no option 'repeats=2 folds'"),
        (lambda: limen.compare({"a": 1}), TypeError, "limen.Predictions"),
        (lambda: limen.load("absent.limen"), OSError, "absent.limen"),
        (lambda: limen.load(__file__), ValueError, "not a limen model"),
        (lambda: pickle.dumps(limen.scores(y, y)), TypeError, "cannot be pickled"),
    ],
)
def test_mistakes_raise_and_print_nothing(call, error, words, capfd):
    with pytest.raises(error, match=re.escape(words)):
        call()
    assert capfd.readouterr() == ("", "")


def test_text_stays_text_in_values_printing_warnings_and_errors():
    text = '=1+1 <b>& %s%n {0} \\n "$x" \x1b[31m'
    rows, labels = pd.DataFrame({text: [text, "b"] * 5}), [text, "ok"] * 5
    model = limen.Classifier("logistic", positive=text).fit(rows, labels)
    assert model.predict(rows).tolist() == labels
    shown = [model, model.report_, repr(model.report_), model.inspect()]
    with pytest.warns(limen.LimenWarning) as caught:
        model.predict(pd.DataFrame({text: ["unseen"]}))
    shown.append(caught[0].message)
    for values, kind in [([None, "b"], ValueError), ([1, "b"], TypeError)]:
        with pytest.raises(kind) as refusal:
            model.predict(pd.DataFrame({text: values}))
        shown.append(refusal.value)
    for own in map(str, shown):
        assert "=1+1 <b>& %s%n {0} \\" in own and "\x1b" not in own


def test_ctrl_c_stops_a_long_call():
    noise = np.random.default_rng(0).normal(size=(3000, 20))
    # A process that was started in the background ignores SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        limen.cv(noise, np.arange(3000) % 2, "svm(c=100)", folds="rows")
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_any_signal_s_handler_runs_and_stops_a_call_only_by_raising(capfd):
    noise, seen = np.random.default_rng(0).normal(size=(3000, 20)), []

    def on_signal(number, _frame):
        seen.append(number)
        if number == signal.SIGUSR1:
            raise TimeoutError
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGUSR1]).start()

    old = {number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGUSR1)}
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(TimeoutError):
        limen.cv(noise, np.arange(3000) % 2, "svm(c=100)", folds="rows")
    assert [signal.signal(*pair) for pair in old.items()] == [on_signal] * 2
    assert seen == list(old) and capfd.readouterr() == ("", "")


def fitted_scores(_):
    return limen.Classifier().fit(X, y).scores(X)


def test_threads_share_a_model_and_a_forked_child_trains():
    model = limen.Classifier().fit(X, y)
    with ThreadPoolExecutor(4) as threads, multiprocessing.get_context("fork").Pool(2) as children:
        found = [*threads.map(model.scores, [X] * 8), *children.map(fitted_scores, range(2))]
    assert all(np.array_equal(scores, model.scores(X)) for scores in found)


def test_dask_gives_the_local_results():
    printed = subprocess.check_output([sys.executable, Path(__file__).parents[1] / "examples/on_dask.py"], text=True)
    assert "same search: True\nsame scores: True\nsame files: True" in printed


def test_sample_weight_acts_as_c_does_and_counts_equal_repeated_rows():
    counts = 1 + np.arange(len(y)) % 3
    repeated = np.repeat(X, counts, axis=0), np.repeat(y, counts)
    wanted = limen.Classifier("logistic(c=0.01)").fit(*repeated).scores(X)
    for roles in ({"sample_weight": counts}, {"counts": counts}):
        np.testing.assert_allclose(limen.Classifier("logistic(c=0.01)").fit(X, y, **roles).scores(X), wanted, atol=1e-3)
    counted = limen.scores(X[:, 0], y, counts=counts, threshold=0).evaluate()
    plain = limen.scores(repeated[0][:, 0], repeated[1], threshold=0).evaluate()
    assert [counted[name] for name in ("rows", "auc_low")] == pytest.approx([plain["rows"], plain["auc_low"]])
