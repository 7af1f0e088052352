"""Other libraries' models as Hornbeam's. Each library has a reader, which loads only when it is needed."""

from typing import Any

from hornbeam import _core
from hornbeam._import.foreign import Categories, ForeignModel
from hornbeam._load import estimator_of


def from_model(other: Any, *, categories: Categories | None = None) -> Any:
    """Return a fitted estimator that predicts what another library's model predicts.

    It saves, scores, draws, explains and exports like any other. What it could not reproduce, such as
    several outputs or a ranking objective, is a `ValueError` that names it.

    Parameters
    ----------
    other : fitted model
        A scikit-learn tree, forest, bagging of trees or gradient booster (either kind), or an estimator or
        `Booster` of LightGBM or XGBoost.
    categories : mapping, optional
        For a LightGBM or XGBoost model that was given categories as codes: each such column, by name or
        position, with its levels in the order of their codes.
    """
    source = _read(other, categories or {})
    parameters = _core.Parameters(
        source.learner, "regression" if source.classes is None else "classification"
    )
    for name, value in source.settings.items():
        parameters.set(name, value)
    label_dtype = None if source.classes is None else source.classes.dtype.str
    return estimator_of(_core.import_model(parameters, source), label_dtype)


def _read(other: Any, categories: Categories) -> ForeignModel:
    # By the base classes, so that a user's subclass counts, and no library is imported just to be ruled out.
    libraries = {kind.__module__.partition(".")[0] for kind in type(other).__mro__}
    if "lightgbm" in libraries:
        from hornbeam._import import light

        return light.read(other, categories)
    if "xgboost" in libraries:
        from hornbeam._import import xgb

        return xgb.read(other, categories)
    if "sklearn" in libraries:
        from hornbeam._import import scikit

        if categories:
            raise ValueError("categories applies only to LightGBM and XGBoost models.")
        if source := scikit.read(other):
            return source
    raise ValueError(
        f"from_model cannot represent a {type(other).__name__}. It takes a fitted scikit-learn tree, "
        "forest or gradient booster, or a LightGBM or XGBoost model."
    )
