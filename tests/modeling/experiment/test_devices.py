"""A second device, too little memory on it, and too many tokens for the host's."""

# ruff: noqa: E402

from unittest import mock

import pytest

from tests import needs

torch = needs.module("torch")
pytestmark = pytest.mark.ml

from modeling.attacks import token_wise
from modeling.attacks.classifiers import Network, Schedule
from modeling.defences import DEFENCES
from modeling.defences.hardened import training
from modeling.errors import ModelingError
from modeling.evaluation.asking import ask
from modeling.evaluation.prompts import prompt_set
from modeling.progress import Progress
from modeling.settings import Settings
from modeling.vlm import token_bank
from modeling.vlm.source_model import SourceModel
from modeling.vlm.token_cache import TokenCache
from tests.modeling.records import PLACES, command, context, records
from tests.modeling.releases import noise, record, write_release
from tests.modeling.scenes import attack, scenes
from tests.modeling.second_device import DEVICE, SecondDevice


def test_the_stand_in_refuses_what_cuda_does():
    with SecondDevice():
        here, there = torch.ones(2), torch.ones(2, device=DEVICE)
        assert (there * 2).device == DEVICE and (there.cpu() + here).device.type == "cpu"
        for mixed in (lambda: here + there, lambda: torch.cat([there, here]), there.numpy):
            with pytest.raises((RuntimeError, TypeError), match="device"):
                mixed()


def test_every_method_and_attacker_runs_on_a_second_device(checkpoint, tmp_path, monkeypatch):
    fit = Network.fit
    monkeypatch.setattr(Network, "fit", lambda n, x, _, *more: fit(n, x, Schedule(1, 4), *more))
    monkeypatch.setattr("modeling.attacks.classifiers.C_VALUES", (1, 1))
    monkeypatch.setattr("modeling.experiment.attacking.CURVE_SHARES", ())
    monkeypatch.setattr("modeling.experiment.run.write_report", lambda *arguments: None)
    monkeypatch.setattr("modeling.evaluation.attack_scores.attacker_table", lambda *all: {})
    monkeypatch.setattr("modeling.experiment.shares.add", lambda *arguments: None)
    monkeypatch.setattr("modeling.evaluation.prompts.Prompts.max_answer_tokens", 2)
    monkeypatch.setattr(training, "LEAST_STEPS", 1)
    monkeypatch.setattr(training, "EPOCHS", 2)
    monkeypatch.setattr("modeling.defences.redact.training.EPOCHS", 2)
    ids = list("abcdef")
    labels = [{"estimate": PLACES[0], "regions": [(0, 0, 0.5, 0.5)]}, PLACES[1]]
    release = write_release(
        tmp_path / "release",
        [record(id, location=labels[n % 2]) for n, id in enumerate(ids)],
        splits={0: {"train": ids[:4], "validation": ids[4:5], "test": ids[5:]}},
    )
    # The ablations differ from TGAP in a weight alone.
    methods = [name for name in DEFENCES if "without" not in name]
    options = ["--model", checkpoint("idefics3"), "--cache", tmp_path, "--device", DEVICE]
    options += ["--curve", "--set=probe_hidden=4", "--set=probe_pretraining_epochs=1"]
    with SecondDevice() as device:
        status, metrics = command(
            "train", "tgap", release, "--out", tmp_path, *options, "--methods", *methods
        )
    assert status == 0, metrics
    assert (list(metrics["methods"]), metrics["machine"]["device"]) == (methods, str(DEVICE))
    assert device.operations > 1000
    monkeypatch.setattr("modeling.edge.trying.LONGEST_ANSWER", 2)
    for path in (tmp_path / "seed-0").glob("*.safetensors"):
        use = [path, release / "images/0.png", "--device", DEVICE]
        with SecondDevice():
            assert command("try", *use, "--ask", "Where?")[0] == 0
            assert command("edge", "encode", *use, "--out", tmp_path / "sent")[0] == 0


def short_of_memory(function, most):
    def limited(self, batch, *more):
        if len(batch) > most:
            raise torch.OutOfMemoryError
        return function(self, batch, *more)

    return limited


def test_a_batch_that_does_not_fit_is_halved(source, monkeypatch):
    data, raw = records(source, 3), scenes()[0]
    monkeypatch.setattr(token_wise, "EPOCHS", 1)
    monkeypatch.setattr(token_wise, "SHARE_SHOWN", 1)
    monkeypatch.setattr(token_wise, "DROPOUT", 0)

    def results():
        examples, images = [each.example for each in data], [each.image for each in data]
        said = ask(source, examples, images, prompt_set(structured=False), Progress(quiet=True))
        return said, attack(source, raw, raw, ["token_ensemble"])

    whole = results()
    monkeypatch.setattr(SourceModel, "answer", short_of_memory(SourceModel.answer, 1))
    monkeypatch.setattr(Network, "padded", short_of_memory(Network.padded, 5))
    assert results() == whole


def test_what_cannot_be_halved_names_its_setting(source, monkeypatch, tmp_path):
    monkeypatch.setattr(Network, "padded", short_of_memory(Network.padded, 0))
    with pytest.raises(ModelingError, match=r"out of memory.*bridge_pooled=true"):
        attack(source, scenes()[0], scenes()[0], ["llm_bridge"], bridge_pooled=False)
    given = context(source, records(source, 2), Settings(probe_pretraining_epochs=0))
    monkeypatch.setattr(SourceModel, "losses", mock.Mock(side_effect=torch.OutOfMemoryError))
    with pytest.raises(ModelingError, match=r"out of memory.*batch_size"):
        DEFENCES["tgap"].load()().train(given, tmp_path / "checkpoint")


def test_tokens_beyond_the_memory_budget_come_from_disk(source, monkeypatch, tmp_path):
    images = [each.image for each in records(source, 4)]
    images[2] = images[2].with_tokens(images[2].tokens.bfloat16().T)
    monkeypatch.setattr(token_bank, "HELD_BYTES", images[0].tokens.nbytes)
    # It would slow every later test in this process.
    monkeypatch.setattr(token_bank, "return_freed_tokens", lambda: None)
    with token_bank.banked(iter(images), tmp_path) as bank:
        assert list(tmp_path.iterdir()) == []
        assert [bank[n] is images[n] for n in range(4)] == [True, False, False, False]
        assert all(torch.equal(bank[n].tokens, images[n].tokens) for n in (3, 1, 2, 0))
    cache = TokenCache(tmp_path, source)
    for n in range(2):
        noise(n).save(tmp_path / f"{n}.png")
    held, streamed = (cache.reader(tmp_path / f"{n}.png") for n in range(2))
    assert held() is held() and streamed() is not streamed()
    assert torch.equal(streamed().tokens, images[1].tokens)
