"""A request that is sent twice runs once. `tests/browser/test_once.py` tries every form."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.models import F
from django.test import Client

from curation.models import Membership, Upload
from pairveil.core.accounts import receipts, views
from pairveil.core.accounts.models import AccessEvent, ApiToken, Receipt
from tests import factories

ACCOUNT, PEOPLE = "/account/", "/d/main/people/"
CALL, KIM = "/api/v1/datasets/main/people", {"name": "kim", "role": "annotator"}


def filled(client, path, **fields):
    """The fields as a browser would send them from a page that it has just loaded."""
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(path).text)[1]
    return {"csrfmiddlewaretoken": token, **fields}


def age(by):
    Receipt.objects.update(started_at=F("started_at") - by - timedelta(seconds=1))


def stored():
    return str(list(Receipt.objects.values()))


def test_a_repeat_gets_the_first_reply_and_a_fresh_page_acts_again(cast, pages):
    client = pages(cast.admin)
    form = filled(client, ACCOUNT, name="script")
    first, second = client.post(ACCOUNT, form), client.post(ACCOUNT, form)
    assert first.context["new_token"] in second.text and ApiToken.objects.count() == 1
    assert second["Cache-Control"] == "no-store"
    client.post(ACCOUNT, filled(client, ACCOUNT, name="script"))
    assert ApiToken.objects.count() == 2


def test_one_page_can_change_something_and_change_it_back_and_again(cast, pages):
    client = pages(cast.admin)
    form = filled(client, PEOPLE)
    for role in ("admin", "researcher", "admin"):
        client.post(f"{PEOPLE}{cast.annotator.pk}/", form | {"role": role})
        assert Membership.objects.get(user=cast.annotator).role == role


def test_an_upload_is_known_by_its_files(cast, pages):
    client = pages(cast.admin)
    form = filled(client, "/d/main/import/")
    for name in ("a.jpg", "a.jpg", "b.jpg"):
        photo = SimpleUploadedFile(name, factories.jpeg())
        client.post("/d/main/import/", form | {"files": photo})
    assert [each.file_names for each in Upload.objects.order_by("pk")] == [["a.jpg"], ["b.jpg"]]


@pytest.mark.django_db(transaction=True)
def test_a_repeat_waits_for_the_first_request(cast, pages, monkeypatch):
    client, waits = pages(cast.admin), threading.Event()
    form = filled(client, ACCOUNT, name="script")
    issue, sleep = views.issue_token, receipts.time.sleep
    monkeypatch.setattr(receipts.time, "sleep", lambda seconds: (waits.set(), sleep(seconds)))
    monkeypatch.setattr(views, "issue_token", lambda *given: waits.wait(60) and issue(*given))

    def send(_):
        twin = Client()
        twin.cookies.update(client.cookies)
        try:
            return re.search(r"pv_[\w-]+", twin.post(ACCOUNT, form).text)[0]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(send, range(4)))) == 1
    assert ApiToken.objects.count() == 1


def test_after_a_kill_the_repeat_neither_runs_nor_waits_for_ever(cast, pages):
    client = pages(cast.admin)
    form = filled(client, ACCOUNT, name="script")
    client.post(ACCOUNT, form)
    # As a process leaves it that dies between the work and its reply.
    Receipt.objects.update(reply=None, has_content=False)
    age(receipts.WAIT_FOR_FIRST)
    reply = client.post(ACCOUNT, form)
    assert reply.status_code == 409 and "Look whether it took effect" in reply.text
    assert ApiToken.objects.count() == 1


def test_a_request_that_failed_can_be_sent_again(cast, pages, monkeypatch):
    client = pages(cast.admin)
    client.raise_request_exception = False
    form = filled(client, ACCOUNT, name="script")
    with monkeypatch.context() as broken:
        broken.setattr(views, "issue_token", None)
        assert client.post(ACCOUNT, form).status_code == 500
    assert "pv_" in client.post(ACCOUNT, form).text


def test_a_secret_is_stored_encrypted_briefly_and_for_its_own_session(cast, pages):
    client = pages(cast.admin)
    form = filled(client, PEOPLE, **KIM)
    secret = client.post(PEOPLE, form).context["link"].split("/")[-2]
    assert secret not in stored() and form["csrfmiddlewaretoken"] not in stored()
    assert secret in client.post(PEOPLE, form).text
    for other in (Client(), pages(cast.outsider)):
        assert "already sent" in other.post(PEOPLE, form).text
    age(receipts.CONTENT_KEPT)
    assert "already sent" in client.post(PEOPLE, form).text
    assert Receipt.objects.get().reply == ""
    age(receipts.RECEIPTS_KEPT)
    client.post(ACCOUNT, filled(client, ACCOUNT, name="script"))
    assert Receipt.objects.count() == 1


def test_an_erasure_takes_the_replies_that_could_quote_its_records(dataset, cast, api, cli):
    record, client = factories.record(dataset), api(cast.annotator)

    def ask():
        return client.post("/api/v1/datasets/main/review/next", headers={receipts.HEADER: "1"})

    assert factories.CAPTION in ask().text and factories.CAPTION not in stored()
    cli("erase", record.external_id, "--yes")
    assert Receipt.objects.get().reply == ""
    assert ask().json()["errors"][0]["code"] == "already_done"


def test_an_erasures_preview_can_be_reloaded_and_is_never_stale(dataset, cast, pages, cli):
    client, records = pages(cast.admin), [factories.record(dataset) for _ in range(2)]
    ids = "\n".join(each.external_id for each in records)
    form = filled(client, "/d/main/erase/", kind="record", values=ids)
    assert "Erase 2 records?" in client.post("/d/main/erase/", form).text
    cli("erase", records[0].external_id, "--yes")
    assert "Erase 1 record?" in client.post("/d/main/erase/", form).text


def test_a_lost_sign_in_is_answered_with_its_cookie_and_wrong_guesses_all_count(cast, settings):
    client = Client(enforce_csrf_checks=True)
    form = filled(client, "/sign-in/", username="admin", password=factories.PASSWORD)
    lost = Client(enforce_csrf_checks=True)
    lost.cookies.load({"csrftoken": client.cookies["csrftoken"].value})
    lost.post("/sign-in/", form)
    for _ in ("without the new cookies", "with them"):
        assert client.post("/sign-in/", form).status_code == 302
    assert client.cookies["sessionid"]["httponly"] and client.get(ACCOUNT).status_code == 200
    assert AccessEvent.objects.filter(action="signed in").count() == 1

    guesser = Client()
    form = filled(guesser, "/sign-in/", username="annotator", password="a wrong guess")
    replies = [guesser.post("/sign-in/", form) for _ in range(settings.AXES_FAILURE_LIMIT)]
    assert replies[-1].status_code == 429


def test_a_script_repeats_safely_with_a_key_of_its_own(cast, api):
    admin, key = api(cast.admin), {receipts.HEADER: "first"}
    assert admin.post(CALL, {"name": "kim"}, headers=key).json()["errors"][0]["field"] == "role"
    first, second = (admin.post(CALL, KIM, headers=key).json() for _ in range(2))
    assert first["link"] and first == second
    assert api(cast.researcher).post(CALL, KIM, headers=key).status_code == 403
    assert admin.post(CALL, KIM).json()["link"] is None
    person = f"{CALL}/{first['id']}"
    assert [admin.delete(person, headers=key).status_code for _ in range(2)] == [204, 204]


@pytest.mark.parametrize("headers", [{}, {receipts.HEADER: "first"}])
@pytest.mark.parametrize("size", [2_200_000, 3_000_000])
def test_a_body_over_the_limit_is_refused_in_json(cast, api, headers, size):
    reply = api(cast.admin).post(CALL, {"name": "x" * size}, headers=headers)
    assert reply.status_code == 400
    assert "2,097,152 bytes" in reply.json()["errors"][0]["message"]


def test_a_form_over_a_limit_says_which(cast, pages, settings):
    settings.DATA_UPLOAD_MAX_NUMBER_FILES = 2
    client = pages(cast.admin)
    assert "2,097,152 bytes" in client.post(PEOPLE, {"name": "x" * 3_000_000}).text
    photos = [SimpleUploadedFile("a.jpg", b"a") for _ in range(3)]
    assert "2 files" in client.post("/d/main/import/", {"files": photos}).text
