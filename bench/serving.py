"""Times scoring large files and one sparse row, on synthetic data: python bench/serving.py target/release/limen"""

import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse
from sklearn.linear_model import LogisticRegression

import limen

BLOCK, REPEATS = 50_000, 100


def table() -> pd.DataFrame:
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.normal(size=(BLOCK, 20)).round(6)).add_prefix("x")
    is_bad = rows.x0 + rows.x1 * rows.x2 + random.normal(size=BLOCK) > 2.5
    return rows.assign(region=random.choice(["east", "west", "north"], BLOCK), label=np.where(is_bad, "bad", "good"))


def time_files(program: str, folder: Path) -> None:
    rows = table()
    header, block = rows.to_csv(index=False).split("\n", 1)
    (folder / "rows.csv").write_text(header + "\n" + block * REPEATS)
    pd.concat([rows] * REPEATS).to_parquet(folder / "rows.parquet", index=False)
    print(f"{BLOCK * REPEATS:,} rows, {len(block) * REPEATS / 1e6:.0f} MB as CSV")
    print("| Model | Format | Time | Peak memory |\n|---|---|---|---|")
    for recipe in ("logistic", "boost"):
        limen.Classifier(recipe).fit(rows.drop(columns="label"), rows.label).save(folder / "model.limen")
        for extension in ("csv", "parquet"):
            script = f"m = load model.limen\npredict m 'rows.{extension}' out='scores.{extension}'"
            start = time.perf_counter()
            # GNU time, in between, keeps this process's own memory out of the peak.
            command = ["/usr/bin/time", "-f", "%M", program, "--json", "-e", script]
            peak = int(subprocess.run(command, cwd=folder, capture_output=True, check=True).stderr) * 1024 / 1e6
            print(f"| `{recipe}` | {extension} | {time.perf_counter() - start:.1f} s | {peak:.0f} MB |")


def time_one_row(columns: int) -> None:
    X = scipy.sparse.random_array((2000, columns), density=30 / columns, format="csr", rng=0)
    y, row = np.arange(2000) % 2, X[[7]]
    for model in (limen.Classifier("logistic").fit(X, y), LogisticRegression().fit(X, y)):
        runs = timeit.repeat("model.predict_proba(row)", number=200, globals={"model": model, "row": row})
        print(f"{columns:,} columns, {type(model).__name__}: {min(runs) / 200 * 1e6:.0f} µs")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for width in (1000, 100_000, 1_000_000):
        time_one_row(width)
    with tempfile.TemporaryDirectory() as scratch:
        time_files(str(Path(sys.argv[1]).resolve()), Path(scratch))
