"""Files in a bucket on a loopback server, used from two machines that share no folder."""

import shutil
import threading
from types import SimpleNamespace

import boto3
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from moto.server import create_backend_app
from werkzeug import Request, Response
from werkzeug.serving import make_server

from pairveil.core.bucket import MAX_REPLY_BYTES, PART_BYTES, Bucket
from pairveil.core.errors import Unavailable
from tests import factories
from tests.faults.team import PLANTS, dataset_files
from tests.servers import dripping, free_port
from tests.site import Site


@pytest.fixture
def server(monkeypatch):
    """moto, behind `intercept(request)`, which may answer in its place."""
    moto = create_backend_app("s3")
    front = SimpleNamespace(intercept=lambda request: None)

    def application(environ, start):
        return (front.intercept(Request(environ, populate_request=False)) or moto)(environ, start)

    listening = make_server("127.0.0.1", 0, application, threaded=True)
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{listening.port}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }.items():
        monkeypatch.setenv(name, value)
    threading.Thread(target=listening.serve_forever, args=[0.01], daemon=True).start()
    yield front
    listening.shutdown()


@pytest.fixture
def bucket(server, monkeypatch, settings, home):
    """A new bucket, which is the file store of this process and of the sites that it starts."""
    monkeypatch.setenv("PAIRVEIL_S3_BUCKET", home.name)
    monkeypatch.setenv("PAIRVEIL_S3_TIMEOUT", "60")
    options = {"bucket_name": home.name, "timeout": 60}
    store = {"BACKEND": "pairveil.core.bucket.Bucket", "OPTIONS": options}
    settings.STORAGES = settings.STORAGES | {"default": store}
    return boto3.resource("s3").create_bucket(Bucket=home.name)


@pytest.fixture
def diagnosis(cli, monkeypatch):
    monkeypatch.setattr("pairveil.site.operations.doctor.find_spec", lambda name: None)

    def run(status=1):
        checks = cli("doctor", status=status)["checks"]
        return next(each["message"] for each in checks if each["name"] == "storage")

    return run


def refusal(status, code):
    return Response(f"<Error><Code>{code}</Code></Error>", status)


@pytest.mark.services
def test_import_export_backup_and_erasure_work_through_a_bucket(bucket, tmp_path):
    for name, content in dataset_files(5, PLANTS).items():
        (tmp_path / name).write_bytes(content)

    def images():
        return [each.key for each in bucket.objects.filter(Prefix="images/")]

    with Site(tmp_path / "one", postgres="") as one, Site(tmp_path / "two", postgres="") as two:
        assert one.run("import", tmp_path / "dataset.jsonl", "--reviewed")["created"] == 5
        assert len(images()) == 5 and not (one.home / "files").exists()

        shutil.copy(one.home / "keys.json", two.home)
        two.env["DATABASE_URL"] = f"sqlite:///{one.home}/pairveil.sqlite3"
        assert two.run("doctor")["ok"]
        two.run("export", "v1", "--out", tmp_path / "release")
        assert len(list((tmp_path / "release/images").iterdir())) == 5
        assert two.run("backup", tmp_path / "site.zip")["files"] == len(list(bucket.objects.all()))

        assert two.run("erase", "r0", "--yes")["erased"] == 1
        assert len(images()) == 4


def test_a_file_of_several_parts_comes_back_whole(bucket):
    content = bytes(range(256)) * (MAX_REPLY_BYTES // 256 + 1)
    assert len(content) > 2 * PART_BYTES
    default_storage.save("releases/big.zip", ContentFile(content))
    with default_storage.open("releases/big.zip") as file:
        assert file.read() == content
    with pytest.raises(FileNotFoundError):
        default_storage.open("releases/absent.zip")


@pytest.mark.parametrize(
    ("right", "needs_it"),
    [
        ("s3:ListBucket", lambda request: "delimiter" in request.args),
        ("s3:PutObject", lambda request: request.method == "PUT"),
        ("s3:GetObject", lambda request: request.method == "HEAD"),
        ("s3:DeleteObject", lambda request: request.method == "DELETE"),
    ],
)
def test_doctor_names_the_right_that_is_missing(server, bucket, diagnosis, right, needs_it):
    server.intercept = lambda request: needs_it(request) and refusal(403, "AccessDenied")
    assert f"need {right}" in diagnosis()


@pytest.mark.parametrize(
    ("status", "code", "cause"),
    [
        (404, "NoSuchBucket", "does not exist"),
        (403, "InvalidAccessKeyId", "does not know the key"),
        (403, "SignatureDoesNotMatch", "secret key is wrong"),
        (400, "ExpiredToken", "expired"),
        (400, "Unheard", "400 (Unheard)"),
    ],
)
def test_refusals_are_told_apart(server, bucket, diagnosis, status, code, cause):
    server.intercept = lambda request: refusal(status, code)
    assert cause in diagnosis()


def test_a_bucket_that_keeps_erased_files_is_a_problem(bucket, diagnosis):
    assert "every row's file is there" in diagnosis(status=0)
    bucket.Versioning().enable()
    assert "old versions" in diagnosis()


def test_a_refused_image_is_not_taken_for_a_lost_one(server, bucket, dataset, cast, api):
    url = f"/api/v1/datasets/main/images/{factories.record(dataset).image.sha256}"
    client = api(cast.admin)
    client.raise_request_exception = False
    assert client.get(url).status_code == 200
    server.intercept = lambda request: refusal(403, "AccessDenied")
    reply = client.get(url)
    assert reply.status_code == 503 and "s3:GetObject" in reply.json()["errors"][0]["message"]


def test_a_reply_without_end_is_cut_off(server, bucket):
    server.intercept = lambda request: Response(iter(lambda: b" " * 1024**2, None))
    with pytest.raises(Unavailable, match="a reply of over"):
        default_storage.listdir("")


def test_a_huge_image_is_not_read(server, bucket):
    server.intercept = lambda request: Response(headers={"Content-Length": 10**12}, response=[])
    with pytest.raises(Unavailable, match="larger than any"):
        default_storage.open("images/1/aa/a.jpg")


@pytest.mark.parametrize(
    "opening",
    [b"HTTP/1.1 200 OK\r\nServer: ", b"HTTP/1.1 200 OK\r\nContent-Length: 999999\r\n\r\n"],
)
def test_a_server_that_drips_is_given_up_on(server, monkeypatch, opening):
    with dripping(opening) as port, pytest.raises(Unavailable, match="did not answer within"):
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}")
        Bucket("any", timeout=0.3).listdir("")


def test_a_server_that_is_away_is_named(server, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(Unavailable, match="cannot be reached"):
        Bucket("any", timeout=60).exists("a")
