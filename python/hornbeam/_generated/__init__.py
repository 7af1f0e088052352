"""Written by python/tools/generate.py from the parameter table. Do not edit."""

from hornbeam._estimator import Estimator
from hornbeam._generated.bagging import BaggingClassifier, BaggingRegressor
from hornbeam._generated.boosting import BoostingClassifier, BoostingRegressor
from hornbeam._generated.forest import ForestClassifier, ForestRegressor
from hornbeam._generated.tree import TreeClassifier, TreeRegressor

ESTIMATORS: dict[tuple[str, str], type[Estimator]] = {
    ("tree", "classification"): TreeClassifier,
    ("tree", "regression"): TreeRegressor,
    ("bagging", "classification"): BaggingClassifier,
    ("bagging", "regression"): BaggingRegressor,
    ("forest", "classification"): ForestClassifier,
    ("forest", "regression"): ForestRegressor,
    ("boosting", "classification"): BoostingClassifier,
    ("boosting", "regression"): BoostingRegressor,
}
