"""A torch network -> an ONNX graph without weights, checked against torch."""

import io
import warnings

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from senticli.errors import SenticliError
from senticli.model.encoder import Arrays, Ragged
from senticli.model.folder import WEIGHTS
from senticli.model.inputs import batch_of, lengths_of
from senticli.model.network import Network
from senticli.model.session import Session

TOLERANCE = 1e-4


class _Positional(nn.Module):
    """The exporter passes inputs by position, and names weights after their attribute path."""

    def __init__(self, network: Network, names: list[str]) -> None:
        super().__init__()
        self.network, self.names = network, names

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.network(dict(zip(self.names, inputs, strict=True)))


def export(network: Network, arrays: Arrays) -> bytes:
    """`network` must be on the CPU and hold its stored weights; `arrays` are a few posts."""
    weights = network.stored_weights()
    by_length = np.argsort(lengths_of(arrays))
    middle = len(by_length) // 2
    try:
        graph = _without_weights(_traced(network, arrays, by_length[middle:][:3]), weights)
        session = Session(graph, weights)
        for rows in (by_length[:1], by_length[-2:], by_length):
            batch = batch_of(arrays, rows)
            expected = network.run(batch)
            np.testing.assert_allclose(session.run(batch), expected, TOLERANCE, TOLERANCE)
    except Exception as error:  # plugins, torch and ONNX Runtime each raise their own kinds
        cause = "its results differ" if isinstance(error, AssertionError) else str(error)[:200]
        raise SenticliError(
            f"The network can't be exported to ONNX: {' '.join(cause.split())}\n"
            "Run `senticli plugins check`, or give the part's spec exportable=False."
        ) from error
    return graph


def _traced(network: Network, arrays: Arrays, rows: np.ndarray) -> onnx.ModelProto:
    axes = {
        name: {0: "posts", 1: f"{name} steps"} if isinstance(array, Ragged) else {0: "posts"}
        for name, array in arrays.items()
    }
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the check on other shapes is what counts
        torch.onnx.export(
            _Positional(network, list(arrays)).eval(),
            tuple(map(torch.from_numpy, batch_of(arrays, rows).values())),
            file,  # type: ignore[arg-type]
            input_names=list(arrays),
            output_names=["logits"],
            dynamic_axes={**axes, "logits": {0: "posts"}},
            opset_version=17,
            do_constant_folding=False,  # weights keep their names; ONNX Runtime folds at load
            dynamo=False,  # the newer exporter takes seconds, and can't keep an LSTM's length free
        )
    return onnx.load_from_string(file.getvalue())


def _without_weights(model: onnx.ModelProto, weights: dict[str, np.ndarray]) -> bytes:
    graph = model.graph
    names = {f"network.{name}": name for name in weights}
    for tensor in graph.initializer:
        if tensor.name in names:
            tensor.name = names[tensor.name]
            tensor.data_type = onnx.helper.np_dtype_to_tensor_dtype(weights[tensor.name].dtype)
            onnx.external_data_helper.set_external_data(tensor, WEIGHTS)
            tensor.ClearField("raw_data")
    halves = {name for name, array in weights.items() if array.dtype == np.float16}
    nodes = []
    for node in graph.node:
        node.ClearField("doc_string")  # a stack trace, with paths
        node.input[:] = [names.get(name, name) for name in node.input]
        nodes += _widened(node, halves)
    del graph.node[:]
    graph.node.extend(nodes)
    return model.SerializeToString()


def _widened(node: onnx.NodeProto, halves: set[str]) -> list[onnx.NodeProto]:
    """Tables stay float16 in memory: only the rows that are looked up become float32."""

    def cast(source: str, target: str) -> onnx.NodeProto:
        return onnx.helper.make_node("Cast", [source], [target], to=onnx.TensorProto.FLOAT)

    if node.op_type == "Gather" and node.input[0] in halves:
        output = node.output[0]
        node.output[0] = f"{output} half"
        return [node, cast(node.output[0], output)]
    casts = []
    for place, name in enumerate(node.input):
        if name in halves:
            node.input[place] = f"{node.name} {place} float"
            casts.append(cast(name, node.input[place]))
    return [*casts, node]
