"""The working behind a split, to check a hand calculation against."""

import reprlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from hornbeam import _core
from hornbeam._settings import listed_columns, make_parameters, whole_number
from hornbeam._tables import ColumnLike, TableLike, as_dataset
from hornbeam._tree import SingleTree

_FOR_CLASSES = ("gini", "entropy", "misclassification", "gain_ratio")
_FOR_NUMBERS = ("squared_error", "absolute_error", "poisson")


class Branch(NamedTuple):
    """One branch of a split. `counts` has the weight of each class, and `impurity` is by the criterion."""

    condition: str
    rows: int
    weight: float
    counts: list[float]
    impurity: float


@dataclass(frozen=True)
class Split:
    """A feature's best split. Its figures are NaN where it has none.

    `impurity_after` and `gain` are by the criterion. `information_gain`, `split_information` and their
    `gain_ratio` are in bits, for classes only. `chosen` marks the split that a tree would take. An oblique
    split has no `feature`, and only a cut of one number has a `threshold`.
    """

    feature: str | None
    threshold: float | None
    impurity_after: float
    gain: float
    information_gain: float
    split_information: float
    gain_ratio: float
    chosen: bool
    branches: list[Branch]


@dataclass(frozen=True, repr=False)
class SplitTable:
    """A node and the best split on each of its features. It prints as a table.

    `table["outlook"]` is that feature's `Split`. `counts`, `entropy`, `gini` and `misclassification` are for
    classes, `value` is what a regression node predicts, and `impurity` is by the criterion.
    """

    rows: int
    weight: float
    classes: list[str]
    counts: list[float]
    entropy: float
    gini: float
    misclassification: float
    value: float
    impurity: float
    splits: list[Split]
    text: str

    def __getitem__(self, feature: str) -> Split:
        splits = {split.feature: split for split in self.splits}
        if feature not in splits:
            raise KeyError(f"There is no feature {feature!r}. The table has {reprlib.repr(list(splits))}.")
        return splits[feature]

    def __repr__(self) -> str:
        return self.text.rstrip("\n")


def _table_of(fields: dict[str, Any]) -> SplitTable:
    for split in fields["splits"]:
        split["branches"] = [Branch(*branch) for branch in split["branches"]]
    fields["splits"] = [Split(**split) for split in fields["splits"]]
    return SplitTable(**fields)


def split_table(
    X: TableLike,
    y: ColumnLike,
    sample_weight: ColumnLike | None = None,
    *,
    criterion: str | None = None,
    splits: str | None = None,
    min_samples_leaf: int | None = None,
    exposure: str | int | None = None,
    categorical_features: Iterable[str | int] | None = None,
    model: SingleTree | None = None,
    node: int = 0,
) -> SplitTable:
    """Show a node's class counts and impurities, and each feature's best split with its gain and gain ratio.

    Parameters
    ----------
    criterion : str, optional
        As for a tree, and it settles whether `y` holds classes. By default "entropy" or "squared_error".
    splits : str, optional
        By default "multiway", a branch for each level, as in the textbooks' worked examples.
    model : a fitted tree, optional
        Its settings are used, and of `X` only the rows that reach `node`.
    node : int
        0 is the root. The table numbers the node's children, as `to_json` does.
    """
    categorical_features = listed_columns(categorical_features)
    given = {"criterion": criterion, "splits": splits, "min_samples_leaf": min_samples_leaf}
    settings = {**given, "exposure": exposure, "categorical_features": categorical_features}
    settings = {name: value for name, value in settings.items() if value is not None}
    if model is None:
        if node != 0:
            raise ValueError("node applies only with model, a fitted tree.")
        return _root_table(as_dataset(X, y, sample_weight, categorical_features), settings)
    if not isinstance(model, SingleTree):
        raise TypeError(f"model must be a TreeClassifier or a TreeRegressor, not a {type(model).__name__}.")
    if settings:
        raise ValueError(f"{next(iter(settings))} cannot apply with model, whose own settings are used.")
    data = model._dataset(X, y, sample_weight)
    return _table_of(_core.node_split_table(data, model._model, whole_number("node", node) or 0, model._job))


def _root_table(data: _core.Dataset, settings: dict[str, Any]) -> SplitTable:
    if settings.get("criterion") in _FOR_CLASSES + _FOR_NUMBERS:
        classes = settings["criterion"] in _FOR_CLASSES
    else:
        classes = "exposure" not in settings and _core.looks_like_classes(data)
    if classes and "exposure" in settings:
        raise ValueError("exposure applies to counts, not to classes.")
    defaults = {"splits": "multiway", "criterion": "entropy" if classes else "squared_error"}
    task = "classification" if classes else "regression"
    parameters = make_parameters("tree", task, defaults | settings, data.features.names)
    return _table_of(_core.root_split_table(data, parameters))
