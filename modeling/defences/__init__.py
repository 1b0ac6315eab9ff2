"""Ways to keep private attributes from a vision-language model, by the names of `--methods`."""

from modeling.defences.base import Defence
from modeling.registry import Entry

__all__ = ["DEFENCES", "Defence"]

IDENTITY, TGAP, CLAMP, UTILITY_ONLY = "identity", "tgap", "clamp", "utility_only"
CLAMP_NOTE = (
    "Clamping is fitted to records that the attackers train on, which flatters it. An attacker "
    "with only other photographs reads more."
)
# Before a model's name, it names those weights as a method.
CHECKPOINT = "checkpoint "
# The file of the attacker that met a filter has the filter's name, and this.
ATTACKER_SUFFIX = ".attacker"
ABLATED = {term: f"tgap_without_{term}" for term in ("image", "semantic", "identity")}
DEFENCES = {
    IDENTITY: Entry("No filter", "modeling.defences.base:Defence"),
    "hard_mask": Entry("Hard masking", "modeling.defences.masking:HardMask"),
    "attention_mask": Entry("Attention masking", "modeling.defences.masking:AttentionMask"),
    "gaussian": Entry("Gaussian replacement", "modeling.defences.masking:GaussianMask"),
    TGAP: Entry("TGAP", "modeling.defences.tgap.defence:TGAP"),
    "hardened": Entry("Hardened", "modeling.defences.hardened.defence:Hardened"),
    "redact": Entry("Redaction", "modeling.defences.redact.defence:Redact"),
    CLAMP: Entry("Clamping", "modeling.defences.clamp:Clamp"),
    "perturbation": Entry("Pixel perturbation", "modeling.defences.perturbation:Perturbation"),
    UTILITY_ONLY: Entry("Utility-only adapter", "modeling.defences.tgap.defence:UtilityOnly"),
} | {
    name: Entry(f"TGAP without the {term} term", f"modeling.defences.tgap.defence:No{term.title()}")
    for term, name in ABLATED.items()
}


def title(method: str) -> str:
    """A user's own defence goes by the name that the command line gave."""
    return DEFENCES[method].title if method in DEFENCES else method
