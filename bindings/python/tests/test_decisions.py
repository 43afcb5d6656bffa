import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import calibration, inspection, linear_model

import limen

random = np.random.default_rng(0)
FRAME = pd.DataFrame(random.normal(size=(4000, 3)), columns=["a", "b", "c"]).assign(
    amount=random.uniform(1, 30, 4000), site=random.choice(["east", "west"], 4000)
)
y = (FRAME.a + FRAME.b / 2 + random.logistic(size=4000) > 2.5).to_numpy()
TRAIN, TEST = FRAME[:2000], FRAME[2000:]


def fitted(recipe):
    return limen.Classifier(recipe, options={"features": ["a", "b", "c"]}).fit(TRAIN, y[:2000])


def test_calibration_and_gains_are_those_of_scikit_learn_and_scipy():
    model = fitted("logistic")
    scored, risks, truth = model.test(TEST, y[2000:]), model.predict_proba(TEST)[:, 1], y[2000:]
    observed, predicted = calibration.calibration_curve(truth, risks, n_bins=10, strategy="quantile")
    bins = scored.calibration()["calibration"]
    np.testing.assert_allclose([bins["prevalence"], bins["mean_probability"]], [observed, predicted])
    gains = scored.gains()
    assert gains["ks"] == pytest.approx(stats.ks_2samp(risks[truth], risks[~truth]).statistic)
    np.testing.assert_allclose(gains["gains"]["capture"], np.cumsum(truth[np.argsort(-risks)])[199::200] / truth.sum())
    flagged = risks >= 0.2
    benefit = np.mean(flagged * np.where(truth, 1, -0.25))
    assert scored.benefit(at=[0.2])["benefit"]["net_benefit"] == pytest.approx([benefit])


@pytest.mark.parametrize(("l1", "classes"), [(1, 2), (0.5, 2), (1, 3)])
def test_the_elastic_net_is_scikit_learn_s(l1, classes):
    x, labels = FRAME[["a", "b", "c"]][:500], (y + (classes - 2) * 2 * (~y & (FRAME.b < 0)))[:500]
    peer = linear_model.LogisticRegression(C=0.03, l1_ratio=l1, solver="saga", tol=1e-10, max_iter=10_000)
    model = limen.Classifier(f"logistic(c=0.03, l1={l1})").fit(x, labels)
    np.testing.assert_allclose(model.predict_proba(x), peer.fit(x, labels).predict_proba(x), atol=1e-4)
    assert 0 in model.inspect()["weights"]["weight"]


def test_importance_is_about_scikit_learn_s():
    model, x = fitted("logistic"), TEST[["a", "b", "c"]]
    model.fit(TRAIN[["a", "b", "c"]], y[:2000])
    theirs = inspection.permutation_importance(model, x, y[2000:], scoring="roc_auc", n_repeats=30, random_state=0)
    ours = model.importance(x, y[2000:], repeats=30)["importance"]
    assert list(ours["feature"]) == ["a", "b", "c"]
    np.testing.assert_allclose(ours["importance"], theirs.importances_mean, atol=0.01)


def test_columns_that_are_not_features_give_costs_and_segments():
    model = fitted("logistic | threshold(fn_cost=amount, fp_cost=2)")
    risks = model.predict_proba(TEST)[:, 1]
    assert (model.predict(TEST) == (risks * TEST.amount >= 2 * (1 - risks))).all()
    scored = model.test(TEST, y[2000:], groups=np.arange(2000) // 2)
    assert list(scored.evaluate(by="site")["by"]["rows"]) == list(TEST.site.value_counts().sort_index())
    loss = (5 * scored.report["fn"] + scored.report["fp"]) / 2000
    named = pd.DataFrame([[5, 0], [0, 1]], index=[True, False], columns=[False, True])
    for costs in ([[0, 1], [5, 0]], np.array([[0, 1], [5, 0]]), named):
        assert scored.evaluate(costs=costs)["expected_loss"] == pytest.approx(loss)


def test_a_model_is_explained_watched_and_reported(tmp_path):
    model = fitted("boost(rounds=30) | threshold(fn_cost=8)")
    by_row = model.explain(TEST)
    total = by_row["base"] + sum(by_row["by_row"][name] for name in "abc")
    np.testing.assert_allclose(total, model.scores(TEST))
    assert model.reasons(TEST, 1)["reason_1"][5] == model.explain(TEST[5:6])["contributions"]["feature"][0]
    with pytest.warns(limen.LimenWarning, match="`b` has moved"):
        model.drift(TEST.assign(b=TEST.b + 1))
    page = model.html_report(TEST, y[2000:], tmp_path / "model.html")
    assert page.html == (tmp_path / "model.html").read_text("utf-8") and "is of use" in repr(page)
    assert "By site" in page._repr_html_() and "<svg" not in page._repr_html_()
    scored = model.test(TEST, y[2000:])
    assert "Importance" not in scored.html_report().html
    scored.plot(tmp_path / "scores.svg")
    model.plot(TEST, y[2000:], tmp_path / "effect.svg", "a")
    assert "Partial dependence" in (tmp_path / "effect.svg").read_text() and (tmp_path / "scores.svg").exists()
