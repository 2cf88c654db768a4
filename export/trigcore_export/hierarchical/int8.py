"""The encoder in int8.

Plain quantization moves RoBERTa's vectors too far. So the channels are smoothed, some matrices are
quantized in blocks, and the mean error that remains is subtracted.
"""

from collections.abc import Sequence
from math import gcd

import numpy as np
import onnx
from onnx import helper, numpy_helper

from trigcore.pipelines.hierarchical.encoder import pad
from trigcore.pipelines.hierarchical.heads import Floats
from trigcore.runtime.session import Session
from trigcore_export.graphs.rounding import quantize_graph, round_to_int8
from trigcore_export.hierarchical.smoothing import smooth
from trigcore_export.hierarchical.store import Integers

BLOCK = 128
_SMALLEST_BLOCK = 16


def int8_encoder(model: onnx.ModelProto, windows: Sequence[Integers]) -> bytes:
    """`windows` are typical inputs. `model` is modified in place."""

    def mean_vector(graph: bytes) -> Floats:
        session = Session(graph)
        return np.asarray(np.mean([session.run(pad([w], 0))[0] for w in windows], axis=0))

    true_mean = mean_vector(model.SerializeToString())
    smooth(model, windows)
    _quantize_in_blocks(model.graph)
    quantized = quantize_graph(model)
    return _bias_corrected(quantized, true_mean - mean_vector(quantized))


def _quantize_in_blocks(graph: onnx.GraphProto) -> None:
    """The feed-forward layers' second matrices, whose inputs are huge for a few tokens.

    This operator is slower, but scales each block of each token by itself.
    """
    constants = {each.name: each for each in graph.initializer}
    for node in graph.node:
        if node.op_type != "MatMul" or (name := node.input[1]) not in constants:
            continue
        rows, columns = constants[name].dims
        if rows <= columns or (size := gcd(rows, BLOCK)) < _SMALLEST_BLOCK:
            continue
        blocks = numpy_helper.to_array(constants[name]).T.reshape(columns, -1, size)
        integers, scales = round_to_int8(blocks, axis=2)
        unsigned = (integers.astype(np.int16) + 128).astype(np.uint8)
        constants[name].CopyFrom(numpy_helper.from_array(unsigned, name))
        graph.initializer.append(numpy_helper.from_array(scales[:, :, 0], f"{name}/scales"))
        node.op_type, node.domain = "MatMulNBits", "com.microsoft"
        node.input.append(f"{name}/scales")
        # Accuracy level 4 multiplies in int8.
        attributes = {"K": rows, "N": columns, "bits": 8, "block_size": size, "accuracy_level": 4}
        node.attribute.extend(helper.make_attribute(*each) for each in attributes.items())


def _bias_corrected(graph: bytes, shift: Floats) -> bytes:
    """Bias correction: adds `shift` to the graph's output."""
    model = onnx.load_from_string(graph)
    (output,) = model.graph.output
    model.graph.initializer.append(numpy_helper.from_array(shift, "shift"))
    model.graph.node.append(helper.make_node("Add", [output.name, "shift"], ["corrected"]))
    output.name = "corrected"
    content: bytes = model.SerializeToString()
    return content
