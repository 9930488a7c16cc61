"""What runs on a Dask worker before senticli is known to be there.

This module is sent as code, so it may import nothing of senticli at its top.
"""

import pickle
import threading
from collections.abc import Callable
from importlib import import_module, metadata
from typing import Any

from distributed import WorkerPlugin, get_worker

DELIVERY_PREFIX = "senticli-"  # and its client's id make a delivery's name


class Delivery(WorkerPlugin):
    """The scheduler gives a plugin to each worker once, also to one that joins later."""

    def __init__(self, state: bytes, needs: dict[str, str]) -> None:
        self._pickled, self._needs = state, needs
        self._state: Any = None

    def setup(self, worker: Any) -> None:
        """Prepare the delivery on a worker."""
        self._lock = threading.Lock()

    def state(self) -> Any:
        """Return the state with its model loaded or, if this worker is unfit, the reason."""
        with self._lock:
            if self._state is None:
                self._state = fault(self._needs) or self._load()
        return self._state

    def _load(self) -> Any:
        state = pickle.loads(self._pickled)  # from the client, like every Dask task
        state.model  # noqa: B018 (loaded under the lock, so that all threads share one)
        return state


def version(package: str) -> str | None:
    """Return a package's version on this machine, or None."""
    try:
        if package == "senticli":  # an editable install's metadata can be out of date
            return import_module(package).__version__
        return metadata.version(package)
    except ImportError:
        return None


def fault(needs: dict[str, str]) -> str | None:
    """Return why this machine doesn't have these versions of packages, or None."""
    for package, wanted in needs.items():
        if (found := version(package)) is None:
            return f"lacks {package}. Install {package} {wanted} there"
        if found != wanted:
            return f"has {package} {found}, but this is {wanted}. Install the same version there"
    return None


def abandoned(dask_scheduler: Any) -> list[str]:
    """Return the deliveries of clients that were killed before they could withdraw them."""
    names = (name for name in dask_scheduler.worker_plugins if name.startswith(DELIVERY_PREFIX))
    return [
        name for name in names if name.removeprefix(DELIVERY_PREFIX) not in dask_scheduler.clients
    ]


def work_with(delivery: str) -> Callable[[bytes], Any]:
    """Return the task of a block, as an inner function, which Dask sends as code."""

    def work(call: bytes) -> Any:
        """A block's result or, as (address, reason), why this worker can't label it."""
        worker: Any = get_worker()
        state = worker.plugins[delivery].state()
        return (worker.address, state) if isinstance(state, str) else pickle.loads(call)(state)

    return work
