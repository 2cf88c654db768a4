"""The encoder as an ONNX graph for one unpadded window.

It has no batch axis. That keeps ONNX Runtime from fusing Attention and SkipLayerNormalization,
whose CPU kernels are slower at this size than the plain operators.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from trigcore_export.quantize import IR_VERSION, OPSET

Floats = NDArray[np.float32]
Weights = Mapping[str, Floats]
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

    def parameters(self, module: str) -> tuple[Floats, Floats]:
        return self.weights[f"{module}.weight"].T, self.weights[f"{module}.bias"]

    def embed(self, tokens: str) -> str:
        words, positions, types = (
            self.weights[f"bert.embeddings.{kind}_embeddings.weight"]
            for kind in ("word", "position", "token_type")
        )
        placed = self.add("Slice", positions + types[0], _integers(0), self.add("Shape", tokens))
        return self._normalise(self.add("Gather", words, tokens), placed, "bert.embeddings")

    def layer(self, hidden: str, name: str, heads: int) -> str:
        attended = self._attend(hidden, f"{name}.attention.self", heads)
        update = self._linear(attended, *self.parameters(f"{name}.attention.output.dense"))
        hidden = self._normalise(update, hidden, f"{name}.attention.output")
        wide = self._linear(hidden, *self.parameters(f"{name}.intermediate.dense"))
        update = self._linear(
            self.add("Gelu", wide, domain=_FUSED), *self.parameters(f"{name}.output.dense")
        )
        return self._normalise(update, hidden, f"{name}.output")

    def _attend(self, hidden: str, name: str, heads: int) -> str:
        def by_head(part: str) -> str:
            projected = self._linear(hidden, *self.parameters(f"{name}.{part}"))
            return self.add(
                "Transpose", self.add("Reshape", projected, _integers(0, heads, -1)), perm=[1, 0, 2]
            )

        query, key, value = map(by_head, ("query", "key", "value"))
        scale = (len(self.weights[f"{name}.query.bias"]) / heads) ** -0.5
        scores = self.add("FusedMatMul", query, key, alpha=scale, transB=1, domain=_FUSED)
        mixed = self.add("FusedMatMul", self.add("Softmax", scores), value, domain=_FUSED)
        return self.add("Reshape", self.add("Transpose", mixed, perm=[1, 0, 2]), _integers(0, -1))

    def _linear(self, hidden: str, matrix: Floats, bias: Floats) -> str:
        return self.add("Add", self.add("MatMul", hidden, matrix), bias)

    def _normalise(self, update: str, residual: str, name: str) -> str:
        summed = self.add("Add", update, residual)
        scale, shift = self.parameters(f"{name}.LayerNorm")
        return self.add("LayerNormalization", summed, scale, shift, epsilon=_EPSILON)

    def pool(self, hidden: str) -> str:
        focus = self.add("Softmax", self._float_linear(hidden, "focus"), axis=0)
        weighted = self.add("Mul", focus, self._float_linear(hidden, "vote"))
        return self.add("ReduceSum", weighted, _integers(0), keepdims=0)

    def _float_linear(self, hidden: str, name: str) -> str:
        # The quantizer leaves FusedMatMul alone, and these layers are too small to gain by it.
        matrix, bias = self.parameters(name)
        return self.add("Add", self.add("FusedMatMul", hidden, matrix, domain=_FUSED), bias)


def _integers(*values: int) -> NDArray[np.int64]:
    return np.array(values, dtype=np.int64)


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
