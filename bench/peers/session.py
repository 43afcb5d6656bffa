"""A running `limen` program that holds one table, as `d`."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from synthetic import Table


def write(table: Table, folder: Path) -> Path:
    features, classes = table
    if sparse.issparse(features):
        dump_svmlight_file(features, classes, str(path := folder / "table.libsvm"), zero_based=False)
    else:
        pd.DataFrame(features).add_prefix("x").assign(label=classes).to_csv(path := folder / "table.csv", index=False)
    return path


class Session:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process

    def ask(self, command: str) -> Any:
        """The values of the command's report."""
        assert self.process.stdin and self.process.stdout
        print(command, file=self.process.stdin, flush=True)
        report = json.loads(self.process.stdout.readline())
        if "error" in report:
            raise RuntimeError(f"{command}: {report['error']}")
        return report["values"]

    def peak_megabytes(self) -> float:
        """Linux's high-water mark, which includes the table."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


@contextmanager
def started(program: str, table: Path, simd: str) -> Iterator[Session]:
    pipe, settings = subprocess.PIPE, {**os.environ, "LIMEN_SIMD": simd}
    with subprocess.Popen([program, "--json"], stdin=pipe, stdout=pipe, env=settings, text=True) as process:
        session = Session(process)
        session.ask(f"d = load '{table}'")
        yield session
