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
    fitted = [row for row in comparison.table if row["model"] in comparison.models]
    trial.score_model(
        comparison.models[min(fitted, key=lambda row: row["loss"])["model"]], table.test.native()
    )


def catboost(trial: Trial) -> None:
    from catboost import CatBoostClassifier, CatBoostRegressor

    table = trial.table
    X, X_test = (
        rows.X.assign(**{name: rows.X[name].cat.codes for name in rows.categories})
        for rows in (table.train, table.test)
    )
    estimator = CatBoostClassifier if table.classes else CatBoostRegressor
    settings = {"thread_count": trial.threads, "verbose": False, "allow_writing_files": False}
    model = trial.time(
        lambda: estimator(**settings).fit(
            X, table.train.y, cat_features=table.train.categories, sample_weight=table.train.weight
        )
    )
    trial.score_model(model, X_test)


JOBS = [
    Job(
        "compare",
        "All of `compare` (six models on five folds, then the refits) against one CatBoost fit, both at "
        "their defaults, on at most 100,000 cells. Our loss is that of the model that it picks.",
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
