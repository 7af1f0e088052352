"""A classifier's labels, which the core knows as texts, in the types in which Python users give them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hornbeam import _core
from hornbeam._columns import as_array, as_column
from hornbeam._tables import ColumnLike

_LABEL_TYPES = {"text": object, "integer": np.int64, "boolean": np.bool_}


def labels_of(model: _core.Model, dtype: str | None) -> NDArray[Any]:
    """The model's classes, in that type or else in the one that it records."""
    labels: list[Any] = model.classes
    if model.label_type == "integer":
        labels = [int(label) for label in labels]
    elif model.label_type == "boolean" and np.dtype(dtype).kind not in "OU":
        labels = [label.lower() == "true" for label in labels]
    return np.array(labels, dtype=_LABEL_TYPES[model.label_type] if dtype is None else dtype)


def label_matches(predicted: NDArray[Any], y: ColumnLike, classes: NDArray[Any]) -> NDArray[np.bool_]:
    """Which predictions are right. A label that is no class is wrong, as a fold's rare one must be."""
    actual = as_array(y).ravel()
    if len(actual) != len(predicted) or len(actual) == 0:
        raise ValueError(f"y has {len(actual):,} labels, and X has {len(predicted):,} rows.")
    missing = np.flatnonzero(np.isnan(as_column(actual, "y").read()))
    if len(missing) > 0:
        raise ValueError(f"y is missing in row {missing[0]} (counting from 0).")
    if isinstance(actual[0], str) != isinstance(predicted[0], str):
        (theirs,), (ours,) = actual[:1].tolist(), predicted[:1].tolist()
        raise ValueError(f"y holds labels like {theirs!r}, but the model's are like {ours!r}.")
    right: NDArray[np.bool_] = predicted == actual
    if isinstance(actual[0], str):
        for label in set(actual[~right]).difference(classes):
            # As with levels, case and outer spaces count only where they tell classes apart.
            alike = [known for known in classes if known.strip().lower() == str(label).strip().lower()]
            if len(alike) == 1:
                right |= (actual == label) & (predicted == alike[0])
    return right


def checked_weights(sample_weight: ColumnLike | None, rows: int) -> NDArray[np.float64]:
    """A weight for each row."""
    weights = np.asarray(1 if sample_weight is None else sample_weight, float)
    if weights.shape not in ((), (rows,)):
        raise ValueError(f"sample_weight has {weights.size:,} values, but X has {rows:,} rows.")
    if not (weights.min() >= 0 and 0 < weights.sum() < np.inf):
        raise ValueError("sample_weight must be finite and not negative, and not all zero.")
    return np.broadcast_to(weights, rows)
