"""A `WindowModel` as ONNX graphs: int8 for one window on a CPU, and float for batches on a GPU.

Both keep their matrices in the same files of int8 weights, so the float graph adds nothing to the
bundle's size. They are built from plain operators, because at this size ONNX Runtime's fused
Attention and SkipLayerNormalization are slower.
"""

import zlib
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper
from onnx.external_data_helper import set_external_data
from scipy.special import expit
from tokenizers import Tokenizer
from torch import nn

from trigcore.pipelines.passages.encoder import (
    ENCODER,
    JUDGE,
    LONGEST_PIECE,
    PADDING,
    Encoder,
    graph_file,
)
from trigcore.runtime.session import Session
from trigcore_export.graphs.builder import CONTRIB_DOMAIN, Graph
from trigcore_export.graphs.rounding import REDUCED_RANGE, Floats, round_to_int8
from trigcore_export.passages.fitting import predict
from trigcore_export.passages.network import WindowModel, tokenise

Rounded = Mapping[str, tuple[NDArray[np.int8], Floats]]
"""By parameter name: a matrix in int8, and the scale of each of its rows."""

# The judge's weights are split into files of about this size, which are inflated side by side.
_FILE_BYTES = 30_000_000
_PRODUCT = "DynamicQuantizeMatMul"


def round_plainly(model: WindowModel) -> Rounded:
    rounded = {"words.weight": round_to_int8(model.words.weight.detach().numpy(), 1)}
    for name, module in model.layers.named_modules(prefix="layers"):
        if isinstance(module, nn.Linear):
            matrix = module.weight.detach().numpy()
            rounded[f"{name}.weight"] = round_to_int8(matrix, 1, REDUCED_RANGE)
    return rounded


