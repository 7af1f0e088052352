"""What only boosting has: its rounds, their losses, and the predictions after each."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hornbeam import _core
from hornbeam._estimator import Classifier, HoldsRowsOut, Regressor
from hornbeam._tables import TableLike


class Boosted(HoldsRowsOut):
    """The methods of the two boosting estimators."""

    _learner = "boosting"

    @property
    def n_estimators_(self) -> int:
        """The number of rounds that the model keeps."""
        return self._model.tree_count // self._model.trees_per_round

    @property
    def loss_curve_(self) -> NDArray[np.float64]:
        """The loss after 1, 2, ... rounds, also past the best one.

        It is that of the validation rows or of cross-validation where fitting had either, and otherwise that
        of the training rows. `loss_curves_` says which.
        """
        curves = self.loss_curves_
        if not curves:
            raise AttributeError("This model has no loss curve, because it was imported and not fitted here.")
        return curves[min(curves, key=lambda rows: rows == "training")]

    @property
    def loss_curves_(self) -> dict[str, NDArray[np.float64]]:
        """Every loss curve, by its rows: "training", "validation" or "cross-validated"."""
        return {curve.sample: np.array(curve.values) for curve in self._model.record.curves}

    def _stages(self, X: TableLike, *width: int) -> Iterator[NDArray[np.float64]]:
        table = self._table(X)
        stages = _core.start_stages(self._model, table, self._job)
        while stages.rounds_left > 0:
            out = np.empty((table.rows, *width))
            stages.next(out)
            yield out


class BoostedClassifier(Boosted, Classifier):
    """Boosting's predictions of classes."""

    def decision_function(self, X: TableLike) -> NDArray[np.float64]:
        """The scores before the link: the log odds of the second of two classes, or rows × classes."""
        if self.n_classes_ == 2:
            return self._scores(_core.predict_raw, X)
        return self._scores(_core.predict_raw, X, self.n_classes_)

    def staged_predict(self, X: TableLike) -> Iterator[NDArray[Any]]:
        """Yield the labels after each round. The last are those of `predict`."""
        for probabilities in self.staged_predict_proba(X):
            yield self.classes_.take(probabilities.argmax(axis=1))

    def staged_predict_proba(self, X: TableLike) -> Iterator[NDArray[np.float64]]:
        """Yield the class probabilities after each round. The last are those of `predict_proba`."""
        yield from self._stages(X, self.n_classes_)


class BoostedRegressor(Boosted, Regressor):
    """Boosting's predictions of numbers."""

    def staged_predict(self, X: TableLike) -> Iterator[NDArray[np.float64]]:
        """Yield the predictions after each round. The last are those of `predict`."""
        yield from self._stages(X)
