"""Even out the channels that reach each matrix, before it is quantized (as SmoothQuant does).

A few of a transformer's channels are many times the size of the rest, and would take up all of
int8's range. Each channel is scaled down, and its row of the matrix up by as much.
"""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper, numpy_helper

from trigcore.pipelines.hierarchical.encoder import pad
from trigcore.pipelines.hierarchical.heads import Floats
from trigcore.runtime.session import Session
from trigcore_export.hierarchical.store import Integers

# SmoothQuant's alpha: the share of the channels' range that moves from activations to weights.
STRENGTH = 0.5
_LEAST_PEAK = 1e-3


def smooth(model: onnx.ModelProto, windows: Sequence[Integers]) -> None:
    """Lowers the int8 error, with the same float result. `windows` are typical inputs."""
    constants = {each.name: each for each in model.graph.initializer}
    readers: dict[str, list[NodeProto]] = {}
    for node in model.graph.node:
        if node.op_type == "MatMul" and node.input[1] in constants:
            readers.setdefault(node.input[0], []).append(node)

    for name, peaks in _channel_peaks(model, [*readers], windows).items():
        matrices = [numpy_helper.to_array(constants[node.input[1]]) for node in readers[name]]
        row_peaks = np.abs(np.hstack(matrices)).max(axis=1).clip(_LEAST_PEAK)
        scales = peaks.clip(_LEAST_PEAK) ** STRENGTH / row_peaks ** (1 - STRENGTH)
        for node, matrix in zip(readers[name], matrices, strict=True):
            scaled = numpy_helper.from_array(matrix * scales[:, None], node.input[1])
            constants[node.input[1]].CopyFrom(scaled)
            node.input[0] = f"{name}/even"
        model.graph.initializer.append(numpy_helper.from_array(1 / scales, f"{name}/scales"))
        scaling = helper.make_node("Mul", [name, f"{name}/scales"], [f"{name}/even"])
        model.graph.node.insert(list(model.graph.node).index(readers[name][0]), scaling)


def _channel_peaks(
    model: onnx.ModelProto, names: list[str], windows: Sequence[Integers]
) -> dict[str, Floats]:
    probe = deepcopy(model)
    del probe.graph.output[:]
    for name in names:
        probe.graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))
    session = Session(probe.SerializeToString())
    each = [[np.abs(t).max(axis=(0, 1)) for t in session.run(pad([w], 0))] for w in windows]
    return {name: np.max(peaks, axis=0) for name, *peaks in zip(names, *each, strict=True)}
