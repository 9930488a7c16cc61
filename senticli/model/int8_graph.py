"""Rewrites an ONNX graph to compute with the integer matrices of `quantization`."""

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper, numpy_helper

from senticli.model.quantization import SCALE, SMOOTHING, Weights, quantized_names

_RUNTIME_OPERATORS = "com.microsoft"
_CONSTANTS: Weights = {
    "int8 one": np.array(1, np.float32),
    "int8 largest": np.array(127, np.float32),
    "int8 tiny": np.array(1e-12, np.float32),
    "int8 zero point": np.array(128, np.uint8),
    "int8 last axis": np.array([-1], np.int64),
}


def use_integer_weights(model: onnx.ModelProto, weights: Weights) -> None:
    """Replace, in place, each lookup in and each product with a quantized matrix."""
    rewriter = _Rewriter(weights)
    for node in model.graph.node:
        rewriter.rewrite(node)
    del model.graph.node[:]
    model.graph.node.extend(rewriter.nodes)
    model.graph.initializer.extend(numpy_helper.from_array(v, k) for k, v in _CONSTANTS.items())
    model.opset_import.append(helper.make_opsetid(_RUNTIME_OPERATORS, 1))


class _Rewriter:
    def __init__(self, weights: Weights) -> None:
        self.nodes: list[NodeProto] = []
        self._weights, self._quantized = weights, quantized_names(weights)
        self._transposed: dict[str, str] = {}  # a Transpose's output -> its matrix

    def rewrite(self, node: NodeProto) -> None:
        first = node.input[0] if node.input else ""
        if node.op_type == "Gather" and first in self._quantized:
            self._look_up(node)
        elif node.op_type == "MatMul" and node.input[1] in self._transposed:
            self._multiply(node, self._transposed[node.input[1]])
        elif node.op_type == "Transpose" and first + SMOOTHING in self._weights:
            self._transposed[node.output[0]] = first
            self.nodes.append(node)
        else:
            node.input[:] = [self._floats(n) if n in self._quantized else n for n in node.input]
            self.nodes.append(node)

    def _add(self, operator: str, *inputs: str, output: str = "", **attributes: object) -> str:
        output = output or f"int8 {len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))  # type: ignore[arg-type]
        return output

    def _look_up(self, node: NodeProto) -> None:
        table, ids = node.input
        rows = self._add("Cast", self._add("Gather", table, ids), to=TensorProto.FLOAT)
        scales = self._add("Unsqueeze", self._add("Gather", table + SCALE, ids), "int8 last axis")
        self._add("Mul", rows, scales, output=node.output[0])

    def _multiply(self, node: NodeProto, matrix: str) -> None:
        integers, steps = self._round(node.input[0], matrix + SMOOTHING)
        operands = (integers, node.input[1], "int8 one", matrix + SCALE, "int8 zero point")
        product = self._add("MatMulIntegerToFloat", *operands, domain=_RUNTIME_OPERATORS)
        self._add("Mul", product, steps, output=node.output[0])

    def _round(self, values: str, smoothing: str) -> tuple[str, str]:
        """Return a layer's input as integers, and the size of their step for each token.

        A step for each token, not for the whole batch, keeps a post's result its own.
        """
        smooth = self._add("Mul", values, self._add("Reciprocal", smoothing))
        largest = self._add("ReduceMax", self._add("Abs", smooth), axes=[-1])
        steps = self._add("Div", self._add("Add", largest, "int8 tiny"), "int8 largest")
        scaled = self._add("Mul", smooth, self._add("Reciprocal", steps))
        return self._add("QuantizeLinear", scaled, "int8 one", "int8 zero point"), steps

    def _floats(self, matrix: str) -> str:
        """Return a matrix in floats, for an operator that has no integer form."""
        floats = self._add("Cast", matrix, to=TensorProto.FLOAT)
        floats = self._add("Mul", floats, self._add("Unsqueeze", matrix + SCALE, "int8 last axis"))
        if matrix + SMOOTHING in self._weights:
            return self._add("Div", floats, matrix + SMOOTHING)
        return floats
