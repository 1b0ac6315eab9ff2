"""The evidence remover and the leveller take away what attackers read."""

# ruff: noqa: E402

import pytest

from tests import needs

torch = needs.module("torch")
pytestmark = pytest.mark.ml

from modeling.defences.hardened.filter import HardenedFilter
from modeling.defences.hardened.levelling import learn_leveller
from modeling.defences.hardened.training import learn_remover
from modeling.defences.tgap.adapter import Adapter
from modeling.tgap.filters import load_filter
from tests.modeling.scenes import (
    CLASSES,
    COUNTS,
    LABELS,
    RECORDS,
    SETTINGS,
    TOKENS,
    WIDTH,
    noise,
    remover_for,
    scenes,
    strongest,
)

GIST = 8


def with_gist(tokens):
    """Each image gets two large values of its own on every token, as a scene gives it."""
    gist = torch.randn(RECORDS, 1, 2, generator=torch.Generator().manual_seed(9))
    tokens[..., GIST : GIST + 2] += 4 * gist
    return tokens


def traced(first_class):
    """A sign, and a trace of it on every token."""
    tokens, places = scenes(first_class)
    tokens[torch.arange(RECORDS), :, first_class + CLASSES] += 1
    return with_gist(tokens), places


def test_the_sign_and_its_trace_are_removed_also_for_classes_never_seen(source):
    raw, _ = traced(first_class=0)
    remover = remover_for(raw)
    assert strongest(source, raw, remover(raw)) < 0.55
    others, places = traced(first_class=3)
    assert remover.kept(others)[torch.arange(RECORDS), places].float().mean() < 0.1
    assert strongest(source, others, remover(others)) < 0.55


def test_without_levelling_the_trace_is_read(source):
    raw, _ = traced(first_class=0)
    assert strongest(source, raw, remover_for(raw, level_mean=False)(raw)) > 0.8


def test_levelling_keeps_the_gist_and_the_differences_between_tokens():
    raw = with_gist(noise())
    raw[torch.arange(RECORDS), :, CLASSES] += 20
    leveller = learn_leveller(raw.mean(1), LABELS, COUNTS, directions=4)
    levelled = leveller(raw, torch.ones(RECORDS, TOKENS).bool())
    before, after = raw.mean(1).std(0), levelled.mean(1).std(0)
    assert len(leveller.gist) == 2
    assert after[GIST : GIST + 2] == pytest.approx(before[GIST : GIST + 2], rel=0.05)
    assert (after[:3] < 0.1 * before[:3]).all()
    torch.testing.assert_close(levelled.diff(dim=1), raw.diff(dim=1))


def test_nothing_of_a_replaced_token_reaches_the_others():
    raw, _ = scenes()
    remover = remover_for(raw)
    kept = remover.kept(raw)
    altered = torch.where(kept[..., None], raw, noise())
    assert torch.equal(remover.leveller(raw, kept)[kept], remover.leveller(altered, kept)[kept])
    assert torch.equal(remover(raw, strength=100), remover.mean.expand_as(raw))


@pytest.mark.parametrize(("records", "most_directions"), [(6, 0), (12, 1)])
def test_few_ragged_or_unlabelled_records_give_a_filter(tmp_path, records, most_directions):
    raw, _ = scenes()
    ragged = [tokens[: 3 + n % 5].bfloat16() for n, tokens in enumerate(raw[:records])]
    remover = learn_remover(ragged, [*LABELS[: records - 2], {}, {}], COUNTS, SETTINGS, seed=0)
    assert remover.scores(raw).isfinite().all()
    assert len(remover.leveller.gist) <= most_directions
    HardenedFilter.join(remover, Adapter(WIDTH, scale=1.0)).save(tmp_path / "filter")
    filtered = load_filter(tmp_path / "filter")(raw)
    assert filtered.isfinite().all()
    torch.testing.assert_close(filtered, remover(raw))