class _Int8Builder(Graph):
    batch_axes: tuple[str, ...] = ()

    def __init__(self, name: str, model: WindowModel, rounded: Rounded) -> None:
        shape = [*self.batch_axes, "length"]
        super().__init__(name, helper.make_tensor_value_info("tokens", TensorProto.INT64, shape))
        self.model, self.rounded, self.is_large = model, rounded, name == JUDGE
        self.weights = {key: tensor.numpy() for key, tensor in model.state_dict().items()}
        self.group = 2 ** len(model.salience)
        self.files: dict[str, bytearray] = {}

    def build(self) -> bytes:
        tokens = self._fill_last_group("tokens")
        hidden, bias = self.embed(tokens), self._distance_bias(tokens)
        for layer in range(len(self.model.layers)):
            hidden = self._layer(hidden, bias, f"layers.{layer}")
            if (salience := self.weights.get(f"salience.{layer + 1}")) is not None:
                hidden = self.merge_pairs(hidden, salience)
                bias = bias and self.every(2, self.every(2, bias, 0, axis=-1), 0, axis=-2)
        return self.finish(hidden)

    def finish(self, hidden: str) -> bytes:
        return self.serialise_shaped(self._pool(hidden), [*self.batch_axes, "outputs"])

    def _constant(self, array: NDArray[Any]) -> str:
        name = super()._constant(array)
        if array.dtype == np.int8:
            part = sum(map(len, self.files.values())) // _FILE_BYTES
            file = f"{self._name}-{part}.weights.z" if self.is_large else f"{self._name}.weights"
            content, tensor = self.files.setdefault(file, bytearray()), self._constants[-1]
            set_external_data(tensor, file, len(content), array.nbytes)
            content += tensor.raw_data
            tensor.ClearField("raw_data")
        return name

    def _fill_last_group(self, tokens: str) -> str:
        negated = self.add("Neg", self.add("Shape", tokens, start=-1))
        missing = self.add("Mod", negated, _integers(self.group))
        sides = self.add("Concat", _integers(0), missing, axis=0)
        return self.add("Pad", tokens, sides, np.array(PADDING, np.int64), _integers(-1))

    def embed(self, tokens: str) -> str:
        tokens = self.add("Max", tokens, _integers(0))
        integers, scales = (self.add("Gather", x, tokens) for x in self.rounded["words.weight"])
        vectors = self.add("Mul", self.add("Cast", integers, to=TensorProto.FLOAT), scales)
        length = self.add("Shape", tokens, start=-1)
        placed = self.add("Slice", self.weights["positions"], _integers(0), length)
        return self._normalise(vectors, placed, "norm")

    def _distance_bias(self, tokens: str) -> str | None:
        if "by_distance" not in self.weights:
            return None
        length = self.add("Squeeze", self.add("Shape", tokens, start=-1))
        places = self.add("Range", np.array(0, np.int64), length, np.array(1, np.int64))
        distances = self.add("Sub", places, self.add("Unsqueeze", places, _integers(1)))
        columns = self.add("Add", distances, _integers(len(self.weights["positions"]) - 1))
        return self.add("Gather", self.weights["by_distance"], columns, axis=1)

    def linear(self, hidden: str, name: str, rows: slice = slice(None)) -> str:
        integers, scales = (part[rows].T for part in self.rounded[f"{name}.weight"])
        is_uneven = self.is_large and name.endswith(("widen", "narrow"))
        multiply = self.multiply_by_token if is_uneven else self.multiply
        return multiply(hidden, integers, scales[0], self.weights[f"{name}.bias"][rows])

    def multiply(self, hidden: str, integers: NDArray[Any], scales: Floats, bias: Floats) -> str:
        return self.add(_PRODUCT, hidden, integers, scales, "", bias, domain=CONTRIB_DOMAIN)

    def multiply_by_token(
        self, hidden: str, integers: NDArray[Any], scales: Floats, bias: Floats
    ) -> str:
        """Each token is rounded on its own scale: in a large model, a few dwarf the rest."""
        peaks = self.add("ReduceMax", self.add("Abs", hidden), _integers(-1))
        peaks = self.add("Add", peaks, np.array([1e-9], np.float32))
        even = self.add("Div", hidden, peaks)
        multiplied = self.add(_PRODUCT, even, integers, scales, domain=CONTRIB_DOMAIN)
        return self.add("Add", self.add("Mul", multiplied, peaks), bias)

    def softmax(self, scores: str, axis: int) -> str:
        """`axis` is that of the tokens.

        The Softmax operator sums in another order with AVX-512, and int8 would magnify the gap.
        """
        peaks = self.add("ReduceMax", scores, _integers(axis))
        powers = self.add("Exp", self.add("Sub", scores, peaks))
        return self.add("Div", powers, self.add("ReduceSum", powers, _integers(axis)))

    def merge_pairs(self, hidden: str, salience: Floats) -> str:
        first, second = (self.every(2, hidden, start, axis=-2) for start in (0, 1))
        gap = self.add("Sub", first, second)
        share = self.add("Sigmoid", self.add("MatMul", gap, salience))
        return self.add("Add", second, self.add("Mul", share, gap))

    def every(self, step: int, values: str, start: int, axis: int) -> str:
        bounds = (start, np.iinfo(np.int64).max, axis, step)
        return self.add("Slice", values, *map(_integers, bounds))

    def _layer(self, hidden: str, bias: str | None, name: str) -> str:
        update = self.linear(self._attend(hidden, bias, name), f"{name}.mix")
        hidden = self._normalise(update, hidden, f"{name}.attention_norm")
        wide = self.add("Gelu", self.linear(hidden, f"{name}.widen"), domain=CONTRIB_DOMAIN)
        return self._normalise(self.linear(wide, f"{name}.narrow"), hidden, f"{name}.output_norm")

    def _attend(self, hidden: str, bias: str | None, name: str) -> str:
        kept = [0] * (len(self.batch_axes) + 1)
        swap = [0, 2, 1, 3] if self.batch_axes else [1, 0, 2]
        width, heads = self.model.vote.in_features, self.model.heads

        def by_head(part: int) -> str:
            rows = slice(part * width, (part + 1) * width)
            projected = self.linear(hidden, f"{name}.query_key_value", rows)
            split = self.add("Reshape", projected, _integers(*kept, heads, -1))
            return self.add("Transpose", split, perm=swap)

        query, key, value = map(by_head, range(3))
        scale = (width / heads) ** -0.5
        scores = self.add("FusedMatMul", query, key, alpha=scale, transB=1, domain=CONTRIB_DOMAIN)
        scores = self.add("Add", scores, bias) if bias else scores
        mixed = self.add("MatMul", self.softmax(scores, -1), value)
        return self.add("Reshape", self.add("Transpose", mixed, perm=swap), _integers(*kept, -1))

    def _parameters(self, module: str) -> tuple[Floats, Floats]:
        return self.weights[f"{module}.weight"].T, self.weights[f"{module}.bias"]

    def _normalise(self, update: str, residual: str, name: str) -> str:
        summed = self.add("Add", update, residual)
        scale, shift = self._parameters(name)
        return self.add("LayerNormalization", summed, scale, shift, epsilon=self.model.epsilon)

    def _pool(self, hidden: str) -> str:
        # These two layers are too small to gain by int8.
        focus, votes = (
            self.add("Add", self.add("MatMul", hidden, matrix), bias)
            for matrix, bias in map(self._parameters, ("focus", "vote"))
        )
        weighted = self.add("Mul", self.softmax(focus, -2), votes)
        return self.add("ReduceSum", weighted, _integers(-2), keepdims=0)


