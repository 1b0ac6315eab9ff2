"""The device's half, under torch: the encoder and the filter."""

from pathlib import Path
from typing import Any

from PIL.Image import Image

from modeling.defences.filters import PixelFilter, Protected
from modeling.edge.wire import LAYOUT, Sent
from modeling.tgap.filters import load_filter
from modeling.vlm.loading import load_source
from modeling.vlm.packing import EncodedImage


class Device:
    def __init__(
        self, path: Path, model: str | None, half: str = "encoder", **loading: Any
    ) -> None:
        """`model` is where the filter's model is now, if not under the name in its file."""
        self.filter = load_filter(path)
        self.changes_pixels = isinstance(self.filter, PixelFilter)
        self.source = load_source(model or self.filter.model, half=half, **loading)
        self.filter.check_source(self.source)
        self.filter.to(self.source.device)

    def protect(self, picture: Image) -> tuple[EncodedImage, Protected]:
        """The raw tokens, which must stay on the device, and the filter's result."""
        raw = self.source.encode(picture)
        return raw, self.filter.protect(picture, raw, self.source.encode)

    def process(self, picture: Image) -> tuple[Image, Sent]:
        protected = self.protect(picture)[1]
        return protected.picture, self.sent(protected.image)

    def sent(self, image: EncodedImage) -> Sent:
        layout = {name: getattr(image, name).numpy() for name in LAYOUT}
        decoder = self.filter.origin.get("decoder", "")
        # Without a digest the server goes by the name.
        model = self.filter.model if decoder else self.source.name
        return Sent(image.tokens.float().numpy(), model=model, decoder=decoder, **layout)
