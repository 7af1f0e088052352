"""SHAP values, permutation importance, partial dependence and metrics, against outside implementations."""

import json
import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import inspection, metrics

import hornbeam as hb


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "id": [f"row{i}" for i in range(400)],
            "income": rng.normal(size=400).round(2),
            "age": rng.integers(20, 30, 400).astype(float),
            "home": rng.choice(["own", "rent", "other"], 400),
            "noise": 1.0,
        }
    )
    y = 3 * X.income + (X.home == "rent") * (X.age - 25) + rng.normal(size=400)
    X.loc[::9, "income"] = np.nan
    return X, y


def logit(p):
    return np.log(p[:, 1] / p[:, 0])


@pytest.mark.filterwarnings("ignore:.*'(id|noise)'")
@pytest.mark.parametrize(
    ("model", "classes", "score"),
    [
        (hb.TreeRegressor(), 0, lambda model, X: model.predict(X)),
        (hb.TreeClassifier(), 3, lambda model, X: model.predict_proba(X)),
        (hb.ForestClassifier(n_estimators=9), 2, lambda model, X: model.predict_proba(X)[:, 1]),
        (hb.ForestClassifier(n_estimators=9, voting="hard"), 3, lambda model, X: model.predict_proba(X)),
        (hb.BoostingRegressor(n_estimators=9), 0, lambda model, X: model.predict(X)),
        (hb.BoostingClassifier(n_estimators=9), 2, lambda model, X: logit(model.predict_proba(X))),
    ],
)
def test_shap_values_add_up_for_each_original_column(rows, model, classes, score):
    X, y = rows
    model.fit(X, pd.qcut(y, classes, labels=False) if classes else y)
    values = model.shap_values(X)
    assert values.shape == ((400, 5, 3) if classes == 3 else (400, 5))
    np.testing.assert_allclose(values.sum(axis=1) + model.expected_value_, score(model, X), atol=1e-12)
    assert not values[:, [0, 4]].any()
    np.testing.assert_array_equal(model.shap_values(X[X.columns[::-1]][7:8]), values[7:8])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).shap_values(X), values)


def test_shap_values_are_lightgbms(rows):
    lightgbm = pytest.importorskip("lightgbm")
    X, y = rows[0][["income", "age", "home"]].astype({"home": "category"}), rows[1]
    source = lightgbm.LGBMRegressor(n_estimators=20, min_child_samples=3, n_jobs=1, verbose=-1).fit(X, y)
    expected, model = source.predict(X, pred_contrib=True), hb.from_model(source)
    np.testing.assert_allclose(model.shap_values(X), expected[:, :-1], atol=1e-10)
    assert model.expected_value_ == pytest.approx(expected[0, -1])


def test_a_refit_is_explained_afresh():
    model = hb.TreeRegressor(prune="none")
    assert model.fit([[0], [1]], [0, 2]).shap_values([[1]]).tolist() == [[pytest.approx(1)]]
    assert model.fit([[0], [1]], [0, 8]).shap_values([[1]]).tolist() == [[pytest.approx(4)]]


def test_a_row_is_explained_in_plain_words():
    X = pd.DataFrame({"Income": [1, 2, 3, 4, None, None]})
    model = hb.TreeRegressor(prune="none", max_depth=1).fit(X, [0, 0, 8, 8, 1, 3])
    assert "Income is missing" in model.explain(X, 4)
    assert "Income is 3, which is > 2.5" in model.explain(X, 2)
    with pytest.raises(ValueError, match="no row 6"):
        model.explain(X, 6)


def test_permutation_importance_agrees_with_scikit_learn(rows):
    X, y = rows[0][["income", "age", "home"]], rows[1]
    model = hb.TreeRegressor(max_leaf_nodes=12, prune="none").fit(X, y)
    weights = np.arange(400) % 3
    ours = model.permutation_importance(X, y, weights, metric="r2", n_repeats=30)
    theirs = inspection.permutation_importance(
        model, X, y, sample_weight=weights, n_repeats=30, random_state=0
    )
    assert (abs(ours.importances_mean - theirs.importances_mean) <= 6 * ours.standard_error).all()
    np.testing.assert_allclose(ours["importances_std"], theirs.importances_std, rtol=0.5)
    assert str(ours).splitlines()[1].split()[0] == "income"
    with pytest.raises(ValueError, match="not a metric for regression"):
        model.permutation_importance(X, y, metric="auc")


