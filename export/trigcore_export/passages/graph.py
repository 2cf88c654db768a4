"""The encoder as an ONNX graph for one unpadded window, written with fused operators."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from trigcore_export.quantize import IR_VERSION, OPSET

Weights = Mapping[str, NDArray[np.float32]]
_FUSED = "com.microsoft"
_EPSILON = 1e-12


class _Builder:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], output, **attributes))
        return output

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def parameters(self, module: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return self.weights[f"{module}.weight"].T, self.weights[f"{module}.bias"]

    def embed(self, tokens: str) -> str:
        words, positions, types = (
            self.weights[f"bert.embeddings.{kind}_embeddings.weight"]
            for kind in ("word", "position", "token_type")
        )
        first = np.array([0], dtype=np.int64)
        placed = self.add("Slice", positions + types[0], first, self.add("Shape", tokens))
        summed = self.add("Add", self.add("Gather", words, tokens), placed)
        norm = self.parameters("bert.embeddings.LayerNorm")
        hidden = self.add("LayerNormalization", summed, *norm, epsilon=_EPSILON)
        return self.add("Unsqueeze", hidden, first)

    def layer(self, hidden: str, name: str, heads: int) -> str:
        matrices, biases = zip(
            *(self.parameters(f"{name}.attention.self.{p}") for p in ("query", "key", "value")),
            strict=True,
        )
        packed = np.hstack(matrices), np.hstack(biases)
        attended = self.add("Attention", hidden, *packed, num_heads=heads, domain=_FUSED)
        hidden = self._project_back(attended, hidden, f"{name}.attention.output")
        matrix, bias = self.parameters(f"{name}.intermediate.dense")
        wide = self.add("BiasGelu", self.add("MatMul", hidden, matrix), bias, domain=_FUSED)
        return self._project_back(wide, hidden, f"{name}.output")

    def _project_back(self, update: str, residual: str, name: str) -> str:
        matrix, bias = self.parameters(f"{name}.dense")
        inputs = self.add("MatMul", update, matrix), residual, *self.parameters(f"{name}.LayerNorm")
        return self.add("SkipLayerNormalization", *inputs, bias, epsilon=_EPSILON, domain=_FUSED)

    def pool(self, hidden: str) -> str:
        # Gemm is left in float by the quantizer, and these two are tiny.
        hidden = self.add("Squeeze", hidden, np.array([0], dtype=np.int64))
        focus = self.add("Softmax", self.add("Gemm", hidden, *self.parameters("focus")), axis=0)
        votes = self.add("Gemm", hidden, *self.parameters("vote"))
        weighted = self.add("Mul", focus, votes)
        return self.add("ReduceSum", weighted, np.array([0], dtype=np.int64), keepdims=0)


def encoder_graph(weights: Weights, layers: int, heads: int) -> onnx.ModelProto:
    """`weights` is the state of a `WindowModel`. The graph maps `tokens` to one logit a topic."""
    builder = _Builder(weights)
    hidden = builder.embed("tokens")
    for layer in range(layers):
        hidden = builder.layer(hidden, f"bert.encoder.layer.{layer}", heads)
    logits = builder.pool(hidden)
    graph = helper.make_graph(
        builder.nodes,
        "window encoder",
        [helper.make_tensor_value_info("tokens", TensorProto.INT64, ["length"])],
        [helper.make_tensor_value_info(logits, TensorProto.FLOAT, [len(weights["vote.bias"])])],
        builder.constants,
    )
    opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(_FUSED, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
