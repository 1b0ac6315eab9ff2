"""How imports and erasures reach the apps above. Each registers in its `handlers` module."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from curation.models import Dataset, Image
from curation.rows import Row, Unused

T = TypeVar("T")
# A record as `curation.importing.writing.COLUMNS` reads it.
Stored = dict[str, Any]


@dataclass
class NewRecord:
    """A row on its way to becoming a record. Each step of the import fills in more."""

    row: Row
    reviewed: bool
    # For each attribute that the row names: its label, and the rules that this breaks.
    labels: dict[str, dict[str, Any]] = field(default_factory=dict)
    breaks: dict[str, list[str]] = field(default_factory=dict)
    # Its labels that no record takes.
    unused: list[Unused] = field(default_factory=list)
    image: Image = field(init=False)
    # Of the file that was read, of the original that a release names, and of the stored copy.
    # Empty, and `image` unset, for the row of a stored record whose image stays.
    image_hashes: set[str] = field(default_factory=set)
    pk: int = field(init=False)
    source_id: int = field(init=False)


@dataclass
class Mend:
    """A row whose record is stored already, and what it changes there."""

    new: NewRecord
    stored: Stored
    # Its review's question and answers, and what else the apps above note. None without a review.
    review: dict[str, Any] | None = None
    # New values, by the record's column.
    changes: dict[str, Any] = field(default_factory=dict)
    has_new_image: bool = False
    marks_source: bool = False
    # The labels that are news, and whether the record becomes reviewed by the row's labels.
    labels: dict[str, dict[str, Any]] = field(default_factory=dict)
    settles: bool = False
    # What stays although the row has it otherwise, and what it is about the record that keeps it.
    kept: dict[str, str] = field(default_factory=dict)

    @property
    def does_anything(self) -> bool:
        return bool(self.changes) or self.is_update

    @property
    def is_update(self) -> bool:
        """Whether anyone can see the change."""
        shown = self.changes.keys() - {"other_ids"}
        return any((shown, self.has_new_image, self.marks_source, self.labels, self.settles))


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
# Before it is decided what rows change in their stored records. Writes nothing.
before_mend = Hook[Callable[[Dataset, Sequence[Mend]], None]]()
# In the transaction that changed the records, which are locked.
on_mend = Hook[Callable[[Dataset, Sequence[Mend]], None]]()
# In the erasing transaction, while the rows still exist. Database work only.
on_erase = Hook[Callable[[Erasure], None]]()
# After the commit, and again after a crash: take the erased records out of files.
after_erase = Hook[Callable[[Dataset], object]]()
