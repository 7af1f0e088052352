"""Why a model predicts what it does: SHAP values, permutation importance and partial dependence."""

import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from hornbeam import _core
from hornbeam._base import Base, Fitted
from hornbeam._tables import ColumnLike, TableLike

_KINDS = ("average", "individual", "both")
# An explainer keeps what it works out about the trees for as long as the fitted model lives.
_explainers: WeakKeyDictionary[Fitted, _core.Explainer] = WeakKeyDictionary()


class _Result:
    def __getitem__(self, name: str) -> Any:
        """Read a field by its name, as scikit-learn's results allow."""
        return vars(self)[name]


@dataclass(frozen=True, eq=False)
class PermutationImportance(_Result):
    """How much a metric worsens when a column is shuffled. Each array has a number for each column.

    Attributes
    ----------
    columns
        The names of the training columns.
    metric
        What was measured.
    importances_mean
        The mean over the repeats.
    importances_std
        The standard deviation of the repeats.
    standard_error
        That of the mean.
    """

    columns: list[str]
    metric: str
    importances_mean: NDArray[np.float64]
    importances_std: NDArray[np.float64]
    standard_error: NDArray[np.float64]

    def __str__(self) -> str:
        """A table of the columns, from the most important down."""
        width = max(len(name) for name in self.columns)
        means, errors = self.importances_mean, self.standard_error
        lines = [
            f"  {self.columns[at]:<{width}}  {means[at]:>10.4g} ± {errors[at]:.2g}"
            for at in np.argsort(-means, kind="stable")
        ]
        return "\n".join([f"How much the {self.metric} worsens when a column is shuffled", *lines])


@dataclass(frozen=True, eq=False)
class PartialDependence(_Result):
    """Predictions over a grid of one or two features, in scikit-learn's shapes.

    There is one output for regression and for the second of two classes, and otherwise one for each class.

    Attributes
    ----------
    features
        Their names.
    grid_values
        For each feature its values: numbers, dates or levels.
    average
        The mean prediction, as outputs × grid.
    individual
        Each row's predictions, as outputs × rows × grid, if they were asked for.
    """

    features: list[str]
    grid_values: list[NDArray[Any]]
    average: NDArray[np.float64]
    individual: NDArray[np.float64] | None


