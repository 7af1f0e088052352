"""Boosting against the stored answers of scikit-learn's textbook loop and of R's gbm."""

import numpy as np
import pytest

import hornbeam as hb

TEXTBOOK = ["boost_textbook_boston_d1", "boost_textbook_boston_d4", "boost_textbook_hitters_d2"]
GAUSSIAN = ["gbm_boston_gaussian_d1", "gbm_boston_gaussian_d4", "gbm_carseats_gaussian_d4"]


def as_gbm(case):
    settings = case["settings"]
    return {
        "n_estimators": settings["n.trees"],
        "interaction_depth": settings["interaction.depth"],
        "learning_rate": settings["shrinkage"],
        "min_samples_leaf": settings["n.minobsinnode"],
        "step": "gradient",
        "max_bins": None,
    }


def assert_importances(model, case):
    gains = np.array([case["expected"]["importance"][name] for name in case["features"]])
    np.testing.assert_allclose(model.feature_importances_, gains / gains.sum(), atol=1e-9)


@pytest.mark.parametrize("name", TEXTBOOK)
def test_textbook(reference, name):
    case, X, y = reference(name)
    settings = case["settings"]
    model = hb.BoostingRegressor(
        n_estimators=settings["trees"],
        interaction_depth=settings["splits"],
        learning_rate=settings["shrinkage"],
        min_samples_leaf=settings["min_samples_leaf"],
        init="zero",
        max_bins=None,
    ).fit(X, y)
    np.testing.assert_allclose(model.predict(X), case["expected"]["fitted"], rtol=1e-9)
    np.testing.assert_allclose(model.loss_curve_**2, case["expected"]["train_loss"], rtol=1e-9)


@pytest.mark.parametrize("name", GAUSSIAN)
def test_gbm_gaussian(reference, name):
    case, X, y = reference(name)
    model = hb.BoostingRegressor(**as_gbm(case)).fit(X, y)
    np.testing.assert_allclose(model.predict(X), case["expected"]["fitted"], rtol=1e-9)
    np.testing.assert_allclose(model.loss_curve_**2, case["expected"]["train_loss"], rtol=1e-9)
    assert_importances(model, case)


def test_gbm_bernoulli(reference):
    case, X, y = reference("gbm_carseats_bernoulli")
    model = hb.BoostingClassifier(**as_gbm(case)).fit(X, y)
    np.testing.assert_allclose(model.decision_function(X), case["expected"]["fitted"], atol=1e-9)
    np.testing.assert_allclose(2 * model.loss_curve_, case["expected"]["train_loss"], rtol=1e-9)
    assert_importances(model, case)


@pytest.mark.parametrize("max_bins", [None, 255])
def test_gbm_poisson(reference, shared_table, max_bins):
    case, X, y = reference("gbm_insurance_poisson")
    X = X.assign(Holders=shared_table("insurance")["Holders"])
    model = hb.BoostingRegressor(**as_gbm(case) | {"max_bins": max_bins}, exposure="Holders").fit(X, y)
    np.testing.assert_allclose(np.log(model.predict_rate(X)), case["expected"]["fitted"], atol=1e-9)
    # gbm leaves the constant out of the deviance.
    np.testing.assert_allclose(np.diff(model.loss_curve_), np.diff(case["expected"]["train_loss"]), atol=1e-8)
