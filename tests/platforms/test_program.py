"""What differs between systems, for the program that the variable LIMEN names. LIMEN_EMULATOR may run it."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = [*os.environ.get("LIMEN_EMULATOR", "").split(), os.environ["LIMEN"]]
TABLE = "größe,class\r\n1,früh\r\n2,früh\r\n3,früh\r\n7,spät\r\n8,spät\r\n"


def run(folder, *arguments, succeeds=True):
    ran = subprocess.run([*PROGRAM, "--json", *arguments], cwd=folder, capture_output=True, encoding="utf-8")
    assert (ran.returncode == 0) == succeeds, ran.stdout + ran.stderr
    return [json.loads(line) for line in ran.stdout.splitlines()]


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "données de prêts"
    folder.mkdir()
    (folder / "tëst 1.csv").write_bytes(TABLE.encode())
    return folder


def test_paths_with_spaces_and_accents_and_files_with_crlf(folder):
    lines = [
        'd = load "$here/tëst 1.csv"',
        "m = fit d with lda",
        f'save m "{folder / "new modèle.limen"}"',
        f'm = load "{Path(folder.name, "new modèle.limen")}"',
        f'predict m "{folder / "tëst 1.csv"}" out="$here/résultat.csv"',
    ]
    (folder / "à faire.lim").write_bytes("\r\n".join([*lines, ""]).encode())
    run(folder.parent, folder / "à faire.lim")
    rows = (folder / "résultat.csv").read_text(encoding="utf-8").splitlines()
    assert [row.split(",")[2] for row in rows] == ["label", *["früh"] * 3, *["spät"] * 2]


def test_a_file_is_replaced_whole_or_not_at_all(folder):
    (folder / "out.csv").write_text("old")
    (folder / "bad.csv").write_bytes(f"{TABLE}many,spät\r\n".encode())
    start = ["-e", 'd = load "tëst 1.csv"', "-e", "m = fit d with lda", "-e"]
    run(folder, *start, 'predict m "bad.csv" out="out.csv"', succeeds=False)
    assert (folder / "out.csv").read_text() == "old"
    run(folder, *start, 'save d "out.csv"')
    assert (folder / "out.csv").read_text(encoding="utf-8").split() == TABLE.split()
    assert sorted(os.listdir(folder)) == ["bad.csv", "out.csv", "tëst 1.csv"]


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks files")
def test_a_file_that_a_spreadsheet_has_open_is_named_and_kept(folder):
    import _winapi

    (folder / "out.csv").write_text("old")
    share_read = 1
    handle = _winapi.CreateFile(
        str(folder / "out.csv"), _winapi.GENERIC_READ, share_read, 0, _winapi.OPEN_EXISTING, 0, 0
    )
    reports = run(folder, "-e", 'd = load "tëst 1.csv"', "-e", 'save d "out.csv"', succeeds=False)
    _winapi.CloseHandle(handle)
    assert "another program has it open" in str(reports[-1]) and (folder / "out.csv").read_text() == "old"


def interrupt_once_it_writes():
    script = "d = load in.csv\nm = fit d with knn(k=2000)\npredict m in.csv out=out/scores.csv\nsave d out/after.csv"
    terminal = os.open("CONIN$", os.O_RDWR) if sys.platform == "win32" else os.openpty()[1]
    with subprocess.Popen([*PROGRAM, "-e", script], stdin=terminal, stdout=subprocess.DEVNULL) as child:
        while not os.listdir("out"):
            assert child.poll() is None
            time.sleep(0.05)
        if sys.platform == "win32":
            os.kill(0, signal.CTRL_C_EVENT)
        else:
            child.send_signal(signal.SIGINT)
    assert child.returncode != 0


def test_ctrl_c_ends_the_program_and_leaves_no_partial_file(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "in.csv").write_text("x,class\n" + "".join(f"{row * 7 % 9973}.5,{row % 2}\n" for row in range(300_000)))
    # On Windows Ctrl-C reaches every process of a console, so this file runs in one of its own.
    own_console = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    subprocess.run([sys.executable, __file__], cwd=tmp_path, creationflags=own_console, check=True, timeout=600)
    assert os.listdir(tmp_path / "out") == []


@pytest.mark.parametrize("table", sorted(ROOT.glob("tests/fixtures/v*/*/table.txt")))
def test_every_saved_model_scores_as_it_did_where_it_was_fitted(table):
    models = sorted(table.parent.glob("*.limen"))
    commands = "".join(f'm = load "{model.name}"\np = predict m d\nshow p limit=all\n' for model in models)
    shown = run(table.parent, "-e", f"d = load table.txt\n{commands}")[3::3]
    assert len(shown) == len(models) > 0
    for model, report in zip(models, shown, strict=True):
        recorded = json.loads(model.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()[1])
        for name, column in recorded["tables"]["rows"].items():
            wanted = [pytest.approx(own, rel=1e-9, abs=1e-9) if isinstance(own, float) else own for own in column]
            assert report["tables"]["rows"][name] == wanted, (model.name, name)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, lambda *_: None)
    interrupt_once_it_writes()
