"""A small ONNX graph from sparse TF-IDF rows to a score for each row and label."""

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper
from scipy.sparse import csr_matrix

from trigcore.pipelines.aspects.tfidf import Matrix
from trigcore.runtime.session import Session
from trigcore_export.graphs import builder


class Graph(builder.Graph):
    """Its inputs are the fields of the runtime's `Matrix`."""

    def __init__(self) -> None:
        super().__init__(
            "aspects",
            helper.make_tensor_value_info("rows", TensorProto.INT64, ["cells"]),
            helper.make_tensor_value_info("columns", TensorProto.INT64, ["cells"]),
            helper.make_tensor_value_info("values", TensorProto.FLOAT, ["cells"]),
            helper.make_tensor_value_info("height", TensorProto.INT64, [1]),
        )

    def zeros(self, width: int) -> str:
        """As many rows as the input has."""
        shape = self.add("Concat", "height", np.array([width], np.int64), axis=0)
        return self.add("ConstantOfShape", shape)

    def column(self, vector: str) -> str:
        return self.add("Unsqueeze", vector, np.array([1], np.int64))

    def row_sums(self, cells: str, width: int) -> str:
        """`cells` has `width` numbers for each of the input's cells."""
        return self.add("ScatterND", self.zeros(width), self.column("rows"), cells, reduction="add")

    def dense(self, terms: NDArray[np.intp], width: int) -> str:
        """The rows' values for some of `width` terms."""
        places = np.full(width, len(terms), np.int64)  # the others land in a spare column
        places[terms] = np.arange(len(terms))
        columns = self.add("Gather", places, "columns")
        cells = self.add("Concat", self.column("rows"), self.column(columns), axis=1)
        padded = self.add("ScatterND", self.zeros(len(terms) + 1), cells, "values", reduction="add")
        return self.add("Gather", padded, np.arange(len(terms), dtype=np.int64), axis=1)


def run_graph(session: Session, rows: csr_matrix) -> NDArray[np.float32]:
    cells = rows.tocoo()
    indices = cells.row.astype(np.int64), cells.col.astype(np.int64)
    return session.run(Matrix(*indices, cells.data, np.array([rows.shape[0]])).inputs())[0]
