"""Every route, as every kind of caller, across two datasets."""

import pytest
from django.db import transaction
from django.test import Client
from rest_framework.test import APIClient

from tests.pairveil.access_table import ADMIN_WRITES, OPEN, ROLES, SIGNED_IN
from tests.populated import populate
from tests.routes import routes

ROUTES = [route for route in routes() if route.name in ROLES]
SECRET = "only-in-main"
MARKUP = """<x-x onx="'>&</script>{{7*7}}"""


@pytest.fixture
def values(dataset, cast):
    return populate(dataset, cast, SECRET)


@pytest.fixture
def visit(pages, api):
    """`visit(user, values)` yields each route, method and reply. No request leaves a change."""

    def each_reply(user, values, methods=("get", "post", "put", "patch", "delete")):
        browser, script = (pages(user), api(user)) if user else (Client(), APIClient())
        for route in ROUTES:
            client = script if route.is_api else browser
            for method in methods:
                if hasattr(route.view.cls, method) if route.is_api else method in ("get", "post"):
                    with transaction.atomic():
                        reply = getattr(client, method)(route.url(**values))
                        transaction.set_rollback(True)
                    yield route, method, reply

    return each_reply


def test_the_table_lists_every_route():
    assert sorted(route.name for route in routes()) == sorted([*OPEN, *SIGNED_IN, *ROLES])


@pytest.mark.parametrize("role", ["annotator", "researcher", "admin"])
def test_a_role_reaches_its_routes_and_no_others(visit, cast, values, role):
    wrong = []
    for route, method, reply in visit(getattr(cast, role), values):
        allowed = role in ROLES[route.name]
        if (route.name, method) in ADMIN_WRITES:
            allowed = role == "admin"
        # Cancelling someone else's run is refused too, on a route that is the role's own.
        is_anothers = role == "researcher" and method != "get" and "run_id" in route.parameters
        if reply.status_code >= 500 or (reply.status_code == 403) == allowed:
            wrong += [] if is_anothers and reply.status_code == 403 else [(route.name, method)]
        if role == "admin" and reply.status_code == 404:
            wrong.append((route.name, method, 404))
    assert wrong == []


def test_nothing_opens_without_a_sign_in(visit, values, client):
    for route, _, reply in visit(None, values):
        if route.is_api:
            assert reply.status_code == 401, route.name
        else:
            assert reply.url.startswith("/sign-in/"), route.name
    for route in routes():
        if route.name in SIGNED_IN:
            reply = client.get(route.url(token_id=1))
            assert reply.status_code == 401 or reply.url.startswith("/sign-in/"), route.name


def test_another_datasets_admin_finds_nothing(visit, cast, values):
    assert {reply.status_code for _, _, reply in visit(cast.outsider, values)} == {404}


def test_ids_from_one_dataset_lead_nowhere_in_another(visit, cast, values):
    for route, method, reply in visit(cast.outsider, values | {"dataset": "other"}):
        assert reply.streaming or SECRET not in reply.text, route.name
        if set(route.parameters) - {"dataset", "agent"}:
            assert reply.status_code in (400, 404, 405), (route.name, method)


def test_markup_in_every_field_stays_text(visit, dataset, cast):
    shown = 0
    for route, _, reply in visit(cast.admin, populate(dataset, cast, MARKUP), ["get"]):
        # The fake trainer writes its own report; the real ones are tested with their writers.
        if (
            reply.get("Content-Type", "").startswith("text/html")
            and route.name != "training:report"
        ):
            assert "<x-x" not in reply.text and "</script>{{" not in reply.text, route.name
            shown += "&lt;x-x" in reply.text
    assert shown >= 10
