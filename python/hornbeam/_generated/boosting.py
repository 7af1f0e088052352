"""Written by python/tools/generate.py from the parameter table. Do not edit."""

from collections.abc import Iterable, Mapping
from typing import Any

from hornbeam._boosting import BoostedClassifier, BoostedRegressor
from hornbeam._settings import Constraints, Folds, Seed


class BoostingClassifier(BoostedClassifier):
    """Gradient-boosted trees for classification. By default the number of rounds is chosen on held-out rows.

    Parameters
    ----------
    n_estimators : int | str, default="auto"
        The number of rounds. With auto, boosting stops once the held-out loss stops falling. With cv,
        cross-validation chooses the count, and the model is then fitted to all rows. Values: "auto", "cv", or
        a whole number from 1 to 1000000.
    max_features : int | float | str | None, default="auto"
        How many features, drawn at random, a split may choose from: a count, or with a decimal point a share.
        None takes all. Values: "auto", "sqrt", "log2", a whole number of at least 1, a share above 0 and at
        most 1, or None.
    learning_rate : float | None, default=None
        The factor by which each tree is shrunk. None chooses it from the data. Values: a number above 0, or
        None.
    interaction_depth : int | None, default=None
        The splits in each tree, which has one leaf more; 1 gives an additive model. None leaves the size to
        the limit on leaves. Values: a whole number of at least 1, or None.
    subsample : float | None, default=None
        The share of the rows that each round draws. None chooses it from the data. Values: a number above 0
        and at most 1, or None.
    l2_regularization : float | None, default=None
        The penalty on squared leaf values. None chooses it from the data. Values: a number of at least 0, or
        None.
    max_bins : int | None, default=255
        The most bins into which a numeric feature is cut. None searches every value exactly. Values: a whole
        number from 2 to 255, or None.
    n_iter_no_change : int | None, default=None
        Stop after so many rounds without a better held-out loss. None chooses it from the learning rate.
        Values: a whole number of at least 1, or None.
    init : str, default="best"
        Start from the best constant, or from zero as the textbook does. Values: "best" or "zero".
    step : str, default="newton"
        Newton steps use the loss's curvature. Gradient steps split by least squares on the residuals, with
        the leaf formulas of R's gbm. Values: "newton" or "gradient".
    monotonic_cst : Constraints, default=None
        Columns along which the prediction may only rise (1) or only fall (-1). In Python, keys are names or
        positions, and a list gives a direction for each column. Values: a mapping to numbers from -1 to 1, or
        None.
    loss : str, default="log_loss"
        The loss that boosting lowers. Values: "log_loss".
    cv : Folds, default=5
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
    _learner = "boosting"

    def __init__(
        self,
        *,
        n_estimators: int | str = "auto",
        max_features: int | float | str | None = "auto",
        learning_rate: float | None = None,
        interaction_depth: int | None = None,
        subsample: float | None = None,
        l2_regularization: float | None = None,
        max_bins: int | None = 255,
        n_iter_no_change: int | None = None,
        init: str = "best",
        step: str = "newton",
        monotonic_cst: Constraints = None,
        loss: str = "log_loss",
        cv: Folds = 5,
        validation_fraction: float | None = None,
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
        self.max_features = max_features
        self.learning_rate = learning_rate
        self.interaction_depth = interaction_depth
        self.subsample = subsample
        self.l2_regularization = l2_regularization
        self.max_bins = max_bins
        self.n_iter_no_change = n_iter_no_change
        self.init = init
        self.step = step
        self.monotonic_cst = monotonic_cst
        self.loss = loss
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


class BoostingRegressor(BoostedRegressor):
    """Gradient-boosted trees for regression. By default the number of rounds is chosen on held-out rows.

    Parameters
    ----------
    n_estimators : int | str, default="auto"
        The number of rounds. With auto, boosting stops once the held-out loss stops falling. With cv,
        cross-validation chooses the count, and the model is then fitted to all rows. Values: "auto", "cv", or
        a whole number from 1 to 1000000.
    max_features : int | float | str | None, default="auto"
        How many features, drawn at random, a split may choose from: a count, or with a decimal point a share.
        None takes all. Values: "auto", "sqrt", "log2", a whole number of at least 1, a share above 0 and at
        most 1, or None.
    learning_rate : float | None, default=None
        The factor by which each tree is shrunk. None chooses it from the data. Values: a number above 0, or
        None.
    interaction_depth : int | None, default=None
        The splits in each tree, which has one leaf more; 1 gives an additive model. None leaves the size to
        the limit on leaves. Values: a whole number of at least 1, or None.
    subsample : float | None, default=None
        The share of the rows that each round draws. None chooses it from the data. Values: a number above 0
        and at most 1, or None.
    l2_regularization : float | None, default=None
        The penalty on squared leaf values. None chooses it from the data. Values: a number of at least 0, or
        None.
    max_bins : int | None, default=255
        The most bins into which a numeric feature is cut. None searches every value exactly. Values: a whole
        number from 2 to 255, or None.
    n_iter_no_change : int | None, default=None
        Stop after so many rounds without a better held-out loss. None chooses it from the learning rate.
        Values: a whole number of at least 1, or None.
    init : str, default="best"
        Start from the best constant, or from zero as the textbook does. Values: "best" or "zero".
    step : str, default="newton"
        Newton steps use the loss's curvature. Gradient steps split by least squares on the residuals, with
        the leaf formulas of R's gbm. Values: "newton" or "gradient".
    monotonic_cst : Constraints, default=None
        Columns along which the prediction may only rise (1) or only fall (-1). In Python, keys are names or
        positions, and a list gives a direction for each column. Values: a mapping to numbers from -1 to 1, or
        None.
    loss : str, default="squared_error"
        The loss that boosting lowers. Values: "squared_error", "absolute_error", "huber", "quantile",
        "poisson", "gamma" or "tweedie".
    quantile : float, default=0.5
        The quantile that the quantile loss aims at. Values: a number above 0 and below 1.
    huber_delta : float | None, default=None
        The residual beyond which the Huber loss is linear. None chooses it from the data. Values: a number
        above 0, or None.
    tweedie_power : float, default=1.5
        The variance power of the Tweedie loss, between Poisson's 1 and Gamma's 2. Values: a number above 1
        and below 2.
    cv : Folds, default=5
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
    _learner = "boosting"

    def __init__(
        self,
        *,
        n_estimators: int | str = "auto",
        max_features: int | float | str | None = "auto",
        learning_rate: float | None = None,
        interaction_depth: int | None = None,
        subsample: float | None = None,
        l2_regularization: float | None = None,
        max_bins: int | None = 255,
        n_iter_no_change: int | None = None,
        init: str = "best",
        step: str = "newton",
        monotonic_cst: Constraints = None,
        loss: str = "squared_error",
        quantile: float = 0.5,
        huber_delta: float | None = None,
        tweedie_power: float = 1.5,
        cv: Folds = 5,
        validation_fraction: float | None = None,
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
        self.max_features = max_features
        self.learning_rate = learning_rate
        self.interaction_depth = interaction_depth
        self.subsample = subsample
        self.l2_regularization = l2_regularization
        self.max_bins = max_bins
        self.n_iter_no_change = n_iter_no_change
        self.init = init
        self.step = step
        self.monotonic_cst = monotonic_cst
        self.loss = loss
        self.quantile = quantile
        self.huber_delta = huber_delta
        self.tweedie_power = tweedie_power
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
