"""Reading a LightGBM model from its text form, in which every number is exact."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hornbeam._core import Comparison, Link
from hornbeam._import.foreign import Categories, ForeignModel, ForeignTree, given_levels, refuse, set_bits

_OBJECTIVES = {
    "regression": (Link.identity, "squared_error"),
    "fair": (Link.identity, "squared_error"),
    "regression_l1": (Link.identity, "absolute_error"),
    "mape": (Link.identity, "absolute_error"),
    "huber": (Link.identity, "huber"),
    "quantile": (Link.identity, "quantile"),
    "poisson": (Link.exp, "poisson"),
    "gamma": (Link.exp, "gamma"),
    "tweedie": (Link.exp, "tweedie"),
    "binary": (Link.logistic, "log_loss"),
    "multiclass": (Link.softmax, "log_loss"),
}

# A split's `decision_type` holds two flags, and above them what counts as missing.
_CATEGORICAL, _DEFAULT_LEFT = 1, 2
_ZERO_IS_MISSING, _NAN_IS_MISSING = 1, 2
# LightGBM reads any number up to this size as zero.
_ZERO = float(np.float32(1e-35))


def read(model: Any, categories: Categories) -> ForeignModel:
    """An LGBM estimator or a Booster, up to its best iteration, as arrays."""
    booster = model.booster_ if hasattr(model, "get_params") else model
    body, _, tail = booster.model_to_string().partition("\nend of trees\n")
    head, *blocks = (_fields(block) for block in body.split("\nTree="))
    parameters = dict(re.findall(r"^\[(\w+): (.*)\]$", tail, re.MULTILINE))
    outputs = int(head["num_tree_per_iteration"])
    rounds = len(blocks) // outputs
    names = booster.feature_name()
    result = ForeignModel(
        "boosting",
        [_tree(block, i % outputs) for i, block in enumerate(blocks)],
        Comparison.at_most,
        width=len(names),
        names=None if names == [f"Column_{i}" for i in range(len(names))] else names,
        base=[0.0] * outputs,
        settings={"n_estimators": rounds, "learning_rate": float(parameters.get("learning_rate", 0.1))},
        scale=1 / rounds if "average_output" in head else 1,
        trees_per_round=outputs,
    )
    _read_objective(result, head.get("objective", "custom"), parameters)
    if result.link in (Link.logistic, Link.softmax):
        result.classes = getattr(model, "classes_", np.arange(max(outputs, 2)))
    elif hasattr(model, "classes_"):
        refuse(f"a LightGBM classifier with the objective {head['objective']!r}")
    result.levels = _levels(
        result, head["feature_infos"].split(" "), parameters, booster.pandas_categorical, categories
    )
    return result


def _fields(block: str) -> dict[str, str]:
    return {key: value for key, _, value in (line.partition("=") for line in block.split("\n"))}


def _read_objective(result: ForeignModel, objective: str, parameters: dict[str, str]) -> None:
    name, *options = objective.split()
    if name not in _OBJECTIVES or "sqrt" in options:
        refuse(f"LightGBM's objective {objective!r}")
    result.link, loss = _OBJECTIVES[name]
    result.settings["loss"] = loss
    if name == "binary":
        result.scale *= float(options[0].removeprefix("sigmoid:"))
    elif name == "quantile":
        result.settings["quantile"] = float(parameters["alpha"])
    elif name == "tweedie":
        power = float(parameters["tweedie_variance_power"])
        result.settings |= {"tweedie_power": power} if power > 1 else {"loss": "poisson"}


def _tree(block: dict[str, str], output: int) -> ForeignTree:
    """The inner nodes come first, then the leaves, which LightGBM numbers -1, -2, and so on."""

    def numbers(key: str, dtype: type = float) -> NDArray[Any]:
        return np.array(block.get(key, "").split(), dtype)

    if block.get("is_linear") == "1":
        refuse("LightGBM's linear_tree")
    leaves = int(block["num_leaves"])
    inner = leaves - 1

    def for_inner(values: NDArray[Any], fill: int = 0) -> NDArray[Any]:
        return np.concatenate([values, np.full(leaves, fill, values.dtype)])

    def for_leaves(key: str) -> NDArray[Any]:
        return np.concatenate([np.zeros(inner), numbers(key) if block[key] else [0]])

    left, right = numbers("left_child", int), numbers("right_child", int)
    decision, threshold = numbers("decision_type", int), numbers("threshold")
    bounds, words = numbers("cat_boundaries", int), numbers("cat_threshold", np.uint32)
    sets = {int(at): int(threshold[at]) for at in np.flatnonzero(decision & _CATEGORICAL)}
    return ForeignTree(
        for_inner(np.where(left < 0, inner + ~left, left), -1),
        for_inner(np.where(right < 0, inner + ~right, right), -1),
        for_inner(numbers("split_feature", int)),
        for_inner(_clear_of_zero(threshold)),
        for_inner(_missing_left(decision, threshold)),
        for_leaves("leaf_value"),
        for_leaves("leaf_count"),
        left_levels={at: set_bits(words[bounds[i] : bounds[i + 1]]) for at, i in sets.items()},
        first_output=output,
        gain=for_inner(numbers("split_gain")),
    )


def _clear_of_zero(threshold: NDArray[Any]) -> NDArray[Any]:
    """Thresholds that send every number that LightGBM reads as zero the way that zero goes."""
    outside = np.where(threshold < 0, np.nextafter(-_ZERO, -1), _ZERO)
    return np.where(np.abs(threshold) <= _ZERO, outside, threshold)


def _missing_left(decision: NDArray[Any], threshold: NDArray[Any]) -> NDArray[Any]:
    """Where training saw no NaN, LightGBM reads one as zero. A missing category always goes right."""
    numeric = (decision & _CATEGORICAL) == 0
    missing = decision >> 2
    default_left = (decision & _DEFAULT_LEFT) != 0
    zero_left = threshold >= 0
    if np.any(numeric & (missing == _ZERO_IS_MISSING) & (default_left != zero_left)):
        refuse("LightGBM's zero_as_missing")
    return np.asarray(numeric & np.where(missing == _NAN_IS_MISSING, default_left, zero_left))


def _levels(
    result: ForeignModel,
    infos: list[str],
    parameters: dict[str, str],
    from_pandas: list[list[Any]] | None,
    categories: Categories,
) -> dict[int, Sequence[Any]]:
    """A column's info is its range in brackets, its codes between colons, or "none" if it is constant."""
    codes = {at: list(map(int, info.split(":"))) for at, info in enumerate(infos) if info[0] not in "[n"}
    declared = {int(at) for at in parameters.get("categorical_feature", "").split(",") if at.isdigit()}
    categorical = sorted(declared | codes.keys())
    given = given_levels(categories, result.names, range(result.width))
    # LightGBM keeps the levels of the frame's categorical columns, but not which columns those were.
    if from_pandas and len(given) < len(from_pandas):
        if len(from_pandas) != len(categorical):
            refuse(
                "a LightGBM model whose categorical features are not its frame's unordered categories",
                "Say which columns were categories: categories={name: X[name].cat.categories for name in "
                'X.select_dtypes("category")}.',
            )
        given = dict(zip(categorical, from_pandas, strict=True)) | given
    _order_to_sets(result, given)
    return _number_codes(result, {at: codes[at] for at in codes.keys() - given}) | given


def _order_to_sets(result: ForeignModel, levels: dict[int, Sequence[Any]]) -> None:
    """LightGBM splits an ordered category by a threshold on its codes."""
    for tree in result.trees:
        for node in np.flatnonzero((tree.left >= 0) & np.isin(tree.column, list(levels))).tolist():
            if node not in tree.left_levels:
                codes = range(len(levels[int(tree.column[node])]))
                tree.left_levels[node] = [code for code in codes if code <= tree.threshold[node]]


def _number_codes(result: ForeignModel, codes: dict[int, list[int]]) -> dict[int, Sequence[Any]]:
    """The user's own numbers become the levels, and the trees take their positions in place of them."""
    levels = {at: sorted(code for code in known if code >= 0) for at, known in codes.items()}
    positions = {at: {code: i for i, code in enumerate(known)} for at, known in levels.items()}
    for tree in result.trees:
        for node, left in tree.left_levels.items():
            if position := positions.get(int(tree.column[node])):
                tree.left_levels[node] = [position[code] for code in left]
    return dict(levels)
