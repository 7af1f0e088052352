"""Every export, run in the real thing, gives the answers of `predict`."""

import functools
import sqlite3

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.tree import DecisionTreeRegressor

import hornbeam as hb
from export_runners import TABLE, PostgreSql, assert_agrees, quoted, run_c, run_duckdb, run_onnx, run_sqlite
from tree_nodes import root_of, strict_json

pytestmark = pytest.mark.filterwarnings("ignore::hornbeam.HornbeamWarning")

AWKWARD = ["size [m], net", 'R&D <5"', "a\\b", "größe", "it's */ $_x ??/ {}", "prediction"]


@pytest.fixture(scope="module")
def postgresql():
    with PostgreSql.started() as server:
        yield server


@pytest.fixture(params=["sqlite", "duckdb", "postgresql", "c", "onnx"])
def runner(request):
    runners = {"sqlite": run_sqlite, "duckdb": run_duckdb, "c": run_c, "onnx": run_onnx}
    return runners.get(request.param) or request.getfixturevalue("postgresql")


def memorise(X, y, kind=hb.TreeRegressor, **settings):
    return kind(prune="none", **settings).fit(X, y)


def policies(rows, seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": random.integers(18, 80, rows).astype(float),
            "price": random.normal(size=rows),
            "region": random.choice(["north", "South", "east", "west", "São Tomé"], rows).astype(object),
            "start": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900 * 24, rows), "h"),
            "urban": random.random(rows) < 0.5,
            "years": random.uniform(0.2, 2, rows),
        }
    )
    late = X.start > "2021-03-01"
    signal = X.age / 30 + X.price + X.region.isin(["north", "east"]) * 1.5 + late + X.urban
    for name in ("age", "price", "region", "start"):
        X.loc[random.random(rows) < 0.1, name] = None
    return X, (signal + random.normal(0, 0.3, rows)).to_numpy()


def three_classes(y):
    return np.array(["=1+1", "it's", "x,y"])[np.digitize(y, [2.5, 4])]


MODELS = {
    "tree": (hb.TreeClassifier(prune="none", min_samples_leaf=3), three_classes),
    "poisson tree": (hb.TreeRegressor(exposure="years", prune="none", max_depth=4), lambda y: np.round(y**2)),
    "forest": (hb.ForestRegressor(n_estimators=5), np.asarray),
    "votes": (hb.ForestClassifier(n_estimators=4, voting="hard"), lambda y: np.digitize(y, [2.5, 4]) * 5 - 5),
    "logistic": (hb.BoostingClassifier(n_estimators=10, interaction_depth=4), lambda y: y > 3),
    "softmax": (hb.BoostingClassifier(n_estimators=5, interaction_depth=4), three_classes),
    "counts": (hb.BoostingRegressor(exposure="years", n_estimators=10), lambda y: np.round(y**2)),
    "1100 trees": (hb.BoostingRegressor(n_estimators=1100, interaction_depth=1), np.asarray),
    "multiway": (hb.TreeClassifier(splits="multiway", prune="none"), three_classes),
    "oblique": (hb.TreeRegressor(splits="oblique", prune="none", max_depth=5), np.asarray),
    "model tree": (hb.TreeRegressor(leaves="linear", prune="none", max_depth=2), np.asarray),
}


@functools.cache
def fitted(name):
    estimator, target = MODELS[name]
    X, y = policies(300, seed=0)
    return estimator.fit(X, target(y))


def hard_rows(model):
    """Fresh rows, with other spellings, unknown levels, infinities, and values on and beside thresholds."""
    X, _ = policies(90, seed=1)
    X.loc[:6, "region"] = [
        "NORTH",
        "  south ",
        "East",
        "Atlantis",
        "nor th",
        "SÃO TOMÉ",
        "Sa\u0303o Tome\u0301",
    ]
    X.loc[7:9, ["age", "price"]] = [[np.inf, -np.inf], [-np.inf, np.inf], [np.inf, np.inf]]
    cuts = [node.threshold for node in root_of(model).preorder() if vars(node).get("feature") == "price"][:20]
    edges = [*cuts, *np.nextafter(cuts, np.inf)]
    X.loc[10 : 9 + len(edges), "price"] = edges
    return X


@pytest.mark.parametrize("name", MODELS)
def test_every_kind_of_model(runner, name):
    model = fitted(name)
    if runner is run_onnx and name in ("oblique", "model tree"):
        with pytest.raises(ValueError, match=f"ONNX has no form for .*{name}"):
            model.to_onnx()
    else:
        assert_agrees(runner, model, hard_rows(model))


