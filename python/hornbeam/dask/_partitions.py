"""From Dask collections to one table on each worker."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.dataframe.dispatch import concat
from dask.sizeof import sizeof
from numpy.typing import NDArray

# Dask's collections share no type.
Collection: TypeAlias = Any

_ROLES = ("X", "y", "sample_weight")


class Part:
    """One partition's X, y and any weights, as a task's result that belongs to one attempt at one fit.

    So the task that trains on it may `take` its contents, and need not hold its rows twice.
    """

    def __init__(self, *blocks: Any, attempt: str) -> None:
        self.blocks, self.attempt = list(blocks), attempt
        self.rows: int = blocks[0].shape[0]
        for role, block in zip(_ROLES, blocks, strict=False):
            if block.shape[0] != self.rows:
                raise _partitioned_apart(role, f"one has {block.shape[0]:,} rows where X's has {self.rows:,}")

    def __sizeof__(self) -> int:
        return sum(map(sizeof, self.blocks))

    def take(self) -> list[Any]:
        """The blocks, which the part then no longer keeps alive."""
        blocks, self.blocks = self.blocks, []
        return blocks


@dataclass(frozen=True)
class Source:
    """X, y and any weights, checked to have as many partitions each."""

    collections: Sequence[Collection]

    @classmethod
    def of(cls, X: Collection, y: Collection, sample_weight: Collection | None) -> "Source":
        """Check the user's arguments."""
        X = as_row_blocks(X)
        given = [y] if sample_weight is None else [y, sample_weight]
        return cls([X, *(_beside(X, values, role) for role, values in zip(_ROLES[1:], given, strict=False))])

    @property
    def names(self) -> list[str]:
        """The columns' names, as the core knows them."""
        X = self.collections[0]
        if isinstance(X, dd.DataFrame):
            return [str(name) for name in X.columns]
        return [f"x{position}" for position in range(X.shape[1])]

    def start(self, client: Any) -> list[Any]:
        """Start computing new `Part`s, and return their futures in order."""
        attempt = uuid.uuid4().hex
        if not any(isinstance(values, da.Array) for values in self.collections):
            # As one expression, X and y share the steps that they have in common, such as a shuffle.
            joined = dd.map_partitions(
                Part, *self.collections, attempt=attempt, meta=(None, object), enforce_metadata=False
            )
            return list(client.compute(joined.to_delayed()))
        blocks = [np.ravel(_delayed_blocks(values)) for values in self.collections]
        make = dask.delayed(Part)
        return list(client.compute([make(*own, attempt=attempt) for own in zip(*blocks, strict=True)]))


def _delayed_blocks(values: Collection) -> NDArray[np.object_]:
    # Optimising a data frame on its own may merge its partitions.
    listed = values.to_delayed(optimize_graph=False)
    return np.fromiter(listed, object) if isinstance(listed, list) else listed


def as_row_blocks(X: Collection) -> Collection:
    """A Dask data frame, or an array whose every block has all the columns."""
    if isinstance(X, dd.DataFrame):
        return X
    if not isinstance(X, da.Array):
        raise TypeError(f"X must be a Dask data frame or array, not a {type(X).__name__}.")
    if X.ndim != 2:
        raise ValueError(f"X should have rows and columns, but its shape is {X.shape}.")
    return X.rechunk({1: -1})


def _beside(X: Collection, values: Collection, role: str) -> Collection:
    if not isinstance(values, dd.Series | da.Array):
        raise TypeError(f"{role} must be a Dask series or array, not a {type(values).__name__}.")
    if values.ndim != 1:
        raise ValueError(f"{role} should have one value a row, but its shape is {values.shape}.")
    if isinstance(X, da.Array) and isinstance(values, da.Array) and X.shape[0] == values.shape[0]:
        values = values.rechunk(X.chunks[:1])
    if values.npartitions != X.npartitions:
        raise _partitioned_apart(role, f"it has {values.npartitions:,} and X has {X.npartitions:,}")
    return values


def _partitioned_apart(role: str, problem: str) -> ValueError:
    return ValueError(f"{role} must have the same partitions as X, but {problem}. Take both from one table.")


def join_blocks(parts: list[list[Any]]) -> list[Any]:
    """X, y and any weights of all the parts' rows. This empties the lists, freeing each block once copied."""
    by_role = [list(blocks) for blocks in zip(*parts, strict=True)]
    for blocks in parts:
        blocks.clear()
    return [_join(blocks) for blocks in by_role]


def _join(blocks: list[Any]) -> Any:
    blocks[:] = [block for block in blocks if block.shape[0] > 0] or blocks[:1]
    if len(blocks) == 1:
        return blocks[0]
    if isinstance(blocks[0], pd.DataFrame):
        return _join_frames(blocks)
    if isinstance(blocks[0], pd.Series):
        return concat(blocks, ignore_index=True)
    if type(blocks[0]) is not np.ndarray:
        return da.core.concatenate_lookup.dispatch(type(blocks[0]))(blocks, axis=0)
    rows, dtype = sum(map(len, blocks)), np.result_type(*{block.dtype for block in blocks})
    joined = np.empty((rows, *blocks[0].shape[1:]), dtype)
    while blocks:
        block = blocks.pop()
        rows -= len(block)
        joined[rows : rows + len(block)] = block
    return joined


def _join_frames(frames: list[Any]) -> Any:
    """As `pandas.concat`, which however needs all its inputs until its result is complete."""
    names, rows = frames[0].columns, sum(map(len, frames))
    if not all(frame.columns.equals(names) for frame in frames):
        raise ValueError("The partitions of X do not all have the same columns in the same order.")
    types = [set(of_column) for of_column in zip(*(frame.dtypes for frame in frames), strict=True)]
    columns: dict[int, Any] = {}
    filled = []
    for at, (dtype, *others) in enumerate(types):
        if isinstance(dtype, np.dtype) and dtype.kind != "O" and not others:
            # Memory that has not been written to yet costs nothing.
            columns[at] = np.empty(rows, dtype)
            filled.append(at)
        else:
            columns[at] = concat(
                [frame.iloc[:, at].reset_index(drop=True) for frame in frames], ignore_index=True
            )
            columns[at].index = pd.RangeIndex(rows)
    while frames:
        frame = frames.pop()
        rows -= len(frame)
        for at in filled:
            columns[at][rows : rows + len(frame)] = frame.iloc[:, at].to_numpy()
    joined = pd.DataFrame(columns, copy=False)
    joined.columns = names
    return joined
