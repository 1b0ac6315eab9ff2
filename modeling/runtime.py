"""What every training run needs from the machine: a device, a cache, files and hub models."""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeVar

import platformdirs
from PIL import Image, ImageOps

from modeling.errors import ModelingError

Loaded = TypeVar("Loaded")


class UnreadableImageError(ModelingError):
    """The file is missing, or is not an image."""


def choose_device(requested: str = "auto") -> str:
    """CUDA when there is one, unless a torch device such as "cpu" or "cuda:1" is asked for."""
    import torch

    if requested == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.empty(0, device=requested)
    except (RuntimeError, AssertionError, ImportError):
        raise ModelingError(
            f"This machine has no device {requested!r}. Use --device auto, or --device cpu."
        ) from None
    return requested


def private_folder(folder: Path) -> Path:
    """Create `folder` and its missing parents for this user alone. Others stay as they are."""
    for missing in reversed([each for each in (folder, *folder.parents) if not each.is_dir()]):
        missing.mkdir(mode=0o700, exist_ok=True)
    return folder


def cache_folder(requested: Path | None = None) -> Path:
    """`requested`, else `cache` in Pairveil's data folder. Private: it holds traces of images."""
    home = os.environ.get("PAIRVEIL_HOME") or platformdirs.user_data_dir("pairveil")
    return private_folder(requested or Path(home).expanduser() / "cache")


@contextmanager
def atomic_file(path: Path) -> Iterator[IO[bytes]]:
    """A private file that takes the place of `path` only once it is written in full."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.", suffix=".part")
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as file:
        file.write(text.encode(errors="replace"))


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


def load_pretrained(load: Callable[..., Loaded], model: str, **options: Any) -> Loaded:
    """Call a `from_pretrained` on a hub id or a folder, and explain it if that fails."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        return load(model, **options)
    # The hub, the tokenizers and each format of weights all raise classes of their own.
    except Exception as error:
        reason = next((line for line in str(error).splitlines() if line.strip()), repr(error))
        raise ModelingError(
            f"Cannot load the model {model!r}. Check its name and the connection to the Hugging "
            f"Face hub, or give --model a folder that holds it. The reason: {reason.strip()}"
        ) from error
