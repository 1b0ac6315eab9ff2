"""The commands as a user runs them, on a tiny CLIP."""

import json

import numpy as np
import pytest

from modeling.files import file_sha256
from modeling.forgetting import PREFIX_LENGTH, forget_images
from modeling.privlex.encoder import Encoder
from modeling.privlex.explanation import shown_concepts
from modeling.privlex.thresholds import risk_concepts
from tests.modeling.privlex.tiny import SIZES, labelled_release, picture, tiny_clip

pytestmark = pytest.mark.ml


@pytest.fixture
def train(command, clip, tmp_path):
    def run(*options, name="run", status=0, as_json=True, **release):
        folder = labelled_release(tmp_path / f"{name}-release", **release)
        arguments = ["--out", tmp_path / name, "--model", clip, "--trials", 5, *options]
        return command("train", "privlex", folder, *arguments, status=status, as_json=as_json)

    return run


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "photos").mkdir()
    for name, private in {"red": True, "blue": False}.items():
        picture(name, private).save(tmp_path / "photos" / f"{name}.png")
    return tmp_path / "photos"


def test_train_then_explain(train, command, photos, tmp_path):
    assert "On 12 test images: balanced accuracy 1.000" in train(as_json=False)
    metrics = json.loads((tmp_path / "run/metrics.json").read_text())
    assert metrics["concepts"] == 131
    assert metrics["test"]["f1_macro"] == metrics["linear_probe"]["test"]["f1_macro"] == 1
    assert "Linear probe" in (tmp_path / "run/report.html").read_text()

    (photos / "broken.png").write_text("not an image")
    sheet = tmp_path / "sheet.html"
    result = command("privlex", "explain", tmp_path / "run", photos, "--html", sheet, status=1)
    blue, red = result["images"]
    assert blue["probability"] < 0.5 < red["probability"]
    assert "broken.png cannot be read" in result["refused"][0]["reason"]
    model = json.loads((tmp_path / "run/model.json").read_text())
    signs = {each["name"]: np.sign(each["weight"]) for each in model["concepts"]}
    assert len(red["concepts"]) >= 3
    assert all(each["sign"] == signs[each["name"]] for each in red["concepts"])
    assert sheet.read_text().count("data:image/jpeg") == 2
    printed = command("privlex", "explain", tmp_path / "run", photos / "red.png", as_json=False)
    assert "red.png: private, P(private) = " in printed and red["concepts"][0]["name"] in printed


@pytest.mark.parametrize(("threshold", "shown"), [(0.9, [1, 4, 2]), (0.1, [1, 4, 2, 0])])
def test_equation_2(threshold, shown):
    assert shown_concepts(np.array([0.2, 0.5, 0.3, 0.1, 0.4]), threshold) == shown


@pytest.mark.parametrize(
    ("release", "message"),
    [
        ({"is_private": lambda side, n: True}, "one class only: every image is private"),
        ({"sizes": SIZES | {"validation": 2}}, "Too few labels: validation has 1 private and 1"),
        (
            {"images": {f"{side}-{n}": None for side, size in SIZES.items() for n in range(size)}},
            "No labelled image is in this release",
        ),
    ],
)
def test_labels_that_cannot_train_get_a_clear_message(train, release, message):
    assert message in train(status=1, **release)["error"]


def test_missing_images_are_counted(train, tmp_path):
    (tmp_path / "broken.png").write_text("not an image")
    images = {"train-1": None, "test-1": tmp_path / "broken.png"}
    result = train(images=images, counts={"private_missing_images": 5})
    assert result["missing_images"] == {
        "total": 7,
        "at_import": 5,
        "not_in_release": 1,
        "unreadable": 1,
    }
    assert "want of an image: 7" in (tmp_path / "run/report.html").read_text()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[]", "not a PrivLEX model"),
        ('{"kind": "pairveil-privlex", "format_version": 2}', "Upgrade Pairveil"),
        ('{"kind": "pairveil-privlex", "format_version": 1}', "damaged at release"),
    ],
)
def test_a_bad_model_file_is_refused(command, photos, tmp_path, content, message):
    (tmp_path / "model.json").write_text(content)
    assert message in command("privlex", "explain", tmp_path, photos, status=1)["error"]


