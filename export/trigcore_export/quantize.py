"""Float graphs to int8."""

import tempfile
from pathlib import Path

import onnx
from onnxruntime.quantization import QuantType, quantize_dynamic

OPSET = 18
IR_VERSION = 9


def quantize(model: onnx.ModelProto) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "int8.onnx")
        quantize_dynamic(
            model,
            output,
            weight_type=QuantType.QInt8,
            per_channel=True,
            # Full-range weights overflow the 16-bit sums of CPUs without VNNI.
            reduce_range=True,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        return output.read_bytes()
