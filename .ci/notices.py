"""Writes THIRD-PARTY-NOTICES from the crates that any build of limen links. With --check, it only compares."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
TARGETS = ["x86_64-unknown-linux-gnu", "x86_64-pc-windows-msvc", "x86_64-pc-windows-gnu", "aarch64-apple-darwin"]
NOTICE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
HEAD = """limen links Rust's standard library, which is copyright the Rust Project Contributors under the MIT licence or
Apache-2.0, and the crates below. A build may leave some out. Where a crate offers a choice that includes the MIT
licence, that one is used. Each notice follows the crates that it belongs to. Apache-2.0 and the MIT licence are in
LICENSE-APACHE and LICENSE-MIT. No crate's code is changed, and `cargo vendor` fetches its source.
"""


def cargo(*arguments: str) -> str:
    command = ["cargo", *arguments, "--locked"]
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def linked_crates() -> list[dict[str, Any]]:
    tree = cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none", *(f"--target={own}" for own in TARGETS))
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    crates = json.loads(cargo("metadata", "--format-version=1"))["packages"]
    return [crate for crate in crates if crate["source"] and (crate["name"], f"v{crate['version']}") in linked]


def notices_of(crate: dict[str, Any]) -> list[str]:
    """One level down are the licences of any C library that it bundles."""
    folder, licence = Path(crate["manifest_path"]).parent, crate["license"]
    found = [file for pattern in ("*", "*/*") for file in sorted(folder.glob(pattern)) if NOTICE.match(file.name)]
    files = [file for file in found if file.is_file() and file.suffix != ".rs"]
    texts = [file.read_text(encoding="utf-8") for file in files]
    texts = ["\n".join(line.rstrip() for line in text.splitlines()).strip("\n") for text in texts]
    is_mit = any("Permission is hereby granted" in text for text in texts) and "AND" not in licence
    unwanted = ["TERMS AND CONDITIONS FOR USE", "GNU GENERAL PUBLIC LICENSE", *(["unencumbered software"] * is_mit)]
    kept = [text for text in texts if not any(mark in text for mark in unwanted)]
    authors = ", ".join(re.sub(r" *<.*", "", author) for author in crate["authors"]) or "its authors"
    return kept or [f"Copyright {authors}, under the licence named above."]


def main() -> None:
    owners: dict[str, list[str]] = {}
    for crate in sorted(linked_crates(), key=lambda crate: (crate["name"], crate["version"])):
        for text in dict.fromkeys(notices_of(crate)):
            owners.setdefault(text, []).append(f"{crate['name']} {crate['version']} ({crate['license']})\n")
    whole = HEAD + "".join(f"\n{'=' * 80}\n{''.join(crates)}\n{text}\n" for text, crates in owners.items())
    path = ROOT / "THIRD-PARTY-NOTICES"
    if sys.argv[1:] != ["--check"]:
        path.write_text(whole, encoding="utf-8")
    elif path.read_text(encoding="utf-8") != whole:
        sys.exit("THIRD-PARTY-NOTICES is out of date; run `python3 .ci/notices.py`")


if __name__ == "__main__":
    main()
