"""One exact tree: fully grown, and pruned by cross-validation."""

import shutil
import subprocess
from pathlib import Path

import numpy as np

from harness import Job, Table, Timing, Trial

# A full tree gives probabilities of 0 and 1, whose log loss is infinite.
CLASS_LOSS = "Brier score"


def fit_and_score(trial: Trial, make_model, X, X_test) -> None:
    train = trial.table.train
    model = trial.time(lambda: make_model().fit(X, train.y, sample_weight=train.weight))
    trial.score_model(model, X_test, CLASS_LOSS)
    trial.figure("leaves", int(model.get_n_leaves()))


def hornbeam_tree(trial: Trial, **settings) -> None:
    import hornbeam as hb

    table = trial.table
    estimator = hb.TreeClassifier if table.classes else hb.TreeRegressor
    settings |= {"n_jobs": trial.threads, "verbose": False}
    fit_and_score(trial, lambda: estimator(**settings), table.train.native(), table.test.native())


def hornbeam_full(trial: Trial) -> None:
    hornbeam_tree(trial, prune="none")


def scikit_learn(trial: Trial) -> None:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    table = trial.table
    estimator = DecisionTreeClassifier if table.classes else DecisionTreeRegressor
    fit_and_score(trial, lambda: estimator(random_state=0), table.train.matrix(), table.test.matrix())


def hornbeam_pruned(trial: Trial) -> None:
    hornbeam_tree(trial, min_samples_split=20, min_samples_leaf=7, max_depth=30)


def rpart(trial: Trial) -> None:
    if not shutil.which("Rscript"):
        trial.skip("R is not installed")
    table, folder = trial.table, trial.folder
    for name, rows in (("train", table.train), ("test", table.test)):
        weight = np.ones(len(rows.y)) if rows.weight is None else rows.weight
        np.column_stack([rows.y, weight, rows.matrix()]).tofile(folder / name)
    kinds = "".join("c" if name in table.train.categories else "n" for name in table.train.X)
    command = ["Rscript", Path(__file__).with_name("rpart.R"), folder, kinds, str(table.classes)]

    def run() -> Timing:
        seconds, leaves = subprocess.check_output(command, text=True).split()
        trial.figure("leaves", int(leaves))
        return Timing(float(seconds))

    trial.time_elsewhere(run)
    trial.score(np.fromfile(folder / "predictions").reshape(len(table.test.y), -1), CLASS_LOSS)


JOBS = [
    Job(
        "tree",
        "One exact tree, fully grown, on at most six million cells. scikit-learn gets categories as codes, "
        "and uses one thread.",
        hornbeam_full,
        peers={"scikit-learn": scikit_learn},
        target=(20, 10),
        prepare=Table.without_exposure,
        max_cells=6_000_000,
    ),
    Job(
        "pruned-tree",
        "One tree pruned by 10-fold cross-validation, with rpart's size limits and cp = 0, on at most half a "
        "million cells. rpart is spared its surrogate and competing splits, and uses one thread.",
        hornbeam_pruned,
        peers={"rpart": rpart},
        target=(10, 5),
        prepare=Table.without_exposure,
        max_cells=500_000,
    ),
]
