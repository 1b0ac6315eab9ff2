"""Bring stored records up to date with their rows. What a row leaves blank is never blanked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from curation import identity
from curation.hooks import Mend, on_mend
from curation.images.duplicates import rename_groups
from curation.importing import writing
from curation.importing.renamed import is_corrected_in_place
from curation.importing.screening import Tombstones, storable_metadata
from curation.models import Dataset, Image, Record
from curation.rows import Row
from curation.sources.image_finder import is_image_name
from pairveil.core.errors import UserError

REVIEWED = "is reviewed"
FROM_REDDIT = "is a post, from which its author may have deleted things since the file was made"
RELEASED = "has a private/public label, with which a release may hold it"

# A record's column, the row's field for it, and what people call it.
FIELDS = (
    ("caption", "caption", "caption"),
    ("body", "body", "body"),
    ("comments", "comments", "comments"),
    ("question", "question", "question"),
    ("answers", "answers", "answers"),
    ("post_id", "post_id", "post"),
    ("subreddit", "subreddit", "subreddit"),
    ("permalink", "permalink", "permalink"),
    ("private", "private", "privacy"),
    ("private_side", "private_side", "split"),
    ("imported_group", "group", "group"),
)
# What labels quote.
TEXTS = frozenset(("caption", "body", "comments"))
# A release works these out, so its own lines add nothing to the records that they came from.
_DERIVED = frozenset(("private", "private_side", "imported_group"))
_BLANK: tuple[Any, ...] = (None, "", [], {})


def plan(mend: Mend) -> None:
    """Work out what changes and what is kept. Raises UserError for a row of another record."""
    row, stored = mend.new.row, mend.stored
    is_post = (row.origin, stored["origin"]) != (Record.Origin.FILE, Record.Origin.FILE)
    for column, field, called in FIELDS:
        value = getattr(row, field)
        if value == stored[column] or value in _BLANK:
            continue
        held = (mend.review or {}).get(column) or stored[column]
        if value == held or (row.image_sha256 and column in _DERIVED):
            continue
        # A recheck asks Reddit about the post and the comments that were first read.
        if is_post and (column in TEXTS or (column == "post_id" and held)):
            mend.kept[called] = FROM_REDDIT
        elif column == "answers" and "question" in mend.kept:
            mend.kept[called] = REVIEWED
        else:
            _offer(mend, called, held, **{column: value})
    _plan_author(mend)
    _plan_metadata(mend)
    _plan_image(mend)
    _plan_name(mend)
    _plan_other_ids(mend)
    # A file that shows a record to be from Reddit is reason enough for the safeguards.
    mend.marks_source = row.is_reddit and not stored["source__is_reddit"]


def _offer(mend: Mend, called: str, held: Any, **columns: Any) -> None:
    if mend.review is not None and held not in _BLANK:
        mend.kept[called] = REVIEWED
    else:
        mend.changes |= columns


def _plan_author(mend: Mend) -> None:
    row, held = mend.new.row, mend.stored["author_hash"]
    hashed = identity.author_hash(row.author) if row.author else ""
    if hashed and hashed != held and held not in identity.author_hashes(row.author):
        _offer(mend, "author", held, author_hash=hashed)
    if (hashed or row.has_author) and not mend.stored["has_author"]:
        mend.changes["has_author"] = True


def _plan_metadata(mend: Mend) -> None:
    held, changed = mend.stored["metadata"], {}
    for key, value in mend.new.row.metadata.items():
        if value not in _BLANK and value != held.get(key):
            if mend.review is not None and held.get(key) not in _BLANK:
                mend.kept["metadata"] = REVIEWED
            else:
                changed[key] = value
    if changed:
        mend.changes["metadata"] = storable_metadata(held | changed)


def _plan_image(mend: Mend) -> None:
    """Only the same words tell a corrected picture from another record that has the same id."""
    row, stored, hashes = mend.new.row, mend.stored, mend.new.image_hashes
    if not hashes or stored["image__stored_sha256"] in hashes:
        return
    words = row.caption, row.question, row.answers
    if not any(words) or words != (stored["caption"], stored["question"], stored["answers"]):
        mends = "Rename the file" if row.named_after_file else "Give the row another id"
        raise UserError(
            f"The source {row.source} already has another picture of this "
            f"{'name' if row.named_after_file else 'id'}. "
            f"{mends}, or import it under another source's name."
        )
    if why := _why_fixed(mend):
        mend.kept["image"] = why
    else:
        mend.has_new_image = True


def _plan_name(mend: Mend) -> None:
    """A photograph that landed under its file's name takes the id that its row gives it."""
    row, stored = mend.new.row, mend.stored
    old_id = stored["external_id"]
    if row.external_id == old_id or (row.named_after_file and is_image_name(row.external_id)):
        return
    if not is_image_name(old_id) and not is_corrected_in_place(row, stored):
        mend.kept["id"] = "has the same picture and words"
    elif why := _why_fixed(mend):
        mend.kept["id"] = why
    elif stored["source__is_reddit"] and not row.is_reddit:
        mend.kept["id"] = "is among Reddit's posts"
    else:
        mend.changes["external_id"] = row.external_id


