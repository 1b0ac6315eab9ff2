"""Training the finder where reviewers drew no regions."""

# ruff: noqa: E402

import pytest

from tests import needs

torch = needs.module("torch")
pytestmark = pytest.mark.ml

from types import SimpleNamespace

from modeling.defences.base import Context
from modeling.defences.redact.defence import Redact
from modeling.defences.redact.painting import Box, coverage, patches
from modeling.defences.redact.weak_regions import _confirmed
from modeling.errors import ModelingError
from modeling.evaluation.records import Record
from modeling.progress import Progress
from modeling.settings import Settings
from modeling.vlm.packing import EncodedImage
from tests.modeling import scenes
from tests.modeling.records import example


def image(tokens):
    return EncodedImage(tokens, None, None, torch.zeros(1, 1))


def plain_signs(first_class):
    """Twice as strong as usual, over the same noise."""
    tokens, places = scenes.scenes(first_class)
    return 2 * tokens - scenes.noise(seed=first_class), places


def trained(tokens, tmp_path):
    records = [
        Record(example(str(n), location="Oslo"), image(each), scenes.LABELS[n])
        for n, each in enumerate(tokens[: scenes.TRAIN])
    ]
    source, cache = SimpleNamespace(name="tiny"), SimpleNamespace(folder=tmp_path)
    settings, defence = Settings(pasted_copies=0), Redact()
    context = Context(
        source, records, scenes.COUNTS, None, settings, 0, cache, Progress(quiet=True)
    )
    defence.train(context, None)
    return defence.filter


def test_labels_alone_teach_where_a_sign_is_also_of_new_classes(tmp_path):
    finder = trained(plain_signs(0)[0], tmp_path)
    tokens, places = plain_signs(first_class=5)
    covered = [coverage(list(patches(finder.evidence(image(each)))), (3, 3)) for each in tokens]
    assert sum(each.flat[n] > 0.5 for each, n in zip(covered, places, strict=True)) > 0.9 * len(
        tokens
    )
    assert sum(each.sum() for each in covered) < 2 * len(tokens)
    assert sum(any(patches(finder.evidence(image(each)))) for each in scenes.noise(seed=9)) < 5


def test_a_guessed_box_that_looks_like_no_other_is_dropped():
    def box(n):
        return Box(n % 3 / 3, n // 3 / 3, (n % 3 + 1) / 3, (n // 3 + 1) / 3)

    torch.manual_seed(0)
    tokens, places = plain_signs(0)
    signs = [box(int(each)) for each in places]
    found = {n: [sign] for n, sign in enumerate(signs)}
    strays = range(0, len(signs), 4)
    for n in strays:
        found[n].append(box((int(places[n]) + 1 + n % 7) % 9))
    given = SimpleNamespace(seed=0, train=[SimpleNamespace(image=image(each)) for each in tokens])
    kept = _confirmed(given, found)
    assert sum(sign in kept[n] for n, sign in enumerate(signs)) > 0.9 * len(signs)
    assert sum(found[n][1] in kept[n] for n in strays) < 0.25 * len(strays)


def test_labels_that_no_part_of_a_picture_tells_are_refused(tmp_path):
    with pytest.raises(ModelingError, match="no evidence to learn from"):
        trained(scenes.noise(), tmp_path)
