"""What `n_estimators="auto"` does with the settings that are left unset, and with those that are given."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

import hornbeam as hb
from export_runners import assert_agrees, run_c, run_duckdb, run_onnx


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


def leaf_counts(X, y, **settings):
    return [np.unique(leaves).size for leaves in hb.BoostingRegressor(**settings).fit(X, y).apply(X).T]


def test_a_sum_of_steps_gets_stumps_unless_a_size_is_given_and_a_product_gets_none():
    X, signal, y = smooth(600, 0)
    steps, product = (X > 0).sum(axis=1) + y - signal, X[:, 0] * X[:, 1] + y - signal
    assert np.mean(np.equal(leaf_counts(X, steps), 2)) > 0.15
    assert np.percentile(leaf_counts(X, steps, interaction_depth=2), [10, 100]).tolist() == [3, 3]
    assert np.percentile(leaf_counts(X, product), 5) > 2


def test_a_blend_keeps_a_start_at_zero():
    X, _, y = smooth(300, 0)
    model = hb.BoostingClassifier(init="zero").fit(X, y > 1.5)
    assert json.loads(model.to_json())["base"] == [0]


def blobs(rows, seed, classes=6):
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=rows)
    centres = np.random.default_rng(0).normal(0, 1.5, (classes, 4))
    return pd.DataFrame(centres[y] + rng.standard_normal((rows, 4)), columns=list("abcd")), y


def test_many_classes_do_better_with_one_tree_for_all():
    (X, y), (fresh, answers) = blobs(400, 1), blobs(3000, 2)
    auto, plain = (hb.BoostingClassifier(n_estimators=n).fit(X, y) for n in ("auto", "cv"))
    assert log_loss(answers, auto.predict_proba(fresh)) < 0.9 * log_loss(answers, plain.predict_proba(fresh))


def test_a_vector_leaf_takes_each_classes_newton_step():
    X, y = blobs(300, 1, classes=11)
    weight = np.random.default_rng(0).uniform(0.5, 2, 300)
    model = hb.BoostingClassifier(learning_rate=0.3, l2_regularization=2, subsample=1)
    model.fit(X, y, sample_weight=weight, X_val=X, y_val=y)
    observed = np.eye(11)[y]
    chances = np.tile(weight @ observed / weight.sum(), (300, 1))
    stages = zip(model.apply(X).T[:20], model.staged_predict_proba(X), model.loss_curve_, strict=False)
    for leaves, found, loss in stages:
        together = (leaves[:, None] == leaves) * weight
        chances *= np.exp(0.3 * (together @ (observed - chances)) / (together @ (chances - chances**2) + 2))
        chances /= chances.sum(axis=1, keepdims=True)
        np.testing.assert_allclose(found, chances, rtol=1e-9)
        assert loss == pytest.approx(log_loss(y, chances))
    assert model.n_estimators_ >= 20


@pytest.mark.parametrize("runner", [run_c, run_duckdb, run_onnx])
def test_vector_leaves_are_saved_explained_and_exported(runner, tmp_path):
    X, y = blobs(100, 1, classes=3)
    hb.BoostingClassifier(learning_rate=0.5).fit(X, y).save(tmp_path / "m.hb")
    model = hb.load(tmp_path / "m.hb")
    assert_agrees(runner, model, X)
    explained = model.shap_values(X).sum(axis=1) + model.expected_value_
    np.testing.assert_allclose(explained, model.decision_function(X), atol=1e-9)


def test_pairs_of_identifiers_are_learnt():
    rng = np.random.default_rng(0)
    pairs = rng.integers(300, size=(900, 2))
    effects = rng.standard_normal(900)
    drawn = rng.integers(900, size=6000)
    X = pd.DataFrame(pairs[drawn], columns=["user", "item"]).astype("category")
    y = effects[drawn] + 0.3 * rng.standard_normal(6000)
    errors = [
        np.std(hb.BoostingRegressor(n_estimators=n).fit(X[:5000], y[:5000]).predict(X[5000:]) - y[5000:])
        for n in ("auto", "cv")
    ]
    assert errors[0] < 0.9 * errors[1]
