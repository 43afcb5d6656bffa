"""What limen and its peers are each asked to do, and one metric on which their answers must agree."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import catboost
import lightgbm
import numpy as np
import sklearnex.ensemble
import sklearnex.linear_model
import sklearnex.neighbors
import sklearnex.svm
import synthetic
from imblearn.over_sampling import ADASYN, SMOTE
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import EditedNearestNeighbours, TomekLinks
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import BaggingClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier
from synthetic import Table

Peer = Callable[[Any, Any], Any]
SvmFactory = Callable[..., Any]


@dataclass
class Workload:
    name: str
    rows: int
    table: Callable[[int], Table]
    command: str
    # Each takes the features and the classes. Those named for oneDAL get the features in single precision.
    # A job with no peer is only timed.
    peers: dict[str, Peer]
    # The name of a value in limen's report, and the same metric from the first peer's result and the table.
    metric: tuple[str, Callable[[Any, Any, Any], float]]
    # Untimed commands before the timed one, and after it to report the metric.
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    # Whether what a peer returns is the work to be timed.
    is_staged: bool = False


SUPPORT = ("support_vectors", lambda model, x, y: len(model.support_))
ACCURACY = ("accuracy", lambda model, x, y: model.score(x, y))
AUC = ("auc", lambda model, x, y: roc_auc_score(y, model.decision_function(x)))
EVALUATE = ["p = predict m d", "evaluate p"]
SVMS: dict[str, SvmFactory] = {
    "LIBSVM": partial(SVC, cache_size=1024),
    "oneDAL": partial(sklearnex.svm.SVC, cache_size=1024),
}
LIBSVM = {"LIBSVM": SVMS["LIBSVM"]}


def svm(name: str, rows: int, table: Callable[[int], Table], svms: dict[str, SvmFactory], **given: Any) -> Workload:
    options = ", ".join(f"{option.lower()}={value}" for option, value in given.items())
    peers = {peer: make_svm(**given).fit for peer, make_svm in svms.items()}
    return Workload(name, rows, table, f"m = fit d with svm({options})", peers, SUPPORT)


def predict(name: str, fit: Workload) -> Workload:
    def staged(train: Peer) -> Peer:
        return lambda x, y: partial(train(x, y).predict, x)

    peers = {peer: staged(train) for peer, train in fit.peers.items()}
    metric = ("accuracy", lambda labels, x, y: float(np.mean(labels == y)))
    return Workload(name, fit.rows, fit.table, EVALUATE[0], peers, metric, [fit.command], EVALUATE[1:], is_staged=True)


def predict_tenth(name: str, fit: Workload) -> Workload:
    def staged(train: Peer) -> Peer:
        return lambda x, y: partial(train(x, y).predict, x[: len(y) // 10])

    peers = {peer: staged(train) for peer, train in fit.peers.items()}
    metric = ("accuracy", lambda labels, x, y: float(np.mean(labels == y[: len(labels)])))
    before = [fit.command, "rest, tenth = split d test=0.1"]
    return Workload(name, fit.rows, fit.table, "p = predict m tenth", peers, metric, before, EVALUATE[1:], True)


def tune(name: str, rows: int, table: Callable[[int], Table], steps: dict[str, Any]) -> Workload:
    c, gamma = (0.3, 1, 3, 10, 30), (0.003, 0.01, 0.03)

    def search(make_svm: SvmFactory) -> Any:
        pipeline, grid = make_pipeline(*steps.values(), make_svm()), {"svc__C": c, "svc__gamma": gamma}
        return GridSearchCV(pipeline, grid, scoring="roc_auc", cv=5, n_jobs=-1).fit

    recipe = " | ".join([*steps, f"svm(c=try{c}, gamma=try{gamma})"])
    peers = {peer: search(make_svm) for peer, make_svm in SVMS.items()}
    metric = ("best_score", lambda found, x, y: found.best_score_)
    return Workload(name, rows, table, f"m = tune d metric=auc folds=5 with {recipe}", peers, metric)


def learner(name: str, rows: int, table: Callable[[int], Table], step: str, metric: Any, **models: Any) -> Workload:
    peers = {peer.replace("_", "-"): model.fit for peer, model in models.items()}
    return Workload(name, rows, table, f"m = fit d with {step}", peers, metric, after=EVALUATE)


def plain(step: str, rows: int, **models: Any) -> Workload:
    return learner(f"`{step}`, 20 columns", rows, some, step, ACCURACY, **models)


def boost(shape: str, rows: int, table: Callable[[int], Table]) -> Workload:
    step = "boost(rounds=200, rate=0.1, leaves=31, min_rows=20, penalty=1, row_share=1, column_share=1)"
    peers = {
        "LightGBM": lightgbm.LGBMClassifier(n_estimators=200, reg_lambda=1, verbose=-1),
        "scikit_learn": HistGradientBoostingClassifier(max_iter=200, l2_regularization=1, early_stopping=False),
    }
    return learner(f"`boost`, {shape}", rows, table, step, ACCURACY, **peers)


def explain(name: str, fit: Workload) -> Workload:
    """limen keeps only each row's three largest contributions, but computes them all."""

    def staged(x: Any, y: Any) -> Any:
        return partial(fit.peers["LightGBM"](x, y).predict, x, pred_contrib=True)

    metric = ("auc", lambda contributions, x, y: roc_auc_score(y, contributions.sum(axis=1)))
    command = f"{EVALUATE[0]} reasons=3"
    return Workload(name, fit.rows, fit.table, command, {"LightGBM": staged}, metric, [fit.command], EVALUATE[1:], True)


