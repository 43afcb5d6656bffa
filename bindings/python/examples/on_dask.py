"""A search, and the scoring of arrays and Parquet files, on Dask, checked against local results. The data is synthetic.

For a real cluster, give Client its scheduler's address. Every worker needs limen, and the files' folder.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from distributed import Client, LocalCluster
from numpy.typing import NDArray
from sklearn.datasets import make_classification

import limen

COSTS = (0.1, 1, 10)
GAMMAS = (0.01, 0.1)


def recipe(c: object, gamma: object) -> str:
    return f"standardize | smote | svm(c={c}, gamma={gamma})"


# One seed gives every worker the same folds. Each takes one thread, so that they do not fight over cores.
def auc(candidate: str, X: NDArray[Any], y: NDArray[Any]) -> float:
    return float(limen.cv(X, y, candidate, folds=5, threads=1).report["auc"])


def score(rows: NDArray[Any], model: limen.Classifier) -> NDArray[Any]:
    return model.scores(rows)


# A worker streams its partition, so only the model and the paths travel.
def score_file(path: Path, model: limen.Classifier) -> Path:
    out = path.with_name(f"scores-{path.name}")
    model.predict_file(path, out, threads=1)
    return out


def scores_partitions_alike(client: Client, frame: pd.DataFrame, y: NDArray[Any]) -> bool:
    model = limen.Classifier("auto(effort=quick)").fit(frame, y)
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"part-{number}.parquet") for number in range(4)]
        for path, rows in zip(paths, np.array_split(frame.index, 4), strict=True):
            frame.loc[rows].to_parquet(path, index=False)
        scored = pd.concat(map(pd.read_parquet, client.gather(client.map(score_file, paths, model=model))))
    return np.array_equal(scored["score"], model.scores(frame))


def main() -> None:
    X, y = make_classification(2000, 10, weights=[0.9], random_state=0)
    candidates = [recipe(c, gamma) for c in COSTS for gamma in GAMMAS]
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        shared_x, shared_y = client.scatter([X, y], broadcast=True)
        aucs = client.gather(client.map(auc, candidates, X=shared_x, y=shared_y))
        model = limen.Classifier(candidates[int(np.argmax(aucs))], threads=1).fit(X, y)
        scores = np.concatenate(client.gather(client.map(score, np.array_split(X, 8), model=model)))
        same_files = scores_partitions_alike(client, pd.DataFrame(X).add_prefix("x"), y)

    local = limen.tune(X, y, recipe(f"try{COSTS}", f"try{GAMMAS}"), folds=5)
    print("best:", model.recipe)
    print(
        "same search:",
        local.recipe == model.recipe and np.allclose(aucs, local.report_["candidates"]["score"], atol=1e-3),
    )
    print("same scores:", np.array_equal(scores, local.scores(X)))
    print("same files:", same_files)


if __name__ == "__main__":
    main()
