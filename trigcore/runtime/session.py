"""The only importer of ONNX Runtime."""

import os
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from typing import Any, Literal

from numpy.typing import NDArray

from trigcore.errors import SetupError

# Telemetry starts at import, before its API switch can be reached.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

Device = Literal["cpu", "cuda"]

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
_ERRORS_ONLY = 3
_OUT_OF_MEMORY = ("bad_alloc", "bad allocation", "Failed to allocate memory", "out of memory")


def has_cuda_provider() -> bool:
    return _PROVIDERS["cuda"] in onnxruntime.get_available_providers()


class Session:
    """A graph that runs on the calling thread.

    Callers spread whole inputs over threads, so scores do not depend on the number of threads.
    `files` are those in which the graph keeps its weights, by name.
    """

    def __init__(
        self, graph: bytes, device: Device = "cpu", files: Mapping[str, bytes] | None = None
    ) -> None:
        if device == "cuda":
            if not has_cuda_provider():
                raise SetupError(
                    "This ONNX Runtime has no CUDA provider. To get one: pip uninstall onnxruntime "
                    '&& pip install "onnxruntime-gpu[cuda,cudnn]"'
                )
            with redirect_stdout(sys.stderr):  # it prints, and standard output is for results
                onnxruntime.preload_dlls()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = _ERRORS_ONLY
        options.enable_mem_pattern = False  # it would keep a plan for every input length
        if files:
            options.add_external_initializers_from_files_in_memory(
                list(files), list(files.values()), list(map(len, files.values()))
            )
        try:
            self._session = onnxruntime.InferenceSession(
                graph, options, providers=[_PROVIDERS[device]], enable_fallback=False
            )
        except Exception as error:  # its exceptions share no base class
            raise SetupError(f"ONNX Runtime cannot load the model's graph: {error}") from error
        # When a provider fails to start, ONNX Runtime quietly takes the CPU.
        if _PROVIDERS[device] not in self._session.get_providers():
            raise SetupError("CUDA did not start. Check the GPU's driver, or use --device cpu.")

    def run(self, inputs: Mapping[str, NDArray[Any]]) -> list[NDArray[Any]]:
        try:
            outputs: list[NDArray[Any]] = self._session.run(None, inputs)
        except Exception as error:  # it has no exception of its own for this
            if any(sign in str(error) for sign in _OUT_OF_MEMORY):
                raise MemoryError from error
            raise
        return outputs
