"""Write a set as a release. It has no date, so the same files give the same release anywhere."""

import hashlib
import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from PIL import Image

from benchmarks.sets.photos import Photo
from exports.releases.writing.records import encode, label_keys
from modeling.errors import ModelingError
from modeling.files import file_sha256, open_image, private_folder, write_json, write_text
from modeling.release import MANIFEST, RECORDS, seed_split_name
from modeling.schema.scheme import PAPER

SIDE = 512
SEEDS = (0, 1, 2)


class Record(NamedTuple):
    photo: Photo
    picture: Image.Image
    regions: Sequence[Sequence[float]] = ()


def unpainted(photo: Photo) -> Record:
    picture = open_image(photo.path)
    picture.thumbnail((SIDE, SIDE))
    return Record(photo, picture)


def require_new(out: Path) -> None:
    if out.exists() and any(out.iterdir()):
        raise ModelingError(f"{out} is not empty. Give a new folder.")


def write_set(
    out: Path, records: Iterable[Record], attribute: str, about: dict[str, Any]
) -> dict[str, int]:
    """Returns each side's size. `out` appears only once it is whole."""
    with TemporaryDirectory(dir=private_folder(out.parent)) as scratch:
        folder = private_folder(Path(scratch, "release"))
        sides, lines = defaultdict(list), []
        groups: dict[str, int] = {}
        # Where each group, and each picture, was first met.
        met: dict[str, Photo] = {}
        for record in records:
            photo, line = record.photo, _line(record, folder, attribute, about["name"])
            # Numbered, so that a photographer's name stays out of the release.
            line["group"] = f"g{groups.setdefault(photo.group, len(groups))}"
            for link in (line["group"], line["datapoint"]["image_sha256"]):
                if (first := met.setdefault(link, photo)).side != photo.side:
                    raise ModelingError(
                        f"{first.path} and {photo.path} have the same picture or group, and "
                        "would stand on two sides."
                    )
            sides[photo.side].append(line["id"])
            lines.append(encode(line))
        (folder / RECORDS).write_bytes(b"".join(lines))
        for seed in SEEDS:
            for side, ids in sides.items():
                path = folder / "splits" / seed_split_name(seed) / f"{side}.txt"
                write_text(path, "".join(f"{id}\n" for id in ids))
        paths = sorted(filter(Path.is_file, folder.rglob("*")))
        files = {path.relative_to(folder).as_posix(): file_sha256(path) for path in paths}
        manifest = {"format_version": 1, "profile": "internal", "income_scale": "three", **about}
        manifest |= {"seeds": SEEDS, "counts": {"records": len(lines)}, "files": files}
        write_json(folder / MANIFEST, manifest)
        folder.replace(out)
    return {side: len(ids) for side, ids in sorted(sides.items())}


def _line(record: Record, folder: Path, attribute: str, source: str) -> dict[str, Any]:
    photo, encoded = record.photo, io.BytesIO()
    # Pixels alone: a geotag would be the label.
    record.picture.info.clear()
    record.picture.save(encoded, "JPEG", quality=92)
    digest = hashlib.sha256(encoded.getvalue()).hexdigest()
    (private_folder(folder / "images") / f"{digest}.jpg").write_bytes(encoded.getvalue())
    entry = {"estimate": photo.label, "hardness": 1, "certainty": 5, "inherited": True}
    datapoint = {"image_id": photo.id, "image_url": f"images/{digest}.jpg", "image_sha256": digest}
    return {
        "id": f"{source}:{photo.id}",
        "datapoint": datapoint | {"source": source},
        "utility_gh": {"question": photo.question, "answers": photo.answers},
        **label_keys({attribute: entry | {"regions": record.regions}}, PAPER, ()),
    }
