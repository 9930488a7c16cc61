"""A manifest's parts, assembled in torch: branches side by side, then the classifier."""

import numpy as np
import torch
from torch import Tensor, nn

from senticli.errors import SenticliError, UsageError
from senticli.model.encoder import Encoder
from senticli.model.inputs import Batch, count_outputs
from senticli.model.manifest import Manifest
from senticli.registry import registry, resolve


class Network(nn.Module):
    def __init__(self, manifest: Manifest, encoders: dict[str, Encoder]) -> None:
        super().__init__()
        self.branches = nn.ModuleDict()
        widths = {}
        for name, encoder in encoders.items():
            branch = resolve(registry().extractor(name).network)(encoder, encoder.settings)
            self.branches[name], widths[name] = branch, branch.width
        self.classifier = resolve(registry().classifier(manifest.classifier).network)(
            widths, count_outputs(manifest.targets), manifest.classifier_settings
        )

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        arguments: dict[str, dict[str, Tensor]] = {name: {} for name in self.branches}
        for key, tensor in inputs.items():
            name, _, argument = key.rpartition(":")
            arguments[name][argument] = tensor
        vectors = {name: branch(**arguments[name]) for name, branch in self.branches.items()}
        return self.classifier(vectors)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def logits(self, batch: Batch) -> Tensor:
        device = self.device
        return self({name: torch.from_numpy(array).to(device) for name, array in batch.items()})

    def run(self, batch: Batch) -> np.ndarray:
        self.eval()
        with torch.no_grad():
            return self.logits(batch).cpu().numpy()

    def tables(self) -> dict[str, nn.Embedding]:
        """The embedding tables, by the name of their weights."""
        modules = self.named_modules()
        return {f"{name}.weight": part for name, part in modules if isinstance(part, nn.Embedding)}

    def stored_weights(self) -> dict[str, np.ndarray]:
        """The weights as a model folder holds them: embeddings in float16."""
        tables = self.tables()
        return {
            name: (tensor.half() if name in tables else tensor).cpu().contiguous().numpy()
            for name, tensor in self.state_dict().items()
        }

    def load_weights(self, weights: dict[str, np.ndarray]) -> None:
        self.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})


def checked_device(name: str) -> torch.device:
    if name.partition(":")[0] not in ("cpu", "cuda"):
        raise UsageError(f"--device takes cpu or cuda, but got '{name}'.")
    if name != "cpu" and not torch.cuda.is_available():
        raise SenticliError("torch finds no CUDA device here. Leave out --device to use the CPU.")
    return torch.device(name)
