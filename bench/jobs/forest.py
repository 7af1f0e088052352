"""A random forest of fully grown trees."""

import math
import pickle
from functools import partial

import numpy as np

from harness import PEAK_MEMORY, Job, Limit, Table, Trial

CLASS_LOSS = "Brier score"
FILE_SIZE = "file MB"
LONG = 60_000  # rows


def tree_count(trial: Trial) -> int:
    if trial.full:
        return 100
    return 12 if trial.table.shape[0] > LONG else 40


def features_per_split(table: Table) -> int:
    columns = table.shape[1]
    return math.isqrt(columns) if table.classes else max(1, columns // 3)


def skip_if_long(trial: Trial) -> None:
    if trial.table.shape[0] > LONG and not trial.full:
        trial.skip("long table; run with --full")


def fit_and_score(trial: Trial, classifier, regressor, X, X_test, **settings):
    table = trial.table
    estimator = classifier if table.classes else regressor
    defaults = {
        "n_estimators": tree_count(trial),
        "max_features": features_per_split(table),
        "min_samples_leaf": 1,
        "n_jobs": trial.threads,
        "random_state": 0,
        "verbose": False,
    }
    settings = defaults | settings
    model = trial.time(lambda: estimator(**settings).fit(X, table.train.y, sample_weight=table.train.weight))
    trial.score_model(model, X_test, CLASS_LOSS)
    return model


def hornbeam(trial: Trial, **settings) -> None:
    import hornbeam as hb

    X, X_test = trial.table.train.native(), trial.table.test.native()
    path = trial.folder / "forest.hb"
    fit_and_score(trial, hb.ForestClassifier, hb.ForestRegressor, X, X_test, **settings).save(path)
    trial.figure(FILE_SIZE, path.stat().st_size / 1e6)


def scikit_learn(trial: Trial, **settings) -> None:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    if trial.table.train.weight is None and not settings:  # otherwise oneDAL cannot stand in for it
        skip_if_long(trial)
    X, X_test = trial.table.train.matrix(), trial.table.test.matrix()
    model = fit_and_score(trial, RandomForestClassifier, RandomForestRegressor, X, X_test, **settings)
    trial.figure(FILE_SIZE, len(pickle.dumps(model)) / 1e6)


def onedal(trial: Trial, **settings) -> None:
    from sklearnex.ensemble import RandomForestClassifier, RandomForestRegressor

    if trial.table.train.weight is not None:
        trial.skip("it does not bootstrap weighted rows")
    # Given a missing value, it would hand the work to scikit-learn.
    X, X_test = trial.table.train.matrix(), trial.table.test.matrix()
    medians = np.nanmedian(X, axis=0)
    X, X_test = (np.where(np.isnan(cells), medians, cells) for cells in (X, X_test))
    model = fit_and_score(trial, RandomForestClassifier, RandomForestRegressor, X, X_test, **settings)
    if not hasattr(model, "_onedal_estimator"):
        trial.skip("it handed the work to scikit-learn")


def ydf(trial: Trial, **settings) -> None:
    skip_if_long(trial)
    import ydf

    table = trial.table
    train, test = (
        rows.X.astype(dict.fromkeys(rows.categories, object)) for rows in (table.train, table.test)
    )
    train["y"] = table.train.y
    if table.train.weight is not None:
        train["weight"] = table.train.weight
    ydf.verbose(0)
    learner = ydf.RandomForestLearner(
        label="y",
        weights=None if table.train.weight is None else "weight",
        task=ydf.Task.CLASSIFICATION if table.classes else ydf.Task.REGRESSION,
        num_candidate_attributes=features_per_split(table),
        max_depth=-1,
        min_examples=1,
        winner_take_all=False,
        compute_oob_performances=False,
        num_threads=trial.threads,
        **{"num_trees": tree_count(trial)} | settings,
    )
    model = trial.time(lambda: learner.train(train))
    predictions = model.predict(test)
    if table.classes:
        by_class = predictions if table.classes > 2 else np.column_stack([1 - predictions, predictions])
        predictions = by_class[:, np.argsort([int(label) for label in model.label_classes()])]
    trial.score(predictions, CLASS_LOSS)


JOBS = [
    Job(
        "forest",
        "A forest of 40 fully grown trees (12 above 60,000 rows), on at most six million cells, with √p "
        "features a split for classes and p/3 for regression. oneDAL bins its features, and gets medians for "
        "missing values; it and scikit-learn get categories as codes.",
        hornbeam,
        peers={"oneDAL": onedal, "scikit-learn": scikit_learn, "YDF": ydf},
        target=(3, 2),
        prepare=Table.without_exposure,
        max_cells=6_000_000,
    ),
    Job(
        "forest-memory",
        "The same forest with scikit-learn's default of 100 trees, on at most 100,000 rows, for its peak "
        "memory and the size of its file.",
        partial(hornbeam, n_estimators=100),
        peers={"scikit-learn": partial(scikit_learn, n_estimators=100)},
        target=None,
        limits=[Limit(PEAK_MEMORY, "scikit-learn", 0.5), Limit(FILE_SIZE, "scikit-learn", 0.2)],
        prepare=lambda table: table.without_exposure().capped(100_000 * table.shape[1]),
    ),
]
