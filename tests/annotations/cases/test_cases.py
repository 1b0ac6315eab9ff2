"""Threads, the inbox and examples: who reads what, and where the words never go."""

import re

import pytest
from django.apps import apps

from annotations import labelling
from annotations.cases import examples, inbox, threads
from annotations.models import Claim, Message
from annotations.quality import planting
from annotations.recall.reopening import recall
from annotations.review import flags
from curation.models import Dataset
from tests import factories
from tests.annotations.review.client import API, propose
from tests.annotations.schemes import editing
from tests.audits import auditing
from tests.factories import INTERESTS, review_body

WORDS = "zq7words"


@pytest.fixture
def say(api):
    def post(user, record_id, text=WORDS, status=201, **more):
        reply = api(user).post(f"{API}records/{record_id}/thread", {"text": text, **more})
        assert reply.status_code == status, reply.content

    return post


@pytest.fixture
def reads(api, pages):
    """Whether the words reach the person on any route."""

    def anywhere(user, record_id):
        script, browser = api(user), pages(user)
        calls = ("inbox", "cases", "examples", f"records/{record_id}/thread")
        paths = ("inbox/", "cases/", "guidelines/", f"cases/{record_id}/")
        replies = [script.get(API + each) for each in calls]
        replies += [browser.get(f"/d/main/{each}") for each in paths]
        return any(WORDS in each.text for each in replies)

    return anywhere


def example_of(record, admin):
    threads.write(record, admin, "admin", f"{WORDS} ruling", settles=True)
    return examples.add(record, admin, f"{WORDS} lesson")


def test_a_question_reaches_the_admins_and_the_answer_comes_back(dataset, cast, api, pages, say):
    record = factories.record(dataset)
    say(cast.annotator, record.pk, status=404)
    api(cast.annotator).post(f"{API}review/next")
    for _ in range(2):
        say(cast.annotator, record.pk, "Is a fern a houseplant?")
    for text in (" ", "x" * 2001):
        say(cast.annotator, record.pk, text, status=400)
    say(cast.annotator, record.pk, status=403, settles=True)
    assert inbox.unread(dataset, cast.admin) == Message.objects.count() == 1
    admin = api(cast.admin)
    assert admin.get(f"{API}cases?state=open").json()["count"] == 1
    pages(cast.admin).post(f"/d/main/cases/{record.pk}/", {"text": "Yes.", "settles": "1"})
    assert admin.get(f"{API}cases?state=open").json()["count"] == 0
    admin.post(f"{API}inbox/read", {})
    assert inbox.unread(dataset, cast.admin) == 0

    [notice] = api(cast.annotator).get(f"{API}inbox").json()["results"]
    assert (notice["sender"], notice["text"], notice["read"]) == ("admin", "Yes.", False)
    browser = pages(cast.annotator)
    assert re.search(r"Inbox <span[^>]*>1<", browser.get("/d/main/guidelines/").text)
    assert ">new<" in browser.get("/d/main/inbox/").text
    assert inbox.unread(dataset, cast.annotator) == 0
    assert api(cast.auditors[0]).get(f"{API}cases").json()["count"] == 0
    say(cast.annotator, record.pk, "And a cactus?")
    assert admin.get(f"{API}records/{record.pk}/thread").json()["state"] == "open"


def test_the_inbox_has_rejected_labels_and_answers_to_flags(dataset, cast):
    audit = auditing.audit_of(dataset, cast.annotator)
    record = auditing.judge(audit, cast.auditors, auditing.WRONG, "No plants.").record
    flags.report(record, cast.annotator, "I see plants.")
    flags.resolve(dataset, cast.admin, record.flags.get().pk, "They are plastic.")
    answer, rejection = inbox.notices(dataset, cast.annotator)
    assert (answer.text, rejection.kind) == ("They are plastic.", "sent_back")
    assert "No plants." in rejection.text


def test_whoever_may_audit_reads_nothing_until_the_verdicts_are_in(dataset, cast, say, reads):
    record = factories.reviewed(dataset, cast.annotator)
    example_of(record, cast.admin)
    audit = auditing.start(dataset)
    other = factories.person(dataset, "second-admin", "admin")
    say(cast.annotator, record.pk)
    assert not reads(other, record.pk) and not reads(cast.auditors[0], record.pk)
    assert inbox.unread(dataset, other) == 0 and threads.waiting_for_blindness(dataset, other) == 1
    assert reads(cast.annotator, record.pk) and reads(cast.researcher, record.pk)
    auditing.judge(audit, cast.auditors, auditing.AGREED)
    assert inbox.unread(dataset, other) == 1 and reads(cast.auditors[0], record.pk)


