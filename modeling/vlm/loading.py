"""Load models through transformers, on the device and in the precision that suit the machine."""

from pathlib import Path
from typing import Any

import torch
from transformers import (
    PROCESSOR_MAPPING,
    AutoConfig,
    AutoImageProcessor,
    AutoModel,
    AutoModelForImageTextToText,
    AutoProcessor,
)

from modeling import own_code
from modeling.errors import ModelingError
from modeling.runtime import choose_device, load_pretrained
from modeling.vlm import cpu_attention
from modeling.vlm.families import SMOLVLM
from modeling.vlm.halves import only_half
from modeling.vlm.own_source import OwnSource
from modeling.vlm.source_model import SourceModel


def choose_precision(device: str, requested: str = "auto") -> torch.dtype:
    """bfloat16 where the hardware computes in it. Emulated, it is slower than float32."""
    if requested != "auto":
        return {"float32": torch.float32, "bfloat16": torch.bfloat16}[requested]
    if device.startswith("cuda"):
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32


def load_source(name: str, own: Any = None, half: str = "", **loading: Any) -> SourceModel:
    """Takes `device`, `precision` and `trust_remote_code`. `own` is a user's class of that name.

    With `half`, only the "encoder" or only the "decoder" is read from a transformers model.
    """
    if own:
        return OwnSource(own, name, loading.get("device", "auto"))
    if own_code.class_path(name, own_code.MODEL_GROUP) and not Path(name).is_dir():
        raise ModelingError(
            f"The model {name} is Python code, which runs only if the command line names it.",
            flag="--model",
        )
    kind, options = AutoProcessor, {"trust_remote_code": loading.get("trust_remote_code", False)}
    halved = half and only_half(load_pretrained(AutoConfig.from_pretrained, name, **options), half)
    model = _load(halved or AutoModelForImageTextToText, name, **loading)
    stock = PROCESSOR_MAPPING.get(type(model.config), None)
    if stock and "video_processor" in stock.get_attributes():
        stand_in = load_pretrained(AutoImageProcessor.from_pretrained, name, **options)
        # SmolVLM2's chat template reads these, also when there is no video.
        stand_in.num_frames = stand_in.fps = None
        kind, options = without_video(stock), options | {"video_processor": stand_in}
    source = SourceModel(model, load_pretrained(kind.from_pretrained, name, **options))
    if halved:
        source.halves = (half,)
    return source


def without_video(stock: Any) -> Any:
    """A processor class that takes anything as its video processor, which needs torchvision."""

    def check(self: Any, argument_name: str, argument: Any) -> Any:
        if argument_name == "video_processor":
            return type(argument)
        return stock.check_argument_for_proper_class(self, argument_name, argument)

    return type(stock.__name__, (stock,), {"check_argument_for_proper_class": check})


def load_decoder(name: str, **loading: Any) -> Any:
    """The frozen language model of any LLM or VLM."""
    return _load(AutoModel, name, **loading).get_decoder()


def _load(
    kind: Any,
    name: str,
    device: str = "auto",
    precision: str = "auto",
    trust_remote_code: bool = False,
) -> Any:
    device = choose_device(device)
    dtype = choose_precision(device, precision)
    model = load_pretrained(
        kind.from_pretrained, name, dtype=dtype, trust_remote_code=trust_remote_code
    )
    if (device, dtype) == ("cpu", torch.bfloat16) and model.config.model_type in SMOLVLM:
        model.set_attn_implementation(cpu_attention.register())
    return model.to(device).eval().requires_grad_(False)
