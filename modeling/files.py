"""Files that a run reads and writes: the cache, images and results. Needs no torch."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pi_heif
import platformdirs
from PIL import Image, ImageOps

from modeling.errors import ModelingError

pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


class UnreadableImageError(ModelingError):
    """The file is missing, or is not an image."""


def private_folder(folder: Path) -> Path:
    """Create `folder` and its missing parents for this user alone. Others stay as they are."""
    for missing in reversed([each for each in (folder, *folder.parents) if not each.is_dir()]):
        missing.mkdir(mode=0o700, exist_ok=True)
    return folder


def home_folder() -> Path:
    home = os.environ.get("PAIRVEIL_HOME") or platformdirs.user_data_dir("pairveil")
    return Path(home).expanduser().absolute()


def cache_folder(requested: Path | None = None) -> Path:
    """`requested`, else `cache` in Pairveil's data folder. Private: it holds traces of images."""
    return private_folder(requested or home_folder() / "cache")


@contextmanager
def atomic_file(path: Path) -> Iterator[IO[bytes]]:
    """A private file that takes the place of `path` only once it is written in full."""
    if not (folder := path.parent).is_dir():
        folder.mkdir(parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(dir=folder, prefix=f"{path.name}.", suffix=".part")
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
        Path(draft).replace(path)
    except BaseException:
        Path(draft).unlink(missing_ok=True)
        raise


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as file:
        file.write(text.encode(errors="replace"))


def copy_file(source: Path, target: Path) -> None:
    with atomic_file(target) as file:
        file.write(source.read_bytes())


def write_json(path: Path, content: Any) -> None:
    """Write strict JSON: use None for a figure that is undefined, since NaN is refused."""
    write_text(path, json.dumps(content, indent=2, allow_nan=False) + "\n")


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def open_image(path: Path) -> Image.Image:
    """The picture as a person sees it: upright, in RGB, and on white where it is transparent."""
    try:
        with Image.open(path) as stored:
            picture = ImageOps.exif_transpose(stored)
    except FileNotFoundError:
        raise UnreadableImageError(f"{path} does not exist.") from None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise UnreadableImageError(f"{path} cannot be read as an image.") from None
    if picture.has_transparency_data:
        white = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(white, picture.convert("RGBA"))
    return picture.convert("RGB")
