"""The encoder as ONNX graphs: int8 for one window on a CPU, and float for batches on a GPU.

Both keep their matrices in one shared file of int8 weights, so the float graph adds nothing to the
bundle's size. They are built from plain operators, because at this size ONNX Runtime's fused
Attention and SkipLayerNormalization are slower.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper
from onnx.external_data_helper import set_external_data

from trigcore.pipelines.passages.encoder import (
    FLOAT_FILE,
    INT8_FILE,
    LONGEST_PIECE,
    PADDING,
    WEIGHTS_FILE,
)
from trigcore_export.graphs.builder import CONTRIB_DOMAIN, Graph
from trigcore_export.graphs.rounding import FULL_RANGE, REDUCED_RANGE, add_rounded, round_to_int8

Floats = NDArray[np.float32]
Weights = Mapping[str, Floats]
_EPSILON = 1e-12


class _Int8Builder(Graph):
    batch_axes: tuple[str, ...] = ()

    def __init__(self, weights: Weights, heads: int) -> None:
        shape = [*self.batch_axes, "length"]
        tokens = helper.make_tensor_value_info("tokens", TensorProto.INT64, shape)
        super().__init__("window encoder", tokens)
        self.weights, self.heads = weights, heads
        self.group = 2 ** sum(name.startswith("salience.") for name in weights)
        self.shared = bytearray()

    def build(self, layers: int) -> bytes:
        hidden = self.embed(self._fill_last_group("tokens"))
        for layer in range(layers):
            hidden = self._layer(hidden, f"bert.encoder.layer.{layer}")
            if (salience := self.weights.get(f"salience.{layer + 1}")) is not None:
                hidden = self.merge_pairs(hidden, salience)
        return self.serialise_shaped(self._pool(hidden), [*self.batch_axes, "topics"])

    def _constant(self, array: NDArray[Any]) -> str:
        name = super()._constant(array)
        if array.dtype == np.int8:
            tensor = self._constants[-1]
            set_external_data(tensor, WEIGHTS_FILE, len(self.shared), array.nbytes)
            self.shared += tensor.raw_data
            tensor.ClearField("raw_data")
        return name

    def _fill_last_group(self, tokens: str) -> str:
        negated = self.add("Neg", self.add("Shape", tokens, start=-1))
        missing = self.add("Mod", negated, _integers(self.group))
        sides = self.add("Concat", _integers(0), missing, axis=0)
        return self.add("Pad", tokens, sides, np.array(PADDING, np.int64), _integers(-1))

    def embed(self, tokens: str) -> str:
        tokens = self.add("Max", tokens, _integers(0))
        words, positions, types = (
            self.weights[f"bert.embeddings.{kind}_embeddings.weight"]
            for kind in ("word", "position", "token_type")
        )
        integers, scales = (self.add("Gather", part, tokens) for part in round_to_int8(words, 1))
        vectors = self.add("Mul", self.add("Cast", integers, to=TensorProto.FLOAT), scales)
        length = self.add("Shape", tokens, start=-1)
        placed = self.add("Slice", positions[: LONGEST_PIECE + 2] + types[0], _integers(0), length)
        return self._normalise(vectors, placed, "bert.embeddings")

    def linear(self, hidden: str, matrix: Floats, bias: Floats) -> str:
        integers, scale = round_to_int8(matrix, 0, REDUCED_RANGE)
        return self.add(
            "DynamicQuantizeMatMul", hidden, integers, scale[0], "", bias, domain=CONTRIB_DOMAIN
        )

    def softmax(self, scores: str, axis: int) -> str:
        """`axis` is that of the tokens."""
        return self.add("Softmax", scores, axis=axis)

    def merge_pairs(self, hidden: str, salience: Floats) -> str:
        first, second = (self.every(2, hidden, start, axis=-2) for start in (0, 1))
        gap = self.add("Sub", first, second)
        share = self.add("Sigmoid", self.add("MatMul", gap, salience))
        return self.add("Add", second, self.add("Mul", share, gap))

    def every(self, step: int, values: str, start: int, axis: int) -> str:
        bounds = (start, np.iinfo(np.int64).max, axis, step)
        return self.add("Slice", values, *map(_integers, bounds))

    def _parameters(self, module: str) -> tuple[Floats, Floats]:
        return self.weights[f"{module}.weight"].T, self.weights[f"{module}.bias"]

    def _layer(self, hidden: str, name: str) -> str:
        attended = self._attend(hidden, f"{name}.attention.self")
        update = self.linear(attended, *self._parameters(f"{name}.attention.output.dense"))
        hidden = self._normalise(update, hidden, f"{name}.attention.output")
        wide = self.linear(hidden, *self._parameters(f"{name}.intermediate.dense"))
        wide = self.add("Gelu", wide, domain=CONTRIB_DOMAIN)
        update = self.linear(wide, *self._parameters(f"{name}.output.dense"))
        return self._normalise(update, hidden, f"{name}.output")

    def _attend(self, hidden: str, name: str) -> str:
        kept = [0] * (len(self.batch_axes) + 1)
        swap = [0, 2, 1, 3] if self.batch_axes else [1, 0, 2]

        def by_head(part: str) -> str:
            projected = self.linear(hidden, *self._parameters(f"{name}.{part}"))
            split = self.add("Reshape", projected, _integers(*kept, self.heads, -1))
            return self.add("Transpose", split, perm=swap)

        query, key, value = map(by_head, ("query", "key", "value"))
        scale = (len(self.weights[f"{name}.query.bias"]) / self.heads) ** -0.5
        scores = self.add("FusedMatMul", query, key, alpha=scale, transB=1, domain=CONTRIB_DOMAIN)
        mixed = self.add("MatMul", self.softmax(scores, -1), value)
        return self.add("Reshape", self.add("Transpose", mixed, perm=swap), _integers(*kept, -1))

    def _normalise(self, update: str, residual: str, name: str) -> str:
        summed = self.add("Add", update, residual)
        scale, shift = self._parameters(f"{name}.LayerNorm")
        return self.add("LayerNormalization", summed, scale, shift, epsilon=_EPSILON)

    def _pool(self, hidden: str) -> str:
        # These two layers are too small to gain by int8.
        focus, votes = (
            self.add("Add", self.add("MatMul", hidden, matrix), bias)
            for matrix, bias in map(self._parameters, ("focus", "vote"))
        )
        weighted = self.add("Mul", self.softmax(focus, -2), votes)
        return self.add("ReduceSum", weighted, _integers(-2), keepdims=0)


class _FloatBuilder(_Int8Builder):
    batch_axes = ("batch",)

    def embed(self, tokens: str) -> str:
        # A group is padding if its first token is.
        firsts = self.add("Unsqueeze", self.every(self.group, tokens, 0, axis=-1), _integers(2))
        repeated = self.add("Flatten", self.add("Expand", firsts, _integers(self.group)))
        padding = self.add("Min", repeated, _integers(0))
        as_float = self.add("Cast", padding, to=TensorProto.FLOAT)
        self._penalty = self.add("Mul", as_float, np.array([1e9], dtype=np.float32))
        return super().embed(tokens)

    def merge_pairs(self, hidden: str, salience: Floats) -> str:
        self._penalty = self.every(2, self._penalty, 0, axis=-1)
        return super().merge_pairs(hidden, salience)

    def linear(self, hidden: str, matrix: Floats, bias: Floats) -> str:
        restored = add_rounded(self, matrix, 0, REDUCED_RANGE)
        return self.add("Add", self.add("MatMul", hidden, restored), bias)

    def softmax(self, scores: str, axis: int) -> str:
        mask = self.add("Unsqueeze", self._penalty, _integers(1, 2) if axis == -1 else _integers(2))
        return super().softmax(self.add("Add", scores, mask), axis)


def _integers(*values: int) -> NDArray[np.int64]:
    return np.array(values, dtype=np.int64)


def encoder_graphs(weights: Weights, layers: int, heads: int) -> dict[str, bytes]:
    """The bundle's files, from the state of a `Funnel`.

    Each graph maps `tokens` to a logit for each topic. The float one takes rows padded with -1.
    """
    single, batched = _Int8Builder(weights, heads), _FloatBuilder(weights, heads)
    graphs = {INT8_FILE: single.build(layers), FLOAT_FILE: batched.build(layers)}
    return graphs | {WEIGHTS_FILE: bytes(single.shared)}


def as_exported(weights: Weights) -> dict[str, Floats]:
    """The same state with its matrices rounded as in the graphs, to check those against."""
    exported = dict(weights)
    for name, matrix in weights.items():
        is_words = name.endswith("word_embeddings.weight")
        if is_words or (name.startswith("bert.encoder") and matrix.ndim == 2):
            largest = FULL_RANGE if is_words else REDUCED_RANGE
            exported[name] = np.multiply(*round_to_int8(matrix, 1, largest))
    return exported
