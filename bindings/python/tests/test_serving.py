"""Models that leave limen or enter it, and the scoring of files and of single rows. The data is synthetic."""

import json
import warnings

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
import scipy.sparse

import limen

WORDS = ["free", "win", "ÉCOLE", "école", "a", "你好", "straße", "İstanbul", "x_y", "don't", "2024", "the", "end!"]
pytestmark = pytest.mark.filterwarnings("ignore::limen.LimenWarning")


def table(seed, classes):
    random, rows = np.random.default_rng(seed), 400
    y = random.choice(classes, rows, p=np.arange(classes, 0, -1) / sum(range(classes + 1)))
    frame = pd.DataFrame(
        {
            "size": np.where(random.random(rows) < 0.1, np.nan, random.lognormal(y / 2).round(2)),
            # Single precision would merge these.
            "close": 1e6 + (y % 2 + random.normal(size=rows)).round(1) / 1000,
            "amount": random.integers(1, 5 + 2 * y).astype(float),
            "kind": [random.choice([*"xyz", *"uvwq"[own] * 3, None, f"new{seed}"]) for own in y],
            "shop": [f"s{own}" for own in random.integers(0, 90, rows) + 5 * y],
            "note": [" ".join(random.choice(WORDS[3 * own :], random.integers(0, 9))) or None for own in y],
            "day": pd.to_datetime(random.integers(-(10**8), 2 * 10**9, rows), unit="s"),
        }
    )
    return frame, np.array(["ok", "late", "fraud", "lost"])[y]


def served(model, frame, path):
    model.save(path)
    onnx.checker.check_model(path, full_check=True)
    assert onnx.load(path).ir_version >= 12
    session = onnxruntime.InferenceSession(path)
    frame = frame.assign(day=(frame.day - pd.Timestamp(0)).dt.total_seconds())
    columns = {own.name: frame[own.name].fillna("" if "string" in own.type else np.nan) for own in session.get_inputs()}
    results = session.run(None, {name: column.to_numpy()[:, None] for name, column in columns.items()})
    classes = json.loads(session.get_modelmeta().custom_metadata_map["classes"])
    return dict(zip([own.name for own in session.get_outputs()], results, strict=True)), classes


OF_ANY = [
    "auto(effort=quick)",
    "boost",
    "forest(trees=30, extra=true)",
    "target_encode | tree | calibrate(method=isotonic)",
    "impute | quantile | mlp(hidden=8)",
    "impute | standardize | smote | logistic",
    "impute | standardize(robust=true) | svm | calibrate",
    "impute | minmax | svm(kernel=poly, multiclass=ovr)",
    "impute | log | standardize | lda",
    "impute | standardize | poly | linear_svm | calibrate",
    "impute | standardize | gaussian(centers=9) | least_squares",
    "impute | standardize | bag(perceptron, members=3)",
    "stack(boost(rounds=9), impute | standardize | logistic)",
    "average(forest(trees=5), undersample | boost(rounds=9))",
    "dates(parts=[year, month, day, weekday, hour]) | impute | words(ngrams=2, tfidf=true) | standardize | logistic",
]
OF_TWO = ["boost | threshold(fn_cost=5)", "boost | threshold(fn_cost=amount, fp_cost=2)", "impute | one_class_svm"]
OF_FOUR = ["boost | threshold(costs=[0, 1, 1, 1, 4, 0, 4, 4, 1, 2, 0, 3, 9, 9, 9, 0])"]


@pytest.mark.parametrize(
    ("classes", "recipe"), [*((2, own) for own in OF_ANY + OF_TWO), *((4, own) for own in OF_ANY + OF_FOUR)]
)
def test_onnx_runtime_gives_limen_s_results_on_every_row(classes, recipe, tmp_path):
    (train, y), (new, _) = table(1, classes), table(2, classes)
    has_text = "words" in recipe or "auto" in recipe
    options = {"categorical": ["kind", "shop"], "text" if has_text else "ignore": ["note"]}
    model, frame = limen.Classifier(recipe, options=options).fit(train, y), pd.concat([train, new])
    outputs, names = served(model, frame, tmp_path / "model.onnx")
    order = [names.index(name) for name in model.classes_]
    scores = outputs["score"].ravel() if classes == 2 else outputs["score"][:, order]
    np.testing.assert_allclose(scores, model.scores(frame), rtol=1e-4, atol=1e-4)
    np.testing.assert_array_equal(outputs["label"], model.predict(frame))
    assert ("probabilities" in outputs) == hasattr(model, "predict_proba")
    if "probabilities" in outputs:
        np.testing.assert_allclose(outputs["probabilities"][:, order], model.predict_proba(frame), atol=1e-4)


def test_a_row_that_limen_refuses_gets_no_result_from_onnx(tmp_path):
    frame, y = table(1, 2)
    model = limen.Classifier("logistic", options={"features": ["amount"]}).fit(frame, y)
    outputs, _ = served(model, frame[:3].assign(amount=[np.nan, 1, np.inf]), tmp_path / "model.onnx")
    assert list(outputs["label"] == "") == list(np.isnan(outputs["score"].ravel())) == [True, False, True]


@pytest.mark.parametrize("classes", [2, 3])
def test_a_few_wide_sparse_rows_score_as_they_do_among_many(classes):
    X, y = scipy.sparse.random_array((90, 2000), density=0.01, format="csr", rng=0), np.arange(90) % classes
    model = limen.Classifier("logistic").fit(X, y)
    for method in (model.predict, model.scores, model.predict_proba, model.decision_function):
        for rows in ([5], [9, 2, 4]):
            for few in (X[rows], X[rows].tocsc()):
                np.testing.assert_array_equal(method(few), method(X)[rows])
    with pytest.raises(ValueError, match="row 1"):
        model.predict(X[[0]] * np.inf)


def test_a_model_goes_to_libsvm_s_format_and_back(tmp_path):
    X = np.random.default_rng(0).normal(size=(60, 3))
    model = limen.Classifier("svm | calibrate").fit(X, (X[:, 0] > 0.5).astype(int))
    model.save(tmp_path / "model", format="libsvm")
    np.testing.assert_allclose(limen.load(tmp_path / "model").predict_proba(X), model.predict_proba(X), atol=1e-4)


def test_a_file_is_scored_into_another(tmp_path):
    frame, y = table(1, 2)
    model = limen.Classifier("boost", options={"features": ["size", "kind"]}).fit(frame, y)
    frame.to_parquet(tmp_path / "in.parquet")
    with warnings.catch_warnings(action="error"):
        assert model.predict_file(tmp_path / "in.parquet", tmp_path / "out.parquet", keep=["amount"])["rows"] == 400
    written = pd.read_parquet(tmp_path / "out.parquet")
    assert np.array_equal(written.score, model.scores(frame)) and written.amount.equals(frame.amount)
