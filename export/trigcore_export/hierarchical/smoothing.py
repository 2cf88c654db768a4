"""Even out the channels that reach each matrix, before it is quantized.

A few of a transformer's channels are many times the size of the rest, and would take up all of
int8's range. Each channel is scaled down, and its row of the matrix up by as much.
"""

from collections.abc import Sequence

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper, numpy_helper

from trigcore.pipelines.hierarchical.encoder import pad
from trigcore.runtime.session import Session
from trigcore_export.hierarchical.store import Integers

# The part of the unevenness that moves from the activations to the weights.
STRENGTH = 0.5
_LEAST_PEAK = 1e-3


def smoothed(original: onnx.ModelProto, windows: Sequence[Integers]) -> onnx.ModelProto:
    """The same function, on a graph that loses less in int8. `windows` are typical inputs."""
    model = onnx.ModelProto()
    model.CopyFrom(original)
    constants = {each.name: each for each in model.graph.initializer}
    readers: dict[str, list[NodeProto]] = {}
    for node in model.graph.node:
        if node.op_type in ("MatMul", "Attention") and node.input[1] in constants:
            readers.setdefault(node.input[0], []).append(node)

    for (name, nodes), peaks in zip(
        readers.items(), _peaks(original, [*readers], windows), strict=True
    ):
        matrices = [numpy_helper.to_array(constants[node.input[1]]) for node in nodes]
        row_peaks = np.abs(np.hstack(matrices)).max(axis=1).clip(_LEAST_PEAK)
        scales = peaks.clip(_LEAST_PEAK) ** STRENGTH / row_peaks ** (1 - STRENGTH)
        for node, matrix in zip(nodes, matrices, strict=True):
            scaled = numpy_helper.from_array(matrix * scales[:, None], node.input[1])
            constants[node.input[1]].CopyFrom(scaled)
            node.input[0] = f"{name}/even"
        model.graph.initializer.append(numpy_helper.from_array(1 / scales, f"{name}/scales"))
        scaling = helper.make_node("Mul", [name, f"{name}/scales"], [f"{name}/even"])
        model.graph.node.insert(list(model.graph.node).index(nodes[0]), scaling)
    return model


def _peaks(
    original: onnx.ModelProto, names: list[str], windows: Sequence[Integers]
) -> list[np.ndarray]:
    """The largest size that each channel of each named tensor reaches."""
    probe = onnx.ModelProto()
    probe.CopyFrom(original)
    del probe.graph.output[:]
    probe.graph.output.extend(
        helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in names
    )
    session = Session(probe.SerializeToString())
    each = [[np.abs(t).max(axis=(0, 1)) for t in session.run(pad([w], 0))] for w in windows]
    return [np.max(peaks, axis=0) for peaks in zip(*each, strict=True)]
