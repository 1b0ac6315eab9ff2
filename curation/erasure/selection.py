"""Work out what an erasure would remove. Nothing here writes."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

from django.db.models import Q

from curation import identity
from curation.erasure.targets import Kind, Target
from curation.models import Dataset, Image
from curation.reddit import links
from pairveil.core.errors import UserError

BATCH = 500
_SHA256 = re.compile(r"[0-9a-fA-F]{64}")
# pandas writes 101 as 101.0 where its column has a gap.
_WHOLE_NUMBER = re.compile(r"\d+\.0")
_SHARED_LINK = (
    "Only Reddit knows where a link from its Share button leads. Open it, and give the address "
    "that the browser then shows."
)
T = TypeVar("T")


@dataclass
class Selection:
    """Holds ids and keyed hashes only, so that a page may carry it to its confirmation."""

    record_ids: list[int] = field(default_factory=list)
    image_hashes: list[str] = field(default_factory=list)
    author_hashes: list[str] = field(default_factory=list)
    # Of the posts that links name and no record has, so that no later crawl stores them.
    post_tombstones: list[str] = field(default_factory=list)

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


class Preview(NamedTuple):
    """What an erasure would do. The command and the API give these fields as they are."""

    records: int
    by_source: dict[str, int]
    images: int
    # Images that stay, because a record that is not erased has them too.
    shared_images: int
    # Other copies, resized or re-encoded, of the images that go.
    near_duplicates: list[str]
    already_erased: int
    # `where` and `reason` of each target that matches nothing.
    refused: list[dict[str, str]]


class _Record(NamedTuple):
    pk: int
    external_id: str
    post_id: str
    source: str
    image_sha256: str
    group: str
    author_hash: str


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def plan(dataset: Dataset, targets: Iterable[Target]) -> tuple[Selection, Preview]:
    """Raises UserError if a target is ambiguous. One that matches nothing is only refused."""
    resolver = _Resolver(dataset)
    refused, already_erased = [], 0
    for target in map(resolver.qualified, map(resolver.id_or_author, targets)):
        if resolver.add(target):
            continue
        if resolver.was_erased(target):
            already_erased += 1
        else:
            refused.append({"where": target.where, "reason": resolver.why_not(target)})
    chosen = set(resolver.selection.all_record_ids(dataset))
    by_source = Counter(each.source for each in resolver.records if each.pk in chosen)
    touched = {each.image_sha256: each.group for each in resolver.records if each.pk in chosen}
    kept = {each.image_sha256: each.group for each in resolver.records if each.pk not in chosen}
    going = touched.keys() - kept.keys()
    groups = {touched[image] for image in going} - {""}
    copies = sorted(image for image, group in kept.items() if group in groups)
    shared = len(touched) - len(going)
    return resolver.selection, Preview(
        len(chosen), dict(by_source), len(going), shared, copies, already_erased, refused
    )


class _Resolver:
    """Reads the dataset's ids once, so that a long list costs no more queries than one id."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self.selection = Selection()
        self._sources = {
            _folded(name): name for name in dataset.sources.values_list("name", flat=True)
        }
        self._by_id: dict[str, list[_Record]] = defaultdict(list)
        self._by_post: dict[str, list[_Record]] = defaultdict(list)
        rows = dataset.records.values_list(
            *("pk", "external_id", "post_id", "source__name"),
            *("image__sha256", "image__duplicate_group", "author_hash"),
        )
        self.records = list(map(_Record._make, rows.iterator()))
        self._authors = {each.author_hash for each in self.records}
        other_ids = dict(dataset.records.exclude(other_ids=[]).values_list("pk", "other_ids"))
        self._by_other_id: dict[str, list[_Record]] = defaultdict(list)
        for each in self.records:
            self._by_id[_composed(each.external_id)].append(each)
            for other in other_ids.get(each.pk, ()):
                self._by_other_id[_composed(other)].append(each)
            if each.post_id:
                self._by_post[each.post_id].append(each)

    def id_or_author(self, target: Target) -> Target:
        """A source id such as user/7 reads as a profile too."""
        as_id = target._replace(kind=Kind.RECORD, value=target.written)
        if not target.written or not (records := self._records(as_id)):
            return target
        if not target.source and not identity.author_hashes(target.value).isdisjoint(self._authors):
            raise _ambiguous(f"{target.where} is an author, and an id in {records[0].source}.")
        return as_id

    def qualified(self, target: Target) -> Target:
        """A release writes a record's id as SOURCE:ID, with both parts percent-encoded."""
        source, _, value = map(unquote, target.value.partition(":"))
        if not value or _folded(source) not in self._sources or target.kind == Kind.AUTHOR:
            return target
        in_source = target._replace(value=value, source=source)
        if not (literal := self._records(target)):
            return in_source
        if not target.source and self._records(in_source):
            raise _ambiguous(
                f"{target.where} is an id in {literal[0].source}, and one in {source}."
            )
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
        if not records and (post_id := self._absent_post(target)):
            self.selection.post_tombstones.append(identity.post_tombstone(post_id))
        return bool(records)

    def was_erased(self, target: Target) -> bool:
        if target.kind == Kind.AUTHOR:
            digests = set(map(identity.author_tombstone, identity.author_hashes(target.value)))
        else:
            digests = {identity.image_tombstone(target.value.lower())}
        # The image or author of an erased record can no longer be found through it.
        if target.kind == Kind.RECORD:
            ids = identity.spellings(_post_id(target.value) or target.value)
            ids |= {each[:-2] for each in ids if _WHOLE_NUMBER.fullmatch(each)}
            digests.update(map(identity.post_tombstone, ids))
            for folded, source in self._sources.items():
                if _folded(target.source) in ("", folded):
                    digests.update(identity.record_tombstone(source, each) for each in ids)
        return not digests.isdisjoint(self._tombstones)

    def why_not(self, target: Target) -> str:
        if links.is_shared(target.value):
            return _SHARED_LINK
        if target.kind == Kind.AUTHOR and self._names_a_record(target):
            return "This names a record, not an author. Erase by that record's author instead."
        if target.kind == Kind.AUTHOR:
            return "No record is by this author. Check the spelling; imports will leave them out."
        if target.kind == Kind.AUTHOR_OF and self._records(target):
            return "This record's author is not known."
        if target.kind == Kind.IMAGE:
            return "No image has this SHA-256, and no record has it as its source id."
        if self._absent_post(target):
            return "No record is of this post. Crawls and imports will leave it out."
        place = target.source or f"the dataset {self._dataset.name}"
        return f"No record in {place} has this source id."

    @cached_property
    def _tombstones(self) -> set[str]:
        return set(self._dataset.tombstones.values_list("digest", flat=True))

    def _records(self, target: Target) -> list[_Record]:
        source = _folded(target.source)
        if source and source not in self._sources:
            known = ", ".join(self._sources.values()) or "none"
            raise UserError(f"There is no source {target.source} (the sources: {known}).")
        post_id = _post_id(target.value)
        named = self._named(target.value)
        # A link to the post 123456 does not mean another dataset's record of that number.
        if not named and not post_id.isdigit():
            named = self._named(post_id or links.visible(target.value))
        whole_post = self._by_post.get(post_id or links.visible(target.value), [])
        found = [each for each in named + whole_post if source in ("", _folded(each.source))]
        if len(sources := sorted({each.source for each in found})) > 1:
            raise _ambiguous(f"{post_id or target.value} is in {' and in '.join(sources)}.")
        # Two files whose names differ only in their Unicode form are two records.
        exact = [each for each in found if each.external_id == target.value]
        return exact if exact and not whole_post else found

    def _named(self, value: str) -> list[_Record]:
        """Where a record had this very id, a list that is run again takes no other in its place."""
        others = [
            each
            for each in self._by_other_id.get(_composed(value), ())
            if identity.record_tombstone(each.source, value) not in self._tombstones
        ]
        named = self._by_id.get(_composed(value), []) + others
        return self._named(value[:-2]) if not named and _WHOLE_NUMBER.fullmatch(value) else named

    def _absent_post(self, target: Target) -> str:
        post_id = _post_id(target.value) if target.kind == Kind.RECORD else ""
        return "" if post_id in self._by_post else post_id

    def _names_a_record(self, target: Target) -> bool:
        return bool(_post_id(target.value)) or _composed(target.value) in self._by_id

    def _add_author(self, target: Target) -> bool:
        if links.is_shared(target.value) or _post_id(target.value):
            return False
        name = links.visible(target.value)
        hashes = identity.author_hashes(name) | identity.author_hashes(target.value)
        # People write @NAME from habit, but in a table of captions that may be the name itself.
        if name.startswith("@") and hashes.isdisjoint(self._authors):
            hashes |= identity.author_hashes(name[1:])
        if not hashes:
            raise UserError(f"{target.where}: a deleted account has no name. Erase by source id.")
        is_here = not hashes.isdisjoint(self._authors)
        if target.kind == Kind.AUTHOR or is_here:
            self.selection.author_hashes += sorted(hashes)
        return is_here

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


def _ambiguous(why: str) -> UserError:
    message = f"{why} Nothing was erased. Say which source you mean."
    return UserError(message, field="source", code="ambiguous", flag="--source")


def _post_id(value: str) -> str:
    """Requests to withdraw a post come as links. Reddit's ids are in lower case."""
    return links.post_id(value).lower()


def _composed(text: str) -> str:
    """macOS stores an accent as a character of its own, and a keyboard types it as one."""
    return unicodedata.normalize("NFC", text)


def _folded(source: str) -> str:
    return _composed(source).casefold()
