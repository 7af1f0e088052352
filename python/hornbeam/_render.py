"""A model in words and pictures."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from hornbeam import _core
from hornbeam._base import Base
from hornbeam._documents import Picture, Report, Text
from hornbeam._settings import whole_number
from hornbeam._tables import ColumnLike, TableLike

_View = tuple[int | None, int | None, int | None]


class Rendering(Base):
    """The methods that show a model."""

    def summary(self) -> Text:
        """What was fitted and how well: the tree, its pruning table, the figures and the importances."""
        return Text(_core.summary(self._complete_model()))

    def to_text(
        self, tree: int | None = None, *, max_depth: int | None = None, highlight: int | TableLike = None
    ) -> Text:
        """A tree as indented text, with a line for each node. The arguments are those of `to_svg`."""
        return Text(_core.to_text(self._model, *self._view(tree, max_depth, highlight)))

    def to_rules(
        self, tree: int | None = None, *, max_depth: int | None = None, highlight: int | TableLike = None
    ) -> Text:
        """A rule for each leaf, with merged ranges and exact thresholds. Arguments are as for `to_svg`."""
        return Text(_core.to_rules(self._model, *self._view(tree, max_depth, highlight)))

    def to_svg(
        self, tree: int | None = None, *, max_depth: int | None = None, highlight: int | TableLike = None
    ) -> Picture:
        """A tree as a picture: an SVG string that a notebook draws and that has a `save` method.

        Parameters
        ----------
        tree : int, optional
            Which tree of an ensemble, counting from 0.
        max_depth : int, optional
            Fold the branches below this depth. Without it, a picture folds to at most 32 rows.
        highlight : a leaf's number, or a table of one row, optional
            Mark the path to that leaf, or that row's path, and never fold it.
        """
        return Picture(_core.to_svg(self._model, *self._view(tree, max_depth, highlight)))

    def to_dot(
        self, tree: int | None = None, *, max_depth: int | None = None, highlight: int | TableLike = None
    ) -> Text:
        """A tree in Graphviz's language. The arguments are those of `to_svg`."""
        return Text(_core.to_dot(self._model, *self._view(tree, max_depth, highlight)))

    def _view(self, tree: int | None, max_depth: int | None, highlight: int | TableLike) -> _View:
        tree = whole_number("tree", tree)
        count = self._model.tree_count
        if tree is None and count > 1:
            raise ValueError(
                f"This model has {count:,} trees. Choose one with tree=0 up to tree={count - 1}."
            )
        if highlight is not None and not isinstance(highlight, Integral):
            table = self._table(highlight)
            if table.rows != 1:
                raise ValueError(f"highlight needs a leaf's number or one row, not {table.rows:,} rows.")
            leaves = np.empty((1, count), dtype=np.int32)
            _core.apply(self._model, table, leaves, self._job)
            highlight = leaves[0, tree or 0] if (tree or 0) < count else None
        return tree, whole_number("max_depth", max_depth), whole_number("highlight", highlight)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        if "_state" not in vars(self):
            return {"text/plain": repr(self)}
        if self._model.tree_count == 1:
            return {"text/plain": repr(self), "image/svg+xml": str(self.to_svg())}
        return {"text/plain": f"{self!r}\n\n{_core.summary(self._model)}"}


def _ours(model: Any) -> Base:
    if not isinstance(model, Base):
        raise TypeError(
            f"A {type(model).__name__} is not a Hornbeam model. hornbeam.from_model converts many."
        )
    return model


def chart(
    model: Base,
    kind: str,
    X: TableLike | None = None,
    y: ColumnLike | None = None,
    features: str | int | Iterable[str | int] | None = None,
    *,
    sample_weight: ColumnLike | None = None,
    training: bool | None = None,
) -> Picture:
    """Draw one chart of a fitted model, as an SVG string that a notebook shows and that has a `save` method.

    Parameters
    ----------
    kind : str
        From the model alone: "pruning", "trees" (error by their number) or "importance". From `X` and `y`:
        "permutation", "dependence", "boundary", "roc", "calibration", "lift" or "actual".
    features : one or two names or positions, optional
        For "dependence" and "boundary". By default the most important.
    training : bool, optional
        Whether to label these as the training rows or as test rows. By default the model recognises them.
    """
    model = _ours(model)
    if not isinstance(kind, str):
        raise TypeError('The kind of chart comes second, as in hornbeam.chart(model, "roc", X, y).')
    if X is not None and y is None:
        raise ValueError("A chart of rows needs their answers y beside X.")
    if X is None and (y is not None or sample_weight is not None):
        raise ValueError("y and sample_weight need X beside them.")
    data = None if X is None else model._dataset(X, y, sample_weight)
    if features is None:
        features = []
    keys = [features] if isinstance(features, str) or not isinstance(features, Iterable) else features
    names = [model._column_name(key) for key in keys]
    held = model._complete_model() if kind == "trees" else model._model
    return Picture(_core.chart(held, kind, data, names, training, model._job))


def decision_boundary(
    model: Base,
    X: TableLike,
    y: ColumnLike,
    features: str | int | Iterable[str | int] | None = None,
    *,
    sample_weight: ColumnLike | None = None,
) -> Picture:
    """Draw the prediction over two features, or its steps over one, with the rows on top.

    `features` are names or positions, by default the two most important numbers. Any others are held at
    their median or commonest level.
    """
    return chart(model, "boundary", X, y, features, sample_weight=sample_weight)


def report(
    model: Base,
    X: TableLike,
    y: ColumnLike,
    sample_weight: ColumnLike | None = None,
    *,
    training: bool | None = None,
) -> Report:
    """Judge a fitted model on these rows, in an HTML string that notebooks show and `save` writes.

    `training` says whether these are the training rows or test rows. By default the model recognises them.
    """
    data = _ours(model)._dataset(X, y, sample_weight)
    return Report(_core.report(model._complete_model(), data, training, model._job))
