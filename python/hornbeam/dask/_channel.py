"""Sums over the tasks of one fit, which talk through Dask's own worker-to-worker connections.

A task connects to the port that its partner's worker already listens on, with that worker's security
settings, and keeps the connection for the whole fit. So a sum does not involve the scheduler.
"""

import asyncio
import concurrent.futures
import queue
import threading
import weakref
from collections import defaultdict
from collections.abc import Coroutine, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from distributed import get_worker
from distributed.comm import connect
from distributed.protocol import to_serialize
from numpy.typing import NDArray

_OPERATION = "hornbeam_link"
_POLL_SECONDS = 0.1
# Up to this size, a message costs about the same however long it is.
_SHORT_MESSAGE_BYTES = 1 << 16


class LostPartnerError(Exception):
    """Another task of the fit has ended, or this one is no longer wanted."""


@dataclass(frozen=True)
class Seat:
    """A task's place among those that run together."""

    meeting: str
    rank: int
    addresses: Sequence[str]  # of the workers, by rank


class _Mailbox:
    """One task's messages, by sender. None marks the end of a connection."""

    _open: ClassVar[weakref.WeakValueDictionary[tuple[str, int], "_Mailbox"]] = weakref.WeakValueDictionary()
    _lock = threading.Lock()

    def __init__(self) -> None:
        self._queues: defaultdict[int, queue.SimpleQueue[bytes | None]] = defaultdict(queue.SimpleQueue)

    @classmethod
    def of(cls, meeting: str, rank: int) -> "_Mailbox":
        """Made by the task or by its first message, whichever comes first."""
        with cls._lock:
            return cls._open.setdefault((meeting, rank), cls())

    def sent_by(self, sender: int) -> queue.SimpleQueue[bytes | None]:
        with self._lock:
            return self._queues[sender]


async def _receive(comm: Any, meeting: str, sender: int, receiver: int) -> None:
    mailbox = _Mailbox.of(meeting, receiver)
    messages = mailbox.sent_by(sender)
    try:
        while True:
            messages.put(await comm.read())
    except OSError:
        pass
    finally:
        messages.put(None)


def accept_links() -> None:
    """A task that must have run on every worker before any `Channel` opens."""
    get_worker().handlers[_OPERATION] = _receive


def is_wanted(worker: Any, key: Any) -> bool:
    """Dask cannot stop a running task, but marks it once its client has cancelled it or gone."""
    task = worker.state.tasks.get(key)
    return task is not None and task.state != "cancelled" and worker.status.name not in ("closing", "closed")


class Channel:
    """The core's collective. Made inside a task; `sum` may then be called from any one thread at a time.

    The first 2^k ranks sum along the edges of a hypercube. Each further rank goes through one of them.
    """

    def __init__(self, seat: Seat) -> None:
        self.rank, self.size = seat.rank, len(seat.addresses)
        self.sums = self.bytes_summed = 0
        self._seat = seat
        self._cube = 1 << (self.size.bit_length() - 1)
        self._worker = get_worker()
        self._key = self._worker.get_current_task()
        self._mailbox = _Mailbox.of(seat.meeting, seat.rank)
        self._links: dict[int, Any] = {}
        self._buffers: defaultdict[int, list[NDArray[np.uint8]]] = defaultdict(
            lambda: [np.empty(0, np.uint8)] * 2
        )
        self._last_write: concurrent.futures.Future[Any] | None = None

    def open(self) -> None:
        """Connect to every partner, so that each notices at once when this task ends."""
        steps = (
            [1 << bit for bit in range(self._cube.bit_length())] if self.rank < self._cube else [self._cube]
        )
        for partner in (self.rank ^ step for step in steps):
            if partner < self.size:
                self._links[partner] = self._result(self._start(self._connect(partner)))

    def close(self) -> None:
        """End the connections, after what has been sent."""
        self._start(self._close())

    def sum(self, values: NDArray[Any]) -> None:
        """Replace each integer by its sum over all tasks."""
        self._check_wanted()
        self.sums += 1
        self.bytes_summed += values.nbytes
        outside = self.rank ^ self._cube
        if self.rank >= self._cube:
            values[:] = self._exchange(outside, values)
        elif outside < self.size:
            values += self._take(outside, values.dtype)
            self._sum_in_cube(values, 1)
            self._send(outside, values)
        else:
            self._sum_in_cube(values, 1)

    def _sum_in_cube(self, values: NDArray[Any], step: int) -> None:
        if step == self._cube:
            return
        partner = self.rank ^ step
        if values.nbytes <= _SHORT_MESSAGE_BYTES or 2 * step == self._cube:
            values += self._exchange(partner, values)
            self._sum_in_cube(values, 2 * step)
            return
        # Each finishes one half, so a task sends under twice the array however many tasks there are.
        first, second = np.array_split(values, 2)
        mine, theirs = (first, second) if self.rank < partner else (second, first)
        mine += self._exchange(partner, theirs)
        self._sum_in_cube(mine, 2 * step)
        theirs[:] = self._exchange(partner, mine)

    def _exchange(self, partner: int, values: NDArray[Any]) -> NDArray[Any]:
        self._send(partner, values)
        return self._take(partner, values.dtype)

    def _send(self, partner: int, values: NDArray[Any]) -> None:
        if self._last_write is not None:
            self._result(self._last_write)
        self._last_write = self._start(self._links[partner].write(self._message(partner, values)))

    def _message(self, partner: int, values: NDArray[Any]) -> Any:
        """A copy of the values, since they change while it is on its way."""
        if values.nbytes <= _SHORT_MESSAGE_BYTES:
            return values.tobytes()
        # Fresh memory costs more than sending does. Partners take turns, so two buffers are enough.
        buffers = self._buffers[partner]
        buffers.reverse()
        if len(buffers[0]) < values.nbytes:
            buffers[0] = np.empty(values.nbytes, np.uint8)
        buffers[0][: values.nbytes] = values.view(np.uint8)
        return to_serialize(buffers[0][: values.nbytes].data)

    def _take(self, partner: int, dtype: np.dtype[Any]) -> NDArray[Any]:
        messages = self._mailbox.sent_by(partner)
        while True:
            try:
                message = messages.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                self._check_wanted()
                continue
            if message is None:
                raise LostPartnerError
            return np.frombuffer(message, dtype)

    def _check_wanted(self) -> None:
        if not is_wanted(self._worker, self._key):
            raise LostPartnerError

    def _start(self, work: Coroutine[Any, Any, Any]) -> concurrent.futures.Future[Any]:
        return asyncio.run_coroutine_threadsafe(work, self._worker.loop.asyncio_loop)

    def _result(self, started: concurrent.futures.Future[Any]) -> Any:
        while not started.done():
            concurrent.futures.wait([started], _POLL_SECONDS)
            self._check_wanted()
        try:
            return started.result()
        except OSError as error:
            raise LostPartnerError from error

    async def _connect(self, partner: int) -> Any:
        link = await connect(self._seat.addresses[partner], **self._worker.connection_args)
        link.allow_offload = False
        route = {"meeting": self._seat.meeting, "sender": self.rank, "receiver": partner}
        await link.write({"op": _OPERATION, "reply": False, **route})
        return link

    async def _close(self) -> None:
        if self._last_write is not None:
            await asyncio.gather(asyncio.wrap_future(self._last_write), return_exceptions=True)
        await asyncio.gather(*(link.close() for link in self._links.values()), return_exceptions=True)
