from django.core.files.uploadedfile import SimpleUploadedFile

from curation.models import Record
from pairveil.core.accounts.models import AccessEvent
from tests import factories

PAGE, CALL = "/d/main/erase/", "/api/v1/datasets/main/erasures"


def confirm(client, preview):
    return client.post(f"{PAGE}confirm/", {"selection": preview.context["selection"]}, follow=True)


def test_the_page_previews_and_then_erases(dataset, cast, pages):
    factories.record(dataset, external_id="a", caption="A fern")
    factories.record(dataset, external_id="b")
    client, upload = pages(cast.admin), SimpleUploadedFile("list.txt", b"b\nc\n")
    preview = client.post(PAGE, {"kind": "record", "values": "a", "file": upload})
    assert "Erase 2 records?" in preview.text and "A fern" in preview.text
    assert "list.txt, line 2" in preview.text and Record.objects.count() == 2

    assert "Erased 2 records." in confirm(client, preview).text
    assert not Record.objects.exists()


def test_a_preview_by_author_shows_no_name_and_no_record_and_is_logged(dataset, cast, pages):
    factories.record(dataset, author="maidenhair", external_id="their-post", caption="A fern")
    client = pages(cast.admin)
    preview = client.post(PAGE, {"kind": "author", "values": "Maidenhair"})
    assert "Erase 1 record?" in preview.text
    assert not any(word in preview.text.lower() for word in ("maidenhair", "their-post", "a fern"))
    assert AccessEvent.objects.get(action="previewed an erasure").user == cast.admin

    factories.record(dataset, author="maidenhair")
    assert "Erased 2 records." in confirm(client, preview).text


def test_a_confirmation_holds_only_for_whoever_saw_the_preview(dataset, cast, pages):
    factories.record(dataset, external_id="a")
    preview = pages(cast.admin).post(PAGE, {"kind": "record", "values": "a"})
    second = factories.person(dataset, "second", "admin")
    assert "nothing was erased" in confirm(pages(second), preview).text
    assert Record.objects.exists()


def test_an_ambiguous_id_keeps_the_form(dataset, cast, pages):
    for source in ("DocVQA", "TextVQA"):
        factories.record(dataset, source=source, external_id="id-7")
    page = pages(cast.admin).post(PAGE, {"kind": "record", "values": "id-7"})
    assert "DocVQA and in TextVQA" in page.text and "id-7</textarea>" in page.text


def test_the_api_previews_and_erases(dataset, cast, api):
    factories.record(dataset, external_id="a")
    factories.record(dataset, author="fern")
    image = factories.record(dataset).image
    client = api(cast.admin)
    body = {"source_ids": ["a", "z"], "authors": ["fern"], "images": [image.sha256]}
    assert client.post(CALL, {}).json()["errors"][0]["code"] == "required"
    assert client.post(CALL, body | {"dryrun": True}).json()["errors"][0]["field"] == "dryrun"
    ahead = client.post(CALL, body | {"dry_run": True}).json()
    assert (ahead["records"], ahead["erased"], Record.objects.count()) == (3, 0, 3)

    done = client.post(CALL, body).json()
    assert (done["erased"], done["refused"][0]["where"], Record.objects.count()) == (3, "z", 0)
