"""The fine-tuned encoder as ONNX: exported by Optimum, fused, and cut down to the first token."""

import tempfile
import warnings
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper, numpy_helper
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.onnx_model import OnnxModel
from onnxruntime.transformers.optimizer import optimize_model
from optimum.exporters.onnx import onnx_export_from_model
from transformers import AutoModel, PretrainedConfig

from trigcore.errors import SetupError
from trigcore.runtime.session import Device
from trigcore_export.graphs.builder import OPSET

# Operators that work on each token separately, and how many of their inputs may hold tokens.
_TOKENWISE = {
    "Add": 2,
    "BiasGelu": 1,
    "Gelu": 1,
    "LayerNormalization": 1,
    "MatMul": 1,
    "SkipLayerNormalization": 2,
}


def export_encoder(folder: Path) -> onnx.ModelProto:
    # ONNX Runtime's fusions match only the operators of eager attention.
    model = AutoModel.from_pretrained(folder, attn_implementation="eager")
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        try:
            onnx_export_from_model(
                model,
                scratch,
                opset=OPSET,
                task="feature-extraction",
                do_validation=False,
                no_post_process=True,
            )
        except ValueError as error:
            raise SetupError(f"Optimum cannot export this encoder: {error}") from error
        return onnx.load(Path(scratch, "model.onnx"))


def fused_for(
    device: Device, exported: onnx.ModelProto, config: PretrainedConfig
) -> onnx.ModelProto:
    """From `input_ids` and `attention_mask` to `features`, a vector for each window."""
    fusions = FusionOptions("bert")
    fusions.enable_embed_layer_norm = False
    if device == "cpu":
        # On a CPU, these kernels are slower than the operators that they replace.
        fusions.enable_attention = fusions.enable_skip_layer_norm = fusions.enable_bias_gelu = False
    heads, width = config.num_attention_heads, config.hidden_size
    fused = optimize_model(deepcopy(exported), "bert", heads, width, fusions, opt_level=0)
    _drop_token_types(fused.model.graph)
    _keep_first_token(fused, width)
    fused.prune_graph()
    fused.topological_sort(is_deterministic=True)
    graph: onnx.ModelProto = fused.model
    graph.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return graph


def _drop_token_types(graph: onnx.GraphProto) -> None:
    """BERT takes token types as an input. For a single text they are all 0."""
    for given in [given for given in graph.input if given.name == "token_type_ids"]:
        graph.input.remove(given)
        graph.node.append(helper.make_node("Sub", ["input_ids", "input_ids"], [given.name]))


def _keep_first_token(fused: OnnxModel, width: int) -> None:
    """After the last attention, compute only the first token, which is all that the heads read."""
    graph = fused.model.graph
    constants = {each.name for each in graph.initializer}
    graph.initializer.append(numpy_helper.from_array(np.zeros(1, np.int64), "first"))
    narrowed: dict[str, str] = {}

    def token_inputs(node: NodeProto) -> Iterator[int]:
        return (at for at, name in enumerate(node.input) if name and name not in constants)

    def narrow(name: str) -> str:
        if name not in narrowed:
            narrowed[name] = f"{name}/first"
            maker = makers[name]
            if name in tail:
                node = NodeProto()
                node.CopyFrom(maker)
                node.name, node.output[:] = narrowed[name], [narrowed[name]]
                for at in token_inputs(maker):
                    node.input[at] = narrow(maker.input[at])
            else:
                node = helper.make_node("Gather", [name, "first"], [narrowed[name]], axis=1)
            graph.node.append(node)
        return narrowed[name]

    # The tail is the tokenwise nodes whose outputs go nowhere but to the tail.
    fused.topological_sort(is_deterministic=True)
    readers, tail = fused.input_name_to_nodes(), set[str]()
    for node in reversed(graph.node):
        is_tokenwise = len(list(token_inputs(node))) <= _TOKENWISE.get(node.op_type, -1)
        if is_tokenwise and all(r.output[0] in tail for r in readers.get(node.output[0], [])):
            tail.add(node.output[0])
    makers = fused.output_name_to_node()
    graph.node.append(helper.make_node("Flatten", [narrow("last_hidden_state")], ["features"]))
    del graph.output[:], graph.value_info[:]
    features = helper.make_tensor_value_info("features", TensorProto.FLOAT, ["batch_size", width])
    graph.output.append(features)
