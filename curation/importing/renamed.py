"""Recognise records that come again under another id, because their files were moved or renamed."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from curation.identity import author_hash, plain
from curation.importing.writing import Arrival
from curation.models import Dataset, Record
from curation.rows import Row


class _Content(NamedTuple):
    caption: str
    question: str
    private: bool | None


class _Stored(NamedTuple):
    pk: int
    source: str
    file_name: str
    author_hash: str
    content: _Content


class Renamed:
    """Each stored record answers for one row of an import, so two copies of a file stay two."""

    def __init__(self, dataset: Dataset, across_sources: bool) -> None:
        self._dataset, self._across_sources = dataset, across_sources
        self._answered: set[int] = set()

    def note(self, record_ids: Iterable[int]) -> None:
        """These records are those of rows that the import has already read."""
        self._answered.update(record_ids)

    def without(self, arrivals: Sequence[Arrival]) -> list[Arrival]:
        """Leave out the rows that have only a file's name for an id, and bring nothing new."""
        hashes = {each.image.sha256 for each in arrivals if each.row.named_after_file}
        stored = defaultdict(list)
        for sha256, pk, source, external_id, author, caption, question, private in (
            Record.objects.filter(image__dataset=self._dataset, image__sha256__in=hashes)
            .order_by("pk")
            .values_list(
                *("image__sha256", "pk", "source__name", "external_id", "author_hash"),
                *("caption", "question", "private"),
            )
        ):
            content = _Content(plain(caption), plain(question), private)
            name = posixpath.basename(external_id)
            stored[sha256].append(_Stored(pk, source.casefold(), name, author, content))
        return [each for each in arrivals if not self._answer(each.row, stored[each.image.sha256])]

    def _answer(self, row: Row, records: list[_Stored]) -> bool:
        if not row.named_after_file or not records:
            return False
        content = _Content(plain(row.caption), plain(row.question), row.private)
        name, is_bare = posixpath.basename(row.external_id), content == ("", "", None)
        for record in records:
            if (
                record.pk not in self._answered
                and (self._across_sources or record.source == row.source.casefold())
                and author_hash(row.author) in ("", record.author_hash)
                and (record.content == content or (is_bare and record.file_name == name))
            ):
                self._answered.add(record.pk)
                return True
        return False
