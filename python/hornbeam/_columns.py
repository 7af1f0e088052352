"""One column, from whichever library holds it, as a column of the core.

Nothing here imports pandas, Polars or pyarrow: whoever passes one of their objects has done so already.
"""

import datetime
import decimal
import sys
import weakref
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hornbeam import _core

_BORROWED = frozenset(map(np.dtype, (np.float64, np.float32, np.int64, np.int32)))
_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}

_converted_categories: dict[int, _core.Column] = {}


def is_pandas(value: object, class_name: str) -> bool:
    """Whether the value is of this class of pandas."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, getattr(pandas, class_name))


def is_borrowable(values: NDArray[Any]) -> bool:
    """Whether the array holds numbers that `borrowable` keeps exact."""
    kind = values.dtype.kind
    return kind in "fi" or (kind == "u" and (values.itemsize < 8 or values.max(initial=0) < 2**63))


def borrowable(numbers: NDArray[Any]) -> NDArray[Any]:
    """The numbers in a type that the core reads in place: the same array, or the narrowest exact copy."""
    dtype = numbers.dtype
    if dtype in _BORROWED and numbers.flags.aligned:
        return numbers
    if dtype.kind == "f":
        return numbers.astype(np.float32 if dtype.itemsize <= 4 else np.float64)
    return numbers.astype(np.int32 if dtype.itemsize < 4 else np.int64)


def as_array(values: Any) -> NDArray[Any]:
    """A plain array. Lists keep their objects, so that one text among them does not turn numbers to text."""
    if isinstance(values, np.ndarray):
        if hasattr(values, "mask"):
            return np.where(np.ma.getmaskarray(values), np.array(None), np.ma.getdata(values))
        return np.asarray(values)
    return np.asarray(values) if hasattr(values, "__array__") else np.array(values, dtype=object)


def as_column(values: Any, name: str) -> _core.Column:
    """Convert a sequence of any kind. `name` is for messages."""
    if type(values) is np.ndarray:
        return _from_numpy(values, name)
    pandas = sys.modules.get("pandas")
    if pandas is not None and isinstance(values, pandas.api.extensions.ExtensionArray):
        return _from_pandas(values, name)
    if pandas is not None and isinstance(values, pandas.Series | pandas.Index):
        return _from_pandas(values.array, name)
    if hasattr(values, "__arrow_c_stream__"):
        return _from_arrow(values, name)
    return _from_numpy(as_array(values), name)


def arrow_column(source: _core.ArrowSource, position: int, name: str) -> _core.Column:
    """One column of an Arrow stream."""
    column = source.column(position)
    if column is None:
        raise TypeError(
            f"Column {name!r} has an Arrow type that a tree cannot split, such as lists or bytes. "
            "Leave it out, or cast it to numbers, text or dates."
        )
    return column


def _from_arrow(values: Any, name: str) -> _core.Column:
    source = _core.read_arrow(values.__arrow_c_stream__())
    if source.is_table:
        raise ValueError(f"{name!r} should have one value a row, but is a table of {source.names}.")
    return arrow_column(source, 0, name)


def _from_numpy(values: NDArray[Any], name: str) -> _core.Column:
    if values.ndim != 1:
        raise ValueError(f"{name!r} should be a 1d array, with one value a row, not of shape {values.shape}.")
    kind = values.dtype.kind
    if is_borrowable(values):
        return _core.number_column(borrowable(values))
    if kind == "b":
        return _core.boolean_column(values.astype(np.int32))
    if kind in "US":
        return _core.fixed_text_column(values.astype(values.dtype.newbyteorder("="), copy=False))
    if kind in "Mm":
        return _from_times(values)
    if kind == "c":
        raise ValueError(f"Complex data not supported, and {name!r} holds complex numbers.")
    objects = values.astype(object, copy=False)
    return _core.object_column(objects) or _from_unusual_objects(objects, name)


def _from_times(values: NDArray[Any]) -> _core.Column:
    unit, _ = np.datetime_data(values.dtype)
    if unit not in _TICKS_PER_SECOND:
        unit = "ns" if unit in ("ps", "fs", "as") else "s"
    ticks = np.ascontiguousarray(values, dtype=f"{values.dtype.kind}8[{unit}]").view(np.int64)
    return _core.time_column(ticks, _TICKS_PER_SECOND[unit], instant=values.dtype.kind == "M")


def _from_pandas(values: Any, name: str) -> _core.Column:
    pandas = sys.modules["pandas"]
    dtype = values.dtype
    if isinstance(values, pandas.Categorical):
        return _core.dictionary_column(_from_numpy(values.codes, name), _entries(dtype.categories, name))
    if isinstance(values, pandas.arrays.ArrowExtensionArray):
        return _from_arrow(values.__arrow_array__(), name)
    if isinstance(dtype, pandas.PeriodDtype):
        return _from_pandas(values.to_timestamp(), name)
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return _from_times(np.asarray(values, dtype=dtype.base))
    if isinstance(values, pandas.arrays.NumpyExtensionArray) or dtype.kind in "Mm":
        return _from_numpy(np.asarray(values), name)
    if not values.isna().any():
        return _from_numpy(values.to_numpy(), name)
    if dtype.kind in "fiu":
        numbers = values.to_numpy(np.float64, na_value=np.nan)
        # Whole numbers that a double would merge may be ids, and stay exact as objects.
        if dtype.kind == "f" or not (np.abs(numbers) >= 2**53).any():
            return _from_numpy(numbers, name)
    return _from_numpy(values.to_numpy(object, na_value=None), name)


def _entries(categories: Any, name: str) -> _core.Column:
    """Converted once, since every slice of a categorical column shares the same immutable categories."""
    key = id(categories)
    if key not in _converted_categories:
        _converted_categories[key] = _core.dictionary_entries(as_column(categories, name))
        weakref.finalize(categories, _converted_categories.pop, key, None)
    return _converted_categories[key]


def _from_unusual_objects(objects: NDArray[Any], name: str) -> _core.Column:
    cells = [cell if type(cell) is str else _plain(cell, name) for cell in objects.tolist()]
    if {type(cell) for cell in cells} - {type(None)} == {np.datetime64}:
        return _from_times(np.array(cells, dtype="datetime64"))
    cells = [str(cell) if isinstance(cell, np.datetime64) else cell for cell in cells]
    column = _core.object_column(np.array(cells, dtype=object))
    assert column is not None
    return column


def _plain(cell: Any, name: str) -> str | float | np.datetime64 | None:
    """The cell as text, a number, a boolean, a date or None."""
    pandas = sys.modules.get("pandas")
    if cell is None or (pandas is not None and (cell is pandas.NA or cell is pandas.NaT)):
        return None
    if isinstance(cell, datetime.date | np.datetime64):
        return _instant(cell)
    if isinstance(cell, datetime.timedelta | np.timedelta64):
        return float(np.timedelta64(cell) / np.timedelta64(1, "s"))
    if isinstance(cell, bool | np.bool_):
        return bool(cell)
    if isinstance(cell, Integral):
        return int(cell) if -(2**63) <= int(cell) < 2**63 else str(cell)
    if isinstance(cell, Real | decimal.Decimal):
        return None if cell != cell else float(cell)
    if isinstance(cell, bytes):
        return cell.decode()
    if isinstance(cell, complex) or type(cell).__hash__ is None:
        raise TypeError(
            f"Column {name!r} holds a {type(cell).__name__}: each cell of the argument must be a string, "
            "a number, a boolean, a date or None."
        )
    return str(cell)


def _instant(cell: Any) -> np.datetime64 | None:
    if is_pandas(cell, "Timestamp"):
        cell = cell.to_datetime64()
    elif isinstance(cell, datetime.datetime) and cell.tzinfo is not None:
        cell = cell.astimezone(datetime.UTC).replace(tzinfo=None)
    instant: np.datetime64 = np.datetime64(cell)
    return None if np.isnat(instant) else instant
