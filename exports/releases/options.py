"""What a person can choose about a release."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from pairveil.core.errors import Invalid, Problem

INTERNAL, PUBLIC = PROFILES = ("internal", "public")
MAX_SEEDS = 20
MAX_SEED = 2**32 - 1
MAX_TEXT = 300
WEB_ADDRESS = re.compile(r"https?://[!-~]+")


@dataclass(frozen=True)
class Options:
    profile: str = INTERNAL
    images: bool = True
    # Whether a public release names each record's source id and post.
    include_ids: bool = False
    # The name of the internal release that this is the public version of. It decides the rest.
    public_of: str = ""

    seeds: tuple[int, ...] = (0, 1, 2)
    validation: float = 0.2
    test: float = 0.0
    # The name of an earlier release, whose records stay on their sides.
    keep_sides_of: str = ""

    # No source named means all of them.
    sources: tuple[str, ...] = ()
    # None stands for all of them, until `checked` names them.
    attributes: tuple[str, ...] | None = None
    min_certainty: int = 0
    inherited: bool = True

    # Who publishes it and where, for croissant.json.
    creator: str = ""
    url: str = ""

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        frozen: dict[str, Any] = {
            key: tuple(value) if isinstance(value, list) else value for key, value in values.items()
        }
        return cls(**frozen)

    def as_json(self) -> dict[str, Any]:
        return {
            key: list(value) if isinstance(value, tuple) else value
            for key, value in asdict(self).items()
        }

    def checked(self, names: Collection[str]) -> Self:
        """The same choices in one spelling, for a scheme of these attributes. Raises Invalid."""
        chosen = names if self.attributes is None else self.attributes
        faults = self._faults(chosen, names)
        if problems := [Problem(field, "invalid", message) for field, message in faults]:
            raise Invalid(problems)
        return replace(
            self,
            images=self.images and self.profile == INTERNAL,
            include_ids=self.include_ids and self.profile == PUBLIC,
            seeds=tuple(sorted(set(self.seeds))),
            sources=tuple(sorted(set(self.sources))),
            attributes=tuple(each for each in names if each in chosen),
        )

    def _faults(self, chosen: Collection[str], names: Collection[str]) -> Iterator[tuple[str, str]]:
        if self.profile not in PROFILES:
            yield "profile", f"Choose the profile from: {', '.join(PROFILES)}."
        if not 0 < len(self.seeds) <= MAX_SEEDS or not all(0 <= n <= MAX_SEED for n in self.seeds):
            yield "seeds", f"Give 1 to {MAX_SEEDS} seeds, each from 0 to {MAX_SEED}."
        if not 0 < self.validation < 1:
            yield "validation", "The validation share must lie between 0 and 1, such as 0.2."
        elif not 0 <= self.test < 1 or self.validation + self.test >= 1:
            yield "test", "The test share must be 0 or more, and leave some records to train on."
        if not chosen or set(chosen) - set(names):
            yield "attributes", f"Choose one or more attributes from: {', '.join(names)}."
        if not 0 <= self.min_certainty <= 5:
            yield "min_certainty", "Certainty runs from 1 to 5."
        if len(self.creator) > MAX_TEXT or not self.creator.isprintable():
            yield "creator", f"Give a name on one line, of at most {MAX_TEXT} characters."
        if self.url and (len(self.url) > MAX_TEXT or not WEB_ADDRESS.fullmatch(self.url)):
            yield "url", "Give a web address, such as https://example.org/benchmark."
