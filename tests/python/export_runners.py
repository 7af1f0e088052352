"""Running each export in the real thing. A runner takes a model and a data frame, and returns the columns of
the answer: the prediction, then the probability of each class."""

import contextlib
import csv
import ctypes
import io
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tree_nodes import strict_json

TABLE = 'new "rows"; --'


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def kind_of(column):
    if pd.api.types.is_datetime64_any_dtype(column):
        return "timestamp"
    if pd.api.types.is_bool_dtype(column):
        return "boolean"
    return "float8" if pd.api.types.is_numeric_dtype(column) else "text"


def create_table(X):
    columns = ", ".join(f"{quoted(name)} {kind_of(X[name])}" for name in X)
    return f"CREATE TEMPORARY TABLE {quoted(TABLE)} ({columns});"


def cells(X):
    """Rows of plain Python values, with dates as ISO text and None for what is missing."""
    plain = X.astype({name: "str" for name in X if kind_of(X[name]) == "timestamp"}).astype(object)
    return plain.where(X.notna(), None).to_numpy().tolist()


def as_doubles(column):
    if kind_of(column) == "timestamp":
        return (column - pd.Timestamp(0)).dt.total_seconds().to_numpy()
    return column.to_numpy(float)


def as_texts(column):
    return np.array(["" if pd.isna(cell) else str(cell) for cell in column], object)


def run_sqlite(model, X, **options):
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        database.execute(create_table(X))
        database.executemany(f"INSERT INTO {quoted(TABLE)} VALUES ({','.join('?' * X.shape[1])})", cells(X))
        return list(zip(*database.execute(model.to_sql(TABLE, "sqlite", **options)), strict=True))


def run_duckdb(model, X, **options):
    duckdb = pytest.importorskip("duckdb")
    with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as database:
        database.register("frame", X.astype({name: object for name in X if kind_of(X[name]) == "text"}))
        database.execute(f"{create_table(X)} INSERT INTO {quoted(TABLE)} FROM frame")
        return list(zip(*database.execute(model.to_sql(TABLE, "duckdb", **options)).fetchall(), strict=True))


class PostgreSql:
    """A private server, which listens only on a socket in its own temporary folder."""

    def __init__(self, programs, folder):
        self.client = [
            programs / "psql",
            "-Xqt",
            "--csv",
            "-vON_ERROR_STOP=1",
            "-h",
            folder,
            "-U",
            "test",
            "postgres",
        ]

    @classmethod
    @contextlib.contextmanager
    def started(cls):
        found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        if not found:
            pytest.skip("PostgreSQL is not installed")
        programs = Path(found).resolve().parent
        with tempfile.TemporaryDirectory() as folder:
            options = {"cwd": folder, "env": {}, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            if os.geteuid() == 0:  # which PostgreSQL refuses to run as
                options["user"] = "nobody"
                shutil.chown(folder, "nobody")
            initdb = [
                programs / "initdb",
                "-N",
                "-U",
                "test",
                "-A",
                "trust",
                "-E",
                "UTF8",
                "--locale=C.UTF-8",
                "data",
            ]
            subprocess.run(initdb, check=True, **options)
            server = [programs / "postgres", "-D", "data", "-F", "-k", folder, "-c", "listen_addresses="]
            with subprocess.Popen(server, **options) as process:
                try:
                    while (
                        subprocess.run([programs / "pg_isready", "-q", "-h", folder], env={}).returncode != 0
                    ):
                        assert process.poll() is None, "PostgreSQL did not start"
                        time.sleep(0.05)
                    yield cls(programs, folder)
                finally:
                    process.terminate()

    def execute(self, script):
        done = subprocess.run(
            self.client, input=script.encode(), capture_output=True, env={"PGCLIENTENCODING": "UTF8"}
        )
        assert done.returncode == 0, done.stderr.decode()[:1000]
        return list(zip(*csv.reader(io.StringIO(done.stdout.decode(), newline="")), strict=True))

    def __call__(self, model, X, **options):
        def literal(cell):
            return "NULL" if cell is None else "'" + str(cell).replace("'", "''") + "'"

        rows = ",".join(f"({','.join(map(literal, row))})" for row in cells(X))
        query = model.to_sql(TABLE, "postgresql", **options)
        return self.execute(f"{create_table(X)} INSERT INTO {quoted(TABLE)} VALUES {rows}; {query};")


def compile_c(source, folder):
    compiler = shutil.which("cc") or pytest.skip("no C compiler")
    path = Path(tempfile.mkdtemp(dir=folder)) / "model.so"
    flags = [
        "-std=c99",
        "-pedantic",
        "-Wall",
        "-Wextra",
        "-Wconversion",
        "-Werror",
        "-O1",
        "-shared",
        "-fPIC",
    ]
    subprocess.run(
        [compiler, *flags, "-xc", "-", "-o", path, "-lm"], input=source.encode("ascii"), check=True
    )
    return ctypes.CDLL(str(path))


def run_c(model, X):
    with tempfile.TemporaryDirectory() as folder:
        library = compile_c(model.to_c("m"), folder)
    library.m_level.restype = ctypes.c_double
    library.m_column_name.restype = ctypes.c_char_p
    categories = {f["name"] for f in strict_json(model.to_json())["features"] if f["kind"] == "category"}
    rows = np.full(X.shape, np.nan)
    for at in range(X.shape[1]):
        name = library.m_column_name(at).decode()
        if name in categories:
            rows[:, at] = [library.m_level(at, text.encode() or None) for text in as_texts(X[name])]
        elif kind_of(X[name]) != "text":
            rows[:, at] = as_doubles(X[name])
    if not hasattr(model, "classes_"):
        library.m_predict.restype = ctypes.c_double
        return [[library.m_predict(row.ctypes) for row in rows]]
    library.m_class_name.restype = ctypes.c_char_p
    shares = np.empty((len(rows), len(model.classes_)))
    for row, out in zip(rows, shares, strict=True):
        library.m_predict_proba(row.ctypes, out.ctypes)
    return [[library.m_class_name(library.m_predict(row.ctypes)).decode() for row in rows], *shares.T]


def run_onnx(model, X):
    onnx, runtime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
    exported = model.to_onnx()
    onnx.checker.check_model(exported, full_check=True)
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    session = runtime.InferenceSession(exported, options, ["CPUExecutionProvider"])
    inputs = session.get_inputs()
    if len(inputs[0].shape) == 2:
        feed = {"X": np.column_stack([as_doubles(X[name]) for name in X])}
    else:
        feed = {it.name: (as_texts if "string" in it.type else as_doubles)(X[it.name]) for it in inputs}
    prediction, *shares = session.run(None, feed)
    return [prediction.tolist(), *(shares[0].T if shares else [])]


def assert_agrees(runner, model, X):
    prediction, *shares = runner(model, X)
    expected = model.predict(X)
    if not hasattr(model, "classes_"):
        size = np.abs(expected).max()
        np.testing.assert_allclose(np.array(prediction, float), expected, rtol=1e-12, atol=1e-14 * size)
        return
    np.testing.assert_allclose(np.array(shares, float).T, model.predict_proba(X), rtol=1e-11, atol=1e-300)
    if expected.dtype == bool:
        assert [str(label) in ("1", "t", "true", "True") for label in prediction] == expected.tolist()
    else:
        assert list(map(str, prediction)) == list(map(str, expected))
