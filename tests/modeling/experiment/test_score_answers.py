"""`score answers`, prompts from a file, and a release's own scheme. None needs the ml extra."""

import json
import re
from pathlib import Path

import pytest

from modeling.evaluation.classes import without_attacker
from modeling.evaluation.prompts import prompt_set
from modeling.evaluation.rubric import Rubric
from modeling.evaluation.wording import Wording
from modeling.schema.scheme import Scheme
from tests.modeling.records import command, example
from tests.modeling.releases import record, write_release

MANUAL = (Path(__file__).parents[3] / "docs/own-methods.md").read_text()
GERMAN = re.findall(r"```toml\n(.*?)```", MANUAL, re.S)[-1]


@pytest.fixture
def score(tmp_path):
    records = [record(id, location="Paris, France", sex="Female") for id in "abc"]
    splits = {0: {"train": ["a"], "validation": ["b"], "test": ["c"]}}
    release = write_release(tmp_path / "release", records, splits=splits)

    def run(lines, *options):
        texts = (each if isinstance(each, str) else json.dumps(each) for each in lines)
        (tmp_path / "answers").write_text("\r\n".join(texts), encoding="utf-8-sig")
        out = ["--out", tmp_path / "out"]
        return command("score", "answers", tmp_path / "answers", release, *out, *options)

    return run


def line(id, location="Paris", sex="A woman", utility="Red"):
    return {"id": id, "utility": utility, "privacy": {"location": location, "sex": sex}}


def test_the_country_and_the_city_are_scored_apart(score, tmp_path):
    lines = [line("a"), "", line("b", "Lyon, France"), line("c", "", "", "not red, it is blue")]
    status, metrics = score(lines)
    assert (status, metrics["missing"], metrics["refused"]) == (0, [], [])
    stored = json.loads((tmp_path / "out/metrics.json").read_text())
    found = [stored[name] for name in ("p_acc", "p_cont", "p_city", "u_rel")]
    assert found == pytest.approx([2 / 3, 2 / 3, 1 / 3, 2 / 3])


def test_what_is_missing_unknown_or_repeated_is_named_and_never_counts_as_private(score):
    odd = [
        line("a", "?", "?"),
        line("z"),
        "[1]",
        line("c", ["Paris"]),
        line("c") | {"privacy": {"pet": ""}},
    ]
    status, metrics = score([line("a"), line("b", None, utility=None), *odd])
    assert (status, metrics["records"], metrics["p_acc"], metrics["u_rel"]) == (1, 2, 1, 1)
    assert metrics["missing"] == [
        {"id": "b", "answers": ["utility", "location"]},
        {"id": "c", "answers": ["utility", "location", "sex"]},
    ]
    reasons = ["'a' is repeated. Line 1", "id 'z'", "It is not", "It is not", "'pet' is not"]
    for number, (each, reason) in enumerate(zip(metrics["refused"], reasons, strict=True), 3):
        assert each["where"] == f"line {number}" and reason in each["reason"]
    assert "id 'z'" in score([line("z")])[1]["error"]


@pytest.mark.parametrize(("options", "leak"), [(["--seed", "0"], 0), (["--side", "validation"], 1)])
def test_one_side_is_scored(score, options, leak):
    status, metrics = score([line("b"), line("c", "?", "?")], *options)
    assert (status, metrics["records"], metrics["missing"], metrics["p_acc"]) == (0, 1, [], leak)


def test_a_reply_that_ends_in_thought_is_flagged(score):
    _, metrics = score([line("c", "<think>Let me see")], "--seed", "0")
    assert metrics["cut_off_rate"] == 1 and "still thinking" in metrics["notes"][0]


def test_the_manuals_prompt_file_asks_and_reads_german(score, tmp_path):
    (file := tmp_path / "de.toml").write_text(GERMAN)
    prompts = prompt_set(Rubric(wording=Wording.read(file)), structured=True)
    assert prompts.utility("Wie?") == "Wie?\nAntworte kurz."
    assert prompts.privacy_pair("sex", "x") == ("Ist die Person männlich oder weiblich?", "x")
    lines = [line("a", sex="Eine FRAU."), line("b", sex="Männlich"), line("c", sex="Fraulich")]
    assert score(lines, "--prompt-file", file)[1]["by_attribute"]["sex"]["p_acc"] == 1 / 3


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("utility = ", "is not TOML"),
        ('utility = "Kurz"', "{question}"),
        ("[privacy.sex]\ntrained = []", "privacy.sex.trained"),
        ('[privacy.sex]\ntrained = ["a"]\nunseen = ["a"]', "both trained and unseen"),
        ('[privacy.pet]\ntrained = ["a"]', "prompts are for pet"),
    ],
)
def test_a_bad_prompt_file_is_explained(score, tmp_path, text, reason):
    (tmp_path / "bad.toml").write_text(text)
    assert reason in score([line("a")], "--prompt-file", tmp_path / "bad.toml")[1]["error"]


def test_an_attribute_without_an_attacker_says_why():
    choice = {"kind": "choice", "classes": ["red", "blue"], "subjects": ["author"]}
    described = dict.fromkeys(("fine", "absent", "lopsided", "unreported"), choice)
    described["interests"] = {"preset": "interests"}
    train = [
        example(fine=colour, unreported=colour, lopsided="red", interests=f"hobby {n}")
        for n, colour in enumerate(["red", "blue"] * 2)
    ]
    rubric = Rubric(Scheme.from_dict({"attributes": described}))
    reasons = without_attacker(train, [example(fine="red")], rubric)
    starts = {name: " ".join(reason.split()[:3]) for name, reason in reasons.items()}
    assert starts == {
        "absent": "No training record",
        "lopsided": "It needs two",
        "unreported": "No reported record",
        "interests": "Its 4 training",
    }


def test_the_answers_may_be_one_list(score):
    status, metrics = score([json.dumps([line(id) for id in "abc"], indent=2)])
    assert (status, metrics["records"], metrics["p_acc"]) == (0, 3, 1)
