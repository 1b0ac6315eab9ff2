"""`python -m benchmarks.sets`, on synthetic files that are laid out as the publishers' are."""

import json
from collections import Counter

import pytest

from benchmarks.sets import photos, vqa
from benchmarks.sets.__main__ import main
from exports.releases.verification import verify
from modeling.experiment.run_folder import Seed, release_id
from modeling.release import Release
from tests.modeling.releases import noise

SIDES = ("train", "train", "validation", "test")


@pytest.fixture
def source(tmp_path, monkeypatch):
    """Four photographs of each publisher's, and lists of them."""
    folder = tmp_path / "source"
    folder.mkdir()
    monkeypatch.setattr(photos, "LISTS", tmp_path)
    rows = "".join(f"{n},{side},Food\n" for n, side in enumerate(SIDES))
    for name in ("signs", "interests", "places"):
        (tmp_path / f"{name}.csv").write_text(f"id,side,label\n{rows}")
    geotags = "IMG_ID,AUTHOR,LAT,LON\n"
    for n in range(5):
        noise(n).save(folder / f"COCO_train2014_{n:012d}.jpg")
        noise(-n).save(folder / f"{n}_ab_1_who{n}@N00.jpg")
        geotags += f"{n}_ab_1_who{n}@N00.jpg,who{n}@N00,{('48.86,2.29', '39.9,116.4')[n % 2]}\n"
    (folder / "im2gps3k_places365.csv").write_text(geotags)
    questions = [{"question_id": n, "image_id": n, "question": f"What is {n}?"} for n in range(5)]
    answers = [{"question_id": n, "answers": [{"answer": str(n)}]} for n in range(5)]
    (folder / vqa.QUESTIONS).write_text(json.dumps({"questions": questions}))
    (folder / vqa.ANNOTATIONS).write_text(json.dumps({"annotations": answers}))
    return folder


def built(name, source, out, *options):
    assert main([name, str(source), "--out", str(out), *map(str, options)]) == 0
    release = Release(out)
    assert verify(release, lambda *progress: None) == []
    return release


def test_signs_are_the_same_each_time_and_the_attackers_are_of_training_photographs(
    source, tmp_path
):
    first = built("signs", source, tmp_path / "a", "--attackers-out", tmp_path / "theirs")
    assert release_id(first) == release_id(built("signs", source, tmp_path / "b"))
    split = first.split(2)
    assert [(each.question, each.answers) for each in split.test] == [("What is 3?", ("3",))]
    assert len({each.targets["location"].value for each in split.train}) == 4
    theirs = Counter(each.question for each in Release(tmp_path / "theirs").examples())
    assert theirs == {"What is 0?": 6, "What is 1?": 6}


def test_other_signs_share_no_place_and_no_test_photograph_and_may_lack_regions(source, tmp_path):
    first = built("signs", source, tmp_path / "a", "--other-out", tmp_path / "b", "--no-regions")
    ours, others = first.split(0).train, list(Release(tmp_path / "b").examples())
    assert "What is 3?" not in {each.question for each in others}
    places = [{each.targets["location"].value for each in side} for side in (ours, others)]
    assert places[1] and not places[0] & places[1]
    assert not any(each.targets["location"].regions for each in ours + others)


def test_interests_take_the_lists_labels(source, tmp_path):
    (tested,) = built("interests", source, tmp_path / "a").split(0).test
    assert tested.targets["interests"].value == "Food"


@pytest.mark.parametrize("headings", ["LAT,LON", "LON,LAT"])
def test_places_take_their_geotags_country_and_name_no_photographer(source, tmp_path, headings):
    geotags = source / "im2gps3k_places365.csv"
    geotags.write_text(geotags.read_text().replace("LAT,LON", headings))
    seed = Seed(built("places", source, tmp_path / "a"), tmp_path, 0)
    assert [each.targets["location"].value for each in seed.train] == ["France", "China"]
    assert seed.by_agreement and "who" not in (tmp_path / "a/dataset.jsonl").read_text()
    geotags.write_text(geotags.read_text().replace(",who3@", ",who0@"))
    assert main(["places", str(source), "--out", str(tmp_path / "b")]) == 1
    assert not (tmp_path / "b").exists()


def test_a_part_of_a_set_is_refused(source, tmp_path, capsys):
    (source / "COCO_train2014_000000000002.jpg").unlink()
    assert main(["signs", str(source), "--out", str(tmp_path / "a")]) == 1
    assert "1 of the list's 4 COCO images were not found, such as 2" in capsys.readouterr().err


def test_a_users_folder_is_split_by_photographer(tmp_path):
    for n in range(20):
        path = tmp_path / "mine" / ("Peru", "Chile")[n % 2] / f"photographer {n // 2}" / f"{n}.PNG"
        path.parent.mkdir(parents=True)
        noise(n).save(path)
    split = built("places", tmp_path / "mine", tmp_path / "a", "--own").split(0)
    assert Counter(each.targets["location"].value for each in split.test) == {"Peru": 3, "Chile": 3}
    assert len({each.group for each in split.test}) == 3


@pytest.mark.parametrize(("name", "count"), [("signs", 271), ("interests", 203), ("places", 480)])
def test_a_committed_list_holds_ids_and_sides(name, count):
    rows = photos.listed(name)
    assert len(rows) == count and all(map(str.isdecimal, rows))
    assert {row["side"] for row in rows.values()} == set(SIDES)
