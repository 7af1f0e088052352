"""Quantile forests: their coverage, their order, and their arithmetic."""

import io

import numpy as np
import pandas as pd
import pytest

import hornbeam as hb


def widening(rows):
    rng = np.random.default_rng(0)
    X = rng.random((rows, 2))
    return X, 5 * X[:, 0] + (0.1 + X[:, 1]) * rng.standard_normal(rows)


def test_ninety_percent_intervals_cover_ninety_percent_of_housing(shared):
    table = pd.read_csv(shared / "data" / "large" / "housing.csv.gz").sample(frac=1, random_state=0)
    y = table.pop(table.columns[-1]).to_numpy()
    forest = hb.ForestRegressor(quantiles=True, n_estimators=100).fit(table[5000:], y[5000:])
    low, high = forest.predict_quantiles(table[:5000], [0.05, 0.95]).T
    assert 0.87 < np.mean((low <= y[:5000]) & (y[:5000] <= high)) < 0.93


@pytest.mark.parametrize("leaf_rows", [1, 10, 200])
def test_quantiles_never_cross_and_average_to_the_prediction(leaf_rows):
    """Each tree's vote is shared evenly in its leaf, so the distribution's mean is the prediction."""
    X, y = widening(1000)
    forest = hb.ForestRegressor(quantiles=True, n_estimators=10, min_samples_leaf=leaf_rows).fit(X, y)
    quantiles = forest.predict_quantiles(X[:8], (np.arange(4000) + 0.5) / 4000)
    assert (np.diff(quantiles) >= 0).all()
    assert np.isin(quantiles, y).all()
    assert quantiles.mean(axis=1) == pytest.approx(forest.predict(X[:8]), abs=2e-3)


def test_intervals_follow_the_noise():
    X, y = widening(3000)
    forest = hb.ForestRegressor(quantiles=True, n_estimators=40, min_samples_leaf=20).fit(X, y)
    rows = [[x, noise] for noise in (0.1, 0.9) for x in np.linspace(0, 1, 20)]
    calm, wild = np.diff(forest.predict_quantiles(rows, [0.05, 0.95])).reshape(2, -1).mean(axis=1)
    assert wild > 2 * calm


def test_weights_shift_the_quantiles():
    forest = hb.ForestRegressor(quantiles=True, n_estimators=20).fit(
        np.zeros((200, 1)), [0, 1] * 100, [4, 1] * 100
    )
    assert forest.predict_quantiles([[0]], [0, 0.7, 0.9, 1]).tolist() == [[0, 0, 1, 1]]
    assert forest.predict_quantiles([[0], [np.nan]], 0.5).tolist() == [0, 0]


def test_mistakes_are_named():
    X, y = widening(50)
    with pytest.raises(ValueError, match="quantiles=True"):
        hb.ForestRegressor(n_estimators=2).fit(X, y).predict_quantiles(X, 0.5)
    for levels in (95, -0.1, np.nan, [], [[0.5]]):
        with pytest.raises(ValueError, match="from 0 to 1"):
            hb.ForestRegressor(n_estimators=2, quantiles=True).fit(X, y).predict_quantiles(X, levels)


def test_the_program_writes_a_saved_forests_quantiles(run, tmp_path):
    X, y = widening(200)
    X = pd.DataFrame(X, columns=["a", "b"])
    X.to_csv(tmp_path / "new.csv", index=False)
    forest = hb.ForestRegressor(quantiles=True, n_estimators=20).fit(X, y)
    forest.save(tmp_path / "forest.hb")
    scored = pd.read_csv(
        io.StringIO(run("predict", "forest.hb", "new.csv", "--quantiles", "0.05,0.95").stdout)
    )
    assert list(scored) == ["prediction", "quantile_0.05", "quantile_0.95"]
    assert scored.to_numpy()[:, 1:] == pytest.approx(forest.predict_quantiles(X, [0.05, 0.95]))
    assert "from 0 to 1" in run("predict", "forest.hb", "new.csv", "--quantiles", "95", status=2).stderr
