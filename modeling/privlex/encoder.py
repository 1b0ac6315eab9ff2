"""Unit-length embeddings of images and texts. The model is loaded only if the cache lacks one."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from modeling.errors import ModelingError
from modeling.files import (
    UnreadableImageError,
    atomic_file,
    cache_folder,
    file_sha256,
    open_image,
    private_folder,
)
from modeling.progress import Progress

if TYPE_CHECKING:
    from modeling.privlex.towers import Towers

# Raise this when a change to preprocessing makes cached embeddings stale.
CACHE_VERSION = 1
MODEL_FILES = {".bin", ".json", ".model", ".safetensors", ".txt"}
DECODING_THREADS = min(8, os.cpu_count() or 1)


class ImageEmbeddings(NamedTuple):
    """Each path asked for is in `vectors`, or in `unreadable` with the reason."""

    vectors: dict[Path, np.ndarray]
    unreadable: dict[Path, str]


class Encoder:
    def __init__(
        self,
        model: str,
        *,
        cache: Path | None = None,
        device: str = "auto",
        batch_size: int = 32,
        progress: Progress | None = None,
    ) -> None:
        # A trained classifier names its encoder, and must find it from any directory.
        self.model = str(Path(model).resolve()) if Path(model).is_dir() else model
        self._cache = cache_folder(cache) / "embeddings"
        self._device, self._batch_size = device, batch_size
        self._progress = progress or Progress(quiet=True)

    @cached_property
    def revision(self) -> str:
        """Tells one version of the weights from another: a hub commit, or a folder's hash."""
        if Path(self.model).is_dir():
            files = sorted(p for p in Path(self.model).iterdir() if p.suffix in MODEL_FILES)
            return _text_sha256("".join(map(file_sha256, files)))
        if not _downloaded_commit(self.model):
            _ = self._towers
        return _downloaded_commit(self.model) or _text_sha256(self.model)

    def embed_texts(self, texts: Sequence[str], lower_case: bool = True) -> np.ndarray:
        """SigLIP 2 was trained on lower case, and its tokenizer may not lower the case itself."""
        texts = [text.lower() for text in texts] if lower_case else texts
        files = {text: self._cache_file("texts", _text_sha256(text)) for text in texts}
        vectors = _cached(files)
        for batch in self._batches("Encoding concepts", [t for t in files if t not in vectors]):
            for text, vector in zip(batch, self._towers.texts(batch), strict=True):
                vectors[text] = _store(files[text], vector)
        return np.stack([vectors[text] for text in texts]).astype(float)

    def embed_images(self, paths: Sequence[Path]) -> ImageEmbeddings:
        files, unreadable = {}, {}
        for path in self._progress.track("Reading images", dict.fromkeys(paths)):
            try:
                digest = file_sha256(path)
            except (OSError, ValueError) as error:
                reason = getattr(error, "strerror", None) or error
                unreadable[path] = f"{path} cannot be read: {reason}."
            else:
                files[path] = self._cache_file("images", digest)
        vectors = _cached(files)
        with ThreadPoolExecutor(DECODING_THREADS) as pool:
            for batch in self._batches("Encoding images", [p for p in files if p not in vectors]):
                prepared = dict(zip(batch, pool.map(self._prepare, batch), strict=True))
                unreadable |= {p: x for p, x in prepared.items() if isinstance(x, str)}
                if good := [path for path in batch if path not in unreadable]:
                    embedded = self._towers.images([prepared[path] for path in good])
                    for path, vector in zip(good, embedded, strict=True):
                        # An image that was erased while its batch ran must leave no trace.
                        vectors[path] = _store(files[path], vector) if path.exists() else vector
        return ImageEmbeddings(vectors, unreadable)

    def _cache_file(self, kind: str, digest: str) -> Path:
        """One file for each input, named by its hash, so that erasure can find an image's."""
        name = re.sub(r"[^\w.-]", "_", Path(self.model).name)
        folder = self._cache / f"{name}-{self.revision[:16]}-v{CACHE_VERSION}"
        return folder / kind / digest[:2] / f"{digest}.npy"

    def _prepare(self, path: Path) -> Any:
        """The model's input, or the reason why there is none."""
        try:
            return self._towers.prepare(open_image(path))
        except UnreadableImageError as error:
            return str(error)

    def _batches(self, stage: str, inputs: list[Any]) -> Iterator[list[Any]]:
        if not inputs:
            return
        _ = self._towers
        self._progress.stage(stage, len(inputs))
        for start in range(0, len(inputs), self._batch_size):
            yield (batch := inputs[start : start + self._batch_size])
            self._progress.advance(len(batch))

    @cached_property
    def _towers(self) -> "Towers":
        self._progress.stage(f"Loading {self.model}")
        from modeling.privlex.towers import Towers

        if Path(self.model).is_dir() or not (commit := _downloaded_commit(self.model)):
            return Towers(self.model, self._device)
        # Stay with the downloaded revision: the cache's embeddings are of that one.
        return Towers(self.model, self._device, commit)


def _cached(files: dict[Any, Path]) -> dict[Any, np.ndarray]:
    vectors = {}
    for key, file in files.items():
        with suppress(OSError, ValueError, EOFError):
            vectors[key] = np.load(file, allow_pickle=False)
    return vectors


def _store(file: Path, vector: np.ndarray) -> np.ndarray:
    private_folder(file.parent)
    with atomic_file(file) as out:
        np.save(out, vector)
    return vector


def _downloaded_commit(model: str) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(model, "config.json")
    except ValueError:
        raise ModelingError(f"{model!r} is neither a folder nor the name of a model.") from None
    return Path(config).parent.name if isinstance(config, str) else None


def _text_sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
