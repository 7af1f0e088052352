"""What every part of an estimator builds on: the fitted model, and tables converted for it."""

from __future__ import annotations

import threading
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hornbeam import _core
from hornbeam._labels import labels_of
from hornbeam._tables import ColumnLike, TableLike, as_table, column_name, with_answers

Job: TypeAlias = tuple[int | None, bool | None]  # n_jobs and verbose


def job_of(n_jobs: int | None, verbose: bool | None) -> Job:
    """What a binding hands to `run_job`. As in scikit-learn, `verbose` may be a number."""
    return n_jobs, None if verbose is None else bool(verbose)


class OutOfBag:
    """A forest's training rows, and what has been computed from them so far."""

    def __init__(self, rows: _core.ForestRows) -> None:
        self._rows = rows
        self._lock = threading.RLock()
        self._predictions: NDArray[np.float64] | None = None
        self._with_importance: _core.Model | None = None

    def predictions(self, job: Job) -> NDArray[np.float64]:
        """Rows × outputs, flat. The first call also adds the figures and the curve to the forest's record."""
        with self._lock:
            if self._predictions is None:
                self._predictions = self._rows.score(job)
            return self._predictions

    def model_with_importance(self, job: Job) -> _core.Model:
        """The forest, with every out-of-bag figure in its record."""
        with self._lock:
            if self._with_importance is None:
                self.predictions(job)
                self._with_importance = self._rows.add_importance(job)
            return self._with_importance


class Fitted:
    """A model of the core, with what Python needs of it at every call.

    `label_dtype` is NumPy's code for the type in which the labels came, where that is known.
    """

    def __init__(
        self, model: _core.Model, label_dtype: str | None = None, out_of_bag: OutOfBag | None = None
    ) -> None:
        self.model = model
        self.label_dtype = label_dtype
        self.columns = model.columns
        self.named = model.named
        self.classes = labels_of(model, label_dtype)
        used = [*model.feature_columns, model.exposure_column]
        self.needed = frozenset(self.columns[at] for at in used if at is not None) if self.named else None
        self.out_of_bag = out_of_bag
        self.one_row = _core.RowScorer(model, np.empty((1, len(self.classes)) if len(self.classes) else 1))


class Base:
    """The root of the estimators and of their mixins."""

    _learner: ClassVar[str]
    _task: ClassVar[str]
    _state: Fitted
    n_jobs: int | None
    verbose: bool | None

    @property
    def _fitted(self) -> Fitted:
        try:
            return self._state
        except AttributeError:
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.") from None

    @property
    def _model(self) -> _core.Model:
        return self._fitted.model

    def _complete_model(self) -> _core.Model:
        """The model, with the figures in its record that are computed only when they are needed."""
        return self._model

    @property
    def _job(self) -> Job:
        return job_of(self.n_jobs, self.verbose)

    def _table(self, X: TableLike) -> _core.Table:
        """Convert rows to score."""
        fitted = self._fitted
        table = as_table(X, fitted.needed)
        if not (table.named and fitted.named) and table.width != len(fitted.columns):
            raise ValueError(
                f"X has {table.width} features, but {type(self).__name__} is expecting "
                f"{len(fitted.columns)} features as input."
            )
        return table

    def _dataset(self, X: TableLike, y: ColumnLike, sample_weight: ColumnLike | None = None) -> _core.Dataset:
        """Convert rows whose answers are known."""
        return with_answers(self._table(X), y, sample_weight)

    def _column_name(self, key: str | int) -> str:
        """The name of a training column that is given by name or by position."""
        return column_name(key, self._fitted.columns)

    def _by_column(self, per_feature: Any) -> NDArray[np.float64]:
        """Spread one number for each feature over the training columns, with zero for the others."""
        spread = np.zeros(len(self._fitted.columns))
        spread[self._model.feature_columns] = per_feature
        return spread
