"""A count of folds beside the count of rows."""

import numpy as np
import pytest

import hornbeam as hb

X = np.arange(12.0).reshape(-1, 1)
Y = np.arange(12.0) // 4


@pytest.mark.parametrize(
    "fit",
    [
        lambda cv: hb.TreeRegressor(cv=cv).fit(X, Y),
        lambda cv: hb.BoostingRegressor(cv=cv).fit(X, Y),
        lambda cv: hb.compare(X, Y, task="regression", cv=cv),
    ],
)
def test_there_may_be_a_fold_for_each_row_but_no_more(fit):
    fit(12)
    with pytest.raises(ValueError, match="cv is 13, but there are only 12 rows"):
        fit(13)


def test_the_default_leaves_out_one_row_at_a_time_from_a_tiny_table():
    default, explicit = (hb.TreeRegressor(**cv).fit(X[:7], Y[:7]) for cv in ({}, {"cv": 7}))
    assert default.summary() == explicit.summary()
