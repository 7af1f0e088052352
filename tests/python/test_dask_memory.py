"""hornbeam.dask on a table that is larger, as doubles, than a worker's memory limit."""

import os
import signal

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import hornbeam as hb
import hornbeam.dask
from dask_support import local_client, model_file
from hornbeam.dask import _channel

pytestmark = pytest.mark.timeout(300)

MEMORY_LIMIT = 900_000_000
FILES, ROWS_IN_FILE, COLUMNS = 12, 100_000, 100


def rows_of_file(number):
    cells = np.random.default_rng(number).integers(0, 8, (COLUMNS, ROWS_IN_FILE), np.int8)
    X = pd.DataFrame(cells.T, columns=[f"c{i}" for i in range(COLUMNS)])
    y = np.where(X.c0 + X.c1 > 7, "high", "low")
    return X.assign(y=pd.Categorical(y))


@pytest.fixture(scope="module")
def client():
    with local_client(3, MEMORY_LIMIT) as started:
        yield started


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    assert FILES * ROWS_IN_FILE * COLUMNS * 8 > MEMORY_LIMIT
    folder = tmp_path_factory.mktemp("parquet")
    for number in range(FILES):
        rows_of_file(number).to_parquet(folder / f"{number:02}.parquet", compression=None)
    rows = dd.read_parquet(folder)
    return rows.drop(columns="y"), rows.y


def accuracy(model):
    new = rows_of_file(FILES)[:2000]
    return model.score(new, new.y)


def test_boosting_on_parquet_that_no_worker_could_hold(client, table):
    workers = set(client.nthreads())
    model = hb.dask.fit(hb.BoostingClassifier(n_estimators=2, learning_rate=1), *table)
    assert model._model.record.rows == FILES * ROWS_IN_FILE
    assert accuracy(model) == 1
    assert set(client.nthreads()) == workers


def die_in_next_fit():
    _channel.Channel.sum = lambda *_: os.kill(os.getpid(), signal.SIGKILL)


def test_a_forest_takes_shares_and_says_so_and_outlives_a_worker(client, table, caplog):
    X, y = table
    settings = {"n_estimators": 4, "max_samples": 2000, "max_features": 1.0}
    narrow = X.iloc[:, :25]
    with pytest.warns(hb.HornbeamWarning, match="random share of about (399|400),... of its 1,200,000 rows"):
        forest = hb.dask.fit(hb.ForestClassifier(**settings), narrow, y)
    assert "random share" in forest.notices_[-1]
    assert accuracy(forest) > 0.99
    assert not hasattr(forest, "oob_score_")

    client.run(die_in_next_fit, workers=[max(client.nthreads())])
    with pytest.warns(hb.HornbeamWarning, match="random share"):
        again = hb.dask.fit(hb.ForestClassifier(**settings), narrow, y)
    assert "A worker was lost. Starting again." in caplog.messages
    assert model_file(again) == model_file(forest)
