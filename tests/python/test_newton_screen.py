"""On noise many cuts come close to the best, which is where a wrong bound on the Newton gain would show."""

import numpy as np
import pytest

import hornbeam as hb


@pytest.mark.parametrize("l2", [0, 40])
@pytest.mark.parametrize("shift", [0, 0.3])
def test_an_exact_stump_takes_the_best_of_all_cuts(l2, shift):
    for seed in range(25):
        rng = np.random.default_rng(seed)
        x, y, weight = np.arange(600.0), rng.standard_normal(600) + shift, rng.uniform(0.1, 2, 600)
        sums, weights = np.cumsum(weight * y), np.cumsum(weight)
        gains = sums**2 / (weights + l2) + (sums[-1] - sums) ** 2 / (weights[-1] - weights + l2 + 1e-300)
        best = np.argmax(gains)  # the last leaves every row on the left
        settings = {"max_bins": None, "init": "zero", "min_samples_leaf": 1, "l2_regularization": l2}
        model = hb.BoostingRegressor(n_estimators=1, max_leaf_nodes=2, **settings)
        leaves = model.fit(x[:, None], y, sample_weight=weight).apply(x[:, None]).ravel()
        assert np.count_nonzero(leaves == leaves[0]) == best + 1
