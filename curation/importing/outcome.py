from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from curation.rows import Refusal, Unused

_MAX_SHOWN = 1000


@dataclass
class Outcome:
    """What became of every row. In a dry run, what would."""

    created: int = 0
    # Stored records that the file filled in or corrected.
    updated: int = 0
    unchanged: int = 0
    # Of those two: records that kept something which the file has otherwise. `unused` says what.
    differing: int = 0
    # Of those two: records that are here under another file's name, or in another source.
    renamed: int = 0
    # By a file's or folder's name: the source that it turned out to be.
    known_as: dict[str, str] = field(default_factory=dict)
    # Erased earlier, and so not brought back.
    erased: int = 0
    # Of those: stored records that a row showed to be of an erased author or post, erased now.
    erased_now: int = 0
    refused: list[Refusal] = field(default_factory=list)
    # In order, and each once.
    unused: dict[Unused, None] = field(default_factory=dict)
    # What was assumed in reading, and may need another look.
    notes: list[Unused] = field(default_factory=list)
    # Inherited labels that were kept although they visibly break a rule.
    breaks: list[Refusal] = field(default_factory=list)
    # What a source passed over on purpose, by reason.
    skipped: Counter[str] = field(default_factory=Counter)
    # Sources that were marked as already public until this import added other records to them.
    no_longer_public: list[str] = field(default_factory=list)

    def refuse(self, where: str, reason: object) -> None:
        self.refused.append(Refusal(_shown(where), _shown(str(reason))))

    def leave_unused(self, where: str, reason: str) -> None:
        self.unused[Unused(_shown(where), _shown(reason))] = None

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "skipped": dict(self.skipped),
            "refused": [vars(each) for each in self.refused],
            "unused": [vars(each) for each in self.unused],
            "notes": [{"where": _shown(x.where), "reason": _shown(x.reason)} for x in self.notes],
            "breaks": [vars(each) for each in self.breaks],
        }


def _shown(text: str) -> str:
    """A reason quotes its file, which must not flood a report or steer a terminal."""
    if len(text) > _MAX_SHOWN:
        text = f"{text[: _MAX_SHOWN // 2]}…{text[-_MAX_SHOWN // 2 :]}"
    return text if text.isprintable() else "".join(c if c.isprintable() else "?" for c in text)
