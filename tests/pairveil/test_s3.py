"""Files in a bucket on a loopback server, used from two machines that share no folder."""

import shutil

import boto3
import pytest
from moto.server import ThreadedMotoServer

from tests.faults.team import PLANTS, dataset_files
from tests.servers import free_port
from tests.site import Site


@pytest.fixture
def bucket(monkeypatch):
    port = free_port()
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "PAIRVEIL_S3_BUCKET": "pairveil",
    }.items():
        monkeypatch.setenv(name, value)
    server = ThreadedMotoServer("127.0.0.1", port, verbose=False)
    server.start()
    yield boto3.resource("s3").create_bucket(Bucket="pairveil")
    server.stop()


@pytest.mark.services
def test_import_export_backup_and_erasure_work_through_a_bucket(bucket, tmp_path):
    for name, content in dataset_files(5, PLANTS).items():
        (tmp_path / name).write_bytes(content)

    def images():
        return [each.key for each in bucket.objects.filter(Prefix="images/")]

    with Site(tmp_path / "one", postgres="") as one, Site(tmp_path / "two", postgres="") as two:
        assert one.run("import", tmp_path / "dataset.jsonl", "--reviewed")["created"] == 5
        assert len(images()) == 5 and not (one.home / "files").exists()

        two.home.mkdir()
        shutil.copy(one.home / "keys.json", two.home)
        two.env["DATABASE_URL"] = f"sqlite:///{one.home}/pairveil.sqlite3"
        assert two.run("doctor")["ok"]
        two.run("export", "v1", "--out", tmp_path / "release")
        assert len(list((tmp_path / "release/images").iterdir())) == 5
        assert two.run("backup", tmp_path / "site.zip")["files"] == len(list(bucket.objects.all()))

        assert two.run("erase", "r0", "--yes")["erased"] == 1
        assert len(images()) == 4
