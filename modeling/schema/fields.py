"""Read the fields of untrusted JSON, collecting a finding for each that is wrong."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from modeling.schema.labels import Finding
from modeling.schema.language.text import fold

MAX_VALUE = 500
MAX_TEXT = 2000
MAX_REGIONS = 50

# Control characters and lone surrogates: PostgreSQL or UTF-8 cannot store some of them.
UNSTORABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff]")
_WHOLE_NUMBER = re.compile(r"\s*([0-9])(?:\.0+)?\s*")
# What people, spreadsheets and models write where there is no value.
_PLACEHOLDER = re.compile(
    r"[\s\-_.?/#*()\[\]<>]*(?:n[./]?a|nan|nil|null|none|nothing|empty|blank|missing|tbd|unknown"
    r"|unclear|unsure|unspecified|undetermined|no (?:data|info|information|label|value)"
    r"|not (?:applicable|available|given|known|specified|stated|sure))?[\s\-_.?/*()\[\]<>]*"
)


def shown(value: object) -> str:
    """A short, storable form of someone's input, for a message."""
    if not isinstance(value, str):
        return "?"
    text = UNSTORABLE.sub("?", value[:61])
    return text if len(text) <= 60 else text[:59] + "…"


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(fold(value)))


def is_region(box: object) -> bool:
    if not isinstance(box, list | tuple) or len(box) != 4:
        return False
    left, top, right, bottom = box
    are_numbers = all(type(edge) in (int, float) for edge in box)
    return are_numbers and 0 <= left < right <= 1 and 0 <= top < bottom <= 1


def without_blanks(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value not in (None, "", [])}


class Fields:
    """One JSON object under check. A field that cannot be read comes back empty."""

    def __init__(self, path: str, raw: Mapping[Any, Any]) -> None:
        self.path = path
        self.raw = raw
        self.findings: list[Finding] = []

    def error(self, key: str, code: str, message: str) -> None:
        """Only a field's first error is kept: the later ones follow from it."""
        if not self.failed(key):
            self.findings.append(Finding(f"{self.path}.{key}", code, message, "error"))

    def warn(self, key: str, code: str, message: str) -> None:
        self.findings.append(Finding(f"{self.path}.{key}", code, message, "warning"))

    def notice(self, key: str, code: str, message: str) -> None:
        self.findings.append(Finding(f"{self.path}.{key}", code, message, "notice"))

    def withdraw(self, *codes: str) -> None:
        self.findings[:] = (item for item in self.findings if item.code not in codes)

    def failed(self, *keys: str) -> bool:
        if not self.findings:
            return False
        fields = [f"{self.path}.{key}" for key in keys]
        return any(item.severity == "error" and item.field in fields for item in self.findings)

    def get(self, *keys: str) -> object:
        """The value under the first of these spellings that has one."""
        for key in keys:
            value = self.raw.get(key)
            if value is not None and not is_blank(value):
                return value
        return None

    def text(self, key: str, *aliases: str, limit: int = MAX_TEXT) -> str:
        return self.as_text(key, self.get(key, *aliases), limit)

    def as_text(self, key: str, value: object, limit: int) -> str:
        if value is None:
            return ""
        if not isinstance(value, str):
            self.error(key, "not_text", f"Give the {key} as text.")
        elif len(value) > limit:
            self.error(key, "too_long", f"Shorten the {key} to {limit:,} characters or fewer.")
        elif UNSTORABLE.search(value):
            self.error(key, "bad_character", f"Retype the {key}: it holds a broken character.")
        elif value.isascii() or fold(value):
            return value.strip()
        return ""

    def choice(self, key: str, choices: tuple[str, ...]) -> str:
        if (value := self.raw.get(key)) in choices:
            return str(value)
        value = fold(self.text(key, limit=MAX_VALUE))
        if value and value not in choices:
            self.error(key, f"unknown_{key}", f"Choose the {key} from: {', '.join(choices)}.")
            return ""
        return value

    def rating(self, key: str, *aliases: str, top: int = 5) -> int | None:
        """A whole number up to `top`. For a rating, 0 is the paper's way to say unset."""
        value = self.get(key, *aliases)
        if value is None or (type(value) is int and 0 <= value <= top):
            return value
        if isinstance(value, str) and (digits := _WHOLE_NUMBER.fullmatch(value)):
            value = int(digits[1])
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        if is_number and value in range(top + 1):
            return range(top + 1).index(value)  # type: ignore[arg-type]
        lowest = 0 if key == "information_level" else 1
        self.error(key, "out_of_range", f"Give {key} as a whole number from {lowest} to {top}.")
        return None

    def regions(self) -> list[list[float]]:
        """Boxes of left, top, right and bottom, as fractions of the upright image."""
        given = self.get("regions") or []
        if isinstance(given, list | tuple) and len(given) > MAX_REGIONS:
            self.error("regions", "too_many", f"Keep {MAX_REGIONS} regions or fewer.")
        elif isinstance(given, list | tuple) and all(map(is_region, given)):
            return [list(box) for box in given]
        message = "Give each region as [left, top, right, bottom], in fractions from 0 to 1."
        self.error("regions", "bad_region", message)
        return []

    def confirm_warnings(self) -> dict[str, Any]:
        """Apply the reviewer's reason to the warnings, and return what is stored of that."""
        codes = [item.code for item in self.findings if item.severity == "warning"]
        given = self.get("confirm")
        if not codes or given is None or given is False:
            return {}
        if not isinstance(given, str):
            self.error("confirm", "reason_required", "To confirm, say in words why this is right.")
        reason = self.text("confirm")
        if not reason:
            return {}
        self.findings = [
            replace(item, confirmed=item.severity == "warning") for item in self.findings
        ]
        return {"confirm": reason, "warnings": list(dict.fromkeys(codes))}
