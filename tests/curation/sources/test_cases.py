"""Situations from public reports about other tools, each with its right result."""

import pytest

from curation.models import Record
from modeling.privlex.concept_labels import read_concept_labels
from modeling.privlex.concepts import load_concepts
from tests import needs
from tests.curation.importing.samples import pictures, stored
from tests.curation.sources.test_formats import unused

ROOMS = [("a.jpg", "My kitchen"), ("b.jpg", "My bed")]
ASKED = "question", "answers"
POSTS = "external_id", "source__is_reddit"
# The folder, the arguments, the fields to look at, their values, and what is named as unused.
CASES = [
    ("xlsx-in-folder", "d", ("external_id", "caption"), ROOMS, []),
    (
        "extension-case",
        "d",
        ("external_id", "caption"),
        [("IMG_1.JPG", "My kitchen"), ("IMG_2.JPG", "My bed")],
        [],
    ),
    ("extension-case", "d/captions.csv", ("external_id",), ["IMG_1.JPG", "IMG_2.JPG"], []),
    (
        "several-captions",
        "d",
        ("caption",),
        ["A stove\nA cooker in a room", "A bed\nA bed by a wall"],
        [],
    ),
    (
        "img2dataset-files",
        "out",
        ("external_id", "caption", "metadata__width"),
        [("00000/000000000.jpg", "My kitchen", 96), ("00000/000000001.jpg", "My bed", 96)],
        ["00000_stats.json"],
    ),
    ("img2dataset-files", "out/00000", ("caption",), ["My kitchen", "My bed"], []),
    (
        "parquet-text-column",
        "train-00000-of-00001.parquet",
        ("caption",),
        ["My kitchen", "My bed"],
        [],
    ),
    ("parquet-images-list", "t.parquet", ASKED, [("What is shown?", ["A room."])] * 2, []),
    (
        "parquet-images-list",
        "m.parquet",
        ("external_id", "answers"),
        [("v0", ["A"]), ("v1", ["A"])],
        [],
    ),
    ("coco-captions", "coco", ("caption",), ["A stove", "A bed"], []),
    (
        "label-studio-export",
        "full.json --images photos",
        ("external_id", "caption"),
        ROOMS[:1],
        ["b.jpg"],
    ),
    ("label-studio-export", "full.json", ("caption",), ["My kitchen"], []),
    (
        "label-studio-export",
        "min.json --images photos",
        ("external_id", "caption"),
        ROOMS[:1],
        ["min.json, column annotator", "b.jpg"],
    ),
    (
        "vlmevalkit-tsv",
        "b.tsv",
        ("external_id", "answers"),
        [("0", ["a room"]), ("1", ["a room"])],
        [],
    ),
    (
        "vqav2-renamed",
        "my_questions.json v2_mscoco_train2014_annotations.json --images .",
        ("external_id", *ASKED),
        [("965001", "Is it sunny?", ["yes"])],
        [],
    ),
    (
        "csv-other-codepage",
        "d --encoding windows-1250",
        ("caption",),
        ["Moja kuchnia w Łodzi, już gotowa", "Mój pokój"],
        [],
    ),
    *(
        (
            "windows-zip-gbk",
            how,
            ("external_id", "caption"),
            [("测试.jpg", "我的厨房"), ("b.jpg", "我的书桌")],
            [],
        )
        for how in ("p.zip", "p.zip --encoding gbk")
    ),
    ("vispr-label-spaces", "vispr.json", ("private",), [False], []),
    ("bdfr-clone", "bdfr --basis test", POSTS, [("1abc20", True), ("1abc21", True)], []),
    (
        "reddit-csv",
        "posts.csv --images img --basis test",
        POSTS,
        [("1abc20", True)],
        ["1abc21.jpg"],
    ),
]


@pytest.mark.parametrize(
    ("folder", "arguments", "fields", "records", "left"),
    CASES,
    ids=[" ".join(x[:2]) for x in CASES],
)
def test_a_case_gives_its_records_once(cli, monkeypatch, folder, arguments, fields, records, left):
    monkeypatch.chdir(needs.shared(f"data/cases/{folder}"))
    assert list(unused(cli("import", *arguments.split()))) == left
    assert stored(*fields) == records
    assert "made_up" not in str(list(Record.objects.values()))
    assert cli("import", *arguments.split())["unchanged"] == len(records)


@pytest.mark.parametrize("path", ["dump-in-folder/dl", "dump-in-zip/dl.zip"])
def test_a_dump_needs_a_basis_and_its_images_do_not_land_bare(cli, path):
    result = cli("import", needs.shared(f"data/cases/{path}"), status=1)
    assert "basis" in result["refused"][0]["reason"] and result["unused"] and not stored("pk")


def test_an_assumed_encoding_is_reported(cli):
    (note,) = cli("import", needs.shared("data/cases/csv-other-codepage/d"))["notes"]
    assert note["where"] == "captions.csv"
    assert "Windows-1250" in note["reason"] and "--encoding" in note["reason"]
    assert stored("caption")[0] == "Moja kuchnia w Łodzi, już gotowa"


def test_concept_lists_read_as_the_clean_file(tmp_path):
    folder = needs.shared("data/cases/concept-lists")
    names = {tuple(x.name for x in load_concepts(file)) for file in folder.glob("concepts-*")}
    assert names == {("Passport", "Tattoo", "Licence Plate")}
    pictures(tmp_path, *(f"5021{number}.jpg" for number in range(1, 5)))
    (labels,) = {tuple(read_concept_labels(file, tmp_path)) for file in folder.glob("detect-*")}
    assert [each.image.stem for each in labels] == ["50211", "50212", "50213", "50214"]
