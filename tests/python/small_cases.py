"""Shorthand for tests on a few rows, which hold for a tree, a forest and boosting alike."""

import numpy as np
import pandas as pd

import hornbeam as hb

LEARNERS = ["Tree", "Bagging", "Forest", "Boosting"]


def column(values):
    return pd.DataFrame({"x": values})


def full_tree(X, y, task="Regressor", sample_weight=None, **settings):
    return getattr(hb, f"Tree{task}")(prune="none", **settings).fit(X, y, sample_weight=sample_weight)


def memorise(learner, task, X, y):
    """Fits a model that reproduces y. An ensemble gets each row many times, so that no sample lacks one."""
    if learner == "Tree":
        return full_tree(X, y, task)
    settings = {"n_estimators": 5, "min_samples_leaf": 1}
    if learner == "Boosting":
        settings |= {"n_estimators": 40, "learning_rate": 1, "subsample": 1, "l2_regularization": 0}
    rows = np.tile(np.arange(len(X)), 40)
    return getattr(hb, learner + task)(**settings).fit(X.iloc[rows], np.asarray(y)[rows])


def reloaded(model, folder):
    model.save(folder / "model.hb")
    return hb.load(folder / "model.hb")
