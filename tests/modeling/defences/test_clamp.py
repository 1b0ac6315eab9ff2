"""Clamping, on tokens whose every one may hold a rare and strong mark of their class."""

# ruff: noqa: E402

import pytest

from tests import needs

torch = needs.module("torch")
pytestmark = pytest.mark.ml

from modeling.defences.clamp import LIMIT, learn_clamper
from modeling.tgap.filters import load_filter
from tests.modeling.scenes import CLASSES, LABELS, RECORDS, TOKENS, TRAIN, attack, noise


@pytest.fixture(scope="module")
def raw():
    """A class shifts all tokens a little, and sends two far out along a direction of its own."""
    tokens, rows = noise(), torch.arange(RECORDS)
    tokens[rows, :, CLASSES] += 0.7
    tokens[rows, 0, 3 + CLASSES] += 8
    tokens[rows, 1, 3 + CLASSES] -= 8
    return tokens


def learned(raw, each_class=1):
    return learn_clamper(list(raw[:TRAIN]), LABELS[:TRAIN], ["location"], each_class, "tiny")


def test_it_hides_more_than_erasing_the_means_does(source, raw):
    def read(tokens):
        return attack(source, raw, tokens, ["linear_mean", "linear_max"])["fresh"]

    erased, capped = read(learned(raw, 0)(raw)), read(learned(raw)(raw))
    assert min(read(raw).values()) > 0.75 and erased["linear_mean"] < 0.5
    assert erased["linear_max"] > 0.95 > capped["linear_max"] + 0.1


def test_it_caps_its_directions_and_spares_the_rest(raw):
    clamper = learned(raw)
    before, after = ((each - clamper.centre) @ clamper.readers.T for each in (raw, clamper(raw)))
    torch.testing.assert_close(after[..., :2], torch.zeros(RECORDS, TOKENS, 2), atol=1e-4, rtol=0)
    wanted = torch.cat([before[..., 2:5].clamp(-LIMIT, LIMIT), before[..., 5:]], -1)
    torch.testing.assert_close(after[..., 2:], wanted, atol=1e-4, rtol=0)


def test_strength_and_the_file(raw, tmp_path):
    (clamper := learned(raw, each_class=100)).save(tmp_path / "filter")
    loaded = load_filter(tmp_path / "filter")
    torch.testing.assert_close(loaded(raw), clamper(raw))
    moved = []
    for strength in (0, 1, 4, 100):
        loaded.strength = strength
        moved.append(float((loaded(raw) - raw).norm()))
    assert 0 == moved[0] < moved[1] < moved[2] == moved[3]
