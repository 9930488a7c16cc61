"""A training run's state on disk, so that the same command goes on after an interruption."""

import json
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import safetensors.torch
import torch
from torch import Tensor

from senticli.files import replacing

if TYPE_CHECKING:
    from senticli.training.loop import Learner

type State = dict[str, Tensor]  # a network's weights by name

SECONDS = 120  # between checkpoints; a shorter run never writes one


class TrainingCheckpoint:
    """A run's saved state. Its file is named by `key`, so that no other run finds it."""

    def __init__(self, folder: Path, key: str) -> None:
        self._path = folder / f"{key}.safetensors"
        self._saved_at = time.monotonic()

    @property
    def due(self) -> bool:
        """Whether it is time to save."""
        return time.monotonic() - self._saved_at >= SECONDS

    def save(self, learner: Learner, best: State, total: State, progress: dict[str, Any]) -> None:
        """Save the weights, the best and summed weights, the optimizers and the progress."""
        tensors = {f"now/{name}": value for name, value in learner.network.state_dict().items()}
        tensors |= {f"best/{name}": value for name, value in best.items()}
        tensors |= {f"total/{name}": value for name, value in total.items()}
        for number, optimizer in enumerate(learner.optimizers):
            for weight, state in optimizer.state_dict()["state"].items():
                tensors |= {f"{number}/{weight}/{k}": torch.as_tensor(v) for k, v in state.items()}
        copies = {
            name: tensor.to("cpu", copy=True).contiguous() for name, tensor in tensors.items()
        }
        with replacing(self._path) as draft:
            safetensors.torch.save_file(copies, draft, {"progress": json.dumps(progress)})
        self._saved_at = time.monotonic()

    def restore(self, learner: Learner) -> tuple[State, State, dict[str, Any]] | None:
        """Return the best weights, the summed weights and the progress, if any are saved."""
        try:
            with safetensors.safe_open(self._path, "pt") as file:
                progress = json.loads(file.metadata()["progress"])
                tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        except FileNotFoundError, safetensors.SafetensorError:
            return None

        def under(prefix: str) -> dict[str, Tensor]:
            return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}

        learner.network.load_state_dict(under("now/"))
        for number, optimizer in enumerate(learner.optimizers):
            state: dict[int, dict[str, Any]] = {}
            for name, tensor in under(f"{number}/").items():
                weight, key = name.split("/")
                counter = not tensor.is_floating_point()  # SparseAdam counts steps in an int
                state.setdefault(int(weight), {})[key] = int(tensor) if counter else tensor
            optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
        return under("best/"), under("total/"), progress