def test_rows_on_a_threshold_go_left_and_the_next_double_right(runner):
    random = np.random.default_rng(0)
    spread = random.choice([-1, 1], 200) * 10 ** random.uniform(-320, 308, 200)
    x = np.unique(
        [*spread, *random.random(200), 0.1, 0.3, 1700000001, 1700000002, 1.2e308, 1.6e308, 0, 5e-324]
    )
    model = memorise(pd.DataFrame({"x": x}), np.arange(len(x), dtype=float))
    cuts = [node.threshold for node in root_of(model).preorder() if node.children]
    X = pd.DataFrame({"x": [*cuts, *np.nextafter(cuts, np.inf), np.nan]})
    assert len(cuts) == len(x) - 1
    assert_agrees(runner, model, X)


def test_infinite_values_are_not_missing(runner):
    X = pd.DataFrame({"x": [-np.inf, 2, np.inf, np.nan, np.nan]})
    model = memorise(X, [3, 3, 3, 9, 9])
    strict_json(model.to_json())
    assert [float(value) for value in runner(model, X)[0]] == [3, 3, 3, 9, 9]


@pytest.mark.parametrize("form", [[], ["--leaves", "linear"]], ids=["tree", "model tree"])
def test_what_training_was_told_is_missing_stays_missing(runner, run, tmp_path, form):
    if runner is run_onnx and form:
        pytest.skip("ONNX has no model trees")
    random = np.random.default_rng(0)
    X = pd.DataFrame({"x": random.choice([-999, -1, 1, 2, 3.0], 200)})
    X["g"] = random.choice(["a", "None given", "none given"], 200)
    X.assign(y=X.x % 7 + 10 * (X.g == "None given")).to_csv(tmp_path / "t.csv", index=False)
    missing = ["--missing=-999", "--missing=-1", "--missing=none given"]
    run("tree", "t.csv", "--target=y", "--task=regression", "--prune=none", "-o", "m.hb", *missing, *form)
    model = hb.load(tmp_path / "m.hb")
    assert strict_json(model.to_json())["features"][0]["missing_values"] == [-999, -1]
    new = pd.DataFrame(
        {"x": [-999, -1, np.nan, -998, 2, 2, 2, 2], "g": [*"aaaaa", " none given", None, "NONE GIVEN"]}
    )
    expected = model.predict(new)
    assert (
        expected[0] == expected[1] == expected[2] != expected[3] and expected[5] == expected[6] != expected[7]
    )
    assert_agrees(runner, model, new)


def test_awkward_names_and_levels_stay_text(runner):
    levels = [
        "x,y",
        "'); DROP TABLE t; --",
        'say "hi"',
        "back\\slash\\",
        "two\nlines",
        "(a|b)*",
        "ß?\x1b1",
        "%s",
    ]
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {name: random.choice(levels, 80) if i % 2 else random.random(80) for i, name in enumerate(AWKWARD)}
    )
    model = memorise(X, random.choice(["=1+1", "a\\'b", "*/ ü"], 80), hb.TreeClassifier)
    assert_agrees(runner, model, X)


def test_levels_that_differ_only_in_case_match_exactly_or_not_at_all(runner):
    model = memorise(
        pd.DataFrame({"x": ["ab", "AB", "É", "é", "cd"] * 3 + [None] * 3}), [1, 2, 3, 4, 5] * 3 + [6] * 3
    )
    X = pd.DataFrame(
        {"x": ["ab", "AB", "Ab", "É", "é", " é", "\tCD\r\n", "\u00a0cd ", "cd", "c", "cde", " ab", "AB "]}
    )
    assert_agrees(runner, model, X)


def test_an_imported_model_may_have_levels_that_differ_only_in_spaces(runner):
    X = pd.DataFrame({"x": pd.Categorical(["a", " a", "A", "b "] * 30)})
    model = hb.from_model(HistGradientBoostingRegressor(max_iter=2).fit(X, [1, 2, 4, 8] * 30))
    assert_agrees(runner, model, pd.DataFrame({"x": ["a", " a", "a ", "A", " A", "b ", "B"]}))


def test_numbered_levels_match_a_column_of_real_numbers(runner):
    X = pd.DataFrame({"id": [-4, 5000000000, 5000000001, 0, np.nan] * 3})
    assert_agrees(runner, memorise(X, [1, 2, 3, 4, 5] * 3, categorical_features=["id"]), X)


