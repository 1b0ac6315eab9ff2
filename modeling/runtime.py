"""A device to compute on, and models from the hub."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

from modeling import gpus
from modeling.errors import ModelingError

Loaded = TypeVar("Loaded")


def choose_device(requested: str = "auto") -> str:
    """A usable GPU if any, unless a torch device such as "cpu" or "cuda:1" is asked for."""
    import torch

    if requested == "auto":
        usable, faults = gpus.survey(torch)
        device = next(iter(usable.values()), "cpu")
        for fault in faults:
            print(f"Warning: this runs on {device}. {fault}", file=sys.stderr)
        return device
    if requested.startswith("cuda"):
        usable, faults = gpus.survey(torch)
        if faults and ("cuda:0" if requested == "cuda" else requested) not in usable.values():
            raise ModelingError("\n".join(faults))
    try:
        torch.empty(0, device=requested)
    except (RuntimeError, AssertionError, ImportError):
        raise ModelingError(
            f"This machine has no device {requested!r}. Use auto, or cpu.", flag="--device"
        ) from None
    return requested


def load_pretrained(load: Callable[..., Loaded], model: str, **options: Any) -> Loaded:
    """Call a `from_pretrained` on a hub id or a folder, and explain it if that fails."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        return load(model, **options)
    # The hub, the tokenizers and each format of weights all raise classes of their own.
    except Exception as error:
        reason = next((line for line in str(error).splitlines() if line.strip()), repr(error))
        raise ModelingError(
            f"Cannot load the model {model!r}. Check its name and the connection to the Hugging "
            f"Face hub, or name a folder that holds it. The reason: {reason.strip()}",
            flag="--model",
        ) from error
