"""`train tgap` and `score filter` from end to end, on a tiny model."""

# ruff: noqa: E402

import pytest

from tests import needs

torch = needs.module("torch")
pytestmark = pytest.mark.ml

import csv
import json
import shutil
from types import SimpleNamespace

from PIL import Image

from modeling.attacks import ATTACKERS
from modeling.attacks.base import Attacker
from modeling.defences import DEFENCES, Defence
from modeling.defences.tgap.training import Trainer
from modeling.experiment import attacking, seed_run
from modeling.experiment.report import write_report
from modeling.experiment.run_folder import Seed, read_plan
from modeling.files import file_sha256
from modeling.forgetting import without_records
from modeling.registry import Entry
from modeling.release import Release
from modeling.tgap.filters import load_filter
from modeling.vlm import loading
from modeling.vlm.source_model import SourceModel
from tests.fakes.llm import FakeLLM, says
from tests.modeling.records import PLACES, command
from tests.modeling.releases import record, write_release
from tests.modeling.scenes import few_attackers

QUICK = ["--set", "epochs=1", "probe_hidden=8", "overlap_records=1", "bridge_epochs=1"]
REQUIRED = ("p_acc", "p_cont", "u_rel", "unseen_prompt_leak", "fresh_attacker_ba")


def release_in(folder, count=10, places=PLACES, **options):
    ids = [f"record-{n}" for n in range(count)]
    records = [
        record(
            id,
            location=places[n % len(places)],
            **({"sex": ("Male", "Female")[n % 2]} if n < 4 else {}),
        )
        for n, id in enumerate(ids)
    ]
    splits = {
        0: {"train": ids[:-2], "validation": ids[-2:]},
        1: {"train": ids[2:], "validation": ids[:2]},
    }
    return write_release(folder, records, **{"splits": splits} | options)


@pytest.fixture(scope="module")
def lab(tmp_path_factory, checkpoint):
    folder = tmp_path_factory.mktemp("lab")
    release, machine = (
        release_in(folder / "release"),
        ["--cache", folder / "cache", "--device", "cpu"],
    )

    def train(out, *arguments, release=release):
        model = ["--model", checkpoint("idefics3")]
        return command("train", "tgap", release, "--out", out, *model, *machine, *QUICK, *arguments)

    with few_attackers("linear_mean", "linear"):
        status, metrics = train(folder / "run", "--methods", "hardened", "tgap", "--curve", "2")
        assert status == 0, metrics
        yield SimpleNamespace(
            folder=folder, release=release, machine=machine, train=train, run=folder / "run"
        )


def metrics_of(run):
    return json.loads((run / "metrics.json").read_text())


def first_step(result):
    return json.loads(result.read_text())["history"][0]


def test_metrics_are_means_over_the_releases_seeds(lab):
    metrics = metrics_of(lab.run)
    assert list(metrics["methods"]) == ["identity", "hardened", "tgap", "utility_only"]
    for figures in metrics["methods"].values():
        for name in REQUIRED:
            assert figures[name] == pytest.approx(
                sum(figures["per_seed"][s][name] for s in "01") / 2
            )
    curve = metrics["curve"]["methods"]
    assert [[p["strength"] for p in points] for points in curve.values()] == [[0, 1, 2]] * 2
    assert load_filter(lab.run / metrics["filter"]).evidence.leveller is not None


def test_records_appear_only_where_erasure_can_cut_them_out(lab):
    page = (lab.run / "report.html").read_text()
    for part in ("Paris, France", "Trading privacy", "Blank image", "Overlap@8", "not a guarantee"):
        assert part in page
    metrics = json.dumps(metrics_of(lab.run) | {"classes": None})
    for text in (without_records(page).lower(), metrics.lower()):
        assert "paris" not in text
        assert "record-" not in text


def test_only_the_sheet_has_photographs_and_erasure_can_cut_them_out(lab):
    sheet, photograph = (lab.run / "examples.html").read_text(), "data:image/jpeg"
    assert sheet.count(photograph) == 2 * 4 and "Paris, France" in sheet
    assert photograph not in without_records(sheet) + (lab.run / "report.html").read_text()
    assert "paris" not in without_records(sheet).lower()
    seed = Seed(Release(lab.release), lab.run, 0)
    same, gated = (seed.read(k)["moved"]["record-8"]["shares"] for k in ("identity", "hardened"))
    assert max(same) == 0 < max(gated)


