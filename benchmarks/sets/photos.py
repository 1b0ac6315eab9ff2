"""A set's photographs: those of its committed list, or all in a folder of the user's."""

import csv
import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from exports.releases.stratification import Group, split
from modeling.errors import ModelingError
from modeling.text import read_text

LISTS = Path(__file__).parent / "lists"
MANIFEST = "manifest.jsonl"
SUFFIXES = {".jpg", ".jpeg", ".png", ".webp"}
SHARES = {"validation": 0.15, "test": 0.3}


@dataclass(frozen=True)
class Photo:
    id: str
    path: Path
    # Photographs of one group stay on one side.
    group: str
    side: str = ""
    label: str = ""
    question: str = ""
    answers: Sequence[str] = ()


def listed(name: str) -> dict[str, dict[str, str]]:
    """The rows of a committed list, by id."""
    rows = csv.DictReader((LISTS / f"{name}.csv").read_text().splitlines())
    return {row["id"]: row for row in rows}


def files_in(sources: Sequence[Path]) -> list[Path]:
    if absent := [each for each in sources if not each.exists()]:
        raise ModelingError(f"{absent[0]} does not exist.")
    found = [
        Path(top, name) for each in sources for top, _, names in os.walk(each) for name in names
    ]
    found += filter(Path.is_file, sources)
    return sorted(path for path in found if not path.name.startswith("."))


def is_image(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def require_all(wanted: Sequence[str], found: Any, what: str) -> None:
    """A part of a set is another set, whose figures would pass for this one's."""
    if missing := [each for each in wanted if each not in found]:
        raise ModelingError(
            f"{len(missing)} of the list's {len(wanted)} {what} were not found, such as "
            f"{missing[0]}. For photographs of your own, give --own."
        )


def manifest_rows(path: Path) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                row = json.loads(line)
                yield row | {"path": path.parent / row["file"]}
            except (ValueError, KeyError, TypeError):
                raise ModelingError(f'{path}, line {number}: expected {{"file": …}}.') from None


def own_photos(folder: Path) -> list[Photo]:
    """Those that its manifest names, or else every image, as LABEL/GROUP/FILE or a part of that."""
    if (folder / MANIFEST).exists():
        rows = list(manifest_rows(folder / MANIFEST))
    else:
        rows = [
            {"path": path, "file": path.relative_to(folder).as_posix()}
            | dict(zip(("label", "group"), path.relative_to(folder).parts[:-1], strict=False))
            for path in filter(is_image, files_in([folder]))
        ]
    if not rows:
        raise ModelingError(f"{folder} holds no {', '.join(sorted(SUFFIXES))} file.")
    return [_own(number, row) for number, row in enumerate(rows)]


def _own(number: int, row: dict[str, Any]) -> Photo:
    task = (row.get("qa") or [{}])[0]
    if task and not (task.get("question") and isinstance(task.get("answers"), list)):
        raise ModelingError(f"The qa of {row['file']} needs a question and a list of answers.")
    return Photo(
        id=f"{number:05d}",
        path=row["path"],
        group=str(row.get("group") or row["file"]),
        label=row.get("label") or row.get("country") or "",
        question=task.get("question", ""),
        answers=task.get("answers", ()),
    )


def with_sides(photos: Sequence[Photo]) -> list[Photo]:
    """Whole groups are drawn as a release's are, with each label spread evenly."""
    labels = sorted({photo.label for photo in photos})
    counts = Counter((photo.group, photo.label) for photo in photos)
    groups = [
        Group(name, size, tuple(counts[name, label] for label in labels))
        for name, size in Counter(photo.group for photo in photos).items()
    ]
    sides = split(groups, SHARES, 0)
    return [replace(photo, side=sides[photo.group]) for photo in photos]
