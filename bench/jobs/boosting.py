"""Fitting 100 boosted trees, at three sizes of tree."""

import warnings
from functools import partial

import numpy as np

from harness import PEAK_MEMORY, Job, Limit, Trial
from harness.tables import GENERATED

ROUNDS = 100
RATE = 0.1
BINS = 255
LEAF_ROWS = 20
L2 = 1.0
MOST_WORK = 60e6  # cells × trees a round × leaves


def has_counts(trial: Trial) -> bool:
    return trial.table.train.exposure is not None


def fit_and_score(trial: Trial, make_model, X=None, X_test=None) -> None:
    """Peers learn counts as rates weighted by exposure, which is the same Poisson likelihood."""
    table = trial.table
    rows = table.train.as_rates() if has_counts(trial) else table.train
    if X is None:
        X, X_test = table.train.native(), table.test.native()
    model = trial.time(lambda: make_model().fit(X, rows.y, sample_weight=rows.weight))
    if has_counts(trial):
        trial.score(model.predict(X_test) * table.test.exposure)
    else:
        trial.score_model(model, X_test)


def our_estimator(trial: Trial, leaves: int):
    import hornbeam as hb

    warnings.simplefilter("ignore", hb.HornbeamWarning)  # of the test rows' unseen levels
    return partial(
        hb.BoostingClassifier if trial.table.classes else hb.BoostingRegressor,
        n_estimators=ROUNDS,
        learning_rate=RATE,
        max_leaf_nodes=leaves,
        max_bins=BINS,
        min_samples_leaf=LEAF_ROWS,
        l2_regularization=L2,
        n_jobs=trial.threads,
        verbose=False,
    )


def hornbeam(trial: Trial, leaves: int) -> None:
    table = trial.table
    estimator = our_estimator(trial, leaves)
    if not has_counts(trial):
        fit_and_score(trial, estimator)
        return
    X, X_test = (rows.X.assign(exposure=rows.exposure) for rows in (table.train, table.test))
    trial.score_model(trial.time(lambda: estimator(exposure="exposure").fit(X, table.train.y)), X_test)


def in_parts(trial: Trial, parts: int) -> None:
    estimator = our_estimator(trial, 63)
    train = trial.table.train
    pieces = list(zip(np.array_split(train.matrix(), parts), np.array_split(train.y, parts), strict=True))
    trial.time(lambda: [estimator().fit(X, y) for X, y in pieces])


def lightgbm(trial: Trial, leaves: int, quantized: bool = False) -> None:
    import lightgbm as lgb

    estimator = partial(
        lgb.LGBMClassifier if trial.table.classes else lgb.LGBMRegressor,
        objective="poisson" if has_counts(trial) else None,
        n_estimators=ROUNDS,
        learning_rate=RATE,
        num_leaves=leaves,
        max_bin=BINS,
        min_child_samples=LEAF_ROWS,
        reg_lambda=L2,
        use_quantized_grad=quantized,
        n_jobs=trial.threads,
        verbose=-1,
    )
    fit_and_score(trial, estimator)


def skip_if_slow(trial: Trial, leaves: int) -> None:
    """For peers that trail LightGBM on large trees, where they would take most of the run."""
    rows, columns = trial.table.shape
    trees = trial.table.classes if trial.table.classes > 2 else 1
    if leaves > 2 and rows * columns * trees * leaves > MOST_WORK and not trial.full:
        trial.skip("slow; run with --full")


def xgboost(trial: Trial, leaves: int) -> None:
    skip_if_slow(trial, leaves)
    import xgboost as xgb

    estimator = partial(
        xgb.XGBClassifier if trial.table.classes else xgb.XGBRegressor,
        n_estimators=ROUNDS,
        learning_rate=RATE,
        grow_policy="lossguide",
        max_leaves=leaves,
        max_depth=0,
        max_bin=BINS,
        # It bounds a leaf's hessian instead of its rows, and only squared error makes them the same.
        min_child_weight=1 if trial.table.classes or has_counts(trial) else LEAF_ROWS,
        reg_lambda=L2,
        enable_categorical=True,
        n_jobs=trial.threads,
        **({"objective": "count:poisson"} if has_counts(trial) else {}),
    )
    fit_and_score(trial, estimator)


def scikit_learn(trial: Trial, leaves: int) -> None:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
    from threadpoolctl import threadpool_limits

    train = trial.table.train
    few_levels = [name for name in train.categories if len(train.X[name].cat.categories) <= BINS]
    # Taking many levels as mere codes can make it the fastest.
    if len(few_levels) == len(train.categories) and (leaves > 63 or trial.table.classes > 2):
        skip_if_slow(trial, leaves)
    estimator = partial(
        HistGradientBoostingClassifier if trial.table.classes else HistGradientBoostingRegressor,
        max_iter=ROUNDS,
        learning_rate=RATE,
        max_leaf_nodes=leaves,
        max_bins=BINS,
        min_samples_leaf=LEAF_ROWS,
        l2_regularization=L2,
        early_stopping=False,
        categorical_features=np.isin(train.X.columns, few_levels) if few_levels else None,
        **({"loss": "poisson"} if has_counts(trial) else {}),
    )
    with threadpool_limits(trial.threads):
        fit_and_score(trial, estimator, train.matrix(), trial.table.test.matrix())


def job(name: str, leaves: int) -> Job:
    peers = {
        "LightGBM": lightgbm,
        "quantized LightGBM": partial(lightgbm, quantized=True),
        "XGBoost": xgboost,
        "scikit-learn": scikit_learn,
    }
    return Job(
        name,
        f"{ROUNDS} boosted trees of {leaves} leaves, with {BINS} bins, {LEAF_ROWS} rows a leaf, a learning "
        f"rate of {RATE} and an L2 penalty of {L2:g}. scikit-learn gets a category of more than {BINS} "
        "levels as codes.",
        partial(hornbeam, leaves=leaves),
        peers={peer: partial(contender, leaves=leaves) for peer, contender in peers.items()},
        target=(3, 2),
        limits=[Limit(PEAK_MEMORY, "LightGBM", 1)],
        generated={table: GENERATED[table] for table in ("small", "wide", "long")},
    )


JOBS = [
    job("boosting", 63),
    job("boosting-stumps", 2),
    job("boosting-255", 255),
    Job(
        "boosting-scaling",
        f"{ROUNDS} boosted trees of 63 leaves on a million rows, beside ten such fits on a tenth each. "
        "Ten times the rows should take at most twelve times as long.",
        partial(in_parts, parts=1),
        peers={"ten tenths": partial(in_parts, parts=10)},
        target=(0.83, 0.83),
        generated={"long": GENERATED["long"]},
        prepare=lambda table: table if table.path is None else None,
    ),
]
