"""The default encoder on one core, as a share of that core's best int8 matrix product."""

import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from trigcore.pipelines.passages.encoder import INT8_FILE, WEIGHTS_FILE
from trigcore.runtime.bundle import open_bundle
from trigcore.runtime.session import Session
from trigcore_export.graphs.builder import IR_VERSION, OPSET

TOKENS = 148  # a usual window
SIDES = (256, 512, 1024, 2048)


def seconds(job: Callable[[], object]) -> float:
    return min(timeit.repeat(job, number=1, repeat=30))


def square_products(side: int) -> dict[str, Callable[[], object]]:
    matrix = np.random.default_rng(0).integers(-63, 64, (side, side), dtype=np.int8)
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["rows", "matrix"], ["product"])],
        "product",
        [helper.make_tensor_value_info("rows", TensorProto.UINT8, matrix.shape)],
        [helper.make_tensor_value_info("product", TensorProto.INT32, matrix.shape)],
        [numpy_helper.from_array(matrix, "matrix")],
    )
    opsets = [helper.make_opsetid("", OPSET)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
    session, tensor = Session(model.SerializeToString()), torch.from_numpy(matrix)
    return {
        "ONNX Runtime": partial(session.run, {"rows": matrix.view(np.uint8)}),
        "oneDNN": partial(torch._int_mm, tensor, tensor),
    }


def int8_operations(model: onnx.ModelProto) -> int:
    sizes = {tensor.name: int(np.prod(tensor.dims)) for tensor in model.graph.initializer}
    tokens, operations = TOKENS, 0
    for node in model.graph.node:
        if node.op_type == "DynamicQuantizeMatMul":
            operations += 2 * tokens * sizes[node.input[1]]
        elif node.op_type == "Sigmoid":  # only the merging of pairs has one
            tokens //= 2
    return operations


def main() -> None:
    torch.set_num_threads(1)
    bundle = open_bundle("default")
    graph = bundle.read(INT8_FILE)
    session = Session(graph, files={WEIGHTS_FILE: bundle.read(WEIGHTS_FILE)})
    window = seconds(partial(session.run, {"tokens": np.arange(2000, 2000 + TOKENS)}))
    rate = int8_operations(onnx.load_from_string(graph)) / window
    print(f"encoder: {1000 * window:.2f} ms a window, {rate / 1e9:.0f} G int8 operations a second")
    peaks: dict[str, float] = {}
    for side in SIDES:
        for library, job in square_products(side).items():
            peaks[library] = max(peaks.get(library, 0), 2 * side**3 / seconds(job))
    for library, peak in peaks.items():
        print(f"{library} peak: {peak / 1e9:.0f} G, of which the encoder reaches {rate / peak:.0%}")


if __name__ == "__main__":
    main()
