"""Join the rows that describe one record, and part those that ask several things of one image."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from curation.identity import plain
from curation.rows import Refusal, Row
from curation.sources.formats.base import Rows

# What is true of the image, whichever of its rows says it, and what a message calls that.
_OF_THE_IMAGE = {
    "author": "author",
    "group": "group",
    "private": "privacy",
    "private_side": "split",
}


def merged(read: Callable[[], Rows]) -> Rows:
    """Reads twice, and keeps the rows' text in a temporary file between."""
    with closing(sqlite3.connect("")) as index:
        index.execute("CREATE TABLE rows (key TEXT, row TEXT)")
        written = ((_key(each), _written(each)) for each in read() if isinstance(each, Row))
        index.executemany("INSERT INTO rows VALUES (?, ?)", written)
        index.execute("CREATE INDEX by_key ON rows (key)")
        for row in read():
            if not isinstance(row, Row):
                yield row
                continue
            key = [_key(row)]
            found = index.execute("SELECT row FROM rows WHERE key = ? ORDER BY rowid", key)
            if len(same := found.fetchall()) == 1:
                yield row
            elif same:
                index.execute("DELETE FROM rows WHERE key = ?", key)
                yield from _records([replace(row, **json.loads(each)) for (each,) in same])


def _key(row: Row) -> str:
    return ascii((row.source.casefold(), row.external_id, row.image_key))


def _written(row: Row) -> str:
    fields = ("where", "caption", "question", "answers", "labels", "unassessed", "metadata")
    return json.dumps({name: getattr(row, name) for name in (*fields, *_OF_THE_IMAGE)}, default=str)


def _records(rows: list[Row]) -> Iterator[Row | Refusal]:
    """The rows have the same id and image."""
    shared: dict[str, Any] = {}
    labels: dict[str, Any] = {}
    by_question: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        said = {name: x for name in _OF_THE_IMAGE if (x := getattr(row, name)) not in ("", None)}
        differing = [_OF_THE_IMAGE[x] for x in said if shared.get(x, said[x]) != said[x]]
        differing += [x for x, label in (row.labels or {}).items() if labels.get(x, label) != label]
        if differing:
            reason = f"An earlier row gives this image another {differing[0]}. Make them agree."
            yield Refusal(row.where, reason)
        else:
            shared, labels = shared | said, labels | dict(row.labels or {})
            by_question[plain(row.question)].append(row)
    unassessed = dict.fromkeys(name for row in rows for name in row.unassessed)
    everything = _captions([row for each in by_question.values() for row in each])
    general = by_question.pop("", []) if len(by_question) > 1 else []
    common = [replace(general[0], **_joined(general))] if general else []
    for question, own in by_question.items():
        record = replace(own[0], **shared, **_joined(own + common), labels=labels or None)
        record.unassessed = [x for x in unassessed if x not in labels]
        record.caption = record.caption or everything
        if len(by_question) > 1:
            # By its question, not its place, so that sorting the table changes no id.
            digest = hashlib.sha256(ascii(question).encode()).hexdigest()
            record.other_ids, record.id_from_question = (
                [record.external_id, *record.other_ids],
                True,
            )
            record.external_id, record.named_after_file = f"{record.external_id}#{digest[:8]}", True
        yield record


def _captions(rows: list[Row]) -> str:
    return "\n".join(dict.fromkeys(row.caption for row in rows if row.caption))


def _joined(rows: list[Row]) -> dict[str, Any]:
    """Where the rows' metadata differs, it becomes a list."""
    values: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in rows:
        for name, value in row.metadata.items():
            values[name].setdefault(str(value), value)
    answers = dict.fromkeys(tuple(row.answers) for row in rows)
    listed = {name: list(each.values()) for name, each in values.items()}
    return {
        "caption": _captions(rows),
        "answers": [answer for each in answers for answer in each],
        "metadata": {name: each if each[1:] else each[0] for name, each in listed.items()},
    }
