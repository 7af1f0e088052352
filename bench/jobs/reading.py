"""Reading a CSV file into columns."""

import gzip
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from harness import PEAK_MEMORY, Job, Limit, Table, Trial
from harness.tables import generate


def rounded(table: Table) -> Table:
    return replace(table, train=replace(table.train, X=table.train.X.round(3)))


def orders() -> Table:
    """An export of a shop's orders: ids, dates, prices, and names that need quotes."""
    table = rounded(generate(300_000, 8, levels=(5, 2000)))
    frame, rng = table.train.X, np.random.default_rng(0)
    seconds = rng.integers(1_500_000_000, 1_700_000_000, len(frame)).astype("datetime64[s]")
    frame = frame.assign(
        x1=frame["x1"].cat.rename_categories(lambda level: f"Smith, {level} & Sons"),
        x2=seconds,
        x3=pd.Series(seconds).dt.date,
        x4=np.arange(len(frame)),
    )
    return replace(table, train=replace(table.train, X=frame))


def quoted() -> Table:
    """Mostly text, which `csv_file` puts in quotes, as R does."""
    table = rounded(generate(200_000, 8, levels=(5, 10, 20, 50, 100, 200)))
    table.train.X.attrs["quoted"] = True
    return table


def keyed() -> Table:
    """A narrow table whose rows each have a key of their own, which makes as many levels as rows."""
    table = rounded(generate(200_000, 6))
    rng = np.random.default_rng(0)
    frame = table.train.X.assign(x0=[rng.bytes(16).hex() for _ in table.train.y])
    return replace(table, train=replace(table.train, X=frame))


def csv_file(trial: Trial) -> Path:
    """A real table's own file without its gzip, or else the training rows written out."""
    path = trial.folder / "table.csv"
    if path.exists():
        return path
    if source := trial.table.path:
        packed = source.read_bytes()
        path.write_bytes(gzip.decompress(packed) if source.suffix == ".gz" else packed)
    else:
        import polars as pl

        frame = pl.from_pandas(trial.table.train.X.assign(y=trial.table.train.y))
        quotes = "non_numeric" if trial.table.train.X.attrs.get("quoted") else "necessary"
        frame.write_csv(path, datetime_format="%Y-%m-%d %H:%M:%S", quote_style=quotes)
    return path


def hornbeam(trial: Trial, file=csv_file) -> None:
    from hornbeam import _core

    path = str(file(trial))
    warnings.simplefilter("ignore")
    trial.time(lambda: _core.read_csv(path, (trial.threads, False)))


def pyarrow(trial: Trial, file=csv_file, **conversion) -> None:
    import pyarrow as pa
    from pyarrow import csv

    pa.set_cpu_count(trial.threads)
    path = file(trial)
    options = csv.ConvertOptions(**conversion)
    table = trial.time(lambda: csv.read_csv(path, convert_options=options))
    trial.figure("table MB", table.nbytes / 1e6)


def polars(trial: Trial, file=csv_file) -> None:
    import polars as pl

    path = file(trial)
    trial.time(
        lambda: pl.read_csv(
            path, try_parse_dates="datetime64[s]" in set(map(str, trial.table.train.X.dtypes))
        )
    )


def own_file(trial: Trial) -> Path:
    return trial.table.path


JOBS = [
    Job(
        "csv",
        "Reading a CSV file, with each column's type inferred. Hornbeam also finds each text column's "
        "levels, which the peers do not; pyarrow is shown beside with its dictionary encoding, which does.",
        hornbeam,
        {"pyarrow": pyarrow, "Polars": polars},
        target=(1, 1),
        beside={"pyarrow, levels": partial(pyarrow, auto_dict_encode=True, auto_dict_max_cardinality=2**30)},
        limits=[Limit(PEAK_MEMORY, "pyarrow", 1)],
        generated={
            "small": lambda: rounded(generate(5_000, 30)),
            "wide": lambda: rounded(generate(2_000, 2_000)),
            "long": lambda: rounded(generate(1_000_000, 10, few_valued=4)),
            "full-precision": partial(generate, 200_000, 12, 0),
            "orders": orders,
            "quoted": quoted,
            "keyed": keyed,
        },
    ),
    Job(
        "csv-gzip",
        "Reading a gzipped CSV file.",
        partial(hornbeam, file=own_file),
        {"pyarrow": partial(pyarrow, file=own_file), "Polars": partial(polars, file=own_file)},
        target=(1, 1),
        generated={},
        prepare=lambda table: table if table.path and table.path.suffix == ".gz" else None,
    ),
]
