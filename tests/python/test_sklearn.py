"""The estimators among scikit-learn's own checks and tools."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import StackingClassifier
from sklearn.feature_selection import RFE
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.model_selection import GridSearchCV, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_html_repr
from sklearn.utils.estimator_checks import check_estimator

import hornbeam as hb

RESAMPLING = "Random samples draw a repeated row's copies apart, and a weighted row as one."
EXCUSED = {f"check_sample_weight_equivalence_on_{kind}_data": RESAMPLING for kind in ("dense", "sparse")}

RNG = np.random.default_rng(0)
X = pd.DataFrame({"a": RNG.normal(size=200), "b": RNG.normal(size=200), "kind": RNG.choice(["p", "q"], 200)})
NUMBERS = X["a"] + 2 * (X["kind"] == "p") + RNG.normal(size=200) / 4
LABELS = NUMBERS.gt(1).map({True: "yes", False: "no"})


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("estimator", "excused"),
    [
        (hb.TreeClassifier(), {}),
        (hb.TreeRegressor(), {}),
        (hb.BaggingClassifier(n_estimators=10), EXCUSED),
        (hb.BaggingRegressor(n_estimators=10), EXCUSED),
        (hb.ForestClassifier(n_estimators=10), EXCUSED),
        (hb.ForestRegressor(n_estimators=10), EXCUSED),
        (hb.BoostingClassifier(learning_rate=0.5), EXCUSED),
        (hb.BoostingRegressor(learning_rate=0.5), EXCUSED),
    ],
    ids=lambda value: "" if isinstance(value, dict) else repr(value),
)
def test_check_estimator(estimator, excused):
    results = check_estimator(estimator, expected_failed_checks=excused, on_fail=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
    assert len(results) > 40


def test_search_over_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), hb.TreeRegressor(prune="none"))
    search = GridSearchCV(pipeline, {"treeregressor__max_depth": np.array([1, 3])}, error_score="raise")
    assert search.fit(X[["a", "b"]], X["a"]).best_params_ == {"treeregressor__max_depth": 3}
    assert "TreeRegressor" in estimator_html_repr(search)


def test_cross_validation_in_other_processes():
    forest = hb.ForestClassifier(n_estimators=10)
    scores = cross_val_score(forest, X, LABELS, scoring="roc_auc", cv=2, n_jobs=2, error_score="raise")
    assert scores.tolist() == cross_val_score(forest, X, LABELS, scoring="roc_auc", cv=2).tolist()
    assert scores.min() > 0.9


@pytest.mark.parametrize("model", [hb.TreeClassifier(), hb.BoostingClassifier(n_estimators=30)], ids=repr)
def test_calibration_and_stacking(model):
    assert is_classifier(model) and not is_regressor(model)
    assert CalibratedClassifierCV(model, cv=3).fit(X, LABELS).score(X, LABELS) > 0.85
    assert StackingClassifier([("model", model)], cv=3).fit(X, LABELS).score(X, LABELS) > 0.85


def test_inspection_and_selection():
    model = hb.ForestRegressor(n_estimators=20).fit(X, NUMBERS)
    assert permutation_importance(model, X, NUMBERS, random_state=0).importances_mean.argmin() == 1
    p, q = partial_dependence(model, X, ["kind"], categorical_features=["kind"])["average"][0]
    assert p - q == pytest.approx(2, abs=0.3)
    assert RFE(model, n_features_to_select=1).fit(X[["b", "a"]], NUMBERS).support_.tolist() == [False, True]
    assert (
        TransformedTargetRegressor(model, transformer=StandardScaler()).fit(X, NUMBERS).score(X, NUMBERS)
        > 0.9
    )


def test_weights_are_routed_when_requested():
    weights, folds = np.arange(200.0), [(np.arange(150), np.arange(150, 200))]
    expected = hb.TreeRegressor().fit(X[:150], NUMBERS[:150], weights[:150]).score(X[150:], NUMBERS[150:])
    with sklearn.config_context(enable_metadata_routing=True):
        with pytest.raises(sklearn.exceptions.UnsetMetadataPassedError):
            cross_validate(hb.TreeRegressor(), X, NUMBERS, cv=folds, params={"sample_weight": weights})
        tree = clone(
            hb.TreeRegressor().set_fit_request(sample_weight=True).set_score_request(sample_weight=False)
        )
        result = cross_validate(tree, X, NUMBERS, cv=folds, params={"sample_weight": weights})
    assert result["test_score"].tolist() == [expected]


def test_a_subclass_may_add_parameters():
    class Stump(hb.TreeRegressor):
        def __init__(self, note=""):
            super().__init__(max_depth=1, prune="none")
            self.note = note

    assert clone(Stump(note="mine")).fit(X, NUMBERS).get_n_leaves() == 2
