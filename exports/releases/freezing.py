"""Freeze a dataset's reviewed records as a release."""

import json
from collections.abc import Iterable, Sequence
from functools import partial

from django.core.files.storage import default_storage

from curation.images.duplicates import link_duplicates
from curation.models import Dataset
from exports.models import Release
from exports.releases import store
from exports.releases.contents import stored_image_name
from exports.releases.internal_lines import read_lines
from exports.releases.manifest import describe
from exports.releases.options import PUBLIC, Options
from exports.releases.publishing import write_public
from exports.releases.scratch import nameless_file
from exports.releases.selection import Chosen, choose
from exports.releases.splits import Member, Splits, make_splits
from exports.releases.writing.bundle import Draft
from exports.releases.writing.records import encode, entries_of, has_target, is_eligible
from modeling.release import PRIVLEX_SPLIT, is_target
from pairveil.core.database import snapshot
from pairveil.core.errors import UserError
from pairveil.core.jobs.attempt import Report

NOTHING_TO_RELEASE = (
    "There is nothing to release: no record has been reviewed or has a private/public label. "
    "Review some, or import labels that are already reviewed."
)


def freeze(release: Release, report: Report = store.no_progress) -> None:
    if not release.options["public_of"]:
        # A running or interrupted import may not have joined its near-duplicates yet.
        link_duplicates(release.dataset)
    write = _write_public if release.profile == PUBLIC else _write_internal
    store.save(release, partial(write, report=report), report)


def require_images(dataset_id: int, paths: Iterable[str]) -> None:
    names = (stored_image_name(dataset_id, path) for path in paths)
    if lost := [name for name in names if not default_storage.exists(name)]:
        raise UserError(
            f"Images missing from the file store: {len(lost):,}, such as {lost[0]}. Restore them "
            "from a backup, exclude their records, or export without images."
        )


def _write_public(release: Release, draft: Draft, report: Report) -> None:
    with nameless_file() as lines:
        internal = Draft(lines)
        if name := release.options["public_of"]:
            stored = release.dataset.releases.finished(name)
            # A later release of that name is another one.
            if stored is None or stored.pk > release.pk:
                raise UserError(f"The release {name} has been deleted.")
            with store.opened(stored) as bundle:
                lines.writelines(bundle.lines())
                # Unlike the summary in the database, this keeps the scheme's order.
                manifest = {key: each for key, each in bundle.manifest.items() if key != "files"}
                internal = Draft(lines, stored.record_ids, bundle.splits(), manifest=manifest)
        else:
            _write_internal(release, internal, report)
        write_public(release, internal, draft)


def _write_internal(release: Release, draft: Draft, report: Report) -> None:
    options = Options.from_json(release.options)
    report("Reading records", 0, 0)
    eligible: list[Member] = []
    unasked: list[Member] = []
    voted, sources = [], set()
    with snapshot():
        dataset = Dataset.objects.get(pk=release.dataset_id)
        chosen = choose(dataset, options)
        if not chosen:
            raise UserError(NOTHING_TO_RELEASE)
        draft.record_ids = [each.pk for each in chosen]
        lines = read_lines(dataset, draft.record_ids, options)
        for each, (line, image_checksum) in zip(chosen, lines, strict=True):
            line |= {"id": each.id, "group": each.group}
            if each.private is not None:
                line["private"] = each.private
                classes = (int(each.private), int(not each.private))
                voted.append(Member(each.id, each.group_key, classes, line["private_side"]))
            if has_target(entries := entries_of(line, dataset.scheme)):
                targets = tuple(int(is_target(entries.get(name, {}))) for name in dataset.scheme)
                members = eligible if is_eligible(line, entries) else unasked
                members.append(Member(each.id, each.group_key, targets))
            if options.images:
                draft.images[line["datapoint"]["image_url"]] = image_checksum
            draft.lines.write(encode(line))
            sources.add(line["datapoint"]["source"])
        draft.manifest = describe(release, dataset, sources)
    require_images(dataset.pk, draft.images)

    report("Splitting", 0, 0)
    earlier = _earlier_sides(dataset, options.keep_sides_of, chosen)
    # With no questions at all, training measures utility by agreement.
    members = eligible or unasked
    draft.splits = make_splits(members, voted, options, earlier)
    for name in draft.splits.keys() - {PRIVLEX_SPLIT}:
        _require_test_side(draft.splits[name], options)
    draft.manifest["seeds"] = list(options.seeds) if members else []
    if options.keep_sides_of:
        moved = {
            id
            for name, sides in draft.splits.items()
            for id, side in earlier.get(name, {}).items()
            if sides.get(id, side) != side
        }
        draft.manifest["kept_sides"] = {"release": options.keep_sides_of, "moved": len(moved)}


def _require_test_side(sides: dict[str, str], options: Options) -> None:
    """A release must not state a test share that its split is far from having."""
    tested = sum(side == "test" for side in sides.values())
    if options.keep_sides_of and 2 * tested < options.test * len(sides):
        raise UserError(
            f"Keeping the sides of {options.keep_sides_of} leaves {tested:,} of {len(sides):,} "
            f"records for the test side, and not {options.test:.0%}. Split afresh, or ask for "
            "no test side."
        )
    if options.test and not tested:
        raise UserError(
            "There are too few groups of records for three sides. Review more records, or ask for "
            "no test side."
        )


def _earlier_sides(dataset: Dataset, name: str, chosen: Sequence[Chosen]) -> Splits:
    """The sides in the release of that name, under the ids that the records have now."""
    if not name:
        return {}
    earlier = dataset.releases.finished(name)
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
