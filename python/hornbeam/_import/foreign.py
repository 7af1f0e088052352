"""Another library's model as plain arrays, which `include/hornbeam/import.h` describes field by field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from hornbeam._core import Comparison, LabelType, Link

Categories = Mapping[str | int, Sequence[Any]]

_ARRAY_TYPES = {
    np.int64: ("left", "right", "column", "rows"),
    np.float64: ("threshold", "values", "cover", "gain", "impurity"),
    np.uint8: ("missing_left",),
}


def refuse(what: str, advice: str = "") -> NoReturn:
    """Name what a Hornbeam model cannot represent."""
    raise ValueError(f"from_model cannot represent {what}. {advice}".strip())


@dataclass
class ForeignTree:
    """A binary tree, with one entry for each node in each array."""

    left: NDArray[Any]
    right: NDArray[Any]
    column: NDArray[Any]
    threshold: NDArray[Any]
    missing_left: NDArray[Any]
    values: NDArray[Any]
    cover: NDArray[Any]
    left_levels: dict[int, list[int]] = field(default_factory=dict)
    first_output: int = 0
    gain: NDArray[Any] | None = None
    impurity: NDArray[Any] | None = None
    rows: NDArray[Any] | None = None

    def __post_init__(self) -> None:
        for dtype, names in _ARRAY_TYPES.items():
            for name in names:
                if getattr(self, name) is not None:
                    setattr(self, name, np.ascontiguousarray(getattr(self, name), dtype))


@dataclass
class ForeignModel:
    """An ensemble whose raw score is `base + scale × the sum of its trees`."""

    learner: str
    trees: list[ForeignTree]
    comparison: Comparison
    width: int  # the number of columns
    names: Sequence[str] | None
    base: list[float]
    classes: NDArray[Any] | None = None
    levels: dict[int, Sequence[Any]] = field(default_factory=dict)  # by column, in the order of their codes
    settings: dict[str, Any] = field(default_factory=dict)
    link: Link = Link.identity
    scale: float = 1.0
    trees_per_round: int = 1
    rows: int = 0
    absent_is_missing: bool = False

    @property
    def named(self) -> bool:
        """Whether columns are matched by name."""
        return self.names is not None

    @property
    def columns(self) -> list[str]:
        """The columns' names, which are made up where the source has none."""
        return [f"x{i}" for i in range(self.width)] if self.names is None else list(map(str, self.names))

    @property
    def label_type(self) -> LabelType:
        """What the classes are."""
        labels = [] if self.classes is None else self.classes.tolist()
        if all(isinstance(label, str) for label in labels):
            return LabelType.text
        if all(isinstance(label, bool) for label in labels):
            return LabelType.boolean
        if not all(isinstance(label, int | float) and label == int(label) for label in labels):
            refuse(f"the classes {labels}", "Labels must be text, booleans or whole numbers.")
        return LabelType.integer

    @property
    def class_texts(self) -> list[str]:
        """The classes as the core spells them."""
        return [] if self.classes is None else [_text(label) for label in self.classes]

    @property
    def level_texts(self) -> dict[int, list[str]]:
        """The levels as the core spells them."""
        for column, levels in self.levels.items():
            for level in levels:
                if level is None or level == "":
                    refuse(
                        f"the level {level!r} of column {self.columns[column]!r}",
                        "Here it is a missing value.",
                    )
        return {column: [_text(level) for level in levels] for column, levels in self.levels.items()}


def _text(value: Any) -> str:
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return str(value)


def set_bits(words: NDArray[Any]) -> list[int]:
    """The members of a set that is held as 32-bit words."""
    bits = np.unpackbits(np.ascontiguousarray(words, "<u4").view(np.uint8), bitorder="little")
    return np.flatnonzero(bits).tolist()


def given_levels(
    categories: Categories, names: Sequence[str] | None, categorical: Sequence[int]
) -> dict[int, Sequence[Any]]:
    """The user's `categories`, by the position of each column, which must be among the `categorical` ones."""
    positions: dict[str | int, int] = {at: at for at in categorical}
    positions |= {names[at]: at for at in categorical} if names else {}
    for key in categories:
        if key not in positions:
            raise ValueError(
                f"categories names {key!r}, which is not a column that can have levels in this model."
            )
    return {positions[key]: list(levels) for key, levels in categories.items()}
