"""Real threads on real connections, so that the database has to keep the promises."""

import pytest

from annotations.models import Change
from audits.report import audit_report
from tests import factories
from tests.annotations.review.client import at_once
from tests.audits import auditing
from tests.audits.auditing import API

pytestmark = pytest.mark.django_db(transaction=True)
NEXT = f"{API}/first/next"


def posts(*requests):
    return at_once([lambda each=each: each[0].post(*each[1:]) for each in requests])


@pytest.fixture
def eight(api, dataset):
    return [api(factories.person(dataset, f"person-{n}", "annotator")) for n in range(8)]


def test_eight_claims_never_share_a_seat(dataset, cast, eight):
    auditing.audit_of(dataset, cast.annotator, records=2)
    replies = posts(*((client, NEXT) for client in eight))
    assert sorted(reply.status_code for reply in replies) == [200] * 6 + [204] * 2
    assert len({reply.json()["seat"] for reply in replies if reply.status_code == 200}) == 6


def test_one_persons_eight_claims_are_one_seat(api, dataset, cast):
    audit = auditing.audit_of(dataset, cast.annotator, records=4)
    replies = posts(*((api(cast.admin), NEXT) for _ in range(8)))
    assert {reply.json()["seat"] for reply in replies} == {audit.seats.get(user=cast.admin).pk}


def test_three_last_verdicts_each_sent_three_times_settle_the_item_once(api, dataset, cast):
    audit = auditing.audit_of(dataset, cast.annotator)
    held = {person: api(person).post(NEXT).json()["seat"] for person in cast.auditors}
    requests = [
        (api(person), f"{API}/first/seats/{seat}", {"verdict": "incorrect"})
        for person, seat in [*held.items()] * 3
    ]
    assert {reply.status_code for reply in posts(*requests)} == {200}
    assert audit.items.get().verdict == "incorrect"
    assert Change.objects.filter(action="sent_back").count() == 1


def test_of_two_opposite_decisions_one_stands(api, dataset, cast):
    item = auditing.judge(auditing.audit_of(dataset, cast.annotator), cast.auditors, auditing.SPLIT)
    url = f"{API}/first/items/{item.pk}/decision"
    replies = posts(*((api(cast.admin), url, {"verdict": each}) for each in auditing.SPLIT[:2]))
    won, lost = sorted(replies, key=lambda reply: reply.status_code)
    item.refresh_from_db()
    assert (won.json()["verdict"], lost.status_code) == (item.verdict, 409)
    assert item.record.labels.get().awaits_correction == (item.verdict == "incorrect")


def test_eight_people_work_through_an_audit_together(dataset, cast, eight):
    audit = auditing.audit_of(dataset, cast.annotator, records=12)

    def work(client):
        done = 0
        while (reply := client.post(NEXT)).status_code == 200:
            url = f"{API}/first/seats/{reply.json()['seat']}"
            assert client.post(url, {"verdict": "correct"}).status_code == 200
            done += 1
        return done

    assert sum(at_once([lambda client=client: work(client) for client in eight])) == 36
    assert audit_report(audit)["total"]["audited"] == 12
