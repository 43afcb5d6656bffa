"""What each binding adds to a fit, in time and in copies of the data:   python bench/bindings/run.py letter.csv

The table is numbers with the classes last. limen must be installed in every host, and e1071 and kernlab in R.
"""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

HERE = Path(__file__).parent
# The second is so cheap that neither its noise nor its memory hides what a binding adds.
RECIPES = ("standardize | svm", "naive_bayes")
ROUNDS = 12


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def measure(command: list[str | Path]) -> dict[str, float]:
    return {name: float(value) for name, value in map(str.split, output_of(*command).splitlines())}


def main(path: str, scratch: Path) -> None:
    table = pd.read_csv(path)
    table[table.columns[-1]] = table.iloc[:, -1].factorize()[0]
    table.to_numpy(float).T.tofile(scratch / "table")
    rows, columns = len(table), table.shape[1] - 1
    flags = shlex.split(output_of("pkg-config", "--cflags", "--libs", "limen"))
    output_of("cc", "-O2", HERE / "fit.c", *flags, "-o", scratch / "fit")
    for recipe in RECIPES:
        job: list[str | Path] = [scratch / "table", recipe, str(rows), str(columns)]
        hosts: dict[str, list[str | Path]] = {
            "C": [scratch / "fit", *job],
            "R": ["Rscript", HERE / "fit.R", *job],
            "R, formula": ["Rscript", HERE / "fit.R", *job, "formula"],
            "Octave": ["octave-cli", "--no-history", HERE / "fit.m", *job],
            "Python": [sys.executable, HERE / "fit.py", *job],
        }
        # The hosts take turns, so that a busy spell does not fall on one.
        runs = [{"host": name, **measure(command)} for _ in range(ROUNDS) for name, command in hosts.items()]
        if recipe == RECIPES[0]:
            runs += [{"host": peer, **measure([*hosts["R"], peer])} for peer in ("e1071", "kernlab")]
        best = pd.DataFrame(runs).groupby("host", sort=False).min()
        best["more_ms"] = 1000 * (best["seconds"] - best["seconds"]["C"])
        best["more_copies"] = (best["bytes"] - best["bytes"]["C"]) / (8 * rows * columns)
        print(recipe, best.to_string(na_rep="", float_format="{:.3g}".format), sep="\n", end="\n\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(folder))
