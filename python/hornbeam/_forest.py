"""What bagging and forests have: out-of-bag figures, computed once, when somebody first asks."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hornbeam import _core
from hornbeam._base import Fitted, OutOfBag
from hornbeam._estimator import Classifier, Estimator, Regressor
from hornbeam._tables import ColumnLike, TableLike

_SAMPLE = "out-of-bag"


class Bagged(Estimator):
    """The methods of bagging and forests."""

    def fit(self, X: TableLike, y: ColumnLike, sample_weight: ColumnLike | None = None) -> Self:
        """Learn from the rows of `X` and their answers `y`, and return this estimator.

        Parameters
        ----------
        X : array, list of rows, sparse matrix, or pandas, Polars or Arrow table
            Numbers, text, categories, booleans, dates and missing values, as they come.
        y : one value a row
            Numbers for a regressor. Text, booleans or whole numbers for a classifier.
        sample_weight : one number a row, optional
            Bootstraps draw rows in proportion to it.
        """
        return self._fit(X, y, sample_weight)

    @property
    def oob_curve_(self) -> NDArray[np.float64]:
        """The out-of-bag error after 1, 2, ... trees: error rate, mean squared error or Poisson deviance."""
        return np.array(self._oob_curve("oob_curve_").values)

    @property
    def oob_importances_(self) -> NDArray[np.float64]:
        """For each training column, how much the trees' out-of-bag loss rises when it is shuffled."""
        return self._by_column(self._oob_importance("oob_importances_").mean)

    @property
    def oob_importances_se_(self) -> NDArray[np.float64]:
        """The standard errors of `oob_importances_`."""
        return self._by_column(self._oob_importance("oob_importances_se_").standard_error)

    def _complete_model(self) -> _core.Model:
        if (kept := self._fitted.out_of_bag) is not None:
            kept.predictions(self._job)
        return self._model

    def _kept_rows(self, name: str) -> OutOfBag:
        kept = self._fitted.out_of_bag
        if kept is None:
            raise AttributeError(
                f"{name} needs the training rows, which a saved or imported model does not hold. "
                "Fit again, and read it before saving."
            )
        return kept

    def _oob_predictions(self, name: str) -> NDArray[np.float64]:
        return self._kept_rows(name).predictions(self._job)

    def _oob_curve(self, name: str) -> _core.Curve:
        curves = [curve for curve in self._complete_model().record.curves if curve.sample == _SAMPLE]
        if not curves:
            self._kept_rows(name)
        return curves[0]

    def _oob_figure(self, metric: str) -> float:
        self._oob_curve("oob_score_")
        return self._figure(metric, _SAMPLE)

    def _oob_importance(self, name: str) -> _core.PermutationImportance:
        while (importance := self._model.record.oob_importance) is None:
            kept = self._kept_rows(name)
            self._state = Fitted(kept.model_with_importance(self._job), self._state.label_dtype, kept)
        return importance


class BaggedClassifier(Bagged, Classifier):
    """The out-of-bag figures of classes."""

    @property
    def oob_score_(self) -> float:
        """The out-of-bag accuracy, over the rows that at least one tree left out."""
        return 1 - self._oob_figure("error rate")

    @property
    def oob_decision_function_(self) -> NDArray[np.float64]:
        """Each training row's class probabilities by the trees that left it out; NaN if none did."""
        return self._oob_predictions("oob_decision_function_").reshape(-1, self.n_classes_)


class BaggedRegressor(Bagged, Regressor):
    """The quantiles and out-of-bag figures of numbers."""

    def predict_quantiles(self, X: TableLike, q: ArrayLike) -> NDArray[np.float64]:
        """Quantiles of the target, as rows × levels, or one a row where `q` is one number.

        `q=[0.05, 0.95]` gives 90% prediction intervals. A row's quantiles never cross. The forest must have
        been fitted with `quantiles=True`.
        """
        levels = np.array(q, dtype=np.float64)
        if levels.ndim > 1 or levels.size == 0:
            raise ValueError("q must be a level from 0 to 1, or a list of such levels.")
        quantiles = _core.predict_quantiles(self._model, self._table(X), levels.ravel(), self._job)
        return quantiles if levels.ndim == 1 else quantiles[:, 0]

    @property
    def oob_score_(self) -> float:
        """The out-of-bag R², over the rows that at least one tree left out."""
        return self._oob_figure("R²")

    @property
    def oob_prediction_(self) -> NDArray[np.float64]:
        """Each training row's prediction by the trees that left it out; NaN if none did."""
        return self._oob_predictions("oob_prediction_")
