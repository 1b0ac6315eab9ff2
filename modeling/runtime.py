"""A device to compute on, and models from the hub."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from modeling import gpus
from modeling.errors import ModelingError

Loaded = TypeVar("Loaded")
Result = TypeVar("Result")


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


def is_out_of_memory(error: BaseException) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(error, torch.OutOfMemoryError)


@contextmanager
def memory_advice(advice: str) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        raise ModelingError(f"The device ran out of memory. {advice}") from None


def in_batches(
    work: Callable[[Sequence[Any]], Result], items: Sequence[Any], size: int
) -> Iterator[Result]:
    """`work` on each batch. When the device runs out of memory, batches go on at half the size."""
    done = 0
    while batch := items[done : done + size]:
        try:
            result = work(batch)
        except RuntimeError as error:
            if len(batch) == 1 or not is_out_of_memory(error):
                raise
            size = len(batch) // 2
            continue
        done += len(batch)
        yield result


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
