"""Permutation importance and partial dependence of a boosted regression, beside sklearn.inspection."""

from dataclasses import replace
from functools import partial

from harness import Job, Table, Trial
from harness.tables import generate

from . import _scored_models as models

ROWS = 2_000
POINTS = 50
TABLES = {"smooth": partial(generate, 20_000, 16, 0)}


def rows_of(trial: Trial):
    rows = trial.table.test.take(slice(ROWS))
    return rows.X, rows.y


def hornbeam(task: str, trial: Trial) -> None:
    model, (X, y) = models.hornbeam_boosting(trial), rows_of(trial)
    if task == "permutation":
        trial.time(lambda: model.permutation_importance(X, y))
    else:
        trial.time(lambda: model.partial_dependence(X, 0, grid_resolution=POINTS, kind=task))


def scikit_learn(task: str, method: str, trial: Trial) -> None:
    from sklearn import inspection
    from sklearn.ensemble import HistGradientBoostingRegressor

    train, (X, y) = trial.table.train, rows_of(trial)
    booster = HistGradientBoostingRegressor(
        max_iter=models.TREES, max_leaf_nodes=models.LEAVES, early_stopping=False
    )
    model = trial.kept("sklearn boosting", lambda: booster.fit(train.X, train.y))
    if task == "permutation":
        trial.time(lambda: inspection.permutation_importance(model, X, y))
    else:
        trial.time(
            lambda: inspection.partial_dependence(
                model, X, [0], grid_resolution=POINTS, kind=task, method=method
            )
        )


def numbers_of_regression(table: Table) -> Table | None:
    if table.classes:
        return None
    table = table.without_exposure()
    train, test = (
        replace(part, X=part.X.drop(columns=part.categories)) for part in (table.train, table.test)
    )
    return replace(table, train=train, test=test)


def job(name: str, task: str, title: str, **beside) -> Job:
    return Job(
        name,
        f"{title}, on {ROWS:,} rows without their categories, "
        f"for {models.TREES} boosted trees of {models.LEAVES} leaves.",
        partial(hornbeam, task),
        peers={"scikit-learn": partial(scikit_learn, task, "brute")},
        beside=beside,
        target=(3, 2),
        generated=TABLES,
        prepare=numbers_of_regression,
        max_cells=models.TRAINING_CELLS,
    )


JOBS = [
    job("permutation", "permutation", "Permutation importance with five repeats"),
    # The recursion weighs branches by the training rows and reads no others, so it gives other numbers.
    job(
        "dependence",
        "average",
        f"Partial dependence at {POINTS} points",
        recursion=partial(scikit_learn, "average", "recursion"),
    ),
    job("row-curves", "individual", f"Each row's own curve at {POINTS} points"),
]
