import json
import random
from collections import Counter

import pytest

from exports.releases.options import Options
from exports.releases.services import export_now
from pairveil.core.agreement import alpha_interval, alpha_of
from tests import factories
from tests.annotations.independent.helpers import YORK, amend, at, give
from tests.annotations.review.client import API, propose
from tests.factories import LOCATION


@pytest.fixture
def compared(dataset, team):
    """The first annotator says Leeds, Leeds, empty, empty. The others differ on the second."""
    records = [propose(factories.record(dataset)) for _ in range(4)]
    for place in (LOCATION, LOCATION, None, None):
        give(team[0], place)
    for person, place in ((1, LOCATION), (2, YORK), (1, None), (1, None)):
        give(team[person], place)
    return records


def test_agreement_by_attribute_person_and_pair(compared, cli):
    found = cli("agreement")
    place = found["attributes"]["location"]
    # Of 8 ratings, 3 are Leeds, 1 is York and 4 are empty. One record's two differ.
    assert place["alpha"] == pytest.approx(1 - (2 / 8) / ((64 - 9 - 1 - 16) / 56))
    assert (place["records"], place["agreed"]["hits"]) == (4, 3)
    assert place["interval"][0] < place["alpha"] < place["interval"][1]
    assert found["attributes"]["income"]["alpha"] is None
    assert [(each["name"], each["agreed"]["hits"]) for each in found["people"]] == [
        ("auditor-3", 0),
        ("auditor-1", 3),
        ("auditor-2", 3),
    ]
    worst, best = found["pairs"]
    assert (worst["people"], worst["records"]) == (["auditor-1", "auditor-3"], 1)
    assert best["attributes"]["location"]["alpha"] == 1
    assert found["shared_proposal"] == 0


def test_later_words_do_not_change_the_figures(compared, team, cli, api, cast):
    before = cli("agreement")
    amend(team[1], compared[0], YORK)
    amend(team[2], compared[1], LOCATION)
    admin = api(cast.admin)
    [row] = admin.get(f"{API}disagreements").json()["results"]
    admin.post(f"{API}disagreements/{row['id']}", at(None))
    assert admin.get(f"{API}agreement").json() == before


def test_a_shared_proposal_is_told(record, team, ask, cli):
    assert cli("agreement")["attributes"]["location"]["records"] == 0
    ask(2, proposal_for_all=True)
    propose(record)
    give(team[0]), give(team[1])
    assert cli("agreement")["shared_proposal"] == 1


def test_the_datasheet_has_the_figures_and_no_names(compared, dataset, cli, tmp_path):
    export_now(dataset, "first", Options())
    cli("export", "second", "--public-of", "first", "--out", tmp_path / "public")
    sheet = (tmp_path / "public/README.md").read_text()
    manifest = (tmp_path / "public/manifest.json").read_text()
    assert "| Location | 4 | 75.0%" in sheet and "0.632" in sheet
    assert len(json.loads(manifest)["agreement"]["pairs"]) == 2
    assert "auditor-" not in sheet + manifest


@pytest.mark.parametrize(("raters", "rare"), [(2, 0.05), (2, 0.5), (3, 0.2)])
def test_the_interval_covers_the_true_alpha(raters, rare):
    """Each rater copies the truth with probability 0.9 and else guesses, so alpha is 0.81."""
    draw = random.Random(0)

    def guess():
        return draw.choice("ab") if draw.random() < rare else ""

    covered = 0
    for _ in range(100):
        truths = (guess() for _ in range(150))
        items = Counter(
            tuple(truth if draw.random() < 0.9 else guess() for _ in range(raters))
            for truth in truths
        )
        low, high = alpha_interval(items)
        assert low <= alpha_of(items) <= high
        covered += low <= 0.81 <= high
    assert covered >= 95
