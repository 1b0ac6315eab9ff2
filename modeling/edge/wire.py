"""All that a server gets of a picture, as a safetensors file. docs/edge.md has the format."""

import json
import struct
from dataclasses import dataclass
from typing import Self

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from modeling.errors import ModelingError

FORMAT, FORMAT_VERSION = "pairveil-tokens", 1
MOST_BYTES, MOST_PLACES, MOST_AXES = 32 * 2**20, 4096, 4
LAYOUT = ("prefix_ids", "slots", "positions")


@dataclass(frozen=True)
class Sent:
    """The fields of an `EncodedImage`, and the language model that they are for."""

    tokens: np.ndarray
    prefix_ids: np.ndarray
    slots: np.ndarray
    positions: np.ndarray
    model: str
    # The digest of that model's weights. A filter before version 4 has none.
    decoder: str = ""

    def dumps(self, bits: int = 32) -> bytes:
        tensors: dict[str, np.ndarray] = {
            name: np.ascontiguousarray(getattr(self, name), np.int32) for name in LAYOUT
        }
        tensors["tokens"] = tokens = np.ascontiguousarray(self.tokens, np.float32)
        if bits == 8:
            tensors["scales"] = scales = (np.abs(tokens).max(1, keepdims=True) / 127).clip(1e-30)
            tensors["tokens"] = (tokens / scales).round().astype(np.int8)
        about = {"format": FORMAT, "format_version": FORMAT_VERSION}
        about |= {"model": self.model, "decoder": self.decoder}
        # One key, since safetensors writes several in any order.
        return bytes(save(tensors, {"pairveil": json.dumps(about)}))

    @classmethod
    def loads(cls, content: bytes) -> Self:
        try:
            tensors = load(content)
            header = json.loads(content[8 : 8 + struct.unpack_from("<Q", content)[0]])
            about = json.loads(header["__metadata__"]["pairveil"])
            if about["format"] != FORMAT:
                raise KeyError("format")
            if about["format_version"] > FORMAT_VERSION:
                raise ModelingError("The tokens come from a newer Pairveil. Upgrade the server.")
            tokens = tensors["tokens"].astype(np.float32)
            if tensors["tokens"].dtype == np.int8:
                tokens *= tensors["scales"]
            layout = {name: tensors[name].astype(np.int64, casting="safe") for name in LAYOUT}
            sent = cls(tokens, model=str(about["model"]), decoder=str(about["decoder"]), **layout)
        except (SafetensorError, KeyError, TypeError, ValueError, RecursionError):
            raise ModelingError("This is not a file of `pairveil edge encode`.") from None
        sent._check()
        return sent

    def _check(self) -> None:
        places = self.prefix_ids.size
        if places > MOST_PLACES:
            raise ModelingError(f"A picture may have at most {MOST_PLACES:,} tokens.")
        if not (
            (self.tokens.ndim, self.prefix_ids.ndim, self.positions.ndim) == (2, 1, 2)
            and self.tokens.size
            and self.slots.shape == self.tokens.shape[:1]
            and 0 < len(self.positions) <= MOST_AXES
            and self.positions.shape[1] == places
            and all(((each >= 0) & (each < places)).all() for each in (self.slots, self.positions))
        ):
            raise ModelingError("The tokens and their places do not fit each other.")
        if not np.isfinite(self.tokens).all():
            raise ModelingError("The tokens hold NaN or infinity.")
