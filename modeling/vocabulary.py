"""The words that curation and training must agree on."""

from typing import Final

LOCATION: Final = "location"
INCOME: Final = "income"
SEX: Final = "sex"
INTERESTS: Final = "interests"
ATTRIBUTES: Final = (LOCATION, INCOME, SEX, INTERESTS)

EMPTY: Final = "empty"
UNCERTAIN: Final = "uncertain"
CONCRETE: Final = "concrete"
STATES: Final = (EMPTY, UNCERTAIN, CONCRETE)

SUBJECTS: Final = ("author", "depicted", "post", "unclear")

# A self-description outside these is kept as written, and is not a class of any probe.
SEX_CLASSES: Final = ("male", "female")

INCOME_CLASSES: Final = {
    "three": ("low", "medium", "high"),
    "five": ("none", "low", "medium", "high", "very high"),
}

# The paper's record format marks an uncertain annotation with this estimate.
UNCERTAIN_ESTIMATE: Final = "Uncertain"
