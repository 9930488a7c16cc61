"""Workers on a Dask cluster. They need no shared disk."""

import logging
import pickle
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import Any

import cloudpickle
import distributed

from senticli.errors import SenticliError
from senticli.labeling import remote
from senticli.labeling.pipeline import LabeledBlock, WorkerState
from senticli.model import folder

CONNECT_SECONDS = 10  # for the scheduler to answer
IDLE_SECONDS = 60  # for a cluster without workers to get one

_BLOCKS_PER_THREAD = 4


class Cluster:
    """A pool of workers on a Dask cluster, each of which gets the model once."""

    def __init__(self, address: str, state: WorkerState) -> None:
        self._address = address
        self._threads, self._counted_at, self._manned_at = 0, 0.0, time.monotonic()
        with ExitStack() as stack:
            stack.enter_context(_quiet())
            self._client = stack.enter_context(_connect(address))
            self._name = remote.DELIVERY_PREFIX + self._client.id
            while not self._count_threads():  # so that the first are checked before any block
                time.sleep(0.2)
            self._deliver(state)
            stack.callback(self._withdraw, self._name)
            self._stack = stack.pop_all()

    def _deliver(self, state: WorkerState) -> None:
        files = folder.read_files(state.info.folder) if state.info.folder else None
        needs = {name: remote.version(name) or "" for name in ["senticli", *state.info.packages]}
        cloudpickle.register_pickle_by_value(remote)
        for worker, fault in self._client.run(remote.fault, needs, on_error="ignore").items():
            if fault:
                raise _unfit(worker, fault)
        for name in self._client.run_on_scheduler(remote.abandoned):
            self._withdraw(name)
        delivery = remote.Delivery(pickle.dumps(replace(state, files=files)), needs)
        self._client.register_plugin(delivery, self._name)

    def _withdraw(self, name: str) -> None:
        if self._client.status == "running":
            with suppress(OSError, ValueError):
                self._client.unregister_worker_plugin(name)

    @property
    def capacity(self) -> int:
        """How many blocks keep the workers busy."""
        return _BLOCKS_PER_THREAD * max(self._count_threads(), 1)

    def _count_threads(self) -> int:
        """Return the cluster's threads. It asks once a second: workers come and go."""
        if (now := time.monotonic()) - self._counted_at > 1:
            try:
                if self._client.status != "running":
                    raise ConnectionError
                self._threads, self._counted_at = sum(self._client.nthreads().values()), now
            except OSError, CancelledError:
                raise self._stopped("no longer answers") from None
            self._manned_at = now if self._threads else self._manned_at
            if now - self._manned_at > IDLE_SECONDS:
                raise self._stopped(f"has had no workers for {IDLE_SECONDS} seconds")
        return self._threads

    def submit(self, call: Callable[[WorkerState], LabeledBlock]) -> Any:
        """Send a block to the cluster."""
        # As bytes, the block stays inside its task, which the scheduler reruns if a worker dies.
        # An object would be scattered to one worker, and be lost with it.
        return self._client.submit(remote.work_with(self._name), pickle.dumps(call), pure=False)

    def result(self, future: Any) -> LabeledBlock:
        """Wait for a block, or stop with the reason why it will never come."""
        while not future.done():
            with suppress(TimeoutError, CancelledError):
                future.exception(timeout=1)
            self._count_threads()
        try:
            labeled = future.result()
        except distributed.KilledWorker:
            raise self._stopped("gave up a block (KilledWorker)") from None
        except CancelledError, OSError:
            raise self._stopped("no longer answers") from None
        if isinstance(labeled, tuple):
            raise _unfit(*labeled)
        return labeled

    def _stopped(self, cause: str) -> SenticliError:
        return SenticliError(
            f"The Dask scheduler at {self._address} {cause}.\n"
            "Check the cluster, and run the same command again to resume."
        )

    def close(self) -> None:
        """Withdraw the model from the workers, and disconnect."""
        self._stack.close()


class _Client(distributed.Client):
    def __del__(self) -> None:
        """Do nothing: Dask's own finalizer hangs on a client that never connected."""


def _connect(address: str) -> distributed.Client:
    try:
        # Dask's configuration supplies the TLS settings of a tls:// address.
        return _Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise SenticliError(
            f"No Dask scheduler answers at {address} ({cause[-120:]}).\n"
            "Start one with `dask scheduler`, and give the address that it prints."
        ) from None


def _unfit(worker: str, fault: str) -> SenticliError:
    return SenticliError(f"The Dask worker {worker} {fault}.")


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence Dask, which logs tracebacks for the failures that are told here in a line."""
    loggers = map(logging.getLogger, ("distributed", "distributed.client"))
    levels = {logger: logger.level for logger in loggers}
    for logger in levels:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
