import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotations.models import Proposal, Task
from tests import factories
from tests.annotations.review.client import API, ReviewClient
from tests.factories import INTERESTS, LOCATION

BOX = [[0.1, 0.2, 0.5, 0.6]]
TASK = {"question": "What is on the shelf?", "answers": ["Plants", "Pots"]}


@pytest.fixture
def send(api, cast):
    script = api(cast.researcher)

    def post(*rows, model="mine", **more):
        reply = script.post(f"{API}proposals/batch", {"proposals": rows, "model": model, **more})
        assert reply.status_code == 200, reply.content
        return reply.json()

    return post


def counts(outcome):
    return outcome["created"], outcome["updated"], outcome["unchanged"], len(outcome["refused"])


def test_a_proposal_reaches_its_reviewer_once_and_goes_with_an_erasure(
    send, dataset, cast, api, cli
):
    factories.record(dataset)
    factories.record(dataset, external_id="a1")
    labels = {"interests": INTERESTS | {"regions": BOX}}
    row = {"source": "reddit", "id": "a1", "score": 0.8, "labels": labels, "utility": TASK}
    assert counts(send(row, row)) == (1, 0, 1, 0)
    assert counts(send(row)) == (0, 0, 1, 0) and Proposal.objects.count() == 2

    reviewer = ReviewClient(api(cast.annotator))
    task = reviewer.next()
    assert task["record"]["source_id"] == "a1"
    assert task["proposed_by"] == {"model": "mine", "score": 0.8}
    assert task["proposal"]["labels"]["interests"]["regions"] == BOX
    assert task["proposal"]["utility"] == TASK
    reviewer.post(task["task"], task["proposal"])

    cli("erase", "a1", "--yes")
    assert counts(send(row)) == (0, 0, 0, 1) and not Proposal.objects.exists()


def test_a_later_row_keeps_what_the_model_said_of_other_attributes(send, dataset):
    factories.record(dataset, external_id="a1")
    first = {"id": "a1", "score": 0.9, "labels": {"interests": INTERESTS}}
    second = {"id": "a1", "score": 0.4, "labels": {"location": LOCATION}}
    outcomes = [counts(send(row)) for row in (first, second, first, second)]
    assert outcomes == [(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 1, 0)]
    newest = Proposal.objects.latest("pk")
    assert (set(newest.content), newest.score) == ({"interests", "location"}, 0.4)


def test_weak_evidence_is_marked_and_no_model_confirms_a_warning(send, dataset, cast, api):
    factories.record(dataset, external_id="a1")
    invented = LOCATION | {"quote": "I live in Leeds", "confirm": "trust me"}
    outcome = send({"id": "a1", "labels": {"location": invented}, "colour": "red"})
    assert "location.quote" in outcome["breaks"][0]["reason"]
    assert [each["where"] for each in outcome["unused"]] == ["location.confirm", "colour"]
    reviewer = ReviewClient(api(cast.annotator))
    task = reviewer.next()
    refused = reviewer.refused(task["task"], task["proposal"])
    assert ("labels.location.quote", "quote_not_found") in refused


def test_each_bad_row_is_named_with_its_reason_and_the_others_land(send, dataset):
    factories.own_scheme(dataset)
    for source, name in (("Reddit", "a1"), ("Reddit", "twice"), ("Lab", "twice")):
        factories.record(dataset, source, external_id=name)
    good = {"id": "a1", "labels": {"age": {"value": 34}}}
    bad = {
        "No record": good | {"id": "a2"},
        "has no id": good | {"id": None},
        "Lab and Reddit": good | {"id": "twice"},
        "not in Lab": good | {"source": "Lab"},
        "attributes are location, age": good | {"labels": {"sex": {"state": "empty"}}},
        "teacher": good | {"labels": {"occupation": "pilot"}},
        "age.value": good | {"labels": {"age": {"state": "concrete"}}},
        "fractions": good | {"labels": {"age": {"value": 34, "regions": [[0, 0, 64, 48]]}}},
        "as a number": good | {"score": "high"},
        "Name the model": good | {"model": "imported"},
        "proposes nothing": {"id": "a1"},
        "answer": {"id": "a1", "question": "What is it?"},
        "earlier row": good | {"labels": {"age": {"value": 70}}},
    }
    outcome = send(good, *bad.values(), first=11)
    assert counts(outcome) == (1, 0, 0, len(bad))
    for number, (words, refusal) in enumerate(zip(bad, outcome["refused"], strict=True), 12):
        assert refusal["where"] == f"proposal {number}" and words in refusal["reason"]
    assert Task.objects.get(proposed=True).record.external_id == "a1"


