"""A file as people save it reads as the clean one does, and no file makes a reader crash."""

import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curation.importing.services import Options, import_files
from curation.rows import Refusal
from curation.sources import json_documents
from curation.sources.containers import read_items
from curation.sources.folders import DiskFolder, File
from tests.curation.importing.samples import jsonl, paper_row, pictures, refusals, stored, write
from tests.curation.sources.test_formats import NATIVE, TASK

CAPTION = "Café “007”; 5 €, NA"
ROWS = [paper_row(0, caption=CAPTION), paper_row(1, caption="NA", image_id="007")]
LINES = [json.dumps(row, ensure_ascii=False) for row in ROWS]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
JSON_LAYOUTS = {
    "lines": "\n".join(LINES),
    "windows": "\r\n" + "\r\n \r\n".join(LINES) + "\r\n\r\n",
    "old mac": "\r".join(LINES),
    "array": json.dumps(ROWS, ensure_ascii=False),
    "indented array": json.dumps(ROWS, indent=2),
    "array of lines": "[\n" + ",\n".join(LINES) + "\n]",
    "wrapped": json.dumps({"version": 1, "data": ROWS, "more": {}}),
    "trailing commas": "[\n " + ",\n ".join(each[:-1] + ",}" for each in LINES) + ",\n]",
    "no commas": "[" + " ".join(LINES) + "]",
    "from pandas": json.dumps([row | {"score": float("nan"), "top": -1e999} for row in ROWS]),
    "indented objects": "\n".join(json.dumps(row, indent=1) for row in ROWS),
}
TABLES = {
    "clean": f'file,caption\n0.jpg,"{CAPTION}"\n1.jpg,NA\n',
    "semicolons": f'sep=;\r\nFILE;Caption\r\n0.jpg;"{CAPTION}"\r\n1.jpg;NA\r\n;\r\n',
    "title": f'My photos,,\n\n File , CAPTION ,\n0.jpg, "{CAPTION}",\n\n1.jpg,NA,',
    "tabs": f"caption\tfile name\n{CAPTION}\t0.jpg\nNA\t1.jpg",
}


@pytest.mark.parametrize("layout", JSON_LAYOUTS)
def test_json_reads_the_same_however_it_is_saved(cli, tmp_path, layout):
    pictures(tmp_path / "images", "0.jpg", "1.jpg")
    for encoding in ENCODINGS:
        file = write(tmp_path / "dataset.jsonl", JSON_LAYOUTS[layout].encode(encoding))
        cli("import", file, "--dataset", encoding)
    assert stored("external_id", "caption") == [("p0", CAPTION), ("007", "NA")] * len(ENCODINGS)


@pytest.mark.parametrize("layout", TABLES)
def test_a_table_reads_the_same_however_it_is_saved(cli, tmp_path, layout):
    pictures(tmp_path, "0.jpg", "1.jpg")
    for encoding in ENCODINGS:
        file = write(tmp_path / "captions.csv", TABLES[layout].encode(encoding))
        cli("import", file, "--dataset", encoding)
    assert stored("external_id", "caption") == [("0.jpg", CAPTION), ("1.jpg", "NA")] * len(
        ENCODINGS
    )


def test_an_open_quote_costs_one_row(cli, tmp_path):
    pictures(tmp_path, "0.jpg", "1.jpg", "2.jpg")
    file = write(tmp_path / "c.csv", 'file,caption\n0.jpg,"open\n1.jpg,fine\n2.jpg,"a\nb"\n')
    assert list(refusals(cli("import", file, status=1))) == ["c.csv, line 2"]
    assert stored("caption") == ["fine", "a\nb"]


@pytest.mark.parametrize("first", ['{"datapoint": {"ima', "[1]", "My records"])
def test_a_bad_first_line_costs_one_row(cli, tmp_path, first):
    pictures(tmp_path / "images", "0.jpg", "1.jpg")
    result = cli("import", write(tmp_path / "d.jsonl", jsonl([first, *ROWS])), status=1)
    assert result["created"] == 2 and list(refusals(result)) == ["d.jsonl, line 1"]


def items(folder, content):
    file = File(DiskFolder(folder), write(folder / "data", content).name)
    return list(read_items(file, lambda fields: fields.has("caption")))


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=5,
)


