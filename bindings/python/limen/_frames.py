"""Data frames of any library. pandas is read as it is, and polars, pyarrow and others through narwhals."""

from collections.abc import Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from ._native import Array

# A column of numbers has no levels. A category has a code for each row, which is -1 where it is missing.
Column = tuple[Array, Sequence[Any] | None]


def is_pandas(X: Any) -> bool:
    return hasattr(X, "iloc") and hasattr(X, "columns")


def frame_of(X: Any) -> Any:
    """X as a pandas or a narwhals frame, or None if it is no frame."""
    if is_pandas(X):
        return X
    frame = nw.from_native(X, eager_only=True, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        return frame
    # NumPy could take some of these, but would lose their names.
    if any(hasattr(type(X), mark) for mark in ("columns", "column_names", "__dataframe__")):
        raise TypeError(
            f"limen cannot read a {type(X).__name__}; collect it into a pandas or polars DataFrame, or a pyarrow Table"
        )
    return None


def names_of(X: Any) -> list[str] | None:
    """A frame's column names, if all are strings. Other columns go by position."""
    frame = frame_of(X)
    are_text = {False} if frame is None else {isinstance(name, str) for name in frame.columns}
    if len(are_text) == 2:
        raise TypeError("some column names are strings and some are not; try `X.columns = X.columns.astype(str)`")
    return list(frame.columns) if True in are_text else None


def only(X: Any, wanted: set[str]) -> Any:
    """The `wanted` columns if X has them all, as the others may be of types that limen cannot read."""
    frame = frame_of(X)
    if not wanted <= set(frame.columns):
        return frame
    if is_pandas(frame):
        return frame.loc[:, frame.columns.isin(wanted)]
    return frame.drop([name for name in frame.columns if name not in wanted])


def columns_of(frame: Any) -> list[Column]:
    """Number dtypes are numbers; text, booleans and categoricals are categories."""
    if is_pandas(frame):
        return [_of_pandas(name, values) for name, values in frame.items()]
    return [_of_narwhals(values) for values in frame.iter_columns()]


def rows_of(y: Any, rows: Array) -> Any:
    """These rows of a frame or a series, in its own kind, or None if it is neither."""
    if hasattr(y, "iloc"):
        return y.iloc[rows].reset_index(drop=True)
    own = nw.from_native(y, eager_only=True, allow_series=True, pass_through=True)
    return own[rows].to_native() if isinstance(own, nw.DataFrame | nw.Series) else None


def like(frame: Any, values: Array, levels: dict[int, Array]) -> Any:
    """A frame of the same kind and columns. `levels` has the text of the categories, by their positions.

    Each level comes back as the caller's own value, from a row that had it. Integers become floats, as a synthetic
    row may lie between them.
    """
    if not is_pandas(frame):
        columns = []
        for position, old in enumerate(frame.iter_columns()):
            if position in levels:
                columns.append(old[_rows_with(levels[position], _of_narwhals(old))])
            else:
                dtype = old.dtype if old.dtype.is_float() else nw.Float64
                new = nw.new_series(old.name, values[:, position], dtype, backend=frame.implementation)
                columns.append(new.fill_nan(None))
        return columns[0].to_frame().with_columns(*columns[1:]).to_native()
    made = type(frame)(values, columns=frame.columns)
    for position, (name, old) in enumerate(frame.items()):
        if position in levels:
            made.isetitem(position, old.array[_rows_with(levels[position], _of_pandas(name, old))])
        elif old.dtype.kind == "f" and old.dtype != values.dtype:
            made.isetitem(position, made.iloc[:, position].astype(old.dtype))
    return made


def text_of(level: Any) -> str:
    return level.decode() if isinstance(level, bytes) else str(level)


def _rows_with(texts: Array, column: Column) -> Array:
    codes, levels = column
    spellings = [*map(text_of, () if levels is None else levels), ""]
    row_of = {spellings[code]: row for code, row in zip(*np.unique(codes, return_index=True), strict=True)}
    return np.array([row_of[text or ""] for text in texts], np.intp)


def _of_pandas(name: Any, values: Any) -> Column:
    kind, is_categorical = values.dtype.kind, values.dtype.name == "category"
    if kind == "O" and not is_categorical:
        values = values.convert_dtypes()
        kind = values.dtype.kind
    if kind in "iuf":
        is_plain = isinstance(values.dtype, np.dtype)
        return values.to_numpy() if is_plain else values.to_numpy(float, na_value=np.nan), None
    if kind in "bOSU":
        codes, levels = values.factorize()
        if is_categorical or all(isinstance(level, str | bool | np.bool_) for level in levels):
            return codes, levels
    raise _unreadable(name)


def _of_narwhals(values: "nw.Series[Any]") -> Column:
    dtype = values.dtype
    if dtype.is_numeric():
        # NumPy has no such types.
        return (values.cast(nw.Float64) if dtype in (nw.Decimal, nw.Int128, nw.UInt128) else values).to_numpy(), None
    if values.null_count() == len(values):
        return np.full(len(values), -1), []
    if dtype == nw.Boolean:
        return values.cast(nw.Int32).fill_null(-1).to_numpy(), [False, True]
    if dtype not in (nw.String, nw.Categorical, nw.Enum):
        raise _unreadable(values.name)
    texts = values.cast(nw.String).fill_null("")
    levels = texts.unique().to_list()
    return texts.replace_strict(levels, list(range(len(levels))), return_dtype=nw.Int32).to_numpy(), levels


def _unreadable(name: Any) -> TypeError:
    return TypeError(f"the column {name!r} is neither all numbers nor all text; convert it, or leave it out")
