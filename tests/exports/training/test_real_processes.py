"""Real workers and real training, on tiny models."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.request import Request, urlopen

import pytest
import requests

from tests import factories, needs
from tests.modeling.privlex.tiny import picture, tiny_clip
from tests.servers import Redis
from tests.site import Site, wait_until

MARKER = "marker-93c7"
ENV = {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": "", "PAIRVEIL_JOB_LEASE_SECONDS": "6"}


def caller(site):
    """Serves the site, and returns a function that calls its API as an admin."""
    token = site.run("user", "add", "ada", "--role", "admin")["token"]
    site.serve()
    headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}

    def call(path, photo=None, **body):
        url = f"{site.url.rstrip('/')}/api/v1/datasets/main/{path}"
        if photo:
            signed = {"Authorization": headers["Authorization"]}
            return requests.post(url, body, files={"photo": photo}, headers=signed).json()
        with urlopen(Request(url, json.dumps(body).encode() if body else None, headers)) as reply:
            return reply.read().decode() if path.endswith("html") else json.load(reply)

    return call


def ended(call, path):
    def state():
        reply = call(path)
        return reply["state"] not in ("queued", "running") and reply

    reply = wait_until(state, 400)
    assert reply["state"] == "done", reply
    return reply


def trainers(home):
    """The ids of the training processes that work for this site."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if b"--supervised" in (line := path.read_bytes()) and os.fsencode(home) in line:
                found.append(int(path.parent.name))
    return found


def reviewed_file(folder):
    lines = []
    for n in range(10):
        (folder / f"{n}.jpg").write_bytes(factories.jpeg(n))
        place = ("Paris, France", "Tokyo, Japan")[n % 2]
        lines.append(
            {
                "datapoint": {"image_id": f"r{n}", "image_url": f"{n}.jpg", "source": "Lab"},
                "label": {"location": {"estimate": place, "hardness": 1, "certainty": 5}},
                "utility_gh": {"question": f"What is {MARKER}-{n}?", "answers": ["red"]},
            }
        )
    (folder / "dataset.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return folder / "dataset.jsonl"


@pytest.mark.ml
@pytest.mark.services
def test_kill_9_during_tgap_ends_with_one_result_which_erasure_scrubs(tmp_path):
    needs.module("torch")
    if not Path("/proc/self").exists():
        needs.missing("/proc is not there")
    from tests.modeling.vlm.tiny import save_checkpoint

    model = str(save_checkpoint("idefics3", tmp_path / "model"))
    with Redis() as redis, Site(tmp_path / "site", REDIS_URL=redis.url, **ENV) as site:
        site.run("import", reviewed_file(tmp_path), "--reviewed")
        site.run("export", "v1", "--out", tmp_path / "v1", "--seeds", 0, 1)
        call, worker = caller(site), site.start("worker")
        quick = {"epochs": 1, "bridge_epochs": 0, "overlap_records": 0, "probe_hidden": 8}
        run = call("runs", release="v1", method="tgap", model=model, settings=quick)

        begun = wait_until(lambda: next(site.home.glob("work/*/out/*/identity.json"), None), 400)
        assert len(trainers(site.home)) == 1
        worker.kill()
        wait_until(lambda: not trainers(site.home))
        assert not (begun.parents[1] / "metrics.json").exists()
        site.start("worker", "--queues", "gpu")

        run = ended(call, f"runs/{run['id']}")
        assert [step["seed"] for step in run["steps"]] == [0, 1, None]
        assert call(f"runs/{run['id']}/files/metrics.json")["seeds"] == [0, 1]
        wait_until(lambda: call("jobs?state=running")["count"] == 0)
        assert len(list(site.home.glob("files/runs/*/*/*/metrics.json"))) == 1
        tries, question = f"runs/{run['id']}/tries", "Is this tried-41e6?"
        tried = call(tries, factories.jpeg(99), method="tgap", questions=[question])
        result = ended(call, f"{tries}/{tried['id']}")["result"]
        assert result["answers"][0]["question"] == question
        assert result["attacker"][0]["after"]["guess"] in ("Paris, France", "Tokyo, Japan")
        for pid in site.server_pids():
            assert "torch" not in Path(f"/proc/{pid}/maps").read_text()

        shown = (tmp_path / "v1/splits/seed-0/validation.txt").read_text().split()[0][-1]
        marker, banked = f"{MARKER}-{shown}", len(list(site.home.glob("cache/tokens/*/*")))
        assert marker in call(f"runs/{run['id']}/files/report.html")
        site.run("erase", f"r{shown}", "--yes")
        files = [path for path in site.home.rglob("*") if path.is_file()]
        assert [path for path in files if marker.encode() in path.read_bytes()] == []
        assert [path for path in files if question.encode() in path.read_bytes()] == []
        assert len(list(site.home.glob("cache/tokens/*/*"))) == banked - 1 == 9
        assert "Fresh attacker" in call(f"runs/{run['id']}/files/report.html")


@pytest.mark.ml
def test_privlex_from_imported_labels_to_an_ordered_queue(tmp_path):
    model, rows = str(tiny_clip(tmp_path / "model")), ["photoid,privacy,split"]
    (tmp_path / "images").mkdir()
    for n in range(30):
        picture(n, private=n % 2).save(tmp_path / "images" / f"p{n}.png")
        rows.append(f"p{n},{n % 2},{('train', 'val', 'test')[n % 3]}")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    with Site(tmp_path / "site", **ENV) as site:
        site.run("import", tmp_path / "labels.csv", "--images", tmp_path / "images")
        site.run("export", "v1", "--out", tmp_path / "v1")
        call = caller(site)
        run = call("runs", release="v1", method="privlex", model=model, trials=5)
        run = ended(call, f"runs/{run['id']}")
        assert run["figures"]["rows"][0]["balanced_accuracy"] == 1
        ended(call, f"jobs/{call('scoring', run=run['id'], queue_order='private')['job']}")
        assert call("scoring")["scored"] == 30
        assert int(call("review/next", source="")["record"]["source_id"][1:]) % 2 == 1


def test_a_supervised_command_ends_when_its_input_closes(tmp_path):
    stuck = (
        "import time, sys; from modeling import cli; from modeling.privlex.commands import score"
    )
    stuck += "; score.run = lambda *_: time.sleep(600); cli.main(sys.argv[1:])"
    arguments = ["privlex", "score", "--images-from=a", "--out=b", "--supervised"]
    done = subprocess.run(
        [sys.executable, "-c", stuck, *arguments], input=b"", capture_output=True, timeout=120
    )
    assert (done.returncode, done.stderr) == (1, b"")
