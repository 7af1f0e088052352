"""What all eight estimators do: fit, describe their columns, save and pickle; then classify or regress."""

import copy
import math
import os
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hornbeam import _core
from hornbeam._base import Fitted, OutOfBag
from hornbeam._columns import as_array
from hornbeam._explain import Explaining
from hornbeam._export import Exporting
from hornbeam._labels import checked_weights, label_matches
from hornbeam._protocol import EstimatorProtocol, default_parameters
from hornbeam._render import Rendering
from hornbeam._settings import listed_columns, make_folds, make_parameters
from hornbeam._sparse_rows import predict_sparse
from hornbeam._tables import ColumnLike, TableLike, as_dataset, as_table, with_answers


class Estimator(Explaining, Exporting, Rendering, EstimatorProtocol):
    """The methods of every estimator."""

    categorical_features: Any

    @classmethod
    def _from_model(cls, model: _core.Model, label_dtype: str | None = None) -> Self:
        """A fitted estimator with the settings that the model records."""
        estimator = cls.__new__(cls)
        vars(estimator).update(default_parameters(cls) | _core.saved_settings(model))
        estimator._state = Fitted(model, label_dtype)
        return estimator

    def _parameters(self, names: Sequence[str]) -> _core.Parameters:
        """The checked settings, for a table with these column names."""
        return make_parameters(self._learner, self._task, vars(self), names)

    def _fit(
        self,
        X: TableLike,
        y: ColumnLike,
        sample_weight: ColumnLike | None,
        validation: _core.Dataset | None = None,
        groups: ColumnLike | None = None,
    ) -> Self:
        self.categorical_features = listed_columns(self.categorical_features)
        data = as_dataset(X, y, sample_weight, self.categorical_features)
        parameters = self._parameters(data.features.names)
        folds = make_folds(getattr(self, "cv", None), X, y, groups, data.features.rows)
        model, rows = _core.fit(data, parameters, validation, folds)
        self._state = Fitted(model, _label_dtype(y, model), None if rows is None else OutOfBag(rows))
        return self

    @property
    def n_features_in_(self) -> int:
        """The number of columns that `fit` was given."""
        return len(self._fitted.columns)

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """The names of the columns that `fit` was given. Absent where they had none."""
        if not self._fitted.named:
            raise AttributeError("feature_names_in_ is absent, because the training columns had no names.")
        return np.array(self._fitted.columns, dtype=object)

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each training column's share of the gain of all splits. All zero for a model without splits."""
        return self._by_column(self._model.record.importances or 0)

    @property
    def notices_(self) -> list[str]:
        """What fitting warned of, such as a column that it left out. A saved model keeps them."""
        return self._model.record.notices

    def apply(self, X: TableLike) -> NDArray[np.int32]:
        """The leaf that each row ends in, numbered from 1 as in the text, the rules and the picture.

        A single tree gives one number a row, and an ensemble rows × trees.
        """
        table, model = self._table(X), self._model
        leaves = np.empty((table.rows, model.tree_count), dtype=np.int32)
        _core.apply(model, table, leaves, self._job)
        return leaves[:, 0] if self._learner == "tree" else leaves

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file, for `hornbeam.load` and the command line.

        An earlier file at `path` is replaced whole or not at all. The file holds no training rows.
        """
        _core.check_ending(os.fspath(path), ".hb")
        _core.save_model(self._complete_model(), os.fspath(path), self._job)

    def _figure(self, metric: str, sample: str) -> float:
        """A figure of the model's record, or NaN where the rows left it undefined."""
        found = (f.value for f in self._model.record.figures if (f.metric, f.sample) == (metric, sample))
        return next(found, math.nan)

    def _scores(self, kernel: Callable[..., None], X: TableLike, *width: int) -> NDArray[np.float64]:
        table = self._table(X)
        out = np.empty((table.rows, *width))
        kernel(self._model, table, out, self._job)
        return out

    def __getstate__(self) -> dict[str, Any]:
        state = dict(vars(self))
        if (fitted := state.pop("_state", None)) is not None:
            state["_model_file"] = _core.model_to_bytes(self._complete_model(), self._job)
            state["_label_dtype"] = fitted.label_dtype
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Parameters that are younger than the pickle take their defaults.
        state = default_parameters(type(self)) | state
        if "_model_file" in state:
            self._state = Fitted(_core.model_from_bytes(state.pop("_model_file")), state.pop("_label_dtype"))
        vars(self).update(state)

    # Copies share the fitted model, which never changes, and so keep a forest's out-of-bag rows.
    def __copy__(self) -> Self:
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = copy.copy(self)
        vars(twin).update(
            {name: copy.deepcopy(value, memo) for name, value in vars(self).items() if name != "_state"}
        )
        return twin


