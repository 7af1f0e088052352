"""What every member of the tree family owes: routing, weights, threads, saving, and the program."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import hornbeam as hb
from tree_nodes import root_of

TREES = {
    "id3": (hb.TreeClassifier, {"splits": "multiway", "criterion": "entropy", "prune": "none"}),
    "c45": (hb.TreeClassifier, {"splits": "multiway", "criterion": "gain_ratio", "prune": "pessimistic"}),
    "binary ratio": (hb.TreeClassifier, {"criterion": "gain_ratio", "prune": "none"}),
    "multiway medians": (
        hb.TreeRegressor,
        {"splits": "multiway", "criterion": "absolute_error", "prune": "none"},
    ),
    "oblique classes": (hb.TreeClassifier, {"splits": "oblique", "prune": "none"}),
    "oblique numbers": (hb.TreeRegressor, {"splits": "oblique", "prune": "none"}),
    "model tree": (hb.TreeRegressor, {"leaves": "linear", "prune": "none"}),
}
OTHERS = {
    "everything": (hb.TreeRegressor, {"leaves": "linear", "splits": "oblique", "prune": "reduced_error"}),
    "stopped": (hb.TreeClassifier, {"splits": "multiway", "prune": "early_stop"}),
    "oblique forest": (hb.ForestClassifier, {"splits": "oblique", "n_estimators": 4}),
    "c45 forest": (hb.ForestClassifier, {"splits": "multiway", "criterion": "gain_ratio", "n_estimators": 4}),
    "quantile forest": (hb.ForestRegressor, {"splits": "oblique", "quantiles": True, "n_estimators": 4}),
}
FAMILY = TREES | OTHERS


def table_for(estimator, rows):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.standard_normal((rows, 4)), columns=list("abcd"))
    X = X.assign(d=X.d.round(), kind=rng.choice(list("pqrst"), rows), flag=rng.choice(["on", "off"], rows))
    y = X.a + X.b + X.kind.map({"p": 0, "q": 1, "r": -1, "s": 2, "t": 0}) + rng.standard_normal(rows) / 2
    y = np.digitize(y, [-0.5, 1]) if "Classifier" in estimator.__name__ else y.to_numpy()
    X.loc[[3, 4], "a"], X.loc[[4, 5], "b"] = np.inf, -np.inf
    return X.mask(rng.random(X.shape) < 0.04), y, rng.integers(1, 4, rows)


@pytest.mark.parametrize("name", TREES)
def test_training_sent_each_row_where_prediction_does(name):
    estimator, settings = TREES[name]
    X, y, w = table_for(estimator, 1500)
    model = estimator(**settings).fit(X, y, w)
    leaves, reached = root_of(model).leaves(), model.apply(X) - 1
    assert len(leaves) > 20
    assert [leaf.rows for leaf in leaves] == np.bincount(reached).tolist()


@pytest.mark.parametrize("name", TREES)
def test_whole_weights_are_repeated_rows(name):
    estimator, settings = TREES[name]
    X, y, w = table_for(estimator, 300)
    repeats = np.repeat(np.arange(len(y)), w)
    weighted = estimator(max_depth=3, **settings).fit(X, y, w)
    repeated = estimator(max_depth=3, **settings).fit(X.iloc[repeats], y[repeats])
    assert np.array_equal(weighted.apply(X), repeated.apply(X))
    assert weighted.predict(X) == pytest.approx(repeated.predict(X))


@pytest.mark.parametrize("name", FAMILY)
def test_threads_change_nothing_and_the_model_is_saved_whole(name, tmp_path):
    estimator, settings = FAMILY[name]
    X, y, w = table_for(estimator, 12_000)
    for threads in (1, 3):
        model = estimator(n_jobs=threads, max_depth=7, **settings).fit(X, y, w)
        model.save(tmp_path / f"{threads}.hb")
    assert (tmp_path / "1.hb").read_bytes() == (tmp_path / "3.hb").read_bytes()
    assert np.array_equal(hb.load(tmp_path / "1.hb").predict(X), model.predict(X))
    assert model.score(X, y) > 0.6
    assert model.feature_importances_[[0, 1, 4]].sum() > 0.7


@pytest.mark.parametrize("name", FAMILY)
def test_the_program_fits_the_same_model(name, run, tmp_path):
    estimator, settings = FAMILY[name]
    X, y, _ = table_for(estimator, 200)
    X.assign(y=y).to_csv(tmp_path / "rows.csv", index=False)
    flags = [f"--{key.replace('_', '-')}={str(value).lower()}" for key, value in settings.items()]
    run(
        "tree" if "Tree" in estimator.__name__ else "forest",
        "rows.csv",
        "--target",
        "y",
        *flags,
        "-o",
        "model.hb",
    )
    assert np.array_equal(
        hb.load(tmp_path / "model.hb").predict(X), estimator(**settings).fit(X, y).predict(X)
    )


@pytest.mark.parametrize("name", ["binary ratio", "oblique classes", "model tree"])
def test_a_sparse_matrix_gives_the_tree_of_a_dense_one(name):
    estimator, settings = TREES[name]
    X = scipy.sparse.random(500, 6, density=0.1, format="csc", rng=0)
    y = X @ np.arange(6)
    y = y > 1 if estimator is hb.TreeClassifier else y
    sparse, dense = (estimator(**settings).fit(rows, y) for rows in (X, X.toarray()))
    assert sparse.to_text() == dense.to_text()
