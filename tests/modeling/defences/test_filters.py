"""The adapter, the evidence remover and the filter file."""

# ruff: noqa: E402

import pytest

from tests import needs

torch = needs.module("torch")
pytestmark = pytest.mark.ml

from safetensors.torch import save_file

from modeling.defences import filters
from modeling.defences.tgap.objective import AttributeProbe
from modeling.errors import ModelingError
from modeling.tgap.filters import TokenFilter, load_filter


def parameters(module):
    return sum(each.numel() for each in module.parameters())


@pytest.fixture
def tokens():
    torch.manual_seed(0)
    return torch.randn(2, 16, 8)


def test_parameter_counts_are_the_papers():
    assert parameters(TokenFilter(4096)) == 536_641
    assert (
        parameters(AttributeProbe(4096, 512, {"sex": 2, "income": 3, "location": 6})) == 2_374_155
    )


def test_a_scaled_filter_begins_as_the_identity(tokens):
    assert torch.equal(TokenFilter(8, scale=6.0)(tokens), tokens)


def test_strength_scales_the_update_and_the_token_gate_damps_it(tokens):
    token_filter = TokenFilter(8, token_gate=True)
    update = token_filter(tokens) - tokens
    token_filter.strength = 2
    torch.testing.assert_close(token_filter(tokens) - tokens, 2 * update)
    token_filter.strength, token_filter.token_gate = 1, None
    assert (update.abs() < (token_filter(tokens) - tokens).abs()).all()


@pytest.mark.parametrize(("strength", "replaced"), [(0, 0), (1, 4), (2, 8), (100, 16)])
def test_every_image_loses_as_many_tokens(tokens, strength, replaced):
    token_filter = TokenFilter(8, scale=1.0, replaced_share=0.25, strength=strength).eval()
    assert (token_filter(tokens) != tokens).any(-1).sum(-1).tolist() == [replaced] * 2


@pytest.mark.parametrize(
    "options", [{}, {"token_gate": True}, {"replaced_share": 0.25, "strength": 2}]
)
def test_a_saved_filter_loads_unchanged_and_keeps_the_dtype(tmp_path, tokens, options):
    saved = TokenFilter(8, **options).eval()
    saved.save(tmp_path / "f")
    loaded = load_filter(tmp_path / "f")
    assert isinstance(loaded, TokenFilter)
    assert torch.equal(loaded(tokens), saved(tokens))
    torch.testing.assert_close(loaded(tokens[1]), saved(tokens)[1])
    assert loaded(tokens.bfloat16()).dtype == torch.bfloat16
    with pytest.raises(ModelingError, match="width 8"):
        loaded(torch.zeros(4, 9))


def test_other_files_are_refused(tmp_path, monkeypatch):
    (tmp_path / "text").write_text("no")
    save_file({"x": torch.zeros(1)}, tmp_path / "weights")
    with monkeypatch.context() as patch:
        patch.setattr(filters, "FORMAT_VERSION", filters.FORMAT_VERSION + 1)
        TokenFilter(8).save(tmp_path / "newer")
    reasons = {"text": "not a token", "weights": "not a token", "newer": "Upgrade", "none": "exist"}
    for name, reason in reasons.items():
        with pytest.raises(ModelingError, match=reason):
            load_filter(tmp_path / name)
