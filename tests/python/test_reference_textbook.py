"""The textbook's trees (R's tree), scikit-learn's pruning paths, and randomForest's out-of-bag errors."""

import math

import numpy as np
import pytest

import hornbeam as hb
from reference_trees import assert_same_predictions, assert_same_values, matched_nodes
from tree_nodes import pruning_path, root_of

DEVIANCE_PER_BIT = 2 * math.log(2)
TREE_CASES = ["tree_boston", "tree_carseats", "tree_hitters"]
ROUNDED = 1e-5  # tree keeps six digits of a threshold, and scikit-learn takes it from floats


def fit_like_tree(case, X, y, prune_loss="deviance"):
    given = case["settings"]
    least_gain = given["mindev"] * case["expected"]["nodes"][0]["risk"] / len(y)
    settings = {"min_samples_split": given["minsize"], "min_samples_leaf": given["mincut"], "prune": "none"}
    if case["target"] not in case["levels"]:
        return hb.TreeRegressor(min_impurity_decrease=least_gain, **settings).fit(X, y)
    settings |= {"criterion": "entropy", "prune_loss": prune_loss}
    return hb.TreeClassifier(min_impurity_decrease=least_gain / DEVIANCE_PER_BIT, **settings).fit(X, y)


def assert_same_tree(tree, case, expected, X):
    pairs = matched_nodes(tree, case, expected["nodes"], X, ROUNDED)
    assert_same_values(pairs)
    assert [ours.deviance for _, ours in pairs] == pytest.approx(
        [theirs["risk"] for theirs, _ in pairs], rel=1e-9
    )
    assert tree.get_n_leaves() == expected["n_leaves"]
    assert tree.residual_mean_deviance_ == pytest.approx(expected["residual_mean_deviance"], rel=1e-9)
    assert_same_predictions(tree.predict(X), expected["fitted"])


@pytest.mark.parametrize("name", TREE_CASES)
def test_the_tree_and_its_pruned_form_are_the_textbooks(reference, name):
    case, X, y = reference(name)
    tree = fit_like_tree(
        case, X, y, {"deviance": "deviance", "misclass": "error"}[case["settings"]["pruned_by"]]
    )
    assert_same_tree(tree, case, case["expected"], X)
    assert_same_tree(
        tree.pruned(n_leaves=case["settings"]["pruned_best"]), case, case["expected"]["pruned"], X
    )


@pytest.mark.parametrize(
    ("name", "loss", "key"),
    [
        *((name, "deviance", "prune_deviance") for name in TREE_CASES),
        ("tree_carseats", "error", "prune_misclass"),
    ],
)
def test_the_pruning_sequence_is_the_textbooks(reference, name, loss, key):
    case, X, y = reference(name)
    sequence = case["expected"][key]
    path = pruning_path(fit_like_tree(case, X, y, loss))
    # R lists the full tree at λ = −∞, even where a smaller one is as good at λ = 0.
    steps = slice(1 if sequence["alpha"][1] == 0 else 0, None)
    path = path.drop_duplicates("alpha", keep="last")
    assert list(path.leaves) == sequence["size"][steps]
    assert list(path.training_loss * len(y)) == pytest.approx(sequence["risk"][steps], rel=1e-9)
    assert list(path.alpha * len(y)) == pytest.approx(
        [alpha or 0 for alpha in sequence["alpha"][steps]], rel=1e-9
    )


def test_hitters_prunes_to_years_and_hits(reference):
    root = root_of(fit_like_tree(*reference("tree_hitters")).pruned(n_leaves=3))
    splits = [(node.feature, node.threshold) for node in root.preorder() if node.children]
    assert splits == [("Years", 4.5), ("Hits", 117.5)]
    assert [round(leaf.value[0], 3) for leaf in root.leaves()] == [5.107, 5.998, 6.740]


def test_carseats_has_the_textbooks_summary(reference):
    case, X, y = reference("tree_carseats")
    tree = fit_like_tree(case, X, y)
    assert tree.get_n_leaves() == 27
    assert round(tree.residual_mean_deviance_, 4) == 0.4575
    assert 1 - tree.score(X, y) == pytest.approx(0.09)
    assert "0.4575" in str(tree.summary())


@pytest.mark.parametrize(
    ("name", "estimator", "settings", "unit"),
    [
        ("boston", hb.TreeRegressor, {}, 1),
        ("iris_gini", hb.TreeClassifier, {"prune_loss": "brier"}, 1),
        ("iris_entropy", hb.TreeClassifier, {"prune_loss": "deviance"}, DEVIANCE_PER_BIT),
    ],
)
def test_the_tree_and_its_path_are_scikit_learns(reference, name, estimator, settings, unit):
    case, X, y = reference(f"sklearn_ccp_{name}")
    expected = case["expected"]
    tree = estimator(prune="none", **settings, **case["settings"]).fit(X, y)
    pairs = matched_nodes(tree, case, expected["nodes"], X, ROUNDED)
    assert_same_values(pairs)
    assert [ours.impurity for _, ours in pairs] == pytest.approx([theirs["impurity"] for theirs, _ in pairs])
    assert_same_predictions(tree.predict(X), expected["fitted"])

    # scikit-learn lists nodes that collapse together one by one. The last entry of each size has them all.
    by_size = dict(
        zip(
            expected["n_leaves_at_alpha"],
            zip(expected["ccp_alphas"], expected["impurities"], strict=True),
            strict=True,
        )
    )
    path = pruning_path(tree)
    assert list(path.leaves) == list(by_size)
    assert (path[["alpha", "training_loss"]] / unit).to_numpy() == pytest.approx(
        np.array([*by_size.values()])
    )
    for leaves, (alpha, _) in by_size.items():
        pruned = estimator(ccp_alpha=alpha * unit * (1 + 1e-9), **settings, **case["settings"]).fit(X, y)
        assert pruned.get_n_leaves() == leaves


def out_of_bag_error(case, X, y, seed):
    given = case["settings"]
    kind = "Bagging" if given["mtry"] == X.shape[1] else "Forest"
    settings = {"n_estimators": given["ntree"], "min_samples_leaf": 1, "random_state": seed}
    if kind == "Forest":
        settings["max_features"] = given["mtry"]
    if case["expected"]["metric"] == "oob_error_rate":
        return 1 - getattr(hb, f"{kind}Classifier")(voting="hard", **settings).fit(X, y).oob_score_
    forest = getattr(hb, f"{kind}Regressor")(min_samples_split=given["nodesize"] + 1, **settings).fit(X, y)
    return np.mean((forest.oob_prediction_ - y) ** 2)


@pytest.mark.parametrize("name", ["boston_bagging", "boston_forest", "carseats_bagging", "carseats_forest"])
def test_the_out_of_bag_error_is_in_random_forests_band(reference, name):
    case, X, y = reference(f"band_{name}")
    band, seeds = case["expected"], range(5)
    error = np.mean([out_of_bag_error(case, X, y, seed) for seed in seeds])
    standard_error_of_difference = band["sd"] * math.sqrt(1 / len(seeds) + 1 / len(band["per_seed"]))
    assert error == pytest.approx(band["mean"], abs=3 * standard_error_of_difference)
