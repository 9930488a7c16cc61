"""A model's ONNX graph, given its weights, in ONNX Runtime."""

import os
from itertools import product

import numpy as np

from senticli.model.inputs import Batch

# ONNX Runtime reports its use to Microsoft, and stores a device id, unless this is set first.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

onnxruntime.disable_telemetry_events()  # for Windows builds that ignore the variable


def rows_input(table: str, ids: str) -> str:
    """Name the input that holds the rows of an embedding table for another input's ids.

    numpy looks them up three times as fast as ONNX Runtime does.
    """
    return f"{table.removesuffix('.weight')}({ids})"


class Session:
    """A network in ONNX Runtime, on one thread."""

    def __init__(self, graph: bytes, weights: dict[str, np.ndarray]) -> None:
        options = onnxruntime.SessionOptions()
        # One thread: worker processes scale better, and sums keep their order.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it keeps a plan for every batch shape that it meets
        options.log_severity_level = 4
        used = [name for name in weights if name.encode() in graph]
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(weights[name]) for name in used]
        options.add_external_initializers(used, values)
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        names = {argument.name for argument in self._session.get_inputs()}
        self._lookups = {
            name: (weights[table].copy(), ids)  # numpy's own memory has huge pages
            for table, ids in product(weights, names)
            if (name := rows_input(table, ids)) in names
        }
        self._inputs = names - self._lookups.keys()

    def run(self, batch: Batch) -> np.ndarray:
        """Return the logits for a batch."""
        rows = {name: table.take(batch[ids], 0) for name, (table, ids) in self._lookups.items()}
        return self._session.run(None, {name: batch[name] for name in self._inputs} | rows)[0]
