"""Times limen beside its peers on synthetic tables, and prints a Markdown table. It needs Linux on x86-64.

pip install -r bench/peers/requirements.txt
python bench/peers/compare.py target/release/limen
"""

import argparse
import math
import os
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import session
from synthetic import Table
from workloads import WORKLOADS, Workload

# The fraction by which the metrics may differ. Folds, random draws and stopping rules all do.
AGREEMENT = 0.05


def best_time(work: Callable[[], Any]) -> tuple[float, Any]:
    """The shortest of five runs, or as many as begin within two seconds; and the last result."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 2:
        time.sleep(0.1)  # Threads that spin after earlier work would take a core.
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def run_limen(workload: Workload, program: str, path: Path, simd: str = "") -> tuple[float, float, float]:
    """Its seconds, its peak megabytes and its metric."""
    with session.started(program, path, simd) as limen:
        for command in workload.before:
            limen.ask(command)
        seconds, values = best_time(partial(limen.ask, workload.command))
        peak = limen.peak_megabytes()
        for command in workload.after:
            values = limen.ask(command)
        return seconds, peak, values[workload.metric[0]]


def run_peers(workload: Workload, table: Table) -> tuple[float, str, float]:
    """The fastest one's seconds and name, and the first one's metric."""
    fastest, results = (math.inf, ""), []
    for name, peer in workload.peers.items():
        features = table[0].astype("float32") if name == "oneDAL" else table[0]
        work = partial(peer, features, table[1])
        seconds, result = best_time(work() if workload.is_staged else work)
        fastest = min(fastest, (seconds, name))
        results.append(result)
    return *fastest, workload.metric[1](results[0], *table)


def print_line(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("jobs", nargs="*", help="run only those whose names have one of these texts")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the rows")
    parser.add_argument("--alone", action="store_true", help="time only limen, at its best instruction set")
    arguments = parser.parse_intermixed_args()
    warnings.simplefilter("ignore")
    os.environ["PYTHONWARNINGS"] = "ignore"

    heads = ["Job", "Rows", "limen", "Peak"] + ([] if arguments.alone else ["AVX2 only", "Fastest peer", "Ratio"])
    print_line(*heads)
    print_line(*["---"] * len(heads))
    disagreements = []
    for workload in WORKLOADS:
        if arguments.jobs and not any(text in workload.name for text in arguments.jobs):
            continue
        table = workload.table(rows := round(workload.rows * arguments.scale))
        with tempfile.TemporaryDirectory() as folder:
            path = session.write(table, Path(folder))
            seconds, peak, ours = run_limen(workload, arguments.program, path)
            cells = [workload.name, f"{rows:,}", f"{seconds:.3g} s", f"{peak:.0f} MB"]
            if not arguments.alone:
                cells.append(f"{run_limen(workload, arguments.program, path, 'avx2')[0]:.3g} s")
            if not arguments.alone and workload.peers:
                peer_seconds, name, theirs = run_peers(workload, table)
                cells += [f"{peer_seconds:.3g} s, {name}", f"{peer_seconds / seconds:.1f}"]
                if not math.isclose(ours, theirs, rel_tol=AGREEMENT):
                    disagreements.append(f"{workload.name}: {workload.metric[0]} is {ours}, and the peer's {theirs}")
        print_line(*cells, *[""] * (len(heads) - len(cells)))
    sys.exit("\n".join(disagreements) or None)


if __name__ == "__main__":
    main()
