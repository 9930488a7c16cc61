"""Workers on a Dask cluster, through joblib's backend. They need no shared disk."""

import logging
import pickle
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import Any

from joblib import parallel_config
from joblib.parallel import BatchedCalls, get_active_backend

from senticli import __version__
from senticli.errors import SenticliError
from senticli.labeling.pipeline import LabeledBlock, WorkerState
from senticli.model import read_files

try:
    import cloudpickle
    import distributed

    from senticli.labeling import remote
except ImportError:
    raise SenticliError("--scheduler needs Dask: pip install 'senticli[dask]'") from None

CONNECT_SECONDS = 10  # for the scheduler to answer
IDLE_SECONDS = 60  # for a cluster without workers to get one

_BLOCKS_PER_THREAD = 4


class Cluster:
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
            with parallel_config("dask", client=self._client, wait_for_workers_timeout=0):
                self._backend = get_active_backend()[0]
            self._backend.start_call()
            stack.callback(self._backend.stop_call)
            stack.callback(self._backend.abort_everything)
            self._stack = stack.pop_all()

    def _deliver(self, state: WorkerState) -> None:
        files = read_files(state.info.folder) if state.info.folder else None
        needs = {name: remote.version(name) or "" for name in state.info.packages} | {
            "senticli": __version__
        }
        needs = dict(sorted(needs.items(), key=lambda need: need[0] != "senticli"))
        cloudpickle.register_pickle_by_value(remote)
        if self._client.run_on_scheduler(remote.version, "joblib") is None:
            raise SenticliError(
                f"The scheduler at {self._address} lacks joblib. Install senticli there too."
            )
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
        return _BLOCKS_PER_THREAD * max(self._count_threads(), 1)

    def _count_threads(self) -> int:
        """Asked again every second, since workers come and go."""
        if (now := time.monotonic()) - self._counted_at > 1:
            try:
                if self._client.status != "running":
                    raise ConnectionError
                self._threads, self._counted_at = sum(self._client.nthreads().values()), now
            except (OSError, CancelledError):
                raise self._stopped("no longer answers") from None
            self._manned_at = now if self._threads else self._manned_at
            if now - self._manned_at > IDLE_SECONDS:
                raise self._stopped(f"has had no workers for {IDLE_SECONDS} seconds")
        return self._threads

    def submit(self, call: Callable[[WorkerState], LabeledBlock]) -> Future[Any]:
        # As bytes, the block stays inside its task, which the scheduler reruns if a worker dies.
        # An object would be scattered to one worker, and be lost with it.
        task: Any = (remote.work_with(self._name), (pickle.dumps(call),), {})
        return self._backend.submit(BatchedCalls([task], (None, None)), lambda result: None)

    def result(self, future: Future[Any]) -> LabeledBlock:
        while not wait([future], timeout=1).done:
            self._count_threads()
        if error := future.exception():
            raise self._stopped(f"gave up a block ({type(error).__name__})")
        if isinstance(outcome := future.result(), CancelledError):
            raise self._stopped("no longer answers")
        (labeled,) = self._backend.retrieve_result_callback(outcome)
        if isinstance(labeled, tuple):
            raise _unfit(*labeled)
        return labeled

    def _stopped(self, cause: str) -> SenticliError:
        return SenticliError(
            f"The Dask scheduler at {self._address} {cause}.\n"
            "Check the cluster, and run the same command again to resume."
        )

    def close(self) -> None:
        self._stack.close()


class _Client(distributed.Client):
    def __del__(self) -> None:
        """It is closed explicitly. Dask's own finalizer hangs on one that never connected."""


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
    """Dask logs tracebacks for the failures that are told here in a line."""
    loggers = map(logging.getLogger, ("distributed", "distributed.client"))
    levels = {logger: logger.level for logger in loggers}
    for logger in levels:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