def _plan_other_ids(mend: Mend) -> None:
    row, stored = mend.new.row, mend.stored
    ids = {stored["external_id"], row.external_id, *stored["other_ids"], *row.other_ids}
    ids.remove(mend.changes.get("external_id", stored["external_id"]))
    if ids != set(stored["other_ids"]):
        mend.changes["other_ids"] = sorted(ids)


def _why_fixed(mend: Mend) -> str:
    """An erasure finds a record in a release by its id and its image."""
    if mend.review is not None:
        return REVIEWED
    return "" if mend.stored["private"] is None else RELEASED


def brings_back_erased(mend: Mend, tombstones: Tombstones) -> bool:
    """Whether the record would come to hold words that were erased with its picture."""
    if not mend.has_new_image and mend.changes.keys().isdisjoint({*TEXTS, "question"}):
        return False
    after = mend.stored | mend.changes
    row = replace(mend.new.row, caption=after["caption"], question=after["question"])
    hashes = mend.new.image_hashes or {after["image__sha256"], after["image__stored_sha256"]}
    return tombstones.match(row, hashes)


def reasons(mend: Mend) -> Iterator[str]:
    """Why parts of the row were not used."""
    stored = mend.stored
    for why in dict.fromkeys(mend.kept.values()):
        *first, last = (called for called, each in mend.kept.items() if each == why)
        kept = f"{', '.join(first)} and {last}" if first else last
        yield (
            f"The record {stored['external_id']} of {stored['source__name']} {why}, "
            f"so this row does not change its {kept}."
        )


def save(dataset: Dataset, mends: Sequence[Mend], images: dict[str, int]) -> None:
    sources = writing.sources_for(dataset, [_in_its_source(each) for each in mends])
    for mend in mends:
        if "external_id" in mend.changes:
            mend.changes["source_id"] = sources[mend.new.row.source.casefold()].pk
        if mend.has_new_image:
            mend.changes["image_id"] = images[mend.new.image.sha256]
        if mend.changes:
            Record.objects.filter(pk=mend.stored["pk"]).update(**mend.changes)
    for handler in on_mend:
        handler(dataset, mends)


def _in_its_source(mend: Mend) -> Row:
    """The row, with the name of the source in which its record will be."""
    row = mend.new.row
    return (
        row if "external_id" in mend.changes else replace(row, source=mend.stored["source__name"])
    )


def drop_replaced_images(dataset: Dataset, mends: Sequence[Mend]) -> list[Image]:
    """Delete the rows of those that no record has any more. Their files are left to the caller."""
    replaced = [each.stored["image__sha256"] for each in mends if each.has_new_image]
    unowned = list(dataset.images.filter(sha256__in=replaced, records=None))
    if unowned:
        Image.objects.filter(pk__in=[each.pk for each in unowned]).delete()
        rename_groups(dataset, {each.duplicate_group for each in unowned})
    return unowned