def test_independent_reviewers_read_nothing_until_it_is_settled(
    dataset, cast, reviewer, say, reads
):
    Dataset.objects.update(reviews_per_record=2)
    record = factories.record(dataset)
    first, second = map(reviewer, cast.auditors[:2])
    first.review_next(interests=INTERESTS)
    say(cast.auditors[0], record.pk)
    task = second.next()
    assert not reads(cast.auditors[1], record.pk) and not reads(cast.admin, record.pk)
    second.post(task["task"], review_body())
    assert reads(cast.admin, record.pk) and not reads(cast.auditors[1], record.pk)
    admin = reviewer(cast.admin)
    admin.post(admin.post("open", {"record": record.pk})["task"], review_body())
    assert reads(cast.auditors[1], record.pk)


def test_a_thread_gives_no_planted_check_away(
    dataset, cast, reviewer, always_plant, pages, say, reads
):
    settled = factories.reviewed(dataset, cast.auditors[0], external_id="same")
    real = factories.record(dataset, external_id="same ", image=settled.image)
    propose(real, interests=INTERESTS)
    me, browser = reviewer(cast.annotator), pages(cast.annotator)
    check = me.next()
    say(cast.auditors[0], settled.pk)
    me.post(check["task"], check["form"])
    assert me.next()["record"]["id"] == real.pk and not reads(cast.annotator, settled.pk)

    def page(record):
        main = browser.get(f"/d/main/cases/{record.pk}/").text.partition("<main")[2]
        return re.sub(r'value="[^"]*"|/\d+/|\s', "", main)

    assert page(settled) == page(real)
    say(cast.annotator, settled.pk, "Was that right?")
    say(cast.admin, settled.pk, "No: houseplants.")
    assert inbox.unread(dataset, cast.annotator) == 1
    me.post(me.post("open", {"record": settled.pk})["task"], review_body(interests=INTERESTS))
    assert Claim.objects.get(pk=check["task"]).caught is False
    assert settled not in planting.plantable(dataset)


def test_an_example_is_in_the_versions_from_its_adding_to_its_removal(
    dataset, cast, api, pages, say
):
    record, admin = factories.reviewed(dataset, cast.annotator), api(cast.admin)
    url, body = f"{API}records/{record.pk}/example", {"explanation": "zq7lesson"}
    assert admin.put(url, body).status_code == 409
    say(cast.admin, record.pk, settles=True)
    assert [admin.put(url, body).json()["added_in"] for _ in range(2)] == [2, 2]
    browser = pages(cast.auditors[0])
    screen = browser.get("/d/main/review/").text
    assert "zq7lesson" in screen and "An example was added." in screen
    assert [admin.delete(url).status_code for _ in range(2)] == [204, 204]
    paths = ("scheme/1/", "scheme/2/", "scheme/3/", "guidelines/")
    shown = ["zq7lesson" in browser.get(f"/d/main/{each}").text for each in paths]
    assert shown == [False, True, False, False]


@pytest.mark.parametrize("event", ["minor", "amended", "sent back", "recalled"])
def test_an_example_that_no_longer_holds_is_not_shown(dataset, cast, event):
    record = factories.reviewed(dataset, cast.annotator)
    example_of(record, cast.admin)
    assert examples.shown(dataset, cast.researcher)
    {
        "minor": lambda: flags.report(record, cast.annotator, "", minor=True),
        "amended": lambda: labelling.save_review(record, cast.admin, review_body()),
        "sent back": lambda: labelling.send_back(record.labels.get(), None, "Wrong.", ""),
        "recalled": lambda: recall(dataset, {"reviewer": cast.annotator}, None),
    }[event]()
    assert examples.shown(dataset, cast.researcher) == []


def test_an_example_follows_a_labs_own_scheme(dataset, cast):
    factories.own_scheme(dataset)
    example_of(editing.reviewed(dataset, cast.annotator, occupation="nurse"), cast.admin)
    job = dataset.scheme.as_dict()["attributes"]["occupation"]
    editing.change(dataset, {"occupation": "job"}, occupation=None, job=job, pet=editing.PET)
    [example] = examples.shown(dataset, cast.annotator)
    assert example.labels["job"]["value"] == "nurse" and "pet" not in example.labels


def rows_holding(words):
    return {
        model.__name__
        for model in apps.get_models()
        if words in str(list(model._default_manager.values_list()))
    }


def test_the_words_enter_no_release_and_go_with_the_record(dataset, cast, cli, tmp_path):
    record = factories.reviewed(dataset, cast.annotator)
    example_of(record, cast.admin)
    cli("export", "v1", "--out", tmp_path / "v1")
    cli("export", "v2", "--profile", "public", "--out", tmp_path / "v2")
    files = [each for each in tmp_path.rglob("*") if each.is_file()]
    assert len(files) > 5 and not [each for each in files if WORDS.encode() in each.read_bytes()]
    examples.remove(record, cast.admin)
    recall(dataset, {"reviewer": cast.annotator}, cast.admin, reason=WORDS)
    assert rows_holding(WORDS) == {"Message", "Notice", "Example", "Change", "Task"}
    cli("erase", record.external_id, "--yes")
    assert rows_holding(WORDS) == set()
