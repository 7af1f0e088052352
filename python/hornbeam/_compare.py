"""Which model, and why: a constant, a linear model and the four learners on the same folds."""

import functools
import os
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from hornbeam import _core
from hornbeam._base import Job, job_of
from hornbeam._documents import Report
from hornbeam._load import estimator_of
from hornbeam._settings import Folds, Seed, listed_columns, make_folds, make_parameters
from hornbeam._tables import ColumnLike, TableLike, as_dataset, as_table


class LinearModel:
    """The linear baseline of a comparison, fitted on all rows.

    `intercept_` and the values of `coefficients_` are in the columns' own units, on the scale of the link.
    Each is one number or, with more than two classes, an array with one for each.
    """

    def __init__(
        self, held: _core.LinearModel, classes: NDArray[Any] | None, needed: frozenset[str] | None
    ) -> None:
        self._held = held
        self._needed = needed
        self.classes_ = classes
        self.intercept_ = _one_or_each(held.intercepts)
        self.coefficients_ = {name: _one_or_each(values) for name, values in held.terms}

    def predict(self, X: TableLike) -> NDArray[Any]:
        """The most probable label of each row, or its number; with an exposure, its expected count."""
        if self.classes_ is None:
            return self._held.predict(as_table(X, self._needed))
        labels: NDArray[Any] = self.classes_.take(self.predict_proba(X).argmax(axis=1))
        return labels

    def predict_proba(self, X: TableLike) -> NDArray[np.float64]:
        """The probability of each class, as rows × classes, in the order of `classes_`."""
        if self.classes_ is None:
            raise ValueError("This linear model predicts a number, so it has no probabilities.")
        return self._held.predict(as_table(X, self._needed)).reshape(-1, len(self.classes_))

    def __repr__(self) -> str:
        return f"<LinearModel of {len(self.coefficients_):,} terms; see intercept_ and coefficients_>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_held": self._held.parts()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _held=_core.LinearModel.from_parts(*state["_held"]))


def _one_or_each(values: list[float]) -> float | NDArray[np.float64]:
    return values[0] if len(values) == 1 else np.array(values)


class Comparison:
    """The result of `compare`. It prints as a table and a verdict, and a notebook shows its report.

    Attributes
    ----------
    verdict : str
        Two sentences: which model is best, whether it beats the linear one, and what the small tree gives up.
    metric : str
        What `loss` is: "Brier score", "RMSE" or "Poisson deviance", always cross-validated.
    table : list of dict
        For each model its `model` (the name), `loss` and `standard_error`; `from_best` and `from_linear`,
        differences in loss whose paired 95% limits end in `_low` and `_high`; and other figures by name.
    best : str
        The name of the model with the lowest loss.
    trees_win : bool
        Whether the best is made of trees and beats both baselines beyond noise.
    models : dict
        Fitted on all rows, by name: "linear", "tree" and the best of the four learners, or with
        `keep_models=True` all four.
    """

    def __init__(self, held: _core.ModelComparison, job: Job) -> None:
        self._held = held
        self._job = job
        self._text = held.to_text().rstrip("\n")
        self.verdict = held.verdict
        self.metric = held.metric
        self.table = [_row(contender) for contender in held.contenders]
        self.best = held.contenders[held.best].name
        self.trees_win = held.trees_win
        learners = {name: estimator_of(model) for name, model in held.models}
        tree = learners["tree"]
        linear = LinearModel(held.linear, getattr(tree, "classes_", None), tree._fitted.needed)
        self.models: dict[str, Any] = {"linear": linear, **learners}

    @functools.cached_property
    def _report(self) -> Report:
        return Report(self._held.report(self._job))

    def to_html(self) -> Report:
        """The report, as one self-contained HTML page."""
        return self._report

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the report. An earlier file at `path` is replaced whole or not at all."""
        self._report.save(path)

    def _repr_html_(self) -> str:
        return self._report._repr_html_()

    def __repr__(self) -> str:
        return self._text

    def __getstate__(self) -> dict[str, Any]:
        # The finished report stands in for the rows and predictions that it is drawn from.
        state = vars(self) | {"_report": self._report}
        state.pop("_held", None)
        return state


def _row(contender: _core.Contender) -> dict[str, Any]:
    row: dict[str, Any] = {
        "model": contender.name,
        "description": contender.description,
        "loss": contender.loss,
        "standard_error": contender.standard_error,
    }
    for name, gap in (("from_best", contender.from_best), ("from_linear", contender.from_linear)):
        row |= {name: gap.value, f"{name}_low": gap.low, f"{name}_high": gap.high}
    return row | {figure.metric: figure.value for figure in contender.figures}


def compare(
    X: TableLike,
    y: ColumnLike,
    sample_weight: ColumnLike | None = None,
    *,
    task: Literal["classification", "regression"] | None = None,
    cv: Folds = 5,
    groups: ColumnLike | None = None,
    exposure: str | int | None = None,
    criterion: Literal["poisson"] | None = None,
    categorical_features: Iterable[str | int] | None = None,
    keep_models: bool = False,
    n_jobs: int | None = None,
    random_state: Seed = 0,
    verbose: bool | None = None,
) -> Comparison:
    """Judge a constant, a linear model, a pruned tree, bagging, a forest and boosting on the same folds.

    Parameters
    ----------
    task : "classification" or "regression", optional
        By default, text, booleans and a few small whole numbers are classes.
    cv : a count, a fold id for each row, (train, test) pairs or a scikit-learn splitter
        No row may be tested twice. `groups` goes to a splitter.
    exposure : a column of `X`, optional
        Makes `y` a count, which is fitted and judged by Poisson deviance.
    criterion : "poisson", optional
        The same for counts that have no exposure.
    keep_models : bool
        Refit every learner on all rows, and not only the two that the report shows.

    The other parameters are those of the estimators.
    """
    if task not in (None, "classification", "regression"):
        raise ValueError(f"task={task!r} is not allowed: it must be 'classification', 'regression' or None.")
    categorical_features = listed_columns(categorical_features)
    data = as_dataset(X, y, sample_weight, categorical_features)
    if task is None:
        classes = exposure is None and criterion is None and _core.looks_like_classes(data)
        task = "classification" if classes else "regression"
    if task == "classification" and exposure is not None:
        raise ValueError("exposure applies to counts, not to classes.")
    values: dict[str, Any] = {"cv": cv, "exposure": exposure, "categorical_features": categorical_features}
    values |= {"n_jobs": n_jobs, "random_state": random_state, "verbose": verbose}
    if criterion is not None:
        values["criterion"] = criterion
    settings = make_parameters("tree", task, values, data.features.names)
    folds = make_folds(cv, X, y, groups, data.features.rows)
    job = job_of(n_jobs, verbose)
    return Comparison(_core.compare(data, settings, folds, keep_models, job), job)
