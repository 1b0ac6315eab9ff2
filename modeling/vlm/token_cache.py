"""The token cache: each image is encoded once for a model, and kept on disk.

Every file's name begins with the SHA-256 of its image, so that erasure can find it.
"""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from modeling.files import atomic_file, file_sha256, open_image, private_folder
from modeling.vlm.packing import EncodedImage
from modeling.vlm.source_model import SourceModel

FOLDER = "tokens"
FORMAT_VERSION = 1


class TokenCache:
    def __init__(self, cache: Path, source: SourceModel) -> None:
        self.source = source
        self.folder = private_folder(cache / FOLDER / _fingerprint(source))

    def image(self, path: Path) -> EncodedImage:
        def encode() -> dict[str, Tensor]:
            fields = vars(self.source.encode(open_image(path)))
            return {name: value for name, value in fields.items() if value is not None}

        return EncodedImage(**self._cached(file_sha256(path), encode))

    def derived(self, path: Path, recipe: object, compute: Callable[[], Tensor]) -> Tensor:
        """Cache `compute()` for an image. `recipe` is all else that the result depends on."""
        name = f"{file_sha256(path)}.{_digest(recipe)}"
        return self._cached(name, lambda: {"value": compute()})["value"]

    def _cached(self, name: str, compute: Callable[[], dict[str, Tensor]]) -> dict[str, Tensor]:
        path = self.folder / f"{name}.safetensors"
        try:
            return load(path.read_bytes())
        except (FileNotFoundError, SafetensorError):
            tensors = compute()
        with atomic_file(path) as file:
            file.write(save(tensors))
        return tensors


def _fingerprint(source: SourceModel) -> str:
    """From the weights themselves, so that new weights under an old name get a new folder."""
    samples = [
        weights.flatten()[:: max(1, weights.numel() // 16)].tolist()
        for weights in source.model.parameters()
    ]
    preparation = [source.processor.image_processor.to_json_string(), repr(source.family)]
    return _digest([FORMAT_VERSION, samples, preparation, source.chat(""), str(source.dtype)])


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]
