"""Runs each verb on large synthetic tables in ever less address space. It may refuse, but must never die.

python fuzz/squeeze.py target/release/limen [--caps 100 150 …] [--only TABLE]
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

RANDOM = random.Random(0)
WORK = """m = fit d with {learner}
inspect m
save m m.limen
m = load m.limen
p = predict m d
evaluate p
show p limit=all
save p p.csv
describe d
a, b = split d
r = resample d with oversample(ratio=1.5)
t = transform m d
save d saved.arff
q = cv d folds=3 with {learner}
c = fit d with {learner} | calibrate(folds=2)
compare p q
explain m d row=1
drift m d
bootstrap d rounds=2 with {learner}"""
TWO_CLASSES = """roc p q plot=roc.svg
pr p
evaluate p bootstrap=3
evaluate p top=9 by=class
gains p
fit d with standardize | smote | {learner} | threshold(fn_cost=3, folds=2)"""
DATED_RECIPE = "dates | quantile | words | logistic"
DATED_WORK = """f = filter d where amount > 9 and shop != s1
save d saved.parquet
e = load saved.parquet
fit d with words(ngrams=2, tfidf=true) | logistic"""
TREE_WORK = """t = fit d with tree
inspect t
f = fit d with average(forest(trees=6), lda, bag(undersample | tree, members=2))
save f f.limen
f = load f.limen"""
TWO_FEATURES = """resample d with enn
plot d out=rows.svg
plot m d out=regions.svg
plot m d x=x out=effect.svg
plot p out=scores.svg
calibration p
benefit p
predict m d reasons=2
explain m d
importance m d repeats=1
fit d with logistic(firth=true)
fit d with logistic(l1=1)
report m d out=page.html"""


def two(row: int) -> str:
    return "yes" if row % 9 == 0 else "no"


def numbers(count: int) -> str:
    return ",".join(f"{RANDOM.random():.6f}" for _ in range(count))


def named_row(row: int) -> str:
    return f"name {row},{row % 7},{two(row)}"


def dated_row(row: int) -> str:
    note = " ".join(f"word{RANDOM.randrange(20_000)}" for _ in range(8))
    return f"L{row},2025-{1 + row % 12:02}-{1 + row % 28:02},${row / 7:.2f},s{row % 30_000},{note},{two(row)}"


def sparse_row(row: int) -> str:
    return two(row) + "".join(f" {index}:1" for index in RANDOM.sample(range(1, 200_000), 30))


# The header, the number of rows, how to make one, the options of `load`, the learner and further commands.
TABLES: dict[str, tuple[str, int, Callable[[int], str], str, str, str]] = {
    "tall": ("x,y,class", 600_000, lambda row: f"{numbers(2)},{two(row)}", "", "logistic", TWO_FEATURES),
    "wide": ("", 2000, lambda row: f"{numbers(1500)},{two(row)}", "label=1501", "least_squares", "describe d k=3"),
    "named": ("n,x,class", 300_000, named_row, "categorical=[n]", "naive_bayes", "fit d with target_encode | logistic"),
    "dated": ("loan_id,day,amount,shop,note,class", 150_000, dated_row, "time=day", DATED_RECIPE, DATED_WORK),
    "trees": ("", 150_000, lambda row: f"{numbers(8)},{two(row)}", "label=9", "boost(rounds=3)", TREE_WORK),
    "sparse": ("", 30_000, sparse_row, "", "linear_svm", "fit d with gaussian(centers=5) | logistic"),
    "classes": ("x,class", 10_000, lambda row: f"{numbers(1)},c{row % 200}", "", "svm", "fit d with naive_bayes"),
    "kernel": (
        "",
        9000,
        lambda row: f"{numbers(40)},{two(row)}",
        "label=41",
        "svm",
        "fit d with poly | perceptron(epochs=1)",
    ),
}


def run(program: Path, folder: str, commands: list[str], megabytes: int) -> Counter[str]:
    shell = f'ulimit -v {megabytes << 10}; exec "$0" --json --keep-going --threads 2'
    script = "\n".join(commands)
    done = subprocess.run(["sh", "-c", shell, program], input=script, cwd=folder, capture_output=True, text=True)
    errors = [json.loads(line).get("error", "") if '"error"' in line[:40] else "" for line in done.stdout.splitlines()]
    counts = Counter("refused" if "memory" in error else "skipped" if error else "ran" for error in errors)
    if done.returncode not in (0, 1) or any("an internal error in limen" in error for error in errors):
        print(f"  DIED in `{commands[min(len(errors), len(commands) - 1)]}`: {done.stderr[:1500]}")
        counts["died"] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=lambda path: Path(path).resolve())
    parser.add_argument("--caps", type=int, nargs="+", default=[260, 300, 350, 400, 460, 530, 620], help="in MB")
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    arguments, total = parser.parse_args(), Counter[str]()
    for name in arguments.only:
        header, rows, row, options, learner, further = TABLES[name]
        work = [WORK, further] if name == "classes" else [WORK, further, TWO_CLASSES]
        commands = [f"d = load table.txt {options}", *"\n".join(work).format(learner=learner).splitlines()]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "table.txt").write_text("\n".join([header, *map(row, range(rows))]))
            for megabytes in arguments.caps:
                total += (counts := run(arguments.program, folder, commands, megabytes))
                print(f"{name}, {megabytes} MB: {dict(counts)}", flush=True)
    print(dict(total))
    sys.exit(total["died"] > 0)


if __name__ == "__main__":
    main()
