"""The client against a real site."""

import io
import subprocess
import sys
from pathlib import Path

import numpy
import pandas
import PIL.Image
import pytest
import requests

from annotations.labelling import save_review
from curation.models import Record
from pairveil.client import Client, ClientError
from pairveil.core.accounts.models import Receipt
from pairveil.core.accounts.tokens import issue_token
from tests import factories

ROOT = Path(__file__).parents[3]


def review_all(user):
    for record in Record.objects.all():
        save_review(record, user, factories.review_body(interests=factories.INTERESTS))


def test_it_needs_neither_django_nor_torch():
    code = "import sys, pairveil.client; sys.exit(bool({'django', 'torch'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_records_and_proposals_go_in_and_frames_and_a_release_come_out(
    remote, cast, cli, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr("pairveil.client.sending.BATCH_ROWS", 2)
    assert list(remote.labels())[1:7] == [
        "source",
        "source_id",
        "attribute",
        "state",
        "value",
        "reviewer",
    ]
    assert remote.verdicts().empty and str(remote.history()["at"].dt.tz) == "UTC"

    (tmp_path / "a.jpg").write_bytes(factories.jpeg(1))
    pictures = [tmp_path / "a.jpg", factories.jpeg(2), "gone.jpg", b"no picture"]
    pictures += [PIL.Image.open(io.BytesIO(factories.jpeg(3))), factories.jpeg(4)]
    table = {"id": ["007", *"bcde", "007"], "image": pictures, "alt": ["NA", *[None] * 5]}
    frame = pandas.DataFrame(table | {"year": numpy.arange(6)})
    outcome = remote.add_records(frame, source="lab", columns={"caption": "alt"})
    assert outcome.created == 3 and "Refused: 3" in capsys.readouterr().err
    assert [each["where"] for each in outcome["refused"]] == ["record 3", "record 4", "record 6"]
    assert "gone.jpg" in outcome.refused[0]["reason"]
    first = Record.objects.get(external_id="007")
    assert (first.caption, first.metadata) == ("NA", {"year": 0})
    assert remote.add_records(frame, source="lab", columns={"caption": "alt"}).unchanged == 3

    label = factories.INTERESTS | {"regions": numpy.array([[0, 0, 0.5, 1]], numpy.float32)}
    rows = (
        {"id": id, "score": numpy.float32(0.5), "labels": {"interests": label}} for id in "b\0ez"
    )
    outcome = remote.add_proposals(rows, model="mine")
    assert [each["where"] for each in outcome.refused] == ["proposal 2", "proposal 4"]
    assert remote.progress()[["records", "proposed"]].values.tolist() == [[3, 2]]

    review_all(cast.annotator)
    assert remote.labels()["source_id"].tolist() == ["007", "b", "e"]
    assert remote.stats() == cli("stats")
    release = remote.export("v1", tmp_path / "v1", seeds=[4])
    assert release.seeds == [4] and len(list(release.examples())) == 3
    cli("verify", release.folder)
    with pytest.raises(ClientError, match="not empty"):
        remote.export("v2", tmp_path)
    with pytest.raises(ClientError, match="v1") as refusal:
        remote.export("v1", tmp_path / "again")
    assert refusal.value.errors[0]["field"] == "name"


def test_a_lost_reply_adds_nothing_twice_and_roles_hold(remote, live_server, cast, monkeypatch):
    send, lost = requests.adapters.HTTPAdapter.send, []

    def lossy(adapter, request, **options):
        reply = send(adapter, request, **options)
        if request.method == "POST" and request.headers["Idempotency-Key"] not in lost[-1:]:
            lost.append(request.headers["Idempotency-Key"])
            if len(lost) == 2:  # as after a kill
                Receipt.objects.update(reply="")
            raise requests.ConnectionError
        return reply

    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", lossy)
    assert remote.add_records([{"id": "a", "image": factories.jpeg(1)}], "lab").created == 1
    assert remote.add_records([{"id": "b", "image": factories.jpeg(2)}], "lab").unchanged == 1
    assert Record.objects.count() == 2

    annotator = Client(f"{live_server.url}/d/main/", issue_token(cast.annotator, "test"))
    with pytest.raises(ClientError, match="your role here is annotator"):
        annotator.dataset().labels()


@pytest.mark.ml
def test_the_example(live_server, cast, pauses, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PAIRVEIL_TOKEN", issue_token(cast.admin, "test"))
    for number in range(5):
        (tmp_path / f"{number}.jpg").write_bytes(factories.jpeg(number))
    from examples.photos_to_dataloader import main

    main(live_server.url, tmp_path, tmp_path / "v1")
    assert "5 new" in capsys.readouterr().out
    review_all(cast.annotator)
    main(live_server.url, tmp_path, tmp_path / "v1")
    assert "torch.Size([4, 3, 224, 224])" in capsys.readouterr().out
