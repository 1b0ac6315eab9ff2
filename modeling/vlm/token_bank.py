"""Many images' tokens, of which few are in memory at a time."""

import ctypes
import platform
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import torch

from modeling.vlm.packing import EncodedImage

Item = TypeVar("Item")
# This much of the raw tokens, and as much of the filtered ones, stays in memory.
HELD_BYTES = 512 * 2**20
M_MMAP_THRESHOLD = -3  # from glibc's malloc.h


class Lazy(Sequence[Item]):
    """`[make(key) for key in keys]`, with each item made when it is read and not kept."""

    def __init__(self, make: Callable[[Any], Item], keys: Sequence[Any]) -> None:
        self._make, self._keys = make, keys

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, index: Any) -> Any:
        keys = self._keys[index]
        return Lazy(self._make, keys) if isinstance(index, slice) else self._make(keys)

    def __iter__(self) -> Iterator[Item]:
        return map(self._make, self._keys)


@cache
def return_freed_tokens() -> None:
    """Have glibc give large blocks back to the system, at some cost in time.

    Otherwise small results settle in the holes that tokens leave, and the heap grows by an image's
    tokens for each image that is read.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 2**17)


@contextmanager
def banked(images: Iterator[EncodedImage], folder: Path) -> Iterator[Sequence[EncodedImage]]:
    """What memory does not hold goes to a file with no name, so that a kill leaves no trace."""
    with tempfile.TemporaryFile(dir=folder) as file:
        entries: list[EncodedImage | Callable[[], EncodedImage]] = []
        size = 0
        for image in images:
            size += image.tokens.nbytes
            if size <= HELD_BYTES:
                entries.append(image)
            else:
                return_freed_tokens()
                hollow = image.with_tokens(image.tokens.to("meta"))
                entries.append(partial(_read, file, file.tell(), hollow))
                file.write(_bytes(image.tokens.contiguous()))
        yield Lazy(lambda entry: entry() if callable(entry) else entry, entries)


def _read(file: Any, offset: int, hollow: EncodedImage) -> EncodedImage:
    tokens = torch.empty(hollow.tokens.shape, dtype=hollow.tokens.dtype)
    file.seek(offset)
    file.readinto(_bytes(tokens))
    return hollow.with_tokens(tokens)


def _bytes(tokens: torch.Tensor) -> Any:
    return tokens.view(torch.uint8).numpy()
