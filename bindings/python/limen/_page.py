"""The HTML report."""

import html
import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._native import Context, Handle, format_options
from ._report import read_report


@dataclass(frozen=True, repr=False)
class Page:
    """One self-contained page of `html`, which a notebook shows. `verdict` is the sentences that it starts with."""

    html: str
    verdict: str

    def __repr__(self) -> str:
        return self.verdict

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and the notebook's apart.
        style = "width: 100%; height: 45em; border: 0"
        return f'<iframe sandbox title="Model report" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'


def write_page(
    context: Context, verb: str, subject: tuple[Handle, ...], out: str | os.PathLike[str] | None, options: str
) -> Page:
    with tempfile.TemporaryDirectory() as folder:
        path: Mapping[str, Any] = {"out": Path(folder, "report.html") if out is None else out}
        report = read_report(context, context.make("report", verb, *subject, f"{options} {format_options(path)}"))
        return Page(Path(report["path"]).read_text(encoding="utf-8"), report["verdict"])
