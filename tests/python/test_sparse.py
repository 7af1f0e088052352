"""Tables whose columns are mostly one value have searches of their own, which must change no model."""

import numpy as np
import pytest
import scipy.sparse

import hornbeam as hb


@pytest.fixture(scope="module")
def table():
    """Flags, counts and signed measurements, with one common column."""
    rng = np.random.default_rng(0)
    shape = (5000, 100)
    kinds = [np.ones(shape), rng.integers(1, 5, shape), rng.standard_normal(shape)]
    X = np.choose(np.arange(shape[1]) % 3, kinds) * (rng.random(shape) < rng.uniform(0.005, 0.06, shape[1]))
    X[:, 0] = rng.integers(0, 4, shape[0])
    return X, X @ rng.standard_normal(shape[1]) + rng.standard_normal(shape[0])


@pytest.mark.parametrize(
    "model",
    [
        hb.TreeRegressor(max_depth=12, cv=3),
        hb.TreeRegressor(prune="none", max_leaf_nodes=40),
        hb.ForestRegressor(n_estimators=2, max_features="sqrt"),
        hb.ForestRegressor(n_estimators=2, max_features=4, max_depth=20, splits="oblique"),
        hb.BoostingRegressor(n_estimators=4, max_bins=None, monotonic_cst={1: 1, 2: -1}),
        hb.BoostingRegressor(n_estimators=8, max_features=0.5, min_weight_fraction_leaf=0.01),
    ],
    ids=repr,
)
def test_neither_storage_nor_threads_change_a_model(table, model):
    X, y = table
    dense = model.set_params(n_jobs=1).fit(X, y).predict(X)
    assert dense.std() > 0.1
    sparse = model.set_params(n_jobs=3).fit(scipy.sparse.csr_array(X), y).predict(X)
    np.testing.assert_array_equal(sparse, dense)


@pytest.mark.parametrize(
    "settings", [{}, {"min_weight_fraction_leaf": 0.01}, {"monotonic_cst": dict.fromkeys(range(20), 1)}]
)
def test_binned_boosting_finds_the_exact_splits_of_columns_with_few_values(table, settings):
    X, y = np.round(table[0]), table[1]
    common = {"n_estimators": 1, "learning_rate": 1, "max_leaf_nodes": 12, "min_samples_leaf": 10} | settings
    binned, exact = (
        hb.BoostingRegressor(max_bins=bins, **common).fit(X, y).predict(X) for bins in (255, None)
    )
    assert len(np.unique(binned)) >= 10
    np.testing.assert_allclose(binned, exact, atol=1e-9)
