"""The same values give the same model, in whichever library and type they come."""

import datetime
import decimal
import json
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import hornbeam as hb

ROWS = 120


def fit(X, y, **settings):
    return hb.TreeRegressor(prune="none", **settings).fit(X, y)


def trees_of(model):
    """Every node, but for the name of its feature."""
    return [node | {"feature": None} for node in json.loads(model.to_json())["trees"][0]["nodes"]]


def file_of(model, tmp_path):
    model.save(tmp_path / "model.hb")
    return (tmp_path / "model.hb").read_bytes()


@pytest.fixture(scope="module")
def mixed():
    """Columns of plain Python values with gaps, and a target that needs them all."""
    rng = np.random.default_rng(0)
    start = datetime.datetime(2024, 2, 27, 6, 30)
    towns = ["Ås", "a town with a very long name", "a town with a very lone name", "B", "größe 12"]
    columns = {
        "size": rng.normal(size=ROWS).round(3).tolist(),
        "count": rng.integers(-5, 30, ROWS).tolist(),
        "town": rng.choice(towns, ROWS).tolist(),
        "member": (rng.random(ROWS) < 0.5).tolist(),
        "seen": [start + datetime.timedelta(hours=int(h)) for h in rng.integers(0, 900, ROWS)],
    }
    for values in columns.values():
        for row in rng.choice(ROWS, 9):
            values[row] = None
    return columns, rng.normal(size=ROWS).round(3)


def chunked(table):
    padded = pa.concat_tables([table.slice(0, 3), table]).combine_chunks().slice(3)
    return pa.concat_tables([padded.slice(0, 41), padded.slice(41, 0), padded.slice(41)])


