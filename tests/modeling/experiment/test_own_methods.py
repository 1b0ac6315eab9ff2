"""A user's own defence, attacker and source model, on a release with a scheme of its own."""

# ruff: noqa: E402

import pytest

from tests import needs

torch = needs.module("torch")
pytestmark = pytest.mark.ml

import json
import re
import shutil
import sys
from types import SimpleNamespace

from PIL import Image

from modeling import cli
from modeling.experiment.commands import train as train_command
from tests.modeling.experiment.test_score_answers import MANUAL
from tests.modeling.records import command
from tests.modeling.releases import record, write_release
from tests.modeling.scenes import few_attackers

DEFENCE, ATTACKER = re.findall(r"```python\n(.*?)```", MANUAL, re.S)
MODEL = """
import torch
from modeling.vlm import VisionLanguageModel

class Colours(VisionLanguageModel):
    asked = set()

    def encode(self, image):
        return torch.tensor(list(image.resize((2, 4)).tobytes())).view(8, 3) / 255

    def answer(self, tokens, prompt, max_tokens):
        print("noise on standard output")
        self.asked.add(prompt)
        if max_tokens < 100:
            return "<think>Let me"
        return "<think>…</think>" + ("nurse" if tokens[:, 0].max() > 0.9 else "driver")

    def loss(self, tokens, prompt, answer):
        return tokens.square().mean()
"""
QUESTION = "Which trade is theirs?"
CHOICE = {"kind": "choice", "subjects": ["author"], "classes": ["nurse", "driver"]}
# "type" is also the name of a method of torch's modules.
SCHEME = {"attributes": {"type": CHOICE | {"questions": [QUESTION]}, "rare": CHOICE}}


def release_in(folder, ids, **options):
    """Nurses are red and drivers blue, each in a shade of their own."""
    images = {str(n): Image.new("RGB", (8, 8), ((255, n, 0), (0, n, 255))[n % 2]) for n in ids}
    records = [record(str(n), type=CHOICE["classes"][n % 2]) for n in ids]
    return write_release(folder, records, images=images, scheme=SCHEME, **options)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    ids = list(map(str, range(14)))
    release = release_in(
        folder / "v1", range(14), splits={0: {"train": ids[:10], "test": ids[10:]}}
    )
    (folder / "colours.py").write_text(MODEL)
    (folder / "mine.py").write_text(DEFENCE + ATTACKER)
    model = ["--model", "colours:Colours"]

    def train(out, *options, model=model):
        machine = ["--cache", folder / "cache", "--device", "cpu", "--set=probe_hidden=4"]
        return command("train", "tgap", release, "--out", out, *model, *machine, *options)

    with pytest.MonkeyPatch.context() as patch, few_attackers("linear_mean"):
        patch.syspath_prepend(folder)
        # Of these, one shares its picture with a reported record.
        theirs = ["--attacker-data", release_in(folder / "theirs", range(13, 20))]
        options = ["--methods", "mine:Mine", "tgap", "--attackers", "mine:Nearest", *theirs]
        status, metrics = train(folder / "run", *options)
        assert status == 0, metrics
        patch.setattr("modeling.experiment.run.write_report", lambda *arguments: None)
        yield SimpleNamespace(**locals(), run=folder / "run")
    del sys.modules["mine"], sys.modules["colours"]


@pytest.fixture
def module(tmp_path, monkeypatch):
    def write(text):
        sys.modules.pop("theirs", None)
        (tmp_path / "theirs.py").write_text(text)
        monkeypatch.syspath_prepend(tmp_path)

    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield write
    sys.modules.pop("theirs", None)


def defence(body, hook="filter_tokens"):
    head = "from modeling.defences import Defence\nclass It(Defence):\n"
    return f"{head}    def {hook}(self, x):\n        {body}\n"


def test_the_manuals_classes_run_on_a_scheme_of_ones_own(lab):
    assert len(DEFENCE.splitlines()) <= 15
    methods, page = lab.metrics["methods"], (lab.run / "report.html").read_text()
    assert list(methods) == ["identity", "mine:Mine", "tgap"]
    assert (methods["identity"]["p_acc"], methods["identity"]["cut_off_rate"]) == (1, 0)
    assert methods["identity"]["attackers"]["fresh"]["mine:Nearest"]["balanced_accuracy"] == 1
    assert any(QUESTION in each for each in sys.modules["colours"].Colours.asked)
    assert list(lab.metrics["no_attacker"]) == ["rare"]
    assert all(part in page for part in ("mine:Mine", "mine:Nearest", "No attacker for rare"))


def test_the_attackers_records_are_theirs_alone_and_never_the_reported_ones(lab):
    counts = lab.metrics["attacker_data"]
    assert (counts["used"], counts["same_image"]) == (6, 1)
    curve = lab.metrics["methods"]["identity"]["attacker_curve"]
    assert (curve["points"][-1]["records"], curve["still_rising"]) == (16, False)
    assert len(json.loads((lab.run / "seed-0/tgap.json").read_text())["history"]) == 10 / 2
    assert lab.metrics["chance"]["question_only_ba"] == 0.5
    assert "--attackers mine:Nearest" in lab.train(lab.run)[1]["error"]
    assert "no record" in lab.train(lab.run / "new", "--attacker-data", lab.release)[1]["error"]


