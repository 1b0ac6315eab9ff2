"""The sign of each loss term, and the training loop."""

# ruff: noqa: E402

import pytest

from tests import needs

torch = needs.module("torch")
pytestmark = pytest.mark.ml

from benchmarks.tgap_step import paper_loop
from modeling.defences.tgap import training
from modeling.defences.tgap.objective import AttributeProbe, signed_weights
from modeling.errors import ModelingError
from modeling.evaluation.prompts import NEUTRAL_ANSWER, prompt_set
from modeling.progress import Progress
from modeling.settings import PRESETS
from tests.modeling.records import PLACES, context, records
from tests.modeling.releases import noise

PAPER = PRESETS["paper"].changed({"probe_hidden": 16, "warmup_steps": 0})
PROMPTS = prompt_set(structured=False)
DOWN, UP = -1, 1


@pytest.fixture(scope="module")
def data(source):
    return records(source, 4)


def trainer(source, data, base=PAPER, progress=None, **changes):
    return training.Trainer(context(source, data, base.changed(changes), progress=progress))


@pytest.mark.parametrize(
    ("term", "semantic", "direction"),
    [
        ("utility", "negated", DOWN),
        ("semantic", "negated", UP),
        ("semantic", "neutral", DOWN),
        ("identity", "negated", DOWN),
        ("image_ce", "negated", UP),
        ("image_entropy", "negated", UP),
        ("image_confidence", "negated", DOWN),
        ("image_uniform", "negated", DOWN),
    ],
)
def test_a_step_on_one_term_moves_it_the_right_way(source, data, term, semantic, direction):
    weights = {f"{name}_weight": float(name == term) for name in signed_weights(PAPER)}
    run = trainer(source, data, semantic=semantic, update_probe=False, **weights)
    run.step()
    assert (run.accumulate(run.batch(0), 0)[term] - run.history[0][term]) * direction > 0


def test_the_semantic_term_is_about_the_truth_when_negated_and_else_a_neutral_answer(source, data):
    def privacy_pairs(semantic):
        run = trainer(source, data, semantic=semantic)
        return {run.questions(data[0].example, step)[1] for step in range(30)}

    assert privacy_pairs("negated") == {(PROMPTS.main("location"), f"{PLACES[0]}.")}
    neutral = {(text, f"{NEUTRAL_ANSWER}.") for text in PROMPTS.trained["location"]}
    assert privacy_pairs("neutral") == neutral


def test_the_probes_terms_have_their_known_values():
    probe = AttributeProbe(4, 4, {"sex": 2})
    probe.heads["sex"].weight.data.zero_()
    probe.heads["sex"].bias.data = torch.tensor([0.8, 0.2]).log()
    terms = {k: v.item() for k, v in probe(torch.randn(1, 4), [{"sex": 1}]).items()}
    expected = {"ce": 1.6094, "entropy": 0.5004, "confidence": 0.8, "uniform": 0.1927}
    assert terms == pytest.approx({f"image_{k}": v for k, v in expected.items()}, abs=1e-4)


def test_loss_and_gradients_equal_those_of_the_papers_loop(source, data):
    fast, slow = trainer(source, data), trainer(source, data)
    loss = fast.accumulate(data, 0)["total"]
    assert paper_loop(slow, data, [noise(n) for n in range(4)]) == pytest.approx(loss, abs=1e-5)
    gradients = [[each.grad for each in run.filter.parameters()] for run in (fast, slow)]
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-3)


@pytest.mark.parametrize("update", [True, False])
def test_the_probe_learns_only_from_its_own_update(source, data, update):
    run = trainer(source, data, update_probe=update)
    before = run.probe.heads["location"].weight.clone()
    run.step()
    assert torch.equal(before, run.probe.heads["location"].weight) != update
    assert all(each.grad is None for each in source.model.parameters())


def test_pretraining_teaches_the_probe(source, data):
    run = trainer(source, data, probe_pretraining_epochs=60, probe_learning_rate=0.02)
    run.pretrain_probe()
    assert run.accumulate(data, 0)["image_ce"] < 0.2


def test_the_papers_preset_is_its_tables_11_14_and_15():
    published = """bottleneck=64 token_gate=false scale_update=false gate_max=0.16 epochs=2
        batch_size=4 learning_rate=2e-4 weight_decay=1e-4 warmup_steps=80 decay=false
        gradient_clip=1 semantic=negated utility_weight=1 semantic_weight=0.06 identity_weight=0.12
        image_ce_weight=0.015 image_entropy_weight=0.01 image_confidence_weight=0.01
        image_uniform_weight=0 probe_hidden=512 probe_learning_rate=1e-4 probe_pretraining_epochs=1
        update_probe=true bridge_epochs=4 bridge_batch_size=4 bridge_learning_rate=5e-5
        bridge_pooled=false"""
    preset = PRESETS["paper"]
    assert preset.changed(dict(each.split("=") for each in published.split())) == preset


def test_the_gate_is_clamped(source, data):
    run = trainer(source, data, gate_max=0.05)
    run.step()
    assert run.filter.gate.item() == pytest.approx(0.05)


def test_a_loss_that_is_not_finite_stops_the_run(source, data):
    run = trainer(source, data)
    run.filter.up.bias.data.fill_(torch.nan)
    with pytest.raises(ModelingError, match="learning_rate"):
        run.step()


def test_a_resumed_run_ends_with_the_weights_of_an_unbroken_one(
    source, data, tmp_path, monkeypatch
):
    class Killed(Progress):
        def report(self, name, done, total):
            super().report(name, done, total)
            if done == 3:
                raise KeyboardInterrupt

    def new(progress=None):
        return trainer(
            source, data, PRESETS["default"], progress, batch_size=2, epochs=3, probe_hidden=16
        )

    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    whole = new().train(tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        new(Killed(quiet=True)).train(tmp_path / "broken")
    resumed, steps = new(), []
    monkeypatch.setattr(resumed, "step", lambda step=resumed.step: steps.append(step()))
    resumed.train(tmp_path / "broken")
    assert len(steps) == 3
    torch.testing.assert_close(resumed.filter.state_dict(), whole.state_dict(), atol=0, rtol=0)