def zoned(frame):
    return frame.assign(seen=frame["seen"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"))


def with_dictionaries(table):
    parts = [chunk.dictionary_encode() for chunk in table["town"].chunks]
    return table.set_column(2, "town", pa.chunked_array(parts))


FORMS = {
    "pandas objects": lambda c: pd.DataFrame(c, dtype=object),
    "pandas nullable": lambda c: pd.DataFrame(c).convert_dtypes(),
    "pandas NA in objects": lambda c: pd.DataFrame(c).convert_dtypes().astype(object),
    "pandas Arrow-backed": lambda c: pa.table(c).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas Python strings": lambda c: pd.DataFrame(c).astype({"town": "string[python]"}),
    "pandas categorical": lambda c: pd.DataFrame(c).astype({"town": "category", "member": "category"}),
    "pandas time zone": lambda c: zoned(pd.DataFrame(c)),
    "pandas zoned objects": lambda c: zoned(pd.DataFrame(c)).astype(object),
    "pandas nanoseconds": lambda c: pd.DataFrame(c).astype({"seen": "datetime64[ns]"}),
    "pandas reversed view": lambda c: pd.DataFrame({k: v[::-1] for k, v in c.items()}).iloc[::-1],
    "Polars": pl.DataFrame,
    "Polars categorical": lambda c: pl.DataFrame(c).cast({"town": pl.Categorical, "count": pl.Int8}),
    "Polars slice": lambda c: pl.DataFrame({k: v[:5] + v for k, v in c.items()})[5:],
    "Arrow": pa.table,
    "Arrow batch": pa.record_batch,
    "Arrow chunks": lambda c: chunked(pa.table(c)),
    "Arrow dictionaries": lambda c: with_dictionaries(chunked(pa.table(c))),
    "columns": dict,
    "records": lambda c: [dict(zip(c, row, strict=True)) for row in zip(*c.values(), strict=True)],
}


@pytest.mark.parametrize("form", FORMS)
def test_named_tables_give_the_same_file(mixed, form, tmp_path):
    columns, y = mixed
    expected = fit(pd.DataFrame(columns), y)
    assert (expected.feature_importances_ > 0).all()
    assert file_of(fit(FORMS[form](columns), y), tmp_path) == file_of(expected, tmp_path)
    assert np.array_equal(expected.predict(FORMS[form](columns)), expected.predict(pd.DataFrame(columns)))


@pytest.mark.parametrize("convert", [list, lambda rows: np.array(rows, dtype=object)])
def test_rows_of_objects_give_the_same_trees(mixed, convert):
    columns, y = mixed
    rows = convert(list(zip(*columns.values(), strict=True)))
    assert trees_of(fit(rows, y)) == trees_of(fit(pd.DataFrame(columns), y))


def test_a_frame_gives_the_command_lines_model(mixed, run, tmp_path):
    columns, y = mixed
    frame = pd.DataFrame(columns)
    frame.assign(y=y).to_csv(tmp_path / "table.csv", index=False)
    run("tree", "table.csv", "--target", "y", "--prune", "none", "-o", "program.hb")
    expected = (tmp_path / "program.hb").read_bytes()
    assert file_of(fit(frame, y), tmp_path) == expected
    as_text = pd.read_csv(tmp_path / "table.csv", dtype=str)
    assert file_of(fit(as_text.drop(columns="y"), as_text["y"]), tmp_path) == expected


def unaligned(X):
    raw = np.zeros(X.nbytes + 1, dtype=np.uint8)[1:].view(X.dtype).reshape(X.shape)
    raw[:] = X
    return raw


def with_duplicates(X):
    single = scipy.sparse.csc_array(X)
    halves = (np.repeat(single.data / 2, 2), np.repeat(single.indices, 2), single.indptr * 2)
    return scipy.sparse.csc_array(halves, shape=X.shape)


def with_stored_zeros(X):
    matrix = scipy.sparse.csr_array(X + 1)
    matrix.data -= 1
    return matrix


DTYPES = ["f2", "f4", "g", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", ">f8", ">i4", "O", "U", "S", "T"]
NUMERIC_FORMS = {
    **{code: lambda X, code=code: X.astype(code) for code in DTYPES},
    "Fortran": np.asfortranarray,
    "backwards": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "every other": lambda X: np.repeat(np.repeat(X, 2, 0), 3, 1)[::2, ::3],
    "unaligned": unaligned,
    "read-only": lambda X: np.broadcast_to(X, X.shape),
    "lists": np.ndarray.tolist,
    "list of arrays": lambda X: list(X.astype(np.float32)),
    "CSR": scipy.sparse.csr_matrix,
    "COO of integers": lambda X: scipy.sparse.coo_array(X.astype(np.int8)),
    "DOK": scipy.sparse.dok_array,
    "duplicate entries": with_duplicates,
    "stored zeros": with_stored_zeros,
    "pandas sparse": lambda X: pd.DataFrame(X).astype(pd.SparseDtype(float, 0)),
    "pandas sparse ones": lambda X: pd.DataFrame(X).astype(pd.SparseDtype(float, 1)),
    "Arrow half": lambda X: pa.table({f"c{i}": x.astype(np.float16) for i, x in enumerate(X.T)}),
    "Arrow unsigned": lambda X: pa.table({f"c{i}": x.astype(np.uint64) for i, x in enumerate(X.T)}),
}


@pytest.mark.parametrize("form", NUMERIC_FORMS)
def test_numbers_in_any_layout_give_the_same_trees(form):
    rng = np.random.default_rng(1)
    X, y = rng.integers(0, 9, (ROWS, 4)).astype(float), rng.normal(size=ROWS)
    expected = fit(X, y)
    other = NUMERIC_FORMS[form](X)
    assert trees_of(fit(other, y)) == trees_of(expected)
    assert np.array_equal(expected.predict(other), expected.predict(X))


def test_masked_cells_are_missing():
    X, y = np.array([[1.0], [2], [3], [99]]), [0, 0, 5, 0]
    assert trees_of(fit(np.ma.masked_equal(X, 99), y)) == trees_of(fit(np.where(X == 99, np.nan, X), y))


def test_decimals_dates_and_durations():
    y = [1, 2, 3, 4]
    prices = ["0.1", "19.99", "-3.07", "1234567.89"]
    days = [datetime.date(1969, 12, 30 + i % 2) + datetime.timedelta(400 * i) for i in range(4)]
    waits = [datetime.timedelta(seconds=s) for s in (0.5, 90, 7200, -3)]
    clocks = [datetime.time(0), datetime.time(9, 30), datetime.time(14, 0, 1, 250000), datetime.time(23, 59)]
    for values, plain in [
        (clocks, ["00:00", "09:30", "14:00:01.25", "23:59"]),
        ([decimal.Decimal(price) for price in prices], [float(price) for price in prices]),
        (days, np.array(days, dtype="datetime64[ms]")),
        (waits, [0.5, 90, 7200, -3]),
    ]:
        expected = fit({"x": plain}, y).to_json()
        for make in (pd.DataFrame, pl.DataFrame, pa.table, dict):
            assert fit(make({"x": values}), y).to_json() == expected


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table, dict])
@pytest.mark.parametrize("gap", [[], [None]])
def test_long_ids_stay_distinct(make, gap):
    ids = [2**60, 2**60 + 1, 2**60 + 2, *gap]
    X = pd.DataFrame({"id": pd.array(ids, dtype="Int64")}) if make is pd.DataFrame else make({"id": ids})
    y = np.arange(len(ids))
    assert fit(X, y, categorical_features=["id"]).predict(X).tolist() == y.tolist()


def test_hashes_stay_distinct():
    hashes = np.array([2**64 - 1, 2**64 - 2, 2**64 - 3], dtype=np.uint64)
    for X in (hashes[:, None], pd.DataFrame({"id": hashes}), pa.table({"id": hashes})):
        assert fit(X, [0, 1, 2], categorical_features=[0]).predict(X).tolist() == [0, 1, 2]


@given(st.lists(st.text("abé", min_size=1, max_size=24), min_size=1, max_size=40, unique=True))
def test_different_texts_are_different_levels(texts):
    y, texts = list(range(len(texts))) * 10, texts * 10
    for X in (np.array(texts)[:, None], np.array(texts, dtype=object)[:, None], pl.DataFrame({"x": texts})):
        assert fit(X, y, categorical_features=[0]).predict(X).tolist() == y


def test_a_few_rows_with_many_categories():
    levels = [f"level {i}" for i in range(40)]
    frame = pd.DataFrame({"x": pd.Categorical([*levels, None] * 10, categories=levels[::-1])})
    model = fit(frame, np.arange(410) % 41)
    for few in (frame[-3:], pa.table(frame).slice(407), pl.from_pandas(frame)[-3:]):
        assert model.predict(few).tolist() == [38, 39, 40]


def test_numbers_in_text_are_categories_only_when_declared():
    codes = pd.DataFrame({"zip": ["1", "2", "3"] * 4})
    y = [0, 9, 0] * 4
    assert fit(codes, y).get_n_leaves() == 3
    assert fit(codes, y, categorical_features="zip").get_n_leaves() == 2
    assert fit(codes, y, categorical_features=[True]).get_n_leaves() == 2
    assert fit(codes.astype(int).astype("category"), y).get_n_leaves() == 2


def test_intervals_and_periods():
    x = np.arange(12)
    X = pd.DataFrame({"band": pd.cut(x, 3), "month": pd.period_range("2024-01", periods=12, freq="M")})
    assert fit(X[["band"]], x // 4).predict(X).tolist() == (x // 4).tolist()
    assert fit(X[["month"]], x).predict(X).tolist() == x.tolist()


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table, dict])
def test_columns_are_matched_by_name_and_others_ignored(make):
    model = fit(make({"p": [1, 2, 1, 2], "q": ["a", "a", "b", "b"]}), [1, 2, 3, 4])
    asked = {"tags": [[1], [2, 3]], "q": ["b", "a"], " P": [1, 2]}
    assert model.predict(make(asked)).tolist() == [3, 2]
    with pytest.raises(TypeError, match="'tags'"):
        fit(make(asked), [1, 2])
    with pytest.raises(ValueError, match="'p'"):
        model.predict(make({"tags": [[1]], "q": ["a"]}))


