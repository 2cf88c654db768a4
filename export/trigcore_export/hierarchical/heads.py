"""One LSTM and two dense layers for each label. They share no weights, but run as one batch."""

from collections.abc import Sequence

import numpy as np
import torch
from onnx import TensorProto, helper
from torch import Tensor, nn

from trigcore.pipelines.hierarchical.heads import Floats, runs
from trigcore_export.graphs.builder import Graph

UNITS = 100
# A run is the windows that an LSTM reads at once. The paper's longest works have about this many.
LONGEST_RUN = 20


class LabelHeads(nn.Module):
    """Every parameter's first axis is the label. The gates are in ONNX's order."""

    centre: Tensor
    spread: Tensor
    longest_run: Tensor

    def __init__(self, labels: int, width: int) -> None:
        super().__init__()

        def weights(*shape: int) -> nn.Parameter:
            return nn.Parameter(torch.empty(labels, *shape).uniform_(-1, 1) * UNITS**-0.5)

        self.reading, self.recurrent = weights(4 * UNITS, width), weights(4 * UNITS, UNITS)
        self.gate_bias = weights(1, 4 * UNITS)
        self.dense, self.dense_bias = weights(UNITS, UNITS), weights(1, UNITS)
        self.output, self.output_bias = weights(UNITS, 1), weights(1, 1)
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))
        self.register_buffer("longest_run", torch.tensor(LONGEST_RUN))

    def forward(self, works: Sequence[Floats]) -> Tensor:
        """Logits, a row for each work: the highest over its runs."""
        by_work = [work[runs(len(work), int(self.longest_run))] for work in works]
        logits = self._run_lstms([torch.from_numpy(run) for work in by_work for run in work])
        return torch.stack([rows.amax(0) for rows in torch.split(logits, [*map(len, by_work)])])

    def _run_lstms(self, sequences: list[Tensor]) -> Tensor:
        packed = nn.utils.rnn.pack_sequence(sequences, enforce_sorted=False)
        features = (packed.data.to(self.centre.device) - self.centre) / self.spread
        inputs = (features @ self.reading.flatten(0, 1).T).view(len(features), -1, 4 * UNITS)
        inputs = inputs.transpose(0, 1) + self.gate_bias
        hidden = cell = inputs.new_zeros(len(inputs), len(sequences), UNITS)
        # The longest come first, and each leaves the batch when it ends: there is no padding.
        for step in torch.split(inputs, packed.batch_sizes.tolist(), dim=1):
            active = step.shape[1]
            gates = step + hidden[:, :active] @ self.recurrent.mT
            input_gate, output_gate, forget_gate, candidate = gates.chunk(4, dim=2)
            remembered = forget_gate.sigmoid() * cell[:, :active]
            cell = remembered + input_gate.sigmoid() * candidate.tanh()
            hidden = torch.cat([output_gate.sigmoid() * cell.tanh(), hidden[:, active:]], dim=1)
        logits = (hidden @ self.dense + self.dense_bias).relu() @ self.output + self.output_bias
        return torch.as_tensor(logits[:, :, 0].T[packed.unsorted_indices])

    def graph(self) -> bytes:
        """From `features` (windows, runs, width) to each run's scores."""
        state = {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}
        shape: list[str | int] = ["windows", "texts", len(self.centre)]
        graph = Graph("heads", helper.make_tensor_value_info("features", TensorProto.FLOAT, shape))
        inputs = graph.add("Div", graph.add("Sub", "features", state["centre"]), state["spread"])
        last_steps = []
        for label, bias in enumerate(state["gate_bias"]):
            matrices = state["reading"][label, None], state["recurrent"][label, None]
            both_biases = np.hstack([bias, np.zeros_like(bias)])
            steps = graph.add("LSTM", inputs, *matrices, both_biases, hidden_size=UNITS)
            last_steps.append(graph.add("Gather", steps, np.array(-1, np.int64)))
        hidden = graph.add("Concat", *last_steps, axis=0)
        hidden = graph.add("Add", graph.add("MatMul", hidden, state["dense"]), state["dense_bias"])
        logits = graph.add("MatMul", graph.add("Relu", hidden), state["output"])
        logits = graph.add("Add", logits, state["output_bias"])
        by_run = graph.add("Transpose", graph.add("Flatten", logits))
        return graph.serialise(graph.add("Sigmoid", by_run), len(last_steps))
