"""Slips that users make in Python get a message that says what to do, and correct use gets none."""

import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest

import hornbeam as hb

TABLE = pd.DataFrame({"age": np.arange(40) * 7 % 40, "paid": ["no", "yes"] * 20})
X, y = TABLE[["age"]], TABLE["paid"]


def test_rows_sorted_apart_from_their_answers():
    with pytest.warns(hb.HornbeamWarning, match=r"y\.loc\[X\.index\]"):
        hb.TreeClassifier().fit(X.sort_values("age"), y)


@pytest.mark.parametrize("table", [TABLE, pl.from_pandas(TABLE)], ids=["pandas", "polars"])
def test_the_target_left_among_the_features(table):
    with pytest.warns(hb.HornbeamWarning, match="'paid' is also a column of X"):
        hb.TreeClassifier().fit(table, table["paid"])


@pytest.mark.parametrize(
    ("table", "answers"),
    [
        (X.sort_values("age"), y.loc[X.sort_values("age").index]),
        (X[20:].reset_index(drop=True), y[20:]),
        (X.set_index(["age", X.index], drop=False), y),
        (X, X["age"] > 20),  # has the name of a column, but other values
        (pl.from_pandas(X), X["age"] > 20),
        (pl.from_pandas(X), pd.Series(y.to_numpy())),
    ],
)
def test_correct_pairs_are_quiet(table, answers):
    with warnings.catch_warnings(action="error"):
        assert hb.TreeClassifier().fit(table, answers).notices_ == []


def test_a_model_is_not_saved_over_a_table_or_as_a_picture(tmp_path):
    tree = hb.TreeClassifier().fit(X, y)
    (tmp_path / "loans.csv").write_text("kept")
    for name in ("loans.csv", "tree.SVG", "tree.json", "tree.onnx"):
        with pytest.raises(ValueError, match=r"ends in \.hb"):
            tree.save(tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


def test_messages_say_what_to_pass():
    tree = hb.TreeClassifier().fit(X, y)
    with pytest.raises(ValueError, match=r"iloc\[\[i\]\]"):
        tree.predict(X.iloc[0])
    with pytest.raises(ValueError, match="not their name 'age'"):
        tree.fit(X, y, sample_weight="age")
    with pytest.raises(TypeError, match="kind of chart comes second"):
        hb.chart(tree, X, y)
    with pytest.raises(ValueError, match="no rows"):
        hb.report(tree, X[:0], y[:0])
    with pytest.raises(ValueError, match="labels like 1, but"):
        tree.score(X, np.ones(40, int))
