"""The client's side of one attempt at a fit: placing tasks, and waiting for them without ever hanging."""

import contextlib
import itertools
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import distributed

from hornbeam._progress import ProgressBar
from hornbeam.dask._channel import Seat, accept_links
from hornbeam.dask._partitions import Source
from hornbeam.dask._tasks import Finished, Interrupted, describe

_POLL_SECONDS = 0.5
# How long the cluster may be unable to go on: without workers, or with a needed one paused for memory.
PATIENCE_SECONDS = 60.0
# How long the survivors get to hand in their finished rounds, or the error that stopped them.
_GRACE_SECONDS = 10.0
# A worker keeps its partitions unless it has this many times its share of the rows.
_MOST_IMBALANCE = 1.2


class WorkerLostError(Exception):
    """The attempt has failed, but another may succeed."""

    def __init__(self, journal: bytes) -> None:
        self.journal = journal


@dataclass(frozen=True)
class Placed:
    """A computed partition."""

    future: Any
    first_row: int
    rows: int
    first_answer: Any  # y's first row, which shows its type


class Attempt:
    """Leaving it, by an error or Ctrl-C too, cancels all its tasks and frees their results."""

    def __init__(self, client: Any, topic: str, verbose: bool | None) -> None:
        self._client, self._topic = client, topic
        self._bar = ProgressBar(verbose)
        self._futures: list[Any] = []
        self._started: set[str] = set()
        self._progress: Sequence[Any] = ("Reading partitions", 0, 0, "")

    def __enter__(self) -> "Attempt":
        self._client.subscribe_topic(self._topic, self._hear)
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()
        # Releasing, unlike cancelling, does not wait for a scheduler that may be gone.
        for future in self._futures:
            future.release()
        if self._client.status == "running":
            self._client.unsubscribe_topic(self._topic)

    def _hear(self, event: tuple[float, dict[str, Any]]) -> None:
        message = event[1]
        if "started" in message:
            self._started.add(message["started"])
        self._progress = message.get("progress", self._progress)

    def _statuses(self) -> dict[str, Any]:
        if self._client.status != "running":
            raise RuntimeError("The Dask client was closed, or lost its scheduler, during the fit.")
        return dict(self._client.sync(self._client.scheduler.identity, n_workers=-1)["workers"])

    def workers(self) -> dict[str, Any]:
        """The scheduler's record of each worker that takes tasks, by address. Waits for the first one."""
        for _ in self._patience(lambda: True):
            running = {at: facts for at, facts in self._statuses().items() if facts["status"] == "running"}
            if running:
                break
            time.sleep(_POLL_SECONDS)
        return dict(sorted(running.items()))

    def _patience(self, is_stuck: Callable[[], bool]) -> Iterator[None]:
        """Yield until the cluster has been stuck for too long."""
        last_sign_of_life = time.monotonic()
        while time.monotonic() < last_sign_of_life + PATIENCE_SECONDS:
            yield
            self._bar.update(*self._progress)
            if not is_stuck():
                last_sign_of_life = time.monotonic()
        raise RuntimeError(
            f"The fit has been stuck for {PATIENCE_SECONDS:g} seconds: the cluster has no workers, or "
            "they are paused for lack of memory. Add workers, or raise their memory_limit."
        )

    def submit(self, function: Callable[..., Any], *arguments: Any, **placement: Any) -> Any:
        """Start a task that belongs to this attempt."""
        self._futures.append(self._client.submit(function, *arguments, pure=False, **placement))
        return self._futures[-1]

    def gather(self, futures: list[Any]) -> list[Any]:
        """The results of tasks that Dask itself runs again if their worker is lost."""

        def is_stuck() -> bool:
            statuses = self._statuses().items()
            return not any(facts["status"] == "running" or at in self._started for at, facts in statuses)

        for _ in self._patience(is_stuck):
            if not _pending(futures) or _have_failed(futures):
                break
        with _explaining_losses():
            return list(self._client.gather(_have_failed(futures) or futures))

    def load(self, source: Source) -> list[Placed]:
        """Compute the partitions, and return those that have rows."""
        futures = source.start(self._client)
        self._futures += futures
        counting = self._client.map(describe, futures, pure=False)
        self._futures += counting
        counts, answers = zip(*self.gather(counting), strict=True)
        placed = map(Placed, futures, itertools.accumulate(counts, initial=0), counts, answers)
        return [part for part in placed if part.rows > 0]

    def assign(self, parts: list[Placed], addresses: Sequence[str]) -> dict[str, list[Placed]]:
        """Give each part to one of these workers, where possible to one that holds it already."""
        holders = self._client.who_has([part.future for part in parts])
        most = _MOST_IMBALANCE * sum(part.rows for part in parts) / len(addresses)
        loads = dict.fromkeys(addresses, 0)
        homes = {}
        for part in parts:
            near = [
                at for at in holders[part.future.key] if at in loads and loads[at] + part.rows / 2 <= most
            ]
            if near:
                homes[part.first_row] = home = min(near, key=loads.__getitem__)
                loads[home] += part.rows
        assigned: dict[str, list[Placed]] = {}
        for part in parts:
            if (home := homes.get(part.first_row, "")) == "":
                home = min(loads, key=loads.__getitem__)
                loads[home] += part.rows
            assigned.setdefault(home, []).append(part)
        return assigned

    def run_together(
        self,
        function: Callable[..., Any],
        recipe: Any,
        addresses: list[str],
        arguments: list[tuple[Any, ...]],
    ) -> list[Finished]:
        """Run `function(recipe, seat, *arguments[rank])` on each of these workers at the same time."""
        meeting = uuid.uuid4().hex
        ready = [self.submit(accept_links, workers=[at]) for at in set(addresses)]
        futures = [
            self.submit(function, recipe, Seat(meeting, rank, addresses), *own, *ready, workers=[at])
            for rank, (at, own) in enumerate(zip(addresses, arguments, strict=True))
        ]
        outcomes = self._outcomes(dict(zip(futures, addresses, strict=True)))
        if len(outcomes) == len(futures) and all(isinstance(each, Finished) for each in outcomes.values()):
            return [outcomes[future] for future in futures]
        journals = [each.journal for each in outcomes.values() if isinstance(each, Interrupted)]
        raise WorkerLostError(max(journals, key=len, default=b""))

    def _outcomes(self, homes: dict[Any, str]) -> dict[Any, Any]:
        """The results of the tasks that end in time, by future."""
        outcomes: dict[Any, Any] = {}
        statuses: dict[str, Any] = {}
        awaited, give_up = list(homes), float("inf")

        def is_stuck() -> bool:
            return any(
                at not in self._started and facts["status"] != "running" for at, facts in statuses.items()
            )

        for _ in self._patience(is_stuck):
            _pending(awaited, "FIRST_COMPLETED")
            for future in filter(distributed.Future.done, awaited):
                # The result may be lost with its worker just now, and would then never come.
                with contextlib.suppress(TimeoutError), _explaining_losses():
                    outcomes[future] = future.result(timeout=_GRACE_SECONDS)
            statuses = {at: facts for at, facts in self._statuses().items() if at in homes.values()}
            awaited = [future for future in homes if future not in outcomes and homes[future] in statuses]
            broken = len(awaited) + sum(isinstance(each, Finished) for each in outcomes.values()) < len(homes)
            if broken:
                give_up = min(give_up, time.monotonic() + _GRACE_SECONDS)
            if not awaited or time.monotonic() > give_up:
                break
        return outcomes


def _pending(futures: list[Any], until: str = "ALL_COMPLETED") -> bool:
    """Wait a moment, and say whether any task has yet to end."""
    with contextlib.suppress(TimeoutError, distributed.CancelledError):
        distributed.wait(futures, _POLL_SECONDS, until)
    return not all(future.done() for future in futures)


def _have_failed(futures: list[Any]) -> list[Any]:
    return [future for future in futures if future.status in ("error", "cancelled")]


@contextlib.contextmanager
def _explaining_losses() -> Iterator[None]:
    try:
        yield
    except (distributed.CancelledError, distributed.KilledWorker) as error:
        raise RuntimeError(
            "The fit cannot go on: its tasks were cancelled, or lost with workers and cannot be computed "
            f"again, as is the case for scattered data. Dask says: {error}"
        ) from error
