"""Erase an image from the token banks. Needs neither torch nor the ml extra."""

from collections.abc import Iterable
from pathlib import Path

FOLDER = "tokens"


def forget_images(cache: Path, digests: Iterable[str]) -> int:
    """Delete all that is kept for the image files with these SHA-256s. Returns how many files."""
    wanted = set(digests)
    found = [path for path in (cache / FOLDER).glob("*/*") if path.name.partition(".")[0] in wanted]
    for path in found:
        path.unlink(missing_ok=True)
    return len(found)
