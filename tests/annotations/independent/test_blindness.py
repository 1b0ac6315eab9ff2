import pytest
from django.db import transaction

from annotations.models import Claim
from audits.planning import plan_audit
from tests import factories
from tests.annotations.independent.helpers import give
from tests.annotations.review.client import API
from tests.populated import populate
from tests.routes import routes

SECRET = "Xanadu"


@pytest.mark.parametrize("role", ["annotator", "admin"])
def test_no_route_shows_a_review_before_all_are_in(dataset, cast, ask, reviewer, api, pages, role):
    values, viewer = populate(dataset, cast), getattr(cast, role)
    record = factories.record(dataset, source="Other")
    ask(2)
    first, second = reviewer(cast.auditors[0]), reviewer(viewer)
    body = factories.review_body(interests=factories.INTERESTS | {"value": SECRET, "note": SECRET})
    body["utility"]["answers"] = [SECRET]
    first.post(first.next("?source=Other")["task"], body)
    assert SECRET in str(first.post("open", {"record": record.pk}))

    task = second.next("?source=Other")
    values |= {"record_id": record.pk, "task": task["task"]}
    script, browser = api(viewer), pages(viewer)
    seen = [task, second.post("open", {"record": record.pk})]
    seen += [second.post(f"{task['task']}/check", task["form"])]
    seen += [script.get(f"{API}disagreements/{record.tasks.get().pk}").content]
    for route in routes():
        if role in (route.roles or ()):
            with transaction.atomic():
                reply = (script if route.is_api else browser).get(route.url(**values))
            seen += [] if reply.streaming else [(route.name, reply.content)]
    assert [each for each in seen if SECRET in str(each)] == []
    assert not script.get(f"{API}records", {"q": SECRET}).json().get("results")
    assert Claim.objects.get(pk=task["task"]).outcome == "open"


def test_a_reviewer_sees_only_their_own_side_of_a_disagreement(record, team, disputed):
    assert "York" not in str(team[0].post("open", {"record": record.pk}))
    team[2].post("open", {"record": record.pk}, 409)


def test_neither_reviewer_audits_the_label(dataset, cast, record, team):
    give(team[0]), give(team[1], factories.LOCATION | {"value": "leeds, UK"})
    plan = plan_audit(dataset, {"location": 1}, seed=0)
    assert [each.writers for each in plan.sample] == [{x.pk for x in cast.auditors[:2]}]
