"""Freeze a dataset's reviewed records as a release."""

import json
from collections.abc import Iterable, Sequence
from functools import partial

from django.core.files.storage import default_storage

from curation.images.duplicates import link_duplicates
from curation.models import Dataset
from exports.models import Release
from exports.releases import store
from exports.releases.about import describe, public_sources
from exports.releases.contents import stored_image_name
from exports.releases.options import PUBLIC, Options
from exports.releases.publishing import write_public_version
from exports.releases.reading import read_lines
from exports.releases.selection import Chosen, choose
from exports.releases.sides import Member, Splits, make_splits
from exports.releases.writing.bundle import Draft
from exports.releases.writing.public import published
from exports.releases.writing.records import Line, annotations, encode, is_eligible
from modeling.release import PRIVLEX_SPLIT, is_target
from modeling.schema.attributes import ATTRIBUTES
from pairveil.core.database import snapshot
from pairveil.core.errors import UserError
from pairveil.core.jobs.attempt import Report

NOTHING_TO_RELEASE = (
    "There is nothing to release: no record has been reviewed or has a private/public label. "
    "Review some, or import labels that are already reviewed."
)


def freeze(release: Release, report: Report = store.quietly) -> None:
    if release.options["public_of"]:
        store.keep(release, write_public_version, report)
        return
    # A running or interrupted import may not have joined its near-duplicates yet.
    link_duplicates(release.dataset)
    store.keep(release, partial(_write, report=report), report)


def require_images(dataset_id: int, paths: Iterable[str]) -> None:
    names = (stored_image_name(dataset_id, path) for path in paths)
    if lost := [name for name in names if not default_storage.exists(name)]:
        raise UserError(
            f"Images missing from the file store: {len(lost):,}, such as {lost[0]}. Restore them "
            "from a backup, exclude their records, or export without images."
        )


def _write(release: Release, draft: Draft, report: Report) -> None:
    options = Options.from_json(release.options)
    report("Reading records", 0, 0)
    with snapshot():
        dataset = Dataset.objects.get(pk=release.dataset_id)
        chosen = choose(dataset, options)
        if not chosen:
            raise UserError(NOTHING_TO_RELEASE)
        members = _write_lines(dataset, chosen, options, draft)
        draft.about = describe(release, dataset, members.sources)
    require_images(dataset.pk, draft.images)

    report("Splitting", 0, 0)
    earlier = _earlier_sides(dataset, options.keep_sides_of, chosen)
    draft.splits = make_splits(members.eligible, members.voted, options, earlier)
    for name in draft.splits.keys() - {PRIVLEX_SPLIT}:
        for id in members.withheld:
            del draft.splits[name][id]
        _require_test_side(draft.splits[name], options)
    draft.about["seeds"] = list(options.seeds) if members.eligible else []
    if options.keep_sides_of:
        moved = {
            id
            for name, sides in draft.splits.items()
            for id, side in earlier.get(name, {}).items()
            if sides.get(id, side) != side
        }
        draft.about["kept_sides"] = {"release": options.keep_sides_of, "moved": len(moved)}


def _require_test_side(sides: dict[str, str], options: Options) -> None:
    """A release must not state a test share that its split is far from having."""
    tested = sum(side == "test" for side in sides.values())
    if options.keep_sides_of and 2 * tested < options.test * len(sides):
        raise UserError(
            f"Keeping the sides of {options.keep_sides_of} leaves {tested:,} of {len(sides):,} "
            f"records for the test side, and not {options.test:.0%}. Split afresh, or ask for "
            "no test side."
        )
    if options.test and sides and not tested:
        raise UserError(
            "There are too few groups of records for three sides. Review more records, or ask for "
            "no test side."
        )


class _Members:
    """What the splits need to know of the lines that were written."""

    def __init__(self) -> None:
        self.eligible: list[Member] = []
        self.voted: list[Member] = []
        # Dealt like the rest, so that both profiles get the same sides, but with no public target.
        self.withheld: list[str] = []
        self.sources: set[str] = set()

    def add(self, chosen: Chosen, internal: Line, written: Line) -> None:
        self.sources.add(internal["datapoint"]["source"])
        entries = annotations(internal)
        if is_eligible(internal, entries):
            targets = tuple(int(is_target(entries.get(each, {}))) for each in ATTRIBUTES)
            self.eligible.append(Member(chosen.id, chosen.group_key, targets))
            if written is not internal and not is_eligible(written, annotations(written)):
                self.withheld.append(chosen.id)
        if chosen.private is not None:
            classes = (int(chosen.private), int(not chosen.private))
            self.voted.append(
                Member(chosen.id, chosen.group_key, classes, internal["private_side"])
            )


def _write_lines(
    dataset: Dataset, chosen: Sequence[Chosen], options: Options, draft: Draft
) -> _Members:
    members, public = _Members(), public_sources(dataset.pk)
    draft.record_ids = [each.pk for each in chosen]
    lines = read_lines(dataset, draft.record_ids, options)
    for each, (line, image_checksum) in zip(chosen, lines, strict=True):
        line |= {"id": each.id, "group": each.group}
        if each.private is not None:
            line["private"] = each.private
        if options.images:
            draft.images[line["datapoint"]["image_url"]] = image_checksum
        written = line
        if options.profile == PUBLIC:
            written = published(line, dataset.income_scale, public, options.include_ids)
        draft.lines.write(encode(written))
        members.add(each, line, written)
    return members


def _earlier_sides(dataset: Dataset, name: str, chosen: Sequence[Chosen]) -> Splits:
    """The sides in the release of that name, under the ids that the records have now."""
    if not name:
        return {}
    earlier = Release.objects.ready().filter(dataset=dataset, name=name).first()
    if earlier is None:
        raise UserError(f"The release {name}, whose sides were to be kept, has been deleted.")
    now = {each.pk: each.id for each in chosen}
    with store.opened(earlier) as bundle:
        lines = zip(earlier.record_ids, bundle.lines(), strict=True)
        ids = {json.loads(text)["id"]: now[pk] for pk, text in lines if pk in now}
        return {
            split: {ids[id]: side for id, side in sides.items() if id in ids}
            for split, sides in bundle.splits().items()
        }
