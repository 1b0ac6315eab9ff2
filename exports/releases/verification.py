"""Check a release folder against its manifest, and its splits for leaks. Needs no database."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from exports.releases.splits import Splits
from exports.releases.writing.records import Entries, Line, entries_of, has_target, is_eligible
from exports.releases.writing.tally import Tally
from modeling.errors import ModelingError
from modeling.files import file_sha256
from modeling.release import MANIFEST, PRIVLEX_SPLIT, RECORDS, SIDES, Release, seed_split_name
from pairveil.core.jobs.attempt import Report


class Fault(NamedTuple):
    # changed, missing, extra, leak, or invalid.
    kind: str
    where: str
    message: str


class _Record(NamedTuple):
    links: dict[str, str]
    eligible: bool
    labelled: bool
    voted: bool
    official_side: str


def verify(release: Release, report: Report) -> list[Fault]:
    manifest = release.manifest
    shapes = {"files": dict, "counts": dict, "seeds": list}
    if not all(isinstance(manifest.get(key), shape) for key, shape in shapes.items()):
        raise ModelingError(f"{release.folder / MANIFEST} is damaged.")
    if not all(type(seed) is int for seed in manifest["seeds"]):
        raise ModelingError(f"{release.folder / MANIFEST} is damaged: a seed is not a number.")
    present = _files_in(release.folder)
    faults = list(_check_files(release.folder, manifest["files"], present, report))
    if not present.get(RECORDS):
        return faults or [Fault("missing", RECORDS, "Every release has this file.")]
    records: dict[str, _Record] = {}
    faults += _read_records(release, records)
    splits: Splits = {}
    faults += _read_splits(release.folder, present, splits)
    for name in dict.fromkeys([*map(seed_split_name, manifest["seeds"]), PRIVLEX_SPLIT, *splits]):
        faults += _check_members(name, splits.get(name, {}), records)
        faults += _check_leaks(name, splits.get(name, {}), records)
    return faults


def read_splits(folder: Path) -> Splits:
    """The splits of a release that has passed `verify`."""
    splits: Splits = {}
    list(_read_splits(folder, _files_in(folder), splits))
    return splits


def _files_in(folder: Path) -> dict[str, bool]:
    """Each path, and whether it is a plain file. A link could lead out of the folder."""
    found = {}
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in (*folders, *files)):
            if path.is_symlink() or not path.is_dir():
                plain = path.is_file() and not path.is_symlink()
                found[path.relative_to(folder).as_posix()] = plain
    return found


def _check_files(
    folder: Path, listed: Mapping[str, Any], present: Mapping[str, bool], report: Report
) -> Iterator[Fault]:
    for done, (path, checksum) in enumerate(listed.items()):
        report("Checking files", done, len(listed))
        if path not in present:
            yield Fault("missing", path, "The manifest lists it, but it is not here.")
        elif not present[path]:
            yield Fault("changed", path, "It is not a plain file.")
        elif file_sha256(folder / path) != checksum:
            yield Fault("changed", path, "Its SHA-256 is not the one in the manifest.")
    for path in sorted(present.keys() - listed.keys() - {MANIFEST}):
        yield Fault("extra", path, "The manifest does not list it.")


def _read_records(release: Release, records: dict[str, _Record]) -> Iterator[Fault]:
    manifest, scheme = release.manifest, release.scheme
    tally = Tally({}, scheme)
    options = manifest.get("options")
    has_images = isinstance(options, dict) and options.get("images")
    with (release.folder / RECORDS).open("rb") as lines:
        for number, text in enumerate(lines, 1):
            where = f"{RECORDS}, line {number}"
            try:
                line = json.loads(text)
                entries = entries_of(line, scheme)
                record, image = _record(line, entries), line["datapoint"]["image_url"] + ""
                tally.add(line, entries)
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                yield Fault("invalid", where, "It is not a record.")
                continue
            if records.setdefault(line["id"], record) is not record:
                yield Fault("invalid", where, f"An earlier line has the id {line['id']} too.")
            if has_images and image not in manifest["files"]:
                yield Fault("missing", where, f"Its image, {image}, is not in the manifest.")
    for key, counted in tally.counts().items():
        stated = manifest["counts"].get(key, counted)
        if isinstance(stated, dict) and isinstance(counted, dict):
            # An attribute that was added after the release was frozen is not in its manifest.
            counted = {name: count for name, count in counted.items() if count or name in stated}
        if stated != counted:
            message = f"It counts {key} as {stated}, but {RECORDS} gives {counted}."
            yield Fault("invalid", MANIFEST, message)


def _record(line: Line, entries: Entries) -> _Record:
    datapoint = line["datapoint"]
    links = {
        "group": line["group"],
        "image": datapoint["image_sha256"],
        "post": datapoint.get("post_id", ""),
    }
    side = line.get("private_side", "")
    texts = (line["id"], datapoint["source"], line["utility_gh"]["question"], side, *links.values())
    if not all(isinstance(text, str) for text in texts) or not (line["id"] and line["group"]):
        raise TypeError
    if not isinstance(line.get("private", False), bool):
        raise TypeError
    return _Record(links, is_eligible(line, entries), has_target(entries), "private" in line, side)


def _read_splits(folder: Path, present: Mapping[str, bool], splits: Splits) -> Iterator[Fault]:
    for path in sorted(filter(present.__getitem__, present)):
        match path.removesuffix(".txt").split("/"):
            case ["splits", name, side] if side in SIDES:
                sides = splits.setdefault(name, {})
                for id in (folder / path).read_text("utf-8", errors="replace").split():
                    if id not in sides:
                        sides[id] = side
                    elif sides[id] == side:
                        yield Fault("invalid", path, f"It names {id} twice.")
                    else:
                        yield Fault("leak", path, f"{id} is on the {sides[id]} side too.")


def _check_members(
    name: str, sides: Mapping[str, str], records: Mapping[str, _Record]
) -> Iterator[Fault]:
    due = {
        id
        for id, each in records.items()
        if (each.voted if name == PRIVLEX_SPLIT else each.eligible)
    }
    if sides and not due and name != PRIVLEX_SPLIT:
        due = {id for id, each in records.items() if each.labelled}
    for ids, fault in (
        (due - sides.keys(), "Records that belong in it, but are on no side"),
        (sides.keys() - due, "Ids that are not of a record that belongs in it"),
    ):
        if ids:
            yield Fault("invalid", f"splits/{name}", f"{fault}: {len(ids):,}, such as {min(ids)}.")


def _check_leaks(
    name: str, sides: Mapping[str, str], records: Mapping[str, _Record]
) -> Iterator[Fault]:
    named: set[str] = set()
    for kind in ("image", "post", "group"):
        sharing = defaultdict(list)
        for id in sides:
            if id in records and records[id].links[kind]:
                sharing[records[id].links[kind]].append(id)
        for ids in sharing.values():
            on_side = {sides[id]: id for id in ids}
            if len(on_side) == 1 or not named.isdisjoint(ids):
                continue
            if name == PRIVLEX_SPLIT and _is_official(ids, sides, records):
                continue
            named.update(ids)
            places = " and ".join(f"{id} ({side})" for side, id in on_side.items())
            yield Fault("leak", f"splits/{name}", f"{places} have the same {kind}.")


def _is_official(ids: list[str], sides: Mapping[str, str], records: Mapping[str, _Record]) -> bool:
    """An official split is kept as it came, even where it parts a group."""
    official = [id for id in ids if records[id].official_side]
    return bool(official) and all(sides[id] == records[id].official_side for id in official)
