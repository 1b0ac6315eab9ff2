import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from curation.erasure.lists import read_list
from curation.models import Record
from pairveil.core.errors import UserError
from tests import factories


def read(content, **options):
    targets = read_list(io.BytesIO(content), "list.csv", **options)
    return [(*each[:2], each.source) for each in targets]


@pytest.mark.parametrize(
    "content",
    [
        "007\ncafé\n".encode(),
        "# asked on Monday\r\n\r\n 007 \r\ncafé".encode("utf-8-sig"),
        "007\rcafé\r".encode("utf-16"),
        '"007",\n"café",\n,\n'.encode("cp1252"),
        "Source ID\n007\ncafé\n".encode(),
        "Withdrawals;\n\nNote;SOURCE_ID\nby mail;007\n;café\n;\n".encode(),
        'source_id,note\n# a, b, "c\n007,"asked twice\n#2 was by mail"\n#8,no\ncafé,\n'.encode(),
        "sep=;\n# id\nid;post_id\n007;007\n;café\n".encode(),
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
        (b"source_id,author\n7,fern\n", "line 2 names different things under source_id and author"),
        (b"source_id\n7,8\n", "line 2: The row has 2 cells"),
        (b"id,post_id\n1,1abc20\n", "different things under id and post_id"),
        (b"source_id,permalink\ng1_x,https://redd.it/g1\n", "different things"),
        (b"ID,Reddit username\n1,fern\n", "different things"),
        (b"id,who\n17,fern\n", "the number of a row, beside who"),
        (b"id,note\n1,fern\n2,ivy\n", "the number of a row"),
        (b"When,Who\n2026-01-02,fern\n", "line 1 has several columns"),
        (b"When,What\n2026-01-02,image\n2026-01-03,7\n", "line 1 has several columns"),
        (b"1abc20\nauthor\nfern\n", "line 1 stands above the header"),
        (b"ticket,author\n#12,fern\n13,ivy\n", "a comment or a row"),
        (b'source_id,note\n7,"open\n8,x\n', "line 2: A quote is not closed"),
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


@pytest.mark.parametrize(
    "header", ["Timestamp,Reddit username", "#,What is your Reddit username?", "n;Your username"]
)
def test_a_forms_export_is_understood(header):
    row = "2026-01-02,u/fern".replace(",", ";" if ";" in header else ",")
    assert read(f"{header}\n{row}\n".encode()) == [("author", "u/fern", "")]


def test_a_file_name_may_hold_a_comma_and_a_path_may_begin_like_a_profile():
    values = [value for _, value, _ in read(b'a, b.jpg\n"c,d"\nuser/7/a.jpg\n')]
    assert values == ["a, b.jpg", "c,d", "user/7/a.jpg"]


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("id,post_id\n1,1abc20\n", "Post ID"),
        ("id,post_id\n1,1abc20\n", "source_id=post_id"),
        ("id,Who?\n1,fern\n", "author=who"),
    ],
)
def test_an_unclear_list_erases_nothing_until_its_column_is_named(
    dataset, cli, tmp_path, content, column
):
    factories.record(dataset, external_id="1abc20", author="fern")
    factories.record(dataset, source="ST-VQA", external_id="1")
    (path := tmp_path / "list.csv").write_text(content)
    assert "--column" in cli("erase", "--list", path, "--yes", status=1)["error"]
    missing = cli("erase", "--list", path, "--column", "other", "--yes", status=1)
    assert "no column named other" in missing["error"] and Record.objects.count() == 2
    cli("erase", "--list", path, "--column", column, "--yes")
    assert Record.objects.get().external_id == "1"


def test_the_page_asks_for_the_column(dataset, cast, pages):
    factories.record(dataset, author="fern")

    def preview(**fields):
        file = SimpleUploadedFile("form.csv", b"id,Who?\n1,fern\n")
        return pages(cast.admin).post("/d/main/erase/", {"kind": "author", "file": file} | fields)

    asked = preview()
    assert "Name the column" in asked.context["form"].errors["column"][0]
    assert "--column" not in asked.text
    assert "Erase 1 record?" in preview(column="Who?").text


def test_a_number_that_pandas_gave_a_point_is_the_same_id(dataset, cli, tmp_path):
    factories.record(dataset, external_id="101")
    (path := tmp_path / "list.csv").write_text("source_id\n101.0\n")
    assert [cli("erase", "--list", path, "--yes")["erased"] for _ in range(2)] == [1, 0]
