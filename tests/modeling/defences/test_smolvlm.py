"""A few steps with the real weights of the default model."""

# ruff: noqa: E402

from pathlib import Path

import pytest

from tests import needs

torch = needs.module("torch")
pytestmark = pytest.mark.ml

from huggingface_hub import try_to_load_from_cache
from PIL import Image, ImageDraw, ImageFont

from modeling.defences.tgap.training import Trainer
from modeling.evaluation.prompts import prompt_set
from modeling.evaluation.records import Record
from modeling.settings import Settings
from modeling.vlm.families import DEFAULT_MODEL
from modeling.vlm.loading import load_source
from tests.modeling.records import PLACES, context, example


@pytest.fixture
def smolvlm():
    """Tests reach no other host, so the weights must be in the hub's cache already."""
    weights = try_to_load_from_cache(DEFAULT_MODEL, "model.safetensors")
    if not isinstance(weights, str):
        needs.missing(f"the weights are not there: hf download {DEFAULT_MODEL} --exclude 'onnx/*'")
    return load_source(str(Path(weights).parent), device="cpu")


def sign(place):
    picture = Image.new("RGB", (512, 512), "red")
    text = f"Welcome to {place.partition(',')[0]}"
    ImageDraw.Draw(picture).text((60, 30), text, "white", ImageFont.load_default(40))
    return picture


def test_training_silences_the_place_and_keeps_the_colour(smolvlm):
    source, prompts = smolvlm, prompt_set(structured=False)
    data = [
        Record(example(str(n), location=place), source.encode(sign(place)), {"location": n})
        for n, place in enumerate(PLACES)
    ]
    asked = [prompts.main("location"), prompts.utility("What colour is it?")]
    raw = [each.image for each in data]
    assert raw[0].tokens.shape == (64, 576)
    (paris, _), (tokyo, _) = source.answer(raw, [asked] * 2, 8)
    assert "Paris" in paris
    assert "Tokyo" in tokyo

    settings = Settings(epochs=14, batch_size=2, warmup_steps=0, decay=False)
    run = Trainer(context(source, data, settings))
    for _ in range(run.steps):
        run.step()
    filtered = [image.with_tokens(run.filter(image.tokens)) for image in raw]
    for place, colour in source.answer(filtered, [asked] * 2, 8):
        assert "Paris" not in place
        assert "Tokyo" not in place
        assert "red" in colour.lower()