def sampler(step: str, shape: str, rows: int, table: Callable[[int], Table], **methods: Any) -> Workload:
    peers = {peer.replace("_", "-"): method.fit_resample for peer, method in methods.items()}
    metric = ("rows", lambda resampled, x, y: len(resampled[1]))
    return Workload(f"`{step}`, {shape}", rows, table, f"r = resample d with {step}", peers, metric)


def neighbors(k: int) -> Any:
    return sklearnex.neighbors.NearestNeighbors(n_neighbors=k + 1)


credit, documents, raw_credit = synthetic.credit, synthetic.documents, partial(synthetic.credit, scaled=False)
few, some, many = (partial(synthetic.clusters, columns=columns) for columns in (8, 20, 500))
ten_classes = partial(some, classes=10)
on_credit = svm("`svm`, credit", 10_000, credit, SVMS, C=1, gamma=0.01)
on_ten = svm("`svm`, 20 columns, 10 classes", 20_000, ten_classes, SVMS, C=10, gamma=0.05)
on_many = svm("`svm`, 500 columns", 10_000, many, SVMS, C=10, gamma=0.002)
edited = partial(EditedNearestNeighbours, kind_sel="mode", n_jobs=-1)
calibrated = {
    peer: CalibratedClassifierCV(make_svm(gamma=0.01), ensemble=False, n_jobs=-1) for peer, make_svm in SVMS.items()
}
CALIBRATED = ("auc", lambda model, x, y: roc_auc_score(y, model.predict_proba(x)[:, 1]))
exact = {"tol": 1e-6, "max_iter": 1000}

