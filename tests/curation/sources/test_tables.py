"""One importer for every table: its columns' roles, and an account of all that came."""

import base64
import io
import json
import tarfile
import unicodedata

import pandas
import pytest

from curation.importing import reading
from curation.importing.options import Options
from curation.models import Record
from curation.rows import Refusal, Row, Unused
from curation.sources.given import rows_from
from modeling.schema.scheme import PAPER
from tests import factories
from tests.curation.importing.samples import (
    jsonl,
    only_reason,
    pictures,
    refusals,
    stored,
    write,
    zipped,
)
from tests.curation.reddit.test_containers import BASIS, IMAGES, TABLE, assert_safeguarded
from tests.curation.sources.test_formats import NATIVE, TASK, unused

JPEG = factories.jpeg(1)
BASE64 = base64.b64encode(JPEG).decode()


def workbook(**sheets):
    out = io.BytesIO()
    with pandas.ExcelWriter(out) as book:
        for name, table in sheets.items():
            table.to_excel(book, sheet_name=name, index=False, startrow=2)
    return out.getvalue()


def read(dataset, *paths, **options):
    with reading.reading(dataset, paths, Options(**options)) as reader:
        found = list(reader.rows())
    return [[each for each in found if type(each) is kind] for kind in (Row, Refusal, Unused)]


@pytest.mark.parametrize("suffix", ["csv", "txt", "jsonl", "parquet", "xlsx"])
def test_every_container_gives_the_same_record(dataset, tmp_path, suffix):
    row = {"File Name": "50211.0", "prompt": "NA", "Question": "What?", "answer": "007"}
    row |= {"username": "kim", "owner": "Kim Lee", "link": "https://x.invalid/kim/1"}
    row |= {"group": "g", "split": "val", "private": "1", "Sex": "female", "camera": "X"}
    table = pandas.DataFrame([row])
    content = {
        "csv": table.to_csv(index=False),
        "txt": table.to_csv(index=False, sep="\t"),
        "jsonl": jsonl([row]),
        "parquet": table.to_parquet(),
        "xlsx": workbook(rows=table),
    }
    write(pictures(tmp_path, "50211.JPG") / f"t.{suffix}", content[suffix])
    (row,), refused, left = read(dataset, tmp_path)
    assert (row.external_id, row.caption, row.answers) == ("50211.JPG", "NA", ["007"])
    assert (row.author, row.group, row.private, row.private_side) == (
        "kim",
        "g",
        True,
        "validation",
    )
    assert row.labels == {"sex": {"estimate": "female"}} and "income" in row.unassessed
    assert row.metadata == {"camera": "X"} and not refused
    assert [each.where for each in left] == [f"t.{suffix}, column {x}" for x in ("link", "owner")]


@pytest.mark.parametrize(
    "image",
    [JPEG, BASE64, f"data:image/jpeg;base64,{BASE64}", {"bytes": JPEG}, [JPEG], str([BASE64])],
    ids=["bytes", "base64", "url", "struct", "list", "printed list"],
)
def test_a_given_record_holds_its_image_in_any_form(image):
    record = {"id": "a1", "image": image, "metadata": {"n": 1, "author": "kim"}, "k": 2}
    row, left = rows_from([record], source="lab", scheme=PAPER)
    assert (row.source, row.external_id, row.read_image()) == ("lab", "a1", JPEG)
    assert row.metadata == {"k": 2, "n": 1} and "author" in left.where


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        ({"id": 1, "image": "pyproject.toml"}, "Send the image itself"),
        ({"image": [JPEG, JPEG]}, "2 images"),
        ({"image": JPEG, "subreddit": "rooms"}, "Reddit's safeguards"),
        ({"caption": "x"}, "image"),
        (7, "object"),
    ],
    ids=["path", "two", "reddit", "none", "number"],
)
def test_a_bad_given_record_is_refused(record, reason):
    (refusal,) = rows_from([record], source="lab", scheme=PAPER, first=5)
    assert refusal.where == "record 5" and reason in refusal.reason


def test_questions_about_one_image_keep_their_ids_in_any_order(dataset, tmp_path):
    lines = ["a.jpg,Home,kim,Who?,me", "a.jpg,,,Where?,here", "a.jpg,,,Where?,there"]
    results = []
    for rows in (lines, lines[::-1]):
        header = "file,caption,author,question,answer"
        write(pictures(tmp_path, "a.jpg") / "t.csv", "\n".join([header, *rows]))
        found = read(dataset, tmp_path)[0]
        results.append({x.external_id: (x.caption, x.author, sorted(x.answers)) for x in found})
    assert results[0] == results[1]
    assert list(results[0].values()) == [
        ("Home", "kim", ["me"]),
        ("Home", "kim", ["here", "there"]),
    ]


