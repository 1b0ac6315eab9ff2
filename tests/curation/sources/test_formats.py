import json

import pyarrow
import pyarrow.parquet
import pytest

from curation.models import Image, Source
from tests import factories, needs
from tests.curation.importing.samples import (
    files_under,
    only_reason,
    pictures,
    refusals,
    stored,
    write,
    zipped,
)


def unused(result):
    return {each["where"]: each["reason"] for each in result["unused"]}


QUESTION = {"question": "What is it?"}
TASK = QUESTION | {"answers": ["a", "b"]}
VOTES = [{"answer": "a"}, {"answer": "b"}]
# A source, its row, where its publisher puts the image, and the id that the record gets.
NATIVE = [
    ("TextVQA", {"question_id": 7, "image_id": "0a1"}, "train_images/0a1.jpg", "7"),
    ("TextVQA", {"question_id": 7, "image_id": "001", "set_name": "val"}, "001.jpg", "7"),
    ("ST-VQA", {"question_id": 7, "file_path": "imageNet/x.JPEG"}, "imageNet/x.JPEG", "7"),
    ("DocVQA", {"questionId": 7, "image": "documents/x_1.png"}, "documents/x_1.png", "7"),
    ("InfographicVQA", {"questionId": 7, "image_local_name": "3.jpeg"}, "images/3.jpeg", "7"),
    ("VizWiz", {"image": "VizWiz_val_01.jpg"}, "val/VizWiz_val_01.jpg", "VizWiz_val_01"),
]
STORED_FIELDS = ("source__name", "external_id", "question", "answers")


@pytest.mark.parametrize(("source", "row", "image", "external_id"), NATIVE)
def test_a_native_file_is_detected(cli, tmp_path, source, row, image, external_id):
    pictures(tmp_path, image)
    answers = {"answers": VOTES} if source == "VizWiz" else {}
    cli("import", write(tmp_path / "val.json", {"data": [row | TASK | answers]}))
    assert stored(*STORED_FIELDS) == [(source, external_id, "What is it?", ["a", "b"])]


@pytest.mark.parametrize("row", [each[1] for each in NATIVE])
def test_a_test_split_gets_one_message(cli, tmp_path, row):
    file = write(tmp_path / "test.json", [row | QUESTION] * 3)
    assert "test split" in only_reason(cli("import", file, status=1))


def test_a_wrong_format_names_the_right_one(cli, tmp_path):
    file = write(tmp_path / "val.json", [NATIVE[3][1] | TASK])
    assert "docvqa" in only_reason(cli("import", file, "--format", "ST-VQA", status=1))
    cli("import", file, "--format", "nonsense", status=2)


@pytest.mark.parametrize("named", [[0], [1], [0, 1], [1, 0], [2]])
@pytest.mark.parametrize("kind", [int, float])
def test_vqav2_joins_its_two_files(cli, tmp_path, named, kind):
    pictures(tmp_path, "val2014/COCO_val2014_000000000042.jpg")
    ids = [{"image_id": kind(42), "question_id": kind(number)} for number in (42001, 42002)]
    answered = ids[1] | {"multiple_choice_answer": "a", "answers": VOTES}
    paths = [
        write(
            tmp_path / "v2_OpenEnded_mscoco_val2014_questions.json",
            {"info": {}, "questions": [each | QUESTION for each in ids]},
        ),
        write(tmp_path / "v2_mscoco_val2014_annotations.json", {"annotations": [answered]}),
        tmp_path,
    ]
    result = cli("import", *(paths[each] for each in named), status=1)
    assert stored(*STORED_FIELDS) == [("VQAv2", "42002", "What is it?", ["a", "b"])]
    assert "no answers for this question" in only_reason(result) and not result["unchanged"]
    paths[1].unlink()
    assert "test split" in only_reason(cli("import", paths[0], status=1))


def parquet(path, rows):
    embedded = [
        {"image": {"bytes": factories.jpeg(number), "path": None}} | row
        for number, row in enumerate(rows)
    ]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(embedded), path)
    return path


@pytest.mark.parametrize(
    ("source", "columns"),
    [
        ("TextVQA", {"question_id": 7, "ocr_tokens": ["x"]}),
        ("DocVQA", {"questionId": "7", "docId": 1}),
        ("InfographicVQA", {"questionId": "7", "operation/reasoning": ["x"]}),
        ("VQAv2", {"question_id": 7, "multiple_choice_answer": "a", "answers": VOTES}),
        ("Hugging Face", {"question_id": 7}),
    ],
)
def test_parquet_brings_its_own_images(cli, tmp_path, source, columns):
    cli("import", parquet(tmp_path / "0.parquet", [TASK | columns]))
    assert stored(*STORED_FIELDS) == [(source, "7", "What is it?", ["a", "b"])]


