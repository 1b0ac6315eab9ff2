"""Recognise records that come again under another name, or that landed bare before their row."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress

from django.db.models import Q

from curation.hooks import Stored
from curation.identity import author_hash, plain
from curation.importing.writing import COLUMNS, Key, find_keys, key_of
from curation.models import Dataset, Record
from curation.rows import Row
from curation.sources.image_finder import is_image_name
from pairveil.core.errors import UserError

_ROWS_ASKED = 100
# How well a record of the same image fits a row.
_NOT, _BARE, _SAME_PLACE, _SAME_WORDS, _SAME_NAME = range(5)


class Twins:
    """Finds the stored record of a row that its source and id do not lead to.

    A record stands for one row of an import, so that two copies of a file stay two.
    """

    def __init__(self, dataset: Dataset, across_sources: bool) -> None:
        self._dataset, self._across_sources = dataset, across_sources
        # The records that stand for a row already.
        self.matched: set[int] = set()
        # By a name that was taken from a file: the source that it turned out to be.
        self.known_as: dict[str, str] = {}
        self._asked: set[str] = set()
        self._made = range(0)

    def note_made(self, pks: Sequence[int]) -> None:
        """So that many rows of one image are not all compared with each other."""
        if pks:
            self._made = range(self._made.start or min(pks), max(pks) + 1)

    def take_stored_ids(
        self, rows: Sequence[Row], stored: dict[Key, Stored], hash_of: Callable[[Row], str]
    ) -> None:
        """A row whose record is here under one of its other ids takes that id, which people hold.

        `stored` has the records of the rows' own ids, and gains these.
        """
        self.matched.update(each["pk"] for each in stored.values())
        keys = [key for row in rows for key in self._other_keys(row)]
        found = find_keys(self._dataset, keys) if keys else {}
        pairs = [(row, found[x]) for row in rows for x in self._other_keys(row) if x in found]
        moved: set[int] = set()
        for row, record in sorted(pairs, key=lambda pair: not words_agree(*pair)):
            if record["pk"] in self.matched or id(row) in moved or not _may_be_of(row, record):
                continue
            try:
                sha256, own = hash_of(row), stored.get(key_of(row))
            except UserError:
                continue
            if _has_image(record, sha256) and not (own and _has_image(own, sha256)):
                row.other_ids = [*row.other_ids, *([] if own else [row.external_id])]
                row.source, row.external_id = record["source__name"], record["external_id"]
                stored[key_of(row)] = record
                self.matched.add(record["pk"])
                moved.add(id(row))

    def _other_keys(self, row: Row) -> list[Key]:
        sources = (row.source, row.earlier_source if self._across_sources else "")
        return [(name.casefold(), each) for each in row.other_ids for name in sources if name]

    def find(self, rows: Sequence[tuple[Row, str]]) -> list[Stored | None]:
        """For each row and its image's hash, the record that fits best."""
        candidates, found = self._candidates(rows), []
        for row, sha256 in rows:
            free = [
                each
                for each in candidates[sha256]
                if each["pk"] not in self.matched
                and (self._across_sources or _is_in_its_source(row, each))
            ]
            best = max(free, key=lambda each: _fit(row, each), default=None)
            found.append(best if best and _fit(row, best) else None)
            if twin := found[-1]:
                self.matched.add(twin["pk"])
        return found

    def rename_sources(self, rows: Sequence[Row], hash_of: Callable[[Row], str]) -> None:
        """A folder or table is a known source, renamed, if that has most of its first rows."""
        named = [each for each in rows if each.source_guessed and self._across_sources]
        for name in {each.source for each in named} - self._asked:
            self._asked.add(name)
            first = [each for each in named if each.source == name][:_ROWS_ASKED]
            if known := self._known_source(name, first, hash_of):
                self.known_as[name] = known
        for row in named:
            row.source = self.known_as.get(row.source, row.source)

    def _known_source(self, name: str, rows: list[Row], hash_of: Callable[[Row], str]) -> str:
        sources = list(self._dataset.sources.all())
        if not sources or any(each.name.casefold() == name.casefold() for each in sources):
            return ""
        hashed = []
        for row in rows:
            with suppress(UserError):
                hashed.append((row, hash_of(row)))
        candidates, votes = self._candidates(hashed), Counter[str]()
        for row, sha256 in hashed:
            fitting = (each for each in candidates[sha256] if _fit(row, each) == _SAME_NAME)
            votes.update({each["source__name"] for each in fitting})
        # New rows would take the one mark off, and are no posts to be given the other.
        plain_ones = [each.name for each in sources if not each.is_public and not each.is_reddit]
        return next((each for each in plain_ones if votes[each] * 2 > len(hashed)), "")

    def _candidates(self, rows: Sequence[tuple[Row, str]]) -> dict[str, list[Stored]]:
        by_image: dict[str, list[Stored]] = defaultdict(list)
        rows = [each for each in rows if each[0].origin == Record.Origin.FILE]
        records = Record.objects.filter(
            image__dataset=self._dataset, image__sha256__in={sha256 for _, sha256 in rows}
        ).exclude(pk__gte=self._made.start, pk__lt=self._made.stop)
        if not any(row.named_after_file or row.source_guessed for row, _ in rows):
            records = records.filter(external_id__contains=".")
        questions = {row.question for row, _ in rows}
        if "" not in questions:
            places = [row.where for row, _ in rows if row.id_from_content or row.id_from_question]
            records = records.filter(Q(question__in=["", *questions]) | Q(provenance__in=places))
        for record in records.order_by("pk").values(*COLUMNS):
            by_image[record["image__sha256"]].append(record)
        return by_image


