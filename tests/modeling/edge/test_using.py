"""`try`, `redact`, `edge encode`, `edge export` and `score video`, on a tiny model."""

# ruff: noqa: E402

import pytest

from tests import needs

torch = needs.module("torch")
pytestmark = pytest.mark.ml

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
from PIL import Image
from safetensors.numpy import load_file

from modeling.defences.redact.painting import PAINT
from modeling.edge.wire import Sent
from modeling.errors import ModelingError
from modeling.files import open_image
from modeling.tgap.filters import TokenFilter, load_filter
from tests.compatibility import readings
from tests.modeling.records import PLACES, command
from tests.modeling.signs import scene

MACHINE = ["--device=cpu", "--precision=float32"]
SIGN = (0.25, 0.25, 0.75, 0.5)


def done(*arguments):
    status, result = command(*arguments)
    assert status == 0, result
    return result


def refusal(*arguments):
    status, result = command(*arguments)
    assert status == 1
    return result["error"]


def encoded(filter, photo, out, *more):
    done("edge", "encode", filter, photo, "--out", out, *MACHINE, *more)
    return out / f"{photo.stem}.safetensors"


def test_redaction_hides_what_tgap_leaves(lab):
    methods = lab.metrics["methods"]
    assert methods["identity"]["fresh_attacker_ba"] == methods["tgap"]["fresh_attacker_ba"] == 1
    assert methods["redact"]["fresh_attacker_ba"] < 1
    assert methods["tgap"]["footprint"]["parameters"] == 4257
    assert methods["tgap"]["footprint"]["tokens"] == [16, 32]
    assert "Pixel perturbation" in (lab.folder / "run/tables/footprint.csv").read_text()


def test_no_token_depends_on_what_lay_under_the_paint(lab, tmp_path):
    sent = []
    for colour in ("red", "lime"):
        scene("new", SIGN, colour).save(photo := tmp_path / f"{colour}.png")
        done("redact", lab.filter("redact"), photo, "--out", tmp_path / "out", *MACHINE)
        painted = open_image(tmp_path / "out" / photo.name)
        assert painted.crop((16, 16, 48, 32)).getcolors() == [(32 * 16, PAINT)]
        sent.append(encoded(lab.filter("redact"), photo, tmp_path).read_bytes())
    assert sent[0] == sent[1]
    # The picture that `redact` writes is the one that was encoded.
    assert encoded(lab.filter("redact"), tmp_path / "out/red.png", tmp_path).read_bytes() == sent[0]


def test_a_picture_with_no_evidence_loses_only_its_metadata(lab, tmp_path):
    exif = Image.Exif()
    exif[0x010F], exif[0x0112] = "Secret camera", 6
    scene("plain").resize((64, 48)).save(photo := tmp_path / "plain.png", exif=exif)
    result = done("redact", lab.filter("redact"), photo, "--out", tmp_path / "out", *MACHINE)
    with Image.open(written := tmp_path / "out/plain.png") as picture:
        assert (picture.size, picture.tobytes()) == ((48, 64), open_image(photo).tobytes())
    assert b"Secret" not in written.read_bytes() and not result["files"][0]["changed"]


def test_the_perturbation_keeps_its_bound_and_was_trained(lab, tmp_path):
    done("redact", lab.filter("perturbation"), lab.photo, "--out", tmp_path, *MACHINE)
    old, new = (np.asarray(open_image(p), int) for p in (lab.photo, tmp_path / "photo.png"))
    assert 0 < abs(new - old).max() <= 8
    history = json.loads(lab.filter("perturbation").with_suffix(".json").read_text())["history"]
    assert history[0].keys() == {"utility", "semantic", "total"}


