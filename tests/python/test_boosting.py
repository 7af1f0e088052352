"""Boosting as users meet it: losses, stopping, constraints, and the inputs that trip other libraries."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn import ensemble, metrics

import hornbeam as hb

BOTH_SEARCHES = pytest.mark.parametrize("max_bins", [255, None])


def wavy(rows, columns=4, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (rows, columns))
    signal = X[:, 0] + np.sin(3 * X[:, 1]) + X[:, 0] * X[:, 2]
    return X, signal, signal + 0.3 * rng.standard_normal(rows)


def one_tree(**settings):
    return hb.BoostingRegressor(**{"n_estimators": 1, "learning_rate": 1, "min_samples_leaf": 1} | settings)


def column(*values):
    return np.array(values, dtype=float)[:, None]


@BOTH_SEARCHES
@pytest.mark.parametrize(
    ("x", "y"),
    [
        (1700000000 + np.arange(4), [0, 0, 1, 1]),
        (1e-60 * np.arange(1, 5), [0, 0, 1, 1]),
        ([1.2e308, 1.6e308], [0, 1]),
        ([1, 2, 3, 4], [1e-9, 1e-9, 3e-9, 3e-9]),
        ([-np.inf, 2, np.inf, np.nan, np.nan], [3, 3, 3, 9, 9]),
        ([5, 5, np.nan], [1, 1, 4]),
    ],
)
def test_one_split_fits_extreme_values(x, y, max_bins):
    model = one_tree(interaction_depth=1, max_bins=max_bins).fit(column(*x), y)
    np.testing.assert_allclose(model.predict(column(*x)), y, rtol=1e-12, atol=1e-15 * max(y))


@BOTH_SEARCHES
def test_thresholds_and_missing_values(max_bins):
    stump = one_tree(interaction_depth=1, max_bins=max_bins)
    stump.fit(column(1, 2, 3, 4, np.nan, np.nan), [0, 0, 8, 8, 1, 3])
    assert stump.predict(column(2.5, np.nextafter(2.5, 3), np.nan)) == pytest.approx([1, 8, 1])
    assert stump.fit(column(1, 5, 6, 7), [0, 10, 10, 10]).predict(column(np.nan)) == pytest.approx([10])
    stump.fit(column(1, 5, 6, 7), [0, 10, 10, 10], sample_weight=[9, 1, 1, 1])
    assert stump.predict(column(np.nan)) == pytest.approx([0])


@BOTH_SEARCHES
def test_nothing_to_learn(max_bins):
    model = hb.BoostingRegressor(max_bins=max_bins).fit(column(*range(10)), [123.456] * 10)
    assert model.predict(column(3)) == pytest.approx([123.456], rel=1e-14)
    assert not model.feature_importances_.any()
    assert model.fit(column(*[1] * 10), range(10)).predict(column(3)) == pytest.approx([4.5])
    assert model.fit(column(1), [7]).predict(column(3)) == pytest.approx([7])


def test_three_hundred_levels_need_one_split():
    level = np.arange(3000) % 300
    X, y = pd.DataFrame({"shop": [f"s{i}" for i in level]}), level % 3 == 0
    np.testing.assert_allclose(one_tree(interaction_depth=1).fit(X, y * 1.0).predict(X), y, atol=1e-12)
    assert hb.BoostingClassifier(n_estimators=5).fit(X, level % 3).score(X, level % 3) == 1


def test_weights_are_repeats_and_their_scale_is_nothing():
    X, _, y = wavy(600)
    weights = np.random.default_rng(1).integers(0, 4, len(y))
    model = hb.BoostingRegressor(n_estimators=5, max_leaf_nodes=6, min_samples_leaf=1)
    repeated = model.fit(X.repeat(weights, axis=0), y.repeat(weights)).predict(X)
    np.testing.assert_allclose(model.fit(X, y, sample_weight=weights).predict(X), repeated, atol=1e-9)
    default = hb.BoostingClassifier(learning_rate=0.5)
    plain = default.fit(X, y > 0).predict_proba(X)
    for weight in (0.01, 1000):
        scaled = default.fit(X, y > 0, sample_weight=np.full(len(y), weight)).predict_proba(X)
        np.testing.assert_allclose(scaled, plain, atol=1e-9)


def test_tiny_weights_leave_everything_finite():
    model = one_tree().fit(column(1, 2, 3), [0, 5, 9], sample_weight=[1, 1e-18, 1e-18])
    assert np.isfinite(model.predict(column(1, 2, 3))).all()
    assert (model.feature_importances_ >= 0).all()


@pytest.mark.parametrize("size", [1e6, 1e12])
@pytest.mark.parametrize("huge", ["target", "weight"])
def test_one_huge_row_costs_the_others_nothing(huge, size):
    X, signal, y = wavy(100_000, 3)
    X[0], weights = 5, np.ones(len(y))
    (y if huge == "target" else weights)[0] = size

    def error(max_bins):
        model = hb.BoostingRegressor(n_estimators=4, learning_rate=1, min_samples_leaf=1, max_bins=max_bins)
        others = model.fit(X, y, sample_weight=weights).predict(X[1:]) - signal[1:]
        return np.median(np.abs(others))

    X[1:] = X[1:].round(1)
    assert error(255) < min(1.1 * error(None), 0.3)


def test_an_offset_in_the_targets_costs_nothing():
    X, signal, y = wavy(5000)
    model = hb.BoostingRegressor(n_estimators=1, learning_rate=1, init="zero")
    plain = model.fit(X, y).predict(X)
    assert np.std(model.fit(X, y + 1e9).predict(X) - signal) == pytest.approx(
        np.std(plain - signal), rel=0.01
    )


@pytest.mark.parametrize("rounds", ["auto", 10])
def test_early_stopping_keeps_the_best_round(tmp_path, rounds):
    X = column(0, 1)
    model = hb.BoostingRegressor(n_estimators=rounds, learning_rate=0.5, l2_regularization=0)
    model.fit(X, [0, 8], X_val=X, y_val=[2, 6]).save(tmp_path / "model.hb")
    assert model.n_estimators_ == 1
    assert list(hb.load(tmp_path / "model.hb").predict(X)) == [2, 6]


@BOTH_SEARCHES
def test_curves_are_the_losses_of_the_staged_predictions(max_bins):
    X, _, y = wavy(900)
    X = pd.DataFrame(X).rename(columns=str).assign(kind=pd.cut(X[:, 0], 9).astype(str))
    X.iloc[::7, 1], X.iloc[600::5, 2] = np.nan, np.nan
    labels = np.digitize(y, [-1, 1])
    model = hb.BoostingClassifier(learning_rate=0.4, n_iter_no_change=3, max_bins=max_bins)
    model.fit(X[:600], labels[:600], X_val=X[600:], y_val=labels[600:])
    assert len(model.loss_curve_) == model.n_estimators_ + 3 == np.argmin(model.loss_curve_) + 4
    for sample, rows in {"training": slice(600), "validation": slice(600, None)}.items():
        staged = [metrics.log_loss(labels[rows], p) for p in model.staged_predict_proba(X[rows])]
        np.testing.assert_allclose(model.loss_curves_[sample][: len(staged)], staged, rtol=1e-9)


def test_cross_validation_agrees_with_refitting():
    X, _, y = wavy(200)
    folds = np.arange(200) % 4
    settings = {"learning_rate": 0.5, "interaction_depth": 3, "min_samples_leaf": 5, "max_bins": None}
    model = hb.BoostingRegressor(n_estimators="cv", cv=folds, **settings).fit(X, y)
    squares = 0
    for fold in range(4):
        naive = hb.BoostingRegressor(n_estimators=len(model.loss_curve_), **settings)
        naive.fit(X[folds != fold], y[folds != fold])
        squares += ((np.array(list(naive.staged_predict(X[folds == fold]))) - y[folds == fold]) ** 2).sum(
            axis=1
        )
    np.testing.assert_allclose(model.loss_curve_, np.sqrt(squares / 200), rtol=1e-9)
    refitted = hb.BoostingRegressor(n_estimators=int(np.argmin(squares)) + 1, **settings).fit(X, y)
    np.testing.assert_allclose(model.predict(X), refitted.predict(X), rtol=1e-9)


@pytest.mark.parametrize("loss", ["squared_error", "poisson", "gamma"])
def test_newton_steps_are_those_of_scikit_learn(loss):
    X, _, y = wavy(2000)
    X, y = X.round(1), np.exp(y / 4)
    settings = {"loss": loss, "max_leaf_nodes": 6, "min_samples_leaf": 30, "l2_regularization": 2.0}
    theirs = ensemble.HistGradientBoostingRegressor(max_iter=8, **settings).fit(X, y)
    ours = hb.BoostingRegressor(n_estimators=8, **settings).fit(X, y)
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X), rtol=1e-5)


@pytest.mark.parametrize("cuts", [[0], [-1, 1]])
def test_class_probabilities_are_those_of_scikit_learn(cuts):
    X, _, y = wavy(2000)
    X, labels = X.round(1), np.digitize(y, cuts)
    settings = {"max_leaf_nodes": 4, "min_samples_leaf": 30, "l2_regularization": 2.0}
    theirs = ensemble.HistGradientBoostingClassifier(max_iter=5, **settings).fit(X, labels)
    ours = hb.BoostingClassifier(n_estimators=5, **settings).fit(X, labels)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), rtol=1e-5)


@pytest.mark.parametrize("share", [0.1, 0.5, 0.75])
def test_a_quantile_leaf_is_the_weighted_quantile(share):
    rng = np.random.default_rng(2)
    x, weights = np.arange(400) % 2, rng.uniform(0.1, 2, 400)
    y = rng.standard_normal(400) + 2 * x
    model = one_tree(loss="quantile", quantile=share).fit(x[:, None], y, sample_weight=weights)
    expected = [np.quantile(y[x == i], share, weights=weights[x == i], method="inverted_cdf") for i in (0, 1)]
    assert model.predict(column(0, 1)) == pytest.approx(np.array(expected), abs=1e-12)


@pytest.mark.parametrize("loss", ["absolute_error", "huber"])
def test_robust_losses_ignore_outliers(loss):
    X, signal, y = wavy(3000)
    y[::30] += 1000
    assert np.std(hb.BoostingRegressor(n_estimators=150, loss=loss).fit(X, y).predict(X) - signal) < 0.4


@pytest.mark.parametrize("loss", ["poisson", "tweedie", "gamma"])
@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_the_targets_unit_does_not_stop_a_log_link(loss, unit):
    X, _, _ = wavy(300)
    model = hb.BoostingRegressor(loss=loss, learning_rate=0.3).fit(X, unit * np.exp(X[:, 0]))
    assert np.abs(np.log(model.predict(X) / unit) - X[:, 0]).mean() < 0.1


def test_saturated_probabilities_stay_finite():
    X, signal, _ = wavy(500)
    labels = signal > 0
    labels[0] ^= True
    model = hb.BoostingClassifier(n_estimators=100, learning_rate=3, min_samples_leaf=1).fit(X, labels)
    assert np.isfinite(model.decision_function(X)).all()
    assert np.isfinite(model.loss_curve_).all()


@BOTH_SEARCHES
@pytest.mark.parametrize("loss", ["squared_error", "quantile", "tweedie"])
def test_monotone_constraints_hold_for_every_row(loss, max_bins):
    X, _, y = wavy(1000)
    X = pd.DataFrame(X, columns=list("abcd")).mask(np.random.default_rng(3).random(X.shape) < 0.1)
    model = hb.BoostingRegressor(
        n_estimators=20, loss=loss, monotonic_cst={"a": 1, "b": -1}, max_bins=max_bins
    )
    model.fit(X, np.exp(y / 3))
    for name, direction in model.monotonic_cst.items():
        sweep = np.array([model.predict(X[:200].assign(**{name: x})) for x in np.linspace(-2, 2, 25)])
        steps = direction * np.diff(sweep, axis=0)
        assert steps.min() >= 0
        assert steps.max() > 0


def test_exposure_balances_and_small_tables_learn(shared_table):
    X = shared_table("insurance")
    y = X.pop("Claims")
    model = hb.BoostingRegressor(exposure="Holders").fit(X, y)
    assert model.predict(X).sum() == pytest.approx(y.sum(), rel=0.02)
    assert np.ptp(model.predict_rate(X)) > 0.05
    with pytest.raises(ValueError, match="Holders"):
        model.predict(X.drop(columns="Holders"))


def test_rare_classes_survive_the_folds():
    model = hb.BoostingClassifier(cv=3).fit(column(*range(9)), [5] * 4 + [20] * 4 + [70])
    assert list(model.classes_) == [5, 20, 70]
    assert list(model.predict(column(0, 6))) == [5, 20]


def test_sparse_and_dense_cells_give_the_same_model():
    X = scipy.sparse.random(2000, 60, density=0.03, format="csr", random_state=0)
    y = X @ np.arange(60.0)
    model = hb.BoostingRegressor(n_estimators=30, learning_rate=0.5)
    predictions = model.fit(X, y).predict(X)
    assert metrics.r2_score(y, predictions) > 0.9
    np.testing.assert_array_equal(model.fit(X.toarray(), y).predict(X), predictions)


@pytest.mark.parametrize(
    ("settings", "y", "message"),
    [
        ({"loss": "poisson"}, [1, -2, 3], "row"),
        ({"loss": "gamma"}, [1, 0, 3], "row"),
        ({"exposure": "years"}, [1, 2, 3], "row"),
        ({"monotonic_cst": {"kind": 1}}, [1, 2, 3], "kind"),
        ({"monotonic_cst": {"yeers": 1}}, [1, 2, 3], "years"),
        ({"n_estimators": 5, "n_iter_no_change": 2}, [1, 2, 3], "n_iter_no_change"),
        ({"max_leaf_nodes": 100_000}, [1, 2, 3], "max_leaf_nodes"),
    ],
)
def test_refusals_name_the_cause(settings, y, message):
    X = pd.DataFrame({"years": [1.0, 0.0, 2.0], "kind": ["a", "b", "a"]})
    with pytest.raises(ValueError, match=message):
        hb.BoostingRegressor(**settings).fit(X, y)
