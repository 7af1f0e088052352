"""Written by python/tools/generate.py from the parameter table. Do not edit."""

from collections.abc import Iterable, Mapping
from typing import Any

from hornbeam._forest import BaggedClassifier, BaggedRegressor
from hornbeam._settings import Seed


class BaggingClassifier(BaggedClassifier):
    """Bagged classification trees: each grows on a bootstrap sample, with every feature in play.

    Parameters
    ----------
    n_estimators : int, default=300
        The number of trees. Values: a whole number from 1 to 1000000.
    max_samples : int | float | None, default=None
        How many rows each tree draws, with replacement: a count, or with a decimal point a share. None draws
        as many as there are. Values: a whole number of at least 1, a share above 0 and at most 1, or None.
    voting : str, default="soft"
        Whether to average the trees' class shares (soft) or to count each tree's most frequent class (hard).
        Values: "soft" or "hard".
    criterion : str, default="gini"
        The measure by which splits are compared. Values: "gini", "entropy", "misclassification" or
        "gain_ratio".
    splits : str, default="binary"
        Two branches on one feature (binary), a branch for each level of a category (multiway), or two
        branches on a weighted sum of numeric features (oblique). Values: "binary", "multiway" or "oblique".
    max_depth : int | None, default=None
        The most splits on the way from the root to a leaf. None sets no limit. Values: a whole number of at
        least 1, or None.
    max_leaf_nodes : int | None, default=None
        The most leaves in a tree, which then grows best split first. None sets no limit, except that boosting
        chooses one. Values: a whole number of at least 2, or None.
    min_samples_split : int, default=2
        The fewest rows that a node needs to be split. Values: a whole number of at least 2.
    min_samples_leaf : int | None, default=None
        The fewest rows in a leaf. None leaves it to the learner. Values: a whole number of at least 1, or
        None.
    min_weight_fraction_leaf : float, default=0.0
        The least share of the total weight in a leaf. Values: a number from 0 to 0.5.
    min_impurity_decrease : float, default=0.0
        The least gain for which a node is split: its fall in impurity times its share of the weight. Values:
        a number of at least 0.
    categorical_features : Iterable[str | int] | None, default=None
        Further columns to read as categories, such as numeric codes. In Python, names, positions, or a
        boolean for each column. Values: a list of columns or None.
    class_weight : str | Mapping[Any, float] | None, default=None
        A factor on the weight of each class's rows. With balanced, every class weighs the same in total.
        Values: "balanced", a mapping to numbers of at least 0, or None.
    random_state : Seed, default=0
        The seed of every random choice. It gives the same model on any number of threads. In Python, also a
        NumPy generator to draw it from, or None for NumPy's global one. Values: a whole number of at least 0.
    n_jobs : int | None, default=None
        The number of threads. None or -1 takes every core that the process may use, -2 all but one. Values: a
        whole number, or None.
    verbose : bool | None, default=None
        Whether to show progress. None shows it on long work at a terminal or in a notebook. Values: True,
        False or None.
    """

    __module__ = "hornbeam"
    _learner = "bagging"

    def __init__(
        self,
        *,
        n_estimators: int = 300,
        max_samples: int | float | None = None,
        voting: str = "soft",
        criterion: str = "gini",
        splits: str = "binary",
        max_depth: int | None = None,
        max_leaf_nodes: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int | None = None,
        min_weight_fraction_leaf: float = 0.0,
        min_impurity_decrease: float = 0.0,
        categorical_features: Iterable[str | int] | None = None,
        class_weight: str | Mapping[Any, float] | None = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_samples = max_samples
        self.voting = voting
        self.criterion = criterion
        self.splits = splits
        self.max_depth = max_depth
        self.max_leaf_nodes = max_leaf_nodes
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.min_impurity_decrease = min_impurity_decrease
        self.categorical_features = categorical_features
        self.class_weight = class_weight
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose


class BaggingRegressor(BaggedRegressor):
    """Bagged regression trees: each grows on a bootstrap sample, with every feature in play.

    Parameters
    ----------
    n_estimators : int, default=300
        The number of trees. Values: a whole number from 1 to 1000000.
    max_samples : int | float | None, default=None
        How many rows each tree draws, with replacement: a count, or with a decimal point a share. None draws
        as many as there are. Values: a whole number of at least 1, a share above 0 and at most 1, or None.
    quantiles : bool, default=False
        Keep the targets in each leaf, so that the model can predict quantiles. Values: True or False.
    criterion : str, default="squared_error"
        The measure by which splits are compared. Values: "squared_error", "absolute_error" or "poisson".
    splits : str, default="binary"
        Two branches on one feature (binary), a branch for each level of a category (multiway), or two
        branches on a weighted sum of numeric features (oblique). Values: "binary", "multiway" or "oblique".
    shrink : float, default=1.0
        The coefficient of variation of the prior that draws Poisson rates toward the overall rate, as in
        rpart, so that no leaf predicts zero. 0 turns it off. Values: a number of at least 0.
    max_depth : int | None, default=None
        The most splits on the way from the root to a leaf. None sets no limit. Values: a whole number of at
        least 1, or None.
    max_leaf_nodes : int | None, default=None
        The most leaves in a tree, which then grows best split first. None sets no limit, except that boosting
        chooses one. Values: a whole number of at least 2, or None.
    min_samples_split : int, default=2
        The fewest rows that a node needs to be split. Values: a whole number of at least 2.
    min_samples_leaf : int | None, default=None
        The fewest rows in a leaf. None leaves it to the learner. Values: a whole number of at least 1, or
        None.
    min_weight_fraction_leaf : float, default=0.0
        The least share of the total weight in a leaf. Values: a number from 0 to 0.5.
    min_impurity_decrease : float, default=0.0
        The least gain for which a node is split: its fall in impurity times its share of the weight. Values:
        a number of at least 0.
    categorical_features : Iterable[str | int] | None, default=None
        Further columns to read as categories, such as numeric codes. In Python, names, positions, or a
        boolean for each column. Values: a list of columns or None.
    exposure : str | int | None, default=None
        The column that holds each row's exposure, such as years insured. It implies Poisson, and predictions
        are then expected counts. In Python, a name or a position. Values: a column or None.
    random_state : Seed, default=0
        The seed of every random choice. It gives the same model on any number of threads. In Python, also a
        NumPy generator to draw it from, or None for NumPy's global one. Values: a whole number of at least 0.
    n_jobs : int | None, default=None
        The number of threads. None or -1 takes every core that the process may use, -2 all but one. Values: a
        whole number, or None.
    verbose : bool | None, default=None
        Whether to show progress. None shows it on long work at a terminal or in a notebook. Values: True,
        False or None.
    """

    __module__ = "hornbeam"
    _learner = "bagging"

    def __init__(
        self,
        *,
        n_estimators: int = 300,
        max_samples: int | float | None = None,
        quantiles: bool = False,
        criterion: str = "squared_error",
        splits: str = "binary",
        shrink: float = 1.0,
        max_depth: int | None = None,
        max_leaf_nodes: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int | None = None,
        min_weight_fraction_leaf: float = 0.0,
        min_impurity_decrease: float = 0.0,
        categorical_features: Iterable[str | int] | None = None,
        exposure: str | int | None = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_samples = max_samples
        self.quantiles = quantiles
        self.criterion = criterion
        self.splits = splits
        self.shrink = shrink
        self.max_depth = max_depth
        self.max_leaf_nodes = max_leaf_nodes
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.min_impurity_decrease = min_impurity_decrease
        self.categorical_features = categorical_features
        self.exposure = exposure
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose
