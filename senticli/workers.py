"""Where the work on blocks is done: here, in worker processes or on a cluster. Always in order."""

import gc
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, islice
from typing import Any, NamedTuple, Protocol, Self

_WORTH_ASKED_WORKERS = 3  # a single block, and a last line without its end, are never shared out


@dataclass
class Shared:
    """What is too large to travel with each block, so that each worker gets it only once."""

    users: Any = field(default=None, kw_only=True)  # the table of --users


class Task(NamedTuple):
    """The work on one block, with the users table that it needs."""

    call: Callable[[Any], Any]  # is given the `Shared`
    users: Any
    tag: Any  # stays here, and comes back beside the result
    is_light: bool = False  # so little work that it is no reason to start workers


class Pool(Protocol):
    """Workers that run calls: `processes.Processes`, or a cluster."""

    @property
    def capacity(self) -> int:
        """How many calls keep the workers busy."""

    def submit(self, call: Callable[[Any], Any]) -> Future[Any]:
        """Send a call to the workers."""

    def result(self, future: Future[Any]) -> Any:
        """Wait for a call's result."""

    def close(self) -> None:
        """End the work."""


class Workers:
    """Starts a pool when the work calls for one, and keeps it for the tasks that follow."""

    def __init__(
        self,
        shared: Shared,
        count: int | None,
        worth: int,
        connect: Callable[[Any], Pool] | None = None,
        most: int | None = None,
    ) -> None:
        """Without a `count`, start a worker a core, up to `most`, for `worth` tasks or more.

        Fewer are done here before workers would be up. `connect` makes another kind of pool.
        """
        self._shared, self._count, self._connect, self._most = shared, count, connect, most
        self._worth = _WORTH_ASKED_WORKERS if count else worth
        self._pool: Pool | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """End the pool, if one is running."""
        pool, self._pool = self._pool, None
        if pool:
            pool.close()

    def map(self, tasks: Iterable[Task]) -> Iterator[tuple[Any, Any]]:
        """Yield each task's tag and result. It reads only as far ahead as the pool can work."""
        for _, group in groupby(tasks, lambda task: id(task.users)):
            ahead = deque(islice(group, self._worth))
            if ahead[0].users is not self._shared.users:
                self.close()
                self._shared.users = ahead[0].users
            self._pool = self._pool or self._start(ahead, group)  # noqa: B031 (it goes on)
            queue = chain((ahead.popleft() for _ in range(len(ahead))), group)  # noqa: B031
            if self._pool:
                yield from _in_order(self._pool, queue)
            else:
                yield from ((task.tag, task.call(self._shared)) for task in queue)

    def _start(self, ahead: deque[Task], rest: Iterator[Task]) -> Pool | None:
        shared = replace(self._shared)  # a copy without what was loaded here, such as a model
        if self._connect:
            return self._connect(shared)
        if self._count == 1 or len(ahead) < self._worth:
            return None
        if not self._count and 2 * sum(task.is_light for task in ahead) > len(ahead):
            return None
        from senticli.processes import Processes, cores

        wanted = self._count or min(cores(), self._most or cores())
        ahead += islice(rest, max(wanted - len(ahead), 0))
        return Processes(min(wanted, len(ahead)), shared) if wanted > 1 else None


def _in_order(pool: Pool, tasks: Iterable[Task]) -> Iterator[tuple[Any, Any]]:
    flying: deque[tuple[Any, Future[Any]]] = deque()
    for task in tasks:
        flying.append((task.tag, pool.submit(task.call)))
        while flying and (len(flying) >= pool.capacity or flying[0][1].done()):
            tag, future = flying.popleft()
            yield tag, pool.result(future)
    for tag, future in flying:
        yield tag, pool.result(future)


@contextmanager
def second_thread() -> Iterator[Executor]:
    """Give a thread for work in Python, while this one spends its time inside numpy."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0003)  # or this thread would wait 5 ms after each call of numpy
    try:
        with ThreadPoolExecutor(1) as thread:
            yield thread
    finally:
        sys.setswitchinterval(interval)


@contextmanager
def rare_collections() -> Iterator[None]:
    """Run the garbage collector seldom: a block makes many lists, and few cycles."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
