"""What runs on the workers."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from distributed import get_worker, secede

from hornbeam import _core
from hornbeam._settings import make_parameters
from hornbeam._tables import as_dataset, as_table, column_names, with_answers
from hornbeam.dask._channel import Channel, LostPartnerError, Seat, is_wanted
from hornbeam.dask._partitions import Part, join_blocks

_SECONDS_BETWEEN_REPORTS = 0.5


@dataclass(frozen=True)
class Recipe:
    """An estimator's settings, and the topic under which tasks report their progress."""

    learner: str
    task: str
    settings: dict[str, Any]
    names: Sequence[str]
    topic: str

    def parameters(self) -> _core.Parameters:
        """By default, a task uses as many threads as its worker has."""
        threads = self.settings["n_jobs"] or get_worker().state.nthreads
        return make_parameters(self.learner, self.task, self.settings | {"n_jobs": threads}, self.names)


@dataclass(frozen=True)
class Finished:
    """The result of a task that ran together with others."""

    result: Any
    notices: list[str]
    sums: int
    bytes_summed: int


@dataclass(frozen=True)
class Interrupted:
    """The result of a task that lost one of the others."""

    journal: bytes = b""


@dataclass
class _Reporter:
    """The core's monitor. It tells the client of progress, and the core of a cancellation."""

    topic: str
    rank: int
    worker: Any = field(default_factory=get_worker)
    key: Any = field(default_factory=lambda: get_worker().get_current_task())
    next_report: float = 0

    def __post_init__(self) -> None:
        self.worker.log_event(self.topic, {"started": self.worker.address})

    def __call__(self, *progress: Any) -> bool:
        if self.rank == 0 and time.monotonic() >= self.next_report:
            self.next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            self.worker.log_event(self.topic, {"progress": progress})
        return is_wanted(self.worker, self.key)


def describe(part: Part) -> tuple[int, Any]:
    """A partition's number of rows, and the first row of its y."""
    return part.rows, _rows_of(part.blocks[1:2], [0] if part.rows > 0 else [])[0]


def _together(
    seat: Seat, work: Callable[[Channel, list[str]], Any], journal: _core.Journal | None = None
) -> Finished | Interrupted:
    # A task that waits for others must not keep them, or another fit's, from getting a thread.
    secede()
    channel = Channel(seat)
    notices: list[str] = []
    try:
        channel.open()
        return Finished(work(channel, notices), notices, channel.sums, channel.bytes_summed)
    # The core raises KeyboardInterrupt when its monitor says stop, and Dask would end the worker for it.
    except (LostPartnerError, KeyboardInterrupt):
        return Interrupted(b"" if journal is None else journal.to_bytes())
    finally:
        channel.close()


def _shared_dataset(blocks: list[Any], recipe: Recipe, channel: Channel, notices: list[str]) -> _core.Dataset:
    """Text is read as it would be in the whole table."""
    table = as_table(blocks[0])
    categorical = recipe.settings["categorical_features"]
    plain_text = table.plain_text([] if categorical is None else column_names(categorical, recipe.names))
    notices += _core.interpret_together(table, plain_text, channel)
    return with_answers(table, *blocks[1:])


def _rows_of(blocks: list[Any], positions: Any) -> list[Any]:
    return [getattr(block, "iloc", block)[positions] for block in blocks]


def boost(
    recipe: Recipe,
    seat: Seat,
    parts: list[Part],
    first_rows: list[int],
    validation: list[Part] | None,
    saved: bytes,
    *_: None,
) -> Finished | Interrupted:
    """Boost on the parts that start at these rows of the whole table. Rank 0 returns the model file."""
    report, journal = _Reporter(recipe.topic, seat.rank), _core.Journal(saved)

    def work(channel: Channel, notices: list[str]) -> bytes | None:
        runs = zip(first_rows, parts, strict=True)
        numbers = np.concatenate(
            [np.arange(first, first + part.rows, dtype=np.uint32) for first, part in runs]
        )
        blocks = join_blocks([part.take() for part in parts])
        data = _shared_dataset(blocks, recipe, channel, notices)
        _core.number_rows(data, numbers)
        held_out = None
        if validation is not None:
            X, *answers = join_blocks([part.take() for part in validation]) or _rows_of(blocks, [])
            held_out = with_answers(as_table(X), *answers)
        file = _core.boost_together(data, numbers, recipe.parameters(), held_out, channel, report, journal)
        return file if seat.rank == 0 else None

    return _together(seat, work, journal)


def whole_table(parts: list[Part]) -> list[Any]:
    """X, y and any weights. The parts stay intact, since Dask may need to run this again."""
    return join_blocks([list(part.blocks) for part in parts])


def whole_dataset(blocks: list[Any], recipe: Recipe) -> _core.Dataset:
    """The table as a local fit would read it."""
    X, y, weight = [*blocks, None][:3]
    return as_dataset(X, y, weight, recipe.settings["categorical_features"])


def grow_on_table(recipe: Recipe, trees: range, blocks: list[Any]) -> Any:
    """Grow a range of the forest's trees."""
    report = _Reporter(recipe.topic, trees.start)
    try:
        data = whole_dataset(blocks, recipe)
        return _core.grow_trees(data, recipe.parameters(), trees.start, trees.stop, None, report)
    except KeyboardInterrupt:
        raise RuntimeError("The fit was cancelled.") from None


def draw_share(part: Part, first_row: int, seed: int, share: int, fraction: float) -> list[Any]:
    """The part's rows that fall into one share. A row's lot depends only on the seed and its number."""
    generator = np.random.Generator(np.random.PCG64(seed).advance(first_row))
    return _rows_of(part.blocks, np.flatnonzero(generator.random(part.rows) // fraction == share))


def grow_on_share(
    recipe: Recipe, seat: Seat, trees: range, drawn: list[list[Any]], *_: None
) -> Finished | Interrupted:
    """Grow a range of trees on one share of the rows, with the schema of all shares."""
    report = _Reporter(recipe.topic, seat.rank)

    def work(channel: Channel, notices: list[str]) -> Any:
        data = _shared_dataset(join_blocks(drawn), recipe, channel, notices)
        return _core.grow_trees(data, recipe.parameters(), trees.start, trees.stop, channel, report)

    return _together(seat, work)
