"""A small ONNX graph from sparse TF-IDF rows to a score for each row and label."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from trigcore_export.quantize import IR_VERSION, OPSET

TREES_DOMAIN = "ai.onnx.ml"


class Graph:
    """Its inputs are the fields of the runtime's `Matrix`."""

    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Returns the output's name. An array among the inputs becomes a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        outputs = [f"{operator}{len(self._nodes)}"]
        if operator == "TopK":  # only its second output, the places, is of use
            outputs.insert(0, f"unused{len(self._nodes)}")
        self._nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs[-1]

    def _constant(self, array: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(array, f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def zeros(self, width: int) -> str:
        """As many rows as the input has."""
        shape = self.add("Concat", "height", np.array([width], np.int64), axis=0)
        return self.add("ConstantOfShape", shape)

    def column(self, vector: str) -> str:
        return self.add("Unsqueeze", vector, np.array([1], np.int64))

    def dense(self, terms: NDArray[np.intp], width: int) -> str:
        """The rows' values for some of `width` terms."""
        places = np.full(width, len(terms), np.int64)  # the others land in a spare column
        places[terms] = np.arange(len(terms))
        columns = self.add("Gather", places, "columns")
        cells = self.add("Concat", self.column("rows"), self.column(columns), axis=1)
        padded = self.add("ScatterND", self.zeros(len(terms) + 1), cells, "values", reduction="add")
        return self.add("Gather", padded, np.arange(len(terms), dtype=np.int64), axis=1)

    def serialise(self, output: str, labels: int) -> bytes:
        graph = helper.make_graph(
            self._nodes,
            "aspects",
            [
                helper.make_tensor_value_info("rows", TensorProto.INT64, ["cells"]),
                helper.make_tensor_value_info("columns", TensorProto.INT64, ["cells"]),
                helper.make_tensor_value_info("values", TensorProto.FLOAT, ["cells"]),
                helper.make_tensor_value_info("height", TensorProto.INT64, [1]),
            ],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, ["posts", labels])],
            self._constants,
        )
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(TREES_DOMAIN, 3)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
        content: bytes = model.SerializeToString()
        return content