def test_json_survives_any_window_size(tmp_path, monkeypatch):
    @settings(max_examples=60)
    @given(st.lists(values, min_size=1, max_size=4), st.integers(1, 40), st.sampled_from([None, 1]))
    def check(written, window, indent):
        monkeypatch.setattr(json_documents, "_CHUNK", window)
        document = {"size": 1.25e30, "data": [{"value": [each]} for each in written]}
        read = items(tmp_path, json.dumps(document, indent=indent))
        assert [each.fields.get("value")[0] for each in read] == written

    check()


def test_any_cell_survives_a_table(tmp_path):
    cell = st.text(st.characters(codec="utf-8", exclude_characters="\r\0\ufeff"), max_size=12)

    @settings(max_examples=60)
    @given(st.lists(cell, max_size=4), st.sampled_from(",;\t"), st.sampled_from(ENCODINGS[:3]))
    def check(cells, delimiter, encoding):
        out = io.StringIO()
        writer = csv.writer(out, delimiter=delimiter, quoting=csv.QUOTE_ALL)
        writer.writerows([("file", "caption"), *enumerate(cells)])
        read = items(tmp_path, out.getvalue().encode(encoding))
        assert [each.fields.text("caption") for each in read] == cells

    check()


def paths_in(value, path=()):
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield (*path, key)
        yield from paths_in(inner, (*path, key))


VALID = [
    paper_row(0, body="", comments=[], post_id="", has_author=True, image_sha256="")
    | {"private": True, "private_side": "", "group": "", "reviewed": True},
    *(row | TASK for _, row, _, _ in NATIVE),
    {"id": "1", "image_path": "0.jpg", "labels": ["a0_safe"]},
    {"photoid": "0", "privacy": 1, "split": "train"},
    {"file": "0.jpg", "caption": "x", "author": "y"},
]


def test_any_value_in_any_field_is_imported_or_refused(dataset, tmp_path):
    pictures(tmp_path, "images/0.jpg", "0.jpg", *(image for _, _, image, _ in NATIVE))
    places = [(row, path) for row in VALID for path in paths_in(row)]
    odd = st.sampled_from(["\0", "\ud800", "x" * 300, "../0.jpg", float("nan"), 10**30])
    sources = iter(range(10_000))

    @settings(max_examples=150)
    @given(st.sampled_from(places), values | odd, st.booleans())
    def check(place, value, reviewed):
        row = inner = json.loads(json.dumps(place[0]))
        for key in place[1][:-1]:
            inner = inner[key]
        inner[place[1][-1]] = value
        options = Options(source=f"source {next(sources)}", reviewed=reviewed)
        outcome = import_files(dataset, [write(tmp_path / "rows.jsonl", row)], options)
        assert outcome.created + len(outcome.refused) == 1

    check()


def test_a_file_cut_anywhere_keeps_its_whole_rows(tmp_path):
    text = JSON_LAYOUTS["indented array"]
    end_of_first = text.index("\n  },") + 4
    for length in range(end_of_first, len(text), 37):
        first, *_, last = items(tmp_path, text[:length])
        assert first.fields.has("datapoint") and isinstance(last, Refusal)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("caption", ["naïve", "½ cup", "mañana él"])
@pytest.mark.parametrize("plain_rows", [0, 3000])
def test_one_accent_tells_the_encoding_however_late(tmp_path, encoding, caption, plain_rows):
    text = "file,caption\n" + f"a.jpg,{'x' * 100}\n" * plain_rows + f"b.jpg,{caption}"
    assert items(tmp_path, text.encode(encoding))[-1].fields.text("caption") == caption


def test_a_broken_character_costs_one_row(cli, tmp_path):
    pictures(tmp_path, "0.jpg", "1.jpg")
    table = write(tmp_path / "c.csv", "file,caption\n0.jpg,é\n".encode() + b"1.jpg,\xc3 cut\n")
    rows = [{"file": "0.jpg", "caption": "two\nlines 🙂"}, {"file": "1.jpg", "caption": "\ud83d"}]
    document = write(tmp_path / "c.json", json.dumps(rows, indent=1).replace("\\n", "\n"))
    for file, where in ((table, "c.csv, line 3"), (document, "c.json, item 2 (line 6)")):
        result = cli("import", file, "--dataset", file.suffix[1:], status=1)
        assert "broken character" in refusals(result)[where]
    assert stored("caption") == ["é", "two\nlines 🙂"]


def test_a_mistake_in_a_document_is_placed_and_the_rows_before_it_are_read(tmp_path):
    first, last = items(tmp_path, '[\n {"a": 1},\n\n {"a": oops},\n {"a": 3}\n]')
    assert first.where == "data, item 1 (line 2)" and last.where == "data, line 4"
    assert "not valid JSON" in last.reason
