"""What a report, a chart or an evaluation says of the rows that it is given."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

import hornbeam as hb


def sample(seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(120, 2)).round(3), columns=["a", "b"])
    return X, (X.a + random.normal(size=120) > 0).map({True: "yes", False: "no"}).rename("y")


X, y = sample(0)
SHUFFLED = np.random.default_rng(0).permutation(len(X))


def verdict(model, X, y):
    return re.search(r'class="verdict">(.*?)<', hb.report(model, X, y))[1]


@pytest.mark.parametrize(
    "model",
    [
        hb.TreeClassifier(),
        hb.ForestClassifier(n_estimators=9, max_depth=1),
        hb.BoostingClassifier(learning_rate=0.5),
    ],
    ids=repr,
)
def test_a_model_knows_its_training_rows_from_as_many_others(model, run, tmp_path):
    model.fit(X, y).save(tmp_path / "m.hb")
    loaded = hb.load(tmp_path / "m.hb")
    for name, (rows, answers) in {
        "training": (X.iloc[SHUFFLED], y.iloc[SHUFFLED]),
        "test": sample(1),
    }.items():
        assert verdict(loaded, rows[["b", "a"]], answers).startswith(f"On 120 {name} rows")
        text = rows.assign(y=answers).to_csv(index=False)
        assert f"on 120 {name} rows" in run("evaluate", "m.hb", "-", input=text).stdout
        assert json.loads(run("importance", "m.hb", "-", "--json", input=text).stdout)["rows"] == name


def test_an_imported_tree_knows_its_rows_by_their_figures():
    tree = hb.from_model(DecisionTreeClassifier(max_depth=2).fit(X, y))
    assert verdict(tree, X, y).startswith("On 120 training rows")
    assert verdict(tree, *sample(1)).startswith("On 120 test rows")


def test_a_model_that_cannot_know_says_so():
    forest = hb.from_model(RandomForestClassifier(3, random_state=0).fit(X, y))
    with pytest.warns(hb.HornbeamWarning, match="training=True"):
        assert "cannot tell whether they are the same" in hb.report(forest, X, y)


def test_training_figures_come_with_those_of_held_out_rows():
    forest = hb.ForestClassifier(n_estimators=30).fit(X, y)
    brier = np.mean((forest.oob_decision_function_[:, 1] - (y == "yes")) ** 2)
    assert verdict(forest, X, y).endswith(f"its out-of-bag Brier score is {brier:.4g}.")
    assert f"accuracy</td><td>1</td><td>{forest.oob_score_:.4g}</td>" in hb.report(forest, X, y)


def test_a_given_number_of_rounds_is_not_passed_off_as_chosen():
    assert "rounds was given" in hb.report(hb.BoostingClassifier(n_estimators=5).fit(X, y), X, y)
    chosen = hb.BoostingClassifier(n_estimators="cv", learning_rate=0.5).fit(X, y)
    assert "chosen by the cross-validated log loss" in hb.report(chosen, X, y)