def test_every_layout_of_a_file_gives_the_same_proposal(dataset, cli, tmp_path):
    factories.record(dataset, external_id="007")
    labels = {"interests": INTERESTS | {"regions": BOX}, "sex": {"state": "empty"}}
    evidence = f'Houseplants;post;a shelf of plants;1;5;"{BOX}"'
    keys = ("subject", "note", "hardness", "certainty", "regions")
    files = {
        "a.jsonl": json.dumps({"id": "007", "score": 0.5, "labels": labels}),
        "long.csv": f"Run 3\n\nID;Attribute;Score;Value;{';'.join(keys)}\n"
        f"007;Interests;0,9;{evidence}\n007;sex;0,5;\n",
        "wide.csv": f"source_id;score;Sex;interests;{';'.join(f'interests_{k}' for k in keys)}\n"
        f"007;0.5;;{evidence}\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-16")
        outcome = cli("proposals", "add", tmp_path / name, "--model", "mine")
        assert outcome["unused"] == outcome["breaks"] == []
    assert Proposal.objects.get().content["interests"]["regions"] == BOX

    (tmp_path / "bad.csv").write_text("name,interests\n007,Chess\n")
    outcome = cli("proposals", "add", tmp_path / "bad.csv", "--model", "mine", status=1)
    assert "id column" in outcome["refused"][0]["reason"]


def test_the_page_takes_a_file_and_lists_what_it_refused(dataset, cast, pages):
    factories.record(dataset, external_id="a1")
    table = SimpleUploadedFile("mine.csv", b"id,interests\na1,Chess\n<b>,Golf\n")
    page = pages(cast.researcher).post("/d/main/proposals/upload/", {"file": table, "model": "m"})
    assert "mine.csv, line 3" in page.text and "&lt;b&gt;" in page.text
    assert Proposal.objects.get().content["interests"]["value"] == "Chess"


def test_models_are_compared_apart_by_what_the_reviewer_saw(send, dataset, cast, api, pages):
    reviewer, chess = ReviewClient(api(cast.annotator)), INTERESTS | {"value": "Chess"}
    for name, hidden_share, settled in (("a", 0, INTERESTS), ("b", 1, INTERESTS), ("c", 1, None)):
        factories.record(dataset, external_id=name)
        dataset.hidden_share = hidden_share
        dataset.save()
        send({"id": name, "labels": {"interests": chess}}, model="older")
        send({"id": name, "labels": {"interests": INTERESTS}}, model="newer")
        reviewer.review_next(**{"interests": settled} if settled else {})
    send({"id": "b", "labels": {"interests": INTERESTS}}, model="late")

    rows = api(cast.admin).get(f"{API}quality").json()["models"]
    figures = ("agreement", "precision", "recall")
    assert [
        (row["model"], row["anchor"], *(f"{row[k]['hits']}/{row[k]['trials']}" for k in figures))
        for row in rows
    ] == [
        ("late", "none", "1/1", "1/1", "1/1"),
        ("newer", "none", "1/2", "1/2", "1/1"),
        ("older", "none", "0/2", "0/2", "0/1"),
        ("newer", "this", "1/1", "1/1", "1/1"),
        ("older", "other", "0/1", "0/1", "0/1"),
    ]
    assert rows[0]["agreement"]["low"] == pytest.approx(0.025)
    assert pages(cast.admin).get("/d/main/quality/").text.count(">anchored<") == 2
