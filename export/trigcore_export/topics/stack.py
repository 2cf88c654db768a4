"""Both stages as one ONNX graph, from a text's features to its labels' scores."""

from onnx import TensorProto, helper

from trigcore.pipelines.topics import GRAPH_INPUT
from trigcore.pipelines.topics.features import Arrays, Floats
from trigcore_export.graphs.builder import Graph
from trigcore_export.graphs.rounding import add_rounded
from trigcore_export.graphs.trees import add_trees
from trigcore_export.topics.networks import Layers, named_layers


def write_stack(
    scaling: tuple[Floats, Floats], coarse: Arrays, heads: Layers, *, int8: bool
) -> bytes:
    """`coarse` is a network, a forest, or empty."""
    mean, spread = scaling
    features = helper.make_tensor_value_info(GRAPH_INPUT, TensorProto.FLOAT, ["texts", len(mean)])
    graph = Graph("topics", features)
    inputs = graph.add("Div", graph.add("Sub", GRAPH_INPUT, mean), spread)
    if coarse:
        groups = (
            _add_networks(graph, inputs, layers, int8)
            if (layers := named_layers(coarse))
            else add_trees(graph, GRAPH_INPUT, coarse)
        )
        inputs = graph.add("Concat", inputs, groups, axis=1)
    return graph.serialise(_add_networks(graph, inputs, heads, int8), len(heads[0]))


def _add_networks(graph: Graph, values: str, layers: Layers, int8: bool) -> str:
    """The networks' scores, side by side."""
    for depth, (weights, biases) in enumerate(zip(layers[::2], layers[1::2], strict=True)):
        values = graph.add("Relu", values) if depth else values
        # Activations stay in float: in int8, a row's scores would depend on its batch.
        product = graph.add("MatMul", values, add_rounded(graph, weights, 1) if int8 else weights)
        values = graph.add("Add", product, biases)
    return graph.add(
        "Sigmoid", graph.add("Flatten", graph.add("Transpose", values, perm=[1, 0, 2]))
    )
