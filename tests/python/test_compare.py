"""The comparison of models: its verdict, its folds, and its linear baseline against scikit-learn."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge
from sklearn.model_selection import GroupKFold, KFold, ShuffleSplit, cross_val_predict

import hornbeam as hb

NAMES = ["constant", "linear", "tree", "bagging", "forest", "boosting"]


def generated(shape, classes, seed=0, rows=400):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.standard_normal((rows, 4)), columns=list("abcd"))
    signal = {
        "linear": X.a + 0.8 * X.b - 0.6 * X.c,
        "steps": 3.0 * ((X.a > 0.3) ^ (X.b > -0.5)) + 2 * (X.c.abs() > 1) - 2.2,
        "noise": 0 * X.a,
    }[shape]
    y = signal + 0.6 * rng.standard_normal(rows)
    return X, (y > 0 if classes else y).rename("y")


def losses(comparison):
    return {row["model"]: row["loss"] for row in comparison.table}


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("seed", [0, 1])
def test_trees_do_not_win_on_linear_data(classes, seed):
    comparison = hb.compare(*generated("linear", classes, seed))
    assert not comparison.trees_win
    assert comparison.verdict.startswith("The linear model is best")


@pytest.mark.parametrize("classes", [False, True])
def test_trees_win_on_steps(classes):
    comparison = hb.compare(*generated("steps", classes))
    assert comparison.trees_win
    first, second = comparison.verdict.split(". ")
    assert "beats the linear model" in first
    assert f"pruned tree of {comparison.models['tree'].get_n_leaves()} leaves" in second


def test_nothing_wins_on_noise():
    comparison = hb.compare(*generated("noise", classes=False))
    assert not comparison.trees_win
    assert comparison.verdict.startswith("No model")


def test_losses_and_intervals_are_those_of_separate_fits_on_the_folds():
    X, y = generated("steps", classes=True, rows=200)
    folds = KFold(3)
    comparison = hb.compare(X, y, cv=folds, keep_models=True)
    assert list(comparison.models) == NAMES[1:]
    errors = {}
    for name in NAMES[2:]:
        errors[name] = (
            cross_val_predict(comparison.models[name], X, y, cv=folds, method="predict_proba")[:, 1] - y
        ) ** 2
        assert losses(comparison)[name] == pytest.approx(errors[name].mean())
    for row in comparison.table[2:]:
        gaps = errors[row["model"]] - errors[comparison.best]
        reach = max(1.96 * gaps.sem() * np.sqrt(1 + 3 / 2), gaps.any() / len(y))
        assert (row["from_best_low"], row["from_best_high"]) == pytest.approx(
            (gaps.mean() - reach, gaps.mean() + reach)
        )


@pytest.fixture(scope="module")
def mixed():
    """A table as it comes, the design that the baseline should make of it, a score and weights."""
    rng = np.random.default_rng(2)
    X = pd.DataFrame({"big": 1e7 + 1e3 * rng.standard_normal(150), "gappy": rng.random(150)})
    X["rare"] = rng.random(150) * (rng.random(150) < 0.2)
    X["kind"] = rng.choice(["ash", "elm", "oak", None], 150)
    score = (X.big - 1e7) / 2e3 + X.gappy + (X.kind == "elm") + 0.5 * rng.standard_normal(150)
    X.loc[::7, "gappy"] = np.nan
    weights = rng.integers(1, 4, 150)
    numbers = X.drop(columns="kind")
    means = (numbers.T * weights).sum(axis=1) / (numbers.notna().T * weights).sum(axis=1)
    centred = numbers.fillna(means) - means
    scaled = centred / np.sqrt(np.average(centred**2, axis=0, weights=weights))
    design = np.column_stack([scaled, X.gappy.isna(), pd.get_dummies(X.kind, dummy_na=True)]).astype(float)
    return X, design, score, weights


def test_least_squares_agrees_with_scikit_learn(mixed):
    X, design, score, weights = mixed
    ours = hb.compare(X, score, weights, cv=2).models["linear"]
    theirs = Ridge(alpha=1).fit(design, score, weights / weights.mean())
    np.testing.assert_allclose(ours.predict(X), theirs.predict(design), atol=1e-5)
    assert ours.coefficients_["kind = elm"] == pytest.approx(theirs.coef_[5], abs=1e-4)


@pytest.mark.parametrize("classes", [2, 4])
def test_logistic_regression_agrees_with_scikit_learn(mixed, classes):
    X, design, score, weights = mixed
    y = pd.qcut(score, classes, labels=False)
    ours = hb.compare(X, y, weights, cv=2).models["linear"]
    theirs = LogisticRegression(C=1, tol=1e-10, max_iter=5000).fit(design, y, weights / weights.mean())
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(design), atol=1e-4)
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(design))


def test_poisson_regression_agrees_with_scikit_learn(mixed):
    X, design, score, weights = mixed
    rng = np.random.default_rng(3)
    years = rng.uniform(0.2, 2, len(X))
    counts = rng.poisson(years * np.exp(score / 2))
    comparison = hb.compare(X.assign(years=years), counts, weights, exposure="years", cv=2)
    assert comparison.metric == "Poisson deviance"
    weights = years * weights / weights.mean()
    theirs = PoissonRegressor(alpha=1 / weights.sum(), tol=1e-10, max_iter=5000).fit(
        design, counts / years, weights
    )
    ours = comparison.models["linear"].predict(X.assign(years=years))
    np.testing.assert_allclose(ours, years * theirs.predict(design), rtol=1e-4)


@pytest.mark.parametrize("target", ["number", "two classes", "four classes", "counts"])
def test_a_comparison_survives_pickling(mixed, target):
    X, _, score, _ = mixed
    X = X.assign(years=2.0)
    y = {"number": score, "two classes": score > 1}.get(target, pd.qcut(score, 4, labels=False))
    comparison = hb.compare(X, y, cv=2, exposure="years" if target == "counts" else None, verbose=0)
    again = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(comparison))))
    assert (repr(again), again.table) == (repr(comparison), comparison.table)
    assert again.to_html() == comparison.to_html()
    method = "predict_proba" if "classes" in target else "predict"
    for name, model in comparison.models.items():
        answers = getattr(again.models[name], method)(X.assign(unused=[[]] * len(X)))
        np.testing.assert_array_equal(answers, getattr(model, method)(X))


def test_a_class_or_a_level_that_a_fold_lacks_stops_nothing():
    X, y = generated("steps", classes=True, rows=300)
    X["shop"] = np.repeat(list("uvwxyz"), 50)
    y = y.astype(int).mask(y.index == 0, 70)
    comparison = hb.compare(X, y, cv=GroupKFold(2), groups=X["shop"])
    assert np.isfinite(list(losses(comparison).values())).all()
    assert list(comparison.models["tree"].classes_) == [0, 1, 70]


def test_rounding_errors_win_nothing():
    y = np.random.default_rng(0).random(200)
    assert hb.compare(np.ones((200, 1)), y).verdict.startswith("No model")
    assert hb.compare(y[:, None], np.full(200, 0.1)).verdict.startswith("No model")


def test_a_fold_may_train_on_a_single_class():
    X, _ = generated("noise", classes=True, rows=40)
    assert not hb.compare(X, ["a"] * 39 + ["b"]).trees_win
    with pytest.raises(ValueError, match="nothing to compare"):
        hb.compare(X, ["a"] * 40)


def test_extreme_values_leave_the_losses_finite():
    X, y = generated("linear", classes=False, rows=60)
    X = X.assign(a=X.a * 1e300, b=X.b * 1e-300, c=X.c.mask(X.c > 1, np.inf), d=5.0)
    found = losses(hb.compare(X, y * 1e-9, cv=2))
    assert found["linear"] < 0.7 * found["constant"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cv": ShuffleSplit(9, test_size=0.5, random_state=0)}, "twice"),
        ({"criterion": "absolute_error"}, "cannot apply"),
        ({"task": "regresion"}, "not allowed"),
        ({"cv": 1}, "cv"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        hb.compare(*generated("linear", classes=False, rows=30), **settings)


def test_the_program_agrees_with_python_on_any_number_of_threads(run, tmp_path):
    X, y = generated("steps", classes=False, rows=150)
    X.assign(y=y).to_csv(tmp_path / "rows.csv", index=False)
    flags = ["--target", "y", "--n-jobs", 3, "--keep-models", "kept", "-o", "report.html", "--json"]
    result = json.loads(run("compare", "rows.csv", *flags).stdout)
    comparison = hb.compare(X, y, n_jobs=1)
    assert [model["model"] for model in result["models"]] == NAMES
    assert {model["model"]: model["loss"] for model in result["models"]} == losses(comparison)
    assert result["verdict"] == comparison.verdict
    assert comparison.verdict in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert sorted(path.stem for path in (tmp_path / "kept").iterdir()) == sorted(NAMES[2:])
    np.testing.assert_array_equal(
        hb.load(tmp_path / "kept" / "tree.hb").predict(X), comparison.models["tree"].predict(X)
    )