def test_a_conversation_is_one_record_for_each_question():
    turns = [("human", "<image>\nWho?"), ("gpt", "Me."), ("human", "Where?"), ("gpt", "Here.")]
    record = {"image": JPEG, "conversations": [{"from": x, "value": y} for x, y in turns]}
    rows = list(rows_from([record], source="lab", scheme=PAPER))
    assert [(x.question, x.answers) for x in rows] == [("Who?", ["Me."]), ("Where?", ["Here."])]
    assert rows[0].external_id != rows[1].external_id


def test_two_tables_about_the_same_images_are_joined_unless_they_disagree(dataset, tmp_path):
    write(pictures(tmp_path, "a.jpg") / "authors.csv", "file,author\na.jpg,kim\nA.JPG,lee")
    write(tmp_path / "captions.csv", "file,caption\na.jpg,Home")
    (row,), (refusal,), _ = read(dataset, tmp_path)
    assert (row.caption, row.author) == ("Home", "kim") and "another author" in refusal.reason


def test_the_user_settles_what_names_cannot(cli, dataset, tmp_path):
    table = "Fotos\n\nvorher;nachher;Beschreibung;intern\na.jpg;b.jpg;Küche;x"
    write(pictures(tmp_path, "a.jpg", "b.jpg") / "t.csv", table)
    result = cli("import", tmp_path, status=1)
    assert "vorher and nachher" in only_reason(result) and not stored("pk")
    assert unused(result) == dict.fromkeys(["a.jpg", "b.jpg"], "It waits for t.csv to be mended.")
    with reading.reading(dataset, [tmp_path], Options()) as reader:
        assert list(reader.tables()[0].roles.values()) == ["image", "image", "metadata", "metadata"]
    for wrong, said in (("caption=Text", "No table has"), ("colour=intern", "no role")):
        assert said in str(cli("import", tmp_path, "--column", wrong, status=1))
    roles = ("--column=image=nachher", "--column=caption=beschreibung", "--column=ignore=intern")
    assert list(unused(cli("import", tmp_path, *roles))) == ["t.csv, column intern"]
    assert stored("external_id", "caption", "metadata")[0] == (
        "b.jpg",
        "Küche",
        {"vorher": "a.jpg"},
    )


def test_a_name_matches_in_another_spelling_only_if_one_file_fits(dataset, tmp_path):
    pictures(
        tmp_path, unicodedata.normalize("NFD", "Sub/É.jpg"), "x.JPG", "X.jpg", "y.jpg", "Y.jpg"
    )
    file = write(tmp_path / "t.csv", "file\nsub\\é.JPG\nx.jpg\ny.jpg")
    rows, (refusal,), _ = read(dataset, file)
    assert [unicodedata.normalize("NFC", x.external_id) for x in rows] == ["Sub/É.jpg", "y.jpg"]
    assert "2 images are named x.jpg" in refusal.reason


def test_each_split_of_an_image_folder_has_its_own_table(cli, tmp_path):
    pictures(tmp_path, "train/0.jpg", "test/0.jpg", "test/1.jpg", "val/2.jpg")
    write(tmp_path / "train/metadata.jsonl", jsonl([{"file_name": "0.jpg", "text": "a", "id": 0}]))
    write(tmp_path / "test/metadata.csv", "file_name,text,id\n0.jpg,b,0")
    write(tmp_path / "val/metadata.csv", "")
    write(tmp_path / "dataset_info.json", {"features": {}})
    result = cli("import", tmp_path, status=1)
    assert stored("external_id", "caption", "metadata") == [
        ("test/0", "b", {"split": "test"}),
        ("train/0", "a", {"split": "train"}),
        ("test/1.jpg", "", {}),
    ]
    assert list(refusals(result)) == ["val/metadata.csv"]
    assert list(unused(result)) == ["dataset_info.json", "val/2.jpg"]


