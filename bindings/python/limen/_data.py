"""Arrays, sparse matrices and data frames as limen's data."""

import ctypes
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from . import _frames
from ._native import Array, Context, Handle, format_options, strings


class _Column(ctypes.Structure):
    _fields_ = (
        ("numbers", ctypes.c_void_p),
        ("codes", ctypes.c_void_p),
        ("levels", ctypes.POINTER(ctypes.c_char_p)),
        ("level_count", ctypes.c_size_t),
    )


# The options of `load` that give columns their roles and read their cells.
_TABLE_OPTIONS = ("features", "ignore", "categorical", "text", "id", "missing", "zero", "decimal", "dates", "rest")


def take_table_options(options: dict[str, Any]) -> dict[str, Any]:
    """Removes from `options` those that are for the table, and returns them."""
    return {name: options.pop(name) for name in _TABLE_OPTIONS if name in options}


def features(
    context: Context, X: Any, options: Mapping[str, Any] | None = None, reads_strings: bool = True
) -> tuple[Handle, tuple[int, int]]:
    """The data, and its shape. Contiguous float arrays and columns are passed as they are. Unless it `reads_strings`,
    they are levels, even if they spell dates or amounts."""
    option_text = format_options(options or {})
    if (frame := _frames.frame_of(X)) is not None:
        names, kept, (rows, width) = _frames.names_of(frame), list[Any](), frame.shape
        columns = _frames.columns_of(frame)
        types = np.array([column.type for column in columns], np.int32)
        types[(types == _frames.ColumnType.STRINGS) & (not reads_strings)] = _frames.ColumnType.PLAIN
        lent = (_Column * width)(*(_lend(column, kept) for column in columns))
        arguments = (lent, types, None if names is None else strings(names), width, rows, option_text)
        return context.make("data", "data_from_typed_columns", *arguments), (rows, width)
    if np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    X = check_array(X, accept_sparse=("csr", "csc"), dtype=(np.float64, np.float32), ensure_all_finite=False)
    if scipy.sparse.issparse(X):
        return context.make("data", f"data_from_{X.format}", *compressed(X), None, None, option_text), X.shape
    X = np.require(X, requirements=["A", "F" if X.flags.f_contiguous else "C"])
    strides = (X.shape[1], 1) if X.flags.c_contiguous else (1, X.shape[0])
    name = f"data_from_f{8 * X.itemsize}"
    return context.make("data", name, X, X.size, *X.shape, *strides, None, None, option_text), X.shape


def compressed(X: Any) -> tuple[Array, Array, Array, int, int, int]:
    """A CSR or CSC matrix as C takes it: its three arrays, its number of entries, and its shape."""
    starts, indices = (np.ascontiguousarray(part, np.uintp) for part in (X.indptr, X.indices))
    rows, width = map(int, X.shape)
    return starts, indices, np.ascontiguousarray(X.data, np.float64), int(X.indptr[-1]), rows, width


def one_column(context: Context, values: Array, is_category: bool) -> Handle:
    kept: list[Any] = []
    column = _category(values, kept) if is_category else _numbers(values, kept)
    options = "categorical=1" if is_category else "features=1"
    return context.make(
        "data", "data_from_columns", ctypes.byref(column), strings(["y_score"]), 1, len(values), options
    )


def checked_recipe(recipe: Any) -> str:
    if not isinstance(recipe, str):
        raise TypeError(f'a recipe is a string such as "standardize | svm", not {type(recipe).__name__}')
    return recipe


def has_step(recipe: Any, names: str) -> bool:
    """Whether one of the steps matches the pattern `names`. An option's value, as in `kernel=poly`, is no step."""
    return re.search(rf"(^|[|(,])\s*({names})\b", str(recipe), re.MULTILINE) is not None


