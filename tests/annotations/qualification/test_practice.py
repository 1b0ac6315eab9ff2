"""A newcomer gets live work only after the practice, which leaves the dataset as it was."""

import pytest

from annotations import labelling
from annotations.dataset_settings import change_settings
from annotations.models import Change, Claim, Flag, Label, PracticeRecord, Review, Task, Vote
from annotations.qualification import marks, standing
from annotations.quality.measuring import measure
from annotations.schemes.changing import set_scheme
from audits import seats, staffing, verdicts
from modeling.schema.scheme import Scheme
from pairveil.core.errors import Conflict
from pairveil.site.overview.counts import statistics
from tests import factories
from tests.annotations.review.client import API
from tests.audits import auditing
from tests.factories import INTERESTS, LOCATION, review_body

RIGHT = review_body(interests=INTERESTS)
WRONG = review_body(interests=INTERESTS | {"value": "Cacti"})
WHY = "The shelf is full of plants."


@pytest.fixture
def course(dataset, cast, api):
    """Two practice records that `cast.annotator` reviewed, and one live record."""
    admin = api(cast.admin)
    records = [factories.reviewed(dataset, cast.annotator) for _ in range(2)]
    for each in records:
        reply = admin.put(f"{API}practice/records/{each.pk}", {"explanation": WHY})
        assert reply.status_code == 204
    assert admin.patch(f"{API}practice", {"required": True}).status_code == 200
    dataset.refresh_from_db()
    factories.record(dataset)
    return records


@pytest.fixture
def kim(cast):
    return cast.auditors[0]


@pytest.fixture
def me(reviewer, kim):
    return reviewer(kim)


@pytest.fixture
def decide(api, cast, kim):
    url = f"{API}practice/people/{kim.pk}"
    return lambda decision: api(cast.admin).post(url, {"decision": decision}).json()


def answer(me, *bodies):
    for body in bodies:
        task = me.next()
        assert task["kind"] == "practice"
        lesson = me.post(task["task"], body)["lesson"]
    return lesson


def test_a_pass_opens_live_work_and_changes_no_figure(dataset, course, me, reviewer, cast):
    def stored():
        rows = [list(each.objects.values()) for each in (Review, Label, Change, Vote, Task)]
        return rows, statistics(dataset), measure(dataset)

    before, live = stored(), dataset.records.get(review=None)
    task = me.next()
    assert me.next()["task"] == task["task"] and me.get("queue")["waiting"] == 2
    assert "Houseplants" not in str(task) and WHY not in str(task)
    me.post("open", {"record": live.pk}, 403)
    me.post("preload", status=204)
    me.post(f"{task['task']}/vote", {"private": True})
    assert me.refused(task["task"], review_body(interests=INTERESTS | {"value": ""}))
    first = me.post(task["task"], RIGHT)
    assert first == me.post(task["task"], RIGHT)
    me.post(task["task"], WRONG, 409)
    assert (first["lesson"]["explanation"], first["lesson"]["state"]) == (WHY, "practising")
    assert answer(me, RIGHT)["state"] == "passed"
    assert stored() == before and me.get("recent")["results"] == []
    assert me.next()["record"]["id"] == live.pk


def test_people_at_work_and_admins_carry_on(dataset, course, reviewer, cast):
    factories.record(dataset)
    assert [reviewer(each).next()["kind"] for each in (cast.annotator, cast.admin)] == ["first"] * 2


@pytest.mark.parametrize(
    ("body", "score"),
    [
        (WRONG, 0.5),
        (review_body(), 0.5),
        (review_body(interests=INTERESTS, location=LOCATION), 2 / 3),
    ],
)
def test_a_failure_stands_until_an_admin_decides(dataset, course, me, kim, decide, body, score):
    lesson = answer(me, RIGHT, body)
    assert lesson["state"] == "failed" and not all(each["right"] for each in lesson["labels"])
    assert me.next() is None and "An admin can" in me.get("queue")["terms"]
    # Neither the loss of the hard record nor turning practice off and on lets them in.
    marks.unmark(course[1], kim)
    for required in (False, True):
        standing.set_terms(dataset, kim, required)
    [held] = standing.held_up(dataset)
    assert (held.user, held.score) == (kim, score)
    assert [decide("retry")["attempt"] for _ in range(2)] == [2, 2]
    assert answer(me, RIGHT)["state"] == "passed"


def test_an_admin_passes_someone_or_sends_them_back(course, me, decide):
    task = me.next()
    assert decide("pass")["state"] == "admitted"
    me.post(task["task"], RIGHT, 409)
    live = me.next()
    decide("retry")
    assert (live["kind"], me.next()["kind"]) == ("first", "practice")
    # What they had in hand is not lost.
    me.post(live["task"], RIGHT)


