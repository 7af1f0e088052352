"""Labels, weights, out-of-bag figures and pruning: inputs on which other tree libraries have gone wrong."""

import numpy as np
import pandas as pd
import pytest

import hornbeam as hb
from small_cases import LEARNERS, column, full_tree
from tree_nodes import pruning_path, root_of, shape_of

CRITERIA = [
    ("Classifier", "gini"),
    ("Classifier", "entropy"),
    ("Classifier", "misclassification"),
    ("Regressor", "squared_error"),
    ("Regressor", "absolute_error"),
    ("Regressor", "poisson"),
]
every_criterion = pytest.mark.parametrize(("task", "criterion"), CRITERIA)


def mixed_rows(task, rows=300):
    rng = np.random.default_rng(1)
    a, b, group = rng.normal(size=rows), rng.integers(5, size=rows), rng.integers(6, size=rows)
    X = pd.DataFrame(
        {"a": np.where(rng.random(rows) < 0.1, np.nan, a), "b": b, "c": [f"g{i}" for i in group]}
    )
    signal = a + b / 3 + group % 2 + rng.normal(size=rows) / 2
    return X, np.digitize(signal, [0.5, 2]) if task == "Classifier" else np.exp(signal / 2)


def whole_weights(rows):
    return np.random.default_rng(2).integers(1, 4, size=rows)


def assert_same_model(one, other, X):
    assert shape_of(one) == shape_of(other)
    predict = "predict_proba" if hasattr(one, "classes_") else "predict"
    assert getattr(one, predict)(X) == pytest.approx(getattr(other, predict)(X), rel=1e-9)
    assert one.feature_importances_ == pytest.approx(other.feature_importances_, rel=1e-9)


@pytest.mark.parametrize(
    "estimator",
    [hb.TreeClassifier(cv=3), hb.BoostingClassifier(cv=3, n_estimators="cv")],
    ids=["tree", "boosting"],
)
def test_a_class_of_one_row_survives_cross_validation(estimator):
    X = column(range(9))
    model = estimator.fit(X, [5] * 4 + [20] * 4 + [70])
    assert list(model.classes_) == [5, 20, 70]
    assert model.predict_proba(X).shape == (9, 3)
    assert model.predict_proba(X).sum(axis=1) == pytest.approx(np.ones(9))


def test_a_rare_class_with_a_real_signal_gets_splits():
    rng = np.random.default_rng(0)
    X = rng.random((5000, 4))
    y = rng.random(5000) < np.where(X[:, 0] > 0.9, 0.21, 0.01)  # nowhere the majority
    root = root_of(hb.TreeClassifier().fit(X, y))
    assert root.children
    assert (root.feature, root.threshold) == ("x0", pytest.approx(0.9, abs=0.02))


@every_criterion
def test_whole_weights_are_repeated_rows(task, criterion):
    X, y = mixed_rows(task)
    weight = whole_weights(len(y))
    copies = np.repeat(np.arange(len(y)), weight)
    weighted = full_tree(X, y, task, weight, criterion=criterion)
    assert_same_model(weighted, full_tree(X.iloc[copies], y[copies], task, criterion=criterion), X)


@pytest.mark.parametrize("task", ["Classifier", "Regressor"])
def test_weights_reach_cross_validation_and_scores(task):
    X, y = mixed_rows(task)
    weight, fold = whole_weights(len(y)), np.arange(len(y)) % 5
    copies = np.repeat(np.arange(len(y)), weight)
    estimator = getattr(hb, f"Tree{task}")
    weighted = estimator(cv=fold).fit(X, y, sample_weight=weight)
    repeated = estimator(cv=fold[copies]).fit(X.iloc[copies], y[copies])
    figures = ["alpha", "leaves", "training_loss", "cv_loss"]
    assert pruning_path(weighted)[figures].to_numpy() == pytest.approx(
        pruning_path(repeated)[figures].to_numpy()
    )
    assert_same_model(weighted, repeated, X)
    assert weighted.score(X, y, sample_weight=weight) == pytest.approx(
        repeated.score(X.iloc[copies], y[copies])
    )


def test_weights_reach_the_out_of_bag_scores():
    weight = whole_weights(300)
    X, y = mixed_rows("Regressor")
    forest = hb.ForestRegressor(n_estimators=100).fit(X, y, sample_weight=weight)
    error = np.average((forest.oob_prediction_ - y) ** 2, weights=weight)
    assert forest.oob_score_ == pytest.approx(1 - error / np.cov(y, aweights=weight, ddof=0))
    X, y = mixed_rows("Classifier")
    forest = hb.ForestClassifier(n_estimators=100).fit(X, y, sample_weight=weight)
    right = forest.oob_decision_function_.argmax(axis=1) == y
    assert forest.oob_score_ == pytest.approx(np.average(right, weights=weight))


