"""Attribution and the baselines that are built on it."""

# ruff: noqa: E402

import pytest

from tests import needs

torch = needs.module("torch")
pytestmark = pytest.mark.ml

from dataclasses import replace

from modeling.defences import DEFENCES
from modeling.evaluation.attribution import attribution, overlap, privacy_attribution
from modeling.evaluation.records import Record
from modeling.settings import Settings
from modeling.vlm.families import FAMILIES
from modeling.vlm.token_cache import TokenCache
from tests.modeling.records import context, example
from tests.modeling.releases import noise

SCORES = torch.arange(16.0)
THREE = Settings(masked_tokens=3)


@pytest.fixture
def token_cache(source, tmp_path):
    return TokenCache(tmp_path, source)


@pytest.fixture
def record(token_cache, tmp_path):
    noise(0).save(path := tmp_path / "picture.png")
    return Record(replace(example(location="Leeds, UK"), image=path), token_cache.image(path), {})


@pytest.mark.parametrize("method", ["hard_mask", "gaussian"])
@pytest.mark.parametrize("strength", [1, 2])
def test_only_the_highest_scoring_tokens_change(source, token_cache, record, method, strength):
    defence, given = DEFENCES[method].load()(), context(source, [], THREE, token_cache)
    defence.strength = strength
    masked = defence.protect(record, given).tokens
    highest = privacy_attribution(record, given.prompts, token_cache).argsort()[-3 * strength :]
    assert (masked != record.image.tokens).any(1).nonzero()[:, 0].tolist() == sorted(highest)
    assert masked[highest].any() == (method == "gaussian")
    assert torch.equal(masked, defence.protect(record, given).tokens)


@pytest.mark.parametrize("family", [name for name in FAMILIES if name != "minicpmv4_6"])
def test_the_attention_bias_reaches_every_step_of_generation(load, family):
    source = load(family)
    image = source.encode(noise(0, 112))
    defence, last = DEFENCES["attention_mask"].load()(), torch.arange(-3, 0)
    hidden = defence.mask(Record(example(), image, {}), last, context(source, [], THREE))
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


def test_a_token_that_the_model_cannot_see_has_no_attribution(token_cache, record):
    blind = replace(record.image, attention_bias=torch.tensor([-1e4] + [0.0] * 15))
    scores = attribution(replace(record, stored=blind), [("Where?", "Leeds")], token_cache)
    assert scores[0] == 0
    assert (scores[1:] > 0).all()


def test_overlap_is_intersection_over_union():
    assert overlap(SCORES, SCORES.roll(-2), 4) == 2 / 6
    assert overlap(SCORES, -SCORES, 8) == 0
