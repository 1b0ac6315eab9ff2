"""What to do when a device runs out of memory. It imports no torch itself."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from modeling.errors import ModelingError

Result = TypeVar("Result")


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
