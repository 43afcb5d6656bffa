"""Prints the table of `docs/imbalance.md` that compares learners and remedies over many tables.

python bench/remedies.py target/release/limen TABLE.csv …

Each table has two classes in a column called `class`, and the rarer is positive.
"""

import json
import statistics
import subprocess
import sys

COST = 10
LEARNERS = ("logistic", "forest(trees=100, min_rows=3)", "boost(rounds=200)")
REMEDIES = ("", "reweight | ", "undersample | ", "smote | ")
RECIPES = ["auto", *(f"impute | standardize | {remedy}{learner}" for learner in LEARNERS for remedy in REMEDIES)]


def metrics(program: str, table: str, recipe: str) -> list[float]:
    """The losses are shares of those of a model that knows only the prevalence."""
    command = f"cv d folds=5 fn_cost={COST} with {recipe} | threshold(probability={1 / (1 + COST)})"
    arguments = [program, "--json", "--set", f"table={table}", "-e", "d = load $table", "-e", command]
    values = json.loads(subprocess.run(arguments, check=True, capture_output=True).stdout.splitlines()[-1])["values"]
    brier = values["brier"] / (values["prevalence"] * (1 - values["prevalence"]))
    return [values["auc"], values["average_precision"], brier, values["expected_loss"] / values["baseline_loss"]]


def main() -> None:
    program, *tables = sys.argv[1:]
    print("| Recipe | auc | average_precision | Relative brier | Relative expected_loss |\n|---|---|---|---|---|")
    for recipe in RECIPES:
        columns = zip(*(metrics(program, table, recipe) for table in tables), strict=True)
        name = recipe.removeprefix("impute | standardize | ").replace("|", "\\|")
        print(f"| `{name}` |", *(f"{statistics.mean(column):.3f} |" for column in columns), flush=True)


if __name__ == "__main__":
    main()
