"""Scoring fitted models from Python, by each library's quickest call, with conversion included."""

from functools import partial

import numpy as np

from harness import Job, Trial

from . import _scored_models as models

MILLION = 1_000_000
WIDE = 100  # columns


def measure(trial: Trial, rows: int, predict, X, class_loss: str = "log loss") -> None:
    # Scoring the test rows first also lets a library set itself up, as it would have in a running service.
    predictions = np.asarray(predict(X), dtype=np.float64)
    if trial.table.classes and predictions.ndim == 1:
        predictions = np.column_stack([1 - predictions, predictions])
    trial.score(predictions, class_loss)
    batch = models.batch(X, rows if trial.full or not trial.table.path else min(rows, MILLION // 4))
    trial.time(lambda: predict(batch))


def method_of(trial: Trial, model):
    return model.predict_proba if trial.table.classes else model.predict


def skip_if_slow_to_fit(trial: Trial) -> None:
    table = trial.table
    if (table.path or table.classes > 2 or table.shape[1] > WIDE) and not trial.full:
        trial.skip("run with --full")


def hornbeam(rows: int, trial: Trial) -> None:
    measure(trial, rows, method_of(trial, models.hornbeam_boosting(trial)), trial.table.test.native())


def lightgbm(rows: int, trial: Trial) -> None:
    threads = 1 if rows == 1 else trial.threads
    measure(
        trial, rows, partial(models.lightgbm(trial).predict, num_threads=threads), trial.table.test.native()
    )


def xgboost(rows: int, trial: Trial) -> None:
    measure(trial, rows, models.xgboost(trial).inplace_predict, trial.table.test.native())


def daal4py(rows: int, trial: Trial) -> None:
    if trial.table.path and not trial.full:
        trial.skip("run with --full")
    if trial.table.train.categories:
        trial.skip("it takes no categories")
    from daal4py.mb import convert_model

    measure(trial, rows, method_of(trial, convert_model(models.lightgbm(trial))), trial.table.test.matrix())


def catboost(rows: int, trial: Trial) -> None:
    skip_if_slow_to_fit(trial)
    import catboost as cb

    table = trial.table
    X, X_test = (
        part.X.astype(dict.fromkeys(part.categories, object)).fillna(dict.fromkeys(part.categories, ""))
        if part.categories
        else part.matrix()
        for part in (table.train, table.test)
    )
    estimator = (cb.CatBoostClassifier if table.classes else cb.CatBoostRegressor)(
        iterations=models.rounds(table),
        depth=6,
        learning_rate=models.RATE,
        cat_features=table.train.categories,
        thread_count=trial.threads,
        verbose=False,
        allow_writing_files=False,
    )
    model = trial.kept("catboost", lambda: estimator.fit(X, table.train.y, sample_weight=table.train.weight))
    measure(trial, rows, partial(method_of(trial, model), thread_count=trial.threads), X_test)


def ydf(rows: int, trial: Trial) -> None:
    skip_if_slow_to_fit(trial)
    import ydf

    table = trial.table
    X, X_test = (part.X.astype(dict.fromkeys(part.categories, object)) for part in (table.train, table.test))
    ydf.verbose(0)
    learner = ydf.GradientBoostedTreesLearner(
        label="y",
        task=ydf.Task.CLASSIFICATION if table.classes else ydf.Task.REGRESSION,
        num_trees=models.rounds(table),
        max_depth=7,  # its root is at depth 1, so this is up to 64 leaves
        shrinkage=models.RATE,
        validation_ratio=0.0,
        discretize_numerical_columns=True,
        num_threads=trial.threads,
    )
    model = trial.kept("ydf", lambda: learner.train(X.assign(y=table.train.y)))
    measure(trial, rows, partial(model.predict, num_threads=trial.threads), X_test)


def hornbeam_forest(rows: int, trial: Trial) -> None:
    import hornbeam as hb

    table = trial.table
    model = models.forest(
        trial, "hornbeam forest", hb.ForestClassifier, hb.ForestRegressor, table.train.native()
    )
    measure(trial, rows, method_of(trial, model), table.test.native(), "Brier score")


def onedal(rows: int, trial: Trial) -> None:
    from sklearnex.ensemble import RandomForestClassifier, RandomForestRegressor

    # Given a missing value, it would hand the work to scikit-learn.
    X, X_test = trial.table.train.matrix(), trial.table.test.matrix()
    medians = np.nanmedian(X, axis=0)
    X, X_test = (np.where(np.isnan(cells), medians, cells) for cells in (X, X_test))
    model = models.forest(trial, "onedal", RandomForestClassifier, RandomForestRegressor, X)
    if not hasattr(model, "_onedal_estimator"):
        trial.skip("it handed the work to scikit-learn")
    measure(trial, rows, method_of(trial, model), X_test, "Brier score")


def scikit_learn(rows: int, trial: Trial) -> None:
    if not trial.full:
        trial.skip("run with --full")
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    table = trial.table
    model = models.forest(
        trial, "sklearn", RandomForestClassifier, RandomForestRegressor, table.train.matrix()
    )
    measure(trial, rows, method_of(trial, model), table.test.matrix(), "Brier score")


def hornbeam_tree(rows: int, trial: Trial) -> None:
    import hornbeam as hb

    table = trial.table
    tree = (hb.TreeClassifier if table.classes else hb.TreeRegressor)(prune="none", n_jobs=trial.threads)
    model = tree.fit(table.train.native(), table.train.y)
    measure(trial, rows, method_of(trial, model), table.test.native(), "Brier score")


def scikit_learn_tree(rows: int, trial: Trial) -> None:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    table = trial.table
    tree = (DecisionTreeClassifier if table.classes else DecisionTreeRegressor)(random_state=0)
    model = tree.fit(table.train.matrix(), table.train.y)
    measure(trial, rows, method_of(trial, model), table.test.matrix(), "Brier score")


def job(name, title, rows, ours, peers, target, beside=None) -> Job:
    return Job(
        name,
        f"{title} A table with categories is a pandas frame, and any other a NumPy array.",
        partial(ours, rows),
        peers={peer: partial(contender, rows) for peer, contender in peers.items()},
        target=target,
        beside={peer: partial(contender, rows) for peer, contender in (beside or {}).items()},
        generated=models.TABLES,
        prepare=models.prepare,
        max_cells=models.TRAINING_CELLS,
    )


BOOSTED = f"through {models.TREES} boosted trees of {models.LEAVES} leaves, each library's own."
FOREST = f"through a forest of {models.FOREST_TREES} fully grown trees. oneDAL gets codes and medians."
MANY = "A million rows (at most 30 million cells; a quarter million of a real table without --full)"
BOOSTERS = {"XGBoost": xgboost, "LightGBM": lightgbm}
OTHERS = {"CatBoost": catboost, "YDF": ydf, "daal4py": daal4py}
FORESTS = {"oneDAL": onedal, "scikit-learn": scikit_learn}

JOBS = [
    job(
        "score-million",
        f"{MANY} {BOOSTED}",
        MILLION,
        hornbeam,
        BOOSTERS,
        (6, 3),
        OTHERS,
    ),
    job("score-hundred", f"100 rows {BOOSTED}", 100, hornbeam, BOOSTERS, (6, 3), OTHERS),
    job("score-one", f"One row {BOOSTED}", 1, hornbeam, BOOSTERS, (10, 5), OTHERS),
    job(
        "score-forest-million",
        f"{MANY} {FOREST}",
        MILLION,
        hornbeam_forest,
        FORESTS,
        (3, 2),
    ),
    job("score-forest-hundred", f"100 rows {FOREST}", 100, hornbeam_forest, FORESTS, (3, 2)),
    job("score-forest-one", f"One row {FOREST}", 1, hornbeam_forest, FORESTS, (3, 2)),
    job(
        "score-tree",
        f"{MANY} through one fully grown tree.",
        MILLION,
        hornbeam_tree,
        {"scikit-learn": scikit_learn_tree},
        (1, 1),
    ),
]
