import json

import pytest

from annotations import labelling
from annotations.independent.comparing import agree
from annotations.models import Claim, Label, Opinion, Review
from annotations.schemes.changing import set_scheme
from modeling.schema.scheme import PAPER, Scheme
from tests import factories
from tests.annotations.independent.helpers import YORK, amend, at, give, location
from tests.annotations.review.client import API
from tests.factories import LOCATION


@pytest.fixture
def admin(api, cast):
    return api(cast.admin)


@pytest.mark.parametrize(
    ("one", "other", "country", "is_same"),
    [
        ("Leeds, England, UK", "leeds, United Kingdom", "GB", True),
        ("UK", "United Kingdom", "GB", True),
        ("Leeds, UK", "UK", "GB", False),
        ("Portland, Oregon, USA", "Portland, USA", "US", True),
        ("Portland, Oregon, USA", "Portland, Maine, USA", "US", False),
    ],
)
def test_places_agree_in_any_spelling(one, other, country, is_same):
    labels = (LOCATION | {"value": each, "country": country} for each in (one, other))
    assert agree(PAPER["location"], *labels) == is_same


def test_an_admin_settles_a_disagreement_once(record, admin, disputed):
    [row] = admin.get(f"{API}disagreements").json()["results"]
    assert (row["id"], row["record"]["source_id"]) == (disputed, record.external_id)
    assert row["differs"] == ["location"]
    assert [each["labels"]["location"]["value"][:4] for each in row["reviews"]] == ["Leed", "York"]
    assert not Review.objects.exists()

    url = f"{API}disagreements/{disputed}"
    assert admin.post(url, at(YORK | {"quote": "not in the post"})).status_code == 400
    assert admin.post(url, {"exclude_for": ["minor"]}).status_code == 400
    reply = admin.post(url, at(YORK)).json()
    assert reply["labels"]["location"]["value"] == YORK["value"] == location(record)[0]
    assert admin.post(url, at(YORK)).json() == reply
    assert admin.post(url, at(LOCATION)).status_code == 409
    assert Claim.objects.filter(kind="settlement").count() == 1
    assert admin.get(f"{API}disagreements").json()["count"] == 0
    history = admin.get(f"{API}records/{record.pk}").json()["history"]
    assert [each["action"] for each in history] == ["reviewed", "independent", "independent"]


def test_the_admins_word_is_not_a_reviewers_to_change(record, team, admin, disputed):
    stale = team[0].post("open", {"record": record.pk})
    admin.post(f"{API}disagreements/{disputed}", at(YORK))
    team[0].post(stale["task"], at(None), 409)
    team[0].post("open", {"record": record.pk}, 403)


def test_different_answers_to_one_question_disagree(record, team, admin):
    give(team[0], None)
    body = at(None) | {"utility": {"question": record.question, "answers": ["Blue"]}}
    team[1].post(team[1].next()["task"], body)
    assert admin.get(f"{API}disagreements").json()["results"][0]["differs"] == ["utility"]


def test_a_dismissed_flag_brings_the_disagreement_back(record, admin, disputed):
    admin.post(f"{API}records/{record.pk}/report", {"reason": "Look."})
    assert "flagged" in admin.post(f"{API}disagreements/{disputed}", at(YORK)).text
    admin.post(f"{API}review/flags/{record.flags.get().pk}/resolve")
    reply = admin.post(f"{API}disagreements/{disputed}", {"exclude_for": "corrupt_image"})
    assert reply.json()["outcome"] == "excluded"


def test_the_page_takes_only_an_answer_that_still_stands(record, team, cast, pages, disputed):
    browser, url = pages(cast.admin), f"/d/main/disagreements/{disputed}/"
    york = Opinion.objects.last().pk
    amend(team[1], record, None)
    assert "Choose one" in browser.post(url, {"choice-location": york}).text
    browser.post(url, {"choice-location": Opinion.objects.first().pk})
    assert location(record) == (LOCATION["value"],)
    assert "settled already" in browser.get(url, follow=True).text


def test_reviews_are_compared_across_a_change_of_scheme(dataset, cast, team, admin):
    factories.own_scheme(dataset)
    kept, lost = factories.record(dataset), factories.record(dataset)

    def review(person, name, value, **more):
        label = factories.INTERESTS | {"value": value, "subject": "depicted"}
        labels = {each: {"state": "empty"} for each in dataset.scheme} | {name: label}
        person.post(person.next()["task"], at(None) | {"labels": labels})

    review(team[0], "occupation", "nurse"), review(team[0], "occupation", "driver")
    changed = json.loads(json.dumps(factories.OWN_SCHEME))
    changed["attributes"]["occupation"]["classes"] = ["teacher", "nurse"]
    changed["attributes"]["pet"] = {"kind": "choice", "classes": ["cat", "dog"]}
    set_scheme(dataset, Scheme(changed), cast.admin)
    review(team[1], "occupation", "nurse"), review(team[1], "occupation", "nurse")

    assert list(Label.objects.values_list("record", "value")) == [(kept.pk, "nurse")]
    [row] = admin.get(f"{API}disagreements").json()["results"]
    assert (row["record"]["id"], row["differs"]) == (lost.pk, ["occupation"])
    figures = admin.get(f"{API}agreement").json()["attributes"]
    assert [figures[name]["records"] for name in ("age", "occupation", "pet")] == [2, 1, 0]


def test_neither_reviewer_overrules_an_audit_of_their_label(record, team):
    give(team[0]), give(team[1], LOCATION | {"value": "leeds, UK"})
    labelling.send_back(Label.objects.get(), None, "Wrong town.", "")
    task = team[1].next()
    assert team[1].post(task["task"], task["form"])["kept"] == ["location"]


def test_erasure_takes_the_reviews(record, cli, admin, disputed):
    cli("erase", record.external_id, "--yes")
    assert not Opinion.objects.exists()
    assert admin.post(f"{API}disagreements/{disputed}", at(YORK)).status_code == 404


def test_an_import_does_not_change_a_record_between_its_reviews(dataset, cli, team, tmp_path):
    (tmp_path / "a.jpg").write_bytes(factories.jpeg())

    def load(caption):
        (tmp_path / "t.csv").write_text(f"id,image,caption\n1,a.jpg,{caption}\n")
        return cli("import", tmp_path / "t.csv", "--source", "Mine")

    load("A rug")
    give(team[0], None)
    task = team[1].next()
    assert "does not change its caption" in str(load("A carpet"))
    team[1].post(task["task"], at(None))
    assert Review.objects.get().record.caption == "A rug"