def labels_of(y: Any) -> Array:
    if y is None:
        raise ValueError("limen requires y to be passed, but the target y is None")
    labels: Array = column_or_1d(np.asarray(y) if hasattr(y, "iloc") else y, warn=True)
    # scikit-learn's check sorts the labels, which is slow for text, and NumPy turns a list's NaN into "nan".
    if labels.dtype.kind in "OU" and len(labels):
        distinct = set(y if isinstance(y, list | tuple) and np.ndim(y[0]) == 0 else labels.tolist())
        others = [label for label in distinct if not isinstance(label, str)]
        if others:
            raise ValueError(
                f"Unknown label type: y holds {others[0]!r}; give all text, or numbers with a number dtype"
            )
    elif labels.dtype.kind not in "biu":
        check_classification_targets(labels)
    return labels


class Roles(NamedTuple):
    """Per-row metadata, apart from the features and the class."""

    sample_weight: Any = None
    groups: Any = None
    counts: Any = None
    # The name of a column of the features, or each row's time.
    time: Any = None

    def amounts(self) -> list[Array]:
        return [np.asarray(own) for own in (self.sample_weight, self.counts) if own is not None]


def with_roles(context: Context, data: Handle, y: Array, roles: Roles, positive: Any, rest: Any = None) -> Handle:
    weights, counts = (
        None if own is None else np.ascontiguousarray(own, np.float64) for own in (roles.sample_weight, roles.counts)
    )
    groups = None if roles.groups is None else column_or_1d(roles.groups)
    for name, given in (("sample_weight", weights), ("groups", groups), ("counts", counts)):
        if given is not None and given.shape != y.shape:
            raise ValueError(f"{name} has the shape {given.shape}, and y has {y.shape}")
    if counts is not None:
        data = context.make("data", "data_with_roles", data, None, counts, None, None, len(y), "weight_type=count")
    kept: list[Any] = []
    if roles.time is not None and not isinstance(roles.time, str):
        times = _frames.one_column("time", roles.time)
        arguments = (ctypes.byref(_lend(times, kept)), ctypes.c_int32(times.type), len(times.values))
        data = context.make("data", "data_with_time", data, *arguments)
    labels, grouping = (None if own is None else ctypes.byref(_category(own, kept)) for own in (y, groups))
    # scikit-learn's weights multiply the losses as they are.
    options = format_options({"positive": positive, "rest": rest, "weight_type": "absolute"})
    return context.make("data", "data_with_roles", data, labels, weights, grouping, None, len(y), options)


def training_features(
    context: Context, X: Any, roles: Roles, table: Mapping[str, Any]
) -> tuple[Handle, tuple[int, int]]:
    """`table` is what `take_table_options` took, of which `rest` is for the labels."""
    return features(context, X, {**table, "rest": None, "time": roles.time if isinstance(roles.time, str) else None})


def labelled(context: Context, X: Any, y: Any, roles: Roles, positive: Any, table: Mapping[str, Any]) -> Handle:
    data, _ = training_features(context, X, roles, table)
    return with_roles(context, data, labels_of(y), roles, positive, table.get("rest"))


def _lend(column: _frames.Column, kept: list[Any]) -> _Column:
    return _numbers(column.values, kept) if column.levels is None else _coded(column.values, column.levels, kept)


def _category(values: Array, kept: list[Any]) -> _Column:
    """`kept` keeps the arrays alive."""
    kind = values.dtype.kind
    if kind == "f" or (kind in "iu" and np.abs(values.astype(float)).max(initial=0) < 2**53):
        return _numbers(values, kept)
    items = values.tolist()
    code_of = {level: code for code, level in enumerate(dict.fromkeys(items))}
    return _coded(np.fromiter(map(code_of.__getitem__, items), np.int32, len(items)), code_of, kept)


def _numbers(values: Array, kept: list[Any]) -> _Column:
    kept.append(np.require(values, np.float64, ["A", "C"]))
    return _Column(numbers=kept[-1].ctypes.data)


def _coded(codes: Array, levels: Any, kept: list[Any]) -> _Column:
    kept.append(np.require(codes, np.int32, ["A", "C"]))
    texts = list(map(_frames.text_of, levels))
    return _Column(codes=kept[-1].ctypes.data, levels=strings(texts), level_count=len(texts))
