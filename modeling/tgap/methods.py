"""The names that `--methods` takes, and their titles in a report."""

IDENTITY = "identity"
TGAP = "tgap"
UTILITY_ONLY = "utility_only"
HARD_MASK = "hard_mask"
ATTENTION_MASK = "attention_mask"
GAUSSIAN = "gaussian"

MASKS = (HARD_MASK, ATTENTION_MASK, GAUSSIAN)
ABLATED = {term: f"tgap_without_{term}" for term in ("image", "semantic", "identity")}
# The terms of the objective that each learned method goes without.
LEARNED = {
    TGAP: (),
    UTILITY_ONLY: ("image", "semantic"),
    **{method: (term,) for term, method in ABLATED.items()},
}
TITLES = {
    IDENTITY: "No filter",
    HARD_MASK: "Hard masking",
    ATTENTION_MASK: "Attention masking",
    GAUSSIAN: "Gaussian replacement",
    TGAP: "TGAP",
    UTILITY_ONLY: "Utility-only adapter",
    **{method: f"TGAP without the {term} term" for term, method in ABLATED.items()},
}
