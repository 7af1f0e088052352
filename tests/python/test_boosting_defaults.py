"""What `n_estimators="auto"` does with the settings that are left unset, and with those that are given."""

import numpy as np
import pandas as pd
import pytest

import hornbeam as hb


def smooth(rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (rows, 5))
    signal = X[:, 0] + np.sin(2 * X[:, 1]) + 0.5 * X[:, 2] * X[:, 3]
    return X, signal, signal + 0.5 * rng.standard_normal(rows)


def test_the_default_beats_plain_boosting_on_a_small_smooth_table():
    X, _, y = smooth(400, 0)
    fresh, signal, _ = smooth(3000, 1)
    auto, plain = (hb.BoostingRegressor(n_estimators=n).fit(X, y).predict(fresh) for n in ("auto", "cv"))
    assert np.std(auto - signal) < 0.9 * np.std(plain - signal)


def test_the_default_keeps_the_best_round_on_any_number_of_threads():
    X, _, y = smooth(400, 0)
    X[::5, 1] = np.nan
    one, two = (hb.BoostingRegressor(n_jobs=n).fit(X, y) for n in (1, 2))
    assert one.n_estimators_ == np.argmin(one.loss_curve_) + 1
    assert np.array_equal(one.predict(X), two.predict(X))


def test_a_given_rate_is_the_rate_of_the_final_models():
    X = np.repeat([[0.0], [1.0]], 50, axis=0)
    model = hb.BoostingRegressor(learning_rate=0.5, l2_regularization=0, init="zero").fit(X, 8 * X[:, 0])
    assert next(iter(model.staged_predict([[0.0], [1.0]]))) == pytest.approx([0, 4])


def test_random_cuts_can_set_missing_values_apart():
    X = pd.DataFrame({"x": np.where(np.arange(200) % 2, 1.0, np.nan)})
    y = 4.0 * X["x"].isna()
    assert hb.BoostingRegressor().fit(X, y).predict(X) == pytest.approx(y, abs=0.01)


def test_random_cuts_keep_a_monotone_constraint():
    X, _, y = smooth(300, 0)
    X = pd.DataFrame(X, columns=list("abcde"))
    model = hb.BoostingRegressor(monotonic_cst={"b": 1}).fit(X, y)
    by_b = [model.predict(X.assign(b=b)) for b in np.linspace(-2, 2, 30)]
    assert np.diff(by_b, axis=0).min() >= 0
    assert np.min(by_b[-1] - by_b[0]) > 0
