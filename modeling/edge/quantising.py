"""Make an encoder compute in 8 bits."""

import logging
import tempfile
from pathlib import Path
from typing import Any

import onnx
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn


class RowScaled(nn.Module):
    """Gives what `layer` gives, from rows that are first brought to one size.

    ONNX Runtime rounds a whole input with one scale, and a few huge patches would flatten the rest.
    """

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, rows: Tensor) -> Tensor:
        sizes = rows.abs().amax(-1, keepdim=True).clamp(min=1e-6)
        return (rows / sizes) @ self.layer.weight.T * sizes + self.layer.bias


def scale_rows(encoder: nn.Module) -> None:
    for name, layer in list(encoder.named_modules()):
        if isinstance(layer, nn.Linear):
            encoder.set_submodule(name, RowScaled(layer))


def quantised(model: Any, prefix: str) -> Any:
    """Only the nodes whose names begin with `prefix`."""
    nodes = [node.name for node in model.graph.node if node.name.startswith(prefix)]
    # It warns of a step that this graph does not need.
    logging.disable(logging.WARNING)
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "quantised.onnx")
            # With the weights' full range, sums overflow on processors that lack VNNI.
            options = {"per_channel": True, "reduce_range": True, "nodes_to_quantize": nodes}
            quantize_dynamic(model, path, ["MatMul"], **options)
            return onnx.load(path)
    finally:
        logging.disable(logging.NOTSET)
