"""Accuracy with no settings at all. These jobs are for real tables: see gather_tables.py."""

import shutil
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from harness import Job, Table, Timing, Trial
from harness.losses import held_out_loss
from harness.tables import Rows

SMALL = 2_000  # rows
FOLDS = 3
# The forests' peers take minutes on longer tables.
FOREST_ROWS = 3_000
# A forest gives some probabilities of 0, whose log loss is infinite.
FOREST_LOSS = "Brier score"


def splits(trial: Trial, most_rows: int | None = None) -> list[Table]:
    """A fifth of a small table is too few rows to judge by, so there every row is held out once."""
    table = trial.table
    train, test = table.train, table.test
    if len(train.y) + len(test.y) > SMALL:
        return [table if trial.full else replace(table, train=train.take(slice(most_rows)))]
    rows = Rows(pd.concat([train.X, test.X]), np.concatenate([train.y, test.y]))
    fold = np.arange(len(rows.y)) % FOLDS
    return [replace(table, train=rows.take(fold != i), test=rows.take(fold == i)) for i in range(FOLDS)]


def record(trial: Trial, tables: list[Table], predictions: list[np.ndarray], class_loss: str) -> None:
    names, losses = zip(*map(held_out_loss, tables, predictions, [class_loss] * len(tables)), strict=True)
    trial.findings.metric, trial.findings.loss = names[0], statistics.mean(losses)
    trial.figure("training rows", len(tables[0].train.y))


def fit_and_score(trial: Trial, tables: list[Table], make_model, form: Callable, class_loss: str) -> None:
    """`form` turns rows into what the model takes."""
    inputs = [(form(table.train), table.train.y) for table in tables]
    models = trial.time(lambda: [make_model().fit(X, y) for X, y in inputs])
    method = "predict_proba" if trial.table.classes else "predict"
    predictions = [getattr(m, method)(form(table.test)) for m, table in zip(models, tables, strict=True)]
    record(trial, tables, predictions, class_loss)


def hornbeam_boosting(trial: Trial) -> None:
    import hornbeam as hb

    estimator = hb.BoostingClassifier if trial.table.classes else hb.BoostingRegressor
    make_model = partial(estimator, n_jobs=trial.threads, verbose=False)
    fit_and_score(trial, splits(trial), make_model, Rows.native, "log loss")


def catboost(trial: Trial) -> None:
    import catboost as cb

    categories = trial.table.train.categories
    make_model = partial(
        cb.CatBoostClassifier if trial.table.classes else cb.CatBoostRegressor,
        cat_features=categories,
        thread_count=trial.threads,
        verbose=False,
        allow_writing_files=False,
    )

    def with_codes(rows: Rows) -> pd.DataFrame:
        # It refuses a missing level, which has the code -1 here.
        return rows.X.assign(**{name: rows.X[name].cat.codes for name in categories})

    fit_and_score(trial, splits(trial), make_model, with_codes, "log loss")


def hornbeam_forest(trial: Trial) -> None:
    import hornbeam as hb

    estimator = hb.ForestClassifier if trial.table.classes else hb.ForestRegressor
    make_model = partial(estimator, n_jobs=trial.threads, verbose=False)
    fit_and_score(trial, splits(trial, FOREST_ROWS), make_model, Rows.native, FOREST_LOSS)


def scikit_learn(trial: Trial) -> None:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    estimator = RandomForestClassifier if trial.table.classes else RandomForestRegressor
    make_model = partial(estimator, n_jobs=trial.threads, random_state=0)
    fit_and_score(trial, splits(trial, FOREST_ROWS), make_model, Rows.matrix, FOREST_LOSS)


def ranger(trial: Trial) -> None:
    if not shutil.which("Rscript"):
        trial.skip("R is not installed")
    tables = splits(trial, FOREST_ROWS)
    stems = [trial.folder / f"split{i}" for i in range(len(tables))]
    for stem, table in zip(stems, tables, strict=True):
        medians = np.nanmedian(table.train.matrix(), axis=0)
        for suffix, rows in ((".train", table.train), (".test", table.test)):
            cells = rows.matrix()
            filled = np.where(np.isnan(cells), medians, cells)
            np.column_stack([rows.y, filled]).tofile(stem.with_suffix(suffix))
    sizes = map(str, (trial.table.shape[1], trial.table.classes, trial.threads))
    command = ["Rscript", Path(__file__).with_name("ranger.R"), *sizes, *stems]

    def run() -> Timing:
        if not (seconds := subprocess.check_output(command, text=True)):
            trial.skip("ranger is not installed")
        return Timing(float(seconds))

    trial.time_elsewhere(run)
    width = max(1, trial.table.classes)
    predictions = [np.fromfile(stem.with_suffix(".predictions")).reshape(-1, width) for stem in stems]
    record(trial, tables, predictions, FOREST_LOSS)


def without_counts(table: Table) -> Table | None:
    """No peer takes an exposure without settings."""
    return table if table.train.exposure is None else None


ON_SMALL_TABLES = f"Up to {SMALL:,} rows, a loss is the mean over {FOLDS} folds, and a time their sum."

JOBS = [
    Job(
        "default-boosting",
        f"Boosting with no settings. CatBoost is told which columns are categories. {ON_SMALL_TABLES}",
        hornbeam_boosting,
        peers={"CatBoost": catboost},
        target=(8, 1),
        loss_target=0.98,
        generated={},
        prepare=without_counts,
    ),
    Job(
        "default-forest",
        f"A forest with no settings, on at most {FOREST_ROWS:,} training rows. The peers get categories as "
        "codes, which is ranger's own default. ranger gets medians for missing values, and is asked for "
        f"probabilities. {ON_SMALL_TABLES}",
        hornbeam_forest,
        peers={"scikit-learn": scikit_learn, "ranger": ranger},
        target=None,
        loss_target=1,
        generated={},
        prepare=without_counts,
    ),
]
