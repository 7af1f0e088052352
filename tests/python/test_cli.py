"""The program's commands, end to end."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import hornbeam as hb


@pytest.fixture
def loans(root):
    return root / "examples" / "loans.csv"


@pytest.fixture
def table(tmp_path):
    """A small table, also saved as t.csv, with a target of each kind."""
    random = np.random.default_rng(0)
    rows = 300
    frame = pd.DataFrame({"x": random.normal(size=rows).round(3), "g": random.choice(list("abc"), rows)})
    frame["years"] = random.uniform(0.5, 2, rows).round(2)
    frame["y"] = (3 * (frame.x > 0) + (frame.g == "b") + random.normal(size=rows)).round(3)
    frame["label"] = np.where(frame.y > 2, "high", "low")
    frame["claims"] = random.poisson(frame.years * np.where(frame.x > 0, 1, 0.2))
    frame["fold"] = np.arange(rows) % 3
    frame.loc[::17, "x"] = np.nan
    frame.to_csv(tmp_path / "t.csv", index=False)
    return frame


@pytest.fixture
def fit(run, table):
    """Fits x and g of t.csv into m.hb, and returns the JSON report."""

    def fit_table(command, target, *flags):
        done = run(command, "t.csv", "--target", target, "--features", "x,g", "-o", "m.hb", "--json", *flags)
        return json.loads(done.stdout)

    return fit_table


def scores(done):
    return pd.read_csv(io.StringIO(done.stdout), engine="pyarrow")


def figure(report, metric, rows):
    (value,) = (f["value"] for f in report["figures"] if (f["metric"], f["rows"]) == (metric, rows))
    return value


@pytest.mark.parametrize("target", ["label", "y"])
@pytest.mark.parametrize(
    ("command", "family", "settings"),
    [
        ("tree", "Tree", {}),
        ("bagging", "Bagging", {"n_estimators": 7, "max_samples": 0.5}),
        ("forest", "Forest", {"n_estimators": 7, "random_state": 3}),
        ("boost", "Boosting", {"n_estimators": 9, "interaction_depth": 2, "subsample": 0.8}),
    ],
)
def test_python_fits_the_same_model(run, fit, table, tmp_path, target, command, family, settings):
    fit(command, target, *(f"--{name.replace('_', '-')}={value}" for name, value in settings.items()))
    X = table[["x", "g"]]
    ours = getattr(hb, family + ("Classifier" if target == "label" else "Regressor"))(**settings)
    ours.fit(X, table[target])
    loaded = hb.load(tmp_path / "m.hb")
    scored = scores(run("predict", "m.hb", "t.csv"))
    np.testing.assert_array_equal(loaded.apply(X), ours.apply(X))
    np.testing.assert_array_equal(scored.prediction, ours.predict(X))
    if target == "label":
        np.testing.assert_array_equal(scored[["probability_high", "probability_low"]], ours.predict_proba(X))


def test_hitters_prunes_to_the_textbook_tree(run, shared):
    flags = ["--target", "LogSalary", "--features", "Years,Hits", "-o", "full.hb"]
    run("tree", shared / "data" / "hitters.csv", *flags)
    run("prune", "full.hb", "--leaves", 3, "-o", "small.hb")
    text = run("show", "small.hb").stdout
    assert "Years <= 4.5" in text
    assert "Hits <= 117.5" in text


def test_first_lines_say_what_was_read_and_assumed(run, loans):
    done = run("tree", loans, "--target", "status")
    read, target = done.stdout.splitlines()[:2]
    assert re.match(r"Read .*loans.csv: [\d,]+ rows", read)
    assert "'Status': classification" in target
    assert "'id'" in done.stderr
    assert "not saved" in done.stderr


def test_a_target_of_dates_is_called_so(run):
    text = "x,y\n" + "".join(f"{day},2024-03-{day}\n" for day in range(10, 30))
    assert "regression, as it holds dates" in run("tree", "-", "--target", "y", input=text).stdout


def test_rows_without_a_target_are_counted_and_left_out(run):
    done = run("tree", "-", "--target", "y", "--prune", "none", "--json", input="x,y\n1,20.5\n2,\n3,40\n")
    report = json.loads(done.stdout)
    assert report["rows"] == 2
    assert any("1 row" in notice for notice in report["notices"])


def test_settings_settle_the_task_of_a_numeric_target(fit):
    assert fit("tree", "fold")["task"] == "classification"
    assert fit("tree", "fold", "--task", "regression")["task"] == "regression"
    assert fit("tree", "fold", "--criterion", "poisson")["task"] == "regression"


def test_a_column_gives_the_folds(fit, table):
    report = fit("tree", "y", "--cv", "fold")
    ours = hb.TreeRegressor(cv=table.fold.to_numpy()).fit(table[["x", "g"]], table.y)
    assert [feature["name"] for feature in report["features"]] == ["x", "g"]
    assert report["pruning"]["alpha"] == ours.ccp_alpha_
    assert report["pruning"]["path"] != fit("tree", "y", "--cv", 3)["pruning"]["path"]


def test_out_of_bag_figures_are_pythons(run, fit, table):
    report = fit("forest", "y", "--n-estimators", 30, "--oob-importance")
    ours = hb.ForestRegressor(n_estimators=30).fit(table[["x", "g"]], table.y)
    assert figure(report, "R²", "out-of-bag") == ours.oob_score_
    assert len(report["curves"][0]["values"]) == 30
    x, g = (feature["oob_importance"]["mean"] for feature in report["features"])
    assert x > g > 0
    assert "out-of-bag" in run("show", "m.hb").stdout
    assert not fit("forest", "y", "--n-estimators", 3, "--no-oob")["curves"]
    text = run("forest", "t.csv", "--target", "y", "--n-estimators", 30, "--curve").stdout
    assert re.findall(r"^ +(\d+) +[\d.]+ *$", text, re.MULTILINE) == ["1", "2", "5", "10", "20", "30"]


def test_boosting_keeps_the_best_round_of_a_validation_file(run, tmp_path):
    (tmp_path / "train.csv").write_text("x,y\n0,0\n1,8\n")
    (tmp_path / "held.csv").write_text("y,x\n2,0\n6,1\n")
    flags = "--learning-rate 0.5 --l2-regularization 0 --min-samples-leaf 1 --subsample 1 --task regression"
    run("boost", "train.csv", "--target", "y", "--validation", "held.csv", "-o", "m.hb", *flags.split())
    assert scores(run("predict", "m.hb", "train.csv")).prediction.tolist() == pytest.approx([2, 6])


def test_exposure_gives_counts_and_rates(run, fit, table):
    assert fit("tree", "claims", "--exposure", "years")["task"] == "regression"
    counts = scores(run("predict", "m.hb", "t.csv")).prediction
    without = table[["x", "g"]].to_csv(index=False)
    rates = scores(run("predict", "m.hb", "-", "--rate", input=without)).rate
    np.testing.assert_allclose(counts, rates * table.years)
    assert counts.sum() == pytest.approx(table.claims.sum(), rel=0.02)
    assert "years" in run("predict", "m.hb", "-", input=without, status=1).stderr


def test_predict_keeps_columns_and_numbers_leaves(run, fit, table, tmp_path):
    fit("tree", "label")
    scored = scores(run("predict", "m.hb", "t.csv", "--keep", "fold,g", "--leaf", "--no-probabilities"))
    assert list(scored) == ["fold", "g", "prediction", "leaf"]
    np.testing.assert_array_equal(scored.g, table.g)
    np.testing.assert_array_equal(scored.leaf, hb.load(tmp_path / "m.hb").apply(table))
    assert list(scores(run("predict", "m.hb", "t.csv", "--keep", "*")))[:7] == list(table)


def test_predict_gives_the_same_rows_in_each_form(run, fit, tmp_path):
    fit("tree", "label")
    printed = run("predict", "m.hb", "t.csv")
    assert json.loads(run("predict", "m.hb", "t.csv", "-o", "s.csv", "--json").stdout)["rows"] == 300
    assert (tmp_path / "s.csv").read_text() == printed.stdout
    records = json.loads(run("predict", "m.hb", "t.csv", "--json").stdout)["predictions"]
    assert records == scores(printed).to_dict("records")


def test_predict_is_right_across_batches(run, fit, table, tmp_path):
    fit("tree", "y")
    header, body = (tmp_path / "t.csv").read_text().split("\n", 1)
    once = run("predict", "m.hb", "t.csv", "--keep", "y").stdout.split("\n", 1)
    many = run("predict", "m.hb", "-", "--keep", "y", input=f"{header}\n{body * 1500}").stdout
    assert len(many) == len(once[0]) + 1 + 1500 * len(once[1])
    assert many.count(once[1]) == 1500


def test_evaluate_agrees_with_scikit_learn(run, fit, table):
    fit("tree", "label", "--weight", "years", "--max-depth", 2)
    scored = scores(run("predict", "m.hb", "t.csv"))
    report = json.loads(run("evaluate", "m.hb", "t.csv", "--json").stdout)
    weights = {"sample_weight": table.years}
    accuracy = metrics.accuracy_score(table.label, scored.prediction, **weights)
    assert figure(report, "accuracy", "training") == pytest.approx(accuracy)
    confusion = metrics.confusion_matrix(table.label, scored.prediction, **weights)
    np.testing.assert_allclose(report["confusion"], confusion)
    assert "300 test rows, weighted by 'years'" in run("evaluate", "m.hb", "t.csv", "--training=false").stdout
    unweighted = run("evaluate", "m.hb", "-", input=table.drop(columns="years").to_csv(index=False))
    assert "count equally" in unweighted.stderr


def test_show_chooses_the_format(run, fit, tmp_path):
    fit("tree", "label")
    model = hb.load(tmp_path / "m.hb")
    assert run("show", "m.hb").stdout == model.to_text()
    assert run("show", "m.hb", "--format", "rules").stdout == model.to_rules()
    for name, text in {"t.SVG": model.to_svg(), "t.dot": model.to_dot(), "t.json": model.to_json()}.items():
        run("show", "m.hb", "-o", name)
        assert (tmp_path / name).read_text() == text
    leaf = scores(run("predict", "m.hb", "t.csv", "--leaf")).leaf[2]
    marked = run("show", "m.hb", "t.csv", "--row", 3).stdout
    assert marked == run("show", "m.hb", "--highlight-leaf", leaf).stdout != model.to_text()
    assert ".svg" in run("show", "m.hb", "-o", "t.png", status=2).stderr
    fit("forest", "label", "--n-estimators", 3)
    assert "--tree" in run("show", "m.hb", "--format", "svg", status=2).stderr
    assert run("show", "m.hb", "--tree", 2).stdout == hb.load(tmp_path / "m.hb").to_text(tree=2)


def test_prune_reaches_every_size_on_the_path(run, fit):
    for step in fit("tree", "y", "--max-depth", 3)["pruning"]["path"]:
        for flag, value in (("--leaves", step["leaves"]), ("--ccp-alpha", step["alpha"])):
            assert json.loads(run("prune", "m.hb", flag, value, "--json").stdout)["leaves"] == step["leaves"]
    assert "the largest" in run("prune", "m.hb", "--leaves", 99).stderr


def test_a_model_can_be_piped(run, table):
    piped = run("tree", "t.csv", "--target", "label", "-o", "-", encoding=None).stdout
    assert b"prediction" in run("predict", "-", "t.csv", input=piped, encoding=None).stdout


def test_a_name_with_a_comma_is_one_column(run):
    text = 'a,"size [m], net",y\n1,4,no\n2,3,yes\n'
    flags = ["--target", "y", "--prune", "none", "--json", "--features", "size [m], net"]
    assert json.loads(run("tree", "-", *flags, input=text).stdout)["features"][0]["name"] == "size [m], net"


def test_dependence_takes_two_features_either_way(run, fit):
    fit("tree", "y")
    joined = run("dependence", "m.hb", "t.csv", "--feature", "x,g", "--json").stdout
    assert json.loads(joined)["features"] == ["x", "g"]
    assert joined == run("dependence", "m.hb", "t.csv", "--feature", "x", "--feature", "g", "--json").stdout


def test_every_command_has_help_that_fits_a_terminal(run):
    commands = re.findall(r"^  ([a-z]+)  ", run("--help").stdout, re.MULTILINE)
    assert commands[:4] == ["tree", "bagging", "forest", "boost"]
    for command in commands:
        text = run(command, "--help").stdout
        assert f"Examples:\n  hornbeam {command} " in text
        assert max(len(line) for line in text.splitlines() if not line.startswith("  hornbeam")) <= 80


def test_every_python_parameter_is_a_flag(run):
    for command, family in {"tree": "Tree", "forest": "Forest", "boost": "Boosting"}.items():
        flags = set(re.findall(r"^  --([\w-]+)", run(command, "--help").stdout, re.MULTILINE))
        for kind in ("Classifier", "Regressor"):
            assert {name.replace("_", "-") for name in getattr(hb, family + kind)().get_params()} <= flags
