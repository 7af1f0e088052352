"""A model reads later tables as it read its training table: units, missing texts, dates and decimal marks."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse

import hornbeam as hb

UNPRUNED = ("--target", "y", "--task", "regression", "--prune", "none", "-o", "m.hb")


def train(run, tmp_path, rows, *flags):
    run("tree", "-", *UNPRUNED, *flags, input=rows)
    return hb.load(tmp_path / "m.hb")


def predictions(run, rows, *flags):
    return run("predict", "m.hb", "-", *flags, input=rows).stdout.split()[1:]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("code", [-999, -99.9, 0])
def test_a_missing_number_is_missing_in_every_kind_of_table(run, tmp_path, code):
    model = train(run, tmp_path, f"x,y\n1,3\n2,3\n8,5\n9,5\n{code},5\n", f"--missing={code}")
    assert predictions(run, f"x\n{code}\n-998\n{code:.2f}\n") == ["5", "3", "5"]
    cells = np.array([[code], [-998]])
    frame = pd.DataFrame(cells, columns=["x"])
    for X in (frame, frame.astype("float32"), frame.astype(str), pl.from_pandas(frame)):
        assert model.predict(X).tolist() == [5, 3]
        assert model.shap_values(X)[0, 0] > 0
    for X in (cells, cells.tolist(), scipy.sparse.csr_array(cells)):
        assert model.predict(X).tolist() == [5, 3]
        assert model.predict(X[:1]).tolist() == [5]


@pytest.mark.filterwarnings("error")
def test_missing_dates_levels_and_targets_are_missing_in_a_frame(run, tmp_path):
    days = "x,y\n2024-01-01,0\n2024-01-02,0\n2024-02-01,5\n1900-01-01,5\n"
    model = train(run, tmp_path, days, "--missing=1900-01-01", "--missing=-1")
    X = pd.DataFrame({"x": pd.to_datetime(["1900-01-01", "1900-01-02"])})
    assert model.predict(X).tolist() == [5, 0]
    with pytest.raises(ValueError, match=r"row 1 .* is missing"):
        model.score(X, [5, -1])

    model = train(run, tmp_path, "x,y\nVoid,0\nVoid,0\nash,5\nvoid,5\n", "--missing=void")
    assert predictions(run, "x\nvoid\nVoid\n") == ["5", "0"]
    assert model.predict(pd.DataFrame({"x": ["void"] * 100 + ["Void"]})).tolist() == [5] * 100 + [0]


def test_ambiguous_dates_are_read_in_the_order_of_training(run, tmp_path):
    rows = "x,y\n04/03/2024,3\n03/04/2024,4\n25/05/2024,5\n"
    from_file = train(run, tmp_path, rows)
    assert predictions(run, "x\n03/04/2024\n") == ["4"]
    assert "--date-order" in run("predict", "m.hb", "-", input="x\n03/04/2024\n").stderr
    assert predictions(run, "x\n03/04/2024\n", "--date-order", "mdy") == ["3"]
    assert predictions(run, "x\n03/04/2024\n05/25/2024\n") == ["3", "5"]
    table = pd.read_csv(io.StringIO(rows))
    for model in (from_file, hb.TreeRegressor(prune="none").fit(table[["x"]], table["y"])):
        with pytest.warns(UserWarning, match="as in training: with the day first"):
            assert model.predict(table[["x"]][:2]).tolist() == [3, 4]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_year_that_came_first_is_not_taken_for_a_day(run, tmp_path):
    model = train(run, tmp_path, "x,y\n24/03/15,3\n24/04/15,4\n", "--date-order", "ymd")
    assert predictions(run, "x\n24/04/15\n") == ["4"]
    assert model.predict(pd.DataFrame({"x": ["24/04/15"]})).tolist() == [4]
    assert predictions(run, "x\n15/04/2024\n") == ["4"]
    assert "--date-order" in run("predict", "m.hb", "-", input="x\n03/04/2024\n", status=1).stderr


def test_a_model_that_saw_no_order_guesses_none(run, tmp_path):
    model = train(run, tmp_path, "x,y\n2024-03-04,3\n2024-04-03,4\n", "--date-order", "dmy")
    assert "--date-order" in run("predict", "m.hb", "-", input="x\n03/04/2024\n", status=1).stderr
    with pytest.raises(ValueError, match="day or the month first"):
        model.predict(pd.DataFrame({"x": ["03/04/2024"]}))


@pytest.mark.parametrize("texts", [["1.234", "2,5", "5.000,5"], ["1,234", "2.5", "5,000.5"]])
def test_one_row_of_text_has_the_decimal_mark_of_training(texts):
    X = pd.DataFrame({"x": texts})
    model = hb.TreeRegressor(prune="none").fit(X, [2.0, 1.0, 3.0])
    with pytest.warns(UserWarning, match="as in training"):
        assert model.predict(X[:1]).tolist() == [2]


def test_a_target_of_dates_is_announced_and_read_alike_everywhere(run, tmp_path):
    rows = "x,y\n1,03/04/2024\n2,25/05/2024\n"
    done = run("tree", "-", "--target", "y", "--prune", "none", "-o", "m.hb", input=rows)
    assert "'y' holds dates" in done.stderr
    assert predictions(run, "x\n1\n2\n") == ["2024-04-03", "2024-05-25"]
    assert "as in training" in run("evaluate", "m.hb", "-", input="x,y\n1,03/04/2024\n").stderr
    table = pd.read_csv(io.StringIO(rows))
    dates = pd.to_datetime(table["y"], dayfirst=True)
    for y in (table["y"], dates):
        with pytest.warns(UserWarning, match="'y' holds dates"):
            model = hb.TreeRegressor(prune="none").fit(table[["x"]], y)
        assert pd.to_datetime(model.predict(table[["x"]]), unit="s").tolist() == dates.tolist()
        assert model.to_text() == hb.load(tmp_path / "m.hb").to_text()


def test_dates_are_no_weights_or_exposures():
    X = pd.DataFrame({"x": [1, 2], "start": pd.to_datetime(["2024-01-01", "2024-02-01"])})
    with pytest.raises(ValueError, match="exposure 'start' holds dates"):
        hb.TreeRegressor(exposure="start").fit(X, [1, 2])
    with pytest.raises(ValueError, match=r"weight .* holds dates"):
        hb.TreeRegressor().fit(X, [1, 2], sample_weight=X["start"])


def test_numbers_in_another_unit_than_trainings_are_refused(run, tmp_path):
    terms = pd.DataFrame({"term": [f"{months} months" for months in range(1, 61)]})
    model = hb.TreeRegressor(prune="none").fit(terms, np.arange(1.0, 61))
    assert model.predict(pd.DataFrame({"term": ["36 months", "12"]})).tolist() == [36, 12]
    with pytest.raises(ValueError, match=r"'term' is in 'years', but was in 'months'"):
        model.predict(pd.DataFrame({"term": ["3 years"]}))

    terms.assign(y=np.arange(1, 61) + 0.5).to_csv(tmp_path / "terms.csv", index=False)
    run("tree", "terms.csv", "--target", "y", "--prune", "none", "-o", "m.hb")
    assert run("predict", "m.hb", "-", input="term\n36 months\n").stdout.split() == ["prediction", "36.5"]
    assert "is in 'years'" in run("predict", "m.hb", "-", input="term\n3 years\n", status=1).stderr
