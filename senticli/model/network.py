"""A manifest's parts, assembled in torch: branches side by side, then the classifier."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from zlib import crc32

import numpy as np
import torch
from torch import Tensor, nn

from senticli.errors import SenticliError, UsageError
from senticli.model.encoder import Encoder
from senticli.model.inputs import Batch, count_outputs
from senticli.model.manifest import Manifest
from senticli.model.quantization import Weights, dequantize, quantize_linear, quantize_table
from senticli.registry import registry, resolve


class Network(nn.Module):
    """A model's branches and classifier.

    Each part is seeded by itself, so that adding a branch leaves the others' start as it is.
    """

    def __init__(self, manifest: Manifest, encoders: dict[str, Encoder], seed: int = 0) -> None:
        super().__init__()
        self.branches = nn.ModuleDict()
        widths = {}
        with torch.random.fork_rng(devices=[]):  # the caller's random numbers stay as they are
            for name, encoder in encoders.items():
                torch.default_generator.manual_seed(seed + crc32(name.encode()))
                branch = resolve(registry().extractor(name).network)(encoder, encoder.settings)
                self.branches[name], widths[name] = branch, branch.width
            torch.default_generator.manual_seed(seed)
            self.classifier = resolve(registry().classifier(manifest.classifier).network)(
                widths, count_outputs(manifest.targets), manifest.classifier_settings
            )

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        """Return the logits for inputs named "branch:argument"."""
        arguments: dict[str, dict[str, Tensor]] = {name: {} for name in self.branches}
        for key, tensor in inputs.items():
            name, _, argument = key.rpartition(":")
            arguments[name][argument] = tensor
        vectors = {name: branch(**arguments[name]) for name, branch in self.branches.items()}
        # A branch may be given one row that stands for every post: see `NetworkModel`.
        first, *others = vectors
        for name in others:
            vectors[name] = vectors[name].expand(vectors[first].shape[0], -1)
        return self.classifier(vectors)

    @property
    def device(self) -> torch.device:
        """Where the weights are."""
        return next(self.parameters()).device

    def logits(self, batch: Batch) -> Tensor:
        """Return the logits for a batch of numpy arrays, as a tensor."""
        device = self.device
        return self({name: torch.from_numpy(array).to(device) for name, array in batch.items()})

    def run(self, batch: Batch) -> np.ndarray:
        """Return the logits for a batch as an array, without dropout or gradients."""
        self.eval()
        with torch.no_grad(), enough_memory():
            return self.logits(batch).cpu().numpy()

    def tables(self) -> dict[str, nn.Embedding]:
        """Return the embedding tables, by the name of their weights."""
        modules = self.named_modules()
        return {f"{name}.weight": part for name, part in modules if isinstance(part, nn.Embedding)}

    def stored_weights(self) -> Weights:
        """Return the weights as a model folder holds them: embeddings in float16."""
        tables = self.tables()
        return {
            name: (tensor.half() if name in tables else tensor).cpu().contiguous().numpy().copy()
            for name, tensor in self.state_dict().items()
        }

    def quantized_weights(self, branches: list[str], sample: Batch) -> Weights:
        """Return the stored weights, with these branches' matrices as integers.

        `sample` is a batch of posts, on which the size of each layer's inputs is measured.
        """
        weights = self.stored_weights()

        def quantize(name: str, layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
            sizes = inputs[0].float().flatten(end_dim=-2).abs().amax(0).numpy()
            weights.update(quantize_linear(name, self.get_parameter(name).detach().numpy(), sizes))

        with ExitStack() as hooks:
            for branch in branches:
                for path, layer in self.branches[branch].named_modules(prefix=f"branches.{branch}"):
                    name = f"{path}.weight"
                    if isinstance(layer, nn.Embedding):
                        weights.update(quantize_table(name, weights[name]))
                    elif isinstance(layer, nn.Linear):
                        hook = layer.register_forward_pre_hook(partial(quantize, name))
                        hooks.enter_context(hook)
            self.run(sample)
        return weights

    def load_weights(self, weights: Weights) -> None:
        """Take over weights as a model folder holds them."""
        floats = dequantize(weights)
        self.load_state_dict({name: torch.tensor(array) for name, array in floats.items()})


@contextmanager
def enough_memory() -> Iterator[None]:
    """Say so plainly when the GPU's memory runs out."""
    try:
        yield
    except torch.OutOfMemoryError:
        raise SenticliError(
            "The GPU is out of memory.\nClose other programs that use it, or leave out --device."
        ) from None


def checked_device(name: str) -> torch.device:
    """Return the device of --device, or refuse one that isn't there."""
    if not (given := re.fullmatch(r"cpu|cuda(?::(0|[1-9][0-9]*))?", name)):
        raise UsageError(f"--device takes cpu, cuda or cuda:NUMBER, but got '{name}'.")
    if name != "cpu" and int(given[1] or 0) >= torch.cuda.device_count():
        raise SenticliError(
            f"torch finds no CUDA device '{name}' here. Leave out --device to use the CPU."
        )
    return torch.device(name)
