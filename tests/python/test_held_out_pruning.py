"""Reduced-error pruning against brute force, and stopping early."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest

import hornbeam as hb
from tree_nodes import root_of, shape_of


def noisy_table(rows, seed, classes=True):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"a": rng.random(rows), "b": rng.random(rows), "kind": rng.choice(list("pqr"), rows)})
    y = X.a + X.b * (X.kind == "q") + rng.standard_normal(rows) / 3
    return (
        X.mask(rng.random(X.shape) < 0.05),
        (y > 0.6).astype(int) if classes else y,
        rng.integers(1, 4, rows),
    )


def every_subtree(node, rows, loss_of):
    """The (loss, leaves) of every way to prune below the node."""
    ways = [(loss_of(node, rows), 1)]
    if node.children:
        below = [every_subtree(child, part, loss_of) for child, part in node.divide(rows)]
        ways += [tuple(map(sum, zip(*choice, strict=True))) for choice in itertools.product(*below)]
    return ways


@pytest.mark.parametrize("splits", ["binary", "multiway"])
@pytest.mark.parametrize("classes", [True, False])
@pytest.mark.parametrize("seed", range(4))
def test_the_result_is_the_smallest_subtree_with_the_least_error(seed, classes, splits):
    (X, y, _), (X_val, y_val, w_val) = noisy_table(60, seed, classes), noisy_table(30, seed + 100, classes)
    estimator = hb.TreeClassifier if classes else hb.TreeRegressor
    full = estimator(splits=splits, max_depth=4, prune="none").fit(X, y)

    def loss_of(node, rows):
        prediction = np.argmax(node.value) if classes else np.ravel(node.value)[0]
        return w_val[rows.index] @ (y_val[rows.index] - prediction) ** 2

    least, leaves = min(every_subtree(root_of(full), X_val, loss_of))
    pruned = full.pruned_on(X_val, y_val, w_val)
    assert w_val @ (y_val - pruned.predict(X_val)) ** 2 == pytest.approx(least)
    assert pruned.get_n_leaves() == leaves
    at_once = estimator(splits=splits, max_depth=4, prune="reduced_error")
    assert shape_of(at_once.fit(X, y, X_val=X_val, y_val=y_val, sample_weight_val=w_val)) == shape_of(pruned)
    assert shape_of(pruned.pruned(n_leaves=1000)) == shape_of(full)


@pytest.mark.parametrize("prune", ["reduced_error", "early_stop"])
def test_a_share_is_held_out_where_no_rows_are_given(prune):
    X, y, _ = noisy_table(1000, 0)
    model = hb.TreeClassifier(prune=prune, validation_fraction=0.4).fit(X, y)
    assert root_of(model).rows == 600
    assert 1 < model.get_n_leaves() < model.pruning_path_.n_leaves[0] / 3
    assert "validation" in model.summary()


def test_no_split_of_a_stopped_tree_raises_the_validation_error():
    (X, y, _), (X_val, y_val, _) = noisy_table(400, 0, classes=False), noisy_table(400, 1, classes=False)
    model = hb.TreeRegressor(prune="early_stop").fit(X, y, X_val=X_val, y_val=y_val)

    def loss(node, rows):
        return ((y_val[rows.index] - np.ravel(node.value)[0]) ** 2).sum()

    pending, expected_leaves = [(root_of(model.pruned(n_leaves=1000)), X_val)], 0
    while pending:
        node, rows = pending.pop()
        parts = node.divide(rows) if node.children else []
        if parts and sum(loss(*part) for part in parts) < loss(node, rows) - 1e-12:
            pending += parts
        else:
            expected_leaves += 1
    assert model.get_n_leaves() == expected_leaves > 2


def test_pruning_solves_the_xor_that_stopping_misses():
    X = np.random.default_rng(0).uniform(-1, 1, (2000, 2))
    y = X[:, 0] * X[:, 1] > 0

    def accuracy(**settings):
        return hb.TreeClassifier(**settings).fit(X[:1000], y[:1000]).score(X[1000:], y[1000:])

    assert accuracy(prune="reduced_error") > 0.97
    assert accuracy(prune="early_stop") < 0.6
    assert accuracy(prune="none", min_impurity_decrease=0.01) < 0.6


@pytest.mark.parametrize("rows", [1, 2, 3])
def test_the_smallest_tables_fit(rows):
    X = np.arange(rows)[:, None]
    assert 0 <= hb.TreeRegressor(prune="reduced_error").fit(X, X[:, 0]).predict(X[:1])[0] < rows


def test_the_program_prunes_a_saved_tree(run, tmp_path):
    (X, y, _), (X_val, y_val, _) = noisy_table(200, 0), noisy_table(100, 1)
    X_val.assign(y=y_val).to_csv(tmp_path / "check.csv", index=False)
    full = hb.TreeClassifier(prune="none").fit(X, y.rename("y"))
    full.save(tmp_path / "full.hb")
    figures = json.loads(
        run("prune", "full.hb", "--validation", "check.csv", "-o", "small.hb", "--json").stdout
    )["figures"]
    pruned = hb.load(tmp_path / "small.hb")
    assert shape_of(pruned) == shape_of(full.pruned_on(X_val, y_val))
    error = pytest.approx(1 - pruned.score(X_val, y_val))
    assert {"metric": "error rate", "rows": "validation", "value": error} in figures
    assert "one of" in run("prune", "full.hb", "--validation", "check.csv", "--leaves", 2, status=2).stderr
    assert (
        "only with --validation" in run("prune", "full.hb", "--leaves", 2, "--target", "y", status=2).stderr
    )
