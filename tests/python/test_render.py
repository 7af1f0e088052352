"""Text, rules and pictures, from Python and from the program."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss

import hornbeam as hb
from svg_texts import SVG, texts
from tree_nodes import root_of


@pytest.fixture(scope="module")
def tree(loans):
    return hb.TreeClassifier().fit(*loans)


def meets(X, condition):
    """Reads a condition as a person would."""
    name, test = condition.strip("()").removesuffix(" or missing").split(" ", 1)
    column = X[name]
    if test.startswith("is "):
        met = column.notna() == (test == "is present")
    elif test.startswith(("in ", "= ")):
        met = column.isin(test.split(" ", 1)[1].strip("{}").split(", "))
    else:
        met = X.eval(" and ".join(f"{name} {bound}" for bound in test.split(" and ")))
    return met | (column.isna() & ("or missing" in condition))


def test_rules_and_text_select_the_rows_that_apply_gives(loans):
    X, y = loans
    X = X.assign(Amount=X["Amount"] * np.pi / 1000, Home=X["Home"].mask(X.index % 9 == 0))
    tree = hb.TreeClassifier(prune="none", max_leaf_nodes=60).fit(X, y)
    leaves = tree.apply(X)
    rules = tree.to_rules().split("\n\n")
    assert len(rules) == 60
    for number, rule in enumerate(rules, 1):
        head, *conditions, _ = rule.splitlines()
        assert head.startswith(f"Leaf {number} ({(leaves == number).sum():,} row")
        np.testing.assert_array_equal(
            np.all([meets(X, line[7:]) for line in conditions], axis=0), leaves == number
        )

    reached = [np.ones(len(X), dtype=bool)]
    for line in tree.to_text().splitlines()[2:]:
        twigs, condition, numbers = re.match(r"(.*─ )(.+?)  +([\d, ]+)", line).groups()
        depth = len(twigs) // 3
        reached[depth:] = [reached[depth - 1] & meets(X, condition)]
        *leaf, rows = numbers.replace(",", "").split()
        assert reached[-1].sum() == int(rows)
        assert not leaf or set(leaves[reached[-1]]) == {int(leaf[0])}


def test_the_picture_numbers_its_leaves_as_apply_does(loans, tree):
    groups = ElementTree.fromstring(tree.to_svg()).findall(f"{SVG}g[@class='leaf']")
    shown = [[text.text for text in group.findall(f"{SVG}text")] for group in groups]
    counts = np.bincount(tree.apply(loans[0]))
    assert [(row[1], row[-2]) for row in shown] == [(str(i), f"{n:,}") for i, n in enumerate(counts) if i > 0]


def test_a_large_tree_folds_but_for_the_marked_row(loans):
    X, y = loans
    tree = hb.TreeClassifier(prune="none").fit(X, y)
    assert tree.to_svg().count('class="leaf"') <= 32 < tree.get_n_leaves()
    assert tree.to_svg(max_depth=99).count('class="leaf"') == tree.get_n_leaves()
    leaf = tree.apply(X[7:8])[0]
    assert tree.to_svg(highlight=X[7:8]) == tree.to_svg(highlight=leaf)
    assert str(leaf) in texts(tree.to_svg(max_depth=1, highlight=leaf))


def test_folding_spends_its_rows_on_the_heavy_branches():
    x = np.arange(4096.0)
    # The first split parts off a twentieth of the rows, which hold as many leaves as the rest.
    y = np.where(x < 200, x - 1e6, x // 20)
    text = hb.TreeRegressor(prune="none").fit(x[:, None], y).summary()
    folds = [int(rows.replace(",", "")) for rows in re.findall(r"\.\.\. +\d+-\d+ +([\d,]+)", text)]
    assert len(folds) == 30 and max(folds) < 260


def test_a_root_with_very_many_branches_shows_the_largest():
    shops = np.repeat([f"shop {i}" for i in range(500)], [3] * 499 + [50])
    X = pd.DataFrame({"shop": shops})
    tree = hb.TreeRegressor(splits="multiway", prune="none").fit(X, pd.factorize(shops)[0])
    assert tree.to_svg().count('class="leaf"') == 64 and "shop = shop 499" in texts(tree.to_svg())
    assert "leaves out the smallest 436 branches" in " ".join(texts(tree.to_svg()))
    assert "leaves out the smallest 440 branches" in tree.summary()
    assert tree.to_svg(max_depth=1).count('class="leaf"') == tree.to_text().count("shop = ") == 500


def test_long_lists_of_levels_keep_the_numbers_in_line():
    X = pd.DataFrame({"history": np.repeat([f"{word} in the last five years" for word in "abcdef"], 10)})
    tree = hb.TreeRegressor(prune="none").fit(X, np.repeat([1, 9], [50, 10]))
    lines = [line for line in tree.summary().splitlines() if re.search(r" [159]0 +[19]\.000$", line)]
    assert len(lines) == 2 and len(lines[0]) == len(lines[1]) < 80
    assert "e in the last five years}" in tree.summary()


def test_a_level_does_not_read_as_a_comparison():
    tree = hb.TreeRegressor(prune="none").fit(pd.DataFrame({"age": ["<25", "older", "older"]}), [1, 2, 2])
    assert 'age = "<25"' in tree.to_text()


@pytest.mark.parametrize(
    "model",
    [
        hb.ForestRegressor(n_estimators=2),
        hb.ForestRegressor(n_estimators=2, splits="oblique"),
        hb.BoostingRegressor(n_estimators=2),
    ],
    ids=repr,
)
def test_an_ensemble_shows_the_first_digits_of_its_exact_numbers(model):
    X = np.random.default_rng(0).normal(size=(200, 3))
    model.fit(X, X.sum(axis=1))
    starts = re.findall(r"([\d.]+)…", model.to_text(0, max_depth=1))
    assert starts and all(
        re.search(re.escape(start) + r"\d{4}", model.to_rules(0, max_depth=1)) for start in starts
    )
    assert not re.search(
        r"\d{10}", model.to_text(0, max_depth=4) + " ".join(texts(model.to_svg(0, max_depth=4)))
    )


def test_a_tree_with_a_step_for_each_class_names_them():
    x = np.arange(300.0)[:, None]
    boost = hb.BoostingClassifier().fit(x, np.repeat(["low", "mid", "top"], 100))
    steps = root_of(boost).leaves()[0].value
    assert len(steps) == 3 and np.argmax(steps) == 0
    assert re.search(r"then steps in scores = low \+[\d.]+, mid -[\d.]+, top -[\d.]+\n", boost.to_rules(0))
    assert re.search(r"largest step in score +low +mid +top\n", boost.to_text(0))
    assert any(text.startswith("low +") for text in texts(boost.to_svg(0)))


def test_every_printed_brier_score_is_the_same_one(loans, tree):
    X, y = loans
    summary = tree.summary()
    in_table = re.search(r"([\d.]+) +([\d.]+) +[\d.]+ +chosen", summary).groups()
    in_fit = re.search(r"  Brier score +([\d.]+) +([\d.]+)", summary).groups()
    assert list(map(float, in_table)) == pytest.approx(list(map(float, in_fit)), abs=1e-4)
    assert float(in_table[0]) == pytest.approx(
        brier_score_loss(y == "repaid", tree.predict_proba(X)[:, 1]), abs=1e-4
    )
    ticks = [float(text) for text in texts(hb.chart(tree, "pruning")) if text.startswith("0.")]
    assert max(ticks) <= 0.25


def test_dates_print_as_dates():
    X = pd.DataFrame({"day": pd.date_range("2024-02-27", periods=4)})
    tree = hb.TreeClassifier(prune="none").fit(X, ["a", "a", "b", "b"])
    assert "day <= 2024-02-28 or missing" in tree.to_text()


@pytest.mark.filterwarnings("ignore::hornbeam.HornbeamWarning")
def test_a_predicted_date_prints_as_a_date(run, tmp_path):
    X = pd.DataFrame({"x": [1, 2, 3, 4]})
    due = pd.Series(pd.to_datetime(["2024-03-08", "2024-03-10", "2025-07-01", "2025-07-01"]), name="due")
    tree = hb.TreeRegressor(prune="none", max_depth=1).fit(X, due)
    for view in (tree.to_text(), tree.to_rules(), tree.to_dot(), tree.to_svg(), repr(tree.explain(X, 0))):
        assert "2024-03-09" in view
    assert "2025-01" in texts(hb.chart(tree, "actual", X, due))
    tree.save(tmp_path / "m.hb")
    assert run("predict", "m.hb", "-", input="x\n1\n4\n").stdout.split() == [
        "prediction",
        "2024-03-09",
        "2025-07-01",
    ]


def test_a_split_on_absence_says_so():
    tree = hb.TreeRegressor(prune="none").fit([[-np.inf], [2], [np.inf], [np.nan], [np.nan]], [3, 3, 3, 9, 9])
    assert re.findall(r"if +(.*)", tree.to_rules()) == ["x0 is present", "x0 is missing"]


@pytest.mark.parametrize("name", ["size [m], net", 'R&D <5"', "a\\b", "größe", "&lt;\\"])
def test_awkward_names_survive_svg_and_dot(name):
    tree = hb.TreeClassifier(prune="none").fit(
        pd.DataFrame({name: ["x,y", "x,y", "z"]}), ["=1+1", "=1+1", "b"]
    )
    assert f'{name} = "x,y"' in texts(tree.to_svg())
    if shutil.which("dot") is None:
        pytest.skip("Graphviz is not installed")
    drawn = subprocess.run(["dot", "-Tsvg"], input=tree.to_dot().encode(), capture_output=True, check=True)
    assert f"{name} = z" in [text.strip() for text in texts(drawn.stdout)]


def test_the_summary_has_its_parts(tree):
    summary = tree.summary()
    for part in (f"{tree.get_n_leaves()} leaves", "all rows", "cross-validated", "chosen", "Importance"):
        assert part in summary
    shown = re.search(r"residual mean deviance +([\d.]+)", summary)[1]
    assert float(shown) == pytest.approx(tree.residual_mean_deviance_, rel=1e-3)


def test_a_notebook_gets_a_picture_of_a_tree_and_a_summary_of_a_forest(loans, tree):
    assert tree._repr_mimebundle_()["image/svg+xml"] == tree.to_svg()
    assert hb.TreeClassifier()._repr_mimebundle_() == {"text/plain": "TreeClassifier()"}
    forest = hb.ForestClassifier(n_estimators=5).fit(*loans)
    assert "5 trees" in forest._repr_mimebundle_()["text/plain"]
    assert "out-of-bag" in forest.summary()
    assert "out-of-bag" in texts(hb.chart(forest, "trees"))
    with pytest.raises(ValueError, match="tree=0 up to tree=4"):
        forest.to_text()


def test_saving_refuses_another_format(tree, tmp_path):
    tree.to_svg().save(tmp_path / "tree.svg")
    assert (tmp_path / "tree.svg").read_text(encoding="utf-8") == tree.to_svg()
    with pytest.raises(ValueError, match=r"ends in \.svg"):
        tree.to_svg().save(tmp_path / "tree.png")


def test_the_program_draws_what_python_draws(run, loans, tree, tmp_path):
    X, y = loans
    tree.save(tmp_path / "tree.hb")
    X.assign(Status=y).to_csv(tmp_path / "rows.csv", index=False)
    assert run("show", "tree.hb", "--format", "svg").stdout == tree.to_svg()
    for kind in ("pruning", "importance"):
        assert run("chart", "tree.hb", "--kind", kind).stdout == hb.chart(tree, kind)
    for kind in ("permutation", "dependence", "roc", "calibration", "lift", "actual"):
        assert run("chart", "tree.hb", "rows.csv", "--kind", kind).stdout == hb.chart(tree, kind, X, y)
    drawn = run("chart", "tree.hb", "rows.csv", "--kind", "boundary", "--features", "Age,Home").stdout
    assert drawn == hb.decision_boundary(tree, X, y, ["Age", "Home"])
    run("report", "tree.hb", "rows.csv", "-o", "report.html")
    assert "The model has seen these rows" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "needs rows" in run("chart", "tree.hb", "--kind", "roc", status=2).stderr
    run("chart", "tree.hb", "--kind", "pruning", "-o", "size.png", status=2)
