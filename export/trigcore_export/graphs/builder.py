"""A small ONNX graph, written node by node."""

from typing import Any

from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

# The onnx package defaults to versions that ONNX Runtime refuses.
OPSET, IR_VERSION = 18, 9
TREES_DOMAIN, CONTRIB_DOMAIN = "ai.onnx.ml", "com.microsoft"
_OPSETS = {"": OPSET, TREES_DOMAIN: 3, CONTRIB_DOMAIN: 1}


class Graph:
    def __init__(self, name: str, *inputs: ValueInfoProto) -> None:
        self._name, self._inputs = name, inputs
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Returns the output's name. An array among the inputs becomes a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        outputs = [f"{operator}{len(self._nodes)}"]
        if operator == "TopK":  # return its second output, the indices
            outputs.insert(0, f"unused{len(self._nodes)}")
        self._nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs[-1]

    def _constant(self, array: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(array, f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def serialise(self, output: str, labels: int) -> bytes:
        """`output` has a row for each text and a column for each label."""
        return self.serialise_shaped(output, ["texts", labels])

    def serialise_shaped(self, output: str, shape: list[str | int]) -> bytes:
        scores = helper.make_tensor_value_info(output, TensorProto.FLOAT, shape)
        graph = helper.make_graph(self._nodes, self._name, self._inputs, [scores], self._constants)
        opsets = [helper.make_opsetid(*each) for each in _OPSETS.items()]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
        content: bytes = model.SerializeToString()
        return content
