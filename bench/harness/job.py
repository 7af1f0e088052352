"""What a job file declares."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from .tables import Table
from .trial import Trial

OURS = "hornbeam"
PEAK_MEMORY = "peak MB"

Contender = Callable[[Trial], None]


@dataclass(frozen=True)
class Limit:
    """Our `figure` should be at most this share of the peer's."""

    figure: str
    peer: str
    at_most: float


@dataclass(frozen=True)
class Job:
    """A contender imports its library inside its function, so that no other process loads it."""

    name: str
    title: str  # says the settings, since it heads the results
    hornbeam: Contender
    peers: Mapping[str, Contender]
    target: tuple[float, float] | None  # times the fastest peer: the geometric mean, and the worst case
    beside: Mapping[str, Contender] = field(default_factory=dict)  # shown, but not in the ratio
    limits: Sequence[Limit] = ()
    # Our loss as a share of each peer's, in the geometric mean. With this, every table's time counts.
    loss_target: float | None = None
    generated: Mapping[str, Callable[[], Table]] | None = None  # in place of the usual generated tables
    prepare: Callable[[Table], Table | None] = lambda table: table  # None leaves the table out
    max_cells: int | None = None  # training rows are dropped down to this many cells, except with --full

    @property
    def contenders(self) -> dict[str, Contender]:
        return {OURS: self.hornbeam, **self.peers, **self.beside}


def find_jobs() -> dict[str, Job]:
    package = importlib.import_module("jobs")
    names = [module.name for module in pkgutil.iter_modules(package.__path__) if module.name[0] != "_"]
    return {job.name: job for name in names for job in importlib.import_module(f"jobs.{name}").JOBS}
