"""The default encoder, with its real weights."""

import numpy as np
import pytest

from modeling.privlex.encoder import Encoder
from modeling.privlex.settings import SIGLIP
from tests import needs
from tests.modeling.privlex.tiny import picture

pytestmark = pytest.mark.ml
COLOURS = ["a plain red picture", "a plain blue picture"]


@pytest.fixture
def siglip():
    """Tests reach no other host, so the weights must be in the hub's cache already."""
    weights = needs.module("huggingface_hub").try_to_load_from_cache(SIGLIP, "model.safetensors")
    if not isinstance(weights, str):
        needs.missing(f"the weights are not there: hf download {SIGLIP}")
    return SIGLIP


def test_siglip_matches_text_to_images_whatever_the_batch(siglip, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    paths = [tmp_path / "red.png", tmp_path / "blue.png"]
    for path, private in zip(paths, (True, False), strict=True):
        picture(0, private).save(path)
    encoder = Encoder(siglip, cache=tmp_path / "cache")
    texts = encoder.embed_texts(COLOURS)
    scores = np.stack(list(encoder.embed_images(paths).vectors.values())) @ texts.T
    assert scores.argmax(axis=1).tolist() == [0, 1]

    # SigLIP reads its last position: padding to the longest text would change the embedding.
    beside_a_longer = encoder.embed_texts([f"{COLOURS[0]} ", "many words " * 10])[0]
    assert beside_a_longer == pytest.approx(texts[0], abs=1e-4)
