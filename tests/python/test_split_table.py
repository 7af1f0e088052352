"""The working behind a split, against hand calculations."""

import json

import numpy as np
import pandas as pd
import pytest

import hornbeam as hb
from tree_nodes import root_of


def test_the_weather_has_quinlans_figures(reference):
    _, X, y = reference("j48_weather_nominal")
    table = hb.split_table(X, y)
    assert (table.classes, table.counts) == (["no", "yes"], [5, 9])
    assert (table.entropy, table.gini, table.misclassification) == pytest.approx((0.940286, 45 / 98, 5 / 14))
    assert [round(split.gain, 3) for split in table.splits] == [0.247, 0.029, 0.152, 0.048]
    assert [split.chosen for split in table.splits] == [True, False, False, False]
    assert all(figure in repr(table) for figure in ("0.940", "0.247", "0.029", "0.152", "0.048", "0.156"))


@pytest.mark.parametrize("name", ["nominal", "numeric"])
def test_the_root_and_the_sunny_node_match_the_working_by_hand(reference, name):
    case, X, y = reference(f"j48_weather_{name}")
    model = hb.TreeClassifier(splits="multiway", criterion="entropy", prune="none").fit(X, y)
    sunny = root_of(model).children[root_of(model).levels.index("sunny")]
    for place, node in (("root", 0), ("sunny", sunny.id)):
        table, working = hb.split_table(X, y, model=model, node=node), case["expected"]["by_hand"][place]
        assert table.entropy == pytest.approx(working["entropy"])
        for feature in {split["feature"] for split in working["splits"]}:
            best = max((s for s in working["splits"] if s["feature"] == feature), key=lambda s: s["gain"])
            ours = table[feature]
            assert (ours.gain, ours.gain_ratio) == pytest.approx((best["gain"], best["gain_ratio"]))
            assert (ours.split_information, ours.threshold) == (
                pytest.approx(best["split_info"]),
                best.get("threshold"),
            )


def test_the_criterion_and_the_kind_of_split_are_the_users(reference):
    _, X, y = reference("j48_weather_nominal")
    outlook = hb.split_table(X, y, criterion="gini", splits="binary")["outlook"]
    assert sorted(branch.counts for branch in outlook.branches) == [[0, 4], [5, 5]]
    assert outlook.gain == pytest.approx(45 / 98 - 10 / 14 / 2)
    assert outlook.information_gain == pytest.approx(0.940286 - 10 / 14, abs=1e-6)


def test_regression_has_weighted_variances_and_a_constant_has_no_split():
    table = hb.split_table(pd.DataFrame({"x": [1, 2, 3], "same": 1}), [0.5, 0.5, 4.5], [1, 2, 1])
    assert (table.value, table.impurity, table["x"].gain, table["x"].threshold) == (1.5, 3, 3, 2.5)
    assert np.isnan(table["same"].gain)
    assert "no split" in repr(table)


def test_an_oblique_split_gets_a_row_of_its_own():
    X = np.random.default_rng(0).random((200, 2))
    table = hb.split_table(X, X[:, 0] > X[:, 1], splits="oblique")
    assert [(split.feature, split.chosen) for split in table.splits] == [
        ("x0", False),
        ("x1", False),
        (None, True),
    ]


def test_mistakes_are_named():
    X, y = np.arange(8)[:, None], [0] * 4 + [1] * 4
    model = hb.TreeClassifier(prune="none").fit(X, y)
    for arguments, message in [
        ({"model": model, "node": 3}, "no node 3"),
        ({"node": 1}, "only with model"),
        ({"model": model, "criterion": "gini"}, "cannot apply"),
        ({"criterion": "entropi"}, "entropy"),
    ]:
        with pytest.raises(ValueError, match=message):
            hb.split_table(X, y, **arguments)
    with pytest.raises(ValueError, match="reaches node 2"):
        hb.split_table(X[:4], y[:4], model=model, node=2)


def test_the_program_shows_the_same(run, shared):
    path = shared / "data" / "weather_nominal.csv"
    shown = json.loads(run("splits", path, "--target", "play", "--criterion", "entropy", "--json").stdout)
    assert [round(split["gain"], 3) for split in shown["splits"]] == [0.247, 0.029, 0.152, 0.048]
    run(
        "tree",
        path,
        "--target",
        "play",
        "--splits",
        "multiway",
        "--criterion",
        "entropy",
        "--prune",
        "none",
        "-o",
        "id3.hb",
    )
    assert "outlook = sunny leads to node 3" in run("splits", path, "--model", "id3.hb").stdout
    assert "Entropy 0.971" in run("splits", path, "--model", "id3.hb", "--node", 3).stdout
    assert "cannot apply" in run("splits", path, "--model", "id3.hb", "--splits", "binary", status=2).stderr
    assert "--target" in run("splits", path, status=2).stderr
