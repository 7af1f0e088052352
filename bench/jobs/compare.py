"""The whole comparison of six models, against one fit of the most accurate peer."""

from functools import partial

from harness import Job, Table, Trial, generate

ROWS, COLUMNS = 5_000, 20


def hornbeam(trial: Trial) -> None:
    import hornbeam as hb

    table = trial.table
    X, task = table.train.native(), "classification" if table.classes else "regression"
    comparison = trial.time(
        lambda: hb.compare(
            X, table.train.y, table.train.weight, task=task, n_jobs=trial.threads, verbose=False
        )
    )
    trial.figure("best cross-validated loss", min(row["loss"] for row in comparison.table))


def catboost(trial: Trial) -> None:
    from catboost import CatBoostClassifier, CatBoostRegressor

    table = trial.table
    X = table.train.X.assign(**{name: table.train.X[name].cat.codes for name in table.train.categories})
    estimator = CatBoostClassifier if table.classes else CatBoostRegressor
    settings = {"thread_count": trial.threads, "verbose": False, "allow_writing_files": False}
    trial.time(
        lambda: estimator(**settings).fit(
            X, table.train.y, cat_features=table.train.categories, sample_weight=table.train.weight
        )
    )


JOBS = [
    Job(
        "compare",
        "All of `compare` (six models on five folds, then the refits) against one CatBoost fit, both at "
        "their defaults, on at most 100,000 cells. Only times are compared.",
        hornbeam,
        peers={"CatBoost": catboost},
        target=(1, 1),
        generated={
            "two classes": partial(generate, ROWS, COLUMNS),
            "regression": partial(generate, ROWS, COLUMNS, 0),
            "five classes": partial(generate, ROWS, COLUMNS, 5),
            "mixed": partial(generate, ROWS, COLUMNS, levels=(4, 12, 40), few_valued=6, missing=0.05),
        },
        prepare=Table.without_exposure,
        max_cells=ROWS * COLUMNS,
    )
]
