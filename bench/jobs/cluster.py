"""Boosting on a Dask cluster of two worker processes, which already hold the table."""

import contextlib
import importlib
import logging
import time
from functools import partial

import numpy as np

from harness import Job, Limit, Trial
from harness.tables import generate
from harness.trial import Timing

ROUNDS = 50
LEAVES = 63
RATE = 0.1
BINS = 255
LEAF_ROWS = 20
L2 = 1.0
WORKERS = 2
PARTITIONS = 8
SECONDS = "seconds"
ALONE = "our two threads"


@contextlib.contextmanager
def spread_rows(trial: Trial, library: str):
    """X and y, divided evenly among the workers of a new cluster that has imported the library."""
    import dask.dataframe as dd
    from distributed import Client, LocalCluster, wait

    table = trial.table.train.X.assign(target=trial.table.train.y)
    edges = np.linspace(0, len(table), PARTITIONS + 1, dtype=int)
    addresses = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=WORKERS, threads_per_worker=1, memory_limit=0, **addresses) as cluster,
        Client(cluster) as client,
    ):
        client.run(lambda: importlib.import_module(library).__name__)
        workers = list(client.nthreads())
        pieces = [table.iloc[edges[i] : edges[i + 1]] for i in range(PARTITIONS)]

        def place(select):
            homes = (workers[i % WORKERS] for i in range(PARTITIONS))
            futures = [
                client.scatter(select(p), workers=[at], hash=False)
                for p, at in zip(pieces, homes, strict=True)
            ]
            wait(futures)
            return dd.from_delayed(futures, meta=select(table.iloc[:0]), verify_meta=False)

        yield client, place(lambda rows: rows.drop(columns="target")), place(lambda rows: rows["target"])


def time_fit(trial: Trial, fit):
    """Without peak memory, since the work is done in other processes."""
    models, seconds = [], []

    def turn() -> Timing:
        start = time.perf_counter()
        models[:] = [fit()]
        seconds.append(time.perf_counter() - start)
        return Timing(seconds[-1])

    trial.time_elsewhere(turn)
    trial.figure(SECONDS, float(np.median(seconds)))
    return models[0]


def our_estimator(**more):
    import hornbeam as hb

    return hb.BoostingClassifier(
        n_estimators=ROUNDS,
        learning_rate=RATE,
        max_leaf_nodes=LEAVES,
        max_bins=BINS,
        min_samples_leaf=LEAF_ROWS,
        l2_regularization=L2,
        verbose=False,
        **more,
    )


def hornbeam(trial: Trial) -> None:
    import hornbeam.dask

    def note_traffic(record: logging.LogRecord) -> bool:
        sums, size = record.args
        trial.figure("sums a tree", sums / ROUNDS)
        trial.figure("MB a tree", size / ROUNDS / 1e6)
        return False

    log = logging.getLogger("hornbeam.dask")
    log.setLevel(logging.INFO)
    log.addFilter(lambda record: record.levelno > logging.INFO or note_traffic(record))
    with spread_rows(trial, "hornbeam.dask") as (_, X, y):
        trial.score_model(
            time_fit(trial, lambda: hornbeam.dask.fit(our_estimator(), X, y)), trial.table.test.X
        )


def alone(trial: Trial) -> None:
    rows = trial.table.train
    trial.score_model(
        time_fit(trial, lambda: our_estimator(n_jobs=WORKERS).fit(rows.X, rows.y)), trial.table.test.X
    )


def xgboost(trial: Trial) -> None:
    import xgboost as xgb
    from xgboost import dask as dxgb

    settings = {
        "objective": "binary:logistic",
        "learning_rate": RATE,
        "grow_policy": "lossguide",
        "max_leaves": LEAVES,
        "max_depth": 0,
        "max_bin": BINS,
        "reg_lambda": L2,
    }
    tracker = xgb.collective.Config(tracker_host_ip="127.0.0.1")
    with spread_rows(trial, "xgboost.dask") as (client, X, y):

        def fit():
            rows = dxgb.DaskQuantileDMatrix(client, X, y, max_bin=BINS, enable_categorical=True)
            return dxgb.train(client, settings, rows, ROUNDS, coll_cfg=tracker)["booster"]

        chance = time_fit(trial, fit).inplace_predict(trial.table.test.X)
    trial.score(np.column_stack([1 - chance, chance]))


def lightgbm(trial: Trial) -> None:
    import lightgbm as lgb

    estimator = partial(
        lgb.DaskLGBMClassifier,
        n_estimators=ROUNDS,
        learning_rate=RATE,
        num_leaves=LEAVES,
        max_bin=BINS,
        min_child_samples=LEAF_ROWS,
        reg_lambda=L2,
        verbose=-1,
    )
    with spread_rows(trial, "lightgbm.dask") as (_, X, y):
        trial.score_model(time_fit(trial, lambda: estimator().fit(X, y)).to_local(), trial.table.test.X)


JOBS = [
    Job(
        "dask",
        f"{ROUNDS} boosted trees of {LEAVES} leaves, on a Dask cluster of {WORKERS} processes with one "
        "thread each. The workers hold the table beforehand.",
        hornbeam,
        peers={"xgboost.dask": xgboost, "lightgbm.dask": lightgbm},
        beside={ALONE: alone},
        target=(2, 2),
        limits=[Limit(SECONDS, ALONE, 1.5)],
        generated={"five million": partial(generate, 5_000_000, 20)},
        prepare=lambda table: table if table.classes == 2 and table.shape[0] >= 1_000_000 else None,
    )
]
