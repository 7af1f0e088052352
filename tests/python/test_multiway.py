"""Multiway splits, the gain ratio and pessimistic pruning, against Weka's J48 and against brute force."""

import numpy as np
import pandas as pd
import pytest

import hornbeam as hb
from tree_nodes import root_of, shape_of

C45 = {"splits": "multiway", "criterion": "gain_ratio", "prune": "pessimistic", "min_samples_leaf": 2}


def our_nodes(model):
    """The class counts of every node, in a form that ignores the order of branches and of classes."""
    order = np.argsort([str(label).lower() for label in model.classes_])
    nodes = root_of(model).preorder()
    return sorted(tuple(round(node.rows * node.value[k]) for k in order) for node in nodes)


def wekas_nodes(tree, labels):
    order = np.argsort([label.lower() for label in labels])
    found, pending = [], [tree]
    while pending:
        node = pending.pop()
        found.append(tuple(round(node["counts"][k]) for k in order))
        pending += [child for child in node.get("children", []) if child["n"] > 0]
    return sorted(found)


@pytest.mark.parametrize("name", ["weather_nominal", "weather_numeric", "iris", "credit_g", "oj"])
def test_c45_divides_the_rows_as_j48_does(reference, name):
    case, X, y = reference(f"j48_{name}")
    expected = case["expected"]["pruned_no_raising"]["tree"]
    model = hb.TreeClassifier(**C45).fit(X, y)
    assert our_nodes(model) == wekas_nodes(expected, case["levels"][case["target"]])


def test_c45_predicts_the_votes_as_j48_does_without_fractional_rows(reference):
    case, X, y = reference("j48_vote")
    model = hb.TreeClassifier(**C45).fit(X, y)
    assert model.get_n_leaves() == 6
    assert list(model.predict(X)) == case["expected"]["pruned"]["fitted"]


def test_id3_grows_quinlans_tree(reference):
    _, X, y = reference("j48_weather_nominal")
    model = hb.TreeClassifier(splits="multiway", criterion="entropy", prune="none").fit(X, y)
    root = root_of(model)
    below = {
        level: getattr(child, "feature", None)
        for level, child in zip(root.levels, root.children, strict=True)
    }
    assert (root.feature, model.get_n_leaves()) == ("outlook", 5)
    assert below == {"sunny": "humidity", "overcast": None, "rainy": "windy"}


def cost(criterion, y, w):
    if criterion in ("gini", "entropy", "misclassification"):
        p = np.bincount(y.astype(int), w) / w.sum()
        p = p[p > 0]
        return (
            w.sum()
            * {"gini": 1 - p @ p, "entropy": -p @ np.log2(p), "misclassification": 1 - p.max()}[criterion]
        )
    if criterion == "absolute_error":
        return min(w @ np.abs(y - middle) for middle in y)
    mean = np.average(y, weights=w)
    return w @ (y - mean) ** 2 if criterion == "squared_error" else 2 * w @ (y * np.log(y / mean))


def levelled_table(seed, missing, rows=90):
    rng = np.random.default_rng(seed)
    codes = rng.integers(0, 5, (rows, 3))
    X = pd.DataFrame({name: np.array(list("vwxyz"), object)[codes[:, i]] for i, name in enumerate("abc")})
    y = (codes[:, seed % 3] + rng.integers(0, 3, rows)) % 3 + 1
    return X.mask(rng.random(X.shape) < missing), y, rng


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "criterion", ["gini", "entropy", "misclassification", "squared_error", "poisson", "absolute_error"]
)
def test_the_root_is_the_best_of_all_features_and_places_for_missing_values(criterion, weighted):
    classes = criterion in ("gini", "entropy", "misclassification")
    for seed in range(4):
        X, y, rng = levelled_table(seed, missing=0 if criterion == "absolute_error" else 0.15)
        w = rng.uniform(0.2, 3, len(y)) if weighted else np.ones(len(y))
        estimator = hb.TreeClassifier if classes else hb.TreeRegressor
        model = estimator(splits="multiway", criterion=criterion, max_depth=1, prune="none").fit(X, y, w)

        def total(branches, y=y, w=w):
            return sum(cost(criterion, y[branches == b], w[branches == b]) for b in np.unique(branches))

        least = min(total(X[name].fillna(level).to_numpy()) for name in X for level in "vwxyz")
        assert total(model.apply(X)) == pytest.approx(least)


def test_two_branches_must_reach_the_leaf_minimum():
    X, y = pd.DataFrame({"a": list("xxxxxyyyz")}), [0, 0, 0, 0, 0, 1, 1, 1, 1]
    leaves = [
        hb.TreeClassifier(splits="multiway", prune="none", min_samples_leaf=least).fit(X, y).get_n_leaves()
        for least in (3, 4)
    ]
    assert leaves == [3, 1]


def test_missing_values_can_be_set_apart_from_a_lone_level():
    X, y = pd.DataFrame({"a": ["x", None] * 5}), [0, 1] * 5
    assert hb.TreeClassifier(splits="multiway", prune="none").fit(X, y).score(X, y) == 1


def test_cost_complexity_pruning_finds_the_levels_that_matter():
    X, y, _ = levelled_table(0, missing=0, rows=2000)
    y = np.where(X.a.isin(["v", "w"]), 2, 0) + np.sin(np.arange(len(y)))
    model = hb.TreeRegressor(splits="multiway", select="1se").fit(X, y)
    assert shape_of(model)[0][:2] == ("multiway", "a")
    assert model.get_n_leaves() == 5 < model.pruning_path_.n_leaves[0]


def test_the_gain_ratio_resists_a_feature_of_many_levels():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 200)
    X = pd.DataFrame(
        {"many": rng.integers(0, 60, 200).astype(str), "real": np.where(rng.random(200) < 0.75, y, 1 - y)}
    )
    X = X.assign(many="m" + X.many, noise=np.array(["p", "q"])[rng.integers(0, 2, 200)])
    roots = [
        root_of(hb.TreeClassifier(splits="multiway", criterion=criterion, prune="none").fit(X, y)).feature
        for criterion in ("entropy", "gain_ratio")
    ]
    assert roots == ["many", "real"]
