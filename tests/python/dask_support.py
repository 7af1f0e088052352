"""Clusters and tables for the tests of hornbeam.dask."""

import contextlib
import itertools

import dask
import dask.dataframe as dd
import distributed
import numpy as np
import pandas as pd

from hornbeam import _core


@contextlib.contextmanager
def local_client(workers, memory_limit=0):
    """Separate processes on the loopback address."""
    with (
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=memory_limit,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            worker_dashboard_address="127.0.0.1:0",
        ) as cluster,
        distributed.Client(cluster, timeout=60) as client,
    ):
        yield client


def model_file(estimator):
    return _core.model_to_bytes(estimator._complete_model(), (1, False))


def mixed_table(rows=1500):
    """X, labels, numbers and weights. Only the last rows have one class, one level and any `late`."""
    rng = np.random.default_rng(rows)
    X = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["a", "b", "c"])
    signal = X.a + X.b * X.c + rng.normal(size=rows) / 2
    X["b"] = X.b.mask(rng.random(rows) < 0.1).astype("float32")
    X["town"] = np.where(signal > 1, "Leeds", rng.choice(["York", "york", "Hull", "Bath"], rows))
    X.loc[rows - 30 :, "town"] = "Ely"
    X["band"] = pd.Categorical(rng.choice(["low", "high", None], rows), ["unused", "low", "high"])
    X["late"] = X.a.where(X.index > rows - 100)
    X["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D")
    # The first rows' digits would pass for numbers, and the first rows' dates for month first.
    X["rooms"] = np.where(X.index < rows // 2, rng.integers(1, 4, rows).astype(str), "many")
    X["sold"] = np.where(X.index < rows - 50, "01/02/2021", "25/02/2021")
    X["customer_id"] = np.arange(rows)
    X["region_id"] = np.arange(rows) % (rows // 2)  # an id in any half of the table, but not in the whole
    X["reference"] = [f"r{row}x" for row in range(rows)]
    labels = pd.Series(np.where(signal > 0, "yes", "no"), name="label")
    labels[rows - 20 :] = "rare"
    return X, labels, signal.rename("amount"), pd.Series(rng.uniform(0.2, 3, rows))


def partitioned(table, cuts):
    """A Dask collection whose partitions end at these rows."""
    edges = [0, *cuts, len(table)]
    pieces = [dask.delayed(table.iloc[begin:end], traverse=False) for begin, end in itertools.pairwise(edges)]
    return dd.from_delayed(pieces, meta=table.iloc[:0], verify_meta=False)
