"""The token cache: each image is encoded once for a model, and kept on disk.

Every file's name begins with the SHA-256 of its image, so that erasure can find it.
"""

import hashlib
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PIL.Image import Image
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from modeling.files import atomic_file, file_sha256, open_image, private_folder
from modeling.vlm import token_bank
from modeling.vlm.packing import EncodedImage
from modeling.vlm.source_model import SourceModel

FOLDER = "tokens"
FORMAT_VERSION = 1


class TokenCache:
    def __init__(self, cache: Path, source: SourceModel) -> None:
        self.root, self.source = cache, source
        self.folder = private_folder(
            cache / FOLDER / _digest([FORMAT_VERSION, *source.fingerprint()])
        )
        self._held: dict[str, EncodedImage] = {}
        self._held_bytes = 0

    def image(self, path: Path) -> EncodedImage:
        return self.reader(path)()

    def reader(self, path: Path) -> Callable[[], EncodedImage]:
        """Encodes the image if need be. The result gives it back, from memory or from disk."""
        read = partial(self._image, path, file_sha256(path))
        read()
        return read

    def _image(self, path: Path, name: str) -> EncodedImage:
        if name in self._held:
            return self._held[name]
        image = self._encoded(name, partial(open_image, path))
        if self._held_bytes + image.tokens.nbytes <= token_bank.HELD_BYTES:
            self._held[name] = image
            self._held_bytes += image.tokens.nbytes
        else:
            token_bank.return_freed_tokens()
        return image

    def altered(self, path: Path, picture: Image) -> EncodedImage:
        """The tokens of a picture that was made from this image, and from no other."""
        pixels = [picture.size, hashlib.sha256(picture.tobytes()).hexdigest()]
        return self._encoded(f"{file_sha256(path)}.{_digest(pixels)}", lambda: picture)

    def _encoded(self, name: str, picture: Callable[[], Image]) -> EncodedImage:
        def encode() -> dict[str, Tensor]:
            fields = vars(self.source.encode(picture()))
            return {name: value for name, value in fields.items() if value is not None}

        return EncodedImage(**self._cached(name, encode))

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


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]
