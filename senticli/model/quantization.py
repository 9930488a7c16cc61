"""Matrices as small integers, for networks that are too large and slow in floats.

A matrix NAME is stored as int8, beside NAME.scale with a factor for each row. A linear layer also
has NAME.smoothing, by which its inputs are divided before they are rounded (SmoothQuant, Xiao et
al., 2023): a transformer has a few channels so large that the others would round to zero.
"""

import numpy as np

Weights = dict[str, np.ndarray]

SCALE, SMOOTHING = ".scale", ".smoothing"

_LARGEST = 127


def quantize_table(name: str, table: np.ndarray) -> Weights:
    """Return the stored arrays of an embedding table."""
    table = table.astype(np.float32)
    return _rounded(name, table, np.abs(table).max(axis=1))


def quantize_linear(name: str, weight: np.ndarray, input_sizes: np.ndarray) -> Weights:
    """Return the stored arrays of an [outputs, inputs] matrix, given each input's largest size."""
    input_sizes = np.maximum(input_sizes, np.median(input_sizes) + 1e-6)
    smoothing = np.sqrt(input_sizes / (np.abs(weight).max(axis=0) + 1e-6), dtype=np.float32)
    weight = weight * smoothing
    # x86 processors without VNNI add the products of two neighboring weights in 16 bits. That
    # can't overflow if the two weights' sum fits in a byte as well.
    pairs = np.add.reduceat(weight, np.arange(0, weight.shape[1], 2), axis=1)
    ranges = np.maximum(np.abs(weight).max(axis=1), np.abs(pairs).max(axis=1))
    return _rounded(name, weight, ranges) | {name + SMOOTHING: smoothing}


def quantized_names(weights: Weights) -> set[str]:
    """Return the names of the matrices that are stored as integers."""
    return {n for n, array in weights.items() if array.dtype == np.int8 and n + SCALE in weights}


def dequantize(weights: Weights) -> Weights:
    """Return stored weights as torch takes them, with every matrix in floats."""
    result = dict(weights)
    for name in quantized_names(weights):
        scale, smoothing = result.pop(name + SCALE), result.pop(name + SMOOTHING, 1)
        result[name] = weights[name] * scale[:, None] / smoothing
    return result


def _rounded(name: str, matrix: np.ndarray, ranges: np.ndarray) -> Weights:
    scale = np.maximum(ranges, 1e-12) / np.float32(_LARGEST)
    return {name: np.rint(matrix / scale[:, None]).astype(np.int8), name + SCALE: scale}
