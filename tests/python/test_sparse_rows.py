"""A matrix of compressed rows is scored without becoming a table, and gets the table's answers."""

import numpy as np
import pytest
from scipy import sparse

import hornbeam as hb
from hornbeam._sparse_rows import predict_sparse


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    X = sparse.random_array((700, 900), density=0.02, format="csr", rng=rng)
    X.data = np.round(8 * X.data - 2)
    X.data[::37] = np.nan
    return X, np.nan_to_num(X.toarray()) @ rng.normal(size=900)


def short_way(model, X):
    return predict_sparse(model._fitted, X, model._job)


@pytest.mark.parametrize(
    "model",
    [
        hb.TreeRegressor(prune="none"),
        hb.ForestClassifier(n_estimators=4),
        hb.BoostingClassifier(n_estimators=3, min_samples_leaf=2),
    ],
    ids=repr,
)
def test_rows_get_the_answers_of_the_dense_matrix(rows, model):
    X, y = rows
    classes = hasattr(model, "predict_proba")
    model.fit(X, np.digitize(y, [-5, 5]) if classes else y)
    expected = (model.predict_proba if classes else model.predict)(X.toarray())
    for count in (1, 20):
        np.testing.assert_array_equal(short_way(model, X[:count]), expected[:count])
    np.testing.assert_array_equal((model.predict_proba if classes else model.predict)(X), expected)
    np.testing.assert_array_equal(model.predict(X[:20]), model.predict(X.toarray()[:20]))


def test_cells_may_be_unordered_and_repeated(rows):
    X, y = rows
    model = hb.TreeRegressor(prune="none").fit(X, y)
    halves = sparse.csr_array(
        (np.repeat(X.data / 2, 2)[::-1], np.repeat(X.indices, 2)[::-1], 2 * (X.nnz - X.indptr[::-1])), X.shape
    )
    np.testing.assert_array_equal(short_way(model, halves), model.predict(X.toarray())[::-1])


def test_absent_cells_are_missing_for_a_model_from_xgboost(rows):
    xgboost = pytest.importorskip("xgboost")
    X, y = rows
    source = xgboost.XGBRegressor(n_estimators=5, n_jobs=1).fit(X, y)
    model = hb.from_model(source)
    np.testing.assert_allclose(short_way(model, X[:30]), source.predict(X[:30]), atol=1e-4)


def test_what_needs_a_table_is_left_to_one(rows):
    X, y = rows
    model = hb.TreeRegressor(prune="none").fit(X, y)
    with pytest.raises(ValueError, match="X has 899 features"):
        model.predict(X[:, 1:])
    assert short_way(hb.ForestRegressor(n_estimators=2, splits="oblique").fit(X, y), X[:1]) is None
    stray = X.copy()
    stray.indices[0] = 900
    assert short_way(model, stray) is None
    assert short_way(hb.TreeRegressor(max_depth=2, categorical_features=[0]).fit(X, y), X[:1]) is None
