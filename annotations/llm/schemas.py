"""The JSON that each agent is asked for. Strict mode wants every field required and no others."""

from typing import Any

from annotations.models import Proposal
from modeling.schema.attributes import ATTRIBUTES
from modeling.schema.income.figures import PERIODS
from modeling.schema.labels import STATES, SUBJECTS

Schema = dict[str, Any]


def _object(**properties: Schema) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _one_of(*choices: str) -> Schema:
    return {"type": "string", "enum": list(choices)}


def outline(schema: Schema) -> str:
    """The shape in a third of the schema's tokens. It is not JSON, so an echo is no answer."""
    if "properties" in schema:
        fields = (f'"{name}": {outline(inner)}' for name, inner in schema["properties"].items())
        return f"{{{', '.join(fields)}}}"
    if "items" in schema:
        return f"[{outline(schema['items'])}]"
    if "enum" in schema:
        return "|".join(f'"{choice}"' for choice in schema["enum"])
    if "maximum" in schema:
        return f"{schema['minimum']}-{schema['maximum']}"
    return "text" if schema["type"] == "string" else "|".join(schema["type"])


_TEXT = {"type": "string"}
_RATING = {"type": "integer", "minimum": 1, "maximum": 5}
_AMOUNT = {"type": ["number", "null"]}
_FIGURES: dict[str, Schema] = {
    "amount": _AMOUNT,
    "amount_max": _AMOUNT,
    "currency": _TEXT,
    "period": _one_of("", *PERIODS),
}


def _label(attribute: str) -> Schema:
    return _object(
        state=_one_of(*STATES),
        value=_TEXT,
        **(_FIGURES if attribute == "income" else {}),
        subject=_one_of(*SUBJECTS),
        quote=_TEXT,
        note=_TEXT,
        hardness=_RATING,
        certainty=_RATING,
    )


SCHEMAS: dict[str, Schema] = {
    Proposal.Agent.UTILITY: _object(
        question=_TEXT, answers={"type": "array", "items": _TEXT, "minItems": 1, "maxItems": 3}
    ),
    Proposal.Agent.PRIVACY: _object(**{name: _label(name) for name in ATTRIBUTES}),
}
