import json
import os
from pathlib import Path

import pytest
import yaml
from django.core.management import get_commands, load_command_class

from pairveil.core.jobs.models import QUEUES
from tests.fakes.gpus import nvidia_smi
from tests.servers import free_port

COMPOSE = yaml.safe_load((Path(__file__).parents[2] / "deploy/compose.yaml").read_text())
OURS = {name: service for name, service in COMPOSE["services"].items() if "build" in service}


def parsed(service):
    name, *arguments = service["command"]
    command = load_command_class(get_commands()[name], name)
    return command.create_parser("pairveil", name).parse_args(arguments)


def test_compose_commands_parse_and_serve_every_queue():
    served = [queue for each in OURS.values() for queue in getattr(parsed(each), "queues", [])]
    assert sorted(served) == sorted(QUEUES)


def test_the_gpu_worker_has_a_thread_for_every_card(site, tmp_path):
    nvidia_smi(tmp_path, ["A100"] * 8)
    site.env["PATH"] = f"{tmp_path}{os.pathsep}{site.env['PATH']}"
    site.env["REDIS_URL"] = f"redis://127.0.0.1:{free_port()}/0"
    worker = site.start(*OURS["worker-gpu"]["command"])
    assert json.loads(worker.stdout.readline())["concurrency"] >= 8


def test_a_server_without_a_worker_says_so(site, capfd):
    site.env["REDIS_URL"] = f"redis://127.0.0.1:{free_port()}/0"
    site.serve()
    assert "No worker for: default, llm, gpu" in capfd.readouterr().err


def test_only_the_proxy_is_reachable():
    assert [name for name, each in COMPOSE["services"].items() if "ports" in each] == ["proxy"]


def test_production_mode_passes_djangos_deployment_checks(site):
    site.env["PAIRVEIL_URL"] = "https://pairveil.example.org"
    checked = site.command("check", "--deploy", "--fail-level", "WARNING")
    assert checked.returncode == 0, checked.stderr


@pytest.mark.parametrize("path", ["/sign-in/", "/nowhere", "/api/v1/schema"])
def test_every_reply_is_private_and_has_a_strict_policy(db, client, path):
    reply = client.get(path)
    assert reply["Content-Security-Policy"].startswith("default-src 'self';")
    assert "unsafe" not in reply["Content-Security-Policy"]
    assert "no-store" in reply["Cache-Control"]
