"""Unit-length embeddings of images and texts. The model is loaded only if the cache lacks one."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from modeling.errors import ModelingError
from modeling.files import UnreadableImageError, cache_folder, file_sha256, open_image
from modeling.privlex.cache import EmbeddingCache
from modeling.progress import Progress

if TYPE_CHECKING:
    from modeling.privlex.towers import Towers

MODEL_FILES = {".bin", ".json", ".model", ".safetensors", ".txt"}
DECODING_THREADS = min(8, os.cpu_count() or 1)


@dataclass
class ImageEmbeddings:
    """Each path asked for is in `vectors`, or in `unreadable` with the reason."""

    vectors: dict[Path, np.ndarray] = field(default_factory=dict)
    unreadable: dict[Path, str] = field(default_factory=dict)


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
        self._cache_folder = cache_folder(cache)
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
        found = {text: self._cache.get("texts", _text_sha256(text)) for text in texts}
        vectors = {text: vector for text, vector in found.items() if vector is not None}
        for batch in self._batches("Encoding concepts", [t for t in found if t not in vectors]):
            for text, vector in zip(batch, self._towers.texts(batch), strict=True):
                self._cache.put("texts", _text_sha256(text), vector)
                vectors[text] = vector
        return np.stack([vectors[text] for text in texts]).astype(float)

    def embed_images(self, paths: Sequence[Path]) -> ImageEmbeddings:
        result, pending = ImageEmbeddings(), {}
        self._progress.stage("Reading images", len(set(paths)))
        for path in dict.fromkeys(paths):
            try:
                digest = file_sha256(path)
            except (OSError, ValueError) as error:
                reason = getattr(error, "strerror", None) or error
                result.unreadable[path] = f"{path} cannot be read: {reason}."
            else:
                if (vector := self._cache.get("images", digest)) is None:
                    pending[path] = digest
                else:
                    result.vectors[path] = vector
            self._progress.advance()
        with ThreadPoolExecutor(DECODING_THREADS) as pool:
            for batch in self._batches("Encoding images", list(pending)):
                prepared = dict(zip(batch, pool.map(self._prepare, batch), strict=True))
                result.unreadable |= {p: x for p, x in prepared.items() if isinstance(x, str)}
                if good := [path for path in batch if path not in result.unreadable]:
                    vectors = self._towers.images([prepared[path] for path in good])
                    for path, vector in zip(good, vectors, strict=True):
                        self._keep(path, pending[path], vector)
                        result.vectors[path] = vector
        return result

    def _keep(self, path: Path, digest: str, vector: np.ndarray) -> None:
        # An image that was erased while its batch ran must leave no trace.
        if path.exists():
            self._cache.put("images", digest, vector)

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
    def _cache(self) -> EmbeddingCache:
        return EmbeddingCache(self._cache_folder, self.model, self.revision)

    @cached_property
    def _towers(self) -> "Towers":
        self._progress.stage(f"Loading {self.model}")
        from modeling.privlex.towers import Towers

        if Path(self.model).is_dir() or not (commit := _downloaded_commit(self.model)):
            return Towers(self.model, self._device)
        # Stay with the downloaded revision: the cache's embeddings are of that one.
        return Towers(self.model, self._device, commit)


def _downloaded_commit(model: str) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(model, "config.json")
    except ValueError:
        raise ModelingError(f"{model!r} is neither a folder nor the name of a model.") from None
    return Path(config).parent.name if isinstance(config, str) else None


def _text_sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