@pytest.mark.parametrize("features", [["age"], ["age", "home"]])
@pytest.mark.parametrize("classes", [2, 3])
def test_partial_dependence_is_scikit_learns(rows, features, classes):
    X, y = rows[0][["income", "age", "home"]], pd.qcut(rows[1], classes, labels=False)
    model = hb.ForestClassifier(n_estimators=5).fit(X, y)
    ours = model.partial_dependence(X, features, kind="both")
    theirs = inspection.partial_dependence(model, X, features, kind="both", categorical_features=["home"])
    for axis, expected in zip(ours.grid_values, theirs.grid_values, strict=True):
        assert axis.tolist() == expected.tolist()
    np.testing.assert_allclose(ours.average, theirs.average)
    np.testing.assert_allclose(ours.individual, theirs.individual)


def test_partial_dependence_takes_levels_and_dates_as_users_write_them():
    X = pd.DataFrame(
        {"day": pd.to_datetime(["2024-01-01", "2024-03-01"] * 2), "tree": ["ash", "ash", "elm", "elm"]}
    )
    model = hb.TreeRegressor(prune="none").fit(X, [0, 1, 10, 11])
    by_day = model.partial_dependence(X, "day", custom_values={"day": ["2023-05-01", "2025-01-01"]})
    assert by_day.average.tolist() == [[5, 6]]
    assert by_day.grid_values[0][0] == np.datetime64("2023-05-01")
    by_tree = model.partial_dependence(X, 1, custom_values={"tree": ["Elm"]}, sample_weight=[0, 1, 0, 1])
    assert (by_tree.grid_values[0].tolist(), by_tree.average.tolist()) == (["elm"], [[11]])
    with pytest.raises(ValueError, match="Did you mean 'tree'"):
        model.partial_dependence(X, "trees")


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_evaluate_gives_scikit_learns_figures(rows, run, tmp_path, classes):
    X = rows[0][["income", "age", "home"]]
    y = pd.qcut(rows[1], classes, labels=False) if classes else abs(rows[1])
    weights = 0.5 + np.arange(400) % 3
    model = (
        hb.ForestClassifier(n_estimators=5)
        if classes
        else hb.BoostingRegressor(n_estimators=5, loss="tweedie")
    )
    model.fit(X[:200], y[:200].rename("y")).save(tmp_path / "model.hb")
    X.assign(y=y, w=weights).to_csv(tmp_path / "rows.csv", index=False)
    result = json.loads(run("evaluate", "model.hb", "rows.csv", "--weight", "w", "--json").stdout)
    figures = {figure["metric"]: figure["value"] for figure in result["figures"]}
    predicted = model.predict(X)
    if classes:
        shares = model.predict_proba(X)[:, 1] if classes == 2 else model.predict_proba(X)
        checks = {
            "accuracy": (metrics.accuracy_score, predicted),
            "log loss": (metrics.log_loss, shares),
            "Brier score": (metrics.brier_score_loss, shares),
            "AUC": (partial(metrics.roc_auc_score, multi_class="ovr"), shares),
        }
        np.testing.assert_allclose(
            result["confusion"], metrics.confusion_matrix(y, predicted, sample_weight=weights)
        )
    else:
        checks = {
            "RMSE": (metrics.root_mean_squared_error, predicted),
            "MAE": (metrics.mean_absolute_error, predicted),
            "R²": (metrics.r2_score, predicted),
            "Tweedie deviance": (partial(metrics.mean_tweedie_deviance, power=1.5), predicted),
        }
    for name, (metric, values) in checks.items():
        assert figures[name] == pytest.approx(metric(y, values, sample_weight=weights)), name
