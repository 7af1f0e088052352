"""hornbeam.dask on one cluster of three processes, against the same fits on this machine."""

import concurrent.futures
import contextlib
import logging
import os
import signal
import subprocess
import sys
import time
import warnings

import dask.array as da
import dask.dataframe as dd
import distributed
import numpy as np
import pandas as pd
import pytest

import hornbeam as hb
import hornbeam.dask
from dask_support import local_client, mixed_table, model_file, partitioned
from hornbeam.dask import _attempt, _channel, _tasks

pytestmark = [
    pytest.mark.filterwarnings("ignore::hornbeam.HornbeamWarning"),
    pytest.mark.timeout(300),
]

X, LABELS, AMOUNTS, WEIGHTS = mixed_table()
UNEVEN = [0, 400, 400, 410, 900, 1390]  # two partitions are empty
NUMBERS = X[["a", "b", "c"]]


@pytest.fixture(scope="module")
def client():
    with local_client(3) as started:
        yield started


def fit_both(estimator, X, y, weights=None, cuts=UNEVEN):
    local = type(estimator)(**estimator.get_params()).fit(X, y, weights)
    given = [partitioned(values, cuts) for values in (X, y, weights) if values is not None]
    assert hb.dask.fit(estimator, *given) is estimator
    return estimator, local


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("estimator", "y", "weights", "cuts"),
    [
        (hb.BoostingClassifier(n_estimators=4), LABELS, WEIGHTS, UNEVEN),
        (hb.BoostingClassifier(n_estimators=4, class_weight={"no": 2}, n_jobs=2), LABELS, None, [700]),
        (hb.BoostingClassifier(n_estimators=4, categorical_features=["region_id"]), AMOUNTS > 0, None, []),
        (
            hb.BoostingRegressor(learning_rate=0.7, max_depth=2, n_iter_no_change=2, cv=2),
            AMOUNTS,
            None,
            UNEVEN,
        ),
        (
            hb.BoostingRegressor(learning_rate=0.7, max_depth=2, validation_fraction=0.2),
            AMOUNTS,
            WEIGHTS,
            UNEVEN,
        ),
        (
            hb.BoostingRegressor(n_estimators=2, loss="absolute_error", subsample=0.5),
            AMOUNTS,
            WEIGHTS,
            [9, 800],
        ),
        (hb.BoostingRegressor(n_estimators=3), AMOUNTS, WEIGHTS.where(X.index >= 1000, 0), [500, 1000]),
    ],
    ids=["classes", "threads", "one partition", "folds", "hold-out", "medians", "weightless workers"],
)
def test_boosting_gives_the_local_model(client, estimator, y, weights, cuts):
    spread, local = fit_both(estimator, X, y, weights, cuts)
    assert model_file(spread) == model_file(local)
    np.testing.assert_array_equal(spread.predict(X), local.predict(X), strict=True)


