"""Tables as they come: arrays, rows, sparse matrices and data frames, as tables of the core."""

import functools
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hornbeam import _core, _notices
from hornbeam._columns import arrow_column, as_array, as_column, borrowable, is_borrowable, is_pandas
from hornbeam._mistakes import pairing_mistakes

# The libraries that hold tables share no type.
TableLike: TypeAlias = Any
ColumnLike: TypeAlias = Any

_MOST_SEARCHES = 100


def as_table(X: TableLike, needed: frozenset[str] | None = None) -> _core.Frame:
    """Convert a table. Named columns other than the `needed` ones may be left missing."""
    if type(X) is np.ndarray:
        return _from_array(X, needed)
    if is_pandas(X, "DataFrame"):
        return _from_pandas(X, needed)
    if is_pandas(X, "Series"):
        raise ValueError(
            "X is a Series, not a table. Reshape your data: for one column pass table[[name]] or "
            "X.to_frame(), and for one row table.iloc[[i]] or X.to_dict()."
        )
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(X):
        return _from_sparse(X)
    if hasattr(X, "__arrow_c_stream__"):
        return _from_arrow(X, needed)
    if isinstance(X, Mapping):
        return _from_mapping(X, needed)
    if isinstance(X, Sequence) and len(X) > 0 and isinstance(X[0], Mapping):
        names = dict.fromkeys(name for row in X for name in row)
        return _from_mapping({name: [row.get(name) for row in X] for name in names}, needed)
    return _from_array(as_array(X), needed)


def as_dataset(
    X: TableLike,
    y: ColumnLike,
    sample_weight: ColumnLike | None = None,
    categorical_features: Iterable[str | int] | None = None,
) -> _core.Dataset:
    """Convert rows to train on. Text is read as in a CSV file, but for the `categorical_features`."""
    table = as_table(X)
    if table.width == 0:
        rows = getattr(X, "shape", [0])[0]
        raise ValueError(f"X has 0 feature(s) (shape=({rows}, 0)) while a minimum of 1 is required.")
    table.interpret(
        column_names(categorical_features, table.names) if categorical_features is not None else []
    )
    data = with_answers(table, y, sample_weight)
    _notices.warn(pairing_mistakes(X, y))
    return data


def with_answers(table: _core.Table, y: ColumnLike, sample_weight: ColumnLike | None = None) -> _core.Dataset:
    """Join a table to its target and weights."""
    if y is None:
        raise ValueError("This call requires y to be passed, but the target y is None.")
    if isinstance(y, str):
        raise ValueError(f"y should hold the answers, not their name: pass X.drop(columns={y!r}), X[{y!r}].")
    y = _flattened(y)
    name = y.name if isinstance(getattr(y, "name", None), str) and y.name else "y"
    weight = None
    if sample_weight is not None:
        if isinstance(sample_weight, str):
            raise ValueError(f"sample_weight should hold the weights, not their name {sample_weight!r}.")
        if isinstance(sample_weight, Real):
            sample_weight = np.full(table.rows, sample_weight)
        weight = as_column(sample_weight, "sample_weight")
    return _core.make_dataset(table, as_column(y, name), name, weight)


def column_names(keys: str | int | Iterable[str | int], names: Sequence[str]) -> list[str]:
    """The names of columns that are given by name, by position or by a mask of booleans."""
    listed = [keys] if isinstance(keys, str) or not isinstance(keys, Iterable) else list(keys)
    if len(listed) == len(names) and all(isinstance(key, bool | np.bool_) for key in listed):
        return [name for name, chosen in zip(names, listed, strict=True) if chosen]
    return [column_name(key, names) for key in listed]


def column_name(key: str | int, names: Sequence[str]) -> str:
    """The name of a column that is given by name or by position."""
    if isinstance(key, str):
        return key
    if not isinstance(key, Integral) or isinstance(key, bool) or not -len(names) <= int(key) < len(names):
        raise ValueError(f"{key!r} is not a column: give a name, or a position from 0 to {len(names) - 1}.")
    return names[key]


def _flattened(y: ColumnLike) -> ColumnLike:
    """A target that came as a table of one column is that column."""
    if (
        not hasattr(y, "shape")
        and not hasattr(y, "__arrow_c_stream__")
        and not hasattr(y, "__arrow_c_array__")
    ):
        y = as_array(y)
    shape: tuple[int, ...] = getattr(y, "shape", ())
    if len(shape) != 2:
        return y
    if shape[1] != 1 or hasattr(y, "tocsc"):
        raise ValueError(f"y should be a 1d array, with one value a row, not a table of shape {shape}.")
    from sklearn.exceptions import DataConversionWarning

    notice = "A column-vector y was passed when a 1d array was expected. Its one column is the target."
    _notices.warn([notice], DataConversionWarning)
    if is_pandas(y, "DataFrame"):
        return y.iloc[:, 0]
    return y[y.columns[0]] if hasattr(y, "to_series") else np.asarray(y)[:, 0]


def _wanted(table: _core.Table, names: list[str], needed: frozenset[str] | None) -> frozenset[str]:
    """The names of the columns that are worth converting."""
    if needed is None:
        return frozenset(names)
    absent = needed.difference(names)
    if not absent:
        return needed
    # They may be there in another spelling. Each search reads every name, so for many it pays to take all.
    if len(absent) > _MOST_SEARCHES:
        return frozenset(names)
    return needed | {names[at] for at in map(table.try_find, absent) if at is not None}


