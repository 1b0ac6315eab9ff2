import pytest
from django.urls import reverse

from annotations.models import Review, Task
from annotations.review.flags import flagged
from tests import factories
from tests.factories import review_body


@pytest.fixture
def flag(desk, cast, dataset):
    factories.record(dataset)
    me = desk(cast.annotator)
    task = me.next()["task"]
    me.post(f"{task}/flag", {"reason": " "}, status=400)
    for _ in range(2):
        me.post(f"{task}/flag", {"reason": "Is <b>this</b> a child?"})
    return flagged(dataset).get()


def test_a_flagged_record_leaves_the_queue_and_waits_for_an_admin(flag, desk, cast, pages):
    assert desk(cast.admin).next() is None
    desk(cast.annotator).post("open", {"record": flag.record_id}, status=409)
    (listed,) = desk(cast.admin).get("flags")["results"]
    assert (listed["reason"], listed["flagged_by"]) == ("Is <b>this</b> a child?", "annotator")
    page = pages(cast.admin).get(reverse("review:flags", args=["main"]))
    assert "Is &lt;b&gt;this&lt;/b&gt; a child?" in page.text
    assert flag.record.changes.count() == 1


def test_an_answer_reaches_the_next_reviewer(flag, desk, cast, pages):
    pages(cast.admin).post(reverse("review:resolve", args=["main", flag.pk]), {"note": "An adult"})
    assert desk(cast.annotator).next()["notes"][0]["text"] == "An adult"
    desk(cast.admin).post(f"flags/{flag.pk}/resolve", {}, status=409)


def test_an_admin_can_exclude_it(flag, desk, cast, dataset):
    admin = desk(cast.admin)
    admin.post(f"flags/{flag.pk}/resolve", {"exclude_for": "dull"}, status=400)
    assert flagged(dataset).exists()
    admin.post(f"flags/{flag.pk}/resolve", {"exclude_for": "minor"}, status=204)
    assert Review.objects.get().excluded_for == "minor" and admin.next() is None


def test_an_admin_can_review_it(flag, desk, cast):
    admin = desk(cast.admin)
    opened = admin.post("open", {"record": flag.record_id})
    assert opened["notes"][0]["text"] == flag.reason
    admin.post(opened["task"], review_body())
    assert Task.objects.get().state == "done"


def test_answering_a_flag_on_a_settled_record_leaves_it_settled(desk, cast, dataset):
    record = factories.reviewed(dataset, cast.annotator)
    me = desk(cast.annotator)
    me.post(f"{me.post('open', {'record': record.pk})['task']}/flag", {"reason": "Unsure now"})
    desk(cast.admin).post(f"flags/{flagged(dataset).get().pk}/resolve", {}, status=204)
    assert me.next() is None and record.labels.count() == 1
