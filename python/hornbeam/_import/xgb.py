"""Reading an XGBoost model from its JSON form, whose numbers are the shortest spellings of floats."""

import json
import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hornbeam._core import Comparison, Link
from hornbeam._import.foreign import Categories, ForeignModel, ForeignTree, given_levels, refuse

_OBJECTIVES = {
    "reg:squarederror": (Link.identity, "squared_error"),
    "reg:squaredlogerror": (Link.identity, "squared_error"),
    "reg:absoluteerror": (Link.identity, "absolute_error"),
    "reg:pseudohubererror": (Link.identity, "huber"),
    "reg:quantileerror": (Link.identity, "quantile"),
    "count:poisson": (Link.exp, "poisson"),
    "reg:gamma": (Link.exp, "gamma"),
    "reg:tweedie": (Link.exp, "tweedie"),
    "binary:logistic": (Link.logistic, "log_loss"),
    "multi:softprob": (Link.softmax, "log_loss"),
    "multi:softmax": (Link.softmax, "log_loss"),
}


def read(model: Any, categories: Categories) -> ForeignModel:
    """An XGB estimator or a Booster as arrays. As in `predict`, a Booster ignores its best iteration."""
    wrapped = hasattr(model, "get_booster")
    learner = json.loads((model.get_booster() if wrapped else model).save_raw("json"))["learner"]
    sizes, booster = learner["learner_model_param"], learner["gradient_booster"]
    _check(model, sizes, booster)
    forest = booster.get("gbtree", booster)["model"]
    rounds = len(forest["iteration_indptr"]) - 1
    if wrapped and "best_iteration" in learner["attributes"]:
        rounds = int(learner["attributes"]["best_iteration"]) + 1
    names = learner["feature_names"] or None
    levels = _levels(learner["feature_types"], forest, names, categories)
    weights = _floats(booster.get("weight_drop", [1] * len(forest["trees"])))
    result = ForeignModel(
        "boosting",
        [
            _tree(forest["trees"][i], forest["tree_info"][i], weights[i], levels)
            for i in range(forest["iteration_indptr"][rounds])
        ],
        Comparison.float_below,
        width=int(sizes["num_feature"]),
        names=names,
        base=[],
        levels=levels,
        settings={"n_estimators": rounds},
        trees_per_round=forest["iteration_indptr"][1],
        absent_is_missing=True,
    )
    _read_objective(result, learner["objective"], sizes)
    if hasattr(model, "classes_") != (result.classes is not None) and wrapped:
        refuse(f"an {type(model).__name__} with the objective {learner['objective']['name']!r}")
    return result


def _floats(numbers: Any) -> NDArray[np.float64]:
    return np.array(numbers, np.float32, ndmin=1).astype(np.float64)


def _check(model: Any, sizes: dict[str, str], booster: dict[str, Any]) -> None:
    if booster["name"] not in ("gbtree", "dart"):
        refuse(f"XGBoost's booster {booster['name']!r}")
    if int(sizes["num_target"]) > 1:
        refuse("an XGBoost model with several outputs")
    missing = getattr(model, "missing", None)
    if missing is not None and not math.isnan(missing):
        refuse(f"XGBoost's missing={missing!r}", "Only NaN is missing here.")


def _read_objective(result: ForeignModel, objective: dict[str, Any], sizes: dict[str, str]) -> None:
    if objective["name"] not in _OBJECTIVES:
        refuse(f"XGBoost's objective {objective['name']!r}")
    result.link, loss = _OBJECTIVES[objective["name"]]
    result.settings["loss"] = loss
    if loss == "quantile":
        result.settings["quantile"] = float(objective["quantile_loss_param"]["quantile_alpha"].strip("[]()"))
    elif loss == "tweedie":
        power = float(objective["tweedie_regression_param"]["tweedie_variance_power"])
        result.settings |= {"tweedie_power": power} if power > 1 else {"loss": "poisson"}

    # The base score is on the scale of the prediction, except for several classes.
    base = _floats(json.loads(sizes["base_score"]))
    if result.link == Link.exp:
        base = np.log(base)
    elif result.link == Link.logistic:
        base = np.log(base / (1 - base))
        result.classes = np.arange(2)
    elif result.link == Link.softmax:
        result.classes = np.arange(int(sizes["num_class"]))
        base = np.broadcast_to(base, result.classes.shape)
    result.base = base.tolist()


def _tree(tree: dict[str, Any], output: int, weight: float, levels: dict[int, Sequence[Any]]) -> ForeignTree:
    if int(tree["tree_param"]["size_leaf_vector"]) > 1:
        refuse("XGBoost's multi_strategy='multi_output_tree'")
    # A leaf's condition is its value, and a split's categories are those that go right.
    conditions = _floats(tree["split_conditions"])
    left_levels = {}
    for at, start, size in zip(
        tree["categories_nodes"], tree["categories_segments"], tree["categories_sizes"], strict=True
    ):
        right = set(tree["categories"][start : start + size])
        column = tree["split_indices"][at]
        if max(right, default=0) >= len(levels[column]):
            raise ValueError(f"categories gives column {column} fewer levels than the model has.")
        left_levels[at] = [code for code in range(len(levels[column])) if code not in right]
    return ForeignTree(
        tree["left_children"],
        tree["right_children"],
        tree["split_indices"],
        conditions,
        tree["default_left"],
        weight * conditions,
        _floats(tree["sum_hessian"]),
        left_levels=left_levels,
        first_output=output,
        gain=tree["loss_changes"],
    )


def _levels(
    types: list[str], forest: dict[str, Any], names: list[str] | None, categories: Categories
) -> dict[int, Sequence[Any]]:
    categorical = [at for at, kind in enumerate(types) if kind == "c"]
    levels = given_levels(categories, names, categorical)
    recorded = forest.get("cats", {}).get("enc")
    for at in categorical:
        known = levels.get(at) or (recorded and _recorded_levels(recorded[at]))
        if not known:
            key = names[at] if names else at
            refuse(
                f"the categories of column {key!r}, which this XGBoost model does not record in full",
                f"List them in the order of their codes: categories={{{key!r}: [...]}}.",
            )
        levels[at] = known
    return levels


def _recorded_levels(encoding: dict[str, Any]) -> list[Any]:
    """XGBoost 3.2 cuts texts by their length in characters, not bytes, so only ASCII can be trusted."""
    values = encoding["values"]
    if "offsets" not in encoding:
        return list(values)
    if not all(0 <= byte < 0x80 for byte in values):
        return []
    return [bytes(values[start:end]).decode() for start, end in pairwise(encoding["offsets"])]