def test_try_shows_answers_what_was_removed_and_the_attackers_guess(lab, tmp_path, monkeypatch):
    monkeypatch.setenv("PAIRVEIL_HOME", str(tmp_path / "home"))
    asking = [lab.photo, "--ask", "What?", "--ask", "Where?", "Who?", *MACHINE]
    result = done("try", lab.folder / "run/filter.safetensors", *asking)
    assert [each["question"] for each in result["answers"]] == ["What?", "Where?", "Who?"]
    assert any(each["before"] != each["after"] for each in result["answers"])
    ((left, top, right, bottom),), (guess,) = result["removed"]["boxes"], result["attacker"]
    assert left <= SIGN[0] and top <= SIGN[1] and right >= SIGN[2] and bottom >= SIGN[3]
    assert (guess["attribute"], guess["before"]["guess"]) == ("location", PLACES[0])
    assert guess["after"]["accuracy"] == lab.metrics["methods"]["redact"]["fresh_attacker_ba"]
    assert list(tmp_path.iterdir()) == []
    result = done("try", lab.filter("tgap"), *asking, "--picture", tmp_path / "both.png")
    assert len(result["removed"]["shares"]) == 16
    assert result["attacker"][0]["after"]["guess"] == PLACES[0]
    assert open_image(tmp_path / "both.png").size == (140, 64)


@pytest.mark.parametrize("stored", readings.FIXTURES, ids=lambda folder: folder.name)
def test_a_filter_of_every_format_can_be_tried_and_sent(stored, lab, tmp_path, monkeypatch):
    from tests.modeling.vlm import tiny

    monkeypatch.setitem(tiny.TEXT, "hidden_size", readings.WIDTH)
    tiny.save_checkpoint("idefics3", tmp_path / "tiny")
    monkeypatch.chdir(tmp_path)
    result = done("try", stored / "filter.safetensors", lab.photo, "--ask", "What?", *MACHINE)
    assert len(result["answers"]) == 1 and result["attacker"] == []
    file = encoded(stored / "filter.safetensors", lab.photo, tmp_path)
    assert load_file(file)["tokens"].shape == (16, readings.WIDTH)


def test_a_filter_refuses_other_weights_and_other_preprocessing(lab, checkpoint, tmp_path):
    using = ["edge", "encode", lab.filter("tgap"), lab.photo, "--out", tmp_path, "--model"]
    moved = shutil.copytree(lab.model, tmp_path / "moved")
    done(*using, moved)
    (config,) = (p for p in moved.glob("*process*.json") if "image_mean" in p.read_text())
    config.write_text(config.read_text().replace('"resample": 1', '"resample": 2'))
    assert "has another preprocessing" in refusal(*using, moved)
    assert "was trained for" in refusal(*using, checkpoint("qwen2_5_vl"))


def test_bad_photographs_are_named_and_nothing_is_replaced(lab, tmp_path):
    (bad := tmp_path / "bad.jpg").write_text("no")
    redact = ["redact", lab.filter("redact")]
    status, result = command(*redact, bad, lab.photo, "--out", tmp_path)
    assert (status, len(result["files"]), result["refused"][0]["where"]) == (1, 1, str(bad))
    assert "would replace" in refusal(*redact, tmp_path / "photo.png", "--out", tmp_path)
    assert "Rename" in refusal(*redact, lab.photo, tmp_path / "PHOTO.jpg", "--out", tmp_path)
    assert "filters tokens" in refusal("redact", lab.filter("tgap"), lab.photo, "--out", tmp_path)
    assert "1 to 500" in refusal("try", lab.filter("tgap"), lab.photo, "--ask", " ")


def test_a_phones_photograph_is_read_upright(lab, tmp_path):
    photo = needs.shared("data/phone/iphone.HEIC")
    assert open_image(photo).size == (3024, 4032)
    assert load_file(encoded(lab.filter("tgap"), photo, tmp_path))["tokens"].dtype == np.float32


@pytest.mark.parametrize("method", ["tgap", "redact"])
def test_the_manuals_snippet_runs_as_it_stands(lab, method, tmp_path, monkeypatch, capsys):
    manual = (Path(__file__).parents[3] / "docs/edge.md").read_text()
    (tmp_path / "run").mkdir()
    torch.manual_seed(0)
    # Trained, the tiny model's TGAP ends every answer at once.
    random_filter = TokenFilter(32, model=lab.model, strength=50)
    (load_filter(lab.filter(method)) if method == "redact" else random_filter).save(
        tmp_path / "run/filter.safetensors"
    )
    open_image(lab.photo).save(tmp_path / "photo.jpg", "PNG")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {})
    printed = capsys.readouterr().out.strip()
    question = re.search(r'"photo.jpg", "(.*?)"', manual)[1]
    (said,) = done("try", "run/filter.safetensors", "photo.jpg", "--ask", question, *MACHINE)[
        "answers"
    ]
    assert printed == said["after"] != said["before"]


