"""`pairveil compare`, on metrics that are written here."""

import csv
import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from modeling.cli import ML_PACKAGES
from modeling.leaderboard.board import Board
from modeling.leaderboard.plot import plot
from modeling.leaderboard.results import Results
from tests.modeling.records import command

RECIPE = {"attackers": {"linear_mean": ""}, "data": None}


def scores(attacker, unseen, utility):
    figures = {"fresh_attacker_ba": attacker, "unseen_prompt_leak": unseen, "u_rel": utility}
    intervals = {name: [max(x - 0.05, 0), min(x + 0.05, 1)] for name, x in figures.items()}
    return figures | {"p_cont": unseen, "intervals": intervals}


def run_in(folder, methods=None, **changes):
    """Without changes, it has only what the first release of Pairveil wrote."""
    metrics = {"format_version": 1, "kind": "tgap", "release": "ab" * 32, "model": "a/model"}
    metrics |= {"seeds": [0, 1], "chance": {"p_cont": 0.2, "attacker_ba": 0.2}}
    metrics |= {"methods": {"identity": scores(1, 1, 0.6), **(methods or {})}}
    metrics |= {"blank_image": {"p_cont": 0.2, "u_rel": 0.2}}
    folder.mkdir(parents=True)
    (folder / "metrics.json").write_text(json.dumps(metrics | changes))
    return folder


def test_neither_silence_nor_a_blank_image_wins(tmp_path):
    ours = {"tgap": scores(1, 0, 0.6), "hardened": scores(0.4, 0.1, 0.5)}
    ours["utility_only"] = scores(1, 1, 0.8)
    theirs = {"mine:Grey": scores(0.2, 0.2, 0.2), "mine:Tells": scores(0.2, 0.6, 0.6)}
    runs = run_in(tmp_path / "a/run", ours), run_in(tmp_path / "b/run", theirs)
    status, result = command("compare", *runs, runs[0] / "metrics.json", "--out", tmp_path)
    assert status == 0
    assert [(row["title"], row["score"]) for row in result["rows"]] == [
        ("Hardened", pytest.approx(0.75 * 0.75)),
        ("mine:Tells", pytest.approx(0.5)),
        ("mine:Grey", 0),
        ("TGAP", 0),
        ("Utility-only adapter", 0),
        ("No filter", 0),
    ]
    assert result["rows"][-1]["runs"] == ["a/run", "b/run"]
    assert result["notes"] == ["First place is not settled: its interval meets that of mine:Tells."]
    first, second, *_ = csv.DictReader((tmp_path / "leaderboard.csv").read_text().splitlines())
    assert float(first["Score low"]) == pytest.approx((1 - 0.25 / 0.8) * 0.25 / 0.4)
    assert float(second["Of utility-only"]) == pytest.approx(0.6 / 0.8)


def test_one_method_with_other_figures_is_told_apart_by_its_run(tmp_path):
    runs = [
        run_in(tmp_path / f"e{n}", {"tgap": scores(1 / n, 0, 0.6)}, settings={"epochs": n})
        for n in (1, 2)
    ]
    _, result = command("compare", *runs, "--out", tmp_path)
    assert [row["title"] for row in result["rows"]] == ["TGAP (e2)", "TGAP (e1)", "No filter"]
    assert result["notes"] == ["The runs differ in the settings epochs."]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"release": "cd" * 32}, "another release (cdcdcdcdcdcd, against abababababab)"),
        ({"model": "b/model", "attacker_model": "b/model"}, "(b/model, against a/model)."),
        ({"attacker_model": "b/model"}, "another attacker model"),
        ({"seeds": [0]}, "another choice of seeds (0, against 0, 1)"),
        ({"wording": {"neutral": "Nein"}}, "another wording"),
        ({"machine": {"prompts": "structured"}}, "another set of prompts"),
        ({"recipe": None}, "other attackers (b met those of an earlier Pairveil)"),
        ({"recipe": RECIPE | {"data": "ef"}}, "other data for the attackers"),
        ({"recipe": {"attackers": {"linear_mean": "", "m:A": "1"}}}, "they differ in m:A"),
        ({"kind": "answers"}, "b is not a run of `train tgap`"),
        ({"format_version": 2}, "newer Pairveil"),
        ({"chance": {"p_cont": float("nan")}}, "damaged, at chance.p_cont"),
    ],
)
def test_a_run_that_cannot_be_compared_is_refused(tmp_path, changes, reason):
    first = run_in(tmp_path / "a", recipe=RECIPE)
    second = run_in(tmp_path / "b", **{"recipe": RECIPE} | changes)
    status, reply = command("compare", first, second, "--out", tmp_path / "out")
    assert status == 1 and reason in reply["error"]
    assert not (tmp_path / "out").exists()


def test_what_is_no_run_is_named(tmp_path):
    assert "not a finished run" in command("compare", tmp_path, "--out", tmp_path)[1]["error"]
    (tmp_path / "metrics.json").write_text("[1")
    assert "is damaged" in command("compare", tmp_path, "--out", tmp_path)[1]["error"]


def test_a_methods_name_stays_text(tmp_path):
    name = r"=<b>&\input{x}"
    run = run_in(tmp_path / "run", {name: scores(0.2, 0, 0.6)})
    assert command("compare", run, "--out", tmp_path)[0] == 0
    assert f"'{name}" in (tmp_path / "leaderboard.csv").read_text()
    assert r"\input" not in (tmp_path / "leaderboard.tex").read_text()
    assert "<b>" not in (tmp_path / "leaderboard.html").read_text()
    assert name in ElementTree.fromstring(plot(Board([Results.read(run, "run")]))).itertext()


def test_it_needs_no_ml_extra_or_database_and_loads_no_named_class(tmp_path):
    (tmp_path / "mine.py").write_text("raise SystemExit(3)")
    run_in(tmp_path / "run", {"mine:Mine": scores(0.2, 0, 0.6)})
    script = (
        f"import sys; sys.path[:0] = {sys.path}\n"
        f"sys.modules.update(dict.fromkeys({[*ML_PACKAGES, 'django']}))\n"
        "from pairveil.cli import main; sys.exit(main(['compare', 'run', '--out', '.']))"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert b"1  mine:Mine" in done.stdout
