"""Model trees: their equations, their stability, and their accuracy beside Weka's M5P."""

import numpy as np
import pandas as pd
import pytest

import hornbeam as hb
from tree_nodes import root_of


def model_tree(**settings):
    return hb.TreeRegressor(leaves="linear", **settings)


def coefficients(leaf):
    return {term["feature"]: term["coefficient"] for term in leaf.equation["terms"]}


def test_cpu_is_predicted_as_well_as_by_m5p(reference):
    case, X, y = reference("m5p_cpu")
    folds, predictions = np.array(case["settings"]["fold"]), np.zeros(len(y))
    for fold in set(folds):
        held = folds == fold
        predictions[held] = model_tree().fit(X[~held], y[~held]).predict(X[held])
    band = case["expected"]["smoothed"]["cv_rmse_band"]
    assert np.sqrt(np.mean((predictions - y) ** 2)) < band["mean"] + band["sd"]


def test_a_linear_target_gives_one_leaf_with_its_least_squares_equation():
    rng = np.random.default_rng(0)
    X, w = rng.standard_normal((600, 8)), rng.uniform(0.1, 1, 600)
    y = 4 + 3 * X[:, 1] - 2 * X[:, 6] + rng.standard_normal(600)
    model = model_tree().fit(X, y, w)
    design = np.column_stack([np.ones(600), X[:, [1, 6]]])
    solution, squares, *_ = np.linalg.lstsq(design * np.sqrt(w)[:, None], y * np.sqrt(w))
    assert model.get_n_leaves() == 1
    assert coefficients(root_of(model)) == pytest.approx({"x1": solution[1], "x6": solution[2]})
    assert model.predict(X) == pytest.approx(design @ solution)
    assert model.residual_mean_deviance_ == pytest.approx(squares[0] / (600 - 3))
    assert model.feature_importances_[1] > model.feature_importances_[6] > 0.2


def test_each_regime_gets_its_own_equation_without_the_others_terms():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((1000, 4)), columns=list("abcd")).assign(kind=rng.choice(["p", "q"], 1000))
    y = np.where(X.kind == "p", 10 + 2 * X.a, -3 * X.b) + 0.01 * rng.standard_normal(1000)
    leaves = sorted(map(coefficients, root_of(model_tree().fit(X, y)).leaves()), key=list)
    assert leaves == [pytest.approx({"a": 2}, abs=0.01), pytest.approx({"b": -3}, abs=0.01)]


def test_every_size_on_the_path_has_the_training_loss_of_its_printed_equations():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((300, 3))
    y, w = X[:, 0] * X[:, 1] + np.abs(X[:, 2]) + rng.standard_normal(300) / 4, rng.uniform(0.5, 2, 300)
    X[rng.random(X.shape) < 0.1] = np.nan
    X[5, 0] = np.inf
    model = model_tree().fit(X, y, w)
    assert len(model.pruning_path_) > 10
    for step in model.pruning_path_:
        errors = model.pruned(ccp_alpha=step.ccp_alpha).predict(X) - y
        assert np.average(errors**2, weights=w) == pytest.approx(step.training_loss)


def test_a_tiny_leaf_leans_on_its_parent():
    x = np.arange(40.0)[:, None]
    y = x[:, 0] + np.where(np.arange(40) == 39, 6, np.cos(np.arange(40)))
    model = model_tree(prune="none").fit(x, y)
    assert 39 < model.predict(x[-1:])[0] < 43


@pytest.mark.parametrize("prune", ["cv", "none"])
def test_collinear_columns_and_far_rows_leave_predictions_near_the_targets(prune):
    rng = np.random.default_rng(0)
    x = rng.standard_normal(200)
    X = np.column_stack(
        [x, x, 3 * x + 1, x + 1e-7 * rng.standard_normal(200), np.ones(200), 1e9 + x, 1e300 * x]
    )
    y = 2 * x + rng.standard_normal(200) / 3
    model = model_tree(prune=prune).fit(X, y)
    strange = rng.standard_normal((500, 7)) * 10.0 ** rng.integers(0, 200, (500, 7))
    strange[:3] = [[np.inf], [-np.inf], [np.nan]]
    assert model.score(X, y) > 0.95
    assert np.abs(model.predict(strange)).max() < 3 * np.abs(y).max()


def test_a_wide_table_still_finds_its_few_terms():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((300, 100))
    model = model_tree(cv=3).fit(X, X[:, 97] - 2 * X[:, 80])
    assert coefficients(root_of(model)) == pytest.approx({"x97": 1, "x80": -2})


def test_categories_alone_give_constants():
    X = pd.DataFrame({"kind": ["p", "q"] * 50})
    assert model_tree().fit(X, [0, 10] * 50).predict(X[:2]) == pytest.approx([0, 10], abs=0.05)