def words_agree(row: Row, record: Stored) -> bool:
    """Neither has a caption or a question that the other has otherwise."""
    pairs = ((row.caption, record["caption"]), (row.question, record["question"]))
    return all(not new or not old or plain(new) == plain(old) for new, old in pairs)


def _has_image(record: Stored, sha256: str) -> bool:
    return sha256 in (record["image__sha256"], record["image__stored_sha256"])


def _may_be_of(row: Row, record: Stored) -> bool:
    """A photograph that landed bare is left out, as it takes its row's id instead."""
    if row.external_id in record["other_ids"]:
        return True
    if is_image_name(record["external_id"]) and not record["caption"] and not record["question"]:
        return False
    return not record["other_ids"] and plain(record["question"]) in ("", plain(row.question))


def is_corrected_in_place(row: Row, record: Stored) -> bool:
    """A row with no id of its own is known by its picture and its place in its file."""
    is_of_a_file = row.id_from_content and row.source_guessed
    if row.id_from_question:
        is_of_a_file = bool(row.answers) and row.answers == record["answers"]
    return is_of_a_file and row.where == record["provenance"] and _is_in_its_source(row, record)


def _is_in_its_source(row: Row, record: Stored) -> bool:
    return bool(record["source__name"].casefold() == row.source.casefold())


def _fit(row: Row, record: Stored) -> int:
    authors = {author_hash(row.author), record["author_hash"]} - {""}
    if len(authors) > 1 or not words_agree(row, record):
        return _SAME_PLACE if is_corrected_in_place(row, record) else _NOT
    words = plain(row.caption), plain(row.question), row.private
    held = plain(record["caption"]), plain(record["question"]), record["private"]
    nothing = "", "", None
    # Its id says nothing for sure, or its source does not.
    if row.named_after_file or (row.source_guessed and not _is_in_its_source(row, record)):
        same_name = posixpath.basename(row.external_id) == posixpath.basename(record["external_id"])
        if same_name and row.private in (None, record["private"]):
            return _SAME_NAME
        if words == held and (row.named_after_file or words != nothing):
            return _SAME_WORDS
        if row.named_after_file and words == nothing and not row.labels and not row.author:
            return _BARE
    if not is_image_name(record["external_id"]):
        return _SAME_PLACE if is_corrected_in_place(row, record) else _NOT
    return _SAME_WORDS if words == held else _BARE if held == nothing else _NOT
