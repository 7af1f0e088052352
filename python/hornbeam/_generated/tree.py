"""Written by python/tools/generate.py from the parameter table. Do not edit."""

from collections.abc import Iterable, Mapping
from typing import Any

from hornbeam._estimator import Classifier, Regressor
from hornbeam._settings import Folds, Seed
from hornbeam._tree import SingleTree


class TreeClassifier(SingleTree, Classifier):
    """A classification tree. By default it is grown in full and then pruned by cross-validation.

    Parameters
    ----------
    criterion : str, default="gini"
        The measure by which splits are compared. Values: "gini", "entropy", "misclassification" or
        "gain_ratio".
    splits : str, default="binary"
        Two branches on one feature (binary), a branch for each level of a category (multiway), or two
        branches on a weighted sum of numeric features (oblique). Values: "binary", "multiway" or "oblique".
    prune : str, default="cv"
        How the tree is cut back: by cross-validated cost complexity, not at all, on held-out rows, by C4.5's
        estimate of error, or by stopping when the held-out error rises. Values: "cv", "none",
        "reduced_error", "pessimistic" or "early_stop".
    ccp_alpha : float | None, default=None
        Prune at this cost per leaf, in units of pruning loss per row. None leaves it to cross-validation.
        Values: a number of at least 0, or None.
    select : str, default="min"
        Keep the tree with the least cross-validated loss, or the smallest within one standard error of it.
        Values: "min" or "1se".
    prune_loss : str, default="brier"
        The loss that pruning weighs against size: Brier score, error rate or deviance. Values: "brier",
        "error" or "deviance".
    cv : Folds, default=10
        The number of cross-validation folds. In Python, also a fold id for each row, (train, test) pairs, or
        a scikit-learn splitter. Values: a whole number of at least 2.
    validation_fraction : float | None, default=None
        The share of the rows to hold out where no validation rows are given. None leaves it to the learner.
        Values: a number above 0 and below 1, or None.
    max_depth : int | None, default=None
        The most splits on the way from the root to a leaf. None sets no limit. Values: a whole number of at
        least 1, or None.
    max_leaf_nodes : int | None, default=None
        The most leaves in a tree, which then grows best split first. None sets no limit, except that boosting
        chooses one. Values: a whole number of at least 2, or None.
    min_samples_split : int, default=2
        The fewest rows that a node needs to be split. Values: a whole number of at least 2.
    min_samples_leaf : int, default=1
        The fewest rows in a leaf. Values: a whole number of at least 1.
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
    _learner = "tree"

    def __init__(
        self,
        *,
        criterion: str = "gini",
        splits: str = "binary",
        prune: str = "cv",
        ccp_alpha: float | None = None,
        select: str = "min",
        prune_loss: str = "brier",
        cv: Folds = 10,
        validation_fraction: float | None = None,
        max_depth: int | None = None,
        max_leaf_nodes: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        min_weight_fraction_leaf: float = 0.0,
        min_impurity_decrease: float = 0.0,
        categorical_features: Iterable[str | int] | None = None,
        class_weight: str | Mapping[Any, float] | None = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.criterion = criterion
        self.splits = splits
        self.prune = prune
        self.ccp_alpha = ccp_alpha
        self.select = select
        self.prune_loss = prune_loss
        self.cv = cv
        self.validation_fraction = validation_fraction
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


class TreeRegressor(SingleTree, Regressor):
    """A regression tree. By default it is grown in full and then pruned by cross-validation.

    Parameters
    ----------
    criterion : str, default="squared_error"
        The measure by which splits are compared. Values: "squared_error", "absolute_error" or "poisson".
    splits : str, default="binary"
        Two branches on one feature (binary), a branch for each level of a category (multiway), or two
        branches on a weighted sum of numeric features (oblique). Values: "binary", "multiway" or "oblique".
    leaves : str, default="constant"
        A number in each leaf, or a least-squares equation (a model tree). Values: "constant" or "linear".
    shrink : float, default=1.0
        The coefficient of variation of the prior that draws Poisson rates toward the overall rate, as in
        rpart, so that no leaf predicts zero. 0 turns it off. Values: a number of at least 0.
    prune : str, default="cv"
        How the tree is cut back: by cross-validated cost complexity, not at all, on held-out rows, or by
        stopping when the held-out error rises. Values: "cv", "none", "reduced_error" or "early_stop".
    ccp_alpha : float | None, default=None
        Prune at this cost per leaf, in units of pruning loss per row. None leaves it to cross-validation.
        Values: a number of at least 0, or None.
    select : str, default="min"
        Keep the tree with the least cross-validated loss, or the smallest within one standard error of it.
        Values: "min" or "1se".
    cv : Folds, default=10
        The number of cross-validation folds. In Python, also a fold id for each row, (train, test) pairs, or
        a scikit-learn splitter. Values: a whole number of at least 2.
    validation_fraction : float | None, default=None
        The share of the rows to hold out where no validation rows are given. None leaves it to the learner.
        Values: a number above 0 and below 1, or None.
    max_depth : int | None, default=None
        The most splits on the way from the root to a leaf. None sets no limit. Values: a whole number of at
        least 1, or None.
    max_leaf_nodes : int | None, default=None
        The most leaves in a tree, which then grows best split first. None sets no limit, except that boosting
        chooses one. Values: a whole number of at least 2, or None.
    min_samples_split : int, default=2
        The fewest rows that a node needs to be split. Values: a whole number of at least 2.
    min_samples_leaf : int, default=1
        The fewest rows in a leaf. Values: a whole number of at least 1.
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
    _learner = "tree"

    def __init__(
        self,
        *,
        criterion: str = "squared_error",
        splits: str = "binary",
        leaves: str = "constant",
        shrink: float = 1.0,
        prune: str = "cv",
        ccp_alpha: float | None = None,
        select: str = "min",
        cv: Folds = 10,
        validation_fraction: float | None = None,
        max_depth: int | None = None,
        max_leaf_nodes: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        min_weight_fraction_leaf: float = 0.0,
        min_impurity_decrease: float = 0.0,
        categorical_features: Iterable[str | int] | None = None,
        exposure: str | int | None = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.criterion = criterion
        self.splits = splits
        self.leaves = leaves
        self.shrink = shrink
        self.prune = prune
        self.ccp_alpha = ccp_alpha
        self.select = select
        self.cv = cv
        self.validation_fraction = validation_fraction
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