class Explaining(Base):
    """The methods that explain a fitted model."""

    @property
    def _explainer(self) -> _core.Explainer:
        fitted = self._fitted
        explainer = _explainers.get(fitted)
        if explainer is None:
            explainer = _explainers[fitted] = _core.Explainer(fitted.model)
        return explainer

    @property
    def expected_value_(self) -> float | NDArray[np.float64]:
        """The mean score of the training rows, from which SHAP values start; one a class if more than two."""
        values = self._explainer.expected_value
        return values[0] if len(values) == 1 else np.array(values)

    def shap_values(self, X: TableLike) -> NDArray[np.float64]:
        """Share out each row's score among the training columns, exactly.

        A row's values and `expected_value_` add up to its score before the link: the prediction or
        probability of a tree or forest, and the log odds or logarithm of a boosted model that has a link.
        With an exposure they explain the rate. Oblique splits and linear leaves have no exact method.

        The result is rows × columns, for the second of two classes; of more, it is × classes too.
        """
        explainer, table, fitted = self._explainer, self._table(X), self._fitted
        shape = (table.rows, len(fitted.columns))
        values = np.empty((*shape, len(fitted.classes)) if len(fitted.classes) > 2 else shape)
        explainer.shap_values(table, values, self._job)
        return values

    def explain(self, X: TableLike, row: int = 0, *, top: int = 10) -> str:
        """Put one row's prediction into words: its path through a tree, and its largest contributions.

        Parameters
        ----------
        X
            A table.
        row
            The row's position, from 0.
        top
            How many contributions to list.
        """
        row, top = _at_least("row", row, 0), _at_least("top", top, 1)
        return _core.explain_row(self._model, self._table(X), row, top, self._job)

    def permutation_importance(
        self,
        X: TableLike,
        y: ColumnLike,
        sample_weight: ColumnLike | None = None,
        *,
        metric: str | None = None,
        n_repeats: int = 5,
        random_state: int = 0,
    ) -> PermutationImportance:
        """Measure how much worse the predictions get when each column is shuffled among the rows.

        Parameters
        ----------
        X
            Rows that the model was not fitted to, if there are any.
        y
            Their answers.
        sample_weight
            Their weights.
        metric
            Such as "accuracy", "log_loss", "auc", "mae" or "r2". By default the Brier score for
            classes, and otherwise RMSE or the model's own deviance.
        n_repeats
            Shuffles of each column; at least 2.
        random_state
            Their seed.
        """
        repeats, seed = _at_least("n_repeats", n_repeats, 2), _at_least("random_state", random_state, 0)
        data = self._dataset(X, y, sample_weight)
        result = _core.permutation_importance(self._model, data, metric or "", repeats, seed, self._job)
        mean, error = self._by_column(result.mean), self._by_column(result.standard_error)
        columns = list(self._fitted.columns)
        return PermutationImportance(columns, result.metric, mean, error * np.sqrt(repeats - 1), error)

    def partial_dependence(
        self,
        X: TableLike,
        features: str | int | Iterable[str | int],
        *,
        sample_weight: ColumnLike | None = None,
        grid_resolution: int | None = None,
        custom_values: Mapping[str | int, Iterable[Any]] | None = None,
        kind: Literal["average", "individual", "both"] = "average",
    ) -> PartialDependence:
        """Predict with every row given each value of one or two features in turn.

        The result is in probabilities for classes, and in rates where there is an exposure.

        Parameters
        ----------
        X
            The rows to average over.
        features
            One or two columns, by name or position.
        sample_weight
            Weights for the average.
        grid_resolution
            The most values of each feature: 50, or 20 each for two. They are its quantiles
            in `X`, or its commonest levels.
        custom_values
            For any of the features, the values to use instead.
        kind
            "individual" and "both" keep each row's own curve as well as the average.
        """
        if kind not in _KINDS:
            raise ValueError(f"kind is {kind!r}, but must be one of {', '.join(map(repr, _KINDS))}.")
        if grid_resolution is not None:
            grid_resolution = _at_least("grid_resolution", grid_resolution, 2)
        keys = [features] if isinstance(features, str) or not isinstance(features, Iterable) else features
        chosen = [self._feature(key) for key in keys]
        grids = self._custom_grids(chosen, custom_values or {})
        weights = np.ascontiguousarray([] if sample_weight is None else sample_weight, dtype=np.float64)
        table, individual = self._table(X), kind != "average"
        result = _core.partial_dependence(
            self._model, table, chosen, grids, grid_resolution, individual, weights, self._job
        )
        shape = (*map(len, result.grids), result.width)
        return PartialDependence(
            [self._fitted.columns[self._model.feature_columns[feature]] for feature in chosen],
            [_values_of(self._model, *axis) for axis in zip(chosen, result.grids, strict=True)],
            np.moveaxis(np.reshape(result.average, shape), -1, 0),
            np.moveaxis(result.take_individual().reshape(-1, *shape), -1, 0) if individual else None,
        )

    def _feature(self, key: str | int) -> int:
        return _core.find_feature(self._model, self._column_name(key))

    def _custom_grids(self, chosen: list[int], given: Mapping[str | int, Iterable[Any]]) -> list[list[float]]:
        """For each feature the cells that stand for the given values; none where the core is to choose."""
        grids = {}
        for key, values in given.items():
            feature = self._feature(key)
            grids[feature] = _cells_of(self._model, feature, list(values))
            if feature not in chosen:
                raise ValueError(f"custom_values has {key!r}, which is not among the features to vary.")
            if not grids[feature]:
                raise ValueError(f"custom_values has no values for {key!r}.")
        return [grids.get(feature, []) for feature in chosen]


def _at_least(name: str, value: int, least: int) -> int:
    if not hasattr(value, "__index__") or not least <= value < 2**32:
        raise ValueError(f"{name} is {value!r}, but must be a whole number from {least} to {2**32 - 1}.")
    return operator.index(value)


def _cells_of(model: _core.Model, feature: int, values: list[Any]) -> list[float]:
    """Values as the routing rule takes them. None and NaN are missing."""
    if _core.feature_levels(model, feature):
        missing = [value is None or value != value for value in values]
        return [
            np.nan if absent else _core.find_level(model, feature, str(value))
            for value, absent in zip(values, missing, strict=True)
        ]
    if _core.feature_is_date(model, feature):
        since = np.array(values, dtype="datetime64[us]") - np.datetime64(0, "us")
        return [float(seconds) for seconds in since / np.timedelta64(1, "s")]
    return [float(cell) for cell in np.array(values, dtype=np.float64)]


def _values_of(model: _core.Model, feature: int, cells: list[float]) -> NDArray[Any]:
    if levels := _core.feature_levels(model, feature):
        return np.array([None if np.isnan(cell) else levels[int(cell)] for cell in cells], dtype=object)
    if _core.feature_is_date(model, feature):
        return np.array(np.round(np.array(cells) * 1e6), dtype="datetime64[us]")
    return np.array(cells)
