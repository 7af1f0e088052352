"""Reading scikit-learn's trees, forests and boosters."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import dummy, ensemble, tree
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted

from hornbeam._core import Comparison, Link
from hornbeam._import.foreign import ForeignModel, ForeignTree, refuse, set_bits

_TREES = (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor)
_FORESTS = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
_BAGGING = (ensemble.BaggingClassifier, ensemble.BaggingRegressor)
_BOOSTERS = (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor)
_HISTOGRAM_BOOSTERS = (ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor)

_CRITERIA = {"log_loss": "entropy", "friedman_mse": "squared_error"}


def read(model: Any) -> ForeignModel | None:
    """The model as arrays, or None if it is of no kind that is read here."""
    readers = (
        (_TREES, _single_tree),
        (_FORESTS + _BAGGING, _forest),
        (_BOOSTERS, _booster),
        (_HISTOGRAM_BOOSTERS, _histogram_booster),
    )
    for kinds, reader in readers:
        if isinstance(model, kinds):
            check_is_fitted(model)
            if getattr(model, "n_outputs_", 1) > 1:
                refuse(f"a {type(model).__name__} with several outputs")
            return reader(model)
    return None


def _frame(model: Any, learner: str, trees: list[ForeignTree]) -> ForeignModel:
    classes = model.classes_ if is_classifier(model) else None
    return ForeignModel(
        learner,
        trees,
        Comparison.float_at_most,
        width=model.n_features_in_,
        names=getattr(model, "feature_names_in_", None),
        base=[0.0] * (1 if classes is None else len(classes)),
        classes=classes,
    )


def _tree(source: Any, columns: NDArray[Any] | None = None, output: int = 0) -> ForeignTree:
    nodes = source.tree_
    column = np.maximum(nodes.feature, 0)
    return ForeignTree(
        nodes.children_left,
        nodes.children_right,
        column if columns is None else columns[column],
        nodes.threshold,
        nodes.missing_go_to_left,
        nodes.value,
        nodes.weighted_n_node_samples,
        first_output=output,
        # scikit-learn's Poisson impurity is half the deviance.
        impurity=nodes.impurity * (2 if source.criterion == "poisson" else 1),
        rows=nodes.n_node_samples,
    )


def _criterion(source: Any) -> dict[str, Any]:
    return {"criterion": _CRITERIA.get(source.criterion, source.criterion)}


def _single_tree(model: Any) -> ForeignModel:
    result = _frame(model, "tree", [_tree(model)])
    result.settings = _criterion(model) | {"prune": "none"}
    result.rows = int(model.tree_.n_node_samples[0])
    return result


def _forest(model: Any) -> ForeignModel:
    members = model.estimators_
    if not isinstance(members[0], _TREES):
        refuse(f"a {type(model).__name__} of {type(members[0]).__name__}")
    columns = getattr(model, "estimators_features_", [None] * len(members))
    trees = [_tree(member, its_columns) for member, its_columns in zip(members, columns, strict=True)]
    result = _frame(model, "bagging" if isinstance(model, _BAGGING) else "forest", trees)
    result.settings = _criterion(members[0]) | {"n_estimators": len(members)}
    result.scale = 1 / len(members)
    result.rows = model._n_samples
    return result


def _boosted_frame(
    model: Any, trees: list[ForeignTree], base: NDArray[Any], quantile: float | None
) -> ForeignModel:
    result = _frame(model, "boosting", trees)
    result.base = base.ravel().tolist()
    result.trees_per_round = base.size
    result.settings = {"n_estimators": len(trees) // base.size, "learning_rate": model.learning_rate}
    if not isinstance(model.loss, str):
        refuse(f"the loss object {type(model.loss).__name__}")
    if is_classifier(model):
        result.link = Link.logistic if base.size == 1 else Link.softmax
        return result
    result.link = Link.exp if model.loss in ("poisson", "gamma") else Link.identity
    result.settings["loss"] = model.loss
    if model.loss == "quantile":
        result.settings["quantile"] = quantile
    return result


def _booster(model: Any) -> ForeignModel:
    start = model.init_
    constant = isinstance(start, str | dummy.DummyRegressor | dummy.DummyClassifier)
    if not constant or getattr(start, "strategy", "") == "stratified":
        refuse(f"boosting whose init is a {type(start).__name__}")
    trees = [_tree(member, output=k) for members in model.estimators_ for k, member in enumerate(members)]
    # The exponential loss models half the log odds.
    factor = 2 if model.loss == "exponential" else 1
    base = factor * model._raw_predict_init(np.zeros((1, model.n_features_in_), np.float32))
    result = _boosted_frame(model, trees, base, getattr(model, "alpha", None))
    result.scale = factor * model.learning_rate
    result.rows = int(model.estimators_[0, 0].tree_.n_node_samples[0]) if model.subsample == 1 else 0
    return result


def _histogram_tree(predictor: Any, columns: NDArray[Any], output: int) -> ForeignTree:
    nodes = predictor.nodes
    leaf = nodes["is_leaf"] != 0
    return ForeignTree(
        np.where(leaf, -1, nodes["left"].astype(np.int64)),
        nodes["right"],
        columns[nodes["feature_idx"]],
        nodes["num_threshold"],
        nodes["missing_go_to_left"],
        nodes["value"],
        nodes["count"],
        left_levels={
            int(at): set_bits(predictor.raw_left_cat_bitsets[nodes["bitset_idx"][at]])
            for at in np.flatnonzero((nodes["is_categorical"] != 0) & ~leaf)
        },
        first_output=output,
        gain=nodes["gain"],
    )


def _histogram_booster(model: Any) -> ForeignModel:
    columns = np.arange(model.n_features_in_)
    levels = {}
    if model.is_categorical_ is not None:
        # The trees see the categorical columns first, as codes. NaN is listed last among the categories.
        categorical = columns[model.is_categorical_]
        columns = np.concatenate([categorical, columns[~model.is_categorical_]])
        encoder = model._preprocessor.named_transformers_["encoder"]
        for at, known in zip(categorical.tolist(), encoder.categories_, strict=True):
            levels[at] = [
                level for level in known if not (isinstance(level, float | np.floating) and np.isnan(level))
            ]
    trees = [
        _histogram_tree(one, columns, k) for members in model._predictors for k, one in enumerate(members)
    ]
    for one in trees:
        # The bin of missing values may be in a set too.
        one.left_levels = {
            at: [code for code in codes if code < len(levels[int(one.column[at])])]
            for at, codes in one.left_levels.items()
        }
    result = _boosted_frame(model, trees, model._baseline_prediction, getattr(model, "quantile", None))
    result.comparison = Comparison.at_most
    result.levels.update(levels)
    result.rows = int(trees[0].cover[0])
    return result
