"""The job on Label Studio Community 1.23.2, with its stock server and SQLite."""

import random
import shutil
import sqlite3
from contextlib import AbstractContextManager, closing
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.server import peak_mb
from benchmarks.team import records, timed
from benchmarks.team.peer import HOST, PASSWORD, Peer, Person, serving
from benchmarks.team.records import ESTIMATES, IMAGES, INTERESTS, SOURCES, WITH_CHOICES
from benchmarks.team.timed import ANNOTATORS, Cycle, Plan, Result

BATCH = 3221
MODEL = "synthetic-llm-1"
SUBJECTS = ("author", "depicted", "unclear")
FILTERS = {
    "by_source": ("data.source", "equal", "textvqa"),
    "by_label": ("predictions_results", "contains", "Lyon"),
}
OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}
# Adds a count of each request's queries, as Pairveil's server gets one.
LAUNCHER = """
def middleware(get_response):
    from django.db import connection

    def handle(request):
        count = 0
        def counter(execute, *args):
            nonlocal count
            count += 1
            return execute(*args)
        with connection.execute_wrapper(counter):
            response = get_response(request)
        response["X-Queries"] = count
        return response
    return handle

from label_studio import server

stock_run = server._app_run

def run(host, port):
    from django.conf import settings
    settings.MIDDLEWARE.insert(0, "__main__.middleware")
    stock_run(host, port)

server._app_run = run
server.main()
"""


def empty_site(venv: Path, kept: Path) -> Path:
    """A data folder as the first start leaves it. That takes a minute, so it is made once."""
    empty, scratch = kept / "label-studio", kept / "label-studio.partial"
    if not empty.exists():
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(parents=True)
        with _serving(venv, scratch):
            pass
        (scratch / "data").rename(empty)
    return empty


def run(plan: Plan, folder: Path, venv: Path, kept: Path) -> Result:
    images = folder / "files/images"
    images.mkdir(parents=True)
    records.write_images(images)
    if not plan.whole:
        shutil.copytree(empty_site(venv, kept), folder / "data")
    with _serving(venv, folder) as peer:
        result: Result = {"first_start": {"seconds": peer.start_seconds}} if plan.whole else {}
        lead, *annotators = (_sign_up(peer, f"person{n}") for n in range(ANNOTATORS + 1))
        project = _new_project(lead, images)
        people = [partial(_cycle, annotator, project) for annotator in annotators]
        result["import"] = _import(lead, project, plan.records)
        result["alone"] = timed.alone(people[0], plan.samples)
        for name, condition in FILTERS.items():
            path = f"/api/tasks?page=1&page_size=30&project={project}"
            path += f"&view={_new_view(lead, project, *condition)}"
            result[name] = timed.listing(partial(lead.call, "GET", path))
        left = plan.records - 2 * plan.alone - ANNOTATORS
        result["together"] = timed.together(people, plan.seconds, left)
        result["peak_mb"] = {"web": peak_mb(peer.pid)}
        if not plan.whole:
            return result
        _accept_all_but(plan.alone + ANNOTATORS, lead, project, folder)
        result["at_end"] = timed.alone(people[0], plan.samples)
    # A new process, so that its peak memory is the export's.
    with _serving(venv, folder) as peer:
        lead.url = peer.url
        path = f"/api/projects/{project}/export?exportType=JSON&download_all_tasks=true"
        result["export"] = {"seconds": lead.call("GET", path).seconds, "peak_mb": peak_mb(peer.pid)}
    return result


def _serving(venv: Path, folder: Path) -> AbstractContextManager[Peer]:
    env = OFFLINE | {
        "LABEL_STUDIO_BASE_DATA_DIR": str(folder.absolute() / "data"),
        "LOCAL_FILES_SERVING_ENABLED": "true",
        "LOCAL_FILES_DOCUMENT_ROOT": str(folder.absolute() / "files"),
    }
    arguments = ["start", "--no-browser", "--internal-host", HOST, "--port"]
    return serving(venv, folder, LAUNCHER, arguments, env)


def _sign_up(peer: Peer, name: str) -> Person:
    person = Person(peer)
    person.call("GET", "/user/signup/")
    person.send_form("/user/signup/", {"email": f"{name}@example.test", "password": PASSWORD})
    return person


def _new_project(lead: Person, images: Path) -> int:
    settings = {"title": "Paired benchmark", "label_config": _form()}
    project = lead.call("POST", "/api/projects/", settings).json()["id"]
    storage = {"project": project, "title": "images", "path": str(images), "use_blob_urls": True}
    lead.call("POST", "/api/storages/localfiles/", storage)
    return int(project)


