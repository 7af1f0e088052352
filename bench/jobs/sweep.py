"""Every way of training, one change at a time: of a setting, or of the kind of table."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.sparse import issparse

from harness import Job, Rows, Table, Trial, generate, generate_sparse, only_generated

from . import boosting, forest, tree

ROWS, COLUMNS = 12_000, 18
TREES = 8
ROUNDS = 40

Maker = Callable[[], Table]


def made(rows: int = ROWS, columns: int = COLUMNS, classes: int = 2, **kind) -> Maker:
    return partial(generate, rows, columns, classes, test_rows=8_000, **kind)


def fitted_with(make: Maker, **settings) -> Maker:
    return lambda: replace(make(), settings=settings)


def changed(make: Maker, change: Callable[[Rows], Rows]) -> Maker:
    return lambda: replace(table := make(), train=change(table.train), test=change(table.test))


def as_counts(rows: Rows) -> Rows:
    return replace(rows, y=np.random.default_rng(0).poisson(np.exp(rows.y / 2)).astype(float))


def in_order(rows: Rows) -> Rows:
    """Like a log: the rows ascend in their first column, and half of the others drift along with it."""
    rows = rows.take(np.argsort(rows.X["x0"].to_numpy()))
    drifting = {name: np.sort(rows.X[name]) for name in rows.X.columns[COLUMNS // 2 :]}
    return replace(rows, X=rows.X.assign(**drifting))


NUMBERS = made(classes=0)
COUNTS = changed(NUMBERS, as_counts)
AMOUNTS = changed(NUMBERS, lambda rows: replace(rows, y=np.exp(rows.y / 2)))
KINDS_OF_TABLE = {
    "100 rows": made(100, 8),
    "row weights": made(weighted=True),
    "row weights, regression": made(classes=0, weighted=True),
    "class weights": fitted_with(made(classes=4), class_weight="balanced"),
    "60 classes": made(6_000, 12, 60),
    "1,500 levels": made(levels=(1_500, 400, 60)),
    "12 levels, 5 classes": made(columns=8, classes=5, levels=(12, 11, 10, 9)),
    "missing": made(missing=0.2),
    "wide": made(400, 3_000),
    "sparse": partial(generate_sparse, 6_000, 4_000, 30),
    "sorted": changed(made(), in_order),
    "mostly zeros": made(columns=60, zeros=0.95),
}
EXACT_CASES = KINDS_OF_TABLE | {
    "sparse, 20 classes": partial(generate_sparse, 4_000, 3_000, 30, 20),
    "entropy": fitted_with(made(), criterion="entropy"),
    "entropy, 8 classes": fitted_with(made(classes=8), criterion="entropy"),
    "error rate": fitted_with(made(), criterion="misclassification"),
    "absolute error": fitted_with(made(6_000, classes=0), criterion="absolute_error"),
    "absolute error, levels": fitted_with(made(6_000, 8, 0, levels=(12, 7, 40)), criterion="absolute_error"),
    "Poisson": fitted_with(COUNTS, criterion="poisson"),
    "depth 4": fitted_with(made(5 * ROWS), max_depth=4),
    "40 leaves": fitted_with(made(3 * ROWS), max_leaf_nodes=40),
}
TREE_CASES = EXACT_CASES | {
    "pruned at a given cost": fitted_with(made(), prune="cv", ccp_alpha=1e-3),
    "reduced-error pruning": fitted_with(made(), prune="reduced_error"),
    "pessimistic pruning": fitted_with(made(), prune="pessimistic"),
    "early stopping": fitted_with(made(), prune="early_stop"),
}
FOREST_CASES = EXACT_CASES | {"bagging": fitted_with(made(), max_features=None)}
BOOSTING_CASES = KINDS_OF_TABLE | {
    "absolute error": fitted_with(NUMBERS, loss="absolute_error"),
    "Huber": fitted_with(NUMBERS, loss="huber", huber_delta=1.0),
    "quantile": fitted_with(NUMBERS, loss="quantile", quantile=0.8),
    "Poisson": fitted_with(COUNTS, loss="poisson"),
    "gamma": fitted_with(AMOUNTS, loss="gamma"),
    "Tweedie": fitted_with(COUNTS, loss="tweedie", tweedie_power=1.4),
    "monotone": fitted_with(NUMBERS, monotonic_cst={0: 1, 1: -1}),
    "sampled": fitted_with(made(), subsample=0.5, max_features=0.5),
    "depth 4": fitted_with(made(), max_depth=4),
    "exact": fitted_with(made(), max_bins=None),
}


def for_peers(trial: Trial) -> dict:
    """No peer splits on the error rate, so Gini stands in for it."""
    return {
        name: v for name, v in trial.table.settings.items() if name != "prune" and v != "misclassification"
    }


def hornbeam_tree(trial: Trial) -> None:
    tree.hornbeam_tree(trial, **{"prune": "none"} | trial.table.settings)


def scikit_learn_tree(trial: Trial) -> None:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    table = trial.table
    estimator = partial(DecisionTreeClassifier if table.classes else DecisionTreeRegressor, random_state=0)
    tree.fit_and_score(
        trial, partial(estimator, **for_peers(trial)), table.train.matrix(), table.test.matrix()
    )


def hornbeam_forest(trial: Trial) -> None:
    import hornbeam as hb

    X, X_test = trial.table.train.native(), trial.table.test.native()
    settings = {"n_estimators": TREES} | trial.table.settings
    forest.fit_and_score(trial, hb.ForestClassifier, hb.ForestRegressor, X, X_test, **settings)


def scikit_learn_forest(trial: Trial) -> None:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    X, X_test = trial.table.train.matrix(), trial.table.test.matrix()
    settings = {"n_estimators": TREES} | for_peers(trial)
    forest.fit_and_score(trial, RandomForestClassifier, RandomForestRegressor, X, X_test, **settings)


def onedal_forest(trial: Trial) -> None:
    if "criterion" in trial.table.settings or issparse(trial.table.train.X):
        trial.skip("it has one criterion, and takes no sparse table")
    forest.onedal(trial, n_estimators=TREES, **trial.table.settings)


def hornbeam_boosting(trial: Trial) -> None:
    import hornbeam as hb

    warnings.simplefilter("ignore", hb.HornbeamWarning)  # of the test rows' unseen levels
    estimator = hb.BoostingClassifier if trial.table.classes else hb.BoostingRegressor
    settings = {"max_leaf_nodes": 31, "min_samples_leaf": 20, "l2_regularization": 1.0} | trial.table.settings
    common = {"n_estimators": ROUNDS, "learning_rate": 0.1, "n_jobs": trial.threads, "verbose": False}
    boosting.fit_and_score(trial, partial(estimator, **common, **settings))


def lightgbm(trial: Trial) -> None:
    import lightgbm as lgb

    names = {
        "loss": "objective",
        "quantile": "alpha",
        "huber_delta": "alpha",
        "tweedie_power": "tweedie_variance_power",
        "max_features": "feature_fraction_bynode",
    }
    settings = {names.get(name, name): value for name, value in trial.table.settings.items()}
    if "max_bins" in settings:
        trial.skip("it has no exact search")
    if directions := settings.pop("monotonic_cst", None):
        settings["monotone_constraints"] = [directions.get(i, 0) for i in range(trial.table.shape[1])]
    if settings.get("objective") == "absolute_error":
        settings["objective"] = "l1"
    estimator = lgb.LGBMClassifier if trial.table.classes else lgb.LGBMRegressor
    common = {"n_estimators": ROUNDS, "reg_lambda": 1.0, "subsample_freq": 1, "n_jobs": trial.threads}
    boosting.fit_and_score(trial, partial(estimator, verbose=-1, **common, **settings))


def xgboost_exact(trial: Trial) -> None:
    if "max_bins" not in trial.table.settings:
        trial.skip("it stands in for LightGBM in the exact search only")
    import xgboost as xgb

    settings = {"tree_method": "exact", "max_depth": 5, "learning_rate": 0.1, "n_jobs": trial.threads}
    boosting.fit_and_score(trial, partial(xgb.XGBClassifier, n_estimators=ROUNDS, **settings))


def job(name: str, title: str, ours, peers, cases: dict[str, Maker]) -> Job:
    return Job(f"sweep-{name}", title, ours, peers, (3, 1), generated=cases, prepare=only_generated)


JOBS = [
    job(
        "tree",
        "One tree, fully grown unless the case says otherwise. scikit-learn gets categories as codes, and "
        "Gini in place of the error rate. It prunes only at a given cost, and is spared the other pruning.",
        hornbeam_tree,
        {"scikit-learn": scikit_learn_tree},
        TREE_CASES,
    ),
    job(
        "forest",
        f"A forest of {TREES} trees, with the features a split of the job `forest`. The peers get "
        "categories as codes, and Gini in place of the error rate; oneDAL gets medians for missing values.",
        hornbeam_forest,
        {"oneDAL": onedal_forest, "scikit-learn": scikit_learn_forest},
        FOREST_CASES,
    ),
    job(
        "boosting",
        f"{ROUNDS} boosted trees of 31 leaves, with LightGBM's defaults and an L2 penalty of 1. "
        "XGBoost's exact trees have five levels.",
        hornbeam_boosting,
        {"LightGBM": lightgbm, "XGBoost": xgboost_exact},
        BOOSTING_CASES,
    ),
]
