"""Times `load` beside `pandas.read_csv` on synthetic numeric CSV files: python bench/loading.py target/release/limen"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

COLUMNS = 20
RUNS = 5
# How each file formats its numbers, and the options with which pandas reads and writes it.
STYLES = {
    "6 decimals": ("%.6f", {}),
    "17 digits": ("%.17g", {}),
    "exponents": ("%.18e", {}),
    "small integers": ("%.0f", {}),
    "decimal commas": ("%.6f", {"sep": ";", "decimal": ","}),
}


def write(path: Path, megabytes: int, float_format: str, dialect: dict[str, str]) -> None:
    """A header, and then one block of rows as often as it takes."""
    values = np.random.default_rng(0).normal(0, 10, size=(5000, COLUMNS))
    table = pd.DataFrame(values).add_prefix("x").assign(label=(values[:, 0] > 20).astype(int))
    header, rows = table.to_csv(index=False, float_format=float_format, **dialect).split("\n", 1)
    path.write_text(header + "\n" + rows * round(megabytes * 1e6 / len(rows)))


def run_limen(program: str, path: Path) -> tuple[float, float, float]:
    """The whole process's seconds and peak megabytes, and the megabytes of the table at 8 bytes a cell."""
    start = time.perf_counter()
    # GNU time, in between, keeps this process's own memory out of the peak.
    command = ["/usr/bin/time", "-f", "%M", program, "--json", "-e", f"load '{path}'"]
    done = subprocess.run(command, capture_output=True, check=True)
    seconds = time.perf_counter() - start
    rows = json.loads(done.stdout)["values"]["rows"]
    return seconds, int(done.stderr) * 1024 / 1e6, rows * (COLUMNS + 1) * 8 / 1e6


def run_pandas(path: Path, dialect: dict[str, str]) -> float:
    start = time.perf_counter()
    pd.read_csv(path, **dialect)
    return time.perf_counter() - start


def main(program: str) -> None:
    print(f"pandas {pd.__version__}, {os.cpu_count()} cores, the least of {RUNS} runs")
    print("| Numbers | File | pandas | limen | Ratio | Table | limen's peak |\n|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for style, megabytes in [("6 decimals", 20), *((style, 200) for style in STYLES)]:
            float_format, dialect = STYLES[style]
            write(path, megabytes, float_format, dialect)
            runs = [(run_pandas(path, dialect), run_limen(program, path)) for _ in range(RUNS)]
            theirs, (ours, peak, table) = min(run[0] for run in runs), min(run[1] for run in runs)
            times = f"{theirs:.2f} s | {ours:.3f} s | {theirs / ours:.1f}"
            print(f"| {style} | {megabytes} MB | {times} | {table:.0f} MB | {peak:.0f} MB |")


if __name__ == "__main__":
    main(sys.argv[1])
