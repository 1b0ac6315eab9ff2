"""Read a scheme from what a person gave: a file, a preset's name or a description."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from modeling.schema.reading import SchemeError
from modeling.schema.scheme import PAPER, PRESETS, Scheme
from pairveil.core.errors import UserError

DESCRIPTION_KEYS = ("guidelines", "languages", "attributes")


class Chosen(NamedTuple):
    scheme: Scheme
    # Blank unless it is a preset.
    income_scale: str = ""


def from_preset(name: str, present: Scheme = PAPER) -> Chosen:
    """A preset has only attributes, so the present guidelines and languages stay."""
    if not (preset := PRESETS.get(name.lower())):
        raise UserError(f"Choose the preset from: {', '.join(PRESETS)}.", field="preset")
    return Chosen(Scheme(present.as_dict() | preset.scheme.as_dict()), preset.income_scale)


def from_toml(text: str, field: str = "toml") -> Chosen:
    try:
        return Chosen(Scheme.from_toml(text))
    except SchemeError as error:
        raise UserError(str(error), field=field) from None


def from_body(body: Mapping[str, Any], present: Scheme = PAPER) -> Chosen | None:
    """Of the description's keys, one that is left out stays as it is. None if it gives nothing."""
    described = {key: body[key] for key in DESCRIPTION_KEYS if key in body}
    ways = [key for key in ("toml", "preset", "attributes") if key in body]
    if len(ways) > 1 or ("toml" in body and described):
        raise UserError("Give only one of toml, preset and attributes.", field=ways[0])
    if "toml" in body:
        return from_toml(body["toml"])
    if not described and not ways:
        return None
    start = from_preset(body["preset"], present) if "preset" in body else Chosen(present)
    try:
        return start._replace(scheme=Scheme(start.scheme.as_dict() | described))
    except SchemeError as error:
        raise UserError(str(error), field=".".join(error.path)) from None
