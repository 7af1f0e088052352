"""From a model of the core to the estimator that suits it."""

import os
from typing import Any

from hornbeam import _core
from hornbeam._generated import ESTIMATORS


def estimator_of(model: _core.Model, label_dtype: str | None = None) -> Any:
    """A fitted estimator of the model's learner and task, with the settings that the model records."""
    return ESTIMATORS[model.learner, model.task]._from_model(model, label_dtype)


def load(path: str | os.PathLike[str]) -> Any:
    """Open a model that `save` or the command line wrote, as a fitted estimator of the class that suits it.

    Unlike a pickle, the file cannot run code, and all of it is checked. A damaged one raises ValueError.
    """
    os.stat(path)  # raises the exception that Python users catch: FileNotFoundError
    return estimator_of(_core.load_model(os.fspath(path)))