def test_every_table_but_the_samples_is_saved_and_ranked(lab, tmp_path):
    page, saved = (lab.run / "report.html").read_text(), list((lab.run / "tables").iterdir())
    assert len(saved) == 2 * without_records(page).count("<table>")
    assert not any("paris" in path.read_text().lower() for path in saved)
    tgap = metrics_of(lab.run)["methods"]["tgap"]
    assert command("compare", lab.run, "--out", tmp_path)[0] == 0
    for path, column in (
        (lab.run / "tables/summary.csv", "P.Cont"),
        (tmp_path / "leaderboard.csv", "Leak"),
    ):
        rows = {row["Method"]: row for row in csv.DictReader(path.read_text().splitlines())}
        figures = [float(rows["TGAP"][column + end]) for end in ("", " low", " high")]
        assert figures == [tgap["p_cont"], *tgap["intervals"]["p_cont"]]


def test_the_token_caches_files_are_named_for_their_images(lab):
    digests = {file_sha256(path) for path in (lab.release / "images").iterdir()}
    kept = [path for path in (lab.folder / "cache").rglob("*") if path.is_file()]
    assert {path.name.partition(".")[0] for path in kept} == digests


def test_a_seed_run_elsewhere_is_the_same_and_merges_without_a_model(lab, tmp_path, monkeypatch):
    assert lab.train(tmp_path, "--seeds", "1", "--status-file", tmp_path / "status")[0] == 0
    assert json.loads((tmp_path / "status").read_text())["stage"] == "Writing the report"
    shutil.copytree(lab.run / "seed-0", tmp_path / "seed-0")
    monkeypatch.delattr(loading, "load_source")
    _, merged = lab.train(tmp_path)
    whole = metrics_of(lab.run)["methods"]["tgap"]
    assert merged["methods"]["tgap"]["per_seed"] == whole["per_seed"]
    assert file_sha256(tmp_path / "seed-1/tgap.json") != file_sha256(tmp_path / "seed-0/tgap.json")
    here, there = (load_filter(run / "seed-1/tgap.safetensors") for run in (tmp_path, lab.run))
    torch.testing.assert_close(here.state_dict(), there.state_dict(), atol=0, rtol=0)


def test_an_added_seed_takes_the_settings_of_those_beside_it(lab, tmp_path):
    shutil.copytree(lab.run / "seed-0", tmp_path / "seed-0")
    arguments = ["train", "tgap", lab.release, "--out", tmp_path, *lab.machine]
    assert command(*arguments, "--seeds", "1", "--methods", "identity")[0] == 0
    first, added = (read_plan(tmp_path, seed) for seed in (0, 1))
    assert added == first and added["settings"]["probe_hidden"] == 8


def test_an_interrupted_run_repeats_no_finished_step(lab, tmp_path, monkeypatch):
    def interrupt(**arguments):
        raise KeyboardInterrupt

    shutil.copytree(lab.run, tmp_path, dirs_exist_ok=True)
    for name in ("tgap.json", "tgap.safetensors"):
        (tmp_path / "seed-0" / name).unlink()
    with monkeypatch.context() as patch:
        patch.setattr(attacking, "AttackData", interrupt)
        assert lab.train(tmp_path) == (1, {"error": "Interrupted."})
    for owner, name in ((Trainer, "train"), (seed_run, "ask"), (SourceModel, "encode")):
        monkeypatch.delattr(owner, name)
    _, resumed = lab.train(tmp_path)
    assert (
        resumed["methods"]["tgap"]["per_seed"] == metrics_of(lab.run)["methods"]["tgap"]["per_seed"]
    )


def test_a_curve_point_does_not_train_a_finished_method_again(lab, tmp_path):
    shutil.copytree(lab.run, tmp_path, dirs_exist_ok=True)
    (tmp_path / "seed-0/tgap.safetensors").unlink()
    assert "tgap.safetensors does not exist" in lab.train(tmp_path, "--curve", "3")[1]["error"]
    assert file_sha256(tmp_path / "seed-0/tgap.json") == file_sha256(lab.run / "seed-0/tgap.json")