def test_thousands_of_levels(runner):
    X = pd.DataFrame({"shop": np.repeat([f"Shop number {i}" for i in range(2000)], 5)})
    model = memorise(X, np.repeat(np.arange(2000) % 3, 5))
    assert model.get_n_leaves() == 3
    assert_agrees(
        runner, model, pd.DataFrame({"shop": X.shop[:500:5].tolist() + X.shop[::95].str.upper().tolist()})
    )


def test_a_chain_thousands_deep(runner):
    X = pd.DataFrame({"x": np.arange(2000.0)})
    model = memorise(X, np.arange(2000) % 2)
    assert model.get_depth() > 1500
    assert_agrees(runner, model, X[::19])


def test_a_tree_too_bushy_for_nested_cases():
    X = pd.DataFrame({"x": np.arange(2.0**15)})
    model = hb.from_model(DecisionTreeRegressor().fit(X, X.x))
    assert_agrees(run_sqlite, model, X[::101])


def test_a_lone_root(runner):
    X = pd.DataFrame({"x": [1.0, 2, 3]})
    assert_agrees(runner, memorise(X, ["a", "a", "b"], hb.TreeClassifier, min_samples_leaf=2), X)


def test_more_classes_than_a_function_takes_arguments(runner):
    X = pd.DataFrame({"x": np.repeat(np.arange(130.0), 3)})
    assert_agrees(runner, memorise(X, X.x.astype(int), hb.TreeClassifier), X[::3])


@pytest.mark.parametrize("runner", ["sqlite", "duckdb", "postgresql"], indirect=True)
def test_kept_columns_come_first(runner):
    X = pd.DataFrame({"x": [1.0, 2], "raw0": ["p", "q"]})
    kept, x, prediction = runner(memorise(X[["x"]], [5, 7]), X, keep=["raw0", "x"])
    assert (kept, list(map(float, x)), list(map(float, prediction))) == (("p", "q"), [1, 2], [5, 7])


def test_a_stored_nan_is_missing_in_postgresql(postgresql):
    model = memorise(pd.DataFrame({"x": [1, 2, 3, 4.0]}), [0, 0, 0, 9])
    script = (
        f"CREATE TEMPORARY TABLE data AS SELECT 'NaN'::float8 AS x; {model.to_sql(dialect='postgresql')};"
    )
    assert postgresql.execute(script) == [("0",)]


def test_sqlite_reads_an_imported_csv_and_misses_no_column():
    model = memorise(pd.DataFrame({"x": [1, 5, 6, 7.0]}), ["lo", "hi", "hi", "hi"], hb.TreeClassifier)
    database = sqlite3.connect(":memory:")
    database.executescript(
        f"CREATE TABLE {quoted(TABLE)} (x TEXT); CREATE TABLE data (y);"
        f"INSERT INTO {quoted(TABLE)} VALUES ('1'), ('2.5'), ('10'), (''), ('n/a')"
    )
    answer = database.execute(model.to_sql(TABLE, schema="main"))
    assert [column[0] for column in answer.description] == ["prediction", "probability_hi", "probability_lo"]
    assert [row[0] for row in answer] == ["lo", "lo", "hi", "hi", "hi"]
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        database.execute(model.to_sql())
    database.close()


def test_bad_options_are_named():
    with pytest.raises(ValueError, match="Did you mean 'postgresql'"):
        fitted("tree").to_sql(dialect="postgres")
    with pytest.raises(ValueError, match="prefix"):
        fitted("tree").to_c("2fast")


def test_the_program_exports_what_python_does(run, tmp_path):
    model = fitted("tree")
    model.save(tmp_path / "m.hb")
    sql = run("export", "m.hb", "--to", "sql", "--table", "t", "--dialect", "duckdb", "--keep", "id").stdout
    assert sql == model.to_sql("t", "duckdb", keep="id")
    assert run("export", "m.hb", "--to", "c", "--prefix", "risk").stdout == model.to_c("risk")
    run("export", "m.hb", "-o", "m.onnx")
    assert (tmp_path / "m.onnx").read_bytes() == model.to_onnx()
    assert "--table applies to SQL" in run("export", "m.hb", "--to", "c", "--table", "t", status=2).stderr
    assert "--to" in run("export", "m.hb", status=2).stderr
