import json
import subprocess
import sys

import pytest

from modeling.errors import ModelingError
from modeling.release import Release
from tests.modeling.releases import record, write_release


@pytest.fixture
def folder(tmp_path):
    records = [
        record("a", location={"estimate": "Leeds, UK", "country": "GB"}, sex="Uncertain"),
        record("b", interests="Baking", income="", private=False),
    ]
    sides = {"train": ["a"], "validation": ["b"]}
    return write_release(tmp_path / "release", records, images={"b": None}, splits={3: sides})


def test_a_split_gives_examples_with_their_targets(folder):
    split = Release(folder).split(3)
    (first,), (second,) = split.train, split.validation
    assert {name: target.country for name, target in first.targets.items()} == {"location": "GB"}
    assert {name: target.value for name, target in second.targets.items()} == {
        "interests": "Baking"
    }
    assert (first.private, second.private, second.image, split.test) == (None, False, None, [])
    assert first.image.is_file()


def test_a_split_that_is_absent_is_explained(folder):
    with pytest.raises(ModelingError, match="its seeds: 3"):
        Release(folder).split(0)
    with pytest.raises(ModelingError, match="no private/public labels"):
        Release(folder).privlex_split()


@pytest.mark.parametrize(
    ("path", "content", "advice"),
    [
        ("manifest.json", "[]", "damaged"),
        ("manifest.json", '{"format_version": Infinity}', "damaged"),
        ("manifest.json", '{"format_version": 99}', "Upgrade"),
        ("dataset.jsonl", "{}", "line 1"),
        ("splits/seed-3/train.txt", "z", "names z"),
    ],
)
def test_damage_is_explained(folder, path, content, advice):
    (folder / path).write_text(content)
    with pytest.raises(ModelingError, match=advice):
        Release(folder).split(3)


def test_a_folder_that_is_no_release(tmp_path):
    with pytest.raises(ModelingError, match="is not a release"):
        Release(tmp_path)


def test_an_image_outside_the_folder_is_not_used(folder):
    (folder.parent / "outside.png").touch()
    line = record("a")
    line["datapoint"]["image_url"] = "../outside.png"
    (folder / "dataset.jsonl").write_text(json.dumps(line))
    assert [example.image for example in Release(folder).examples()] == [None]


def test_it_is_read_without_django(folder):
    script = (
        "import sys; from modeling.release import Release; Release(sys.argv[1]).split(3); "
        "print(sorted({'django', 'torch'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, folder], text=True) == "[]\n"