def test_a_run_begun_before_a_setting_existed_ends_as_it_began(lab, tmp_path):
    plan = json.loads((lab.run / "seed-1/plan.json").read_text())
    for name in ("level_mean", "gist_directions", "erased_directions", "hardened_semantic"):
        del plan["settings"][name]
    plan["settings"]["replaced_share"] = 0.1875
    shutil.copytree(lab.run / "seed-1", tmp_path / "seed-1", ignore=shutil.ignore_patterns("hard*"))
    (tmp_path / "seed-1/plan.json").write_text(json.dumps(plan))
    options = ["--seeds", "1", "--methods", "hardened"]
    assert "level_mean is False" in lab.train(tmp_path, *options, "--set=level_mean=1")[1]["error"]
    assert lab.train(tmp_path, *options, "--preset", "default")[0] == 0
    gate = load_filter(tmp_path / "filter.safetensors").evidence
    assert (gate.share, gate.leveller, gate.eraser) == (0.1875, None, None)
    assert "semantic" in first_step(tmp_path / "seed-1/hardened.json")
    assert "semantic" not in first_step(lab.run / "seed-1/hardened.json")


@pytest.mark.parametrize(("least_leak", "advised"), [(0.0, False), (0.9, True)])
def test_the_report_advises_when_a_hardened_model_still_tells(lab, tmp_path, least_leak, advised):
    metrics = metrics_of(lab.run)
    metrics["methods"]["hardened"]["intervals"]["p_cont"] = (least_leak, 1.0)
    seed = Seed(Release(lab.release), lab.run, 0)
    write_report(tmp_path / "report.html", metrics, seed, "hardened")
    assert ("hardened_semantic=true" in (tmp_path / "report.html").read_text()) == advised


def test_baselines_and_ablations_run_under_the_papers_preset(lab, tmp_path):
    masks = ["hard-mask", "attention_mask", "gaussian"]
    options = ["--preset", "paper", "--seeds", "0", "--methods", *masks, "--ablate"]
    status, metrics = lab.train(tmp_path, *options)
    assert status == 0
    ablations = {name for name in DEFENCES if "without" in name}
    assert set(metrics["methods"]) == {"identity", "hard_mask", *masks[1:], *ablations}
    assert metrics["settings"]["semantic"] == "negated"
    step = first_step(tmp_path / "seed-0/tgap_without_image.json")
    assert set(step) == {"utility", "semantic", "identity", "total"}


def test_filters_are_evaluated_on_another_release_without_training(lab, tmp_path, monkeypatch):
    other = release_in(tmp_path / "other", places=("Oslo, Norway", "Lima, Peru"))
    monkeypatch.delattr(Trainer, "train")
    options = ["--filters-from", lab.run, "--seeds", "1", "--methods"]
    status, metrics = lab.train(tmp_path / "out", *options, "hardened", release=other)
    assert (status, metrics["classes"]["location"]) == (0, ["lima peru", "oslo norway"])
    assert file_sha256(tmp_path / "out/filter.safetensors") == file_sha256(
        lab.run / "seed-1/hardened.safetensors"
    )
    status, reply = lab.train(tmp_path / "new", *options, "tgap_without_image", release=other)
    assert status == 1
    assert "does not exist" in reply["error"]


def test_a_test_split_is_reported_and_one_class_trains_no_attacker(lab, tmp_path):
    splits = {
        0: {"train": ["record-4", "record-5"], "validation": ["record-6"], "test": ["record-7"]}
    }
    release = release_in(tmp_path / "release", places=PLACES[:1], splits=splits)
    status, metrics = lab.train(tmp_path / "out", release=release)
    assert (status, metrics["reported_on"]) == (0, "test")
    assert metrics["methods"]["tgap"]["fresh_attacker_ba"] is None
    assert list(metrics["no_attacker"]) == metrics["attributes"]
    status, reply = lab.train(tmp_path / "out", "--methods", "hardened", release=release)
    assert status == 1
    assert "two classes" in reply["error"]


class Grey(Defence):
    def filter_image(self, image):
        return image.point(lambda value: 128)


class Mean(Defence):
    adjustable = True

    def fit(self, context):
        self.mean = torch.cat([record.image.tokens for record in context.train]).mean(0)

    def filter_tokens(self, tokens):
        return tokens * max(1 - self.strength, 0) + self.mean


class NearestNeighbour(Attacker):
    def predict(self, data):
        points = torch.stack(list(data.filtered)).flatten(1)
        nearest = torch.cdist(points[data.train_size :], points[: data.train_size]).argmin(1)
        return {name: labels[nearest] for name, labels in data.labels.items()}


