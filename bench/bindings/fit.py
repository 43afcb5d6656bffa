"""As fit.c."""

import re
import sys
import timeit
from pathlib import Path

import numpy as np

import limen


def peak_bytes() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


table = np.fromfile(sys.argv[1]).reshape(-1, int(sys.argv[3])).T
X, y = table[:, :-1], table[:, -1].astype(int)
limen.Classifier("logistic").fit([[0], [1]], [0, 1])
timer = timeit.Timer(lambda: limen.Classifier(sys.argv[2]).fit(X, y))
Path("/proc/self/clear_refs").write_text("5")
before = peak_bytes()
first = timer.timeit(1)
print("bytes", peak_bytes() - before, "\nseconds", min(first, *timer.repeat(4, 1)))
