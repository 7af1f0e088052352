"""Text, rules, pictures and charts, from Python and from the program."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

import hornbeam as hb

SVG = "{http://www.w3.org/2000/svg}"


def texts(svg):
    return ["".join(text.itertext()) for text in ElementTree.fromstring(svg).iter(f"{SVG}text")]


@pytest.fixture(scope="module")
def loans(root):
    table = pd.read_csv(root / "examples" / "loans.csv").drop(columns="id")
    return table.drop(columns="Status"), table["Status"]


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


def test_the_chart_of_boosting_has_both_losses(loans):
    boost = hb.BoostingClassifier().fit(*loans)
    shown = texts(hb.chart(boost, "trees"))
    assert {"training", "cross-validated", f"this model: {boost.n_estimators_} rounds"} <= set(shown)


def test_charts_name_their_rows_and_follow_weights(loans, tree):
    X, y = loans
    assert "1,000 training rows" in hb.chart(tree, "roc", X, y)
    assert "1,000 test rows" in hb.chart(tree, "roc", X, y[::-1].to_numpy())
    assert "1,000 test rows" in hb.chart(tree, "lift", X, y, training=False)
    weights = np.arange(300) % 7
    auc = roc_auc_score(y[:300], tree.predict_proba(X[:300])[:, 1], sample_weight=weights)
    assert f"AUC {auc:.3f}" in texts(hb.chart(tree, "roc", X[:300], y[:300], sample_weight=weights))


def test_the_dependence_of_a_rate_is_weighted_by_exposure():
    X = pd.DataFrame({"p": [0, 0, 1, 1], "q": ["a", "b", "a", "b"], "years": [999, 999, 1, 1]})
    claims = [999, 999, 101, 101]
    tree = hb.TreeRegressor(exposure="years", prune="none", max_depth=1, shrink=0).fit(X, claims)
    ticks = [float(text) for text in texts(hb.chart(tree, "dependence", X, claims, "q")) if text[0].isdigit()]
    assert np.mean(ticks) == pytest.approx(1.1, abs=0.05)


def test_scarce_colours_go_to_the_classes_that_move():
    X = pd.DataFrame({"p": np.repeat(np.arange(10), [30] * 9 + [10])})
    X["q"] = (X.index % 2) * (X.p == 9)
    y = np.where(X.q == 1, "rare", X.p.astype(str))
    assert "rare" in texts(hb.chart(hb.TreeClassifier(prune="none").fit(X, y), "dependence", X, y, "q"))


@pytest.mark.parametrize(
    "stem", ["Administrative and secretarial occupations, group ", "事務および秘書の職業の分類番号"]
)
def test_long_levels_that_start_alike_stay_apart_on_either_axis(stem):
    X = pd.DataFrame({"job": np.repeat([f"{stem}{i}" for i in range(12)], 5), "x": np.arange(60.0)})
    tree = hb.TreeRegressor().fit(X, X.index)
    for features in (["job"], ["job", "x"]):
        shown = [text for text in texts(hb.chart(tree, "dependence", X, X.index, features)) if "…" in text]
        assert len(set(shown)) == 12 and all(text[0] == stem[0] for text in shown)


def test_the_boundary_lies_at_the_threshold():
    X = pd.DataFrame({"p": [0, 2, 4, 10], "q": [0, 1, 0, 1]})
    y = ["a", "a", "b", "b"]
    picture = ElementTree.fromstring(
        hb.decision_boundary(hb.TreeClassifier(prune="none").fit(X, y), X, y, ["p", "q"])
    )
    rows = [float(dot.get("cx")) for dot in picture.iter(f"{SVG}circle")][-4:]
    (border,) = [path.get("d") for path in picture.iter(f"{SVG}path") if path.get("stroke-width") == "1.2"]
    assert float(border[1:].split()[0]) == pytest.approx((rows[1] + rows[2]) / 2, abs=0.1)


@pytest.mark.parametrize(
    ("kind", "features", "message"),
    [
        ("rock", None, "Did you mean 'roc'"),
        ("pruning", None, "takes no rows"),
        ("roc", ["Age"], "takes no features"),
        ("boundary", ["Age", "Age"], "must differ"),
        ("boundary", ["Agee"], "Did you mean 'Age'"),
    ],
)
def test_a_chart_that_cannot_be_drawn_says_why(loans, tree, kind, features, message):
    with pytest.raises(ValueError, match=message):
        hb.chart(tree, kind, *loans, features)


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
