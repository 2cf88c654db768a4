"""Training and ONNX export. Needs the `train` extra."""