def test_the_cache_is_by_image_and_weights_and_forgets(clip, photos, tmp_path, monkeypatch):
    def embedded(model):
        return Encoder(str(model), cache=tmp_path / "cache").embed_images([red]).vectors[red]

    red = photos / "red.png"
    first = embedded(clip)
    assert np.linalg.norm(first) == pytest.approx(1)
    assert not np.allclose(first, embedded(tiny_clip(tmp_path / "other" / clip.name, seed=1)))
    monkeypatch.delattr("modeling.privlex.towers.Towers")
    assert np.array_equal(first, embedded(clip))
    forget_images(tmp_path / "cache", {file_sha256(red)[:PREFIX_LENGTH]})
    assert not list((tmp_path / "cache").rglob("*.npy"))


def test_text_is_read_in_lower_case_but_an_older_model_keeps_its_capitals(
    train, command, photos, tmp_path, monkeypatch
):
    from modeling.privlex.towers import Towers

    read, embed = [], Towers.texts
    monkeypatch.setattr(Towers, "texts", lambda self, each: read.extend(each) or embed(self, each))
    train()
    command("privlex", "explain", tmp_path / "run", photos)
    assert len(read) == 131 and all(text.islower() for text in read)

    model = json.loads((tmp_path / "run/model.json").read_text())
    del model["lower_case"]
    model["concepts"][0]["text"] = "As It Was Trained"
    (tmp_path / "run/model.json").write_text(json.dumps(model))
    command("privlex", "explain", tmp_path / "run", photos)
    assert read[131:] == ["As It Was Trained", *(each.text for each in risk_concepts())]


def test_compare_concept_lists(command, clip, tmp_path):
    (tmp_path / "short.csv").write_text("name\nRed\nBlue\nGreen\n")
    result = command(
        *("privlex", "compare-concepts", labelled_release(tmp_path / "release")),
        *("--concepts", "pairveil", tmp_path / "short.csv", "--search-once"),
        *("--model", clip, "--trials", 5, "--out", tmp_path / "out"),
    )
    first, second = result["lists"].values()
    assert (first["concepts"], second["concepts"], second["trials"]) == (131, 3, 1)
    assert first["hyperparameters"] == second["hyperparameters"]
    assert "short.csv" in (tmp_path / "out/report.html").read_text()


def test_opposite_labels_give_opposite_weights(train, command, tmp_path):
    train("--c", 10, name="a")
    flipped = {f"{s}-{n}": picture(n, n % 3 > 0) for s, size in SIZES.items() for n in range(size)}
    train("--c", 10, name="b", images=flipped)
    result = command(
        "privlex", "compare-weights", tmp_path / "a", tmp_path / "b", "--out", tmp_path / "out"
    )
    for model in result["models"]:
        assert max(abs(each[model]) for each in result["weights"].values()) == 1
    assert result["agreement"]["opposed"] and not result["agreement"]["private"]
    assert "image/svg+xml" in (tmp_path / "out/report.html").read_text()


def test_detection_takes_thresholds_from_train_and_scores_test(command, clip, photos, tmp_path):
    encoder, rows = Encoder(str(clip), cache=tmp_path / "cache"), ["photoid,concepts,split"]
    (tmp_path / "list.csv").write_text("name,text\nRight,a thing\nWrong,a thing\n")
    vectors = encoder.embed_images([photos / "red.png", photos / "blue.png"]).vectors
    red, blue = np.stack(list(vectors.values())) @ encoder.embed_texts(["a thing"])[0]
    for split in ("train", "test"):
        for scores_high in (True, False):
            name, colour = f"{split}{scores_high}", "red" if (red > blue) == scores_high else "blue"
            (photos / f"{name}.png").write_bytes((photos / f"{colour}.png").read_bytes())
            shown = ["Right"] * scores_high + ["Wrong"] * (scores_high == (split == "train"))
            rows.append(f"{name},{';'.join(shown)},{split}")
    (tmp_path / "labels.csv").write_text("\n".join([*rows, "absent,Right,test"]))
    result = command(
        *("privlex", "detection", tmp_path / "labels.csv", "--images", photos, "--model", clip),
        *("--concepts", tmp_path / "list.csv", "--out", tmp_path / "out"),
    )
    found = result["lists"]["list.csv"]["concepts"]
    assert (found["Right"]["balanced_accuracy"], found["Wrong"]["balanced_accuracy"]) == (1, 0)
    assert result["counts"]["missing"] == 1
