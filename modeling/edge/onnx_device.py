"""The device's half without torch: the file of `edge export`, under ONNX Runtime."""

import json
from pathlib import Path

import numpy as np
import onnxruntime
from PIL import Image

from modeling.defences.redact.painting import redacted
from modeling.edge.wire import LAYOUT, Sent
from modeling.errors import ModelingError

FORMAT_VERSION = 1
METADATA = "pairveil"


class OnnxDevice:
    def __init__(self, path: Path, threads: int = 0) -> None:
        if not path.is_file():
            raise ModelingError(f"{path} does not exist.")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        try:
            self.session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
            self.about = json.loads(self.session.get_modelmeta().custom_metadata_map[METADATA])
            version = int(self.about["format_version"])
        # ONNX Runtime's errors share no class but this.
        except Exception:
            raise ModelingError(f"{path} is not a file of `pairveil edge export`.") from None
        if version > FORMAT_VERSION:
            raise ModelingError(f"{path} comes from a newer Pairveil. Upgrade Pairveil.")
        self.changes_pixels = len(self.session.get_outputs()) > 1

    def encode(self, picture: Image.Image) -> list[np.ndarray]:
        """The tokens, and from a finder its map of evidence."""
        square = picture.resize((self.about["side"],) * 2, self.about["resample"])
        return list(self.session.run(None, {"pixels": np.asarray(square)}))

    def process(self, picture: Image.Image) -> tuple[Image.Image, Sent]:
        about, outputs = self.about, self.encode(picture)
        if self.changes_pixels:
            picture, outputs, _ = redacted(
                picture, outputs, self.encode, lambda each: each[1], about["strength"]
            )
        layout = {name: np.array(about[name]) for name in LAYOUT}
        return picture, Sent(outputs[0], model=about["model"], decoder=about["decoder"], **layout)
