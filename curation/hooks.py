"""How imports and erasures reach the apps above. Each registers in its `handlers` module."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from curation.models import Dataset, Image
from curation.rows import Row


@dataclass
class NewRecord:
    """A row on its way to becoming a record. Each step of the import fills in more."""

    row: Row
    reviewed: bool
    # By attribute: the row's label, and the rules that it breaks but is kept with.
    labels: dict[str, dict[str, Any]] = field(default_factory=dict)
    breaks: dict[str, list[str]] = field(default_factory=dict)
    image: Image = field(init=False)
    # Of the file that was read, of the original that a release names, and of the stored copy.
    image_hashes: set[str] = field(init=False)
    pk: int = field(init=False)
    source_id: int = field(init=False)


@dataclass(frozen=True)
class Erasure:
    """One batch of records that is about to be deleted."""

    dataset: Dataset
    record_ids: list[int]
    # `sha256` and `stored_sha256` of each image that goes with them.
    image_hashes: frozenset[str]


RowReader = Callable[[Dataset, NewRecord], None]
ImportHandler = Callable[[Dataset, Sequence[NewRecord]], None]
ErasureHandler = Callable[[Erasure], None]
Scrubber = Callable[[Dataset], None]
row_readers: list[RowReader] = []
import_handlers: list[ImportHandler] = []
erasure_handlers: list[ErasureHandler] = []
scrubbers: list[Scrubber] = []


def before_import(reader: RowReader) -> RowReader:
    """Runs before a row's image is read. It raises UserError to refuse the row."""
    row_readers.append(reader)
    return reader


def on_import(handler: ImportHandler) -> ImportHandler:
    """Runs in the transaction that made the records."""
    import_handlers.append(handler)
    return handler


def on_erase(handler: ErasureHandler) -> ErasureHandler:
    """Runs in the erasing transaction, while the rows still exist. Database work only."""
    erasure_handlers.append(handler)
    return handler


def after_erase(scrubber: Scrubber) -> Scrubber:
    """Runs after the commit, and again after a crash: scrub the files that a handler noted."""
    scrubbers.append(scrubber)
    return scrubber
