"""All the hosts at once, as bindings/tests/run has installed them: they agree, and their guides run."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
COMPILERS = {".c": ["cc", "-std=c99"], ".cpp": ["c++", "-std=c++17"]}
INTERPRETERS = {".R": ["Rscript"], ".m": ["octave-cli", "--norc", "--no-history"], ".py": [sys.executable]}


def run(command, folder):
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def command_for(source, folder):
    if source.suffix in INTERPRETERS:
        return [*INTERPRETERS[source.suffix], source]
    flags = shlex.split(run(["pkg-config", "--cflags", "--libs", "limen"], folder))
    program = folder / source.name.replace(".", "-")
    run([*COMPILERS[source.suffix], "-Wall", "-Wextra", "-Werror", source, *flags, "-o", program], folder)
    return [program]


def in_host(command):
    return lambda arguments, folder: np.array(run([*command, *arguments], folder).split(), float)


def in_program(arguments, folder):
    table, recipe, out, *others = arguments
    lines = [f"rows = load '{table}'", f"model = fit rows with {recipe}", f"save model '{out}'"]
    for load in [[], *([f"model = load '{path}'"] for path in others)]:
        lines += [*load, "scored = predict model rows", "show scored limit=all"]
    reports = map(json.loads, run(["limen", "--json", "-e", "\n".join(lines)], folder).splitlines())
    return np.concatenate([report["tables"]["rows"]["score"] for report in reports if report["command"] == "show"])


@pytest.mark.parametrize(
    ("table", "rows", "recipe"),
    [
        ("german_credit.csv", 1000, "standardize | smote | svm | threshold(fn_cost=10)"),
        ("yeast4.csv", 1484, "standardize | undersample | mlp | calibrate"),
    ],
)
def test_all_give_the_same_bits_from_their_own_models_and_from_each_other_s(table, rows, recipe, tmp_path):
    sources = (ROOT / "bindings/tests/agree").glob("agree.*")
    hosts = {source.suffix[1:]: in_host(command_for(source, tmp_path)) for source in sources} | {"program": in_program}
    assert len(hosts) == 6
    start, saved = [ROOT / "examples/data" / table, recipe], [f"{name}.limen" for name in hosts]
    own = [host([*start, path], tmp_path) for host, path in zip(hosts.values(), saved, strict=True)]
    assert len(own[0]) == rows and len(set(own[0])) > rows / 2
    np.testing.assert_array_equal(own, [own[0]] * 6)
    for name, host in hosts.items():
        np.testing.assert_array_equal(host([*start, "again.limen", *saved], tmp_path), np.tile(own[0], 7), name)


@pytest.mark.parametrize(
    ("language", "suffix"), [("c", ".c"), ("cpp", ".cpp"), ("r", ".R"), ("matlab", ".m"), ("python", ".py")]
)
def test_a_guide_s_code_runs_and_prints_what_the_guide_shows(language, suffix, tmp_path):
    page = (ROOT / f"docs/{language}.md").read_text(encoding="utf-8")
    code, shown = ("".join(re.findall(rf"```{kind}\n(.*?)```", page, re.DOTALL)) for kind in (language, "text"))
    shutil.copytree(ROOT / "examples/data", tmp_path / "examples/data")
    source = tmp_path / f"guide{suffix}"
    source.write_text(code, encoding="utf-8")
    printed = run(command_for(source, tmp_path), tmp_path)
    assert shown
    for line in shown.splitlines():
        assert line.removesuffix(" …") in printed
