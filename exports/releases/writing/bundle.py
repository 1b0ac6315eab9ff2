"""A bundle is a zip of all of a release's files but its images, which the site already holds."""

import hashlib
import io
import json
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO, Any
from zipfile import ZipFile

from pydantic_core import from_json

from exports.releases.splits import Splits
from exports.releases.writing import croissant, datasheet
from exports.releases.writing.parquet import PARQUET, Layout, ParquetWriter
from exports.releases.writing.records import entries_of, scheme_of
from exports.releases.writing.tally import Tally, side_names
from modeling.release import FORMAT_VERSION, MANIFEST, RECORDS
from pairveil.core.errors import UserError

IMAGES = "images/"
SPLITS = "splits/"
CHUNK_BYTES = 1 << 18


@dataclass
class Draft:
    """What a release is made of. All its other files and figures follow from this."""

    # dataset.jsonl, and the primary key of the record on each of its lines.
    lines: IO[bytes]
    record_ids: list[int] = field(default_factory=list)
    splits: Splits = field(default_factory=dict)
    # The checksum of each image that is included, by its path in the release.
    images: dict[str, str] = field(default_factory=dict)
    # The manifest's entries that cannot be counted from the lines.
    manifest: dict[str, Any] = field(default_factory=dict)


def pack(
    draft: Draft, out: IO[bytes], table_file: IO[bytes], progress: Callable[[int], None]
) -> dict[str, Any]:
    """Write the bundle to `out`, and return its manifest without the list of files."""
    scheme = scheme_of(draft.manifest)
    tally, files = Tally(draft.splits, scheme), {}
    draft.lines.seek(0)
    layout = Layout(scheme, draft.splits, draft.lines)
    draft.lines.seek(0)
    with closing(ParquetWriter(table_file, layout)) as table:
        for number, text in enumerate(draft.lines):
            line = from_json(text)
            entries = entries_of(line, scheme)
            tally.add(line, entries)
            table.add(line, entries)
            if (path := line["datapoint"]["image_url"]) in draft.images:
                files[path] = draft.images[path]
            if number % 500 == 0:
                progress(number)
    stated = {key: n for key, n in draft.manifest["counts"].items() if key != "unassessed"}
    summary = draft.manifest | tally.tables() | {"counts": stated | tally.counts()}
    if "unassessed" in summary["counts"]:
        summary["format_version"] = FORMAT_VERSION  # a reader of format 1 would take them as empty
    with ZipFile(out, "w") as archive:
        for path, content in [(RECORDS, draft.lines), (PARQUET, table_file), *_split_files(draft)]:
            files[path] = _add(archive, path, content)
        summary["records_sha256"] = files[RECORDS]
        described = croissant.describe(summary, files, layout.columns)
        documents = {
            datasheet.DATASHEET: datasheet.write(summary, scheme),
            croissant.CROISSANT: json.dumps(described, indent=2) + "\n",
        }
        for path, document in documents.items():
            files[path] = _add(archive, path, io.BytesIO(document.encode()))
        manifest = summary | {"files": dict(sorted(files.items()))}
        archive.writestr(MANIFEST, json.dumps(manifest, indent=2) + "\n")
    return summary


def _split_files(draft: Draft) -> Iterator[tuple[str, IO[bytes]]]:
    for name, sides in draft.splits.items():
        for side in side_names(name, sides.values()):
            text = "".join(f"{id}\n" for id in sorted(sides) if sides[id] == side)
            yield f"{SPLITS}{name}/{side}.txt", io.BytesIO(text.encode())


def _add(archive: ZipFile, path: str, content: IO[bytes]) -> str:
    digest = hashlib.sha256()
    content.seek(0)
    with archive.open(path, "w", force_zip64=True) as member:
        while chunk := content.read(CHUNK_BYTES):
            digest.update(chunk)
            member.write(chunk)
    return digest.hexdigest()


class Bundle:
    """A bundle, opened for reading."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._archive = file, ZipFile(file)

    def close(self) -> None:
        self._archive.close()
        self._file.close()

    @cached_property
    def manifest(self) -> dict[str, Any]:
        manifest: dict[str, Any] = json.loads(self._archive.read(MANIFEST))
        if manifest["format_version"] > FORMAT_VERSION:
            raise UserError("A newer Pairveil made this release. Upgrade Pairveil.")
        return manifest

    def open(self, path: str) -> IO[bytes]:
        return self._archive.open(path)

    def needs_zip64(self, path: str) -> bool:
        """Whether a zip needs its 64-bit extension to hold this file."""
        return not path.startswith(IMAGES) and self._archive.getinfo(path).file_size > 1 << 30

    def lines(self) -> Iterator[bytes]:
        with self.open(RECORDS) as file:
            yield from io.BufferedReader(file, CHUNK_BYTES)  # type: ignore[type-var]

    def splits(self) -> Splits:
        splits: Splits = {}
        for path in self._archive.namelist():
            if path.startswith(SPLITS):
                _, name, side = path.removesuffix(".txt").split("/")
                ids = self._archive.read(path).decode().split()
                splits.setdefault(name, {}).update(dict.fromkeys(ids, side))
        return splits
