"""R's rpart: its trees, complexity tables and cross-validated errors.

The cases with priors or a loss matrix are left out, as Hornbeam has neither.
"""

import numpy as np
import pytest

import hornbeam as hb
from reference_trees import assert_same_predictions, assert_same_values, matched_nodes
from tree_nodes import pruning_path

# rpart sends a row that equals a threshold the other way. In these cases no held-out row does.
CROSS_VALIDATED = ["boston_anova", "boston_anova_deep", "boston_anova_weighted", "iris_gini", "kyphosis_gini"]
WHOLE = [
    *CROSS_VALIDATED,
    "carseats_anova",
    "carseats_gini",
    "carseats_gini_weighted",
    "carseats_information",
    "cu_summary_anova",
    "cu_summary_multiclass",
    "hitters_anova",
    "insurance_poisson",
    "oj_gini",
]
WITH_SURROGATES = ["cu_summary_surrogates", "stagec_gini_missing", "stagec_poisson"]


class Rpart:
    """A stored case, in Hornbeam's terms. Incomplete columns are dropped: rpart scores them otherwise."""

    def __init__(self, case, X, y):
        self.case, self.settings, self.expected = case, case["settings"], case["expected"]
        self.known = y.notna().to_numpy()
        self.X, self.y = X[self.known].dropna(axis="columns"), y[self.known]
        root = self.expected["nodes"][0]
        # rpart's cp and errors are shares of this.
        self.unit = root["risk"] / root["weight"]

    def fit(self, **pruning):
        given = self.settings
        settings = {
            "min_samples_split": given["minsplit"],
            "min_samples_leaf": given["minbucket"],
            "max_depth": given["maxdepth"],
        }
        if given["method"] == "class":
            criterion = {"gini": "gini", "information": "entropy"}[given["split"]]
            tree = hb.TreeClassifier(criterion=criterion, prune_loss="error", **settings, **pruning)
        else:
            tree = hb.TreeRegressor(exposure=given.get("exposure"), **settings, **pruning)
        return tree.fit(self.X, self.y, sample_weight=given.get("weights"))

    def fit_at_cp(self):
        return self.fit(ccp_alpha=self.settings["cp"] * self.unit)

    def of_known_rows(self, values):
        return [value for value, known in zip(values, self.known, strict=True) if known]


@pytest.fixture
def rpart(name, reference, shared_table):
    case, X, y = reference(f"rpart_{name}")
    if exposure := case["settings"].get("exposure"):
        X = X.assign(**{exposure: shared_table(case["data"])[exposure]})
    return Rpart(case, X, y)


def assert_same_nodes(rpart, tree):
    pairs = matched_nodes(tree, rpart.case, rpart.expected["nodes"], rpart.X)
    assert_same_values(pairs)
    for theirs, ours in pairs:
        assert (ours.cover, ours.risk) == pytest.approx((theirs["weight"], theirs["risk"]), rel=1e-9)
    return pairs


@pytest.mark.parametrize("name", WHOLE)
def test_the_tree_is_rparts(rpart):
    tree = rpart.fit_at_cp()
    assert len(assert_same_nodes(rpart, tree)) == len(rpart.expected["nodes"])
    assert tree.get_n_leaves() == rpart.expected["n_leaves"]
    predict = tree.predict_rate if "exposure" in rpart.settings else tree.predict
    assert_same_predictions(predict(rpart.X), rpart.of_known_rows(rpart.expected["fitted"]))


@pytest.mark.parametrize("name", WITH_SURROGATES)
def test_the_tree_is_rparts_down_to_its_first_surrogate(rpart):
    assert len(assert_same_nodes(rpart, rpart.fit(prune="none"))) > 1


@pytest.mark.parametrize("name", WHOLE)
def test_the_pruning_path_is_the_cp_table(rpart):
    table = rpart.case["audit"].get("exact_cp_table", rpart.expected["cp_table"])
    path = pruning_path(rpart.fit_at_cp())[::-1][: len(table)]
    assert list(path.leaves) == [row["nsplit"] + 1 for row in table]
    assert list(path.training_loss / rpart.unit) == pytest.approx(
        [row["rel_error"] for row in table], rel=1e-9
    )
    # The last row holds the setting, and not a step of the path.
    assert list(path.alpha / rpart.unit)[:-1] == pytest.approx([row["cp"] for row in table[:-1]], rel=1e-9)


@pytest.mark.parametrize("name", WHOLE)
def test_pruning_to_a_size_gives_the_cp_tables_tree(rpart):
    tree = rpart.fit_at_cp()
    sizes = set(pruning_path(tree).leaves)
    for row in rpart.expected["cp_table"]:
        if row["nsplit"] + 1 in sizes or rpart.case["audit"]["cp_table_is_exact"]:
            nodes = [
                {
                    key: value
                    for key, value in node.items()
                    if key != "split" or node["id"] in row["split_nodes"]
                }
                for node in rpart.expected["nodes"]
            ]
            pairs = matched_nodes(tree.pruned(n_leaves=row["nsplit"] + 1), rpart.case, nodes, rpart.X)
            assert len(pairs) == 2 * row["nsplit"] + 1


@pytest.mark.parametrize("name", CROSS_VALIDATED)
def test_cross_validated_errors_are_rparts(rpart):
    table = rpart.expected["cp_table"][:-1]
    path = pruning_path(rpart.fit(cv=np.array(rpart.settings["fold"])))[::-1][: len(table)]
    assert list(path.cv_loss / rpart.unit) == pytest.approx([row["xerror"] for row in table], rel=1e-9)
    assert list(path.cv_standard_error / rpart.unit) == pytest.approx(
        [row["xstd"] for row in table], rel=1e-9
    )


@pytest.mark.parametrize("name", ["boston_anova_deep"])  # with cp = 0, rpart chooses among the same trees
@pytest.mark.parametrize("select", ["min", "1se"])
def test_cross_validation_chooses_rparts_size(rpart, select):
    tree = rpart.fit(cv=np.array(rpart.settings["fold"]), select=select)
    assert tree.get_n_leaves() == rpart.expected[f"choice_{select}"]["nsplit"] + 1