def test_class_weights_are_row_weights():
    X, y = mixed_rows("Classifier")
    by_class = full_tree(X, y, "Classifier", class_weight={0: 3, 1: 1, 2: 2})
    assert_same_model(by_class, full_tree(X, y, "Classifier", np.array([3, 1, 2])[y]), X)
    assert root_of(full_tree(X, y, "Classifier", class_weight="balanced")).value == pytest.approx([1 / 3] * 3)


@every_criterion
@pytest.mark.parametrize("scale", [1, 0.01, 1000])
def test_the_scale_of_the_weights_changes_nothing(task, criterion, scale):
    X, y = mixed_rows(task)
    weighted = full_tree(X, y, task, np.full(len(y), scale), criterion=criterion)
    assert_same_model(weighted, full_tree(X, y, task, criterion=criterion), X)


@every_criterion
def test_the_order_of_the_rows_changes_nothing(task, criterion):
    X, y = mixed_rows(task)
    order = np.random.default_rng(3).permutation(len(y))
    shuffled = full_tree(X.iloc[order], y[order], task, criterion=criterion)
    assert_same_model(shuffled, full_tree(X, y, task, criterion=criterion), X)


@every_criterion
@pytest.mark.parametrize("heavy_row", range(3))
def test_vanishing_weights_give_finite_figures(task, criterion, heavy_row):
    weight = np.where(np.arange(3) == heavy_row, 1, 1e-18)
    tree = full_tree(column([1, 2, 3]), [1, 2, 3], task, weight, criterion=criterion)
    figures = np.array(
        [*(node.impurity for node in root_of(tree).preorder()), *tree.feature_importances_], float
    )
    assert np.isfinite(figures).all()
    assert (figures >= 0).all()


@pytest.mark.parametrize("learner", LEARNERS[1:3])
def test_rows_never_left_out_are_not_scored(learner):
    forest = getattr(hb, f"{learner}Regressor")(n_estimators=1).fit(column(range(20)), [5.0] * 20)
    left_out = ~np.isnan(forest.oob_prediction_)
    assert 0 < left_out.sum() < 20
    assert set(forest.oob_prediction_[left_out]) == {5}
    lines = str(forest.summary()).splitlines()
    assert any("scored" in line and str(left_out.sum()) in line for line in lines)


def test_branches_that_tie_collapse_together():
    X, y = column([1, 2, 3, 4]), [0, 0.2, 1.0, 1.2]
    tree = full_tree(X, y)
    path = pruning_path(tree)
    assert list(path.alpha) == pytest.approx([0, 0.005, 0.25])
    assert list(path.leaves) == [4, 2, 1]
    for alphas in (path.alpha, [0, 0.005, 0.25]):
        assert [tree.pruned(ccp_alpha=alpha).get_n_leaves() for alpha in alphas] == [4, 2, 1]
        assert [hb.TreeRegressor(ccp_alpha=alpha).fit(X, y).get_n_leaves() for alpha in alphas] == [4, 2, 1]


@pytest.mark.parametrize("task", ["Classifier", "Regressor"])
def test_cross_validation_is_refitting_at_each_step(task):
    X, y = mixed_rows(task, rows=120)
    fold = np.arange(len(y)) % 3
    path = pruning_path(getattr(hb, f"Tree{task}")(cv=fold).fit(X, y))
    between_steps = np.sqrt(path.alpha * path.alpha.shift(-1, fill_value=1e300))
    losses = np.empty((len(path), len(y)))
    for held_out in (fold == i for i in range(3)):
        tree = full_tree(X[~held_out], y[~held_out], task)
        for step, alpha in enumerate(between_steps):
            pruned = tree.pruned(ccp_alpha=alpha)
            if task == "Classifier":
                errors = pruned.predict_proba(X[held_out]) - np.eye(3)[y[held_out]]
                losses[step, held_out] = (errors**2).sum(axis=1)
            else:
                losses[step, held_out] = (pruned.predict(X[held_out]) - y[held_out]) ** 2
    assert list(path.cv_loss) == pytest.approx(losses.mean(axis=1))
    assert list(path.cv_standard_error) == pytest.approx(losses.std(axis=1) / np.sqrt(len(y)))
