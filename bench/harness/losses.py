"""Held-out losses, computed here and not by any contender."""

import numpy as np
from scipy.special import xlogy

from .tables import Table


def held_out_loss(table: Table, predictions: np.ndarray, class_loss: str) -> tuple[str, float]:
    """The loss's name and value, for class probabilities, values or, with an exposure, expected counts."""
    y, weight = table.test.y, table.test.weight
    predictions = np.asarray(predictions, np.float64)
    if table.classes:
        if predictions.ndim == 1:
            predictions = np.column_stack([1 - predictions, predictions])
        of_truth = predictions[np.arange(len(y)), y]
        by_row = {
            "Brier score": (predictions**2).sum(axis=1) - 2 * of_truth + 1,
            "log loss": -np.log(np.maximum(of_truth, 1e-15)),
            "error rate": predictions.argmax(axis=1) != y,
        }
        return class_loss, float(np.average(by_row[class_loss], weights=weight))
    predictions = predictions.reshape(y.shape)
    if table.test.exposure is not None:
        return "deviance", float(2 * np.average(xlogy(y, y / predictions) - y + predictions, weights=weight))
    return "RMSE", float(np.sqrt(np.average((y - predictions) ** 2, weights=weight)))
