"""Turn rows of the database into the lines of an internal release."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from django.db.models import TextField
from django.db.models.functions import Cast
from pydantic_core import from_json

from annotations.models import Label
from annotations.rules import paper_entry
from curation.models import Dataset, Record
from exports.releases.options import Options
from exports.releases.writing.bundle import IMAGES
from exports.releases.writing.records import Line, label_keys
from modeling.schema.labels import UNCERTAIN

BATCH = 900
# The address of a post on someone's own profile spells out their name.
_ON_A_PROFILE = re.compile(r"(^|/)(u|user)/|(^|/r/)u_", re.IGNORECASE)
_COLUMNS = (
    *("pk", "external_id", "caption", "body", "has_author", "post_id", "subreddit"),
    *("permalink", "question", "private_side", "source__name", "source__is_reddit"),
    *("image__sha256", "image__stored_sha256", "image__extension", "review__question"),
)
# JSON columns are read as text, which `from_json` parses several times as fast as Django does.
_JSON_COLUMNS = {
    "comments_json": Cast("comments", TextField()),
    "answers_json": Cast("answers", TextField()),
    "reviewed_answers_json": Cast("review__answers", TextField()),
    "metadata_json": Cast("metadata", TextField()),
    "unassessed_json": Cast("review__unassessed", TextField()),
}


class Read(NamedTuple):
    # It has no id, group or private/public label yet.
    line: Line
    image_checksum: str


def read_lines(dataset: Dataset, pks: Sequence[int], options: Options) -> Iterator[Read]:
    """One for each primary key, in their order."""
    for start in range(0, len(pks), BATCH):
        batch = pks[start : start + BATCH]
        records = Record.objects.filter(pk__in=batch).values(*_COLUMNS, **_JSON_COLUMNS)
        rows = {row["pk"]: row for row in records}
        entries = _entries(batch, options, dataset)
        for pk in batch:
            row = rows[pk]
            keys = label_keys(
                entries[pk], dataset.scheme, from_json(row["unassessed_json"] or "[]")
            )
            yield Read(_line(row) | keys, row["image__stored_sha256"])


def _line(row: dict[str, Any]) -> Line:
    reviewed = row["review__question"] is not None
    question = row["review__question" if reviewed else "question"]
    answers = from_json(row["reviewed_answers_json" if reviewed else "answers_json"])
    metadata = from_json(row["metadata_json"])
    names_author = _ON_A_PROFILE.search(row["permalink"]) or _ON_A_PROFILE.search(row["subreddit"])
    return {
        "datapoint": {
            "image_id": row["external_id"],
            "image_url": f"{IMAGES}{row['image__sha256']}.{row['image__extension']}",
            "image_sha256": row["image__sha256"],
            "source": row["source__name"],
            "is_reddit": row["source__is_reddit"],
            "has_author": row["has_author"],
            "caption": row["caption"],
            "body": row["body"],
            "comments": from_json(row["comments_json"]),
            "post_id": row["post_id"],
            "subreddit": "" if names_author else row["subreddit"],
            "permalink": "" if names_author else row["permalink"],
            **({"metadata": metadata} if metadata else {}),
        },
        "utility_gh": {"question": question, "answers": answers},
        "reviewed": reviewed,
        "private_side": row["private_side"],
    }


def _entries(pks: Sequence[int], options: Options, dataset: Dataset) -> dict[int, dict[str, Any]]:
    scheme, scale = dataset.scheme, dataset.income_scale
    # The scheme may have lost an attribute since the export was asked for.
    names = [name for name in options.attributes or scheme if name in scheme]
    labels = Label.objects.filter(
        record_id__in=pks, attribute__in=names, retired=False, certainty__gte=options.min_certainty
    )
    if not options.inherited:
        labels = labels.filter(inherited=False)
    entries: dict[int, dict[str, Any]] = defaultdict(dict)
    as_text = Cast("data", TextField())
    rows = labels.values_list("record_id", "attribute", as_text, "inherited", "awaits_correction")
    for pk, attribute, text, inherited, awaits_correction in rows:
        data = from_json(text)
        data["inherited"] = inherited
        if awaits_correction:
            data |= {"state": UNCERTAIN, "awaits_correction": True}
        entries[pk][attribute] = paper_entry(attribute, data, scale=scale, scheme=scheme)
    return entries