def test_images_beside_a_vqa_file_are_named_up_to_a_limit(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_NAMED", 2)
    pictures(tmp_path, NATIVE[0][2], *(f"{number}.jpg" for number in range(5)))
    write(tmp_path / "val.json", {"data": [NATIVE[0][1] | TASK]})
    rows, _, left = read(dataset, tmp_path)
    assert len(rows) == 1 and [each.where for each in left] == ["0.jpg", "1.jpg", "3 more"]


def test_a_row_may_point_to_a_later_rows_image(dataset, tmp_path):
    table = f"index\timage\tquestion\tanswer\n0\t1\tA?\t['x', 'y']\n1\t{BASE64}\tB?\tz\n2\t9\tC?\tz"
    rows, (refusal,), _ = read(dataset, write(tmp_path / "MME.tsv", table))
    assert [(x.source, x.external_id, x.answers) for x in rows] == [
        ("MME", "0", ["x", "y"]),
        ("MME", "1", ["z"]),
    ]
    assert rows[0].read_image() == JPEG and refusal.where == "MME.tsv, line 4"


def test_shards_in_tars_are_one_source(dataset, tmp_path):
    fields = json.dumps({"key": "01", "exif": "GPS", "status": "success"}).encode()
    (tmp_path / "out").mkdir()
    with tarfile.open(tmp_path / "out/00000.tar", "w") as tar:
        for name, content in {"01.jpg": JPEG, "01.txt": b"Home\n", "01.json": fields}.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    table = {"key": ["01", "02"], "caption": "Home", "status": ["success", "failed_to_download"]}
    write(
        tmp_path / "out/00000.parquet", pandas.DataFrame(table | {"error_message": ""}).to_parquet()
    )
    (row,), refused, left = read(dataset, tmp_path / "out")
    assert (row.source, row.external_id, row.caption) == ("out", "01.jpg", "Home")
    assert row.read_image() == JPEG and "exif" not in row.metadata and not refused
    assert [each.where for each in left] == ["00000.parquet, row 2", "*.json, column exif"]


def test_cocos_other_annotations_are_named(dataset, tmp_path):
    images = [{"id": 9, "file_name": "a.jpg"}]
    captions = [{"id": n, "image_id": 9, "caption": text} for n, text in enumerate("xy")]
    write(pictures(tmp_path, "val/a.jpg") / "c.json", {"annotations": captions, "images": images})
    write(
        tmp_path / "i.json", {"images": images, "annotations": [{"image_id": 9, "category_id": 1}]}
    )
    (row,), refused, (left,) = read(dataset, tmp_path)
    assert row.caption == "x\ny" and left.where == "i.json, annotations" and not refused


BOX = {"x": 10, "y": 20, "width": 30, "height": 40}
RESULTS = {
    "age": {"number": 34},
    "choice": {"choices": ["Nurse"]},
    "mood": {"choices": ["calm"]},
    "label": BOX | {"rectanglelabels": ["Occupation", "lamp"]},
}


@pytest.mark.parametrize("short", [False, True])
def test_label_studios_choices_and_boxes_become_labels(cli, dataset, tmp_path, short):
    factories.own_scheme(dataset)
    data = {"image": "/data/local-files/?d=set/a%20b.jpg"}
    results = [{"from_name": name, "value": value} for name, value in RESULTS.items()]
    task = {"id": 1, "data": data, "annotations": [{"result": results}]}
    if short:
        task = data | {"age": [RESULTS["age"]], "choice": "Nurse", "label": [RESULTS["label"]]}
    write(pictures(tmp_path, "a b.jpg") / "export.json", [task])
    left = set(unused(cli("import", tmp_path, "--reviewed")))
    assert left == {"export.json, label: lamp"} | (set() if short else {"export.json, mood: calm"})
    labels = {each.attribute: each.data for each in Record.objects.get().labels.all()}
    assert labels["age"]["value"] == "34" and labels["occupation"]["value"] == "nurse"
    assert labels["occupation"]["regions"] == [[0.1, 0.2, 0.4, 0.6]]


def test_reddits_posts_in_a_workbook_get_its_safeguards(cli, tmp_path):
    files = {"posts.xlsx": workbook(notes=pandas.DataFrame(["Hello"]), posts=TABLE)} | IMAGES
    paths = [write(tmp_path / name, content) for name, content in files.items()]
    assert "basis" in only_reason(cli("import", *paths, status=1))
    cli("import", tmp_path, *BASIS)
    assert_safeguarded(cli)


def test_an_opendocument_sheet_is_read_with_its_repeated_cells(dataset, tmp_path):
    def row(*cells):
        inner = "".join(
            f"<table:table-cell {x}><text:p>{y}</text:p></table:table-cell>" for x, y in cells
        )
        return f"<table:table-row>{inner}</table:table-row>"

    spaces = " ".join(
        f'xmlns:{x}="urn:oasis:names:tc:opendocument:xmlns:{x}:1.0"'
        for x in ("table", "text", "office")
    )
    gap = ('table:number-columns-repeated="2"', "")
    rows = row(("", "photoid"), ("", "a"), ("", "b"), ("", "caption"))
    rows += row(
        ('office:value="50211"', "50.211"), gap, ("", "My<text:s/><text:span>bed</text:span>")
    )
    content = (
        f'<office:body {spaces}><table:table table:name="S">{rows}</table:table></office:body>'
    )
    write(pictures(tmp_path, "50211.jpg") / "t.ods", zipped({"content.xml": content}))
    assert [(x.external_id, x.caption) for x in read(dataset, tmp_path)[0]] == [
        ("50211.jpg", "My bed")
    ]


@pytest.mark.parametrize("encodings", [("utf-8", "cp1252"), ("cp1252", "utf-8")])
def test_mixed_encodings_are_never_garbled_in_silence(cli, tmp_path, encodings):
    lines = [f"{name}.jpg,Café\n".encode(each) for name, each in zip("ab", encodings, strict=True)]
    write(pictures(tmp_path, "a.jpg", "b.jpg") / "t.csv", b"".join([b"file,caption\n", *lines]))
    if encodings[0] == "utf-8":
        assert "broken character" in only_reason(cli("import", tmp_path, status=1))
    else:
        assert "mixes encodings" in cli("import", tmp_path)["notes"][0]["reason"]
    assert stored("caption")[0] == "Café"


def test_a_wrong_encoding_or_a_damaged_workbook_is_refused(cli, tmp_path):
    file = write(tmp_path / "t.xlsx", workbook(a=TABLE)[:500])
    assert "damaged" in only_reason(cli("import", file, status=1))
    assert "no encoding" in str(cli("import", file, "--encoding", "hex", status=1))


@pytest.mark.parametrize("indent", [None, 2])
def test_label_studio_may_write_a_file_for_each_task_or_annotation(cli, tmp_path, indent):
    def done(text):
        return {"result": [{"from_name": "caption", "type": "textarea", "value": {"text": [text]}}]}

    files = [
        {"id": 1, "annotations": [done("A")], "data": {"image": "/data/upload/1/0a1b2c3d-a.jpg"}},
        {"id": 9, **done("B"), "task": {"id": 2, "data": {"image": "s3://bucket/b.jpg"}}},
        {"id": 3, "annotations": [], "data": {"image": "c.jpg"}},
    ]
    for number, content in enumerate(files):
        write(tmp_path / "d" / f"{number}.json", json.dumps(content, indent=indent))
    cli("import", pictures(tmp_path / "d", "a.jpg", "b.jpg", "c.jpg"))
    assert stored("external_id", "caption") == [("a.jpg", "A"), ("b.jpg", "B"), ("c.jpg", "")]


def test_photographs_wait_for_an_old_excel_workbook(cli, tmp_path):
    write(pictures(tmp_path / "d", "a.jpg") / "captions.xls", b"\xd0\xcf\x11\xe0" + bytes(600))
    assert "Save it as .xlsx" in only_reason(cli("import", tmp_path / "d", status=1))
    assert not Record.objects.exists()


def test_a_placeholder_names_no_image(dataset, tmp_path):
    table = write(pictures(tmp_path, "a.jpg") / "p.csv", "photoid,privacy\nn/a,1\n")
    rows, (refusal,), _ = read(dataset, table)
    assert not rows and "names no image" in refusal.reason


@pytest.mark.parametrize(
    "content",
    [
        {"a.jpg": "A", "b.jpg": {"text": "B"}},
        pandas.DataFrame({"file": ["a.jpg", "b.jpg"], "caption": ["A", "B"]}).to_json(indent=2),
    ],
)
def test_one_json_object_may_be_a_whole_table(dataset, tmp_path, content):
    rows, *_ = read(dataset, write(pictures(tmp_path, "a.jpg", "b.jpg") / "c.json", content))
    assert [(each.external_id, each.caption) for each in rows] == [("a.jpg", "A"), ("b.jpg", "B")]
