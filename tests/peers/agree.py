"""Compares limen with LIBSVM, scikit-learn, imbalanced-learn and LightGBM on small, awkward, synthetic problems.

pip install -r tests/peers/requirements.txt ./bindings/python
python tests/peers/agree.py --problems 3000 --seed 0

A problem is "explained" if the answers differ for a reason that is then listed, and "failed" if they differ for none.
An error, a score that is not finite and a slow call fail too. The exit status is 1 if any has failed.
"""

import argparse
import sys
import time
import traceback
import warnings
import zlib
from collections import Counter
from collections.abc import Callable

import bayes
import calibration
import evaluation
import extremes
import linear
import numpy as np
import oversamplers
import svm
import transforms
import trees
import undersamplers
from harness import Disagreement, Trial

MODULES = (svm, linear, bayes, trees, transforms, undersamplers, oversamplers, calibration, evaluation, extremes)
CHECKS: dict[str, Callable[[Trial], None]] = {
    name: check for module in MODULES for name, check in module.CHECKS.items()
}


def attempt(name: str, seed: int, case: int) -> tuple[Trial, str]:
    """The trial and its failure, if any. A problem depends on nothing but these three arguments."""
    trial = Trial(np.random.default_rng([seed, zlib.crc32(name.encode()), case]))
    try:
        CHECKS[name](trial)
    except Disagreement as disagreement:
        return trial, str(disagreement)
    except Exception:
        return trial, traceback.format_exc(limit=-3)
    return trial, ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--problems", type=int, default=3000, help="shared equally among the checks that run")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=CHECKS, metavar="CHECK", help=", ".join(CHECKS))
    parser.add_argument("--case", type=int, help="run only this problem of each check, and print its data")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    names = arguments.only or list(CHECKS)
    cases = range(-(-arguments.problems // len(names))) if arguments.case is None else [arguments.case]

    line = "{:18}{:>7}{:>8}{:>10}{:>8}{:>9}{:>14}".format
    print(line("check", "tried", "agreed", "explained", "failed", "seconds", "slowest call"))
    reasons: Counter[tuple[str, str]] = Counter()
    notes, total = [], Counter[str]()
    for name in names:
        outcomes, start, slowest = Counter[str](), time.perf_counter(), 0.0
        for case in cases:
            trial, failure = attempt(name, arguments.seed, case)
            outcomes["failed" if failure else "explained" if trial.reasons else "agreed"] += 1
            slowest = max(slowest, trial.slowest)
            if not failure:
                reasons.update((name, reason) for reason in trial.reasons)
            if failure or arguments.case is not None:
                description = trial.description(with_data=arguments.case is not None)
                notes.append(
                    f"--seed {arguments.seed} --only {name} --case {case}\n  {description}\n  {failure or 'no failure'}"
                )
        counts = (outcomes[outcome] for outcome in ("agreed", "explained", "failed"))
        print(line(name, len(cases), *counts, f"{time.perf_counter() - start:.1f}", f"{slowest:.2f}"), flush=True)
        total += outcomes
    print(line("all", total.total(), total["agreed"], total["explained"], total["failed"], "", "").rstrip(), end="\n\n")
    for (name, reason), count in sorted(reasons.items(), key=lambda item: (names.index(item[0][0]), item[0][1])):
        print(f"{name:18}{count:>7}  {reason}")
    for note in notes:
        print(f"\n{note}")
    sys.exit(1 if total["failed"] else 0)


if __name__ == "__main__":
    main()
