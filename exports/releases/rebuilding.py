"""Join a public release to the records that a dataset holds. Nothing is substituted."""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from django.db.models import Q

from curation.datasets import NAME
from curation.models import Dataset
from exports.models import Release
from exports.releases import services, store
from exports.releases.freezing import require_images
from exports.releases.internal_lines import read_lines
from exports.releases.manifest import describe, describe_scheme
from exports.releases.options import PUBLIC, Options
from exports.releases.verification import read_splits, verify
from exports.releases.writing.bundle import Draft
from exports.releases.writing.public import RECORD_FIELDS
from exports.releases.writing.records import Line, encode, entries_of, label_keys
from modeling import release as reader
from modeling.schema.income.bands import INCOME_CLASSES
from pairveil.core.database import snapshot
from pairveil.core.errors import UserError
from pairveil.core.jobs.attempt import Report


class Missing(NamedTuple):
    id: str
    source: str
    image_sha256: str
    question: str
    reason: str


class Join(NamedTuple):
    # The primary key of the record that is held for each id.
    found: dict[str, int]
    missing: list[Missing]


class _LocalRecord(NamedTuple):
    pk: int
    source_id: str
    questions: tuple[str | None, ...]
    is_post: bool


def open_public(folder: Path, report: Report) -> reader.Release:
    public = reader.Release(folder)
    if public.manifest.get("profile") != PUBLIC:
        raise UserError(
            f"{folder} is not a public release, so there is nothing to rebuild. To bring its "
            f"records in, run `pairveil import {folder / reader.RECORDS} --reviewed`."
        )
    if verify(public, report) or str(public.manifest.get("income_scale")) not in INCOME_CLASSES:
        raise UserError(f"{folder} is damaged. Run `pairveil verify` on it, or get it again.")
    return public


def join(dataset: Dataset, public: reader.Release) -> Join:
    """A record is the one with the same image and question. For a post, the image is enough."""
    held, found = _held_by_image(dataset), {}
    # Every exact match is made before any record is taken by its image alone.
    for matches in (_has_same_id, _has_same_question, _is_same_post):
        for line in _lines(public):
            candidates = held.get(line["datapoint"]["image_sha256"], [])
            match = next((each for each in candidates if matches(each, line)), None)
            if match and line["id"] not in found:
                found[line["id"]] = match.pk
                candidates.remove(match)
    missing = [_missing(line, held) for line in _lines(public) if line["id"] not in found]
    return Join(found, missing)


def rebuild(dataset: Dataset, public: reader.Release, images: bool, report: Report) -> Release:
    """Store an internal release: the public labels and splits, with this site's records."""
    options = Options(images=images, seeds=tuple(public.seeds), attributes=tuple(public.scheme))
    taken = set(dataset.releases.ready().values_list("name", flat=True))
    name = services.free_name(_name(public)[:45], "-rebuilt", taken)
    with services.new_release(dataset, name, options, user=None) as release:
        try:
            store.save(release, partial(_write, public=public), report)
        except ValueError:
            # Arrow's complaint about a value of the wrong type.
            raise UserError(
                f"{public.folder} has a record with a field of the wrong type."
            ) from None
    return release


def _write(release: Release, draft: Draft, public: reader.Release) -> None:
    options, sources = Options.from_json(release.options), set()
    with snapshot():
        found, missing = join(release.dataset, public)
        draft.record_ids = [found[line["id"]] for line in _lines(public) if line["id"] in found]
        theirs = (line for line in _lines(public) if line["id"] in found)
        ours = read_lines(release.dataset, draft.record_ids, options)
        for line, (held, image_checksum) in zip(theirs, ours, strict=True):
            kept = {key: line[key] for key in (*RECORD_FIELDS, "utility_gh") if key in line}
            datapoint = held["datapoint"]
            entries = entries_of(line, public.scheme)
            labels = label_keys(entries, public.scheme, line.get("unassessed", ()))
            draft.lines.write(encode(kept | labels | {"datapoint": datapoint}))
            sources.add(datapoint["source"])
            if options.images:
                draft.images[datapoint["image_url"]] = image_checksum
        draft.manifest = describe(release, release.dataset, sources)
    require_images(release.dataset_id, draft.images)
    known = {*map(reader.seed_split_name, public.seeds), reader.PRIVLEX_SPLIT}
    draft.splits = {
        name: {id: side for id, side in sides.items() if id in found}
        for name, sides in read_splits(public.folder).items()
        if name in known
    }
    version = public.manifest.get("scheme_version")
    draft.manifest |= {
        **describe_scheme(public.scheme, version if type(version) is int else 1),
        "seeds": [seed for seed in public.seeds if reader.seed_split_name(seed) in draft.splits],
        "income_scale": public.manifest["income_scale"],
        "synthetic": bool(public.manifest.get("synthetic")),
        "audits": [],
        "agreement": None,
        "rebuilt_from": {"name": _name(public), "missing": len(missing)},
    }


def _held_by_image(dataset: Dataset) -> dict[str, list[_LocalRecord]]:
    held = defaultdict(list)
    records = dataset.records.filter(Q(review__excluded_for="") | Q(review=None)).order_by("pk")
    for pk, image, source_id, is_reddit, has_author, *questions in records.values_list(
        *("pk", "image__sha256", "external_id", "source__is_reddit", "has_author"),
        *("question", "review__question"),
    ).iterator():
        held[image].append(_LocalRecord(pk, source_id, tuple(questions), is_reddit or has_author))
    return dict(held)


def _has_same_id(held: _LocalRecord, line: Line) -> bool:
    return bool(held.source_id == line["datapoint"].get("image_id"))


def _has_same_question(held: _LocalRecord, line: Line) -> bool:
    return line["utility_gh"]["question"] in held.questions


def _is_same_post(held: _LocalRecord, line: Line) -> bool:
    """A post, like a bare image, comes with no question: the curators wrote theirs."""
    return held.is_post or not held.questions[0]


def _missing(line: Line, held: dict[str, list[_LocalRecord]]) -> Missing:
    datapoint = line["datapoint"]
    image = datapoint["image_sha256"]
    reason = "the image is here, but not this question" if image in held else "no such image here"
    return Missing(line["id"], datapoint["source"], image, line["utility_gh"]["question"], reason)


def _lines(public: reader.Release) -> Iterator[Line]:
    with (public.folder / reader.RECORDS).open("rb") as lines:
        yield from map(json.loads, lines)


def _name(public: reader.Release) -> str:
    name = str(public.manifest.get("name"))
    return name if NAME.fullmatch(name) else "public"