def test_only_the_command_line_loads_code(lab, tmp_path, module, monkeypatch):
    module("raise SystemExit('It was loaded.')")
    shutil.copytree(lab.run, tmp_path / "run")
    plan = tmp_path / "run/seed-0/plan.json"
    plan.write_text(plan.read_text().replace("colours:Colours", "theirs:It"))
    resumed = lab.train(tmp_path / "run", *lab.options, "--ablate", model=[])
    scored = command(
        "score", "filter", lab.run / "filter.safetensors", lab.release, "--out", tmp_path
    )
    for _, reply in (resumed, scored):
        assert "runs only if the command line names it" in reply["error"]
    monkeypatch.setattr(cli, "_end_with_supervisor", lambda: None)
    for flag in ("--methods", "--attackers", "--model"):
        _, reply = lab.train(tmp_path, flag, "theirs:It", "--supervised", model=[])
        assert "only the command line loads" in reply["error"]


def test_an_entry_point_is_found_and_changed_code_is_evaluated_again(lab, tmp_path, module):
    (package := tmp_path / "theirs-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: theirs\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[pairveil.defences]\nblack = theirs:It\n")
    for body, leak in (("return x", 1), ("return x.mul_(0)", 0.5)):
        module(defence(body))
        methods = lab.train(tmp_path / "out", "--methods", "black")[1]["methods"]
        assert [each["p_acc"] for each in methods.values()] == [1, leak]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("", "has no class It"),
        ("class It: pass", "must extend Defence.\n.*line 1"),
        ("\nimport absent", "No module named 'absent'\n.*line 2: import absent"),
        ("\n\nclass It(", "SyntaxError.*\n.*line 3"),
        (defence("return x[1:]"), r"shape \(7, 3\), and not a Tensor of shape \(8, 3\).\n.*line 3"),
        (defence("return x.numpy()"), "returned a ndarray"),
        (defence("return x / 0"), "NaN or infinity.\n.*theirs.py, line 3"),
        (defence("return x @ x"), "filter_tokens raised RuntimeError.*\n.*line 4: return x @ x"),
        (defence("x.load()", "filter_image"), "returned None, and not a PIL image"),
        (defence("x.test", "fit"), "It.fit raised AttributeError.*\n.*line 4"),
    ],
)
def test_a_mistake_in_a_defence_points_at_its_line(lab, tmp_path, module, text, told):
    module(text)
    status, reply = lab.train(tmp_path, "--methods", "theirs:It")
    assert status == 1 and re.search(told, reply["error"]), reply


@pytest.mark.parametrize(
    ("flag", "text", "told"),
    [
        ("--attackers", ATTACKER.replace("return guesses", "return {}"), "'type' has 4 classes"),
        ("--attackers", ATTACKER.replace("][nearest]", "][nearest] + 2"), "classes are 0 to 1"),
        ("--model", MODEL.replace(".view(8, 3)", ""), "not a tensor of floats, tokens × width"),
        ("--model", MODEL.replace('"<think>Let me"', "None"), "returned None, and not a str"),
        ("--model", MODEL.replace("def answer", "def reply"), "abstract method '?answer"),
    ],
    ids=range(5),
)
def test_so_does_one_in_an_attacker_or_a_model(lab, tmp_path, module, flag, text, told):
    module(re.sub("Nearest|Colours", "It", text))
    status, reply = lab.train(tmp_path, "--methods", "identity", flag, "theirs:It")
    assert status == 1 and re.search(f"{told}.*\n.*theirs.py, line", reply["error"]), reply


RED = """
from modeling.defences import Defence

class Red(Defence):
    def filter_tokens(self, tokens):
        return tokens + 1
"""


def test_without_questions_utility_is_agreement_and_is_named_so(lab, module, tmp_path):
    module(RED)
    images = {str(n): Image.new("RGB", (8, 8), ((255, n, 0), (0, n, 255))[n % 2]) for n in range(8)}
    records = [record(id, question="", answers=(), type="nurse") for id in images]
    splits = {0: {"train": list("0123"), "test": list("4567")}}
    release = write_release(tmp_path / "v1", records, images=images, scheme=SCHEME, splits=splits)
    (tmp_path / "prompts.toml").write_text('ordinary = ["Was ist das?"]')
    out = tmp_path / "run"
    train = ["train", "tgap", release, "--out", out, *lab.model, "--cache", tmp_path / "cache"]
    train += ["--methods", "theirs:Red", "--prompt-file", tmp_path / "prompts.toml"]
    status, metrics = command(*train)
    assert (status, metrics["utility"]) == (0, "agreement")
    assert [each["u_rel"] for each in metrics["methods"].values()] == [1, 0.5]
    assert "Was ist das?" in (out / "examples.html").read_text()
    assert "Agreement" in train_command.describe(metrics)
    assert command(*train)[1]["methods"] == metrics["methods"]
    assert command("compare", out, "--out", tmp_path)[0] == 0
    assert ",Agreement," in (tmp_path / "leaderboard.csv").read_text()
