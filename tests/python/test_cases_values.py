"""Precision, missing values and categories: small inputs on which other tree libraries have gone wrong."""

import math
import warnings

import numpy as np
import pandas as pd
import pytest

import hornbeam as hb
from small_cases import LEARNERS, column, full_tree, memorise, reloaded
from tree_nodes import root_of, strict_json

every_learner = pytest.mark.parametrize("learner", LEARNERS)
nan, inf = math.nan, math.inf


@every_learner
@pytest.mark.parametrize(
    ("x", "threshold"),
    [
        ([1700000000, 1700000001, 1700000002, 1700000003], 1700000001.5),
        ([1e-60, 2e-60, 3e-60, 4e-60], 2.5e-60),
        ([1.2e308, 1.2e308, 1.6e308, 1.6e308], 1.4e308),
        ([-1.6e308, -1.6e308, 1.6e308, 1.6e308], 0),
        ([0, 1 + 2**-52, 1 + 2**-51, 2], 1 + 2**-52),  # the midpoint would round up to the larger value
    ],
)
def test_features_keep_their_precision(learner, x, threshold):
    model = memorise(learner, "Classifier", column(x), list("AABB"))
    assert list(model.predict(column(x))) == list("AABB")
    assert root_of(model).threshold == pytest.approx(threshold, rel=1e-15, abs=0)


@every_learner
@pytest.mark.parametrize(
    "y", [[1e-9, 1e-9, 3e-9, 3e-9], [1e-100, 1e-100, 3e-100, 3e-100], [1e9, 1e9, 1e9 + 1, 1e9 + 1]]
)
def test_targets_keep_their_precision(learner, y):
    X = column([1, 2, 3, 4])
    assert list(memorise(learner, "Regressor", X, y).predict(X)) == pytest.approx(y, rel=1e-12, abs=0)


@every_learner
def test_a_constant_target_gives_one_leaf(learner):
    X = column(range(10))
    model = memorise(learner, "Regressor", X, [123.456] * 10)
    assert not root_of(model).children
    assert list(model.feature_importances_) == [0]
    assert list(model.predict(X)) == pytest.approx([123.456] * 10, rel=1e-15)
    if learner == "Tree":
        assert root_of(model).impurity == 0


@every_learner
def test_a_row_on_the_threshold_goes_left(learner, tmp_path):
    model = memorise(learner, "Classifier", column([0.1, 0.3]), ["A", "B"])
    threshold = root_of(model).threshold
    assert threshold == pytest.approx(0.2)
    for each in (model, reloaded(model, tmp_path)):
        assert list(each.predict(column([threshold, math.nextafter(threshold, 1)]))) == ["A", "B"]


def test_missing_values_go_to_the_better_side():
    root = root_of(full_tree(column([1, 2, 3, 4, nan, nan]), [0, 0, 8, 8, 1, 3], max_depth=1))
    assert root.threshold == 2.5
    assert root.missing is root.children[0]
    assert [child.value for child in root.children] == [[1], [8]]


@every_learner
def test_infinities_are_not_missing(learner, tmp_path):
    X, y = column([-inf, 2, inf, nan, nan]), [3, 3, 3, 9, 9]
    model = memorise(learner, "Regressor", X, y)
    for each in (model, reloaded(model, tmp_path)):
        assert list(each.predict(X)) == pytest.approx(y)
    assert strict_json(model.to_json())["trees"]


@every_learner
@pytest.mark.parametrize("y", [[0, 10, 10, 10], [10, 10, 10, 0]])
def test_a_missing_value_unseen_in_training_goes_to_the_heavier_child(learner, y):
    model = memorise(learner, "Regressor", column([1, 5, 6, 7]), y)
    assert list(model.predict(column([nan]))) == pytest.approx([10])


@every_learner
def test_a_missing_target_is_an_error_that_names_the_row(learner):
    with pytest.raises(ValueError, match=r"(?i)(row|position|index) [12]\b"):
        getattr(hb, f"{learner}Regressor")().fit(column([1, 2, 3]), [20, nan, 40])


def test_the_program_leaves_out_and_counts_a_row_without_a_target(run, tmp_path):
    (tmp_path / "in.csv").write_text("x,y\n1,20\n2,\n3,40\n")
    done = run("tree", "in.csv", "--target", "y", "--task", "regression", "--prune", "none", "-o", "tree.hb")
    assert "1 row" in done.stdout + done.stderr
    root = root_of(hb.load(tmp_path / "tree.hb"))
    assert (root.rows, root.value) == (2, [30])


@every_learner
def test_a_level_means_the_same_in_any_table(learner):
    model = memorise(learner, "Regressor", column(["ash", "elm", "oak"]), [1, 2, 3])
    assert list(model.predict(column(["oak"]))) == pytest.approx([3])
    reordered = pd.Categorical(["oak", "ash", "elm"], categories=["elm", "oak", "yew", "ash"])
    assert list(model.predict(column(reordered))) == pytest.approx([3, 1, 2])


@every_learner
def test_levels_match_in_another_case(learner):
    model = memorise(learner, "Regressor", column(["yes", "no"]), [1, 2])
    assert list(model.predict(column(["Yes", "No", " NO "]))) == pytest.approx([1, 2, 2])


@every_learner
def test_a_batch_of_mostly_unknown_levels_is_refused_by_name(learner):
    model = memorise(learner, "Regressor", pd.DataFrame({"smoker": ["yes", "no"]}), [1, 2])
    with pytest.raises(ValueError, match="smoker"):
        model.predict(pd.DataFrame({"smoker": ["Y"] * 60 + ["no"] * 40}))


def test_a_few_unknown_levels_count_as_missing_with_one_notice():
    model = full_tree(pd.DataFrame({"wood": ["ash", "oak", "oak"]}), [1, 3, 3])
    with pytest.warns(Warning, match="wood.*ash") as notices:
        assert list(model.predict(pd.DataFrame({"wood": ["asj", "ash", "asj"]}))) == [3, 1, 3]
    assert len(notices) == 1


@pytest.mark.parametrize(("task", "values"), [("Regressor", 2), ("Classifier", 2), ("Classifier", 3)])
def test_hundreds_of_levels_need_no_more_splits_than_their_groups(task, values):
    level = np.repeat(np.arange(300), 10)
    X, y = column([f"level{i}" for i in level]), level % 3 if values == 3 else (level % 3 == 0).astype(int)
    tree = full_tree(X, y, task)
    assert tree.get_n_leaves() == values
    assert list(tree.predict(X)) == list(y)


def test_large_ids_stay_apart_as_categories():
    X = column([-4, 5000000000, 5000000001])
    tree = full_tree(X, [1, 2, 3], categorical_features=["x"])
    assert sorted(strict_json(tree.to_json())["features"][0]["levels"]) == ["-4", "5000000000", "5000000001"]
    assert list(tree.predict(X)) == [1, 2, 3]


@every_learner
def test_a_text_id_does_not_take_over(learner):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"customer": [f"C{i}" for i in range(400)], "x": rng.normal(size=400)})
    with warnings.catch_warnings(record=True) as notices:
        warnings.simplefilter("always")
        model = getattr(hb, f"{learner}Classifier")().fit(X, X.x + rng.normal(size=400) > 0)
    assert any("customer" in str(notice.message) for notice in notices)
    assert list(model.feature_importances_) == pytest.approx([0, 1])