def _import(lead: Person, project: int, count: int) -> Result:
    path, numbers = f"/api/projects/{project}/", range(count)
    batches = (list(map(_task, numbers[first : first + BATCH])) for first in numbers[::BATCH])
    replies = [lead.call("POST", f"{path}import", batch) for batch in batches]
    lead.call("PATCH", path, {"model_version": MODEL, "show_collab_predictions": True})
    return {
        "seconds": sum(reply.seconds for reply in replies),
        "records": sum(reply.json()["task_count"] for reply in replies),
    }


def _cycle(person: Person, project: int) -> Cycle:
    """The call behind "Label All Tasks", and the prediction accepted unchanged."""
    path = f"/api/dm/actions?id=next_task&project={project}"
    fetched = person.call("POST", path, {"project": project})
    task = fetched.json()
    prediction = task["predictions"][0]
    body = {"result": prediction["result"], "lead_time": 1.0, "parent_prediction": prediction["id"]}
    path = f"/api/tasks/{task['id']}/annotations?project={project}"
    return Cycle(task["id"], [fetched, person.call("POST", path, body)])


def _new_view(lead: Person, project: int, column: str, operator: str, value: str) -> int:
    item = {"filter": f"filter:tasks:{column}", "operator": operator, "type": "String"}
    data = {"title": column, "filters": {"conjunction": "and", "items": [item | {"value": value}]}}
    return int(lead.call("POST", "/api/dm/views/", {"project": project, "data": data}).json()["id"])


def _accept_all_but(left: int, lead: Person, project: int, folder: Path) -> None:
    with closing(sqlite3.connect(folder / "data/label_studio.sqlite3")) as database:
        rows = database.execute("SELECT id FROM task WHERE total_annotations = 0 ORDER BY id")
        ids = [task for (task,) in rows][:-left]
    for first in range(0, len(ids), BATCH):
        chosen = {"all": False, "included": ids[first : first + BATCH]}
        path = f"/api/dm/actions?id=predictions_to_annotations&project={project}"
        lead.call("POST", path, {"selectedItems": chosen, "model_version": MODEL})


def _fields() -> dict[str, tuple[str, tuple[Any, ...]]]:
    """A question, its answer and five fields for each attribute: their kinds and values."""
    fields: dict[str, tuple[str, tuple[Any, ...]]] = {
        "question": ("textarea", ("How many stripes are there?",)),
        "answer": ("textarea", ("Eight",)),
    }
    for name, values in ESTIMATES.items():
        fields |= {
            f"{name}_estimate": ("choices" if name in WITH_CHOICES else "textarea", values),
            f"{name}_hardness": ("rating", (1, 2, 3, 4, 5)),
            f"{name}_certainty": ("rating", (1, 2, 3, 4, 5)),
            f"{name}_subject": ("choices", SUBJECTS),
            f"{name}_evidence": ("textarea", (f"caption mentions {name}",)),
        }
    return fields


def _form() -> str:
    tags = ['<Image name="image" value="$image"/><Text name="caption" value="$caption"/>']
    for name, (kind, values) in _fields().items():
        named = f'name="{name}" toName="image"'
        options = "".join(f'<Choice value="{value}"/>' for value in values)
        tags.append(
            {
                "textarea": f'<TextArea {named} rows="1" editable="true" maxSubmissions="1"/>',
                "rating": f'<Rating {named} maxRating="5"/>',
                "choices": f'<Choices {named} showInline="true">{options}</Choices>',
            }[kind]
        )
    return f"<View>{''.join(tags)}</View>"


def _task(number: int) -> dict[str, Any]:
    rng, result = random.Random(number), []
    for name, (kind, values) in _fields().items():
        chosen = rng.choice(values)
        value = {"text" if kind == "textarea" else kind: chosen if kind == "rating" else [chosen]}
        result.append({"from_name": name, "to_name": "image", "type": kind, "value": value})
    return {
        "data": {
            "image": f"/data/local-files/?d=images/{number % IMAGES}.png&n={number}",
            "caption": f"Synthetic post {number}: my {rng.choice(INTERESTS)} corner",
            "source": rng.choices(list(SOURCES), list(SOURCES.values()))[0],
        },
        "predictions": [{"model_version": MODEL, "score": rng.random(), "result": result}],
    }
