"""An upload that is looked at before it is imported."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from curation.importing import preview
from curation.importing.upload_files import delete_abandoned
from curation.models import Upload
from pairveil.core.jobs.models import Job
from pairveil.core.storage import needed_files
from tests import factories
from tests.curation.importing.samples import files_under, stored
from tests.curation.importing.test_uploads import UPLOADS, attached

TABLE = "file,caption,remark,author\na.jpg,first,Łodzi,fern\nb.jpg,second,two,moss\nc.jpg,,,\n"
FILES = {"a.jpg": factories.jpeg(1), "b.jpg": factories.jpeg(2), "t.csv": TABLE.encode("cp1250")}


@pytest.fixture
def admin(cast, api):
    return api(cast.admin)


def send(admin, **options):
    body = {"files": attached(FILES), "preview": True, **options}
    return admin.post(UPLOADS, body, format="multipart").json()


def test_the_api_previews_with_other_roles_and_imports_once(admin, home):
    sent = send(admin, encoding="cp1250")
    url, shown = f"{UPLOADS}/{sent['id']}", sent["preview"]
    assert (sent["state"], shown["refused_count"], len(needed_files())) == ("waiting", 1, 3)
    assert shown["tables"][0]["roles"]["remark"] == "metadata" and "fern" not in json.dumps(sent)
    assert shown["rows"][0]["image"].startswith("data:image/jpeg;base64,")
    chosen = {"columns": {"remark": "question"}}
    shown = admin.post(f"{url}/preview", chosen, format="json").json()
    assert shown["rows"][0]["question"] == "Łodzi" and not Job.objects.exists()
    bodies = (chosen, chosen, {"source": "Other"})
    replies = [admin.post(f"{url}/confirm", each, format="json") for each in bodies]
    assert [each.status_code for each in replies] == [202, 202, 409]
    assert admin.delete(url).status_code == 409
    factories.run_jobs()
    assert stored("question") == ["Łodzi", "two"] and len(files_under(home)) == 2


def test_a_bad_choice_is_refused_and_keeps_no_files(admin, home):
    assert send(admin, encoding="martian")["errors"][0]["field"] == "encoding"
    assert send(admin, columns='["remark"]')["errors"][0]["field"] == "columns"
    assert not files_under(home)


def test_the_page_follows_its_form(cast, pages):
    browser = pages(cast.admin)
    url = browser.post("/d/main/import/", {"files": attached(FILES)}).url
    form = {"encoding": "cp1250", "source": "Mine", "role-1": "ignore", "role-2": "caption"}
    page = browser.get(url, form).text
    assert "Łodzi" in page and "in Mine" in page and "second" not in page
    assert "martian" in browser.post(url, form | {"encoding": "martian"}).text
    assert browser.post(url, form).status_code == 302
    factories.run_jobs()
    assert stored("source__name", "caption") == [("Mine", "Łodzi"), ("Mine", "two")]


def test_erased_rows_are_not_shown_and_an_erasure_takes_the_upload(admin, cli, home, monkeypatch):
    send(admin, preview=False)
    factories.run_jobs()
    cli("erase", "a.jpg", "--yes")
    sent = send(admin, source="Other")
    assert [each["caption"] for each in sent["preview"]["rows"]] == ["second"]
    through = preview._Look.through

    def erased_meanwhile(*arguments):
        through(*arguments)
        cli("erase", "--author", "moss", "--yes")

    monkeypatch.setattr(preview._Look, "through", erased_meanwhile)
    for call in ("preview", "confirm"):
        assert admin.post(f"{UPLOADS}/{sent['id']}/{call}", {}, format="json").status_code == 409
    assert not files_under(home / "files") and not files_under(home / "scratch")


def test_an_upload_that_has_to_erase_still_has_its_counts(admin, cli):
    admin.post(UPLOADS, {"files": attached({"a.jpg": FILES["a.jpg"]})}, format="multipart")
    factories.run_jobs()
    cli("erase", "--author", "fern", "--yes", status=1)
    sent = send(admin, preview=False)
    factories.run_jobs()
    report = admin.get(f"{UPLOADS}/{sent['id']}").json()
    assert (report["state"], report["counts"]["erased_now"]) == ("done", 1)
    assert stored("caption") == ["second"]


def test_an_unconfirmed_upload_goes_after_a_day_or_when_discarded(admin, cast, pages, home):
    old, recent, discarded = (send(admin)["id"] for _ in range(3))
    for pk, hours in ((old, 25), (recent, 2)):
        Upload.objects.filter(pk=pk).update(created_at=timezone.now() - timedelta(hours=hours))
    assert admin.delete(f"{UPLOADS}/{discarded}").status_code == 204
    assert delete_abandoned(None) == {"deleted": 1} and len(files_under(home)) == 3
    assert admin.post(f"{UPLOADS}/{old}/confirm", {}, format="json").status_code == 409
    assert "Nothing was imported" in pages(cast.admin).get(f"/d/main/import/{old}/").text