def test_the_warnings_are_the_local_ones(client):
    estimator = hb.BoostingRegressor(n_estimators=1)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        fit_both(estimator, X, AMOUNTS)
    said = [str(each.message) for each in caught if each.category is hb.HornbeamWarning]
    assert said[: len(said) // 2] == said[len(said) // 2 :]
    assert any("'customer_id' and 'reference' are left out" in notice for notice in said)


def test_ids_of_a_long_table(client):
    def numbered(rows):
        return pd.DataFrame({"row_id": rows, "shop_id": rows % 700_000, "y": rows % 2})

    table = dd.from_map(numbered, [np.arange(first, first + 400_000) for first in (0, 400_000, 800_000)])
    model = hb.dask.fit(hb.BoostingRegressor(n_estimators=1, max_depth=1), table.drop(columns="y"), table.y)
    assert model._model.feature_columns == [1]
    with pytest.raises(ValueError, match="'row_id' has more than 1,000,000 distinct texts"):
        hb.dask.fit(hb.BoostingRegressor(), table[["row_id"]].astype("string"), table.y)


def test_arrays_and_validation_rows(client):
    rows, y = NUMBERS.to_numpy(), (AMOUNTS > 0).to_numpy(np.int8)
    settings = {"learning_rate": 0.6, "max_depth": 2, "n_iter_no_change": 2}
    local = hb.BoostingClassifier(**settings).fit(rows[:1200], y[:1200], X_val=rows[1200:], y_val=y[1200:])
    spread = hb.dask.fit(
        hb.BoostingClassifier(**settings),
        da.from_array(rows[:1200], (170, 2)),
        da.from_array(y[:1200], 500),
        X_val=da.from_array(rows[1200:]),
        y_val=da.from_array(y[1200:]),
    )
    assert model_file(spread) == model_file(local)
    assert spread.classes_.dtype == np.int8


def test_x_and_y_stay_together_through_a_shuffle(client):
    table = dd.from_pandas(NUMBERS.assign(y=NUMBERS.a > 0, key=X.index % 97), npartitions=4).shuffle("key")
    model = hb.dask.fit(hb.BoostingClassifier(n_estimators=20, max_depth=1), table[["a", "b"]], table.y)
    assert model.score(NUMBERS, NUMBERS.a > 0) > 0.99


def sum_on_seat(seat, length, *_):
    distributed.secede()
    channel = _channel.Channel(seat)
    channel.open()
    values = np.arange(length, dtype=np.int64) << seat.rank
    channel.sum(values)
    channel.close()
    return values


@pytest.mark.parametrize(("tasks", "length"), [(1, 5), (4, 3), (7, 20_001), (9, 50_001)])
def test_sums_over_any_number_of_tasks(client, tasks, length):
    workers = list(client.nthreads())
    ready = [client.submit(_channel.accept_links, workers=[at], pure=False) for at in workers]
    addresses = [workers[rank % 3] for rank in range(tasks)]
    seats = [_channel.Seat(f"{tasks} tasks", rank, addresses) for rank in range(tasks)]
    futures = [client.submit(sum_on_seat, s, length, *ready, workers=[addresses[s.rank]]) for s in seats]
    for future in futures:
        np.testing.assert_array_equal(future.result(120), np.arange(length) * (2**tasks - 1))


@pytest.mark.parametrize(
    ("estimator", "y"),
    [(hb.ForestClassifier(n_estimators=10), LABELS), (hb.BaggingRegressor(n_estimators=2), AMOUNTS)],
)
def test_forests_give_the_local_model_and_out_of_bag_figures(client, estimator, y):
    spread, local = fit_both(estimator, X, y, WEIGHTS)
    np.testing.assert_array_equal(spread.oob_importances_, local.oob_importances_)
    assert spread.oob_score_ == local.oob_score_
    assert model_file(spread) == model_file(local)


def test_prediction_is_lazy_and_goes_by_partition(client):
    model = hb.ForestClassifier(n_estimators=3).fit(X.drop(columns="sold"), LABELS)
    rows = partitioned(X, UNEVEN)
    labels = hb.dask.predict(model, rows)
    assert labels.npartitions == rows.npartitions
    expected = pd.Series(model.predict(X), name="prediction", dtype="string")
    pd.testing.assert_series_equal(labels.compute(), expected)
    chances = hb.dask.predict(model, rows, method="predict_proba").compute()
    assert list(chances.columns) == ["no", "rare", "yes"]
    np.testing.assert_array_equal(chances, model.predict_proba(X))
    unreadable = hb.dask.predict(model, rows.map_partitions(lambda _: 1 / 0, meta=X))
    with pytest.raises(ZeroDivisionError):
        unreadable.compute()

    matrix = da.from_array(NUMBERS.to_numpy(), (400, 2))
    model = hb.BoostingClassifier(n_estimators=2).fit(NUMBERS.to_numpy(), AMOUNTS > 0)
    for method in ("predict", "predict_proba"):
        lazy, expected = hb.dask.predict(model, matrix, method=method), getattr(model, method)(NUMBERS)
        assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
        np.testing.assert_array_equal(lazy.compute(), expected)


@pytest.mark.parametrize(
    ("estimator", "y", "cuts", "message"),
    [
        (hb.BoostingRegressor(max_bins=None), AMOUNTS, [700], "max_bins"),
        (hb.BoostingRegressor(cv=np.arange(1500) % 2), AMOUNTS, [700], "cv must be a number"),
        (hb.TreeRegressor(), AMOUNTS, [700], "TreeRegressor cannot"),
        (hb.BoostingRegressor(), AMOUNTS.mask(X.index == 1234), [700], "in row 1234 .* is missing"),
        (hb.ForestClassifier(), AMOUNTS, [700], "is continuous"),
        (hb.BoostingRegressor(), AMOUNTS, [701], "y must have the same partitions"),
        (hb.BoostingRegressor(), AMOUNTS, [], "y must have the same partitions"),
    ],
)
def test_refusals_name_their_cause(client, estimator, y, cuts, message):
    with pytest.raises((ValueError, TypeError), match=message):
        hb.dask.fit(estimator, partitioned(NUMBERS, [700]), partitioned(y, cuts))


@pytest.mark.parametrize("endless", [hb.BoostingRegressor, hb.ForestRegressor])
def test_ctrl_c_stops_the_workers(client, monkeypatch, endless):
    def interrupt(_bar, stage, done, *_):
        if done > 0:
            raise KeyboardInterrupt

    monkeypatch.setattr(_attempt.ProgressBar, "update", interrupt)
    workers = set(client.nthreads())
    with pytest.raises(KeyboardInterrupt):
        hb.dask.fit(
            endless(n_estimators=100_000, max_depth=8), partitioned(X, UNEVEN), partitioned(AMOUNTS, UNEVEN)
        )
    wait_until(lambda: not any(client.run(lambda dask_worker: len(dask_worker.active_keys)).values()))
    assert set(client.nthreads()) == workers


def test_two_fits_at_once_do_not_wait_for_each_other(client):
    with concurrent.futures.ThreadPoolExecutor(2) as threads:
        fits = [
            threads.submit(fit_both, hb.BoostingRegressor(n_estimators=n), NUMBERS, AMOUNTS) for n in (3, 4)
        ]
        for spread, local in (fit.result() for fit in fits):
            assert model_file(spread) == model_file(local)


def test_paused_workers_are_an_error(client, monkeypatch):
    def set_status(name, dask_worker):
        dask_worker.status = distributed.core.Status[name]

    monkeypatch.setattr(_attempt, "PATIENCE_SECONDS", 0.5)
    client.run(set_status, "paused")
    try:
        with pytest.raises(RuntimeError, match="paused for lack of memory"):
            fit_both(hb.BoostingRegressor(n_estimators=1), NUMBERS, AMOUNTS)
    finally:
        client.run(set_status, "running")


def die_at_sum(count):
    """Makes this worker kill its own process in the middle of its next fit."""
    usual = _channel.Channel.sum

    def sum_or_die(channel, values):
        if channel.sums == count:
            os.kill(os.getpid(), signal.SIGKILL)
        usual(channel, values)

    _channel.Channel.sum = sum_or_die


def test_boosting_resumes_after_a_worker_is_killed(client, caplog):
    victim = min(client.nthreads())
    client.run(die_at_sum, 150, workers=[victim])
    with caplog.at_level(logging.INFO, "hornbeam.dask"):
        estimator = hb.BoostingClassifier(n_estimators=12, max_depth=3, subsample=0.7)
        spread, local = fit_both(estimator, X, LABELS, WEIGHTS, range(250, 1500, 250))
    assert "A worker was lost. Resuming." in caplog.messages
    assert victim not in client.nthreads()
    assert model_file(spread) == model_file(local)


def test_losing_scattered_rows_is_an_error(client):
    client.wait_for_workers(3, timeout=120)
    victim = min(client.nthreads())
    held = [client.scatter(NUMBERS, workers=[victim], hash=False) for _ in range(6)]
    table = dd.from_delayed(held, meta=NUMBERS.iloc[:0], verify_meta=False)
    client.run(die_at_sum, 5, workers=[victim])
    with pytest.raises(RuntimeError, match="cannot be computed again"):
        hb.dask.fit(hb.BoostingRegressor(n_estimators=2), table[["a", "b"]], table.c)


def die_if_first_to_grow_trees(marker):
    usual = _tasks.whole_dataset

    def read_or_die(*arguments):
        with contextlib.suppress(FileExistsError):
            marker.touch(exist_ok=False)
            os.kill(os.getpid(), signal.SIGKILL)
        return usual(*arguments)

    _tasks.whole_dataset = read_or_die


def test_a_forest_is_the_same_after_a_worker_is_killed(client, tmp_path):
    client.wait_for_workers(3, timeout=120)
    client.run(die_if_first_to_grow_trees, tmp_path / "killed")
    spread, local = fit_both(hb.ForestRegressor(n_estimators=6), X, AMOUNTS)
    assert (tmp_path / "killed").exists()
    assert model_file(spread) == model_file(local)


def test_importing_hornbeam_does_not_import_dask():
    code = "import sys, hornbeam; sys.exit('dask' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, timeout=120)
