"""The commands explain, importance and dependence give what Python gives."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import hornbeam as hb


@pytest.fixture
def loans(root, tmp_path):
    """The example's rows, with a tree for them saved as tree.hb."""
    table = pd.read_csv(root / "examples" / "loans.csv")
    table.to_csv(tmp_path / "loans.csv", index=False)
    X = table.drop(columns=["id", "Status"])
    model = hb.TreeClassifier(prune="none", max_leaf_nodes=8).fit(X, table.Status)
    model.save(tmp_path / "tree.hb")
    return X, table.Status, model


def test_explain_counts_rows_from_one(loans, run):
    X, _, model = loans
    assert run("explain", "tree.hb", "loans.csv", "--row", "3").stdout == "Row 3. " + model.explain(X, 2)
    story = json.loads(run("explain", "tree.hb", "loans.csv", "--row", "3", "--json").stdout)
    assert story["leaf"] == model.apply(X)[2]
    total = story["expected_value"] + sum(part["shap"] for part in story["contributions"])
    assert total == pytest.approx(story["probabilities"][1])
    assert "1,000 rows" in run("explain", "tree.hb", "loans.csv", "--row", "1001", status=2).stderr


def test_explain_writes_every_rows_values(loans, run):
    X, _, model = loans
    written = pd.read_csv(io.StringIO(run("explain", "tree.hb", "loans.csv", "--keep", "id").stdout))
    assert list(written) == ["id", "expected_value", *("shap_" + X.columns)]
    np.testing.assert_allclose(written.iloc[:, 2:], model.shap_values(X), atol=1e-15)


def test_importance(loans, run):
    X, y, model = loans
    result = json.loads(run("importance", "tree.hb", "loans.csv", "--metric", "auc", "--json").stdout)
    expected = model.permutation_importance(X, y, metric="auc")
    assert {row["feature"]: row["importance"] for row in result["features"]} == dict(
        zip(expected.columns, expected.importances_mean, strict=True)
    )
    assert "Brier score on training rows" in run("importance", "tree.hb", "loans.csv").stdout


def test_dependence(loans, run, tmp_path):
    X, _, model = loans
    expected = model.partial_dependence(X, ["Income", "Home"], grid_resolution=4, kind="both")
    command = (
        "dependence",
        "tree.hb",
        "loans.csv",
        "--feature",
        "Income",
        "--feature",
        "Home",
        "--grid-resolution",
        "4",
    )
    points = json.loads(run(*command, "--json").stdout)["points"]
    assert [point["average"][0] for point in points] == expected.average.ravel().tolist()
    assert points[1]["values"] == [expected.grid_values[0][0], expected.grid_values[1][1]]
    run(*command, "--individual", "-o", "curves.csv")
    np.testing.assert_allclose(pd.read_csv(tmp_path / "curves.csv").iloc[:, -1], expected.individual.ravel())
    assert "Did you mean 'Income'" in run(*command[:3], "--feature", "Incme", status=2).stderr