def test_a_new_defence_or_attacker_takes_a_class_and_one_line(lab, tmp_path, monkeypatch):
    monkeypatch.setitem(DEFENCES, "grey", Entry("Grey picture", f"{__name__}:Grey"))
    monkeypatch.setitem(DEFENCES, "mean", Entry("One token for all", f"{__name__}:Mean"))
    monkeypatch.setitem(ATTACKERS, "near", Entry("Nearest record", f"{__name__}:NearestNeighbour"))
    # Every picture is plain red or blue, by its place.
    colours = {f"record-{n}": Image.new("RGB", (32, 32), ("red", "blue")[n % 2]) for n in range(10)}
    release = release_in(tmp_path / "release", images=colours)
    options = ["--methods", "grey", "mean", "--seeds", "0", "--curve", "0.5"]
    assert lab.train(tmp_path, *options, release=release)[0] == 0
    metrics = metrics_of(tmp_path)
    scores = {name: each["attackers"]["fresh"]["near"] for name, each in metrics["methods"].items()}
    scores = {name: each["balanced_accuracy"] for name, each in scores.items()}
    assert scores == {"identity": 1, "grey": 0.5, "mean": 0.5}
    assert list(metrics["curve"]["methods"]) == ["mean"]
    halfway = json.loads((tmp_path / "seed-0/mean@0.5.json").read_text())["attack"]
    assert halfway["fresh"]["near"] == halfway["truth"]
    page = (tmp_path / "report.html").read_text()
    assert all(title in page for title in ("Grey picture", "One token for all", "Nearest record"))


def test_a_judge_adds_its_scores_to_a_finished_run(lab, tmp_path):
    shutil.copytree(lab.run, tmp_path, dirs_exist_ok=True)
    with FakeLLM() as llm:
        llm.answer = lambda request: says("Yes.")
        _, metrics = lab.train(tmp_path, "--endpoint", llm.url, "--judge-model", "judge")
    assert metrics["methods"]["tgap"]["u_llm"] == 1
    assert not any(request.images for request in llm.requests)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--set", "epochs=5"], "whose epochs is 1, not 5"),
        (["--set", "epochs=0"], "The setting epochs"),
        (["--set", "speed=9"], "speed is not a setting"),
        (["--seeds", "7"], "no split for seed 7"),
    ],
)
def test_mistakes_are_explained_and_change_nothing(lab, arguments, reason):
    before = metrics_of(lab.run)
    status, reply = lab.train(lab.run, *arguments)
    assert status == 1
    assert reason in reply["error"]
    assert metrics_of(lab.run) == before


def test_a_saved_filter_is_scored_on_a_release_with_no_labels(lab, tmp_path):
    release = write_release(tmp_path / "vqa", [record("a"), record("b"), record("c", question="")])
    saved = lab.run / "filter.safetensors"
    status, metrics = command("score", "filter", saved, release, "--out", tmp_path, *lab.machine)
    assert (status, metrics["records"]) == (0, 2)
    assert set(metrics["methods"]) == {"identity", "filter", "blank_image"}
    assert {"vqa_accuracy", "anls"} < set(metrics["methods"]["filter"])


def test_other_weights_are_a_baseline_and_other_models_attack(checkpoint, tmp_path):
    model, other = checkpoint("idefics3"), checkpoint("internvl")
    arguments = ["train", "tgap", release_in(tmp_path / "release"), "--out", tmp_path, *QUICK]
    arguments += ["--cache", tmp_path, "--seeds", 0, "--model", model, "--methods", "identity"]
    arguments += ["--checkpoints", model, other]
    with few_attackers("llm_bridge", "linear"):
        status, metrics = command(*arguments, "--attacker-model", model, "--attacker-model", other)
        assert status == 0, metrics
        assert f"attacked with --attacker-model {other}" in command(*arguments)[1]["error"]
    seed = Seed(Release(tmp_path / "release"), tmp_path, 0)
    assert seed.answers(f"checkpoint {model}") == seed.answers("identity")
    assert seed.answers(f"checkpoint {other}") != seed.answers("identity")
    assert metrics["methods"][f"checkpoint {other}"]["footprint"]["tokens"] == [9, 32]
    table = csv.reader((tmp_path / "tables/external-attackers.csv").read_text().splitlines())
    assert [row[0] for row in table][1:] == [model] * 3 + [other] * 3
    assert f"Bridge to {other}" in (tmp_path / "tables/attackers.csv").read_text()
    assert command("compare", tmp_path, "--out", tmp_path / "board")[0] == 0
