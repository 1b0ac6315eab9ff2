"""Load models through transformers, on the device and in the precision that suit the machine."""

from typing import Any

import torch
from transformers import PROCESSOR_MAPPING, AutoImageProcessor, AutoModel, AutoModelForImageTextToText, AutoProcessor

from modeling.runtime import choose_device, load_pretrained
from modeling.tgap.vlm import SourceModel


def precision(device: str) -> torch.dtype:
    native = device.startswith("cuda") and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else torch.float32


def load_source(name: str, device: str = "auto", *, trust_remote_code: bool = False) -> SourceModel:
    model = _load(AutoModelForImageTextToText, name, device, trust_remote_code)
    kind, options = AutoProcessor, {"trust_remote_code": trust_remote_code}
    stock = PROCESSOR_MAPPING.get(type(model.config), None)
    if stock and "video_processor" in stock.get_attributes():
        stand_in = load_pretrained(AutoImageProcessor.from_pretrained, name, **options)
        kind, options = without_video(stock), options | {"video_processor": stand_in}
    return SourceModel(model, load_pretrained(kind.from_pretrained, name, **options))


def without_video(stock: Any) -> Any:
    """A processor class that takes anything as its video processor, which needs torchvision."""

    def check(self: Any, argument_name: str, argument: Any) -> Any:
        if argument_name == "video_processor":
            return type(argument)
        return stock.check_argument_for_proper_class(self, argument_name, argument)

    return type(stock.__name__, (stock,), {"check_argument_for_proper_class": check})


def load_decoder(name: str, device: str = "auto", *, trust_remote_code: bool = False) -> Any:
    """The frozen language model of any LLM or VLM."""
    return _load(AutoModel, name, device, trust_remote_code).get_decoder()


def _load(kind: Any, name: str, device: str, trust_remote_code: bool) -> Any:
    device = choose_device(device)
    model = load_pretrained(
        kind.from_pretrained, name, dtype=precision(device), trust_remote_code=trust_remote_code
    )
    return model.to(device).eval().requires_grad_(False)
