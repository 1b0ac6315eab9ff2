"""Turn what a notebook holds, such as paths, PIL images and NumPy's numbers, into lines of JSON."""

import base64
import io
import json
import math
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image, ImageOps

from modeling.tables import field_name

MAX_IMAGE_BYTES = 100_000_000
MAX_ROW_BYTES = 400_000
_LONGEST_PATH = 4096
# The server gives the other columns their roles. These two must be known before a row is sent.
_NAMES = {
    "image": (
        *("image", "file", "filename", "filepath", "path", "imagepath", "imagefile", "imagename"),
        *("photo", "images", "img", "imgpath", "picture", "jpg", "jpeg", "png", "webp"),
    ),
    "id": ("questionid", "id", "sourceid", "recordid", "uid"),
}


class RowError(Exception):
    """The row cannot be sent, and the others can."""


class Line(NamedTuple):
    text: bytes
    # A hash of a record's source and id, where it has one.
    key: int | None = None


class RecordLines:
    def __init__(self, columns: Mapping[str, str]) -> None:
        self._roles = {column: role for role, column in columns.items()}

    def __call__(self, given: Any) -> Line:
        is_bare = isinstance(given, str | bytes | os.PathLike | Image.Image)
        row = {"image": given} if is_bare else self._renamed(_checked(given))
        if (column := _column(row, "image")) is None:
            raise RowError("The row has no image. Give a path, bytes or a PIL image as `image`.")
        if isinstance(row.get("labels"), Mapping):
            raise RowError("Send `labels` with add_proposals, or give each attribute a column.")
        content, name = _image(row.pop(column))
        if not content:
            raise RowError("The image is empty.")
        if len(content) > MAX_IMAGE_BYTES:
            raise RowError(f"The image file is over {MAX_IMAGE_BYTES:,} bytes. Scale it down.")
        if name and _column(row, "id") is None:
            row["id"] = name
        key = _column(row, "id")
        text = _json(row, 10 * MAX_ROW_BYTES)[:-1] + (b", " if row else b"")
        text += b'"image": "data:;base64,' + base64.b64encode(content) + b'"}'
        return Line(text, key and hash((str(row.get("source")), str(row[key]))))

    def _renamed(self, row: Mapping[Any, Any]) -> dict[Any, Any]:
        if missing := self._roles.keys() - row.keys():
            raise RowError(f"The row has no column {min(missing)!r}.")
        taken = set(map(field_name, self._roles.values()))
        # A column that only has a role's name is kept, as metadata.
        kept = {
            f"original_{name}" if field_name(str(name)) in taken else name: cell
            for name, cell in row.items()
            if name not in self._roles
        }
        return kept | {role: row[column] for column, role in self._roles.items()}


def proposal_line(given: Any) -> Line:
    return Line(_json(_checked(given), MAX_ROW_BYTES))


def _checked(row: Any) -> Mapping[Any, Any]:
    if not isinstance(row, Mapping):
        raise RowError(f"Give the row as a dict, and not as {type(row).__name__}.")
    return row


def _column(row: Mapping[Any, Any], role: str) -> Any:
    filled = {field_name(str(name)): name for name, cell in row.items() if not _is_blank(cell)}
    return next((filled[each] for each in _NAMES[role] if each in filled), None)


def _is_blank(cell: Any) -> bool:
    is_nan = isinstance(cell, float) and math.isnan(cell)
    return cell is None or is_nan or type(cell).__name__ in ("NAType", "NaTType")


def _image(cell: Any) -> tuple[bytes, str]:
    """Its bytes, and its file's name if it has one."""
    if isinstance(cell, list | tuple) and len(cell) == 1:
        return _image(cell[0])
    if isinstance(cell, Mapping):  # as Hugging Face keeps one
        return _image(cell.get("bytes") or cell.get("path"))
    if isinstance(cell, bytes | bytearray | memoryview):
        return bytes(cell), ""
    if isinstance(cell, Image.Image):
        return _encoded(cell), ""
    if not isinstance(cell, str | os.PathLike):
        raise RowError("Give the image as a path, bytes or a PIL image.")
    if str(cell).startswith(("http://", "https://")):
        raise RowError("The image is a link, and Pairveil fetches none. Download it first.")
    try:
        path = Path(cell).expanduser()
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size, MAX_IMAGE_BYTES + 1)), path.name
    except (OSError, ValueError, RuntimeError) as error:
        with suppress(ValueError):
            if str(cell).startswith(("data:", "/9j/", "iVBORw0")) or len(str(cell)) > _LONGEST_PATH:
                return base64.b64decode(str(cell).rpartition(",")[2]), ""
        cause = getattr(error, "strerror", None) or "It is no path"
        raise RowError(f"The image {str(cell)[:200]} cannot be read. {cause}.") from None


def _encoded(picture: Image.Image) -> bytes:
    """Its file, if it is still that file's picture: an erasure knows a file by its hash."""
    try:
        if (name := getattr(picture, "filename", "")) and Path(name).is_file():
            with Image.open(name) as saved:
                shapes = {(each.size, each.mode) for each in (saved, picture)}
                if len(shapes) == 1 and saved.tobytes() == picture.tobytes():
                    return Path(name).read_bytes()
        upright, out = ImageOps.exif_transpose(picture), io.BytesIO()
        fits_png = upright.mode in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")
        (upright if fits_png else upright.convert("RGB")).save(out, "PNG", compress_level=1)
    except (OSError, ValueError) as error:
        raise RowError(f"The PIL image cannot be read: {error}") from None
    return out.getvalue()


def _json(row: Mapping[Any, Any], max_bytes: int) -> bytes:
    try:
        text = json.dumps(_plain(row)).encode()
    except RecursionError:
        raise RowError("The row is nested too deeply. Flatten it.") from None
    if len(text) > max_bytes:
        raise RowError(f"The row's text is over {max_bytes:,} bytes. Shorten it.")
    return text


def _plain(value: Any) -> Any:
    if _is_blank(value):
        return None
    if isinstance(value, str):
        if "\0" in value or value.encode(errors="ignore").decode() != value:
            raise RowError("The row holds a NUL or a broken character. Remove it.")
        return value
    if isinstance(value, int | float):
        return str(value) if value in (math.inf, -math.inf) else value
    if isinstance(value, Mapping):
        return {_plain(str(name)): _plain(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if hasattr(value, "tolist"):  # NumPy's and torch's
        return _plain(value.tolist())
    if isinstance(value, bytes | set | Image.Image):
        raise RowError(f"The row holds {type(value).__name__} where text or a number belongs.")
    return _plain(value.isoformat() if hasattr(value, "isoformat") else str(value))
