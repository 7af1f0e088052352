"""Columns, levels and files, from end to end: the same values give the same model however they come."""

import gzip
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest

import hornbeam as hb


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    rows = 240
    frame = pd.DataFrame(
        {
            "größe": rng.integers(100, 900_000, rows) / 100,
            "town": rng.choice(["Zürich", "Paris, TX", "Oslo"], rows),
            "member": rng.random(rows) < 0.5,
            "joined": np.datetime64("2021-01-01") + rng.integers(0, 900, rows),
        }
    )
    late = frame["joined"] > "2022-03-01"
    signal = frame["größe"] / 2000 + 2.0 * (frame["town"] == "Oslo") + frame["member"] + 3.0 * late
    frame.loc[::9, "größe"] = np.nan
    return frame.assign(y=signal.round(2))


def fit_file(run, tmp_path, data, *flags):
    (tmp_path / "train.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
    done = run("tree", "train.csv", "--target", "y", "--prune", "none", "-o", "model.hb", *flags)
    return hb.load(tmp_path / "model.hb"), done.stdout + done.stderr


def scores(run, path, *flags, **options):
    output = run("predict", "model.hb", path, *flags, **options).stdout
    return pl.read_csv(output.encode(), infer_schema_length=None)["prediction"].to_numpy()


def fit_frame(X, y, **settings):
    return hb.TreeRegressor(prune="none", **settings).fit(X, y)


SAVED = {
    "German": lambda t: t.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y"),
    "American": lambda t: t.assign(größe=t["größe"].map("${:,.2f}".format, na_action="ignore")).to_csv(
        index=False, date_format="%m/%d/%Y", na_rep="#N/A", lineterminator="\r\n"
    ),
    "R": lambda t: t.assign(member=t["member"].map({True: "TRUE", False: "FALSE"})).to_csv(na_rep="NA"),
    "report": lambda t: f"Members\n\n{t.to_csv(index=False)}Total,,,,{t['y'].sum()}\n",
    "gzip": lambda t: gzip.compress(t.to_csv(index=False, sep="\t").encode("utf-8-sig")),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_gives_the_model_and_the_scores_of_its_data_frame(run, tmp_path, table, way):
    X = table.drop(columns="y")
    expected = fit_frame(X, table["y"])
    model, _ = fit_file(run, tmp_path, SAVED[way](table))
    assert model.to_text() == expected.to_text()
    np.testing.assert_array_equal(scores(run, "train.csv"), expected.predict(X))


def test_text_in_a_frame_is_judged_like_text_in_a_file(table):
    X = table.drop(columns="y")
    texts = pl.read_csv(X.to_csv(index=False, na_rep="n/a").encode(), infer_schema=False)
    assert fit_frame(texts, table["y"]).to_text() == fit_frame(X, table["y"]).to_text()


def test_one_column_of_text_settles_how_another_is_written():
    y = [1, 2, 3]
    texts = pd.DataFrame(
        {"a": ["1.200", "950", "2.500"], "b": ["0,5"] * 3, "c": ["01/02/2024"] * 3, "d": ["13/02/2024"] * 3}
    )
    values = pd.DataFrame(
        {"a": [1200, 950, 2500], "b": 0.5, "c": pd.Timestamp(2024, 2, 1), "d": pd.Timestamp(2024, 2, 13)}
    )
    model = fit_frame(values, y)
    assert fit_frame(texts, y).to_text() == model.to_text()
    assert model.predict(texts).tolist() == y


@pytest.mark.parametrize("trained", ["2024-03-1{}", "1{}:30"])
def test_a_time_of_day_and_a_date_do_not_stand_for_each_other(run, tmp_path, trained):
    rows = "".join(f"{trained.format(i % 10)},{i % 10 + 0.5}\n" for i in range(40))
    (tmp_path / "train.csv").write_text("when,y\n" + rows)
    run("tree", "train.csv", "--target", "y", "--prune", "none", "-o", "model.hb")
    assert len(scores(run, "train.csv")) == 40
    (tmp_path / "new.csv").write_text("when\n2024-03-12\n12:30\n")
    done = run("predict", "model.hb", "new.csv", status=None)
    assert done.returncode != 0
    assert "column 'when'" in done.stderr
    assert f"line {2 if ':' in trained else 3} of new.csv" in done.stderr


def test_dates_print_as_dates(run, tmp_path, table):
    model, _ = fit_file(run, tmp_path, table.to_csv(index=False), "--max-depth", "1")
    assert "2022-0" in model.to_text()


def test_standard_input_and_another_encoding(run, tmp_path, table):
    text = table.to_csv(index=False)
    fit_file(run, tmp_path, text)
    (tmp_path / "wide.csv").write_bytes(text.encode("utf-16"))
    expected = scores(run, "-", input=text)
    assert "--encoding" in run("predict", "model.hb", "wide.csv", status=1).stderr
    np.testing.assert_array_equal(scores(run, "wide.csv", "--encoding", "utf-16"), expected)


def test_columns_are_matched_by_name_and_one_gap_touches_one_row(run, tmp_path):
    fit_file(run, tmp_path, "p,q,y\n1,0,0\n5,0,10.5\n6,0,10.5\n7,0,10.5\n")
    assert list(scores(run, "-", input="Q,note,P\n9,a,1\n9,b,n/a\n0,c,6\n")) == [0, 10.5, 10.5]


def test_a_row_without_a_target_is_left_out_and_counted(run, tmp_path):
    model, said = fit_file(run, tmp_path, "x,y\n1,20\n2,\n3,40\n", "--task", "regression", "--max-depth", "1")
    assert "1 row" in said and "line 3" in said
    assert set(model.predict(pd.DataFrame({"x": [1, 2, 3]}))) == {20, 40}


def test_a_word_among_numeric_labels_is_a_class(run, tmp_path):
    model, _ = fit_file(run, tmp_path, "x,y\n1,1\n2,2\n3,other\n4,1\n5,2\n", "--task", "classification")
    assert list(model.classes_) == ["1", "2", "other"]


def test_a_level_means_the_same_in_any_table():
    model = fit_frame(pd.DataFrame({"tree": ["ash", "elm", "oak"]}), [1, 2, 3])
    reordered = pd.Categorical(["oak", "ash"], categories=["oak", "elm", "ash"])
    with warnings.catch_warnings(action="error"):
        assert list(model.predict(pd.DataFrame({"tree": ["oak"]}))) == [3]
        assert list(model.predict(pd.DataFrame({"tree": reordered}))) == [3, 1]
        assert list(model.predict(pd.DataFrame({"tree": ["Oak ", "ELM"]}))) == [3, 2]
    with pytest.warns(UserWarning, match="'tree' has 1 row .*'oak'"):
        model.predict(pd.DataFrame({"tree": ["oaks", "ash"]}))
    with pytest.raises(ValueError, match="most of column 'tree'"):
        model.predict(pd.DataFrame({"tree": ["fir"] * 51 + ["ash"] * 49}))


@pytest.mark.parametrize("classes", [2, 3])
def test_300_levels_need_one_split_for_two_classes(classes):
    level = np.repeat(np.arange(300), 10)
    X, y = pd.DataFrame({"k": [f"k{i}" for i in level]}), np.minimum(level % 3, classes - 1)
    model = hb.TreeClassifier(prune="none").fit(X, y)
    assert model.get_n_leaves() == classes
    assert model.score(X, y) == 1


def test_large_ids_are_three_levels(run, tmp_path):
    X = pd.DataFrame({"k": [-4, 5_000_000_000, 5_000_000_001]})
    assert list(fit_frame(X, [1, 2.5, 1], categorical_features=["k"]).predict(X)) == [1, 2.5, 1]
    model, _ = fit_file(
        run, tmp_path, X.assign(y=[1, 2.5, 1]).to_csv(index=False), "--categorical-features", "k"
    )
    assert list(model.predict(X.astype(float))) == [1, 2.5, 1]


def test_an_id_does_not_take_over_and_the_user_is_told(table):
    X = table[["member"]].assign(ref=[f"R{i}" for i in range(len(table))])
    with pytest.warns(UserWarning, match="'ref' is left out"):
        model = fit_frame(X, table["y"])
    assert list(model.feature_importances_) == [1, 0]


def test_awkward_names_survive_and_no_label_becomes_a_formula(run, tmp_path):
    names = ["size [m], net", 'R&D <5"', "a\\b", "größe"]
    frame = pd.DataFrame([[1, "x,y", 0, 0, "=1+1"], [2, "z", 0, 0, "b"]], columns=[*names, "y"])
    model, _ = fit_file(run, tmp_path, frame.to_csv(index=False))
    assert list(model.feature_names_in_) == names
    assert list(model.classes_) == ["=1+1", "b"]
    assert list(scores(run, "train.csv")) == ["'=1+1", "b"]


def test_real_columns_with_thousands_of_levels_stay(run, shared):
    done = run(
        "tree",
        shared / "data/large/amazon.csv.gz",
        "--target",
        "ACTION",
        "--max-depth",
        "1",
        "--prune",
        "none",
    )
    assert "9 categories" in done.stdout + done.stderr
    assert "left out" not in done.stdout + done.stderr
