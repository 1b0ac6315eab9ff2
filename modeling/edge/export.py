"""Write a SmolVLM's encoder and a filter as one ONNX file."""

import io
import json
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from PIL import Image
from torch import Tensor, nn

from modeling.defences.filters import PixelFilter
from modeling.defences.redact.finder import Finder
from modeling.edge.device import Device
from modeling.edge.onnx_device import FORMAT_VERSION, METADATA, OnnxDevice
from modeling.edge.quantising import quantised, scale_rows
from modeling.edge.wire import LAYOUT
from modeling.errors import ModelingError
from modeling.files import atomic_file
from modeling.vlm.families import SMOLVLM


class EdgeGraph(nn.Module):
    """From a square picture's bytes to filtered tokens, or to tokens and a map of evidence."""

    def __init__(self, device: Device, columns: int) -> None:
        super().__init__()
        model, self.preparation = device.source.model.model, device.source.processor.image_processor
        self.vision, self.connector, self.filter = (
            model.vision_model,
            model.connector,
            device.filter,
        )
        self.columns = columns

    def forward(self, pixels: Tensor) -> Any:
        given, embeddings = self.preparation, self.vision.embeddings
        values = (pixels.float() / 255 - torch.tensor(given.image_mean)) / torch.tensor(
            given.image_std
        )
        patches = (
            embeddings.patch_embedding(values.permute(2, 0, 1)[None]).flatten(2).transpose(1, 2)
        )
        states = self.vision.encoder(patches + embeddings.position_embedding.weight)
        tokens = self.connector(self.vision.post_layernorm(states.last_hidden_state))
        if isinstance(self.filter, Finder):
            return tokens[0], self.filter.logits(tokens, self.columns)[0].sigmoid()
        return self.filter(tokens[0])


def export(device: Device, path: Path, bits: int) -> float:
    """Returns how far the file's tokens are from torch's on a test picture, as a share."""
    source, finds = device.source, isinstance(device.filter, Finder)
    if not source.decoder or source.model.config.model_type not in SMOLVLM:
        raise ModelingError(f"Only SmolVLM's encoders can be exported, and not {source.name}'s.")
    if isinstance(device.filter, PixelFilter) and not finds:
        raise ModelingError("The pixel perturbation is a baseline, and cannot be exported.")
    preparation = source.processor.image_processor
    side = preparation.max_image_size["longest_edge"]
    sample = Image.radial_gradient("L").convert("RGB").resize((side, side))
    raw = source.encode(sample)
    source.model.set_attn_implementation("eager")
    if bits == 8:
        scale_rows(source.model.model.vision_model.encoder)
    traced = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            EdgeGraph(device, raw.columns).eval(),
            (torch.zeros(side, side, 3, dtype=torch.uint8),),
            traced,
            input_names=["pixels"],
            output_names=["tokens", "evidence"][: 1 + finds],
            opset_version=20,
            dynamo=False,
        )
    model = onnx.load_from_string(traced.getvalue())
    if bits == 8:
        model = quantised(model, "/encoder/")
    sent = device.sent(raw)
    about = {name: getattr(sent, name).tolist() for name in LAYOUT}
    about |= {"format_version": FORMAT_VERSION, "model": sent.model, "decoder": sent.decoder}
    about |= {"side": side, "resample": int(preparation.resample)}
    about["strength"] = device.filter.strength
    onnx.helper.set_model_props(model, {METADATA: json.dumps(about)})
    with atomic_file(path) as file:
        file.write(model.SerializeToString())
    wanted = raw.tokens if finds else device.filter(raw.tokens)
    found = torch.tensor(OnnxDevice(path).encode(sample)[0])
    return float((found - wanted).norm() / wanted.norm())
