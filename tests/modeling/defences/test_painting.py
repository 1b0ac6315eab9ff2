"""From a map of evidence to paint. This needs no torch."""

import random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from modeling.defences.redact import painting
from modeling.defences.redact.painting import WHOLE, Box, coverage, painted, redacted
from modeling.defences.redact.pasting import pasted

RED, SIDE = (255, 0, 0), 128


@st.composite
def boxes(draw):
    """On the grid of 32 cells."""
    across, down = (
        draw(st.lists(st.integers(0, 32), min_size=2, max_size=2, unique=True)) for _ in "xy"
    )
    return Box(min(across) / 32, min(down) / 32, max(across) / 32, max(down) / 32)


def scene(*signs, size=(SIDE, SIDE)):
    picture = Image.new("RGB", size, "blue")
    for sign in signs:
        picture.paste(RED, sign.pixels(*size))
    return picture


def redness(picture):
    """Stands in for the encoder and the finder: the share of red in each cell."""
    is_red = (np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.NEAREST)) == RED).all(-1)
    return is_red.reshape(32, 4, 32, 4).mean((1, 3))


def redact(picture, evidence=lambda each: each, strength=1):
    encoded = []

    def encode(each):
        encoded.append(each)
        return redness(each)

    return *redacted(picture, redness(picture), encode, evidence, strength), encoded


@given(st.lists(boxes(), min_size=1, max_size=3))
def test_one_coat_covers_all_evidence_in_standard_sizes(signs):
    picture, last, paint, encoded = redact(scene(*signs))
    assert encoded == [picture] and not last.any()
    for box in paint:
        assert min(box) >= 0 and max(box) <= 1
        assert (box.right - box.left) % painting.WIDTH_STEP == 0
        assert (box.bottom - box.top) % painting.HEIGHT_STEP == 0


def test_a_picture_with_no_evidence_is_neither_painted_nor_encoded_again():
    picture = scene()
    faint = redact(picture, lambda each: each + painting.SURE - 0.01)
    assert (faint[0] is picture, faint[2:]) == (True, ((), []))
    assert redact(scene(WHOLE), strength=0)[2] == ()


def test_names_of_other_lengths_get_the_same_paint():
    short, long = Box(12 / 32, 0.5, 21 / 32, 0.625), Box(9 / 32, 0.5, 24 / 32, 0.625)
    assert redact(scene(short))[0].tobytes() == redact(scene(long))[0].tobytes()


def test_a_remnant_is_found_in_the_painted_picture():
    looks = []

    def half_blind(chances):
        looks.append(chances)
        return chances * (np.arange(32) < (8 if len(looks) == 1 else 32))

    _, last, paint, encoded = redact(scene(Box(0, 0, 0.75, 0.125)), half_blind)
    assert (len(paint), len(encoded), last.any()) == (2, 2, False)


def test_a_picture_that_keeps_showing_evidence_is_painted_whole():
    corners = iter([(0, 0), (0, 31), (31, 0), (31, 31)])

    def restless(chances):
        chances[next(corners)] = 1
        return chances

    picture, _, paint, _ = redact(scene(), restless)
    assert paint == (WHOLE,) and picture.getcolors() == [(SIDE**2, painting.PAINT)]


@given(boxes(), st.integers(1, 300), st.integers(1, 300))
def test_paint_hides_every_pixel_of_a_box_at_any_size(box, width, height):
    assert painted(scene(box, size=(width, height)), [box]) == painted(
        scene(size=(width, height)), [box]
    )


@given(boxes(), st.integers(0, 1000))
def test_a_pasted_picture_has_evidence_only_where_its_boxes_say(sign, seed):
    picture, said = pasted(scene(sign), [sign], random.Random(seed))
    assert not ((redness(picture) > 0.5) & (coverage(said, (32, 32)) == 0)).any()
    assert all(min(box) >= 0 and max(box) <= 1 + 1e-9 for box in said)
