"""The file that a device sends."""

# ruff: noqa: E402

import pytest

from tests import needs

needs.module("safetensors")
pytestmark = pytest.mark.ml

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from modeling.edge import wire
from modeling.edge.wire import Sent
from modeling.errors import ModelingError

TOKENS = np.random.default_rng(0).normal(0, 6, (64, 576)).astype(np.float32)
SENT = Sent(TOKENS, np.arange(70), np.arange(5, 69), np.arange(70)[None], "a/model", "0123")


def test_floats_arrive_unchanged():
    np.testing.assert_equal(vars(Sent.loads(SENT.dumps())), vars(SENT))


def test_smolvlms_tokens_take_under_40_kb_in_8_bits():
    content = replace(SENT, tokens=np.vstack([0 * TOKENS[:1], TOKENS[1:]])).dumps(8)
    arrived = Sent.loads(content).tokens
    assert len(content) < 40_000 and not arrived[0].any()
    assert (abs(arrived - TOKENS).max(1) <= abs(TOKENS).max(1) / 253)[1:].all()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"tokens": TOKENS * np.inf}, "NaN"),
        ({"tokens": TOKENS[:3]}, "do not fit"),
        ({"tokens": TOKENS[0]}, "do not fit"),
        ({"slots": np.arange(64) + 7}, "do not fit"),
        ({"positions": np.arange(70)[None] - 1}, "do not fit"),
        ({"positions": np.zeros((9, 70))}, "do not fit"),
        ({"prefix_ids": np.arange(wire.MOST_PLACES + 1)}, "at most 4,096"),
    ],
)
def test_what_no_encoder_makes_is_refused(change, reason):
    with pytest.raises(ModelingError, match=reason):
        Sent.loads(replace(SENT, **change).dumps())


def test_a_newer_format_asks_for_an_upgrade(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(wire, "FORMAT_VERSION", wire.FORMAT_VERSION + 1)
        content = SENT.dumps()
    with pytest.raises(ModelingError, match="Upgrade"):
        Sent.loads(content)


@given(st.integers(0, 600), st.binary(min_size=1, max_size=3), st.booleans())
def test_a_damaged_file_is_read_or_refused(at, junk, is_cut):
    whole = SENT.dumps(8)
    try:
        sent = Sent.loads(whole[:at] + junk + (b"" if is_cut else whole[at + len(junk) :]))
    except ModelingError as error:
        assert str(error).endswith(".")
    else:
        assert not is_cut and sent.tokens.shape == TOKENS.shape
