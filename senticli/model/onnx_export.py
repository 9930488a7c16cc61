"""Exports a torch network as an ONNX graph without weights, and checks it against torch."""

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
from senticli.model.int8_graph import use_integer_weights
from senticli.model.network import Network
from senticli.model.quantization import Weights, quantized_names
from senticli.model.runtime import Session, rows_input

TOLERANCE = 1e-4
_ROUNDING_TOLERANCE = 0.1  # with integer weights: the logits' mean error, over their spread


class _Positional(nn.Module):
    """The exporter passes inputs by position, and names weights after their attribute path."""

    def __init__(self, network: Network, names: list[str]) -> None:
        super().__init__()
        self.network, self.names = network, names

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.network(dict(zip(self.names, inputs, strict=True)))


def export_graph(network: Network, weights: Weights, arrays: Arrays) -> bytes:
    """Return the graph of a network on the CPU that holds `weights`. `arrays` are a few posts."""
    by_length = np.argsort(lengths_of(arrays))
    middle = len(by_length) // 2
    try:
        graph = _without_weights(_traced(network, arrays, by_length[middle:][:3]), weights)
        session = Session(graph, weights)
        batches = [batch_of(arrays, rows) for rows in (by_length[:1], by_length[-2:], by_length)]
        found = np.vstack([session.run(batch) for batch in batches])
        expected = np.vstack([network.run(batch) for batch in batches])
        if quantized_names(weights):
            agrees = np.abs(found - expected).mean() <= _ROUNDING_TOLERANCE * expected.std()
        else:
            agrees = np.allclose(found, expected, TOLERANCE, TOLERANCE, equal_nan=True)
        if not agrees:
            raise ValueError("its results differ")
    except Exception as error:  # plugins, torch and ONNX Runtime each raise their own kinds
        raise SenticliError(
            f"The network can't be exported to ONNX: {' '.join(str(error)[:200].split())}\n"
            "Run `senticli plugins check`, or give the part's spec exportable=False."
        ) from error
    return graph


def _traced(network: Network, arrays: Arrays, rows: np.ndarray) -> onnx.ModelProto:
    axes = {name: {0: f"{name} posts"} for name in arrays}
    for name, array in arrays.items():
        if isinstance(array, Ragged):
            axes[name][1] = f"{name} steps"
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


def _without_weights(model: onnx.ModelProto, weights: Weights) -> bytes:
    """Return the graph with references to the stored weights in place of its own copies."""
    graph = model.graph
    names = {f"network.{name}": name for name in weights}
    halves = {name for name, array in weights.items() if array.dtype == np.float16}
    nodes = []
    for node in graph.node:
        node.ClearField("doc_string")  # a stack trace, with paths
        node.input[:] = [names.get(name, name) for name in node.input]
        nodes += _widened(node, halves)
    del graph.node[:]
    graph.node.extend(nodes)
    _take_rows_as_inputs(graph, halves)
    if quantized_names(weights):
        use_integer_weights(model, weights)

    used = {name for node in graph.node for name in node.input}
    constants = [tensor for tensor in graph.initializer if tensor.name in used]
    references = [_reference(name, array) for name, array in weights.items() if name in used]
    del graph.initializer[:]
    graph.initializer.extend([*constants, *references])
    return model.SerializeToString()


def _take_rows_as_inputs(graph: onnx.GraphProto, tables: set[str]) -> None:
    """Leave it to `Session` to look up an input's ids in a table."""
    inputs = {argument.name for argument in graph.input}
    for node in graph.node:
        takes_rows = node.op_type == "Gather" and not any(axis.i for axis in node.attribute)
        if not (takes_rows and node.input[0] in tables and node.input[1] in inputs):
            continue
        rows = rows_input(*node.input)
        if rows not in inputs:
            inputs.add(rows)
            half = onnx.TensorProto.FLOAT16
            graph.input.append(onnx.helper.make_tensor_value_info(rows, half, None))
        node.CopyFrom(onnx.helper.make_node("Identity", [rows], node.output))


def _reference(name: str, array: np.ndarray) -> onnx.TensorProto:
    return onnx.TensorProto(
        name=name,
        dims=array.shape,
        data_type=onnx.helper.np_dtype_to_tensor_dtype(array.dtype),
        data_location=onnx.TensorProto.EXTERNAL,
        external_data=[onnx.StringStringEntryProto(key="location", value=WEIGHTS)],
    )


def _widened(node: onnx.NodeProto, halves: set[str]) -> list[onnx.NodeProto]:
    """Return a node with casts, so that only the rows it looks up leave float16."""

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
