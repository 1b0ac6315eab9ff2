"""The job on Potato 2.12.1, with its stock server and files."""

import json
import random
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from benchmarks import screen
from benchmarks.server import Refused, Reply, peak_mb
from benchmarks.team import records, timed
from benchmarks.team.peer import HOST, PASSWORD, Peer, Person, serving
from benchmarks.team.records import ESTIMATES, IMAGES, INTERESTS, WITH_CHOICES
from benchmarks.team.timed import Cycle, Plan, Result

LAUNCHER = "from potato.flask_server import main\nsys.exit(main())\n"
IMAGE = "img[data-field-key=image]"
SCALE = ("1", "2", "3", "4", "5")
# A question, its answer and four fields for each attribute: their values, and whether as choices.
FIELDS = {"question": (("How many stripes are there?",), False), "answer": (("Eight",), False)}
for _name, _values in ESTIMATES.items():
    FIELDS |= {
        f"{_name}_state": (("concrete", "uncertain", "empty"), True),
        f"{_name}_value": (_values, _name in WITH_CHOICES),
        f"{_name}_hardness": (SCALE, True),
        f"{_name}_certainty": (SCALE, True),
    }
CONFIG = {
    "annotation_task_name": "Paired benchmark",
    "task_dir": ".",
    "data_files": ["records.jsonl"],
    "media_directory": "media",
    "output_annotation_dir": "output",
    "item_properties": {"id_key": "id", "text_key": "caption"},
    "instance_display": {
        "fields": [{"key": "image", "type": "image"}, {"key": "caption", "type": "text"}]
    },
    "pre_annotation": {"enabled": True, "field": "predictions", "allow_modification": True},
    "user_config": {"allow_all_users": True, "users": []},
    "assignment_strategy": "fixed_order",
    "max_annotations_per_item": 1,
    # One record at a time. Left unset, the first person to sign in is given every record.
    "max_annotations_per_user": -1,
    "annotation_schemes": [
        {"name": name, "description": name.replace("_", " ")}
        | (
            {"annotation_type": "radio", "labels": values}
            if chosen
            else {"annotation_type": "text"}
        )
        for name, (values, chosen) in FIELDS.items()
    ],
}


def run(plan: Plan, folder: Path, venv: Path) -> Result:
    (folder / "media").mkdir()
    records.write_images(folder / "media")
    records.write_lines(folder / "records.jsonl", map(_item, range(plan.records)))
    # JSON is YAML.
    (folder / "config.yaml").write_text(json.dumps(CONFIG))
    with serving(
        venv, folder, LAUNCHER, ["start", "config.yaml", "--host", HOST, "-p"], {}
    ) as peer:
        return {
            "first_start": {"seconds": peer.start_seconds},
            "alone": timed.alone(Annotator(peer, "caller").cycle, plan.samples),
            "screen": _on_screen(Annotator(peer, "watcher"), plan.presses),
            "peak_mb": {"web": peak_mb(peer.pid)},
        }


class Annotator(Person):
    def __init__(self, peer: Peer, name: str) -> None:
        super().__init__(peer)
        self.send_form("/register", {"email": name, "pass": PASSWORD})
        self._page()

    def cycle(self) -> Cycle:
        """The three calls that its Next button waits for: save, advance and the whole next page."""
        item, predicted = self.item, _item(int(self.item[1:]))["predictions"]
        answers = {
            f"{name}:{value if FIELDS[name][1] else 'text_box'}": value
            for name, value in predicted.items()
        }
        body = {
            "instance_id": item,
            "annotations": answers,
            "cleared_schemas": [],
            "span_annotations": [],
            "client_timestamp": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}.000Z",
            "response_time_seconds": 1.0,
        }
        saved = self.call("POST", "/updateinstance", body)
        step = {"action": "next_instance", "instance_id": item}
        replies = [
            saved,
            self.call("POST", "/annotate", step, X_Potato_Navigation="1"),
            self._page(),
        ]
        if saved.json().get("status") != "success" or self.item == item:
            raise Refused(f"{item} was not saved and left: {saved.body[:600]!r}")
        return Cycle(item, replies)

    def _page(self) -> Reply:
        reply = self.call("GET", "/annotate")
        found = re.search(rb'<input id="instance_id"[^>]* value="(r\d+)"', reply.body)
        assert found, "the page has no record"
        self.item = found[1].decode()
        return reply


def _on_screen(person: Person, presses: int) -> Result:
    with screen.watched_page(IMAGE) as page:
        cookies = person.cookies.items()
        page.context.add_cookies([{"name": k, "value": v, "url": person.url} for k, v in cookies])
        page.goto(f"{person.url}/annotate")
        page.wait_for_selector(IMAGE)
        return screen.time_to_next_image(page, presses, "ArrowRight")


def _item(number: int) -> dict[str, Any]:
    rng = random.Random(number)
    return {
        "id": f"r{number}",
        "image": f"/media/{number % IMAGES}.png?n={number}",
        "caption": f"Synthetic post {number}: my {rng.choice(INTERESTS)} corner",
        "predictions": {name: rng.choice(values) for name, (values, _) in FIELDS.items()},
    }