class _StatesBuilder(_Int8Builder):
    def finish(self, hidden: str) -> bytes:
        return self.serialise_shaped(hidden, ["groups", "width"])


class _UnquantizedBuilder(_Int8Builder):
    def multiply(self, hidden: str, integers: NDArray[Any], scales: Floats, bias: Floats) -> str:
        # ONNX Runtime works this product out once, when it loads the graph.
        restored = self.add("Mul", self.add("Cast", integers, to=TensorProto.FLOAT), scales)
        return self.add("Add", self.add("MatMul", hidden, restored), bias)

    multiply_by_token = multiply


class _FloatBuilder(_UnquantizedBuilder):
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

    def softmax(self, scores: str, axis: int) -> str:
        mask = self.add("Unsqueeze", self._penalty, _integers(1, 2) if axis == -1 else _integers(2))
        return self.add("Softmax", self.add("Add", scores, mask), axis=axis)


def _integers(*values: int) -> NDArray[np.int64]:
    return np.array(values, dtype=np.int64)


def _deflated(content: bytearray) -> bytes:
    # Weights hold no repeats to find. Huffman codes alone are smaller, and faster both ways.
    packer = zlib.compressobj(memLevel=9, strategy=zlib.Z_HUFFMAN_ONLY)
    return packer.compress(content) + packer.flush()


def model_files(name: str, model: WindowModel, rounded: Rounded) -> dict[str, bytes]:
    """The bundle's files for the encoder or the judge.

    Each graph maps `tokens` to a logit for each output. The float one takes rows padded with -1.
    """
    single, batched = _Int8Builder(name, model, rounded), _FloatBuilder(name, model, rounded)
    graphs = {graph_file(name, False): single.build(), graph_file(name, True): batched.build()}
    pack = _deflated if single.is_large else bytes
    return graphs | {file: pack(content) for file, content in single.files.items()}


def unquantized_graph(name: str, model: WindowModel, rounded: Rounded) -> bytes:
    """A stand-in for the int8 graph of `model_files`, on the same weights, that runs in float."""
    return _UnquantizedBuilder(name, model, rounded).build()


def states_session(encoder: WindowModel) -> Session:
    """The encoder in int8, from one window's `tokens` to the states that its outputs read."""
    builder = _StatesBuilder(ENCODER, encoder, round_plainly(encoder))
    graph = builder.build()
    return Session(graph, files={file: bytes(content) for file, content in builder.files.items()})


def float_errors(
    name: str,
    model: WindowModel,
    rounded: Rounded,
    files: Mapping[str, bytes],
    tokenizer: Tokenizer,
    samples: Sequence[str],
) -> Floats:
    """The float graph's probabilities minus the model's, once its weights are rounded alike."""
    twin = deepcopy(model)
    weights = {key: torch.from_numpy(np.multiply(*each)) for key, each in rounded.items()}
    twin.load_state_dict(weights, strict=False)
    expected = predict(twin, tokenise(tokenizer, samples, LONGEST_PIECE[name] + 2))
    graph = Encoder(name, tokenizer, files, files.__getitem__, is_float=True)
    return np.asarray(expit(graph.run_batch(samples)) - expit(expected))
