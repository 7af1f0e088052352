"""Oblique splits: slanted boundaries are learnt with few leaves and few terms, in any units."""

import numpy as np
import pandas as pd
import pytest

import hornbeam as hb
from tree_nodes import root_of, shape_of

ROWS = 1500


def problem(seed=0, columns=16):
    """Features in wildly different units; two crossing directions in x2 and x5; and x7."""
    rng = np.random.default_rng(seed)
    z = rng.standard_normal((2 * ROWS, columns))
    X = z * 10.0 ** rng.integers(-4, 5, columns) + 10.0 ** rng.integers(0, 4, columns)
    angle = rng.uniform(0.3, 1.2)
    u, v = (
        np.cos(angle) * z[:, 2] + np.sin(angle) * z[:, 5],
        np.cos(angle) * z[:, 5] - np.sin(angle) * z[:, 2],
    )
    return X, u, v, z[:, 7], rng


def features_of(model):
    splits = [node for node in root_of(model).preorder() if node.children]
    terms = [term for node in splits for term in getattr(node, "terms", None) or [{"feature": node.feature}]]
    return {term["feature"] for term in terms}


@pytest.mark.parametrize("seed", range(3))
def test_a_slanted_boundary_takes_one_split(seed):
    X, u, _, third, _ = problem(seed)
    y = u + 0.6 * third > 0.3
    model = hb.TreeClassifier(splits="oblique").fit(X[:ROWS], y[:ROWS])
    assert model.get_n_leaves() == 2
    assert features_of(model) == {"x2", "x5", "x7"}
    assert model.score(X[ROWS:], y[ROWS:]) > 0.99


@pytest.mark.parametrize("seed", range(3))
def test_a_rotated_xor_takes_four_leaves_despite_wrong_labels(seed):
    X, u, v, _, rng = problem(seed)
    y = u * v > 0
    model = hb.TreeClassifier(splits="oblique").fit(X[:ROWS], y[:ROWS] ^ (rng.random(ROWS) < 0.05))
    assert model.get_n_leaves() <= 5
    assert model.score(X[ROWS:], y[ROWS:]) > 0.98


@pytest.mark.parametrize("criterion", ["squared_error", "absolute_error", "poisson"])
def test_a_slanted_step_in_a_regression_takes_one_split(criterion):
    X, u, _, third, rng = problem()
    mean = np.where(u - 0.5 * third > 0, 6, 2)
    y = mean + rng.uniform(-1, 1, len(mean))
    model = hb.TreeRegressor(splits="oblique", criterion=criterion, max_depth=3, cv=4, select="1se")
    assert model.fit(X[:ROWS], y[:ROWS]).get_n_leaves() == 2
    assert features_of(model) == {"x2", "x5", "x7"}
    assert model.score(X[ROWS:], mean[ROWS:]) > 0.97


def test_three_classes_take_two_splits():
    X, u, *_ = problem()
    y = np.array(["middle", "high", "low"])[np.digitize(u, [-0.5, 0.5]) - 1]
    model = hb.TreeClassifier(splits="oblique").fit(X[:ROWS], y[:ROWS])
    assert model.get_n_leaves() == 3
    assert model.score(X[ROWS:], y[ROWS:]) > 0.99


def test_an_axis_split_stays_where_it_is_as_good():
    X, _, _, third, rng = problem()
    y = (third > 0.2) ^ (rng.random(len(X)) < 0.1)
    oblique, plain = (
        hb.TreeClassifier(splits=splits, max_depth=1).fit(X, y) for splits in ("oblique", "binary")
    )
    assert shape_of(oblique) == shape_of(plain)


def test_a_stump_does_not_look_ahead_to_splits_that_it_cannot_make():
    X, u, v, *_ = problem()
    y = u * v > 0
    oblique, plain = (
        hb.TreeClassifier(splits=s, max_depth=1, prune="none").fit(X, y) for s in ("oblique", "binary")
    )
    assert oblique.score(X, y) >= plain.score(X, y) > 0.55


def test_weights_are_short_and_in_the_features_own_units():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"income": rng.uniform(2e4, 9e4, 400), "debt": rng.uniform(0, 3e4, 400), "age": rng.random(400)}
    )
    text = hb.TreeClassifier(splits="oblique").fit(X, X.income - 2 * X.debt > 30_000).to_text()
    assert "income - 2 * debt <= " in text


def test_nearly_collinear_features_are_told_apart():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((800, 1)) + 0.03 * rng.standard_normal((800, 5))
    model = hb.TreeClassifier(splits="oblique").fit(X, X[:, 1] > X[:, 3])
    assert (model.get_n_leaves(), features_of(model)) == (2, {"x1", "x3"})


def test_a_forest_gains_from_projections_in_any_units():
    X, u, _, third, _ = problem(columns=8)
    y = u + third
    errors = {
        splits: 1
        - hb.ForestRegressor(splits=splits, n_estimators=30).fit(X[:ROWS], y[:ROWS]).score(X[ROWS:], y[ROWS:])
        for splits in ("oblique", "binary")
    }
    assert errors["oblique"] < 0.7 * errors["binary"]


def test_rescaling_the_features_changes_no_prediction_of_a_forest():
    X, u, *_ = problem(columns=8)
    scales = 2.0 ** np.arange(-40, 40, 10)
    forest = hb.ForestClassifier(splits="oblique", n_estimators=5)
    before = forest.fit(X[:ROWS], u[:ROWS] > 0).predict_proba(X)
    assert np.array_equal(forest.fit(X[:ROWS] * scales, u[:ROWS] > 0).predict_proba(X * scales), before)
