"""Limits, and names that try to leave their folder."""

import stat
import struct
import zipfile
import zlib

import pyarrow
import pytest
from PIL import Image
from pyarrow import parquet

from curation.sources import folders
from curation.sources.containers import read_items
from modeling.text import MAX_ROW, ROW_TOO_LONG
from pairveil.core.errors import UserError
from tests import factories
from tests.curation.importing.samples import (
    encoded,
    jsonl,
    only_reason,
    paper_file,
    paper_row,
    pictures,
    refusals,
    stored,
    write,
    zipped,
)


def test_no_path_in_a_file_leaves_its_folder(cli, tmp_path):
    secret = pictures(tmp_path, "secret.jpg") / "secret.jpg"
    inside = pictures(tmp_path / "set", "images/0.jpg")
    (inside / "link.jpg").symlink_to(secret)
    (inside / "up").symlink_to(tmp_path)
    paths = ["../secret.jpg", "..\\secret.jpg", "images/../../secret.jpg", str(secret)]
    paths += [secret.as_uri(), "link.jpg", "up/secret.jpg"]
    rows = [paper_row(number, image_url=path) for number, path in enumerate(paths)]
    result = cli("import", paper_file(inside, rows), "--images", inside, status=1)
    assert len(result["refused"]) == len(paths) and not stored("pk")
    assert "outside the file's folder" in result["refused"][0]["reason"]
    assert list(refusals(cli("import", inside, "--format=images", status=1))) == ["link.jpg"]


def test_no_entry_leaves_its_zip(cli, tmp_path):
    link = zipfile.ZipInfo("link.jpg")
    link.external_attr = stat.S_IFLNK << 16
    picture = factories.jpeg()
    entries = {"../out.jpg": picture, f"{tmp_path}/abs.jpg": picture, link: "x", "ok.jpg": picture}
    result = cli("import", write(tmp_path / "in/a.zip", zipped(entries)), status=1)
    assert stored("external_id") == ["ok.jpg"] and len(result["refused"]) == 3
    assert not list(tmp_path.rglob("*.jpg"))


@pytest.mark.parametrize(
    ("limit", "value", "reason"),
    [("FREE_BYTES", 1000, "unpacks to"), ("MAX_ARCHIVE_FILES", 1, "holds over")],
)
def test_an_oversized_zip_is_refused_unread(cli, tmp_path, monkeypatch, limit, value, reason):
    monkeypatch.setattr(folders, limit, value)
    file = write(tmp_path / "a.zip", zipped({"a.jpg": bytes(3_000_000), "b.jpg": ""}))
    assert reason in only_reason(cli("import", file, status=1))


@pytest.mark.parametrize(
    ("caption", "reason"),
    [
        ('"' + "x" * MAX_ROW + '"', "characters long"),
        ("[" * 100 + "]" * 100, "nested"),
        ("[" * 100_000 + "]" * 100_000, "nested"),
        ("9" * 10_000, "number that is too long"),
    ],
    ids=["long", "deep", "very deep", "number"],
)
def test_an_oversized_row_is_refused(cli, tmp_path, caption, reason):
    row = f'{{"datapoint": {{"caption": {caption}}}}}'
    result = cli("import", paper_file(tmp_path, [row, paper_row(0)]), status=1)
    assert result["created"] == 1 and reason in only_reason(result)
    array = write(tmp_path / "array.json", f"[{jsonl([paper_row(1)])},{row}]")
    result = cli("import", array, status=1)
    assert result["created"] == 1 and reason in only_reason(result)


def shared_text(length, rows, in_a_list=False):
    """Stored once, however often it is repeated."""
    texts = pyarrow.DictionaryArray.from_arrays([0] * rows, ["x" * length])
    return pyarrow.ListArray.from_arrays([0, rows], texts) if in_a_list else texts


@pytest.mark.parametrize(
    ("captions", "compression", "reason"),
    [
        (lambda: shared_text(20_000_000, 1000), "zstd", "Its texts unpack"),
        (lambda: shared_text(20_000_000, 1000), "snappy", "share long values"),
        (lambda: shared_text(3_000_000, 10_000), "zstd", "share long values"),
        (lambda: shared_text(100_000, 100_000, in_a_list=True), "zstd", "Its texts unpack"),
        (lambda: pyarrow.array([[None] * 4_000_000]), "zstd", "It unpacks to"),
    ],
)
def test_a_small_parquet_file_that_unpacks_to_gigabytes_is_refused(
    tmp_path, captions, compression, reason
):
    table = pyarrow.table({"caption": captions()})
    options = {"compression": compression, "store_schema": False, "write_statistics": False}
    parquet.write_table(table, tmp_path / "a.parquet", dictionary_pagesize_limit=2**30, **options)
    held = []
    with pytest.raises(UserError, match=reason):
        for _ in read_items(folders.File(folders.DiskFolder(tmp_path), "a.parquet")):
            held.append(pyarrow.total_allocated_bytes())
    assert max(held, default=0) < 250_000_000


def test_a_long_row_of_a_parquet_file_costs_only_itself(cli, tmp_path):
    rows = [{"image": factories.jpeg(), "caption": "x" * n} for n in (MAX_ROW + 1, 1)]
    parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "a.parquet")
    result = cli("import", tmp_path / "a.parquet", status=1)
    assert result["created"] == 1 and only_reason(result) == ROW_TOO_LONG


@pytest.mark.parametrize("size", [(1, 60_000_000), (60_000_000, 1)])
def test_a_very_thin_image_is_refused_from_its_header(cli, tmp_path, size):
    png = encoded(Image.new("L", (1, 1)))
    header = b"IHDR" + struct.pack(">II", *size) + png[24:29]
    png = png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    assert "A side of" in only_reason(cli("import", write(tmp_path / "a.png", png), status=1))
