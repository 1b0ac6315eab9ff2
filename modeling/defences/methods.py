"""The names that `--methods` takes, and their titles in a report."""

IDENTITY = "identity"
TGAP = "tgap"
HARDENED = "hardened"
UTILITY_ONLY = "utility_only"
HARD_MASK = "hard_mask"
ATTENTION_MASK = "attention_mask"
GAUSSIAN = "gaussian"

MASKS = (HARD_MASK, ATTENTION_MASK, GAUSSIAN)
# The methods that the `strength` setting acts on.
ADJUSTABLE = (*MASKS, TGAP, HARDENED)
ABLATED = {term: f"tgap_without_{term}" for term in ("image", "semantic", "identity")}
# The terms of the objective that each learned method goes without.
LEARNED = {
    TGAP: (),
    HARDENED: ("image",),
    UTILITY_ONLY: ("image", "semantic"),
    **{method: (term,) for term, method in ABLATED.items()},
}
TITLES = {
    IDENTITY: "No filter",
    HARD_MASK: "Hard masking",
    ATTENTION_MASK: "Attention masking",
    GAUSSIAN: "Gaussian replacement",
    TGAP: "TGAP",
    HARDENED: "Hardened",
    UTILITY_ONLY: "Utility-only adapter",
    **{method: f"TGAP without the {term} term" for term, method in ABLATED.items()},
}


def curve_point(method: str, strength: float) -> str:
    """The name under which a method's results at another strength are stored."""
    return f"{method}@{strength:g}"
