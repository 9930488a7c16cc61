"""Where blocks are labeled: here, in worker processes or on a cluster, and always in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from itertools import chain, groupby, islice
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from senticli.exports import Users
from senticli.labeling.pipeline import LabeledBlock, WorkerState

if TYPE_CHECKING:
    from senticli.labeling.cluster import Cluster
    from senticli.processes import Processes

#: Workers take about half a second to start, so fewer blocks than this are done before they are up.
_WORTH_WORKERS = 7
_WORTH_ASKED_WORKERS = 3  # a single block, and a last line without its end, are never shared out


class Task(NamedTuple):
    """A block to label, with the users table that it needs."""

    call: Callable[[WorkerState], LabeledBlock]
    users: Users | None
    tag: Any  # stays here, and comes back beside the result


class Workers:
    """Starts a pool when the work calls for one, and keeps it for the jobs that follow."""

    def __init__(self, state: WorkerState, count: int | None, scheduler: str | None) -> None:
        self._state, self._count, self._scheduler = state, count, scheduler
        self._pool: Processes | Cluster | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """End the pool, if one is running."""
        pool, self._pool = self._pool, None
        if pool:
            pool.close()

    def map(self, tasks: Iterable[Task]) -> Iterator[tuple[Any, LabeledBlock]]:
        """Yield each task's tag and result. It reads only as far ahead as the pool can work."""
        for _, group in groupby(tasks, lambda task: id(task.users)):
            ahead = deque(islice(group, _WORTH_WORKERS))
            if ahead[0].users is not self._state.users:
                self.close()
                self._state.users = ahead[0].users
            self._pool = self._pool or self._start(ahead, group)  # noqa: B031 (it goes on)
            queue = chain((ahead.popleft() for _ in range(len(ahead))), group)  # noqa: B031
            if self._pool:
                yield from _in_order(self._pool, queue)
            else:
                yield from ((task.tag, task.call(self._state)) for task in queue)

    def _start(self, ahead: deque[Task], rest: Iterator[Task]) -> "Processes | Cluster | None":
        state = replace(self._state)  # a copy without the loaded model
        if self._scheduler:
            from senticli.labeling.cluster import Cluster

            return Cluster(self._scheduler, state)
        wanted = self._count if state.device == "cpu" else 1  # each would copy the model to the GPU
        if wanted == 1 or len(ahead) < (_WORTH_ASKED_WORKERS if wanted else _WORTH_WORKERS):
            return None
        from senticli.processes import Processes, cores

        wanted = wanted or cores()
        ahead += islice(rest, max(wanted - len(ahead), 0))
        return Processes(min(wanted, len(ahead)), state) if wanted > 1 else None


def _in_order(
    pool: "Processes | Cluster", tasks: Iterable[Task]
) -> Iterator[tuple[Any, LabeledBlock]]:
    flying: deque[tuple[Any, Future[Any]]] = deque()
    for task in tasks:
        flying.append((task.tag, pool.submit(task.call)))
        while flying and (len(flying) >= pool.capacity or flying[0][1].done()):
            tag, future = flying.popleft()
            yield tag, pool.result(future)
    for tag, future in flying:
        yield tag, pool.result(future)
