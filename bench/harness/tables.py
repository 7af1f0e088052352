"""The tables that jobs run on: generated ones, and those of a folder."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

EXPOSURE = "Exposure"
TEST_SHARE = 0.2


@dataclass(frozen=True)
class Rows:
    X: pd.DataFrame  # floats and categoricals; the exposure is not among them
    y: np.ndarray  # classes are 0, 1, ...
    weight: np.ndarray | None = None
    exposure: np.ndarray | None = None

    @property
    def categories(self) -> list[str]:
        return list(self.X.select_dtypes("category"))

    def matrix(self) -> np.ndarray:
        """Doubles by row, with a code for each level and NaN for each missing cell."""
        codes = {name: self.X[name].cat.codes.replace(-1, np.nan) for name in self.categories}
        return np.ascontiguousarray(self.X.assign(**codes).to_numpy(np.float64))

    def native(self) -> pd.DataFrame | np.ndarray:
        """For a library that knows categories: the frame where there are any, or else the matrix."""
        return self.X if self.categories else self.matrix()

    def take(self, rows: slice | np.ndarray) -> "Rows":
        vectors = (None if v is None else v[rows] for v in (self.y, self.weight, self.exposure))
        return Rows(self.X.iloc[rows].reset_index(drop=True), *vectors)

    def as_rates(self) -> "Rows":
        return Rows(self.X, self.y / self.exposure, weight=self.exposure)


@dataclass(frozen=True)
class SparseRows:
    """Stands in for `Rows` in the jobs that ask for nothing more than this."""

    X: sparse.csr_matrix
    y: np.ndarray
    weight = exposure = None
    categories = ()

    def matrix(self) -> sparse.csr_matrix:
        return self.X

    native = matrix


@dataclass(frozen=True)
class Table:
    train: Rows | SparseRows
    test: Rows | SparseRows
    classes: int = 0  # 0 for regression
    path: Path | None = None  # the file that it was read from
    settings: Mapping[str, object] = field(default_factory=dict)  # to fit it with, in Hornbeam's names

    @property
    def shape(self) -> tuple[int, int]:
        return self.train.X.shape

    def capped(self, cells: int) -> "Table":
        return replace(self, train=self.train.take(slice(cells // self.shape[1])))

    def without_exposure(self) -> "Table":
        """Turns counts into rates weighted by exposure, for peers that have no notion of one."""
        if self.train.exposure is None:
            return self
        return replace(self, train=self.train.as_rates(), test=self.test.as_rates())


def _signal(x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Slopes, steps, waves and products of a few columns, with unit variance."""
    a, b, c, d, e, f = (x[:, i] for i in rng.choice(min(x.shape[1], 20), 6, replace=False))
    value = a + np.sin(2 * b) + 0.8 * c * d + 1.2 * (e > 0.5) - 0.7 * np.abs(f)
    return (value - value.mean()) / value.std()


def _target(x: np.ndarray, classes: int, rng: np.random.Generator) -> np.ndarray:
    if classes == 0:
        return _signal(x, rng) + 0.5 * rng.standard_normal(len(x))
    scores = np.column_stack([2 * _signal(x, rng) for _ in range(classes)])
    return (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)


def _as_levels(values: np.ndarray, count: int, rng: np.random.Generator) -> pd.Categorical:
    """Levels in shuffled order, so that their codes say nothing about the values."""
    codes = rng.permutation(count)[pd.qcut(values, count, labels=False)]
    return pd.Categorical.from_codes(codes, [f"level{i}" for i in range(count)])


def generate(
    rows,
    columns,
    classes=2,
    *,
    few_valued=0,
    levels=(),
    missing=0.0,
    zeros=0.0,
    weighted=False,
    test_rows=30_000,
) -> Table:
    """A table of `rows` training rows. Its first columns have these `levels`; the next are `few_valued`."""
    rng = np.random.default_rng([rows, columns, classes])
    x = rng.standard_normal((rows + test_rows, columns))
    if zeros:
        x[rng.random(x.shape) < zeros] = 0
    rounded = slice(len(levels), len(levels) + few_valued)
    x[:, rounded] = np.round(2 * x[:, rounded]) / 2
    y = _target(x, classes, rng)
    frame = pd.DataFrame(x, columns=[f"x{i}" for i in range(columns)])
    for i, count in enumerate(levels):
        frame[f"x{i}"] = _as_levels(x[:, i], count, rng)
    if missing:
        frame = frame.mask(rng.random(x.shape) < missing)
    everything = Rows(frame, y, rng.uniform(0.2, 3, len(x)) if weighted else None)
    return Table(everything.take(slice(rows)), everything.take(slice(rows, None)), classes)


def generate_sparse(rows: int, columns: int, per_row: int, classes: int = 2, test_rows: int = 5_000) -> Table:
    """Short texts: counts of words, of which a few are common and most are rare."""
    rng = np.random.default_rng([rows, columns, per_row])
    total = rows + test_rows
    frequency = 1 / (np.arange(columns) + 10)
    words = rng.choice(columns, total * per_row, p=frequency / frequency.sum()).astype(np.int32)
    texts = np.repeat(np.arange(total, dtype=np.int32), per_row)
    X = sparse.csr_matrix((np.ones(len(words)), (texts, words)), shape=(total, columns))
    score = X @ (rng.standard_normal(columns) * (rng.random(columns) < 0.3))
    y = pd.qcut(score + rng.logistic(size=total), classes, labels=False)
    return Table(SparseRows(X[:rows], y[:rows]), SparseRows(X[rows:], y[rows:]), classes)


GENERATED = {
    "small": partial(generate, 5_000, 30),
    "wide": partial(generate, 20_000, 200),
    "classes": partial(generate, 30_000, 20, 10, few_valued=10),
    "smooth": partial(generate, 40_000, 16, 0),
    "mixed": partial(generate, 50_000, 20, few_valued=6, levels=(3, 8, 30, 100), missing=0.05, weighted=True),
    "narrow": partial(generate, 1_000_000, 6, 0, few_valued=4),
    "long": partial(generate, 1_000_000, 28),
}


def only_generated(table: Table) -> Table | None:
    """For a job's `prepare`."""
    return None if table.path else table


def read_table(path: Path) -> Table:
    """The target is the last column: classes if it is text or has two values."""
    frame = pd.read_csv(path, keep_default_na=False, na_values=[""]).sample(frac=1, random_state=0)
    y = frame.pop(frame.columns[-1])
    exposure = frame.pop(EXPOSURE).to_numpy() if EXPOSURE in frame else None
    numbers = set(frame.select_dtypes("number"))
    frame = frame.astype({name: "float64" if name in numbers else "category" for name in frame})
    classes = 0 if pd.api.types.is_numeric_dtype(y) and y.nunique() > 2 else y.nunique()
    target = pd.factorize(y, sort=True)[0] if classes else y.to_numpy(np.float64)
    everything = Rows(frame, target, exposure=exposure)
    held_out = int(TEST_SHARE * len(frame))
    return Table(everything.take(slice(held_out, None)), everything.take(slice(held_out)), classes, path)


def tables_in(folder: Path) -> dict[str, Callable[[], Table]]:
    paths = sorted([*folder.glob("*.csv"), *folder.glob("*.csv.gz")])
    if not paths:
        raise SystemExit(f"no .csv or .csv.gz file in {folder}")
    return {path.name.split(".")[0]: partial(read_table, path) for path in paths}
