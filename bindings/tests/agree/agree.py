"""As agree.c, with pandas' reader."""

import sys

import pandas as pd

import limen

table, recipe, out, *others = sys.argv[1:]
rows = pd.read_csv(table, float_precision="round_trip")
own = limen.Classifier(recipe).fit(rows.drop(columns="class"), rows["class"])
own.save(out)
for model in [own, *map(limen.load, others)]:
    print(*model.scores(rows), sep="\n")