def _label_dtype(y: ColumnLike, model: _core.Model) -> str | None:
    """The type in which `predict` should answer, where the model's own record of it is too coarse."""
    if model.label_type == "boolean" and isinstance(as_array(y).flat[0], str):
        return "O"
    dtype = getattr(y, "dtype", None)
    return dtype.str if isinstance(dtype, np.dtype) and dtype.kind in "biufU" else None


class HoldsRowsOut(Estimator):
    """The `fit` of learners that choose their size on rows which they do not train on."""

    def fit(
        self,
        X: TableLike,
        y: ColumnLike,
        sample_weight: ColumnLike | None = None,
        *,
        X_val: TableLike | None = None,
        y_val: ColumnLike | None = None,
        sample_weight_val: ColumnLike | None = None,
        groups: ColumnLike | None = None,
    ) -> Self:
        """Learn from the rows of `X` and their answers `y`, and return this estimator.

        Parameters
        ----------
        X : array, list of rows, sparse matrix, or pandas, Polars or Arrow table
            Numbers, text, categories, booleans, dates and missing values, as they come.
        y : one value a row
            Numbers for a regressor. Text, booleans or whole numbers for a classifier.
        sample_weight : one number a row, optional
        X_val, y_val, sample_weight_val : optional
            Validation rows, in place of a share of `X`, for early stopping and reduced-error pruning.
        groups : one value a row, optional
            Passed to the splitter that `cv` holds, such as `GroupKFold`.
        """
        if (X_val is None) != (y_val is None) or (X_val is None and sample_weight_val is not None):
            raise ValueError("Validation rows need both X_val and y_val.")
        validation = None if X_val is None else with_answers(as_table(X_val), y_val, sample_weight_val)
        return self._fit(X, y, sample_weight, validation, groups)


class Classifier(Estimator):
    """The methods of every classifier."""

    _task = "classification"

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels in ascending order, which is that of the columns of `predict_proba`."""
        return self._fitted.classes

    @property
    def n_classes_(self) -> int:
        """The number of labels."""
        return len(self._fitted.classes)

    def predict(self, X: TableLike) -> NDArray[Any]:
        """The most probable label of each row. Named columns are matched by name, and others by position."""
        if (best := self._fitted.one_row.best_class(X)) is not None:
            return self._state.classes[best : best + 1].copy()
        if (shares := predict_sparse(self._state, X, self._job)) is not None:
            likeliest: NDArray[np.intp] = shares.argmax(axis=1)
            return self.classes_.take(likeliest)
        table = self._table(X)
        positions = np.empty(table.rows, dtype=np.int32)
        _core.predict_class(self._model, table, positions, self._job)
        return self.classes_.take(positions)

    def predict_proba(self, X: TableLike) -> NDArray[np.float64]:
        """The probability of each class, as rows × classes, in the order of `classes_`."""
        if (row := self._fitted.one_row.prediction(X)) is not None:
            return row
        if (rows := predict_sparse(self._state, X, self._job)) is not None:
            return rows
        return self._scores(_core.predict, X, self.n_classes_)

    def predict_log_proba(self, X: TableLike) -> NDArray[np.float64]:
        """The natural logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def score(self, X: TableLike, y: ColumnLike, sample_weight: ColumnLike | None = None) -> float:
        """The accuracy: the weighted share of the rows whose label `predict` gets right."""
        predicted = self.predict(X)
        right = label_matches(predicted, y, self.classes_)
        return float(np.average(right, weights=checked_weights(sample_weight, len(right))))


class Regressor(Estimator):
    """The methods of every regressor."""

    _task = "regression"

    def predict(self, X: TableLike) -> NDArray[np.float64]:
        """The prediction for each row; with an `exposure`, its expected count.

        Named columns are matched by name, and others by position.
        """
        if (row := self._fitted.one_row.prediction(X)) is not None:
            return row
        if (rows := predict_sparse(self._state, X, self._job)) is not None:
            return rows
        return self._scores(_core.predict, X)

    def predict_rate(self, X: TableLike) -> NDArray[np.float64]:
        """The prediction per unit of exposure. A table with names needs no exposure column for this."""
        return self._scores(_core.predict_rate, X)

    def score(self, X: TableLike, y: ColumnLike, sample_weight: ColumnLike | None = None) -> float:
        """R²: one less the ratio of the squared error to that of the mean of `y`."""
        return _core.r2(self._model, self._dataset(X, y, sample_weight), self._job)
