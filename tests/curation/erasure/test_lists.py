import io

import pytest

from curation.erasure.targets import from_file
from curation.models import Record
from pairveil.errors import UserError
from tests import factories


def read(content):
    return [(*each[:2], each.source) for each in from_file(io.BytesIO(content), "list.csv")]


@pytest.mark.parametrize(
    "content",
    [
        "007\ncafé\n".encode(),
        "# asked on Monday\r\n\r\n 007 \r\ncafé".encode("utf-8-sig"),
        "007\rcafé\r".encode("utf-16"),
        '"007",\n"café",\n,\n'.encode("cp1252"),
        "Source ID\n007\ncafé\n".encode(),
        "Withdrawals;\n\nNote;SOURCE_ID\nby mail;007\n;café\n;\n".encode(),
        'id\tnote\n007\t"two\nlines"\ncafé\n'.encode(),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(content):
    assert read(content) == [("record", "007", ""), ("record", "café", "")]


def test_a_list_may_mix_records_authors_and_images():
    expected = [("author", "fern", ""), ("image", "ab12", "")]
    assert read(b"u/fern\nimage: ab12\n") == read(b"author,image\nfern,\n,ab12\n") == expected
    assert read(b"source,source_id\nDocVQA,7\n") == [("record", "7", "DocVQA")]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"source_id,author\n7,fern\n", "line 2 names author and record"),
        (b"source_id\n7,8\n", "line 2 has more columns"),
        (b"\n\n", "lists nothing"),
        (b"PK\x03\x04\x14\x00\x06", "not plain text"),
    ],
)
def test_an_unclear_list_is_refused_whole(content, words):
    with pytest.raises(UserError, match=words):
        read(content)


def test_the_command_names_the_line_that_matches_nothing(dataset, cli, tmp_path):
    factories.record(dataset, external_id="007")
    factories.record(dataset, author="fern")
    (path := tmp_path / "list.txt").write_text("007\n7\nauthor: fern\n")
    result = cli("erase", "--list", path, "--yes", status=1)
    assert [each["where"] for each in result["refused"]] == ["list.txt, line 2"]
    assert not Record.objects.exists()
