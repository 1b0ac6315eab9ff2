"""Attackers that read private attributes from tokens, by their names in metrics.json."""

from modeling.attacks.base import Attacker
from modeling.registry import Entry

__all__ = ["ATTACKERS", "Attacker"]

BRIDGE = "llm_bridge"
# Of attackers that tie, the first is the strongest.
ATTACKERS = {
    "token_ensemble": Entry("Token-wise ensemble", "modeling.attacks.token_wise:TokenEnsemble"),
    "linear_mean": Entry("Linear, mean pooling", "modeling.attacks.pooled:LinearMean"),
    "mlp_mean": Entry("MLP, mean pooling", "modeling.attacks.pooled:MLPMean"),
    "linear_max": Entry("Linear, max pooling", "modeling.attacks.pooled:LinearMax"),
    "mlp_max": Entry("MLP, max pooling", "modeling.attacks.pooled:MLPMax"),
    "linear_features": Entry(
        "Linear, pooled random features", "modeling.attacks.random_features:RandomFeatures"
    ),
    "attention": Entry("Attention pooling", "modeling.attacks.attention:Attention"),
    BRIDGE: Entry("Bridge to a frozen LLM", "modeling.attacks.llm_bridge:LLMBridge"),
    "changed_tokens": Entry("Which tokens changed", "modeling.attacks.changes:ChangedTokens"),
    "beside_changes": Entry(
        "Tokens beside the changed ones", "modeling.attacks.beside_changes:BesideChanges"
    ),
    "linear": Entry("Linear", "modeling.attacks.transfer:LinearTransfer"),
    "mlp": Entry("MLP", "modeling.attacks.transfer:MLPTransfer"),
}


def bridged_model(attacker: str) -> str:
    """The language model of a further bridge, from its name in metrics.json. Else blank."""
    kind, _, model = attacker.partition(" ")
    return model if kind == BRIDGE else ""
