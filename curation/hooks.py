"""How imports and erasures reach the apps above. Each registers in its `handlers` module."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from curation.models import Dataset, Image
from curation.rows import Row

T = TypeVar("T")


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


class Hook(list[T]):
    """The functions to call at one step. Use it as a decorator to add one."""

    def __call__(self, function: T) -> T:
        self.append(function)
        return function


# Before a row's image is read. Raise UserError to refuse the row.
before_import = Hook[Callable[[Dataset, NewRecord], None]]()
# In the transaction that made the records.
on_import = Hook[Callable[[Dataset, Sequence[NewRecord]], None]]()
# In the erasing transaction, while the rows still exist. Database work only.
on_erase = Hook[Callable[[Erasure], None]]()
# After the commit, and again after a crash: take the erased records out of files.
after_erase = Hook[Callable[[Dataset], object]]()
