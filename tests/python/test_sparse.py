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


def test_a_dense_table_too_large_for_the_cache_gives_the_same_tree(table):
    X, y = np.tile(table[0], (5, 1)), np.tile(table[1], 5)
    model = hb.TreeRegressor(prune="none", min_samples_leaf=20)
    leaves = [model.fit(rows, y).apply(X) for rows in (X, scipy.sparse.csr_array(X))]
    np.testing.assert_array_equal(*leaves)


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


def test_a_split_table_has_each_columns_own_best_split(table):
    X, y = table[0][:, :30], table[1]
    together = [split.gain for split in hb.split_table(X, y).splits]
    alone = [hb.split_table(X[:, [j]], y).splits[0].gain for j in range(30)]
    assert min(alone) > 0
    np.testing.assert_allclose(sorted(together), sorted(alone))


def test_the_gain_ratio_chooses_as_it_does_among_ordinary_columns(table):
    X, y = table[0][:, :40].copy(), table[1] > np.median(table[1])
    X[::50, ::4] = np.nan
    X[:, 5] = np.where(X[:, 5] == 0, np.nan, X[:, 5])
    # Lists are made only where most columns suit them. Those that tell two copies of the rows apart do not,
    # and gain nothing.
    useless = np.repeat([[0] * 50, [1] * 50], len(X), axis=0)
    X, y = np.concatenate([X, X]), np.concatenate([y, y])
    model = hb.TreeClassifier(criterion="gain_ratio", prune="none")
    leaves = [model.fit(rows, y).apply(rows) for rows in (X, np.column_stack([X, useless]))]
    assert model.get_n_leaves() > 10
    np.testing.assert_array_equal(*leaves)
