"""A bundle's models read back into torch, so that they can be trained further."""

import io
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from trigcore.pipelines.passages.encoder import ENCODER, graph_file, read_weights
from trigcore.pipelines.passages.screen import SCREEN_FILE, SCREEN_WORDS_FILE
from trigcore.runtime.bundle import Bundle
from trigcore_export.passages.network import WindowModel
from trigcore_export.passages.screen import ScreenModel

_MATRICES_IN_A_LAYER = 6


def graph_constants(graph: onnx.GraphProto, files: dict[str, bytes]) -> dict[str, NDArray[Any]]:
    arrays = {}
    for tensor in graph.initializer:
        if place := {entry.key: entry.value for entry in tensor.external_data}:
            content = files[place["location"]]
            flat = np.frombuffer(content, np.int8, int(place["length"]), int(place["offset"]))
            arrays[tensor.name] = flat.reshape(tensor.dims)
        else:
            arrays[tensor.name] = numpy_helper.to_array(tensor)
    return arrays


def load_encoder(bundle: Bundle) -> WindowModel:
    return load_model(ENCODER, bundle.hashes, bundle.read)


def load_model(name: str, files: Collection[str], read: Callable[[str], bytes]) -> WindowModel:
    """The inverse of `graph.model_files`, which it follows node by node."""
    graph = onnx.load_from_string(read(graph_file(name, False))).graph
    arrays = graph_constants(graph, read_weights(name, files, read))
    found: dict[str, list[Sequence[NDArray[Any]]]] = defaultdict(list)
    weights: dict[str, NDArray[Any]] = {}
    for node in graph.node:
        if constants := [arrays[name] for name in node.input if name in arrays]:
            found[node.op_type].append(constants)
            if node.op_type == "MatMul" and constants[0].shape[1] == 1:
                depth = len(found["DynamicQuantizeMatMul"]) // _MATRICES_IN_A_LAYER
                weights[f"salience.{depth}"] = constants[0]
            elif node.op_type == "LayerNormalization":
                epsilon = helper.get_node_attr_value(node, "epsilon")

    def put(module: str, weight: NDArray[Any], bias: NDArray[Any]) -> None:
        weights[f"{module}.weight"], weights[f"{module}.bias"] = weight, bias

    weights["words.weight"] = found["Gather"][0][0] * found["Gather"][1][0]
    weights["positions"] = found["Slice"][0][0]
    if by_distance := found["Gather"][2:]:
        weights["by_distance"] = by_distance[0][0]
    norms = iter(found["LayerNormalization"])
    put("norm", *next(norms))
    added = (bias for bias, *_ in found["Add"] if bias.size > 1)  # some biases are added apart
    linears = [
        ((integers * scales).T, bias[0] if bias else next(added))
        for integers, scales, *bias in found["DynamicQuantizeMatMul"]
    ]
    for depth, first in enumerate(range(0, len(linears), _MATRICES_IN_A_LAYER)):
        *projections, mix, widen, narrow = linears[first : first + _MATRICES_IN_A_LAYER]
        put(f"layers.{depth}.query_key_value", *map(np.concatenate, zip(*projections, strict=True)))
        parts = {"mix": mix, "widen": widen, "narrow": narrow}
        normalising = {"attention_norm": next(norms), "output_norm": next(norms)}
        for module, part in (parts | normalising).items():
            put(f"layers.{depth}.{module}", *part)
    for at, module in ((-2, "focus"), (-1, "vote")):
        put(module, found["MatMul"][at][0].T, found["Add"][at][0])
    heads = int(found["Reshape"][0][0][-2])
    tensors = {name: torch.tensor(np.ascontiguousarray(array)) for name, array in weights.items()}
    return WindowModel(tensors, heads, epsilon)


def load_screen(bundle: Bundle) -> tuple[ScreenModel, NDArray[np.uint64]]:
    """The inverse of `screen.screen_files`, for a screen without cues. It is not set to learn."""
    graph = onnx.load_from_string(bundle.read(SCREEN_FILE)).graph
    constants = graph_constants(graph, {}).values()
    integers, scales, *rest = (torch.tensor(each) for each in constants if each.dtype != np.int64)
    model = ScreenModel(torch.zeros(len(integers) - 1, 1), outputs=rest[-1].shape[1])
    model.requires_grad_(False).from_meaning.bias.zero_()
    model.own.copy_(integers * scales)
    layers = model.near, model.far, model.hidden, model.output, model.direct
    for parameter, array in zip(torch.nn.ModuleList(layers).parameters(), rest, strict=True):
        parameter.copy_(array.t())
    return model, np.load(io.BytesIO(bundle.read(SCREEN_WORDS_FILE)))


@torch.no_grad()
def set_outputs(
    model: WindowModel, bundle: Bundle, outputs: Sequence[str], names: NDArray[np.int32]
) -> None:
    """The bundle's own labels keep their weights. Others start from their `names`, in tokens."""
    known = bundle.settings["topic_of" if bundle.format == 1 else "column_of"]
    before = model.vote, model.focus
    model.start_outputs(names)
    for old, new in zip(before, (model.vote, model.focus), strict=True):
        for row, output in enumerate(outputs):
            if output in known:
                new.weight[row], new.bias[row] = old.weight[known[output]], old.bias[known[output]]