def _not_a_table(X: object, shape: tuple[int, ...]) -> ValueError:
    if hasattr(X, "collect"):
        return ValueError("X is a lazy table. Call its collect() method first.")
    if isinstance(X, str | os.PathLike):
        return ValueError(f"X is the name {str(X)!r}, not a table: read it first, as with pandas.read_csv.")
    return ValueError(
        f"X should be a table of rows of equal length, but its shape is {shape}. Reshape your data: "
        "X.reshape(-1, 1) makes one column, and X.reshape(1, -1) one row."
    )


def _from_array(X: NDArray[Any], needed: frozenset[str] | None) -> _core.Frame:
    if X.ndim != 2:
        if X.ndim == 1 and X.dtype.names is not None:
            return _from_mapping({name: X[name] for name in X.dtype.names}, needed)
        raise _not_a_table(X.item() if X.ndim == 0 else X, X.shape)
    table = _core.Frame(*X.shape)
    if table.width > 0 and is_borrowable(X):
        table.put_numbers(borrowable(X).T)
    else:
        for position, values in enumerate(X.T):
            table.put(position, as_column(values, f"x{position}"))
    return table


def _from_mapping(X: Mapping[Any, Any], needed: frozenset[str] | None) -> _core.Frame:
    columns = list(X.values())
    if not any(hasattr(values, "__len__") and not isinstance(values, str | bytes) for values in columns):
        columns = [[cell] for cell in columns]
    names = [str(name) for name in X]
    table = _core.Frame(len(columns[0]) if columns else 0, names)
    wanted = _wanted(table, names, needed)
    for position, name in enumerate(names):
        if name in wanted:
            table.put(position, as_column(columns[position], name))
    return table


def _from_arrow(X: Any, needed: frozenset[str] | None) -> _core.Frame:
    source = _core.read_arrow(X.__arrow_c_stream__())
    if not source.is_table:
        raise _not_a_table(X, (source.rows,))
    names = source.names
    table = _core.Frame(source.rows, names)
    wanted = _wanted(table, names, needed)
    for position, name in enumerate(names):
        if name in wanted:
            table.put(position, arrow_column(source, position, name))
    return table


@functools.cache
def _knows_blocks() -> bool:
    """Whether this pandas keeps its columns as `_pandas_blocks` expects, which it does not promise."""
    probe = sys.modules["pandas"].DataFrame([[1.0, 2.0], [3.0, 4.0]])
    probe.insert(1, "whole", [5, 6])
    try:
        found = {tuple(block.mgr_locs.as_array): block.values.tolist() for block in probe._mgr.blocks}
    except AttributeError:
        return False
    return found == {(0, 2): [[1, 3], [2, 4]], (1,): [[5, 6]]}


def _pandas_blocks(X: Any) -> list[tuple[Any, list[int]]]:
    """The frame's arrays, each with the positions of its columns."""
    # The public way to a column builds a Series, which costs more than scoring a row. So we read the blocks
    # of like columns in which pandas keeps them, as pyarrow does.
    if _knows_blocks():
        return [(block.values, block.mgr_locs.as_array.tolist()) for block in X._mgr.blocks]
    return [(column.array, [position]) for position, (_, column) in enumerate(X.items())]


def _from_pandas(X: Any, needed: frozenset[str] | None) -> _core.Frame:
    names = [str(name) for name in X.columns.tolist()]
    table = _core.Frame(len(X.index), names)
    wanted = _wanted(table, names, needed)
    for values, positions in _pandas_blocks(X):
        if type(values) is np.ndarray and is_borrowable(values):
            table.put_numbers(borrowable(values), positions)
            continue
        for index, position in enumerate(positions):
            if names[position] in wanted:
                _put_pandas(table, position, values[index] if values.ndim == 2 else values, names[position])
    return table


def _put_pandas(table: _core.Frame, position: int, values: Any, name: str) -> None:
    if hasattr(values, "sp_values") and values.dtype.kind in "fiu" and values.fill_value == 0:
        listed = values.sp_index.to_int_index().indices
        starts = np.array([0, len(listed)], dtype=np.int64)
        table.put_sparse(position, starts, listed, values.sp_values.astype(np.float64, copy=False))
    else:
        table.put(position, as_column(values, name))


def _from_sparse(X: Any) -> _core.Frame:
    if X.ndim != 2:
        raise _not_a_table(X, X.shape)
    if X.dtype.kind == "c":
        raise ValueError("Complex data not supported, and X holds complex numbers.")
    if X.shape[0] >= 2**31:
        raise ValueError(f"A sparse table may have at most {2**31 - 1:,} rows, but X has {X.shape[0]:,}.")
    columns = X.tocsc()
    # SciPy takes the indices of a hand-built matrix on trust.
    if columns.indices.min(initial=0) < 0 or columns.indices.max(initial=-1) >= X.shape[0]:
        raise ValueError(f"X is a malformed sparse matrix: it lists rows outside its shape {X.shape}.")
    if not columns.has_canonical_format:
        # Sorting in place would change a matrix that is the caller's, and may be read-only.
        columns = columns.copy()
        columns.sum_duplicates()
    table = _core.Frame(*X.shape)
    table.put_sparse(
        0,
        np.ascontiguousarray(columns.indptr, dtype=np.int64),
        np.ascontiguousarray(columns.indices, dtype=np.int32),
        np.ascontiguousarray(columns.data, dtype=np.float64),
    )
    return table
