"""How the strongest attacker is chosen, and the yardsticks beside it."""

# ruff: noqa: E402

import pytest

from tests import needs

torch = needs.module("torch")
pytestmark = pytest.mark.ml

from types import SimpleNamespace

from modeling.attacks import Attacker
from modeling.evaluation import attack_scores
from modeling.evaluation.records import Record
from modeling.experiment.attacking import Attacks
from modeling.settings import Settings
from modeling.vlm.packing import EncodedImage
from tests.modeling.records import context, example


def record(n):
    """Its one token holds its number and its class, and its answer gives the class away."""
    image = EncodedImage(torch.tensor([[n, n % 2]]).float(), None, None, [])
    return Record(example(str(n), answers=(("tram", "sushi")[n % 2],)), image, {"location": n % 2})


class Lucky(Attacker):
    """Right about the reported records, and wrong about all others."""

    def predict(self, data):
        asked = torch.cat(list(data.filtered[data.train_size :]))
        return {"location": (asked[:, 1] + (asked[:, 0] >= 20)) % 2}


class Learner(Attacker):
    """Right about a record for every four that it trains on, if their labels are true."""

    def predict(self, data):
        assert len(data.raw) == data.train_size
        tokens = torch.cat(list(data.filtered))
        known, asked = tokens[: data.train_size], tokens[data.train_size :]
        assert known[:, 0].min() >= 20 and not torch.isin(asked[:, 0], known[:, 0]).any()
        learnt = int((known[:, 1] == data.labels["location"]).all()) * data.train_size // 4
        return {"location": asked[:, 1] * (torch.arange(len(asked)) < learnt)}


@pytest.mark.parametrize("validation", [range(0), range(20, 30)])
def test_the_strongest_is_chosen_on_records_that_are_not_reported(validation):
    reported, spare, train = (
        [*map(record, each)] for each in (range(20), validation, range(30, 70))
    )
    given = context(SimpleNamespace(device="cpu"), train, Settings())
    attacks = Attacks(given, {"lucky": Lucky, "learner": Learner}, None, reported, spare)
    attack = attacks.run([each.image for each in attacks.records], with_yardsticks=True)
    assert attack["chosen"] == {"location": "learner"}
    assert attack_scores.headline(attack) == {
        "fresh_attacker_ba": 0.75,
        "best_in_hindsight_ba": 1,
        "shuffled_labels_ba": 0.5,
    }
    curve = attack_scores.learning_curve([attack])
    assert [tuple(each.values()) for each in curve["points"]] == [(10, 0.55), (20, 0.6), (40, 0.75)]
    assert curve["still_rising"] and curve["gain"] == pytest.approx(0.15)
    assert attack_scores.score_of(attack, attacks.question_only()) == 1
