"""Make a trained Bi-LSTM faster: let it read its word vectors through a narrow projection.

The narrow one learns to give the wide one's vector for each post, so the rest of the model, and
what `train` builds on that vector, stay as they are.
"""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from senticli.model import SEEN, Preparation, Ragged, folder, inputs
from senticli.model.network import Network
from senticli.model.onnx_export import export_graph
from senticli.posts import Posts

WIDTH = 24
_EPOCHS, _BATCH, _LR = 2, 256, 0.003


def narrow(model: Path, texts: Sequence[str], out: Path) -> None:
    """Save the model with a narrow Bi-LSTM, which has learned on `texts`."""
    torch.set_num_threads(1)
    manifest = folder.read_manifest(model)
    weights = folder.read_weights(folder.read_files(model), manifest)
    seen = weights.pop(SEEN)
    wide = Network(manifest, inputs.build_encoders(manifest))
    wide.load_weights(weights)

    manifest = deepcopy(manifest)
    manifest.branches["bilstm"].settings["projection"] = WIDTH
    encoders, prepare = inputs.build_encoders(manifest), Preparation(**manifest.preparation)
    network = Network(manifest, encoders)
    words = encoders["bilstm"].encode(prepare(Posts(list(texts))))["words"]
    network.load_state_dict(wide.state_dict() | _projected(wide.branches["bilstm"], words))
    output = wide.get_parameter("classifier.output.bilstm.weight").detach()
    _imitate(network.branches["bilstm"], wide.branches["bilstm"], output, words)

    weights = network.stored_weights()
    network.load_weights(weights)
    sample = inputs.encode(encoders, prepare(Posts(list(texts[:32]))))
    graph = export_graph(network, weights, sample)
    manifest.provenance["parameters"] = sum(weight.numel() for weight in network.parameters())
    folder.write_files(out, folder.model_files(manifest, weights | {SEEN: seen}, graph), False)


@torch.no_grad()
def _projected(wide: nn.Module, words: Ragged) -> dict[str, Tensor]:
    """Return the weights of the projection that changes the gates' inputs least, on these words."""
    table = wide.word_vectors.weight
    counts = torch.from_numpy(np.bincount(words.values, minlength=len(table)))
    gates = torch.cat([wide.forwards.weight_ih_l0, wide.backwards.weight_ih_l0])
    moments = (table.T * counts / counts.sum()) @ table
    strongest = torch.linalg.eigh(gates @ moments @ gates.T).eigenvectors[:, -WIDTH:]
    projection, rest = torch.linalg.qr(gates.T @ strongest)
    forwards, backwards = (strongest @ rest.T).chunk(2)
    return {
        "branches.bilstm.projection.weight": projection.T,
        "branches.bilstm.forwards.weight_ih_l0": forwards,
        "branches.bilstm.backwards.weight_ih_l0": backwards,
    }


def _imitate(student: nn.Module, teacher: nn.Module, output: Tensor, words: Ragged) -> None:
    """Train `student` to give the teacher's vectors, above all where `output` reads them."""
    student.eval()  # without dropout
    teacher.eval()
    table = student.word_vectors.weight
    optimizers = [
        torch.optim.Adam([weight for weight in student.parameters() if weight is not table]),
        torch.optim.SparseAdam([table], eps=1e-6),
    ]
    rng = np.random.default_rng(0)
    by_length = np.lexsort((rng.random(len(words)), words.lengths))
    batches = np.array_split(by_length, len(words) // _BATCH)
    order = np.concatenate([rng.permutation(len(batches)) for _ in range(_EPOCHS)])
    for step, number in enumerate(order):
        batch = torch.from_numpy(words[batches[number]])
        with torch.no_grad():
            wanted = teacher(batch)
        error = student(batch) - wanted
        (error.square().sum(1) + (error @ output.T).square().sum(1)).mean().backward()
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = _LR * min(step / 100, 1 - step / len(order))
            optimizer.step()
            optimizer.zero_grad()
