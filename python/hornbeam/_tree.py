"""What only a single tree has: its size, its pruning path, and pruning without a second fit."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from hornbeam import _core
from hornbeam._estimator import HoldsRowsOut
from hornbeam._tables import ColumnLike, TableLike

_PATH_FIELDS = [
    ("ccp_alpha", np.float64),
    ("n_leaves", np.int64),
    ("training_loss", np.float64),
    ("cv_loss", np.float64),
    ("cv_standard_error", np.float64),
]


class SingleTree(HoldsRowsOut):
    """The methods of the two tree estimators."""

    _learner = "tree"

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        return self._model.leaf_count(0)

    def get_depth(self) -> int:
        """The most splits between the root and a leaf; 0 for a tree without splits."""
        return self._model.depth(0)

    @property
    def ccp_alpha_(self) -> float | None:
        """The λ at which the tree was cut, in pruning loss per row. None if it was not cut at one."""
        pruning = self._model.record.pruning
        return None if pruning is None else pruning.alpha

    @property
    def pruning_path_(self) -> np.recarray[Any, Any]:
        """The best subtree for each λ, from the full tree to the root, as a record array.

        Its fields are `ccp_alpha`, `n_leaves`, `training_loss`, `cv_loss` and `cv_standard_error`. The last
        two are NaN without cross-validation. `pandas.DataFrame` takes it as it is.
        """
        pruning = self._model.record.pruning
        if pruning is None:
            raise AttributeError("This tree was saved without a pruning path.")
        steps = [(s.alpha, s.leaves, s.training_loss, s.cv_loss, s.cv_standard_error) for s in pruning.path]
        return np.array(steps, dtype=_PATH_FIELDS).view(np.recarray)

    @property
    def residual_mean_deviance_(self) -> float:
        """The training deviance over (rows − leaves − terms of equations). NaN where that leaves none."""
        return self._figure("residual mean deviance", "training")

    def pruned(self, n_leaves: int | None = None, ccp_alpha: float | None = None) -> Self:
        """A new fitted tree, cut from the full tree to a size or at a λ, without fitting again.

        It may be larger than this one. Where the pruning path skips `n_leaves`, the next larger is taken. Its
        parameters have the λ as `ccp_alpha`, so a clone of it fits the same tree to the same rows.
        """
        if n_leaves is not None and ccp_alpha is None:
            if not isinstance(n_leaves, Integral) or n_leaves < 1:
                raise ValueError(
                    f"n_leaves={n_leaves!r} is not allowed: it must be a whole number of at least 1."
                )
            model = _core.prune_to_leaves(self._model, min(n_leaves, 2**32 - 1))
        elif ccp_alpha is not None and n_leaves is None:
            if not (isinstance(ccp_alpha, Real) and ccp_alpha >= 0):
                raise ValueError(
                    f"ccp_alpha={ccp_alpha!r} is not allowed: it must be a number of at least 0."
                )
            model = _core.prune_to_alpha(self._model, ccp_alpha)
        else:
            raise ValueError("pruned takes either n_leaves or ccp_alpha.")
        return self._holding(model)

    def pruned_on(self, X: TableLike, y: ColumnLike, sample_weight: ColumnLike | None = None) -> Self:
        """A new fitted tree: the smallest subtree of the full tree with the least error on these rows.

        This is reduced-error pruning, so they should be rows that the tree was not fitted on.
        """
        validation = self._dataset(X, y, sample_weight)
        return self._holding(_core.prune_on_validation(self._model, validation, self._job))

    def _holding(self, model: _core.Model) -> Self:
        tree = self._from_model(model, self._fitted.label_dtype)
        return tree.set_params(n_jobs=self.n_jobs, verbose=self.verbose)
