"""The eraser takes on an attribute that the whole scene shows, and no other."""

# ruff: noqa: E402

import pytest

from tests import needs

torch = needs.module("torch")
pytestmark = pytest.mark.ml

from modeling.defences.hardened.filter import HardenedFilter
from modeling.defences.hardened.leace import learn_eraser
from modeling.defences.hardened.training import learn_remover
from modeling.defences.tgap.adapter import Adapter
from modeling.tgap.filters import load_filter
from tests.modeling.scenes import (
    CLASSES,
    COUNTS,
    LABELS,
    RECORDS,
    SETTINGS,
    WIDTH,
    noise,
    remover_for,
    scenes,
    strongest,
)

UNRELATED = 8


def diffuse(seed=0):
    """Every token tells the class twice: by where it lies, and by how far it strays."""
    tokens, rows = noise(seed=seed), torch.arange(RECORDS)
    tokens[rows, :, CLASSES] += 3
    tokens[rows, :, 3 + CLASSES] *= 6
    return tokens


def test_a_diffuse_class_is_hidden_from_an_attacker_with_records_of_its_own(source):
    raw, others = diffuse(), diffuse(seed=1)
    scores = [
        strongest(source, others, remover_for(raw, erased_directions=n)(others)) for n in (0, 5)
    ]
    assert scores[0] > 0.9 and scores[1] < 0.6


def test_strength_sets_how_much_is_erased_and_the_rest_stays():
    raw = diffuse()
    eraser = learn_eraser(list(raw), LABELS, COUNTS, directions=5)
    centred = [(eraser(raw, each) - eraser.centre).flatten(0, 1) for each in (0, 0.4, 1, 2, 9)]
    ranks = [int(torch.linalg.matrix_rank(each, rtol=1e-4)) for each in centred]
    assert ranks == [16, 14, 11, 6, 6]
    assert (eraser(raw) - raw)[..., UNRELATED:].square().mean() < 0.02


def test_a_sign_that_is_replaced_needs_no_eraser():
    assert remover_for(scenes()[0], erased_directions=5).eraser is None


@pytest.mark.parametrize(
    ("tokens", "directions"), [(diffuse()[:7], 5), (diffuse(), 0), (torch.ones(RECORDS, 2, 4), 5)]
)
def test_few_records_like_tokens_or_no_directions_give_none(tokens, directions):
    assert learn_eraser(list(tokens), LABELS[: len(tokens)], COUNTS, directions) is None


def test_ragged_and_partly_labelled_records_give_a_filter_that_loads(tmp_path):
    raw = diffuse()
    ragged = [tokens[: 3 + n % 5].bfloat16() for n, tokens in enumerate(raw)]
    labels = [each | {"sex": n % 2} if n % 7 else {} for n, each in enumerate(LABELS)]
    settings = SETTINGS.changed({"erased_directions": 5})
    remover = learn_remover(ragged, labels, COUNTS | {"sex": 2}, settings, seed=0)
    HardenedFilter.join(remover, Adapter(WIDTH, scale=1.0)).save(tmp_path / "filter")
    loaded = load_filter(tmp_path / "filter")
    assert len(loaded.evidence.eraser.readers) == 10
    torch.testing.assert_close(loaded(raw), remover(raw))
