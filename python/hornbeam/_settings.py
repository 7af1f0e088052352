"""An estimator's parameters, in the forms that Python users give them, as the settings of the core."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hornbeam import _core
from hornbeam._tables import ColumnLike, TableLike, column_name, column_names


class Splitter(Protocol):
    """Any of scikit-learn's cross-validation splitters."""

    def split(self, X: Any, y: Any, groups: Any) -> Iterable[Any]:
        """Yield the training and the test rows of each fold."""


Constraints: TypeAlias = Mapping[Any, float] | Iterable[float] | None
Folds: TypeAlias = int | Iterable[Any] | Splitter
Seed: TypeAlias = "int | np.random.RandomState | np.random.Generator | None"


def make_parameters(
    learner: str, task: str, values: Mapping[str, Any], names: Sequence[str]
) -> _core.Parameters:
    """Check the values for a table with these column names. Given folds are left to `make_folds`."""
    parameters = _core.Parameters(learner, task)
    for setting in parameters.settings():
        name = setting.name
        if name not in values or (name == "cv" and gives_folds(values[name])):
            continue
        try:
            parameters.set(name, _plain_value(name, values[name], names))
        except TypeError:
            value = values[name]
            given = f"<{type(value).__name__}>" if hasattr(value, "shape") else reprlib.repr(value)
            raise ValueError(f"{name}={given} is not allowed: it must be {setting.accepts}.") from None
    parameters.validate()
    return parameters


def _plain_value(name: str, value: Any, names: Sequence[str]) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if name == "random_state":
        return _seed(value)
    if value is None:
        return None
    if name == "categorical_features":
        return column_names(value, names)
    if name == "exposure":
        if hasattr(value, "__len__") and not isinstance(value, str):
            raise TypeError
        return column_name(value, names)
    if name == "class_weight" and hasattr(value, "items"):
        return {_label_text(label): weight for label, weight in value.items()}
    if name == "monotonic_cst" and hasattr(value, "items"):
        return {column_name(key, names): direction for key, direction in value.items()}
    if name == "monotonic_cst" and not isinstance(value, str) and len(value) == len(names):
        return {column: direction for column, direction in zip(names, value, strict=True) if direction}
    return value


def _seed(value: Any) -> Any:
    """As in scikit-learn, a generator supplies the seed, and None means NumPy's global generator."""
    if value is None:
        return int(np.random.randint(2**31))  # noqa: NPY002
    if hasattr(value, "bytes"):
        return int.from_bytes(value.bytes(4))
    return value


def _label_text(label: Any) -> str:
    if isinstance(label, Real) and not isinstance(label, bool) and float(label).is_integer():
        return str(int(label if isinstance(label, Integral) else float(label)))
    return str(label)


def whole_number(name: str, value: Any) -> int | None:
    """Check an argument that counts something, or is None."""
    if value is None:
        return None
    if not isinstance(value, Integral) or isinstance(value, bool) or not 0 <= int(value) < 2**32:
        raise ValueError(
            f"{name}={value!r} is not allowed: it must be a whole number of at least 0, or None."
        )
    return int(value)


def listed_columns(keys: Iterable[str | int] | None) -> Iterable[str | int] | None:
    """The columns in a form that can be read twice, which a generator cannot."""
    return list(keys) if isinstance(keys, Iterator) else keys


def gives_folds(cv: Any) -> bool:
    """Whether `cv` says which rows each fold holds, and not only how many folds there are."""
    return not isinstance(cv, str) and (hasattr(cv, "split") or isinstance(cv, Iterable))


def make_folds(
    cv: Any, X: TableLike, y: ColumnLike, groups: ColumnLike | None, rows: int
) -> list[_core.Fold]:
    """The folds of a splitter, of (train, test) pairs or of a fold id for each row; none for a count."""
    is_splitter = gives_folds(cv) and hasattr(cv, "split")
    if groups is not None and not is_splitter:
        raise ValueError("groups applies only where cv is a splitter that uses them, such as GroupKFold().")
    if not gives_folds(cv):
        return []
    if is_splitter:
        # Splitters count X's rows and look no further, and they do not know all the tables that we take.
        cv = cv.split(X if hasattr(X, "shape") else np.empty((rows, 0)), y, groups)
    items = np.asarray(cv) if hasattr(cv, "__array__") else list(cv)
    if len(items) == 0:
        raise ValueError("cv holds no folds. A generator can be used only once: pass a list of its folds.")
    if hasattr(items[0], "__len__") and not isinstance(items[0], str):
        return [_fold(pair, rows) for pair in items]
    return _folds_from_ids(np.asarray(items), rows)


def _folds_from_ids(ids: NDArray[Any], rows: int) -> list[_core.Fold]:
    if len(ids) != rows:
        raise ValueError(f"cv has {len(ids):,} fold ids, but X has {rows:,} rows.")
    if ids.dtype.kind not in "iub":
        missing = [row for row, fold in enumerate(ids.tolist()) if fold is None or fold != fold]
        if missing:
            raise ValueError(f"cv has no fold id for the row at position {missing[0]}.")
        ids = np.unique(ids, return_inverse=True)[1]
    return _core.folds_from_ids(np.ascontiguousarray(ids, dtype=np.int64))


def _fold(pair: Any, rows: int) -> _core.Fold:
    if len(pair) != 2:
        raise ValueError(f"Each fold of cv must be a (train, test) pair, but one has {len(pair)} parts.")
    return _core.make_fold(_positions(pair[0], rows), _positions(pair[1], rows))


def _positions(chosen: Any, rows: int) -> NDArray[np.uint32]:
    positions = np.asarray(chosen)
    if positions.dtype.kind == "b" and positions.shape == (rows,):
        positions = np.flatnonzero(positions)
    listed = positions.ndim == 1 and positions.size > 0 and positions.dtype.kind in "iu"
    if not listed or positions.min() < 0 or positions.max() >= rows:
        raise ValueError(
            f"Each side of a fold of cv must list rows by position, from 0 to {rows - 1:,}, "
            f"but one is {reprlib.repr(chosen)}."
        )
    return np.ascontiguousarray(positions, dtype=np.uint32)
