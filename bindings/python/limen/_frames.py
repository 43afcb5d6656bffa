"""Data frames of any library. pandas is read as it is, and polars, pyarrow and others through narwhals."""

from collections.abc import Sequence
from datetime import date
from enum import IntEnum
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np

from ._native import Array


class ColumnType(IntEnum):
    """The LIMEN_COLUMN constants of the C ABI."""

    PLAIN = 0
    STRINGS = 1
    DATES = 2


class Column(NamedTuple):
    """Numbers and dates have no levels. Other columns have a code for each row, which is -1 where it is missing."""

    values: Array
    levels: Sequence[Any] | None = None
    type: ColumnType = ColumnType.PLAIN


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


def only(X: Any, wanted: set[str], keeps_readable: bool) -> Any:
    """The `wanted` columns if X has them all, and perhaps those of the others whose types limen can read."""
    frame = frame_of(X)
    if not wanted <= set(frame.columns):
        return frame
    is_kept = [name in wanted or (keeps_readable and _is_readable(name, values)) for name, values in _series_of(frame)]
    if is_pandas(frame):
        return frame.loc[:, is_kept]
    return frame.drop([name for name, kept in zip(frame.columns, is_kept, strict=True) if not kept])


def columns_of(frame: Any) -> list[Column]:
    """Number dtypes are numbers, booleans and categoricals are categories, and limen finds what strings hold."""
    return [_column_of(name, values) for name, values in _series_of(frame)]


def one_column(name: str, values: Any) -> Column:
    """Of a series of any library, an array or a list."""
    if not hasattr(values, "iloc"):
        values = nw.from_native(values, series_only=True, pass_through=True)
    if hasattr(values, "iloc") or isinstance(values, nw.Series):
        return _column_of(name, values)
    array = np.asarray(values)
    if array.ndim != 1:
        raise ValueError(f"{name} has the shape {array.shape}; give one value for each row")
    if array.dtype.kind in "iuf":
        return Column(array)
    if array.dtype.kind == "M" or (len(array) and isinstance(array[0], date)):
        return _of_dates(array)
    levels, codes = np.unique(array.astype(str), return_inverse=True)
    return Column(codes, levels.tolist(), ColumnType.STRINGS)


def rows_of(y: Any, rows: Array) -> Any:
    """These rows of a frame or a series, in its own kind, or None if it is neither."""
    if hasattr(y, "iloc"):
        return y.iloc[rows].reset_index(drop=True)
    own = nw.from_native(y, eager_only=True, allow_series=True, pass_through=True)
    return own[rows].to_native() if isinstance(own, nw.DataFrame | nw.Series) else None


def like(frame: Any, sources: Array, values: dict[int, Array], levels: dict[int, Array]) -> Any:
    """A frame of the same kind and columns. By their positions, `values` has the new numbers and `levels` the text of
    the new categories. Any other column, such as an id or a date, is taken from each row's source.

    Each level comes back as the caller's own value, from a row that had it. Integers become floats, as a synthetic
    row may lie between them.
    """
    rows = {
        position: _rows_with(levels[position], _column_of(name, old)) if position in levels else sources
        for position, (name, old) in enumerate(_series_of(frame))
    }
    if not is_pandas(frame):
        columns = []
        for position, old in enumerate(frame.iter_columns()):
            if position in values:
                dtype = old.dtype if old.dtype.is_float() else nw.Float64
                new = nw.new_series(old.name, values[position], dtype, backend=frame.implementation)
                columns.append(new.fill_nan(None))
            else:
                columns.append(old[rows[position]])
        return columns[0].to_frame().with_columns(*columns[1:]).to_native()
    made = type(frame)(
        {
            position: values[position] if position in values else old.array[rows[position]]
            for position, (_, old) in enumerate(frame.items())
        }
    )
    floats = {at: dtype for at, dtype in enumerate(frame.dtypes) if dtype.kind == "f" and at in values}
    return made.astype(floats).set_axis(frame.columns, axis=1)


def text_of(level: Any) -> str:
    return level.decode() if isinstance(level, bytes) else str(level)


def _series_of(frame: Any) -> list[tuple[Any, Any]]:
    return list(frame.items()) if is_pandas(frame) else [(values.name, values) for values in frame.iter_columns()]


