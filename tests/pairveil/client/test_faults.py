"""The client against replies that are made up here. No socket is opened."""

import base64
import io
import json
import zipfile

import PIL.Image
import pytest
import requests

from pairveil.client import Client, ClientError, rows
from tests import factories

NOTHING = {"created": 0, "refused": []}


@pytest.fixture
def answering(monkeypatch, pauses):
    """`answering(*replies)` gives a dataset that gets these in turn, and the requests it made."""

    def connect(*replies):
        waiting, sent = list(replies), []

        def send(adapter, request, **options):
            sent.append(request)
            if isinstance(given := waiting.pop(0), Exception):
                raise given
            reply = requests.Response()
            reply.status_code, body, *headers = given
            reply.raw = io.BytesIO(body if isinstance(body, bytes) else json.dumps(body).encode())
            reply.headers.update(*headers)
            reply.request, reply.url = request, request.url
            return reply

        monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", send)
        return Client("http://127.0.0.1", "secret\n", retries=3).dataset(), sent

    return connect


def test_what_may_pass_is_tried_again_under_one_key(answering, pauses):
    dataset, sent = answering(
        requests.ReadTimeout(), (429, b"", {"Retry-After": "7"}), (502, b"<html>"), (200, NOTHING)
    )
    dataset.add_proposals([{"id": "a"}], "mine")
    assert pauses == [0.5, 7, 14] and len({each.headers["Idempotency-Key"] for each in sent}) == 1


@pytest.mark.parametrize(
    ("replies", "words"),
    [
        ([(503, {"errors": [{"field": "", "code": "down", "message": "No Redis."}]})] * 4, "Redis"),
        ([requests.ConnectionError()] * 4, "did not answer"),
        ([(500, b"<html>")], "500"),
        ([(200, b"<html>")], "as Pairveil does"),
        ([(307, b"", {"Location": "http://localhost/elsewhere"})], "redirects"),
    ],
)
def test_a_failure_is_raised_in_words_and_no_redirect_is_followed(answering, replies, words):
    dataset, sent = answering(*replies)
    with pytest.raises(ClientError, match=words) as failure:
        dataset.stats()
    assert len(sent) == len(replies) and "secret" not in f"{failure.value} {dataset}"


def test_a_failed_job_raises_its_error(answering):
    dataset, _ = answering((200, {"state": "failed", "error": "No record is eligible."}))
    with pytest.raises(ClientError, match="No record is eligible"):
        dataset.wait(1)


def test_batches_are_bounded_by_bytes_too(answering, monkeypatch):
    monkeypatch.setattr("pairveil.client.sending.RECORD_BYTES", 3000)
    dataset, sent = answering(*[(200, NOTHING | {"created": 2})] * 2)
    assert dataset.add_records(bytes(1000) for _ in range(4)).created == 4 and len(sent) == 2


def test_labels_as_in_a_review_do_not_pass_for_metadata(answering):
    dataset, _ = answering((200, NOTHING))
    outcome = dataset.add_records({"image": b"x", "labels": {"interests": factories.INTERESTS}})
    assert "add_proposals" in outcome.refused[0]["reason"]


def test_a_download_stays_in_its_folder_and_a_damaged_one_leaves_nothing(answering, tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("../outside", "text")
        archive.writestr("manifest.json", '{"format_version": 1}')
    ready, whole = (200, {"ready": True}), packed.getvalue()
    dataset, _ = answering(ready, (200, whole[:-30]), ready, (200, whole))
    with pytest.raises(ClientError, match="damaged"):
        dataset.download("v1", tmp_path / "v1")
    dataset.download("v1", tmp_path / "v1")
    assert [each.name for each in tmp_path.iterdir()] == ["v1"]


def test_a_pil_image_goes_as_its_file_unless_it_was_changed(tmp_path):
    def sent(picture):
        return base64.b64decode(json.loads(rows.RecordLines({})(picture).text)["image"][13:])

    (tmp_path / "a.jpg").write_bytes(factories.jpeg())
    with PIL.Image.open(tmp_path / "a.jpg") as picture:
        assert sent(picture) == factories.jpeg()
        picture.paste("black", (0, 0, 9, 9))
        assert PIL.Image.open(io.BytesIO(sent(picture))).getpixel((0, 0)) == (0, 0, 0)
