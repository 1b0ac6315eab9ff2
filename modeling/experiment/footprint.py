"""What a method takes to train and to deploy: the paper's Table 16."""

import sys
from pathlib import Path
from typing import Any

import torch

from modeling.defences.base import Defence, TrainedDefence
from modeling.vlm.packing import EncodedImage


def footprint(defence: Defence, image: EncodedImage, file: Path) -> dict[str, Any]:
    """`image` is the first reported record's. The size of a user's own defence is not known."""
    sizes: dict[str, Any] = {"tokens": list(image.tokens.shape)}
    if isinstance(defence, TrainedDefence):
        sizes["parameters"] = sum(each.numel() for each in defence.filter.state_dict().values())
        sizes["file_bytes"] = file.stat().st_size
    return sizes


def peak_bytes(source: Any) -> int:
    """The most that this process has held on the model's device, for any method so far."""
    if source.device.type == "cuda":
        return int(torch.cuda.max_memory_allocated(source.device))
    if sys.platform == "win32":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1024, 1)[sys.platform == "darwin"]
