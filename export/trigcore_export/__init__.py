"""Training and ONNX export. Needs the `train` extra."""

import os

# Before any exporter can import ONNX Runtime.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