def test_parquet_without_ids_answers_or_bytes(cli, tmp_path):
    file = parquet(tmp_path / "0.parquet", [TASK, TASK, TASK | {"image": None}])
    assert list(refusals(cli("import", file, status=1))) == ["0.parquet, row 3"]
    assert cli("import", file, status=1)["unchanged"] == 2
    file = parquet(tmp_path / "test.parquet", [QUESTION | {"answers": None, "docId": 1}])
    assert "test split" in only_reason(cli("import", file, status=1))


def test_a_folder_and_its_zip_are_the_same_records(cli, tmp_path):
    album = pictures(tmp_path / "trip", "007.jpg", "day 2/b.JPG", "c.jpg", "._c.jpg")
    write(album / "captions.csv", "Filename,Caption\n007,NA\nb.JPG,=1+1\n")
    write(album / "notes.txt", "")
    assert list(unused(cli("import", album))) == ["notes.txt"]
    assert stored("source__name", "external_id", "caption") == [
        ("trip", "007.jpg", "NA"),
        ("trip", "day 2/b.JPG", "=1+1"),
        ("trip", "c.jpg", ""),
    ]
    files = {str(each.relative_to(tmp_path)): each.read_bytes() for each in files_under(album)}
    result = cli("import", write(tmp_path / "Archive.zip", zipped(files | {"__MACOSX/x.jpg": ""})))
    assert (result["created"], result["unchanged"]) == (0, 3)


def test_an_image_waits_until_its_caption_is_mended(cli, tmp_path):
    album = pictures(tmp_path / "trip", "a.jpg", "b.jpg")
    write(album / "captions.csv", "a.jpg,no header")
    assert "captions.csv cannot be used" in only_reason(cli("import", album, status=1))
    write(album / "captions.csv", "file,caption\na.jpg,one, two\nb.jpg,\n")
    assert "double quotes" in only_reason(cli("import", album, status=1))
    write(album / "captions.csv", 'file,caption\na.jpg,"one, two"\n')
    cli("import", album)
    assert stored("external_id", "caption") == [("b.jpg", ""), ("a.jpg", "one, two")]


def test_another_picture_of_the_same_name_is_not_dropped_in_silence(cli, tmp_path):
    cli("import", write(tmp_path / "2023/photos/a.jpg", factories.jpeg(1)))
    later = write(tmp_path / "2024/photos/a.jpg", factories.jpeg(2))
    assert "another picture" in only_reason(cli("import", later, status=1))


def test_private_and_public_labels_keep_their_split(cli, tmp_path):
    photos = pictures(tmp_path / "photos", "x/007.png", "y/b.jpg", "c.jpg")
    rows = ["007,1,train", "y/b.jpg,0,val", "c,maybe,", "gone,1,", "5.10274E+10,1,"]
    file = write(tmp_path / "labels.csv", "\n".join(["photoid,privacy,split", *rows]))
    reasons = list(refusals(cli("import", file, "--images", photos, status=1)).values())
    assert stored("external_id", "private", "private_side") == [
        ("007", True, "train"),
        ("y/b.jpg", False, "validation"),
    ]
    assert "1 for private" in reasons[0] and "spreadsheet" in reasons[2]
    assert Source.objects.get().private_missing_images == 1


def test_vispr_is_private_unless_safe(cli, tmp_path):
    for name, labels in {"2017_1": [" a0_safe "], "2017_2": ["a9_face_complete"]}.items():
        path = f"images/test2017/{name}.jpg"
        pictures(tmp_path, path)
        annotation = {"id": name, "image_path": path, "labels": labels}
        write(tmp_path / f"annotations/test2017/{name}.json", json.dumps(annotation, indent=2))
    cli("import", tmp_path)
    assert stored("external_id", "private", "private_side") == [
        ("2017_1", False, "test"),
        ("2017_2", True, "test"),
    ]


def test_the_real_docvqa_file(cli):
    assert cli("import", needs.shared("data/vqa_formats/docvqa/val_v1.0.json"))["created"] == 12
    assert list(Image.objects.values_list("duplicate_group", flat=True)) == ["", "", ""]


def test_the_real_stvqa_file(cli):
    file = needs.shared("data/vqa_formats/stvqa/train_task_3.rebuilt.json")
    assert cli("import", file, "--images", needs.shared("data/photos"))["created"] == 224
