"""Reports as dicts."""

import ctypes
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._native import Array, Context, Handle

_FLAG, _TEXT, _TABLE = 1, 2, 3


class Report(dict[str, Any]):
    """Values by name, and tables as dicts of arrays, which `pandas.DataFrame` takes.

    An undefined number is NaN. Row numbers in it count from 1. Printing it shows what the limen program would.
    """

    _text = ""

    def __str__(self) -> str:
        return self._text


def describe_step(topic: str = "") -> Report:
    """Explains a step or the options of a verb, such as "smote" or "cv". With no topic it lists the steps."""
    context = Context()
    return read_report(context, context.make("report", "help", topic))


def read_report(context: Context, handle: Handle) -> Report:
    report = Report()
    for name, kind in _entries(context, handle, None):
        if kind == _TABLE:
            columns = _entries(context, handle, name)
            report[name] = {column: _column(context, handle, name, column, own) for column, own in columns}
        elif kind == _TEXT:
            report[name] = context.text("report_string", handle, name)
        else:
            number = ctypes.c_double()
            context.call("report_number", handle, name, ctypes.byref(number))
            report[name] = bool(number.value) if kind == _FLAG else number.value
    report._text = context.text("report_text", handle) or ""
    return report


def _entries(context: Context, handle: Handle, table: str | None) -> Iterator[tuple[str, int]]:
    for index in itertools.count():
        name, kind = ctypes.c_char_p(), ctypes.c_int32()
        context.call("report_entry", handle, table, index, ctypes.byref(name), ctypes.byref(kind))
        if name.value is None:
            return
        yield name.value.decode(), kind.value


def _column(context: Context, handle: Handle, table: str, column: str, kind: int) -> Array:
    [rows] = context.sizes(1, "report_rows", handle, table)
    if kind == _TEXT:
        cells = (ctypes.c_char_p * rows)()
        context.call("report_strings", handle, table, column, cells, rows)
        return np.array([None if cell is None else cell.decode() for cell in cells], dtype=object)
    values = context.copy(np.float64, rows, "report_column", handle, table, column)
    return values.astype(bool) if kind == _FLAG and not np.isnan(values).any() else values