def test_numbered_columns_are_matched_by_name_too():
    X = pd.DataFrame([[1, 0], [0, 1]])
    assert fit(X, [1, 2]).predict(X[[1, 0]]).tolist() == [1, 2]


def test_one_row_may_be_a_mapping():
    assert fit({"p": [1, 2], "q": ["a", "a"]}, [1, 2]).predict({"q": "a", "p": 2}).tolist() == [2]


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.arange(2.0), "Reshape"),
        (pd.Series([1, 2]), "Reshape"),
        (pl.Series([1, 2]), "Reshape"),
        ([[1, 2], [3]], "equal length"),
        (np.zeros((2, 2, 2)), r"\(2, 2, 2\)"),
        (pl.DataFrame({"x": [1, 2]}).lazy(), "collect"),
        (scipy.sparse.csc_array(([1.0], [99], [0, 1]), shape=(2, 1)), "malformed"),
        ("table.csv", "read it first"),
        ({"p": [1, 2], "q": [1]}, "'q' has 1 value"),
        (np.zeros((3, 1)), "'y' has 2 values, but X has 3 rows"),
        (pd.DataFrame([[1, 2], [3, 4]], columns=["p", "p"]), "'p'"),
    ],
)
def test_what_is_no_table_is_refused(X, message):
    with pytest.raises(ValueError, match=message):
        fit(X, [1, 2])


@pytest.mark.parametrize("make", [np.asarray, np.asfortranarray, pd.DataFrame, scipy.sparse.csc_array])
def test_numbers_are_not_copied(make):
    X = make(np.random.default_rng(2).random((5000, 40)))
    tracemalloc.start()
    fit(X, np.arange(5000.0), max_depth=1).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5000 * 40 * 8 / 10


def test_a_pandas_that_keeps_its_columns_otherwise_gives_the_same_model(monkeypatch):
    X = pd.DataFrame({"a": [1.5, 2, 3, 4], "b": list("uvuv"), "c": [4, 3, 1, 1], "d": [0.5, 0, 0, 9]})
    expected = hb.TreeRegressor(prune="none").fit(X, [1, 2, 3, 5]).to_json()
    assert hb._tables._knows_blocks()
    monkeypatch.setattr(hb._tables, "_knows_blocks", lambda: False)
    assert hb.TreeRegressor(prune="none").fit(X, [1, 2, 3, 5]).to_json() == expected
