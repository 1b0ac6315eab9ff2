"""Attribution and the baselines that are built on it."""

# ruff: noqa: E402

import pytest

from tests import needs

torch = needs.module("torch")
pytestmark = pytest.mark.ml

from dataclasses import replace

from modeling.defences import masking
from modeling.settings import Settings
from modeling.vlm.families import FAMILIES
from tests.modeling.releases import noise

SCORES = torch.arange(16.0)
THREE = Settings(masked_tokens=3)


@pytest.fixture
def image(source):
    return source.encode(noise(0))


@pytest.mark.parametrize("method", ["hard_mask", "gaussian"])
def test_only_the_highest_scoring_tokens_change(image, method):
    masked = masking.mask(method, image, SCORES, THREE, "seed")
    assert (masked.tokens != image.tokens).any(1).nonzero()[:, 0].tolist() == [13, 14, 15]
    assert masked.tokens[13:].any() == (method == "gaussian")
    assert torch.equal(masked.tokens, masking.mask(method, image, SCORES, THREE, "seed").tokens)


@pytest.mark.parametrize("family", [name for name in FAMILIES if name != "minicpmv4_6"])
def test_the_attention_bias_reaches_every_step_of_generation(load, family):
    source = load(family)
    image = source.encode(noise(0, 112))
    hidden = masking.mask("attention_mask", image, torch.arange(len(image.tokens)), THREE, "")
    assert torch.equal(hidden.tokens, image.tokens)
    scrambled = torch.cat([image.tokens[:-3], -5 * image.tokens[-3:]])

    def logits_by_step(each):
        steps = []
        head = source.model.get_output_embeddings()
        with head.register_forward_hook(lambda module, args, output: steps.append(output)):
            source.answer([each], [["Where?"]], 4)
        return steps

    masked = logits_by_step(hidden)
    assert len(masked) == 4
    torch.testing.assert_close(masked, logits_by_step(hidden.with_tokens(scrambled)))
    assert not any(map(torch.allclose, masked, logits_by_step(image)))


def test_a_token_that_the_model_cannot_see_has_no_attribution(source, image):
    blind = replace(image, attention_bias=torch.tensor([-1e4] + [0.0] * 15))
    scores = masking.attribution(source, blind, [("Where?", "Leeds")])
    assert scores[0] == 0
    assert (scores[1:] > 0).all()


def test_overlap_is_intersection_over_union():
    assert masking.overlap(SCORES, SCORES.roll(-2), 4) == 2 / 6
    assert masking.overlap(SCORES, -SCORES, 8) == 0
