"""How erasure reaches the apps above this one. Each registers in its `handlers` module."""

from collections.abc import Callable
from dataclasses import dataclass

from curation.models import Dataset


@dataclass(frozen=True)
class Erasure:
    """One batch of records that is about to be deleted."""

    dataset: Dataset
    record_ids: list[int]
    # `sha256` and `stored_sha256` of each image that goes with them.
    image_hashes: frozenset[str]


ErasureHandler = Callable[[Erasure], None]
Scrubber = Callable[[Dataset], None]
erasure_handlers: list[ErasureHandler] = []
scrubbers: list[Scrubber] = []


def on_erase(handler: ErasureHandler) -> ErasureHandler:
    """Runs in the erasing transaction, while the rows still exist. Database work only."""
    erasure_handlers.append(handler)
    return handler


def after_erase(scrubber: Scrubber) -> Scrubber:
    """Runs after the commit, and again after a crash: scrub the files that a handler noted."""
    scrubbers.append(scrubber)
    return scrubber
