"""What a contender sees, inside its own process.

A contender sets itself up, calls `trial.time` once, and then reports its loss. That one call takes as many
turns as the harness hands out, and in between the process sleeps while the others take theirs.
"""

import ctypes
import pickle
import re
import timeit
from collections.abc import Callable
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn, TypeVar

import numpy as np

from .losses import held_out_loss
from .tables import Table

T = TypeVar("T")

# Quicker work is done many times in a turn, or the clock and cold caches would be most of its time.
SHORTEST_TURN = 0.05


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_bytes: float | None = None


@dataclass
class Findings:
    metric: str = ""
    loss: float | None = None
    figures: dict[str, float] = field(default_factory=dict)
    skipped: str = ""
    failed: str = ""


class SkippedError(Exception):
    pass


def _memory(name: str) -> int:
    return 1024 * int(re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def _reset_peak_memory() -> int:
    # Memory that set-up freed would otherwise be reused without showing as a rise.
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    return _memory("VmRSS")


@dataclass
class Trial:
    table: Table
    threads: int
    folder: Path  # scratch space, which the contenders of one job and table share
    full: bool  # --full was given, so nothing should be skipped for being slow
    _store: Path  # for this table, in every job
    _harness: Connection
    _clock: Callable[[], float]
    findings: Findings = field(default_factory=Findings)

    def kept(self, name: str, make: Callable[[], T]) -> T:
        """Calls `make` only if no trial on this table has kept something of that name, such as a model."""
        path = self._store / f"{name}.pickle"
        if not path.exists():
            path.write_bytes(pickle.dumps(make()))
        return pickle.loads(path.read_bytes())

    def time(self, work: Callable[[], T]) -> T:
        """Times `work`, which may be called many times, and returns its last result.

        Peak memory is the most that the first call adds to the resident memory of the process.
        """
        results: list[T] = []

        def turn() -> Timing:
            results.clear()
            resident = _reset_peak_memory()
            start = self._clock()
            results.append(work())
            seconds = self._clock() - start
            peak = _memory("VmHWM") - resident
            if seconds < SHORTEST_TURN:
                calls = int(SHORTEST_TURN / seconds)
                seconds = timeit.timeit(work, timer=self._clock, number=calls) / calls
            return Timing(seconds, peak)

        self.time_elsewhere(turn)
        return results[0]

    def time_elsewhere(self, work: Callable[[], Timing]) -> None:
        """In place of `time`, for another program that times itself so that its start-up is not counted."""
        self._harness.send(None)
        while self._harness.recv():
            self._harness.send(work())

    def score(self, predictions: np.ndarray, class_loss: str = "log loss") -> None:
        """Records the loss on the test rows. `class_loss` may also be "Brier score" or "error rate"."""
        self.findings.metric, self.findings.loss = held_out_loss(self.table, predictions, class_loss)

    def score_model(self, model, X, class_loss: str = "log loss") -> None:
        """The same, for a scikit-learn style model and the test rows in the form that it takes."""
        self.score(model.predict_proba(X) if self.table.classes else model.predict(X), class_loss)

    def figure(self, name: str, value: float) -> None:
        """Records a further figure, such as the size of a file."""
        self.findings.figures[name] = value

    def skip(self, reason: str) -> NoReturn:
        raise SkippedError(reason)