def test_a_skip_or_flag_puts_a_record_off_and_an_exclusion_is_wrong(course, me):
    seen = []
    for path, body in (("skip", None), ("flag", {"reason": "Odd"})):
        seen.append((task := me.next())["record"]["id"])
        me.post(f"{task['task']}/{path}", body)
    assert seen == [each.pk for each in course] and Flag.objects.get().reason == "In practice: Odd"
    lesson = me.post(f"{me.next()['task']}/exclude", {"reason": "corrupt_image"})["lesson"]
    assert lesson["record"] == course[0].pk and answer(me, RIGHT)["state"] == "failed"
    assert not Review.objects.exclude(excluded_for="")


def test_word_of_a_minor_still_excludes_the_record(course, me):
    me.post(f"{me.next()['task']}/exclude", {"reason": "minor"})
    assert Review.objects.get(record=course[0]).excluded_for == "minor"


def test_a_record_whose_labels_change_is_paused(dataset, course, me, cast, reviewer):
    task, admin = me.next(), reviewer(cast.admin)
    admin.post(admin.post("open", {"record": course[0].pk})["task"], WRONG)
    me.post(task["task"], RIGHT, 409)
    assert [each.paused for each in marks.listed(dataset)] == [True, False]
    marks.mark(course[0], "They are cacti.", cast.admin)
    assert answer(me, WRONG, RIGHT)["state"] == "passed"


def test_a_few_records_among_paused_ones_decide_nothing(dataset, course, me, cast):
    marks.mark(third := factories.reviewed(dataset, cast.annotator), WHY, cast.admin)
    answer(me, RIGHT)
    for each in (course[1], third):
        labelling.send_back(each.labels.get(), cast.admin, "Wrong", "")
    assert me.next() is None and "being revised" in me.get("queue")["terms"]


def test_erasure_takes_the_answers_and_explanation_and_lets_nobody_in(dataset, course, me, cli):
    answer(me, WRONG)
    task = me.next()
    for each in course:
        cli("erase", each.external_id, "--yes")
    assert not Claim.objects.exists() and not PracticeRecord.objects.exists()
    me.post(task["task"], RIGHT, 404)
    assert me.next() is None and len(standing.held_up(dataset)) == 3


def test_a_new_attribute_pauses_the_records_and_keeps_earlier_answers_readable(
    dataset, course, me, cast, kim, pages
):
    answer(me, RIGHT)
    task, scheme = me.next(), dataset.scheme.as_dict()
    scheme["attributes"]["pets"] = {"kind": "text", "guidance": "Their animals."}
    set_scheme(dataset, Scheme(scheme), cast.admin, confirmed=True)
    me.post(task["task"], RIGHT, 409)
    assert me.next() is None
    assert pages(kim).get("/d/main/practice/answers/").status_code == 200


def test_nobody_reviews_afresh_a_record_that_they_practised_on(dataset, course, me, cast, reviewer):
    answer(me, RIGHT, RIGHT)
    me.review_next()
    change_settings(dataset, {"reviews_per_record": 2}, cast.admin)
    standing.set_terms(dataset, cast.admin, required=False)
    Review.objects.filter(record=course[0]).delete()
    Task.objects.create(dataset=dataset, record=course[0], source=course[0].source)
    assert me.next() is None
    me.post("open", {"record": course[0].pk}, 409)
    assert reviewer(cast.auditors[1]).next()["record"]["id"] == course[0].pk


def test_only_a_settled_record_can_be_marked(dataset, cast, api):
    admin, waiting = api(cast.admin), factories.record(dataset)
    reply = admin.put(f"{API}practice/records/{waiting.pk}", {"explanation": WHY})
    assert reply.status_code == 400 and "settled" in reply.text
    assert "records first" in admin.patch(f"{API}practice", {"required": True}).text


def test_answers_are_shown_to_their_author_and_to_admins(course, me, kim, cast, pages):
    answer(me, WRONG)
    url = f"/d/main/practice/answers/?person={kim.username}"
    shown = [WHY in pages(each).get(url).text for each in (kim, cast.admin, cast.auditors[1])]
    assert shown == [True, True, False]
    assert "Practise on 1 record" in pages(kim).get("/d/main/").text


def test_audits_wait_for_a_pass_and_never_hold_a_practised_record(
    dataset, course, me, kim, cast, decide, pages
):
    other = factories.reviewed(dataset, cast.annotator)
    audit = auditing.start(dataset)
    assert "Newcomers count once they pass" in staffing.shortage_of(audit)
    assert seats.next_seat(audit, kim) is None and seats.items_left(audit, kim) == 0
    item = audit.items.get(record=course[0])
    for path in ("items", f"items/{item.pk}"):
        assert me.client.get(f"{auditing.API}/first/{path}").status_code == 403
        assert pages(kim).get(f"{auditing.PAGES}/first/{path}/").status_code == 403

    decide("pass")
    audit.items.get(record=other).skipped_by.add(kim)
    held = seats.next_seat(audit, kim)
    decide("retry")
    answer(me, RIGHT, RIGHT)
    with pytest.raises(Conflict, match="Practice showed you"):
        verdicts.give_verdict(held, kim, "correct")
    assert auditing.judge(audit, [kim], ["correct"]).record == other
    assert seats.next_seat(audit, kim) is None
