"""A marker goes wherever a record's words can go, on a running site. Erasure must get them all."""

import io
import json
import zipfile

import psycopg
import requests

from tests import factories
from tests.curation.erasure import traces
from tests.fakes.llm import FakeLLM, instance_of, says
from tests.site import Site, wait_until

MARKER, KEPT, AUTHOR = "zq7marker", "zq7kept", "zq7author"
RECORDS = 12


def files_holding(site, needle):
    found = traces.files_holding(site.home, needle)
    if database := site.env["DATABASE_URL"]:
        found += tables_holding(database, needle)
    return found


def tables_holding(database, needle):
    with psycopg.connect(database) as connection:
        tables = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        return [
            name
            for (name,) in tables.fetchall()
            if needle in str(connection.execute(f'SELECT * FROM "{name}"').fetchall()).encode()
        ]


class Person:
    def __init__(self, site, name, role):
        self._base = f"{site.url}/api/v1/datasets/main/"
        token = site.run("user", "add", name, "--role", role)["token"]
        self._headers = {"Authorization": f"Token {token}"}

    def call(self, method, path, **options):
        url = path if path.startswith("http") else self._base + path
        return requests.request(method, url, headers=self._headers, timeout=120, **options)

    def post(self, path, body=None, **options):
        reply = self.call("POST", path, json=body, **options)
        assert reply.ok, reply.text
        return reply.json() if reply.content else None


def word_of(number):
    return MARKER if number == 0 else KEPT


def upload(admin):
    rows = [
        {
            "datapoint": {
                "image_id": f"post{number}",
                "image_url": f"{number}.jpg",
                "source": "Reddit",
                "author": f"{AUTHOR}{number}",
                "caption": f"my flat in Leeds, {word_of(number)} caption",
            }
        }
        for number in range(RECORDS)
    ]
    rows.append({"datapoint": {"image_id": "refused", "image_url": f"{MARKER}.jpg"}})
    files = [("files", (f"{n}.jpg", factories.jpeg(n, (800, 600)))) for n in range(RECORDS)]
    files.append(("files", ("posts.jsonl", "\n".join(map(json.dumps, rows)))))
    path = f"imports/{admin.post('imports', files=files)['id']}"
    wait_until(lambda: admin.call("GET", path).json()["state"] == "done")


def echo(request):
    word = MARKER if MARKER in request.text else KEPT
    answer = instance_of(request.schema)
    if request.agent == "privacy":
        return says(answer | {"remark": f"{word} reply"})
    return says(answer | {"question": f"What does the {word} sign say?"})


def review_all(reviewer):
    """Returns the address of the marked record's image."""
    while offer := reviewer.post("review/next"):
        word = word_of(int(offer["record"]["source_id"].removeprefix("post")))
        label = factories.LOCATION | {"quote": f"my flat in Leeds, {word}", "note": f"{word} note"}
        draft = factories.review_body(location=label | {"note": f"{word} draft"})
        reviewer.post(f"review/{offer['task']}/check", draft)
        body = factories.review_body(location=label)
        body["utility"]["answers"] = [f"{word} answer"]
        reviewer.post(f"review/{offer['task']}", body)
        if word == MARKER:
            image = offer["record"]["image"]
    return image


def audit(site, auditor):
    site.run("audit", "create", "first", "--sample", "location=all")
    while seat := auditor.post("audits/first/next"):
        word = MARKER if MARKER in json.dumps(seat) else KEPT
        verdict = {"verdict": "incorrect", "comment": f"{word} comment"}
        auditor.post(f"audits/first/seats/{seat['seat']}", verdict)


def download(admin, folder):
    zipfile.ZipFile(io.BytesIO(admin.call("GET", "releases/v1/download").content)).extractall(
        folder
    )
    splits = (folder / "splits").rglob("*.txt")
    return {path.relative_to(folder): path.read_text().split() for path in splits}


def test_after_erasure_no_byte_under_the_data_folder_holds_the_marker(tmp_path):
    with FakeLLM() as llm, Site(tmp_path / "site", **llm.env) as site:
        llm.answer = echo
        site.serve()
        admin, reviewer = Person(site, "ada", "admin"), Person(site, "ben", "annotator")
        upload(admin)
        assert site.run("propose")["proposed"] == RECORDS
        image = review_all(reviewer)
        pictures = [
            admin.call("GET", image.partition("?")[0] + size).content
            for size in ("", "?size=thumb")
        ]
        audit(site, admin)
        site.run("export", "v1", "--out", tmp_path / "v1")
        sides = download(admin, tmp_path / "before")
        assert any("releases" in name for name in files_holding(site, MARKER.encode()))
        assert all(files_holding(site, picture) for picture in pictures)

        assert site.run("erase", "post0", "--yes")["erased"] == 1

        for needle in (MARKER.encode(), AUTHOR.encode(), b"post0", *pictures):
            assert files_holding(site, needle) == [], needle[:20]
        assert files_holding(site, f"{KEPT} comment".encode())
        assert files_holding(site, f"{KEPT} reply".encode())
        assert admin.call("GET", image).status_code == 404
        assert download(admin, tmp_path / "after") == {
            path: [each for each in ids if each != "Reddit:post0"] for path, ids in sides.items()
        }
        site.run("verify", tmp_path / "after")
        again = site.run("import", tmp_path / "v1/dataset.jsonl", "--reviewed")
        assert (again["created"], again["erased"]) == (0, 1)
        assert files_holding(site, MARKER.encode()) == []
