"""The TGAP paper's record format, which is also that of a release's dataset.jsonl."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

from curation.rows import Refusal, Row, Unused
from curation.sources import metadata
from curation.sources.folders import READ_ERRORS, File
from curation.sources.formats.base import Context, Format, Items, Rows, row_by_row
from curation.sources.items import Fields, Item
from curation.sources.limits import FREE_BYTES
from curation.sources.privacy import read_split
from modeling.release import FORMAT_VERSION, MANIFEST, RECORDS
from modeling.tables import field_name
from pairveil.core.errors import UserError

REDDIT, UNNAMED_SOURCE = "Reddit", "Imported"
_MOST_KEYS_LISTED = 1000
_POST_IN_PERMALINK = re.compile(r"/comments/([A-Za-z0-9]+)(?:/|$)")
_SHA256 = re.compile(r"[0-9a-f]{64}")
# The keys of a datapoint that are not its metadata, as `field_name` writes them.
_KNOWN = {
    *("imageid", "imageurl", "imagesha256", "source", "isreddit", "hasauthor", "author", "body"),
    *("caption", "rawcaption", "comments", "subreddit", "permalink", "postid", "metadata"),
}


def _read(items: Items, context: Context) -> Rows:
    _check_release(context.file)
    return _screened(_last_passes(items, context), context.file)


def _last_passes(items: Items, context: Context) -> Rows:
    """VIP's labelling tool adds a line each time that a labeller has read more about a post."""
    last: dict[bytes, str] = {}
    read = row_by_row(_row)
    for item in items:
        if post := _labelled_post(item):
            last = last or {_labelled_post(each): each.where for each in context.again()}
            if (later := last.get(post, item.where)) != item.where:
                yield Unused(item.where, f"Its post is labelled again, and that counts: {later}.")
                continue
        yield from read(iter([item]), context)


def _labelled_post(item: Item | Refusal) -> bytes:
    """Blank, unless the line says who labelled it and for how long, as that tool's do."""
    if isinstance(item, Refusal) or not (item.fields.has("user") and item.fields.has("time")):
        return b""
    said = [item.fields.get(key) for key in ("datapoint", "utility_gh")]
    return hashlib.sha256(ascii(said).encode()).digest()


def _screened(rows: Rows, file: File) -> Rows:
    """Without the metadata that names a person, which erasure could not find."""
    left_out: dict[str, str] = {}
    for row in rows:
        if isinstance(row, Row) and row.metadata:
            row.metadata, reasons = metadata.kept(row.metadata, row.author)
            left_out |= reasons if len(left_out) < _MOST_KEYS_LISTED else {}
        yield row
    for key, reason in left_out.items():
        yield Unused(f"{file.name}, datapoint.{key}", reason)


def _check_release(file: File) -> None:
    if file.base_name != RECORDS or not (manifest := file.beside(MANIFEST)).exists():
        return
    try:
        with manifest.open() as opened:
            version = int(json.loads(opened.read(FREE_BYTES))["format_version"])
    except (*READ_ERRORS, ValueError, KeyError, TypeError, RecursionError, OverflowError):
        return  # some other tool's manifest
    if version > FORMAT_VERSION:
        raise UserError(
            f"The release has format {version}, and this Pairveil reads up to {FORMAT_VERSION}. "
            "Upgrade Pairveil."
        )


def _row(item: Item, context: Context) -> Row:
    record, datapoint = item.fields, item.fields.inner("datapoint")
    if not record.has("datapoint"):
        raise UserError("The row has no datapoint, which holds its image_id and image_url.")
    if not datapoint.get("image_url") and datapoint.get("image_sha256"):
        raise UserError("The release has no image for it. Import one that was made with images.")
    is_reddit = _is_reddit(datapoint)
    source = datapoint.text("source").strip() or (REDDIT if is_reddit else UNNAMED_SOURCE)
    row = context.row(item, source, datapoint.id("image_id"), datapoint.required("image_url"))
    row.is_reddit = is_reddit
    _add_post(row, datapoint)
    row.metadata = _metadata(datapoint)
    utility = record.inner("utility_gh")
    row.question, row.answers = utility.text("question"), utility.texts("answers", "answer")
    if record.get("label") and record.flag("reviewed") is not False:
        row.labels = _labels(record.inner("label"))
        row.unassessed = record.texts("unassessed")
    row.private, row.private_side = record.flag("private"), read_split(record.text("private_side"))
    row.group, row.image_sha256 = record.text("group"), datapoint.text("image_sha256")
    if row.image_sha256 and not _SHA256.fullmatch(row.image_sha256):
        raise UserError("image_sha256 must be 64 hexadecimal digits. Mend or remove it.")
    return row


def _is_reddit(datapoint: Fields) -> bool:
    return bool(
        datapoint.flag("is_reddit")
        or datapoint.text("subreddit").strip()
        or "reddit" in datapoint.text("source").lower()
        or re.search(r"^/r/|reddit\.com/", datapoint.text("permalink"))
    )


def _add_post(row: Row, datapoint: Fields) -> None:
    row.caption = datapoint.text("caption", "raw_caption")
    row.body, row.comments = datapoint.text("body"), datapoint.texts("comments")
    row.author, row.subreddit = datapoint.text("author"), datapoint.text("subreddit")
    row.permalink, row.post_id = datapoint.text("permalink"), datapoint.text("post_id")
    stated = datapoint.flag("has_author")
    row.has_author = row.is_reddit or bool(row.author) if stated is None else stated
    if row.is_reddit and not row.post_id:
        linked = _POST_IN_PERMALINK.search(row.permalink)
        row.post_id = linked[1] if linked else row.external_id


def _labels(label: Fields) -> dict[str, Mapping[str, Any]]:
    """Every entry, by the name that it has in the file. The rules match them to the scheme."""
    others = label.inner("others")
    entries = {name: label.get(name) for name in label.names if field_name(name) != "others"}
    for name in others.names:
        entries[f"others.{name}"] = others.get(name)
    return entries


def _metadata(datapoint: Fields) -> dict[str, Any]:
    unknown = (name for name in datapoint.names if field_name(name) not in _KNOWN)
    given = datapoint.get("metadata") or {}
    own = given if isinstance(given, dict) else {"metadata": given}
    return {name: datapoint.get(name) for name in unknown} | own


FORMAT = Format(
    "paper",
    "The paper's records, or a release",
    "datapoint",
    lambda fields: fields.has("datapoint"),
    _read,
)