def _column_of(name: Any, values: Any) -> Column:
    return _of_narwhals(values) if isinstance(values, nw.Series) else _of_pandas(name, values)


def _is_readable(name: Any, values: Any) -> bool:
    try:
        _column_of(name, values)
    except TypeError:
        return False
    return True


def _rows_with(texts: Array, column: Column) -> Array:
    if column.levels is None:
        # These are ids, which limen spells as whole numbers.
        spelled = ["" if np.isnan(number) else str(int(number)) for number in column.values]
        row_of = {text: row for row, text in enumerate(spelled)}
    else:
        spellings = [*map(text_of, column.levels), ""]
        codes, rows = np.unique(column.values, return_index=True)
        row_of = {spellings[code]: row for code, row in zip(codes, rows, strict=True)}
    return np.array([row_of[text or ""] for text in texts], np.intp)


def _of_dates(values: Array) -> Column:
    microseconds = values.astype("datetime64[us]")
    seconds = np.where(np.isnat(microseconds), np.nan, microseconds.view(np.int64) / 1e6)
    return Column(seconds, None, ColumnType.DATES)


def _would_round(integers: Any, numbers: Array) -> bool:
    """Whether some of a series of `integers` are not the `numbers` that they become as floats."""
    large = np.flatnonzero(np.abs(numbers) >= 2**53)
    exact = integers.iloc[large] if hasattr(integers, "iloc") else integers[large]
    return any(int(own) != int(float(own)) for own in exact.to_list())


def _of_pandas(name: Any, values: Any) -> Column:
    kind, is_categorical = values.dtype.kind, values.dtype.name == "category"
    if kind == "O" and not is_categorical:
        values = values.convert_dtypes()
        kind = values.dtype.kind
    if kind in "iuf":
        numbers = values.to_numpy() if values.dtype == np.float64 else values.to_numpy(float, na_value=np.nan)
        if kind == "f" or not _would_round(values, numbers):
            return Column(numbers)
        return Column(*values.factorize())
    if kind == "M":
        if getattr(values.dtype, "tz", None) or "tz=" in values.dtype.name:
            values = values.dt.tz_convert("UTC").dt.tz_localize(None)
        return _of_dates(values.astype("datetime64[us]").to_numpy())
    if kind in "bOSU":
        codes, levels = values.factorize()
        if is_categorical or all(isinstance(level, bool | np.bool_) for level in levels):
            return Column(codes, levels)
        if all(isinstance(level, str | bool | np.bool_) for level in levels):
            return Column(codes, levels, ColumnType.STRINGS)
        if all(isinstance(level, date) for level in levels):
            return _of_dates(np.array([*levels, None], "datetime64[us]")[codes])
    raise _unreadable(name)


def _of_narwhals(values: "nw.Series[Any]") -> Column:
    dtype = values.dtype
    if dtype.is_numeric():
        # NumPy has no such types.
        numbers = (values.cast(nw.Float64) if dtype in (nw.Decimal, nw.Int128, nw.UInt128) else values).to_numpy()
        if not (dtype.is_integer() and _would_round(values, numbers.astype(float))):
            return Column(numbers)
    elif dtype in (nw.Date, nw.Datetime):
        return Column(values.dt.timestamp("us").to_numpy() / 1e6, None, ColumnType.DATES)
    elif values.null_count() == len(values):
        return Column(np.full(len(values), -1), [])
    elif dtype == nw.Boolean:
        return Column(values.cast(nw.Int32).fill_null(-1).to_numpy(), [False, True])
    elif dtype not in (nw.String, nw.Categorical, nw.Enum):
        raise _unreadable(values.name)
    texts = values.cast(nw.String).fill_null("")
    levels = texts.unique().to_list()
    codes = texts.replace_strict(levels, list(range(len(levels))), return_dtype=nw.Int32).to_numpy()
    return Column(codes, levels, ColumnType.STRINGS if dtype == nw.String else ColumnType.PLAIN)


def _unreadable(name: Any) -> TypeError:
    return TypeError(f"the column {name!r} is not all numbers, all text or all dates; convert it, or leave it out")