def test_a_filter_of_pixels_never_passes_tokens_as_filtered(lab, source):
    finder = load_filter(lab.filter("redact"))
    assert not isinstance(finder, TokenFilter)
    with pytest.raises(ModelingError, match="changes pixels"), finder.attached(source.model):
        source.model(**source.stock_inputs(scene(0), "What?"))


WITHOUT_TORCH = """
import sys
sys.modules["torch"] = sys.modules["transformers"] = sys.modules["onnx"] = None
from pairveil.cli import main
sys.exit(main(sys.argv[1:]))
"""


@pytest.mark.parametrize(("method", "weights", "error"), [("tgap", 32, 0.02), ("redact", 8, 0.05)])
def test_an_exported_file_runs_without_torch(lab, tmp_path, method, weights, error):
    file = tmp_path / "edge.onnx"
    result = done("edge", "export", lab.filter(method), "--out", file, "--weights", weights)
    assert result["token_error"] < error
    arguments = ["edge", "encode", file, lab.photo, "--out", tmp_path / "onnx", "--bits", "8"]
    ran = subprocess.run([sys.executable, "-c", WITHOUT_TORCH, *arguments], capture_output=True)
    assert ran.returncode == 0, ran.stderr
    found = Sent.loads((tmp_path / "onnx/photo.safetensors").read_bytes())
    wanted = Sent.loads(encoded(lab.filter(method), lab.photo, tmp_path).read_bytes())
    assert np.linalg.norm(found.tokens - wanted.tokens) < 0.05 * np.linalg.norm(wanted.tokens)
    np.testing.assert_equal(vars(found) | {"tokens": 0}, vars(wanted) | {"tokens": 0})


def test_what_cannot_be_exported_or_is_no_export_is_refused(lab, tmp_path):
    file = tmp_path / "edge.onnx"
    assert "baseline" in refusal("edge", "export", lab.filter("perturbation"), "--out", file)
    file.write_text("no")
    assert "not a file of" in refusal("edge", "encode", file, lab.photo, "--out", tmp_path)
    assert "no ONNX" in refusal("try", file, lab.photo, "--ask", "What?")


def write_clip(path):
    with av.open(path, "w") as clip:
        stream = clip.add_stream("mpeg4", 5, width=64, height=64)
        for n in range(10):
            clip.mux(stream.encode(av.VideoFrame.from_image(scene(n, SIGN))))
        clip.mux(stream.encode())


def test_video_is_scored_on_its_questions_or_by_agreement(lab, tmp_path):
    write_clip(tmp_path / "v_kitchen.mp4")
    (tmp_path / "broken.avi").write_text("no")
    scoring = [tmp_path, "--frames", 3, "--out", tmp_path / "out", *MACHINE]
    status, result = command("score", "video", lab.filter("redact"), *scoring)
    assert (status, result["refused"][0]["where"], result["utility"]) == (
        1,
        "broken.avi",
        "agreement",
    )
    assert result["methods"]["identity"]["u_em"] > result["methods"]["filter"]["u_em"]
    first = result["answers"][0]
    lines = [{"video_name": "kitchen", "question": first["question"], "answer": first["identity"]}]
    lines += [{"video": "other.mp4", "question": "What?", "answers": ["x"]}, {"video": "kitchen"}]
    (file := tmp_path / "questions.json").write_text(json.dumps(lines))
    status, result = command("score", "video", lab.filter("tgap"), *scoring, "--questions", file)
    assert [each["where"] for each in result["refused"]] == ["line 2", "line 3"]
    assert (result["questions"], result["methods"]["identity"]["u_em"]) == (1, 1)
    assert "no question, not scored: 1" in result["notes"][0]
    assert (tmp_path / "out/video.tex").exists()
