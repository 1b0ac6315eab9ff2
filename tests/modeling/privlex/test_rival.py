"""The rest of the paper: a served rival, the sheet of mistakes, and VISPR's concept labels."""

import json

import pytest

from modeling.forgetting import without_records
from modeling.privlex.rival import verdict
from tests.fakes.llm import FakeLLM, says
from tests.modeling.privlex.tiny import labelled_release, picture

pytestmark = pytest.mark.ml


@pytest.mark.parametrize(
    ("reply", "private"),
    [
        ("Private.", True),
        ("**PUBLIC**", False),
        ("It is not private.", False),
        ("Public, not private", False),
        ("<think>private?</think>Public", False),
        ("Private or public", None),
        ("I cannot tell", None),
    ],
)
def test_a_verdict_is_one_class(reply, private):
    assert verdict(reply) is private


def test_a_rival_is_asked_once_about_each_test_image(command, clip, tmp_path, monkeypatch):
    release = labelled_release(tmp_path / "release")
    with FakeLLM() as llm:
        replies = iter(["No idea"] + ["Private"] * 11)
        llm.answer = lambda asked: says(next(replies))
        arguments = ["train", "privlex", release, "--out", tmp_path, "--model", clip, "--trials", 2]
        arguments += ["--rival-model", "rival", "--endpoint", llm.url]
        result = command(*arguments)
        assert command(*arguments)["rival"] == (rival := result["rival"])
        monkeypatch.setenv("PAIRVEIL_LLM_REMOTE", "1")
        assert "may be sent to a remote" in command(*arguments, status=1)["error"]
    assert (rival["no_verdict"], rival["test"]["images"]) == (1, 11)
    assert (rival["test"]["balanced_accuracy"], rival["test"]["recall_private"]) == (0.5, 1)
    assert "1 got no verdict" in result["notes"][-1]
    assert "Rival: rival" in (tmp_path / "tables/results.csv").read_text()


def test_the_sheet_shows_the_mistakes_and_erasure_empties_it(command, clip, tmp_path):
    release = labelled_release(tmp_path / "release")
    ids = (release / "splits/privlex/test.txt").read_text().split()
    records = [json.loads(line) for line in (release / "dataset.jsonl").read_text().splitlines()]
    odd = next(each for each in records if each["id"] in ids and each["private"])
    picture("odd", False).save(release / odd["datapoint"]["image_url"])
    command("train", "privlex", release, "--out", tmp_path, "--model", clip, "--trials", 5)
    sheet = (tmp_path / "examples.html").read_text()
    assert "Labelled private, and taken for public: 1 of" in sheet
    assert "Labelled public, and taken for private: 0 of" in sheet
    assert odd["id"] in sheet and sheet.count("data:image/") == 1
    assert "data:image/" not in without_records(sheet)


@pytest.mark.django_db(transaction=True)
def test_visprs_labels_go_from_import_to_detection(cli, command, clip, tmp_path):
    for side in ("train2017", "val2017", "test2017"):
        (folder := tmp_path / side).mkdir()
        for n in range(6):
            name, labels = f"{side}_{n}", ["a9_face_complete", "a6_hair"] if n % 2 else ["a0_safe"]
            picture(name, n % 2).save(tmp_path / f"{name}.png")
            item = {"id": name, "image_path": f"images/{side}/{name}.png", "labels": labels}
            (folder / f"{name}.json").write_text(json.dumps(item))
        cli("import", folder, "--images", tmp_path)
    cli("export", "v1", "--out", tmp_path / "v1")
    (tmp_path / "list.csv").write_text("name,description\nFace complete,a whole face\n")
    options = ["--out", tmp_path / "out", "--model", clip, "--concepts", tmp_path / "list.csv"]
    result = command("privlex", "detection", tmp_path / "v1", *options)
    assert result["counts"] == {"train": 6, "test": 6, "missing": 0}
    assert result["lists"]["list.csv"]["concepts"]["Face complete"]["present"] == 3
    assert "a0_safe, a6_hair" in result["notes"][0]
