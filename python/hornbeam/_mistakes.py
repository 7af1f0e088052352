"""Two slips with data frames that would otherwise give a useless model without a word.

Both are only warnings, because each can be meant: a permutation test shuffles `y` on purpose.
"""

from collections.abc import Iterator
from typing import Any

from hornbeam._columns import is_pandas


def pairing_mistakes(X: Any, y: Any) -> Iterator[str]:
    """A notice for each sign that `y` is not the target that `X` should be paired with."""
    if _is_in_another_order(X, y):
        yield (
            "X and y have the same pandas index in different orders, and their rows are paired by position. "
            "To pair them by the index, pass y.loc[X.index]."
        )
    if _is_a_column_of(X, y):
        yield (
            f"The target {y.name!r} is also a column of X, so the model can read the answer from it. "
            "Drop that column from X."
        )


def _is_in_another_order(X: Any, y: Any) -> bool:
    if not (is_pandas(X, "DataFrame") and is_pandas(y, "Series")) or X.index.equals(y.index):
        return False
    comparable = X.index.is_unique and y.index.is_unique and X.index.nlevels == y.index.nlevels
    return bool(comparable and y.index.isin(X.index).all())


def _is_a_column_of(X: Any, y: Any) -> bool:
    # pandas and Polars agree on these names.
    if not (hasattr(y, "equals") and hasattr(y, "name") and hasattr(X, "equals")):
        return False
    return y.name in getattr(X, "columns", ()) and type(X[y.name]) is type(y) and bool(y.equals(X[y.name]))
