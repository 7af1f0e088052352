"""The short way for a sparse matrix to be scored: by its rows, without becoming a table."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hornbeam import _core
from hornbeam._base import Fitted, Job


def predict_sparse(fitted: Fitted, X: Any, job: Job) -> NDArray[np.float64] | None:
    """Predictions or class probabilities; None where `X` is not sparse, or should go the general way."""
    sparse = sys.modules.get("scipy.sparse")
    if sparse is None or not sparse.issparse(X) or X.format != "csr":
        return None
    if X.ndim != 2 or X.dtype.kind not in "biuf":
        return None
    starts, columns = _narrowed(X.indptr), _narrowed(X.indices)
    if starts is None or columns is None or len(starts) != X.shape[0] + 1:
        return None
    out = np.empty((X.shape[0], len(fitted.classes)) if len(fitted.classes) else X.shape[0])
    values = np.ascontiguousarray(X.data, dtype=np.float64)
    return (
        out if _core.try_predict_sparse(fitted.model, X.shape[1], starts, columns, values, out, job) else None
    )


def _narrowed(indices: NDArray[Any]) -> NDArray[np.int32] | None:
    narrow = np.ascontiguousarray(indices, dtype=np.int32)
    return narrow if narrow is indices or np.array_equal(narrow, indices) else None
