"""The only importer of ONNX Runtime."""

import os
from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from trigcore.errors import SetupError

# Telemetry starts at import, before its API switch can be reached.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

_ERRORS_ONLY = 3


class Session:
    """A graph that runs on the calling thread.

    Callers spread whole inputs over threads instead, so no sum's order depends on their number.
    """

    def __init__(self, graph: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = _ERRORS_ONLY
        options.enable_mem_pattern = False  # it would keep a plan for every input length
        try:
            self._session = onnxruntime.InferenceSession(
                graph, options, providers=["CPUExecutionProvider"], enable_fallback=False
            )
        except Exception as error:  # its exceptions share no base class
            raise SetupError(f"ONNX Runtime cannot load the model's graph: {error}") from error

    def run(self, inputs: Mapping[str, NDArray[Any]]) -> list[NDArray[Any]]:
        outputs: list[NDArray[Any]] = self._session.run(None, inputs)
        return outputs
