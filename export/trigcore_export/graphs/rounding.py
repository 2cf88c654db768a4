"""Float weights to int8."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto
from onnxruntime.quantization import QuantType, quantize_dynamic

from trigcore_export.graphs.builder import Graph

Floats = NDArray[np.float32]

FULL_RANGE = 127
# For weights that meet int8 activations: larger ones overflow the 16-bit sums of CPUs without VNNI.
REDUCED_RANGE = 63
_LEAST_PEAK = 1e-12


def round_to_int8(
    weights: Floats, axis: int, largest: int = FULL_RANGE
) -> tuple[NDArray[np.int8], Floats]:
    """Integers and scales whose product is close to `weights`.

    The weights along `axis` share a scale, so the scales have length 1 on that axis.
    """
    scales = np.abs(weights).max(axis=axis, keepdims=True).clip(_LEAST_PEAK) / np.float32(largest)
    return np.rint(weights / scales).astype(np.int8), scales


def add_rounded(graph: Graph, weights: Floats, axis: int, largest: int = FULL_RANGE) -> str:
    """Weights that are stored in int8. ONNX Runtime turns them to float once, on loading."""
    integers, scales = round_to_int8(weights, axis, largest)
    return graph.add("Mul", graph.add("Cast", integers, to=TensorProto.FLOAT), scales)


def quantize_graph(model: onnx.ModelProto) -> bytes:
    """ONNX Runtime's dynamic quantization, for a graph that another exporter wrote."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "int8.onnx")
        quantize_dynamic(
            model,
            output,
            weight_type=QuantType.QInt8,
            per_channel=True,
            reduce_range=True,  # see REDUCED_RANGE
            extra_options={"DefaultTensorType": TensorProto.FLOAT},
        )
        return output.read_bytes()
