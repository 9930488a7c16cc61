"""Worker processes on this machine. None outlives its parent, however that ends."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import contextmanager, suppress
from multiprocessing import Pipe, resource_tracker
from multiprocessing.connection import Connection
from typing import Any

from joblib.externals import loky

from senticli.errors import SenticliError

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

_state: Any  # in a worker


def cores() -> int:
    """Count the cores that this process may use. Windows can't wait on more than 61."""
    return min(loky.cpu_count(), 60 if sys.platform == "win32" else 1024)


class Processes:
    """A pool of worker processes. joblib's `Parallel` would read its input too far ahead."""

    def __init__(self, workers: int, state: Any) -> None:
        """Each worker gets `state` once, and passes it to every call."""
        self.capacity = 3 * workers
        self._watched, self._lifeline = Pipe(duplex=False)
        self._executor = loky.ProcessPoolExecutor(
            workers, initializer=_start, initargs=(state, self._watched), env=_ONE_THREAD
        )
        for queue in (self._executor._call_queue, self._executor._result_queue):
            _widen(queue._writer)
        with _ctrl_c_postponed():
            self._executor.submit(int)  # the first task starts the workers

    def submit[T](self, call: Callable[[Any], T]) -> Future[T]:
        """Send a call to the workers."""
        try:
            return self._executor.submit(_work, call)
        except BrokenExecutor:
            raise _died() from None

    def result[T](self, future: Future[T]) -> T:
        """Wait for a result, or stop if a worker has died."""
        # The executor misses the death of a worker that was halfway through sending a result.
        while not wait([future], timeout=0.5).done:
            if any(process.exitcode for process in list(self._executor._processes.values())):
                raise _died()
        try:
            return future.result()
        except BrokenExecutor:
            raise _died() from None

    def close(self) -> None:
        """End the workers at once: they hold nothing that needs saving."""
        self._lifeline.close()
        # With no writer left, the executor stops waiting for the rest of a half-sent result.
        self._executor._result_queue._writer.close()
        self._executor._call_queue.cancel_join_thread()
        self._executor.shutdown()
        self._watched.close()


def _widen(pipe: Connection) -> None:
    """Let a pipe hold much of a block, which saves switches between processes. Only Linux can."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # the user's quota of pipe memory
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)


@contextmanager
def _ctrl_c_postponed() -> Iterator[None]:
    """Block Ctrl-C while workers start, so that none prints a traceback."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it later would lift the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _died() -> SenticliError:
    return SenticliError(
        "A worker process died, perhaps for lack of memory.\n"
        "Run the same command again, with fewer --workers if it happens again."
    )


def _start(state: Any, lifeline: Connection) -> None:
    global _state
    _state = state
    gc.freeze()  # loky collects every second, and needn't go through all that was imported
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_follow_parent, args=(lifeline,), daemon=True).start()


def _follow_parent(lifeline: Connection) -> None:
    """End this worker when the parent is gone, which closes the other end of the pipe."""
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(0)


def _work[T](call: Callable[[Any], T]) -> T:
    return call(_state)