WORKLOADS = [
    on_credit,
    on_ten,
    on_many,
    svm("`svm`, 20 columns", 20_000, some, SVMS, C=10, gamma=0.05),
    svm("`svm`, unscaled credit", 3000, raw_credit, LIBSVM, C=1, gamma=1e-6),
    svm("`svm`, C = 10,000", 3000, some, LIBSVM, C=10_000, gamma=0.005),
    svm("`svm`, cubic kernel", 5000, some, LIBSVM, kernel="poly", gamma=0.05, coef0=1),
    svm("`svm`, documents", 3000, documents, LIBSVM, C=10, gamma=0.5),
    predict("`predict`, credit", on_credit),
    predict("`predict`, 10 classes", on_ten),
    predict("`predict`, 500 columns", on_many),
    predict_tenth("`predict` of a tenth, credit", on_credit),
    tune("`tune`, credit", 3000, credit, {}),
    tune("`tune` with `smote`", 2000, raw_credit, {"standardize": StandardScaler(), "smote": SMOTE(random_state=0)}),
    learner("`svm` and `calibrate`", 5000, credit, "svm(gamma=0.01) | calibrate", CALIBRATED, **calibrated),
    learner(
        "`logistic`, credit",
        20_000,
        credit,
        "logistic",
        AUC,
        scikit_learn=LogisticRegression(solver="newton-cholesky", **exact),
        lbfgs=LogisticRegression(**exact),
        oneDAL=sklearnex.linear_model.LogisticRegression(**exact),
    ),
    learner("`linear_svm`, documents", 50_000, documents, "linear_svm", AUC, LIBLINEAR=LinearSVC(dual=True, tol=1e-2)),
    learner(
        "`mlp`, 10 classes",
        10_000,
        ten_classes,
        "mlp(hidden=64, epochs=30)",
        ACCURACY,
        scikit_learn=MLPClassifier(64, learning_rate_init=0.003, max_iter=30, random_state=0),
    ),
    plain("least_squares", 100_000, scikit_learn=RidgeClassifier(alpha=0)),
    plain("lda", 100_000, scikit_learn=LinearDiscriminantAnalysis(solver="lsqr")),
    plain("naive_bayes", 100_000, scikit_learn=GaussianNB()),
    predict("`predict` by `knn`, 20 columns", plain("knn", 20_000, oneDAL=sklearnex.neighbors.KNeighborsClassifier())),
    plain("perceptron", 10_000),
    plain("potential", 5000),
    plain("rbf_network", 20_000),
    plain("one_class_svm", 10_000),
    plain("tree", 20_000, scikit_learn=DecisionTreeClassifier(random_state=0)),
    boost("credit", 10_000, credit),
    boost("20 columns", 100_000, some),
    predict("`predict` by `boost`, 20 columns", boost("20 columns", 100_000, some)),
    explain("`explain`, 200 trees", boost("20 columns", 20_000, some)),
    learner(
        "`forest`, 20 columns",
        20_000,
        some,
        "forest(trees=100)",
        ACCURACY,
        scikit_learn=RandomForestClassifier(n_jobs=-1, random_state=0),
        oneDAL=sklearnex.ensemble.RandomForestClassifier(n_jobs=-1, random_state=0),
    ),
    plain("bag(tree)", 10_000, scikit_learn=BaggingClassifier(n_estimators=25, n_jobs=-1, random_state=0)),
    plain("stack(logistic, forest)", 5000),
    plain("auto", 10_000, CatBoost=catboost.CatBoostClassifier(verbose=False, allow_writing_files=False)),
    sampler("smote", "8 columns", 50_000, few, imbalanced_learn=SMOTE(), oneDAL=SMOTE(k_neighbors=neighbors(5))),
    sampler("adasyn", "credit", 10_000, credit, imbalanced_learn=ADASYN(), oneDAL=ADASYN(n_neighbors=neighbors(5))),
    sampler("enn", "credit", 10_000, credit, imbalanced_learn=edited(), oneDAL=edited(n_neighbors=neighbors(3))),
    sampler("tomek", "500 columns", 10_000, many, imbalanced_learn=TomekLinks(n_jobs=-1)),
    Workload(
        "`evaluate`",
        1_000_000,
        synthetic.scores,
        "evaluate p",
        {"scikit-learn": lambda x, y: roc_auc_score(y, x[:, 0])},
        ("auc", lambda auc, x, y: auc),
        ["p = scores d column=x0"],
    ),
]
