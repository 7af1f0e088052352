"""The fitted models that the scoring and SHAP jobs share, and the batches that they are given."""

import math
from functools import partial

import numpy as np
import pandas as pd

from harness import Table, Trial
from harness.tables import generate

TREES = 100
LEAVES = 63
RATE = 0.1
FOREST_TREES = 50
TRAINING_CELLS = 600_000
MOST_CELLS = 30_000_000  # in a batch

TABLES = {
    "numbers": partial(generate, 20_000, 28),
    "wide": partial(generate, 3_000, 200),
    "classes": partial(generate, 20_000, 20, 10, few_valued=10),
    "mixed": partial(generate, 20_000, 20, 0, few_valued=6, levels=(3, 8, 30, 100), missing=0.05),
    "levels": partial(generate, 40_000, 10, 0, levels=(5000, 1000, 300, 40)),
}


def prepare(table: Table) -> Table:
    return table.without_exposure()


def batch(X: pd.DataFrame | np.ndarray, rows: int) -> pd.DataFrame | np.ndarray:
    """So many of the test rows, repeated as far as needed."""
    chosen = np.arange(min(rows, MOST_CELLS // X.shape[1])) % len(X)
    return X[chosen] if isinstance(X, np.ndarray) else X.iloc[chosen].reset_index(drop=True)


def rounds(table: Table) -> int:
    return math.ceil(TREES / table.classes) if table.classes > 2 else TREES


def _fitted(trial: Trial, name: str, estimator, X):
    train = trial.table.train
    return trial.kept(name, lambda: estimator.fit(X, train.y, sample_weight=train.weight))


def hornbeam_boosting(trial: Trial):
    import hornbeam as hb

    estimator = (hb.BoostingClassifier if trial.table.classes else hb.BoostingRegressor)(
        n_estimators=rounds(trial.table),
        max_leaf_nodes=LEAVES,
        learning_rate=RATE,
        min_samples_leaf=20,
        l2_regularization=1,
        subsample=1,
        max_features=1.0,
        n_jobs=trial.threads,
        verbose=False,
    )
    return _fitted(trial, "hornbeam boosting", estimator, trial.table.train.native())


def lightgbm(trial: Trial):
    import lightgbm as lgb

    estimator = (lgb.LGBMClassifier if trial.table.classes else lgb.LGBMRegressor)(
        n_estimators=rounds(trial.table),
        num_leaves=LEAVES,
        learning_rate=RATE,
        reg_lambda=1,
        n_jobs=trial.threads,
        verbose=-1,
    )
    return _fitted(trial, "lightgbm", estimator, trial.table.train.native()).booster_


def xgboost(trial: Trial):
    import xgboost as xgb

    estimator = (xgb.XGBClassifier if trial.table.classes else xgb.XGBRegressor)(
        n_estimators=rounds(trial.table),
        max_leaves=LEAVES,
        max_depth=0,
        grow_policy="lossguide",
        learning_rate=RATE,
        enable_categorical=True,
        n_jobs=trial.threads,
    )
    return _fitted(trial, "xgboost", estimator, trial.table.train.native()).get_booster()


def forest(trial: Trial, name: str, classifier, regressor, X):
    table, columns = trial.table, trial.table.shape[1]
    estimator = (classifier if table.classes else regressor)(
        n_estimators=FOREST_TREES,
        max_features=math.isqrt(columns) if table.classes else max(1, columns // 3),
        min_samples_leaf=1,
        n_jobs=trial.threads,
        random_state=0,
    )
    # oneDAL does not bootstrap weighted rows, so no forest is given weights.
    return trial.kept(name, lambda: estimator.fit(X, table.train.y))
