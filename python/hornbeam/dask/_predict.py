"""Lazy prediction, partition by partition."""

import copy
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd

from hornbeam._estimator import Estimator
from hornbeam.dask._partitions import Collection, as_row_blocks

_ONE_VALUE = ("predict", "predict_rate")
_METHODS = (*_ONE_VALUE, "predict_proba")


def predict(model: Estimator, X: Collection, *, method: str = "predict") -> Collection:
    """The model's predictions for a Dask data frame or array. Nothing is computed until you ask.

    Parameters
    ----------
    model : any fitted estimator
    X : Dask data frame or array
    method : "predict", "predict_proba" or "predict_rate"

    Returns
    -------
    For a data frame, a Dask series with the same index, or a data frame with a column for each class. For an
    array, a Dask array.
    """
    if not isinstance(model, Estimator):
        raise TypeError(f"model must be one of Hornbeam's estimators, not a {type(model).__name__}.")
    classes = model._fitted.classes
    if method not in _METHODS or not hasattr(model, method):
        allowed = " or ".join(repr(name) for name in _METHODS if hasattr(model, name))
        raise ValueError(
            f"method={method!r} is not allowed for a {type(model).__name__}: it must be {allowed}."
        )
    X = as_row_blocks(X)
    # Dask runs partitions side by side already. The copy also keeps a later fit from changing the result.
    scorer = copy.copy(model).set_params(n_jobs=model.n_jobs or 1, verbose=False)
    shipped = dask.delayed(scorer, traverse=False)
    if isinstance(X, dd.DataFrame):
        meta = _predict_frame(X._meta, scorer, method)
        return X.map_partitions(_predict_frame, shipped, method, meta=meta)
    meta = _predict_block(np.empty((0, X.shape[1])), scorer, method)
    if method in _ONE_VALUE:
        return X.map_blocks(_predict_block, shipped, method, drop_axis=1, meta=meta)
    return X.map_blocks(_predict_block, shipped, method, chunks=(X.chunks[0], (len(classes),)), meta=meta)


def _predict_block(rows: Any, model: Estimator, method: str) -> Any:
    if rows.shape[0] > 0:
        return getattr(model, method)(rows)
    classes = model._fitted.classes
    if method not in _ONE_VALUE:
        return np.empty((0, len(classes)))
    return classes[:0] if len(classes) > 0 else np.empty(0)


def _predict_frame(rows: Any, model: Estimator, method: str) -> Any:
    values = _predict_block(rows, model, method)
    if method not in _ONE_VALUE:
        return pd.DataFrame(values, index=rows.index, columns=model._fitted.classes)
    # Left to itself, pandas would choose one type for text and another for no rows.
    dtype = "string" if values.dtype.kind in "OU" else values.dtype
    return pd.Series(values, index=rows.index, name="prediction", dtype=dtype)
