"""Building ONNX graphs, and rounding their weights to int8."""
