"""Writes an ONNX file with the input and output of MNIST, and one layer of zeros between."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "weights"))
from writers import field, onnx, onnx_node, onnx_tensor, onnx_value  # noqa: E402

Path(sys.argv[1]).write_bytes(onnx(
    [onnx_tensor("w", 1, [784, 10], field(9, bytes(4 * 7840)))],
    [onnx_node("Flatten", ["x"], ["row"]), onnx_node("MatMul", ["row", "w"], ["y"])],
    [onnx_value("x", [1, 1, 28, 28])], [onnx_value("y", [1, 10])]))
