"""Decision trees, forests and boosting: exact, fast and easy to read.

The estimators follow scikit-learn's conventions, and take tables as they come: arrays, sparse matrices, and
pandas, Polars or Arrow tables with numbers, text, categories, dates and missing values.
"""

from hornbeam import _core
from hornbeam._compare import Comparison, LinearModel, compare
from hornbeam._documents import Picture, Report, Text
from hornbeam._explain import PartialDependence, PermutationImportance
from hornbeam._generated.bagging import BaggingClassifier, BaggingRegressor
from hornbeam._generated.boosting import BoostingClassifier, BoostingRegressor
from hornbeam._generated.forest import ForestClassifier, ForestRegressor
from hornbeam._generated.tree import TreeClassifier, TreeRegressor
from hornbeam._import import from_model
from hornbeam._load import load
from hornbeam._notices import HornbeamWarning
from hornbeam._render import chart, decision_boundary, report
from hornbeam._splits import SplitTable, split_table

__version__: str = _core.version

__all__ = [
    "BaggingClassifier",
    "BaggingRegressor",
    "BoostingClassifier",
    "BoostingRegressor",
    "Comparison",
    "ForestClassifier",
    "ForestRegressor",
    "HornbeamWarning",
    "LinearModel",
    "PartialDependence",
    "PermutationImportance",
    "Picture",
    "Report",
    "SplitTable",
    "Text",
    "TreeClassifier",
    "TreeRegressor",
    "chart",
    "compare",
    "decision_boundary",
    "from_model",
    "load",
    "report",
    "split_table",
]
