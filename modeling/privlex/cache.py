"""Embeddings on disk, one small file each, so that an image's traces can be erased by its hash."""

import re
from pathlib import Path
from typing import Literal

import numpy as np

from modeling.files import atomic_file, private_folder

# Raise this when a change to preprocessing makes stored embeddings stale.
FORMAT_VERSION = 1
FOLDER = "embeddings"
Kind = Literal["images", "texts"]


class EmbeddingCache:
    """The embeddings of one revision of one model, by the SHA-256 of their input."""

    def __init__(self, cache: Path, model: str, revision: str) -> None:
        name = re.sub(r"[^\w.-]", "_", Path(model).name)
        self._folder = cache / FOLDER / f"{name}-{revision[:16]}-v{FORMAT_VERSION}"

    def get(self, kind: Kind, digest: str) -> np.ndarray | None:
        try:
            return np.asarray(np.load(_entry(self._folder, kind, digest), allow_pickle=False))
        except (OSError, ValueError, EOFError):
            return None

    def put(self, kind: Kind, digest: str, embedding: np.ndarray) -> None:
        path = _entry(self._folder, kind, digest)
        private_folder(path.parent)
        with atomic_file(path) as file:
            np.save(file, embedding)


def _entry(folder: Path, kind: Kind, digest: str) -> Path:
    return folder / kind / digest[:2] / f"{digest}.npy"
