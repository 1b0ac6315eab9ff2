"""Work out what an erasure would remove. Nothing here writes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

from django.db.models import Q

from curation import identity
from curation.erasure.targets import Kind, Target
from curation.models import Dataset, Image, Record
from curation.rows import Refusal
from pairveil.errors import UserError

BATCH = 500
_SHA256 = re.compile(r"[0-9a-fA-F]{64}")
_POST_LINK = re.compile(r"(?:^t3_|(?:/comments|reddit\.com/gallery|//redd\.it)/)([a-z0-9]+)\b")
T = TypeVar("T")


@dataclass
class Selection:
    """Holds ids and keyed hashes only, so that a page may carry it to its confirmation."""

    record_ids: list[int] = field(default_factory=list)
    image_hashes: list[str] = field(default_factory=list)
    author_hashes: list[str] = field(default_factory=list)

    def all_record_ids(self, dataset: Dataset) -> list[int]:
        found: set[int] = set()
        for column, values in (
            ("pk", self.record_ids),
            ("image__sha256", self.image_hashes),
            ("author_hash", self.author_hashes),
        ):
            for batch in batches(list(values)):
                matching = dataset.records.filter(**{f"{column}__in": batch})
                found.update(matching.values_list("pk", flat=True))
        return sorted(found)


class Plan(NamedTuple):
    selection: Selection
    refused: list[Refusal]
    already_erased: int


class Preview(NamedTuple):
    records: int
    by_source: dict[str, int]
    images: int
    # Images that stay, because a record that is not erased has them too.
    shared_images: int
    # Other copies, resized or re-encoded, of the images that go.
    near_duplicates: list[str]


class _Known(NamedTuple):
    pk: int
    source: str
    image_sha256: str
    author_hash: str


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def plan(dataset: Dataset, targets: Iterable[Target]) -> Plan:
    """Raises UserError if a target is ambiguous. One that matches nothing is only refused."""
    finder = _Finder(dataset)
    refused, already_erased = [], 0
    for target in map(finder.qualified, targets):
        if finder.add(target):
            continue
        if finder.was_erased(target):
            already_erased += 1
        else:
            refused.append(Refusal(target.where, finder.why_not(target)))
    return Plan(finder.selection, refused, already_erased)


def preview(dataset: Dataset, selection: Selection) -> Preview:
    chosen = set(selection.all_record_ids(dataset))
    sources: Counter[str] = Counter()
    touched: dict[str, str] = {}
    kept: dict[str, str] = {}
    columns = ("pk", "source__name", "image__sha256", "image__duplicate_group")
    for pk, source, image, group in dataset.records.values_list(*columns).iterator():
        (touched if pk in chosen else kept)[image] = group
        if pk in chosen:
            sources[source] += 1
    going = touched.keys() - kept.keys()
    groups = {touched[image] for image in going} - {""}
    copies = sorted(image for image, group in kept.items() if group in groups)
    return Preview(len(chosen), dict(sources), len(going), len(touched) - len(going), copies)


class _Finder:
    """Reads the dataset's ids once, so that a long list costs no more queries than one id."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self.selection = Selection()
        self._sources = {name.casefold() for name in dataset.sources.values_list("name", flat=True)}
        self._by_id: dict[str, list[_Known]] = defaultdict(list)
        self._by_post: dict[str, list[_Known]] = defaultdict(list)
        self._authors: set[str] = set()
        rows = Record.objects.filter(dataset=dataset).values_list(
            "external_id", "post_id", "pk", "source__name", "image__sha256", "author_hash"
        )
        for external_id, post_id, pk, source, image, author in rows.iterator():
            known = _Known(pk, source, image, author)
            self._by_id[external_id].append(known)
            if post_id:
                self._by_post[post_id].append(known)
            self._authors.add(author)

    def qualified(self, target: Target) -> Target:
        """A release writes a record's id as SOURCE:ID, with both parts percent-encoded."""
        source, _, value = map(unquote, target.value.partition(":"))
        if value and source.casefold() in self._sources and target.value not in self._by_id:
            return target._replace(value=value, source=source)
        return target

    def add(self, target: Target) -> bool:
        """Select what the target names, and say whether any of it is here."""
        if target.kind == Kind.AUTHOR:
            return self._add_author(target)
        if target.kind == Kind.IMAGE:
            return self._add_image(target)
        records = self._records(target)
        if target.kind == Kind.AUTHOR_OF:
            authors = {each.author_hash for each in records} - {""}
            self.selection.author_hashes += authors
            return bool(authors) if records else self._add_author(target)
        self.selection.record_ids += [each.pk for each in records]
        return bool(records)

    def was_erased(self, target: Target) -> bool:
        sources = [target.source] if target.source else self._sources
        digests = {
            *(identity.record_tombstone(source, target.value) for source in sources),
            identity.post_tombstone(_post_id(target.value)),
            identity.image_tombstone(target.value.lower()),
        }
        if target.kind == Kind.AUTHOR:
            digests = {identity.author_tombstone(identity.author_hash(target.value))}
        # The image or author of an erased record can no longer be found through it.
        elif target.kind != Kind.RECORD:
            digests = {identity.image_tombstone(target.value.lower())}
        return not digests.isdisjoint(self._tombstones)

    def why_not(self, target: Target) -> str:
        if target.kind == Kind.AUTHOR and target.value in self._by_id:
            return "This is a source id. To erase its author, run `erase SOURCE_ID --author`."
        if target.kind == Kind.AUTHOR:
            return "No record is by this author. Check the spelling; imports will leave them out."
        if target.kind == Kind.AUTHOR_OF and self._records(target):
            return "This record's author is not known."
        if target.kind == Kind.IMAGE:
            return "No image has this SHA-256, and no record has it as its source id."
        place = target.source or f"the dataset {self._dataset.name}"
        return f"No record in {place} has this source id."

    @cached_property
    def _tombstones(self) -> set[str]:
        return set(self._dataset.tombstones.values_list("digest", flat=True))

    def _records(self, target: Target) -> list[_Known]:
        source = target.source.casefold()
        if source and source not in self._sources:
            known = ", ".join(self._dataset.sources.values_list("name", flat=True)) or "none"
            raise UserError(f"There is no source {target.source} (the sources: {known}).")
        post_id = _post_id(target.value)
        whole_post = self._by_post.get(post_id, [])
        named = self._by_id.get(target.value) or self._by_id.get(post_id, [])
        found = [each for each in named + whole_post if source in ("", each.source.casefold())]
        if len(sources := sorted({each.source for each in found})) > 1:
            raise UserError(
                f"{target.value} is in {' and in '.join(sources)}. Say which source you mean "
                "(--source NAME). Nothing was erased.",
                field="source",
                code="ambiguous",
            )
        return found

    def _add_author(self, target: Target) -> bool:
        hashed = identity.author_hash(target.value)
        if not hashed:
            raise UserError(f"{target.where}: a deleted account has no name. Erase by source id.")
        if target.kind == Kind.AUTHOR or hashed in self._authors:
            self.selection.author_hashes.append(hashed)
        return hashed in self._authors

    def _add_image(self, target: Target) -> bool:
        hashes = {each.image_sha256 for each in self._records(target)}
        if _SHA256.fullmatch(target.value):
            hashes.add(target.value.lower())
        images = Image.objects.filter(dataset=self._dataset)
        named = images.filter(Q(sha256__in=hashes) | Q(stored_sha256__in=hashes))
        # Files that differ only in their metadata are one picture.
        same = images.filter(stored_sha256__in=named.values("stored_sha256"))
        found = list(same.values_list("sha256", flat=True))
        self.selection.image_hashes += found
        return bool(found)


def _post_id(value: str) -> str:
    """Requests to withdraw a post come as links."""
    link = _POST_LINK.search(value)
    return link[1] if link else value
